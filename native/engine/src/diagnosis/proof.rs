//! Which ranks can never go on.
//!
//! Take a set of stalled ranks in which every need can be met only by ranks of the set or ranks that have
//! left, and in which each rank has received as many frames as each other one has sent it. The first of
//! them to move would need a frame that one of them sent after its snapshot, so none ever does. That
//! holds however much the snapshots differ in age.

use super::snapshot::{Books, Collective, Farewell, Need, Snapshot, Survey, What};
use crate::Rank;
use crate::collective::Kind;
use crate::engine::Traffic;

/// What is known of one rank.
#[derive(Default)]
pub(super) struct Record {
    pub snapshot: Option<Box<Snapshot>>,
    /// Taken together with the snapshot.
    pub survey: Option<Survey>,
    /// Two surveys in a row have shown that no thread can move.
    pub is_confirmed: bool,
    pub farewell: Option<Box<Farewell>>,
    pub has_left: bool,
}

impl Record {
    pub fn books(&self) -> Option<&Books> {
        if self.has_left {
            self.farewell.as_ref().map(|farewell| &farewell.books)
        } else {
            self.snapshot.as_ref().map(|snapshot| &snapshot.books)
        }
    }

    pub fn is_stalled(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.is_stalled)
    }

    pub fn is_still(&self) -> bool {
        self.is_stalled() && self.survey.as_ref().is_some_and(Survey::is_still)
    }

    fn traffic(&self, with: usize) -> Traffic {
        self.books().and_then(|books| books.traffic.get(with).copied()).unwrap_or_default()
    }
}

/// The largest such set among the stalled ranks that qualify.
pub(super) fn stuck_ranks(records: &[Record], qualifies: impl Fn(&Record) -> bool) -> Vec<Rank> {
    let candidates: Vec<bool> = records.iter().map(|it| it.is_stalled() && qualifies(it)).collect();
    let is_up_to_date = |rank: usize| {
        let ours = &records[rank];
        records.iter().enumerate().filter(|(other, it)| candidates[*other] || it.has_left).all(
            |(other, it)| {
                let (ours, theirs) = (ours.traffic(other), it.traffic(rank));
                ours.received >= theirs.sent && ours.sent >= theirs.received
            },
        )
    };
    let stuck = (0..records.len()).map(|rank| candidates[rank] && is_up_to_date(rank)).collect();
    let mut set = Set { records, stuck };
    // Sweeping in both directions ends a chain of waiting ranks in one round.
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        for rank in (0..records.len()).chain((0..records.len()).rev()) {
            if set.stuck[rank] && !set.holds(rank) {
                (set.stuck[rank], has_shrunk) = (false, true);
            }
        }
    }
    (0..records.len() as Rank).filter(|&rank| set.stuck[rank as usize]).collect()
}

struct Set<'a> {
    records: &'a [Record],
    stuck: Vec<bool>,
}

impl Set<'_> {
    fn holds(&self, rank: usize) -> bool {
        let Some(snapshot) = &self.records[rank].snapshot else { return false };
        snapshot.needs().chain(&snapshot.chores).all(|need| self.is_hopeless(snapshot, need))
    }

    fn is_hopeless(&self, waiter: &Snapshot, need: &Need) -> bool {
        let is_silent = |&rank: &Rank| {
            self.records.get(rank as usize).is_some_and(|record| {
                self.stuck[rank as usize] || record.has_left && waiter.gone.binary_search(&rank).is_ok()
            })
        };
        need.from.iter().all(is_silent) || matches!(&need.what, What::Collective(it) if self.lacks_member(it))
    }

    /// Whether it can never end, even though the rank that is awaited next may still come.
    fn lacks_member(&self, collective: &Collective) -> bool {
        collective.needs_everyone()
            && collective.members.iter().any(|&rank| {
                self.records.get(rank as usize).is_some_and(|record| {
                    let is_lost = record.has_left && collective.signature.kind != Kind::Finalize;
                    (self.stuck[rank as usize] || is_lost)
                        && record.books().is_some_and(|books| collective.is_missing_from(books))
                })
            })
    }
}
