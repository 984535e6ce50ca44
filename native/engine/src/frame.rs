//! The header that every frame carries.

use bytemuck::{Pod, Zeroable};

use crate::{Element, PIECE_ALIGNMENT};

/// Values of [`Header::kind`]. The first three open a message and are called envelopes.
pub(crate) mod kind {
    /// A message within the sender's budget, with its first piece.
    pub const EAGER: u8 = 1;
    /// The same, and the sender wants to hear [`MATCHED`].
    pub const SYNCHRONOUS: u8 = 2;
    /// A message past the budget. Its pieces follow once the sender hears [`MATCHED`].
    pub const OFFER: u8 = 3;
    /// A further piece of message `id`.
    pub const PIECE: u8 = 4;
    /// A receive has matched message `id`.
    pub const MATCHED: u8 = 5;
    /// Returns `bytes` of budget.
    pub const CREDIT: u8 = 6;
    /// A non-blocking send waits because too many offers are unanswered.
    pub const STARVED: u8 = 7;
    /// The answer to [`STARVED`] from a rank that may be waiting for a later message.
    pub const PROCEED: u8 = 8;
}

/// Says what a frame is, so that mismatches are found from bytes that travel anyway. It is small
/// enough to share a cache line with a short payload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    pub(crate) kind: u8,
    /// An [`Element`], or 0 for a collective without data.
    pub(crate) element: u8,
    /// The kind of collective, or 0.
    pub(crate) call: u8,
    pub(crate) op: u8,
    /// The sender's rank in the communicator.
    pub(crate) source: u32,
    pub(crate) context: u64,
    /// For a collective, its number on the communicator.
    pub(crate) tag: i32,
    /// Tells the sender's unfinished messages apart.
    pub(crate) id: u32,
    /// The size of the whole message.
    pub(crate) bytes: u64,
    /// Elements or objects.
    pub(crate) count: u32,
    /// Outside collectives, the message's label.
    pub(crate) root: u32,
}

impl Header {
    /// A frame without any effect, whatever its payload.
    pub const FILLER: Self = Self { kind: kind::CREDIT, ..Self::BLANK };

    /// Of no kind, so a rank that receives it ends the job.
    pub const BLANK: Self = Self {
        kind: 0,
        element: 0,
        call: 0,
        op: 0,
        source: 0,
        context: 0,
        tag: 0,
        id: 0,
        bytes: 0,
        count: 0,
        root: 0,
    };

    pub(crate) fn control(kind: u8, id: u32, bytes: u64) -> Self {
        Self { kind, id, bytes, ..Self::default() }
    }

    #[inline]
    pub(crate) fn is_envelope(&self) -> bool {
        (kind::EAGER..=kind::OFFER).contains(&self.kind)
    }

    #[inline]
    pub(crate) fn element(&self) -> Option<Element> {
        Element::from_code(self.element)
    }

    /// Whether this envelope's message, of which `missing` bytes are to come, may go on with a piece
    /// of this length. A piece never splits an element, or a pair of them.
    pub(crate) fn admits_piece(&self, missing: u64, length: usize) -> bool {
        let whole_elements = self.bytes.is_multiple_of(self.element().map_or(1, Element::size) as u64);
        let fits =
            length as u64 == missing || (length as u64) < missing && length.is_multiple_of(PIECE_ALIGNMENT);
        whole_elements && fits
    }
}
