//! Messages on their way in, and the receives that wait for them.
//!
//! Only non-blocking receives are posted. A blocking one just keeps looking, so that a frame which it
//! finds at the head of the transport goes straight into its array.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::communicator::COLLECTIVE;
use crate::engine::FRAMES_PER_STEP;
use crate::frame::kind;
use crate::handles::{Handles, Key};
use crate::matching::{Messages, Pattern, Receives};
use crate::{Element, Engine, Header, Piece, Rank, Transport};

/// The arguments of a non-blocking receive.
#[derive(Clone, Copy)]
pub(crate) struct Expectation {
    pub pattern: Pattern,
    pub element: Element,
    pub count: u32,
}

/// A message, a posted receive, or the two once they have matched.
pub(crate) struct Record<T: Transport> {
    pub expectation: Option<Expectation>,
    /// Not an envelope until a message is here.
    pub header: Header,
    pub from: Rank,
    /// Bytes that have not arrived.
    missing: u64,
    /// Nobody wants the bytes.
    pub abandoned: bool,
    /// A short first piece, which needs no allocation here.
    first: SmallVec<[u8; 32]>,
    pieces: VecDeque<Piece<T>>,
}

impl<T: Transport> Record<T> {
    #[inline(always)]
    fn new(expectation: Option<Expectation>) -> Self {
        let (header, first, pieces) = Default::default();
        Self { expectation, header, from: 0, missing: 0, abandoned: false, first, pieces }
    }

    #[inline]
    pub fn is_matched(&self) -> bool {
        self.header.is_envelope()
    }

    #[inline]
    pub fn is_complete(&self) -> bool {
        self.is_matched() && self.missing == 0
    }

    #[inline]
    pub fn has_pieces(&self) -> bool {
        !self.first.is_empty() || !self.pieces.is_empty()
    }

    pub fn take_piece(&mut self) -> Option<Piece<T>> {
        if self.first.is_empty() {
            return self.pieces.pop_front();
        }
        Some(Piece::Copied(std::mem::take(&mut self.first).into_vec()))
    }
}

pub(crate) struct Inbound<T: Transport> {
    pub records: Handles<Record<T>>,
    pub unexpected: Messages,
    pub posted: Receives,
    /// The messages with pieces still to come, by sender and id.
    unfinished: FxHashMap<(Rank, u32), Key>,
}

impl<T: Transport> Default for Inbound<T> {
    fn default() -> Self {
        let (records, unexpected, posted, unfinished) = Default::default();
        Self { records, unexpected, posted, unfinished }
    }
}

impl<T: Transport> Inbound<T> {
    pub fn len(&self) -> usize {
        self.records.len()
    }
}

/// A matched message that a call is reading.
#[derive(Clone, Copy)]
pub(crate) struct Incoming {
    pub header: Header,
    pub from: Rank,
    /// Without a record, the message begins in the transport's oldest frame, and must be pulled, kept or
    /// discarded before anything else reads frames.
    pub record: Option<Key>,
    pulled: usize,
}

