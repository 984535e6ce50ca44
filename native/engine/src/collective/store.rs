//! The places of one running collective: the caller's arrays, or copies that the engine holds.

use smallvec::SmallVec;

use super::schedule::{Area, Place};
use super::{Call, Side};
use crate::heap::Heap;
use crate::{Buffer, Bytes, Element, Error, PIECE_ALIGNMENT, Result};

/// Whose data a block holds, and what that rank said it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label {
    pub origin: u32,
    pub element: Option<Element>,
    pub count: u32,
}

impl Label {
    #[inline(always)]
    fn of(block: &Buffer<'_>, origin: u32) -> Self {
        Self { origin, element: Some(block.element), count: block.count }
    }
}

pub(super) struct Blob {
    pub bytes: Bytes<Heap>,
    pub label: Label,
}

impl Blob {
    fn empty(label: Label) -> Self {
        Self { bytes: Bytes::default(), label }
    }

    pub fn buffer(&self) -> Buffer<'_> {
        Buffer::whole(&self.bytes, self.label.element.unwrap_or(Element::Byte), self.label.count)
    }
}

/// The caller's arrays, during a call that has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Lent<'a> {
    pub send: Option<&'a Side<'a>>,
    pub receive: Option<&'a Side<'a>>,
}

#[derive(Default)]
pub(super) struct Store {
    me: u32,
    /// Where the input and the output are not the caller's arrays, they are in `blobs` from these on.
    first_input: Option<usize>,
    first_output: Option<usize>,
    /// Scratch blocks come first. An output's label says what is expected until something is put there.
    blobs: Vec<Blob>,
}

/// The bytes of one of `parts` nearly equal parts.
#[inline(always)]
fn cut<'a>(whole: Buffer<'a>, place: Place) -> Buffer<'a> {
    if place.parts == 1 {
        return whole;
    }
    let units = whole.bytes.div_ceil(PIECE_ALIGNMENT);
    let edge = |part: u32| whole.bytes.min(units * part as usize / place.parts as usize * PIECE_ALIGNMENT);
    let (start, end) = (edge(place.part), edge(place.part + 1));
    Buffer { start: whole.start + start as isize, bytes: end - start, ..whole }
}

impl Store {
    #[inline(always)]
    pub fn open(
        &mut self,
        call: &Call<'_>,
        me: u32,
        size: u32,
        scratch_blocks: u32,
        held: bool,
    ) -> Result<()> {
        self.me = me;
        // Reductions need plain runs of elements, also where they cut blocks into parts.
        let must_pack = |side: &&Side<'_>| held || call.kind.reduces() && side.layout.is_some();
        let input = call.send.as_ref().filter(|side| must_pack(side) || call.aliased);
        let output = call.receive.as_ref().filter(must_pack);
        if scratch_blocks > 0 || input.is_some() || output.is_some() {
            self.allocate(scratch_blocks, input, output, call, size)?;
        }
        Ok(())
    }

    fn allocate(
        &mut self,
        scratch: u32,
        input: Option<&Side<'_>>,
        output: Option<&Side<'_>>,
        call: &Call<'_>,
        size: u32,
    ) -> Result<()> {
        let (inputs, outputs) = call.block_counts(size);
        self.blobs
            .reserve_exact((scratch + input.map_or(0, |_| inputs) + output.map_or(0, |_| outputs)) as usize);
        self.blobs.resize_with(scratch as usize, || {
            Blob::empty(Label { origin: self.me, element: None, count: 0 })
        });
        if let Some(side) = input {
            self.first_input = Some(self.hold_copies(side, inputs)?);
        }
        if let Some(side) = output {
            self.first_output = Some(self.blobs.len());
            self.blobs.extend((0..outputs).map(|index| Blob::empty(Label::of(&side.block(index), self.me))));
        }
        Ok(())
    }

    #[inline(always)]
    fn blob_index(&self, place: Place) -> Option<usize> {
        let first = match place.area {
            Area::Nothing => None,
            Area::Input => self.first_input,
            Area::Output => self.first_output,
            Area::Scratch => Some(0),
        };
        Some(first? + place.block as usize)
    }

    pub fn outputs(&self) -> &[Blob] {
        self.first_output.map_or(&[], |first| &self.blobs[first..])
    }

    /// Copies the outputs that are not in the caller's array there.
    #[inline]
    pub fn deliver(&self, side: &Side<'_>) {
        for (index, blob) in (0..).zip(self.outputs()) {
            blob.buffer().copy_to(&side.block(index));
        }
    }

