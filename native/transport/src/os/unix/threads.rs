//! This process's own threads, and its end.

use std::fs;

/// Whether a thread other than the caller runs, or waits for a core or the disk. No, if that is unknown.
pub fn is_another_thread_runnable() -> bool {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let states = threads.filter_map(|thread| {
        // The state follows the thread's name, which is in parentheses and may contain anything.
        let stat = fs::read(thread.path().join("stat")).ok()?;
        stat.get(stat.iter().rposition(|&byte| byte == b')')? + 2).copied()
    });
    states.filter(|state| matches!(state, b'R' | b'D')).count() > 1
}

/// Has `work` run when the process exits normally, unless memory is short.
pub fn at_exit(work: extern "C" fn()) {
    // SAFETY: the function takes no arguments, and the C library calls it before unloading its code.
    unsafe { libc::atexit(work) };
}