impl<T: Transport> Engine<T> {
    /// Matches the oldest message that fits the pattern, if one has arrived.
    #[inline(always)]
    pub(crate) fn seek(&mut self, pattern: &Pattern) -> Option<Incoming> {
        let key = 'record: {
            if let Some(key) = self.inbound.unexpected.take(pattern) {
                break 'record key;
            }
            for _ in 0..FRAMES_PER_STEP {
                let frame = self.next_frame()?;
                let (from, header, length) = (frame.from, *frame.header, frame.payload.len());
                let message = Pattern::of(&header);
                if !header.is_envelope()
                    || !pattern.meets(&message)
                    || self.inbound.posted.find(&message).is_some()
                {
                    self.dispatch(from, &{ header });
                } else if header.kind != kind::OFFER
                    && (header.bytes == length as u64 || header.admits_piece(header.bytes, length))
                {
                    self.acknowledge(from, &header);
                    return Some(Incoming { header, from, record: None, pulled: 0 });
                } else {
                    break 'record self.open_record(None, from, &{ header })?;
                }
            }
            return None;
        };
        let incoming = self.incoming(key);
        self.acknowledge(incoming.from, &incoming.header);
        Some(incoming)
    }

    #[inline(always)]
    pub(crate) fn incoming(&self, key: Key) -> Incoming {
        let record = &self.inbound.records[key];
        Incoming { header: record.header, from: record.from, record: Some(key), pulled: 0 }
    }

    /// Like [`Self::seek`], for the message of a posted receive. The receive is gone once this gives one.
    #[inline(always)]
    pub(crate) fn seek_posted(&mut self, key: Key) -> Option<Incoming> {
        for _ in 0..FRAMES_PER_STEP {
            if self.inbound.records[key].is_matched() {
                self.inbound.records[key].expectation = None;
                return Some(self.incoming(key));
            }
            let frame = self.next_frame()?;
            let (from, header, length) = (frame.from, *frame.header, frame.payload.len());
            let is_whole = header.kind == kind::EAGER && header.bytes == length as u64;
            if is_whole && self.inbound.posted.take_if_next(&Pattern::of(&header), key) {
                if !self.inbound.posted.is_empty() {
                    self.transport.read_ahead();
                }
                self.inbound.records.delete(key);
                self.acknowledge(from, &header);
                return Some(Incoming { header, from, record: None, pulled: 0 });
            }
            self.dispatch(from, &{ header });
        }
        None
    }

    /// Hands the next piece, if it is here, to `sink` with its offset. Tells whether the message is done.
    #[inline(always)]
    pub(crate) fn pull(&mut self, incoming: &mut Incoming, sink: impl FnOnce(usize, &[u8])) -> bool {
        let Some(key) = incoming.record else {
            let payload = self.transport.peek().expect("the frame is still at the head").payload;
            let length = payload.len();
            sink(0, payload);
            self.pop_frame(incoming.from);
            if length as u64 != incoming.header.bytes {
                incoming.record = Some(self.await_pieces(incoming.from, incoming.header, length));
                incoming.pulled = length;
            }
            return incoming.record.is_none();
        };
        let (done, pulled) = self.pull_recorded(key, incoming.pulled, sink);
        incoming.pulled = pulled;
        done
    }

    /// Like [`Self::pull`] if the message is one short piece that has arrived, and otherwise does nothing.
    #[inline(always)]
    pub(crate) fn pull_whole(&mut self, incoming: &Incoming, sink: impl FnOnce(&[u8])) -> bool {
        let piece = match incoming.record {
            Some(key) => &self.inbound.records[key].first,
            None => self.transport.peek().expect("the frame is still at the head").payload,
        };
        if piece.len() as u64 != incoming.header.bytes {
            return false;
        }
        sink(piece);
        match incoming.record {
            Some(key) => self.inbound.records.delete(key),
            None => self.pop_frame(incoming.from),
        }
        true
    }

    /// Makes the record of a message whose first piece has been pulled.
    #[inline(never)]
    fn await_pieces(&mut self, from: Rank, header: Header, pulled: usize) -> Key {
        let missing = header.bytes - pulled as u64;
        let key = self.inbound.records.insert_with(|| Record { header, from, missing, ..Record::new(None) });
        self.inbound.unfinished.insert((from, header.id), key);
        key
    }

    #[inline(never)]
    fn pull_recorded(&mut self, key: Key, offset: usize, sink: impl FnOnce(usize, &[u8])) -> (bool, usize) {
        // Reading no further ahead than needed is what holds back a faster sender.
        for _ in 0..FRAMES_PER_STEP {
            let record = &self.inbound.records[key];
            if record.has_pieces() || record.is_complete() {
                break;
            }
            let (envelope, sender, missing) = (record.header, record.from, record.missing);
            let Some(frame) = self.next_frame() else { break };
            let (from, header, length) = (frame.from, *frame.header, frame.payload.len());
            if (from, header.kind, header.id) != (sender, kind::PIECE, envelope.id)
                || !envelope.admits_piece(missing, length)
            {
                self.dispatch(from, &header);
                continue;
            }
            // Straight from the transport, which could otherwise have to copy the piece to keep it.
            sink(offset, frame.payload);
            self.pop_frame(from);
            let done = length as u64 == missing;
            self.inbound.records[key].missing -= length as u64;
            if done {
                self.inbound.unfinished.remove(&(from, header.id));
                self.inbound.records.delete(key);
            }
            return (done, offset + length);
        }
        let record = &mut self.inbound.records[key];
        let (first, later);
        let piece: &[u8] = if record.first.is_empty() {
            later = record.pieces.pop_front();
            match &later {
                Some(piece) => piece,
                None if record.is_complete() => &[],
                None => return (false, offset),
            }
        } else {
            first = std::mem::take(&mut record.first);
            &first
        };
        sink(offset, piece);
        let pulled = offset + piece.len();
        self.activity += 1;
        let done = pulled as u64 == record.header.bytes;
        if done {
            self.inbound.records.delete(key);
        }
        (done, pulled)
    }

    /// Sets aside a message of which nothing has been pulled.
    pub(crate) fn keep(&mut self, incoming: &Incoming) -> Option<Key> {
        incoming.record.or_else(|| self.open_record(None, incoming.from, &incoming.header))
    }

    /// Makes a matched message of one piece.
    pub(crate) fn keep_piece(&mut self, header: Header, piece: Piece<T>) -> Key {
        self.inbound.records.insert_with(|| Record { header, pieces: [piece].into(), ..Record::new(None) })
    }

    pub(crate) fn discard(&mut self, incoming: &Incoming) {
        if let Some(key) = self.keep(incoming) {
            self.abandon(key);
        }
    }

    /// Drops a record's bytes, and those still to come.
    pub(crate) fn abandon(&mut self, key: Key) {
        let Some(record) = self.inbound.records.get_mut(key) else { return };
        (record.abandoned, record.first, record.pieces) = (true, SmallVec::new(), VecDeque::new());
        if record.is_complete() {
            self.inbound.records.remove(key);
        }
    }

    /// Throws away a message that was taken from the unexpected ones, as if a receive had matched it.
    pub(crate) fn drop_unexpected(&mut self, key: Key) {
        let incoming = self.incoming(key);
        self.acknowledge(incoming.from, &incoming.header);
        self.abandon(key);
    }

    #[inline(always)]
    pub(crate) fn post_receive(&mut self, expectation: Expectation) -> Key {
        let Some(key) = self.inbound.unexpected.take(&expectation.pattern) else {
            let key = self.inbound.records.insert_with(|| Record::new(Some(expectation)));
            self.inbound.posted.push(expectation.pattern, key);
            return key;
        };
        self.inbound.records[key].expectation = Some(expectation);
        let incoming = self.incoming(key);
        self.acknowledge(incoming.from, &incoming.header);
        key
    }

    /// Tells the sender what it needs to know about a match.
    #[inline(always)]
    fn acknowledge(&mut self, from: Rank, envelope: &Header) {
        self.activity += 1;
        if envelope.kind != kind::OFFER {
            self.owe(from, envelope.bytes);
        }
        if envelope.kind != kind::EAGER {
            self.send_control(from, Header::control(kind::MATCHED, envelope.id, 0));
        }
    }

    pub(crate) fn accept_envelope(&mut self, from: Rank, header: &Header) {
        let pattern = Pattern::of(header);
        let receive = self.inbound.posted.take(&pattern);
        let Some(key) = self.open_record(receive, from, header) else { return };
        if receive.is_some() {
            self.acknowledge(from, header);
            if self.inbound.records[key].abandoned {
                self.abandon(key);
            }
        } else if header.context & COLLECTIVE != 0 && !self.vet_collective_message(from, header) {
            self.drop_unexpected(key);
        } else {
            self.inbound.unexpected.push(pattern, key);
        }
    }

    /// Moves the envelope at the head of the transport into a posted receive's record, or a new one.
    #[inline]
    fn open_record(&mut self, receive: Option<Key>, from: Rank, header: &Header) -> Option<Key> {
        let key = receive.unwrap_or_else(|| self.inbound.records.insert_with(|| Record::new(None)));
        let record = &mut self.inbound.records[key];
        (record.header, record.from, record.missing) = (*header, from, header.bytes);
        if self.store_piece(key, from)? > 0 {
            self.inbound.unfinished.insert((from, header.id), key);
        }
        Some(key)
    }

    pub(crate) fn accept_piece(&mut self, from: Rank, id: u32) {
        let key = self.inbound.unfinished.get(&(from, id)).copied();
        let Some(key) = key.filter(|&key| self.inbound.records.get(key).is_some()) else {
            return self.reject_frame(from);
        };
        if self.store_piece(key, from) == Some(0) {
            self.inbound.unfinished.remove(&(from, id));
            if self.inbound.records[key].abandoned {
                self.abandon(key);
            }
        }
    }

    /// Moves the payload at the head of the transport into a record, and returns the bytes still missing.
    #[inline]
    fn store_piece(&mut self, key: Key, from: Rank) -> Option<u64> {
        let record = &mut self.inbound.records[key];
        let payload = self.transport.peek()?.payload;
        if !record.header.admits_piece(record.missing, payload.len()) {
            self.reject_frame(from);
            return None;
        }
        let is_first = record.missing == record.header.bytes;
        record.missing -= payload.len() as u64;
        if record.abandoned || payload.is_empty() {
            self.transport.pop();
        } else if is_first && payload.len() <= record.first.inline_size() {
            record.first = SmallVec::from_slice(payload);
            self.transport.pop();
        } else if let Some(lease) = self.transport.pop_lease() {
            record.pieces.push_back(Piece::Leased(lease));
        } else {
            let copy = self.transport.peek()?.payload.to_vec();
            if is_first {
                record.first = SmallVec::from_vec(copy);
            } else {
                record.pieces.push_back(Piece::Copied(copy));
            }
            self.transport.pop();
        }
        let missing = record.missing;
        self.count_received(from);
        Some(missing)
    }
}
