//! Operations that go on after their call has returned.

use crate::handles::Key;
use crate::{Engine, Result, Task, Transport, Wait};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Frees itself when it is complete.
    Send(u32),
    Receive(Key),
    Collective(Key),
}

impl Request {
    /// A number that is positive as an `i64`.
    #[inline]
    pub fn handle(self) -> u64 {
        match self {
            Self::Send(id) => u64::from(id) << 2 | 1,
            Self::Receive(key) => key.0 << 2 | 2,
            Self::Collective(key) => key.0 << 2 | 3,
        }
    }

    #[inline]
    pub fn from_handle(handle: u64) -> Option<Self> {
        match handle & 3 {
            1 => Some(Self::Send((handle >> 2) as u32)),
            2 => Some(Self::Receive(Key(handle >> 2))),
            3 => Some(Self::Collective(Key(handle >> 2))),
            _ => None,
        }
    }
}

impl<T: Transport> Engine<T> {
    /// A request that no longer exists counts as ready, so that nothing waits for it.
    #[inline]
    pub(crate) fn is_ready(&self, request: Request) -> bool {
        match request {
            Request::Send(id) => !self.outbound.detached.contains_key(&id),
            Request::Receive(key) => self.inbound.records.get(key).is_none_or(|record| record.is_complete()),
            Request::Collective(key) => self.collectives.is_ready(key),
        }
    }

    /// Withdraws a receive that no message has matched, and tells whether it did.
    pub fn cancel(&mut self, request: Request) -> bool {
        let Request::Receive(key) = request else { return false };
        let posted = self.inbound.records.get(key).filter(|record| !record.is_matched());
        let Some(expectation) = posted.and_then(|record| record.expectation) else { return false };
        self.inbound.posted.remove(&expectation.pattern, key);
        self.inbound.records.remove(key);
        self.activity += 1;
        true
    }

    /// Gives up a request. Its operation goes on, and what it receives is dropped.
    pub fn release(&mut self, request: Request) {
        match request {
            Request::Send(_) => {}
            Request::Receive(key) => self.abandon(key),
            Request::Collective(key) => {
                self.collectives.release(key);
                self.activity += 1;
            }
        }
    }
}

/// Waits until one of some requests is ready, and gives its index.
pub struct AnyReady<'a>(pub &'a [Option<Request>]);

impl<T: Transport> Task<T> for AnyReady<'_> {
    type Output = usize;

    #[inline]
    fn advance(&mut self, engine: &mut Engine<T>) -> Option<Result<usize>> {
        let find = |engine: &Engine<T>| self.0.iter().position(|it| it.is_some_and(|it| engine.is_ready(it)));
        find(engine).map(Ok).or_else(|| {
            let before = engine.activity;
            engine.do_chores();
            if engine.activity == before {
                engine.read_frames();
            }
            if engine.activity == before { None } else { find(engine).map(Ok) }
        })
    }

    fn waits(&self, _: &Engine<T>, waits: &mut Vec<Wait>) {
        waits.extend(self.0.iter().flatten().copied().map(Wait::Request));
    }
}
