use proptest::collection::vec;
use proptest::prelude::*;

use super::cases;
use crate::{Element, Layout};

/// Far enough from both ends of the array for every generated layout.
const ORIGIN: i32 = 300;

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn any_stretch_of_packed_bytes_is_the_elements_that_the_runs_name(
        element in prop::sample::select(&[Element::Byte, Element::Short, Element::Int, Element::Double][..]),
        extent in -40..40,
        runs in vec((-20..20, 1..6, -9..9, 1..6), 1..5),
        items in 1..5,
        cuts in any::<[prop::sample::Index; 2]>(),
    ) {
        let size = element.size();
        let mut positions = Vec::new();
        for (item, &(start, length, stride, repeats)) in (0..items).flat_map(|item| runs.iter().map(move |run| (item, run))) {
            for repeat in 0..repeats {
                let first = (ORIGIN + item * extent + start + repeat * stride) as usize;
                positions.extend(first * size..(first + length as usize) * size);
            }
        }
        let [a, b] = cuts.map(|cut| cut.index(positions.len() + 1));
        let (offset, positions) = (a.min(b), &positions[a.min(b)..a.max(b)]);
        let numbers = runs.iter().flat_map(|&run| <[i32; 4]>::from(run));
        let layout = Layout::parse(&[extent].into_iter().chain(numbers).collect::<Vec<_>>(), element).unwrap();
        let origin = ORIGIN as isize * size as isize;

        let mut array: Vec<u8> = (0..2 * origin).map(|position| (position % 251) as u8).collect();
        let mut packed = vec![0; positions.len()];
        layout.gather(&array, origin, offset, &mut packed);
        prop_assert_eq!(&packed, &positions.iter().map(|&position| array[position]).collect::<Vec<_>>());

        packed.reverse();
        let mut expected = array.clone();
        positions.iter().zip(&packed).for_each(|(&position, &byte)| expected[position] = byte);
        layout.scatter(&mut array, origin, offset, &packed);
        prop_assert_eq!(array, expected);
    }

    #[test]
    fn only_whole_runs_of_positive_size_are_parsed(numbers in vec(prop_oneof![-1..4, any::<i32>()], 0..10)) {
        let is_sound = numbers.len() % 4 == 1 && numbers[1..].chunks(4).all(|run| run[1] > 0 && run[3] > 0);
        prop_assert_eq!(Layout::parse(&numbers, Element::Byte).is_ok(), is_sound);
    }
}
