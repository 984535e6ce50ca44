//! A collective call with its data, what a sequential program makes of it, and how a rank performs it.

use fastrand::Rng;
use mpj_engine::collective::{Block, Blocking, Blocks, Call, Kind, Progress, Side};
use mpj_engine::{Bytes, Element, Layout, Op, Request, Result};

use crate::process::{Process, array, whole};

const UNTOUCHED: u8 = 0xAA;
const FEW_RANKS: u32 = 8;

pub type Blobs = Vec<Vec<u8>>;

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub kind: Kind,
    pub root: u32,
    /// Objects, or a type of four bytes.
    pub element: Element,
    /// For the kinds that reduce.
    pub op: Op,
    /// Where blocks may differ, the largest count.
    pub count: u32,
    pub nonblocking: bool,
    /// For the send and the receive side, whether it has every other element of its array.
    pub strided: [bool; 2],
    pub aliased: bool,
    pub seed: u64,
}

pub fn data_kinds() -> impl Iterator<Item = Kind> {
    Kind::ALL.into_iter().filter(|kind| !matches!(kind, Kind::Barrier | Kind::Finalize))
}

fn ints(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&int| u32::from_ne_bytes(int))
}

impl Case {
    pub fn plain(kind: Kind, count: u32) -> Self {
        let (element, op, strided) = (Element::Int, Op::Sum, [false; 2]);
        Self { kind, root: 0, element, op, count, nonblocking: false, strided, aliased: false, seed: 0 }
    }

    pub fn random(kind: Kind, root: u32, rng: &mut Rng) -> Self {
        let objects = rng.u8(..4) == 0;
        Self {
            kind,
            root,
            element: if objects { Element::Object } else { Element::Int },
            op: if objects || rng.u8(..3) == 0 { Op::User } else { Op::Sum },
            count: [0, 1, 1, 3, 4, 9, 50][rng.usize(..7)],
            nonblocking: rng.u8(..3) == 0,
            strided: [(); 2].map(|()| !objects && rng.u8(..4) == 0),
            aliased: rng.u8(..8) == 0,
            seed: rng.u64(..),
        }
    }

