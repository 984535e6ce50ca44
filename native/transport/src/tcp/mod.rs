//! Frames between hosts, over one TCP connection for each pair of ranks that talk.
//!
//! The launcher opens every rank's listener and writes the [`Roster`] before any rank starts. Helper
//! threads make connections (`switchboard`) and watch them while no call does (`watcher`). All reading
//! and writing is done by the calls themselves (`network`, `connection`).

mod buffers;
mod connection;
pub mod door;
mod network;
mod roster;
mod switchboard;
mod watcher;

use std::{io, thread};

pub use network::Network;
pub use roster::{Directory, Host, Roster};

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).stack_size(256 << 10).spawn(work).map(drop)
}
