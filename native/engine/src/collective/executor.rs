//! Runs a schedule, for every collective, type and transport.

use std::ops::Range;

use smallvec::SmallVec;

use super::schedule::{Area, Operand, Place, Step};
use super::selection::Plan;
use super::store::{Label, Lent, Store};
use super::{Kind, Signature};
use crate::buffer::VISIT_BYTES;
use crate::error::Member;
use crate::frame::kind;
use crate::inbound::Incoming;
use crate::matching::Pattern;
use crate::outbound::{Pumped, Sending};
use crate::reduce::Kernel;
use crate::{Buffer, Comm, Element, Engine, Error, Header, Piece, Rank, Request, Result, Transport, Wait};

/// So many pieces are sent, and then so many received. Taking turns with each piece is a tenth slower, as the
/// reader then wants lines that are still being written.
const BURST: usize = 4;

/// What becomes of a message's bytes.
#[derive(Clone, Copy)]
enum Use {
    Store,
    /// Combined with the given place, or else with what the target holds.
    Combine(Kernel, Option<Place>),
}

/// How the objects that a blocking call received differ from what its receive side says.
#[derive(Debug, Default)]
pub struct Surprises {
    /// The count of a broadcast that had fewer.
    pub fewer: Option<u32>,
    /// Blocks that were too long for their places, with requests to take them [in pieces](Engine::pieces).
    pub too_long: Vec<(u32, Request)>,
}

pub(super) struct Execution<T: Transport> {
    pub signature: Signature,
    /// Has the context, the collective's number and this rank.
    pub envelope: Header,
    pub store: Store,
    pub comm: Comm,
    /// Here from the start to the end.
    pub plan: Option<Box<Plan>>,
    pub kernel: Option<Kernel>,
    pub at: Cursor<T>,
}

/// How far the schedule has come.
pub(super) struct Cursor<T: Transport> {
    pub step: usize,
    /// The operands of a fold that are done.
    pub operand: usize,
    /// The receivers of a send that have its message.
    pub served: usize,
    /// The bytes of a local copy or combination that are done.
    offset: usize,
    /// The rank whose message the step is looking for.
    pub seeking: Option<u32>,
    /// The step's message, before it has been checked and after.
    pub unadmitted: Option<Incoming>,
    incoming: Option<Incoming>,
    /// Messages that are not all out. The last may be the current step's.
    sends: Vec<(Sending<T>, Place)>,
    send_started: bool,
    /// The operands that have been gathered for the user's operation.
    operands: SmallVec<[Place; 2]>,
    pub surprises: Option<Box<Surprises>>,
}

/// What a step sees of its execution, while the schedule is borrowed.
struct Context<'a, T: Transport> {
    engine: &'a mut Engine<T>,
    plan: &'a Plan,
    signature: &'a Signature,
    envelope: &'a Header,
    store: &'a mut Store,
    at: &'a mut Cursor<T>,
    lent: Lent<'a>,
}

impl<T: Transport> Execution<T> {
    /// One that the engine has yet to fill in, in place: moving it would take as long as a barrier.
    #[inline(always)]
    pub fn blank() -> Self {
        let (sends, operands, store) = Default::default();
        let at = Cursor {
            step: 0,
            operand: 0,
            served: 0,
            unadmitted: None,
            offset: 0,
            seeking: None,
            incoming: None,
            sends,
            send_started: false,
            operands,
            surprises: None,
        };
        let signature = Signature { kind: Kind::Barrier, root: 0, op: None, element: None, count: 0 };
        Self { signature, envelope: Header::BLANK, store, comm: Comm(0), plan: None, kernel: None, at }
    }

    fn current_step(&self) -> Option<&Step> {
        self.plan.as_ref()?.schedule.steps.get(self.at.step)
    }

    /// Does a bounded amount of work, and tells whether the collective is done.
    #[inline(always)]
    pub fn advance(&mut self, engine: &mut Engine<T>, lent: Lent<'_>) -> Result<bool> {
        let Self { signature, envelope, store, plan: Some(plan), kernel, at, .. } = self else {
            return Ok(true);
        };
        let mut context = Context { engine, plan, signature, envelope, store, at, lent };
        if !context.at.sends.is_empty() {
            context.pump_sends();
        }
        while let Some(step) = plan.schedule.steps.get(context.at.step) {
            if !context.run(step, *kernel)? {
                return Ok(false);
            }
            context.at.step += 1;
            context.engine.activity += 1;
        }
        Ok(context.at.sends.is_empty())
    }

