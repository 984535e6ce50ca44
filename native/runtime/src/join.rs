//! Becoming a rank of the job whose launcher started this process.

use std::sync::OnceLock;
use std::{env, io, thread};

use mpj_engine::Settings;
use mpj_transport::shm::{Endpoint, Segment};
use mpj_transport::{control, os};

use crate::{Engine, Process, background, monitor};

const BUDGET_VARIABLE: &str = "MPJ_SEND_BUDGET";
const DEFAULT_BUDGET: u64 = 128 << 20;

/// The threads of this crate need little, and each rank has two.
const STACK_BYTES: usize = 512 << 10;

#[derive(Debug, thiserror::Error)]
pub enum JoinError {
    #[error(transparent)]
    Control(#[from] control::JoinError),
    #[error("cannot join the job: {0}")]
    Io(#[from] io::Error),
    #[error("{BUDGET_VARIABLE} is \"{0}\". Set it to a number of bytes, such as {DEFAULT_BUDGET}")]
    Budget(String),
}

static PROCESS: OnceLock<Process> = OnceLock::new();
static OUTCOME: OnceLock<Result<(), JoinError>> = OnceLock::new();

/// Joins at the first call. Gives `None` if no launcher started this process.
pub fn join() -> Result<Option<&'static Process>, &'static JoinError> {
    OUTCOME.get_or_init(join_once).as_ref().map(|()| joined())
}

#[inline]
pub fn joined() -> Option<&'static Process> {
    PROCESS.get()
}

fn join_once() -> Result<(), JoinError> {
    let Some(control::Membership { rank, size, strict, memory, link }) = control::join()? else {
        return Ok(());
    };
    let settings = Settings { rank, hosts: vec![0; size as usize], budget: budget()?, strict };
    // SAFETY: the launcher gives each rank number to one process, and this runs once in a process.
    let endpoint = unsafe { Endpoint::new(Segment::open(memory, size)?, rank) };
    let (bells, crowded) = (endpoint.bells(), size as usize > os::usable_cores() as usize);
    let process = PROCESS
        .get_or_init(|| Process::new(Engine::new(endpoint, settings), rank, size, bells, link, crowded));
    spawn("mpj-progress", || background::run(process))?;
    spawn("mpj-monitor", || monitor::run(process))?;
    Ok(())
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(work).map(drop)
}

fn budget() -> Result<u64, JoinError> {
    let text = env::var_os(BUDGET_VARIABLE).unwrap_or_default().to_string_lossy().into_owned();
    match text.trim() {
        "" => Ok(DEFAULT_BUDGET),
        // Sums of costs must not overflow.
        number => {
            number.parse().map(|bytes: u64| bytes.min(1 << 60)).map_err(|_| JoinError::Budget(text.clone()))
        }
    }
}
