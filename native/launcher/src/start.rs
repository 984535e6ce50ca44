//! Starting one rank on this machine, and turning what it does into events.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use mpj_transport::control::{Invitation, LauncherLink};
use mpj_transport::os::{ProcessGroup, SharedMemory};

use crate::background;
use crate::output::Output;
use crate::plan::Plan;
use crate::supervise::Event;

/// What the ranks of this machine share.
pub struct Site<'a> {
    pub plan: &'a Plan,
    pub group: &'a ProcessGroup,
    pub memory: &'a SharedMemory,
    pub output: &'a Output,
    pub events: &'a Sender<Event>,
}

impl Site<'_> {
    /// Starts a rank. All its messages become events before its exit does.
    pub fn start(&self, rank: u32, input: Stdio) -> io::Result<Arc<LauncherLink>> {
        let mut command = self.plan.command(rank);
        let (stdout, stderr) = self.output.connect(rank)?;
        command.stdin(input).stdout(stdout).stderr(stderr);

        let (invitation, link) = Invitation::new(rank, self.plan.ranks, self.plan.strict, self.memory)?;
        invitation.extend_to(&mut command);
        let mut child = self.group.spawn(&mut command).map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", command.get_program().display()))
        })?;
        drop((invitation, command));

        // A send fails only once the supervisor has returned, and then nothing is left to report.
        let link = Arc::new(link);
        let listener = background({
            let (link, events) = (link.clone(), self.events.clone());
            move || {
                while let Ok(Some(message)) = link.receive(None) {
                    let _ = events.send(Event::Message { rank, message });
                }
            }
        })?;
        background({
            let (link, events) = (link.clone(), self.events.clone());
            move || {
                let status = child.wait();
                // A child of the rank may still hold the other end.
                link.close();
                let _ = listener.join();
                let _ = events.send(Event::Exited { rank, status });
            }
        })?;
        Ok(link)
    }
}
