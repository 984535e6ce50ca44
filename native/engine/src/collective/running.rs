//! Starting collectives, and keeping those that outlive their call.

use super::executor::{Execution, Surprises};
use super::in_place::InPlace;
use super::selection::{Plan, TEAM};
use super::short::{Halt, walk};
use super::stages::Stages;
use super::store::{Blob, Lent};
use super::{Call, Kind, Shape, Side, Signature};
use crate::communicator::COLLECTIVE;
use crate::error::Member;
use crate::handles::{Handles, Key};
use crate::matching::Pattern;
use crate::{Buffer, Engine, Error, Header, Op, Rank, Request, Result, Task, Transport, Wait};

/// Where a held collective stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Pending,
    /// The caller must combine this many parts, and give the result.
    NeedsOp(usize),
    /// The parts are the blocks of the receive side.
    Done,
}

struct Held<T: Transport> {
    /// Taken out while it advances.
    execution: Option<Box<Execution<T>>>,
    outcome: Option<Result<()>>,
    released: bool,
}

/// A collective's context and number.
type Identity = (u64, i32);

pub(crate) struct Collectives<T: Transport> {
    held: Handles<Held<T>>,
    /// The held ones without an outcome.
    unfinished: Vec<Key>,
    /// All that have started and not ended, blocking ones too.
    running: Vec<Identity>,
    /// Mismatches that were found in messages which a running collective had not asked for yet.
    objections: Vec<(Identity, Box<Error>)>,
}

impl<T: Transport> Default for Collectives<T> {
    fn default() -> Self {
        let (held, unfinished, running, objections) = Default::default();
        Self { held, unfinished, running, objections }
    }
}

impl<T: Transport> Collectives<T> {
    pub fn len(&self) -> usize {
        self.held.len()
    }

    #[inline]
    pub fn has_chores(&self) -> bool {
        !self.unfinished.is_empty()
    }

    fn progress(&self, key: Key) -> Result<Progress> {
        let held = self.held.get(key).filter(|held| !held.released).ok_or(Error::StaleRequest)?;
        match (&held.outcome, held.execution.as_ref().and_then(|execution| execution.user_operands())) {
            (Some(outcome), _) => outcome.clone().map(|()| Progress::Done),
            (None, Some(operands)) => Ok(Progress::NeedsOp(operands.len())),
            (None, None) => Ok(Progress::Pending),
        }
    }

    pub fn is_ready(&self, key: Key) -> bool {
        self.progress(key) != Ok(Progress::Pending)
    }

    pub fn release(&mut self, key: Key) {
        let Some(held) = self.held.get_mut(key) else { return };
        held.released = true;
        if held.outcome.is_some() {
            self.held.delete(key);
        }
    }

    #[inline]
    fn objection_to(&self, messages: &Pattern) -> Option<usize> {
        self.objections
            .iter()
            .position(|&((context, number), _)| (context, Some(number)) == (messages.context, messages.tag))
    }

    #[inline]
    pub fn has_objection_to(&self, messages: &Pattern) -> bool {
        self.objection_to(messages).is_some()
    }
}

/// A collective that works on the caller's arrays. Once advanced, the task must be run to its end.
///
/// A user's operation may be among a few ranks only: the blocks of the receive side get the other ranks'
/// operands, for the caller to combine.
pub struct Blocking<'a, T: Transport, const OBJECTS: bool = false> {
    call: &'a Call<'a>,
    execution: Execution<T>,
    stages: Stages,
    /// The number of ranks, while the call runs as a short one.
    short_among: Option<u32>,
}

impl<'a, T: Transport> Blocking<'a, T> {
    #[inline(always)]
    pub fn new(call: &'a Call<'a>) -> Self {
        Self::blank(call)
    }
}

impl<'a, T: Transport> Blocking<'a, T, true> {
    /// Only senders know the lengths of objects, so those of the receive side are the most that fit.
    #[inline(always)]
    pub fn of_objects(call: &'a Call<'a>) -> Self {
        Self::blank(call)
    }

    /// To be asked after the end.
    #[inline(always)]
    pub fn surprises(&mut self) -> Option<Box<Surprises>> {
        self.execution.at.surprises.take()
    }
}

