//! Messages on their way out.
//!
//! A blocking call owns its [`Sending`] and reads from the caller's array. When a call returns early,
//! the rest of its message is copied and the sending is detached: the engine finishes it as a chore.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::collective::Kind;
use crate::flow::cost;
use crate::frame::kind;
use crate::heap::Heap;
use crate::{Buffer, Bytes, Element, Engine, Header, Load, Payload, Posted, Rank, Result, Transport, Wait};

/// How many frames one round of chores sends to each rank.
const FRAMES_PER_CHORE: usize = 16;

/// Up to here the Java side always receives objects into its own array.
const SHORT_OBJECT_BYTES: usize = 16 * 1024;

type Ranks = SmallVec<[Rank; 4]>;

/// One message to one or more ranks.
pub(crate) struct Sending<T: Transport> {
    pub envelope: Header,
    pub to: Ranks,
    synchronous: bool,
    /// Every receiver has the envelope.
    pub announced: bool,
    /// Bytes that every receiver has.
    sent: usize,
    /// The frame that is going out.
    piece: Option<Piece<T>>,
    /// The pieces of an offer go out although no receive has matched it.
    forced: bool,
}

struct Piece<T: Transport> {
    length: usize,
    staged: Option<T::Staged>,
    /// How many of the receivers have it.
    served: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pumped {
    Moved,
    Full(Rank),
    Unmatched,
    Done,
}

pub(crate) struct Detached<T: Transport> {
    pub sending: Sending<T>,
    /// The message from byte `skipped` on.
    rest: Bytes<Heap>,
    skipped: usize,
    /// It waits for its match, outside the backlog.
    parked: bool,
}

pub(crate) struct Outbound<T: Transport> {
    last_id: u32,
    /// The envelopes whose match we wait to hear of, with the ranks that have yet to answer.
    pub unmatched: FxHashMap<u32, (Header, Ranks)>,
    /// Ranks that were sent such an envelope and may be too busy to look at it.
    unnudged: Vec<Rank>,
    pub detached: FxHashMap<u32, Detached<T>>,
    /// Detached offers that may go out once the budget allows, oldest first. Some may have gone already.
    offered: VecDeque<u32>,
    /// The cost of those that did, which their match returns to the budget.
    promoted: FxHashMap<u32, u64>,
    /// Detached messages that wait for room, in order for each rank. No queue is empty.
    backlog: FxHashMap<Rank, VecDeque<u32>>,
    /// Control frames that found no room. They need no order.
    control: FxHashMap<Rank, Vec<Header>>,
    /// Messages for ranks that had left: the first few, and how many.
    pub undeliverable: (Vec<(Rank, Header)>, u64),
}

impl<T: Transport> Default for Outbound<T> {
    fn default() -> Self {
        let (unmatched, unnudged, detached, offered, promoted, backlog, control, undeliverable) =
            Default::default();
        Self { last_id: 0, unmatched, unnudged, detached, offered, promoted, backlog, control, undeliverable }
    }
}

impl<T: Transport> Outbound<T> {
    pub fn len(&self) -> usize {
        self.detached.len() + self.unmatched.len()
    }

    #[inline]
    pub fn has_chores(&self) -> bool {
        !self.detached.is_empty() || !self.control.is_empty()
    }

    /// A new message to this rank would overtake a detached one.
    #[inline]
    pub fn is_backlogged(&self, to: Rank) -> bool {
        !self.backlog.is_empty() && self.backlog.contains_key(&to)
    }

    fn note_offer(&mut self, id: u32) {
        if self.offered.len() > 2 * self.detached.len() {
            self.offered.retain(|id| self.detached.contains_key(id));
        }
        self.offered.push_back(id);
    }

