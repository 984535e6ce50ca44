//! Anonymous shared memory, which has no name to leave behind.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::ptr::{self, NonNull};

use super::system;

/// macOS rounds a file in memory up to whole pages. So each is made a multiple of any page size, and its last
/// word tells the size that was asked for.
const LARGEST_PAGE: usize = 64 << 10;

/// A mapping that other processes reach by inheriting its descriptor. It starts as zeros, and a
/// page costs memory only once it is touched.
#[derive(Debug)]
pub struct SharedMemory {
    file: File,
    start: NonNull<u8>,
    size: usize,
    mapped: usize,
}

// SAFETY: the mapping belongs to no thread, and this type hands out only its address.
unsafe impl Send for SharedMemory {}
// SAFETY: as above.
unsafe impl Sync for SharedMemory {}

impl SharedMemory {
    pub fn create(size: usize) -> io::Result<Self> {
        let file = system::create_memory_file()?;
        file.set_len((size + size_of::<usize>()).next_multiple_of(LARGEST_PAGE) as u64)?;
        let mut memory = Self::map_file(file)?;
        // SAFETY: the word is inside the mapping, which no other process has yet.
        unsafe { memory.last_word().write(size) };
        memory.size = size;
        Ok(memory)
    }

    /// Maps all of the memory that another process created.
    pub fn map(descriptor: OwnedFd) -> io::Result<Self> {
        let mut memory = Self::map_file(descriptor.into())?;
        // SAFETY: the word is inside the mapping, and nobody writes to it any more.
        memory.size = unsafe { memory.last_word().read() }.min(memory.mapped);
        Ok(memory)
    }

    fn map_file(file: File) -> io::Result<Self> {
        let mapped = file.metadata()?.len() as usize;
        if !mapped.is_multiple_of(LARGEST_PAGE) {
            return Err(io::Error::other("the shared memory was not made by mpj-rs"));
        }
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the kernel picks the address, so no existing mapping is replaced. It refuses a length of zero.
        let start =
            unsafe { libc::mmap(ptr::null_mut(), mapped, access, libc::MAP_SHARED, file.as_raw_fd(), 0) };
        match NonNull::new(start.cast()) {
            Some(address) if start != libc::MAP_FAILED => Ok(Self { file, start: address, size: 0, mapped }),
            _ => Err(io::Error::last_os_error()),
        }
    }

    fn last_word(&self) -> *mut usize {
        self.start.as_ptr().wrapping_add(self.mapped - size_of::<usize>()).cast()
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
        // SAFETY: this is the range that was mapped, and users of the address hold `self`.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.mapped) };
    }
}
