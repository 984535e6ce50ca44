//! Memory for copies of messages. Long pieces are used again, because the allocator gives them back to
//! the system, and fresh pages cost many times more than the copy that fills them.

use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

const SHORT: usize = 16;
const LEAST_KEPT: usize = 32 << 10;
const MOST_KEPT_BYTES: usize = 32 << 20;
const MOST_KEPT_PIECES: usize = 64;

/// Oldest first.
static SPARES: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

#[derive(Debug, Default)]
pub struct Heap {
    /// Short pieces need no allocation.
    memory: SmallVec<[u8; SHORT]>,
    length: usize,
}

impl Heap {
    /// The contents are left over from earlier use. Gives `None` if there is not enough memory.
    #[inline]
    pub(crate) fn allocate(length: usize) -> Option<Self> {
        if length <= SHORT {
            return Some(Self { memory: SmallVec::from_buf([0; SHORT]), length });
        }
        let spare = if length >= LEAST_KEPT { take_spare(length) } else { None };
        Some(Self { memory: spare.or_else(|| bytemuck::try_zeroed_vec(length).ok())?.into(), length })
    }
}

fn take_spare(length: usize) -> Option<Vec<u8>> {
    let mut spares = SPARES.lock().unwrap_or_else(PoisonError::into_inner);
    let index = spares.iter().rposition(|spare| spare.len() >= length && spare.len() / 2 < length)?;
    Some(spares.remove(index))
}

fn keep_spare(memory: Vec<u8>) {
    let mut spares = SPARES.lock().unwrap_or_else(PoisonError::into_inner);
    spares.push(memory);
    while spares.len() > MOST_KEPT_PIECES || spares.iter().map(Vec::len).sum::<usize>() > MOST_KEPT_BYTES {
        spares.remove(0);
    }
}

impl Drop for Heap {
    #[inline]
    fn drop(&mut self) {
        if (LEAST_KEPT..=MOST_KEPT_BYTES).contains(&self.memory.len()) {
            keep_spare(std::mem::take(&mut self.memory).into_vec());
        }
    }
}

impl AsRef<[u8]> for Heap {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        &self.memory[..self.length]
    }
}

impl AsMut<[u8]> for Heap {
    #[inline]
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.memory[..self.length]
    }
}
