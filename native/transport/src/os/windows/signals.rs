//! Catching the console's events that a launcher must act on.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, io, thread};

use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT, SetConsoleCtrlHandler,
};
use windows_sys::core::BOOL;

use super::handles::check;
use super::jvm;

/// The number that Unix has for the same request, or the code of an exception that ended a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(pub(super) i32);

impl Signal {
    /// Ctrl-C.
    pub const INTERRUPT: Self = Self(2);
    /// Never comes.
    pub const SUSPEND: Self = Self(20);
    /// Never seen: a process that is killed just has the exit code that its killer chose.
    pub const KILL: Self = Self(9);
    pub const BROKEN_PIPE: Self = Self(13);
    const TERMINATE: Self = Self(15);

    /// The exit code of a JVM that this ended.
    pub fn exit_code(self) -> i32 {
        if self.0 < 0 { self.0 } else { 128 + self.0 }
    }

    pub fn die(self) -> ! {
        super::exit_now(self.exit_code())
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::INTERRUPT => out.write_str("Ctrl-C"),
            Self::TERMINATE => out.write_str("a request to end"),
            Self(code) => write!(out, "exception {code:#X}"),
        }
    }
}

type Listener = Box<dyn Fn(Signal) + Send>;

static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);

fn listener() -> MutexGuard<'static, Option<Listener>> {
    LISTENER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, requests to end this process go to a listener instead of a JVM's own handler.
pub struct CaughtSignals(());

impl CaughtSignals {
    pub fn new(new: impl Fn(Signal) + Send + 'static) -> io::Result<Self> {
        let mut current = listener();
        if current.is_some() {
            return Err(io::Error::other("this process is running a job already"));
        }
        // SAFETY: the handler may run on any thread. The newest handler is asked first.
        check(unsafe { SetConsoleCtrlHandler(Some(hear_console), 1) })?;
        *current = Some(Box::new(new));
        Ok(Self(()))
    }
}

impl Drop for CaughtSignals {
    fn drop(&mut self) {
        // SAFETY: this only takes the handler off a list.
        unsafe { SetConsoleCtrlHandler(Some(hear_console), 0) };
        *listener() = None;
    }
}

/// Asks this process to end: its listener if it has one, and otherwise its JVM, which runs its shutdown hooks.
pub fn terminate_self() {
    if !notify(Signal::TERMINATE) {
        jvm::raise(Signal::TERMINATE);
    }
}

fn notify(signal: Signal) -> bool {
    listener().as_ref().map(|listener| listener(signal)).is_some()
}

/// Runs on a thread that the system starts, and tells whether the event is dealt with.
extern "system" fn hear_console(event: u32) -> BOOL {
    match event {
        CTRL_C_EVENT => notify(Signal::INTERRUPT).into(),
        // The ranks hear this one themselves, and print their threads' stacks.
        CTRL_BREAK_EVENT => 1,
        CTRL_CLOSE_EVENT => {
            notify(Signal::TERMINATE);
            // The process is ended when this returns, and the ranks with it.
            thread::sleep(Duration::from_secs(4));
            1
        }
        _ => 0,
    }
}