    /// The ranks for which frames are waiting.
    pub fn congested(&self) -> impl Iterator<Item = Rank> {
        let heads = self.backlog.values().filter_map(|queue| self.detached.get(queue.front()?));
        heads.map(|head| head.sending.next_receiver()).chain(self.control.keys().copied())
    }
}

impl<T: Transport> Sending<T> {
    fn next_receiver(&self) -> Rank {
        self.to[self.piece.as_ref().map_or(0, |piece| piece.served)]
    }

    fn is_all_sent(&self) -> bool {
        self.announced && self.sent as u64 == self.envelope.bytes
    }

    /// Whether only a match can move it on.
    fn needs_match(&self, outbound: &Outbound<T>) -> bool {
        let held_back = self.announced && self.envelope.kind == kind::OFFER && !self.forced;
        (held_back || self.synchronous && self.is_all_sent())
            && outbound.unmatched.contains_key(&self.envelope.id)
    }

    pub fn wait(&self, engine: &Engine<T>) -> Wait {
        if self.needs_match(&engine.outbound) {
            Wait::Match(self.envelope.id)
        } else {
            Wait::Room(self.next_receiver())
        }
    }

    /// Sends one frame of the message to each receiver, if it can.
    pub fn pump(&mut self, engine: &mut Engine<T>, message: &Buffer<'_>) -> Pumped {
        if self.needs_match(&engine.outbound) {
            return Pumped::Unmatched;
        }
        if self.is_all_sent() {
            return Pumped::Done;
        }
        let header =
            if self.announced { Header::control(kind::PIECE, self.envelope.id, 0) } else { self.envelope };
        let mut piece = self.piece.take().unwrap_or_else(|| self.cut_piece(engine, &header, message));
        while let Some(&to) = self.to.get(piece.served) {
            let posted = match &piece.staged {
                Some(staged) => engine.transport.post_staged(to, &header, staged),
                None => {
                    engine.transport.post_piece(to, &header, message, self.sent..self.sent + piece.length)
                }
            };
            if !engine.count_posted(to, &header, posted) {
                self.piece = Some(piece);
                return Pumped::Full(to);
            }
            if self.envelope.kind == kind::OFFER && posted == Posted::Gone && !self.synchronous {
                // Dropped, as it would be within the budget.
                engine.on_matched(to, header.id);
            } else if matches!(header.kind, kind::SYNCHRONOUS | kind::OFFER)
                && !engine.outbound.unnudged.contains(&to)
            {
                engine.outbound.unnudged.push(to);
            }
            piece.served += 1;
        }
        self.announced = true;
        self.sent += piece.length;
        if self.is_all_sent() && !self.needs_match(&engine.outbound) { Pumped::Done } else { Pumped::Moved }
    }

    fn cut_piece(&self, engine: &mut Engine<T>, header: &Header, message: &Buffer<'_>) -> Piece<T> {
        let total = self.envelope.bytes as usize;
        let remaining = if header.kind == kind::OFFER { 0 } else { total - self.sent };
        let inline =
            self.to.iter().map(|&to| engine.transport.inline_piece(to, remaining, total)).min().unwrap_or(0);
        let is_decoded = self.envelope.element == Element::Object as u8 && total > SHORT_OBJECT_BYTES;
        if remaining > inline
            && let Some((staged, length)) =
                engine.transport.stage(&self.to, remaining, Load { total, is_decoded }, |out, copier| {
                    message.read_by(self.sent, out, copier)
                })
        {
            return Piece { length, staged: Some(staged), served: 0 };
        }
        Piece { length: inline, staged: None, served: 0 }
    }
}

impl<T: Transport> Engine<T> {
    /// Sends a message that needs one frame and no answer, if it can go now.
    #[inline(always)]
    pub(crate) fn send_at_once(&mut self, to: Rank, envelope: &Header, payload: impl Payload) -> bool {
        let (length, cost) = (envelope.bytes as usize, cost(envelope.bytes));
        if length > self.transport.inline_limit(to) || !self.flow.affords(cost) {
            return false;
        }
        let posted = payload.post(&mut self.transport, to, envelope);
        let sent = self.count_posted(to, envelope, posted);
        if sent {
            self.flow.spend(cost);
        }
        sent
    }

