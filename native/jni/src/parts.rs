//! Bytes to send that lie in several Java arrays, as the engine's [`Array`].

use mpj_engine::{Array, Copier, Element, copy};
use smallvec::SmallVec;

use crate::array::JavaArray;
use crate::env::{Env, Ints, Object, jni};

/// Added to the type of such bytes.
pub const IN_PARTS: i32 = 0x400;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Part {
    type_code: u32,
    /// In its array, in bytes.
    offset: u32,
    /// In the whole.
    end: u32,
}

/// Valid for one native call, on its thread.
pub struct Parts {
    env: Env,
    arrays: Object,
    table: SmallVec<[Part; 8]>,
}

/// `array` must be an array of references.
fn with_element<T>(env: Env, array: Object, index: usize, work: impl FnOnce(Object) -> T) -> T {
    // SAFETY: the JVM checks the index, and the result is a local reference, which is used no more once deleted.
    unsafe {
        let element = jni!(env, v1_1.GetObjectArrayElement(array.raw(), index as i32));
        assert!(!element.is_null(), "a part is missing");
        let result = work(Object::from_raw(element));
        jni!(env, v1_1.DeleteLocalRef(element));
        result
    }
}

impl Parts {
    /// `arrays` must be as `Native.IN_PARTS` says.
    pub fn new(env: Env, arrays: Object) -> Self {
        let mut table = SmallVec::new();
        with_element(env, arrays, 0, |ints| env.read_records(Ints::of(ints), &mut table));
        Self { env, arrays, table }
    }

    pub fn length(&self) -> u32 {
        self.table.last().map_or(0, |part| part.end)
    }
}

impl Array for Parts {
    fn is_in_parts(&self) -> bool {
        true
    }

    fn read(&self, position: usize, out: &mut [u8]) {
        self.read_by(position, out, copy);
    }

    fn read_by(&self, mut position: usize, mut out: &mut [u8], copier: Copier) {
        let mut index = self.table.partition_point(|part| part.end as usize <= position);
        while !out.is_empty() {
            let Part { type_code, offset, end } = self.table[index];
            let start = index.checked_sub(1).map_or(0, |before| self.table[before].end as usize);
            let element = Element::from_code(type_code as u8).expect("a part has a type");
            let (now, later) = out.split_at_mut(out.len().min(end as usize - position));
            with_element(self.env, self.arrays, index + 1, |array| {
                JavaArray::of_array(self.env, array, element).read_by(
                    offset as usize + position - start,
                    now,
                    copier,
                );
            });
            (position, out, index) = (position + now.len(), later, index + 1);
        }
    }

    fn visit(&self, _: &mut dyn FnMut(&[u8])) {
        unreachable!("parts are only read");
    }

    fn write(&self, _: usize, _: &[u8]) {
        unreachable!("parts are only read");
    }

    fn visit_mut(&self, _: &mut dyn FnMut(&mut [u8])) {
        unreachable!("parts are only read");
    }
}
