//! What the launcher says when a job has ended.

use std::io::{self, ErrorKind};
use std::process::ExitStatus;
use std::time::Duration;

use mpj_engine::diagnosis::name_ranks;
use mpj_transport::os::{self, Signal};

use crate::Exit;

/// As the `timeout` command's.
const TIMED_OUT: i32 = 124;
const MOST_LEFTOVERS_SHOWN: usize = 10;

/// The first thing that went wrong. Whatever follows is its effect, and is not reported.
#[derive(Debug)]
pub enum Cause {
    Aborted {
        rank: u32,
        code: i32,
        message: String,
    },
    Died {
        rank: u32,
        status: io::Result<ExitStatus>,
    },
    CannotStart {
        rank: u32,
        error: io::Error,
    },
    CannotPrint(io::Error),
    /// What went wrong with a host, from its name on.
    Host(String),
    /// A deadlock, or a mistake that came to light only as the ranks exited.
    Diagnosed(String),
    Signalled(Signal),
    TimedOut {
        limit: Duration,
        running: Vec<u32>,
    },
}

impl Cause {
    pub fn explain(&self) -> (Exit, Option<String>) {
        let (code, text) = match self {
            Self::Aborted { rank, code, message } => {
                // Only the low byte reaches the shell, and it must not look like success.
                let code = if code & 0xff == 0 { 1 } else { code & 0xff };
                // The library's messages begin with the rank, which need not be said twice.
                let message = message.strip_prefix(&format!("rank {rank}: ")).unwrap_or(message);
                let colon = if message.is_empty() { "" } else { ": " };
                (code, format!("rank {rank} ended the job with exit code {code}{colon}{message}"))
            }
            Self::Died { rank, status: Ok(status) } => match os::killed_by(*status) {
                Some(signal) => {
                    let hint = match signal {
                        Signal::KILL => {
                            ". If nobody killed it, the machine may be out of memory: try fewer ranks or a lower -Xmx"
                        }
                        _ => "",
                    };
                    (
                        signal.exit_code(),
                        format!("rank {rank} was killed by {signal}, so the job was ended{hint}"),
                    )
                }
                None => {
                    let code = status.code().unwrap_or(1);
                    (code, format!("rank {rank} exited with code {code}, so the job was ended"))
                }
            },
            Self::Died { rank, status: Err(error) } => (1, format!("lost track of rank {rank}: {error}")),
            Self::CannotStart { rank, error } => {
                let hint = match error.kind() {
                    ErrorKind::WouldBlock => ". Raise `ulimit -u`, or run fewer ranks",
                    ErrorKind::ArgumentListTooLong | ErrorKind::InvalidFilename => {
                        ". Perhaps the command line is too long: pass long texts in a file"
                    }
                    _ => "",
                };
                (1, format!("cannot start rank {rank}: {error}{hint}"))
            }
            // As in `mpjrun | head`, where any other program would end without a word too.
            Self::CannotPrint(error) if error.kind() == ErrorKind::BrokenPipe => {
                return (Exit::Code(Signal::BROKEN_PIPE.exit_code()), None);
            }
            Self::CannotPrint(error) => {
                (1, format!("cannot write the job's output, so it was ended: {error}"))
            }
            Self::Diagnosed(report) => (1, report.clone()),
            Self::Host(text) => (1, text.clone()),
            Self::Signalled(signal) => {
                return (Exit::Signal(*signal), Some(format!("got {signal}, so the job was ended")));
            }
            Self::TimedOut { limit, running } => {
                let (seconds, running) = (limit.as_secs_f64(), name_ranks(running));
                (TIMED_OUT, format!("the job was ended by -timeout {seconds}, with {running} still running"))
            }
        };
        (Exit::Code(code), Some(text))
    }
}

/// One warning about all that the ranks left unfinished.
pub fn warn_of_leftovers(mut leftovers: Vec<(u32, String)>) -> Option<String> {
    if leftovers.is_empty() {
        return None;
    }
    leftovers.sort_by_key(|(rank, _)| *rank);
    let mut warning = String::from("warning: the job ended with communication unfinished:");
    for (rank, line) in leftovers.iter().take(MOST_LEFTOVERS_SHOWN) {
        warning += &format!("\n  rank {rank}: {line}");
    }
    if leftovers.len() > MOST_LEFTOVERS_SHOWN {
        warning += &format!("\n  and {} more", leftovers.len() - MOST_LEFTOVERS_SHOWN);
    }
    Some(warning)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abort_never_looks_like_success() {
        for (code, expected) in [(3, 3), (0, 1), (256, 1), (-1, 255)] {
            assert_eq!(
                Cause::Aborted { rank: 0, code, message: String::new() }.explain().0,
                Exit::Code(expected)
            );
        }
    }

    #[test]
    fn ranks_are_named_in_runs() {
        assert_eq!(name_ranks(&[0, 1, 2, 3, 7]), "ranks 0-3, 7");
        assert_eq!(name_ranks(&[5]), "rank 5");
    }

    #[test]
    fn many_leftovers_are_abridged() {
        let warning = warn_of_leftovers((0..25).rev().map(|rank| (rank, "lost".into())).collect()).unwrap();
        let lines: Vec<_> = warning.lines().collect();
        assert_eq!((lines.len(), lines[1], lines[11]), (12, "  rank 0: lost", "  and 15 more"));
        assert_eq!(warn_of_leftovers(Vec::new()), None);
    }
}
