//! Which algorithm runs a collective.
//!
//! The cost model: a round costs about as much as 8 short messages, and a message as much as copying
//! 4 KiB. So up to 8 ranks talk to each other directly, more form trees, and a reduction is shared out
//! once each part is worth its own messages. The choice uses only values that are equal on all ranks,
//! and never the number of cores, so that a reduction has the same bits on every run.

use super::Kind;
use super::algorithms::{
    allgather, allreduce, alltoall, bcast, gather, reduce, reduce_scatter, scan, scatter,
};
use super::schedule::{Schedule, Step};
use super::teams::{Fan, Group, Tree, by_host, by_run, led_by};
use crate::{Element, Rank};

pub(super) const TEAM: usize = 8;
const MESSAGE_WORTH_BYTES: usize = 4096;
const COPIES_IN_BUNDLES: usize = 4;

const REDUCING: Fan = Fan { within_host: TEAM, between_hosts: TEAM, top: TEAM };
const SHARING_OUT: Fan = Fan { top: usize::MAX, ..REDUCING };
/// Within a host a broadcast is written once, so a team costs its leader only a header for each member.
const BROADCASTING: Fan = Fan { within_host: 4 * TEAM, between_hosts: TEAM / 2, top: 1 };

/// How many schedules a communicator remembers.
const CACHED: usize = 128;

/// All that the schedule of a call depends on, besides the communicator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub kind: Kind,
    pub root: u32,
    /// A block is worth a message for each rank. Where ranks may see different sizes, it changes no message.
    pub long: bool,
    /// The operation is the user's: operands stay whole and in rank order.
    pub user_op: bool,
    /// Every rank combines the original operands itself. In a non-blocking call none may wait for another
    /// rank to apply the user's operation, which happens only during a call there.
    pub independent: bool,
}

impl Shape {
    #[inline]
    pub(super) fn is_long(kind: Kind, element: Option<Element>, block_bytes: usize, ranks: usize) -> bool {
        match kind {
            // No rank knows the sizes of the others' objects.
            _ if element == Some(Element::Object) => kind == Kind::Alltoall,
            Kind::Alltoall if ranks > TEAM => block_bytes * COPIES_IN_BUNDLES >= MESSAGE_WORTH_BYTES,
            Kind::Allgather | Kind::Alltoall | Kind::Alltoallv => block_bytes >= MESSAGE_WORTH_BYTES,
            Kind::Reduce | Kind::Allreduce => block_bytes >= MESSAGE_WORTH_BYTES * ranks,
            _ => false,
        }
    }
}

