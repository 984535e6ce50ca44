//! Frames that make no sense may fail or stall a job, but cause no panic and no large allocation.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use fastrand::Rng;
use mpj_engine::Header;

use crate::for_seeds;
use crate::job::{Ending, Job, Placement, Tamperer};
use crate::model::{Case, data_kinds};
use crate::network::Payload;
use crate::process::{ISEND, ISSEND};

thread_local!(static LARGEST: Cell<usize> = const { Cell::new(0) });

/// Notes each thread's largest allocation.
struct Watchful;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Watchful {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: the caller's contract is the same.
        unsafe { System.alloc(layout) }
    }

    /// Not noted: room for an announced message is zero pages, which cost nothing until its bytes come.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watchful = Watchful;

fn damage(rng: &mut Rng, bytes: &mut [u8]) {
    if let Some(byte) = rng.choice(bytes) {
        *byte =
            [0, 255, rng.u8(..12), rng.u8(..), byte.wrapping_add(16), byte.wrapping_sub(1)][rng.usize(..6)];
    }
}

/// Changes a few frames a little, so that they get past the first checks.
fn bend(rng: &mut Rng, header: &mut Header, payload: &mut Payload) {
    if rng.u8(..24) != 0 {
        return;
    }
    let mut bytes = payload.to_vec();
    match rng.u8(..4) {
        0 => damage(rng, &mut bytes),
        1 => {
            // A message of another size, which is consistent in itself.
            bytes.resize([rng.usize(..64), 4 * rng.usize(..64)][rng.usize(..2)], 1);
            bytemuck::cast_mut::<_, [u64; 5]>(header)[3] = bytes.len() as u64;
        }
        _ => (0..rng.u8(1..3)).for_each(|_| damage(rng, bytemuck::bytes_of_mut(header))),
    }
    *payload = Payload::Inline(bytes);
}

fn replace(rng: &mut Rng, header: &mut Header, payload: &mut Payload) {
    if rng.bool() {
        let header = bytemuck::bytes_of_mut(header);
        (0..rng.u8(..60)).for_each(|_| damage(rng, header));
        header[0] = rng.u8(..10);
        *payload = Payload::Inline(vec![rng.u8(..); 16 * rng.usize(..3)]);
    }
}

fn survive(seeds: u64, tamperer: Tamperer) {
    let rejected = Cell::new(0);
    for_seeds(seeds, |seed| {
        let mut rng = Rng::with_seed(seed);
        let placement = [Placement::OneHost, Placement::RoundRobin(2)][rng.usize(..2)];
        let job = Job { placement, tamperer: Some(tamperer), ..Job::tight(rng.u32(2..=4), seed) };
        let mut cases: Vec<Case> = data_kinds().map(|kind| Case::random(kind, 1, &mut rng)).collect();
        rng.shuffle(&mut cases);
        LARGEST.set(0);
        let ending = job.run(async |process| {
            for (index, case) in cases.iter().enumerate() {
                _ = case.perform(process).await;
                let anything = process.selector(None, None);
                let posted = (index % 2 == 0).then(|| process.start_receive(anything, 200));
                let next = (process.rank + 1) % process.size;
                process.send([ISEND, ISSEND][index / 2 % 2], next, 0, &vec![1; 13 * index]).await;
                _ = match posted {
                    Some(request) => process.finish_receive(request, 200).await,
                    None => process.receive(anything, 200).await,
                };
            }
            _ = process.finalize().await.map_err(|error| error.to_string());
        });
        if let Ending::Fatal(error) = ending {
            assert!(!error.to_string().is_empty());
            rejected.update(|jobs| jobs + 1);
        }
        assert!(LARGEST.get() < 1 << 20, "{} bytes were allocated", LARGEST.get());
    });
    assert!(rejected.get() > 0);
}

#[test]
fn damaged_frames() {
    survive(6000, bend);
}

#[test]
fn arbitrary_frames() {
    survive(3000, replace);
}
