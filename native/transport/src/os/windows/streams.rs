//! Pipes and the standard streams.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::ptr::{null, null_mut};
use std::thread;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{CompareObjectHandles, ERROR_INVALID_HANDLE};
use windows_sys::Win32::System::Console::{GetConsoleMode, WriteConsoleW};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;

use super::handles::check;
use super::text;

/// What [`wait_readable`] can wait for.
pub trait Source {
    fn wait_readable(&self, limit: Option<Duration>) -> io::Result<bool>;
}

/// Waits until a read would not block, and tells whether that came within `limit`.
pub fn wait_readable(source: &impl Source, limit: Option<Duration>) -> io::Result<bool> {
    source.wait_readable(limit)
}

impl Source for PipeReader {
    /// Nothing announces bytes in an anonymous pipe, so this looks again and again.
    fn wait_readable(&self, limit: Option<Duration>) -> io::Result<bool> {
        let (began, pipe, mut held) = (Instant::now(), self.as_raw_handle(), 0);
        // SAFETY: the call writes only the count.
        while unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut held, null_mut()) } != 0
            && held == 0
        {
            if limit.is_some_and(|limit| began.elapsed() >= limit) {
                return Ok(false);
            }
            thread::sleep(Duration::from_millis(10));
        }
        Ok(true)
    }
}

/// Passes on what arrives through `pipe`, until it ends. That needs no signal to stop, because no process
/// that could keep it open outlives its [`ProcessGroup`](super::ProcessGroup).
pub fn drain_pipe(
    mut pipe: &PipeReader,
    _stop: &PipeReader,
    mut deliver: impl FnMut(&[u8]),
) -> io::Result<()> {
    let mut chunk = vec![0; 1 << 16];
    loop {
        match pipe.read(&mut chunk)? {
            0 => return Ok(()),
            length => deliver(&chunk[..length]),
        }
    }
}

/// An unbuffered handle on a standard stream.
pub fn unbuffered(stream: &impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// Writes everything. A console is given text, since its code page is not the one that the ranks write in.
pub fn write_fully(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    // SAFETY: the call accepts any handle, and writes only the mode.
    if unsafe { GetConsoleMode(file.as_raw_handle(), &mut 0) } != 0 {
        let units =
            str::from_utf8(bytes).map_or_else(|_| text::decode(bytes), |it| it.encode_utf16().collect());
        return write_console(file, &units);
    }
    match file.write_all(bytes) {
        // A program with windows, such as javaw, has no standard streams.
        Err(error) if error.raw_os_error() == Some(ERROR_INVALID_HANDLE as i32) => Ok(()),
        outcome => outcome,
    }
}

fn write_console(console: &File, mut units: &[u16]) -> io::Result<()> {
    while !units.is_empty() {
        let (count, mut written) = (units.len().min(1 << 14) as u32, 0);
        // SAFETY: the buffer has at least this length.
        check(unsafe {
            WriteConsoleW(console.as_raw_handle(), units.as_ptr(), count, &mut written, null())
        })?;
        units = &units[written as usize..];
    }
    Ok(())
}

/// Whether standard output and standard error lead to one console, pipe or file.
pub fn output_streams_are_one() -> bool {
    let (out, err) = (io::stdout(), io::stderr());
    // SAFETY: the call accepts any handles.
    out.is_terminal() && err.is_terminal()
        || unsafe { CompareObjectHandles(out.as_raw_handle(), err.as_raw_handle()) } != 0
}

/// Reads what is typed at the console, or gives 0 at its end or after `stop`'s. A read that has begun lasts
/// until a line is typed or this process ends.
pub fn read_terminal(mut terminal: &File, stop: &PipeReader, typed: &mut [u8]) -> io::Result<usize> {
    if wait_readable(stop, Some(Duration::ZERO))? {
        return Ok(0);
    }
    if !terminal.is_terminal() {
        return terminal.read(typed);
    }
    // This reader gives UTF-8, and takes Ctrl-Z as the end.
    let length = io::stdin().read(typed)?;
    let bytes = text::encode(String::from_utf8_lossy(&typed[..length]).as_ref().as_ref());
    (&bytes[..]).read(typed)
}
