//! The channel between launcher and rank.
//!
//! It is a pipe, because a socket drops what is unread when its other end's process exits. Its calls are
//! overlapped, because a plain read would hold up every write.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, OwnedHandle};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use windows_sys::Win32::Foundation::{ERROR_IO_PENDING, ERROR_OPERATION_ABORTED, HANDLE};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, FileNameInfo, GetFileInformationByHandleEx,
    PIPE_ACCESS_DUPLEX, ReadFile, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};
use windows_sys::core::BOOL;

use super::handles::{Event, check, own, random_id};
use super::streams::Source;
use super::text::wide;

const NAME_PREFIX: &str = r"\mpj-";
const BUFFER_BYTES: u32 = 16 << 10;

/// A two-way byte stream. Its pipe takes no further caller, so only a process that inherits an end can use
/// it.
#[derive(Debug)]
pub struct Channel {
    pipe: OwnedHandle,
    /// What a wait has read.
    arrived: Mutex<VecDeque<u8>>,
    is_shut: AtomicBool,
}

impl Channel {
    pub fn pair() -> io::Result<(Self, Self)> {
        let name = format!(r"\\.\pipe{NAME_PREFIX}{:x}", random_id()?);
        let access = PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
        let (path, mode) = (wide(&name), PIPE_REJECT_REMOTE_CLIENTS);
        // SAFETY: the name ends with a zero, and the handle is new.
        let first = unsafe {
            own(CreateNamedPipeW(path.as_ptr(), access, mode, 1, BUFFER_BYTES, BUFFER_BYTES, 0, null()))
        }?;
        let second = File::options().read(true).write(true).custom_flags(FILE_FLAG_OVERLAPPED).open(name)?;
        Ok((Self::new(first), Self::new(second.into())))
    }

    pub(super) fn new(pipe: OwnedHandle) -> Self {
        Self { pipe, arrived: Mutex::default(), is_shut: false.into() }
    }

    /// Gives the unread bytes, after waiting up to `limit` for some.
    fn fill(&self, limit: Option<Duration>) -> io::Result<MutexGuard<'_, VecDeque<u8>>> {
        let mut arrived = self.arrived.lock().unwrap_or_else(PoisonError::into_inner);
        if arrived.is_empty() {
            let mut chunk = [0; BUFFER_BYTES as usize];
            // SAFETY: the buffer has this length, and outlives the transfer.
            let length = self.transfer(limit, |pipe, call| unsafe {
                ReadFile(pipe, chunk.as_mut_ptr(), BUFFER_BYTES, null_mut(), call)
            })?;
            arrived.extend(&chunk[..length]);
        }
        Ok(arrived)
    }

    /// Starts a read or a write, and returns only when it is over. Gives 0 if `limit` came first.
    fn transfer(
        &self,
        limit: Option<Duration>,
        start: impl FnOnce(HANDLE, *mut OVERLAPPED) -> BOOL,
    ) -> io::Result<usize> {
        let (pipe, over, mut length) = (self.pipe.as_raw_handle(), Event::lasting(None)?, 0);
        let mut call = OVERLAPPED { hEvent: over.0.as_raw_handle(), ..OVERLAPPED::default() };
        let call = &raw mut call;
        match check(start(pipe, call)) {
            Err(error) if error.raw_os_error() != Some(ERROR_IO_PENDING as i32) => return Err(error),
            _ => {}
        }
        // SAFETY: the record is that of a transfer on this pipe, and the second call waits for its end.
        let outcome = unsafe {
            if self.is_shut.load(Ordering::SeqCst) || !over.wait(limit) {
                CancelIoEx(pipe, call);
            }
            check(GetOverlappedResult(pipe, call, &mut length, 1))
        };
        match outcome {
            Err(error) if error.raw_os_error() != Some(ERROR_OPERATION_ABORTED as i32) => Err(error),
            Err(_) if self.is_shut.load(Ordering::SeqCst) => Err(ErrorKind::BrokenPipe.into()),
            _ => Ok(length as usize),
        }
    }
}

/// Makes reading end once it has given what has arrived, and a write fail where it would wait.
pub fn close_channel(channel: &Channel) {
    channel.is_shut.store(true, Ordering::SeqCst);
    // SAFETY: the handle is open.
    unsafe { CancelIoEx(channel.pipe.as_raw_handle(), null()) };
}

impl Source for Channel {
    fn wait_readable(&self, limit: Option<Duration>) -> io::Result<bool> {
        // After a failure a read does not block either.
        Ok(self.fill(limit).map_or(true, |arrived| !arrived.is_empty()))
    }
}

impl Read for &Channel {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        match self.fill(None) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(0),
            arrived => arrived?.read(bytes),
        }
    }
}

impl Write for &Channel {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = bytes.len().min(BUFFER_BYTES as usize) as u32;
        // SAFETY: the buffer has at least this length, and outlives the transfer.
        self.transfer(None, |pipe, call| unsafe { WriteFile(pipe, bytes.as_ptr(), length, null_mut(), call) })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl AsHandle for Channel {
    fn as_handle(&self) -> BorrowedHandle<'_> {
        self.pipe.as_handle()
    }
}

/// What tells one channel from all others, if this is a channel.
pub fn pipe_id(handle: BorrowedHandle) -> Option<String> {
    /// `FILE_NAME_INFO`, with room for the name.
    #[repr(C)]
    struct Name(u32, [u16; 64]);
    let (mut name, room) = (Name(0, [0; 64]), size_of::<Name>() as u32);
    // SAFETY: the call accepts any handle, and writes at most the size that it is given.
    check(unsafe {
        GetFileInformationByHandleEx(handle.as_raw_handle(), FileNameInfo, (&raw mut name).cast(), room)
    })
    .ok()?;
    Some(String::from_utf16_lossy(name.1.get(..name.0 as usize / 2)?).strip_prefix(NAME_PREFIX)?.into())
}
