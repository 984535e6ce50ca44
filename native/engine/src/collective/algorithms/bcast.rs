//! Broadcast down a tree.
//!
//! One round for each level, and `n - 1` messages. A team on one host reads a single copy. The tree must
//! not depend on the count, which may be larger off the root.

use crate::collective::schedule::{Place, Schedule};
use crate::collective::teams::Tree;

/// The top of the tree must be the root alone.
pub fn tree(schedule: &mut Schedule, tree: &Tree) {
    let Some(parent) = tree.parent else { return pass_down(schedule, tree, Place::INPUT) };
    if tree.led.is_empty() {
        return schedule.receive(parent, Place::OUTPUT);
    }
    let message = schedule.receive_new(parent);
    pass_down(schedule, tree, message);
    schedule.copy(message, Place::OUTPUT);
}

pub fn pass_down(schedule: &mut Schedule, tree: &Tree, from: Place) {
    for team in tree.children() {
        schedule.send(from, team);
    }
}
