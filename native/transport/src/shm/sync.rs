//! The real atomics and sleeps, or loom's stand-ins when the protocols are model-checked.

#[cfg(not(loom))]
pub use {
    crate::os::{sleep_while, wake_all},
    std::sync::atomic::{AtomicU32, AtomicU64, Ordering, fence},
};
#[cfg(loom)]
pub use {
    futex::{sleep_while, wake_all},
    loom::sync::atomic::{AtomicU32, AtomicU64, Ordering, fence},
};

/// Follows a `SeqCst` operation that a later `SeqCst` load must not overtake. Loom orders only fences so.
#[inline(always)]
pub fn model_sequential_consistency() {
    #[cfg(loom)]
    fence(Ordering::SeqCst);
}

#[cfg(loom)]
mod futex {
    use std::time::Duration;

    use loom::sync::atomic::{AtomicU32, Ordering};
    use loom::sync::{Condvar, Mutex};

    loom::lazy_static! {
        static ref KERNEL: (Mutex<()>, Condvar) = (Mutex::new(()), Condvar::new());
    }

    pub fn sleep_while(word: &AtomicU32, expected: u32, _: Option<Duration>) {
        let guard = KERNEL.0.lock().unwrap();
        if word.load(Ordering::Relaxed) == expected {
            drop(KERNEL.1.wait(guard));
        }
    }

    pub fn wake_all(_: &AtomicU32) {
        let _guard = KERNEL.0.lock().unwrap();
        KERNEL.1.notify_all();
    }
}
