//! One rank's use of the shared memory.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Duration;

use mpj_engine::{Buffer, Copier, Frame, Header, Load, Posted, Rank, SHORT_PAYLOAD, Transport};

use super::desk::{Desk, Sheet, Space};
use super::inbox::{INLINE_LIMIT, Inbox, Label, Payload};
use super::pool::{ChunkRef, Lease, Pool};
use super::ring::Ring;
use super::segment::{Mailbox, Segment};
use super::{Bell, Ticket};

const WHILE_A_FRAME_IS_WRITTEN: Duration = Duration::from_millis(1);

pub struct Endpoint {
    segment: &'static Segment,
    rank: u32,
    inbox: Inbox<'static>,
    /// The position of the oldest frame in our inbox.
    head: u64,
    /// How far each rank had read its inbox when we last looked.
    seen_heads: Vec<u64>,
    desk: Desk,
    pool: Pool,
}

/// What a rank's threads sleep on. Needs no lock.
#[derive(Clone, Copy)]
pub struct Bells {
    segment: &'static Segment,
    rank: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Unasked,
    Complete,
    /// The asker's frame may lie behind one that is still being written, whose writer will not ask. So the
    /// request stands, and must be answered again soon.
    Partial,
}

impl Endpoint {
    /// The memory stays mapped until the process ends.
    ///
    /// # Safety
    /// Among all processes that map this segment, there must be only one endpoint with this rank, ever.
    pub unsafe fn new(segment: Segment, rank: u32) -> Self {
        crate::os::learn_processor();
        let seen_heads = vec![0; segment.ranks() as usize];
        let pool = Pool::new(rank, segment.ranks());
        let segment = &*Box::leak(Box::new(segment));
        Self { segment, rank, inbox: segment.inbox(rank), head: 0, seen_heads, desk: Desk::default(), pool }
    }

    /// Says whether the ranks outnumber the cores.
    pub fn set_crowded(&mut self, is_crowded: bool) {
        self.pool.is_crowded = is_crowded;
    }

    pub fn bells(&self) -> Bells {
        Bells { segment: self.segment, rank: self.rank }
    }

    #[inline(always)]
    fn push(
        &mut self,
        to: Rank,
        header: &Header,
        length: usize,
        payload: Payload,
        fill: impl FnOnce(&mut Desk, u64, &mut [u8]),
    ) -> Posted {
        if self.is_gone(to) {
            return Posted::Gone;
        }
        let label = Label { from: self.rank as u16, length: length as u16, payload };
        let last_claim = &self.segment.mailbox(self.rank).last_claim;
        let fill = |position, payload: &mut [u8]| {
            last_claim.note(to, position, label.length);
            fill(&mut self.desk, position, payload);
        };
        if !self.segment.inbox(to).push(&mut self.seen_heads[to as usize], label, header, fill) {
            return Posted::Full;
        }
        Posted::Sent
    }

    /// Must follow each [`Self::push`].
    #[inline(always)]
    fn ring(&self, to: Rank, posted: Posted) -> Posted {
        if posted == Posted::Sent {
            self.segment.mailbox(to).presence.frames.ring_unfenced();
        }
        posted
    }

    #[inline(always)]
    fn push_bytes(&mut self, to: Rank, header: &Header, bytes: &[u8]) -> Posted {
        let Some(space) = self.find_desk_space(bytes.len()) else {
            return self
                .push(to, header, bytes.len(), Payload::Inline, |_, _, out| out.copy_from_slice(bytes));
        };
        let home = (self.segment, self.rank);
        let posted = self.push(to, header, size_of::<Sheet>(), Payload::OnDesk, |desk, position, out| {
            // SAFETY: this is the rank's only endpoint, and its desk has just found the space.
            out.copy_from_slice(bytemuck::bytes_of(&unsafe {
                desk.write(home, space, (to, position), bytes)
            }));
        });
        // The next payload is likely to be as long, and now nobody waits for us.
        if let Some(next) = self.find_desk_space(bytes.len()) {
            next.prefetch(home);
        }
        posted
    }

