//! What a processor can be told about its caches.

#[cfg(not(target_arch = "x86_64"))]
pub use anywhere::*;
#[cfg(target_arch = "x86_64")]
pub use x86_64::*;

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::asm;
    use std::arch::x86_64::{
        __m128i, _MM_HINT_T0, _mm_loadu_si128, _mm_prefetch, _mm_sfence, _mm_stream_si128,
    };
    use std::sync::atomic::{AtomicBool, Ordering};

    pub const CAN_COPY_PAST_CACHES: bool = true;

    /// Starts to bring a cache line to this core. Only a hint.
    #[inline(always)]
    pub fn prefetch(address: *const u8) {
        // SAFETY: a prefetch never faults and changes nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address.cast()) }
    }

    /// The same, ready to be written.
    #[inline(always)]
    pub fn prefetch_for_writing(address: *const u8) {
        if HAS_PREFETCHW.load(Ordering::Relaxed) {
            // SAFETY: as above, and the processor has the instruction.
            unsafe { asm!("prefetchw [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) }
        }
    }

    static HAS_PREFETCHW: AtomicBool = AtomicBool::new(false);

    /// Turns [`prefetch_for_writing`] on if the processor has it. The first x86-64 ones would fault.
    pub fn learn_processor() {
        #[allow(unused_unsafe, reason = "only older compilers ask for it")]
        // SAFETY: every x86-64 processor answers this question.
        let features = unsafe { std::arch::x86_64::__cpuid(0x8000_0001) };
        HAS_PREFETCHW.store(features.ecx & 1 << 8 != 0, Ordering::Relaxed);
    }

    /// Copies straight to memory, without fetching the lines that it overwrites.
    pub fn copy_past_caches(to: &mut [u8], from: &[u8]) {
        assert_eq!(to.len(), from.len());
        let (head, body, tail) = bytemuck::pod_align_to_mut::<u8, __m128i>(to);
        let (from_head, rest) = from.split_at(head.len());
        let (from_body, from_tail) = rest.as_chunks::<16>();
        head.copy_from_slice(from_head);
        // SAFETY: each store is to an aligned part of `to`, and each load is of 16 bytes of `from`. The
        // fence orders the stores before any other access, as Rust requires of them.
        unsafe {
            for (to, from) in body.iter_mut().zip(from_body) {
                _mm_stream_si128(to, _mm_loadu_si128(from.as_ptr().cast()));
            }
            _mm_sfence();
        }
        tail.copy_from_slice(from_tail);
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod anywhere {
    pub use mpj_engine::copy as copy_past_caches;

    pub const CAN_COPY_PAST_CACHES: bool = false;

    #[inline(always)]
    pub fn prefetch(_: *const u8) {}

    #[inline(always)]
    pub fn prefetch_for_writing(_: *const u8) {}

    pub fn learn_processor() {}
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_copy_past_the_caches_is_exact() {
        let from: Vec<u8> = (1..=200).collect();
        for (start, length) in (0..17).flat_map(|start| (0..150).map(move |length| (start, length))) {
            let mut to = [0; 200];
            super::copy_past_caches(&mut to[start..][..length], &from[3..][..length]);
            assert_eq!(to[start..][..length], from[3..][..length]);
            assert_eq!(to.iter().filter(|&&byte| byte != 0).count(), length);
        }
    }
}
