//! The memory budget that lets sends return early, and slows a sender that floods.
//!
//! A message within the budget goes out at once, and is refunded when a receive matches it. Past the
//! budget a message is only offered: a blocking send then waits for its receive, and a non-blocking
//! one keeps a copy, which goes out when it is matched or the budget allows. Past a second budget of such
//! copies the non-blocking send waits as well, but only while its receiver is not waiting too, because the
//! receiver may need a later message first.

use crate::frame::kind;
use crate::{Engine, Header, Rank, Transport};

/// What a waiting message costs besides its bytes.
const RECORD_BYTES: u64 = 256;

/// Even with no budget, a few non-blocking sends return at once.
const LEAST_ALLOWANCE: u64 = 4 * RECORD_BYTES;

#[inline]
pub(crate) fn cost(bytes: u64) -> u64 {
    bytes.saturating_add(RECORD_BYTES)
}

#[derive(Clone, Copy, Default)]
struct Account {
    /// Budget of that rank that we have yet to return.
    owed: u64,
    /// The cost of the copies that we keep for that rank.
    copied: u64,
    /// We told that rank that we are starved, and it has not answered.
    pleading: bool,
    /// It has taken one of the copies since, so its answer may only mean that it caught up.
    is_plea_stale: bool,
}

pub(crate) struct Flow {
    budget: u64,
    spent: u64,
    /// Refunds travel in batches, small enough that all ranks together hold back a quarter at most.
    refund_batch: u64,
    copied: u64,
    /// How much more than the usual may be copied, because a receiver asked for it.
    overdraft: u64,
    accounts: Vec<Account>,
    starved: Vec<Rank>,
}

impl Flow {
    pub fn new(budget: u64, ranks: usize) -> Self {
        let (refund_batch, accounts) = (budget / 4 / ranks as u64, vec![Account::default(); ranks]);
        Self { budget, spent: 0, refund_batch, copied: 0, overdraft: 0, accounts, starved: Vec::new() }
    }

    #[inline]
    pub fn affords(&self, cost: u64) -> bool {
        self.spent + cost <= self.budget
    }

    pub fn could_afford(&self, cost: u64) -> bool {
        cost <= self.budget
    }

    #[inline]
    pub fn spend(&mut self, cost: u64) {
        self.spent += cost;
    }

    pub fn refund(&mut self, cost: u64) {
        self.spent = self.spent.saturating_sub(cost);
    }

    pub fn keep_copy(&mut self, to: Rank, cost: u64) {
        self.accounts[to as usize].copied += cost;
        self.copied += cost;
    }

    pub fn drop_copy(&mut self, to: Rank, cost: u64) {
        let account = &mut self.accounts[to as usize];
        (account.copied, account.is_plea_stale) = (account.copied - cost, true);
        self.copied -= cost;
        if self.copied == 0 {
            self.overdraft = 0;
        }
    }

    fn allowance(&self) -> u64 {
        self.budget.max(LEAST_ALLOWANCE)
    }

    pub fn may_copy_for(&self, to: Rank) -> bool {
        self.copied < self.allowance() + self.overdraft || self.accounts[to as usize].copied == 0
    }

    pub fn on_starved(&mut self, from: Rank) {
        self.starved.push(from);
    }

    pub fn on_proceed(&mut self, from: Rank) {
        let account = &mut self.accounts[from as usize];
        account.pleading = false;
        if !account.is_plea_stale {
            self.overdraft = self.copied.saturating_sub(self.allowance()) + self.allowance() / 8;
        }
    }
}

impl<T: Transport> Engine<T> {
    /// Returns the budget of a message that has been matched.
    #[inline(always)]
    pub(crate) fn owe(&mut self, to: Rank, bytes: u64) {
        let owed = &mut self.flow.accounts[to as usize].owed;
        *owed = owed.saturating_add(cost(bytes));
        if *owed >= self.flow.refund_batch {
            let refund = Header::control(kind::CREDIT, 0, std::mem::take(owed));
            self.send_control(to, refund);
        }
    }

    /// A plea follows all envelopes, or a receiver that waits for one of those would grant it.
    pub(crate) fn may_plead(&self, to: Rank) -> bool {
        !self.flow.accounts[to as usize].pleading && !self.outbound.is_backlogged(to)
    }

    pub(crate) fn plead(&mut self, to: Rank) {
        if self.may_plead(to) {
            let account = &mut self.flow.accounts[to as usize];
            (account.pleading, account.is_plea_stale) = (true, false);
            self.send_control(to, Header::control(kind::STARVED, 0, 0));
        }
    }

    /// To be called when this rank's program waits for another rank's.
    #[inline]
    pub(crate) fn relieve_starved(&mut self) {
        while let Some(rank) = self.flow.starved.pop() {
            self.send_control(rank, Header::control(kind::PROCEED, 0, 0));
        }
    }
}
