//! The places of a short collective on primitives.
//!
//! Reaching the caller's arrays and describing their blocks would cost more than all the rest. So each array
//! is reached once, and the steps work on plain bytes on the stack.

use std::ops::Range;

use super::schedule::{Area, Place};
use super::short::{Places, is_as_expected};
use super::{Blocks, Call, Side};
use crate::frame::kind;
use crate::inbound::Incoming;
use crate::reduce::Kernel;
use crate::{Engine, Header, Rank, Transport, copy_few};

const MOST_BYTES: usize = 128;
const MOST_BLOCKS: usize = 16;

/// One side's blocks, end to end.
#[repr(C, align(8))]
struct Stage {
    bytes: [u8; MOST_BYTES],
    edges: [u8; MOST_BLOCKS + 1],
    blocks: u8,
    /// As in a header, and the logarithm of its size.
    element: u8,
    shift: u8,
}

pub(super) struct Stages {
    input: Stage,
    output: Stage,
    /// A bit for each block of the output.
    written: u32,
}

impl Stage {
    const EMPTY: Self =
        Self { bytes: [0; MOST_BYTES], edges: [0; MOST_BLOCKS + 1], blocks: 0, element: 0, shift: 0 };

    /// Tells whether the side fits.
    #[inline(always)]
    fn lay_out(&mut self, side: &Side<'_>, blocks: u32) -> bool {
        if side.layout.is_some() || blocks as usize > MOST_BLOCKS {
            return false;
        }
        let (shift, mut end) = (side.element.size_log2(), 0);
        for (index, edge) in self.edges[1..].iter_mut().take(blocks as usize).enumerate() {
            let length = match side.blocks {
                Blocks::Regular(block) => block.length,
                Blocks::Listed(blocks) => blocks.get(index).map_or(u32::MAX, |block| block.length),
            };
            end += u64::from(length) << shift;
            *edge = end as u8;
        }
        (self.blocks, self.element, self.shift) = (blocks as u8, side.element as u8, shift as u8);
        end <= MOST_BYTES as u64
    }

    #[inline(always)]
    fn range(&self, block: u32) -> Range<usize> {
        self.edges[block as usize].into()..self.edges[block as usize + 1].into()
    }

    /// Calls `copy` with the position in the array, and the range here, of each run of the `wanted` blocks.
    #[inline(always)]
    fn for_each_run(&mut self, side: &Side<'_>, wanted: u32, mut copy: impl FnMut(usize, &mut [u8])) {
        let all = (1 << self.blocks) - 1;
        if let (Blocks::Regular(first), true) = (side.blocks, wanted & all == all) {
            let run = &mut self.bytes[..self.edges[usize::from(self.blocks)].into()];
            if !run.is_empty() {
                copy((first.offset as usize) << self.shift, run);
            }
            return;
        }
        for block in (0..self.blocks.into()).filter(|block| wanted >> block & 1 != 0) {
            let range = self.range(block);
            if !range.is_empty() {
                copy(side.block(block).start as usize, &mut self.bytes[range]);
            }
        }
    }

    /// The header of a message that holds this many of its bytes.
    #[inline(always)]
    fn describe(&self, bytes: usize, envelope: &Header) -> Header {
        Header {
            kind: kind::EAGER,
            element: self.element,
            bytes: bytes as u64,
            count: (bytes >> self.shift) as u32,
            ..*envelope
        }
    }
}

impl Stages {
    pub const EMPTY: Self = Self { input: Stage::EMPTY, output: Stage::EMPTY, written: 0 };

    /// Reads the input if the call is short, and tells whether it is.
    #[inline(always)]
    pub fn load(&mut self, call: &Call<'_>, ranks: u32) -> bool {
        let (inputs, outputs) = call.block_counts(ranks);
        let fits = call.send.as_ref().is_none_or(|side| self.input.lay_out(side, inputs))
            && call.receive.as_ref().is_none_or(|side| self.output.lay_out(side, outputs));
        if let (Some(side), true) = (&call.send, fits) {
            self.input.for_each_run(side, u32::MAX, |position, run| side.array.read(position, run));
        }
        fits
    }

    /// Copies what there is of the output to the caller's array.
    #[inline(always)]
    pub fn unload(&mut self, call: &Call<'_>) {
        if let Some(side) = &call.receive {
            self.output.for_each_run(side, self.written, |position, run| side.array.write(position, run));
        }
    }
}

#[inline(always)]
fn apply(kernel: Option<Kernel>, target: &mut [u8], data: &[u8]) {
    match kernel {
        Some(kernel) => kernel(target, None, data),
        None => copy_few(target, data),
    }
}

impl Places for Stages {
    const FOLDS: bool = true;

    #[inline(always)]
    fn send<T: Transport>(
        &self,
        engine: &mut Engine<T>,
        envelope: &Header,
        from: Place,
        to: &[Rank],
    ) -> usize {
        let stage = if from.area == Area::Output { &self.output } else { &self.input };
        let block = &stage.bytes[stage.range(from.block)];
        engine.send_each_at_once(to, &stage.describe(block.len(), envelope), |out: &mut [u8]| {
            copy_few(out, block)
        })
    }

    #[inline(always)]
    fn expect(&self, envelope: &Header, block: u32) -> Header {
        self.output.describe(self.output.range(block).len(), envelope)
    }

    #[inline(always)]
    fn take_own(&mut self, from: u32, into: u32, expected: &Header, kernel: Option<Kernel>) -> bool {
        let own = &self.input.bytes[self.input.range(from)];
        let is_usual = self.input.describe(own.len(), expected) == *expected;
        if is_usual {
            let range = self.output.range(into);
            apply(kernel, &mut self.output.bytes[range], own);
            self.written |= 1 << into;
        }
        is_usual
    }

    #[inline(always)]
    fn take<T: Transport>(
        &mut self,
        engine: &mut Engine<T>,
        incoming: &Incoming,
        into: u32,
        expected: &Header,
        kernel: Option<Kernel>,
    ) -> bool {
        let range = self.output.range(into);
        let is_usual = is_as_expected(incoming, expected)
            && engine.pull_whole(incoming, |data| apply(kernel, &mut self.output.bytes[range], data));
        self.written |= u32::from(is_usual) << into;
        is_usual
    }
}
