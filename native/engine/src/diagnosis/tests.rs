//! The examiner on virtual time, against ranks that are only their snapshots.

use std::time::Duration;

use super::snapshot::{Books, Channel, Need, Receive, Sleeper, What};
use super::*;
use crate::engine::Traffic;
use crate::{Element, Rank};

struct Job {
    examiner: Examiner,
    now: Duration,
    /// `None` computes.
    ranks: Vec<Option<Snapshot>>,
    survey: fn(Duration) -> Option<Survey>,
    questions: usize,
}

fn survey(state: ThreadState) -> Survey {
    let [name, call, doing, place] = ["main", "Recv", "", "Main.java:7"].map(String::from);
    Survey { threads: vec![Thread { id: 1, name, state, call, doing, place }], ..Survey::default() }
}

impl Job {
    /// Each rank waits for a message from any of its list, or computes if that is empty.
    fn new(awaited: &[&[Rank]]) -> Self {
        let blocked = |from: &&[Rank]| {
            let (channel, data) = (Channel { context: 0, name: None }, Some((1, Element::Int)));
            let receive =
                Receive { channel, source: Some(*from.first()?), tag: Some(0), data, is_posted: false };
            let needs = vec![Need { what: What::Message(receive), from: from.to_vec() }];
            Some(Snapshot {
                is_stalled: true,
                sleepers: vec![Sleeper { thread: 1, needs }],
                books: Books { traffic: vec![Traffic::default(); awaited.len()], ledgers: Vec::new() },
                ..Snapshot::default()
            })
        };
        Self {
            examiner: Examiner::new(awaited.len() as u32, Duration::from_secs(60)),
            now: Duration::ZERO,
            ranks: awaited.iter().map(blocked).collect(),
            survey: |_| Some(survey(ThreadState::Blocked)),
            questions: 0,
        }
    }

    fn rank(&mut self, rank: usize) -> &mut Snapshot {
        self.ranks[rank].as_mut().unwrap()
    }

    /// Gives the warnings and the end, if any, of the next so many seconds.
    fn run(&mut self, seconds: u64) -> Vec<Order> {
        for (rank, snapshot) in (0..).zip(&self.ranks) {
            if let Some(snapshot) = snapshot {
                self.examiner.hear(rank, Finding::Quiet(snapshot.clone().into()), self.now);
            }
        }
        let (end, mut outcome) = (self.now + Duration::from_secs(seconds), Vec::new());
        while let Some(next) = self.examiner.next_thought().filter(|&next| next < end) {
            self.now = self.now.max(next);
            for order in self.examiner.think(self.now) {
                match order {
                    Order::Ask(rank) => {
                        let snapshot = self.ranks[rank as usize].clone().unwrap_or_default();
                        self.examiner.hear(
                            rank,
                            Finding::Answer(snapshot.into(), (self.survey)(self.now)),
                            self.now,
                        );
                        self.questions += 1;
                    }
                    Order::Warn(_) => outcome.push(order),
                    Order::End(_) => return [outcome, vec![order]].concat(),
                }
            }
        }
        self.now = end;
        outcome
    }

    fn report(&mut self) -> String {
        match &self.run(1)[..] {
            [Order::End(report)] => report.clone(),
            other => panic!("no deadlock within a second: {other:?}"),
        }
    }
}

#[test]
fn a_cycle_takes_its_dependants_with_it_and_spares_the_rest() {
    let report = Job::new(&[&[1], &[0], &[1], &[], &[3]]).report();
    assert!(report.starts_with("deadlock: ranks 0-2 can never go on"), "{report}");
    assert!(report.contains("0 -> 1 -> 0"), "{report}");
}

#[test]
fn waiting_for_a_computing_rank_disturbs_no_jvm() {
    let mut job = Job::new(&[&[1], &[0, 2], &[]]);
    assert_eq!((job.run(600), job.questions), (vec![], 0));
}

#[test]
fn a_frame_under_way_or_an_old_snapshot_proves_nothing() {
    for traffic in [Traffic { sent: 1, received: 0 }, Traffic { sent: 0, received: 1 }] {
        let mut job = Job::new(&[&[1], &[0]]);
        job.rank(0).books.traffic[1] = traffic;
        assert_eq!(job.run(30), []);
        job.rank(1).books.traffic[0] = Traffic { sent: traffic.received, received: traffic.sent };
        job.report();
    }
}

#[test]
fn a_collective_in_the_background_can_still_move() {
    let mut job = Job::new(&[&[1], &[0], &[]]);
    job.rank(0).chores.push(Need { what: What::Others, from: vec![2] });
    assert_eq!(job.run(30), []);
}

#[test]
fn a_rank_that_left_counts_once_all_it_sent_is_in() {
    let mut job = Job::new(&[&[1], &[]]);
    let books = Books { traffic: vec![Traffic { sent: 1, received: 0 }], ledgers: Vec::new() };
    let farewell = Farewell { has_finalized: false, fault: None, books };
    job.examiner.hear(1, Finding::Farewell(farewell.into()), job.now);
    job.examiner.note_exit(1, job.now);
    job.rank(0).gone.push(1);
    assert_eq!(job.run(10), []);
    job.rank(0).books.traffic[1].received = 1;
    assert!(job.report().contains("rank 1 has exited without calling Finalize"));
}

#[test]
fn a_doubt_gets_one_warning_and_few_surveys() {
    let doubts: [fn(Duration) -> Option<Survey>; 4] = [
        |_| None,
        |_| Some(survey(ThreadState::Free)),
        |now| Some(Survey { fingerprint: now.as_millis() as i64, ..survey(ThreadState::Waiting) }),
        |_| Some(Survey { may_be_waking: true, ..survey(ThreadState::Waiting) }),
    ];
    for doubt in doubts {
        let mut job = Job { survey: doubt, ..Job::new(&[&[1], &[0]]) };
        assert_eq!(job.run(59), []);
        assert!(matches!(job.run(241)[..], [Order::Warn(_)]));
        assert!(job.questions < 2 * 330, "{} questions", job.questions);
    }
}

#[test]
fn a_thousand_ranks_fit_on_a_screen() {
    let next: Vec<[Rank; 1]> = (1..=1000).map(|rank| [rank % 1000]).collect();
    let report = Job::new(&next.iter().map(|it| &it[..]).collect::<Vec<_>>()).report();
    assert_eq!(report.lines().count(), 8, "{report}");
    assert!(report.contains("ranks 4-999: likewise in Recv at Main.java:7"), "{report}");
}

#[test]
fn patience_is_seconds() {
    assert_eq!(Examiner::parse_patience(""), Ok(Duration::from_secs(60)));
    assert_eq!(Examiner::parse_patience(" 0.5\r"), Ok(Duration::from_millis(500)));
    for bad in ["-1", "soon", "NaN", "inf"] {
        assert!(Examiner::parse_patience(bad).unwrap_err().contains(bad));
    }
}
