//! The threads that sleep in a call. One of them, the poller, sleeps until a frame arrives. The others
//! are parked until whoever holds the lock sees that their wait is over.

use std::thread::{self, Thread, ThreadId};

use mpj_engine::Wait;
use mpj_transport::shm::Bell;

use crate::Engine;
use crate::monitor::Identity;

pub(crate) struct Sleeper {
    pub thread: Thread,
    pub identity: Identity,
    pub waits: Vec<Wait>,
    polls: bool,
    pub woken: bool,
}

impl Sleeper {
    fn wake(&mut self, frames: &Bell) {
        self.woken = true;
        if self.polls { frames.ring() } else { self.thread.unpark() }
    }
}

#[derive(Default)]
pub(crate) struct Sleepers(Vec<Sleeper>);

impl Sleepers {
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Sleeper> {
        self.0.iter()
    }

    pub fn has_poller(&self) -> bool {
        self.0.iter().any(|sleeper| sleeper.polls)
    }

    pub fn waits(&self) -> impl Iterator<Item = &Wait> {
        self.0.iter().flat_map(|sleeper| &sleeper.waits)
    }

    pub fn add_current(&mut self, waits: Vec<Wait>, polls: bool) -> ThreadId {
        let thread = thread::current();
        let id = thread.id();
        self.0.push(Sleeper { thread, identity: Identity::of_this_thread(), waits, polls, woken: false });
        id
    }

    pub fn remove(&mut self, id: ThreadId) {
        self.0.retain(|sleeper| sleeper.thread.id() != id);
    }

    #[inline]
    pub fn wake_satisfied(&mut self, engine: &mut Engine, frames: &Bell) {
        for sleeper in self.0.iter_mut().filter(|sleeper| !sleeper.woken) {
            if sleeper.waits.iter().any(|wait| engine.is_met(wait)) {
                sleeper.wake(frames);
            }
        }
    }

    /// For when no thread is awake in a call: someone must watch for frames.
    pub fn ensure_poller(&mut self, frames: &Bell) {
        if !self.0.iter().any(|sleeper| sleeper.polls || sleeper.woken)
            && let Some(heir) = self.0.first_mut()
        {
            heir.wake(frames);
        }
    }

    /// Makes the poller look at new chores.
    pub fn stir_poller(&mut self, frames: &Bell) {
        if let Some(poller) = self.0.iter_mut().find(|sleeper| sleeper.polls && !sleeper.woken) {
            poller.wake(frames);
        }
    }
}
