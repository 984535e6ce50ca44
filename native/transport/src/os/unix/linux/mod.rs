//! Linux's own system calls.

mod futex;
mod readiness;

use std::ffi::{c_int, c_void};
use std::fs::{self, File};
use std::io;
use std::os::fd::{BorrowedFd, FromRawFd};
use std::os::unix::fs::MetadataExt;

pub use futex::{sleep_while, wake_all};
pub use readiness::Readiness;

use super::Channel;
use super::foreign::Whereabouts;
use super::inherit::check;
use super::streams::poll;

/// An empty file in memory. It never has a name, and the size of `/dev/shm` does not limit it.
pub fn create_memory_file() -> io::Result<File> {
    // The system call, because glibc has a wrapper only from 2.27.
    // SAFETY: the name is a valid C string, and the descriptor is new, so nothing else owns it.
    unsafe {
        let number = libc::syscall(libc::SYS_memfd_create, c"mpj".as_ptr(), libc::MFD_CLOEXEC);
        Ok(File::from_raw_fd(check(number as c_int)?))
    }
}

pub fn open_foreign_file([process, number, device, inode]: Whereabouts) -> io::Result<File> {
    let path = format!("/proc/{process}/fd/{number}");
    let found = fs::metadata(&path)?;
    if (found.dev(), found.ino()) != (device, inode) {
        return Err(io::ErrorKind::NotFound.into());
    }
    File::options().read(true).write(true).open(path)
}

/// A bit for each core that this thread may run on.
pub fn allowed_cores() -> [u64; 16] {
    let mut cores = [u64::MAX; 16];
    // SAFETY: the call writes at most the size that it is given.
    unsafe { libc::sched_getaffinity(0, size_of_val(&cores), cores.as_mut_ptr().cast()) };
    cores
}

pub fn on_exit(handler: Box<dyn FnOnce(i32) + Send>) -> io::Result<()> {
    unsafe extern "C" {
        fn on_exit(function: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn call(code: c_int, handler: *mut c_void) {
        // SAFETY: this is the box that was leaked below, and `exit` calls each handler once.
        unsafe { Box::from_raw(handler.cast::<Box<dyn FnOnce(i32) + Send>>())(code) }
    }
    // SAFETY: `call` takes what it is given here.
    match unsafe { on_exit(call, Box::into_raw(Box::new(handler)).cast()) } {
        0 => Ok(()),
        _ => Err(io::ErrorKind::OutOfMemory.into()),
    }
}

/// What has arrived on a channel can still be read after a shutdown, so there is nothing to wait for.
pub fn protect_unread_bytes(_: &Channel) {}

pub fn poll_devices<const N: usize>(files: [BorrowedFd; N], events: i16) -> io::Result<[bool; N]> {
    poll(files, events, None)
}
