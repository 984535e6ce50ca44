//! The caller's memory, seen as a stream of packed bytes.

use std::cell::RefCell;
use std::ops::Range;

use crate::heap::Heap;
use crate::reduce::Kernel;
use crate::{Copier, Element, Error, Layout, Result, copy};

/// The most that one visit to an array copies or reduces, because a visit stops the JVM's collector.
pub(crate) const VISIT_BYTES: usize = 64 * 1024;

/// Up to here, going through the stack is cheaper than visiting arrays.
const STACK_BYTES: usize = 64;

/// An array that is reached only for moments. Positions are in bytes and never split an element.
pub trait Array {
    /// Never called during a visit.
    fn read(&self, position: usize, out: &mut [u8]);
    /// Never called during a visit.
    fn write(&self, position: usize, data: &[u8]);
    /// Shows the whole array to `visitor`, which may visit another array but must not wait.
    fn visit(&self, visitor: &mut dyn FnMut(&[u8]));
    fn visit_mut(&self, visitor: &mut dyn FnMut(&mut [u8]));
    /// Such an array can only be read, and not visited.
    fn is_in_parts(&self) -> bool {
        false
    }
    /// Like `read`, by the given means.
    fn read_by(&self, position: usize, out: &mut [u8], copier: Copier) {
        self.visit(&mut |array| copier(out, &array[position..][..out.len()]));
    }
    /// Called for both arrays before one is visited during a visit to the other.
    fn prepare(&self) {}
    /// Whether a visit costs no more than a read, even for a few bytes.
    fn is_cheap_to_visit(&self) -> bool {
        false
    }
}

/// An array in the engine's own memory.
#[derive(Debug, Default)]
pub struct Bytes<S = Vec<u8>>(pub RefCell<S>);

impl Bytes<Heap> {
    /// The caller must write each byte before it is read.
    pub(crate) fn allocate(bytes: u64) -> Result<Self> {
        Heap::allocate(bytes as usize)
            .map(|heap| Self(RefCell::new(heap)))
            .ok_or_else(|| Error::OutOfMemory { bytes }.into())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.borrow().as_ref().len()
    }
}

impl<S: AsRef<[u8]> + AsMut<[u8]>> Array for Bytes<S> {
    fn read(&self, position: usize, out: &mut [u8]) {
        copy(out, &self.0.borrow().as_ref()[position..][..out.len()]);
    }

    fn write(&self, position: usize, data: &[u8]) {
        copy(&mut self.0.borrow_mut().as_mut()[position..][..data.len()], data);
    }

    fn visit(&self, visitor: &mut dyn FnMut(&[u8])) {
        visitor(self.0.borrow().as_ref());
    }

    fn visit_mut(&self, visitor: &mut dyn FnMut(&mut [u8])) {
        visitor(self.0.borrow_mut().as_mut());
    }

    fn is_cheap_to_visit(&self) -> bool {
        true
    }
}

/// The part of an array that a call sends from or receives into.
#[derive(Clone, Copy)]
pub struct Buffer<'a> {
    pub array: &'a dyn Array,
    pub layout: Option<&'a Layout>,
    pub element: Element,
    /// Where the first item starts, in bytes.
    pub start: isize,
    /// The packed size.
    pub bytes: usize,
    /// Elements or objects.
    pub count: u32,
}

/// The array of a buffer without bytes.
struct NoArray;

impl Array for NoArray {
    fn read(&self, _: usize, _: &mut [u8]) {}
    fn write(&self, _: usize, _: &[u8]) {}
    fn visit(&self, _: &mut dyn FnMut(&[u8])) {}
    fn visit_mut(&self, _: &mut dyn FnMut(&mut [u8])) {}
}

impl<'a> Buffer<'a> {
    pub(crate) const EMPTY: Self =
        Self { array: &NoArray, layout: None, element: Element::Byte, start: 0, bytes: 0, count: 0 };

    /// The bytes from `offset` on, of a buffer without a layout.
    pub(crate) fn from(self, offset: usize) -> Self {
        Self { start: self.start + offset as isize, bytes: self.bytes - offset, ..self }
    }

    pub(crate) fn whole(array: &'a Bytes<Heap>, element: Element, count: u32) -> Self {
        Self { array, layout: None, element, start: 0, bytes: array.len(), count }
    }

    #[inline]
    fn position(&self, offset: usize) -> usize {
        offset.wrapping_add_signed(self.start)
    }

    /// Copies out the packed bytes from `offset` on, in one visit.
    #[inline(always)]
    pub fn read(&self, offset: usize, out: &mut [u8]) {
        assert!(offset + out.len() <= self.bytes);
        match self.layout {
            _ if out.is_empty() => {}
            None => self.array.read(self.position(offset), out),
            Some(layout) => self.array.visit(&mut |array| layout.gather(array, self.start, offset, out)),
        }
    }

