//! Scatter, straight to the root's host and in one bundle to each other host.
//!
//! One round on one host and two on several, with `n - 1` messages.

use super::without;
use crate::collective::schedule::{Place, Schedule};
use crate::collective::teams::{Group, group_of};

/// The root must lead the first host.
pub fn by_host(schedule: &mut Schedule, hosts: &[Group], me: u32) {
    let (root, mine) = (hosts[0][0], &hosts[group_of(hosts, me)]);
    if me == root {
        for host in &hosts[1..] {
            let message = match host[..] {
                [alone] => Place::input(alone),
                _ => schedule.wrap(host.iter().copied().map(Place::input).collect()),
            };
            schedule.send(message, [host[0]]);
        }
        for rank in without(mine, me) {
            schedule.send(Place::input(rank), [rank]);
        }
        schedule.copy(Place::input(me), Place::OUTPUT);
    } else if me != mine[0] {
        schedule.receive(mine[0], Place::OUTPUT);
    } else if mine.len() == 1 {
        schedule.receive(root, Place::OUTPUT);
    } else {
        let bundle = schedule.receive_new(root);
        let blocks: Vec<Place> =
            mine.iter().map(|&rank| if rank == me { Place::OUTPUT } else { schedule.scratch() }).collect();
        schedule.unwrap(bundle, blocks.clone());
        for (&rank, &block) in mine.iter().zip(&blocks).skip(1) {
            schedule.send(block, [rank]);
        }
    }
}
