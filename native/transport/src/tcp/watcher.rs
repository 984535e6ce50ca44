//! The thread that watches the sockets while no call does. It moves no bytes: it only wakes a thread
//! that will.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::time::Duration;

use super::spawn;
use crate::os::{self, LocalSocket, Readiness};
use crate::shm::Bells;

/// A program that has not looked at the sockets for this long is busy.
const GRACE: Duration = Duration::from_millis(2);

/// Calls are looking after the sockets, and waking for each packet would only slow them.
const STANDING_BY: u8 = 0;
/// Nothing is left to do until a socket is ready.
const WATCHING: u8 = 1;
/// The same, and a thread sleeps until then.
const WATCHING_FOR_SLEEPER: u8 = 2;

pub(super) struct Watcher {
    pub sockets: Readiness,
    mode: AtomicU8,
    was_polled: AtomicBool,
    bells: Bells,
    /// A byte here makes the thread look at `mode` again.
    interruption: LocalSocket,
}

impl Watcher {
    pub fn start(bells: Bells) -> io::Result<Arc<Self>> {
        let (interruption, interruptions) = LocalSocket::pair()?;
        interruption.set_nonblocking(true)?;
        let (sockets, mode, was_polled) = (Readiness::new()?, WATCHING.into(), false.into());
        let watcher = Arc::new(Self { sockets, mode, was_polled, bells, interruption });
        let runner = watcher.clone();
        spawn("mpj-watcher", move || {
            loop {
                // Waiting fails only while the kernel is short of memory.
                let _ = runner.watch_once(&interruptions);
            }
        })?;
        Ok(watcher)
    }

    #[inline]
    pub fn note_poll(&self) {
        self.was_polled.store(true, Ordering::Relaxed);
    }

    /// A call has moved bytes. That may end a sleeper's wait, or leave frames that no socket shows.
    #[inline]
    pub fn note_progress(&self) {
        if self.mode.load(Ordering::SeqCst) != STANDING_BY {
            self.stand_by();
            self.interrupt();
        }
    }

    pub fn watch_for_sleeper(&self) {
        if self.mode.swap(WATCHING_FOR_SLEEPER, Ordering::SeqCst) == STANDING_BY {
            self.interrupt();
        }
    }

    fn stand_by(&self) {
        if self.mode.swap(STANDING_BY, Ordering::SeqCst) == WATCHING_FOR_SLEEPER {
            self.bells.frames().ring();
        }
    }

    fn interrupt(&self) {
        // It fails only if interruptions are waiting already.
        let _ = (&self.interruption).write(&[0]);
    }

    fn watch_once(&self, mut interruptions: &LocalSocket) -> io::Result<()> {
        let is_interrupted;
        if self.mode.load(Ordering::SeqCst) == STANDING_BY {
            self.was_polled.store(false, Ordering::Relaxed);
            is_interrupted = os::wait_readable(interruptions, Some(GRACE))?;
            if !is_interrupted
                && !self.was_polled.load(Ordering::Relaxed)
                && self
                    .mode
                    .compare_exchange(STANDING_BY, WATCHING, Ordering::SeqCst, Ordering::SeqCst)
                    .is_ok()
            {
                self.bells.ask_attention();
            }
        } else {
            let is_ready;
            [is_ready, is_interrupted] = self.sockets.wait(interruptions)?;
            if is_ready {
                self.stand_by();
            }
        }
        if is_interrupted {
            return interruptions.read(&mut [0; 64]).map(drop);
        }
        Ok(())
    }
}
