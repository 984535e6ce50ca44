//! Handing an open descriptor to a child process.

use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};

/// A copy of a descriptor, which the processes started during its lifetime inherit.
#[derive(Debug)]
pub struct Inheritable {
    _copy: OwnedFd,
    name: String,
}

impl Inheritable {
    pub fn new(original: &impl AsFd) -> io::Result<Self> {
        let copy = original.as_fd().try_clone_to_owned()?;
        // SAFETY: the command touches no memory.
        check(unsafe { libc::fcntl(copy.as_raw_fd(), libc::F_SETFD, 0) })?;
        Ok(Self { name: name_of(copy.as_raw_fd())?, _copy: copy })
    }

    /// What the child passes to [`claim`]. It has no spaces.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Takes the descriptor that the parent named, and keeps it from this process's own children.
///
/// Gives `None` if that number is closed or is another file, as in a process that inherited only the
/// name. What is returned is a copy, so that no name can close a descriptor that others own.
pub fn claim(name: &str) -> io::Result<Option<OwnedFd>> {
    let number = name.split(':').next().and_then(|number| number.parse::<RawFd>().ok());
    let Some(number) = number.filter(|&number| name_of(number).is_ok_and(|found| found == name)) else {
        return Ok(None);
    };
    // SAFETY: neither command touches memory, and the copy is new, so nothing else owns it.
    unsafe {
        check(libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC))?;
        Ok(Some(OwnedFd::from_raw_fd(check(libc::fcntl(number, libc::F_DUPFD_CLOEXEC, 3))?)))
    }
}

fn name_of(number: RawFd) -> io::Result<String> {
    let [device, inode] = identity(number)?;
    Ok(format!("{number}:{device}:{inode}"))
}

/// What tells one open file, pipe or channel from all others. macOS gives zeros for memory and TCP sockets.
#[allow(clippy::unnecessary_cast, reason = "the types differ by platform")]
pub(super) fn identity(number: RawFd) -> io::Result<[u64; 2]> {
    let mut status = MaybeUninit::uninit();
    // SAFETY: `fstat` accepts any number, and fills `status` when it succeeds.
    let status = unsafe {
        check(libc::fstat(number, status.as_mut_ptr()))?;
        status.assume_init()
    };
    Ok([status.st_dev as u64, status.st_ino as u64])
}

pub(super) fn check(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_file_is_claimed() {
        let (reader, _writer) = io::pipe().unwrap();
        let (other, _writer) = io::pipe().unwrap();
        let offer = Inheritable::new(&reader).unwrap();
        assert!(claim(offer.name()).unwrap().is_some());

        let (_, file) = offer.name().split_once(':').unwrap();
        for name in [&format!("{}:{file}", other.as_raw_fd()), &format!("999999:{file}"), "-1:0:0", ""] {
            assert!(claim(name).unwrap().is_none(), "{name}");
        }
    }
}
