//! Anonymous shared memory: it has no name to leave behind.

use std::os::windows::io::{AsHandle, AsRawHandle, BorrowedHandle, OwnedHandle};
use std::ptr::NonNull;
use std::{io, mem, ptr};

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP_WRITE, MEMORY_BASIC_INFORMATION, MEMORY_MAPPED_VIEW_ADDRESS, MapViewOfFile,
    PAGE_READWRITE, UnmapViewOfFile, VirtualQuery,
};

use super::futex;
use super::handles::{own, random_id};

/// A whole page, so that what follows is aligned as a mapping is.
const LABEL_BYTES: usize = 4096;

/// Comes first in the memory, because the system knows its size only in whole pages.
#[derive(Clone, Copy)]
#[repr(C)]
struct Label {
    id: u128,
    size: usize,
}

/// A mapping that other processes reach by inheriting its handle. It starts as zeros. All of it counts
/// against the system's commit limit, but a page costs memory only once it is touched.
#[derive(Debug)]
pub struct SharedMemory {
    section: OwnedHandle,
    view: View,
    id: u128,
    size: usize,
}

// SAFETY: the mapping belongs to no thread, and this type hands out only its address.
unsafe impl Send for SharedMemory {}
// SAFETY: as above.
unsafe impl Sync for SharedMemory {}

impl SharedMemory {
    pub fn create(size: usize) -> io::Result<Self> {
        let total = (LABEL_BYTES + size) as u64;
        let (high, low) = ((total >> 32) as u32, total as u32);
        // SAFETY: the call takes no pointers but null, and the handle is new.
        let section = unsafe {
            own(CreateFileMappingW(INVALID_HANDLE_VALUE, ptr::null(), PAGE_READWRITE, high, low, ptr::null()))
        }?;
        let view = View::of(&section)?;
        // SAFETY: the view begins with a page that no other process has yet.
        unsafe { view.0.write(Label { id: random_id()?, size }) };
        Self::labelled(section, view)
    }

    /// Maps all of the memory that another process created.
    pub fn map(section: impl Into<OwnedHandle>) -> io::Result<Self> {
        let section = section.into();
        let view = View::of(&section)?;
        Self::labelled(section, view)
    }

    fn labelled(section: OwnedHandle, view: View) -> io::Result<Self> {
        // SAFETY: a view has at least a page, and nobody writes to the label any more.
        let Label { id, size } = unsafe { view.0.read() };
        if size > view.length().saturating_sub(LABEL_BYTES) {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "the shared memory is not a job's"));
        }
        let memory = Self { section, view, id, size };
        futex::note_mapping(memory.start().addr().get(), id);
        Ok(memory)
    }

    /// Maps the same memory once more.
    pub fn duplicate(&self) -> io::Result<Self> {
        Self::map(self.section.try_clone()?)
    }

    pub fn start(&self) -> NonNull<u8> {
        // SAFETY: the view is at least this long.
        unsafe { self.view.0.cast().add(LABEL_BYTES) }
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// What tells this memory from all other.
    pub(super) fn id(&self) -> u128 {
        self.id
    }
}

impl AsHandle for SharedMemory {
    fn as_handle(&self) -> BorrowedHandle<'_> {
        self.section.as_handle()
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        futex::forget_mapping(self.start().addr().get());
    }
}

#[derive(Debug)]
struct View(NonNull<Label>);

impl View {
    fn of(section: &OwnedHandle) -> io::Result<Self> {
        // SAFETY: the system picks the address, so no existing mapping is replaced.
        let start = unsafe { MapViewOfFile(section.as_raw_handle(), FILE_MAP_WRITE, 0, 0, 0) };
        NonNull::new(start.Value.cast()).map(Self).ok_or_else(io::Error::last_os_error)
    }

    fn length(&self) -> usize {
        // SAFETY: zeros are a valid record, and the call writes at most its size.
        unsafe {
            let mut region: MEMORY_BASIC_INFORMATION = mem::zeroed();
            VirtualQuery(self.0.as_ptr().cast(), &mut region, size_of_val(&region));
            region.RegionSize
        }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: this is the address that `of` mapped, and users of it hold `self`.
        unsafe { UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: self.0.as_ptr().cast() }) };
    }
}
