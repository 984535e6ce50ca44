//! All-to-all.
//!
//! One round and `n²` messages. Every pair has its own data, so each byte is sent once.

use super::others_after;
use crate::collective::schedule::{Place, Schedule};

/// A rank copies a short block of its own while it would wait anyway, and a long one last, so that the
/// other ranks' blocks are read while they are still in a cache.
pub fn direct(schedule: &mut Schedule, me: u32, size: u32, long: bool) {
    for rank in others_after(me, size) {
        schedule.send(Place::input(rank), [rank]);
    }
    if !long {
        schedule.copy(Place::input(me), Place::output(me));
    }
    for rank in others_after(me, size).rev() {
        schedule.receive(rank, Place::output(rank));
    }
    if long {
        schedule.copy(Place::input(me), Place::output(me));
    }
}
