//! The native methods that a profile records, each as a wrapper around the ordinary one.

use std::ffi::{CString, c_void};

use jni::sys::{JNI_OK, JNINativeMethod, jclass};
use mpj_engine::Element;
use mpj_profile::{Detail, Message};

use super::{Effect, PROFILER, Profiler, Role, report, step};
use crate::entry::{Failure, Outcome};
use crate::env::{Env, Ints, Longs, Object, Text, jni};
use crate::messages::LABEL_SHIFT;
use crate::pieces::Consumer;
use crate::{collectives, messages, pieces, session};

/// How a method descriptor spells a type.
trait JavaType {
    const NAME: &str;
}

macro_rules! java_types {
    ($($type:ty = $name:literal),+) => {$(impl JavaType for $type { const NAME: &str = $name; })+};
}

java_types!(() = "V", bool = "Z", i32 = "I", i64 = "J", Ints = "[I", Longs = "[J");
java_types!(Object = "Ljava/lang/Object;", Text = "Ljava/lang/String;");
java_types!(Consumer = "Ljava/util/function/ObjIntConsumer;");

/// Defines wrappers, and `wrappers` to list them. In a body, `$inner()` calls the ordinary method with the
/// arguments, one of which a `where` may first replace.
macro_rules! wrappers {
    ($env:ident, $inner:ident; $(
        fn $module:ident::$name:ident($($argument:ident: $type:ty),* $(,)?) -> $result:ty
        $(where $changed:pat = $change:expr)? => $body:expr;
    )+) => {
        $(
            #[allow(non_snake_case)]
            extern "system" fn $name($env: Env, class: Object, $($argument: $type),*) -> $result {
                $(let $changed = $change;)?
                let $inner = || $module::$name($env, class, $($argument),*);
                $body
            }
        )+

        /// The name, descriptor and address of each.
        fn wrappers() -> Vec<(&'static str, String, *mut c_void)> {
            vec![$((
                stringify!($name),
                ["(", $(<$type>::NAME,)* ")", <$result>::NAME].concat(),
                $name as *mut c_void,
            )),+]
        }
    };
}

fn plain<T>(result: T) -> (T, Effect) {
    (result, Effect::default())
}

fn poll_unless<T>(block: bool, result: T) -> (T, Effect) {
    (result, Effect { detail: if block { Detail::Nothing } else { Detail::Polls(1) }, is_unfinished: false })
}

fn unfinished_if<T>(is_unfinished: fn(&T) -> bool, (result, effect): (T, Effect)) -> (T, Effect) {
    let effect = Effect { is_unfinished: is_unfinished(&result), ..effect };
    (result, effect)
}

fn with_label(mode: i32) -> i32 {
    mode | PROFILER.get().map_or(0, |profiler| profiler.recorder().label() << LABEL_SHIFT) as i32
}

fn sent(mode: i32, type_code: i32, length: i32, peer: i32, tag: i32) -> Effect {
    let bytes = length as u64 * Element::from_code(type_code as u8).map_or(0, Element::size) as u64;
    let detail = Detail::Sent(Message { label: mode as u32 >> LABEL_SHIFT, peer, tag, bytes });
    Effect { detail, is_unfinished: false }
}

