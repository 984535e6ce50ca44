//! One transport for a whole job: shared memory within this host, and a [`Remote`] beyond it.

use std::ops::{Deref, Range};

use mpj_engine::{Buffer, Copier, Frame, Header, Load, Posted, Rank, Transport};

use crate::remote::{Remote, RemoteLease};
use crate::shm::Endpoint;

type LocalStaged = <Endpoint as Transport>::Staged;
type LocalLease = <Endpoint as Transport>::Lease;

pub struct Router {
    local: Endpoint,
    /// Without it, every rank is here, and its slot in the shared memory is its rank.
    spread: Option<Box<Spread>>,
}

struct Spread {
    remote: Box<dyn Remote>,
    frame_limit: usize,
    /// For each rank of the job, its slot if it is on this host.
    slots: Vec<Option<u32>>,
    /// The rank in each slot.
    neighbours: Vec<Rank>,
    /// Where the next frame is looked for first. The two sides take turns, so that neither starves.
    remote_first: bool,
}

pub struct Staged {
    local: LocalStaged,
    /// The same bytes for the readers on other hosts.
    copy: Vec<u8>,
}

pub enum Lease {
    Local(LocalLease),
    Remote(RemoteLease),
}

/// The ranks on the host of `rank`, in the order of their slots in its shared memory.
pub fn neighbours(hosts: &[u32], rank: Rank) -> Vec<Rank> {
    (0..).zip(hosts).filter(|(_, host)| **host == hosts[rank as usize]).map(|(other, _)| other).collect()
}

impl Router {
    /// For a job whose ranks all share one host.
    pub fn local(local: Endpoint) -> Self {
        Self { local, spread: None }
    }

    /// For a job of `size` ranks, of which only these [`neighbours`] share `local`'s memory.
    pub fn spread(local: Endpoint, neighbours: Vec<Rank>, size: u32, remote: Box<dyn Remote>) -> Self {
        let mut slots = vec![None; size as usize];
        for (slot, &rank) in (0..).zip(&neighbours) {
            slots[rank as usize] = Some(slot);
        }
        let spread =
            Spread { frame_limit: remote.frame_limit(), remote, slots, neighbours, remote_first: false };
        Self { local, spread: Some(Box::new(spread)) }
    }

    /// Whether all ranks are on this host.
    #[inline(always)]
    pub fn is_local(&self) -> bool {
        self.spread.is_none()
    }

    /// A rank's slot, if it is on this host.
    #[inline(always)]
    fn slot(&self, rank: Rank) -> Option<u32> {
        self.spread.as_ref().map_or(Some(rank), |spread| spread.slots[rank as usize])
    }

    fn remote(&mut self) -> &mut dyn Remote {
        &mut *self.spread.as_mut().expect("only a spread job has ranks without a slot").remote
    }
}

impl Spread {
    #[inline(never)]
    fn peek<'a>(&'a mut self, local: &'a mut Endpoint) -> Option<Frame<'a>> {
        self.remote_first = if self.remote_first {
            self.remote.peek().is_some()
        } else {
            local.peek().is_none() && self.remote.peek().is_some()
        };
        if self.remote_first {
            return self.remote.peek();
        }
        local.peek().map(|frame| Frame { from: self.neighbours[frame.from as usize], ..frame })
    }

    #[inline(never)]
    fn pop(&mut self, local: &mut Endpoint) {
        if self.remote_first {
            self.remote.pop()
        } else {
            local.pop()
        }
        self.remote_first ^= true;
    }

    #[inline(never)]
    fn pop_lease(&mut self, local: &mut Endpoint) -> Option<Lease> {
        let lease = if self.remote_first {
            Lease::Remote(self.remote.pop_lease()?)
        } else {
            Lease::Local(local.pop_lease()?)
        };
        self.remote_first ^= true;
        Some(lease)
    }

    fn stage(
        &self,
        local: &mut Endpoint,
        readers: &[Rank],
        remaining: usize,
        load: Load,
        fill: impl FnOnce(&mut [u8], Copier),
    ) -> Option<(Staged, usize)> {
        let slots: Vec<u32> = readers.iter().filter_map(|&rank| self.slots[rank as usize]).collect();
        if slots.is_empty() {
            return None;
        }
        let is_mixed = slots.len() < readers.len();
        let remaining = if is_mixed { remaining.min(self.frame_limit) } else { remaining };
        let mut copy = Vec::new();
        let (local, length) = local.stage(&slots, remaining, load, |out, copier| {
            if is_mixed {
                copy = vec![0; out.len()];
                fill(&mut copy, mpj_engine::copy);
                copier(out, &copy);
            } else {
                fill(out, copier);
            }
        })?;
        Some((Staged { local, copy }, length))
    }
}

