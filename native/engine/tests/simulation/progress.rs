//! What must move while programs compute, what must wait, and ranks that leave.

use std::cell::Cell;

use fastrand::Rng;
use mpj_engine::collective::Kind;
use mpj_engine::{Buffer, Element, Error, Op, Task};

use crate::for_seeds;
use crate::job::{Ending, Job};
use crate::model::{Case, Started};
use crate::network::Limits;
use crate::process::{ISEND, ISSEND, SEND, SSEND, array, whole};

const LONG: &[u8] = &[7; 900];

#[test]
fn a_synchronous_send_ends_when_its_receive_is_posted_and_no_sooner() {
    for_seeds(100, |seed| {
        let (posted, sent) = (Cell::new(false), Cell::new(false));
        Job::tight(2, seed).check(async |process| {
            if process.rank == 0 {
                process.send(SSEND, 1, 0, LONG).await;
                assert!(posted.get());
                return sent.set(true);
            }
            if seed % 2 == 0 {
                process.idle().await;
                process.probe(process.selector(None, None)).await;
            }
            posted.set(true);
            let request = process.start_receive(process.selector(None, None), LONG.len());
            process.idle().await;
            assert!(sent.get());
            assert_eq!(process.finish_receive(request, LONG.len()).await.unwrap().1, LONG);
        });
    });
}

/// The sender already has a chore that is stuck, and its new one does not move at first.
#[test]
fn a_non_blocking_call_that_finds_no_room_goes_on_while_its_rank_computes() {
    for_seeds(40, |seed| {
        let job = Job { limits: Limits { ring: 1, ..Limits::ROOMY }, ..Job::tight(2, seed) };
        let bcast = Case { nonblocking: true, ..Case::plain(Kind::Bcast, 1) };
        job.check(async |process| {
            let (rank, by_bcast) = (process.rank, seed % 2 == 0);
            let records = || process.engine.borrow().records();
            if rank == 0 {
                process.send(ISSEND, 1, 0, &[]).await;
                process.idle().await;
                process.send(SEND, 1, 1, &[]).await;
                process.idle().await;
                let before = records();
                let started = if by_bcast { Some(bcast.start(process).await.unwrap()) } else { None };
                if let Some(Started::Held(request, _)) = started {
                    process.engine.borrow_mut().release(request);
                } else {
                    process.send(ISEND, 1, 2, &[]).await;
                }
                process.idle().await;
                return assert_eq!(records(), before);
            }
            for _ in 0..4 {
                process.idle().await;
            }
            for tag in 0..if by_bcast { 2 } else { 3 } {
                process.receive(process.selector(None, Some(tag)), 0).await.unwrap();
            }
            if by_bcast {
                bcast.perform(process).await.unwrap();
            }
        });
    });
}

/// The receiver only ever waits for the oldest message, so it has no reason to let the sender run ahead.
#[test]
fn a_flood_stays_within_twice_the_budget() {
    const FLOOD: usize = 400;
    for_seeds(60, |seed| {
        let budget = 5000;
        let (sent, mode) = (Cell::new(0), [SEND, ISEND][seed as usize % 2]);
        Job::tight(2, seed).with_budget(budget).check(async |process| {
            for index in 0..FLOOD {
                if process.rank == 0 {
                    process.send(mode, 1, 0, &[index as u8; 244]).await;
                    sent.set(index + 1);
                    continue;
                }
                process.idle().await;
                while !process.engine.borrow_mut().read_frames() {}
                assert!((sent.get() - index) as u64 * 244 <= 2 * budget, "{} ahead", sent.get() - index);
                let request = process.start_receive(process.selector(None, None), 244);
                process.wait(Some(request)).await;
                assert_eq!(process.finish_receive(request, 244).await.unwrap().1, [index as u8; 244]);
            }
        });
    });
}

#[test]
fn a_copy_goes_out_without_its_receive_once_the_budget_is_back() {
    for_seeds(40, |seed| {
        Job::tight(2, seed).with_budget(2000).check(async |process| {
            if process.rank == 0 {
                let never_fits = process.send(ISEND, 1, 4, &[0; 1745]).await;
                process.engine.borrow_mut().release(never_fits.unwrap());
                process.send(SEND, 1, 0, LONG).await;
                let offered = process.send(ISEND, 1, 1, LONG).await;
                process.send(SEND, 1, 2, &[]).await;
                process.wait(offered).await;
                process.send(SEND, 1, 3, &[]).await;
                return;
            }
            for tag in [2, 0, 3, 1] {
                let (_, data) = process.receive(process.selector(None, Some(tag)), LONG.len()).await.unwrap();
                assert_eq!(data, if tag < 2 { LONG } else { &[] });
            }
            process.receive(process.selector(None, Some(4)), 1745).await.unwrap();
        });
    });
}

