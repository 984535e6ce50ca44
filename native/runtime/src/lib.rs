//! One rank: joining a job, the lock around its engine, waiting, and progress in the background.

mod background;
mod call;
mod idle;
mod join;
mod monitor;
mod process;
mod profile;
mod sleepers;
mod system_mpi;

pub use call::Call;
pub use join::{JoinError, join, joined};
pub use monitor::{Threads, introduce_threads};
pub use mpj_transport::os::{at_exit, exit_now, host_name};
pub use process::Process;
pub use system_mpi::take_switchboard;

/// The engine over the transport that this build uses.
pub type Engine = mpj_engine::Engine<Transport>;

pub type Transport = mpj_transport::router::Router;
