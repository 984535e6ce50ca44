//! One rank's connections, as its calls use them.

use std::collections::VecDeque;
use std::io;
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use mpj_engine::{Frame, Header, Posted, Rank};

use super::Roster;
use super::buffers::{Buffer, Buffers, FRAME_LIMIT};
use super::connection::{Incoming, Outgoing, PREFIX_BYTES, Prefix, kind};
use super::switchboard::Switchboard;
use super::watcher::Watcher;
use crate::remote::{Remote, RemoteLease};
use crate::shm::Bells;

/// A longer payload is written straight from the array where it can be.
const COPIED_LIMIT: usize = 32 << 10;

pub struct Network {
    board: Arc<Switchboard>,
    watcher: Arc<Watcher>,
    opened: Receiver<(Rank, TcpStream)>,
    peers: Vec<Option<Box<Peer>>>,
    /// The ranks in `peers`.
    connected: Vec<Rank>,
    /// Ranks that may have a frame for us. The first gets the next look.
    ready: VecDeque<Rank>,
    /// The first of `ready` has a whole frame.
    has_frame: bool,
    buffers: Buffers,
    /// Where a frame is put together.
    scratch: Box<[u8]>,
}

struct Peer {
    rank: Rank,
    stream: TcpStream,
    incoming: Incoming,
    outgoing: Outgoing,
    /// It was found ready, and has not had its turn to be read.
    may_read: bool,
    /// Writing has failed. What the rank sent before it left can still be read.
    is_broken: bool,
    /// Frames were posted since the last query.
    is_unconfirmed: bool,
    open_queries: u32,
}

impl Network {
    /// `abort` is called, on another thread, if a rank that has not left cannot be reached.
    pub fn start(
        roster: Roster,
        rank: Rank,
        listener: TcpListener,
        bells: Bells,
        abort: fn(String),
    ) -> io::Result<Self> {
        let (handover, opened) = mpsc::channel();
        Ok(Self {
            peers: (0..roster.size()).map(|_| None).collect(),
            watcher: Watcher::start(bells)?,
            board: Switchboard::start(roster, rank, listener, bells, handover, abort)?,
            opened,
            connected: Vec::new(),
            ready: VecDeque::new(),
            has_frame: false,
            buffers: Buffers::default(),
            scratch: vec![0; PREFIX_BYTES + FRAME_LIMIT].into(),
        })
    }

    fn adopt_connections(&mut self) {
        while let Ok((rank, stream)) = self.opened.try_recv() {
            match stream.set_nonblocking(true).and_then(|()| self.watcher.sockets.add(&stream, rank)) {
                Ok(()) => {
                    self.peers[rank as usize] = Some(Box::new(Peer::new(rank, stream)));
                    self.connected.push(rank);
                }
                Err(error) => self.board.lose(rank, error),
            }
            self.watcher.note_progress();
        }
    }

    /// Whether a frame for this rank would be accepted now.
    #[inline]
    fn is_writable(&mut self, to: Rank) -> bool {
        if self.peers[to as usize].is_none() {
            self.board.connect(to);
            self.adopt_connections();
        }
        self.peers[to as usize].as_mut().is_some_and(|peer| {
            peer.flush(&self.watcher);
            peer.outgoing.is_empty() && !peer.is_broken
        })
    }

    /// Has `write` hand a frame to the rank's connection, if that takes one now.
    #[inline]
    fn post_with(
        &mut self,
        to: Rank,
        header: &Header,
        length: usize,
        write: impl FnOnce(&mut Peer, &Prefix, &mut [u8]) -> io::Result<()>,
    ) -> Posted {
        if self.board.roster.has_left(to) {
            return Posted::Gone;
        }
        let is_writable = self.is_writable(to);
        let Some(peer) = self.peers[to as usize].as_mut().filter(|_| is_writable) else {
            return Posted::Full;
        };
        let prefix = Prefix { kind: kind::FRAME, length: length as u32, header: *header };
        let outcome = write(peer, &prefix, &mut self.scratch);
        peer.is_unconfirmed = true;
        peer.after_write(outcome, &self.watcher);
        Posted::Sent
    }

