//! What a rank's profiler needs from its process.

use mpj_profile::Part;
use mpj_transport::control::FromRank;

use crate::Process;
use crate::monitor::LAST_LOCKING;

impl Process {
    pub fn send_profile(&self, part: Part) {
        // Without a launcher nobody would read it.
        let _ = self.link.send(&FromRank::Profile(part));
    }

    /// To each rank. Safe to ask while the process ends, when the answer may be empty.
    pub fn bytes_sent(&self) -> Vec<u64> {
        self.state
            .try_lock_for(LAST_LOCKING)
            .map(|state| state.engine.bytes_sent().to_vec())
            .unwrap_or_default()
    }
}
