//! Living under another program's launcher, with its library in this process.

use std::ffi::{OsStr, c_int, c_void};
use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{io, mem, ptr};

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

use super::SharedMemory;
use super::inherit::identity;

/// Loads a library so that the plug-ins which it loads later find its symbols.
///
/// # Safety
/// The library's initializers run.
pub unsafe fn load_globally(name: &OsStr) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: the caller's promise.
    unsafe { Library::open(Some(name), RTLD_LAZY | RTLD_GLOBAL) }.map(Into::into)
}

/// Runs `work`, and then takes back the signals that it took from the JVM.
pub fn keeping_signal_handlers<T>(work: impl FnOnce() -> T) -> T {
    use libc::{SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGPIPE, SIGQUIT, SIGSEGV, SIGTERM, SIGTRAP};
    let signals = [SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPIPE, SIGQUIT, SIGHUP, SIGINT, SIGTERM];
    let saved = signals.into_iter().chain([libc::SIGUSR2, libc::SIGXFSZ]).map(|signal| {
        // SAFETY: zeros are a valid `sigaction`, which the call only fills.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            (signal, action)
        }
    });
    let saved: Vec<_> = saved.collect();
    let result = work();
    for (signal, action) in saved {
        // SAFETY: this action was in place a moment ago.
        unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
    }
    result
}

/// Lets requests to end this process work again, once the JVM has stopped answering them.
pub fn obey_signals() {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        // SAFETY: neither action runs code of ours.
        unsafe {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

/// Whether a JVM exits with this code when a signal asks it to.
pub fn is_answer_to_signal(code: i32) -> bool {
    [libc::SIGHUP, libc::SIGINT, libc::SIGTERM].contains(&(code - 128))
}

/// Has `exit` call `handler` with the exit code, before all handlers that were there earlier.
pub fn at_exit(handler: impl FnOnce(i32) + Send + 'static) -> io::Result<()> {
    type Handler = (u32, Box<dyn FnOnce(i32) + Send>);
    unsafe extern "C" {
        fn on_exit(function: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn call(code: c_int, handler: *mut c_void) {
        // SAFETY: this is the box that was leaked below, and `exit` calls each handler once.
        let (owner, handler) = *unsafe { Box::from_raw(handler.cast::<Handler>()) };
        // A forked child inherits the handlers.
        if owner == process::id() {
            handler(code & 0xff);
        }
    }
    let handler: Box<Handler> = Box::new((process::id(), Box::new(handler)));
    // SAFETY: `call` takes what it is given here.
    match unsafe { on_exit(call, Box::into_raw(handler).cast()) } {
        0 => Ok(()),
        _ => Err(io::ErrorKind::OutOfMemory.into()),
    }
}

/// The status of a process that exits with this code.
pub fn exit_status(code: i32) -> process::ExitStatus {
    std::os::unix::process::ExitStatusExt::from_raw(code << 8)
}

/// Becomes another program, and returns only if that fails.
pub fn replace_process(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

/// A process above this one. What may not be read about it counts as absent.
pub struct Ancestor(PathBuf);

impl Ancestor {
    /// The parent, its parent, and so on.
    pub fn all() -> impl Iterator<Item = Self> {
        std::iter::successors(Self("/proc/self".into()).parent(), Self::parent)
    }

    fn parent(&self) -> Option<Self> {
        let status = fs::read_to_string(self.0.join("status")).ok()?;
        let id = status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim();
        (id != "0").then(|| Self(Path::new("/proc").join(id)))
    }

    pub fn program(&self) -> Option<PathBuf> {
        fs::read_link(self.0.join("exe")).ok()
    }

    pub fn terminate(&self) {
        if let Some(id) = self.0.file_name().and_then(|name| name.to_str()?.parse().ok()) {
            // SAFETY: the call touches no memory.
            unsafe { libc::kill(id, libc::SIGTERM) };
        }
    }

    /// Whether it started with this `NAME=value` in its environment.
    pub fn has_setting(&self, setting: &str) -> bool {
        let all = fs::read(self.0.join("environ")).unwrap_or_default();
        all.split(|&byte| byte == 0).any(|found| found == setting.as_bytes())
    }

    pub fn has_thread(&self, name: &str) -> bool {
        let mut threads = fs::read_dir(self.0.join("task")).into_iter().flatten().flatten();
        threads.any(|it| fs::read_to_string(it.path().join("comm")).is_ok_and(|found| found.trim() == name))
    }
}

/// What is the same for the processes of one running kernel, and for no others.
pub fn machine_id() -> String {
    fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_else(|_| super::host_name())
}

/// What tells the containers of one machine apart.
pub fn container_id() -> [u64; 2] {
    ["/proc/self/ns/pid", "/proc/self/ns/net"].map(|path| fs::metadata(path).map_or(0, |it| it.ino()))
}

/// A bit for each core that this thread may run on.
pub fn allowed_cores() -> [u64; 16] {
    let mut cores = [u64::MAX; 16];
    // SAFETY: the call writes at most the size that it is given.
    unsafe { libc::sched_getaffinity(0, size_of_val(&cores), cores.as_mut_ptr().cast()) };
    cores
}

/// Where a process keeps shared memory: its id, the descriptor, and the file's device and inode.
pub type Whereabouts = [u64; 4];

pub fn whereabouts(memory: &SharedMemory) -> io::Result<Whereabouts> {
    let number = memory.as_fd().as_raw_fd();
    let (device, inode) = identity(number)?;
    Ok([process::id().into(), number as u64, device, inode])
}

/// Maps another process's memory. The kernel allows that only to the same user.
pub fn share_memory([process, number, device, inode]: Whereabouts) -> io::Result<SharedMemory> {
    let path = format!("/proc/{process}/fd/{number}");
    let found = fs::metadata(&path)?;
    if (found.dev(), found.ino()) != (device, inode) {
        return Err(io::ErrorKind::NotFound.into());
    }
    SharedMemory::map(File::options().read(true).write(true).open(path)?.into())
}