    /// Does that for one rank after another, and returns how many it could.
    #[inline(always)]
    pub(crate) fn send_each_at_once(
        &mut self,
        to: &[Rank],
        envelope: &Header,
        payload: impl Payload + Copy,
    ) -> usize {
        if to.len() > 1 {
            self.transport.anticipate(to.iter().copied());
        }
        for (served, &to) in to.iter().enumerate() {
            if !self.send_at_once(to, envelope, payload) {
                return served;
            }
        }
        to.len()
    }

    /// Tells whether the budget covers a cost, counting the refunds that have arrived.
    pub(crate) fn affords(&mut self, cost: u64) -> bool {
        while !self.flow.affords(cost) {
            if self.read_frames() {
                return self.flow.affords(cost);
            }
        }
        true
    }

    pub(crate) fn begin_sending(
        &mut self,
        mut envelope: Header,
        to: &[Rank],
        synchronous: bool,
    ) -> Sending<T> {
        let cost = cost(envelope.bytes) * to.len() as u64;
        // An offer might wait for ever on a rank that leaves without `Finalize`.
        envelope.kind = if envelope.call == Kind::Finalize as u8 || self.affords(cost) {
            self.flow.spend(cost);
            if synchronous { kind::SYNCHRONOUS } else { kind::EAGER }
        } else {
            kind::OFFER
        };
        let outbound = &mut self.outbound;
        loop {
            outbound.last_id = outbound.last_id.wrapping_add(1);
            if !outbound.detached.contains_key(&outbound.last_id)
                && !outbound.unmatched.contains_key(&outbound.last_id)
                && !outbound.promoted.contains_key(&outbound.last_id)
            {
                break;
            }
        }
        envelope.id = outbound.last_id;
        let to = Ranks::from_slice(to);
        if envelope.kind != kind::EAGER {
            outbound.unmatched.insert(envelope.id, (envelope, to.clone()));
        }
        Sending { envelope, to, synchronous, announced: false, sent: 0, piece: None, forced: false }
    }

    /// Copies what is left of a message, so that it can be detached.
    pub(crate) fn copy_rest(sending: &Sending<T>, source: &Buffer<'_>) -> Result<Bytes<Heap>> {
        source.snapshot(sending.sent)
    }

    pub(crate) fn detach(&mut self, sending: Sending<T>, rest: Bytes<Heap>) {
        let (id, to) = (sending.envelope.id, sending.to[0]);
        if sending.envelope.kind == kind::OFFER {
            self.flow.keep_copy(to, cost(rest.len() as u64));
            if self.may_promote(&sending) {
                self.outbound.note_offer(id);
            }
        }
        let parked = sending.needs_match(&self.outbound);
        if !parked {
            self.outbound.backlog.entry(to).or_default().push_back(id);
        }
        self.outbound.detached.insert(id, Detached { skipped: sending.sent, sending, rest, parked });
        self.promote_offers();
        self.activity += 1;
    }

    /// Whether a detached message could go out as soon as any rank returns enough budget.
    pub(crate) fn may_promote(&self, sending: &Sending<T>) -> bool {
        let Sending { envelope, to, synchronous, forced, .. } = sending;
        envelope.kind == kind::OFFER
            && !synchronous
            && !forced
            && to.len() == 1
            && self.flow.could_afford(cost(envelope.bytes))
    }

    /// Spends what is left of the budget on the oldest offers. Otherwise later messages would get it, and
    /// the receiver of a flood would wait a round trip for each offer.
    pub(crate) fn promote_offers(&mut self) {
        while let Some(&id) = self.outbound.offered.front() {
            if let Some(Detached { sending, .. }) = self.outbound.detached.get_mut(&id)
                && !sending.forced
                && self.outbound.unmatched.contains_key(&id)
            {
                let cost = cost(sending.envelope.bytes);
                if !self.flow.affords(cost) {
                    return;
                }
                sending.forced = true;
                self.flow.spend(cost);
                self.outbound.promoted.insert(id, cost);
                self.unpark(id);
            }
            self.outbound.offered.pop_front();
        }
    }

