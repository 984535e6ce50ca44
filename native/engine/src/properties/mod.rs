//! The engine's pure parts against naive models, on inputs from a fixed seed.

mod layout;
mod matching;
mod reduce;

use proptest::test_runner::{Config, RngSeed};

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
