//! Instructions that allocate, address and access memory.

use super::Type;
use super::constant::{Indexing, binary};
use super::function::Reader;
use super::lexer::Token;
use super::types::Packing;
use crate::dag::{Access, AccessKind, Alignment, Dag, Data, Node, NodeId, Nodes};
use crate::error::Result;
use crate::graph::ENTRY;
use crate::objects::{Area, MAX_FRAME_BYTES, Slot};
use smallvec::smallvec;
use tdc_tables::{Op, Ty};

impl Reader<'_, '_> {
    pub(super) fn element_address(&mut self) -> Result<Nodes> {
        let source = self.module.types.sized(&mut self.cursor)?;
        self.cursor.expect(",")?;
        let base = self.read_type()?;
        if *base.vector().map_or(&base, |vector| vector.0) != Type::Pointer {
            return Err(self.fault("an address must be a pointer"));
        }
        let mut addresses = self.value(&base)?;
        let mut walk = Indexing::new(&source);
        let mut offset = 0i64;
        while self.cursor.eat(",") && self.cursor.token != Token::Metadata {
            let indices = self.typed_lanes()?;
            addresses.resize(addresses.len().max(indices.len()), addresses[0]);
            let known = self.dag.constant(indices[0]).filter(|&first| {
                indices[1..].iter().all(|&other| self.dag.constant(other) == Some(first))
            });
            let (stride, fixed) = walk.step(self.module, known).map_err(|why| self.fault(why))?;
            offset =
                offset.wrapping_add(known.unwrap_or(0).wrapping_mul(stride)).wrapping_add(fixed);
            for (address, &index) in
                addresses.iter_mut().zip(indices.iter().cycle()).filter(|_| known.is_none())
            {
                let index = self.resize(index, self.pointer, Op::SExt);
                let scaled = if stride == 1 { index } else { self.op_int(Op::Mul, index, stride) };
                *address = self.op(Op::Add, &[*address, scaled]);
            }
        }
        // The constant goes last, where an addressing mode can take it.
        addresses
            .iter_mut()
            .for_each(|address| *address = displaced(&mut self.dag, *address, offset));
        Ok(addresses)
    }

    pub(super) fn alloca(&mut self) -> Result<NodeId> {
        let ty = self.module.types.sized(&mut self.cursor)?;
        let size = self.module.layout().size(&ty);
        let mut alignment = self.module.layout().alignment(&ty);
        let mut count = self.int(self.pointer, 1);
        while self.cursor.eat(",") && self.cursor.token != Token::Metadata {
            if self.cursor.eat("align") {
                alignment = self.cursor.alignment()?;
            } else if self.cursor.text == "addrspace" {
                self.cursor.skip_with_arguments()?;
            } else {
                count = self.typed_scalar()?;
            }
        }
        self.note_object(&ty, self.dag.constant(count) != Some(1));
        let Some(known) = self.dag.constant(count).filter(|_| self.block == ENTRY) else {
            let count = self.resize(count, self.pointer, Op::ZExt);
            let bytes = self.op_int(Op::Mul, count, size as i64);
            return Ok(self.node(Op::Alloca, self.pointer, &[bytes], Data::Int(alignment.into())));
        };
        self.local_object(
            size.saturating_mul(known as u64 & self.dag[count].ty.mask()).max(1),
            alignment,
        )
    }

    pub(super) fn local_object(&mut self, size: u64, alignment: u32) -> Result<NodeId> {
        let too_large = |this: &Self| {
            this.fault(format!("the function's objects are larger than {MAX_FRAME_BYTES} bytes"))
        };
        let stack_alignment = self.cpu.tables.frame.alignment;
        let new_slot = |this: &mut Self, size, alignment| {
            let slot = this.objects.slots.push(Slot { size, alignment, area: Area::Local });
            (slot, this.node(Op::Frame, this.pointer, &[], Data::Slot(slot, 0)))
        };
        if size > MAX_FRAME_BYTES {
            return Err(too_large(self));
        } else if alignment <= stack_alignment {
            return Ok(new_slot(self, size as u32, alignment).1);
        }
        // Such objects share a slot with room to spare, so that the stack need not be realigned.
        let spare = alignment - stack_alignment;
        let known = self.aligned_areas.iter().find(|area| area.0 == alignment).copied();
        let (_, slot, base) = known.unwrap_or_else(|| {
            let (slot, start) = new_slot(self, spare, stack_alignment);
            let end = self.op_int(Op::Add, start, spare.into());
            let area = (alignment, slot, self.op_int(Op::And, end, -i64::from(alignment)));
            self.aligned_areas.push(area);
            area
        });
        let offset = self.objects.slots[slot].size - spare;
        let total = u64::from(offset + spare) + size.next_multiple_of(alignment.into());
        self.objects.slots[slot].size = Some(total as u32)
            .filter(|_| total <= MAX_FRAME_BYTES)
            .ok_or_else(|| too_large(self))?;
        Ok(self.op_int(Op::Add, base, offset.into()))
    }

