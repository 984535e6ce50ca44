//! Becoming a rank of the job whose launcher started this process.

use std::sync::OnceLock;
use std::{env, io, thread};

use mpj_engine::Settings;
use mpj_transport::os::SharedMemory;
use mpj_transport::remote::Remote;
use mpj_transport::router::{self, Router};
use mpj_transport::shm::{Bells, Endpoint, Segment};
use mpj_transport::tcp::{Network, Roster};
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
    #[error(transparent)]
    SystemMpi(#[from] mpj_transport::mpi::JoinError),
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

/// A rank's place in a job, however it was found.
pub(crate) struct Place {
    pub rank: u32,
    /// For each rank of the job, a number that it shares with the ranks whose memory it shares.
    pub hosts: Vec<u32>,
    /// How many ranks compete for this machine's cores.
    pub crowd: u32,
    pub strict: bool,
    /// A [`Segment`] for the ranks of this host.
    pub memory: SharedMemory,
    pub link: control::Link,
    /// Opens the way to the other hosts, if there are any.
    pub connect: Option<Connect>,
}

pub(crate) type Connect = Box<dyn FnOnce(Bells) -> io::Result<Box<dyn Remote>>>;

/// Tries each way of joining a job.
fn find_place() -> Result<Option<Place>, JoinError> {
    match control::join()? {
        Some(membership) => Ok(Some(from_launcher(membership)?)),
        None => Ok(crate::system_mpi::find_place()?),
    }
}

fn from_launcher(membership: control::Membership) -> io::Result<Place> {
    let control::Membership { rank, size, strict, memory, link, network } = membership;
    let place =
        Place { rank, hosts: vec![0; size as usize], crowd: size, strict, memory, link, connect: None };
    let Some((roster, listener)) = network else { return Ok(place) };
    let roster = Roster::open(roster, size)?;
    let (hosts, crowd) = (roster.hosts(), roster.directory.crowd);
    let abort = |message| PROCESS.wait().abort(1, message);
    let connect: Connect =
        Box::new(move |bells| Ok(Box::new(Network::start(roster, rank, listener, bells, abort)?)));
    Ok(Place { hosts, crowd, connect: Some(connect), ..place })
}

fn join_once() -> Result<(), JoinError> {
    let Some(Place { rank, hosts, crowd, strict, memory, link, connect }) = find_place()? else {
        return Ok(());
    };
    let (size, neighbours) = (hosts.len() as u32, router::neighbours(&hosts, rank));
    let slot = neighbours.partition_point(|&other| other < rank) as u32;
    let settings = Settings { rank, hosts, budget: budget()?, strict };
    // SAFETY: each rank number is given to one process, and this runs once in a process.
    let mut endpoint = unsafe { Endpoint::new(Segment::open(memory, neighbours.len() as u32)?, slot) };
    let (bells, crowded) = (endpoint.bells(), crowd as usize > os::usable_cores());
    endpoint.set_crowded(crowded);
    let router = match connect {
        Some(connect) => Router::spread(endpoint, neighbours, size, connect(bells)?),
        None => Router::local(endpoint),
    };
    let process =
        PROCESS.get_or_init(|| Process::new(Engine::new(router, settings), rank, size, bells, link, crowded));
    spawn("mpj-progress", || background::run(process))?;
    os::at_exit(monitor::take_leave);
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
