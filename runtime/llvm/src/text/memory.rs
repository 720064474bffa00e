//! Instructions that allocate, address and access memory.

use smallvec::smallvec;
use tdc_ir::graph::ENTRY;
use tdc_ir::{
    Access, AccessKind, Alignment, Area, Build, Data, MAX_FRAME_BYTES, NodeId, Nodes, Op, Ordering,
    Result, Slot, Ty, Update,
};

use super::constant::{Indexing, binary};
use super::function::Reader;
use super::lexer::Token;
use super::types::Type;

impl Reader<'_, '_> {
    /// Reads a pointer, and gives its address space too.
    pub(super) fn address(&mut self) -> Result<(NodeId, u16)> {
        match self.read_type()? {
            ty @ Type::Pointer(space) => Ok((self.single(&ty)?, space)),
            _ => Err(self.fault("an address must be a pointer")),
        }
    }

    pub(super) fn element_address(&mut self) -> Result<NodeId> {
        let source = self.input.types.sized(&mut self.cursor)?;
        self.cursor.expect(",")?;
        let base = self.read_type()?;
        if base.address_space().is_none() {
            return Err(self.fault("an address must be a pointer"));
        }
        let mut address = self.single(&base)?;
        let (mut walk, mut offset) = (Indexing::new(&source), 0i64);
        while self.cursor.eat(",") && self.cursor.token != Token::Metadata {
            let index = self.operand()?;
            address = self.spread(address, self.build.ty(index));
            let known = self.uniform(index);
            let (stride, fixed) = walk.step(self.input, known).map_err(|why| self.fault(why))?;
            offset =
                offset.wrapping_add(known.unwrap_or(0).wrapping_mul(stride)).wrapping_add(fixed);
            if known.is_none() {
                let pointer = self.build.ty(address);
                let index = self.spread(index, pointer);
                let index = self.build.resize(index, pointer, Op::SExt);
                let scaled =
                    if stride == 1 { index } else { self.build.with(Op::Mul, index, stride) };
                address = self.build.apply(Op::Add, &[address, scaled]);
            }
        }
        // The constant goes last, where an addressing mode can take it.
        Ok(self.build.displaced(address, offset))
    }

    /// A scalar in as many lanes as `like` has.
    fn spread(&mut self, value: NodeId, like: Ty) -> NodeId {
        if like.is_vector() && !self.build.ty(value).is_vector() {
            return self.build.vector(smallvec![value; like.lanes()]);
        }
        value
    }

    /// The number that `value` is, in every lane that it has.
    fn uniform(&self, value: NodeId) -> Option<i64> {
        let dag = &self.build.dag;
        if dag[value].op != Op::Vector {
            return dag.lane_constant(value);
        }
        let mut lanes = dag.inputs(value).map(|lane| dag.constant(lane));
        let first = lanes.next()?;
        first.filter(|_| lanes.all(|lane| lane == first))
    }

    pub(super) fn alloca(&mut self) -> Result<NodeId> {
        let (layout, pointer) = (self.input.layout(), self.build.pointer);
        let ty = self.input.types.sized(&mut self.cursor)?;
        let mut alignment = layout.alignment(&ty);
        let mut count = self.build.int(pointer, 1);
        while self.cursor.eat(",") && self.cursor.token != Token::Metadata {
            if self.cursor.eat("align") {
                alignment = self.cursor.alignment()?;
            } else if let Some(space) = self.cursor.address_space()? {
                if space != 0 {
                    return Err(self.fault(format!("the stack is not in address space {space}")));
                }
            } else {
                count = self.scalar_operand()?;
            }
        }
        let Some(known) = self.build.dag.constant(count).filter(|_| self.build.block == ENTRY)
        else {
            let count = self.build.resize(count, pointer, Op::ZExt);
            let bytes = self.build.with(Op::Mul, count, layout.size(&ty) as i64);
            return Ok(self.build.node(Op::Alloca, pointer, &[bytes], Data::Int(alignment.into())));
        };
        let size =
            layout.size(&ty).saturating_mul(known as u64 & self.build.ty(count).mask()).max(1);
        if size > MAX_FRAME_BYTES {
            return Err(self
                .fault(format!("the function's objects are larger than {MAX_FRAME_BYTES} bytes")));
        }
        let array_size = if known == 1 { ty.array_size() } else { Some(size) };
        let slot = Slot {
            array_size: array_size.map(|size| size as u32),
            ..Slot::new(size as u32, alignment, Area::Local)
        };
        let slot = self.build.objects.slots.push(slot);
        Ok(self.build.node(Op::Frame, pointer, &[], Data::Slot(slot, 0)))
    }

    pub(super) fn next_argument(&mut self) -> Result<NodeId> {
        let (list, _) = self.address()?;
        self.cursor.expect(",")?;
        let ty = self.read_type()?;
        let alignment = Alignment::of(self.input.layout().alignment(&ty).into());
        let access = Access::plain(self.single_type(&ty)?, alignment);
        Ok(self.build.node(Op::VaArg, access.ty, &[list], Data::Memory(access)))
    }

