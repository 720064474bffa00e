//! Accesses that take several loads or stores: odd sizes and poor alignment.

use smallvec::SmallVec;
use tdc_ir::{Access, Alignment, Base, Build, Data, NodeId, Nodes};
use tdc_tables::{Op, Ty};

use super::builder::{Builder, Stage};

/// One access, with its offset.
type Piece = (i64, Access);

impl Builder<'_> {
    /// Only an integer can be moved in pieces, so a poorly aligned float is loaded as one.
    pub(super) fn load_whole(&mut self, address: NodeId, access: Access) -> NodeId {
        let moved = self.movable(access);
        let value = self.push(Op::Load, moved.ty, &[address], Data::Memory(moved));
        self.reinterpret(value, access.ty)
    }

    pub(super) fn store_whole(&mut self, value: NodeId, address: NodeId, access: Access) {
        let moved = self.movable(access);
        let value = self.reinterpret(value, moved.ty);
        self.push(Op::Store, Ty::Void, &[value, address], Data::Memory(moved));
    }

    fn movable(&self, access: Access) -> Access {
        let is_whole =
            || access.space == 0 && self.cpu.can_access_float(access.ty, access.alignment.bytes());
        if access.ty.is_float() && !is_whole() {
            return Access { ty: access.ty.to_int(), ..access };
        }
        access
    }

    /// Stores at an address whose alignment is not stated.
    pub(super) fn store_anywhere(&mut self, value: NodeId, address: NodeId) {
        let alignment = match self.dag[address].data {
            Data::Slot(slot, offset) => {
                Alignment::of(self.objects.slots[slot].alignment.into()).at(offset.into())
            }
            _ => Alignment::of(1),
        };
        self.store_whole(value, address, Access::plain(self.ty(value), alignment));
    }

    /// A new place in the frame, and how to access a `ty` there.
    pub(super) fn room_for(&mut self, ty: Ty) -> (NodeId, Access) {
        let (address, alignment) = self.temporary(ty.bytes());
        (address, Access::plain(ty, alignment))
    }

    /// The same, with `value` in it.
    pub(super) fn in_memory(&mut self, value: NodeId) -> (NodeId, Access) {
        let (address, access) = self.room_for(self.ty(value));
        self.store_whole(value, address, access);
        (address, access)
    }

    /// The accesses that move `size` bytes from `start` on.
    pub(super) fn pieces(&self, start: u32, size: u32, access: Access) -> SmallVec<[Piece; 4]> {
        let (mut pieces, mut done) = (SmallVec::new(), 0);
        while done < size {
            let offset = i64::from(start + done);
            let mut bytes = 1 << (size - done).min(self.widest_access(access)).ilog2();
            while !self.cpu.can_access(bytes, access.alignment.at(offset).bytes())
                && !self.cpu.can_access_unaligned(bytes)
            {
                bytes /= 2;
            }
            pieces.push((offset, access.part(Ty::int(8 * bytes), offset)));
            done += bytes;
        }
        pieces
    }

    /// Whether the access needs one of the operations for words at any address.
    pub(super) fn is_unaligned(&self, access: Access) -> bool {
        self.stage == Stage::Legalise
            && access.ty == self.cpu.word
            && !self.cpu.can_access(access.ty.bytes(), access.alignment.bytes())
            && self.cpu.can_access_unaligned(access.ty.bytes())
    }

    /// One load into a register of type `ty`, or of the narrowest that will do.
    pub(super) fn load_piece(
        &mut self,
        address: NodeId,
        offset: i64,
        piece: Access,
        ty: Option<Ty>,
        extension: Op,
    ) -> NodeId {
        let ty = ty.unwrap_or_else(|| self.cpu.parts(piece.ty).0);
        if ty == piece.ty || self.stage == Stage::Expand {
            return self.load(address, offset, piece);
        }
        if piece.space != 0 {
            let address = self.with(Op::Add, address, offset);
            return self.load_from_space(address, piece, ty, extension);
        } else if self.is_part_of_unit(piece) {
            let address = self.with(Op::Add, address, offset);
            let value = self.load_from_unit(address, piece, ty);
            return self.extend_in_place(value, piece.ty.bits(), extension);
        }
        let preferred = match extension {
            Op::ZExt => Op::ZExtLoad,
            Op::SExt => Op::SExtLoad,
            _ => Op::Load,
        };
        // Extending a narrower register is better than loading with the wrong extension.
        let is_narrowest = self.cpu.parts(piece.ty).0 == ty;
        let available = [preferred, Op::ZExtLoad, Op::Load, Op::SExtLoad]
            .into_iter()
            .take(if is_narrowest { 4 } else { 1 })
            .find(|&op| self.cpu.is_legal(op, ty, piece.ty));
        let value = match available {
            Some(op) => {
                let address = self.with(Op::Add, address, offset);
                self.push(op, ty, &[address], Data::Memory(piece))
            }
            None if is_narrowest => {
                return self.fail(ty, format!("the target cannot load an `{}`", piece.ty));
            }
            None => {
                let narrow = self.load_piece(address, offset, piece, None, extension);
                self.resize(narrow, ty, extension)
            }
        };
        self.extend_in_place(value, piece.ty.bits(), extension)
    }

    /// Each access of a value in parts, in order of address: its part, its first bit there, and
    /// itself.
    fn pieces_of_parts(&self, access: Access) -> SmallVec<[(usize, i64, Piece); 4]> {
        let (total, (ty, count)) = (access.ty.bytes(), self.cpu.parts(access.ty));
        let (big_endian, mut all) = (self.cpu.tables.big_endian, SmallVec::new());
        for place in 0..count {
            let part = if big_endian { count - 1 - place } else { place };
            let below = part as u32 * ty.bytes();
            let size = (total - below).min(ty.bytes());
            let start = if big_endian { total - below - size } else { below };
            for (offset, piece) in self.pieces(start, size, access) {
                let before = offset as u32 - start;
                let low_byte = if big_endian { size - before - piece.ty.bytes() } else { before };
                all.push((part, i64::from(8 * low_byte), (offset, piece)));
            }
        }
        all
    }

    /// Programs often cast a less aligned pointer to a wide integer. That works as long as its
    /// words are not joined into an access that needs more alignment than each does.
    pub(super) fn trusted(&self, address: NodeId, access: Access) -> Access {
        let is_cast = self.cpu.parts(access.ty).1 > 1
            && matches!(self.dag.address(address).base, Base::Value(_));
        let needed = Alignment::of(self.cpu.alignment.into());
        Access {
            alignment: if is_cast { access.alignment.min(needed) } else { access.alignment },
            ..access
        }
    }

    /// Loads an integer, or a float that has no registers. The top part is extended as asked if
    /// that is free.
    pub(super) fn load_parts(&mut self, address: NodeId, access: Access, extension: Op) -> Nodes {
        let (ty, count) = self.cpu.parts(access.ty);
        let pieces = self.pieces_of_parts(access);
        // Where a part is a pair of registers, small pieces are cheaper to gather in each apart.
        let half = Ty::int(ty.bits() / 2);
        let is_in_halves = half == self.pointer
            && self.stage == Stage::Legalise
            && pieces.len() > 2
            && pieces.iter().all(|&(_, bit, (_, piece))| {
                bit % i64::from(half.bits()) + i64::from(piece.ty.bits()) <= half.bits().into()
            });
        if is_in_halves {
            let mut halves = Nodes::from_elem(self.int(half, 0), 2 * count);
            for &(part, bit, (offset, piece)) in &pieces {
                let value = self.load_piece(address, offset, piece, Some(half), Op::ZExt);
                let placed = self.with(Op::Shl, value, bit % i64::from(half.bits()));
                let own = 2 * part + usize::from(bit >= half.bits().into());
                halves[own] = self.binary(Op::Or, halves[own], placed);
            }
            return halves.chunks(2).map(|pair| self.join_halves(pair[0], pair[1], ty)).collect();
        }
        let mut parts = Nodes::from_elem(self.int(ty, 0), count);
        for &(part, bit, (offset, piece)) in &pieces {
            let extension = if pieces.len() == 1 { extension } else { Op::ZExt };
            let value = self.load_piece(address, offset, piece, Some(ty), extension);
            let placed = self.with(Op::Shl, value, bit);
            parts[part] = self.binary(Op::Or, parts[part], placed);
        }
        parts
    }

    fn join_halves(&mut self, low: NodeId, high: NodeId, ty: Ty) -> NodeId {
        let [low, high] = [low, high].map(|half| self.op(Op::ZExt, ty, &[half]));
        let raised = self.with(Op::Shl, high, i64::from(ty.bits() / 2));
        self.binary(Op::Or, raised, low)
    }

    pub(super) fn store_parts(&mut self, parts: &[NodeId], address: NodeId, access: Access) {
        for (part, bit, (offset, piece)) in self.pieces_of_parts(access) {
            let mut value = self.with(Op::Srl, parts[part], bit);
            if !self.cpu.is_legal(Op::Store, self.ty(value), piece.ty) {
                value = self.resize(value, self.cpu.parts(piece.ty).0, Op::AnyExt);
            }
            self.store(value, address, offset, piece);
        }
    }
}
