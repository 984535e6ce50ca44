//! Sends, receives and probes.

use crate::engine::FRAMES_PER_STEP;
use crate::error::Member;
use crate::flow::cost;
use crate::frame::kind;
use crate::handles::Key;
use crate::inbound::{Expectation, Incoming};
use crate::matching::Pattern;
use crate::outbound::{Pumped, Sending};
use crate::{
    Buffer, Comm, Element, Engine, Error, Header, Payload, Rank, Request, Result, Task, Transport, Wait,
};

/// The count of a packed receive whose buffer grows to fit.
const UNLIMITED: u32 = i32::MAX as u32;

/// Where a message goes.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub comm: Comm,
    pub dest: i32,
    pub tag: i32,
}

/// What a message holds.
#[derive(Clone, Copy, Debug)]
pub struct Content {
    pub element: Element,
    pub count: u32,
    pub bytes: usize,
}

/// Which messages a receive takes. `None` is a wildcard.
#[derive(Clone, Copy, Debug)]
pub struct Selector {
    pub comm: Comm,
    pub source: Option<i32>,
    pub tag: Option<i32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SendMode {
    pub synchronous: bool,
    /// Exempt from strictness.
    pub buffered: bool,
    pub nonblocking: bool,
    /// Comes out in the receiver's [`Status`], so that a profile can pair the two ends. Otherwise 0.
    pub label: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub source: u32,
    pub tag: i32,
    pub element: Element,
    pub count: u32,
    pub bytes: u64,
    pub label: u32,
}

impl Status {
    pub(crate) fn of(header: &Header) -> Self {
        let element = header.element().unwrap_or(Element::Byte);
        let Header { source, tag, count, bytes, root: label, .. } = *header;
        Self { source, tag, element, count, bytes, label }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Received {
    Whole(Status),
    /// Objects or packed data need more bytes than the buffer has. They wait under this request, for a larger
    /// buffer or to be taken [in pieces](Engine::pieces).
    Deferred(Status, Request),
}

impl<T: Transport> Engine<T> {
    /// Sends a message if it needs one frame and no answer, and can go now. Tells whether it did.
    #[inline(always)]
    pub fn try_send(
        &mut self,
        to: Envelope,
        content: Content,
        mode: SendMode,
        payload: impl Payload,
    ) -> Result<bool> {
        let (to, envelope) = self.address(to, content, mode)?;
        Ok(!self.is_synchronous(mode)
            && !self.outbound.is_backlogged(to)
            && self.send_at_once(to, &envelope, payload))
    }

    /// Sends at once where it can, and otherwise returns the task that will.
    #[inline(always)]
    pub fn send<'a>(
        &mut self,
        to: Envelope,
        buffer: &'a Buffer<'a>,
        mode: SendMode,
    ) -> Result<Option<SendTask<'a, T>>> {
        let content = Content { element: buffer.element, count: buffer.count, bytes: buffer.bytes };
        if self.try_send(to, content, mode, buffer)? {
            return Ok(None);
        }
        let ((to, envelope), synchronous) = (self.address(to, content, mode)?, self.is_synchronous(mode));
        Ok(Some(SendTask { buffer, envelope, to, synchronous, nonblocking: mode.nonblocking, sending: None }))
    }

    #[inline(always)]
    fn is_synchronous(&self, mode: SendMode) -> bool {
        mode.synchronous || self.strict && !mode.buffered
    }

    #[inline(always)]
    fn address(&self, to: Envelope, content: Content, mode: SendMode) -> Result<(Rank, Header)> {
        let comm = self.communicator(to.comm)?;
        let envelope = Header {
            kind: kind::EAGER,
            element: content.element as u8,
            source: comm.rank,
            context: comm.context,
            tag: to.tag,
            bytes: content.bytes as u64,
            count: content.count,
            root: mode.label,
            ..Header::default()
        };
        Ok((comm.peer(to.dest)?, envelope))
    }

    #[inline(always)]
    fn pattern(&self, selector: Selector) -> Result<Pattern> {
        let comm = self.communicator(selector.comm)?;
        if let Some(source) = selector.source {
            comm.peer(source)?;
        }
        Ok(Pattern {
            context: comm.context,
            source: selector.source.map(|source| source as u32),
            tag: selector.tag,
        })
    }

