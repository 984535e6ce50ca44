//! Saying why ranks wait, what nearly matched, and how to mend it.

use std::collections::BTreeMap;

use super::name_ranks;
use super::proof::Record;
use super::report::{absent_ranks, awaited_ranks, sorted, way_of_leaving};
use super::snapshot::{Collective, Ledger, Message, Need, Reason, Receive, Snapshot, What};
use crate::Rank;
use crate::collective::Kind;
use crate::error::Member;

const NOTES_PER_MISTAKE: usize = 3;
const LONGEST_CYCLE_SHOWN: usize = 8;
const SAME_COLLECTIVES: &str =
    "Every rank of a communicator must call the same collectives in the same order";

/// In the order of the report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mistake {
    Disagreement,
    Tag,
    Source,
    Communicator,
    Destination,
    Ended,
    Skipped,
    Synchronous,
    Strict,
    Budget,
    Cycle,
    Alone,
}

impl Mistake {
    fn fix(self) -> Option<&'static str> {
        Some(match self {
            Self::Disagreement => return None,
            Self::Tag => "Use the same tag on both sides, or receive with MPI.ANY_TAG",
            Self::Source => "Receive from the rank that sends, or from MPI.ANY_SOURCE",
            Self::Communicator => "Send and receive on the same communicator",
            Self::Destination => "Check the destination of that send",
            Self::Ended => "Give every receive a send, and every send a receive, before a rank ends",
            Self::Skipped => SAME_COLLECTIVES,
            Self::Synchronous => "Let one side receive first, or post an Irecv before the send",
            Self::Strict => {
                "The program relies on buffering. Let one side receive first, or use Sendrecv or Irecv"
            }
            Self::Budget => "Receive earlier, with Irecv or Sendrecv, or set MPJ_SEND_BUDGET to more bytes",
            Self::Cycle => "Let one of them send before it receives, or use Sendrecv",
            Self::Alone => "Check the source of that receive, or send before it",
        })
    }
}

struct Adviser<'a> {
    records: &'a [Record],
    notes: BTreeMap<Mistake, Vec<String>>,
}

/// Explains the waits of these ranks, in indented lines that each start with a line break.
pub(super) fn advise(records: &[Record], stuck: &[Rank], is_proved: bool) -> String {
    let mut adviser = Adviser { records, notes: BTreeMap::new() };
    for &rank in stuck {
        for need in adviser.snapshot(rank).into_iter().flat_map(Snapshot::needs) {
            adviser.explain(rank, need);
        }
    }
    // Ranks that wait in a collective for a stuck rank are seldom the cause.
    if adviser.notes.keys().all(|&mistake| mistake == Mistake::Skipped)
        && let Some((mistake, cycle)) = adviser.cycle_of_receives(stuck)
    {
        adviser.notes.clear();
        adviser.note(mistake, cycle);
    } else if adviser.notes.keys().any(|&mistake| mistake != Mistake::Skipped) {
        adviser.notes.remove(&Mistake::Skipped);
    }
    let cause = if is_proved { "cause" } else { "possible cause" };
    let mut text = String::new();
    for (mistake, notes) in adviser.notes {
        text.extend(notes.iter().take(NOTES_PER_MISTAKE).map(|note| format!("\n  {cause}: {note}")));
        if notes.len() > NOTES_PER_MISTAKE {
            text += &format!(" (and {} more like this)", notes.len() - NOTES_PER_MISTAKE);
        }
        text.extend(mistake.fix().map(|fix| format!("\n  fix: {fix}")));
    }
    text
}