    /// Shows these packed bytes to `visitor`, which must not wait, unless they would have to be copied for it.
    pub fn show(&self, part: Range<usize>, visitor: &mut dyn FnMut(&[u8])) -> bool {
        assert!(part.end <= self.bytes);
        let is_plain = self.layout.is_none() && !self.array.is_in_parts();
        if is_plain {
            self.array.visit(&mut |array| visitor(&array[self.position(part.start)..][..part.len()]));
        }
        is_plain
    }

    /// Like [`Self::read`], by the given means unless the elements have gaps.
    pub(crate) fn read_by(&self, offset: usize, out: &mut [u8], copier: Copier) {
        assert!(offset + out.len() <= self.bytes);
        match self.layout {
            None => self.array.read_by(self.position(offset), out, copier),
            Some(_) => self.read(offset, out),
        }
    }

    #[inline(always)]
    pub(crate) fn write(&self, offset: usize, data: &[u8]) {
        assert!(offset + data.len() <= self.bytes);
        match self.layout {
            _ if data.is_empty() => {}
            None => self.array.write(self.position(offset), data),
            Some(layout) => {
                self.array.visit_mut(&mut |array| layout.scatter(array, self.start, offset, data))
            }
        }
    }

    /// A packed copy of everything from `offset` on.
    pub(crate) fn snapshot(&self, offset: usize) -> Result<Bytes<Heap>> {
        let mut copy = Bytes::allocate((self.bytes - offset) as u64)?;
        for (index, part) in copy.0.get_mut().as_mut().chunks_mut(VISIT_BYTES).enumerate() {
            self.read(offset + index * VISIT_BYTES, part);
        }
        Ok(copy)
    }

    /// Copies all of this buffer to the start of one in another array.
    pub fn copy_to(&self, target: &Buffer<'_>) {
        for offset in (0..self.bytes).step_by(VISIT_BYTES) {
            self.copy_part_to(target, offset, VISIT_BYTES.min(self.bytes - offset));
        }
    }

    #[inline]
    pub(crate) fn copy_part_to(&self, target: &Buffer<'_>, offset: usize, length: usize) {
        assert!(offset + length <= self.bytes.min(target.bytes));
        if length <= STACK_BYTES {
            let stage = &mut [0; STACK_BYTES][..length];
            self.read(offset, stage);
            return target.write(offset, stage);
        }
        match (self.layout, target.layout) {
            (Some(_), Some(_)) => self.copy_through_stage(target, offset, length),
            _ if self.array.is_in_parts() => self.copy_through_stage(target, offset, length),
            (None, None) => self.visit_with(target, &mut |from, to| {
                copy(&mut to[target.position(offset)..][..length], &from[self.position(offset)..][..length]);
            }),
            (Some(layout), None) => self.visit_with(target, &mut |from, to| {
                layout.gather(from, self.start, offset, &mut to[target.position(offset)..][..length]);
            }),
            (None, Some(layout)) => self.visit_with(target, &mut |from, to| {
                layout.scatter(to, target.start, offset, &from[self.position(offset)..][..length]);
            }),
        }
    }

    fn copy_through_stage(&self, target: &Buffer<'_>, offset: usize, length: usize) {
        let mut stage = vec![0; length];
        self.read(offset, &mut stage);
        target.write(offset, &stage);
    }

    fn visit_with(&self, target: &Buffer<'_>, visitor: &mut dyn FnMut(&[u8], &mut [u8])) {
        self.array.prepare();
        target.array.prepare();
        self.array.visit(&mut |from| target.array.visit_mut(&mut |to| visitor(from, to)));
    }

    /// Sets the bytes from `offset` on to `left` combined with `right`. Without `left`, this buffer is
    /// its own left operand. No buffer here has a layout.
    #[inline(always)]
    pub(crate) fn combine(&self, kernel: Kernel, left: Option<&Buffer<'_>>, offset: usize, right: &[u8]) {
        let (position, length) = (self.position(offset), right.len());
        if length == 0 {
            return;
        }
        assert!(offset + length <= self.bytes.min(left.unwrap_or(self).bytes));
        if length <= STACK_BYTES && !self.array.is_cheap_to_visit() {
            let stage = &mut [0; STACK_BYTES][..length];
            left.unwrap_or(self).read(offset, stage);
            kernel(stage, None, right);
            self.write(offset, stage);
        } else if let Some(left) = left {
            left.visit_with(self, &mut |from, to| {
                kernel(&mut to[position..][..length], Some(&from[left.position(offset)..][..length]), right);
            });
        } else {
            self.array.visit_mut(&mut |to| kernel(&mut to[position..][..length], None, right));
        }
    }

    /// Like [`Self::combine`] without `left`, for a right operand in another array.
    pub(crate) fn combine_with(&self, kernel: Kernel, right: &Buffer<'_>, offset: usize, length: usize) {
        assert!(offset + length <= self.bytes.min(right.bytes));
        if length <= STACK_BYTES {
            let stage = &mut [0; STACK_BYTES][..length];
            right.read(offset, stage);
            return self.combine(kernel, None, offset, stage);
        }
        right.visit_with(self, &mut |from, to| {
            kernel(
                &mut to[self.position(offset)..][..length],
                None,
                &from[right.position(offset)..][..length],
            );
        });
    }
}
