//! The thread that tells the job's examiner when this rank stands still, and answers its questions.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use mpj_engine::diagnosis::{Finding, Snapshot, Survey, ThreadState};
use mpj_transport::control::{FromRank, ToRank};
use mpj_transport::os;

use crate::process::State;
use crate::{Process, joined};

const TICK: Duration = Duration::from_millis(250);

/// How long an ending process waits for the lock. A thread that the JVM has stopped may hold it for good.
pub(crate) const LAST_LOCKING: Duration = Duration::from_millis(100);

/// What the JVM knows about its threads. Neither method is called under the lock.
pub trait Threads: Send + Sync {
    /// The calling thread's id.
    fn current(&self) -> i64;

    /// Describes all threads, of which these are asleep in calls. Any thread may call it.
    fn survey(&self, asleep: &[i64]) -> Option<Survey>;
}

static THREADS: OnceLock<Box<dyn Threads>> = OnceLock::new();

/// Takes effect once. Without it no deadlock can be proved.
pub fn introduce_threads(threads: impl FnOnce() -> Box<dyn Threads>) {
    THREADS.get_or_init(threads);
}

/// A thread's id in the JVM, which it looks up the first time that it goes to sleep.
#[derive(Clone, Default)]
pub(crate) struct Identity(Arc<OnceLock<i64>>);

impl Identity {
    pub fn of_this_thread() -> Self {
        thread_local!(static IDENTITY: Identity = Identity::default());
        IDENTITY.try_with(Clone::clone).unwrap_or_default()
    }

    /// To be called outside the lock.
    pub fn look_up() {
        Self::of_this_thread().0.get_or_init(|| THREADS.get().map_or(0, |threads| threads.current()));
    }

    fn get(&self) -> i64 {
        self.0.get().copied().unwrap_or(0)
    }
}

/// While this stays the same, so does the snapshot.
#[derive(Clone, PartialEq)]
struct Stamp {
    activity: u64,
    departures: usize,
    asleep: Vec<i64>,
    none_is_awake: bool,
}

impl Stamp {
    fn of(state: &State) -> Self {
        let mut asleep: Vec<i64> = state.sleepers.iter().map(|sleeper| sleeper.identity.get()).collect();
        asleep.sort_unstable();
        Self {
            activity: state.engine.activity(),
            departures: state.engine.departed().count(),
            none_is_awake: state.waiting == asleep.len() && state.sleepers.iter().all(|it| !it.woken),
            asleep,
        }
    }
}

fn snapshot(state: &mut State) -> (Stamp, Box<Snapshot>) {
    let stamp = Stamp::of(state);
    let sleepers = state.sleepers.iter().map(|sleeper| (sleeper.identity.get(), &sleeper.waits[..]));
    let mut snapshot = Box::new(state.engine.snapshot(sleepers));
    if !stamp.none_is_awake {
        snapshot.unsettle();
    }
    (stamp, snapshot)
}

struct Monitor<'a> {
    process: &'a Process,
    /// At the last tick, if a thread was waiting.
    activity: Option<u64>,
    /// Of the snapshot that the examiner has.
    published: Option<Stamp>,
}

impl Monitor<'_> {
    fn tick(&mut self) -> Option<Finding> {
        // A rank that is busy with its lock is best left alone.
        let state = &self.process.state;
        let mut state = if self.published.is_some() { state.lock() } else { state.try_lock()? };
        let activity = (state.waiting > 0).then(|| state.engine.activity());
        if std::mem::replace(&mut self.activity, activity) != activity || activity.is_none() {
            return self.published.take().map(|_| Finding::Moved);
        }
        if state.sleepers.len() == 0 || self.published == Some(Stamp::of(&state)) {
            return None;
        }
        let (stamp, snapshot) = snapshot(&mut state);
        self.published = Some(stamp);
        Some(Finding::Quiet(snapshot))
    }

    fn answer(&mut self) -> Finding {
        let (stamp, mut snapshot) = snapshot(&mut self.process.state.lock());
        let may_be_waking = stamp.none_is_awake && os::is_another_thread_runnable();
        let mut survey = THREADS.get().and_then(|threads| threads.survey(&stamp.asleep));
        if let Some(survey) = &mut survey {
            survey.may_be_waking = may_be_waking && survey.fingerprint != 0;
        }
        let has_changed = Stamp::of(&self.process.state.lock()) != stamp;
        if has_changed {
            snapshot.unsettle();
        }
        self.activity = Some(stamp.activity);
        self.published = Some(Stamp { none_is_awake: stamp.none_is_awake && !has_changed, ..stamp });
        Finding::Answer(snapshot, survey)
    }

    fn serve(&mut self) -> io::Result<()> {
        loop {
            let finding = match self.process.link.receive(Some(TICK))? {
                Some(ToRank::Describe) => Some(self.answer()),
                None => self.tick(),
            };
            if let Some(finding) = finding {
                self.process.link.send(&FromRank::Finding(finding))?;
            }
        }
    }
}

pub(crate) fn run(process: &Process) {
    let _ = Monitor { process, activity: None, published: None }.serve();
    // The launcher is gone, and nobody would end this rank.
    os::exit_now(1)
}

/// Runs after the program's shutdown hooks, which may still call collectives and `Finalize`.
pub(crate) extern "C" fn take_leave() {
    let Some(process) = joined() else { return };
    let Some(mut state) = process.state.try_lock_for(LAST_LOCKING) else { return };
    if state.world.is_some() {
        let farewell = state.engine.farewell(false);
        drop(state);
        process.tell_examiner(Finding::Farewell(farewell.into()));
    }
}

/// For a mistake in a call that has returned: where the program has got to since. Call it outside the lock.
pub(crate) fn whereabouts() -> String {
    let threads = THREADS.get().and_then(|threads| threads.survey(&[])).unwrap_or_default().threads;
    let placed = threads.iter().filter(|thread| !thread.place.is_empty());
    let likeliest = placed.min_by_key(|it| (it.call.is_empty(), it.state != ThreadState::Free, it.id));
    likeliest.map_or_else(String::new, |thread| format!("found while {}: ", thread.whereabouts()))
}
