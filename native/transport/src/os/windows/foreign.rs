//! Living under another program's launcher, with its library in this process.

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsHandle, AsRawHandle, OwnedHandle};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{io, iter, ptr};

use libloading::os::windows::{LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_WITH_ALTERED_SEARCH_PATH, Library};
use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle, FILETIME, LocalFree};
use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetProcessAffinityMask, GetProcessTimes, GetThreadDescription, OpenProcess,
    OpenThread, PROCESS_BASIC_INFORMATION, PROCESS_DUP_HANDLE, PROCESS_QUERY_LIMITED_INFORMATION,
    PROCESS_TERMINATE, QueryFullProcessImageNameW, THREAD_QUERY_LIMITED_INFORMATION, TerminateProcess,
};

use super::handles::{check, own};
use super::process::taking_children_along;
use super::text::wide;
use super::{CaughtSignals, SharedMemory, jvm, threads};

/// The programs that start the ranks of a host, for MS-MPI and for Intel MPI.
const PROCESS_MANAGERS: [&str; 3] = ["smpd.exe", "mpiexec.exe", "hydra_pmi_proxy.exe"];

/// Loads a library. One that is named without a folder is never taken from the working directory.
///
/// # Safety
/// The library's initializers run.
pub unsafe fn load_globally(name: &OsStr) -> Result<libloading::Library, libloading::Error> {
    let is_placed = Path::new(name).is_absolute();
    let search = if is_placed { LOAD_WITH_ALTERED_SEARCH_PATH } else { LOAD_LIBRARY_SEARCH_DEFAULT_DIRS };
    // SAFETY: the caller's promise. The first call touches no memory.
    unsafe {
        // The library must be polled, and the shortest pause would otherwise be 16 ms.
        timeBeginPeriod(1);
        Library::load_with_flags(name, search).map(Into::into)
    }
}

/// Runs `work`. A library cannot take the JVM's handlers away here.
pub fn keeping_signal_handlers<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Does nothing, since a launcher ends its ranks without asking.
pub fn obey_signals() {}

/// Whether a JVM exits with this code when a signal asks it to.
pub fn is_answer_to_signal(code: i32) -> bool {
    [130, 143].contains(&code)
}

/// Has the JVM's exit call `handler`, before all handlers that were there earlier. The JVM does not tell
/// the exit code, so the handler gets 0.
pub fn at_exit(handler: impl FnOnce(i32) + Send + 'static) -> io::Result<()> {
    jvm::at_death(|| handler(0))
}

/// The status of a process that exits with this code.
pub fn exit_status(code: i32) -> process::ExitStatus {
    super::status_from_number(code)
}

/// Runs another program in this one's place, and returns only if that fails. The program hears Ctrl-C
/// itself, and dies if this process does.
pub fn replace_process(command: &mut Command) -> io::Error {
    match CaughtSignals::new(drop).and_then(|_ignored| taking_children_along(|| command.status())) {
        Ok(status) => super::exit_now(super::status_to_number(status)),
        Err(error) => error,
    }
}

fn open_process(id: u32, access: u32) -> io::Result<OwnedHandle> {
    // SAFETY: the call touches no memory, and the handle is new.
    unsafe { own(OpenProcess(access, 0, id)) }
}

/// A process above this one. What may not be read about it counts as absent.
pub struct Ancestor {
    id: u32,
    process: OwnedHandle,
}

impl Ancestor {
    /// The parent, its parent, and so on.
    pub fn all() -> impl Iterator<Item = Self> {
        iter::successors(Self::open(process::id()), Self::parent).skip(1)
    }

    fn open(id: u32) -> Option<Self> {
        Some(Self { id, process: open_process(id, PROCESS_QUERY_LIMITED_INFORMATION).ok()? })
    }

    fn parent(&self) -> Option<Self> {
        let mut facts = PROCESS_BASIC_INFORMATION::default();
        let (process, size) = (self.process.as_raw_handle(), size_of_val(&facts) as u32);
        // SAFETY: the record is of the kind and the size passed.
        unsafe {
            NtQueryInformationProcess(process, ProcessBasicInformation, (&raw mut facts).cast(), size, &mut 0)
        };
        // The id of a parent that has ended may be a newer process's by now.
        Self::open(facts.InheritedFromUniqueProcessId as u32).filter(|parent| parent.birth() <= self.birth())
    }

