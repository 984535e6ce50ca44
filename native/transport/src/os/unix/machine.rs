//! Facts about this machine and this process.

pub fn host_name() -> String {
    let mut name = [0u8; 256];
    // SAFETY: the length passed is within the buffer, and leaves its last zero in place.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len() - 1) };
    match name.iter().position(|&byte| byte == 0) {
        Some(length @ 1..) => String::from_utf8_lossy(&name[..length]).into_owned(),
        _ => "localhost".into(),
    }
}

/// Ends this process without running exit handlers, which other threads' locks could block.
pub fn exit_now(code: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}

/// Allows this process as many open files as the system will, and tells how many that is.
pub fn raise_open_file_limit() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: both calls get a valid `rlimit`.
    unsafe {
        libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit);
        // macOS shows no hard limit, but refuses a soft one above its `OPEN_MAX`.
        let most = if cfg!(target_os = "macos") { limit.rlim_max.min(10240) } else { limit.rlim_max };
        let raised = libc::rlimit { rlim_cur: most.max(limit.rlim_cur), ..limit };
        if libc::setrlimit(libc::RLIMIT_NOFILE, &raised) == 0 { raised.rlim_cur } else { limit.rlim_cur }
    }
}
