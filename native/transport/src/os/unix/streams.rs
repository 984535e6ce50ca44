//! Pipes, the channel between launcher and rank, and the standard streams.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use super::inherit::{check, identity};
use super::system::{self, poll_devices};

/// A two-way byte stream that has no name, so that only a process that inherits an end can use it.
pub type Channel = std::os::unix::net::UnixStream;

/// Ends the channel in both directions. A thread that is reading it still gets what has arrived.
pub fn close_channel(channel: &Channel) {
    system::protect_unread_bytes(channel);
    // It fails only if the channel is closed already.
    let _ = channel.shutdown(Shutdown::Both);
}

/// Waits until a read would not block, and tells whether that came within `limit`.
pub fn wait_readable(source: &impl AsFd, limit: Option<Duration>) -> io::Result<bool> {
    Ok(poll([source.as_fd()], libc::POLLIN, limit)?[0])
}

pub(super) fn poll<const N: usize>(
    files: [BorrowedFd; N],
    events: i16,
    limit: Option<Duration>,
) -> io::Result<[bool; N]> {
    let mut files = files.map(|file| libc::pollfd { fd: file.as_raw_fd(), events, revents: 0 });
    poll_all(&mut files, limit)?;
    Ok(files.map(|file| file.revents != 0))
}

pub(super) fn poll_all(files: &mut [libc::pollfd], limit: Option<Duration>) -> io::Result<()> {
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    loop {
        let milliseconds = deadline.map_or(-1, |deadline| {
            let left = deadline.saturating_duration_since(Instant::now());
            left.as_micros().div_ceil(1000).try_into().unwrap_or(i32::MAX)
        });
        // SAFETY: the slice has so many entries.
        match check(unsafe { libc::poll(files.as_mut_ptr(), files.len() as _, milliseconds) }) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result.map(drop),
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
    chunk.resize(unread_bytes(pipe)?, 0);
    pipe.read_exact(&mut chunk)?;
    deliver(&chunk);
    Ok(())
}

pub(super) fn unread_bytes(source: &impl AsRawFd) -> io::Result<usize> {
    let mut count: libc::c_int = 0;
    // SAFETY: this request writes one `int`.
    check(unsafe { libc::ioctl(source.as_raw_fd(), libc::FIONREAD, &mut count) })?;
    Ok(count as usize)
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
                poll_devices([file.as_fd()], libc::POLLOUT)?;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Whether standard output and standard error lead to one terminal, pipe or file.
pub fn output_streams_are_one() -> bool {
    let streams = [libc::STDOUT_FILENO, libc::STDERR_FILENO].map(identity);
    matches!(streams, [Ok(out), Ok(err)] if out == err && out != [0, 0])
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
    while !poll_devices([terminal.as_fd(), stop.as_fd()], libc::POLLIN)?[1] {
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