impl<'a> Adviser<'a> {
    fn snapshot(&self, rank: Rank) -> Option<&'a Snapshot> {
        self.records.get(rank as usize)?.snapshot.as_deref()
    }

    fn note(&mut self, mistake: Mistake, note: String) {
        let notes = self.notes.entry(mistake).or_default();
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    fn explain(&mut self, rank: Rank, need: &Need) {
        match &need.what {
            What::Message(receive) => {
                let near_miss = self.near_miss(rank, receive, &need.from);
                match near_miss.or_else(|| self.misdirected(rank, receive, &need.from)) {
                    Some((mistake, note)) => self.note(mistake, note),
                    None => _ = self.note_ended(rank, need, "send nothing more"),
                }
            }
            What::Rest(_) => _ = self.note_ended(rank, need, "send nothing more"),
            What::Match(message, reason) => self.explain_send(rank, need, message, *reason),
            What::Collective(collective) => self.explain_collective(rank, collective),
            What::Allowance => self.note(Mistake::Budget, spent_budget(rank)),
            What::Others | What::Transport => {}
        }
    }

    /// A message that has reached this rank, and differs from what it waits for in one respect.
    fn near_miss(&self, rank: Rank, receive: &Receive, senders: &[Rank]) -> Option<(Mistake, String)> {
        let misses = self.snapshot(rank)?.unmatched.iter().filter_map(|message| {
            let Message { peer, tag, channel, .. } = message;
            let same_channel = channel.context == receive.channel.context;
            let wanted_tag = receive.tag.unwrap_or(*tag);
            let (mistake, sent, wanted) = match (same_channel, senders.contains(peer), wanted_tag == *tag) {
                (true, true, false) => (Mistake::Tag, String::new(), format!("for tag {wanted_tag}")),
                (true, false, true) => {
                    (Mistake::Source, format!(" to rank {rank}"), format!("for {}", name_ranks(senders)))
                }
                (false, true, true) => {
                    let other = if channel.name == receive.channel.name { "another one" } else { "" };
                    let wanted = if other.is_empty() { receive.channel.describe() } else { other };
                    (Mistake::Communicator, format!(" on {}", channel.describe()), format!("on {wanted}"))
                }
                _ => return None,
            };
            Some((mistake, format!("rank {peer} sent tag {tag}{sent}; rank {rank} waits {wanted}")))
        });
        misses.min_by_key(|(mistake, _)| *mistake)
    }

    /// A message that would fit, and that lies at a rank which has come to its end without it.
    fn misdirected(&self, rank: Rank, receive: &Receive, senders: &[Rank]) -> Option<(Mistake, String)> {
        let fits = |it: &&Message| {
            it.channel.context == receive.channel.context
                && senders == [it.peer]
                && receive.tag.is_none_or(|tag| tag == it.tag)
        };
        let mut ended = (0..self.records.len() as Rank).filter(|&other| self.is_in_finalize(other));
        ended.find_map(|other| {
            let Message { peer, tag, .. } = self.snapshot(other)?.unmatched.iter().find(fits)?;
            let note = format!(
                "rank {peer} sent tag {tag} to rank {other}, which never received it; rank {rank} waits for it"
            );
            Some((Mistake::Destination, note))
        })
    }

    fn is_in_finalize(&self, rank: Rank) -> bool {
        let is_finalize =
            |need: &Need| matches!(&need.what, What::Collective(it) if it.signature.kind == Kind::Finalize);
        self.snapshot(rank).is_some_and(|snapshot| snapshot.needs().any(is_finalize))
    }

    /// Tells whether all the other ranks that could meet a need have come to their end.
    fn note_ended(&mut self, rank: Rank, need: &Need, consequence: &str) -> bool {
        let mut ways: BTreeMap<&str, Vec<Rank>> = BTreeMap::new();
        for other in sorted(need.from.iter().copied().filter(|&other| other != rank)) {
            let way = match self.records.get(other as usize) {
                Some(record) if record.has_left => way_of_leaving(record),
                _ if self.is_in_finalize(other) => "called Finalize",
                _ => return false,
            };
            ways.entry(way).or_default().push(other);
        }
        for (way, ranks) in &ways {
            self.note(Mistake::Ended, format!("{} {way}, and will {consequence}", subject(ranks)));
        }
        !ways.is_empty()
    }

    fn explain_send(&mut self, rank: Rank, need: &Need, message: &Message, reason: Reason) {
        let to = message.peer;
        let mut theirs = self.snapshot(to).into_iter().flat_map(Snapshot::needs);
        let is_near_miss = theirs.any(|need| {
            matches!(&need.what, What::Message(receive) if self.near_miss(to, receive, &need.from).is_some())
        });
        if is_near_miss || self.note_ended(rank, need, "receive nothing more") {
            return;
        }
        let waits = format!("rank {rank}'s send waits until rank {to} receives it");
        match reason {
            Reason::Synchronous => self.note(Mistake::Synchronous, format!("{waits}, as it is synchronous")),
            Reason::Strict => self.note(Mistake::Strict, format!("under -strict, {waits}")),
            Reason::Budget => self.note(Mistake::Budget, spent_budget(rank)),
        }
    }

    fn explain_collective(&mut self, rank: Rank, collective: &Collective) {
        let ledger =
            |rank: Rank| Some((rank, self.records.get(rank as usize)?.books()?.ledger(collective.comm())?));
        let mut members = collective.members.iter().filter_map(|&member| ledger(member));
        let disagreement =
            ledger(rank).and_then(|ours| members.find_map(|theirs| disagreement(ours, theirs)));
        let absent = absent_ranks(self.records, collective);
        if let Some(note) = disagreement {
            // The first says it all.
            self.notes.entry(Mistake::Disagreement).or_insert_with(|| vec![note]);
        } else if !absent.is_empty() && collective.signature.kind != Kind::Finalize {
            let (kind, number) = (collective.signature.kind, collective.number.wrapping_add(1) as u32);
            let (who, comm) = (subject(&absent), collective.channel.describe());
            self.note(
                Mistake::Skipped,
                format!("{who} not called {kind} (collective number {number} on {comm})"),
            );
        }
    }

    /// Ranks that each wait for a message from the next.
    fn cycle_of_receives(&self, stuck: &[Rank]) -> Option<(Mistake, String)> {
        let receives = |rank| {
            let needs = self.snapshot(rank).into_iter().flat_map(Snapshot::needs);
            needs.filter(|need| matches!(need.what, What::Message(_)))
        };
        let receivers: Vec<Rank> =
            stuck.iter().copied().filter(|&it| receives(it).next().is_some()).collect();
        let next = |rank: Rank| {
            let awaited = sorted(receives(rank).flat_map(|need| awaited_ranks(self.records, need)));
            let other = awaited.iter().find(|&it| *it != rank && receivers.binary_search(it).is_ok());
            other.copied().or((awaited == [rank]).then_some(rank))
        };
        let mut is_visited = vec![false; self.records.len()];
        let cycle = receivers.iter().find_map(|&start| {
            let (mut path, mut rank) = (Vec::new(), start);
            while !std::mem::replace(&mut is_visited[rank as usize], true) {
                path.push(rank);
                rank = next(rank)?;
            }
            Some(path.split_off(path.iter().position(|&it| it == rank)?))
        })?;
        if let [rank] = cycle[..] {
            return Some((
                Mistake::Alone,
                format!("rank {rank} waits for a message from itself, which it has not sent"),
            ));
        }
        let mut steps: Vec<String> = cycle.iter().chain(&cycle[..1]).map(Rank::to_string).collect();
        if cycle.len() > LONGEST_CYCLE_SHOWN {
            steps.splice(LONGEST_CYCLE_SHOWN / 2..cycle.len() - 1, ["...".into()]);
        }
        Some((
            Mistake::Cycle,
            format!("each of these ranks waits for a message from the next: {}", steps.join(" -> ")),
        ))
    }
}

