//! The bytes of the frames in a rank's ring.
//!
//! A record is the ring's word, the header and the payload, so 16 bytes of payload fit into the first
//! cache line. A record that starts near the end runs on into spare room instead of wrapping.

use std::slice;
use std::sync::atomic::AtomicU64;

use mpj_engine::Header;

use super::ring::{Cursors, Ring};

/// The longest payload of a record.
pub const INLINE_LIMIT: usize = 2048;

const LINE_BYTES: usize = 64;
const HEADER_AT: usize = size_of::<u64>();
const PAYLOAD_AT: usize = HEADER_AT + size_of::<Header>();
const MOST_LINES: u64 = lines_for(INLINE_LIMIT);

pub const FOOTPRINT: usize = (Inbox::LINES + MOST_LINES) as usize * LINE_BYTES;

const fn lines_for(length: usize) -> u64 {
    (PAYLOAD_AT + length).div_ceil(LINE_BYTES) as u64
}

/// What the ring's word says about a record.
#[derive(Clone, Copy)]
pub struct Label {
    /// The sender's number on this host.
    pub from: u16,
    pub length: u16,
    /// The payload points to a chunk of the sender's pool.
    pub indirect: bool,
}

impl Label {
    #[inline]
    fn pack(self) -> u32 {
        u32::from(self.from) << 16 | u32::from(self.indirect) << 15 | u32::from(self.length)
    }

    #[inline]
    fn unpack(bits: u32) -> Self {
        let length = (bits as u16 & 0x7fff).min(INLINE_LIMIT as u16);
        Self { from: (bits >> 16) as u16, indirect: bits & 0x8000 != 0, length }
    }
}

#[derive(Clone, Copy)]
pub struct Inbox<'a> {
    cursors: &'a Cursors,
    start: *mut u8,
}

impl Ring for Inbox<'_> {
    const LINES: u64 = 2048;

    #[inline]
    fn cursors(&self) -> &Cursors {
        self.cursors
    }

    #[inline]
    fn word(&self, line: usize) -> &AtomicU64 {
        assert!(line < Self::LINES as usize);
        // SAFETY: the line is inside the footprint and aligned. The ring reads a word only while no
        // writer has it as plain payload: at the start of a record, or inside a committed one.
        unsafe { AtomicU64::from_ptr(self.start.add(line * LINE_BYTES).cast()) }
    }
}

/// Commits on drop, because a claimed record that stays open would block the ring for ever.
struct Claim<'a> {
    inbox: Inbox<'a>,
    position: u64,
    label: Label,
}

impl Drop for Claim<'_> {
    #[inline]
    fn drop(&mut self) {
        self.inbox.commit(self.position, self.label.pack());
    }
}

impl<'a> Inbox<'a> {
    /// # Safety
    /// `start` must point to [`FOOTPRINT`] line-aligned bytes that began as zeros, live for `'a`, and
    /// are used only by inboxes with these cursors.
    #[inline]
    pub unsafe fn new(cursors: &'a Cursors, start: *mut u8) -> Self {
        Self { cursors, start }
    }

    #[inline]
    fn record(&self, position: u64) -> *mut u8 {
        self.start.wrapping_add(Self::line(position) * LINE_BYTES)
    }

    pub fn has_room_for_any(&self, seen_head: &mut u64) -> bool {
        self.has_room(MOST_LINES, seen_head)
    }

    /// Tells whether there was room.
    #[inline]
    pub fn push(
        self,
        seen_head: &mut u64,
        label: Label,
        header: &Header,
        fill: impl FnOnce(&mut [u8]),
    ) -> bool {
        let length = usize::from(label.length);
        assert!(length <= INLINE_LIMIT);
        let Some(position) = self.claim(lines_for(length), seen_head) else { return false };
        let _claim = Claim { inbox: self, position, label };
        let record = self.record(position);
        // SAFETY: the claim makes these lines ours until it is dropped, and they are inside the footprint.
        // Records that run into the spare room are a lap apart, so they never hold it at the same time.
        let (header_slot, payload) = unsafe {
            (
                &mut *record.add(HEADER_AT).cast::<Header>(),
                slice::from_raw_parts_mut(record.add(PAYLOAD_AT), length),
            )
        };
        // The reader polls the first line, so its part is written in one go, after the slow part. If
        // `fill` panics, the reader must not find the header of an older frame.
        let mut header_on_panic = Blank(Some(header_slot));
        fill(payload);
        if let Some(slot) = header_on_panic.0.take() {
            *slot = *header;
        }
        true
    }

    /// The record at `head`, if it is committed.
    ///
    /// # Safety
    /// The caller must be the only reader, `head` its position, and it must be done with the result
    /// before it calls [`Self::pop`].
    #[inline]
    pub unsafe fn peek(self, head: u64) -> Option<(Label, &'a Header, &'a [u8])> {
        let label = Label::unpack(self.poll(head)?);
        let record = self.record(head);
        // SAFETY: the record is committed, so no writer touches it before it is popped. Its length is at
        // most the limit, so it is inside the footprint, and any bytes are a valid header.
        unsafe {
            let payload = slice::from_raw_parts(record.add(PAYLOAD_AT), label.length.into());
            Some((label, &*record.add(HEADER_AT).cast(), payload))
        }
    }

    /// Frees the record at `head`, and returns the position of the next.
    #[inline]
    pub fn pop(self, head: u64, label: Label) -> u64 {
        let lines = lines_for(label.length.into());
        self.release(head, lines);
        head + lines
    }
}

/// Makes a header one of no known kind, unless it is taken out first.
struct Blank<'a>(Option<&'a mut Header>);

impl Drop for Blank<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(slot) = self.0.take() {
            *slot = Header::default();
        }
    }
}
