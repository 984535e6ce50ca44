//! This process as a rank: what its threads share, and its beginning and end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use mpj_engine::collective::{self, Kind};
use mpj_engine::diagnosis::Finding;
use mpj_engine::{Error, Rank, Result, World};
use mpj_transport::control::{FromRank, Link};
use mpj_transport::os;
use mpj_transport::shm::Bells;
use parking_lot::Mutex;

use crate::background::Background;
use crate::idle::Pace;
use crate::sleepers::Sleepers;
use crate::{Call, Engine};

/// How long an aborting rank leaves the launcher to end all ranks in order.
const ABORT_PATIENCE: Duration = Duration::from_secs(2);

pub struct Process {
    pub(crate) state: Mutex<State>,
    pub(crate) bells: Bells,
    pub(crate) link: Link,
    /// Ranks outnumber the cores, so spinning would only keep the awaited rank from running.
    pub(crate) crowded: bool,
    rank: Rank,
    size: u32,
    aborting: AtomicBool,
}

pub(crate) struct State {
    pub engine: Engine,
    /// Threads in a call that waits, asleep or not.
    pub waiting: usize,
    pub sleepers: Sleepers,
    pub background: Background,
    pub pace: Pace,
    /// Between `Init` and `Finalize`.
    pub world: Option<World>,
}

impl Process {
    pub(crate) fn new(
        engine: Engine,
        rank: Rank,
        size: u32,
        bells: Bells,
        link: Link,
        crowded: bool,
    ) -> Self {
        let (sleepers, background, pace, aborting) = Default::default();
        let state = Mutex::new(State { engine, waiting: 0, sleepers, background, pace, world: None });
        Self { state, bells, link, crowded, rank, size, aborting }
    }

    pub fn rank(&self) -> Rank {
        self.rank
    }

    pub fn size(&self) -> u32 {
        self.size
    }

    /// Takes the lock for one call.
    #[inline]
    pub fn enter(&self) -> Call<'_> {
        Call::new(self)
    }

    pub fn init(&self) -> Result<World> {
        let mut call = self.enter();
        let world = match call.state.world {
            Some(world) => world,
            None => call.begin_session()?,
        };
        call.state.world = Some(world);
        Ok(world)
    }

    /// Waits for the other ranks to finish or leave, and ends the session.
    pub fn finish(&self) -> Result<()> {
        let mut call = self.enter();
        let world = call.state.world.ok_or(Error::StaleCommunicator)?;
        // First, so that whatever this rank sent is in its receiver's inbox when the barrier ends.
        let mut flush = call.flush();
        call.run(&mut flush)?;
        let barrier = collective::Call::without_data(world.everyone, Kind::Finalize);
        call.run(&mut collective::Blocking::new(&barrier))?;
        let mut flush = call.flush();
        call.run(&mut flush)?;

        let awaited: Vec<_> = call.state.sleepers.waits().cloned().collect();
        let (leftovers, skipped) = (call.leftovers(&awaited), call.skipped_collective());
        let farewell = call.farewell(true);
        call.end_session(&awaited);
        call.state.world = None;
        drop(call);
        self.tell_examiner(Finding::Farewell(farewell.into()));
        self.report(leftovers);
        skipped.map_or(Ok(()), |error| Err(error.into()))
    }

    /// Hands over what this rank still holds, because its process is ending. Other threads may go on
    /// making calls, so the session stays open.
    pub fn leave(&self) -> Result<()> {
        if self.aborting.load(Ordering::Relaxed) {
            return Ok(());
        }
        let mut call = self.enter();
        if call.state.world.is_none() {
            return Ok(());
        }
        let mut flush = call.flush();
        call.run(&mut flush)?;
        let awaited: Vec<_> = call.state.sleepers.waits().cloned().collect();
        let leftovers = call.leftovers(&awaited);
        drop(call);
        self.report(leftovers);
        Ok(())
    }

    pub(crate) fn tell_examiner(&self, finding: Finding) {
        // Without a launcher there is no examiner.
        let _ = self.link.send(&FromRank::Finding(finding));
    }

    fn report(&self, leftovers: Vec<String>) {
        if !leftovers.is_empty() {
            // Without a launcher to tell, the monitor is about to end this process anyway.
            let _ = self.link.send(&FromRank::Leftovers(leftovers));
        }
    }

    /// Ends the job. The caller must not hold the lock.
    pub fn abort(&self, code: i32, message: String) -> ! {
        self.aborting.store(true, Ordering::Relaxed);
        if self.link.send(&FromRank::Abort { code, message }).is_ok() {
            thread::sleep(ABORT_PATIENCE);
        }
        os::exit_now(code)
    }
}
