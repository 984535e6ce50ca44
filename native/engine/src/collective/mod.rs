//! Collectives: each algorithm writes a schedule, and one executor runs them all.

mod algorithms;
mod call;
mod executor;
mod history;
mod in_place;
mod running;
pub mod schedule;
mod selection;
mod short;
mod signature;
mod stages;
mod store;
mod teams;

pub use call::{Block, Blocks, Call, Side};
pub use executor::Surprises;
pub(crate) use history::History;
pub(crate) use running::Collectives;
pub use running::{Blocking, Progress};
pub(crate) use selection::Plans;
pub use selection::{Shape, schedule};
pub use signature::{Kind, Signature};
