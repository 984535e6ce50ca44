//! Gather, straight from the root's host and in one bundle from each other host.
//!
//! One round on one host and two on several, with `n - 1` messages.

use super::without;
use crate::collective::schedule::{Place, Schedule};
use crate::collective::teams::{Group, group_of};

/// The root must lead the first host.
pub fn by_host(schedule: &mut Schedule, hosts: &[Group], me: u32) {
    let (root, host) = (hosts[0][0], group_of(hosts, me));
    if me == root {
        schedule.copy(Place::INPUT, Place::output(me));
        for rank in without(&hosts[0], me) {
            schedule.receive(rank, Place::output(rank));
        }
        for host in &hosts[1..] {
            if let [alone] = host[..] {
                schedule.receive(alone, Place::output(alone));
            } else {
                let bundle = schedule.receive_new(host[0]);
                schedule.unwrap(bundle, host.iter().copied().map(Place::output).collect());
            }
        }
    } else if hosts[host].len() == 1 {
        schedule.send(Place::INPUT, [root]);
    } else if let Some(bundle) = bundle_at_leader(schedule, &hosts[host], me) {
        schedule.send(bundle, [root]);
    }
}

/// Brings a group's blocks to its leader, which gets them as one bundle.
pub fn bundle_at_leader(schedule: &mut Schedule, group: &[u32], me: u32) -> Option<Place> {
    if me != group[0] {
        schedule.send(Place::INPUT, [group[0]]);
        return None;
    }
    let blocks = group
        .iter()
        .map(|&rank| if rank == me { Place::INPUT } else { schedule.receive_new(rank) })
        .collect();
    Some(schedule.wrap(blocks))
}
