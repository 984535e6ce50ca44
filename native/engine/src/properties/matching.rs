use proptest::collection::vec;
use proptest::prelude::*;

use super::cases;
use crate::handles::Key;
use crate::matching::{Pattern, Queue};

#[derive(Clone, Debug)]
enum Action {
    Push(Pattern),
    Take(Pattern),
    Remove(prop::sample::Index),
}

fn pattern(wildcards: bool) -> impl Strategy<Value = Pattern> {
    (0..2_u64, 0..4_u32, 0..6).prop_map(move |(context, source, tag)| Pattern {
        context,
        source: (source > 0 || !wildcards).then_some(source),
        tag: (tag > 0 || !wildcards).then_some(tag),
    })
}

/// The queue first grows to several times the length that it would scan, and then drains.
fn actions(of_receives: bool) -> impl Strategy<Value = (Vec<Action>, Vec<Action>)> {
    let action = |pushes| {
        prop_oneof![
            pushes => pattern(of_receives).prop_map(Action::Push),
            3 => pattern(!of_receives).prop_map(Action::Take),
            1 => any::<prop::sample::Index>().prop_map(Action::Remove),
        ]
    };
    (vec(action(16), 0..600), vec(action(1), 0..700))
}

fn compare<const FILED: usize>((growth, decline): (Vec<Action>, Vec<Action>)) {
    let (mut queue, mut list) = (Queue::<FILED>::default(), Vec::new());
    for (key, action) in (1..).map(Key).zip(growth.into_iter().chain(decline)) {
        match action {
            Action::Push(pattern) => {
                queue.push(pattern, key);
                list.push((pattern, key));
            }
            Action::Take(query) => {
                let oldest = list.iter().position(|entry| query.meets(&entry.0)).map(|it| list.remove(it).1);
                assert_eq!((queue.find(&query), queue.take(&query)), (oldest, oldest));
            }
            Action::Remove(_) if list.is_empty() => {}
            Action::Remove(index) => {
                let (pattern, key) = list.remove(index.index(list.len()));
                assert_eq!((queue.remove(&pattern, key), queue.remove(&pattern, key)), (true, false));
            }
        }
    }
    assert_eq!(queue.entries(), list);
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn a_receive_finds_the_oldest_message(actions in actions(false)) {
        compare::<4>(actions);
    }

    #[test]
    fn a_message_finds_the_oldest_receive(actions in actions(true)) {
        compare::<1>(actions);
    }
}

/// Minutes of work if each removal walked the list.
#[test]
fn many_equal_receives_are_cancelled_quickly_newest_first() {
    let (mut queue, pattern) = (Queue::<1>::default(), Pattern { context: 0, source: None, tag: None });
    (1..300_000).for_each(|key| queue.push(pattern, Key(key)));
    assert!((1..300_000).rev().all(|key| queue.remove(&pattern, Key(key))));
}
