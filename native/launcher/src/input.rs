//! Rank 0's standard input.

use std::io::{self, IsTerminal, PipeReader, Write};
use std::process::Stdio;

use mpj_transport::os;

use crate::background;

/// Gives rank 0 the launcher's own input, unless that is a terminal: the ranks are not in its
/// foreground, so what is typed is passed on until `stop` ends.
pub fn for_rank_zero(stop: PipeReader, on_enter: impl Fn() + Send + 'static) -> io::Result<Stdio> {
    if !io::stdin().is_terminal() {
        return Ok(Stdio::inherit());
    }
    let terminal = os::unbuffered(&io::stdin())?;
    let (reader, mut writer) = io::pipe()?;
    background(move || {
        let mut typed = [0; 4096];
        while let Ok(length @ 1..) = os::read_terminal(&terminal, &stop, &mut typed) {
            if typed[length - 1] == b'\n' {
                on_enter();
            }
            if writer.write_all(&typed[..length]).is_err() {
                break;
            }
        }
    })?;
    Ok(reader.into())
}