    pub(super) fn natural_access(&self, ty: &Type) -> Result<Access> {
        Ok(Access::plain(
            self.scalar_type(ty)?,
            Alignment::of(self.module.layout().alignment(ty).into()),
        ))
    }

    pub(super) fn ordering(&mut self) -> Result<()> {
        while matches!(
            self.cursor.text,
            "syncscope" | "unordered" | "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst"
        ) {
            self.cursor.skip_with_arguments()?;
        }
        Ok(())
    }

    /// Reads what follows the operands of an access. The caller fills in its type.
    fn access(&mut self, default_alignment: u32, volatile: bool) -> Result<Access> {
        self.ordering()?;
        let alignment = if self.cursor.eat(",") && self.cursor.eat("align") {
            self.cursor.alignment()?
        } else {
            default_alignment
        };
        let kind = if volatile { AccessKind::Volatile } else { AccessKind::Plain };
        Ok(Access { ty: Ty::Void, alignment: Alignment::of(alignment.into()), kind })
    }

    pub(super) fn load(&mut self) -> Result<Nodes> {
        let (atomic, volatile) = (self.cursor.eat("atomic"), self.cursor.eat("volatile"));
        let ty = self.read_type()?;
        self.cursor.expect(",")?;
        let address = self.address()?;
        let access = self.access(self.module.layout().alignment(&ty), atomic || volatile)?;
        let op = if atomic { Op::AtomicLoad } else { Op::Load };
        let loads = self.each_scalar(&ty, Packing::InMemory, |dag, ty, offset| {
            let address = displaced(dag, address, offset);
            dag.nodes.push(Node::new(op, ty, &[address], Data::Memory(access.part(ty, offset))))
        })?;
        self.unpack(&ty, Packing::InMemory, loads)
    }

    pub(super) fn store(&mut self) -> Result<()> {
        let (atomic, volatile) = (self.cursor.eat("atomic"), self.cursor.eat("volatile"));
        let ty = self.read_type()?;
        let value = self.value(&ty)?;
        let mut values = self.pack(&ty, Packing::InMemory, value)?.into_iter();
        self.cursor.expect(",")?;
        let address = self.address()?;
        let access = self.access(self.module.layout().alignment(&ty), atomic || volatile)?;
        let op = if atomic { Op::AtomicStore } else { Op::Store };
        let stores = self.each_scalar(&ty, Packing::InMemory, |dag, ty, offset| {
            let operands = [
                values.next().expect("a value has a node for each scalar"),
                displaced(dag, address, offset),
            ];
            dag.nodes.push(Node::new(
                op,
                Ty::Void,
                &operands,
                Data::Memory(access.part(ty, offset)),
            ))
        });
        stores.map(drop)
    }

    fn atomic_access(&mut self, value: NodeId) -> Result<Access> {
        let ty = self.dag[value].ty;
        Ok(Access { ty, ..self.access(ty.bytes(), true)? })
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Nodes> {
        self.cursor.eat("weak");
        self.cursor.eat("volatile");
        let mut operands = [self.address()?; 3];
        for operand in &mut operands[1..] {
            self.cursor.expect(",")?;
            *operand = self.typed_scalar()?;
        }
        let access = self.atomic_access(operands[1])?;
        let old = self.node(Op::CmpXchg, access.ty, &operands, Data::Memory(access));
        Ok(smallvec![old, self.op(Op::Eq, &[old, operands[1]])])
    }

    pub(super) fn atomic_update(&mut self) -> Result<NodeId> {
        self.cursor.eat("volatile");
        let name = self.cursor.advance();
        let op = match name {
            "xchg" => Op::Nop,
            "nand" => Op::And,
            "max" => Op::SMax,
            "min" => Op::SMin,
            "umax" => Op::UMax,
            "umin" => Op::UMin,
            "fmax" => Op::FMaxNum,
            "fmin" => Op::FMinNum,
            "usub_sat" => Op::USubSat,
            _ => binary(name)
                .ok_or_else(|| self.fault(format!("`atomicrmw {name}` is not supported")))?,
        };
        let address = self.address()?;
        self.cursor.expect(",")?;
        let value = self.typed_scalar()?;
        if op != Op::Nop {
            // Unused, but it is checked for its types.
            self.op(op, &[value, value]);
        }
        let access = self.atomic_access(value)?;
        Ok(self.node(
            Op::AtomicRmw,
            access.ty,
            &[address, value],
            Data::Update { access, op, inverted: name == "nand" },
        ))
    }
}

fn displaced(dag: &mut Dag, address: NodeId, offset: i64) -> NodeId {
    if offset == 0 {
        return address;
    }
    let ty = dag[address].ty;
    let offset = dag.push_constant(ty, offset);
    dag.nodes.push(Node::new(Op::Add, ty, &[address, offset], Data::None))
}
