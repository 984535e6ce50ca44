//! Anonymous shared memory: it has no name to leave behind, and the size of `/dev/shm` does not
//! limit it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::ptr::{self, NonNull};

/// A mapping that other processes reach by inheriting its descriptor. It starts as zeros, and a
/// page costs memory only once it is touched.
#[derive(Debug)]
pub struct SharedMemory {
    file: File,
    start: NonNull<u8>,
    size: usize,
}

// SAFETY: the mapping belongs to no thread, and this type hands out only its address.
unsafe impl Send for SharedMemory {}
// SAFETY: as above.
unsafe impl Sync for SharedMemory {}

impl SharedMemory {
    pub fn create(size: usize) -> io::Result<Self> {
        // The system call, because glibc has a wrapper only from 2.27.
        // SAFETY: the name is a valid C string.
        let descriptor = unsafe { libc::syscall(libc::SYS_memfd_create, c"mpj".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        let file = unsafe { File::from_raw_fd(descriptor as _) };
        file.set_len(size as u64)?;
        Self::map(file.into())
    }

    /// Maps all of the memory that another process created.
    pub fn map(descriptor: OwnedFd) -> io::Result<Self> {
        let file = File::from(descriptor);
        let size = file.metadata()?.len() as usize;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel picks the address, so no existing mapping is replaced.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), size, access, libc::MAP_SHARED, file.as_raw_fd(), 0) };
        match NonNull::new(start.cast()) {
            Some(address) if start != libc::MAP_FAILED => Ok(Self { file, start: address, size }),
            _ => Err(io::Error::last_os_error()),
        }
    }

    /// Maps the same memory once more.
    pub fn duplicate(&self) -> io::Result<Self> {
        Self::map(self.file.try_clone()?.into())
    }

    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    pub fn size(&self) -> usize {
        self.size
    }
}

impl AsFd for SharedMemory {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: this is the range that `map` mapped, and users of the address hold `self`.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.size) };
    }
}
