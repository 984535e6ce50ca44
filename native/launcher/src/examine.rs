//! Hosts the job's examiner: gives it the ranks' findings and the time, and carries out its orders.

use std::env;
use std::time::{Duration, Instant};

use mpj_engine::diagnosis::{Examiner, Finding, Order};

use crate::{Refusal, background, refuse, say};

/// A job that is ended from outside is often short of cores or memory, and slow to answer.
const LAST_ANSWERS: Duration = Duration::from_secs(2);

pub struct Examination {
    examiner: Examiner,
    start: Instant,
}

impl Examination {
    pub fn new(ranks: u32) -> Result<Self, Refusal> {
        let setting = env::var_os(Examiner::PATIENCE_VARIABLE).unwrap_or_default();
        match Examiner::parse_patience(&setting.to_string_lossy()) {
            Ok(patience) => Ok(Self { examiner: Examiner::new(ranks, patience), start: Instant::now() }),
            Err(problem) => refuse!("{problem}"),
        }
    }

    pub fn hear(&mut self, rank: u32, finding: Finding) {
        self.examiner.hear(rank, finding, self.start.elapsed());
    }

    pub fn note_exit(&mut self, rank: u32) {
        self.examiner.note_exit(rank, self.start.elapsed());
    }

    pub fn next_thought(&self) -> Option<Instant> {
        self.start.checked_add(self.examiner.next_thought()?)
    }

    /// Gives the report if the job is deadlocked.
    pub fn think(&mut self, ask: impl Fn(u32)) -> Option<String> {
        for order in self.examiner.think(self.start.elapsed()) {
            match order {
                Order::Ask(rank) => ask(rank),
                // On a thread of its own, because nobody may be reading standard error.
                Order::Warn(warning) => _ = background(move || say(&warning)),
                Order::End(report) => return Some(report),
            }
        }
        None
    }

    /// Gives the time by which the ranks should have answered.
    pub fn ask_everyone(&mut self, ask: impl Fn(u32)) -> Instant {
        self.examiner.ask_everyone(self.start.elapsed()).into_iter().for_each(ask);
        Instant::now() + self.examiner.answering_time().max(LAST_ANSWERS)
    }

    pub fn has_all_answers(&self) -> bool {
        self.examiner.has_all_answers()
    }

    pub fn picture(&mut self) -> String {
        self.examiner.picture()
    }

    pub fn last_fault(&self) -> Option<String> {
        self.examiner.last_fault()
    }
}
