//! The only code that differs by platform.

mod futex;
mod memory;

pub use futex::{sleep_while, wake_all};
pub use memory::SharedMemory;
