//! The launcher's thread for one host: it gets the agent going, and turns its reports into events.

use std::io::{self, PipeReader, PipeWriter};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use mpj_transport::os;

use super::carrier::{Bootstrap, Carrier};
use super::shipping::Cargo;
use super::wire::{self, Doors, FromAgent, Hangup, Listener, MOST_SILENT_BEATS, ToAgent};
use crate::hosts::Share;
use crate::output::Inlet;
use crate::supervise::Event;
use crate::{background, say};

/// What the liaisons of a job share.
pub struct Common {
    pub bootstrap: Bootstrap,
    pub cargo: Option<Cargo>,
    /// The orders for each host.
    pub orders: Vec<Sender<ToAgent>>,
    pub doors: Mutex<Vec<Option<Doors>>>,
}

impl Common {
    pub fn tell_all(&self, order: impl Fn() -> ToAgent) {
        for orders in &self.orders {
            // That an agent is gone is its liaison's to report.
            let _ = orders.send(order());
        }
    }

    pub fn has_all_doors(&self) -> bool {
        self.doors.lock().unwrap_or_else(PoisonError::into_inner).iter().all(Option::is_some)
    }

    fn note_doors(&self, number: usize, doors: Doors) {
        let mut all = self.doors.lock().unwrap_or_else(PoisonError::into_inner);
        all[number] = Some(doors);
        if all.iter().all(Option::is_some) {
            self.tell_all(|| ToAgent::Start(all.iter().flatten().cloned().collect()));
        }
    }
}

pub struct Liaison {
    pub common: Arc<Common>,
    pub number: usize,
    pub share: Share,
    /// None for an agent inside this process.
    pub carrier: Option<Carrier>,
    pub events: Sender<Event>,
    /// The job's output is unfinished for as long as this is held.
    pub inlet: Inlet,
    /// Gets one when rank 0 can take more input.
    pub input_wanted: Option<Sender<()>>,
}

impl Liaison {
    pub fn run(mut self, source: PipeReader, sink: PipeWriter, orders: Receiver<ToAgent>) {
        let outcome = self.greet(&source, sink, orders).and_then(|()| self.listen(source));
        let is_silent = matches!(outcome, Ok(Some(Hangup::Silent)));
        let complaints = self.carrier.take().map(|carrier| carrier.end(!is_silent)).unwrap_or_default();
        let trouble = match outcome {
            Ok(None) => None,
            Ok(Some(Hangup::Closed)) => Some("the connection to it has ended, so the job was ended".into()),
            Ok(Some(Hangup::Silent)) => {
                Some(format!("it has not answered for {MOST_SILENT_BEATS} seconds, so the job was ended"))
            }
            Err(error) => Some(error.to_string()),
        };
        if let Some(trouble) = trouble {
            self.fail(trouble + &complaints);
        }
        self.announce(Event::HostDone(self.share.clone()));
    }

    fn greet(&self, source: &PipeReader, mut sink: PipeWriter, orders: Receiver<ToAgent>) -> io::Result<()> {
        if let Some(carrier) = &self.carrier {
            carrier.greet(&self.common.bootstrap, source, &sink)?;
            match self.common.cargo.as_ref().map(|cargo| cargo.send(&mut sink)) {
                // If the agent has given up, it has said why.
                Some(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error),
                _ => {}
            }
        }
        wire::speak(sink, orders, |order| matches!(order, ToAgent::Finish)).map(drop)
    }

    /// Gives `None` if the agent has ended in good order.
    fn listen(&self, source: PipeReader) -> io::Result<Option<Hangup>> {
        // A thread of its own, so that a slow reader of the output holds back no other report.
        let (output, pieces) = mpsc::channel();
        let (inlet, orders) = (self.inlet.clone(), self.common.orders[self.number].clone());
        background(move || {
            for (stream, piece) in pieces {
                inlet.push(stream, piece);
                let _ = orders.send(ToAgent::OutputTaken);
            }
        })?;
        let reports = Listener::new(source)?;
        loop {
            match reports.next(self.carrier.is_none()) {
                Ok(FromAgent::Listening(doors)) => self.common.note_doors(self.number, doors),
                Ok(FromAgent::Connected) => {
                    self.announce(Event::HostConnected);
                    self.want_input();
                }
                Ok(FromAgent::Rank(rank, message)) => self.announce(Event::Message { rank, message }),
                Ok(FromAgent::Exited { rank, status }) => {
                    let status = status.map(os::status_from_number).map_err(io::Error::other);
                    self.announce(Event::Exited { rank, status });
                }
                Ok(FromAgent::Output(stream, piece)) => _ = output.send((stream, piece)),
                Ok(FromAgent::InputTaken) => self.want_input(),
                Ok(FromAgent::Failed(reason)) => self.fail(reason),
                Ok(FromAgent::Done(note)) => {
                    note.inspect(|note| say(&format!("host {}: {note}", self.share.host)));
                    return Ok(None);
                }
                Err(hangup) => return Ok(Some(hangup)),
            }
        }
    }

    fn want_input(&self) {
        // It fails once the input has ended.
        let _ = self.input_wanted.as_ref().map(|wanted| wanted.send(()));
    }

    fn fail(&self, reason: String) {
        self.announce(Event::HostFailed(format!("host {}: {reason}", self.share.host)));
    }

    fn announce(&self, event: Event) {
        // It fails only once the supervisor has returned, and then nothing is left to report.
        let _ = self.events.send(event);
    }
}