/// The receiver often finds nothing, but only because the frames have yet to find room.
#[test]
fn a_receiver_that_waits_for_a_slow_network_does_not_raise_the_budget() {
    for_seeds(40, |seed| {
        let (budget, received) = (5000, Cell::new(0));
        Job::tight(2, seed).with_budget(budget).check(async |process| {
            for index in 0..1000 {
                if process.rank == 0 {
                    process.send(ISEND, 1, 0, &[0; 244]).await;
                    assert!(index * 244 <= received.get() * 244 + 2 * budget, "{index} and {received:?}");
                } else {
                    process.receive(process.selector(None, None), 244).await.unwrap();
                    received.set(index);
                }
            }
        });
    });
}

#[test]
fn what_a_rank_sent_before_it_left_arrives_and_finalize_excuses_it() {
    for_seeds(300, |seed| {
        let mut rng = Rng::with_seed(seed);
        let job = Job::tight([2, 3, 5, 11][rng.usize(..4)], seed);
        let leaves: Vec<bool> = (0..job.ranks).map(|_| rng.u8(..3) == 0).collect();
        let ending = job.run(async |process| {
            let ranks =
                |leaving| (0..job.ranks).zip(&leaves).filter(move |it| *it.1 == leaving).map(|it| it.0);
            if leaves[process.rank as usize] {
                for to in ranks(false) {
                    process.send(ISEND, to, 0, LONG).await;
                }
                return process.leave().await;
            }
            for from in ranks(true) {
                assert_eq!(process.receive(process.selector(Some(from), None), 999).await.unwrap().1, LONG);
            }
            assert_eq!(process.finalize().await, Ok(Vec::new()));
        });
        assert!(matches!(ending, Ending::Finished { .. }), "{ending:?} in {job:?}");
    });
}

#[test]
fn messages_for_a_rank_that_has_left_are_reported() {
    for_seeds(60, |seed| {
        let ending = Job::tight(2, seed).run(async |process| {
            if process.rank == 1 {
                return process.leave().await;
            }
            process.idle().await;
            for _ in 0..20 {
                process.send([SEND, ISEND][seed as usize % 2], 1, 3, LONG).await;
            }
            let report = process.finalize().await.unwrap();
            assert!(
                report[4].ends_with("tag 3 to rank 1, which had already left (and 15 more)"),
                "{report:?}"
            );
        });
        assert!(matches!(ending, Ending::Finished { .. }), "{ending:?}");
    });
}

#[test]
fn a_collective_with_a_rank_that_has_left_is_fatal() {
    let ending = Job::tight(2, 0).run(async |process| {
        if process.rank == 1 {
            return process.leave().await;
        }
        process.idle().await;
        _ = Case::plain(Kind::Bcast, 1).perform(process).await;
    });
    assert!(matches!(ending, Ending::Fatal(Error::CollectiveAbandoned { them: 1, .. })), "{ending:?}");
}

/// As when the user's operation throws.
#[test]
fn a_reduction_that_is_given_up_leaves_nothing_behind() {
    for_seeds(60, |seed| {
        let case = Case { op: Op::User, nonblocking: seed % 2 == 0, ..Case::plain(Kind::Allreduce, 30) };
        Job::tight(3, seed).check(async |process| {
            let Ok(Started::Held(request, _)) = case.start(process).await else { panic!("it is held") };
            if seed % 3 == 0 {
                process.wait(Some(request)).await;
            }
            process.engine.borrow_mut().release(request);
            process.idle().await;
            assert!(!process.engine.borrow().has_chores());
        });
    });
}

#[test]
fn of_two_threads_that_finish_one_receive_only_one_gets_the_message() {
    for_seeds(40, |seed| {
        Job::tight(2, seed).check(async |process| {
            if process.rank == 0 {
                process.send(SEND, 1, 0, LONG).await;
                return;
            }
            let arrays = [(); 2].map(|()| array(vec![0; LONG.len()]));
            let buffers: [Buffer<'_>; 2] = arrays.each_ref().map(|array| whole(array, Element::Byte));
            let request = process.start_receive(process.selector(None, None), LONG.len());
            let [mut first, second] = buffers
                .each_ref()
                .map(|buffer| process.engine.borrow().finish_receive(request, buffer).unwrap());
            process.wait(Some(request)).await;
            assert!(first.advance(&mut process.engine.borrow_mut()).is_none());
            assert_eq!(process.run(second).await, Err(Error::StaleRequest.into()));
            process.run(first).await.unwrap();
            assert_eq!(*arrays[0].0.borrow(), LONG);
        });
    });
}
