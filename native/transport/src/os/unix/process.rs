//! Starting processes that cannot outlive this one, and ending them.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};

use super::Signal;

/// Processes and all their descendants. The terminal's keys do not reach them, and they are killed
/// when this is dropped or this process dies, however it dies.
#[derive(Debug)]
pub struct ProcessGroup {
    /// Leads the group, and kills it when its input ends. Until it is reaped, its number is safe to
    /// signal.
    keeper: Child,
}

impl ProcessGroup {
    pub fn new() -> io::Result<Self> {
        let keeper = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT QUIT TERM TSTP TTIN TTOU; read -r _; kill -s KILL 0", "mpj-keeper"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { keeper })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.id()).spawn()
    }

    /// Asks all to end. A JVM runs its shutdown hooks.
    pub fn terminate(&self) {
        self.signal(libc::SIGTERM);
        self.signal(libc::SIGCONT);
    }

    pub fn kill(&self) {
        self.signal(libc::SIGKILL);
    }

    pub fn suspend(&self) {
        self.signal(libc::SIGTSTP);
    }

    pub fn resume(&self) {
        self.signal(libc::SIGCONT);
    }

    fn signal(&self, signal: libc::c_int) {
        // SAFETY: the call touches no memory.
        unsafe { libc::killpg(self.id(), signal) };
    }

    fn id(&self) -> libc::pid_t {
        self.keeper.id() as _
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
        // It fails only if the keeper has been reaped already.
        let _ = self.keeper.wait();
    }
}

/// Returns when this process is continued.
pub fn suspend_self() {
    // SAFETY: the call touches no memory.
    unsafe { libc::raise(libc::SIGSTOP) };
}

/// For telling another host how a process ended.
pub fn status_to_number(status: ExitStatus) -> i32 {
    status.into_raw()
}

pub fn status_from_number(number: i32) -> ExitStatus {
    ExitStatus::from_raw(number)
}

/// The signal that killed a process, if one did.
pub fn killed_by(status: ExitStatus) -> Option<Signal> {
    status.signal().map(Signal)
}

/// The word of a command line that has these bytes.
pub fn word_from_bytes(bytes: &[u8]) -> OsString {
    OsStr::from_bytes(bytes).into()
}

/// Lets a JVM decode arguments and paths beyond ASCII, which it replaces under the C locale.
pub fn allow_non_ascii(command: &mut Command) {
    // There a JVM always takes them as UTF-8.
    if cfg!(target_os = "macos") {
        return;
    }
    let setting = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(|name| {
        let given = command.get_envs().find(|(given, _)| *given == name).and_then(|(_, value)| value);
        Some((
            name,
            given.map(OsString::from).or_else(|| std::env::var_os(name)).filter(|it| !it.is_empty())?,
        ))
    });
    match setting {
        Some((_, locale)) if locale != "C" && locale != "POSIX" => {}
        Some(("LC_ALL", _)) => _ = command.env("LC_ALL", "C.UTF-8"),
        _ => _ = command.env("LC_CTYPE", "C.UTF-8"),
    }
}
