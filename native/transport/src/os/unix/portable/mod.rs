//! What `linux` does, for macOS and other systems that have only POSIX's calls.

#[cfg(target_os = "macos")]
#[path = "../macos/futex.rs"]
mod futex;
mod naps;
mod readiness;

use std::ffi::CString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

#[cfg(target_os = "macos")]
pub use futex::{sleep_while, wake_all};
#[cfg(not(target_os = "macos"))]
pub use naps::{sleep_while, wake_all};
pub use readiness::Readiness;

use super::Channel;
use super::foreign::Whereabouts;
use super::inherit::check;
use super::streams::{poll, unread_bytes};

/// How long the reader of a channel may take over what has arrived.
const READING_LIMIT: Duration = Duration::from_secs(2);

/// An empty file in memory. It has a name for a moment, under which only this user could open it.
pub fn create_memory_file() -> io::Result<File> {
    let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    // macOS allows 31 bytes.
    let name = CString::new(format!("/mpj-{random:016x}"))?;
    // SAFETY: the name is a valid C string, and the descriptor is new, so nothing else owns it.
    unsafe {
        let number = libc::shm_open(name.as_ptr(), libc::O_RDWR | libc::O_CREAT | libc::O_EXCL, 0o600);
        let file = File::from_raw_fd(check(number)?);
        check(libc::shm_unlink(name.as_ptr()))?;
        Ok(file)
    }
}

/// POSIX has no way to a file without a name in a process that is not the parent.
pub fn open_foreign_file(_: Whereabouts) -> io::Result<File> {
    Err(ErrorKind::Unsupported.into())
}

/// A bit for each core that this thread may run on. POSIX binds no thread to cores.
pub fn allowed_cores() -> [u64; 16] {
    [u64::MAX; 16]
}

/// `atexit` does not tell the exit code, so the handler gets 0.
pub fn on_exit(handler: Box<dyn FnOnce(i32) + Send>) -> io::Result<()> {
    type Handler = Box<dyn FnOnce(i32) + Send>;
    static HANDLERS: Mutex<Vec<Handler>> = Mutex::new(Vec::new());
    extern "C" fn call_newest() {
        let newest = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(handler) = newest {
            handler(0);
        }
    }
    HANDLERS.lock().unwrap_or_else(PoisonError::into_inner).push(handler);
    super::at_exit(call_newest);
    Ok(())
}

/// A shutdown drops what has arrived on a channel, so this waits until another thread has read it.
pub fn protect_unread_bytes(channel: &Channel) {
    let began = Instant::now();
    while unread_bytes(channel).is_ok_and(|count| count > 0) && began.elapsed() < READING_LIMIT {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Like [`poll`], which on macOS does not work for terminals and other devices.
pub fn poll_devices<const N: usize>(files: [BorrowedFd; N], events: i16) -> io::Result<[bool; N]> {
    let numbers = files.map(|file| file.as_raw_fd());
    let count = numbers.iter().max().map_or(0, |highest| highest + 1);
    if count as usize > libc::FD_SETSIZE {
        return poll(files, events, None);
    }
    loop {
        // SAFETY: zeros are an empty set, each number is within its size, and the other pointers may be null.
        unsafe {
            let (mut set, none): (libc::fd_set, _) = (mem::zeroed(), ptr::null_mut());
            numbers.iter().for_each(|&number| libc::FD_SET(number, &mut set));
            let (reads, writes) =
                if events == libc::POLLIN { (&raw mut set, none) } else { (none, &raw mut set) };
            match check(libc::select(count, reads, writes, none, ptr::null_mut())) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result.map(|_| numbers.map(|number| libc::FD_ISSET(number, &set))),
            }
        }
    }
}
