//! Cutting a stream of bytes into frames.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut, Read, Write};

use bytemuck::{Pod, Zeroable};
use mpj_engine::Header;

use super::buffers::{Buffer, Buffers, FRAME_LIMIT};

/// Frames up to this size are read many at a time, and longer ones into a buffer each.
const SHORT_BYTES: usize = 16 << 10;

/// Values of [`Prefix::kind`].
pub(super) mod kind {
    /// One of the engine's frames.
    pub const FRAME: u32 = 1;
    /// Asks for a [`RECEIPT`] once all before it has been read.
    pub const QUERY: u32 = 2;
    pub const RECEIPT: u32 = 3;
}

/// What precedes each payload.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Prefix {
    pub kind: u32,
    pub length: u32,
    pub header: Header,
}

pub(super) const PREFIX_BYTES: usize = size_of::<Prefix>();

/// What has been read from a stream, and not yet popped.
pub(super) struct Incoming {
    short: Box<[u8]>,
    start: usize,
    end: usize,
    /// The oldest frame, once its prefix is here.
    prefix: Option<Prefix>,
    /// Its payload if that is long, and how much of it is here.
    long: Option<(Buffer, usize)>,
}

impl Incoming {
    pub fn new() -> Self {
        Self { short: vec![0; SHORT_BYTES].into(), start: 0, end: 0, prefix: None, long: None }
    }

    /// The oldest frame, if all of it is here.
    #[inline]
    pub fn peek(&self) -> Option<(&Prefix, &[u8])> {
        let prefix = self.prefix.as_ref()?;
        let payload = match &self.long {
            Some((buffer, filled)) => &buffer[..*filled],
            None => &self.short[self.start..self.end],
        };
        Some((prefix, payload.get(..prefix.length as usize)?))
    }

    /// Drops the frame that [`peek`](Self::peek) gave, and returns its buffer if it had one.
    pub fn pop(&mut self) -> Option<Buffer> {
        let length = self.prefix.take()?.length as usize;
        if self.long.is_none() {
            self.start += length;
        }
        self.long.take().map(|(buffer, _)| buffer)
    }

    /// Looks for the next frame among the bytes that are here, and tells whether all of it is.
    #[inline]
    pub fn parse(&mut self, buffers: &Buffers) -> io::Result<bool> {
        if self.prefix.is_none()
            && let Some((prefix, rest)) = self.short[self.start..self.end].split_at_checked(PREFIX_BYTES)
        {
            let prefix: Prefix = bytemuck::pod_read_unaligned(prefix);
            let length = prefix.length as usize;
            if length > FRAME_LIMIT || !(kind::FRAME..=kind::RECEIPT).contains(&prefix.kind) {
                return Err(io::Error::new(ErrorKind::InvalidData, "what arrived is damaged"));
            }
            self.start += PREFIX_BYTES;
            if length > SHORT_BYTES {
                let mut buffer = buffers.take(length);
                buffer[..rest.len()].copy_from_slice(rest);
                self.long = Some((buffer, rest.len()));
                self.start = self.end;
            }
            self.prefix = Some(prefix);
        }
        Ok(self.peek().is_some())
    }

    /// Reads more of an unfinished frame, and tells whether there was more.
    #[inline]
    pub fn read(&mut self, mut stream: impl Read) -> io::Result<bool> {
        if self.start > 0 {
            self.short.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        let outcome = match &mut self.long {
            // Another long frame is likely to follow, so only its prefix is read.
            Some((buffer, filled)) => stream.read_vectored(&mut [
                IoSliceMut::new(&mut buffer[*filled..]),
                IoSliceMut::new(&mut self.short[..PREFIX_BYTES]),
            ]),
            None => stream.read(&mut self.short[self.end..]),
        };
        let Some(mut length) = unless_blocked(outcome)? else { return Ok(false) };
        if length == 0 {
            return Err(io::Error::new(ErrorKind::UnexpectedEof, "the other end has closed it"));
        }
        if let Some((buffer, filled)) = &mut self.long {
            let share = length.min(buffer.len() - *filled);
            *filled += share;
            length -= share;
        }
        self.end += length;
        Ok(true)
    }
}

/// What was accepted for a stream, and found no room in it.
#[derive(Default)]
pub(super) struct Outgoing {
    bytes: Vec<u8>,
    written: usize,
}

impl Outgoing {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub fn write(&mut self, mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
        let written = if self.is_empty() { unless_blocked(stream.write(bytes))?.unwrap_or(0) } else { 0 };
        self.bytes.extend_from_slice(&bytes[written..]);
        Ok(())
    }

