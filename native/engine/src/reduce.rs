//! The built-in reduction operations.
//!
//! Each gives the same bits whichever way round its two operands come, NaNs and signed zeros
//! included, so ranks that meet the operands in different roles still agree.

use std::fmt;

use bytemuck::{Pod, bytes_of, pod_read_unaligned};
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use crate::Element;

/// The numbers are those of the Java side and of frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Max = 1,
    Min,
    Sum,
    Prod,
    Land,
    Band,
    Lor,
    Bor,
    Lxor,
    Bxor,
    MaxLoc,
    MinLoc,
    /// Applied by the caller.
    User,
}

/// Sets the first argument to the second combined with the third. Without a second, the first stands
/// in for it. All are equally long, and need not be aligned.
pub(crate) type Kernel = fn(&mut [u8], Option<&[u8]>, &[u8]);

macro_rules! kernel {
    ($type:ty, $combine:expr) => {
        Some((|out, left, right| apply::<$type, _>(out, left, right, $combine)) as Kernel)
    };
}

impl Op {
    #[inline]
    pub fn from_code(code: u8) -> Option<Self> {
        use Op::*;
        static ALL: [Op; 13] = [Max, Min, Sum, Prod, Land, Band, Lor, Bor, Lxor, Bxor, MaxLoc, MinLoc, User];
        ALL.get(usize::from(code).wrapping_sub(1)).copied()
    }

    #[inline]
    pub(crate) fn kernel(self, element: Element) -> Option<Kernel> {
        match element {
            Element::Byte => self.arithmetic::<i8>().or_else(|| self.bitwise::<i8>()),
            Element::Char => self.arithmetic::<u16>().or_else(|| self.bitwise::<i16>()),
            Element::Short => self.arithmetic::<i16>().or_else(|| self.bitwise::<i16>()),
            Element::Int => self.arithmetic::<i32>().or_else(|| self.bitwise::<i32>()),
            Element::Long => self.arithmetic::<i64>().or_else(|| self.bitwise::<i64>()),
            Element::Boolean => self.bitwise::<i8>(),
            Element::Float => self.arithmetic::<f32>(),
            Element::Double => self.arithmetic::<f64>(),
            Element::Packed | Element::Object => None,
        }
    }

    fn arithmetic<N: Number>(self) -> Option<Kernel> {
        match self {
            Self::Max => kernel!(N, N::larger),
            Self::Min => kernel!(N, N::smaller),
            Self::Sum => kernel!(N, N::plus),
            Self::Prod => kernel!(N, N::times),
            Self::MaxLoc => kernel!([N; 2], |a, b| locate(a, b, a[0].larger(b[0]))),
            Self::MinLoc => kernel!([N; 2], |a, b| locate(a, b, a[0].smaller(b[0]))),
            _ => None,
        }
    }

    fn bitwise<N>(self) -> Option<Kernel>
    where
        N: Pod + PartialEq + From<bool>,
        N: std::ops::BitAnd<Output = N> + std::ops::BitOr<Output = N> + std::ops::BitXor<Output = N>,
    {
        match self {
            Self::Band => kernel!(N, |a, b| a & b),
            Self::Bor => kernel!(N, |a, b| a | b),
            Self::Bxor => kernel!(N, |a, b| a ^ b),
            Self::Land => kernel!(N, |a, b| N::from((a != N::zeroed()) & (b != N::zeroed()))),
            Self::Lor => kernel!(N, |a, b| N::from((a != N::zeroed()) | (b != N::zeroed()))),
            Self::Lxor => kernel!(N, |a, b| N::from((a != N::zeroed()) ^ (b != N::zeroed()))),
            _ => None,
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User => f.write_str("a user-defined operation"),
            _ => write!(f, "MPI.{}", format!("{self:?}").to_uppercase()),
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn apply<T: Pod, F: Fn(T, T) -> T>(out: &mut [u8], left: Option<&[u8]>, right: &[u8], combine: F) {
    let pairs = out.chunks_exact_mut(size_of::<T>()).zip(right.chunks_exact(size_of::<T>()));
    if let Some(left) = left {
        for ((out, right), left) in pairs.zip(left.chunks_exact(size_of::<T>())) {
            out.copy_from_slice(bytes_of(&combine(pod_read_unaligned(left), pod_read_unaligned(right))));
        }
    } else {
        for (out, right) in pairs {
            let result = combine(pod_read_unaligned(out), pod_read_unaligned(right));
            out.copy_from_slice(bytes_of(&result));
        }
    }
}

/// The winning value with the lowest index among the pairs that have it.
#[inline(always)]
fn locate<N: Number>(a: [N; 2], b: [N; 2], winner: N) -> [N; 2] {
    match (a[0].ties(winner), b[0].ties(winner)) {
        (true, true) => [winner, a[1].smaller(b[1])],
        (true, false) => [winner, a[1]],
        (false, _) => [winner, b[1]],
    }
}

/// Java's arithmetic: integers wrap, and the extremes are those of `Math.max` and `Math.min`.
trait Number: Pod {
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn larger(self, other: Self) -> Self;
    fn smaller(self, other: Self) -> Self;
    fn ties(self, other: Self) -> bool;
}

macro_rules! number {
    ($($type:ty),+: |$a:ident, $b:ident| $($name:ident -> $result:ty = $body:expr;)+) => {
        number!(@each [$($type),+] {$(
            #[inline(always)]
            fn $name(self, $b: Self) -> $result {
                let $a = self;
                $body
            }
        )+});
    };
    (@each [$($type:ty),+] $methods:tt) => { $(impl Number for $type $methods)+ };
}

number! { i8, u16, i16, i32, i64: |a, b|
    plus -> Self = a.wrapping_add(b);
    times -> Self = a.wrapping_mul(b);
    larger -> Self = a.max(b);
    smaller -> Self = a.min(b);
    ties -> bool = a == b;
}

// The processor passes on the payload of whichever NaN comes first, so all NaNs become one.
number! { f32, f64: |a, b|
    plus -> Self = if (a + b).is_nan() { Self::NAN } else { a + b };
    times -> Self = if (a * b).is_nan() { Self::NAN } else { a * b };
    larger -> Self = {
        let (one_way, other_way) = (if a > b { a } else { b }, if b > a { b } else { a });
        if a.is_nan() | b.is_nan() { Self::NAN } else { Self::from_bits(one_way.to_bits() & other_way.to_bits()) }
    };
    smaller -> Self = {
        let (one_way, other_way) = (if a < b { a } else { b }, if b < a { b } else { a });
        if a.is_nan() | b.is_nan() { Self::NAN } else { Self::from_bits(one_way.to_bits() | other_way.to_bits()) }
    };
    ties -> bool = a == b || a.is_nan() && b.is_nan();
}
