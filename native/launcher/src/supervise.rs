//! Watching a job until its last rank exits or the first thing goes wrong, and ending it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use mpj_transport::control::{FromRank, LauncherLink, ToRank};
use mpj_transport::os::{self, CaughtSignals, ProcessGroup, Signal};
use mpj_transport::shm::Segment;

use crate::examine::Examination;
use crate::output::{Output, Stream};
use crate::plan::Plan;
use crate::report::{self, Cause};
use crate::start::Site;
use crate::{Exit, Refusal, input, receive_until, refuse, say};

/// How long shutdown hooks may run after a failure.
const GRACE_AFTER_FAILURE: Duration = Duration::from_millis(700);
/// The same after a signal, when a program may want to save its work. Another signal cuts it short.
const GRACE_AFTER_SIGNAL: Duration = Duration::from_secs(3);

/// Two pipes and a link.
const FILES_PER_RANK: u64 = 3;
/// The launcher's own, and enough for a JVM, which inherits the limit.
const FILES_BESIDES: u64 = 24;

pub enum Event {
    Message {
        rank: u32,
        message: FromRank,
    },
    Exited {
        rank: u32,
        status: io::Result<ExitStatus>,
    },
    Signal(Signal),
    CannotPrint(io::Error),
    /// All of a stream's output is written.
    Printed {
        stream: Stream,
        mid_line: bool,
    },
}

pub fn run(plan: &Plan) -> Result<Exit, Refusal> {
    let (allowed, needed) =
        (os::raise_open_file_limit(), u64::from(plan.ranks) * FILES_PER_RANK + FILES_BESIDES);
    if allowed < needed {
        refuse!(
            "-np {} needs {needed} open files, but `ulimit -n` allows {allowed}. Raise it, or run fewer ranks",
            plan.ranks
        );
    }
    supervise(plan, Examination::new(plan.ranks)?)
        .map_err(|error| Refusal(format!("cannot set up the job: {error}")))
}

fn supervise(plan: &Plan, examination: Examination) -> io::Result<Exit> {
    let (sender, events) = mpsc::channel();
    let signals = CaughtSignals::new({
        let sender = sender.clone();
        move |signal| _ = sender.send(Event::Signal(signal))
    })?;
    let output = Output::new(plan.tag_output, &sender)?;
    let mut job = Job {
        group: ProcessGroup::new()?,
        segment: Segment::create(plan.ranks)?,
        events,
        running: BTreeMap::new(),
        printing: output.streams(),
        error_is_mid_line: false,
        leftovers: Vec::new(),
        examination,
        picture: String::new(),
        cause: None,
        is_impatient: false,
    };
    job.start(plan, &output, &sender)?;
    job.watch(plan.time_limit);
    job.take_picture();
    job.end();
    drop(output);
    job.finish_printing();
    drop(signals);
    Ok(job.report())
}

fn ask(running: &BTreeMap<u32, Arc<LauncherLink>>, rank: u32) {
    // If it fails, the rank's exit is on its way.
    let _ = running.get(&rank).map(|link| link.send(&ToRank::Describe));
}

struct Job {
    group: ProcessGroup,
    segment: Segment,
    events: Receiver<Event>,
    running: BTreeMap<u32, Arc<LauncherLink>>,
    printing: Vec<Stream>,
    error_is_mid_line: bool,
    leftovers: Vec<(u32, String)>,
    examination: Examination,
    /// Where each rank was when the job was ended from outside.
    picture: String,
    cause: Option<Cause>,
    /// A signal came while the job was already ending.
    is_impatient: bool,
}

impl Job {
    fn start(&mut self, plan: &Plan, output: &Output, events: &Sender<Event>) -> io::Result<()> {
        let mut input = Some(input::for_rank_zero(output.lifetime()?, output.on_enter())?);
        for rank in 0..plan.ranks {
            let site = Site { plan, group: &self.group, memory: self.segment.memory(), output, events };
            match site.start(rank, input.take().unwrap_or_else(Stdio::null)) {
                Ok(link) => _ = self.running.insert(rank, link),
                Err(error) => self.fail(Cause::CannotStart { rank, error }),
            }
            // Starting many ranks takes a while, and there is no point in going on after a failure.
            self.handle_until(Some(Instant::now()), |job| job.cause.is_some());
            if self.cause.is_some() {
                break;
            }
        }
        Ok(())
    }

