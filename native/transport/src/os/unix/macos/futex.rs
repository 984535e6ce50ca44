//! Sleeping on a word of shared memory, with the calls that macOS has had since 14.4.

use std::ffi::{CStr, c_int, c_void};
use std::sync::LazyLock;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use libc::{OS_CLOCK_MACH_ABSOLUTE_TIME, OS_SYNC_WAIT_ON_ADDRESS_SHARED, OS_SYNC_WAKE_BY_ADDRESS_SHARED};
use libloading::os::unix::Library;

use super::naps;

const WORD_BYTES: usize = size_of::<AtomicU32>();

/// As in `os/os_sync_wait_on_address.h`.
struct Calls {
    wait: unsafe extern "C" fn(*mut c_void, u64, usize, u32) -> c_int,
    wait_for: unsafe extern "C" fn(*mut c_void, u64, usize, u32, u32, u64) -> c_int,
    wake_all: unsafe extern "C" fn(*mut c_void, usize, u32) -> c_int,
}

/// Looked up and not linked, so that the library still loads on an older system.
static CALLS: LazyLock<Option<Calls>> = LazyLock::new(|| {
    // SAFETY: these are the functions' types.
    unsafe {
        Some(Calls {
            wait: find(c"os_sync_wait_on_address")?,
            wait_for: find(c"os_sync_wait_on_address_with_timeout")?,
            wake_all: find(c"os_sync_wake_by_address_all")?,
        })
    }
});

/// # Safety
/// `T` must be the type of this function of the system's library.
unsafe fn find<T: Copy>(name: &CStr) -> Option<T> {
    // SAFETY: the caller's promise, and that library is never unloaded.
    unsafe { Library::this().get::<T>(name).ok().map(|function| *function) }
}

/// Sleeps while `word` holds `expected`, for at most `limit`. May return early for no reason.
pub fn sleep_while(word: &AtomicU32, expected: u32, limit: Option<Duration>) {
    let Some(calls) = &*CALLS else { return naps::sleep_while(word, expected, limit) };
    let (address, value, shared) = (word.as_ptr().cast(), expected.into(), OS_SYNC_WAIT_ON_ADDRESS_SHARED);
    // A limit of zero is an error.
    let nanoseconds = limit.map(|limit| limit.as_nanos().clamp(1, u32::MAX.into()) as u64);
    // SAFETY: the kernel only reads the word, which outlives the call.
    unsafe {
        match nanoseconds {
            None => (calls.wait)(address, value, WORD_BYTES, shared),
            Some(limit) => {
                (calls.wait_for)(address, value, WORD_BYTES, shared, OS_CLOCK_MACH_ABSOLUTE_TIME, limit)
            }
        };
    }
}

/// Wakes every thread, of any process, that sleeps on `word`.
pub fn wake_all(word: &AtomicU32) {
    let Some(calls) = &*CALLS else { return naps::wake_all(word) };
    // SAFETY: the kernel uses the address as a key and does not touch the word.
    unsafe { (calls.wake_all)(word.as_ptr().cast(), WORD_BYTES, OS_SYNC_WAKE_BY_ADDRESS_SHARED) };
}
