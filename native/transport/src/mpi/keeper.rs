//! The thread that owns the library from `MPI_Init` to `MPI_Finalize`.
//!
//! MPI has no way to wake a thread, so this one polls whenever the program does not: often just after a
//! thread has gone to sleep, and ever more rarely while nothing happens. It also carries what a rank and
//! our launcher would tell each other, with rank 0 in the launcher's place.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};
use std::{mem, thread};

use mpj_engine::Rank;
use serde::{Deserialize, Serialize};

use super::launcher::Launcher;
use super::switchboard::{Order, Report};
use super::wire::{Wire, lock};
use crate::control::{self, FromRank, LauncherLink, ToRank};
use crate::os;
use crate::shm::Segment;

const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(40);
/// While no thread waits, and frames may need attention.
const ROUTINE_PAUSE: Duration = Duration::from_millis(10);
/// A pause is this fraction of the wait so far, which bounds the share of time that polling adds.
const PAUSES_PER_WAIT: u32 = 8;
/// So many frames in one look are a stream, which is worth keeping up with.
const STREAM: usize = 4;
/// After so many beats without a rank's own, that is looked for behind other messages.
const OVERDUE_BEATS: u32 = 2;

/// How long a failing rank leaves rank 0 to report it, and each rank leaves the launcher to end it.
pub const PATIENCE: Duration = Duration::from_millis(1500);

/// What the keepers tell each other. Each goes to or comes from rank 0.
#[derive(Serialize, Deserialize)]
enum Note {
    Up(FromRank),
    Down(ToRank),
    Alive,
    /// The process is exiting with this code. If that is 0, all of its frames have arrived.
    Exiting(i32),
    Gone(Vec<Rank>),
    /// The job has failed, and the user has been told.
    Stop {
        culprit: Rank,
        code: i32,
    },
    /// Every rank is exiting, and nothing follows this note.
    End,
    /// The answer to it, which nothing follows either.
    Done,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Running,
    /// Waits for its frames to arrive.
    Leaving,
    Left,
    /// Waits for so many answers to [`Note::End`], and for its own notes to go out.
    Closing(u32),
}

/// How this rank ends unless something else comes first.
struct Doom {
    at: Instant,
    code: i32,
    words: Option<String>,
}

pub struct Keeper {
    pub rank: Rank,
    pub names: Vec<String>,
    pub launcher: Launcher,
    pub wire: &'static Mutex<Wire>,
    pub gone: &'static [AtomicBool],
    /// This host's memory, and this rank's slot in it.
    pub home: (Segment, u32),
    pub link: LauncherLink,
    pub orders: Receiver<Order>,
    /// Read on rank 0.
    pub reports: Sender<Report>,
    /// How long a rank may go unheard.
    pub silence_limit: Duration,
}

struct Round<'a> {
    keeper: &'a Keeper,
    stage: Stage,
    doom: Option<Doom>,
    is_stopping: bool,
    has_lost_host: bool,
    /// On rank 0, the ranks whose leaving the others have yet to hear of.
    departures: Vec<Rank>,
    /// For each rank that this one listens for, the beats since it was heard. Counting them, and not the
    /// time, lets a job be suspended.
    silent_beats: Vec<u32>,
    last_beat: Instant,
    /// When polling last became urgent.
    stirred: Instant,
}