impl<'a, T: Transport, const OBJECTS: bool> Blocking<'a, T, OBJECTS> {
    #[inline(always)]
    fn blank(call: &'a Call<'a>) -> Self {
        Self { call, execution: Execution::blank(), stages: Stages::EMPTY, short_among: None }
    }

    #[inline(always)]
    fn begin(&mut self, engine: &mut Engine<T>) -> Result<()> {
        let Self { call, execution, stages, short_among } = self;
        engine.begin_execution(
            call,
            execution,
            false,
            #[inline(always)]
            |plan, ranks| {
                let is_short =
                    if OBJECTS { plan.is_flat } else { plan.is_short() && stages.load(call, ranks) };
                *short_among = is_short.then_some(ranks);
                !is_short
            },
        )
    }

    #[inline(always)]
    fn unload(&mut self) {
        if !OBJECTS {
            self.stages.unload(self.call);
        }
    }

    /// Runs the steps on the caller's arrays, where a short call has left off if it was one.
    #[inline(never)]
    fn advance_on_arrays(&mut self, engine: &mut Engine<T>) -> Option<Result<()>> {
        let lent = Lent { send: self.call.send.as_ref(), receive: self.call.receive.as_ref() };
        if let Some(ranks) = self.short_among.take() {
            // First, because it copies an input that the output would overwrite.
            if let Err(error) =
                self.execution.store.open(self.call, self.execution.envelope.source, ranks, 0, false)
            {
                return Some(engine.end_execution(&mut self.execution, lent, Err(error)));
            }
            self.unload();
        }
        let outcome = engine.advance_execution(&mut self.execution, lent)?;
        if let (Ok(()), Some(side)) = (&outcome, lent.receive) {
            self.execution.store.deliver(side);
        }
        Some(outcome)
    }
}

impl<T: Transport, const OBJECTS: bool> Task<T> for Blocking<'_, T, OBJECTS> {
    type Output = ();

    #[inline(always)]
    fn advance(&mut self, engine: &mut Engine<T>) -> Option<Result<()>> {
        if self.execution.plan.is_none()
            && let Err(error) = self.begin(engine)
        {
            return Some(Err(error));
        }
        if self.short_among.is_some() {
            let walked = if OBJECTS {
                walk(&mut InPlace(self.call), engine, &mut self.execution)
            } else {
                walk(&mut self.stages, engine, &mut self.execution)
            };
            let is_done = match walked {
                Ok(()) => true,
                Err(Halt::Waiting) => false,
                Err(Halt::Unusual) => return self.advance_on_arrays(engine),
            };
            let outcome = engine.settle_execution(&mut self.execution, Lent::default(), Ok(is_done))?;
            return Some(outcome.map(|()| self.unload()));
        }
        self.advance_on_arrays(engine)
    }

    fn waits(&self, engine: &Engine<T>, waits: &mut Vec<Wait>) {
        self.execution.waits(engine, waits);
    }
}

impl<T: Transport> Engine<T> {
    /// Starts a collective whose results wait in the engine until the caller takes them.
    pub fn start_collective(&mut self, call: &Call<'_>) -> Result<Request> {
        let mut execution = Box::new(Execution::blank());
        self.begin_execution(call, &mut execution, true, |_, _| true)?;
        let execution = Some(execution);
        let key = self.collectives.held.insert(Held { execution, outcome: None, released: false });
        if !self.advance_held(key) {
            self.collectives.unfinished.push(key);
            self.activity += 1;
        }
        Ok(Request::Collective(key))
    }

