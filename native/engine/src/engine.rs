//! The state of one rank, and the work that goes on whichever call is running.

use rustc_hash::FxHashMap;

use crate::collective::Collectives;
use crate::communicator::Communicator;
use crate::flow::Flow;
use crate::frame::kind;
use crate::handles::{Handles, Key};
use crate::inbound::Inbound;
use crate::outbound::Outbound;
use crate::{Error, Frame, Header, Posted, Rank, Transport};

/// How many frames one step reads, so that a flood cannot keep a call from seeing that it is done.
pub(crate) const FRAMES_PER_STEP: usize = 32;

#[derive(Clone, Debug)]
pub struct Settings {
    pub rank: Rank,
    /// For each rank of the job, a number that it shares with the ranks on its host.
    pub hosts: Vec<u32>,
    /// How many bytes this rank may have sent that no receive has matched.
    pub budget: u64,
    /// Makes every ordinary send synchronous.
    pub strict: bool,
}

/// Frames exchanged with one rank. Where two ranks' numbers agree, nothing is under way between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Traffic {
    pub sent: u64,
    pub received: u64,
}

pub struct Engine<T: Transport> {
    pub(crate) transport: T,
    pub(crate) rank: Rank,
    pub(crate) hosts: Vec<u32>,
    pub(crate) strict: bool,
    pub(crate) peers: Vec<Traffic>,
    /// To each rank. Empty unless a profile wants it.
    bytes_sent: Vec<u64>,
    pub(crate) activity: u64,
    /// The next look for a frame may take a moment.
    may_linger: bool,
    pub(crate) session: u64,
    pub(crate) contexts_made: u32,
    pub(crate) communicators: Handles<Communicator>,
    pub(crate) by_context: FxHashMap<u64, Key>,
    pub(crate) flow: Flow,
    pub(crate) inbound: Inbound<T>,
    pub(crate) outbound: Outbound<T>,
    pub(crate) collectives: Collectives<T>,
    /// An error that belongs to no call.
    pub(crate) fatal: Option<Box<Error>>,
}

impl<T: Transport> Engine<T> {
    pub fn new(transport: T, settings: Settings) -> Self {
        let size = settings.hosts.len();
        Self {
            transport,
            rank: settings.rank,
            hosts: settings.hosts,
            strict: settings.strict,
            peers: vec![Traffic::default(); size],
            bytes_sent: Vec::new(),
            activity: 0,
            may_linger: false,
            session: 0,
            contexts_made: 0,
            communicators: Handles::default(),
            by_context: FxHashMap::default(),
            flow: Flow::new(settings.budget, size),
            inbound: Inbound::default(),
            outbound: Outbound::default(),
            collectives: Collectives::default(),
            fatal: None,
        }
    }

    pub fn transport(&mut self) -> &mut T {
        &mut self.transport
    }

    /// Changes whenever anything moves or becomes a chore. While it stands still, advancing a task again is useless until
    /// a frame or room arrives, or a rank leaves.
    #[inline]
    pub fn activity(&self) -> u64 {
        self.activity
    }

    /// An error that no call can report, and that must end the job.
    #[inline]
    pub fn fatal(&self) -> Option<&Error> {
        self.fatal.as_deref()
    }

    /// How many messages, requests and communicators this rank holds.
    pub fn records(&self) -> usize {
        self.inbound.len() + self.outbound.len() + self.collectives.len() + self.communicators.len()
    }

    /// Whether calls that have returned left work that must go on while the program computes.
    #[inline]
    pub fn has_chores(&self) -> bool {
        self.outbound.has_chores() || self.collectives.has_chores()
    }

    #[inline]
    pub fn do_chores(&mut self) {
        if self.outbound.has_chores() {
            self.push_outbound();
        }
        if self.collectives.has_chores() {
            self.advance_held_collectives();
        }
    }

    /// Reads a bounded number of frames, and tells whether that was all of them.
    #[inline]
    pub fn read_frames(&mut self) -> bool {
        (0..FRAMES_PER_STEP).any(|_| !self.read_frame())
    }

    /// Lets the next look for a frame take a moment. A call that spins then notices its frame just where it
    /// needs it, rather than somewhere on its way round.
    #[inline(always)]
    pub fn let_linger(&mut self, may_linger: bool) {
        self.may_linger = may_linger;
    }

    #[inline(always)]
    pub(crate) fn next_frame(&mut self) -> Option<Frame<'_>> {
        if std::mem::take(&mut self.may_linger) {
            self.transport.linger();
        }
        self.transport.peek()
    }

    #[inline]
    pub(crate) fn read_frame(&mut self) -> bool {
        let Some(frame) = self.next_frame() else { return false };
        let (from, header) = (frame.from, *frame.header);
        self.dispatch(from, &header);
        true
    }

    /// Deals with the transport's oldest frame, which no running call has asked for.
    pub(crate) fn dispatch(&mut self, from: Rank, header: &Header) {
        match header.kind {
            _ if header.is_envelope() => return self.accept_envelope(from, header),
            kind::PIECE => return self.accept_piece(from, header.id),
            kind::MATCHED => self.on_matched(from, header.id),
            kind::CREDIT => self.flow.refund(header.bytes),
            kind::STARVED => self.flow.on_starved(from),
            kind::PROCEED => self.flow.on_proceed(from),
            _ => return self.reject_frame(from),
        }
        self.pop_frame(from);
        self.promote_offers();
    }

    #[inline(always)]
    pub(crate) fn pop_frame(&mut self, from: Rank) {
        self.transport.pop();
        self.count_received(from);
    }

    #[cold]
    pub(crate) fn reject_frame(&mut self, from: Rank) {
        self.pop_frame(from);
        self.fail(Error::BadFrame { from });
    }

    pub(crate) fn fail(&mut self, error: Error) {
        self.fatal.get_or_insert_with(|| error.into());
    }

    #[inline]
    pub(crate) fn count_received(&mut self, from: Rank) {
        self.peers[from as usize].received += 1;
        self.activity += 1;
    }

    /// Starts to count the bytes of messages, those of collectives too.
    pub fn count_bytes(&mut self) {
        self.bytes_sent.resize(self.peers.len(), 0);
    }

    pub fn bytes_sent(&self) -> &[u64] {
        &self.bytes_sent
    }

    #[cold]
    #[inline(never)]
    fn add_bytes(&mut self, to: Rank, bytes: u64) {
        self.bytes_sent[to as usize] += bytes;
    }

    /// Accounts for an attempt to post a frame, and tells whether the frame is off our hands.
    #[inline(always)]
    pub(crate) fn count_posted(&mut self, to: Rank, header: &Header, posted: Posted) -> bool {
        match posted {
            Posted::Full => return false,
            Posted::Sent => {
                self.peers[to as usize].sent += 1;
                if !self.bytes_sent.is_empty() {
                    self.add_bytes(to, if header.is_envelope() { header.bytes } else { 0 });
                }
            }
            Posted::Gone => self.on_undeliverable(to, &{ *header }),
        }
        self.activity += 1;
        true
    }
}
