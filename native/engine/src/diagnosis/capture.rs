//! Describing an engine's state in terms that make sense outside its rank.

use super::name_ranks;
use super::snapshot::{
    Books, Channel, Collective, Farewell, Ledger, Message, Need, Reason, Receive, Sleeper, Snapshot, What,
};
use crate::collective::Signature;
use crate::communicator::COLLECTIVE;
use crate::frame::kind;
use crate::handles::Key;
use crate::matching::Pattern;
use crate::{Element, Engine, Header, Rank, Request, Transport, Wait};

/// Of unmatched messages, and of posted receives.
const LISTED: usize = 32;
const LEDGERS: usize = 256;
const CALLS_PER_LEDGER: usize = 8;
/// Of one thread, whose `Waitany` may have any number. The ranks that the others need are kept.
const NEEDS_DESCRIBED: usize = 64;

impl<T: Transport> Engine<T> {
    /// Takes each sleeping thread's id and waits.
    pub fn snapshot<'a>(&mut self, sleepers: impl IntoIterator<Item = (i64, &'a [Wait])>) -> Snapshot {
        // First, so that whatever these ranks sent is seen below.
        let gone = self.departed().collect();
        let mut is_stalled = self.transport.peek().is_none() && self.outbound.congested().next().is_none();
        let mut needs_of = |waits: &[Wait]| {
            is_stalled &= !waits.iter().any(|wait| self.is_met(wait));
            self.needs(waits)
        };
        let mut sleepers: Vec<_> =
            sleepers.into_iter().map(|(thread, waits)| Sleeper { thread, needs: needs_of(waits) }).collect();
        sleepers.sort_by_key(|sleeper| sleeper.thread);
        let chores = self.held_collective_waits();
        is_stalled &= !chores.iter().any(|wait| self.is_met(wait));
        let chores = self.needs(&chores);
        is_stalled &= !sleepers.is_empty()
            && sleepers.iter().all(|sleeper| !sleeper.needs.is_empty())
            && sleepers.iter().flat_map(|it| &it.needs).chain(&chores).all(|it| it.what != What::Transport);

        let posted = self.inbound.posted.entries().into_iter().take(LISTED);
        let posted = posted.filter_map(|(_, key)| match self.need_of_record(key).what {
            What::Message(receive) => Some(receive),
            _ => None,
        });
        let unmatched = self.unreceived(false).into_iter().take(LISTED);
        Snapshot {
            activity: self.activity,
            is_stalled,
            sleepers,
            chores,
            posted: posted.collect(),
            unmatched: unmatched.map(|it| self.message(&it.header, it.from, it.header.source)).collect(),
            gone,
            books: self.books(),
        }
    }

    /// For the end of `Finalize`, which reports mistakes itself, or else the end of the process.
    pub fn farewell(&mut self, has_finalized: bool) -> Farewell {
        let mut fault = None;
        if !has_finalized {
            // Bounded, because another rank may be flooding this one.
            _ = (0..1024).any(|_| self.read_frames());
            fault = self.fatal().cloned().or_else(|| self.skipped_collective()).map(|it| it.to_string());
        }
        Farewell { has_finalized, fault, books: self.books() }
    }

    /// The ranks that have left the job.
    pub fn departed(&self) -> impl Iterator<Item = Rank> {
        self.everyone().filter(|&rank| self.transport.is_gone(rank))
    }

    fn everyone(&self) -> std::ops::Range<Rank> {
        0..self.peers.len() as Rank
    }

    fn books(&self) -> Books {
        let ledgers = self.communicators.iter().take(LEDGERS).map(|(_, comm)| Ledger {
            comm: (comm.context, comm.members[0]),
            rank: comm.rank,
            next: comm.history.next_number(),
            latest: comm
                .history
                .newest_first()
                .take(CALLS_PER_LEDGER)
                .map(|it| (!it.failed).then_some(it.signature))
                .collect(),
        });
        Books { traffic: self.peers.clone(), ledgers: ledgers.collect() }
    }

    fn needs(&self, waits: &[Wait]) -> Vec<Need> {
        let mut needs: Vec<Need> = waits.iter().flat_map(|wait| self.needs_of(wait)).collect();
        if needs.len() > NEEDS_DESCRIBED {
            let rest = needs.split_off(NEEDS_DESCRIBED);
            let is_moving = rest.iter().any(|need| need.what == What::Transport);
            let mut from: Vec<Rank> = rest.into_iter().flat_map(|need| need.from).collect();
            from.sort_unstable();
            from.dedup();
            needs.push(Need { what: if is_moving { What::Transport } else { What::Others }, from });
        }
        needs
    }

    fn needs_of(&self, wait: &Wait) -> Vec<Need> {
        let moving = |from| Need { what: What::Transport, from };
        vec![match wait {
            Wait::Message(pattern, data) => self.need_of_receive(pattern, *data, false),
            Wait::Collective(signature, pattern) => {
                let what = self.in_collective(pattern.context, pattern.tag.unwrap_or(0), *signature);
                Need { what, from: self.senders(pattern) }
            }
            Wait::Piece(key) | Wait::Request(Request::Receive(key)) => self.need_of_record(*key),
            Wait::Request(Request::Send(id)) => match self.outbound.detached.get(id) {
                Some(detached) => {
                    let mut needs = self.needs_of(&detached.sending.wait(self));
                    // Any rank that receives returns some budget, with which it can go out too.
                    for need in needs.iter_mut().filter(|_| self.may_promote(&detached.sending)) {
                        need.from = self.everyone().collect();
                    }
                    return needs;
                }
                None => moving(Vec::new()),
            },
            Wait::Request(Request::Collective(key)) => return self.needs(&self.waits_of_held(*key)),
            Wait::Match(id) => match self.outbound.unmatched.get(id) {
                Some((envelope, silent)) => self.need_of_send(envelope, silent),
                None => moving(Vec::new()),
            },
            // Any rank that receives returns some budget.
            Wait::Allowance(_) => Need { what: What::Allowance, from: self.everyone().collect() },
            Wait::Room(to) => moving(vec![*to]),
            Wait::Flushed => moving(self.outbound.congested().collect()),
        }]
    }

    fn need_of_receive(&self, pattern: &Pattern, data: Option<(u32, Element)>, is_posted: bool) -> Need {
        let Pattern { context, source, tag } = *pattern;
        let receive = Receive { channel: self.channel(context), source, tag, data, is_posted };
        Need { what: What::Message(receive), from: self.senders(pattern) }
    }

    fn need_of_record(&self, key: Key) -> Need {
        let record = self.inbound.records.get(key);
        if let Some(record) = record.filter(|record| record.is_matched()) {
            let header = &record.header;
            let what = self
                .as_collective(header)
                .unwrap_or_else(|| What::Rest(self.message(header, record.from, header.source)));
            return Need { what, from: vec![record.from] };
        }
        match record.and_then(|record| record.expectation) {
            Some(it) => self.need_of_receive(&it.pattern, Some((it.count, it.element)), true),
            None => Need { what: What::Transport, from: Vec::new() },
        }
    }

    fn need_of_send(&self, envelope: &Header, silent: &[Rank]) -> Need {
        let what = self.as_collective(envelope).unwrap_or_else(|| {
            let reason = match envelope.kind {
                _ if self.strict => Reason::Strict,
                kind::OFFER => Reason::Budget,
                _ => Reason::Synchronous,
            };
            let to = silent.first().copied().unwrap_or(self.rank);
            let comm = self.communicator_of(envelope.context);
            let there = comm.and_then(|comm| comm.peers().iter().position(|&peer| peer == to));
            What::Match(self.message(envelope, to, there.map_or(to, |rank| rank as u32)), reason)
        });
        Need { what, from: silent.to_vec() }
    }

    fn senders(&self, pattern: &Pattern) -> Vec<Rank> {
        match (self.communicator_of(pattern.context), pattern.source) {
            (Some(comm), Some(source)) => comm.peer(source as i32).into_iter().collect(),
            (Some(comm), None) => comm.peers().to_vec(),
            (None, _) => self.everyone().collect(),
        }
    }

    fn as_collective(&self, header: &Header) -> Option<What> {
        (header.context & COLLECTIVE != 0).then(|| {
            let comm = self.communicator_of(header.context);
            let age = |next: i32| next.wrapping_sub(header.tag).wrapping_sub(1) as usize;
            let ours = comm.and_then(|it| it.history.newest_first().nth(age(it.history.next_number())));
            self.in_collective(
                header.context,
                header.tag,
                ours.map_or_else(|| Signature::of(header), |it| it.signature),
            )
        })
    }

    fn in_collective(&self, context: u64, number: i32, signature: Signature) -> What {
        let members = self.communicator_of(context).map_or_else(Vec::new, |comm| comm.members.clone());
        What::Collective(Collective { channel: self.channel(context), members, number, signature })
    }

    fn message(&self, header: &Header, peer: Rank, peer_there: u32) -> Message {
        let data = header.element().map(|element| (header.count, element));
        Message { channel: self.channel(header.context), peer, peer_there, tag: header.tag, data }
    }

    fn channel(&self, context: u64) -> Channel {
        let context = context & !COLLECTIVE;
        let name = match self.communicator_of(context) {
            _ if context == self.session_bits() => None,
            _ if context == self.session_bits() + 1 => Some("COMM_SELF".into()),
            Some(comm) if comm.remote.is_some() => {
                Some(format!("an intercommunicator to world {}", name_ranks(comm.peers())))
            }
            Some(comm) => Some(format!("a communicator of world {}", name_ranks(&comm.members))),
            None => Some("a freed communicator".into()),
        };
        Channel { context, name }
    }
}
