//! Turning the arguments of native methods into the engine's types.

use mpj_engine::{Buffer, Comm, Element, Error, Layout, Request, Selector, Status};

use crate::array::JavaArray;
use crate::entry::Outcome;
use crate::env::{Env, Ints, Object};
use crate::parts::IN_PARTS;

pub const DIRECT: i32 = 0x100;
pub const NONBLOCKING: i32 = 0x100;

/// `ANY_SOURCE` and `ANY_TAG`.
const ANY: i32 = -2;

#[inline]
pub fn element(type_code: i32) -> Outcome<Element> {
    Element::from_code(type_code as u8).ok_or_else(|| Error::Invalid("datatype").into())
}

/// The element, if the data is an array without gaps.
#[inline(always)]
pub fn plain_element(type_code: i32, layout: Ints) -> Option<Element> {
    Element::from_code(type_code as u8).filter(|_| type_code & (DIRECT | IN_PARTS) == 0 && layout.is_null())
}

#[inline]
pub fn request(handle: i64) -> Outcome<Request> {
    Request::from_handle(handle as u64).ok_or_else(|| Error::StaleRequest.into())
}

#[inline]
pub fn selector(comm: i64, source: i32, tag: i32) -> Selector {
    Selector {
        comm: Comm(comm as u64),
        source: (source != ANY).then_some(source),
        tag: (tag != ANY).then_some(tag),
    }
}

#[inline]
pub fn not_negative(number: i32) -> Outcome<u32> {
    u32::try_from(number).map_err(|_| Error::Invalid("negative count").into())
}

/// What a call that receives returns.
#[inline(always)]
pub const fn count_and_length(count: u32, length: u32) -> i64 {
    (count as i64) << 32 | length as i64
}

/// `length` counts elements of the array that the message was, or would be, received into.
#[inline]
pub fn write_status(env: Env, array: Ints, status: &Status, length: u64) {
    let length = length.min(i32::MAX as u64) as i32;
    env.write_ints(
        array,
        &[status.source as i32, status.tag, status.count as i32, length, status.element as i32],
    );
}

/// An array or direct buffer with its datatype.
pub struct Data {
    pub array: JavaArray,
    pub element: Element,
    pub layout: Option<Box<Layout>>,
}

impl Data {
    #[inline(always)]
    pub fn new(env: Env, data: Object, type_code: i32, layout: Ints) -> Outcome<Self> {
        let element = element(type_code)?;
        let array = match type_code & DIRECT {
            0 => JavaArray::of_array(env, data, element),
            _ => JavaArray::of_direct_buffer(env, data, element)?,
        };
        let layout = if layout.is_null() { None } else { Some(read_layout(env, layout, element)?) };
        Ok(Self { array, element, layout })
    }

    #[inline(always)]
    pub fn buffer(&self, offset: i32, length: i32, count: i32) -> Outcome<Buffer<'_>> {
        let shift = self.element.size_log2();
        Ok(Buffer {
            array: &self.array,
            layout: self.layout.as_deref(),
            element: self.element,
            start: (offset as isize) << shift,
            bytes: (not_negative(length)? as usize) << shift,
            count: not_negative(count)?,
        })
    }
}

#[inline(never)]
fn read_layout(env: Env, layout: Ints, element: Element) -> Outcome<Box<Layout>> {
    Ok(Box::new(Layout::parse(&env.read_ints(layout).unwrap_or_default(), element)?))
}
