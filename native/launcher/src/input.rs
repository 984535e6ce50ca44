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
    let (reader, mut writer) = io::pipe()?;
    pass_on(stop, on_enter, move |typed| writer.write_all(typed).is_ok())?;
    Ok(reader.into())
}

/// Hands the input to `deliver` for as long as that succeeds, and no bytes at the end.
pub fn pass_on(
    stop: PipeReader,
    on_enter: impl Fn() + Send + 'static,
    mut deliver: impl FnMut(&[u8]) -> bool + Send + 'static,
) -> io::Result<()> {
    let input = os::unbuffered(&io::stdin())?;
    background(move || {
        let mut typed = vec![0; 1 << 16];
        while let Ok(length @ 1..) = os::read_terminal(&input, &stop, &mut typed) {
            if typed[length - 1] == b'\n' && input.is_terminal() {
                on_enter();
            }
            if !deliver(&typed[..length]) {
                return;
            }
        }
        deliver(&[]);
    })
    .map(drop)
}
