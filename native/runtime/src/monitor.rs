//! The thread that listens to the launcher.

use mpj_transport::os;

use crate::Process;

pub(crate) fn run(process: &Process) {
    while process.link.receive(None).is_ok() {}
    // The launcher is gone, and nobody would end this rank.
    os::exit_now(1)
}
