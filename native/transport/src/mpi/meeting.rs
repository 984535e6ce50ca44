//! What the ranks settle before the first frame: their version, their hosts, and the memory they share.

use std::collections::HashMap;
use std::env;

use bytemuck::{Pod, Zeroable};
use mpj_engine::Rank;

use super::JoinError;
use super::library::Library;
use crate::control::VERSION;
use crate::os::{self, SharedMemory, foreign};
use crate::shm::{MAX_RANKS, Segment};

/// Sends all frames through the library, also within a host.
const ONLY_VARIABLE: &str = "MPJ_MPI_ONLY";
/// As the launcher's `-strict`.
pub const STRICT_VARIABLE: &str = "MPJ_STRICT";

/// What each rank tells the others about itself.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Card {
    name: [u8; 64],
    machine: [u8; 32],
    container: [u64; 2],
    cores: [u64; 16],
    /// A launcher may pass variables to some hosts only, so one rank's word counts for all.
    is_strict: u32,
    is_mpi_only: u32,
}

pub struct Agreement {
    /// For each rank, the number of the memory that it shares.
    pub hosts: Vec<u32>,
    /// For each rank, the name of its host.
    pub names: Vec<String>,
    /// How many ranks may run on this rank's cores.
    pub crowd: u32,
    pub strict: bool,
    pub memory: SharedMemory,
}

pub fn meet(library: &mut Library, rank: Rank) -> Result<Agreement, JoinError> {
    // Every version begins with this exchange.
    let versions = library.allgather(padded::<32>(VERSION))?;
    if let Some(other) = versions.iter().position(|version| *version != versions[rank as usize]) {
        return Err(JoinError::Version { rank, other, theirs: unpadded(&versions[other]) });
    }
    let ours = Card {
        name: padded(&os::host_name()),
        machine: padded(&foreign::machine_id()),
        container: foreign::container_id(),
        cores: foreign::allowed_cores(),
        is_strict: switch(STRICT_VARIABLE)?.into(),
        is_mpi_only: switch(ONLY_VARIABLE)?.into(),
    };
    let cards = library.allgather(ours)?;
    let (leaders, memory) = share_memory(library, rank, choose_leaders(&cards))?;
    let competes = |card: &&Card| {
        card.machine == ours.machine && card.cores.iter().zip(ours.cores).any(|(a, b)| a & b != 0)
    };
    Ok(Agreement {
        hosts: numbered(&leaders),
        names: cards.iter().map(|card| unpadded(&card.name)).collect(),
        crowd: cards.iter().filter(competes).count() as u32,
        strict: cards.iter().any(|card| card.is_strict != 0),
        memory,
    })
}

/// For each rank, the first rank of those that it can share memory with.
fn choose_leaders(cards: &[Card]) -> Vec<Rank> {
    let most = if cards.iter().any(|card| card.is_mpi_only != 0) { 1 } else { MAX_RANKS };
    let mut groups = HashMap::new();
    let leaders = (0..).zip(cards).map(|(rank, card)| {
        let (leader, members) = groups.entry((card.name, card.machine, card.container)).or_insert((rank, 0));
        if *members == most {
            (*leader, *members) = (rank, 0);
        }
        *members += 1;
        *leader
    });
    leaders.collect()
}

/// Where the system keeps a rank from its leader's memory, each rank of that host leads itself.
fn share_memory(
    library: &mut Library,
    rank: Rank,
    mut leaders: Vec<Rank>,
) -> Result<(Vec<Rank>, SharedMemory), JoinError> {
    let followers = leaders.iter().filter(|&&leader| leader == rank).count() as u32;
    let own = Segment::create(followers.max(1))?;
    let offers = library.allgather(foreign::whereabouts(own.memory())?)?;
    let shared = foreign::share_memory(offers[leaders[rank as usize] as usize]);
    let failures = library.allgather(u8::from(shared.is_err()))?;
    let mut has_failed = vec![false; leaders.len()];
    for (&leader, failure) in leaders.iter().zip(failures) {
        has_failed[leader as usize] |= failure != 0;
    }
    let memory = if has_failed[leaders[rank as usize] as usize] {
        Segment::create(1)?.memory().duplicate()
    } else {
        shared
    };
    for (rank, leader) in (0..).zip(&mut leaders).filter(|(_, leader)| has_failed[**leader as usize]) {
        *leader = rank;
    }
    Ok((leaders, memory?))
}

/// Numbers the leaders from 0.
fn numbered(leaders: &[Rank]) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |leader| {
        let next = numbers.len() as u32;
        *numbers.entry(leader).or_insert(next)
    };
    leaders.iter().map(number).collect()
}

fn switch(variable: &'static str) -> Result<bool, JoinError> {
    let value = env::var_os(variable).unwrap_or_default().to_string_lossy().into_owned();
    match value.trim().to_lowercase().as_str() {
        "" | "0" | "false" | "no" => Ok(false),
        "1" | "true" | "yes" => Ok(true),
        _ => Err(JoinError::Setting { variable, value, wanted: "1 or 0" }),
    }
}

fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0))
}

fn unpadded(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(name: &str) -> Card {
        Card { name: padded(name), ..Card::zeroed() }
    }

    #[test]
    fn ranks_are_grouped_by_host_and_container() {
        let cards = [on("a"), on("b"), on("a"), Card { container: [1, 0], ..on("a") }, on("b")];
        assert_eq!(choose_leaders(&cards), [0, 1, 0, 3, 1]);
        assert_eq!(numbered(&choose_leaders(&cards)), [0, 1, 0, 2, 1]);
    }

    #[test]
    fn one_rank_can_turn_shared_memory_off_for_all() {
        assert_eq!(choose_leaders(&[on("a"), on("a"), Card { is_mpi_only: 1, ..on("b") }]), [0, 1, 2]);
    }

    #[test]
    fn a_host_with_more_ranks_than_a_segment_holds_gets_two() {
        let leaders = choose_leaders(&vec![on("a"); MAX_RANKS as usize + 2]);
        assert_eq!(leaders[MAX_RANKS as usize - 1..], [0, MAX_RANKS, MAX_RANKS]);
    }
}
