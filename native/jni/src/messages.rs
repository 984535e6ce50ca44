//! Sends, receives, probes, requests and packing.

use mpj_engine::{
    AnyReady, Array, Buffer, Comm, Content, Element, Envelope, Receive, Received, Request, SHORT_PAYLOAD,
    SendMode,
};
use smallvec::SmallVec;

use crate::arguments::{self, Data, NONBLOCKING, element, not_negative, selector, write_status};
use crate::array::JavaArray;
use crate::entry::{Outcome, native_methods, process};
use crate::env::{Env, Ints, Longs, Object};
use crate::parts::{IN_PARTS, Parts};
use crate::word::{RETURNED, Returned, Word};

const SYNCHRONOUS: i32 = 1;
const BUFFERED: i32 = 2;
/// A profile puts a message's label into the mode, above the flags.
pub const LABEL_SHIFT: u32 = 9;

#[inline(always)]
fn send_mode(mode: i32) -> SendMode {
    let has = |flag| mode & flag != 0;
    SendMode {
        synchronous: has(SYNCHRONOUS),
        buffered: has(BUFFERED),
        nonblocking: has(NONBLOCKING),
        label: mode as u32 >> LABEL_SHIFT,
    }
}

/// Runs the receive that `begin` makes of the buffer.
#[inline(always)]
fn receive_into(
    env: Env,
    data: &Data,
    [type_code, offset, length, count]: [i32; 4],
    status: Ints,
    begin: impl for<'a> FnOnce(&mpj_runtime::Engine, &'a Buffer<'a>) -> Outcome<Receive<'a>>,
) -> Outcome<i64> {
    let (mut buffer, returned) =
        (data.buffer(offset, length, count)?, Returned::new(&data.array, data.element));
    let is_returned = type_code & RETURNED != 0;
    if is_returned {
        buffer.array = &returned;
    }
    data.array.anticipate(buffer.bytes);
    let mut call = process()?.enter();
    let mut task = begin(&call, &buffer)?;
    let result = report(env, call.run(&mut task)?, data.element, status);
    Ok(if is_returned { returned.result(result) } else { result })
}

#[inline(always)]
pub fn report(env: Env, received: Received, element: Element, status_array: Ints) -> i64 {
    let (Received::Whole(status) | Received::Deferred(status, _)) = received;
    let length = status.bytes >> element.size_log2();
    write_status(env, status_array, &status, length);
    match received {
        Received::Whole(_) => {
            if status.label != 0 {
                crate::profile::note_arrival(status.label, status.source, status.tag, status.bytes);
            }
            arguments::count_and_length(status.count, length as u32)
        }
        Received::Deferred(_, request) => -(request.handle() as i64),
    }
}

#[inline(never)]
fn send_parts(parts: &Parts, count: i32, to: Envelope, mode: SendMode) -> Outcome<i64> {
    let (bytes, count) = (parts.length() as usize, not_negative(count)?);
    send_by_task(
        Buffer { array: parts, layout: None, element: Element::Object, start: 0, bytes, count },
        to,
        mode,
    )
}

#[inline(never)]
fn send_by_task(buffer: Buffer<'_>, to: Envelope, mode: SendMode) -> Outcome<i64> {
    let mut call = process()?.enter();
    match &mut call.send(to, &buffer, mode)? {
        None => Ok(0),
        Some(task) => Ok(call.run(task)?.map_or(0, Request::handle) as i64),
    }
}

/// Copies between a buffer and its packed form.
fn repack(
    env: Env,
    data: &Data,
    [offset, length, position]: [i32; 3],
    bytes: Object,
    packs: bool,
) -> Outcome<()> {
    let elements = data.buffer(offset, length, length)?;
    let bytes = Data::new(env, bytes, Element::Byte as i32, Ints::NULL)?;
    let packed = Buffer { bytes: elements.bytes, ..bytes.buffer(position, 0, 0)? };
    if packs {
        elements.copy_to(&packed)
    } else {
        packed.copy_to(&elements)
    }
    Ok(())
}

