//! Carrying the ranks' output to the launcher's. A slow reader slows the ranks, never the supervisor.

mod merge;

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, PipeWriter};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread::JoinHandle;
use std::time::Instant;

use mpj_transport::os;
use serde::{Deserialize, Serialize};

use crate::background;
use crate::supervise::Event;
use merge::Merger;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stream {
    Output,
    /// Also both streams, where they lead to one place.
    Error,
}

#[derive(Serialize, Deserialize)]
pub enum Piece {
    Bytes(u32, Vec<u8>),
    End(u32),
    /// The terminal has echoed the Enter key.
    Enter,
}

/// A printer finishes when the last of these is dropped.
type Printer = Arc<SyncSender<Piece>>;

/// The way to the printers.
#[derive(Clone)]
pub struct Inlet {
    /// None where both streams lead to one place. A rank then has one pipe, which keeps its order.
    stdout: Option<Printer>,
    stderr: Printer,
}

impl Inlet {
    /// Waits while the stream's reader is slow.
    pub fn push(&self, stream: Stream, piece: Piece) {
        // A printer outlives its senders.
        let _ = self.printer(stream).send(piece);
    }

    fn printer(&self, stream: Stream) -> &Printer {
        self.stdout.as_ref().filter(|_| stream == Stream::Output).unwrap_or(&self.stderr)
    }
}

/// Once this and its inlets are dropped, what the ranks have written is printed, and each stream reports
/// `Printed`.
pub struct Output {
    inlet: Inlet,
    stop: Arc<PipeReader>,
    _until_dropped: PipeWriter,
}

impl Output {
    pub fn new(tagged: bool, events: &Sender<Event>) -> io::Result<Self> {
        Self::with_printers(os::output_streams_are_one(), |stream, arrivals| {
            let file = match stream {
                Stream::Output => os::unbuffered(&io::stdout())?,
                Stream::Error => os::unbuffered(&io::stderr())?,
            };
            let events = events.clone();
            background(move || print(stream, &file, Merger::new(tagged), &arrivals, &events))
        })
    }

    /// For an agent, which leaves the printing to the launcher.
    pub fn relayed(
        streams_are_one: bool,
        events: &Sender<Event>,
        relay: impl Fn(Stream, Piece) + Clone + Send + 'static,
    ) -> io::Result<Self> {
        Self::with_printers(streams_are_one, |stream, arrivals| {
            let (events, relay) = (events.clone(), relay.clone());
            background(move || {
                arrivals.iter().for_each(|piece| relay(stream, piece));
                let _ = events.send(Event::Printed { stream, mid_line: false });
            })
        })
    }

    fn with_printers(
        streams_are_one: bool,
        start: impl Fn(Stream, Receiver<Piece>) -> io::Result<JoinHandle<()>>,
    ) -> io::Result<Self> {
        let printer = |stream| {
            let (pieces, arrivals) = mpsc::sync_channel(64);
            start(stream, arrivals).map(|_| Arc::new(pieces))
        };
        let stdout = (!streams_are_one).then(|| printer(Stream::Output)).transpose()?;
        let inlet = Inlet { stdout, stderr: printer(Stream::Error)? };
        let (stop, _until_dropped) = io::pipe()?;
        Ok(Self { inlet, stop: Arc::new(stop), _until_dropped })
    }

    pub fn streams(&self) -> Vec<Stream> {
        self.inlet.stdout.iter().map(|_| Stream::Output).chain([Stream::Error]).collect()
    }

    pub fn inlet(&self) -> Inlet {
        self.inlet.clone()
    }

    /// The standard output and standard error of a rank.
    pub fn connect(&self, rank: u32) -> io::Result<(PipeWriter, PipeWriter)> {
        let stderr = self.pipe_to(rank, self.inlet.stderr.clone())?;
        let stdout = match &self.inlet.stdout {
            Some(printer) => self.pipe_to(rank, printer.clone())?,
            None => stderr.try_clone()?,
        };
        Ok((stdout, stderr))
    }

    /// A pipe that ends when this is dropped.
    pub fn lifetime(&self) -> io::Result<PipeReader> {
        self.stop.try_clone()
    }

    /// What to call when the user presses Enter, which ends a prompt's line on the screen.
    pub fn on_enter(&self) -> impl Fn() + Send + 'static {
        // Weak, because the caller may stay blocked on the terminal after the job has ended.
        let printer = Arc::downgrade(self.inlet.printer(Stream::Output));
        move || {
            if let (true, Some(printer)) = (io::stdout().is_terminal(), printer.upgrade()) {
                let _ = printer.send(Piece::Enter);
            }
        }
    }

    fn pipe_to(&self, rank: u32, printer: Printer) -> io::Result<PipeWriter> {
        let (reader, writer) = io::pipe()?;
        let stop = self.stop.clone();
        // The printer outlives its senders, and a pipe that cannot be read has ended.
        background(move || {
            let _ =
                os::drain_pipe(&reader, &stop, |bytes| _ = printer.send(Piece::Bytes(rank, bytes.into())));
            let _ = printer.send(Piece::End(rank));
        })?;
        Ok(writer)
    }
}

fn print(
    stream: Stream,
    file: &File,
    mut merger: Merger,
    arrivals: &Receiver<Piece>,
    events: &Sender<Event>,
) {
    let mut again: Option<Instant> = None;
    let mut is_broken = false;
    loop {
        match crate::receive_until(arrivals, again) {
            Ok(Piece::Bytes(rank, bytes)) => merger.push(rank, &bytes, Instant::now()),
            Ok(Piece::End(rank)) => merger.close(rank),
            Ok(Piece::Enter) => merger.line_ended(),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        let bytes;
        (bytes, again) = merger.take(Instant::now());
        if !is_broken && let Err(error) = os::write_fully(file, &bytes) {
            is_broken = true;
            let _ = events.send(Event::CannotPrint(error));
        }
    }
    let _ = events.send(Event::Printed { stream, mid_line: merger.is_mid_line() });
}