    #[inline(always)]
    pub fn receive<'a>(&self, selector: Selector, buffer: &'a Buffer<'a>) -> Result<Receive<'a>> {
        Ok(Receive { buffer, count: buffer.count, stage: Stage::Seeking(self.pattern(selector)?) })
    }

    #[inline(always)]
    pub fn start_receive(&mut self, selector: Selector, element: Element, count: u32) -> Result<Request> {
        let pattern = self.pattern(selector)?;
        Ok(Request::Receive(self.post_receive(Expectation { pattern, element, count })))
    }

    /// The count that the receive was started with applies, not the buffer's.
    #[inline(always)]
    pub fn finish_receive<'a>(&self, request: Request, buffer: &'a Buffer<'a>) -> Result<Receive<'a>> {
        let Request::Receive(key) = request else { return Err(Error::StaleRequest.into()) };
        let Some(expectation) = self.expectation(key) else { return Err(Error::StaleRequest.into()) };
        Ok(Receive { buffer, count: expectation.count, stage: Stage::Posted(key) })
    }

    #[inline(always)]
    fn expectation(&self, key: Key) -> Option<&Expectation> {
        self.inbound.records.get(key).filter(|record| !record.abandoned)?.expectation.as_ref()
    }

    pub fn probe(&self, selector: Selector) -> Result<Probe> {
        self.pattern(selector).map(Probe)
    }
}

/// A send that could not go out at once. Gives a request if it leaves work behind.
pub struct SendTask<'a, T: Transport> {
    buffer: &'a Buffer<'a>,
    envelope: Header,
    to: Rank,
    synchronous: bool,
    nonblocking: bool,
    sending: Option<Sending<T>>,
}

impl<T: Transport> SendTask<'_, T> {
    /// Whether a non-blocking send must wait because too many copies are held already.
    fn is_starved(&self, engine: &mut Engine<T>) -> bool {
        self.nonblocking && !engine.flow.may_copy_for(self.to) && !engine.affords(cost(self.envelope.bytes))
    }
}

impl<T: Transport> Task<T> for SendTask<'_, T> {
    type Output = Option<Request>;

    fn advance(&mut self, engine: &mut Engine<T>) -> Option<Result<Self::Output>> {
        if self.sending.is_none() && self.is_starved(engine) {
            if engine.transport.is_gone(self.to) {
                engine.note_undeliverable(self.to, &self.envelope);
                return Some(Ok(None));
            }
            engine.plead(self.to);
            return None;
        }
        let sending = self
            .sending
            .get_or_insert_with(|| engine.begin_sending(self.envelope, &[self.to], self.synchronous));
        if !sending.announced && engine.outbound.is_backlogged(self.to) {
            engine.push_outbound();
        }
        let pumped = if !sending.announced && engine.outbound.is_backlogged(self.to) {
            Pumped::Full(self.to)
        } else {
            sending.pump(engine, self.buffer)
        };
        match pumped {
            Pumped::Done => return Some(Ok(None)),
            Pumped::Moved => return None,
            Pumped::Full(_) | Pumped::Unmatched => {}
        }
        if self.nonblocking {
            if let Ok(rest) = Engine::copy_rest(sending, self.buffer) {
                let request = Request::Send(sending.envelope.id);
                engine.detach(self.sending.take()?, rest);
                return Some(Ok(Some(request)));
            }
            // With no memory for a copy, waiting is the only way to lose nothing.
            self.nonblocking = false;
        }
        engine.read_frames();
        None
    }

    fn waits(&self, engine: &Engine<T>, waits: &mut Vec<Wait>) {
        waits.push(self.sending.as_ref().map_or(Wait::Allowance(self.to), |sending| sending.wait(engine)));
    }
}

pub struct Receive<'a> {
    buffer: &'a Buffer<'a>,
    count: u32,
    stage: Stage,
}

enum Stage {
    Seeking(Pattern),
    Posted(Key),
    Pulling(Incoming),
}

