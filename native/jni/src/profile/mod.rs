//! `-profile` on a rank. The methods in `timed` take the place of the ordinary ones, so a run without it
//! never comes here.

mod caller;
mod timed;

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Instant, SystemTime};

use mpj_profile::{Clock, Detail, Message, Nanos, Part, Recorder};
use mpj_runtime::Process;

use crate::entry::native_methods;
use crate::env::Env;
use caller::Callers;

/// What [`Profiler::start`] needs from before the rank had joined: the limit, and the way to callers.
static SETUP: OnceLock<(u32, Callers)> = OnceLock::new();
static PROFILER: OnceLock<Profiler> = OnceLock::new();

thread_local! {
    /// The message that this thread's current step has received.
    static ARRIVAL: Cell<Option<Message>> = const { Cell::new(None) };
    /// The API call that this thread's next step may belong to.
    static CALL: Cell<Option<OpenCall>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
struct OpenCall {
    site: u32,
    /// It said that it takes several steps, and so will the next call at its site.
    is_announced: bool,
}

/// What a native method is to the API call around it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Opens,
    /// Goes on with a call whose last step left it unfinished, if there is one.
    Follows,
}

/// What a step did.
#[derive(Default)]
struct Effect {
    detail: Detail,
    is_unfinished: bool,
}

struct Profiler {
    process: &'static Process,
    callers: &'static Callers,
    clock: Clock,
    origin: Instant,
    /// Never held while Java runs, because an exiting JVM stops threads there.
    recorder: Mutex<Recorder>,
    /// Keeps the parts of two reports in order.
    reporting: Mutex<()>,
}

impl Profiler {
    /// Follows each `Init`.
    fn start() {
        let (Some(process), Some((limit, callers))) = (mpj_runtime::joined(), SETUP.get()) else { return };
        let profiler = PROFILER.get_or_init(|| {
            process.enter().count_bytes();
            mpj_runtime::at_exit(report);
            let recorder = Mutex::new(Recorder::new(process.rank(), process.size(), *limit));
            let host = mpj_runtime::host_name();
            let (origin, date) = (Instant::now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
            let clock = Clock { host, origin: date.as_nanos() as Nanos };
            Self { process, callers, clock, origin, recorder, reporting: Mutex::default() }
        });
        profiler.tell_time();
        profiler.set_running(true);
    }

    fn now(&self) -> Nanos {
        self.origin.elapsed().as_nanos() as Nanos
    }

    fn recorder(&self) -> MutexGuard<'_, Recorder> {
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set_running(&self, is_running: bool) {
        self.recorder().set_running(is_running, self.now());
    }

    fn tell_time(&self) {
        self.process.send_profile(Part::clock(self.clock.clone(), self.now()));
    }

    fn site(&self, env: Env) -> u32 {
        self.callers.site(env, |site| self.recorder().site_id(site))
    }

    fn announce_call(&self, env: Env) {
        let entered = self.now();
        let site = self.site(env);
        CALL.set(Some(OpenCall { site, is_announced: true }));
        let mut recorder = self.recorder();
        recorder.count_call(site);
        recorder.note_overhead(entered, self.now());
    }

    fn time<T>(&self, env: Env, role: Role, work: impl FnOnce() -> (T, Effect)) -> T {
        let entered = self.now();
        let (site, thread) = (self.site(env), self.callers.thread_id(env));
        let call =
            CALL.get().filter(|call| call.site == site && (call.is_announced || role == Role::Follows));
        let mut recorder = self.recorder();
        if recorder.wants_name(thread) {
            drop(recorder);
            let name = self.callers.thread_name(env);
            recorder = self.recorder();
            recorder.name_thread(thread, &name);
        }
        if call.is_none() {
            recorder.count_call(site);
        }
        let start = self.now();
        recorder.note_overhead(entered, start);
        let step = recorder.begin(site, thread, start);
        drop(recorder);

        // From here on an exception may be pending, so Java is not called again.
        let (result, effect) = work();
        let end = self.now();
        let is_announced = call.is_some_and(|call| call.is_announced);
        CALL.set((is_announced || effect.is_unfinished).then_some(OpenCall { site, is_announced }));
        let mut recorder = self.recorder();
        recorder.end(step, ARRIVAL.take().map_or(effect.detail, Detail::Received), end);
        recorder.note_overhead(end, self.now());
        result
    }
}

/// Records one step of an API call.
fn step<T>(env: Env, role: Role, work: impl FnOnce() -> (T, Effect)) -> T {
    match PROFILER.get() {
        Some(profiler) => profiler.time(env, role, work),
        None => work().0,
    }
}

/// Tells the launcher what it does not know yet. Called wherever a rank may be about to end.
extern "C" fn report() {
    let Some(profiler) = PROFILER.get() else { return };
    let _turn = profiler.reporting.lock().unwrap_or_else(PoisonError::into_inner);
    profiler.tell_time();
    let bytes_sent = profiler.process.bytes_sent();
    // The time is read under the lock, so that no open step begins after it.
    let parts = profiler.recorder().take_parts(bytes_sent, profiler.now());
    parts.into_iter().for_each(|part| profiler.process.send_profile(part));
}

/// For a receive whose message has a label, which only a profiled rank gives it.
#[cold]
#[inline(never)]
pub fn note_arrival(label: u32, source: u32, tag: i32, bytes: u64) {
    ARRIVAL.set(Some(Message { label, peer: source as i32, tag, bytes }));
}

native_methods! {
    fn profile(env, limit: i32) -> () {
        let callers = Callers::new(env)?;
        timed::install(env, callers.native_class())?;
        SETUP.get_or_init(|| (limit.max(0) as u32, callers));
        Ok(())
    }

    fn announceCall(env) -> () {
        PROFILER.get().inspect(|profiler| profiler.announce_call(env));
        Ok(())
    }
}
