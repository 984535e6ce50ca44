//! The only code that differs by platform. `unix` and `windows` offer the same names.

mod cache;
mod common;
#[cfg(test)]
mod tests;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use cache::*;
pub use common::{library_file, library_folders, platform, usable_cores};
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
