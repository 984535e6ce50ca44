//! Collectives, and the parts of those whose results are held.

use mpj_engine::collective::{Block, Blocking, Blocks, Call, Kind, Progress, Side, Surprises};
use mpj_engine::{AnyReady, Array, Buffer, Comm, Element, Error, Op, Request};

use smallvec::SmallVec;

use crate::arguments::{self, DIRECT, Data, NONBLOCKING, element, not_negative};
use crate::array::JavaArray;
use crate::entry::{Outcome, native_methods, process};
use crate::env::{Env, Ints, Longs, Object};
use crate::parts::Parts;
use crate::word::Word;

const ALIASED: i32 = 0x200;
const HELD: i32 = 0x400;

const FEW_BLOCKS: usize = 8;

type Table = SmallVec<[Block; FEW_BLOCKS]>;

/// One side of a call, as Java passes it. A type of 0 means that this rank does not use it.
#[derive(Clone, Copy)]
struct SideArguments {
    data: Object,
    type_code: i32,
    offset: i32,
    length: i32,
    blocks: Ints,
    layout: Ints,
}

impl SideArguments {
    #[inline(always)]
    fn is_plain(self) -> bool {
        self.type_code & DIRECT == 0 && self.blocks.is_null() && self.layout.is_null()
    }

    #[inline(always)]
    fn regular(self) -> Outcome<Blocks<'static>> {
        let length = not_negative(self.length)?;
        Ok(Blocks::Regular(Block { offset: self.offset, length, count: length }))
    }

    #[inline(always)]
    fn plain_side(self, env: Env, array: &mut Option<JavaArray>) -> Outcome<Option<Side<'_>>> {
        if self.type_code == 0 {
            return Ok(None);
        }
        let element = element(self.type_code)?;
        let array = array.insert(JavaArray::of_array(env, self.data, element));
        Ok(Some(Side { array, layout: None, element, blocks: self.regular()? }))
    }

    #[inline(always)]
    fn data(self, env: Env) -> Outcome<Option<Data>> {
        (self.type_code != 0).then(|| Data::new(env, self.data, self.type_code, self.layout)).transpose()
    }

    /// The table is filled in place, because moving it would take a good part of a short call.
    #[inline(always)]
    fn side<'a>(self, env: Env, data: &'a Option<Data>, table: &'a mut Table) -> Outcome<Option<Side<'a>>> {
        let Some(Data { array, element, layout }) = data else { return Ok(None) };
        let blocks =
            if self.blocks.is_null() { self.regular()? } else { read_table(env, self.blocks, table)? };
        Ok(Some(Side { array, layout: layout.as_deref(), element: *element, blocks }))
    }
}

#[inline(always)]
fn read_table(env: Env, blocks: Ints, table: &mut Table) -> Outcome<Blocks<'_>> {
    env.read_records(blocks, table);
    not_negative(table.iter().fold(0, |all, block| all | block.length | block.count).cast_signed())?;
    Ok(Blocks::Listed(table))
}

#[inline(always)]
fn describe<'a>(
    comm: i64,
    [kind, root, op]: [i32; 3],
    send: Option<Side<'a>>,
    receive: Option<Side<'a>>,
) -> Outcome<Call<'a>> {
    Ok(Call {
        comm: Comm(comm as u64),
        kind: Kind::from_code(kind as u8).ok_or_else(|| Box::new(Error::Invalid("kind of collective")))?,
        root,
        op: Op::from_code(op as u8),
        send,
        receive,
        aliased: kind & ALIASED != 0,
        nonblocking: kind & NONBLOCKING != 0,
    })
}

/// Gives a request if the results are held.
#[inline(always)]
fn run(comm: i64, codes: [i32; 3], send: Option<Side<'_>>, receive: Option<Side<'_>>) -> Outcome<i64> {
    let arguments = describe(comm, codes, send, receive)?;
    let mut call = process()?.enter();
    if codes[0] & HELD != 0 {
        return Ok(call.start_collective(&arguments)?.handle() as i64);
    }
    call.run(&mut Blocking::new(&arguments))?;
    Ok(0)
}

