//! Handing an open handle to a child process.

use std::net::TcpListener;
use std::os::windows::io::{
    AsHandle, AsRawHandle, AsRawSocket, BorrowedHandle, FromRawSocket, IntoRawHandle, OwnedHandle, RawHandle,
};
use std::{io, mem, ptr};

use windows_sys::Win32::Foundation::{GetHandleInformation, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::Networking::WinSock::WSAStartup;

use super::channel::pipe_id;
use super::handles::check;
use super::{Channel, SharedMemory};

/// What a child process can be given.
pub trait Heritable {
    fn handle(&self) -> BorrowedHandle<'_>;
}

impl Heritable for Channel {
    fn handle(&self) -> BorrowedHandle<'_> {
        self.as_handle()
    }
}

impl Heritable for SharedMemory {
    fn handle(&self) -> BorrowedHandle<'_> {
        self.as_handle()
    }
}

impl Heritable for TcpListener {
    fn handle(&self) -> BorrowedHandle<'_> {
        // SAFETY: a socket is a handle, and is open while it is borrowed.
        unsafe { BorrowedHandle::borrow_raw(self.as_raw_socket() as RawHandle) }
    }
}

/// A copy of a handle, which the processes started during its lifetime inherit.
#[derive(Debug)]
pub struct Inheritable {
    _copy: OwnedHandle,
    name: String,
}

impl Inheritable {
    pub fn new(original: &impl Heritable) -> io::Result<Self> {
        let copy = original.handle().try_clone_to_owned()?;
        set_inheritable(copy.as_handle(), true)?;
        Ok(Self { name: name_of(copy.as_handle()), _copy: copy })
    }

    /// What the child passes to [`claim`]. It has no spaces.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// A handle from the parent.
#[derive(Debug)]
pub struct Inherited(OwnedHandle);

/// Takes the handle that the parent named, and keeps it from this process's own children.
///
/// Gives `None` if no handle with that number was inherited or it is another channel, as in a process that
/// inherited only the name. What is returned is a copy, so that no name can close a handle that others own.
pub fn claim(name: &str) -> io::Result<Option<Inherited>> {
    let number = name.split(':').next().and_then(|number| number.parse::<u32>().ok());
    let (handle, mut flags) = (ptr::without_provenance_mut(number.unwrap_or(0) as usize), 0);
    // SAFETY: the call accepts any number, and writes only the flags.
    if unsafe { GetHandleInformation(handle, &mut flags) } == 0 || flags & HANDLE_FLAG_INHERIT == 0 {
        return Ok(None);
    }
    // SAFETY: the handle is open, and nothing in this process closes one that it inherited.
    let handle = unsafe { BorrowedHandle::borrow_raw(handle) };
    if name_of(handle) != name {
        return Ok(None);
    }
    set_inheritable(handle, false)?;
    Ok(Some(Inherited(handle.try_clone_to_owned()?)))
}

fn name_of(handle: BorrowedHandle) -> String {
    format!("{}:{}", handle.as_raw_handle().addr(), pipe_id(handle).unwrap_or_default())
}

fn set_inheritable(handle: BorrowedHandle, is_inheritable: bool) -> io::Result<()> {
    let flags = if is_inheritable { HANDLE_FLAG_INHERIT } else { 0 };
    // SAFETY: the handle is open.
    check(unsafe { SetHandleInformation(handle.as_raw_handle(), HANDLE_FLAG_INHERIT, flags) })
}

impl From<Inherited> for OwnedHandle {
    fn from(inherited: Inherited) -> Self {
        inherited.0
    }
}

impl From<Inherited> for Channel {
    fn from(inherited: Inherited) -> Self {
        Self::new(inherited.0)
    }
}

impl From<Inherited> for TcpListener {
    fn from(inherited: Inherited) -> Self {
        // SAFETY: zeros are a valid record for the call to fill, and the handle is ours to give away. If
        // either is at fault, calls on the socket fail.
        unsafe {
            WSAStartup(0x202, &mut mem::zeroed());
            Self::from_raw_socket(inherited.0.into_raw_handle() as _)
        }
    }
}
