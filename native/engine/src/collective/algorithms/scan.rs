//! Scan, and exclusive scan, which leaves the output of rank 0 alone.

use crate::collective::schedule::{Operand, Place, Schedule, Step};

/// One round and `n²/2` messages. The last rank combines `n·m` bytes.
pub fn direct(schedule: &mut Schedule, me: u32, size: u32, exclusive: bool) {
    schedule.send(Place::INPUT, me + 1..size);
    schedule.fold(0..me + u32::from(!exclusive), me, Place::INPUT, Place::OUTPUT);
}

/// `n - 1` rounds of one message, for built-in operations. Each rank combines `m` bytes, and goes on to its
/// next call while later ranks are still in this one.
pub fn chain(schedule: &mut Schedule, me: u32, size: u32, exclusive: bool) {
    let next = Some(me + 1).filter(|&next| next < size);
    if me == 0 {
        schedule.send(Place::INPUT, next);
        return schedule.fold((!exclusive).then_some(me), me, Place::INPUT, Place::OUTPUT);
    }
    if !exclusive {
        schedule.fold([me - 1, me], me, Place::INPUT, Place::OUTPUT);
        return schedule.send(Place::OUTPUT, next);
    }
    schedule.receive(me - 1, Place::OUTPUT);
    if next.is_some() {
        let (operands, sum) =
            (vec![Operand::Local(Place::OUTPUT), Operand::Local(Place::INPUT)], schedule.scratch());
        schedule.steps.push(Step::Fold { operands, into: sum });
        schedule.send(sum, next);
    }
}

/// `log n` rounds of `n` messages, in each of which a rank doubles the run of ranks that it has combined.
pub fn doubling(schedule: &mut Schedule, me: u32, size: u32, exclusive: bool) {
    let within = |rank: u32| Some(rank).filter(|&rank| rank < size);
    let (first, mut mine) = (u32::from(exclusive), Place::INPUT);
    if exclusive {
        schedule.send(mine, within(me + 1));
        let Some(previous) = me.checked_sub(1) else { return };
        mine = schedule.receive_new(previous);
    }
    for distance in (0..u32::BITS).map(|round| 1 << round).take_while(|&distance| distance < size) {
        schedule.send(mine, within(me + distance));
        if me >= first + distance {
            let is_last = me < first + 2 * distance;
            let sum = if is_last { Place::OUTPUT } else { schedule.scratch() };
            schedule.fold([me - distance, me], me, mine, sum);
            mine = sum;
        }
    }
    if mine != Place::OUTPUT {
        schedule.copy(mine, Place::OUTPUT);
    }
}
