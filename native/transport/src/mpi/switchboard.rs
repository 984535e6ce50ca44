//! Rank 0's line to all ranks, for doing what our launcher does in its own jobs.

use std::sync::mpsc::{Receiver, Sender};
use std::thread::Thread;

use mpj_engine::Rank;

use crate::control::{FromRank, ToRank};

#[derive(Debug)]
pub enum Report {
    Message {
        rank: Rank,
        message: FromRank,
    },
    /// All of the rank's messages came before this.
    Exiting {
        rank: Rank,
        code: i32,
    },
    /// Says which rank no longer answers.
    Lost(String),
}

#[derive(Debug)]
pub enum Order {
    /// This process is exiting.
    Exit(i32),
    Tell(Rank, ToRank),
    /// Has the culprit abort the job, so that the library's own message names the right rank.
    Stop {
        culprit: Rank,
        code: i32,
    },
    /// Lets the processes end, once all of them are exiting.
    End,
}

/// Takes orders to this rank's keeper.
#[derive(Clone)]
pub struct Orders {
    pub(super) queue: Sender<Order>,
    pub(super) keeper: Thread,
}

impl Orders {
    pub fn give(&self, order: Order) {
        // The keeper listens until the process ends.
        let _ = self.queue.send(order);
        self.keeper.unpark();
    }
}

pub struct Switchboard {
    pub size: u32,
    pub reports: Receiver<Report>,
    pub orders: Orders,
}
