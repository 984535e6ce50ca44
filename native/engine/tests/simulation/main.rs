//! Whole jobs on one thread, over a simulated transport. Every run follows from its seed.
//!
//! `MPJ_SIMULATION_SECONDS` makes each seeded test go on with fresh seeds for that long.

mod collectives;
mod costs;
mod fuzz;
mod job;
mod messages;
mod mismatches;
mod model;
mod network;
mod process;
mod progress;

use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

/// Runs a test for the first `count` seeds, and names the seed that fails.
fn for_seeds(count: u64, test: impl Fn(u64)) {
    struct Culprit(u64);
    impl Drop for Culprit {
        fn drop(&mut self) {
            if thread::panicking() {
                eprintln!("repeat this with MPJ_SIMULATION_SEED={}", self.0);
            }
        }
    }
    let run = |seed| {
        let _culprit = Culprit(seed);
        test(seed);
    };
    let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    if let Some(seed) = number("MPJ_SIMULATION_SEED") {
        return run(seed);
    }
    (0..count).for_each(run);
    let end = Instant::now() + Duration::from_secs(number("MPJ_SIMULATION_SECONDS").unwrap_or(0));
    let fresh = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros() as u64;
    (fresh..).take_while(|_| Instant::now() < end).for_each(run);
}
