//! The few JNI functions that the entry points need, without the bookkeeping that a call of a hundred
//! nanoseconds cannot afford.

use std::ptr;

use bytemuck::Pod;
use jni::sys::{JNIEnv, jobject, jsize, jvalue};
use smallvec::SmallVec;

/// The calling thread's JNI interface. The JVM passes it as the first argument of a native method.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Env(*mut JNIEnv);

/// Calls a JNI function. The caller's `unsafe` block answers for the arguments.
macro_rules! jni {
    ($env:expr, $version:ident.$function:ident($($argument:expr),*)) => {
        ((**$env.raw()).$version.$function)($env.raw(), $($argument),*)
    };
}
pub(crate) use jni;

macro_rules! references {
    ($($(#[$doc:meta])* $name:ident),+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        pub struct $name(jobject);
    )+};
}

references! {
    /// A local reference or null, as are the typed ones below.
    Object,
    Ints,
    Longs,
    Text
}

impl Object {
    /// # Safety
    /// It must be null, or a local reference.
    pub unsafe fn from_raw(raw: jobject) -> Self {
        Self(raw)
    }

    #[inline]
    pub fn raw(self) -> jobject {
        self.0
    }
}

impl Ints {
    pub const NULL: Self = Self(ptr::null_mut());

    /// The object must be an `int[]`.
    pub fn of(object: Object) -> Self {
        Self(object.0)
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }
}

impl Longs {
    pub fn raw(self) -> jobject {
        self.0
    }
}

impl Text {
    /// # Safety
    /// It must be null, or a local reference to a string.
    pub unsafe fn from_raw(raw: jobject) -> Self {
        Self(raw)
    }
}

impl Env {
    /// # Safety
    /// It must be the calling thread's, which must stay attached while the result is in use.
    pub unsafe fn from_raw(raw: *mut JNIEnv) -> Self {
        Self(raw)
    }

    #[inline]
    pub fn raw(self) -> *mut JNIEnv {
        self.0
    }

    /// Reads the ints of an array that is not null, as whole records of some ints each.
    #[inline(always)]
    pub fn read_records<A: smallvec::Array<Item: Pod>>(self, array: Ints, records: &mut SmallVec<A>) {
        assert!(!array.is_null() && align_of::<A::Item>() == align_of::<i32>());
        // SAFETY: the reference is an `int[]`, and the JVM fills the records, for which there is room and of
        // which any bytes are valid. `resize` would take as long as all the rest.
        unsafe {
            let count =
                jni!(self, v1_1.GetArrayLength(array.0)) as usize * size_of::<i32>() / size_of::<A::Item>();
            if count > records.capacity() {
                records.reserve(count);
            }
            let ints = (count * size_of::<A::Item>() / size_of::<i32>()) as jsize;
            jni!(self, v1_1.GetIntArrayRegion(array.0, 0, ints, records.as_mut_ptr().cast()));
            records.set_len(count);
        }
    }

    #[inline]
    pub fn read_ints(self, array: Ints) -> Option<SmallVec<[i32; 32]>> {
        (!array.is_null()).then(|| {
            let mut ints = SmallVec::new();
            self.read_records(array, &mut ints);
            ints
        })
    }

    pub fn read_longs(self, array: Longs) -> Option<SmallVec<[i64; 32]>> {
        // SAFETY: the reference is a `long[]`, and the destination has its length.
        (!array.0.is_null()).then(|| unsafe {
            let mut values = SmallVec::from_elem(0, jni!(self, v1_1.GetArrayLength(array.0)) as usize);
            jni!(self, v1_1.GetLongArrayRegion(array.0, 0, values.len() as jsize, values.as_mut_ptr()));
            values
        })
    }

    /// Does nothing if the array is null.
    #[inline]
    pub fn write_ints(self, array: Ints, values: &[i32]) {
        if !array.0.is_null() {
            // SAFETY: the reference is an `int[]`, whose bounds the JVM checks.
            unsafe { jni!(self, v1_1.SetIntArrayRegion(array.0, 0, values.len() as jsize, values.as_ptr())) }
        }
    }

    pub fn write_long(self, array: Longs, index: u32, value: i64) {
        assert!(!array.0.is_null());
        // SAFETY: the reference is a `long[]`, whose bounds the JVM checks.
        unsafe { jni!(self, v1_1.SetLongArrayRegion(array.0, index as jsize, 1, &value)) }
    }

    /// Gives null, with an error pending, if the heap is full. So does [`Self::new_text`].
    pub fn new_longs(self, values: &[i64]) -> Longs {
        // SAFETY: the array is filled only if it was made, and has the length of the source.
        unsafe {
            let array = jni!(self, v1_1.NewLongArray(values.len() as jsize));
            if !array.is_null() {
                jni!(self, v1_1.SetLongArrayRegion(array, 0, values.len() as jsize, values.as_ptr()));
            }
            Longs(array)
        }
    }

    pub fn new_text(self, text: &str) -> Text {
        let units: Vec<u16> = text.encode_utf16().collect();
        // SAFETY: the pointer and the length are those of one live vector.
        Text(unsafe { jni!(self, v1_1.NewString(units.as_ptr(), units.len() as jsize)) })
    }

    /// Null reads as empty.
    pub fn read_text(self, text: Text) -> String {
        if text.0.is_null() {
            return String::new();
        }
        // SAFETY: the reference is a string, and the destination has its length.
        unsafe {
            let mut units = vec![0; jni!(self, v1_1.GetStringLength(text.0)) as usize];
            jni!(self, v1_2.GetStringRegion(text.0, 0, units.len() as jsize, units.as_mut_ptr()));
            String::from_utf16_lossy(&units)
        }
    }

    /// Throws `mpi.internal.Failure`, unless an exception is already pending.
    #[cold]
    pub fn throw_failure(self, message: &str) {
        // SAFETY: each step runs only while no exception is pending, so what the earlier ones returned is
        // valid; and the constructor takes exactly the one string that it is given.
        unsafe {
            let is_clear = || !jni!(self, v1_2.ExceptionCheck());
            let class = is_clear().then(|| jni!(self, v1_1.FindClass(c"mpi/internal/Failure".as_ptr())));
            let Some(class) = class.filter(|_| is_clear()) else { return };
            let constructor =
                jni!(self, v1_1.GetMethodID(class, c"<init>".as_ptr(), c"(Ljava/lang/String;)V".as_ptr()));
            let Some(text) = is_clear().then(|| self.new_text(message)).filter(|_| is_clear()) else {
                return;
            };
            let failure = jni!(self, v1_1.NewObjectA(class, constructor, &jvalue { l: text.0 }));
            if is_clear() {
                jni!(self, v1_1.Throw(failure));
            }
        }
    }
}
