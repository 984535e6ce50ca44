//! Where the elements of a derived datatype lie in an array.

use crate::{Element, Error, Result};

/// Equally long blocks at a regular distance. All in bytes.
#[derive(Clone, Copy, Debug)]
struct Run {
    start: isize,
    length: usize,
    stride: isize,
    repeats: usize,
}

/// One item of a derived datatype. Its packed form is its runs' blocks, one after the other.
#[derive(Clone, Debug)]
pub struct Layout {
    extent: isize,
    /// Each run with its position in the packed item.
    runs: Vec<(usize, Run)>,
    item_bytes: usize,
}

impl Layout {
    /// Reads the extent, followed by `start, length, stride, repeats` for each run, all in elements.
    pub fn parse(numbers: &[i32], element: Element) -> Result<Self> {
        let invalid = || Box::new(Error::Invalid("layout"));
        let bytes = |number: i32| number as isize * element.size() as isize;
        let (&extent, rest) = numbers.split_first().ok_or_else(invalid)?;
        let (quads, []) = rest.as_chunks::<4>() else { return Err(invalid()) };
        let mut layout = Self { extent: bytes(extent), runs: Vec::with_capacity(quads.len()), item_bytes: 0 };
        for &[start, length, stride, repeats] in quads {
            if length <= 0 || repeats <= 0 {
                return Err(invalid());
            }
            let (length, repeats) = (bytes(length) as usize, repeats as usize);
            layout.runs.push((
                layout.item_bytes,
                Run { start: bytes(start), length, stride: bytes(stride), repeats },
            ));
            let run_bytes = length.checked_mul(repeats).ok_or_else(invalid)?;
            layout.item_bytes = layout.item_bytes.checked_add(run_bytes).ok_or_else(invalid)?;
        }
        Ok(layout)
    }

    /// How far apart two buffers of `bytes` packed bytes lie when one follows the other.
    pub(crate) fn span(&self, bytes: usize) -> isize {
        bytes.checked_div(self.item_bytes).unwrap_or(0) as isize * self.extent
    }

    /// Copies the packed bytes from `offset` on, of the items that start at `origin`, out of `array`.
    pub(crate) fn gather(&self, array: &[u8], origin: isize, offset: usize, packed: &mut [u8]) {
        self.walk(origin, offset, packed.len(), |done, run| {
            run.for_each_block(|from, to, length| {
                packed[done + to..][..length].copy_from_slice(&array[from..][..length]);
            });
        });
    }

    /// The reverse of [`Self::gather`].
    pub(crate) fn scatter(&self, array: &mut [u8], origin: isize, offset: usize, packed: &[u8]) {
        self.walk(origin, offset, packed.len(), |done, run| {
            run.for_each_block(|to, from, length| {
                array[to..][..length].copy_from_slice(&packed[done + from..][..length]);
            });
        });
    }

    /// Visits the runs that make up `total` packed bytes from `offset`, cut to that range, each with
    /// the number of bytes visited before it.
    #[inline]
    fn walk(&self, origin: isize, offset: usize, total: usize, mut visit: impl FnMut(usize, Run)) {
        if total == 0 {
            return;
        }
        let mut item = origin + (offset / self.item_bytes) as isize * self.extent;
        let within_item = offset % self.item_bytes;
        let mut index = self.runs.partition_point(|&(before, _)| before <= within_item) - 1;
        let mut skip = within_item - self.runs[index].0;
        let mut done = 0;
        while done < total {
            let run = self.runs[index].1;
            let (run_bytes, left) = (run.length * run.repeats, total - done);
            let part = if skip == 0 && run_bytes <= left { run } else { run.cut(skip, left) };
            visit(done, Run { start: item + part.start, ..part });
            done += part.length * part.repeats;
            skip += part.length * part.repeats;
            if skip == run_bytes {
                (skip, index) = (0, index + 1);
                if index == self.runs.len() {
                    (index, item) = (0, item + self.extent);
                }
            }
        }
    }
}

impl Run {
    /// The longest regular stretch of at most `limit` bytes that follows the first `skip`.
    fn cut(self, skip: usize, limit: usize) -> Self {
        let (block, within) = (skip / self.length, skip % self.length);
        let start = self.start + block as isize * self.stride + within as isize;
        if within > 0 || limit < self.length {
            Self { start, length: limit.min(self.length - within), repeats: 1, ..self }
        } else {
            Self { start, repeats: (self.repeats - block).min(limit / self.length), ..self }
        }
    }

    /// Calls `copy` with each block's place in the array, its place in the packed run, and its length.
    #[inline(always)]
    fn for_each_block(self, mut copy: impl FnMut(usize, usize, usize)) {
        // A length known at compile time turns the copy into one move, as for a matrix column.
        macro_rules! blocks_of {
            ($length:expr) => {
                for block in 0..self.repeats {
                    copy((self.start + block as isize * self.stride) as usize, block * $length, $length);
                }
            };
        }
        match self.length {
            1 => blocks_of!(1),
            2 => blocks_of!(2),
            4 => blocks_of!(4),
            8 => blocks_of!(8),
            16 => blocks_of!(16),
            length => blocks_of!(length),
        }
    }
}
