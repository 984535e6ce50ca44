//! Waking threads of another process, at the cost of one load while nobody sleeps.

use std::time::Duration;

use super::sync::{AtomicU32, Ordering, fence, sleep_while, wake_all};

/// The low bit says that someone may be asleep, and the rest counts the rings.
///
/// A sleeper arms the bell, looks once more for what it awaits, and then sleeps. A waker provides
/// the thing and then rings. The fences make sure that at least one of the two sees the other.
#[derive(Default)]
#[repr(transparent)]
pub struct Bell(AtomicU32);

/// Proof of arming: a sleep with it ends at any later ring.
#[derive(Clone, Copy, Debug)]
pub struct Ticket(u32);

const ARMED: u32 = 1;

impl Bell {
    pub fn arm(&self) -> Ticket {
        let ticket = Ticket(self.0.fetch_or(ARMED, Ordering::SeqCst) | ARMED);
        fence(Ordering::SeqCst);
        ticket
    }

    /// May return early for no reason.
    pub fn sleep(&self, ticket: Ticket, limit: Option<Duration>) {
        sleep_while(&self.0, ticket.0, limit);
    }

    #[inline]
    pub fn ring(&self) {
        fence(Ordering::SeqCst);
        self.ring_unfenced();
    }

    /// For a waker that has already made a `SeqCst` change which the sleeper looks at.
    #[inline]
    pub fn ring_unfenced(&self) {
        let word = self.0.load(Ordering::SeqCst);
        if word & ARMED != 0 {
            self.wake(word);
        }
    }

    #[cold]
    fn wake(&self, word: u32) {
        // Of several wakers only one pays for the system call.
        if self.0.compare_exchange(word, word.wrapping_add(1), Ordering::SeqCst, Ordering::Relaxed).is_ok() {
            wake_all(&self.0);
        }
    }
}