    fn is_irregular(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Gatherv | Scatterv | Allgatherv | Alltoallv | ReduceScatter)
    }

    fn rng(&self, from: u32, to: u32) -> Rng {
        let to = if self.kind.sends_to_each() { to } else { 0 };
        Rng::with_seed(self.seed ^ (u64::from(from) << 40 | u64::from(to) << 20))
    }

    fn count(&self, from: u32, to: u32) -> u32 {
        let from = if self.kind.reduces() { 0 } else { from };
        if self.is_irregular() { self.rng(from, to).u32(..=self.count) } else { self.count }
    }

    fn block(&self, from: u32, to: u32) -> Vec<u8> {
        let count = self.count(from, to) as usize;
        if self.element == Element::Object {
            return format!("<{from}:{}>", self.rng(from, to).u8(..)).repeat(count.min(3)).into_bytes();
        }
        let mut bytes = vec![0; 4 * count];
        self.rng(from, to).fill(&mut bytes);
        bytes
    }

    /// The user's operations are associative and not commutative: they join strings, or chain the
    /// functions `x -> a * x + b`.
    fn combine(&self, mut left: Vec<u8>, right: Vec<u8>) -> Vec<u8> {
        if self.element == Element::Object {
            return [left, right].concat();
        }
        for (left, right) in left.as_chunks_mut().0.iter_mut().zip(ints(&right)) {
            let int = u32::from_ne_bytes(*left);
            let [a, b, c, d] = [int >> 16 | 1, int & 0xffff, right >> 16 | 1, right & 0xffff];
            let chained = (a * c) << 16 | (b * c + d) & 0xffff;
            *left = if self.op == Op::User { chained } else { int.wrapping_add(right) }.to_ne_bytes();
        }
        left
    }

    /// The ranks whose blocks `me` gets, or gets the combination of.
    fn sources(&self, me: u32, size: u32) -> std::ops::Range<u32> {
        match self.kind {
            Kind::Gather | Kind::Gatherv | Kind::Reduce if me != self.root => 0..0,
            Kind::Bcast if me == self.root => 0..0,
            Kind::Bcast | Kind::Scatter | Kind::Scatterv => self.root..self.root + 1,
            Kind::Scan => 0..me + 1,
            Kind::Exscan => 0..me,
            _ => 0..size,
        }
    }

    pub fn expected(&self, me: u32, size: u32) -> Blobs {
        let blocks = self.sources(me, size).map(|from| self.block(from, me));
        if self.kind.reduces() {
            Vec::from_iter(blocks.reduce(|left, right| self.combine(left, right)))
        } else {
            blocks.collect()
        }
    }

    /// Blocks that may differ lie in the array backwards.
    fn lay_out(&self, blocks: Vec<(u32, Vec<u8>)>, strided: bool) -> Option<Laid> {
        let (size, is_listed) = (self.element.size(), self.is_irregular() || self.element == Element::Object);
        let (mut bytes, mut places) = (vec![UNTOUCHED; 8], Vec::new());
        let mut blocks = Some(blocks).filter(|blocks| !blocks.is_empty())?;
        if is_listed {
            blocks.reverse();
        }
        for (count, block) in blocks {
            places.push(Block {
                offset: (bytes.len() / size) as i32,
                length: (block.len() / size) as u32,
                count,
            });
            if strided {
                bytes.extend(block.chunks(4).flat_map(|int| int.iter().chain(&[UNTOUCHED; 4])));
            } else {
                bytes.extend(block);
            }
        }
        if is_listed {
            places.reverse();
        }
        let layout = strided.then(|| Layout::parse(&[2, 0, 1, 1, 1], self.element).unwrap());
        Some(Laid { array: array(bytes), places, is_listed, layout, element: self.element })
    }

    pub async fn start(&self, process: &Process) -> Result<Started> {
        let (me, size, kind) = (process.rank, process.size, self.kind);
        let sends = me == self.root || !matches!(kind, Kind::Bcast | Kind::Scatter | Kind::Scatterv);
        let targets = 0..if kind.sends_to_each() { size } else { 1 } * u32::from(sends);
        let send = self
            .lay_out(targets.map(|to| (self.count(me, to), self.block(me, to))).collect(), self.strided[0]);
        let sources = self.sources(me, size).take(if kind.receives_from_each() { size as usize } else { 1 });
        let blank = |count| (count, vec![UNTOUCHED; count as usize * self.element.size()]);
        let receive =
            self.lay_out(sources.map(|from| blank(self.count(from, me))).collect(), self.strided[1]);
        let call = Call {
            root: self.root as i32,
            op: kind.reduces().then_some(self.op),
            send: send.as_ref().map(Laid::side),
            receive: receive.as_ref().map(Laid::side),
            aliased: self.aliased,
            nonblocking: self.nonblocking,
            ..Call::without_data(process.world, kind)
        };
        let has_objects = self.element == Element::Object;
        let needs_op = call.op == Some(Op::User);
        if has_objects && !self.nonblocking && (!needs_op || size <= FEW_RANKS) {
            return self.receive_in_room(process, call).await.map(Started::Done);
        }
        if self.nonblocking || needs_op {
            let request = process.engine.borrow_mut().start_collective(&call)?;
            return Ok(Started::Held(request, receive.map_or(0, |laid| laid.places.len())));
        }
        process.collective(&call).await?;
        Ok(Started::Done(receive.map_or_else(Vec::new, Laid::into_blocks)))
    }

    /// The places are often too small. Blocks that are in them are cut to the length that their sender gave them.
    async fn receive_in_room(&self, process: &Process, call: Call<'_>) -> Result<Blobs> {
        let (me, sources) = (process.rank, self.sources(process.rank, process.size));
        let room = self.rng(me, 0).u32(..=30);
        let place =
            |(index, from)| Block { offset: index * room as i32, length: room, count: self.count(from, me) };
        let places: Vec<Block> = (0..).zip(sources.clone()).map(place).collect();
        let blocks = match places.first() {
            Some(&first) if self.kind.reduces() => Blocks::Regular(first),
            _ => Blocks::Listed(&places),
        };
        let bytes = array(vec![UNTOUCHED; room as usize * places.len()]);
        let side = Side { array: &bytes, layout: None, element: self.element, blocks };
        let call = Call { receive: call.receive.map(|_| side), ..call };
        let mut task = Blocking::of_objects(&call);
        process.run_borrowed(&mut task).await?;
        let senders = sources.clone().filter(|&from| from != me || !self.kind.reduces());
        let read = |(from, place): (u32, &Block)| {
            bytes.0.borrow()[place.offset as usize..][..self.block(from, me).len().min(room as usize)]
                .to_vec()
        };
        let mut arrived: Blobs = senders.zip(&places).map(read).collect();
        for (block, request) in task.surprises().unwrap_or_default().too_long {
            arrived[block as usize] = process.take_pieces(request).await?;
        }
        if !self.kind.reduces() {
            return Ok(self.with_own_objects(process, arrived));
        }
        if sources.contains(&me) {
            arrived.insert(me as usize, self.block(me, me));
        }
        Ok(Vec::from_iter(arrived.into_iter().reduce(|left, right| self.combine(left, right))))
    }

    /// Objects from a rank to itself are not delivered.
    fn with_own_objects(&self, process: &Process, mut blocks: Blobs) -> Blobs {
        let me = process.rank;
        let own = self.sources(me, process.size).position(|from| from == me);
        if let Some(own) = own.filter(|_| self.element == Element::Object && !self.kind.reduces()) {
            blocks[own] = self.block(me, me);
        }
        blocks
    }

    pub async fn finish(&self, process: &Process, started: Started) -> Result<Blobs> {
        let (request, blocks) = match started {
            Started::Done(blocks) => return Ok(blocks),
            Started::Held(request, blocks) => (request, blocks),
        };
        let outcome = loop {
            process.wait(Some(request)).await;
            let progress = process.engine.borrow().progress(request);
            let Ok(Progress::NeedsOp(operands)) = progress else { break progress };
            let result = parts(process, request, operands).into_iter().reduce(|a, b| self.combine(a, b));
            process.engine.borrow_mut().give(request, &whole(&array(result.unwrap()), self.element))?;
        };
        let outcome = outcome.map(|_| self.with_own_objects(process, parts(process, request, blocks)));
        process.engine.borrow_mut().release(request);
        outcome
    }

    pub async fn perform(&self, process: &Process) -> Result<Blobs> {
        self.finish(process, self.start(process).await?).await
    }
}

