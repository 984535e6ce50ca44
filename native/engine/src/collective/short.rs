//! The shortcut for a blocking collective of short blocks.
//!
//! It follows the schedule for as long as every message is one frame, and just what the step expects. At
//! anything else the executor takes over, from the same step, and deals with it or reports it.

use super::executor::{Execution, pattern};
use super::schedule::{Area, Operand, Place, Step};
use crate::inbound::Incoming;
use crate::reduce::Kernel;
use crate::{Engine, Header, Rank, Transport};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Halt {
    Waiting,
    /// The executor must go on.
    Unusual,
}

/// The blocks of a call's input and output. With a kernel, what is taken is combined with what is there.
pub(super) trait Places {
    /// Otherwise the caller folds, and gets each of the other ranks' operands in a block of its own.
    const FOLDS: bool;

    /// Returns how many of the ranks it could send to at once.
    fn send<T: Transport>(
        &self,
        engine: &mut Engine<T>,
        envelope: &Header,
        from: Place,
        to: &[Rank],
    ) -> usize;

    /// The header of a message that fills this block of the output.
    fn expect(&self, envelope: &Header, block: u32) -> Header;

    /// Takes a block of the input, or tells that it is unusual and does nothing.
    fn take_own(&mut self, from: u32, into: u32, expected: &Header, kernel: Option<Kernel>) -> bool;

    /// The same for a message.
    fn take<T: Transport>(
        &mut self,
        engine: &mut Engine<T>,
        incoming: &Incoming,
        into: u32,
        expected: &Header,
        kernel: Option<Kernel>,
    ) -> bool;
}

/// Runs steps until the schedule ends or one halts. The plan must be [flat](super::selection::Plan).
#[inline(always)]
pub(super) fn walk<T: Transport, P: Places>(
    places: &mut P,
    engine: &mut Engine<T>,
    execution: &mut Execution<T>,
) -> Result<(), Halt> {
    let Execution { envelope, plan: Some(plan), kernel, at, .. } = execution else { return Ok(()) };
    while let Some(step) = plan.schedule.steps.get(at.step) {
        let only;
        let (operands, into) = match *step {
            Step::Send { from, ref to } => {
                at.served = places.send(engine, envelope, from, to);
                if at.served < to.len() {
                    return Err(Halt::Unusual);
                }
                (at.served, at.step) = (0, at.step + 1);
                continue;
            }
            Step::Receive { from, into } => {
                only = [Operand::From(from)];
                (&only[..], into)
            }
            Step::Copy { from, into } => {
                only = [Operand::Local(from)];
                (&only[..], into)
            }
            Step::Fold { ref operands, into } => (&operands[..], into),
            Step::Wrap { .. } | Step::Unwrap { .. } => return Err(Halt::Unusual),
        };
        let expected = places.expect(envelope, into.block);
        while let Some(&operand) = operands.get(at.operand) {
            let kernel = kernel.filter(|_| at.operand > 0);
            match operand {
                Operand::Local(Place { area, block, .. }) => {
                    if area != Area::Input || !places.take_own(block, into.block, &expected, kernel) {
                        return Err(Halt::Unusual);
                    }
                }
                Operand::From(rank) => {
                    let Some(incoming) = engine.seek(&pattern(envelope, rank)) else {
                        at.seeking = Some(rank);
                        return Err(Halt::Waiting);
                    };
                    at.seeking = None;
                    let is_delivered = !P::FOLDS && at.operand > 0;
                    let into = if is_delivered { Place::of_delivered(operands, at.operand) } else { into };
                    if !places.take(engine, &incoming, into.block, &expected, kernel) {
                        at.unadmitted = Some(incoming);
                        return Err(Halt::Unusual);
                    }
                }
            }
            at.operand += 1;
        }
        (at.operand, at.step) = (0, at.step + 1);
    }
    Ok(())
}

#[inline(always)]
pub(super) fn is_as_expected(Incoming { header, .. }: &Incoming, expected: &Header) -> bool {
    *header == Header { source: header.source, id: header.id, ..*expected }
}