impl Keeper {
    /// Returns once the library is finalized.
    pub fn run(&self) {
        let now = Instant::now();
        let mut round = Round {
            keeper: self,
            stage: Stage::Running,
            doom: None,
            is_stopping: false,
            has_lost_host: false,
            departures: Vec::new(),
            silent_beats: vec![0; if self.rank == 0 { self.names.len() } else { 1 }],
            last_beat: now,
            stirred: now,
        };
        loop {
            let is_urgent = round.tend_wire();
            round.tend_rank();
            if round.stage == Stage::Closing(0) && !lock(self.wire).is_sending() {
                return lock(self.wire).finalize();
            }
            round.beat();
            round.meet_doom();
            let is_urgent = is_urgent || round.stage != Stage::Running || round.doom.is_some();
            let pause = if is_urgent { round.stirred.elapsed() / PAUSES_PER_WAIT } else { ROUTINE_PAUSE };
            thread::park_timeout(pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
        }
    }
}

impl Round<'_> {
    /// Tells whether the next look should come soon.
    fn tend_wire(&mut self) -> bool {
        let mut wire = lock(self.keeper.wire);
        let (was_awaited, waiting) = (wire.is_awaited, wire.frames.len());
        // A program that takes its messages slowly polls often, and still never gets to the notes.
        let is_overdue = self.silent_beats.iter().any(|&beats| beats >= OVERDUE_BEATS);
        let is_needed = !mem::take(&mut wire.is_attended) || was_awaited || wire.has_left || is_overdue;
        if is_needed {
            wire.drain();
        }
        // Only rank 0 has a choice of ranks to blame.
        if is_overdue && self.keeper.rank == 0 && wire.frames.len() == waiting {
            wire.senders_held_up().into_iter().for_each(|rank| self.silent_beats[rank as usize] = 0);
        }
        let is_stream = !was_awaited && wire.frames.len() >= waiting + STREAM;
        if mem::take(&mut wire.is_newly_awaited) || is_stream {
            self.stirred = Instant::now();
        }
        if let Some(bells) = wire.bells.filter(|_| is_needed && !was_awaited && !wire.frames.is_empty()) {
            bells.ask_attention();
        }
        let is_urgent = wire.is_awaited || is_stream || is_needed && wire.is_sending();
        let (notes, failure) = (mem::take(&mut wire.notes), wire.failure.as_ref().map(ToString::to_string));
        drop(wire);
        for (from, bytes) in notes {
            match control::decode(&bytes) {
                Ok(note) => self.hear(from, note),
                Err(error) => {
                    self.fail(Duration::ZERO, 1, format!("cannot read rank {from}'s note: {error}"))
                }
            }
        }
        if let Some(failure) = failure {
            // This is often the effect of another rank's end, which the launcher is about to report.
            self.fail(PATIENCE, 1, failure);
        }
        is_urgent
    }

