//! What the engine needs from the layer below.

use std::ops::{Deref, Range};

use crate::{Buffer, Copier, Header};

/// A rank in the whole job.
pub type Rank = u32;

/// Every piece of a message but the last is a multiple of this, so that none splits a pair of doubles.
pub const PIECE_ALIGNMENT: usize = 16;

/// Up to here a payload is best [posted](Transport::post) as it is, and a longer one as a
/// [piece](Transport::post_piece).
pub const SHORT_PAYLOAD: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posted {
    Sent,
    /// There is no room now. Room comes without any help from the receiver's program.
    Full,
    /// The receiver has left the job, and the frame is dropped.
    Gone,
}

/// What a transport may want to know of a message, to cut it into pieces.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub total: usize,
    /// Its receiver makes objects of each piece. So a piece costs it more, and soon leaves its caches.
    pub is_decoded: bool,
}

/// The oldest frame that has arrived.
pub struct Frame<'a> {
    pub from: Rank,
    pub header: &'a Header,
    pub payload: &'a [u8],
}

/// The bytes of a message that fits one frame: a buffer, or a function that writes them.
pub trait Payload {
    fn post(self, transport: &mut impl Transport, to: Rank, envelope: &Header) -> Posted;
}

impl<F: FnOnce(&mut [u8])> Payload for F {
    #[inline(always)]
    fn post(self, transport: &mut impl Transport, to: Rank, envelope: &Header) -> Posted {
        transport.post(to, envelope, envelope.bytes as usize, self)
    }
}

impl Payload for &Buffer<'_> {
    #[inline(always)]
    fn post(self, transport: &mut impl Transport, to: Rank, envelope: &Header) -> Posted {
        if self.bytes <= SHORT_PAYLOAD {
            transport.post(to, envelope, self.bytes, |out| self.read(0, out))
        } else {
            transport.post_piece(to, &{ *envelope }, self, 0..self.bytes)
        }
    }
}

/// Moves frames, in order between any two ranks. No method blocks.
pub trait Transport {
    /// A payload that was written once, to be posted to each of its readers.
    type Staged;
    /// A payload that has arrived and stays readable until it is dropped.
    type Lease: Deref<Target = [u8]>;

    /// The longest payload that [`post`](Self::post) takes: a positive multiple of [`PIECE_ALIGNMENT`].
    fn inline_limit(&self, to: Rank) -> usize;

    /// How many of the `remaining` bytes of a message of `total` the next posted frame should carry: all, or a
    /// multiple of [`PIECE_ALIGNMENT`]. [`post_piece`](Self::post_piece) takes that much, even beyond the limit.
    fn inline_piece(&self, to: Rank, remaining: usize, _total: usize) -> usize {
        remaining.min(self.inline_limit(to))
    }

    /// Sends a frame whose payload `fill` writes in place.
    fn post(&mut self, to: Rank, header: &Header, length: usize, fill: impl FnOnce(&mut [u8])) -> Posted;

    /// Sends a frame whose payload is this part of a message.
    fn post_piece(&mut self, to: Rank, header: &Header, message: &Buffer<'_>, part: Range<usize>) -> Posted {
        self.post(to, header, part.len(), |out| message.read(part.start, out))
    }

    /// Has `fill` write the next piece of a message, best with the copier that it is given,
    /// and returns the piece with its length. That is `remaining` or a multiple of [`PIECE_ALIGNMENT`].
    /// `None` means that the piece should be posted inline.
    fn stage(
        &mut self,
        readers: &[Rank],
        remaining: usize,
        load: Load,
        fill: impl FnOnce(&mut [u8], Copier),
    ) -> Option<(Self::Staged, usize)>;

    /// To be called for each reader until the result is not [`Posted::Full`].
    fn post_staged(&mut self, to: Rank, header: &Header, staged: &Self::Staged) -> Posted;

    fn peek(&mut self) -> Option<Frame<'_>>;

    /// Spends a fraction of a microsecond looking out for a frame, if that is quicker than peeking.
    fn linger(&self) {}

    /// A hint that several more frames will be read at once.
    fn read_ahead(&self) {}

    /// Drops the frame that [`peek`](Self::peek) gave.
    fn pop(&mut self);

    /// Like [`pop`](Self::pop), but keeps the payload without copying it. Where that is not possible,
    /// does nothing and returns `None`.
    fn pop_lease(&mut self) -> Option<Self::Lease>;

    /// A hint that a frame for each of these ranks follows.
    fn anticipate(&self, _receivers: impl Iterator<Item = Rank> + Clone) {}

    /// Whether the longest frame would not be refused.
    fn has_room(&mut self, to: Rank) -> bool;

    /// Asks to be woken when there is room.
    fn await_room(&mut self, to: Rank);

    /// Makes a rank read its frames even if its program is busy.
    fn nudge(&mut self, to: Rank);

    /// Whether a rank has left the job. If so, all that it sent is already on its way to `peek`.
    fn is_gone(&self, rank: Rank) -> bool;

    /// Whether all that was posted is on its way to its receiver's `peek`, even if this process ends.
    fn is_delivered(&mut self) -> bool {
        true
    }

    /// Asks to be woken when a frame arrives, for a transport that does not always see to that.
    fn before_sleep(&mut self) {}
}
