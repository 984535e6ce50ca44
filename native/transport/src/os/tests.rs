//! What each system's variant must do.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::*;

/// Long enough for another thread to fall asleep.
const MOMENT: Duration = Duration::from_millis(30);

/// Runs `waiter` on a thread of its own, which must not end before `waker` and must end after it.
pub(super) fn woken_by<T: Send + 'static>(
    waiter: impl FnOnce() -> T + Send + 'static,
    waker: impl FnOnce(),
) -> T {
    let (result, results) = mpsc::channel();
    thread::spawn(move || result.send(waiter()));
    assert!(results.recv_timeout(MOMENT).is_err());
    waker();
    results.recv_timeout(Duration::from_secs(20)).unwrap()
}

fn first_word(memory: SharedMemory) -> &'static AtomicU32 {
    // SAFETY: the mapping is aligned, is never dropped, and is only used through this word.
    unsafe { Box::leak(Box::new(memory)).start().cast().as_ref() }
}

fn connected_sockets() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    (TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener.accept().unwrap().0)
}

#[test]
fn memory_keeps_its_exact_size() {
    for size in [1, 4096, 65528, 65529, 65536, 40 << 20] {
        assert_eq!(SharedMemory::create(size).unwrap().duplicate().unwrap().size(), size);
    }
}

#[test]
fn a_sleeper_is_woken_through_another_mapping() {
    let memory = SharedMemory::create(4).unwrap();
    let (theirs, ours) = (first_word(memory.duplicate().unwrap()), first_word(memory));
    let sleep = || {
        while theirs.load(Ordering::SeqCst) == 0 {
            sleep_while(theirs, 0, None);
        }
    };
    woken_by(sleep, || {
        ours.store(1, Ordering::SeqCst);
        wake_all(ours);
    });
}

#[test]
fn one_wake_up_ends_every_sleep() {
    let word = first_word(SharedMemory::create(4).unwrap());
    let sleep = move || {
        while word.load(Ordering::SeqCst) == 0 {
            sleep_while(word, 0, None);
        }
    };
    let sleep_in_threes = move || thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(sleep)));
    woken_by(sleep_in_threes, || {
        word.store(1, Ordering::SeqCst);
        wake_all(word);
    });
}

#[test]
fn a_sleep_ends_at_its_limit_or_if_the_word_differs() {
    let word = first_word(SharedMemory::create(4).unwrap());
    sleep_while(word, 1, None);
    sleep_while(word, 0, Some(Duration::ZERO));
    let began = Instant::now();
    sleep_while(word, 0, Some(MOMENT));
    assert!(began.elapsed() > MOMENT / 2);
}

#[test]
fn a_waiting_thread_sees_each_change_to_the_sockets() {
    let sockets = &*Box::leak(Box::new(Readiness::new().unwrap()));
    let (interrupter, interruptions) = &*Box::leak(Box::new(LocalSocket::pair().unwrap()));
    let wait = || sockets.wait(interruptions).unwrap();
    let ready = || {
        let mut numbers = Vec::new();
        sockets.list(&mut numbers);
        numbers
    };
    let (mut ours, mut theirs) = connected_sockets();
    theirs.write_all(&[1]).unwrap();
    assert_eq!(woken_by(wait, || sockets.add(&ours, 7).unwrap()), [true, false]);
    assert_eq!([ready(), ready()], [[7], [7]]);

    ours.read_exact(&mut [0]).unwrap();
    assert_eq!(woken_by(wait, || sockets.ask_about_room(&ours, 7, true).unwrap()), [true, false]);
    sockets.ask_about_room(&ours, 7, false).unwrap();
    assert_eq!(ready().len(), 0);
    assert_eq!(woken_by(wait, || drop(theirs)), [true, false]);

    sockets.remove(&ours).unwrap();
    assert_eq!(woken_by(wait, || (&*interrupter).write_all(&[0]).unwrap()), [false, true]);
}

#[test]
fn a_closed_channel_still_gives_what_had_arrived() {
    let (ours, theirs) = Channel::pair().unwrap();
    (&theirs).write_all(b"last words").unwrap();
    thread::scope(|scope| {
        scope.spawn(|| close_channel(&ours));
        thread::sleep(MOMENT);
        assert_eq!(io::read_to_string(&ours).unwrap(), "last words");
    });
}