    #[inline(always)]
    fn find_desk_space(&mut self, length: usize) -> Option<Space> {
        let Self { segment, seen_heads, desk, .. } = self;
        desk.find_space(length, |to, position| {
            segment.inbox(to).has_passed(position, &mut seen_heads[to as usize])
        })
    }

    #[inline(always)]
    fn oldest(&self) -> Option<(Label, &Header, &[u8])> {
        // SAFETY: this is the rank's only endpoint, and popping needs `&mut self`, which ends the borrow.
        unsafe { self.inbox.peek(self.head) }
    }

    #[inline]
    fn pop_chunk_if(&mut self, is_wanted: impl FnOnce(ChunkRef) -> bool) -> Option<Lease> {
        let (label, _, payload) = self.oldest().filter(|(label, ..)| label.payload == Payload::InPool)?;
        let chunk = Some(ChunkRef::from_bytes(payload)).filter(|&chunk| is_wanted(chunk))?;
        self.advance_head(label);
        // SAFETY: the frame made us a reader, and it is popped, so nothing else releases the chunk.
        Some(unsafe { Lease::new(self.segment, label.from.into(), chunk) })
    }

    #[inline(always)]
    fn advance_head(&mut self, label: Label) {
        self.head = self.inbox.pop(self.head, label);
    }
}

impl Transport for Endpoint {
    type Staged = ChunkRef;
    type Lease = Lease;

    #[inline]
    fn inline_limit(&self, _: Rank) -> usize {
        INLINE_LIMIT
    }

    #[inline(always)]
    fn post(&mut self, to: Rank, header: &Header, length: usize, fill: impl FnOnce(&mut [u8])) -> Posted {
        assert!(length <= INLINE_LIMIT);
        let posted = self.push(to, header, length, Payload::Inline, |_, _, out| fill(out));
        self.ring(to, posted)
    }

    /// Posts during the visit, because its end is a fence: the frame would follow its payload, rather than
    /// travel with it. Waking the receiver can take a lock, so that comes after.
    fn post_piece(&mut self, to: Rank, header: &Header, message: &Buffer<'_>, part: Range<usize>) -> Posted {
        let (start, length, mut posted) = (part.start, part.len(), None);
        if length > SHORT_PAYLOAD {
            message.show(part, &mut |bytes| posted = Some(self.push_bytes(to, header, bytes)));
        }
        match posted {
            Some(posted) => self.ring(to, posted),
            None => self.post(to, header, length, |out| message.read(start, out)),
        }
    }

    fn stage(
        &mut self,
        readers: &[Rank],
        remaining: usize,
        load: Load,
        fill: impl FnOnce(&mut [u8], Copier),
    ) -> Option<(ChunkRef, usize)> {
        let chunk = self.pool.write(self.segment, readers, remaining, load, fill)?;
        Some((chunk, chunk.length()))
    }

    fn post_staged(&mut self, to: Rank, header: &Header, chunk: &ChunkRef) -> Posted {
        let posted = self.push(to, header, ChunkRef::BYTES, Payload::InPool, |_, _, out| {
            out.copy_from_slice(&chunk.to_bytes())
        });
        if posted == Posted::Gone {
            chunk.release(self.segment, self.rank);
        }
        self.ring(to, posted)
    }

