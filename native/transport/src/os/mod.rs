//! The only code that differs by platform.

mod cache;
#[cfg(unix)]
mod unix;

pub use cache::*;
#[cfg(unix)]
pub use unix::*;
