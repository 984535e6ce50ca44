//! Short reductions on the stack.
//!
//! A reduction reads its input once for each receiver and rewrites its output once for each operand. When
//! they are short, reaching the caller's arrays costs more than all the rest, so each is reached only once.

use std::cell::RefCell;

use super::{Block, Blocks, Call, Side};
use crate::Buffer;
use crate::buffer::{Bytes, STACK_BYTES};

#[repr(align(8))]
struct Short([u8; STACK_BYTES]);

impl AsRef<[u8]> for Short {
    #[inline(always)]
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl AsMut<[u8]> for Short {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

pub struct Staging {
    input: Bytes<Short>,
    output: Bytes<Short>,
}

impl Default for Staging {
    #[inline(always)]
    fn default() -> Self {
        let short = || Bytes(RefCell::new(Short([0; STACK_BYTES])));
        Self { input: short(), output: short() }
    }
}

impl Staging {
    /// If a blocking call is a short reduction, points it at this staging. Then returns the buffer that
    /// [`Self::deliver`] must fill afterwards, if the call has one.
    #[inline(always)]
    pub fn adopt<'a>(&'a self, call: &mut Call<'a>) -> Option<Buffer<'a>> {
        let send = call.send.as_mut().filter(|_| call.op.is_some() && !call.kind.sends_to_each())?;
        let (input, output) = (send.only_block()?, call.receive.as_ref().map(Side::only_block));
        if input.bytes > STACK_BYTES || output.is_some_and(|it| it.is_none_or(|it| it.bytes != input.bytes)) {
            return None;
        }
        input.read(0, &mut self.input.0.borrow_mut().0[..input.bytes]);
        let blocks = Blocks::Regular(Block { offset: 0, length: input.count, count: input.count });
        (send.array, send.layout, send.blocks, call.aliased) = (&self.input, None, blocks, false);
        let receive = call.receive.as_mut()?;
        (receive.array, receive.layout, receive.blocks) = (&self.output, None, blocks);
        output?
    }

    #[inline(always)]
    pub fn deliver(&self, output: &Buffer<'_>) {
        output.write(0, &self.output.0.borrow().0[..output.bytes]);
    }
}
