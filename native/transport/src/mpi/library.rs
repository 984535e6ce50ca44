//! The few functions of an MPI library that a job needs, on `MPI_COMM_WORLD` and on bytes.

use std::error::Error;
use std::ffi::{OsStr, c_int};
use std::{mem, ptr};

use bytemuck::Pod;
use mpj_engine::Rank;

use super::abi::{Abi, Family, address};
use crate::os::foreign;

#[derive(Debug, thiserror::Error)]
#[error("{function} failed: {reason}")]
pub struct Failed {
    function: &'static str,
    reason: String,
}

pub type Result<T> = std::result::Result<T, Failed>;

/// Room for any library's `MPI_Request`.
pub struct Request(usize);

/// Room for any library's `MPI_Status`.
#[derive(Default)]
#[repr(C, align(8))]
pub struct Status([c_int; 8]);

#[derive(Clone, Copy)]
pub struct Envelope {
    pub from: Rank,
    pub tag: c_int,
    pub length: usize,
}

macro_rules! functions {
    ($($name:ident)*) => {
        #[expect(non_snake_case)]
        struct Functions { $($name: usize),* }

        impl Functions {
            fn of(library: &libloading::Library) -> std::result::Result<Self, String> {
                Ok(Self { $($name: address(library, stringify!($name))?),* })
            }
        }
    };
}

functions! {
    MPI_Init_thread MPI_Comm_set_errhandler MPI_Comm_rank MPI_Comm_size MPI_Allgather MPI_Isend MPI_Irecv
    MPI_Test MPI_Get_count MPI_Cancel MPI_Error_string MPI_Abort MPI_Finalize
}

/// Calls a function with arguments of the C types given, where `Handle` is the library's type of handles.
macro_rules! invoke {
    ($mpi:ident.$name:ident($($argument:expr => $type:ty),*)) => {{
        let function = ptr::with_exposed_provenance::<()>($mpi.functions.$name);
        if $mpi.abi.family == Family::Mpich {
            invoke!(function, c_int, $($argument => $type),*)
        } else {
            invoke!(function, usize, $($argument => $type),*)
        }
    }};
    ($function:ident, $handle:ty, $($argument:expr => $type:ty),*) => {{
        #[allow(dead_code)]
        type Handle = $handle;
        mem::transmute::<*const (), unsafe extern "C" fn($($type),*) -> c_int>($function)($($argument as $type),*)
    }};
}

/// The same, and checks the result.
macro_rules! call {
    ($mpi:ident.$name:ident $arguments:tt) => {
        match invoke!($mpi.$name $arguments) {
            0 => Ok(()),
            code => Err($mpi.failure(stringify!($name), code)),
        }
    };
}

/// A library that is loaded for good. Calls take `&mut self`, as `MPI_THREAD_SERIALIZED` asks.
pub struct Library {
    abi: Abi,
    functions: Functions,
}

impl Library {
    pub fn load(name: &OsStr) -> std::result::Result<Self, String> {
        // SAFETY: the user or the system has installed this file as an MPI library.
        let library = unsafe { foreign::load_globally(name) }
            .map_err(|error| error.source().map_or_else(|| error.to_string(), ToString::to_string))?;
        let library = mem::ManuallyDrop::new(library);
        // SAFETY: as above.
        Ok(Self { functions: Functions::of(&library)?, abi: unsafe { Abi::of(&library) }? })
    }

    /// Gives this rank and the number of ranks. It comes once, before all other calls.
    pub fn init(&mut self) -> Result<(Rank, u32)> {
        let Abi { world, errors_return, thread_serialized, .. } = self.abi;
        let (mut granted, mut rank, mut size) = (0, 0, 0);
        // SAFETY: the types are those of `mpi.h`, and the command line may be null.
        unsafe {
            call!(self.MPI_Init_thread(
                ptr::null_mut() => *mut c_int, ptr::null_mut() => *mut (),
                thread_serialized => c_int, &raw mut granted => *mut c_int
            ))?;
            call!(self.MPI_Comm_set_errhandler(world => Handle, errors_return => Handle))?;
            call!(self.MPI_Comm_rank(world => Handle, &raw mut rank => *mut c_int))?;
            call!(self.MPI_Comm_size(world => Handle, &raw mut size => *mut c_int))?;
        }
        if granted < thread_serialized {
            let reason = "the library was built without MPI_THREAD_SERIALIZED".into();
            return Err(Failed { function: "MPI_Init_thread", reason });
        }
        Ok((rank as Rank, size as u32))
    }

