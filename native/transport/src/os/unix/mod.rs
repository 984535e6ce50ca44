//! Linux and macOS.

mod files;
pub mod foreign;
mod futex;
mod inherit;
mod machine;
mod memory;
mod process;
mod readiness;
mod signals;
mod streams;
mod threads;

pub use files::{append_to, file_mode};
pub use futex::{sleep_while, wake_all};
pub use inherit::{Inheritable, claim};
pub use machine::{exit_now, host_name, platform, prefetch_for_writing, raise_open_file_limit, usable_cores};
pub use memory::SharedMemory;
pub use process::{
    ProcessGroup, allow_non_ascii, killed_by, status_from_number, status_to_number, suspend_self,
    word_from_bytes,
};
pub use readiness::Readiness;
pub use signals::{CaughtSignals, Signal};
pub use streams::{
    Channel, drain_pipe, output_streams_are_one, read_terminal, unbuffered, wait_readable, write_fully,
};
pub use threads::{at_exit, is_another_thread_runnable};
