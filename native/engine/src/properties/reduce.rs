use bytemuck::{Pod, cast_slice};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::cases;
use crate::{Element, Op};

/// Checks the bits of a kernel's result: either way round, in place and not, and off alignment.
fn check<T: Pod>(op: Op, element: Element, pairs: &[(T, T)], model: impl Fn(T, T) -> T) {
    let kernel = op.kernel(element).unwrap();
    let (left, right): (Vec<T>, Vec<T>) = pairs.iter().copied().unzip();
    let expected: Vec<T> = pairs.iter().map(|&(a, b)| model(a, b)).collect();
    let expected: &[u8] = cast_slice(&expected);
    for (left, right) in [(&left, &right), (&right, &left)] {
        let mut out = [&[0], cast_slice(left)].concat();
        kernel(&mut out[1..], None, cast_slice(right));
        assert_eq!(&out[1..], expected, "{op} of {element}");
        out.fill(0);
        kernel(&mut out[1..], Some(cast_slice(left)), cast_slice(right));
        assert_eq!(&out[1..], expected, "{op} of {element}");
    }
}

/// Takes two pairs of operands as one pair of `[value, index]`.
fn located<T: Copy>(pairs: &[(T, T)]) -> Vec<([T; 2], [T; 2])> {
    pairs
        .as_chunks()
        .0
        .iter()
        .map(|[values, indices]| ([values.0, indices.0], [values.1, indices.1]))
        .collect()
}

macro_rules! integers {
    ($($name:ident: $type:ty, $element:ident;)+) => {$(proptest! {
        #![proptest_config(cases(100))]

        #[test]
        fn $name(pairs in vec(prop_oneof![any::<($type, $type)>(), (0..3 as $type, 0..3 as $type)], 0..200)) {
            let models: [(Op, fn(i128, i128) -> i128); 10] = [
                (Op::Max, i128::max), (Op::Min, i128::min), (Op::Sum, |a, b| a + b), (Op::Prod, |a, b| a * b),
                (Op::Band, |a, b| a & b), (Op::Bor, |a, b| a | b), (Op::Bxor, |a, b| a ^ b),
                (Op::Land, |a, b| (a != 0 && b != 0).into()),
                (Op::Lor, |a, b| (a != 0 || b != 0).into()),
                (Op::Lxor, |a, b| ((a != 0) != (b != 0)).into()),
            ];
            for (op, model) in models {
                check(op, Element::$element, &pairs, |a, b| model(a.into(), b.into()) as $type);
            }
            check(Op::MinLoc, Element::$element, &located(&pairs), Ord::min);
            let highest = |a, b| std::cmp::min_by_key(a, b, |it: &[$type; 2]| (!it[0], it[1]));
            check(Op::MaxLoc, Element::$element, &located(&pairs), highest);
        }
    })+};
}

integers! {
    bytes_wrap_and_are_signed: i8, Byte;
    chars_wrap_and_are_unsigned: u16, Char;
    shorts_wrap: i16, Short;
    ints_wrap: i32, Int;
    longs_wrap: i64, Long;
}

macro_rules! floats {
    ($($name:ident: $type:ident, $bits:ty, $element:ident;)+) => {$(proptest! {
        #![proptest_config(cases(200))]

        #[test]
        fn $name(numbers in vec(prop_oneof![
            any::<$bits>().prop_map($type::from_bits),
            select(vec![0.0, -0.0, 1.0, -1.0, $type::INFINITY, $type::NEG_INFINITY, $type::NAN, $type::from_bits(!0)]),
        ], 0..200)) {
            let pairs: Vec<($type, $type)> = numbers.as_chunks().0.iter().map(|&[a, b]| (a, b)).collect();
            let one_nan = |it: $type| if it.is_nan() { $type::NAN } else { it };
            // As Math.max and Math.min: NaN wins, and -0.0 is below 0.0.
            let has_nan = |a: $type, b: $type| a.is_nan() || b.is_nan();
            let max = |a, b| if has_nan(a, b) { $type::NAN } else { std::cmp::max_by(a, b, $type::total_cmp) };
            let min = |a, b| if has_nan(a, b) { $type::NAN } else { std::cmp::min_by(a, b, $type::total_cmp) };
            check(Op::Sum, Element::$element, &pairs, |a, b| one_nan(a + b));
            check(Op::Prod, Element::$element, &pairs, |a, b| one_nan(a * b));
            check(Op::Max, Element::$element, &pairs, max);
            check(Op::Min, Element::$element, &pairs, min);
            for (op, pick) in [(Op::MaxLoc, &max as &dyn Fn($type, $type) -> $type), (Op::MinLoc, &min)] {
                check(op, Element::$element, &located(&pairs), |a, b| {
                    let winner = pick(a[0], b[0]);
                    let winners = [a, b].into_iter().filter(|it| it[0] == winner || it[0].is_nan());
                    [winner, winners.map(|it| it[1]).reduce(min).unwrap()]
                });
            }
        }
    })+};
}

floats! {
    floats_have_the_bits_of_javas_arithmetic: f32, u32, Float;
    doubles_have_the_bits_of_javas_arithmetic: f64, u64, Double;
}

#[test]
fn booleans_have_only_logic() {
    let pairs = [(0_u8, 0), (0, 1), (1, 1)];
    check(Op::Land, Element::Boolean, &pairs, |a, b| a & b);
    check(Op::Lor, Element::Boolean, &pairs, |a, b| a | b);
    check(Op::Lxor, Element::Boolean, &pairs, |a, b| a ^ b);
    assert!(Op::Sum.kernel(Element::Boolean).is_none() && Op::Band.kernel(Element::Double).is_none());
}
