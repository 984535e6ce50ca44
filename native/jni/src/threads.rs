//! Asking the JVM about its threads, through `Native.threadId` and `Native.survey`.

use std::ffi::CStr;
use std::ptr;

use jni::sys::{JNI_EDETACHED, JNI_OK, JNI_VERSION_1_6, JavaVM, JavaVMAttachArgs, jclass, jmethodID, jvalue};
use mpj_engine::diagnosis::{Survey, Thread, ThreadState};
use mpj_runtime::Threads;

use crate::env::{Env, Text, jni};

struct Jvm {
    vm: *mut JavaVM,
    /// A global reference, because a thread that attaches sees only the system class loader.
    native: jclass,
}

// SAFETY: JNI lets any thread use the JavaVM and a global reference, and neither is ever freed.
unsafe impl Send for Jvm {}
// SAFETY: as above.
unsafe impl Sync for Jvm {}

/// To be called from a native method.
pub fn introduce(env: Env) {
    mpj_runtime::introduce_threads(|| {
        let mut vm = ptr::null_mut();
        // SAFETY: no exception is pending, the class is the caller's own, and `vm` is there to be written.
        let native = unsafe {
            jni!(env, v1_1.GetJavaVM(&mut vm));
            let class = jni!(env, v1_1.FindClass(c"mpi/internal/Native".as_ptr()));
            if succeeded(env) { jni!(env, v1_1.NewGlobalRef(class)) } else { ptr::null_mut() }
        };
        Box::new(Jvm { vm, native })
    });
}

/// Clears an exception, such as from a full heap or stack, and tells whether there was none.
pub fn succeeded(env: Env) -> bool {
    // SAFETY: both functions may be called with or without an exception pending.
    unsafe {
        let has_failed = jni!(env, v1_2.ExceptionCheck());
        jni!(env, v1_1.ExceptionClear());
        !has_failed
    }
}

impl Jvm {
    /// Runs `call` with a static method of `Native`. A thread of ours is attached only for that long,
    /// because an exiting JVM waits a while for attached threads that run native code.
    fn call<T>(
        &self,
        name: &CStr,
        types: &CStr,
        call: impl FnOnce(Env, jmethodID) -> Option<T>,
    ) -> Option<T> {
        if self.vm.is_null() || self.native.is_null() {
            return None;
        }
        let mut raw = ptr::null_mut();
        let mut arguments = JavaVMAttachArgs {
            version: JNI_VERSION_1_6,
            name: c"mpj-monitor".as_ptr().cast_mut(),
            group: ptr::null_mut(),
        };
        // SAFETY: the JVM's table outlives the process's threads, `raw` is used only after the JVM has set
        // it for this thread, and a thread is detached only if it was attached here and has no Java frames.
        unsafe {
            let functions = &(**self.vm).v1_4;
            let status = (functions.GetEnv)(self.vm, &mut raw, JNI_VERSION_1_6);
            let attaches = status == JNI_EDETACHED;
            let status = if attaches {
                (functions.AttachCurrentThreadAsDaemon)(self.vm, &mut raw, (&raw mut arguments).cast())
            } else {
                status
            };
            let env = (status == JNI_OK).then(|| Env::from_raw(raw.cast()))?;
            if jni!(env, v1_2.ExceptionCheck()) {
                return None;
            }
            let method = jni!(env, v1_1.GetStaticMethodID(self.native, name.as_ptr(), types.as_ptr()));
            let result = if succeeded(env) { call(env, method) } else { None };
            if attaches {
                (functions.DetachCurrentThread)(self.vm);
            }
            result
        }
    }
}

impl Threads for Jvm {
    fn current(&self) -> i64 {
        let id = self.call(c"threadId", c"()J", |env, method| {
            // SAFETY: the method is the class's, takes nothing and returns a long.
            let id = unsafe { jni!(env, v1_1.CallStaticLongMethodA(self.native, method, ptr::null())) };
            succeeded(env).then_some(id)
        });
        id.unwrap_or(0)
    }

    fn survey(&self, asleep: &[i64]) -> Option<Survey> {
        parse(&self.call(c"survey", c"([J)Ljava/lang/String;", |env, method| {
            let asleep = Some(jvalue { l: env.new_longs(asleep).raw() }).filter(|_| succeeded(env))?;
            // SAFETY: the method is the class's, takes this one `long[]` and returns a string.
            let text = unsafe {
                Text::from_raw(jni!(env, v1_1.CallStaticObjectMethodA(self.native, method, &asleep)))
            };
            succeeded(env).then(|| env.read_text(text))
        })?)
    }
}

fn parse(text: &str) -> Option<Survey> {
    let fields: Vec<&str> = text.split('\0').collect();
    let (fingerprint, threads) = fields.split_first()?;
    let threads = threads.as_chunks().0.iter().map(|&[id, state, name, call, doing, place]| {
        let state = match state {
            "BLOCKED" => ThreadState::Blocked,
            "WAITING" => ThreadState::Waiting,
            _ => ThreadState::Free,
        };
        let [name, call, doing, place] = [name, call, doing, place].map(String::from);
        Some(Thread { id: id.parse().ok()?, name, state, call, doing, place })
    });
    let threads = threads.collect::<Option<_>>()?;
    Some(Survey { threads, fingerprint: fingerprint.parse().ok()?, may_be_waking: false })
}
