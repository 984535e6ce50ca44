//! Catching the signals that a launcher must act on.

use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::sync::{Mutex, OnceLock};
use std::{fmt, mem, ptr};

use super::Channel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(pub(super) libc::c_int);

impl Signal {
    /// Ctrl-C.
    pub const INTERRUPT: Self = Self(libc::SIGINT);
    /// Ctrl-Z.
    pub const SUSPEND: Self = Self(libc::SIGTSTP);
    pub const KILL: Self = Self(libc::SIGKILL);
    pub const BROKEN_PIPE: Self = Self(libc::SIGPIPE);

    /// The exit code that shells give a process which this signal ended.
    pub fn exit_code(self) -> i32 {
        128 + self.0
    }

    /// Ends this process by the signal, which tells a shell to stop its loop or script too.
    pub fn die(self) -> ! {
        // SAFETY: the default action runs no code of ours.
        unsafe {
            libc::signal(self.0, libc::SIG_DFL);
            libc::raise(self.0);
        }
        super::exit_now(self.exit_code())
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = match self.0 {
            libc::SIGHUP => "SIGHUP",
            libc::SIGINT => "SIGINT",
            libc::SIGABRT => "SIGABRT",
            libc::SIGBUS => "SIGBUS",
            libc::SIGKILL => "SIGKILL",
            libc::SIGSEGV => "SIGSEGV",
            libc::SIGTERM => "SIGTERM",
            libc::SIGXCPU => "SIGXCPU",
            number => return write!(out, "signal {number}"),
        };
        out.write_str(name)
    }
}

type Listener = Box<dyn Fn(Signal) + Send>;

static CATCHING: AtomicBool = AtomicBool::new(false);
static LISTENER: Mutex<Option<Listener>> = Mutex::new(None);
/// The handler's end of a channel that is never closed, so that a late handler writes to no other file.
static NOTICES: AtomicI32 = AtomicI32::new(-1);

/// While this lives, requests to end or suspend this process go to a listener instead. A JVM's own
/// handlers are put back afterwards.
pub struct CaughtSignals {
    previous: Vec<(libc::c_int, libc::sigaction)>,
}

impl CaughtSignals {
    pub fn new(listener: impl Fn(Signal) + Send + 'static) -> io::Result<Self> {
        static RELAY: OnceLock<io::Result<Channel>> = OnceLock::new();
        let notices =
            RELAY.get_or_init(start_relay).as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        if CATCHING.swap(true, Ordering::AcqRel) {
            return Err(io::Error::other("this process is running a job already"));
        }
        NOTICES.store(notices.as_raw_fd(), Ordering::Release);
        set_listener(Some(Box::new(listener)));

        let mut previous = Vec::new();
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM, libc::SIGTSTP] {
            // SAFETY: zeros are a valid `sigaction`, and the handler is safe in a signal's context.
            unsafe {
                let (mut old, mut new): (libc::sigaction, libc::sigaction) = mem::zeroed();
                libc::sigaction(signal, ptr::null(), &mut old);
                // As under nohup.
                if old.sa_sigaction != libc::SIG_IGN {
                    new.sa_sigaction = notify as extern "C" fn(libc::c_int) as usize;
                    new.sa_flags = libc::SA_RESTART;
                    libc::sigaction(signal, &new, ptr::null_mut());
                    previous.push((signal, old));
                }
            }
        }
        // Where a parent left this ignored, children vanish without an exit code.
        // SAFETY: as above, and the default action runs no code.
        unsafe {
            let mut old: libc::sigaction = mem::zeroed();
            libc::sigaction(libc::SIGCHLD, ptr::null(), &mut old);
            if old.sa_sigaction == libc::SIG_IGN {
                libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            }
        }
        Ok(Self { previous })
    }
}

impl Drop for CaughtSignals {
    fn drop(&mut self) {
        for (signal, action) in &self.previous {
            // SAFETY: this is the action that was in place before.
            unsafe { libc::sigaction(*signal, action, ptr::null_mut()) };
        }
        set_listener(None);
        CATCHING.store(false, Ordering::Release);
    }
}

fn set_listener(listener: Option<Listener>) {
    if let Ok(mut current) = LISTENER.lock() {
        *current = listener;
    }
}

fn start_relay() -> io::Result<Channel> {
    let (mut reader, writer) = Channel::pair()?;
    std::thread::Builder::new().name("mpj-signals".into()).spawn(move || {
        let mut number = [0];
        while reader.read_exact(&mut number).is_ok() {
            if let Ok(Some(listener)) = LISTENER.lock().as_deref() {
                listener(Signal(number[0].into()));
            }
        }
    })?;
    Ok(writer)
}

extern "C" fn notify(signal: libc::c_int) {
    let number = signal as u8;
    // SAFETY: `write` is safe in a handler and reads one byte. It succeeds, so `errno` is unchanged.
    unsafe { libc::write(NOTICES.load(Ordering::Acquire), ptr::from_ref(&number).cast(), 1) };
}
