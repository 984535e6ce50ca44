//! What a rank tells the launcher.

use serde::{Deserialize, Serialize};

/// A duration, or a time since the start of a rank's [`Clock`].
pub type Nanos = u64;

/// The label of a message that the sender's trace has no room for.
pub(crate) const UNTRACED: u32 = (1 << 22) - 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    /// Ranks with the same name share a calendar clock.
    pub host: String,
    /// When the rank's times start, on that calendar.
    pub origin: Nanos,
}

/// An API call at one line of the program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub call: String,
    pub place: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The same at both ends, and unique in the job.
    pub label: u32,
    /// A rank in the communicator.
    pub peer: i32,
    pub tag: i32,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Detail {
    #[default]
    Nothing,
    Sent(Message),
    Received(Message),
    /// So many tests or probes, in quick succession.
    Polls(u64),
    /// The call had not returned when the rank ended.
    Unfinished,
}

/// One stay in the native library. An API call makes one, or a few.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Slice {
    pub site: u32,
    pub lane: u32,
    pub start: Nanos,
    pub end: Nanos,
    pub detail: Detail,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub calls: u64,
    pub time: Nanos,
}

/// A rank's time from `Init` to the end of `Finalize`, in three shares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shares {
    pub computing: Nanos,
    pub waiting: Nanos,
    pub profiling: Nanos,
}

impl Shares {
    pub fn total(&self) -> Nanos {
        self.computing + self.waiting + self.profiling
    }
}

/// Everything about a rank that stays exact however long it runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub shares: Shares,
    /// For each site.
    pub costs: Vec<Cost>,
    /// For each rank.
    pub bytes_sent: Vec<u64>,
    pub unfinished: Vec<Slice>,
    /// When the trace became full.
    pub cut: Option<Nanos>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part(pub(crate) Content);

/// Lists go on where the last part of their kind ended. Totals replace the earlier ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Content {
    /// With the rank's time as it was sent.
    Clock(Clock, Nanos),
    Sites(Vec<Site>),
    /// The names of threads.
    Lanes(Vec<String>),
    Slices(Vec<Slice>),
    Totals(Totals),
}

impl Part {
    /// Lets the launcher compare clocks. The sooner it arrives after `now`, the better.
    pub fn clock(clock: Clock, now: Nanos) -> Self {
        Self(Content::Clock(clock, now))
    }
}