    /// What is at a place, or is expected there.
    #[inline(always)]
    pub fn get<'a>(&'a self, place: Place, lent: Lent<'a>) -> (Buffer<'a>, Label) {
        if let Some(index) = self.blob_index(place) {
            let blob = &self.blobs[index];
            return (cut(blob.buffer(), place), blob.label);
        }
        let side = match place.area {
            Area::Input => lent.send,
            Area::Output => lent.receive,
            Area::Nothing | Area::Scratch => None,
        };
        let Some(side) = side else {
            return (Buffer::EMPTY, Label { origin: self.me, element: None, count: 0 });
        };
        let whole = side.block(place.block);
        (cut(whole, place), Label::of(&whole, self.me))
    }

    /// Gives a place whose size is not fixed the size and label of what is about to be put there.
    #[inline(always)]
    pub fn make_room(&mut self, place: Place, label: Label, bytes: u64) -> Result<()> {
        self.blob_index(place).map_or(Ok(()), |index| self.resize(index, place, label, bytes))
    }

    /// Returns the index of the first.
    fn hold_copies(&mut self, side: &Side<'_>, blocks: u32) -> Result<usize> {
        let first = self.blobs.len();
        for block in (0..blocks).map(|index| side.block(index)) {
            self.blobs.push(Blob { bytes: block.snapshot(0)?, label: Label::of(&block, self.me) });
        }
        Ok(first)
    }

    fn resize(&mut self, index: usize, place: Place, label: Label, bytes: u64) -> Result<()> {
        let blob = &mut self.blobs[index];
        if place.parts == 1 {
            *blob = Blob { bytes: Bytes::allocate(bytes)?, label };
        } else if blob.bytes.len() == 0 {
            blob.bytes =
                Bytes::allocate(u64::from(label.count) * label.element.map_or(1, Element::size) as u64)?;
        }
        Ok(())
    }

    /// Adds a scratch block that the schedule did not ask for.
    pub fn extra_scratch(&mut self) -> Place {
        // Outputs run to the end of `blobs`, so the new block goes before them.
        let index = self.first_output.unwrap_or(self.blobs.len());
        self.blobs.insert(index, Blob::empty(Label { origin: self.me, element: None, count: 0 }));
        self.first_output = self.first_output.map(|first| first + 1);
        Place { area: Area::Scratch, block: index as u32, ..Place::NOTHING }
    }

    /// Lays the blocks end to end, each after its label and size.
    pub fn wrap(&mut self, from: &[Place], into: Place, lent: Lent<'_>) -> Result<()> {
        let total: usize = from.iter().map(|&place| ENTRY_BYTES + self.get(place, lent).0.bytes).sum();
        self.make_room(into, Label { origin: self.me, element: None, count: 0 }, total as u64)?;
        let (bundle, mut at) = (self.get(into, lent).0, 0);
        for &place in from {
            let (block, Label { origin, element, count }) = self.get(place, lent);
            let entry = [origin.into(), element.map_or(0, |it| it as u64), count.into(), block.bytes as u64];
            bundle.write(at, bytemuck::bytes_of(&entry));
            block.copy_to(&bundle.from(at + ENTRY_BYTES));
            at += ENTRY_BYTES + block.bytes;
        }
        Ok(())
    }

    /// The label, position and size of each block in a bundle, which must have exactly `blocks`.
    pub fn entries(&self, bundle: Place, blocks: usize) -> Result<SmallVec<[(Label, usize, usize); 8]>> {
        let (bundle, mut at) = (self.get(bundle, Lent::default()).0, 0);
        let mut entries = SmallVec::new();
        while bundle.bytes - at >= ENTRY_BYTES {
            let mut entry = [0_u64; 4];
            bundle.read(at, bytemuck::bytes_of_mut(&mut entry));
            at += ENTRY_BYTES;
            let label = Label {
                origin: entry[0] as u32,
                element: Element::from_code(entry[1] as u8),
                count: entry[2] as u32,
            };
            let bytes = (entry[3] as usize).min(bundle.bytes - at);
            entries.push((label, at, bytes));
            at += bytes;
        }
        if entries.len() == blocks {
            Ok(entries)
        } else {
            Err(Error::Invalid("bundle from another rank").into())
        }
    }
}

const ENTRY_BYTES: usize = size_of::<[u64; 4]>();
