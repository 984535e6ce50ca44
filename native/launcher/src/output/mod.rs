//! Carrying the ranks' output to the launcher's. A slow reader slows the ranks, never the supervisor.

mod merge;

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, PipeWriter};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::Instant;

use mpj_transport::os;

use crate::background;
use crate::supervise::Event;
use merge::Merger;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stream {
    Output,
    /// Also both streams, where they lead to one place.
    Error,
}

enum Piece {
    Bytes(u32, Vec<u8>),
    End(u32),
    /// The terminal has echoed the Enter key.
    Enter,
}

/// A printer finishes when the last of these is dropped.
type Printer = Arc<SyncSender<Piece>>;

/// Once this is dropped, what the ranks have written is printed, and each stream reports `Printed`.
pub struct Output {
    /// None where both streams lead to one place. A rank then has one pipe, which keeps its order.
    stdout: Option<Printer>,
    stderr: Printer,
    stop: Arc<PipeReader>,
    _until_dropped: PipeWriter,
}

impl Output {
    pub fn new(tagged: bool, events: &Sender<Event>) -> io::Result<Self> {
        let printer = |stream: Stream, file: File| {
            let (pieces, arrivals) = mpsc::sync_channel(64);
            let events = events.clone();
            background(move || print(stream, &file, Merger::new(tagged), &arrivals, &events))
                .map(|_| Arc::new(pieces))
        };
        let stdout = match os::output_streams_are_one() {
            true => None,
            false => Some(printer(Stream::Output, os::unbuffered(&io::stdout())?)?),
        };
        let stderr = printer(Stream::Error, os::unbuffered(&io::stderr())?)?;
        let (stop, _until_dropped) = io::pipe()?;
        Ok(Self { stdout, stderr, stop: Arc::new(stop), _until_dropped })
    }

    pub fn streams(&self) -> Vec<Stream> {
        self.stdout.iter().map(|_| Stream::Output).chain([Stream::Error]).collect()
    }

    /// The standard output and standard error of a rank.
    pub fn connect(&self, rank: u32) -> io::Result<(PipeWriter, PipeWriter)> {
        let stderr = self.pipe_to(rank, self.stderr.clone())?;
        let stdout = match &self.stdout {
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
        let printer = Arc::downgrade(self.stdout.as_ref().unwrap_or(&self.stderr));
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
