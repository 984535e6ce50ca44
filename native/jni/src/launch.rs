//! Running the launcher inside a JVM.

use crate::entry::native_methods;
use crate::env::{Object, jni};

native_methods! {
    fn launch(env, words: Object) -> i32 {
        // SAFETY: the reference is a `byte[]` that is never null, and the destination has its length.
        let request = unsafe {
            let length = jni!(env, v1_1.GetArrayLength(words.raw()));
            let mut request = vec![0u8; length as usize];
            jni!(env, v1_1.GetByteArrayRegion(words.raw(), 0, length, request.as_mut_ptr().cast()));
            request
        };
        Ok(mpj_launcher::run_in_jvm(&request))
    }

    fn stopLauncher(_env) -> () {
        mpj_launcher::stop_in_jvm();
        Ok(())
    }
}
