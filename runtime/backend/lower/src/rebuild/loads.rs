//! Merges the loads of an integer that the program puts together from its bytes.
//!
//! The wide load is made where the integer is complete. That is right if no effect lies between
//! there and the first of the narrow ones, which then have no users and are dropped.

use smallvec::SmallVec;
use tdc_ir::{Access, AccessKind, Address, Build, NodeId};
use tdc_tables::{Op, Ty};

use super::Rebuild;

/// Bounds the work for each `or`: the depth of its tree, and how far back its loads may be.
const MAX_DEPTH: u32 = 10;
const MAX_DISTANCE: u32 = 64;

struct Piece {
    load: NodeId,
    address: Address,
    access: Access,
    /// Its lowest bit in the integer.
    shift: u32,
}

type Pieces = SmallVec<[Piece; 8]>;

impl Rebuild<'_> {
    /// The value of the old `or` or `add` at `root`, if one load can give it.
    pub(super) fn merged_loads(&mut self, root: NodeId) -> Option<NodeId> {
        let (old, cpu, ty) = (self.old, self.new.cpu, self.old.ty(root));
        let (Ty::Int(bits @ 16..=64), mut pieces) = (ty, Pieces::new()) else { return None };
        for &term in old.operands(root) {
            self.gather(term, 0..bits.into(), MAX_DEPTH, &mut pieces)?;
        }
        pieces.sort_unstable_by_key(|piece| piece.address.offset);
        let (first, mut size) = (&pieces[0], 0);
        for piece in &pieces {
            let offset = first.address.offset.checked_add(size.into())?;
            (piece.address == Address { offset, ..first.address }).then_some(())?;
            size += piece.access.ty.bytes();
        }
        let lowest = pieces.iter().map(|piece| piece.shift).min()?;
        let is_in_order = |big_endian: bool| {
            pieces.iter().all(|piece| {
                let before = piece.address.offset.abs_diff(first.address.offset) as u32;
                let after = size - before - piece.access.ty.bytes();
                piece.shift == lowest + 8 * if big_endian { after } else { before }
            })
        };
        let whole = Ty::int(8 * size);
        let (word, is_swapped) = (cpu.parts(whole).0, !is_in_order(cpu.tables.big_endian));
        // Swapping two bytes takes as long as loading them one by one.
        let can_swap = || {
            size >= 4
                && pieces.len() == size as usize
                && is_in_order(!cpu.tables.big_endian)
                && cpu.is_legal(Op::Bswap, word, word)
        };
        let start = pieces.iter().map(|piece| piece.load.as_u32()).min()?;
        if !size.is_power_of_two()
            || !cpu.can_access(size.min(word.bytes()), first.access.alignment.bytes())
            || is_swapped && !can_swap()
            || root.as_u32().checked_sub(start)? > MAX_DISTANCE
            || (start..root.as_u32()).any(|id| old[NodeId::from_u32(id)].has_effect())
        {
            return None;
        }
        let address = self.single(old.operands(first.load)[0]);
        let mut value = self.new.load_whole(address, Access { ty: whole, ..first.access });
        if is_swapped {
            value = self.new.unary(Op::Bswap, value);
        }
        let value = self.new.resize(value, ty, Op::ZExt);
        Some(self.new.with(Op::Shl, value, lowest.into()))
    }

    /// `None` unless `id` is made of loads alone. It has the `bits` of the integer from their start
    /// on, and no load may reach beyond their end.
    fn gather(
        &self,
        id: NodeId,
        bits: std::ops::Range<u32>,
        depth: u32,
        pieces: &mut Pieces,
    ) -> Option<()> {
        let (old, node, depth) = (self.old, &self.old[id], depth.checked_sub(1)?);
        let is_local = old.blocks[self.block].range.contains(&(id.as_u32() as usize));
        if self.uses[id] != 1 || node.floating || !is_local || pieces.len() == pieces.inline_size()
        {
            return None;
        }
        let bits = bits.start..bits.end.min(bits.start + node.ty.bits());
        match (node.op, node.args()) {
            (Op::Or | Op::Add, &[left, right]) => {
                self.gather(left, bits.clone(), depth, pieces)?;
                self.gather(right, bits, depth, pieces)
            }
            (Op::ZExt, &[inner]) => self.gather(inner, bits, depth, pieces),
            (Op::Shl, &[inner, amount]) => {
                let amount = u8::try_from(old.constant(amount)?).ok()?;
                self.gather(inner, bits.start + u32::from(amount)..bits.end, depth, pieces)
            }
            (Op::Load, &[address]) => {
                let access = node.access()?;
                let is_plain = access.kind == AccessKind::Plain && access.space == 0;
                let fits = bits.len() as u32 == 8 * access.ty.bytes() && node.ty == access.ty;
                let piece =
                    Piece { load: id, address: old.address(address), access, shift: bits.start };
                (is_plain && fits).then(|| pieces.push(piece))
            }
            _ => None,
        }
    }
}
