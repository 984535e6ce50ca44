//! Collects the ranks' findings, and decides when to ask, to warn and to end the job.
//!
//! Its host carries the messages and tells the time, as a duration since any fixed moment.

use std::time::Duration;

use super::proof::{Record, stuck_ranks};
use super::snapshot::{Finding, Snapshot, Survey};
use super::{advice, name_ranks, report};
use crate::Rank;

const PATIENCE_SECONDS: f64 = 60.0;
/// How long findings may pile up before they are looked at, and how often a suspicion is.
const THINKING: Duration = Duration::from_millis(50);
/// Between the two surveys that must agree.
const CONFIRMING: Duration = Duration::from_millis(250);
/// Between surveys of a rank that has a free thread, which may end at any time.
const RECHECKING: Duration = Duration::from_secs(1);
/// Added to that for each thread, to keep the cost of surveys low.
const RECHECKING_PER_THREAD: Duration = Duration::from_millis(5);
/// How long a report waits for ranks that may be stopped, or not have joined yet.
const ANSWERING: Duration = Duration::from_millis(500);
const ANSWERING_PER_RANK: Duration = Duration::from_millis(15);

/// What the examiner wants its host to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    /// Have this rank send a [`Finding::Answer`].
    Ask(Rank),
    /// Print this, and let the job go on.
    Warn(String),
    /// End the job with this report.
    End(String),
}

#[derive(Clone, Copy, Default)]
struct Dialogue {
    is_open: bool,
    /// When the rank may be asked again.
    next: Duration,
}

pub struct Examiner {
    records: Vec<Record>,
    dialogues: Vec<Dialogue>,
    /// How long all ranks may be blocked before the one warning. `None` once it is given.
    patience: Option<Duration>,
    last_movement: Duration,
    /// All ranks have been asked for a report, and have until then.
    deadline: Option<Duration>,
    next_thought: Option<Duration>,
}

impl Examiner {
    /// The environment variable that a host should [parse](Self::parse_patience).
    pub const PATIENCE_VARIABLE: &str = "MPJ_WARN_AFTER";

    /// Takes seconds, or nothing for the default.
    pub fn parse_patience(text: &str) -> Result<Duration, String> {
        let seconds = if text.trim().is_empty() { Some(PATIENCE_SECONDS) } else { text.trim().parse().ok() };
        seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(|| {
            let name = Self::PATIENCE_VARIABLE;
            format!("{name} is {text:?}. Set it to a number of seconds, such as {PATIENCE_SECONDS}")
        })
    }

    pub fn new(ranks: u32, patience: Duration) -> Self {
        Self {
            records: (0..ranks).map(|_| Record::default()).collect(),
            dialogues: vec![Dialogue::default(); ranks as usize],
            patience: Some(patience),
            last_movement: Duration::ZERO,
            deadline: None,
            next_thought: None,
        }
    }

    pub fn hear(&mut self, rank: Rank, finding: Finding, now: Duration) {
        match finding {
            Finding::Quiet(snapshot) => self.replace(rank, Some(snapshot), None, now),
            Finding::Moved => self.replace(rank, None, None, now),
            Finding::Answer(snapshot, survey) => {
                let threads = survey.as_ref().map_or(0, |survey| survey.threads.len() as u32);
                let was_still = self.records[rank as usize].is_still();
                self.replace(rank, Some(snapshot), survey, now);
                let record = &self.records[rank as usize];
                let pause = if record.is_still() && !was_still {
                    CONFIRMING
                } else {
                    RECHECKING + RECHECKING_PER_THREAD * threads
                };
                self.dialogues[rank as usize] = Dialogue { is_open: false, next: now + pause };
            }
            Finding::Farewell(farewell) => self.records[rank as usize].farewell = Some(farewell),
        }
    }

    /// A rank's process has ended without a failure.
    pub fn note_exit(&mut self, rank: Rank, now: Duration) {
        self.replace(rank, None, None, now);
        self.records[rank as usize].has_left = true;
        self.dialogues[rank as usize].is_open = false;
    }

    fn replace(
        &mut self,
        rank: Rank,
        snapshot: Option<Box<Snapshot>>,
        survey: Option<Survey>,
        now: Duration,
    ) {
        let record = &mut self.records[rank as usize];
        let is_unchanged = snapshot.is_some() && record.snapshot == snapshot;
        let agrees = is_unchanged
            && record.is_still()
            && record.survey.as_ref().zip(survey.as_ref()).is_some_and(|(old, new)| {
                new.is_still()
                    && old.fingerprint == new.fingerprint
                    && (record.is_confirmed || !new.may_be_waking)
            });
        let activity = |snapshot: &Option<Box<Snapshot>>| snapshot.as_ref().map(|it| it.activity);
        if snapshot.is_none() || activity(&record.snapshot) != activity(&snapshot) {
            self.last_movement = now;
        }
        (record.snapshot, record.survey, record.is_confirmed) = (snapshot, survey, agrees);
        self.next_thought = Some(self.next_thought.map_or(now + THINKING, |at| at.min(now + THINKING)));
    }

