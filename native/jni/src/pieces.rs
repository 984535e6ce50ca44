//! Showing a long message to Java piece by piece, so that its arrays are copied only once.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use jni::sys::{_jmethodID, jmethodID, jobject, jvalue};
use mpj_engine::{Element, NextPiece, Received, Request, Status, Task};
use mpj_runtime::{Call, Transport};

use crate::arguments;
use crate::entry::{Failure, Outcome, native_methods, process};
use crate::env::{Env, Ints, jni};
use crate::messages::report;

/// A call into Java costs about a microsecond here, so pieces that adjoin are shown as one.
const MOST_AT_ONCE: usize = 16;

type Piece = mpj_engine::Piece<Transport>;

/// A local reference to an `ObjIntConsumer<ByteBuffer>`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Consumer(jobject);

/// The ID stays valid, as the JVM never unloads its own classes. Null if an exception is pending.
fn accept_method(env: Env) -> jmethodID {
    static ACCEPT: AtomicPtr<_jmethodID> = AtomicPtr::new(ptr::null_mut());
    let mut method = ACCEPT.load(Ordering::Acquire);
    if method.is_null() {
        // SAFETY: the strings end in NUL, and the class is used only if it was found.
        unsafe {
            let class = jni!(env, v1_1.FindClass(c"java/util/function/ObjIntConsumer".as_ptr()));
            if !class.is_null() {
                method = jni!(
                    env,
                    v1_1.GetMethodID(class, c"accept".as_ptr(), c"(Ljava/lang/Object;I)V".as_ptr())
                );
                ACCEPT.store(method, Ordering::Release);
            }
        }
    }
    method
}

fn adjoin(left: &Piece, right: &Piece) -> bool {
    left.as_ptr_range().end == right.as_ptr()
}

impl Consumer {
    /// Tells whether it went well. If not, an exception may be pending.
    fn accept(self, env: Env, pieces: &[Piece], total: i32) -> bool {
        assert!(pieces.windows(2).all(|pair| adjoin(&pair[0], &pair[1])));
        let (start, length) = (pieces[0].as_ptr(), pieces.iter().map(|piece| piece.len()).sum::<usize>());
        let method = accept_method(env);
        if method.is_null() || self.0.is_null() {
            return false;
        }
        // SAFETY: the consumer has the method, which takes these types. The buffer covers exactly the
        // pieces. By its contract the consumer only reads it, and only until it returns, while they are borrowed.
        unsafe {
            let buffer = jni!(env, v1_4.NewDirectByteBuffer(start.cast_mut().cast(), length as i64));
            if buffer.is_null() {
                return false;
            }
            jni!(
                env,
                v1_1.CallVoidMethodA(self.0, method, [jvalue { l: buffer }, jvalue { i: total }].as_ptr())
            );
            let has_thrown = jni!(env, v1_2.ExceptionCheck());
            jni!(env, v1_1.DeleteLocalRef(buffer));
            !has_thrown
        }
    }
}

/// Waits for a piece and adds those that have come with it. Tells whether that was the end of the message.
fn collect(mut call: Call<'_>, next: &mut NextPiece, pieces: &mut Vec<Piece>) -> Outcome<bool> {
    let mut outcome = Some(call.run(next));
    while let Some(piece) = outcome {
        let Some(piece) = piece? else { return Ok(true) };
        pieces.push(piece);
        outcome = if pieces.len() < MOST_AT_ONCE { next.advance(&mut call) } else { None };
    }
    Ok(false)
}

/// The consumer runs outside the lock, as it allocates.
fn show(env: Env, request: Request, consumer: Consumer) -> Outcome<Status> {
    let process = process()?;
    let (status, mut next) = process.enter().pieces(request)?;
    let total = i32::try_from(status.bytes).map_err(Failure::new)?;
    let mut pieces = Vec::with_capacity(MOST_AT_ONCE);
    loop {
        let has_ended = collect(process.enter(), &mut next, &mut pieces)?;
        if !pieces.chunk_by(adjoin).all(|adjoining| consumer.accept(env, adjoining, total)) {
            return Err(Failure::new("this JVM cannot make a direct buffer"));
        }
        if has_ended {
            return Ok(status);
        }
        pieces.clear();
    }
}

native_methods! {
    fn receivePieces(env, request: i64, consumer: Consumer, status: Ints) -> i64 {
        let request = arguments::request(request)?;
        let outcome = show(env, request, consumer);
        if outcome.is_err() {
            process()?.enter().release(request);
        }
        Ok(report(env, Received::Whole(outcome?), Element::Object, status))
    }
}
