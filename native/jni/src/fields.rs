//! The fields of objects that are being serialized. From JDK 18, reflection generates classes for each kind
//! of field that it meets, which would take longer than all the rest of a job's first message.

use jni::sys::jfieldID;

use crate::entry::{Failure, Outcome, native_methods};
use crate::env::{Env, Object, jni};

/// `field` must be a `java.lang.reflect.Field`.
fn id_of(env: Env, field: Object) -> Outcome<jfieldID> {
    // SAFETY: the reference is a field.
    let id = unsafe { jni!(env, v1_2.FromReflectedField(field.raw())) };
    if id.is_null() { Err(Failure::new("the JVM has no memory to look up a field")) } else { Ok(id) }
}

native_methods! {
    fn primitiveField(env, field: Object, code: u16, owner: Object) -> i64 {
        let (id, owner) = (id_of(env, field)?, owner.raw());
        // SAFETY: the owner has this instance field, whose type the code names.
        Ok(unsafe {
            match code as u8 {
                b'Z' => jni!(env, v1_1.GetBooleanField(owner, id)).into(),
                b'B' => jni!(env, v1_1.GetByteField(owner, id)).into(),
                b'C' => jni!(env, v1_1.GetCharField(owner, id)).into(),
                b'S' => jni!(env, v1_1.GetShortField(owner, id)).into(),
                b'I' => jni!(env, v1_1.GetIntField(owner, id)).into(),
                b'J' => jni!(env, v1_1.GetLongField(owner, id)),
                b'F' => {
                    let value = jni!(env, v1_1.GetFloatField(owner, id));
                    if value.is_nan() { 0x7fc0_0000 } else { value.to_bits().into() }
                }
                _ => {
                    let value = jni!(env, v1_1.GetDoubleField(owner, id));
                    if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() as i64 }
                }
            }
        })
    }

    fn setPrimitiveField(env, field: Object, code: u16, owner: Object, bits: i64) -> () {
        let (id, owner) = (id_of(env, field)?, owner.raw());
        // SAFETY: as above.
        unsafe {
            match code as u8 {
                b'Z' => jni!(env, v1_1.SetBooleanField(owner, id, bits != 0)),
                b'B' => jni!(env, v1_1.SetByteField(owner, id, bits as i8)),
                b'C' => jni!(env, v1_1.SetCharField(owner, id, bits as u16)),
                b'S' => jni!(env, v1_1.SetShortField(owner, id, bits as i16)),
                b'I' => jni!(env, v1_1.SetIntField(owner, id, bits as i32)),
                b'J' => jni!(env, v1_1.SetLongField(owner, id, bits)),
                b'F' => jni!(env, v1_1.SetFloatField(owner, id, f32::from_bits(bits as u32))),
                _ => jni!(env, v1_1.SetDoubleField(owner, id, f64::from_bits(bits as u64))),
            }
        }
        Ok(())
    }

    fn referenceField(env, field: Object, owner: Object) -> Object {
        let id = id_of(env, field)?;
        // SAFETY: the owner has this instance field, which holds a reference.
        Ok(unsafe { Object::from_raw(jni!(env, v1_1.GetObjectField(owner.raw(), id))) })
    }

    fn setReferenceField(env, field: Object, owner: Object, value: Object) -> () {
        let id = id_of(env, field)?;
        // SAFETY: as above, and the value fits the field.
        unsafe { jni!(env, v1_1.SetObjectField(owner.raw(), id, value.raw())) };
        Ok(())
    }

    fn declaredVersion(env, class: Object) -> i64 {
        // SAFETY: the reference is a class, and the field is read only if it was found. Otherwise an error
        // is pending.
        Ok(unsafe {
            let id = jni!(env, v1_1.GetStaticFieldID(class.raw(), c"serialVersionUID".as_ptr(), c"J".as_ptr()));
            if id.is_null() { 0 } else { jni!(env, v1_1.GetStaticLongField(class.raw(), id)) }
        })
    }
}