    /// When to call [`think`](Self::think), unless more is heard first.
    pub fn next_thought(&self) -> Option<Duration> {
        self.next_thought
    }

    pub fn think(&mut self, now: Duration) -> Vec<Order> {
        if self.next_thought.is_none_or(|at| now < at) {
            return Vec::new();
        }
        self.next_thought = Some(now + THINKING);
        let is_proved = !stuck_ranks(&self.records, |record| record.is_confirmed).is_empty();
        let warning_time = self.warning_time();
        let is_overdue = warning_time.is_some_and(|at| at <= now);
        match self.deadline {
            None if is_proved || is_overdue => self.ask_everyone(now).into_iter().map(Order::Ask).collect(),
            None => self.follow_suspicions(now, warning_time),
            Some(deadline) if now < deadline && !self.has_all_answers() => Vec::new(),
            Some(_) => {
                self.deadline = None;
                // A rank that has not answered once more may have been stopped by a debugger.
                self.forget_silent_ranks();
                if !stuck_ranks(&self.records, |record| record.is_confirmed).is_empty() {
                    vec![Order::End(self.report_deadlock())]
                } else if let Some(patience) = self.patience.take_if(|_| is_overdue) {
                    vec![Order::Warn(self.report_suspicion(patience))]
                } else {
                    Vec::new()
                }
            }
        }
    }

    /// Surveys only ranks that would be deadlocked if they had no other threads, so that an ordinary wait
    /// never disturbs a JVM.
    fn follow_suspicions(&mut self, now: Duration, warning_time: Option<Duration>) -> Vec<Order> {
        let mut orders = Vec::new();
        self.next_thought = warning_time;
        for rank in stuck_ranks(&self.records, |_| true) {
            let dialogue = &mut self.dialogues[rank as usize];
            if dialogue.is_open {
                continue;
            } else if dialogue.next <= now {
                dialogue.is_open = true;
                orders.push(Order::Ask(rank));
            } else {
                let next = dialogue.next.max(now + THINKING);
                self.next_thought = Some(self.next_thought.map_or(next, |at| at.min(next)));
            }
        }
        orders
    }

    fn warning_time(&self) -> Option<Duration> {
        let is_blocked = |record: &Record| record.snapshot.as_ref().is_some_and(|it| !it.sleepers.is_empty());
        let mut present = self.records.iter().filter(|record| !record.has_left).peekable();
        let all_are_blocked = present.peek().is_some() && present.all(is_blocked);
        self.patience
            .filter(|_| all_are_blocked)
            .and_then(|patience| self.last_movement.checked_add(patience))
    }

    /// Prepares a [picture](Self::picture), and gives the ranks to ask.
    pub fn ask_everyone(&mut self, now: Duration) -> Vec<Rank> {
        self.deadline = Some(now + self.answering_time());
        let present = (0..self.records.len()).filter(|&rank| !self.records[rank].has_left);
        let unasked = present.filter(|&rank| !std::mem::replace(&mut self.dialogues[rank].is_open, true));
        unasked.map(|rank| rank as Rank).collect()
    }

    /// How long answers are worth waiting for.
    pub fn answering_time(&self) -> Duration {
        ANSWERING + ANSWERING_PER_RANK * self.records.len() as u32
    }

    pub fn has_all_answers(&self) -> bool {
        self.dialogues.iter().all(|dialogue| !dialogue.is_open)
    }

    fn forget_silent_ranks(&mut self) {
        for (record, _) in self.records.iter_mut().zip(&self.dialogues).filter(|(_, it)| it.is_open) {
            (record.survey, record.is_confirmed) = (None, false);
        }
    }

    /// Where each rank is, in indented lines that each start with a line break.
    pub fn picture(&mut self) -> String {
        self.forget_silent_ranks();
        let suspects = stuck_ranks(&self.records, |_| true);
        report::picture(&self.records) + &advice::advise(&self.records, &suspects, false)
    }

    fn report_deadlock(&self) -> String {
        let stuck = stuck_ranks(&self.records, Record::is_still);
        let (picture, advice) = (report::picture(&self.records), advice::advise(&self.records, &stuck, true));
        format!("deadlock: {} can never go on, so the job was ended{picture}{advice}", name_ranks(&stuck))
    }

    fn report_suspicion(&mut self, patience: Duration) -> String {
        format!(
            "warning: every rank has a blocked thread, and no message has moved for {} s. This may be a \
             deadlock, but some thread may yet send, so the job goes on{}",
            patience.as_secs_f64(),
            self.picture()
        )
    }

    /// For when all ranks have exited: a mistake that came to light only as they did.
    pub fn last_fault(&self) -> Option<String> {
        advice::last_fault(&self.records)
    }
}