    #[inline(always)]
    fn peek(&mut self) -> Option<Frame<'_>> {
        let (label, header, payload) = self.oldest()?;
        let from = Rank::from(label.from);
        // SAFETY: the frame makes us a reader until it is popped, which ends this borrow.
        let payload = unsafe {
            match label.payload {
                Payload::Inline => payload,
                Payload::OnDesk => Sheet::from_bytes(payload).bytes(self.segment, from),
                Payload::InPool => ChunkRef::from_bytes(payload).bytes(self.segment, from),
            }
        };
        Some(Frame { from, header, payload })
    }

    #[inline(always)]
    fn linger(&self) {
        if let Some(Label { payload: Payload::OnDesk, from, .. }) = self.inbox.linger(self.head)
            && let Some((.., sheet)) = self.oldest()
        {
            Sheet::from_bytes(sheet).prefetch(self.segment, from.into());
        }
    }

    #[inline(always)]
    fn read_ahead(&self) {
        self.inbox.read_ahead(self.head);
    }

    #[inline(always)]
    fn pop(&mut self) {
        match self.oldest() {
            Some((label, ..)) if label.payload == Payload::InPool => drop(self.pop_chunk_if(|_| true)),
            Some((label, ..)) => self.advance_head(label),
            None => {}
        }
    }

    #[inline]
    fn pop_lease(&mut self) -> Option<Lease> {
        self.pop_chunk_if(ChunkRef::may_be_kept)
    }

    /// Each post would wait for two cache misses in turn. This lets all of them overlap.
    #[inline]
    fn anticipate(&self, receivers: impl Iterator<Item = Rank> + Clone) {
        receivers.clone().for_each(|to| self.segment.inbox(to).prefetch_tail());
        receivers.for_each(|to| self.segment.inbox(to).prefetch_next_record());
    }

    fn has_room(&mut self, to: Rank) -> bool {
        self.is_gone(to) || self.segment.inbox(to).has_room_for_any(&mut self.seen_heads[to as usize])
    }

    fn await_room(&mut self, to: Rank) {
        let word = &self.segment.mailbox(to).attention.want_room[self.rank as usize / 64];
        word.fetch_or(1 << (self.rank % 64), Ordering::SeqCst);
        self.nudge(to);
    }

    fn nudge(&mut self, to: Rank) {
        Bells { segment: self.segment, rank: to }.ask_attention();
    }

    #[inline(always)]
    fn is_gone(&self, rank: Rank) -> bool {
        self.segment.mailbox(rank).presence.gone.load(Ordering::Acquire)
    }
}

impl Bells {
    /// Rings when a frame or awaited room arrives, or a rank leaves.
    pub fn frames(&self) -> &'static Bell {
        &self.segment.mailbox(self.rank).presence.frames
    }

    /// The only right way to sleep on [`Self::frames`]. May return early for no reason.
    pub fn sleep_until_frame(&self, ticket: Ticket) {
        let limit = (!self.segment.inbox(self.rank).is_empty()).then_some(WHILE_A_FRAME_IS_WRITTEN);
        self.frames().sleep(ticket, limit);
    }

    /// Rings when the rank is asked for its attention.
    pub fn attention(&self) -> &'static Bell {
        &self.segment.mailbox(self.rank).attention.bell
    }

    /// Makes the rank read its frames even if its program is busy.
    pub fn ask_attention(&self) {
        self.segment.mailbox(self.rank).attention.asked.store(true, Ordering::SeqCst);
        self.attention().ring();
        self.frames().ring();
    }

    /// If the rank was asked since the last call, has it `read` its frames and announces the room.
    pub fn answer_request(&self, read: impl FnOnce()) -> Answer {
        let Mailbox { attention, cursors, .. } = self.segment.mailbox(self.rank);
        if !attention.asked.swap(false, Ordering::SeqCst) {
            return Answer::Unasked;
        }
        let claimed = cursors.tail().load(Ordering::Relaxed);
        read();
        self.announce_room();
        if cursors.head() >= claimed {
            return Answer::Complete;
        }
        // A plain store would hide from the next look what a rank that has just asked wrote before.
        attention.asked.swap(true, Ordering::SeqCst);
        Answer::Partial
    }

    fn announce_room(&self) {
        for (index, word) in self.segment.mailbox(self.rank).attention.want_room.iter().enumerate() {
            let mut waiting = word.swap(0, Ordering::SeqCst);
            while waiting != 0 {
                self.segment.mailbox(index as u32 * 64 + waiting.trailing_zeros()).presence.frames.ring();
                waiting &= waiting - 1;
            }
        }
    }
}
