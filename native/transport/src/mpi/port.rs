//! The engine's side of the wire.
//!
//! Payloads are written and read outside the wire's lock. That calls into the JVM, which can stop a thread
//! there for a collection or, as it exits, for ever.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::Thread;

use mpj_engine::{Frame, Header, PIECE_ALIGNMENT, Posted, Rank};

use super::wire::{Buffer, FRAME_LIMIT, LONG_FRAME_LIMIT, WINDOW, Wire, lock};
use crate::remote::{Remote, RemoteLease};
use crate::shm::Bells;

const HEADER: usize = size_of::<Header>();

pub struct Port {
    wire: &'static Mutex<Wire>,
    gone: &'static [AtomicBool],
    keeper: Thread,
    oldest: Option<(Rank, Buffer)>,
    /// Goes back to the wire when that is next locked.
    spent: Option<Buffer>,
}

impl Port {
    pub(super) fn new(wire: &'static Mutex<Wire>, gone: &'static [AtomicBool], keeper: Thread) -> Self {
        Self { wire, gone, keeper, oldest: None, spent: None }
    }

    pub fn connect(self, bells: Bells) -> Box<dyn Remote> {
        lock(self.wire).bells = Some(bells);
        Box::new(self)
    }
}

impl Remote for Port {
    fn frame_limit(&self) -> usize {
        FRAME_LIMIT
    }

    /// A message that would have to wait for room anyway goes in long frames. Those move only while both
    /// sides poll, so the message ends in a short one, which waits for them.
    fn piece(&self, remaining: usize, total: usize) -> usize {
        if remaining <= FRAME_LIMIT || total <= WINDOW as usize * FRAME_LIMIT {
            return remaining.min(FRAME_LIMIT);
        }
        LONG_FRAME_LIMIT.min((remaining - 1) / PIECE_ALIGNMENT * PIECE_ALIGNMENT)
    }

    fn post(&mut self, to: Rank, header: &Header, length: usize, fill: &mut dyn FnMut(&mut [u8])) -> Posted {
        if self.is_gone(to) {
            return Posted::Gone;
        }
        let mut wire = lock(self.wire);
        if !wire.has_room(to, length > FRAME_LIMIT) {
            return Posted::Full;
        }
        let mut frame = wire.buffer(HEADER + length);
        drop(wire);
        let (head, payload) = frame.bytes_mut().split_at_mut(HEADER);
        head.copy_from_slice(bytemuck::bytes_of(header));
        fill(payload);
        lock(self.wire).send_frame(to, frame);
        Posted::Sent
    }

    fn peek(&mut self) -> Option<Frame<'_>> {
        if self.oldest.is_none() {
            let mut wire = lock(self.wire);
            if let Some(spent) = self.spent.take() {
                wire.recycle(spent);
            }
            wire.is_attended = true;
            while wire.frames.is_empty() && wire.poll() {}
            self.oldest = wire.frames.pop_front();
        }
        let (from, frame) = self.oldest.as_ref()?;
        let (header, payload) = frame.bytes().split_at(HEADER);
        Some(Frame { from: *from, header: bytemuck::from_bytes(header), payload })
    }

    fn pop(&mut self) {
        self.spent = self.oldest.take().map(|(_, frame)| frame);
    }

    fn pop_lease(&mut self) -> Option<RemoteLease> {
        None
    }

    fn has_room(&mut self, to: Rank) -> bool {
        self.is_gone(to) || lock(self.wire).has_room(to, false)
    }

    fn is_gone(&self, rank: Rank) -> bool {
        self.gone[rank as usize].load(Ordering::Acquire)
    }

    fn is_delivered(&mut self) -> bool {
        lock(self.wire).is_delivered()
    }

    fn before_sleep(&mut self) {
        let mut wire = lock(self.wire);
        (wire.is_awaited, wire.is_newly_awaited) = (true, true);
        drop(wire);
        self.keeper.unpark();
    }
}