    fn tend_rank(&mut self) {
        // Taken first, so that all which the rank said before its exit is passed on before that is.
        let orders: Vec<_> = self.keeper.orders.try_iter().collect();
        while let Ok(Some(message)) = self.keeper.link.receive(Some(Duration::ZERO)) {
            if let FromRank::Abort { code, message } = &message {
                self.fail(PATIENCE, *code, message.clone());
            }
            self.tell(0, Note::Up(message));
        }
        orders.into_iter().for_each(|order| self.obey(order));
        if self.stage == Stage::Leaving && lock(self.keeper.wire).is_delivered() {
            self.stage = Stage::Left;
            self.tell(0, Note::Exiting(0));
        }
        let departures = mem::take(&mut self.departures);
        if !departures.is_empty() {
            for rank in self.ranks().filter(|&rank| !self.is_gone(rank)).collect::<Vec<_>>() {
                self.tell(rank, Note::Gone(departures.clone()));
            }
        }
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Exit(0) => {
                (self.stage, self.stirred) = (Stage::Leaving, Instant::now());
                lock(self.keeper.wire).has_left = true;
                let (segment, slot) = &self.keeper.home;
                segment.mark_gone(*slot);
            }
            Order::Exit(code) => {
                self.fail(PATIENCE, code, format!("exited with code {code}, so the job was ended"));
                self.tell(0, Note::Exiting(code));
            }
            Order::Tell(rank, message) => self.tell(rank, Note::Down(message)),
            // Rank 0 comes last, as it may be the one to abort.
            Order::Stop { culprit, code } => {
                self.ranks().rev().for_each(|rank| self.tell(rank, Note::Stop { culprit, code }));
            }
            Order::End => {
                self.ranks().skip(1).for_each(|rank| self.tell(rank, Note::End));
                (self.stage, self.stirred) = (Stage::Closing(self.ranks().end - 1), Instant::now());
            }
        }
    }

    fn tell(&mut self, to: Rank, note: Note) {
        if matches!(self.stage, Stage::Closing(_)) {
            return;
        }
        if to == self.keeper.rank {
            return self.hear(to, note);
        }
        match control::encode(&note) {
            Ok(bytes) => lock(self.keeper.wire).send_note(to, &bytes),
            Err(error) => self.fail(Duration::ZERO, 1, format!("cannot write a note to rank {to}: {error}")),
        }
    }

    fn hear(&mut self, rank: Rank, note: Note) {
        self.silent_beats[rank as usize] = 0;
        match note {
            Note::Alive => {}
            Note::Up(message) => self.report(Report::Message { rank, message }),
            // It fails only if the process is ending.
            Note::Down(message) => _ = self.keeper.link.send(&message),
            Note::Exiting(code) => {
                if code == 0 {
                    self.departures.push(rank);
                    self.mark_gone(&[rank]);
                }
                self.report(Report::Exiting { rank, code });
            }
            Note::Gone(ranks) => self.mark_gone(&ranks),
            Note::Stop { culprit, code } => {
                let wait = if culprit == self.keeper.rank { Duration::ZERO } else { PATIENCE };
                self.doom = Some(Doom { at: Instant::now() + wait, code, words: None });
                self.is_stopping = true;
            }
            Note::End => {
                self.tell(0, Note::Done);
                (self.stage, self.stirred) = (Stage::Closing(0), Instant::now());
            }
            Note::Done => {
                if let Stage::Closing(awaited) = &mut self.stage {
                    *awaited -= 1;
                }
            }
        }
    }

    /// Shows that this rank lives, and notices one that does not: not every launcher does.
    fn beat(&mut self) {
        let period = Duration::from_secs(if self.ranks().end <= 512 { 1 } else { 4 });
        if self.last_beat.elapsed() < period || self.is_stopping {
            return;
        }
        self.last_beat = Instant::now();
        let mut silent = None;
        for rank in 0..self.silent_beats.len() as Rank {
            self.tell(rank, Note::Alive);
            let beats = &mut self.silent_beats[rank as usize];
            *beats += u32::from(rank != self.keeper.rank);
            if period * *beats > self.keeper.silence_limit {
                silent.get_or_insert(rank);
            }
        }
        if let Some(rank) = silent {
            let (host, seconds) = (&self.keeper.names[rank as usize], self.keeper.silence_limit.as_secs());
            let words = format!(
                "rank {rank} on the host {host} has not answered for {seconds} seconds, so the job was \
                 ended. It was killed or stopped, or the host is down or cut off"
            );
            self.has_lost_host = *host != self.keeper.names[self.keeper.rank as usize];
            self.report(Report::Lost(words.clone()));
            self.fail(PATIENCE, 1, words);
        }
    }

    /// Ends the job after `wait`, with these words, unless rank 0 has reported a cause by then.
    fn fail(&mut self, wait: Duration, code: i32, words: String) {
        if self.doom.is_none() {
            let code = if code & 0xff == 0 { 1 } else { code & 0xff };
            self.stirred = Instant::now();
            self.doom = Some(Doom { at: self.stirred + wait, code, words: Some(words) });
        }
    }

    fn meet_doom(&self) {
        let Some(&Doom { code, ref words, .. }) = self.doom.as_ref().filter(|it| it.at <= Instant::now())
        else {
            return;
        };
        if let Some(words) = words {
            // There is nowhere else to say it.
            let _ = io::stderr().write_all(format!("mpj: rank {}: {words}\n", self.keeper.rank).as_bytes());
        }
        if self.has_lost_host {
            self.keeper.launcher.give_up_on_lost_host();
        }
        // The library may wait for a launcher that it cannot reach.
        let _ = thread::Builder::new().spawn(move || {
            thread::sleep(PATIENCE);
            os::exit_now(code)
        });
        lock(self.keeper.wire).abort(code);
        os::exit_now(code)
    }

    fn report(&self, report: Report) {
        // Only rank 0 has a listener, and only until the job's end is decided.
        let _ = self.keeper.reports.send(report);
    }

    fn mark_gone(&self, ranks: &[Rank]) {
        ranks.iter().for_each(|&rank| self.keeper.gone[rank as usize].store(true, Ordering::Release));
        lock(self.keeper.wire).announce();
    }

    fn is_gone(&self, rank: Rank) -> bool {
        self.keeper.gone[rank as usize].load(Ordering::Relaxed)
    }

    fn ranks(&self) -> std::ops::Range<Rank> {
        0..self.keeper.names.len() as Rank
    }
}
