//! Calls that may have to wait, and what they wait for.

use crate::collective::Signature;
use crate::handles::Key;
use crate::matching::Pattern;
use crate::{Element, Engine, Rank, Request, Result, Transport};

/// A call in progress. It may hold the caller's arrays, so only the caller's thread advances it.
pub trait Task<T: Transport> {
    type Output;

    /// Does a bounded amount of work, which includes reading frames if it cannot go on without.
    /// Returns `None` while the call is unfinished.
    fn advance(&mut self, engine: &mut Engine<T>) -> Option<Result<Self::Output>>;

    /// Lists what could get the task going again, after an `advance` in which nothing moved.
    fn waits(&self, engine: &Engine<T>, waits: &mut Vec<Wait>);
}

/// Something that a call waits for. It owns all it needs, so other threads can watch for it.
#[derive(Clone, Debug)]
pub enum Wait {
    /// A message that fits. A receive gives its count and datatype, for reports.
    Message(Pattern, Option<(u32, Element)>),
    /// The message of one rank in a collective.
    Collective(Signature, Pattern),
    /// A posted receive's message, or the next piece of a matched one.
    Piece(Key),
    Request(Request),
    /// Room for a frame.
    Room(Rank),
    /// A receive that matches the message that we sent with this id.
    Match(u32),
    /// Leave to keep another copy for that rank.
    Allowance(Rank),
    /// That no frame is waiting to go out.
    Flushed,
}

impl<T: Transport> Engine<T> {
    /// Whether the task that waits for this should be advanced.
    pub fn is_met(&mut self, wait: &Wait) -> bool {
        match wait {
            Wait::Message(pattern, _) => self.inbound.unexpected.find(pattern).is_some(),
            Wait::Collective(signature, pattern) => {
                self.inbound.unexpected.find(pattern).is_some()
                    || self.collectives.has_objection_to(pattern)
                    || self.is_excused(signature, pattern)
            }
            Wait::Piece(key) => {
                self.inbound.records.get(*key).is_none_or(|it| it.has_pieces() || it.is_complete())
            }
            Wait::Request(request) => self.is_ready(*request),
            Wait::Room(to) => !self.outbound.is_backlogged(*to) && self.transport.has_room(*to),
            Wait::Match(id) => (self.outbound.unmatched.get(id))
                .is_none_or(|(envelope, _)| self.collectives.has_objection_to(&Pattern::of(envelope))),
            Wait::Allowance(to) => {
                self.flow.may_copy_for(*to) || self.may_plead(*to) || self.transport.is_gone(*to)
            }
            Wait::Flushed => self.outbound.congested().next().is_none() && self.transport.is_delivered(),
        }
    }

    /// Asks other ranks for whatever these calls and the chores need from them. Without it, a thread
    /// that goes to sleep may never be woken.
    pub fn before_sleep<'a>(&mut self, waits: impl IntoIterator<Item = &'a Wait>) {
        let mut congested = Vec::new();
        for wait in waits {
            match wait {
                Wait::Room(to) => congested.push(*to),
                Wait::Flushed => {}
                Wait::Piece(key) | Wait::Request(Request::Receive(key))
                    if self.inbound.records.get(*key).is_some_and(|it| it.is_matched()) => {}
                _ => self.relieve_starved(),
            }
        }
        let chores = self.held_collective_waits();
        congested.extend(
            chores.iter().filter_map(|wait| if let Wait::Room(to) = wait { Some(*to) } else { None }),
        );
        congested.extend(self.outbound.congested());
        congested.sort_unstable();
        congested.dedup();
        for to in congested {
            self.transport.await_room(to);
        }
        self.nudge_silent_ranks();
        self.transport.before_sleep();
    }

    /// Advances a task for as long as things move, for calls such as `Test` that never wait.
    pub fn attempt<K: Task<T>>(&mut self, task: &mut K) -> Option<Result<K::Output>> {
        // Enough to get past a full inbox, and still an end under a flood.
        for _ in 0..128 {
            let before = self.activity;
            if let Some(result) = task.advance(self) {
                return Some(result);
            }
            self.do_chores();
            if self.activity == before {
                break;
            }
        }
        self.relieve_starved();
        None
    }
}