    /// Each rank's value.
    pub fn allgather<T: Pod>(&mut self, ours: T) -> Result<Vec<T>> {
        let (Abi { world, byte, .. }, bytes, mut size) = (self.abi, size_of::<T>(), 0);
        // SAFETY: the types are those of `mpi.h`, `all` has room for each rank, and any bytes are a `T`.
        unsafe {
            call!(self.MPI_Comm_size(world => Handle, &raw mut size => *mut c_int))?;
            let mut all = vec![T::zeroed(); size as usize];
            call!(self.MPI_Allgather(
                &raw const ours => *const T, bytes => c_int, byte => Handle,
                all.as_mut_ptr() => *mut T, bytes => c_int, byte => Handle, world => Handle
            ))?;
            Ok(all)
        }
    }

    /// # Safety
    /// The bytes must stay as they are until the request is complete.
    #[inline]
    pub unsafe fn send(&mut self, bytes: &[u8], to: Rank, tag: c_int) -> Result<Request> {
        let (Abi { world, byte, .. }, mut request) = (self.abi, 0);
        // SAFETY: the types are those of `mpi.h`, and the caller keeps the bytes.
        unsafe {
            call!(self.MPI_Isend(
                bytes.as_ptr() => *const u8, bytes.len() => c_int, byte => Handle,
                to => c_int, tag => c_int, world => Handle, &raw mut request => *mut usize
            ))?;
        }
        Ok(Request(request))
    }

    /// Receives from any rank, with any tag.
    ///
    /// # Safety
    /// The bytes must stay, and be left alone, until the request is complete.
    #[inline]
    pub unsafe fn receive(&mut self, bytes: &mut [u8]) -> Result<Request> {
        let (Abi { world, byte, any_source, any_tag, .. }, mut request) = (self.abi, 0);
        // SAFETY: the types are those of `mpi.h`, and the caller keeps the bytes.
        unsafe {
            call!(self.MPI_Irecv(
                bytes.as_mut_ptr() => *mut u8, bytes.len() => c_int, byte => Handle,
                any_source => c_int, any_tag => c_int, world => Handle, &raw mut request => *mut usize
            ))?;
        }
        Ok(Request(request))
    }

    /// Gives a status if the request is complete, and otherwise lets the library work.
    #[inline]
    pub fn test(&mut self, request: &mut Request) -> Result<Option<Status>> {
        let (mut is_complete, mut status) = (0, Status::default());
        // SAFETY: the types are those of `mpi.h`. The request is live, or null since it completed.
        unsafe {
            call!(self.MPI_Test(
                &raw mut request.0 => *mut usize, &raw mut is_complete => *mut c_int,
                &raw mut status => *mut Status
            ))?;
        }
        Ok((is_complete != 0).then_some(status))
    }

    #[inline]
    pub fn envelope(&mut self, status: &Status) -> Result<Envelope> {
        let (Abi { byte, source_field, .. }, mut length) = (self.abi, 0);
        // SAFETY: the types are those of `mpi.h`.
        unsafe {
            call!(self.MPI_Get_count(status => *const Status, byte => Handle, &raw mut length => *mut c_int))?;
        }
        let (from, tag) = (status.0[source_field] as Rank, status.0[source_field + 1]);
        Ok(Envelope { from, tag, length: length as usize })
    }

    /// Makes an incomplete receive complete soon.
    pub fn cancel(&mut self, request: &mut Request) -> Result<()> {
        // SAFETY: the type is that of `mpi.h`, and the request came from this library.
        unsafe { call!(self.MPI_Cancel(&raw mut request.0 => *mut usize)) }
    }

    /// Asks the launcher to end all ranks.
    pub fn abort(&mut self, code: i32) {
        // SAFETY: the types are those of `mpi.h`.
        unsafe { invoke!(self.MPI_Abort(self.abi.world => Handle, code => c_int)) };
    }

    /// For the thread that called [`init`](Self::init), once no request is left. No call may follow.
    pub fn finalize(&mut self) -> Result<()> {
        // SAFETY: it takes no arguments.
        unsafe { call!(self.MPI_Finalize()) }
    }

    #[cold]
    fn failure(&self, function: &'static str, code: c_int) -> Failed {
        let (mut text, mut length) = ([0u8; 2048], 0);
        // SAFETY: the types are those of `mpi.h`, and no library's `MPI_MAX_ERROR_STRING` is that large.
        unsafe {
            invoke!(self.MPI_Error_string(code => c_int, text.as_mut_ptr() => *mut u8, &raw mut length => *mut c_int))
        };
        let reason = String::from_utf8_lossy(text.get(..length as usize).unwrap_or_default()).into_owned();
        Failed { function, reason }
    }
}
