//! The thread that keeps messages moving while the program computes or sleeps.
//!
//! It runs when another rank asks for attention, and when calls have left chores behind. It first gives
//! the program a moment to come back and do those itself, so that a loop of short non-blocking calls pays
//! for neither a wake-up nor a second thread.

use std::time::Duration;

use mpj_transport::shm::{Answer, Bells, Ticket};
use parking_lot::MutexGuard;

use crate::{Call, Process};

const GRACE: Duration = Duration::from_micros(500);

/// Steps of reading that empty a full inbox, and still end under a flood.
const READS_PER_REQUEST: usize = 128;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    /// Asleep until it is asked or summoned.
    #[default]
    Idle,
    /// Asleep until a frame arrives that may move a chore on.
    Watching,
    /// Woken for chores.
    Summoned,
    /// Will look again without being woken.
    Lingering,
}

#[derive(Default)]
pub(crate) struct Background {
    mode: Mode,
    /// The engine's activity when the chores were last looked after.
    seen: u64,
    /// Calls keep leaving chores behind, or a request is not yet answered.
    wanted: bool,
}

impl Background {
    /// Whether anything has moved since this was last asked.
    pub fn is_news(&mut self, activity: u64) -> bool {
        std::mem::replace(&mut self.seen, activity) != activity
    }

    pub fn summon(&mut self, activity: u64, bells: &Bells) {
        let is_news = self.is_news(activity);
        match self.mode {
            Mode::Idle => bells.attention().ring(),
            Mode::Watching if is_news => bells.frames().ring(),
            Mode::Watching | Mode::Summoned => return,
            Mode::Lingering => return self.wanted |= is_news,
        }
        self.mode = Mode::Summoned;
    }
}

pub(crate) fn run(process: &Process) {
    let bells = &process.bells;
    let mut call = process.enter();
    loop {
        let ticket = bells.attention().arm();
        answer_request(&mut call, bells);
        let is_summoned = call.state.background.mode == Mode::Summoned;
        call.state.background.mode = Mode::Lingering;
        let watch = if is_summoned { None } else { serve(&mut call, bells) };
        call.tell_others();
        let activity = call.activity();
        let background = &mut call.state.background;
        background.seen = activity;
        let lingers = std::mem::take(&mut background.wanted) || is_summoned;
        background.mode = match watch {
            _ if lingers => Mode::Lingering,
            Some(_) => Mode::Watching,
            None => Mode::Idle,
        };
        MutexGuard::unlocked(&mut call.state, || match watch {
            Some(ticket) if !lingers => bells.sleep_until_frame(ticket),
            _ => bells.attention().sleep(ticket, lingers.then_some(GRACE)),
        });
    }
}

fn answer_request(call: &mut Call<'_>, bells: &Bells) {
    let answer = bells.answer_request(|| _ = (0..READS_PER_REQUEST).any(|_| call.read_frames()));
    call.state.background.wanted |= answer == Answer::Partial;
    // What was read may need an answer that found no room, which a sleeping poller does not know.
    if answer != Answer::Unasked && call.has_chores() {
        call.state.sleepers.stir_poller(bells.frames());
    }
}

/// Does chores until they are stuck. Returns the ticket to wait for frames with, if any are left and no
/// waiting thread looks after them.
fn serve(call: &mut Call<'_>, bells: &Bells) -> Option<Ticket> {
    let mut ticket = None;
    while call.state.waiting == 0 && call.has_chores() {
        let before = call.activity();
        answer_request(call, bells);
        call.do_chores();
        call.read_frames();
        if call.activity() != before {
            ticket = None;
            MutexGuard::bump(&mut call.state);
        } else if ticket.is_none() {
            ticket = Some(bells.frames().arm());
            call.before_sleep([]);
        } else {
            return ticket;
        }
    }
    None
}