wrappers! {
    env, inner;

    fn session::init() -> Longs => {
        let job = inner();
        Profiler::start();
        job
    };

    fn session::finish() -> () => {
        step(env, Role::Opens, || {
            inner();
            plain(())
        });
        PROFILER.get().inspect(|profiler| profiler.set_running(false));
        report();
    };

    // In a job that has failed, flushing may take until the rank is killed.
    fn session::flush() -> () => {
        report();
        inner();
    };

    fn session::abort(code: i32, message: Text) -> () => {
        report();
        inner();
    };

    fn messages::send(
        comm: i64, mode: i32, data: Object, type_code: i32, offset: i32, length: i32, count: i32, layout: Ints,
        dest: i32, tag: i32,
    ) -> i64 where mode = with_label(mode)
        => step(env, Role::Opens, || (inner(), sent(mode, type_code, length, dest, tag)));

    fn messages::receive(
        comm: i64, data: Object, type_code: i32, offset: i32, length: i32, count: i32, layout: Ints,
        source: i32, tag: i32, status: Ints,
    ) -> i64 => step(env, Role::Opens, || unfinished_if(|&length| length < 0, plain(inner())));

    fn messages::startReceive(comm: i64, type_code: i32, count: i32, source: i32, tag: i32) -> i64
        => step(env, Role::Opens, || plain(inner()));

    fn messages::finishReceive(
        request: i64, data: Object, type_code: i32, offset: i32, length: i32, layout: Ints, status: Ints,
    ) -> i64 => step(env, Role::Follows, || unfinished_if(|&length| length < 0, plain(inner())));

    // A collective, which passes no status, may have several such steps.
    fn pieces::receivePieces(request: i64, consumer: Consumer, status: Ints) -> i64
        => step(env, Role::Follows, || (inner(), Effect { is_unfinished: status.is_null(), ..Effect::default() }));

    fn messages::probe(comm: i64, source: i32, tag: i32, block: bool, status: Ints) -> bool
        => step(env, Role::Opens, || poll_unless(block, inner()));

    fn messages::ready(request: i64, block: bool) -> bool => step(env, Role::Opens, || poll_unless(block, inner()));

    fn messages::readyAny(requests: Longs, block: bool) -> i32
        => step(env, Role::Opens, || poll_unless(block, inner()));

    fn collectives::collective(
        comm: i64, kind: i32, root: i32, op: i32,
        send: Object, send_type: i32, send_offset: i32, send_length: i32, send_blocks: Ints, send_layout: Ints,
        recv: Object, recv_type: i32, recv_offset: i32, recv_length: i32, recv_blocks: Ints, recv_layout: Ints,
    ) -> i64 => step(env, Role::Opens, || unfinished_if(|&request| request != 0, plain(inner())));

    fn collectives::objectCollective(
        comm: i64, kind: i32, root: i32, op: i32, bytes: Object, used: i32, parts: Object,
        send_count: i32, send_table: Ints, recv_count: i32, room: i32, recv_table: Ints, too_long: Longs,
    ) -> i32 => step(env, Role::Opens, || unfinished_if(|&count| count < 0, plain(inner())));

    fn collectives::barrier(comm: i64) -> () => step(env, Role::Opens, || {
        inner();
        plain(())
    });

    fn collectives::finishCollective(
        request: i64, data: Object, type_code: i32, offset: i32, length: i32, blocks: Ints, layout: Ints,
    ) -> () => step(env, Role::Follows, || {
        inner();
        plain(())
    });

    fn collectives::advance(request: i64, block: bool) -> i32
        => step(env, Role::Follows, || unfinished_if(|&operands| operands > 0, poll_unless(block, inner())));

    fn collectives::give(
        request: i64, data: Object, type_code: i32, offset: i32, length: i32, layout: Ints, block: bool,
    ) -> i32 => step(env, Role::Follows, || unfinished_if(|&operands| operands > 0, plain(inner())));
}

/// Makes the JVM call the wrappers from now on.
pub fn install(env: Env, native: jclass) -> Outcome<()> {
    for (name, descriptor, address) in wrappers() {
        let [name, descriptor] = [name, &descriptor].map(|text| CString::new(text).unwrap_or_default());
        let method = JNINativeMethod {
            name: name.as_ptr().cast_mut(),
            signature: descriptor.as_ptr().cast_mut(),
            fnPtr: address,
        };
        // SAFETY: the JVM only reads the strings, and checks the descriptor, which is made from the types
        // of the wrapper, against the Java declaration.
        if unsafe { jni!(env, v1_1.RegisterNatives(native, &method, 1)) } != JNI_OK {
            return Err(Failure::new("-profile needs the jar and the native library of one release"));
        }
    }
    Ok(())
}
