//! Sleeping on a word of shared memory where the system cannot wake a sleeper, who must look again and again.

use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

const SHORTEST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(10);
/// A nap is this fraction of the sleep so far, which bounds the share of time that napping adds.
const NAPS_PER_SLEEP: u32 = 8;

/// Sleeps while `word` holds `expected`, for at most `limit`.
pub fn sleep_while(word: &AtomicU32, expected: u32, limit: Option<Duration>) {
    let began = Instant::now();
    while word.load(Ordering::Acquire) == expected {
        let slept = began.elapsed();
        let Some(left) = limit.unwrap_or(Duration::MAX).checked_sub(slept) else { return };
        thread::sleep((slept / NAPS_PER_SLEEP).clamp(SHORTEST_NAP, LONGEST_NAP).min(left));
    }
}

/// The word has changed, which is all that a sleeper needs.
pub fn wake_all(_: &AtomicU32) {}
