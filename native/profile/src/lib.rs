//! What `-profile` knows about a run. Each rank has a [`Recorder`], whose [`Part`]s the launcher gathers in
//! a [`Profile`]. Nothing here reads a clock: callers pass the time.
#![forbid(unsafe_code)]

mod gather;
mod part;
mod record;
mod table;
#[cfg(test)]
mod tests;
mod trace;

pub use gather::Profile;
pub use part::{Clock, Detail, Message, Nanos, Part, Site};
pub use record::{Recorder, Step};
pub use trace::SIGNATURE;

/// The most steps that a job's trace may hold. Each send among them needs a label of 22 bits.
pub const GREATEST_LIMIT: u32 = 4_000_000;