    fn birth(&self) -> (u32, u32) {
        let [birth, end, kernel, user] = &mut [FILETIME::default(); 4];
        // SAFETY: the call writes only the four times.
        unsafe { GetProcessTimes(self.process.as_raw_handle(), birth, end, kernel, user) };
        (birth.dwHighDateTime, birth.dwLowDateTime)
    }

    pub fn program(&self) -> Option<PathBuf> {
        let mut path = vec![0; 1 << 15];
        let (process, mut length) = (self.process.as_raw_handle(), path.len() as u32);
        // SAFETY: the length passed is the buffer's.
        check(unsafe { QueryFullProcessImageNameW(process, 0, path.as_mut_ptr(), &mut length) }).ok()?;
        Some(OsString::from_wide(&path[..length as usize]).into())
    }

    pub fn terminate(&self) {
        if let Ok(process) = open_process(self.id, PROCESS_TERMINATE) {
            // SAFETY: the handle is open.
            unsafe { TerminateProcess(process.as_raw_handle(), 1) };
        }
    }

    /// Whether it started with a setting that a launcher gave this process. No public call reads another
    /// process's environment, so that is taken to hold for all but the launchers themselves.
    pub fn has_setting(&self, _setting: &str) -> bool {
        let program = self.program().unwrap_or_default();
        !PROCESS_MANAGERS
            .iter()
            .any(|name| program.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name)))
    }

    pub fn has_thread(&self, name: &str) -> bool {
        threads::threads_of(self.id).into_iter().any(|(id, _)| is_thread_named(id, &wide(name)))
    }
}

fn is_thread_named(id: u32, name: &[u16]) -> bool {
    let mut found = ptr::null_mut();
    // SAFETY: the handle is new. The description ends with a zero, as `name` does, so the comparison stops
    // within it, and it is ours to free.
    unsafe {
        let thread = own(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, 0, id));
        if !thread.is_ok_and(|thread| GetThreadDescription(thread.as_raw_handle(), &mut found) >= 0) {
            return false;
        }
        let is_equal = name.iter().enumerate().all(|(index, &unit)| *found.add(index) == unit);
        LocalFree(found.cast());
        is_equal
    }
}

/// What is the same for the processes of one running system, and for no others in a network.
pub fn machine_id() -> String {
    super::host_name()
}

/// What tells the containers of one machine apart. Each has a host name of its own already.
pub fn container_id() -> [u64; 2] {
    [0; 2]
}

/// A bit for each core that this process may run on.
pub fn allowed_cores() -> [u64; 16] {
    let (mut cores, mut mask) = ([0; 16], 0);
    // SAFETY: the call writes only the two masks.
    unsafe { GetProcessAffinityMask(GetCurrentProcess(), &mut mask, &mut 0) };
    // There is no mask for a process that spans several groups of 64 cores.
    cores[0] = if mask == 0 { u64::MAX } else { mask as u64 };
    cores
}

/// Where a process keeps shared memory: its id, the handle, and the two halves of the memory's id.
pub type Whereabouts = [u64; 4];

pub fn whereabouts(memory: &SharedMemory) -> io::Result<Whereabouts> {
    let (handle, id) = (memory.as_handle().as_raw_handle().addr(), memory.id());
    Ok([process::id().into(), handle as u64, (id >> 64) as u64, id as u64])
}

/// Maps another process's memory. The system allows that only to the same user.
pub fn share_memory([process, handle, high, low]: Whereabouts) -> io::Result<SharedMemory> {
    let (owner, mut copy) = (open_process(process as u32, PROCESS_DUP_HANDLE)?, ptr::null_mut());
    let (owner, handle) = (owner.as_raw_handle(), ptr::without_provenance_mut(handle as usize));
    // SAFETY: the call accepts any number, and the copy is new.
    let memory = SharedMemory::map(unsafe {
        check(DuplicateHandle(owner, handle, GetCurrentProcess(), &mut copy, 0, 0, DUPLICATE_SAME_ACCESS))?;
        own(copy)?
    })?;
    match memory.id() == u128::from(high) << 64 | u128::from(low) {
        true => Ok(memory),
        false => Err(io::ErrorKind::NotFound.into()),
    }
}