    /// `needs_store` gets the plan and the number of ranks.
    #[inline(always)]
    fn begin_execution(
        &mut self,
        call: &Call<'_>,
        execution: &mut Execution<T>,
        held: bool,
        needs_store: impl FnOnce(&Plan, u32) -> bool,
    ) -> Result<()> {
        let comm =
            self.communicators.get_mut(Key(call.comm.0)).ok_or_else(|| Box::new(Error::StaleCommunicator))?;
        let (me, size) = (comm.rank, comm.members.len());
        let (signature, own_bytes) = call.signature(me, size as u32)?;
        let Signature { kind, root, op, element, .. } = signature;
        let user_op = op == Some(Op::User);
        let kernel = match (op, element) {
            (Some(op), Some(element)) if !user_op => {
                Some(op.kernel(element).ok_or_else(|| Box::new(Error::UndefinedOp { op, element }))?)
            }
            _ => None,
        };
        let long = Shape::is_long(kind, element, own_bytes, size);
        let independent = user_op && (call.nonblocking || size <= TEAM);
        if user_op && !held && !independent {
            return Err(Error::Invalid("request for the operands of this many ranks").into());
        }
        let shape = Shape { kind, root, long, user_op, independent };
        let plan = comm.plans.take(shape, me, &comm.members, &self.hosts);
        if needs_store(&plan, size as u32) {
            execution.store.open(call, me, size as u32, plan.schedule.scratch_blocks, held)?;
        }
        let (context, tag) = (comm.context | COLLECTIVE, comm.history.begin(signature));
        let op = op.map_or(0, |op| op as u8);
        (execution.signature, execution.comm, execution.plan, execution.kernel) =
            (signature, call.comm, Some(plan), kernel);
        execution.envelope =
            Header { call: kind as u8, op, source: me, context, tag, root, ..Header::default() };
        self.collectives.running.push((context, tag));
        if let Some(key) = self.inbound.unexpected.find(&Pattern { context, source: None, tag: Some(tag) }) {
            let early = self.incoming(key);
            self.vet_collective_message(early.from, &early.header);
        }
        Ok(())
    }

    #[inline]
    fn advance_execution(&mut self, execution: &mut Execution<T>, lent: Lent<'_>) -> Option<Result<()>> {
        let outcome = execution.advance(self, lent);
        self.settle_execution(execution, lent, outcome)
    }

    /// Ends the collective if it is done, has failed or is objected to.
    #[inline(always)]
    fn settle_execution(
        &mut self,
        execution: &mut Execution<T>,
        lent: Lent<'_>,
        outcome: Result<bool>,
    ) -> Option<Result<()>> {
        let is_objected_to = || self.collectives.has_objection_to(&Pattern::of(&execution.envelope));
        if matches!(outcome, Ok(false)) && !is_objected_to() {
            return None;
        }
        Some(self.end_execution(execution, lent, outcome.map(drop)))
    }

    #[inline(always)]
    fn end_execution(
        &mut self,
        execution: &mut Execution<T>,
        lent: Lent<'_>,
        mut outcome: Result<()>,
    ) -> Result<()> {
        let Header { context, tag, .. } = execution.envelope;
        let running = &mut self.collectives.running;
        if let Some(index) = running.iter().position(|&it| it == (context, tag)) {
            running.swap_remove(index);
        }
        let messages = Pattern { context, source: None, tag: Some(tag) };
        let objection = self.take_objection(&messages);
        outcome = outcome.and(objection);
        if outcome.is_err() {
            execution.abandon(self, lent);
            self.forget_collective(&messages);
        }
        if let Some((plan, comm)) =
            execution.plan.take().zip(self.communicators.get_mut(Key(execution.comm.0)))
        {
            comm.plans.put_back(plan);
        }
        outcome
    }

    /// Drops the messages of a collective that failed here, now and as they come.
    #[cold]
    fn forget_collective(&mut self, messages: &Pattern) {
        if let Some(past) = messages.tag.and_then(|number| self.past_collective(messages.context, number)) {
            past.failed = true;
        }
        while let Some(key) = self.inbound.unexpected.take(messages) {
            self.drop_unexpected(key);
        }
    }

    #[inline]
    fn past_collective(&mut self, context: u64, number: i32) -> Option<&mut super::history::Past> {
        let key = *self.by_context.get(&(context & !COLLECTIVE))?;
        self.communicators[key].history.get_mut(number)
    }

    /// Compares a message that nothing has asked for with the call that this rank made in its place, and
    /// tells whether to keep it. Two roots of one broadcast, say, are found out only here.
    #[inline]
    pub(crate) fn vet_collective_message(&mut self, from: Rank, header: &Header) -> bool {
        let Some(&mut past) = self.past_collective(header.context, header.tag) else { return true };
        let (ours, theirs, identity) = (past.signature, Signature::of(header), (header.context, header.tag));
        if past.failed {
            return false;
        }
        let is_running = self.collectives.running.contains(&identity);
        if ours.agrees_with(&theirs) && (is_running || ours.kind == Kind::Finalize) {
            return true;
        }
        let (us, them) = (self.own_member(header.context), Member { rank: header.source, world: from });
        let error = Error::CollectiveMismatch { us, ours, them, theirs };
        if !is_running {
            self.fail(error);
        } else if !self.collectives.has_objection_to(&Pattern::of(header)) {
            self.collectives.objections.push((identity, error.into()));
        }
        true
    }

