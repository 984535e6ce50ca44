//! Random point-to-point programs.

use std::collections::VecDeque;

use fastrand::Rng;
use mpj_engine::{AnyReady, Buffer, Element, Received, Request, Status};

use crate::for_seeds;
use crate::job::Job;
use crate::process::{ISEND, ISSEND, Process, SEND, SSEND, array, whole};

const ROOM: usize = 700;
const NEVER_SENT: i32 = 99;

#[derive(Clone, Debug)]
struct Message {
    from: u32,
    to: u32,
    tag: i32,
    bytes: Vec<u8>,
}

fn script(ranks: u32, length: usize, rng: &mut Rng) -> Vec<Message> {
    let message = |_| {
        let mut bytes = vec![0; [0, 1, 16, 33, rng.usize(..100), rng.usize(..=ROOM)][rng.usize(..6)]];
        rng.fill(&mut bytes);
        Message { from: rng.u32(..ranks), to: rng.u32(..ranks), tag: rng.i32(0..3), bytes }
    };
    (0..length).map(message).collect()
}

fn assert_is(message: &Message, (status, bytes): (Status, Vec<u8>)) {
    assert_eq!((status.source, status.tag, &bytes), (message.from, message.tag, &message.bytes));
}

async fn finish(process: &Process, (request, message): (Request, &Message)) {
    assert_is(message, process.finish_receive(request, ROOM).await.unwrap());
}

/// All ranks follow one script, so any call may block, and each receive has one right answer.
#[test]
fn every_mode_of_sending_meets_every_mode_of_receiving() {
    for_seeds(600, |seed| {
        let mut rng = Rng::with_seed(seed);
        let job = Job::tight(rng.u32(1..=5), seed);
        let script = script(job.ranks, 60, &mut rng);
        job.check(async |process| {
            let mut rng = Rng::with_seed(seed + u64::from(process.rank));
            let (mut sends, mut receives) = (Vec::new(), Vec::new());
            for message in &script {
                if message.from == process.rank {
                    let modes = if message.to == process.rank { 2 } else { 4 };
                    let mode = [ISEND, ISSEND, SEND, SSEND][rng.usize(..modes)];
                    let request = process.send(mode, message.to, message.tag, &message.bytes).await;
                    sends.extend(rng.bool().then_some(request));
                }
                if message.to != process.rank {
                    continue;
                }
                let selector = process.selector(Some(message.from), rng.bool().then_some(message.tag));
                match rng.u8(..8) {
                    0 | 1 => assert_is(message, process.receive(selector, ROOM).await.unwrap()),
                    2 => {
                        assert_eq!(process.probe(selector).await.bytes, message.bytes.len() as u64);
                        assert_is(message, process.receive(selector, message.bytes.len()).await.unwrap());
                    }
                    3 => {
                        let request = process.start_receive(selector, ROOM);
                        process.engine.borrow_mut().release(request);
                    }
                    4 => {
                        let idle = process.start_receive(process.selector(None, Some(NEVER_SENT)), ROOM);
                        let request = process.start_receive(selector, ROOM);
                        let is_cancelled = process.engine.borrow_mut().cancel(request);
                        let request =
                            if is_cancelled { process.start_receive(selector, ROOM) } else { request };
                        assert_eq!(process.run(AnyReady(&[Some(idle), None, Some(request)])).await, Ok(2));
                        assert!(process.engine.borrow_mut().cancel(idle));
                        finish(process, (request, message)).await;
                    }
                    _ => receives.push((process.start_receive(selector, ROOM), message)),
                }
                while !receives.is_empty() && rng.u8(..4) == 0 {
                    finish(process, receives.swap_remove(rng.usize(..receives.len()))).await;
                }
            }
            for receive in receives {
                finish(process, receive).await;
            }
            for request in sends {
                process.wait(request).await;
            }
            // Lets the receives that were given up get their messages.
            process.idle().await;
        });
    });
}

/// Everything is sent before anything is received, so the queues outgrow both budgets.
#[test]
fn wildcards_take_each_senders_oldest_message_that_fits() {
    for_seeds(100, |seed| {
        let mut rng = Rng::with_seed(seed);
        let job = Job::tight(rng.u32(1..=4), seed);
        let script = script(job.ranks, rng.usize(..500), &mut rng);
        job.check(async |process| {
            let mut rng = Rng::with_seed(seed + u64::from(process.rank));
            for message in script.iter().filter(|it| it.from == process.rank) {
                process.send(ISEND, message.to, message.tag, &message.bytes).await;
            }
            let mut due: VecDeque<&Message> = script.iter().filter(|it| it.to == process.rank).collect();
            while !due.is_empty() {
                let wanted = due[rng.usize(..due.len())];
                let (source, tag) = (rng.bool().then_some(wanted.from), rng.bool().then_some(wanted.tag));
                let (status, bytes) = process.receive(process.selector(source, tag), ROOM).await.unwrap();
                assert!(source.is_none_or(|source| source == status.source));
                let fits = |it: &&Message| it.from == status.source && tag.is_none_or(|tag| tag == it.tag);
                assert_is(due.remove(due.iter().position(fits).unwrap()).unwrap(), (status, bytes));
            }
        });
    });
}

#[test]
fn objects_that_need_a_larger_buffer_wait_for_one_or_are_taken_in_pieces() {
    for_seeds(50, |seed| {
        let sent = array((0..=200).collect());
        let objects = |array| Buffer { count: 2, ..whole(array, Element::Object) };
        let (small, large) = (array(vec![0; 8]), array(vec![0; 201]));
        Job::tight(2, seed).check(async |process| {
            if process.rank == 0 {
                process.send_buffer(SEND, 1, 0, objects(&sent)).await;
                return;
            }
            let first = process.receive_buffer(process.selector(None, None), objects(&small)).await;
            let Ok(Received::Deferred(status, request)) = first else { panic!("{first:?}") };
            if seed % 2 == 0 {
                assert_eq!(process.take_pieces(request).await.as_ref(), Ok(&*sent.0.borrow()));
                assert!(process.take_pieces(request).await.is_err());
                return;
            }
            assert_eq!(process.finish_buffer(request, objects(&large)).await, Ok(Received::Whole(status)));
            assert_eq!(large.0, sent.0);
        });
    });
}
