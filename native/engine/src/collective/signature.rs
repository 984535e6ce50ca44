//! What the ranks in a collective must agree on.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::Member;
use crate::{Element, Header, Op};

/// The numbers are those of the Java side and of frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Barrier = 1,
    Bcast,
    Gather,
    Gatherv,
    Scatter,
    Scatterv,
    Allgather,
    Allgatherv,
    Alltoall,
    Alltoallv,
    Reduce,
    Allreduce,
    ReduceScatter,
    Scan,
    Exscan,
    /// The allgather behind `Split`, `clone` and their kin.
    NewCommunicator,
    /// A barrier from which ranks that have left are excused.
    Finalize,
}

impl Kind {
    #[rustfmt::skip]
    pub const ALL: [Self; 17] = [
        Self::Barrier, Self::Bcast, Self::Gather, Self::Gatherv, Self::Scatter, Self::Scatterv,
        Self::Allgather, Self::Allgatherv, Self::Alltoall, Self::Alltoallv, Self::Reduce, Self::Allreduce,
        Self::ReduceScatter, Self::Scan, Self::Exscan, Self::NewCommunicator, Self::Finalize,
    ];

    #[inline]
    pub fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code).wrapping_sub(1)).copied()
    }

    #[inline]
    pub fn has_root(self) -> bool {
        matches!(
            self,
            Self::Bcast | Self::Gather | Self::Gatherv | Self::Scatter | Self::Scatterv | Self::Reduce
        )
    }

    #[inline]
    pub fn reduces(self) -> bool {
        matches!(self, Self::Reduce | Self::Allreduce | Self::ReduceScatter | Self::Scan | Self::Exscan)
    }

    /// Whether the send side has a block for each rank.
    #[inline]
    pub fn sends_to_each(self) -> bool {
        matches!(
            self,
            Self::Scatter | Self::Scatterv | Self::Alltoall | Self::Alltoallv | Self::ReduceScatter
        )
    }

    /// Whether the receive side has a block for each rank.
    #[inline]
    pub fn receives_from_each(self) -> bool {
        use Kind::*;
        matches!(self, Gather | Gatherv | Allgather | Allgatherv | Alltoall | Alltoallv | NewCommunicator)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ReduceScatter => f.write_str("Reduce_scatter"),
            Self::NewCommunicator => f.write_str("Split, Create, clone or the like"),
            _ => write!(f, "{self:?}"),
        }
    }
}

/// One rank's view of a collective, or of one block of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub kind: Kind,
    /// 0 where there is none.
    pub root: u32,
    pub op: Option<Op>,
    pub element: Option<Element>,
    pub count: u32,
}

impl Signature {
    pub(crate) fn of(header: &Header) -> Self {
        let kind = Kind::from_code(header.call).unwrap_or(Kind::Barrier);
        Self {
            kind,
            root: header.root,
            op: Op::from_code(header.op),
            element: header.element(),
            count: header.count,
        }
    }

    /// Whether the two can be parts of one collective, leaving their data aside.
    pub fn is_same_call(&self, other: &Self) -> bool {
        (self.kind, self.root, self.op) == (other.kind, other.root, other.op)
    }

    /// The same, and in a reduction all ranks pass the same data, on which the algorithm depends.
    #[inline]
    pub(crate) fn agrees_with(&self, other: &Self) -> bool {
        let whole_reduction = self.op.is_some() && self.kind != Kind::ReduceScatter;
        let data_differs = self.count != other.count || self.element != other.element && self.count != 0;
        self.is_same_call(other) && !(whole_reduction && data_differs)
    }

    pub(crate) fn arguments(&self) -> Vec<String> {
        let data = self.element.filter(|_| self.kind != Kind::NewCommunicator);
        let arguments = [
            data.map(|element| format!("{} {element}", self.count)),
            self.op.map(|op| op.to_string()),
            self.kind.has_root().then(|| format!("root {}", self.root)),
        ];
        arguments.into_iter().flatten().collect()
    }

    pub(crate) fn describe_disagreement(&self, us: Member, theirs: &Self, them: Member) -> String {
        let fix = if self.kind != theirs.kind {
            "Every rank of a communicator must call the same collectives in the same order"
        } else if self.root != theirs.root {
            "Pass the same root on every rank"
        } else if self.op != theirs.op {
            "Pass the same operation on every rank"
        } else if self.element != theirs.element {
            "Use the same datatype on both sides"
        } else {
            "The count that one side sends must be the count that the other expects"
        };
        if us == them {
            format!("{us} sends itself {theirs}, but receives {self}. {fix}")
        } else {
            format!("the ranks disagree: {us} called {self}, but {them} called {theirs}. {fix}")
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = self.arguments();
        if arguments.is_empty() {
            self.kind.fmt(f)
        } else {
            write!(f, "{}({})", self.kind, arguments.join(", "))
        }
    }
}
