//! What a way of reaching the ranks on other hosts must provide.

use std::ops::{Deref, Range};

use mpj_engine::{Buffer, Frame, Header, Posted, Rank};

/// A payload that has arrived and stays readable until it is dropped.
pub type RemoteLease = Box<dyn Deref<Target = [u8]> + Send>;

/// Moves frames, in order, to and from ranks on other hosts. Its methods are those of
/// [`Transport`](mpj_engine::Transport): they are called under the rank's lock, and none blocks.
///
/// Waiting threads call [`peek`](Self::peek) in a loop. For the times when none does, an implementation
/// needs a thread of its own and the rank's [`Bells`](crate::shm::Bells):
///
/// - After [`before_sleep`](Self::before_sleep) it rings `frames` as soon as a frame or room arrives, a
///   rank leaves, or another thread's call takes a frame off the network.
/// - While the program is busy it calls `ask_attention` when frames are waiting to come in or to go out,
///   which makes the rank's background thread call `peek`.
pub trait Remote: Send {
    /// The longest payload that is always taken: a multiple of [`PIECE_ALIGNMENT`](mpj_engine::PIECE_ALIGNMENT) that never
    /// changes.
    fn frame_limit(&self) -> usize;

    /// As [`Transport::inline_piece`](mpj_engine::Transport::inline_piece).
    fn piece(&self, remaining: usize, _total: usize) -> usize {
        remaining.min(self.frame_limit())
    }

    /// Calls `fill` once if the result is [`Posted::Sent`], and otherwise not at all.
    fn post(&mut self, to: Rank, header: &Header, length: usize, fill: &mut dyn FnMut(&mut [u8])) -> Posted;

    fn post_piece(&mut self, to: Rank, header: &Header, message: &Buffer<'_>, part: Range<usize>) -> Posted {
        self.post(to, header, part.len(), &mut |out| message.read(part.start, out))
    }

    /// Gives the same frame until it is popped. Without one, it also moves on what was posted.
    fn peek(&mut self) -> Option<Frame<'_>>;

    fn pop(&mut self);

    /// Like [`pop`](Self::pop), but keeps the payload without copying it, or else does nothing.
    fn pop_lease(&mut self) -> Option<RemoteLease>;

    fn has_room(&mut self, to: Rank) -> bool;

    /// Holds only once all of that rank's frames are on their way to [`peek`](Self::peek).
    fn is_gone(&self, rank: Rank) -> bool;

    /// Whether each frame that was posted has reached its receiver's process, or the receiver is gone.
    /// If not, sees to it that the answer changes without help from the receiver's program.
    fn is_delivered(&mut self) -> bool;

    /// A thread has armed `frames`, and will sleep if one more look finds nothing.
    fn before_sleep(&mut self);
}