#[inline(never)]
fn run_on_any_data(
    env: Env,
    comm: i64,
    [kind, root, op]: [i32; 3],
    send: SideArguments,
    recv: SideArguments,
) -> Outcome<i64> {
    let (sent, received) = (send.data(env)?, recv.data(env)?);
    let overlap = sent
        .as_ref()
        .zip(received.as_ref())
        .is_some_and(|(sent, received)| sent.array.overlaps(&received.array));
    let (mut send_table, mut recv_table) = Default::default();
    let (send, recv) = (send.side(env, &sent, &mut send_table)?, recv.side(env, &received, &mut recv_table)?);
    run(comm, [if overlap { kind | ALIASED } else { kind }, root, op], send, recv)
}

#[cold]
fn report(env: Env, surprises: &Surprises, expected: i32, too_long: Longs) -> i32 {
    for &(block, request) in &surprises.too_long {
        env.write_long(too_long, block, request.handle() as i64);
    }
    let count = surprises.fewer.map_or(expected, u32::cast_signed);
    if surprises.too_long.is_empty() { count } else { !count }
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
        let send = SideArguments {
            data: send, type_code: send_type, offset: send_offset, length: send_length, blocks: send_blocks, layout: send_layout,
        };
        let recv = SideArguments {
            data: recv, type_code: recv_type, offset: recv_offset, length: recv_length, blocks: recv_blocks, layout: recv_layout,
        };
        if !send.is_plain() || !recv.is_plain() {
            return run_on_any_data(env, comm, [kind, root, op], send, recv);
        }
        let (mut sent, mut received) = (None, None);
        run(comm, [kind, root, op], send.plain_side(env, &mut sent)?, recv.plain_side(env, &mut received)?)
    }

    fn wordCollective(env, comm: i64, kind: i32, root: i32, op: i32, type_code: i32, bits: i64) -> i64 {
        let (element, blocks) = (element(type_code)?, Blocks::Regular(Block { offset: 0, length: 1, count: 1 }));
        let (sent, received) = (Word::new(bits), Word::new(bits));
        let side = |array| Some(Side { array, layout: None, element, blocks });
        run(comm, [kind & !HELD, root, op], side(&sent), side(&received))?;
        Ok(received.bits())
    }

    fn objectCollective(
        env, comm: i64, kind: i32, root: i32, op: i32, bytes: Object, used: i32, parts: Object,
        send_count: i32, send_table: Ints, recv_count: i32, room: i32, recv_table: Ints, too_long: Longs,
    ) -> i32 {
        let (array, element) = (JavaArray::of_array(env, bytes, Element::Object), Element::Object);
        let parts = (!parts.raw().is_null()).then(|| Box::new(Parts::new(env, parts)));
        let (source, length): (&dyn Array, _) = match &parts {
            Some(parts) => (&**parts, parts.length()),
            None => (&array, not_negative(used)?),
        };
        let side = |array, blocks| Some(Side { array, layout: None, element, blocks });
        let (mut sent, mut received) = Default::default();
        let send = match u32::try_from(send_count) {
            Ok(count) => side(source, Blocks::Regular(Block { offset: 0, length, count })),
            Err(_) if send_table.is_null() => None,
            Err(_) => side(source, read_table(env, send_table, &mut sent)?),
        };
        let receive = match u32::try_from(recv_count) {
            Ok(count) => side(&array, Blocks::Regular(Block { offset: used, length: not_negative(room)?, count })),
            Err(_) if recv_table.is_null() => None,
            Err(_) => side(&array, read_table(env, recv_table, &mut received)?),
        };
        let arguments = describe(comm, [kind, root, op], send, receive)?;
        let mut task = Blocking::of_objects(&arguments);
        process()?.enter().run(&mut task)?;
        let count = recv_count.max(0);
        Ok(task.surprises().map_or(count, |surprises| report(env, &surprises, count, too_long)))
    }

    fn barrier(env, comm: i64) -> () {
        let arguments = Call::without_data(Comm(comm as u64), Kind::Barrier);
        Ok(process()?.enter().run(&mut Blocking::new(&arguments))?)
    }

    fn finishCollective(
        env, request: i64, data: Object, type_code: i32, offset: i32, length: i32, blocks: Ints, layout: Ints,
    ) -> () {
        let request = arguments::request(request)?;
        let recv = SideArguments { data, type_code, offset, length, blocks, layout };
        let mut call = process()?.enter();
        let outcome = await_progress(&mut call, request, true).and_then(|_| {
            let (data, mut table) = (recv.data(env)?, Table::new());
            Ok(recv.side(env, &data, &mut table)?.map_or(Ok(()), |side| call.deliver(request, &side))?)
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
