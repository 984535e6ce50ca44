//! What is written alike for every system.

use std::path::PathBuf;
use std::{env, thread};

/// The folder name of this platform's native code, as `NativeLoader` spells it.
pub fn platform() -> String {
    format!("{}-{}", env::consts::OS, env::consts::ARCH)
}

/// How many cores this process may keep busy, given its affinity and its cgroup's quota.
pub fn usable_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// What this system calls the library that Linux calls so: on macOS, `libmpi.so.40` is `libmpi.40.dylib`.
pub fn library_file(name: &str) -> String {
    match name.split_once(".so.") {
        Some((stem, version)) if cfg!(target_os = "macos") => format!("{stem}.{version}.dylib"),
        _ => name.into(),
    }
}

/// Where the user keeps libraries. On macOS that includes Homebrew's folders, which the loader does not search.
pub fn library_folders() -> Vec<PathBuf> {
    let (variable, usual) = if cfg!(target_os = "macos") {
        ("DYLD_LIBRARY_PATH", &["/opt/homebrew/lib", "/usr/local/lib"][..])
    } else {
        ("LD_LIBRARY_PATH", &[][..])
    };
    env::split_paths(&env::var_os(variable).unwrap_or_default())
        .chain(usual.iter().map(PathBuf::from))
        .collect()
}
