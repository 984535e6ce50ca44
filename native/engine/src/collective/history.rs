//! The latest collectives of a communicator, to explain messages that none of them asked for.

use super::Signature;

const REMEMBERED: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Past {
    pub signature: Signature,
    /// Its caller was told of a mismatch, so its messages are of no more interest.
    pub failed: bool,
}

#[derive(Default)]
pub(crate) struct History {
    started: u64,
    /// A ring, indexed by the collective's number.
    latest: Vec<Past>,
}

impl History {
    /// Returns the collective's number.
    #[inline(always)]
    pub fn begin(&mut self, signature: Signature) -> i32 {
        let (number, past) = (self.started, Past { signature, failed: false });
        match self.latest.get_mut(number as usize % REMEMBERED) {
            Some(slot) => *slot = past,
            None => self.latest.push(past),
        }
        self.started += 1;
        number as i32
    }

    pub fn next_number(&self) -> i32 {
        self.started as i32
    }

    pub fn newest_first(&self) -> impl Iterator<Item = &Past> {
        let numbers = (0..self.started).rev().take(REMEMBERED);
        numbers.map(|number| &self.latest[number as usize % REMEMBERED])
    }

    #[inline]
    pub fn get_mut(&mut self, number: i32) -> Option<&mut Past> {
        let age = (self.started as i32).wrapping_sub(number) as u32 as usize;
        let is_remembered = (1..=self.latest.len()).contains(&age);
        self.latest.get_mut(number as u32 as usize % REMEMBERED).filter(|_| is_remembered)
    }
}
