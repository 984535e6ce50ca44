//! What each system's variant must do.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use super::facts::{Process, boot_id};
use super::*;

/// Long enough for another thread to fall asleep.
const MOMENT: Duration = Duration::from_millis(30);

/// Runs `waiter` on a thread of its own, which must not end before `waker` and must end after it.
fn woken_by<T: Send + 'static>(waiter: impl FnOnce() -> T + Send + 'static, waker: impl FnOnce()) -> T {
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
    let (interrupter, interruptions) = &*Box::leak(Box::new(Channel::pair().unwrap()));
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
    let (ours, mut theirs) = Channel::pair().unwrap();
    theirs.write_all(b"last words").unwrap();
    thread::scope(|scope| {
        scope.spawn(|| close_channel(&ours));
        thread::sleep(MOMENT);
        assert_eq!(io::read_to_string(&ours).unwrap(), "last words");
    });
}

#[test]
fn reading_the_input_ends_with_bytes_or_when_it_is_stopped() {
    let ((input, mut typist), (stop, stopper)) = (io::pipe().unwrap(), io::pipe().unwrap());
    let (input, stop) = &*Box::leak(Box::new((unbuffered(&input.as_fd()).unwrap(), stop)));
    let read = || read_terminal(input, stop, &mut [0; 8]).unwrap();
    assert_eq!(woken_by(read, || typist.write_all(b"ab").unwrap()), 2);
    assert_eq!(woken_by(read, || drop(stopper)), 0);
}

#[test]
fn a_process_knows_its_parent_its_program_and_its_variables() {
    let own = Process::own();
    assert_eq!(own.parent().unwrap().id(), Some(std::os::unix::process::parent_id() as _));
    assert_eq!(own.program().unwrap(), env::current_exe().unwrap().canonicalize().unwrap());
    let path = format!("PATH={}", env::var("PATH").unwrap());
    assert!(own.environment().split(|&byte| byte == 0).any(|setting| setting == path.as_bytes()));
    assert!(boot_id().unwrap().len() >= 32);
}

#[test]
fn a_thread_is_runnable_until_it_sleeps() {
    static IS_BUSY: AtomicBool = AtomicBool::new(true);
    let work = || {
        while IS_BUSY.load(Ordering::Relaxed) {
            std::hint::spin_loop();
        }
        thread::sleep(Duration::MAX);
    };
    thread::Builder::new().name("a) R (b".into()).spawn(work).unwrap();
    let began = Instant::now();
    for is_runnable in [true, false] {
        IS_BUSY.store(is_runnable, Ordering::Relaxed);
        while !Process::own().threads().any(|it| it.name == b"a) R (b" && it.is_runnable == is_runnable) {
            assert!(began.elapsed().as_secs() < 20, "never seen with is_runnable {is_runnable}");
            thread::sleep(Duration::from_millis(1));
        }
    }
}
