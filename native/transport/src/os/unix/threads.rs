//! This process's own threads, and its end.

use super::facts::Process;

pub(super) struct Thread {
    pub name: Vec<u8>,
    /// It runs, or waits for a core or the disk.
    pub is_runnable: bool,
}

/// Whether a thread other than the caller is runnable. No, if that is unknown.
pub fn is_another_thread_runnable() -> bool {
    Process::own().threads().filter(|thread| thread.is_runnable).count() > 1
}

/// Has `work` run when the process exits normally, unless memory is short.
pub fn at_exit(work: extern "C" fn()) {
    // SAFETY: the function takes no arguments, and the C library calls it before unloading its code.
    unsafe { libc::atexit(work) };
}
