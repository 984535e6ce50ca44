//! The settings of a hash table that serialization keeps and no Java method reveals.

use std::ffi::CStr;
use std::sync::OnceLock;

use jni::sys::{jclass, jfieldID, jobject};

use crate::entry::native_methods;
use crate::env::{Env, Object, jni};

/// An instance field of a JDK class.
struct Field {
    class: jclass,
    id: jfieldID,
}

// SAFETY: a global reference and a field ID are valid on every thread, and neither is ever changed or freed.
unsafe impl Send for Field {}
// SAFETY: as for `Send`.
unsafe impl Sync for Field {}

impl Field {
    /// Leaves no exception pending if this JVM has no such field.
    fn find(env: Env, class: &CStr, name: &CStr, signature: &CStr) -> Option<Self> {
        // SAFETY: the strings end in NUL, and the class is used only if it was found.
        unsafe {
            let class = jni!(env, v1_1.FindClass(class.as_ptr()));
            let id = (!class.is_null())
                .then(|| jni!(env, v1_1.GetFieldID(class, name.as_ptr(), signature.as_ptr())));
            jni!(env, v1_1.ExceptionClear());
            let id = id.filter(|id| !id.is_null())?;
            let class = jni!(env, v1_1.NewGlobalRef(class));
            (!class.is_null()).then_some(Self { class, id })
        }
    }

    /// # Safety
    ///
    /// The object must be a live reference or null.
    unsafe fn is_in(&self, env: Env, object: jobject) -> bool {
        // SAFETY: both references are live.
        !object.is_null() && unsafe { jni!(env, v1_1.IsInstanceOf(object, self.class)) }
    }
}

struct Fields {
    load_factor: Field,
    access_order: Field,
    map_of_set: Field,
}

fn fields(env: Env) -> Option<&'static Fields> {
    static FIELDS: OnceLock<Option<Fields>> = OnceLock::new();
    let find = || {
        Some(Fields {
            load_factor: Field::find(env, c"java/util/HashMap", c"loadFactor", c"F")?,
            access_order: Field::find(env, c"java/util/LinkedHashMap", c"accessOrder", c"Z")?,
            map_of_set: Field::find(env, c"java/util/HashSet", c"map", c"Ljava/util/HashMap;")?,
        })
    };
    FIELDS.get_or_init(find).as_ref()
}

native_methods! {
    fn hashSettings(env, table: Object) -> f32 {
        let Some(Fields { load_factor, access_order, map_of_set }) = fields(env) else { return Ok(f32::NAN) };
        let mut map = table.raw();
        // SAFETY: the references are local ones, and each field is read with its own type from an instance
        // of its class.
        unsafe {
            if map_of_set.is_in(env, map) {
                map = jni!(env, v1_1.GetObjectField(map, map_of_set.id));
            }
            if !load_factor.is_in(env, map) {
                return Ok(f32::NAN);
            }
            let factor = jni!(env, v1_1.GetFloatField(map, load_factor.id));
            let by_access = access_order.is_in(env, map) && jni!(env, v1_1.GetBooleanField(map, access_order.id));
            Ok(if by_access { -factor } else { factor })
        }
    }
}
