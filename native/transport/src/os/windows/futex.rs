//! Sleeping on a word of shared memory until another process changes it.
//!
//! `WaitOnAddress` works only within a process, so each word has an event, which is named after the memory
//! and the word's place in it. All who sleep on one word must be in one process. The first of them waits
//! for the event, and wakes the others.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::handles::Event;

/// By the address of their start.
static MAPPINGS: Mutex<BTreeMap<usize, Mapping>> = Mutex::new(BTreeMap::new());

struct Mapping {
    id: u128,
    /// By their offset.
    rooms: BTreeMap<usize, Arc<Room>>,
}

/// Where threads sleep on one word.
struct Room {
    event: Event,
    is_event_awaited: Mutex<bool>,
    others: Condvar,
}

pub fn note_mapping(start: usize, id: u128) {
    lock(&MAPPINGS).insert(start, Mapping { id, rooms: BTreeMap::new() });
}

pub fn forget_mapping(start: usize) {
    lock(&MAPPINGS).remove(&start);
}

/// Sleeps while `word` holds `expected`, for at most `limit`. May return early for no reason.
pub fn sleep_while(word: &AtomicU32, expected: u32, limit: Option<Duration>) {
    let room = room_of(word);
    let mut is_event_awaited = lock(&room.is_event_awaited);
    // Only now that this process has the event, which would otherwise end with a waker that exits.
    if word.load(Ordering::SeqCst) != expected {
        return;
    }
    if *is_event_awaited {
        drop(room.others.wait_timeout(is_event_awaited, limit.unwrap_or(Duration::MAX)));
        return;
    }
    *is_event_awaited = true;
    drop(is_event_awaited);
    room.event.wait(limit);
    *lock(&room.is_event_awaited) = false;
    room.others.notify_all();
}

/// Wakes every thread that sleeps on `word`, from any process.
pub fn wake_all(word: &AtomicU32) {
    room_of(word).event.set();
}

fn room_of(word: &AtomicU32) -> Arc<Room> {
    let address = word.as_ptr().addr();
    let mut mappings = lock(&MAPPINGS);
    let (start, Mapping { id, rooms }) =
        mappings.range_mut(..=address).next_back().expect("threads sleep only on shared memory");
    let offset = address - start;
    let open = || loop {
        // It fails only while the kernel is short of memory, and a wake-up must not be lost.
        match Event::passing(&format!("{id:x}-{offset:x}")) {
            Ok(event) => break Room { event, is_event_awaited: false.into(), others: Condvar::new() }.into(),
            Err(_) => thread::sleep(Duration::from_millis(10)),
        }
    };
    rooms.entry(offset).or_insert_with(open).clone()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