impl Transport for Router {
    type Staged = Staged;
    type Lease = Lease;

    #[inline(always)]
    fn inline_limit(&self, to: Rank) -> usize {
        match self.slot(to) {
            Some(slot) => self.local.inline_limit(slot),
            None => self.spread.as_ref().map_or(0, |spread| spread.frame_limit),
        }
    }

    fn inline_piece(&self, to: Rank, remaining: usize, total: usize) -> usize {
        match &self.spread {
            Some(spread) if self.slot(to).is_none() => spread.remote.piece(remaining, total),
            _ => remaining.min(self.inline_limit(to)),
        }
    }

    #[inline(always)]
    fn post(&mut self, to: Rank, header: &Header, length: usize, fill: impl FnOnce(&mut [u8])) -> Posted {
        if let Some(slot) = self.slot(to) {
            return self.local.post(slot, header, length, fill);
        }
        let mut fill = Some(fill);
        // A copy, so that the header of a local frame can stay in registers.
        self.remote()
            .post(to, &{ *header }, length, &mut |out| fill.take().expect("a frame is filled once")(out))
    }

    #[inline]
    fn post_piece(&mut self, to: Rank, header: &Header, message: &Buffer<'_>, part: Range<usize>) -> Posted {
        match self.slot(to) {
            Some(slot) => self.local.post_piece(slot, header, message, part),
            None => self.remote().post_piece(to, header, message, part),
        }
    }

    #[inline]
    fn stage(
        &mut self,
        readers: &[Rank],
        remaining: usize,
        load: Load,
        fill: impl FnOnce(&mut [u8], Copier),
    ) -> Option<(Staged, usize)> {
        if let Some(spread) = &self.spread {
            return spread.stage(&mut self.local, readers, remaining, load, fill);
        }
        let (local, length) = self.local.stage(readers, remaining, load, fill)?;
        Some((Staged { local, copy: Vec::new() }, length))
    }

    #[inline]
    fn post_staged(&mut self, to: Rank, header: &Header, Staged { local, copy }: &Staged) -> Posted {
        match self.slot(to) {
            Some(slot) => self.local.post_staged(slot, header, local),
            None => self.remote().post(to, header, copy.len(), &mut |out| mpj_engine::copy(out, copy)),
        }
    }

    #[inline(always)]
    fn peek(&mut self) -> Option<Frame<'_>> {
        match &mut self.spread {
            None => self.local.peek(),
            Some(spread) => spread.peek(&mut self.local),
        }
    }

    #[inline(always)]
    fn linger(&self) {
        if self.is_local() {
            self.local.linger();
        }
    }

    #[inline(always)]
    fn read_ahead(&self) {
        self.local.read_ahead();
    }

    #[inline(always)]
    fn pop(&mut self) {
        match &mut self.spread {
            None => self.local.pop(),
            Some(spread) => spread.pop(&mut self.local),
        }
    }

    #[inline]
    fn pop_lease(&mut self) -> Option<Lease> {
        match &mut self.spread {
            None => self.local.pop_lease().map(Lease::Local),
            Some(spread) => spread.pop_lease(&mut self.local),
        }
    }

    #[inline]
    fn anticipate(&self, receivers: impl Iterator<Item = Rank> + Clone) {
        self.local.anticipate(receivers.filter_map(|rank| self.slot(rank)));
    }

    fn has_room(&mut self, to: Rank) -> bool {
        match self.slot(to) {
            Some(slot) => self.local.has_room(slot),
            None => self.remote().has_room(to),
        }
    }

    // A rank on another host notices its frames by itself.
    fn await_room(&mut self, to: Rank) {
        if let Some(slot) = self.slot(to) {
            self.local.await_room(slot);
        }
    }

    fn nudge(&mut self, to: Rank) {
        if let Some(slot) = self.slot(to) {
            self.local.nudge(slot);
        }
    }

    fn is_gone(&self, rank: Rank) -> bool {
        match self.slot(rank) {
            Some(slot) => self.local.is_gone(slot),
            None => self.spread.as_ref().is_some_and(|spread| spread.remote.is_gone(rank)),
        }
    }

    fn is_delivered(&mut self) -> bool {
        self.spread.as_mut().is_none_or(|spread| spread.remote.is_delivered())
    }

    fn before_sleep(&mut self) {
        if let Some(spread) = &mut self.spread {
            spread.remote.before_sleep();
        }
    }
}

impl Deref for Lease {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Local(lease) => lease,
            Self::Remote(lease) => lease,
        }
    }
}
