//! Communicators, and the contexts that keep their messages apart.

use crate::collective::{History, Plans};
use crate::error::Member;
use crate::handles::Key;
use crate::{Engine, Error, Rank, Result, Transport};

/// Set in the context of a collective's messages, so that no receive can match them.
pub(crate) const COLLECTIVE: u64 = 1 << 63;

// The rest of a context: the session, the rank that made it plus one, and that rank's counter. So
// no two ranks make the same context, and they need not agree on one.
const SESSION_SHIFT: u32 = 52;
const SESSIONS: u64 = 1 << 11;
const MAKER_SHIFT: u32 = 32;

/// A checked handle of a communicator. Positive as an `i64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comm(pub u64);

/// The two communicators that a session starts with.
#[derive(Clone, Copy, Debug)]
pub struct World {
    pub everyone: Comm,
    pub alone: Comm,
}

pub(crate) struct Communicator {
    pub context: u64,
    pub rank: u32,
    pub members: Vec<Rank>,
    /// The other side of an intercommunicator.
    pub remote: Option<Vec<Rank>>,
    pub history: History,
    pub plans: Plans,
}

impl Communicator {
    /// The ranks that sources and destinations refer to.
    #[inline]
    pub fn peers(&self) -> &[Rank] {
        self.remote.as_ref().unwrap_or(&self.members)
    }

    #[inline]
    pub fn peer(&self, rank: i32) -> Result<Rank> {
        let peers = self.peers();
        peers
            .get(rank as usize)
            .copied()
            .ok_or_else(|| Error::NoSuchRank { rank, size: peers.len() as u32 }.into())
    }

    pub fn member(&self, rank: u32) -> Member {
        Member { rank, world: self.members.get(rank as usize).copied().unwrap_or(rank) }
    }
}

impl<T: Transport> Engine<T> {
    /// Starts what lies between an `Init` and a `Finalize`.
    pub fn begin_session(&mut self) -> Result<World> {
        let base = self.session_bits();
        let everyone = self.create_communicator(base, (0..self.peers.len() as Rank).collect(), None)?;
        let alone = self.create_communicator(base + 1, vec![self.rank], None)?;
        Ok(World { everyone, alone })
    }

    pub(crate) fn session_bits(&self) -> u64 {
        (self.session % SESSIONS) << SESSION_SHIFT
    }

    /// A faster rank may already be sending in the next session.
    pub(crate) fn is_in_session(&self, context: u64) -> bool {
        (context & !COLLECTIVE) >> SESSION_SHIFT == self.session % SESSIONS
    }

    pub fn new_context(&mut self) -> u64 {
        self.contexts_made = self.contexts_made.wrapping_add(1);
        self.session_bits() | u64::from(self.rank + 1) << MAKER_SHIFT | u64::from(self.contexts_made)
    }

    pub fn create_communicator(
        &mut self,
        context: u64,
        members: Vec<Rank>,
        remote: Option<Vec<Rank>>,
    ) -> Result<Comm> {
        let rank = members.iter().position(|&member| member == self.rank);
        let all_exist =
            members.iter().chain(remote.iter().flatten()).all(|&rank| (rank as usize) < self.peers.len());
        let is_new = context & COLLECTIVE == 0 && !self.by_context.contains_key(&context);
        let Some(rank) = rank.filter(|_| all_exist && is_new) else {
            return Err(Error::Invalid("communicator").into());
        };
        let (history, plans) = Default::default();
        let key = self.communicators.insert(Communicator {
            context,
            rank: rank as u32,
            members,
            remote,
            history,
            plans,
        });
        self.by_context.insert(context, key);
        Ok(Comm(key.0))
    }

    pub fn free_communicator(&mut self, comm: Comm) -> Result<()> {
        let freed = self.communicators.remove(Key(comm.0)).ok_or(Error::StaleCommunicator)?;
        self.by_context.remove(&freed.context);
        Ok(())
    }

    #[inline]
    pub(crate) fn communicator(&self, comm: Comm) -> Result<&Communicator> {
        self.communicators.get(Key(comm.0)).ok_or_else(|| Error::StaleCommunicator.into())
    }

    pub(crate) fn communicator_of(&self, context: u64) -> Option<&Communicator> {
        self.communicators.get(*self.by_context.get(&(context & !COLLECTIVE))?)
    }

    /// This rank, as the communicator with that context knows it.
    pub(crate) fn own_member(&self, context: u64) -> Member {
        Member { rank: self.communicator_of(context).map_or(self.rank, |comm| comm.rank), world: self.rank }
    }
}
