//! How a thread passes the time when nothing moves: it spins, then yields, then sleeps.
//!
//! How long a yield takes tells who else wants this core. If another waiting rank does, spinning only
//! delays it. If a computation does, each yield costs a whole time slice, whereas the scheduler lets a
//! sleeper back in as soon as it is woken.

use std::time::{Duration, Instant};

/// A few microseconds, in which most short messages arrive.
const SPINS: u32 = 100;

/// How many of them it takes to [linger](mpj_engine::Transport::linger) on one host.
pub(crate) const SPINS_PER_LINGER: u32 = 10;

/// Long enough for every rank of a crowded host to get a turn, as waking a sleeper costs more.
const YIELDING: Duration = Duration::from_micros(200);

/// A yield that takes longer than this ran another thread.
const SWITCH: Duration = Duration::from_nanos(1200);

/// A yield that takes longer than this ran a computation.
const TIME_SLICE: Duration = Duration::from_micros(1000);

/// At most this many lost time slices' worth of time pass before yielding is tried again.
const LONGEST_SHUN: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pause {
    Spin,
    /// With the time at which it began.
    Yield(Instant),
    Sleep,
}

/// What the rank has learnt from its yields.
#[derive(Default)]
pub(crate) struct Pace {
    core_is_shared: bool,
    shun_yields_until: Option<Instant>,
    /// Doubles with each time slice that is lost, and drops with each yield that loses none.
    shun: u32,
}

impl Pace {
    pub fn after_yield(&mut self, began: Instant) {
        let now = Instant::now();
        let took = now - began;
        self.core_is_shared = took > SWITCH && took < TIME_SLICE;
        if took < TIME_SLICE {
            self.shun = self.shun.saturating_sub(1);
        } else {
            self.shun_yields_until = Some(now + took.min(4 * TIME_SLICE) * self.shun);
            self.shun = (2 * self.shun + 4).min(LONGEST_SHUN);
        }
    }
}

/// One stretch in which nothing moves.
#[derive(Default)]
pub(crate) struct Idle {
    spins: u32,
    yielding_since: Option<Instant>,
}

impl Idle {
    #[inline]
    pub fn next(&mut self, may_spin: bool, spins: u32, pace: &Pace) -> Pause {
        if may_spin && !pace.core_is_shared && self.spins < SPINS {
            self.spins += spins;
            return Pause::Spin;
        }
        let now = Instant::now();
        let is_shunned = pace.shun_yields_until.is_some_and(|until| now < until);
        if is_shunned || now - *self.yielding_since.get_or_insert(now) >= YIELDING {
            Pause::Sleep
        } else {
            Pause::Yield(now)
        }
    }
}