native_methods! {
    fn send(
        env, comm: i64, mode: i32, data: Object, type_code: i32, offset: i32, length: i32, count: i32, layout: Ints,
        dest: i32, tag: i32,
    ) -> i64 {
        let (to, mode) = (Envelope { comm: Comm(comm as u64), dest, tag }, send_mode(mode));
        // A few elements of a plain array need none of the structures that a task works on.
        if let Some(element) = arguments::plain_element(type_code, layout)
            && (length as usize) << element.size_log2() <= SHORT_PAYLOAD
            && !mode.synchronous
        {
            let (array, shift) = (JavaArray::of_array(env, data, element), element.size_log2());
            let content = Content { element, count: not_negative(count)?, bytes: (not_negative(length)? as usize) << shift };
            let fill = |out: &mut [u8]| if !out.is_empty() { array.read((offset as usize) << shift, out) };
            if process()?.enter().try_send(to, content, mode, fill)? {
                return Ok(0);
            }
        }
        if type_code & IN_PARTS != 0 {
            return send_parts(&Parts::new(env, data), count, to, mode);
        }
        send_by_task(Data::new(env, data, type_code, layout)?.buffer(offset, length, count)?, to, mode)
    }

    fn trySendWord(env, comm: i64, mode: i32, type_code: i32, bits: i64, dest: i32, tag: i32) -> bool {
        let (to, element) = (Envelope { comm: Comm(comm as u64), dest, tag }, element(type_code)?);
        let content = Content { element, count: 1, bytes: element.size() };
        Ok(process()?.enter().try_send(to, content, send_mode(mode), |out: &mut [u8]| Word::new(bits).read(0, out))?)
    }

    fn receive(
        env, comm: i64, data: Object, type_code: i32, offset: i32, length: i32, count: i32, layout: Ints,
        source: i32, tag: i32, status: Ints,
    ) -> i64 {
        let data = Data::new(env, data, type_code, layout)?;
        receive_into(env, &data, [type_code, offset, length, count], status, #[inline(always)] |engine, buffer| {
            Ok(engine.receive(selector(comm, source, tag), buffer)?)
        })
    }

    fn startReceive(env, comm: i64, type_code: i32, count: i32, source: i32, tag: i32) -> i64 {
        let (selector, element, count) = (selector(comm, source, tag), element(type_code)?, not_negative(count)?);
        Ok(process()?.enter().start_receive(selector, element, count)?.handle() as i64)
    }

    fn finishReceive(
        env, request: i64, data: Object, type_code: i32, offset: i32, length: i32, layout: Ints, status: Ints,
    ) -> i64 {
        let data = Data::new(env, data, type_code, layout)?;
        receive_into(env, &data, [type_code, offset, length, length], status, #[inline(always)] |engine, buffer| {
            Ok(engine.finish_receive(arguments::request(request)?, buffer)?)
        })
    }

    fn probe(env, comm: i64, source: i32, tag: i32, block: bool, status: Ints) -> bool {
        let mut call = process()?.enter();
        let mut task = call.probe(selector(comm, source, tag))?;
        let found = call.run_or_attempt(&mut task, block)?;
        Ok(found.inspect(|found| write_status(env, status, found, found.bytes >> found.element.size_log2())).is_some())
    }

    fn ready(env, request: i64, block: bool) -> bool {
        let requests = [Some(arguments::request(request)?)];
        Ok(process()?.enter().run_or_attempt(&mut AnyReady(&requests), block)?.is_some())
    }

    fn readyAny(env, requests: Longs, block: bool) -> i32 {
        let handles = env.read_longs(requests).unwrap_or_default();
        let requests: SmallVec<[_; 32]> = handles.into_iter().map(|handle| Request::from_handle(handle as u64)).collect();
        let block = block && requests.iter().any(Option::is_some);
        Ok(process()?.enter().run_or_attempt(&mut AnyReady(&requests), block)?.map_or(-1, |index| index as i32))
    }

    fn cancel(env, request: i64) -> bool {
        Ok(process()?.enter().cancel(arguments::request(request)?))
    }

    fn release(env, request: i64) -> () {
        process()?.enter().release(arguments::request(request)?);
        Ok(())
    }

    fn pack(env, data: Object, type_code: i32, offset: i32, length: i32, layout: Ints, bytes: Object, position: i32) -> () {
        repack(env, &Data::new(env, data, type_code, layout)?, [offset, length, position], bytes, true)
    }

    fn unpack(env, data: Object, type_code: i32, offset: i32, length: i32, layout: Ints, bytes: Object, position: i32) -> () {
        repack(env, &Data::new(env, data, type_code, layout)?, [offset, length, position], bytes, false)
    }
}