impl Receive<'_> {
    /// Whether the caller can come back with a larger buffer.
    fn is_elastic(&self) -> bool {
        let element = self.buffer.element;
        element == Element::Object || element == Element::Packed && self.count == UNLIMITED
    }

    /// Any primitive type may be received as packed bytes, and an empty message has no type.
    #[inline(always)]
    fn accepts(&self, header: &Header) -> std::result::Result<(), Refusal> {
        let element = self.buffer.element;
        let same_type = header.element == element as u8;
        if header.count == 0 {
            Ok(())
        } else if !same_type && (element != Element::Packed || header.element == Element::Object as u8) {
            Err(Refusal::Datatype)
        } else if header.count > self.count {
            Err(Refusal::Count)
        } else if header.bytes > self.buffer.bytes as u64 {
            Err(if self.is_elastic() { Refusal::Bytes } else { Refusal::Count })
        } else {
            Ok(())
        }
    }

    #[cold]
    fn refuse<T: Transport>(
        &self,
        engine: &mut Engine<T>,
        incoming: &Incoming,
        refusal: Refusal,
    ) -> Result<Received> {
        let Incoming { header, from, .. } = *incoming;
        let (status, expected) = (Status::of(&header), self.buffer.element);
        let Status { tag, count, element, .. } = status;
        let (sender, receiver) =
            (Member { rank: header.source, world: from }, engine.own_member(header.context));
        let error = match refusal {
            Refusal::Bytes => {
                let key = engine.keep(incoming).ok_or(Error::BadFrame { from })?;
                let expectation =
                    Expectation { pattern: Pattern::of(&header), element: expected, count: self.count };
                engine.inbound.records[key].expectation = Some(expectation);
                return Ok(Received::Deferred(self.status(&header), Request::Receive(key)));
            }
            Refusal::Datatype => {
                Error::WrongDatatype { sender, receiver, tag, count, sent: element, expected }
            }
            Refusal::Count => {
                let fitting = (self.buffer.bytes / element.size()) as u32;
                let room = if element == Element::Object { self.count } else { fitting };
                Error::TooLong { sender, receiver, tag, count, element, room }
            }
        };
        engine.discard(incoming);
        Err(error.into())
    }

    #[inline(always)]
    fn status(&self, header: &Header) -> Status {
        let sent = Status::of(header);
        match self.buffer.element {
            element if header.count == 0 => Status { element, bytes: 0, ..sent },
            element @ Element::Packed if !self.is_elastic() => {
                Status { element, count: sent.bytes as u32, ..sent }
            }
            _ => sent,
        }
    }
}

enum Refusal {
    Datatype,
    Count,
    Bytes,
}

impl<T: Transport> Task<T> for Receive<'_> {
    type Output = Received;

    #[inline(always)]
    fn advance(&mut self, engine: &mut Engine<T>) -> Option<Result<Received>> {
        let mut incoming = match self.stage {
            Stage::Seeking(ref pattern) => engine.seek(pattern)?,
            Stage::Posted(key) if engine.expectation(key).is_some() => engine.seek_posted(key)?,
            Stage::Posted(_) => return Some(Err(Error::StaleRequest.into())),
            Stage::Pulling(incoming) => incoming,
        };
        if let Err(refusal) = self.accepts(&incoming.header) {
            return Some(self.refuse(engine, &{ incoming }, refusal));
        }
        if incoming.header.count == 0 {
            engine.discard(&{ incoming });
        } else if !engine.pull(&mut incoming, |offset, piece| self.buffer.write(offset, piece)) {
            self.stage = Stage::Pulling(incoming);
            return None;
        }
        Some(Ok(Received::Whole(self.status(&incoming.header))))
    }

    fn waits(&self, _: &Engine<T>, waits: &mut Vec<Wait>) {
        waits.extend(match self.stage {
            Stage::Seeking(pattern) => Some(Wait::Message(pattern, Some((self.count, self.buffer.element)))),
            Stage::Posted(key) => Some(Wait::Piece(key)),
            Stage::Pulling(incoming) => incoming.record.map(Wait::Piece),
        });
    }
}

pub struct Probe(Pattern);

impl<T: Transport> Task<T> for Probe {
    type Output = Status;

    fn advance(&mut self, engine: &mut Engine<T>) -> Option<Result<Status>> {
        for _ in 0..FRAMES_PER_STEP {
            if let Some(key) = engine.inbound.unexpected.find(&self.0) {
                return Some(Ok(Status::of(&engine.inbound.records[key].header)));
            }
            if !engine.read_frame() {
                break;
            }
        }
        None
    }

    fn waits(&self, _: &Engine<T>, waits: &mut Vec<Wait>) {
        waits.push(Wait::Message(self.0, None));
    }
}
