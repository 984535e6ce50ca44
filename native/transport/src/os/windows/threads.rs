//! The machine's processes and their threads, as the system lists them.

use std::process;

use windows_sys::Wdk::System::SystemInformation::{NtQuerySystemInformation, SystemProcessInformation};
use windows_sys::Win32::Foundation::STATUS_INFO_LENGTH_MISMATCH;
use windows_sys::Win32::System::Threading::GetCurrentThreadId;
use windows_sys::Win32::System::WindowsProgramming::{SYSTEM_PROCESS_INFORMATION, SYSTEM_THREAD_INFORMATION};

/// Ready, running, about to run, waiting for its stack, and ready with no core chosen yet.
const RUNNABLE_STATES: [u32; 5] = [1, 2, 3, 6, 7];

/// Whether a thread other than the caller runs, or waits for a core or the disk. No, if that is unknown.
pub fn is_another_thread_runnable() -> bool {
    // SAFETY: the call has no preconditions.
    let caller = unsafe { GetCurrentThreadId() };
    threads_of(process::id()).into_iter().any(|(id, state)| id != caller && RUNNABLE_STATES.contains(&state))
}

/// The id and the state of each thread of a process.
pub(super) fn threads_of(process: u32) -> Vec<(u32, u32)> {
    let Some(list) = list_processes() else { return Vec::new() };
    let mut place = list.as_ptr().cast::<SYSTEM_PROCESS_INFORMATION>();
    // SAFETY: the list has at least one record. Each is followed by those of its threads, and says how far
    // it is to the next. Wine does not align them.
    unsafe {
        while place.read_unaligned().UniqueProcessId.addr() != process as usize {
            match place.read_unaligned().NextEntryOffset {
                0 => return Vec::new(),
                distance => place = place.byte_add(distance as usize),
            }
        }
        let (first, count) =
            (place.add(1).cast::<SYSTEM_THREAD_INFORMATION>(), place.read_unaligned().NumberOfThreads);
        let threads = (0..count as usize).map(|index| first.add(index).read_unaligned());
        threads.map(|thread| (thread.ClientId.UniqueThread.addr() as u32, thread.ThreadState)).collect()
    }
}

fn list_processes() -> Option<Vec<u64>> {
    let mut bytes: u32 = 1 << 20;
    loop {
        let mut list = vec![0u64; bytes as usize / 8];
        // SAFETY: the buffer has the size passed.
        match unsafe {
            NtQuerySystemInformation(SystemProcessInformation, list.as_mut_ptr().cast(), bytes, &mut 0)
        } {
            0.. => return Some(list),
            STATUS_INFO_LENGTH_MISMATCH => bytes = bytes.checked_mul(2)?,
            _ => return None,
        }
    }
}
