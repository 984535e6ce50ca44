//! Moves ordered frames between ranks.

pub mod control;
#[cfg(not(loom))]
pub mod mpi;
pub mod os;
pub mod remote;
#[cfg(not(loom))]
pub mod router;
pub mod shm;
#[cfg(not(loom))]
pub mod tcp;
