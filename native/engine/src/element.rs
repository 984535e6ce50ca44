//! The basic datatypes.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a message consists of. The numbers are those of the Java side and of frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Element {
    Byte = 1,
    Char,
    Short,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Packed,
    Object,
}

impl Element {
    #[inline]
    pub fn from_code(code: u8) -> Option<Self> {
        use Element::*;
        let all = [Byte, Char, Short, Boolean, Int, Long, Float, Double, Packed, Object];
        all.get(usize::from(code).wrapping_sub(1)).copied()
    }

    /// Bytes of one element of the array that carries it. Objects are carried as bytes.
    #[inline]
    pub fn size(self) -> usize {
        1 << self.size_log2()
    }

    #[inline]
    pub fn size_log2(self) -> u32 {
        match self {
            Self::Byte | Self::Boolean | Self::Packed | Self::Object => 0,
            Self::Char | Self::Short => 1,
            Self::Int | Self::Float => 2,
            Self::Long | Self::Double => 3,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MPI.{}", format!("{self:?}").to_uppercase())
    }
}
