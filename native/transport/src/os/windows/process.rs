//! Starting processes that cannot outlive this one, and ending them.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, PoisonError};
use std::{env, io, ptr, thread};

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS, RtlNtStatusToDosError};
use windows_sys::Win32::System::Console::GetConsoleCP;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED, GetCurrentProcess,
};

use super::handles::{Event, check, own, random_id};
use super::{Signal, terminate_self};

/// Names the event that asks a group's processes to end.
const TERMINATION_VARIABLE: &str = "MPJ_TERMINATION";

#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    /// For want of a handle on a child's first thread, which the standard library keeps to itself.
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// Processes and all their descendants. Ctrl-C does not reach them, and they are killed when this is
/// dropped or this process dies, however it dies.
#[derive(Debug)]
pub struct ProcessGroup {
    job: JobObject,
    termination: Event,
    termination_name: String,
}

impl ProcessGroup {
    pub fn new() -> io::Result<Self> {
        let (job, termination_name) = (JobObject::new()?, format!("{:x}", random_id()?));
        // A crash must end the process, and not wait for a click.
        job.set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION)?;
        Ok(Self { job, termination: Event::lasting(Some(&termination_name))?, termination_name })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        // Without a console to share, each process would open a window.
        // SAFETY: the call has no preconditions.
        let window = if unsafe { GetConsoleCP() } == 0 { CREATE_NO_WINDOW } else { 0 };
        // Suspended, so that it starts no process before it is in the group.
        command.creation_flags(CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | window);
        command.env(TERMINATION_VARIABLE, &self.termination_name);
        taking_children_along(|| {
            let mut child = command.spawn()?;
            match self.job.add(child.as_raw_handle()).and_then(|()| resume(&child)) {
                Ok(()) => Ok(child),
                Err(error) => child.kill().and(Err(error)),
            }
        })
    }

    /// Asks all to end. A JVM that [heeds](heed_termination) this runs its shutdown hooks.
    pub fn terminate(&self) {
        self.termination.set();
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.0.as_raw_handle(), 1) };
    }

    /// Nothing calls for it, as [`Signal::SUSPEND`] never comes.
    pub fn suspend(&self) {}

    pub fn resume(&self) {}
}

fn resume(child: &Child) -> io::Result<()> {
    // SAFETY: the handle is open, and neither call touches memory.
    unsafe {
        match NtResumeProcess(child.as_raw_handle()) {
            0.. => Ok(()),
            status => Err(io::Error::from_raw_os_error(RtlNtStatusToDosError(status) as i32)),
        }
    }
}

/// If this process dies during `work`, so do its children, even one that has only just been created.
pub(super) fn taking_children_along<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    /// Holds this process, and so each child from its first moment. It has no effect at other times.
    static FAMILY: Mutex<Option<JobObject>> = Mutex::new(None);
    let mut family = FAMILY.lock().unwrap_or_else(PoisonError::into_inner);
    let family = match &mut *family {
        Some(family) => family,
        none => {
            let job = JobObject::new()?;
            // SAFETY: the call has no preconditions.
            job.add(unsafe { GetCurrentProcess() })?;
            none.insert(job)
        }
    };
    family.set_limits(JOB_OBJECT_LIMIT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)?;
    let outcome = work();
    family.set_limits(JOB_OBJECT_LIMIT_BREAKAWAY_OK).and(outcome)
}

/// Lets [`ProcessGroup::terminate`] reach this process, since Windows has no signal for that.
pub fn heed_termination() -> io::Result<()> {
    let Ok(name) = env::var(TERMINATION_VARIABLE) else { return Ok(()) };
    let termination = Event::lasting(Some(&name))?;
    let heed = move || termination.wait(None).then(terminate_self);
    thread::Builder::new().name("mpj-termination".into()).stack_size(256 << 10).spawn(heed).map(drop)
}

#[derive(Debug)]
struct JobObject(OwnedHandle);

impl JobObject {
    fn new() -> io::Result<Self> {
        // SAFETY: both pointers may be null, and the handle is new.
        unsafe { own(CreateJobObjectW(ptr::null(), ptr::null())) }.map(Self)
    }

    fn set_limits(&self, flags: u32) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the record is of the kind and the size passed.
        check(unsafe {
            SetInformationJobObject(self.0.as_raw_handle(), kind, (&raw const limits).cast(), size)
        })
    }

    fn add(&self, process: HANDLE) -> io::Result<()> {
        // SAFETY: the call accepts any handles.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) })
    }
}

/// Nothing calls for it, as [`Signal::SUSPEND`] never comes.
pub fn suspend_self() {}

/// For telling another host how a process ended.
pub fn status_to_number(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

pub fn status_from_number(number: i32) -> ExitStatus {
    ExitStatus::from_raw(number as u32)
}

/// The exception that killed a process, if one did. The system's own codes all begin alike.
pub fn killed_by(status: ExitStatus) -> Option<Signal> {
    status.code().filter(|&code| code as u32 >> 28 == 0xC).map(Signal)
}
