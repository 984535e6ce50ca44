//! One rank's account of its time.

use std::collections::HashMap;

use crate::part::{Content, Cost, Detail, Nanos, Part, Shares, Site, Slice, Totals, UNTRACED};

/// Polls at one site that follow each other this closely share a slice.
const POLL_GAP: Nanos = 20_000;

/// Together these keep a part far below the size that a control message may have.
const ITEMS_PER_PART: usize = 4096;
const LONGEST_NAME: usize = 200;

/// A stay in the native library that has begun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    site: u32,
    /// None once the trace is full.
    lane: Option<u32>,
    start: Nanos,
}

#[derive(Debug, Default)]
pub struct Recorder {
    rank: u32,
    ranks: u32,
    /// This rank's share of the trace.
    room: usize,
    /// Between `Init` and the end of `Finalize`.
    is_running: bool,
    /// Up to here the time is in `shares`.
    accounted: Nanos,
    shares: Shares,
    open: Vec<Step>,
    site_ids: HashMap<Site, u32>,
    costs: Vec<Cost>,
    lane_ids: HashMap<i64, u32>,
    /// For each lane, where its last slice is in `new_slices`.
    last_slices: Vec<Option<usize>>,
    labels_used: u32,
    slices_used: usize,
    cut: Option<Nanos>,
    // What the launcher does not have yet.
    new_sites: Vec<Site>,
    new_lanes: Vec<String>,
    new_slices: Vec<Slice>,
}

impl Recorder {
    /// `limit` is the number of slices in the trace of the whole job.
    pub fn new(rank: u32, ranks: u32, limit: u32) -> Self {
        let room = (limit.min(crate::GREATEST_LIMIT) / ranks) as usize;
        Self { rank, ranks, room, ..Self::default() }
    }

    pub fn set_running(&mut self, is_running: bool, now: Nanos) {
        self.account(now, false);
        self.is_running = is_running;
    }

    pub fn site_id(&mut self, site: Site) -> u32 {
        *self.site_ids.entry(site).or_insert_with_key(|site| {
            self.new_sites.push(Site { call: shorten(&site.call), place: shorten(&site.place) });
            self.costs.push(Cost::default());
            self.costs.len() as u32 - 1
        })
    }

    /// Whether [`Self::name_thread`] should come before this thread's next step.
    pub fn wants_name(&self, thread: i64) -> bool {
        self.has_room() && !self.lane_ids.contains_key(&thread)
    }

    pub fn name_thread(&mut self, thread: i64, name: &str) {
        self.lane_ids.entry(thread).or_insert_with(|| {
            self.new_lanes.push(shorten(name));
            self.last_slices.push(None);
            self.last_slices.len() as u32 - 1
        });
    }

    /// For the next message that this rank sends. Never 0.
    pub fn label(&mut self) -> u32 {
        if !self.has_room() || self.labels_used as usize >= self.room {
            return UNTRACED;
        }
        self.labels_used += 1;
        (self.labels_used - 1) * self.ranks + self.rank + 1
    }

    pub fn count_call(&mut self, site: u32) {
        self.costs[site as usize].calls += 1;
    }

    /// Sets aside a stretch in which the calling thread worked for the profile.
    pub fn note_overhead(&mut self, from: Nanos, to: Nanos) {
        self.account(from, false);
        self.account(to, true);
    }

    pub fn begin(&mut self, site: u32, thread: i64, now: Nanos) -> Step {
        self.account(now, false);
        let step = Step { site, lane: self.lane_ids.get(&thread).copied(), start: now };
        self.open.push(step);
        step
    }

    pub fn end(&mut self, step: Step, detail: Detail, now: Nanos) {
        self.account(now, false);
        if let Some(index) = self.open.iter().rposition(|open| *open == step) {
            self.open.swap_remove(index);
        }
        self.costs[step.site as usize].time += now - step.start;
        if !step.slice(now, detail).is_some_and(|slice| self.extend_polls(&slice) || self.keep(slice)) {
            self.cut.get_or_insert(step.start);
        }
    }

    /// Gives what is new since the last time, and the totals, in which open steps count up to now.
    pub fn take_parts(&mut self, bytes_sent: Vec<u64>, now: Nanos) -> Vec<Part> {
        self.account(now, false);
        let mut costs = self.costs.clone();
        for step in &self.open {
            costs[step.site as usize].time += now - step.start;
        }
        let unfinished = self.open.iter().filter_map(|step| step.slice(now, Detail::Unfinished)).collect();
        let totals = Totals { shares: self.shares, costs, bytes_sent, unfinished, cut: self.cut };
        self.last_slices.fill(None);
        // The totals go ahead of the bulk, in case the rank is killed on the way.
        let mut parts = split(&mut self.new_sites, Content::Sites);
        parts.extend(split(&mut self.new_lanes, Content::Lanes));
        parts.push(Part(Content::Totals(totals)));
        parts.extend(split(&mut self.new_slices, Content::Slices));
        parts
    }

    fn has_room(&self) -> bool {
        self.slices_used < self.room
    }

    fn keep(&mut self, slice: Slice) -> bool {
        let has_room = self.has_room();
        if has_room {
            self.last_slices[slice.lane as usize] = Some(self.new_slices.len());
            self.new_slices.push(slice);
            self.slices_used += 1;
        }
        has_room
    }

    fn extend_polls(&mut self, slice: &Slice) -> bool {
        let Some(index) = self.last_slices[slice.lane as usize] else { return false };
        let last = &mut self.new_slices[index];
        let (Detail::Polls(earlier), Detail::Polls(more)) = (last.detail, slice.detail) else { return false };
        let is_close = self.cut.is_none() && last.site == slice.site && slice.start <= last.end + POLL_GAP;
        if is_close {
            (last.end, last.detail) = (slice.end, Detail::Polls(earlier + more));
        }
        is_close
    }

    /// A rank waits while any of its threads does. Threads may report their times out of order.
    fn account(&mut self, now: Nanos, is_overhead: bool) {
        let passed = now.saturating_sub(self.accounted);
        self.accounted += passed;
        match (self.is_running, self.open.is_empty(), is_overhead) {
            (false, ..) => {}
            (true, false, _) => self.shares.waiting += passed,
            (true, true, true) => self.shares.profiling += passed,
            (true, true, false) => self.shares.computing += passed,
        }
    }
}

impl Step {
    fn slice(&self, end: Nanos, detail: Detail) -> Option<Slice> {
        Some(Slice { site: self.site, lane: self.lane?, start: self.start, end, detail })
    }
}

fn shorten(name: &str) -> String {
    name.chars().take(LONGEST_NAME).collect()
}

fn split<T: Clone>(items: &mut Vec<T>, content: fn(Vec<T>) -> Content) -> Vec<Part> {
    std::mem::take(items).chunks(ITEMS_PER_PART).map(|chunk| Part(content(chunk.to_vec()))).collect()
}
