//! Allreduce and barrier: up a tree, across its top team of `t` ranks, and down again.
//!
//! Each level below the top costs two rounds. Every result is computed from the same operands in the
//! same order, so all ranks get the same bits.

use super::bcast::pass_down;
use super::reduce::fold_up;
use super::reduce_scatter::fold_parts;
use super::without;
use crate::collective::schedule::{Place, Schedule};
use crate::collective::teams::Tree;

/// One round at the top, with `t²` messages, in which each member combines `t·m` bytes.
pub fn whole(schedule: &mut Schedule, tree: &Tree, me: u32) {
    exchange(schedule, tree, me, Place::INPUT, Place::OUTPUT);
}

/// The same without data.
pub fn barrier(schedule: &mut Schedule, tree: &Tree, me: u32) {
    exchange(schedule, tree, me, Place::NOTHING, Place::NOTHING);
}

fn exchange(schedule: &mut Schedule, tree: &Tree, me: u32, input: Place, output: Place) {
    let mine = fold_up(schedule, tree, me, input);
    if let Some(parent) = tree.parent {
        schedule.receive(parent, output);
    } else {
        schedule.send(mine, without(&tree.top, me));
        schedule.fold(tree.top.iter().copied(), me, mine, output);
    }
    pass_down(schedule, tree, output);
}

/// Two rounds at the top, with `2t²` messages, in which each member combines `m` bytes. For built-in
/// operations only.
pub fn in_parts(schedule: &mut Schedule, tree: &Tree, me: u32) {
    let mine = fold_up(schedule, tree, me, Place::INPUT);
    let output = |index| Place::OUTPUT.part(index, tree.top.len());
    if let Some(parent) = tree.parent {
        schedule.receive(parent, Place::OUTPUT);
    } else if let Some(index) = tree.top.iter().position(|&rank| rank == me) {
        fold_parts(schedule, &tree.top, index, |part| mine.part(part, tree.top.len()), output(index));
        schedule.send(output(index), without(&tree.top, me));
        for (index, &rank) in tree.top.iter().enumerate().filter(|&(_, &rank)| rank != me) {
            schedule.receive(rank, output(index));
        }
    }
    pass_down(schedule, tree, Place::OUTPUT);
}
