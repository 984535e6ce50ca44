//! The chunks that carry long payloads.
//!
//! The owner writes a chunk whose count of readers is zero, and each reader lowers the count when it is
//! done. A reader may keep all but the last few for as long as it likes. When none is free, payloads
//! travel through the inbox instead.

use std::ops::Deref;
use std::slice;
use std::sync::atomic::Ordering;

use mpj_engine::{Copier, Load};

use super::segment::Segment;
use super::stores::Stores;

pub const CHUNK_BYTES: usize = 32 * 1024;
pub const CHUNKS: usize = 1024;

/// No reader may keep a chunk from here on. Copying it is much faster than having none left.
const FIRST_UNKEPT: usize = CHUNKS - 64;

/// Shorter pieces let the receiver start sooner, and longer ones cost less for each byte.
const LEAST_PIECE: usize = 8 * 1024;
const PIECES_WANTED: usize = 16;

/// So much is written before a chunk is used again. Overwriting bytes that are still in the cache of the
/// reader's core takes up to three times as long, and no such cache is larger than this.
const LAP_BYTES: usize = 2 << 20;

/// A message up to here does better in the chunk that both cores still have in their first-level caches.
const HOT_BYTES: usize = 4096;

/// The payload of a frame that points into its sender's pool.
#[derive(Clone, Copy, Debug)]
pub struct ChunkRef {
    index: u16,
    length: u32,
    /// It has one reader, who can free it with a plain store.
    exclusive: bool,
}

impl ChunkRef {
    pub const BYTES: usize = 8;

    pub fn length(self) -> usize {
        self.length as usize
    }

    pub fn may_be_kept(self) -> bool {
        usize::from(self.index) < FIRST_UNKEPT
    }

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        (u64::from(self.length) << 32 | u64::from(self.exclusive) << 16 | u64::from(self.index)).to_ne_bytes()
    }

    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let bits = u64::from_ne_bytes(bytes.try_into().expect("an indirect frame holds a reference"));
        Self { index: bits as u16, exclusive: bits >> 16 & 1 != 0, length: (bits >> 32) as u32 }
    }

    /// # Safety
    /// The caller must be one of the chunk's readers, and be done with the result before it releases it.
    #[inline]
    pub unsafe fn bytes(self, segment: &Segment, owner: u32) -> &[u8] {
        assert!(self.length() <= CHUNK_BYTES);
        // SAFETY: the range is inside the chunk, which its owner leaves alone while it has readers.
        unsafe { slice::from_raw_parts(segment.chunk(owner, self.index.into()), self.length()) }
    }

    /// Counts off one reader.
    #[inline]
    pub fn release(self, segment: &Segment, owner: u32) {
        let readers = &segment.mailbox(owner).readers[usize::from(self.index)];
        if self.exclusive {
            readers.store(0, Ordering::Release);
        } else {
            readers.fetch_sub(1, Ordering::Release);
        }
    }
}

/// The owner's side of a pool.
pub struct Pool {
    owner: u32,
    /// The chunk to try first.
    next: usize,
    /// Ranks that outnumber the cores seldom copy at the same time, often read what their own core wrote, and
    /// share the caches with many others. They do best with few pieces, in as little memory as can be.
    pub is_crowded: bool,
    /// For each reader.
    stores: Vec<Stores>,
}

impl Pool {
    /// There must be one for each rank.
    pub fn new(owner: u32, ranks: u32) -> Self {
        Self { owner, next: 0, is_crowded: false, stores: vec![Stores::default(); ranks as usize] }
    }

    /// Fills a free chunk with the next piece of a message.
    pub fn write(
        &mut self,
        segment: &Segment,
        readers: &[u32],
        remaining: usize,
        Load { total, is_decoded }: Load,
        fill: impl FnOnce(&mut [u8], Copier),
    ) -> Option<ChunkRef> {
        let counts = &segment.mailbox(self.owner).readers;
        let pieces = if self.is_crowded || is_decoded { 1 } else { PIECES_WANTED };
        let piece = (total / pieces).next_power_of_two().clamp(LEAST_PIECE, CHUNK_BYTES);
        let is_free = |&index: &usize| counts[index].load(Ordering::Acquire) == 0;
        // Chunks beyond the lap are the last resort, so that they cost no memory otherwise.
        let lap = if self.is_crowded || total <= HOT_BYTES { 0 } else { LAP_BYTES / piece };
        let lap = if is_decoded { lap / 2 } else { lap };
        let first = self.next.min(lap);
        let index = (first..lap).chain(0..first).chain(lap..CHUNKS).find(is_free)?;
        self.next = index + 1;
        let length = remaining.min(piece);
        // SAFETY: the range is inside the chunk, which has no readers, and only this pool writes to it.
        let chunk = unsafe { slice::from_raw_parts_mut(segment.chunk(self.owner, index), length) };
        if self.is_crowded && total < CHUNK_BYTES {
            fill(chunk, mpj_engine::copy);
        } else {
            self.stores[readers[0] as usize].write(length, |copier| fill(chunk, copier));
        }
        counts[index].store(readers.len() as u32, Ordering::Relaxed);
        Some(ChunkRef { index: index as u16, length: length as u32, exclusive: readers.len() == 1 })
    }
}

/// One reader's hold on a chunk.
pub struct Lease {
    segment: &'static Segment,
    owner: u32,
    chunk: ChunkRef,
}

impl Lease {
    /// # Safety
    /// The caller must be one of the chunk's readers, and leave releasing it to the lease.
    pub(super) unsafe fn new(segment: &'static Segment, owner: u32, chunk: ChunkRef) -> Self {
        Self { segment, owner, chunk }
    }
}

impl Deref for Lease {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        // SAFETY: the lease is a reader until it is dropped.
        unsafe { self.chunk.bytes(self.segment, self.owner) }
    }
}

impl Drop for Lease {
    #[inline]
    fn drop(&mut self) {
        self.chunk.release(self.segment, self.owner);
    }
}
