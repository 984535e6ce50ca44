//! Handing a matched message to its receiver piece by piece, each where it lies.

use std::ops::Deref;

use crate::communicator::COLLECTIVE;
use crate::engine::FRAMES_PER_STEP;
use crate::handles::Key;
use crate::heap::Heap;
use crate::{Engine, Error, Request, Result, Status, Task, Transport, Wait};

/// A stretch of a message. All but the last are a multiple of [`PIECE_ALIGNMENT`](crate::PIECE_ALIGNMENT).
pub enum Piece<T: Transport> {
    Copied(Vec<u8>),
    Leased(T::Lease),
    /// All of a block that came inside another message.
    Whole(Heap),
}

impl<T: Transport> Deref for Piece<T> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Copied(bytes) => bytes,
            Self::Leased(lease) => lease,
            Self::Whole(heap) => heap.as_ref(),
        }
    }
}

/// Gives the next piece each time that it is run. After the last it frees the request, and gives `None`.
pub struct NextPiece(Key);

impl<T: Transport> Engine<T> {
    /// The request must be that of objects which did not fit their buffer.
    pub fn pieces(&mut self, request: Request) -> Result<(Status, NextPiece)> {
        let Request::Receive(key) = request else { return Err(Error::StaleRequest.into()) };
        let record = self.inbound.records.get_mut(key).filter(|record| record.is_matched());
        let record = record.ok_or(Error::StaleRequest)?;
        // It would otherwise pass for a receive that nobody waits for.
        record.expectation = None;
        // In a collective's message, the root stands in the label's place.
        let label = if record.header.context & COLLECTIVE == 0 { record.header.root } else { 0 };
        Ok((Status { label, ..Status::of(&record.header) }, NextPiece(key)))
    }
}

impl<T: Transport> Task<T> for NextPiece {
    type Output = Option<Piece<T>>;

    fn advance(&mut self, engine: &mut Engine<T>) -> Option<Result<Self::Output>> {
        for _ in 0..FRAMES_PER_STEP {
            let Some(record) = engine.inbound.records.get_mut(self.0).filter(|it| !it.abandoned) else {
                return Some(Err(Error::StaleRequest.into()));
            };
            let piece = record.take_piece();
            if piece.is_some() || record.is_complete() {
                if piece.is_none() {
                    engine.inbound.records.delete(self.0);
                }
                engine.activity += 1;
                return Some(Ok(piece));
            }
            if !engine.read_frame() {
                break;
            }
        }
        None
    }

    fn waits(&self, _: &Engine<T>, waits: &mut Vec<Wait>) {
        waits.push(Wait::Piece(self.0));
    }
}