    /// Tells whether the first of `ready` has a whole frame, after dropping those that have none.
    #[inline]
    fn find_frame(&mut self) -> bool {
        while let Some(&rank) = self.ready.front() {
            if let Some(peer) = &mut self.peers[rank as usize] {
                match peer.receive(&self.buffers, &self.watcher) {
                    Ok(true) => return true,
                    Ok(false) => {}
                    Err(error) => self.close(rank, error),
                }
            }
            self.ready.pop_front();
        }
        false
    }

    #[inline]
    fn poll(&mut self) {
        self.adopt_connections();
        match self.connected[..] {
            [] => {}
            // Asking first whether it is ready would cost each message a second system call.
            [only] => self.ready.push_back(only),
            _ => self.watcher.sockets.list(&mut self.ready),
        }
        for &rank in &self.ready {
            if let Some(peer) = &mut self.peers[rank as usize] {
                peer.may_read = true;
                peer.flush(&self.watcher);
            }
        }
    }

    #[cold]
    fn close(&mut self, rank: Rank, error: io::Error) {
        if let Some(peer) = self.peers[rank as usize].take() {
            // Closing it has the same effect, unless a child process is being started just now.
            let _ = self.watcher.sockets.remove(&peer.stream);
        }
        self.connected.retain(|&other| other != rank);
        self.board.lose(rank, error);
        self.watcher.note_progress();
    }

    #[inline]
    fn oldest(&self) -> Option<Frame<'_>> {
        let from = *self.ready.front().filter(|_| self.has_frame)?;
        let (prefix, payload) = self.peers[from as usize].as_ref()?.incoming.peek()?;
        Some(Frame { from, header: &prefix.header, payload })
    }

    #[inline]
    fn pop_oldest(&mut self) -> Option<Buffer> {
        let from = *self.ready.front().filter(|_| self.has_frame)?;
        self.has_frame = false;
        self.watcher.note_progress();
        self.peers[from as usize].as_mut()?.incoming.pop()
    }
}

impl Remote for Network {
    fn frame_limit(&self) -> usize {
        COPIED_LIMIT
    }

    fn piece(&self, remaining: usize, _: usize) -> usize {
        remaining.min(FRAME_LIMIT)
    }

    fn post(&mut self, to: Rank, header: &Header, length: usize, fill: &mut dyn FnMut(&mut [u8])) -> Posted {
        self.post_with(to, header, length, |peer, prefix, scratch| peer.write_filled(prefix, scratch, fill))
    }

    fn post_piece(
        &mut self,
        to: Rank,
        header: &Header,
        message: &mpj_engine::Buffer<'_>,
        part: Range<usize>,
    ) -> Posted {
        self.post_with(to, header, part.len(), |peer, prefix, scratch| {
            let mut outcome = Ok(());
            // The socket never blocks, so this is one bounded copy, by the kernel.
            let mut write = |payload: &[u8]| {
                outcome = peer.outgoing.write_both(&peer.stream, bytemuck::bytes_of(prefix), payload)
            };
            if part.len() > COPIED_LIMIT && message.show(part.clone(), &mut write) {
                return outcome;
            }
            peer.write_filled(prefix, scratch, &mut |out| message.read(part.start, out))
        })
    }

