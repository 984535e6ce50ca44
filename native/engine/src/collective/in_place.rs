//! The places of a short collective on objects: the caller's array itself, as the lengths are not known.

use super::schedule::{Area, Place};
use super::short::{Places, is_as_expected};
use super::{Call, Side};
use crate::frame::kind;
use crate::inbound::Incoming;
use crate::reduce::Kernel;
use crate::{Buffer, Element, Engine, Header, Rank, Transport};

pub(super) struct InPlace<'a>(pub &'a Call<'a>);

#[inline(always)]
fn block_of<'a>(side: Option<&Side<'a>>, index: u32) -> Buffer<'a> {
    side.map_or(Buffer::EMPTY, |side| side.block(index))
}

#[inline(always)]
fn describe(block: &Buffer<'_>, envelope: &Header) -> Header {
    let (element, bytes) = (Element::Object as u8, block.bytes as u64);
    Header { kind: kind::EAGER, element, bytes, count: block.count, ..*envelope }
}

impl Places for InPlace<'_> {
    const FOLDS: bool = false;

    #[inline(always)]
    fn send<T: Transport>(
        &self,
        engine: &mut Engine<T>,
        envelope: &Header,
        from: Place,
        to: &[Rank],
    ) -> usize {
        assert!(from.area == Area::Input, "received objects have no known length");
        let block = block_of(self.0.send.as_ref(), from.block);
        engine.send_each_at_once(to, &describe(&block, envelope), &block)
    }

    #[inline(always)]
    fn expect(&self, envelope: &Header, block: u32) -> Header {
        describe(&block_of(self.0.receive.as_ref(), block), envelope)
    }

    /// The caller has its own objects already.
    #[inline(always)]
    fn take_own(&mut self, from: u32, _: u32, expected: &Header, _: Option<Kernel>) -> bool {
        block_of(self.0.send.as_ref(), from).count == expected.count
    }

    #[inline(always)]
    fn take<T: Transport>(
        &mut self,
        engine: &mut Engine<T>,
        incoming: &Incoming,
        into: u32,
        expected: &Header,
        _: Option<Kernel>,
    ) -> bool {
        let bytes = incoming.header.bytes;
        bytes <= expected.bytes
            && is_as_expected(incoming, &Header { bytes, ..*expected })
            && engine.pull_whole(incoming, |data| block_of(self.0.receive.as_ref(), into).write(0, data))
    }
}