    #[inline]
    pub(super) fn take_objection(&mut self, messages: &Pattern) -> Result<()> {
        let index = self.collectives.objection_to(messages);
        index.map_or(Ok(()), |index| Err(self.collectives.objections.swap_remove(index).1))
    }

    /// Ranks may leave without calling `Finalize`.
    #[inline]
    pub(crate) fn is_excused(&self, signature: &Signature, pattern: &Pattern) -> bool {
        signature.kind == Kind::Finalize && pattern.source.is_some_and(|rank| self.transport.is_gone(rank))
    }

    /// Tells whether the collective has ended.
    fn advance_held(&mut self, key: Key) -> bool {
        let Some(mut execution) = self.collectives.held[key].execution.take() else { return true };
        let mut outcome = self.advance_execution(&mut execution, Lent::default());
        if outcome.is_none() && self.collectives.held[key].released && execution.user_operands().is_some() {
            // Nobody is left to apply the user's operation.
            outcome =
                Some(self.end_execution(&mut execution, Lent::default(), Err(Error::StaleRequest.into())));
        }
        let (held, has_ended) = (&mut self.collectives.held[key], outcome.is_some());
        (held.execution, held.outcome) = (Some(execution), outcome);
        if has_ended && held.released {
            self.collectives.held.remove(key);
        }
        self.activity += u64::from(has_ended);
        has_ended
    }

    pub(crate) fn advance_held_collectives(&mut self) {
        let mut unfinished = std::mem::take(&mut self.collectives.unfinished);
        unfinished.retain(|&key| !self.advance_held(key));
        self.collectives.unfinished = unfinished;
    }

    pub(crate) fn held_collective_waits(&self) -> Vec<Wait> {
        self.collectives.unfinished.iter().flat_map(|&key| self.waits_of_held(key)).collect()
    }

    pub(crate) fn waits_of_held(&self, key: Key) -> Vec<Wait> {
        let mut waits = Vec::new();
        if let Some(execution) = self.collectives.held.get(key).and_then(|held| held.execution.as_ref()) {
            execution.waits(self, &mut waits);
        }
        waits
    }

    pub fn progress(&self, request: Request) -> Result<Progress> {
        self.collectives.progress(collective_key(request)?)
    }

    /// An operand or a result, as [`Progress`] says.
    pub fn part(&self, request: Request, index: usize) -> Result<Buffer<'_>> {
        let held = self.collectives.held.get(collective_key(request)?);
        let execution = held.and_then(|held| held.execution.as_ref()).ok_or(Error::StaleRequest)?;
        let part = match execution.user_operands() {
            Some(operands) => operands.get(index).map(|&place| execution.store.get(place, Lent::default()).0),
            None => execution.store.outputs().get(index).map(Blob::buffer),
        };
        Ok(part.ok_or(Error::Invalid("part of a collective"))?)
    }

    /// Copies the results of a collective that is [done](Progress::Done) to the caller's side.
    pub fn deliver(&self, request: Request, side: &Side<'_>) -> Result<()> {
        let held = self.collectives.held.get(collective_key(request)?);
        held.and_then(|held| held.execution.as_ref()).ok_or(Error::StaleRequest)?.store.deliver(side);
        Ok(())
    }

    /// Supplies what the user's operation made of the operands.
    pub fn give(&mut self, request: Request, result: &Buffer<'_>) -> Result<()> {
        let held = self.collectives.held.get_mut(collective_key(request)?);
        held.and_then(|held| held.execution.as_mut()).ok_or(Error::StaleRequest)?.give(result)?;
        self.activity += 1;
        self.advance_held_collectives();
        Ok(())
    }
}

fn collective_key(request: Request) -> Result<Key> {
    match request {
        Request::Collective(key) => Ok(key),
        _ => Err(Error::StaleRequest.into()),
    }
}
