//! Reduce. Both algorithms first combine up a tree, with one round for each level below the top team.

use super::reduce_scatter::fold_parts;
use crate::collective::schedule::{Place, Schedule};
use crate::collective::teams::Tree;

/// Combines the teams that this rank leads and reports to its parent. Returns what this rank holds.
pub fn fold_up(schedule: &mut Schedule, tree: &Tree, me: u32, mut mine: Place) -> Place {
    for team in &tree.led {
        let sum = if mine == Place::NOTHING { mine } else { schedule.scratch() };
        schedule.fold(team.iter().copied(), me, mine, sum);
        mine = sum;
    }
    schedule.send(mine, tree.parent);
    mine
}

/// One more round, in which the root combines `m` bytes from each of the top team.
pub fn at_root(schedule: &mut Schedule, tree: &Tree, me: u32, root: u32) {
    let mine = fold_up(schedule, tree, me, Place::INPUT);
    if me == root {
        schedule.fold(tree.top.iter().copied(), me, mine, Place::OUTPUT);
    } else if tree.parent.is_none() {
        schedule.send(mine, [root]);
    }
}

/// Two more rounds, in which the top team shares the work: each combines `m` bytes in all. For built-in
/// operations only.
pub fn in_parts(schedule: &mut Schedule, tree: &Tree, me: u32, root: u32) {
    let mine = fold_up(schedule, tree, me, Place::INPUT);
    let output = |index| Place::OUTPUT.part(index, tree.top.len());
    if let Some(index) = tree.top.iter().position(|&rank| rank == me) {
        let sum = if me == root { output(index) } else { schedule.scratch() };
        fold_parts(schedule, &tree.top, index, |part| mine.part(part, tree.top.len()), sum);
        schedule.send(sum, Some(root).filter(|&root| root != me));
    }
    if me == root {
        for (index, &rank) in tree.top.iter().enumerate().filter(|&(_, &rank)| rank != me) {
            schedule.receive(rank, output(index));
        }
    }
}