    /// The operands, once all are here and the user's operation is all that is missing.
    pub fn user_operands(&self) -> Option<&[Place]> {
        match self.current_step()? {
            Step::Fold { operands, .. } if operands.len() == self.at.operands.len() => {
                Some(&self.at.operands)
            }
            _ => None,
        }
    }

    /// Ends a fold with the result of the user's operation.
    pub fn give(&mut self, result: &Buffer<'_>) -> Result<()> {
        let Some(&Step::Fold { into, .. }) = self.user_operands().and(self.current_step()) else {
            return Err(Error::StaleRequest.into());
        };
        let label = Label {
            origin: self.envelope.source,
            element: self.signature.element,
            count: self.signature.count,
        };
        self.store.make_room(into, label, result.bytes as u64)?;
        result.copy_to(&self.store.get(into, Lent::default()).0);
        self.at.operands.clear();
        self.at.step += 1;
        Ok(())
    }

    pub fn waits(&self, engine: &Engine<T>, waits: &mut Vec<Wait>) {
        waits.extend(self.at.sends.iter().map(|(sending, _)| sending.wait(engine)));
        waits.extend(self.at.incoming.and_then(|incoming| incoming.record).map(Wait::Piece));
        waits.extend(
            self.at.seeking.map(|source| Wait::Collective(self.signature, pattern(&self.envelope, source))),
        );
    }

    /// Leaves no half message behind after a failure.
    #[cold]
    pub fn abandon(&mut self, engine: &mut Engine<T>, lent: Lent<'_>) {
        if let Some(incoming) = self.at.incoming.take().or(self.at.unadmitted.take()) {
            engine.discard(&incoming);
        }
        for (_, request) in self.at.surprises.take().into_iter().flat_map(|surprises| surprises.too_long) {
            engine.release(request);
        }
        for (sending, place) in self.at.sends.drain(..) {
            match Engine::copy_rest(&sending, &self.store.get(place, lent).0) {
                Ok(rest) => engine.detach(sending, rest),
                Err(error) => engine.fail(*error),
            }
        }
        self.at.seeking = None;
    }
}

#[inline]
pub(super) fn pattern(envelope: &Header, source: u32) -> Pattern {
    Pattern { context: envelope.context, source: Some(source), tag: Some(envelope.tag) }
}

#[cold]
fn odd_size() -> Box<Error> {
    Error::Invalid("size of a block from another rank").into()
}