    /// An exchange states two orderings, and gets one that covers both. The scope is always taken
    /// to be the whole system.
    pub(super) fn ordering(&mut self) -> Result<Ordering> {
        let mut stated = None;
        loop {
            let own = match self.cursor.text {
                "syncscope" => None,
                "unordered" | "monotonic" => Some(Ordering::Relaxed),
                name @ ("acquire" | "release" | "acq_rel" | "seq_cst") => Ordering::named(name),
                _ => return Ok(stated.unwrap_or(Ordering::Sequential)),
            };
            stated = stated.into_iter().chain(own).reduce(Ordering::join);
            self.cursor.skip_with_arguments()?;
        }
    }

    /// Reads what follows the operands of an access. The caller fills in its type.
    fn access(&mut self, default_alignment: u32, volatile: bool, space: u16) -> Result<Access> {
        let ordering = self.ordering()?;
        let is_stated = self.cursor.eat(",") && self.cursor.eat("align");
        let alignment = if is_stated { self.cursor.alignment()? } else { default_alignment };
        let kind = if volatile { AccessKind::Volatile } else { AccessKind::Plain };
        Ok(Access {
            ty: Ty::Void,
            alignment: Alignment::of(alignment.into()),
            kind,
            ordering,
            space,
        })
    }

    pub(super) fn load(&mut self) -> Result<Nodes> {
        let (atomic, volatile) = (self.cursor.eat("atomic"), self.cursor.eat("volatile"));
        let ty = self.read_type()?;
        self.cursor.expect(",")?;
        let (address, space) = self.address()?;
        let access = self.access(self.input.layout().alignment(&ty), atomic || volatile, space)?;
        let op = if atomic { Op::AtomicLoad } else { Op::Load };
        self.each_element(&ty, |build, ty, offset| {
            let address = build.displaced(address, offset);
            build.node(op, ty, &[address], Data::Memory(access.part(ty, offset)))
        })
    }

    pub(super) fn store(&mut self) -> Result<()> {
        let (atomic, volatile) = (self.cursor.eat("atomic"), self.cursor.eat("volatile"));
        let ty = self.read_type()?;
        let mut values = self.value(&ty)?.into_iter();
        self.cursor.expect(",")?;
        let (address, space) = self.address()?;
        let access = self.access(self.input.layout().alignment(&ty), atomic || volatile, space)?;
        let op = if atomic { Op::AtomicStore } else { Op::Store };
        self.each_element(&ty, |build, ty, offset| {
            let value = values.next().expect("a value has a node for each element");
            let address = build.displaced(address, offset);
            build.node(op, Ty::Void, &[value, address], Data::Memory(access.part(ty, offset)))
        })?;
        Ok(())
    }

    fn atomic_access(&mut self, value: NodeId, space: u16) -> Result<Access> {
        let ty = self.build.ty(value);
        Ok(Access { ty, ..self.access(ty.bytes(), true, space)? })
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Nodes> {
        self.cursor.eat("weak");
        self.cursor.eat("volatile");
        let (address, space) = self.address()?;
        let mut operands = [address; 3];
        for operand in &mut operands[1..] {
            self.cursor.expect(",")?;
            *operand = self.scalar_operand()?;
        }
        let access = self.atomic_access(operands[1], space)?;
        let old = self.build.node(Op::CmpXchg, access.ty, &operands, Data::Memory(access));
        Ok(smallvec![old, self.build.apply(Op::Eq, &[old, operands[1]])])
    }

    pub(super) fn atomic_update(&mut self) -> Result<NodeId> {
        self.cursor.eat("volatile");
        let name = self.cursor.advance();
        let update = update(name)
            .ok_or_else(|| self.fault(format!("`atomicrmw {name}` is not supported")))?;
        let (address, space) = self.address()?;
        self.cursor.expect(",")?;
        let value = self.operand()?;
        let access = self.atomic_access(value, space)?;
        let is_float = access.ty.lane().is_float();
        if update != Update::Exchange
            && (name.starts_with('f') != is_float || access.ty.is_vector() && !is_float)
        {
            return Err(self.fault("the types do not suit this instruction"));
        }
        Ok(self.build.node(
            Op::AtomicRmw,
            access.ty,
            &[address, value],
            Data::Update { access, update },
        ))
    }
}

fn update(name: &str) -> Option<Update> {
    Some(match name {
        "xchg" => Update::Exchange,
        "nand" => Update::Nand,
        "max" => Update::Apply(Op::SMax),
        "min" => Update::Apply(Op::SMin),
        "umax" => Update::Apply(Op::UMax),
        "umin" => Update::Apply(Op::UMin),
        "fmax" => Update::Apply(Op::FMaxNum),
        "fmin" => Update::Apply(Op::FMinNum),
        "fmaximum" => Update::Maximum,
        "fminimum" => Update::Minimum,
        "fmaximumnum" => Update::MaximumNum,
        "fminimumnum" => Update::MinimumNum,
        "uinc_wrap" => Update::IncrementWrap,
        "udec_wrap" => Update::DecrementWrap,
        "usub_cond" => Update::SubtractIfPossible,
        "usub_sat" => Update::Apply(Op::USubSat),
        "add" | "sub" | "and" | "or" | "xor" | "fadd" | "fsub" => Update::Apply(binary(name)?),
        _ => return None,
    })
}
