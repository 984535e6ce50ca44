//! The only code that differs by platform.

#[cfg(unix)]
mod unix;

#[cfg(unix)]
pub use unix::*;