/// Each step's method tells whether the step is done.
impl<T: Transport> Context<'_, T> {
    #[inline(always)]
    fn run(&mut self, step: &Step, kernel: Option<Kernel>) -> Result<bool> {
        match *step {
            Step::Send { from, ref to } => Ok(self.send(from, to)),
            Step::Receive { from, into } => self.receive(from, into, Use::Store),
            Step::Copy { from, into } => self.copy(from, into),
            Step::Fold { ref operands, into } => match kernel {
                Some(kernel) => self.fold(kernel, operands, into),
                None if self.lent.receive.is_some() => self.deliver_operands(operands),
                None => self.gather_operands(operands),
            },
            Step::Wrap { ref from, into } => self.store.wrap(from, into, self.lent).map(|()| true),
            Step::Unwrap { from, ref into } => self.unwrap(from, into).map(|()| true),
        }
    }

    /// Done once every receiver has the envelope, so that later messages cannot overtake it.
    #[inline(always)]
    fn send(&mut self, from: Place, to: &[Rank]) -> bool {
        if !self.at.send_started {
            let (buffer, label) = self.store.get(from, self.lent);
            let element = label.element.map_or(0, |element| element as u8);
            let envelope = Header {
                kind: kind::EAGER,
                element,
                bytes: buffer.bytes as u64,
                count: label.count,
                ..*self.envelope
            };
            let to = &to[std::mem::take(&mut self.at.served)..];
            let served = self.engine.send_each_at_once(to, &envelope, &buffer);
            if served == to.len() {
                return true;
            }
            if self.start_sending(envelope, from, &to[served..]) {
                return true;
            }
        }
        self.at.send_started = self.at.sends.last().is_some_and(|(sending, _)| !sending.announced);
        !self.at.send_started
    }

    /// Tells whether the whole message went out.
    #[inline(never)]
    fn start_sending(&mut self, envelope: Header, from: Place, to: &[Rank]) -> bool {
        let mut sending = self.engine.begin_sending(envelope, to, false);
        let is_done = sending.pump(self.engine, &self.store.get(from, self.lent).0) == Pumped::Done;
        if !is_done {
            self.at.sends.push((sending, from));
        }
        is_done
    }

    #[inline(never)]
    fn pump_sends(&mut self) {
        let before = self.engine.activity;
        for _ in 0..BURST.div_ceil(self.at.sends.len()) {
            let mut has_moved = false;
            self.at.sends.retain_mut(|(sending, place)| {
                let pumped = sending.pump(self.engine, &self.store.get(*place, self.lent).0);
                has_moved |= pumped == Pumped::Moved;
                self.engine.activity += u64::from(pumped == Pumped::Done);
                pumped != Pumped::Done
            });
            if !has_moved {
                break;
            }
        }
        // A step that receives reads frames itself, and would lose its direct copy to this.
        if self.engine.activity == before && self.at.seeking.is_none() && self.at.incoming.is_none() {
            self.engine.read_frames();
        }
    }

    #[inline(never)]
    fn receive(&mut self, from: u32, into: Place, usage: Use) -> Result<bool> {
        let is_new = self.at.incoming.is_none();
        let mut incoming =
            if let Some(incoming) = self.at.incoming.take().or_else(|| self.at.unadmitted.take()) {
                incoming
            } else {
                let pattern = pattern(self.envelope, from);
                let excused = self.engine.is_excused(self.signature, &pattern);
                let before = self.engine.activity;
                let Some(incoming) = self.engine.seek(&pattern) else {
                    self.engine.take_objection(&pattern)?;
                    let given_up = excused && self.engine.activity == before;
                    self.at.seeking = (!given_up).then_some(from);
                    return Ok(given_up);
                };
                self.at.seeking = None;
                incoming
            };
        if is_new
            && let Err(error) = self.admit_message(&incoming, into, !matches!(usage, Use::Combine(_, None)))
        {
            self.engine.discard(&{ incoming });
            return Err(error);
        }
        if self.is_too_long(incoming.header.bytes, into) {
            let key = self.engine.keep(&{ incoming }).ok_or(Error::BadFrame { from: incoming.from })?;
            self.surprises().too_long.push((into.block, Request::Receive(key)));
            return Ok(true);
        }
        let target = self.store.get(into, self.lent).0;
        let mut done = false;
        for _ in 0..BURST {
            let before = self.engine.activity;
            done = self.engine.pull(&mut incoming, |offset, piece| match usage {
                Use::Store => target.write(offset, piece),
                Use::Combine(kernel, None) => target.combine(kernel, None, offset, piece),
                Use::Combine(kernel, Some(left)) => {
                    target.combine(kernel, Some(&self.store.get(left, self.lent).0), offset, piece)
                }
            });
            if done || self.engine.activity == before {
                break;
            }
        }
        if !done {
            self.at.incoming = Some(incoming);
        }
        Ok(done)
    }

    #[cold]
    fn surprises(&mut self) -> &mut Surprises {
        self.at.surprises.get_or_insert_default()
    }

    /// Only the caller's places for objects can be: all others get the length of what is put there.
    #[inline(always)]
    fn is_too_long(&self, bytes: u64, into: Place) -> bool {
        let places =
            self.lent.receive.filter(|side| side.element == Element::Object && into.area == Area::Output);
        places.is_some_and(|side| bytes > side.block(into.block).bytes as u64)
    }

    /// Keeps these bytes of a local block apart, as they are too long for `into`.
    #[cold]
    fn set_aside(&mut self, from: Place, part: Range<usize>, label: Label, into: Place) -> Result<()> {
        let copy = Buffer { bytes: part.end, ..self.store.get(from, self.lent).0 }.snapshot(part.start)?;
        let (element, bytes) = (Element::Object as u8, part.len() as u64);
        let header = Header { kind: kind::EAGER, element, bytes, count: label.count, ..*self.envelope };
        let key = self.engine.keep_piece(header, Piece::Whole(copy.0.into_inner()));
        self.surprises().too_long.push((into.block, Request::Receive(key)));
        Ok(())
    }

    #[inline(always)]
    fn admit_message(&mut self, incoming: &Incoming, into: Place, is_first: bool) -> Result<()> {
        let Incoming { header, from: world, .. } = *incoming;
        if (header.call, header.root, header.op) != (self.envelope.call, self.envelope.root, self.envelope.op)
        {
            let them = Member { rank: header.source, world };
            return Err(self.disagreement(*self.signature, them, Signature::of(&{ header })));
        }
        let label = Label { origin: header.source, element: header.element(), count: header.count };
        self.admit(into, label, header.bytes, is_first)
    }

    /// Checks that data is what this rank expects at a place, and if it is the first, makes room.
    #[inline(always)]
    fn admit(&mut self, into: Place, offered: Label, bytes: u64, is_first: bool) -> Result<()> {
        let signature = self.signature;
        let expected = match into.area {
            Area::Nothing => return if bytes == 0 { Ok(()) } else { Err(odd_size()) },
            // On its way to another rank, which will check it.
            Area::Scratch if signature.op.is_none() => offered,
            Area::Scratch => Label { element: signature.element, count: signature.count, ..offered },
            Area::Input | Area::Output => self.store.get(into, self.lent).1,
        };
        let count_fits = offered.count == expected.count
            || signature.kind == Kind::Bcast && offered.count < expected.count;
        if !count_fits || offered.element != expected.element && offered.count != 0 {
            return Err(self.mismatch(expected, offered));
        }
        if let Some(element) = expected.element.filter(|&element| element != Element::Object) {
            let whole = u64::from(offered.count) << element.size_log2();
            if bytes != whole && (bytes > whole || !self.plan.may_cut_blocks()) {
                return Err(odd_size());
            }
        }
        if offered.count < expected.count {
            self.surprises().fewer = Some(offered.count);
        }
        if is_first {
            self.store.make_room(into, Label { element: expected.element, ..offered }, bytes)
        } else {
            Ok(())
        }
    }

    #[cold]
    fn mismatch(&self, ours: Label, theirs: Label) -> Box<Error> {
        let signed =
            |label: Label| Signature { element: label.element, count: label.count, ..*self.signature };
        let comm = self.engine.communicator_of(self.envelope.context);
        let them = comm
            .map_or(Member { rank: theirs.origin, world: theirs.origin }, |comm| comm.member(theirs.origin));
        self.disagreement(signed(ours), them, signed(theirs))
    }

    #[cold]
    fn disagreement(&self, ours: Signature, them: Member, theirs: Signature) -> Box<Error> {
        let us = Member { rank: self.envelope.source, world: self.engine.rank };
        Error::CollectiveMismatch { us, ours, them, theirs }.into()
    }

    #[inline]
    fn copy(&mut self, from: Place, into: Place) -> Result<bool> {
        if self.at.offset == 0 {
            let (source, label) = self.store.get(from, self.lent);
            if from.area == Area::Input && self.keeps_own_objects(label) {
                return self.admit(into, label, 0, true).map(|()| true);
            }
            let bytes = source.bytes;
            self.admit(into, label, bytes as u64, true)?;
            if self.is_too_long(bytes as u64, into) {
                // Setting it aside is one long copy, which would hold up the ranks that it is forwarded to.
                let may_go = self.at.sends.is_empty();
                return if may_go {
                    self.set_aside(from, 0..bytes, label, into).map(|()| true)
                } else {
                    Ok(false)
                };
            }
        }
        Ok(self.work_locally(from, into, |source, target, offset, length| {
            source.copy_part_to(target, offset, length)
        }))
    }

    /// The caller has them already, unless it has left a reduction to the engine.
    #[inline(always)]
    fn keeps_own_objects(&self, own: Label) -> bool {
        own.element == Some(Element::Object) && (self.signature.op.is_none() || self.lent.receive.is_some())
    }

    /// Does one visit's worth, so that this rank's sends keep moving meanwhile.
    #[inline]
    fn work_locally(
        &mut self,
        from: Place,
        into: Place,
        work: impl FnOnce(&Buffer<'_>, &Buffer<'_>, usize, usize),
    ) -> bool {
        let (source, target) = (self.store.get(from, self.lent).0, self.store.get(into, self.lent).0);
        let length = VISIT_BYTES.min(source.bytes - self.at.offset);
        work(&source, &target, self.at.offset, length);
        self.engine.activity += 1;
        let done = self.at.offset + length == source.bytes;
        self.at.offset = if done { 0 } else { self.at.offset + length };
        done
    }

    /// Folds from the left. A built-in operation does not care which way round its first two operands
    /// are, so a local one among them is combined with the other as that arrives, and is never copied.
    #[inline(always)]
    fn fold(&mut self, kernel: Kernel, operands: &[Operand], into: Place) -> Result<bool> {
        while let Some(&operand) = operands.get(self.at.operand) {
            let (done, used) = match (self.at.operand, operand, operands[1]) {
                (0, Operand::Local(mine), Operand::From(rank))
                | (0, Operand::From(rank), Operand::Local(mine)) => {
                    (self.receive(rank, into, Use::Combine(kernel, Some(mine)))?, 2)
                }
                (index, Operand::From(rank), _) => {
                    let usage = if index == 0 { Use::Store } else { Use::Combine(kernel, None) };
                    (self.receive(rank, into, usage)?, 1)
                }
                (0, Operand::Local(mine), _) => (self.copy(mine, into)?, 1),
                (_, Operand::Local(mine), _) => (
                    self.work_locally(mine, into, |mine, sum, offset, length| {
                        sum.combine_with(kernel, mine, offset, length)
                    }),
                    1,
                ),
            };
            if !done {
                return Ok(false);
            }
            self.at.operand += used;
        }
        self.at.operand = 0;
        Ok(true)
    }

    #[inline(never)]
    fn deliver_operands(&mut self, operands: &[Operand]) -> Result<bool> {
        while let Some(operand) = operands.get(self.at.operand) {
            if let Some(rank) = operand.sender()
                && !self.receive(rank, Place::of_delivered(operands, self.at.operand), Use::Store)?
            {
                return Ok(false);
            }
            self.at.operand += 1;
        }
        Ok(true)
    }

    /// Never done: [`Execution::give`] ends the step.
    #[inline(never)]
    fn gather_operands(&mut self, operands: &[Operand]) -> Result<bool> {
        while let Some(&operand) = operands.get(self.at.operands.len()) {
            let place = match operand {
                Operand::Local(place) => place,
                Operand::From(rank) => {
                    // The cursor's operand, otherwise unused here, remembers the block between calls.
                    if self.at.operand == 0 {
                        self.at.operand = self.store.extra_scratch().block as usize + 1;
                    }
                    let place =
                        Place { area: Area::Scratch, block: self.at.operand as u32 - 1, ..Place::NOTHING };
                    if !self.receive(rank, place, Use::Store)? {
                        break;
                    }
                    self.at.operand = 0;
                    place
                }
            };
            self.at.operands.push(place);
            self.engine.activity += 1;
        }
        Ok(false)
    }

    #[inline(never)]
    fn unwrap(&mut self, from: Place, into: &[Place]) -> Result<()> {
        let theirs = self.store.get(from, self.lent).1;
        if theirs.element.is_some() {
            // Not a bundle: that rank's count made it choose another algorithm.
            let Signature { element, count, .. } = *self.signature;
            return Err(self.mismatch(Label { element, count, ..theirs }, theirs));
        }
        for ((label, position, bytes), &place) in self.store.entries(from, into.len())?.into_iter().zip(into)
        {
            self.admit(place, label, bytes as u64, true)?;
            if self.is_too_long(bytes as u64, place) {
                self.set_aside(from, position..position + bytes, label, place)?;
                continue;
            }
            let block =
                Buffer { bytes, element: Element::Byte, ..self.store.get(from, self.lent).0.from(position) };
            block.copy_to(&self.store.get(place, self.lent).0);
        }
        Ok(())
    }
}
