//! One thread's turn at the engine, and how it waits there.

use std::ops::{Deref, DerefMut};
use std::{hint, thread};

use mpj_engine::{Result, Task};
use mpj_transport::shm::Ticket;
use parking_lot::MutexGuard;

use crate::idle::{Idle, Pause, SPINS_PER_LINGER};
use crate::monitor::{self, Identity};
use crate::process::State;
use crate::{Engine, Process, Transport};

/// Holds the lock, except while it waits. Dropping it tells other threads what has changed.
pub struct Call<'a> {
    process: &'a Process,
    pub(crate) state: MutexGuard<'a, State>,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub(crate) fn new(process: &'a Process) -> Self {
        Self { process, state: process.state.lock() }
    }

    /// Advances a task to its end.
    #[inline(always)]
    pub fn run<K: Task<Transport>>(&mut self, task: &mut K) -> Result<K::Output> {
        let mut waiter = Waiter::new(self);
        loop {
            let before = waiter.call.activity();
            if let Some(result) = task.advance(waiter.call) {
                return result;
            }
            waiter.pause(before, task);
        }
    }

    /// Runs a task to its end if `block`, and otherwise only while things move.
    #[inline]
    pub fn run_or_attempt<K: Task<Transport>>(
        &mut self,
        task: &mut K,
        block: bool,
    ) -> Result<Option<K::Output>> {
        if block {
            return self.run(task).map(Some);
        }
        let result = self.attempt(task).transpose();
        if self.process.crowded && matches!(result, Ok(None)) {
            // A loop around `Test` would otherwise keep the awaited rank off the core for a time slice.
            self.tell_others();
            MutexGuard::unlocked(&mut self.state, thread::yield_now);
        }
        result
    }

    #[inline(always)]
    pub(crate) fn tell_others(&mut self) {
        let State { engine, sleepers, .. } = &mut *self.state;
        if sleepers.len() > 0 {
            sleepers.wake_satisfied(engine, self.process.bells.frames());
        }
        if engine.fatal().is_some() {
            self.abort();
        }
    }

    #[cold]
    fn abort(&mut self) {
        let message = self.fatal().map(ToString::to_string).unwrap_or_default();
        MutexGuard::unlocked(&mut self.state, || self.process.abort(1, monitor::whereabouts() + &message))
    }

    /// Sees to it that frames and chores are looked after once this thread has left.
    #[inline(never)]
    fn hand_over(&mut self) {
        self.tell_others();
        let (State { engine, waiting, sleepers, background, .. }, bells) =
            (&mut *self.state, &self.process.bells);
        if *waiting > sleepers.len() {
            return;
        }
        sleepers.ensure_poller(bells.frames());
        if engine.has_chores() && *waiting == 0 {
            background.summon(engine.activity(), bells);
        } else if engine.has_chores() && background.is_news(engine.activity()) {
            sleepers.stir_poller(bells.frames());
        }
    }
}

impl Drop for Call<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.state.waiting > 0 || self.has_chores() || self.fatal().is_some() {
            self.hand_over();
        }
    }
}

impl Deref for Call<'_> {
    type Target = Engine;

    #[inline]
    fn deref(&self) -> &Engine {
        &self.state.engine
    }
}

impl DerefMut for Call<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Engine {
        &mut self.state.engine
    }
}

/// Counts its thread as waiting, also if a panic unwinds through it.
struct Waiter<'c, 'a> {
    call: &'c mut Call<'a>,
    idle: Idle,
    /// The bell is armed, so the thread may sleep if one more look finds nothing.
    ticket: Option<Ticket>,
}

impl<'c, 'a> Waiter<'c, 'a> {
    #[inline(always)]
    fn new(call: &'c mut Call<'a>) -> Self {
        call.state.waiting += 1;
        Self { call, idle: Idle::default(), ticket: None }
    }

    /// Follows an advance that did not finish the task. `before` is the activity before it.
    #[inline(never)]
    fn pause<K: Task<Transport>>(&mut self, before: u64, task: &K) {
        let call = &mut *self.call;
        call.do_chores();
        call.tell_others();
        if call.activity() != before {
            (self.idle, self.ticket) = (Idle::default(), None);
            return MutexGuard::bump(&mut call.state);
        }
        let is_alone = call.state.waiting - call.state.sleepers.len() == 1;
        let lingers = call.transport().is_local();
        let spins = if lingers { SPINS_PER_LINGER } else { 1 };
        match self.idle.next(is_alone && !call.process.crowded, spins, &call.state.pace) {
            Pause::Spin if lingers => call.let_linger(true),
            Pause::Spin => hint::spin_loop(),
            Pause::Yield(began) => {
                MutexGuard::unlocked(&mut call.state, thread::yield_now);
                // Among crowded ranks, sleepers overtake those that yield, which would then all learn to sleep.
                if !call.process.crowded {
                    call.state.pace.after_yield(began);
                }
            }
            Pause::Sleep => self.sleep(task),
        }
    }

    #[cold]
    fn sleep<K: Task<Transport>>(&mut self, task: &K) {
        let bells = self.call.process.bells;
        let State { engine, sleepers, .. } = &mut *self.call.state;
        let mut waits = Vec::new();
        task.waits(engine, &mut waits);
        let polls = !sleepers.has_poller();
        let ticket = self.ticket.take();
        if !polls {
            engine.before_sleep(&waits);
        } else if ticket.is_none() {
            self.ticket = Some(bells.frames().arm());
            return engine.before_sleep(waits.iter().chain(sleepers.waits()));
        }
        let id = sleepers.add_current(waits, polls);
        MutexGuard::unlocked(&mut self.call.state, || {
            Identity::look_up();
            match ticket {
                Some(ticket) if polls => bells.sleep_until_frame(ticket),
                _ => thread::park(),
            }
        });
        self.call.state.sleepers.remove(id);
    }
}

impl Drop for Waiter<'_, '_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.call.state.waiting -= 1;
        self.call.let_linger(false);
    }
}
