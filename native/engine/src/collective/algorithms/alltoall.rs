//! All-to-all.
//!
//! One round and `n²` messages. Every pair has its own data, so each byte is sent once.

use super::others_after;
use crate::collective::schedule::{Place, Schedule};

pub fn direct(schedule: &mut Schedule, me: u32, size: u32) {
    for rank in others_after(me, size) {
        schedule.send(Place::input(rank), [rank]);
    }
    schedule.copy(Place::input(me), Place::output(me));
    for rank in others_after(me, size).rev() {
        schedule.receive(rank, Place::output(rank));
    }
}
