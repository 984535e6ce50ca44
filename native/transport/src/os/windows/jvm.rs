//! What only the JVM around this library can do on Windows: take a signal, and tell of the exit in time.
//!
//! A DLL's own exit handlers run after the system has killed all other threads, whatever locks they held.

use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};
use std::{io, mem, slice};

use libloading::os::windows::Library;

use super::Signal;

/// A `JavaVM*`, `JNIEnv*` or `jvmtiEnv*`: each points to a pointer to a table of functions.
type Interface = *const *const *const c_void;
type Thread = *mut c_void;

// Places in those tables, from 0, and other numbers of jni.h and jvmti.h.
const DETACH_CURRENT_THREAD: usize = 5;
const GET_ENV: usize = 6;
const ATTACH_CURRENT_THREAD_AS_DAEMON: usize = 7;
const IS_SAME_OBJECT: usize = 24;
const SET_EVENT_NOTIFICATION_MODE: usize = 1;
const GET_ALL_THREADS: usize = 3;
const SUSPEND_THREAD: usize = 4;
const RESUME_THREAD: usize = 5;
const GET_CURRENT_THREAD: usize = 17;
const SET_EVENT_CALLBACKS: usize = 121;
const ADD_CAPABILITIES: usize = 141;
const JNI_VERSION_1_6: c_int = 0x1_0006;
const JVMTI_VERSION_1_1: c_int = 0x3001_0100;
const EVENT_VM_DEATH: c_int = 51;
const CAN_SUSPEND: [u32; 4] = [1 << 20, 0, 0, 0];

/// Calls a function of an interface, with the arguments and C types that follow the interface itself.
macro_rules! call {
    ($interface:ident[$place:ident]($($argument:expr => $type:ty),*) -> $result:ty) => {{
        type Function = unsafe extern "C" fn(Interface, $($type),*) -> $result;
        mem::transmute::<*const c_void, Function>(*(*$interface).add($place))($interface, $($argument),*)
    }};
}

type Handler = Box<dyn FnOnce() + Send>;

static HANDLERS: Mutex<Vec<Handler>> = Mutex::new(Vec::new());

/// # Safety
/// `F` is the type of this function of the JVM, which is never unloaded.
unsafe fn exported<F: Copy>(name: &str) -> Option<F> {
    // SAFETY: the caller's promise.
    unsafe { Library::open_already_loaded("jvm.dll").ok()?.get::<F>(name).ok().map(|function| *function) }
}

/// Has the JVM act as it would on this signal.
pub fn raise(signal: Signal) {
    // SAFETY: this is the function's type in jvm.h, and it asks only for a thread that the JVM knows.
    as_java_thread(|_| unsafe {
        exported::<unsafe extern "C" fn(c_int) -> u8>("JVM_RaiseSignal").map(|raise| raise(signal.0))
    });
}

/// Has `work` run when the JVM exits normally, unless it offers no tools' interface.
pub fn at_exit(work: extern "C" fn()) {
    let _ = at_death(move || work());
}

/// Has `handler` run after the shutdown hooks, and before all handlers that were there earlier.
pub fn at_death(handler: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut handlers = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    if handlers.is_empty() {
        as_java_thread(watch_for_death)
            .ok_or_else(|| io::Error::other("this JVM does not tell of its exit through JVMTI"))?;
    }
    handlers.push(Box::new(handler));
    Ok(())
}

fn watch_for_death(jvm: Interface) -> Option<()> {
    let mut tools: Interface = null();
    let callbacks = [None, Some(on_death as unsafe extern "C" fn(Interface, Interface))];
    // SAFETY: the types are those of jni.h and jvmti.h, whose record of callbacks begins with those for
    // the JVM's start and its death.
    unsafe {
        succeeded(call!(jvm[GET_ENV](&mut tools => &mut Interface, JVMTI_VERSION_1_1 => c_int) -> c_int))?;
        succeeded(call!(tools[SET_EVENT_CALLBACKS](
            callbacks.as_ptr().cast() => *const c_void, size_of_val(&callbacks) as c_int => c_int
        ) -> c_int))?;
        succeeded(call!(tools[SET_EVENT_NOTIFICATION_MODE](
            1 => c_int, EVENT_VM_DEATH => c_int, null_mut() => Thread
        ) -> c_int))
    }
}

/// Hands `work` the JVM, if this process has one, and makes this thread known to it meanwhile.
fn as_java_thread<T>(work: impl FnOnce(Interface) -> Option<T>) -> Option<T> {
    type GetJvms = unsafe extern "C" fn(&mut Interface, c_int, &mut c_int) -> c_int;
    let (mut jvm, mut java, mut count): (Interface, Interface, _) = (null(), null(), 0);
    // SAFETY: the types are those of jni.h, and only a thread that was attached here is detached.
    unsafe {
        exported::<GetJvms>("JNI_GetCreatedJavaVMs")?(&mut jvm, 1, &mut count);
        if count == 0 {
            return None;
        }
        if call!(jvm[GET_ENV](&mut java => &mut Interface, JNI_VERSION_1_6 => c_int) -> c_int) == 0 {
            return work(jvm);
        }
        succeeded(call!(jvm[ATTACH_CURRENT_THREAD_AS_DAEMON](
            &mut java => &mut Interface, null() => *const c_void
        ) -> c_int))?;
        let result = work(jvm);
        call!(jvm[DETACH_CURRENT_THREAD]() -> c_int);
        result
    }
}

fn succeeded(code: c_int) -> Option<()> {
    (code == 0).then_some(())
}

/// Daemon threads are still running here. They are held meanwhile, as they are during `exit` elsewhere.
unsafe extern "C" fn on_death(tools: Interface, java: Interface) {
    let (mut own, mut count, mut all): (Thread, c_int, *const Thread) = (null_mut(), 0, null());
    // SAFETY: the types are those of jni.h and jvmti.h, and the list has `count` threads if there is one.
    // Where a debugger has the sole right to suspend threads, those calls just fail.
    unsafe {
        call!(tools[ADD_CAPABILITIES](&CAN_SUSPEND => &[u32; 4]) -> c_int);
        let is_listed = call!(tools[GET_CURRENT_THREAD](&mut own => &mut Thread) -> c_int) == 0
            && call!(tools[GET_ALL_THREADS](&mut count => &mut c_int, &mut all => &mut *const Thread) -> c_int)
                == 0
            && !all.is_null();
        let mut held =
            if is_listed { slice::from_raw_parts(all, count as usize).to_vec() } else { Vec::new() };
        held.retain(|&thread| call!(java[IS_SAME_OBJECT](thread => Thread, own => Thread) -> u8) == 0);
        held.retain(|&thread| call!(tools[SUSPEND_THREAD](thread => Thread) -> c_int) == 0);
        let handlers = mem::take(&mut *HANDLERS.lock().unwrap_or_else(PoisonError::into_inner));
        handlers.into_iter().rev().for_each(|handler| handler());
        held.into_iter().for_each(|thread| _ = call!(tools[RESUME_THREAD](thread => Thread) -> c_int));
    }
}
