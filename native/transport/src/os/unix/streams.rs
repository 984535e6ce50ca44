//! Pipes, the channel between launcher and rank, and the standard streams.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use super::inherit::{check, identity};

/// A two-way byte stream that has no name, so that only a process that inherits an end can use it.
pub type Channel = std::os::unix::net::UnixStream;

/// Waits until a read would not block, and tells whether that came within `limit`.
pub fn wait_readable(source: &impl AsFd, limit: Option<Duration>) -> io::Result<bool> {
    Ok(poll([source.as_fd()], libc::POLLIN, limit)?[0])
}

pub(super) fn poll<const N: usize>(
    files: [BorrowedFd; N],
    events: i16,
    limit: Option<Duration>,
) -> io::Result<[bool; N]> {
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    let mut files = files.map(|file| libc::pollfd { fd: file.as_raw_fd(), events, revents: 0 });
    loop {
        let milliseconds = deadline.map_or(-1, |deadline| {
            let left = deadline.saturating_duration_since(Instant::now());
            left.as_micros().div_ceil(1000).try_into().unwrap_or(i32::MAX)
        });
        // SAFETY: the array has `N` entries.
        match check(unsafe { libc::poll(files.as_mut_ptr(), N as _, milliseconds) }) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result.map(|_| files.map(|file| file.revents != 0)),
        }
    }
}

/// Passes on what arrives through `pipe`, until it ends or until `stop` does. What `pipe` holds at
/// that moment is still passed on, but a process that keeps it open is not waited for.
pub fn drain_pipe(
    mut pipe: &PipeReader,
    stop: &PipeReader,
    mut deliver: impl FnMut(&[u8]),
) -> io::Result<()> {
    let mut chunk = vec![0; 1 << 16];
    while !poll([pipe.as_fd(), stop.as_fd()], libc::POLLIN, None)?[1] {
        match pipe.read(&mut chunk)? {
            0 => return Ok(()),
            length => deliver(&chunk[..length]),
        }
    }
    let mut held: libc::c_int = 0;
    // SAFETY: this request writes one `int`.
    check(unsafe { libc::ioctl(pipe.as_raw_fd(), libc::FIONREAD, &mut held) })?;
    chunk.resize(held as usize, 0);
    pipe.read_exact(&mut chunk)?;
    deliver(&chunk);
    Ok(())
}

/// An unbuffered handle on a standard stream.
pub fn unbuffered(stream: &impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// Writes everything, even where another process has made the stream non-blocking.
pub fn write_fully(mut file: &File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match file.write(bytes) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(length) => bytes = &bytes[length..],
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                poll([file.as_fd()], libc::POLLOUT, None)?;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Whether standard output and standard error lead to one terminal, pipe or file.
pub fn output_streams_are_one() -> bool {
    matches!((identity(libc::STDOUT_FILENO), identity(libc::STDERR_FILENO)), (Ok(out), Ok(err)) if out == err)
}

/// Reads what is typed at the terminal, or gives 0 at its end or at `stop`'s. In a background job it
/// waits for the foreground, where a plain read would suspend the job.
pub fn read_terminal(mut terminal: &File, stop: &PipeReader, typed: &mut [u8]) -> io::Result<usize> {
    // With this signal blocked, a read from the background fails instead.
    // SAFETY: the set is initialized before use, and only this thread's mask changes.
    unsafe {
        let mut signals = mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGTTIN);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, ptr::null_mut());
    }
    while !poll([terminal.as_fd(), stop.as_fd()], libc::POLLIN, None)?[1] {
        match terminal.read(typed) {
            // Nothing announces the move to the foreground.
            Err(error) if error.raw_os_error() == Some(libc::EIO) => {
                thread::sleep(Duration::from_millis(100))
            }
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            result => return result,
        }
    }
    Ok(0)
}