/// As in "rank 1 has" or "ranks 1-2 have".
fn subject(ranks: &[Rank]) -> String {
    format!("{} {}", name_ranks(ranks), if ranks.len() == 1 { "has" } else { "have" })
}

fn spent_budget(rank: Rank) -> String {
    format!("rank {rank}'s send waits for its receive, as it exceeds what is left of MPJ_SEND_BUDGET")
}

/// The first collective that two ranks both called, and called differently.
fn disagreement((us, ours): (Rank, &Ledger), (them, theirs): (Rank, &Ledger)) -> Option<String> {
    ours.calls().find_map(|(number, our_call)| {
        let their_call = theirs.call(number).filter(|it| !our_call.agrees_with(it))?;
        let (us, them) = (Member { rank: ours.rank, world: us }, Member { rank: theirs.rank, world: them });
        Some(our_call.describe_disagreement(us, their_call, them))
    })
}

/// `Finalize` compares the ranks' collectives. For ranks that left without it, this does.
pub(super) fn last_fault(records: &[Record]) -> Option<String> {
    let farewells = || (0..).zip(records).filter_map(|(rank, it)| Some((rank, it.farewell.as_deref()?)));
    let mut careless = farewells().filter(|(_, farewell)| !farewell.has_finalized);
    careless.find_map(|(us, farewell): (Rank, _)| {
        let found_here = farewell.books.ledgers.iter().find_map(|ours| {
            farewells().find_map(|(them, other)| {
                let theirs = other.books.ledger(ours.comm)?;
                let skipped =
                    theirs.calls().find(|(number, it)| !ours.has_begun(*number) && it.kind != Kind::Finalize);
                let skipped = skipped.map(|(_, call)| {
                    format!("rank {them} called {call}, and rank {us} made no such call. {SAME_COLLECTIVES}")
                });
                disagreement((us, ours), (them, theirs)).or(skipped)
            })
        });
        let fault = found_here.or_else(|| farewell.fault.clone())?;
        Some(format!("rank {us} exited with a mistake in its collectives: {fault}"))
    })
}
