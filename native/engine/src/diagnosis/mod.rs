//! Finding and explaining deadlocks.
//!
//! A rank whose threads sleep and on which nothing moves sends a [`Snapshot`] to the job's one
//! [`Examiner`]. If some ranks seem to wait only for each other, the examiner asks them about the rest
//! of their threads, twice, and then writes the report.

mod advice;
mod capture;
mod examiner;
mod proof;
mod report;
mod snapshot;
#[cfg(test)]
mod tests;

pub use examiner::{Examiner, Order};
pub use report::name_ranks;
pub use snapshot::{Farewell, Finding, Snapshot, Survey, Thread, ThreadState};