pub enum Started {
    Done(Blobs),
    /// With the number of blocks to take.
    Held(Request, usize),
}

fn parts(process: &Process, request: Request, count: usize) -> Blobs {
    let engine = process.engine.borrow();
    let take = |index| {
        let part = engine.part(request, index).unwrap();
        let copy = array(vec![0; part.bytes]);
        part.copy_to(&whole(&copy, part.element));
        copy.0.into_inner()
    };
    (0..count).map(take).collect()
}

/// One side's blocks in their array.
struct Laid {
    array: Bytes,
    places: Vec<Block>,
    is_listed: bool,
    layout: Option<Layout>,
    element: Element,
}

impl Laid {
    fn side(&self) -> Side<'_> {
        let blocks =
            if self.is_listed { Blocks::Listed(&self.places) } else { Blocks::Regular(self.places[0]) };
        Side { array: &self.array, layout: self.layout.as_ref(), element: self.element, blocks }
    }

    /// Also checks that nothing else was written.
    fn into_blocks(self) -> Blobs {
        let (mut bytes, step) = (self.array.0.into_inner(), 1 + usize::from(self.layout.is_some()));
        let mut take = |place: &Block| -> Vec<u8> {
            let ints = bytes.as_chunks_mut::<4>().0.iter_mut().skip(place.offset as usize).step_by(step);
            let ints = ints.take(place.length as usize).map(|int| std::mem::replace(int, [UNTOUCHED; 4]));
            ints.collect::<Vec<_>>().into_flattened()
        };
        let blocks = self.places.iter().map(&mut take).collect();
        assert!(bytes == vec![UNTOUCHED; bytes.len()], "a collective wrote outside its blocks");
        blocks
    }
}
