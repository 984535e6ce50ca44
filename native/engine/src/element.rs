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
        Some(match code {
            1 => Byte,
            2 => Char,
            3 => Short,
            4 => Boolean,
            5 => Int,
            6 => Long,
            7 => Float,
            8 => Double,
            9 => Packed,
            10 => Object,
            _ => return None,
        })
    }

    /// Bytes of one element of the array that carries it. Objects are carried as bytes.
    #[inline]
    pub fn size(self) -> usize {
        1 << self.size_log2()
    }

    #[inline]
    pub fn size_log2(self) -> u32 {
        // Two bits for each, in a number: a table in memory would be one more load in every call.
        const fn at(element: Element, log2: u32) -> u32 {
            log2 << (2 * element as u32)
        }
        use Element::*;
        const SIZES: u32 =
            at(Char, 1) | at(Short, 1) | at(Int, 2) | at(Float, 2) | at(Long, 3) | at(Double, 3);
        SIZES >> (2 * self as u32) & 3
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MPI.{}", format!("{self:?}").to_uppercase())
    }
}