    pub fn write_both(&mut self, mut stream: impl Write, first: &[u8], second: &[u8]) -> io::Result<()> {
        let both = [first, second].map(IoSlice::new);
        let written =
            if self.is_empty() { unless_blocked(stream.write_vectored(&both))?.unwrap_or(0) } else { 0 };
        self.bytes.extend_from_slice(&first[written.min(first.len())..]);
        self.bytes.extend_from_slice(&second[written.saturating_sub(first.len())..]);
        Ok(())
    }

    pub fn flush(&mut self, mut stream: impl Write) -> io::Result<()> {
        self.written += unless_blocked(stream.write(&self.bytes[self.written..]))?.unwrap_or(0);
        if self.written == self.bytes.len() {
            *self = Self::default();
        }
        Ok(())
    }
}

#[inline]
fn unless_blocked(outcome: io::Result<usize>) -> io::Result<Option<usize>> {
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => Ok(None),
        outcome => outcome.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(length: usize) -> Vec<u8> {
        let prefix = Prefix { kind: kind::FRAME, length: length as u32, header: Header::default() };
        bytemuck::bytes_of(&prefix).iter().copied().chain((0..length).map(|at| (at % 251) as u8)).collect()
    }

    #[test]
    fn frames_are_whole_however_the_stream_is_cut() {
        let lengths =
            [0, 1, SHORT_BYTES, 7, SHORT_BYTES + 1, FRAME_LIMIT, 0, SHORT_BYTES - 1, FRAME_LIMIT, 3];
        let stream: Vec<u8> = lengths.into_iter().flat_map(frame).collect();
        for cut in [1, 47, 48, 49, 4096, SHORT_BYTES + 1, stream.len()] {
            let (mut incoming, buffers, mut found) = (Incoming::new(), Buffers::default(), Vec::new());
            for mut piece in stream.chunks(cut) {
                while !piece.is_empty() {
                    incoming.read(&mut piece).unwrap();
                    while incoming.parse(&buffers).unwrap() {
                        let (_, payload) = incoming.peek().unwrap();
                        assert!(payload == &frame(payload.len())[PREFIX_BYTES..]);
                        found.push(payload.len());
                        incoming.pop();
                    }
                }
            }
            assert_eq!(found, lengths, "cut every {cut} bytes");
        }
    }

    #[test]
    fn a_damaged_prefix_is_an_error() {
        for bytes in [frame(FRAME_LIMIT + 1), vec![0; PREFIX_BYTES]] {
            let mut incoming = Incoming::new();
            incoming.read(&bytes[..]).unwrap();
            assert_eq!(incoming.parse(&Buffers::default()).unwrap_err().kind(), ErrorKind::InvalidData);
        }
    }

    #[test]
    fn two_parts_may_find_room_for_any_number_of_bytes() {
        for room in 0..=6 {
            let (mut outgoing, mut stream) = (Outgoing::default(), [0; 6]);
            outgoing.write_both(&mut stream[..room], b"ab", b"cdef").unwrap();
            outgoing.flush(&mut stream[room..]).unwrap();
            assert_eq!((&stream, outgoing.is_empty()), (b"abcdef", true));
        }
    }

    #[test]
    fn what_finds_no_room_follows_in_order() {
        let (mut outgoing, mut stream) = (Outgoing::default(), [0; 6]);
        outgoing.write(&mut stream[..2], b"abcd").unwrap();
        outgoing.write(&mut stream[2..], b"ef").unwrap();
        outgoing.flush(&mut stream[2..3]).unwrap();
        assert!(!outgoing.is_empty());
        outgoing.flush(&mut stream[3..]).unwrap();
        assert_eq!((&stream, outgoing.is_empty()), (b"abcdef", true));
    }
}
