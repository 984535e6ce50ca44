//! What is left of the launcher's work under the system's MPI, done on rank 0: finding deadlocks, and
//! reporting how a job ends.

use std::io;
use std::thread;
use std::time::Duration;

use mpj_transport::control::{FromRank, ToRank};
use mpj_transport::mpi::{Order, Report, Switchboard};
use mpj_transport::os::foreign;

use crate::examine::Examination;
use crate::profile::Gathering;
use crate::report::{self, Cause};
use crate::{Refusal, SPEAKER, background, receive_until, say};

/// An `mpiexec` that is told to abort drops the output which it has not passed on yet.
const TIME_FOR_OUTPUT: Duration = Duration::from_millis(100);

/// Watches the job on a thread of its own.
pub fn oversee(switchboard: Switchboard) -> io::Result<()> {
    SPEAKER.get_or_init(|| "mpj");
    let work = move || {
        let mut profile = None;
        let order = watch(&switchboard, &mut profile);
        if let Some(profile) = profile {
            say(&profile.finish());
            thread::sleep(TIME_FOR_OUTPUT);
        }
        switchboard.orders.give(order);
    };
    background(work).map(drop)
}

fn watch(Switchboard { size, reports, orders }: &Switchboard, profile: &mut Option<Gathering>) -> Order {
    let mut examination = match Examination::new(*size) {
        Ok(examination) => examination,
        Err(Refusal(reason)) => return stop(0, 2, &reason),
    };
    let (mut running, mut leftovers) = (*size, Vec::new());
    while running > 0 {
        match receive_until(reports, examination.next_thought()) {
            Ok(Report::Message { rank, message }) => match message {
                FromRank::Abort { code, message } => {
                    return explain(rank, Cause::Aborted { rank, code, message });
                }
                FromRank::Leftovers(lines) => leftovers.extend(lines.into_iter().map(|line| (rank, line))),
                FromRank::Finding(finding) => examination.hear(rank, finding),
                FromRank::Joined => {}
                FromRank::Profile(part) => {
                    profile.get_or_insert_with(|| Gathering::on_rank_zero(*size)).hear(rank, part)
                }
            },
            Ok(Report::Exiting { rank, code: 0 }) => {
                examination.note_exit(rank);
                running -= 1;
            }
            Ok(Report::Exiting { rank, code }) => {
                return explain(rank, Cause::Died { rank, status: Ok(foreign::exit_status(code)) });
            }
            Ok(Report::Lost(words)) => return stop(0, 1, &words),
            Err(_) => {
                if let Some(report) =
                    examination.think(|rank| orders.give(Order::Tell(rank, ToRank::Describe)))
                {
                    return explain(0, Cause::Diagnosed(report));
                }
            }
        }
    }
    if let Some(fault) = examination.last_fault() {
        return explain(0, Cause::Diagnosed(fault));
    }
    if let Some(warning) = report::warn_of_leftovers(leftovers) {
        say(&warning);
    }
    Order::End
}

fn explain(culprit: u32, cause: Cause) -> Order {
    let (exit, text) = cause.explain();
    stop(culprit, exit.code(), &text.unwrap_or_default())
}

fn stop(culprit: u32, code: i32, text: &str) -> Order {
    say(text);
    thread::sleep(TIME_FOR_OUTPUT);
    Order::Stop { culprit, code }
}
