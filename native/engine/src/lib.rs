//! Every decision about messages, with no I/O, no clock and no JVM.
//!
//! An [`Engine`] is one rank. It never blocks: a call that may have to wait is a [`Task`], which its
//! thread advances until it is done, and which can say what it [waits](Wait) for.
#![forbid(unsafe_code)]

mod buffer;
pub mod collective;
mod communicator;
mod copy;
pub mod diagnosis;
mod element;
mod ending;
mod engine;
mod error;
mod flow;
mod frame;
mod handles;
mod heap;
mod inbound;
mod layout;
mod matching;
mod outbound;
mod pieces;
mod point_to_point;
#[cfg(test)]
mod properties;
mod reduce;
mod request;
mod transport;
mod wait;

pub use buffer::{Array, Buffer, Bytes};
pub use communicator::{Comm, World};
pub use copy::{Copier, copy, copy_few};
pub use element::Element;
pub use ending::Flush;
pub use engine::{Engine, Settings};
pub use error::{Error, Result};
pub use frame::Header;
pub use layout::Layout;
pub use pieces::{NextPiece, Piece};
pub use point_to_point::{Content, Envelope, Probe, Receive, Received, Selector, SendMode, SendTask, Status};
pub use reduce::Op;
pub use request::{AnyReady, Request};
pub use transport::{Frame, Load, PIECE_ALIGNMENT, Payload, Posted, Rank, SHORT_PAYLOAD, Transport};
pub use wait::{Task, Wait};
