//! Reduce-scatter.
//!
//! One round and `n²` messages. Every rank sends and combines each of its bytes once.

use super::others_after;
use crate::collective::schedule::{Place, Schedule};

pub fn direct(schedule: &mut Schedule, me: u32, size: u32) {
    let everyone: Vec<u32> = (0..size).collect();
    fold_parts(schedule, &everyone, me as usize, |block| Place::input(block as u32), Place::OUTPUT);
}

/// Sends each member of a team its part, and combines everyone's part for the member at `index`.
pub fn fold_parts(
    schedule: &mut Schedule,
    team: &[u32],
    index: usize,
    part: impl Fn(usize) -> Place,
    into: Place,
) {
    for other in others_after(index as u32, team.len() as u32) {
        schedule.send(part(other as usize), [team[other as usize]]);
    }
    schedule.fold(team.iter().copied(), team[index], part(index), into);
}
