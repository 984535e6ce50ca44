//! Every interleaving of the ring and the bell, checked by loom. Run with `--features loom`.

use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::sync::atomic::AtomicBool;
use loom::thread;

use super::Bell;
use super::ring::{Cursors, Ring};
use super::sync::{AtomicU64, Ordering};

/// Two lines, so that a few records lap it. Loom reports any race on the payloads.
#[derive(Default)]
struct Tiny {
    cursors: Cursors,
    words: [AtomicU64; 2],
    payloads: [UnsafeCell<u32>; 2],
    frames: Bell,
    room: Bell,
}

impl Ring for Tiny {
    const LINES: u64 = 2;

    fn cursors(&self) -> &Cursors {
        &self.cursors
    }

    fn word(&self, line: usize) -> &AtomicU64 {
        &self.words[line]
    }
}

impl Tiny {
    fn write(&self, value: u32) {
        self.fill(sleep_until(&self.room, || self.claim(1, &mut 0), || true), value);
        self.frames.ring_unfenced();
    }

    fn fill(&self, position: u64, value: u32) {
        // SAFETY: the claim makes the line ours, which is what loom checks.
        self.payloads[Self::line(position)].with_mut(|payload| unsafe { *payload = value });
        self.commit(position, value);
    }

    fn read(&self, head: u64) -> u32 {
        let label = sleep_until(&self.frames, || self.poll(head), || self.is_empty());
        self.consume(head, label);
        self.room.ring();
        label
    }

    fn consume(&self, head: u64, label: u32) {
        // SAFETY: the record is committed and not yet released, which is what loom checks.
        assert_eq!(self.payloads[Self::line(head)].with(|payload| unsafe { *payload }), label);
        self.release(head, 1);
    }
}

fn sleep_until<T>(bell: &Bell, look: impl Fn() -> Option<T>, may_sleep: impl Fn() -> bool) -> T {
    loop {
        if let Some(found) = look() {
            return found;
        }
        let ticket = bell.arm();
        if let Some(found) = look() {
            return found;
        }
        if may_sleep() { bell.sleep(ticket, None) } else { thread::yield_now() }
    }
}

fn check(model: impl Fn() + Send + Sync + 'static) {
    let mut checker = loom::model::Builder::new();
    checker.preemption_bound = Some(2);
    checker.check(model);
}

#[test]
fn two_writers_lap_the_ring_and_each_keeps_its_order() {
    check(|| {
        let ring = Arc::new(Tiny::default());
        let writers = [&[1, 2][..], &[10]].map(|values| {
            let ring = ring.clone();
            thread::spawn(move || values.iter().for_each(|&value| ring.write(value)))
        });
        let mut values: Vec<u32> = (0..3).map(|head| ring.read(head)).collect();
        values.retain(|&value| value != 10);
        assert_eq!(values, [1, 2]);
        writers.into_iter().for_each(|writer| writer.join().unwrap());
    });
}

/// Without the bell, whose fences would make up for an order that the ring itself lacks.
#[test]
fn a_line_is_written_again_only_after_it_was_read() {
    check(|| {
        let ring = Arc::new(Tiny::default());
        [1, 2].into_iter().for_each(|value| ring.write(value));
        let writer = {
            let ring = ring.clone();
            thread::spawn(move || {
                while !ring.has_room(1, &mut 0) {
                    thread::yield_now();
                }
                // Not claimed, because the model of a claim has a fence too.
                ring.fill(Tiny::LINES, 3);
            })
        };
        ring.consume(0, 1);
        writer.join().unwrap();
    });
}

#[test]
fn no_sleeper_misses_a_ring_when_another_arms_the_bell_again() {
    check(|| {
        let shared = Arc::new((Bell::default(), AtomicBool::new(false)));
        let sleepers = [(); 2].map(|()| {
            let shared = shared.clone();
            thread::spawn(move || {
                sleep_until(&shared.0, || shared.1.load(Ordering::Relaxed).then_some(()), || true)
            })
        });
        shared.1.store(true, Ordering::Relaxed);
        shared.0.ring();
        sleepers.into_iter().for_each(|sleeper| sleeper.join().unwrap());
    });
}

#[test]
fn a_payload_that_looks_like_a_stamp_is_not_taken_for_a_record() {
    check(|| {
        let (ring, mut seen_head) = (Tiny::default(), 0);
        let position = ring.claim(2, &mut seen_head).unwrap();
        // The second line's payload is exactly what a record there would write in the next lap.
        ring.commit(position + 1 + Tiny::LINES, 99);
        ring.commit(position, 1);
        ring.release(position, 2);
        ring.write(2);
        assert_eq!(ring.read(2), 2);
        assert_eq!(ring.poll(3), None);
    });
}
