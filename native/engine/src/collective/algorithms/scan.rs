//! Scan, and exclusive scan, which leaves the output of rank 0 alone.

use crate::collective::schedule::{Place, Schedule};

/// One round and `n²/2` messages. The last rank combines `n·m` bytes.
pub fn direct(schedule: &mut Schedule, me: u32, size: u32, exclusive: bool) {
    schedule.send(Place::INPUT, me + 1..size);
    schedule.fold(0..me + u32::from(!exclusive), me, Place::INPUT, Place::OUTPUT);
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