    /// Lets every detached message go out without waiting for its receive.
    pub(crate) fn force_detached(&mut self) {
        let mut ids: Vec<u32> = self.outbound.detached.keys().copied().collect();
        ids.sort_unstable();
        for id in ids {
            self.outbound.detached.entry(id).and_modify(|detached| detached.sending.forced = true);
            self.unpark(id);
        }
    }

    fn unpark(&mut self, id: u32) {
        if let Some(detached) = self.outbound.detached.get_mut(&id)
            && std::mem::take(&mut detached.parked)
        {
            self.outbound.backlog.entry(detached.sending.to[0]).or_default().push_back(id);
        }
    }

    pub(crate) fn on_matched(&mut self, from: Rank, id: u32) {
        if !self.outbound.promoted.is_empty()
            && let Some(cost) = self.outbound.promoted.remove(&id)
        {
            self.flow.refund(cost);
        }
        let Some((_, silent)) = self.outbound.unmatched.get_mut(&id) else { return };
        silent.retain(|rank| *rank != from);
        if silent.is_empty() {
            self.outbound.unmatched.remove(&id);
            if self.outbound.unmatched.is_empty() {
                self.outbound.unnudged.clear();
            }
            self.unpark(id);
        }
    }

    pub(crate) fn send_control(&mut self, to: Rank, header: Header) {
        if !self.post_control(to, &header) {
            self.outbound.control.entry(to).or_default().push(header);
            self.activity += 1;
        }
    }

    fn post_control(&mut self, to: Rank, header: &Header) -> bool {
        let posted = self.transport.post(to, header, 0, |_| ());
        self.count_posted(to, header, posted)
    }

    /// Makes busy ranks look at the envelopes that we await an answer to. Each is asked once, or two
    /// waiting ranks would keep waking each other.
    pub(crate) fn nudge_silent_ranks(&mut self) {
        for rank in self.outbound.unnudged.drain(..) {
            self.transport.nudge(rank);
        }
    }

    pub(crate) fn push_outbound(&mut self) {
        if !self.outbound.control.is_empty() {
            let mut control = std::mem::take(&mut self.outbound.control);
            control.retain(|&to, frames| {
                while frames.pop_if(|header| self.post_control(to, header)).is_some() {}
                !frames.is_empty()
            });
            self.outbound.control = control;
        }
        if !self.outbound.backlog.is_empty() {
            let mut backlog = std::mem::take(&mut self.outbound.backlog);
            backlog.retain(|_, queue| {
                self.push_queue(queue);
                !queue.is_empty()
            });
            self.outbound.backlog = backlog;
        }
    }

    fn push_queue(&mut self, queue: &mut VecDeque<u32>) {
        for _ in 0..FRAMES_PER_CHORE {
            let Some(&id) = queue.front() else { return };
            let mut detached =
                self.outbound.detached.remove(&id).expect("the backlog holds detached messages");
            let Detached { sending, rest, skipped, parked } = &mut detached;
            let (start, bytes) = (-(*skipped as isize), *skipped + rest.len());
            let pumped = sending.pump(self, &Buffer { array: rest, start, bytes, ..Buffer::EMPTY });
            if matches!(pumped, Pumped::Done | Pumped::Unmatched) {
                queue.pop_front();
                *parked = true;
                self.activity += 1;
            }
            if pumped != Pumped::Done {
                self.outbound.detached.insert(id, detached);
            } else if sending.envelope.kind == kind::OFFER {
                self.outbound.unmatched.remove(&id);
                self.flow.drop_copy(sending.to[0], cost(rest.len() as u64));
            }
            if matches!(pumped, Pumped::Full(_)) {
                return;
            }
        }
    }
}