    fn peek(&mut self) -> Option<Frame<'_>> {
        if !self.has_frame {
            self.watcher.note_poll();
            self.has_frame = self.find_frame() || {
                self.poll();
                self.find_frame()
            };
        }
        self.oldest()
    }

    fn pop(&mut self) {
        self.pop_oldest();
    }

    fn pop_lease(&mut self) -> Option<RemoteLease> {
        // A shorter payload would hold on to much more memory than it needs.
        self.oldest().filter(|frame| frame.payload.len() > FRAME_LIMIT / 2)?;
        Some(Box::new(self.pop_oldest()?))
    }

    fn has_room(&mut self, to: Rank) -> bool {
        self.board.roster.has_left(to) || self.is_writable(to)
    }

    fn is_gone(&self, rank: Rank) -> bool {
        self.board.is_gone(rank)
    }

    // The kernel's word would not do: it drops what it holds if the process ends with bytes unread.
    fn is_delivered(&mut self) -> bool {
        let mut is_delivered = true;
        for &rank in &self.connected {
            let Some(peer) = &mut self.peers[rank as usize] else { continue };
            if std::mem::take(&mut peer.is_unconfirmed) {
                peer.open_queries += 1;
                peer.signal(kind::QUERY, &self.watcher);
            }
            is_delivered &= peer.open_queries == 0;
        }
        is_delivered
    }

    fn before_sleep(&mut self) {
        self.watcher.watch_for_sleeper();
    }
}

impl Peer {
    fn new(rank: Rank, stream: TcpStream) -> Self {
        let (outgoing, may_read, is_broken, is_unconfirmed, open_queries) = Default::default();
        let incoming = Incoming::new();
        Self { rank, stream, incoming, outgoing, may_read, is_broken, is_unconfirmed, open_queries }
    }

    /// Tells whether one of the engine's frames is here. Stops reading at the first, so that others get a turn.
    #[inline]
    fn receive(&mut self, buffers: &Buffers, watcher: &Watcher) -> io::Result<bool> {
        loop {
            while !self.incoming.parse(buffers)? {
                if !self.may_read || !self.incoming.read(&self.stream)? {
                    return Ok(false);
                }
                watcher.note_progress();
            }
            match self.incoming.peek().map(|(prefix, _)| prefix.kind) {
                Some(kind::QUERY) => self.signal(kind::RECEIPT, watcher),
                Some(kind::RECEIPT) => self.open_queries = self.open_queries.saturating_sub(1),
                _ => {
                    self.may_read = false;
                    return Ok(true);
                }
            }
            self.incoming.pop();
            watcher.note_progress();
        }
    }

    fn signal(&mut self, kind: u32, watcher: &Watcher) {
        let outcome =
            self.outgoing.write(&self.stream, bytemuck::bytes_of(&Prefix { kind, ..Prefix::default() }));
        self.after_write(outcome, watcher);
    }

    #[inline]
    fn write_filled(
        &mut self,
        prefix: &Prefix,
        scratch: &mut [u8],
        fill: &mut dyn FnMut(&mut [u8]),
    ) -> io::Result<()> {
        let frame = &mut scratch[..PREFIX_BYTES + prefix.length as usize];
        frame[..PREFIX_BYTES].copy_from_slice(bytemuck::bytes_of(prefix));
        fill(&mut frame[PREFIX_BYTES..]);
        self.outgoing.write(&self.stream, frame)
    }

    #[inline]
    fn after_write(&mut self, outcome: io::Result<()>, watcher: &Watcher) {
        if outcome.is_err() || !self.outgoing.is_empty() {
            self.settle(outcome, watcher);
        }
    }

    #[inline]
    fn flush(&mut self, watcher: &Watcher) {
        if !self.outgoing.is_empty() {
            let outcome = self.outgoing.flush(&self.stream);
            if outcome.is_err() || self.outgoing.is_empty() {
                self.settle(outcome, watcher);
                watcher.note_progress();
            }
        }
    }

    /// Has the socket watched for room just while bytes wait for it.
    fn settle(&mut self, outcome: io::Result<()>, watcher: &Watcher) {
        let watch = |wanted| watcher.sockets.ask_about_room(&self.stream, self.rank, wanted);
        if outcome.and_then(|()| watch(!self.outgoing.is_empty())).is_err() {
            (self.outgoing, self.is_broken) = (Outgoing::default(), true);
            // Reading now comes to an end, where the loss is reported.
            let _ = self.stream.shutdown(std::net::Shutdown::Both);
        }
    }
}
