//! The launcher inside a JVM, as for `java -jar mpj.jar`.

use std::env;
use std::ffi::OsString;

use mpj_transport::os;

use crate::Installation;

/// Runs the request that `Native.launch` describes, and gives the exit code.
pub fn run_in_jvm(request: &[u8]) -> i32 {
    let mut words = request.split(|&byte| byte == 0).map(os::word_from_bytes);
    let installation = Installation {
        jar: words.next().unwrap_or_default().into(),
        java_home: words.next().map(Into::into),
        class_path: words.next().filter(|path| !path.is_empty()),
    };
    let mut words: Vec<OsString> = words.collect();
    restore(&mut words, env::args_os().collect());
    crate::run(&installation, words).code()
}

/// Ends the job that this process runs, as a signal from outside would.
pub fn stop_in_jvm() {
    os::terminate_self();
}

/// Under the C locale a JVM turns each byte beyond ASCII into `?`. The process still has the originals,
/// at the end of its own command line.
fn restore(words: &mut [OsString], originals: Vec<OsString>) {
    for (word, original) in words.iter_mut().rev().zip(originals.into_iter().rev()) {
        let damaged =
            original.as_encoded_bytes().iter().map(|byte| if byte.is_ascii() { byte } else { &b'?' });
        if damaged.eq(word.as_encoded_bytes()) {
            *word = original;
        }
    }
}
