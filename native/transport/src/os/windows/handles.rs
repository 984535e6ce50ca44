//! The results of system calls, and events.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::time::Duration;
use std::{io, ptr};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, WAIT_OBJECT_0};
use windows_sys::Win32::System::Threading::{CreateEventW, INFINITE, SetEvent, WaitForSingleObject};
use windows_sys::core::BOOL;

use super::text::wide;

pub fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// The handle is the result of the last system call, and nothing else owns it.
pub unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// A number that nobody can guess, for the name of a kernel object.
pub fn random_id() -> io::Result<u128> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(u128::from_ne_bytes(bytes))
}

/// A time limit as waiting calls take it.
pub fn milliseconds(limit: Option<Duration>) -> u32 {
    limit.map_or(INFINITE, |limit| limit.as_micros().div_ceil(1000).min(i32::MAX as u128) as u32)
}

/// A named one is the same event in each of this user's processes, and ends with the last of them.
#[derive(Debug)]
pub struct Event(pub OwnedHandle);

impl Event {
    /// Once set, it ends every wait.
    pub fn lasting(name: Option<&str>) -> io::Result<Self> {
        Self::new(true, name)
    }

    /// Once set, it ends one wait.
    pub fn passing(name: &str) -> io::Result<Self> {
        Self::new(false, Some(name))
    }

    fn new(is_lasting: bool, name: Option<&str>) -> io::Result<Self> {
        let name = name.map(|name| wide(format!(r"Local\mpj-{name}")));
        let name = name.as_ref().map_or(ptr::null(), Vec::as_ptr);
        // SAFETY: the name is null or ends with a zero, and the handle is new.
        unsafe { own(CreateEventW(ptr::null(), is_lasting.into(), 0, name)) }.map(Self)
    }

    pub fn set(&self) {
        // SAFETY: the handle is open.
        unsafe { SetEvent(self.0.as_raw_handle()) };
    }

    /// Tells whether it was set within `limit`.
    pub fn wait(&self, limit: Option<Duration>) -> bool {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.0.as_raw_handle(), milliseconds(limit)) == WAIT_OBJECT_0 }
    }
}
