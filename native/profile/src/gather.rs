//! The records of all ranks, and how they line up in time.

use std::collections::HashMap;

use crate::part::{Clock, Content, Detail, Nanos, Part, Site, Slice, Totals, UNTRACED};

/// Clocks that drift apart may admit no perfect alignment, so the search for one is bounded.
const ALIGNING_ROUNDS: usize = 16;

#[derive(Debug)]
pub struct Profile {
    pub(crate) ranks: Vec<Record>,
    /// For each host, the least that the launcher's calendar was ahead of its own when a part arrived.
    lags: HashMap<String, i64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub clock: Clock,
    pub sites: Vec<Site>,
    pub lanes: Vec<String>,
    pub slices: Vec<Slice>,
    pub totals: Option<Totals>,
}

/// A message, as the ranks and slices of its send and its receive.
pub(crate) struct Arrow<'a> {
    pub from: (usize, &'a Slice),
    pub to: (usize, &'a Slice),
}

impl Arrow<'_> {
    /// How much later the message must arrive to come after the start of its send.
    pub fn earliness(&self, origins: &[i64]) -> i64 {
        (origins[self.from.0] + self.from.1.start as i64 + 1)
            - (origins[self.to.0] + self.to.1.last_moment() as i64)
    }
}

impl Slice {
    pub(crate) fn last_moment(&self) -> Nanos {
        self.end.saturating_sub(1).max(self.start)
    }
}

impl Profile {
    pub fn new(ranks: u32) -> Self {
        Self { ranks: vec![Record::default(); ranks as usize], lags: HashMap::new() }
    }

    /// `now` is on the launcher's calendar.
    pub fn hear(&mut self, rank: u32, Part(content): Part, now: Nanos) {
        let Some(record) = self.ranks.get_mut(rank as usize) else { return };
        match content {
            Content::Clock(clock, sent) => {
                let lag = now as i64 - (clock.origin + sent) as i64;
                self.lags
                    .entry(clock.host.clone())
                    .and_modify(|least| *least = lag.min(*least))
                    .or_insert(lag);
                record.clock = clock;
            }
            Content::Sites(sites) => record.sites.extend(sites),
            Content::Lanes(lanes) => record.lanes.extend(lanes),
            Content::Slices(slices) => record.slices.extend(slices),
            Content::Totals(totals) => record.totals = Some(totals),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.reports().next().is_none()
    }

    /// How many slices a rank had room for, if that was too few.
    pub fn cut_after(&self) -> Option<usize> {
        let cut = self.reports().filter(|(_, _, totals)| totals.cut.is_some());
        cut.map(|(_, record, _)| record.slices.len()).max()
    }

    /// The ranks that have been heard from.
    pub(crate) fn reports(&self) -> impl Iterator<Item = (usize, &Record, &Totals)> {
        self.ranks
            .iter()
            .enumerate()
            .filter_map(|(rank, record)| Some((rank, record, record.totals.as_ref()?)))
    }

    pub(crate) fn arrows(&self) -> Vec<Arrow<'_>> {
        let slices =
            || self.reports().flat_map(|(rank, record, _)| record.slices.iter().map(move |it| (rank, it)));
        let sends = slices().filter_map(|from| match from.1.detail {
            Detail::Sent(message) if message.label != UNTRACED => Some((message.label, from)),
            _ => None,
        });
        let sends: HashMap<_, _> = sends.collect();
        let arrows = slices().filter_map(|to| match to.1.detail {
            Detail::Received(message) => Some(Arrow { from: *sends.get(&message.label)?, to }),
            _ => None,
        });
        arrows.collect()
    }

    /// When each rank's clock starts, with the first at 0. Hosts are lined up by when their parts arrived,
    /// and then ranks are moved until no message arrives before it is sent.
    pub(crate) fn origins(&self, arrows: &[Arrow<'_>]) -> Vec<i64> {
        let origin = |clock: &Clock| clock.origin as i64 + self.lags.get(&clock.host).unwrap_or(&0);
        let mut origins: Vec<i64> = self.ranks.iter().map(|record| origin(&record.clock)).collect();
        for _ in 0..ALIGNING_ROUNDS {
            let before = origins.clone();
            for arrow in arrows {
                origins[arrow.to.0] += arrow.earliness(&origins).max(0);
            }
            if origins == before {
                break;
            }
        }
        let first = self.reports().map(|(rank, ..)| origins[rank]).min().unwrap_or(0);
        origins.iter().map(|origin| origin - first).collect()
    }
}
