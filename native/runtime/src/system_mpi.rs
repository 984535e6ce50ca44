//! Becoming a rank of a job that the system's `mpiexec` or `srun` started.

use mpj_transport::mpi::{self, Agreement, JoinError, Membership, Switchboard};
use parking_lot::Mutex;

use crate::join::{Connect, Place};

static SWITCHBOARD: Mutex<Option<Switchboard>> = Mutex::new(None);

pub(crate) fn find_place() -> Result<Option<Place>, JoinError> {
    let Some(Membership { rank, agreement, link, port, switchboard }) = mpi::join()? else { return Ok(None) };
    *SWITCHBOARD.lock() = switchboard;
    let Agreement { hosts, crowd, strict, memory, .. } = agreement;
    let connect = port.map(|port| Box::new(|bells| Ok(port.connect(bells))) as Connect);
    Ok(Some(Place { rank, hosts, crowd, strict, memory, link, connect }))
}

/// Gives the job's switchboard once, after a join that made this process rank 0 of such a job.
pub fn take_switchboard() -> Option<Switchboard> {
    SWITCHBOARD.lock().take()
}
