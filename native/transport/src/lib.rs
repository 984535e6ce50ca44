//! Moves ordered frames between ranks.

pub mod os;
