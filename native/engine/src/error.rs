//! What can go wrong, each with its fix. The Java side adds this rank, the call and the line.

use std::fmt;

use crate::collective::Signature;
use crate::{Element, Op, Rank};

pub type Result<T> = std::result::Result<T, Box<Error>>;

/// A rank of a communicator, which people also know by its world rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub rank: u32,
    pub world: Rank,
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {}", self.rank)?;
        if self.rank != self.world { write!(f, " (world rank {})", self.world) } else { Ok(()) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(
        "{sender} sent {count} {sent} with tag {tag}, but {receiver} receives {expected}. \
         Use the same datatype on both sides"
    )]
    WrongDatatype { sender: Member, receiver: Member, tag: i32, count: u32, sent: Element, expected: Element },

    #[error(
        "{sender} sent {count} {element} with tag {tag}, but the receive on {receiver} has room for {room}. \
         Pass a larger count and buffer, or learn the size first with Probe and Get_count"
    )]
    TooLong { sender: Member, receiver: Member, tag: i32, count: u32, element: Element, room: u32 },

    #[error("{}", .ours.describe_disagreement(*.us, .theirs, *.them))]
    CollectiveMismatch { us: Member, ours: Signature, them: Member, theirs: Signature },

    #[error(
        "{them} called {theirs}, and world rank {us} made no such call. \
         Every rank of a communicator must call the same collectives in the same order"
    )]
    CollectiveSkipped { us: Rank, them: Member, theirs: Signature },

    #[error(
        "this rank called {ours}, but world rank {them} has already left the job. \
         Every rank of a communicator must call the same collectives in the same order"
    )]
    CollectiveAbandoned { ours: Signature, them: Rank },

    #[error(
        "{op} is not defined for {element}. Use another datatype, or write an operation: new Op(function, commute)"
    )]
    UndefinedOp { op: Op, element: Element },

    #[error("this communicator has been freed, by Free or Finalize. Keep it until its last use")]
    StaleCommunicator,

    #[error(
        "this request is already finished or freed. Let only one thread finish a request, before Finalize"
    )]
    StaleRequest,

    #[error("there is no rank {rank} among the communicator's {size}. Use 0 to {}", .size - 1)]
    NoSuchRank { rank: i32, size: u32 },

    #[error("there is not enough memory to hold a message of {bytes} bytes. Send it in smaller parts")]
    OutOfMemory { bytes: u64 },

    #[error("world rank {from} sent a frame that makes no sense. Check that all ranks use the same mpj.jar")]
    BadFrame { from: Rank },

    /// An argument that the Java side should have refused.
    #[error("invalid {0}")]
    Invalid(&'static str),
}