/// The schedule of rank `me`, where `hosts` has the host of each rank of the communicator.
pub fn schedule(shape: Shape, me: u32, hosts: &[u32]) -> Schedule {
    let Shape { kind, root, long, user_op, independent } = shape;
    let (ranks, size) = (hosts.len(), hosts.len() as u32);
    let everyone = || vec![(0..size).collect::<Group>()];
    let groups = match (independent, user_op) {
        (true, _) => everyone(),
        (false, true) => by_run(hosts),
        (false, false) => by_host(hosts),
    };
    let in_parts = long && !user_op && ranks > 2;
    let reducing = || Tree::new(&groups, me, if in_parts || independent { SHARING_OUT } else { REDUCING });
    let rooted = || led_by(groups.clone(), root);
    let exclusive = kind == Kind::Exscan;

    let mut steps = Schedule::default();
    let out = &mut steps;
    match kind {
        Kind::Barrier | Kind::Finalize => allreduce::barrier(out, &reducing(), me),
        Kind::Bcast => bcast::tree(out, &Tree::new(&rooted(), me, BROADCASTING)),
        Kind::Gather | Kind::Gatherv => gather::by_host(out, &rooted(), me),
        Kind::Scatter | Kind::Scatterv => scatter::by_host(out, &rooted(), me),
        Kind::Allgather | Kind::Allgatherv | Kind::NewCommunicator => match groups.len() {
            1 if long || ranks <= 2 * TEAM => allgather::direct(out, me, size),
            1 => allgather::by_group(
                out,
                &groups[0].chunks(ranks.isqrt().max(TEAM)).map(Vec::from).collect::<Vec<_>>(),
                me,
            ),
            all if all == ranks && ranks <= 2 * TEAM => allgather::direct(out, me, size),
            _ => allgather::by_group(out, &groups, me),
        },
        // Within a host, bundling a block costs as much as sending it.
        Kind::Alltoall if !long && ranks > TEAM && (2..=ranks / 2).contains(&groups.len()) => {
            alltoall::by_host(out, &groups, me);
        }
        Kind::Alltoall | Kind::Alltoallv => alltoall::direct(out, me, size, long),
        Kind::Reduce if in_parts => reduce::in_parts(out, &reducing(), me, root),
        Kind::Reduce => reduce::at_root(out, &reducing(), me, root),
        Kind::Allreduce if in_parts => allreduce::in_parts(out, &reducing(), me),
        Kind::Allreduce => allreduce::whole(out, &reducing(), me),
        Kind::ReduceScatter => reduce_scatter::direct(out, me, size),
        Kind::Scan | Kind::Exscan if independent => scan::direct(out, me, size, exclusive),
        Kind::Scan | Kind::Exscan if ranks <= TEAM && !user_op => scan::chain(out, me, size, exclusive),
        Kind::Scan | Kind::Exscan => scan::doubling(out, me, size, exclusive),
    }
    steps
}

/// A schedule with world ranks as the receivers of its sends.
pub(crate) struct Plan {
    shape: Shape,
    pub schedule: Schedule,
    /// It uses only whole blocks of the input and the output, and excuses no rank.
    pub is_flat: bool,
}

impl Plan {
    /// Whether it is flat, and for short blocks with no user's operation.
    #[inline]
    pub fn is_short(&self) -> bool {
        self.is_flat && !self.shape.long && !self.shape.user_op
    }

    /// Whether a message may hold only a part of a block.
    pub fn may_cut_blocks(&self) -> bool {
        self.shape.long && self.shape.kind.reduces()
    }
}

/// The plans that a communicator has used. A running collective takes its plan and puts it back, which
/// is cheaper than counting references.
#[derive(Default)]
pub(crate) struct Plans(Vec<Option<Box<Plan>>>);

impl Plans {
    #[inline(always)]
    fn slot(shape: &Shape) -> usize {
        let variant = shape.root as usize * 2 + usize::from(shape.long || shape.user_op);
        (variant * Kind::ALL.len() + shape.kind as usize) % CACHED
    }

    #[inline(always)]
    pub fn take(&mut self, shape: Shape, me: u32, members: &[Rank], hosts: &[u32]) -> Box<Plan> {
        match self.0.get_mut(Self::slot(&shape)).and_then(Option::take) {
            Some(plan) if plan.shape == shape => plan,
            _ => self.make(shape, me, members, hosts),
        }
    }

    #[inline(always)]
    pub fn put_back(&mut self, plan: Box<Plan>) {
        let slot = Self::slot(&plan.shape);
        self.0[slot] = Some(plan);
    }

    #[cold]
    fn make(&mut self, shape: Shape, me: u32, members: &[Rank], hosts: &[u32]) -> Box<Plan> {
        self.0.resize_with(CACHED, || None);
        let hosts: Vec<u32> = members.iter().map(|&member| hosts[member as usize]).collect();
        let mut schedule = schedule(shape, me, &hosts);
        for step in &mut schedule.steps {
            if let Step::Send { to, .. } = step {
                to.iter_mut().for_each(|rank| *rank = members[*rank as usize]);
            }
        }
        let is_flat = schedule.scratch_blocks == 0
            && !(shape.long && shape.kind.reduces())
            && shape.kind != Kind::Finalize;
        Box::new(Plan { shape, schedule, is_flat })
    }
}
