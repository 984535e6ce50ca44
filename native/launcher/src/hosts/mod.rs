//! Which hosts a job may use, and which ranks each of them runs.

mod file;
mod scheduler;

use std::collections::HashMap;
use std::env;
use std::net::{IpAddr, UdpSocket};
use std::ops::Range;
use std::path::Path;

use mpj_transport::{os, shm};

pub use self::scheduler::is_grid_engine;
use crate::options::{Device, Options};
use crate::{Refusal, refuse};

const MOST_RANKS: u32 = 65536;

/// Cuts a job on one machine into hosts of this many ranks, which talk over TCP on loopback.
const GROUPS_VARIABLE: &str = "MPJ_TCP_GROUPS_OF";

#[derive(Clone, Debug, PartialEq)]
pub struct Host {
    pub name: String,
    pub slots: u32,
}

/// The ranks that share memory on one host.
#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub host: String,
    /// The host is the launcher's own machine.
    pub is_here: bool,
    pub ranks: Range<u32>,
}

/// Tells how many ranks there are, and each host's share unless all ranks share this machine's memory.
pub fn place(options: &Options) -> Result<(u32, Vec<Share>), Refusal> {
    let hosts = merge(listed(options)?, &own_names());
    let ranks = options.ranks.unwrap_or_else(|| match &hosts[..] {
        [] | [(_, true)] => os::usable_cores().min(shm::MAX_RANKS as usize) as u32,
        _ => hosts.iter().fold(0, |sum, (host, _)| host.slots.saturating_add(sum)),
    });
    let mut shares = deal(hosts, ranks);
    let most_on_one = shares.iter().map(|share| share.ranks.len() as u32).max().unwrap_or(ranks);
    if most_on_one > shm::MAX_RANKS {
        refuse!("-np {ranks} is too many: one machine runs at most {} ranks", shm::MAX_RANKS);
    }
    if ranks > MOST_RANKS {
        refuse!("-np {ranks} is too many: a job has at most {MOST_RANKS} ranks");
    }
    if shares.iter().all(|share| share.is_here) {
        shares = groups_on_loopback(ranks)?;
    }
    Ok((ranks, shares))
}

/// Each host of a machines file, with no ranks.
pub fn to_check(machines_file: &Path) -> Result<Vec<Share>, Refusal> {
    let hosts = merge(file::read_machines(machines_file)?, &own_names());
    Ok(hosts.into_iter().map(|(host, is_here)| Share { host: host.name, is_here, ranks: 0..0 }).collect())
}

fn listed(options: &Options) -> Result<Vec<Host>, Refusal> {
    let default_file = Path::new("machines");
    match (options.device, &options.machines_file) {
        (Some(Device::Multicore), _) => Ok(Vec::new()),
        (_, Some(file)) => file::read_machines(file),
        (device, None) => match scheduler::allocation()? {
            Some(hosts) => Ok(hosts),
            None if device.is_some() && default_file.exists() => file::read_machines(default_file),
            None => Ok(Vec::new()),
        },
    }
}

fn own_names() -> Vec<String> {
    [os::host_name()].into_iter().chain(scheduler::own_name()).collect()
}

/// Adds up the slots of repeated hosts, and tells of each whether it is this machine.
fn merge(listed: Vec<Host>, own_names: &[String]) -> Vec<(Host, bool)> {
    let mut hosts: Vec<(Host, bool)> = Vec::new();
    let mut positions = HashMap::new();
    for host in listed {
        let is_here = own_names.iter().any(|own_name| is_local(&host.name, own_name));
        let position = *positions.entry((!is_here).then(|| host.name.to_lowercase())).or_insert(hosts.len());
        match hosts.get_mut(position) {
            Some((first, _)) => first.slots = first.slots.saturating_add(host.slots),
            None => hosts.push((host, is_here)),
        }
    }
    hosts
}

/// Fills the slots in order, again and again if ranks remain. Each host's ranks are consecutive.
fn deal(hosts: Vec<(Host, bool)>, ranks: u32) -> Vec<Share> {
    let slots: u64 = hosts.iter().map(|(host, _)| u64::from(host.slots)).sum();
    let rounds = u64::from(ranks).checked_div(slots).unwrap_or(0);
    let (mut rest, mut next) = (ranks - (rounds * slots) as u32, 0);
    let shares = hosts.into_iter().map(|(Host { name, slots }, is_here)| {
        let (first, extra) = (next, rest.min(slots));
        rest -= extra;
        next += rounds as u32 * slots + extra;
        Share { host: name, is_here, ranks: first..next }
    });
    shares.filter(|share| !share.ranks.is_empty()).collect()
}

fn groups_on_loopback(ranks: u32) -> Result<Vec<Share>, Refusal> {
    let setting = env::var_os(GROUPS_VARIABLE).unwrap_or_default();
    let size = match setting.to_string_lossy().trim() {
        "" => return Ok(Vec::new()),
        size => size.parse::<u32>().ok().filter(|&size| size > 0),
    };
    let Some(size) = size else {
        refuse!("{GROUPS_VARIABLE} is {setting:?}. Set it to a number of ranks, such as 1")
    };
    let share = |first: u32| Share {
        host: os::host_name(),
        is_here: true,
        ranks: first..ranks.min(first.saturating_add(size)),
    };
    Ok((0..ranks).step_by(size as usize).map(share).collect())
}

fn is_local(name: &str, own_name: &str) -> bool {
    if let Ok(address) = name.parse::<IpAddr>() {
        // Only an address of this machine can be bound. Nothing is sent.
        return address.is_loopback() || UdpSocket::bind((address, 0)).is_ok();
    }
    let (name, own_name) = (name.to_lowercase(), own_name.to_lowercase());
    let extends = |long: &str, short: &str| long.split('.').next() == Some(short);
    name == own_name || extends(&name, "localhost") || extends(&name, &own_name) || extends(&own_name, &name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dealt(machines: &str, ranks: u32) -> String {
        let hosts =
            merge(file::parse(&machines.replace(' ', "\n"), file::machine, "").unwrap(), &["me".into()]);
        let shares = deal(hosts, ranks).into_iter().map(|share| format!("{}={:?}", share.host, share.ranks));
        shares.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn slots_are_filled_in_order_and_then_again() {
        assert_eq!(dealt("a b c", 2), "a=0..1 b=1..2");
        assert_eq!(dealt("a b c", 7), "a=0..3 b=3..5 c=5..7");
        assert_eq!(dealt("a:4 b:2", 5), "a=0..4 b=4..5");
        assert_eq!(dealt("a:4 b:2", 12), "a=0..8 b=8..12");
        assert_eq!(dealt("a:4000000000 a:4000000000 b", 3), "a=0..3");
    }

    #[test]
    fn repeated_hosts_add_up() {
        assert_eq!(dealt("a me A localhost b a", 6), "a=0..3 me=3..5 b=5..6");
    }

    #[test]
    fn this_machine_has_several_names() {
        for name in ["localhost", "LOCALHOST.localdomain", "127.0.0.1", "::1", "node1", "Node1.lab"] {
            assert!(is_local(name, "node1.lab"), "{name}");
        }
        assert!(!is_local("node10", "node1.lab") && !is_local("node1.other", "node1.lab"));
    }
}
