//! Which thread makes a call, and from which line.
//!
//! Naming a line takes Java many microseconds. So it is asked once for each stack, and a stack is
//! recognised by its raw frames, which the JVM's tool interface gives far sooner.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::ptr;

use jni::sys::{JNI_OK, jclass, jmethodID, jobject};
use mpj_profile::Site;
use rustc_hash::FxHashMap;

use crate::entry::{Failure, Outcome};
use crate::env::{Env, Text, jni};
use crate::threads::succeeded;

/// More than the library's own frames ever take, so that the program's line is among them.
const DEPTH: usize = 18;

/// A recursive program can have any number of stacks.
const MOST_STACKS: usize = 2048;

const JVMTI_VERSION_1_0: i32 = 0x3001_0000;

/// `jvmtiFrameInfo`. The JVM never gives one method's id to another.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C)]
struct Frame {
    method: usize,
    location: i64,
}

/// `jvmtiInterface_1_`, up to function 104.
#[repr(C)]
struct ToolFunctions {
    _earlier: [*const c_void; 103],
    get_stack_trace: unsafe extern "system" fn(Tools, jobject, i32, i32, *mut Frame, *mut i32) -> i32,
}

type Tools = *const *const ToolFunctions;

thread_local! {
    static SITES: RefCell<FxHashMap<[Frame; DEPTH], u32>> = RefCell::default();
}

pub struct Callers {
    /// Null in a JVM without the tool interface.
    tools: Tools,
    native: jclass,
    thread_id: jmethodID,
    thread_name: jmethodID,
    call_site: jmethodID,
}

// SAFETY: a tool environment, a global reference and method ids are valid on every thread, and none is freed.
unsafe impl Send for Callers {}
// SAFETY: as above.
unsafe impl Sync for Callers {}

impl Callers {
    /// To be called from a native method.
    pub fn new(env: Env) -> Outcome<Self> {
        let checked =
            |is_null: bool| if is_null { Err(Failure::new("cannot start the profile")) } else { Ok(()) };
        let (mut vm, mut tools) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: each function that throws also gives null, after which no other is called. The JVM writes
        // `vm` and `tools` before they are read.
        unsafe {
            let class = jni!(env, v1_1.FindClass(c"mpi/internal/Native".as_ptr()));
            checked(class.is_null())?;
            let native = jni!(env, v1_1.NewGlobalRef(class));
            checked(native.is_null() || jni!(env, v1_1.GetJavaVM(&mut vm)) != JNI_OK)?;
            let has_tools = ((**vm).v1_4.GetEnv)(vm, &mut tools, JVMTI_VERSION_1_0) == JNI_OK;
            let method = |name: &CStr, types: &CStr| {
                let method = jni!(env, v1_1.GetStaticMethodID(native, name.as_ptr(), types.as_ptr()));
                checked(method.is_null()).map(|()| method)
            };
            Ok(Self {
                tools: if has_tools { tools.cast() } else { ptr::null() },
                native,
                thread_id: method(c"threadId", c"()J")?,
                thread_name: method(c"threadName", c"()Ljava/lang/String;")?,
                call_site: method(c"callSite", c"()Ljava/lang/String;")?,
            })
        }
    }

    pub fn native_class(&self) -> jclass {
        self.native
    }

    /// Asked at each call, because virtual threads share the system's.
    pub fn thread_id(&self, env: Env) -> i64 {
        // SAFETY: the method is the class's, takes nothing and returns a long.
        let id = unsafe { jni!(env, v1_1.CallStaticLongMethodA(self.native, self.thread_id, ptr::null())) };
        if succeeded(env) { id } else { 0 }
    }

    pub fn thread_name(&self, env: Env) -> String {
        self.text(env, self.thread_name).unwrap_or_default()
    }

    /// The number that `identify` gives the calling thread's site.
    pub fn site(&self, env: Env, identify: impl FnOnce(Site) -> u32) -> u32 {
        let frames = self.frames();
        if let Some(known) = frames.and_then(|frames| SITES.with_borrow(|sites| sites.get(&frames).copied()))
        {
            return known;
        }
        // Java cannot answer while its heap or stack is full.
        let answer = self.text(env, self.call_site);
        let (call, place) = answer.as_deref().and_then(|text| text.split_once('\0')).unwrap_or(("MPI", ""));
        let site = identify(Site { call: call.into(), place: place.into() });
        if let Some(frames) = frames.filter(|_| answer.is_some()) {
            SITES.with_borrow_mut(|sites| {
                if sites.len() == MOST_STACKS {
                    sites.clear();
                }
                sites.insert(frames, site);
            });
        }
        site
    }

    fn frames(&self) -> Option<[Frame; DEPTH]> {
        let (mut frames, mut count) = ([Frame::default(); DEPTH], 0);
        // SAFETY: the table is laid out as jvmti.h declares it, a null thread is the caller, and the buffer
        // has room for the number of frames asked for.
        let error = unsafe {
            let get_stack_trace = (**self.tools.as_ref()?).get_stack_trace;
            get_stack_trace(self.tools, ptr::null_mut(), 0, DEPTH as i32, frames.as_mut_ptr(), &mut count)
        };
        (error == 0).then_some(frames)
    }

    fn text(&self, env: Env, method: jmethodID) -> Option<String> {
        // SAFETY: both methods that are passed are the class's, take nothing and return a string.
        let text = unsafe {
            Text::from_raw(jni!(env, v1_1.CallStaticObjectMethodA(self.native, method, ptr::null())))
        };
        succeeded(env).then(|| env.read_text(text))
    }
}
