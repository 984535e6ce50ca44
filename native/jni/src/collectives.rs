//! Collectives, and the parts of those whose results are held.

use mpj_engine::collective::{Block, Blocking, Blocks, Call, Kind, Progress, Side};
use mpj_engine::{AnyReady, Buffer, Comm, Error, Op, Request};

use smallvec::SmallVec;

use crate::arguments::{self, Data, NONBLOCKING, not_negative};
use crate::entry::{Outcome, native_methods, process};
use crate::env::{Env, Ints, Object};

const ALIASED: i32 = 0x200;
const OPERANDS: i32 = 0x400;

type Table = SmallVec<[Block; 4]>;

/// What a [`Side`] borrows.
struct SideArguments {
    data: Data,
    first: Block,
    listed: Option<Table>,
}

impl SideArguments {
    /// Gives `None` for a side that this rank does not use.
    #[inline(always)]
    fn new(
        env: Env,
        data: Object,
        [type_code, offset, length]: [i32; 3],
        blocks: Ints,
        layout: Ints,
    ) -> Outcome<Option<Self>> {
        if type_code == 0 {
            return Ok(None);
        }
        let listed = if blocks.is_null() { None } else { Some(read_blocks(env, blocks)?) };
        let length = if listed.is_some() { 0 } else { not_negative(length)? };
        Ok(Some(Self {
            data: Data::new(env, data, type_code, layout)?,
            first: Block { offset, length, count: length },
            listed,
        }))
    }

    #[inline(always)]
    fn side(&self) -> Side<'_> {
        let blocks = self.listed.as_deref().map_or(Blocks::Regular(self.first), Blocks::Listed);
        Side {
            array: &self.data.array,
            layout: self.data.layout.as_deref(),
            element: self.data.element,
            blocks,
        }
    }
}

#[inline(never)]
fn read_blocks(env: Env, blocks: Ints) -> Outcome<Table> {
    let table: Table = env.read_records(blocks);
    if table.iter().any(|block| (block.length | block.count).cast_signed() < 0) {
        return Err(Error::Invalid("negative count").into());
    }
    Ok(table)
}

fn await_progress(call: &mut mpj_runtime::Call<'_>, request: Request, block: bool) -> Outcome<i32> {
    call.run_or_attempt(&mut AnyReady(&[Some(request)]), block)?;
    Ok(match call.progress(request)? {
        Progress::Pending => -1,
        Progress::Done => 0,
        Progress::NeedsOp(operands) => operands as i32,
    })
}

fn with_part<T>(request: i64, part: i32, work: impl FnOnce(Buffer<'_>) -> Outcome<T>) -> Outcome<T> {
    work(process()?.enter().part(arguments::request(request)?, part as usize)?)
}

native_methods! {
    fn collective(
        env, comm: i64, kind: i32, root: i32, op: i32,
        send: Object, send_type: i32, send_offset: i32, send_length: i32, send_blocks: Ints, send_layout: Ints,
        recv: Object, recv_type: i32, recv_offset: i32, recv_length: i32, recv_blocks: Ints, recv_layout: Ints,
    ) -> i64 {
        let send = SideArguments::new(env, send, [send_type, send_offset, send_length], send_blocks, send_layout)?;
        let recv = SideArguments::new(env, recv, [recv_type, recv_offset, recv_length], recv_blocks, recv_layout)?;
        let overlap = send.as_ref().zip(recv.as_ref()).is_some_and(|(send, recv)| send.data.array.overlaps(&recv.data.array));
        let arguments = Call {
            comm: Comm(comm as u64),
            kind: Kind::from_code(kind as u8).ok_or(Error::Invalid("kind of collective"))?,
            root,
            op: Op::from_code(op as u8),
            send: send.as_ref().map(SideArguments::side),
            receive: recv.as_ref().map(SideArguments::side),
            aliased: kind & ALIASED != 0 || overlap,
            nonblocking: kind & NONBLOCKING != 0,
        };
        if arguments.is_held() && kind & OPERANDS == 0 {
            return Ok(process()?.enter().start_collective(&arguments)?.handle() as i64);
        }
        process()?.enter().run(&mut Blocking::new(&arguments))?;
        Ok(0)
    }

    fn barrier(env, comm: i64) -> () {
        let arguments = Call::without_data(Comm(comm as u64), Kind::Barrier);
        Ok(process()?.enter().run(&mut Blocking::new(&arguments))?)
    }

    fn finishCollective(
        env, request: i64, data: Object, type_code: i32, offset: i32, length: i32, blocks: Ints, layout: Ints,
    ) -> () {
        let request = arguments::request(request)?;
        let recv = SideArguments::new(env, data, [type_code, offset, length], blocks, layout);
        let mut call = process()?.enter();
        let outcome = recv.and_then(|recv| {
            await_progress(&mut call, request, true)?;
            Ok(recv.map_or(Ok(()), |recv| call.deliver(request, &recv.side()))?)
        });
        call.release(request);
        outcome
    }

    fn advance(env, request: i64, block: bool) -> i32 {
        await_progress(&mut process()?.enter(), arguments::request(request)?, block)
    }

    fn partLength(env, request: i64, part: i32) -> i32 {
        with_part(request, part, |part| Ok((part.bytes >> part.element.size_log2()) as i32))
    }

    fn partCount(env, request: i64, part: i32) -> i32 {
        with_part(request, part, |part| Ok(part.count as i32))
    }

    fn take(env, request: i64, part: i32, data: Object, type_code: i32, offset: i32, layout: Ints) -> () {
        let data = Data::new(env, data, type_code, layout)?;
        with_part(request, part, |part| {
            part.copy_to(&Buffer { bytes: part.bytes, ..data.buffer(offset, 0, 0)? });
            Ok(())
        })
    }

    fn give(env, request: i64, data: Object, type_code: i32, offset: i32, length: i32, layout: Ints, block: bool) -> i32 {
        let (data, request) = (Data::new(env, data, type_code, layout)?, arguments::request(request)?);
        let mut call = process()?.enter();
        call.give(request, &data.buffer(offset, length, length)?)?;
        await_progress(&mut call, request, block)
    }
}
