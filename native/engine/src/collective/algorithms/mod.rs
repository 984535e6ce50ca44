//! The algorithms, each a pure function from a rank's situation to its schedule.
//!
//! Costs are for `n` ranks and blocks of `m` bytes.

pub(super) mod allgather;
pub(super) mod allreduce;
pub(super) mod alltoall;
pub(super) mod bcast;
pub(super) mod gather;
pub(super) mod reduce;
pub(super) mod reduce_scatter;
pub(super) mod scan;
pub(super) mod scatter;

/// The ranks but `me`, starting after it, so that not all turn to the same rank first.
fn others_after(me: u32, size: u32) -> impl DoubleEndedIterator<Item = u32> {
    (1..size).map(move |distance| (me + distance) % size)
}

fn without(ranks: &[u32], me: u32) -> impl Iterator<Item = u32> {
    ranks.iter().copied().filter(move |&rank| rank != me)
}
