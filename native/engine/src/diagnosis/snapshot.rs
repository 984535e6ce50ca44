//! What a rank tells the examiner. Ranks are world ranks unless a comment says otherwise.

use serde::{Deserialize, Serialize};

use crate::collective::{Kind, Signature};
use crate::engine::Traffic;
use crate::{Element, Rank};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Finding {
    /// Threads sleep in calls, and nothing has moved for a while.
    Quiet(Box<Snapshot>),
    /// Withdraws the last snapshot.
    Moved,
    /// The reply to [`Order::Ask`](super::Order::Ask). The survey is missing if the JVM could not give one.
    Answer(Box<Snapshot>, Option<Survey>),
    /// The rank has finalized, or its process is ending.
    Farewell(Box<Farewell>),
}

/// A rank's engine at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub(super) activity: u64,
    /// No sleeper can go on, and no frame can go out, until another rank's program does something.
    pub(super) is_stalled: bool,
    pub(super) sleepers: Vec<Sleeper>,
    /// What the non-blocking collectives need. They pass messages on while every thread sleeps.
    pub(super) chores: Vec<Need>,
    /// The first few non-blocking receives that no message has matched.
    pub(super) posted: Vec<Receive>,
    /// The first few messages that no receive has matched.
    pub(super) unmatched: Vec<Message>,
    /// The ranks that had left before this one last looked for frames.
    pub(super) gone: Vec<Rank>,
    pub(super) books: Books,
}

impl Snapshot {
    /// Takes back the claim that nothing can move, because a thread is awake or something has moved since.
    pub fn unsettle(&mut self) {
        self.is_stalled = false;
    }

    pub(super) fn needs(&self) -> impl Iterator<Item = &Need> {
        self.sleepers.iter().flat_map(|sleeper| &sleeper.needs)
    }
}

/// A rank's last word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Farewell {
    pub(super) has_finalized: bool,
    /// A mistake that no call is left to report.
    pub(super) fault: Option<String>,
    pub(super) books: Books,
}

/// What a rank has done so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Books {
    /// By rank.
    pub traffic: Vec<Traffic>,
    /// Of the first communicators only, if there are very many.
    pub ledgers: Vec<Ledger>,
}

impl Books {
    pub fn ledger(&self, comm: CommId) -> Option<&Ledger> {
        self.ledgers.iter().find(|ledger| ledger.comm == comm)
    }
}

/// Disjoint communicators may share a context, so this has their first member too.
pub(super) type CommId = (u64, Rank);

/// The collectives that a rank has called on one communicator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub comm: CommId,
    /// In the communicator.
    pub rank: u32,
    /// The number of the next one.
    pub next: i32,
    /// The last few, newest first. `None` for one that threw, and so has been reported.
    pub latest: Vec<Option<Signature>>,
}

impl Ledger {
    pub fn has_begun(&self, number: i32) -> bool {
        self.next.wrapping_sub(number) > 0
    }

    pub fn call(&self, number: i32) -> Option<&Signature> {
        self.latest.get(self.next.wrapping_sub(number).wrapping_sub(1) as usize)?.as_ref()
    }

    /// The latest calls with their numbers, oldest first.
    pub fn calls(&self) -> impl Iterator<Item = (i32, &Signature)> {
        let numbers = (1..=self.latest.len() as i32).rev().map(|age| self.next.wrapping_sub(age));
        numbers.filter_map(|number| Some((number, self.call(number)?)))
    }
}

/// A thread that sleeps in a call, until any one of its needs is met.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sleeper {
    pub thread: i64,
    pub needs: Vec<Need>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Need {
    pub what: What,
    /// Any of these ranks could move it on.
    pub from: Vec<Rank>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum What {
    Message(Receive),
    /// The rest of a message that has been matched.
    Rest(Message),
    /// A receive for a message of this rank.
    Match(Message, Reason),
    Collective(Collective),
    /// That ranks receive some of what non-blocking sends have piled up.
    Allowance,
    /// Stands for the needs that are too many to list.
    Others,
    /// Something that comes without the help of any program.
    Transport,
}

/// Why a send waits for its receive.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Reason {
    Synchronous,
    Strict,
    Budget,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Channel {
    pub context: u64,
    /// `None` for `COMM_WORLD`.
    pub name: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Receive {
    pub channel: Channel,
    /// In the communicator.
    pub source: Option<u32>,
    pub tag: Option<i32>,
    /// A probe has none.
    pub data: Option<(u32, Element)>,
    pub is_posted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Message {
    pub channel: Channel,
    /// The rank at the other end.
    pub peer: Rank,
    /// The same in the communicator.
    pub peer_there: u32,
    pub tag: i32,
    pub data: Option<(u32, Element)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Collective {
    pub channel: Channel,
    /// Empty if the communicator has been freed.
    pub members: Vec<Rank>,
    pub number: i32,
    pub signature: Signature,
}

impl Collective {
    pub fn comm(&self) -> CommId {
        (self.channel.context, self.members.first().copied().unwrap_or(Rank::MAX))
    }

    /// Whether no rank can finish it before all have begun it.
    pub fn needs_everyone(&self) -> bool {
        match self.signature.kind {
            Kind::Barrier | Kind::Finalize | Kind::NewCommunicator => true,
            Kind::Allreduce | Kind::Allgather | Kind::Alltoall => self.signature.count > 0,
            _ => false,
        }
    }

    pub fn is_missing_from(&self, books: &Books) -> bool {
        books.ledger(self.comm()).is_some_and(|ledger| !ledger.has_begun(self.number))
    }
}

/// A rank's threads, as its JVM sees them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// Without the JVM's own, and idle workers of pools.
    pub threads: Vec<Thread>,
    /// Changes when a waiting thread wakes, however briefly. 0 if there is none.
    pub fingerprint: i64,
    /// Just before the survey, a waiting thread may have been woken and not have got a core yet.
    pub may_be_waking: bool,
}

impl Survey {
    pub(super) fn is_still(&self) -> bool {
        self.threads.iter().all(|thread| thread.state != ThreadState::Free)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub id: i64,
    pub name: String,
    pub state: ThreadState,
    /// The API call that it is in, or empty.
    pub call: String,
    /// What it does outside a call, such as "running".
    pub doing: String,
    /// The user's file and line, or empty.
    pub place: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ThreadState {
    /// Asleep in a call.
    Blocked,
    /// Only another thread of its process can wake it.
    Waiting,
    /// It may yet send.
    Free,
}
