//! How a thread passes the time when nothing moves: it spins, then yields, then sleeps.

use std::time::{Duration, Instant};

/// About five microseconds, in which most short messages arrive.
const SPINS: u32 = 200;

/// Long enough for every rank of a crowded host to get a turn, as waking a sleeper costs more.
const YIELDING: Duration = Duration::from_micros(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pause {
    Spin,
    Yield,
    Sleep,
}

#[derive(Default)]
pub(crate) struct Idle {
    spins: u32,
    yielding_since: Option<Instant>,
}

impl Idle {
    #[inline]
    pub fn next(&mut self, may_spin: bool) -> Pause {
        if may_spin && self.spins < SPINS {
            self.spins += 1;
            return Pause::Spin;
        }
        let now = Instant::now();
        if now - *self.yielding_since.get_or_insert(now) < YIELDING { Pause::Yield } else { Pause::Sleep }
    }
}
