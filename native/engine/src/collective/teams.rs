//! Trees over the ranks, in which data crosses the network once for each host.

use rustc_hash::FxHashMap;

/// Ranks in rank order. The first is the leader.
pub(super) type Group = Vec<u32>;

/// The ranks of each host, ordered by their leaders.
pub(super) fn by_host(hosts: &[u32]) -> Vec<Group> {
    let (mut groups, mut index_of) = (Vec::<Group>::new(), FxHashMap::default());
    for (rank, host) in hosts.iter().enumerate() {
        let index = *index_of.entry(host).or_insert(groups.len());
        groups.resize(groups.len().max(index + 1), Group::new());
        groups[index].push(rank as u32);
    }
    groups
}

/// Neighbouring ranks on one host, for operations that must keep rank order.
pub(super) fn by_run(hosts: &[u32]) -> Vec<Group> {
    let ranks: Vec<u32> = (0..hosts.len() as u32).collect();
    ranks.chunk_by(|&a, &b| hosts[a as usize] == hosts[b as usize]).map(<[u32]>::to_vec).collect()
}

pub(super) fn group_of(groups: &[Group], rank: u32) -> usize {
    groups.iter().position(|group| group.contains(&rank)).expect("every rank is in a group")
}

/// Makes `root` the leader of its group, and that group the first.
pub(super) fn led_by(mut groups: Vec<Group>, root: u32) -> Vec<Group> {
    let index = group_of(&groups, root);
    groups.rotate_left(index);
    let position = groups[0].iter().position(|&rank| rank == root).unwrap_or(0);
    groups[0].rotate_left(position);
    groups
}

/// One rank's place in a tree whose top is a team of equals.
pub(super) struct Tree {
    /// The teams that this rank leads, from the leaves up, each with this rank first.
    pub led: Vec<Group>,
    /// Who this rank reports to. Without one, it is in the top team.
    pub parent: Option<u32>,
    pub top: Group,
}

/// How many ranks a team may have.
#[derive(Clone, Copy)]
pub(super) struct Fan {
    pub within_host: usize,
    pub between_hosts: usize,
    pub top: usize,
}

impl Tree {
    pub fn new(groups: &[Group], me: u32, fan: Fan) -> Self {
        let mut tree = Self { led: Vec::new(), parent: None, top: Group::new() };
        tree.top = if let [only] = groups {
            tree.narrow(only.clone(), me, fan.within_host, fan.top)
        } else {
            tree.narrow(groups[group_of(groups, me)].clone(), me, fan.within_host, 1);
            tree.narrow(groups.iter().map(|group| group[0]).collect(), me, fan.between_hosts, fan.top)
        };
        tree
    }

    /// Forms teams of neighbours, and then of their leaders, until few enough are left.
    fn narrow(&mut self, mut ranks: Group, me: u32, team_size: usize, left: usize) -> Group {
        while ranks.len() > left {
            match ranks.chunks(team_size).find(|team| team.len() > 1 && team.contains(&me)) {
                Some(team) if team[0] == me => self.led.push(team.to_vec()),
                Some(team) => self.parent = Some(team[0]),
                None => {}
            }
            ranks = ranks.into_iter().step_by(team_size).collect();
        }
        ranks
    }

    /// The ranks that report to this one, team by team, the farthest first.
    pub fn children(&self) -> impl Iterator<Item = Group> {
        self.led.iter().rev().map(|team| team[1..].to_vec())
    }
}
