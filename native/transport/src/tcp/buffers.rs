//! Buffers for long payloads, used again so that they stay in the cache.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The longest payload of a frame. Shorter ones let the receiver start sooner, and longer ones need
/// fewer system calls.
pub(super) const FRAME_LIMIT: usize = 512 << 10;

const MOST_SPARE: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Buffers(Arc<Mutex<Vec<Box<[u8]>>>>);

/// Returns to its pool when it is dropped.
pub(super) struct Buffer {
    bytes: Box<[u8]>,
    length: usize,
    pool: Buffers,
}

impl Buffers {
    pub fn take(&self, length: usize) -> Buffer {
        let bytes = self.spare().pop().unwrap_or_else(|| vec![0; FRAME_LIMIT].into());
        Buffer { bytes, length, pool: self.clone() }
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Box<[u8]>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[..self.length]
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let mut spare = self.pool.spare();
        if spare.len() < MOST_SPARE {
            spare.push(std::mem::take(&mut self.bytes));
        }
    }
}
