//! What is written alike for every system.

use std::thread;

/// The folder name of this platform's native code, as `NativeLoader` spells it.
pub fn platform() -> String {
    format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH)
}

/// How many cores this process may keep busy, given its affinity and its cgroup's quota.
pub fn usable_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
