//! A transport whose frames arrive when the job's scheduler says so.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Deref;
use std::rc::Rc;

use fastrand::Rng;
use mpj_engine::{Frame, Header, Posted, Rank, Transport};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Frames that a rank can have coming or unread.
    pub ring: usize,
    pub inline: usize,
    /// Chunks in each rank's pool.
    pub chunks: usize,
    pub chunk_bytes: usize,
    pub budget: u64,
}

impl Limits {
    pub const ROOMY: Self = Self { ring: 256, inline: 2048, chunks: 64, chunk_bytes: 32768, budget: 1 << 27 };

    pub fn tight(rng: &mut Rng) -> Self {
        Self {
            ring: [1, 2, 5, 100][rng.usize(..4)],
            inline: 16 << rng.usize(..3),
            chunks: [0, 1, 3, 50][rng.usize(..4)],
            chunk_bytes: 80 << rng.usize(..3),
            budget: [0, 600, 5000, 1 << 27][rng.usize(..4)],
        }
    }
}

/// Returns to its pool when the last reader drops it.
pub struct Chunk {
    bytes: Vec<u8>,
    taken: Rc<Cell<usize>>,
}

impl Drop for Chunk {
    fn drop(&mut self) {
        self.taken.set(self.taken.get() - 1);
    }
}

#[derive(Clone)]
pub enum Payload {
    Inline(Vec<u8>),
    Pooled(Rc<Chunk>),
}

impl Deref for Payload {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Inline(bytes) => bytes,
            Self::Pooled(chunk) => &chunk.bytes,
        }
    }
}

pub enum Packet {
    Frame(Header, Payload),
    Nudge,
}

/// What other ranks see of one rank.
#[derive(Default)]
pub struct Mailbox {
    pub in_flight: RefCell<VecDeque<(Rank, Packet)>>,
    pub occupied: Cell<usize>,
    pub want_room: RefCell<Vec<Rank>>,
    pub gone: Cell<bool>,
    pub chunks_taken: Rc<Cell<usize>>,
}

pub struct Network {
    pub limits: Limits,
    pub mailboxes: Vec<Mailbox>,
    /// The ranks for which packets have been sent since the scheduler last looked.
    pub addressed: RefCell<Vec<Rank>>,
}

pub struct Link {
    pub rank: Rank,
    pub network: Rc<Network>,
    pub arrived: VecDeque<(Rank, Header, Payload)>,
}

impl Link {
    fn mailbox(&self, rank: Rank) -> &Mailbox {
        &self.network.mailboxes[rank as usize]
    }

    fn launch(&self, to: Rank, packet: Packet) {
        self.mailbox(to).in_flight.borrow_mut().push_back((self.rank, packet));
        self.network.addressed.borrow_mut().push(to);
    }

    fn push(&mut self, to: Rank, header: &Header, payload: impl FnOnce() -> Payload) -> Posted {
        if self.is_gone(to) {
            return Posted::Gone;
        }
        if !self.has_room(to) {
            return Posted::Full;
        }
        self.mailbox(to).occupied.update(|frames| frames + 1);
        self.launch(to, Packet::Frame(*header, payload()));
        Posted::Sent
    }

    fn take(&mut self) -> Payload {
        self.mailbox(self.rank).occupied.update(|frames| frames - 1);
        self.arrived.pop_front().expect("a frame was peeked").2
    }
}

fn filled(length: usize, fill: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut bytes = vec![0xEE; length];
    fill(&mut bytes);
    bytes
}

impl Transport for Link {
    type Staged = Payload;
    type Lease = Payload;

    fn inline_limit(&self, _: Rank) -> usize {
        self.network.limits.inline
    }

    fn post(&mut self, to: Rank, header: &Header, length: usize, fill: impl FnOnce(&mut [u8])) -> Posted {
        assert!(length <= self.inline_limit(to));
        self.push(to, header, || Payload::Inline(filled(length, fill)))
    }

    fn stage(
        &mut self,
        _: &[Rank],
        remaining: usize,
        _: mpj_engine::Load,
        fill: impl FnOnce(&mut [u8], mpj_engine::Copier),
    ) -> Option<(Payload, usize)> {
        let (limits, taken) = (self.network.limits, self.mailbox(self.rank).chunks_taken.clone());
        (taken.get() < limits.chunks).then(|| {
            taken.update(|chunks| chunks + 1);
            let length = remaining.min(limits.chunk_bytes);
            (
                Payload::Pooled(Rc::new(Chunk {
                    bytes: filled(length, |out| fill(out, mpj_engine::copy)),
                    taken,
                })),
                length,
            )
        })
    }

    fn post_staged(&mut self, to: Rank, header: &Header, staged: &Payload) -> Posted {
        self.push(to, header, || staged.clone())
    }

    fn peek(&mut self) -> Option<Frame<'_>> {
        self.arrived.front().map(|(from, header, payload)| Frame { from: *from, header, payload })
    }

    fn pop(&mut self) {
        self.take();
    }

    fn pop_lease(&mut self) -> Option<Payload> {
        matches!(self.arrived.front()?.2, Payload::Pooled(_)).then(|| self.take())
    }

    fn has_room(&mut self, to: Rank) -> bool {
        self.is_gone(to) || self.mailbox(to).occupied.get() < self.network.limits.ring
    }

    fn await_room(&mut self, to: Rank) {
        let is_new = !self.mailbox(to).want_room.borrow().contains(&self.rank);
        if is_new {
            self.mailbox(to).want_room.borrow_mut().push(self.rank);
            self.nudge(to);
        }
    }

    fn nudge(&mut self, to: Rank) {
        self.launch(to, Packet::Nudge);
    }

    fn is_gone(&self, rank: Rank) -> bool {
        self.mailbox(rank).gone.get()
    }
}
