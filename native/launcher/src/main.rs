//! The launcher as a program. It lives in `lib/native/PLATFORM/` of a distribution.

use std::{env, process};

use mpj_launcher::{Exit, Installation};

fn main() {
    let program = env::current_exe().unwrap_or_default();
    let jar = program.ancestors().nth(3).unwrap_or(&program).join("mpj.jar");
    match mpj_launcher::run(&Installation { jar, ..Default::default() }, env::args_os().skip(1).collect()) {
        Exit::Code(code) => process::exit(code),
        Exit::Signal(signal) => signal.die(),
    }
}
