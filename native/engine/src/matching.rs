//! Queues that find the oldest matching message or receive, in a time that does not grow with their
//! length.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use slab::Slab;

use crate::Header;
use crate::handles::Key;

/// Up to this many entries, scanning is faster than hashing.
const SCAN_LIMIT: usize = 96;

/// What a receive asks for, where `None` is a wildcard; or, without wildcards, what a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub(crate) context: u64,
    pub(crate) source: Option<u32>,
    pub(crate) tag: Option<i32>,
}

impl Pattern {
    #[inline]
    pub(crate) fn of(header: &Header) -> Self {
        Self { context: header.context, source: Some(header.source), tag: Some(header.tag) }
    }

    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.context == other.context
            && self.source.zip(other.source).is_none_or(|(ours, theirs)| ours == theirs)
            && self.tag.zip(other.tag).is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// This pattern, and then the ones with more wildcards.
    fn forms(self) -> [Self; 4] {
        let any_source = Self { source: None, ..self };
        [self, any_source, Self { tag: None, ..self }, Self { tag: None, ..any_source }]
    }
}

/// Messages are filed under all four forms, so a receive looks in one list.
pub(crate) type Messages = Queue<4>;
/// Receives are filed as they are, so a message looks in four lists.
pub(crate) type Receives = Queue<1>;

#[derive(Default)]
pub(crate) struct Queue<const FILED: usize> {
    /// The newest entries. Everything in `nodes` is older.
    recent: VecDeque<(Pattern, Key)>,
    nodes: Slab<Node<FILED>>,
    /// The first and last node filed under each pattern.
    lists: FxHashMap<Pattern, (u32, u32)>,
    filed_ever: u64,
}

struct Node<const FILED: usize> {
    pattern: Pattern,
    key: Key,
    age: u64,
    links: [Link; FILED],
}

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
}

const END: u32 = u32::MAX;

enum Spot {
    Recent(usize),
    Filed(u32),
}

impl<const FILED: usize> Queue<FILED> {
    #[inline(always)]
    pub fn push(&mut self, pattern: Pattern, key: Key) {
        if self.recent.len() == SCAN_LIMIT {
            self.file_oldest();
        }
        self.recent.push_back((pattern, key));
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.recent.is_empty() && self.nodes.is_empty()
    }

    #[inline(always)]
    pub fn find(&self, query: &Pattern) -> Option<Key> {
        self.locate(query).map(|spot| self.key_at(&spot))
    }

    #[inline(always)]
    fn key_at(&self, spot: &Spot) -> Key {
        match *spot {
            Spot::Recent(index) => self.recent[index].1,
            Spot::Filed(node) => self.nodes[node as usize].key,
        }
    }

    #[inline(always)]
    pub fn take(&mut self, query: &Pattern) -> Option<Key> {
        let spot = self.locate(query)?;
        self.remove_at(spot)
    }

    /// Takes the oldest match only if it is this one.
    #[inline(always)]
    pub fn take_if_next(&mut self, query: &Pattern, key: Key) -> bool {
        self.locate(query)
            .filter(|spot| self.key_at(spot) == key)
            .and_then(|spot| self.remove_at(spot))
            .is_some()
    }

    /// Removes the entry that was pushed with exactly these arguments, if it is still here.
    pub fn remove(&mut self, pattern: &Pattern, key: Key) -> bool {
        // From both ends, so that cancelling many receives is as quick backwards as forwards.
        let inwards = |&(first, last): &(u32, u32)| {
            let link = |node: u32| self.nodes[node as usize].links[0];
            Some((link(first).next, link(last).previous)).filter(|&(next, _)| next != END)
        };
        let spot = (self.recent.iter().position(|entry| entry.1 == key).map(Spot::Recent)).or_else(|| {
            std::iter::successors(self.lists.get(pattern).copied(), inwards)
                .flat_map(<[u32; 2]>::from)
                .find(|&node| self.nodes[node as usize].key == key)
                .map(Spot::Filed)
        });
        spot.and_then(|spot| self.remove_at(spot)).is_some()
    }

    /// All entries, oldest first.
    pub fn entries(&self) -> Vec<(Pattern, Key)> {
        let mut filed: Vec<_> = self.nodes.iter().map(|(_, node)| node).collect();
        filed.sort_unstable_by_key(|node| node.age);
        filed.into_iter().map(|node| (node.pattern, node.key)).chain(self.recent.iter().copied()).collect()
    }

    #[inline(always)]
    fn locate(&self, query: &Pattern) -> Option<Spot> {
        if self.nodes.is_empty() && self.recent.front()?.0.meets(query) {
            Some(Spot::Recent(0))
        } else {
            self.search(&{ *query })
        }
    }

    #[inline(never)]
    fn search(&self, query: &Pattern) -> Option<Spot> {
        let filed = if self.nodes.is_empty() { None } else { self.oldest_filed(query) };
        filed
            .map(Spot::Filed)
            .or_else(|| self.recent.iter().position(|entry| entry.0.meets(query)).map(Spot::Recent))
    }

    fn oldest_filed(&self, query: &Pattern) -> Option<u32> {
        let forms = query.forms();
        let firsts = forms[..4 / FILED].iter().filter_map(|form| Some(self.lists.get(form)?.0));
        firsts.min_by_key(|&node| self.nodes[node as usize].age)
    }

    fn file_oldest(&mut self) {
        let Some((pattern, key)) = self.recent.pop_front() else { return };
        let node = self.nodes.vacant_key() as u32;
        let mut links = [Link { previous: END, next: END }; FILED];
        for (form, link) in links.iter_mut().enumerate() {
            match self.lists.entry(pattern.forms()[form]) {
                Entry::Vacant(list) => _ = list.insert((node, node)),
                Entry::Occupied(mut list) => {
                    link.previous = std::mem::replace(&mut list.get_mut().1, node);
                    self.nodes[link.previous as usize].links[form].next = node;
                }
            }
        }
        self.filed_ever += 1;
        self.nodes.insert(Node { pattern, key, age: self.filed_ever, links });
    }

    #[inline(always)]
    fn remove_at(&mut self, spot: Spot) -> Option<Key> {
        match spot {
            Spot::Recent(0) => self.recent.pop_front().map(|entry| entry.1),
            Spot::Recent(index) => self.recent.remove(index).map(|entry| entry.1),
            Spot::Filed(node) => Some(self.unfile(node)),
        }
    }

    fn unfile(&mut self, node: u32) -> Key {
        let Node { pattern, key, links, .. } = self.nodes.remove(node as usize);
        for (form, Link { previous, next }) in links.into_iter().enumerate() {
            let Entry::Occupied(mut list) = self.lists.entry(pattern.forms()[form]) else { continue };
            match previous {
                END => list.get_mut().0 = next,
                _ => self.nodes[previous as usize].links[form].next = next,
            }
            match next {
                END => list.get_mut().1 = previous,
                _ => self.nodes[next as usize].links[form].previous = previous,
            }
            if list.get().0 == END {
                list.remove();
            }
        }
        key
    }
}
