//! The arguments of a collective.

use super::{Kind, Signature};
use crate::{Array, Buffer, Comm, Element, Error, Layout, Op, Result};

/// In elements of the array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Block {
    pub offset: i32,
    pub length: u32,
    /// Elements or objects.
    pub count: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Blocks<'a> {
    /// Equal blocks that follow this first one.
    Regular(Block),
    Listed(&'a [Block]),
}

/// What a rank sends, or where it receives.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub array: &'a dyn Array,
    pub layout: Option<&'a Layout>,
    pub element: Element,
    pub blocks: Blocks<'a>,
}

impl<'a> Side<'a> {
    #[inline(always)]
    pub fn block(&self, index: u32) -> Buffer<'a> {
        let (block, skipped) = match self.blocks {
            Blocks::Regular(first) => (first, index as isize),
            Blocks::Listed(blocks) => (blocks[index as usize], 0),
        };
        let Self { array, layout, element, .. } = *self;
        let bytes = (block.length as usize) << element.size_log2();
        let span = layout.map_or(bytes as isize, |layout| layout.span(bytes));
        let start = ((block.offset as isize) << element.size_log2()) + skipped * span;
        Buffer { array, layout, element, start, bytes, count: block.count }
    }

    fn has_blocks(&self, wanted: u32) -> bool {
        match self.blocks {
            Blocks::Regular(_) => true,
            Blocks::Listed(blocks) => blocks.len() == wanted as usize,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub comm: Comm,
    pub kind: Kind,
    pub root: i32,
    pub op: Option<Op>,
    pub send: Option<Side<'a>>,
    pub receive: Option<Side<'a>>,
    /// The two sides may share memory.
    pub aliased: bool,
    pub nonblocking: bool,
}

impl Call<'_> {
    pub fn without_data(comm: Comm, kind: Kind) -> Self {
        Self { comm, kind, root: 0, op: None, send: None, receive: None, aliased: false, nonblocking: false }
    }

    /// The numbers of blocks that the send and the receive side have.
    #[inline]
    pub(super) fn block_counts(&self, size: u32) -> (u32, u32) {
        let blocks = |for_each| if for_each { size } else { 1 };
        (blocks(self.kind.sends_to_each()), blocks(self.kind.receives_from_each()))
    }

    /// Checks the arguments, and returns the signature with the bytes of this rank's own block.
    #[inline(always)]
    pub(super) fn signature(&self, me: u32, size: u32) -> Result<(Signature, usize)> {
        let kind = self.kind;
        let root = if kind.has_root() { self.root as u32 } else { 0 };
        if root >= size {
            return Err(Error::NoSuchRank { rank: self.root, size }.into());
        }
        let (sends, receives) = match kind {
            Kind::Barrier | Kind::Finalize => (false, false),
            Kind::Bcast => (me == root, me != root),
            Kind::Gather | Kind::Gatherv | Kind::Reduce => (true, me == root),
            Kind::Scatter | Kind::Scatterv => (me == root, true),
            Kind::Exscan => (true, me != 0),
            _ => (true, true),
        };
        let (send_blocks, receive_blocks) = self.block_counts(size);
        let is_given =
            |side: &Option<Side<'_>>, blocks| side.as_ref().is_some_and(|side| side.has_blocks(blocks));
        if sends && !is_given(&self.send, send_blocks)
            || receives && !is_given(&self.receive, receive_blocks)
            || kind.reduces() != self.op.is_some()
        {
            return Err(Error::Invalid("arguments of a collective").into());
        }
        let own = match (&self.send, &self.receive) {
            (Some(side), _) if sends => Some(side.block(if send_blocks > 1 { me } else { 0 })),
            (_, Some(side)) if receives => Some(side.block(0)),
            _ => None,
        };
        let (element, count, bytes) =
            own.map_or((None, 0, 0), |own| (Some(own.element), own.count, own.bytes));
        Ok((Signature { kind, root, op: self.op, element, count }, bytes))
    }
}
