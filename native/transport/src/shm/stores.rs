//! Whether a rank writes chunks for another through the caches or past them.
//!
//! Between cores that share a cache, ordinary stores are twice as fast as those that go straight to memory.
//! Between sockets, or the dies of one, they are five times slower, because each line is first fetched back
//! from the last reader. Ranks move, and a virtual machine hides where they are, so the writer times both.

use std::time::Instant;

use mpj_engine::Copier;

use crate::os;

/// One write in so many tries the other kind of store.
const TRIAL_EVERY: u32 = 96;

/// The kind in use is timed once in so many writes, as reading the clock is not free.
const TIMED_EVERY: u32 = 8;

/// Trials that the other kind must win in a row. One slow write may just have been interrupted.
const WINS: u8 = 3;

/// Streaming must be this many times faster for the writer, as it also slows the reader.
const MARGIN: f32 = 1.6;

#[derive(Clone, Default)]
pub struct Stores {
    streams: bool,
    writes: u32,
    /// Nanoseconds for each byte, of the last two timed writes of the kind in use.
    recent: [f32; 2],
    wins: u8,
}

impl Stores {
    /// Has `fill` write so many bytes with the copier that suits.
    #[inline]
    pub fn write(&mut self, bytes: usize, fill: impl FnOnce(Copier)) {
        self.writes = self.writes.wrapping_add(1);
        let is_trial = self.is_trial();
        let copier = if self.streams != is_trial { os::copy_past_caches } else { mpj_engine::copy };
        if !os::CAN_COPY_PAST_CACHES || !is_trial && !self.writes.is_multiple_of(TIMED_EVERY) {
            return fill(copier);
        }
        let began = Instant::now();
        fill(copier);
        self.note(is_trial, began.elapsed().as_nanos() as f32 / bytes as f32);
    }

    fn is_trial(&self) -> bool {
        os::CAN_COPY_PAST_CACHES && (self.wins > 0 || self.writes.is_multiple_of(TRIAL_EVERY))
    }

    fn note(&mut self, is_trial: bool, cost: f32) {
        if !is_trial {
            self.recent = [self.recent[1], cost];
            return;
        }
        let usual = self.recent[0].min(self.recent[1]);
        let has_won = if self.streams { cost < usual * MARGIN } else { cost * MARGIN < usual };
        self.wins = if has_won { self.wins + 1 } else { 0 };
        if self.wins == WINS {
            *self = Self { streams: !self.streams, writes: 0, recent: [cost; 2], wins: 0 };
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::{Stores, TRIAL_EVERY};

    /// The share of writes that stream, where each kind has this cost.
    fn streamed(stores: &mut Stores, cost: impl Fn(u32, bool) -> f32) -> f32 {
        let streams = (0..100 * TRIAL_EVERY).filter(|&write| {
            stores.writes += 1;
            let is_trial = stores.is_trial();
            let streams = stores.streams != is_trial;
            stores.note(is_trial, cost(write, streams));
            streams
        });
        streams.count() as f32 / (100 * TRIAL_EVERY) as f32
    }

    #[test]
    fn it_follows_a_reader_that_moves_away_and_back_and_ignores_interruptions() {
        let mut stores = Stores::default();
        let near = |write, streams| {
            if write % 19 == 0 {
                100.0
            } else if streams {
                2.0
            } else {
                1.0
            }
        };
        assert!(streamed(&mut stores, near) < 0.02);
        assert!(streamed(&mut stores, |_, streams| if streams { 2.0 } else { 10.0 }) > 0.97);
        assert!(streamed(&mut stores, near) < 0.04);
    }
}