    fn watch(&mut self, limit: Option<Duration>) {
        let deadline = limit.map(|limit| Instant::now() + limit);
        while !self.running.is_empty() && self.cause.is_none() {
            let alarm = deadline.into_iter().chain(self.examination.next_thought()).min();
            if let Ok(event) = receive_until(&self.events, alarm) {
                self.handle(event);
            } else if let Some(limit) = limit.filter(|_| alarm == deadline) {
                self.fail(Cause::TimedOut { limit, running: self.running.keys().copied().collect() });
            } else if let Some(report) = self.examination.think(|rank| ask(&self.running, rank)) {
                self.fail(Cause::Diagnosed(report));
            }
        }
        if let (None, Some(fault)) = (&self.cause, self.examination.last_fault()) {
            self.fail(Cause::Diagnosed(fault));
        }
    }

    fn take_picture(&mut self) {
        if matches!(self.cause, Some(Cause::TimedOut { .. } | Cause::Signalled(_))) {
            let deadline = self.examination.ask_everyone(|rank| ask(&self.running, rank));
            self.handle_until(Some(deadline), |job| job.examination.has_all_answers() || job.is_impatient);
            self.picture = self.examination.picture();
        }
    }

    /// Ends every process of the job. Up to here the ranks in `running` can still answer on their links.
    fn end(&mut self) {
        if !self.running.is_empty() {
            self.group.terminate();
            let deadline = Instant::now() + self.grace();
            self.handle_until(Some(deadline), |job| job.running.is_empty() || job.is_impatient);
        }
        self.group.kill();
        // A rank that has left the group, or is stuck in the kernel, must not hold the launcher.
        self.handle_until(Some(Instant::now() + GRACE_AFTER_SIGNAL), |job| job.running.is_empty());
    }

    /// Waits for a slow reader of the output, but not for long after a signal.
    fn finish_printing(&mut self) {
        self.handle_until(None, |job| job.printing.is_empty() || job.was_signalled() || job.is_impatient);
        self.handle_until(Some(Instant::now() + GRACE_AFTER_FAILURE), |job| job.printing.is_empty());
    }

    fn report(self) -> Exit {
        let (exit, text) = match &self.cause {
            Some(cause) => cause.explain(),
            None => (Exit::Code(0), report::warn_of_leftovers(self.leftovers)),
        };
        // If standard error is stuck, this would be too.
        if let (Some(text), false) = (text, self.printing.contains(&Stream::Error)) {
            if self.error_is_mid_line {
                let _ = io::stderr().write_all(b"\n");
            }
            say(&(text + &self.picture));
        }
        exit
    }

    /// Handles events until `is_done`, and tells whether that came before the deadline.
    fn handle_until(&mut self, deadline: Option<Instant>, is_done: impl Fn(&Self) -> bool) -> bool {
        while !is_done(self) {
            match receive_until(&self.events, deadline) {
                Ok(event) => self.handle(event),
                Err(_) => return false,
            }
        }
        true
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Message { rank, message: FromRank::Abort { code, message } } => {
                self.fail(Cause::Aborted { rank, code, message });
            }
            Event::Message { rank, message: FromRank::Leftovers(lines) } => {
                self.leftovers.extend(lines.into_iter().map(|line| (rank, line)));
            }
            Event::Message { rank, message: FromRank::Finding(finding) } => {
                self.examination.hear(rank, finding)
            }
            Event::Exited { rank, status } => {
                self.examination.note_exit(rank);
                self.running.remove(&rank);
                match status {
                    Ok(status) if status.success() => self.segment.mark_gone(rank),
                    status => self.fail(Cause::Died { rank, status }),
                }
            }
            Event::Signal(Signal::SUSPEND) => self.group.suspend_with_caller(),
            Event::Signal(signal) => {
                self.is_impatient = self.cause.is_some();
                self.fail(Cause::Signalled(signal));
            }
            Event::CannotPrint(error) => self.fail(Cause::CannotPrint(error)),
            Event::Printed { stream, mid_line } => {
                self.printing.retain(|&other| other != stream);
                self.error_is_mid_line |= mid_line && stream == Stream::Error;
            }
        }
    }

    fn fail(&mut self, cause: Cause) {
        self.cause.get_or_insert(cause);
    }

    fn was_signalled(&self) -> bool {
        matches!(self.cause, Some(Cause::Signalled(_)))
    }

    fn grace(&self) -> Duration {
        if self.was_signalled() { GRACE_AFTER_SIGNAL } else { GRACE_AFTER_FAILURE }
    }
}
