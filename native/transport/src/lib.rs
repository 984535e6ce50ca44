//! Moves ordered frames between ranks.

pub mod control;
pub mod os;
pub mod shm;
