//! What Windows must do besides. Some tests run this program again, as another process.

use std::env;
use std::io::{BufRead, BufReader};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use windows_sys::Win32::System::Console::{CTRL_C_EVENT, GenerateConsoleCtrlEvent, SetConsoleCtrlHandler};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::foreign::{self, Ancestor};
use super::*;

/// Tells a test which of its processes this is.
const ROLE: &str = "MPJ_TEST_ROLE";
const PATIENCE: Duration = Duration::from_secs(20);

/// Runs the calling test, which has named its thread, in another process.
fn this_test_as(role: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "--nocapture", "--test-threads=2", thread::current().name().unwrap()]);
    command.env(ROLE, role).stdout(Stdio::piped());
    command
}

fn await_line(child: &mut Child, text: &str) {
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(text)), "it never printed {text}");
}

fn assert_passes(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed"),
        "{output:?}"
    );
}

#[test]
fn ctrl_c_reaches_the_listener_but_not_the_group() {
    match env::var(ROLE).as_deref() {
        // With a console of its own, so that nothing else hears it.
        Err(_) => assert_passes(this_test_as("launcher").creation_flags(CREATE_NO_WINDOW)),
        Ok("launcher") => {
            // SAFETY: this only undoes an inherited order to ignore Ctrl-C.
            unsafe { SetConsoleCtrlHandler(None, 0) };
            let (heard, signals) = mpsc::channel();
            let _caught = CaughtSignals::new(move |signal| _ = heard.send(signal)).unwrap();
            let group = ProcessGroup::new().unwrap();
            let mut rank = group.spawn(&mut this_test_as("rank")).unwrap();
            await_line(&mut rank, "asleep");
            // SAFETY: the call touches no memory.
            unsafe { GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0) };
            assert_eq!(signals.recv_timeout(PATIENCE), Ok(Signal::INTERRUPT));
            thread::sleep(Duration::from_millis(300));
            group.kill();
            assert_eq!(rank.wait().unwrap().code(), Some(1));
        }
        Ok(_) => {
            println!("asleep");
            thread::sleep(PATIENCE);
        }
    }
}

#[test]
fn another_process_finds_this_ones_thread_and_memory() {
    let Ok(role) = env::var(ROLE) else {
        let memory = SharedMemory::create(1).unwrap();
        let place = foreign::whereabouts(&memory).unwrap().map(|number| number.to_string());
        assert_passes(&mut this_test_as(&place.join(" ")));
        // SAFETY: the byte is mapped, and its writer has ended.
        return assert_eq!(unsafe { memory.start().read() }, 7);
    };
    let parent = Ancestor::all().next().unwrap();
    assert_eq!(parent.program(), env::current_exe().ok());
    assert!(parent.has_thread(thread::current().name().unwrap()) && !parent.has_thread("os::windows"));

    let numbers: Vec<u64> = role.split(' ').map(|number| number.parse().unwrap()).collect();
    let [process, handle, high, low] = numbers.try_into().unwrap();
    assert!(foreign::share_memory([process, handle, high, !low]).is_err());
    let memory = foreign::share_memory([process, handle, high, low]).unwrap();
    // SAFETY: the byte is mapped, and the parent waits for this process before it reads.
    unsafe { memory.start().write(7) };
}

#[test]
fn only_the_named_channel_is_claimed() {
    let ((first, _), (second, _)) = (Channel::pair().unwrap(), Channel::pair().unwrap());
    let (offer, other) = (Inheritable::new(&first).unwrap(), Inheritable::new(&second).unwrap());
    let ((_, id), (number, _)) =
        (offer.name().split_once(':').unwrap(), other.name().split_once(':').unwrap());
    for name in [&format!("{number}:{id}"), &format!("999996:{id}"), "-1:", ""] {
        assert!(claim(name).unwrap().is_none(), "{name}");
    }
    assert!(claim(offer.name()).unwrap().is_some());
}

#[test]
fn a_crash_is_told_from_an_exit() {
    let cause = |code: u32| killed_by(status_from_number(code as i32)).map(|it| it.to_string());
    assert_eq!(cause(0xC000_0005).unwrap(), "exception 0xC0000005");
    assert_eq!([cause(1), cause(u32::MAX)], [None, None]);
}
