//! Several endpoints of one segment, on one thread.

use std::collections::VecDeque;

use mpj_engine::{Buffer, Bytes, Element, Header, Load, Posted, Transport};

use super::pool::CHUNKS;
use super::{Answer, Endpoint, Segment};

fn three_ranks() -> (Segment, [Endpoint; 3]) {
    let segment = Segment::create(3).unwrap();
    let endpoints = [0, 1, 2].map(|rank| {
        let memory = segment.memory().duplicate().unwrap();
        // SAFETY: the segment is new, and each rank gets one endpoint.
        unsafe { Endpoint::new(Segment::open(memory, 3).unwrap(), rank) }
    });
    (segment, endpoints)
}

fn post(from: &mut Endpoint, length: usize, meanwhile: impl FnOnce()) {
    assert_eq!(from.post(0, &Header::BLANK, length, |_| meanwhile()), Posted::Sent);
}

/// The sender of each frame, and whether it is a filler.
fn read_all(receiver: &mut Endpoint) -> Vec<(u32, bool)> {
    let mut frames = Vec::new();
    while let Some(frame) = receiver.peek() {
        frames.push((frame.from, *frame.header == Header::FILLER));
        receiver.pop();
    }
    frames
}

#[test]
fn a_rank_that_ends_while_writing_a_frame_does_not_block_the_inbox() {
    for length in [8, 1000] {
        let (segment, [mut receiver, mut leaver, mut other]) = three_ranks();
        post(&mut leaver, length, || {
            post(&mut other, 0, || ());
            assert_eq!(read_all(&mut receiver), []);
            segment.mark_gone(1);
            assert_eq!(read_all(&mut receiver), [(1, true), (2, false)]);
        });
    }
}

#[test]
fn a_rank_that_ends_otherwise_leaves_all_frames_alone() {
    let (segment, [mut receiver, mut leaver, mut other]) = three_ranks();
    post(&mut other, 0, || {
        segment.mark_gone(1);
        assert_eq!(read_all(&mut receiver), []);
    });
    post(&mut leaver, 8, || ());
    segment.mark_gone(1);
    assert_eq!(read_all(&mut receiver), [(2, false), (1, false)]);
    for _ in 0..3000 {
        post(&mut other, 0, || ());
        segment.mark_gone(1);
        assert_eq!(read_all(&mut receiver), [(2, false)]);
    }
}

#[test]
fn a_request_stands_until_its_frame_is_read() {
    let (_segment, [mut receiver, mut slow, mut asker]) = three_ranks();
    let bells = receiver.bells();
    let mut answer = || bells.answer_request(|| drop(read_all(&mut receiver)));
    post(&mut slow, 8, || {
        post(&mut asker, 0, || ());
        asker.nudge(0);
        assert_eq!(answer(), Answer::Partial);
    });
    assert_eq!([answer(), answer()], [Answer::Complete, Answer::Unasked]);
}

#[test]
fn payloads_stay_whole_until_they_are_popped_however_late_that_is() {
    let (_segment, [mut sender, first, second]) = three_ranks();
    let mut receivers = [first, second].map(|endpoint| (endpoint, VecDeque::new()));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..50_000 {
        let to = rng.usize(..2);
        let (receiver, expected) = &mut receivers[to];
        if rng.bool() {
            let mut payload = vec![0; rng.usize(1..=sender.inline_limit(1))];
            rng.fill(&mut payload);
            let (bytes, array) = (payload.len(), Bytes(payload.into()));
            let message =
                Buffer { array: &array, layout: None, element: Element::Byte, start: 0, bytes, count: 0 };
            if sender.post_piece(to as u32 + 1, &Header::BLANK, &message, 0..bytes) == Posted::Sent {
                expected.push_back(array.0.into_inner());
            }
        } else {
            for _ in 0..rng.usize(..4) {
                assert_eq!(receiver.peek().map(|frame| frame.payload.to_vec()), expected.pop_front());
                receiver.pop();
            }
        }
    }
}

#[test]
fn a_reader_that_keeps_all_it_can_leaves_the_sender_chunks() {
    let (_segment, [mut receiver, mut sender, _]) = three_ranks();
    let (load, mut kept) = (Load { total: 1 << 30, is_decoded: true }, Vec::new());
    for _ in 0..2 * CHUNKS {
        let (chunk, _) = sender.stage(&[0], 16, load, |out, _| out.fill(7)).expect("a chunk is free");
        assert_eq!(sender.post_staged(0, &Header::BLANK, &chunk), Posted::Sent);
        match receiver.pop_lease() {
            Some(lease) => kept.push(lease),
            None => assert_eq!(read_all(&mut receiver), [(1, false)]),
        }
    }
    assert!(kept.len() > CHUNKS / 2 && kept.iter().all(|lease| **lease == [7; 16]));
}
