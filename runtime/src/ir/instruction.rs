//! Instructions other than calls.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use tdc_tables::{Op, Ty};

use super::constant::{Indexing, binary, block_label, cast, effective_cast, flags};
use super::function::Reader;
use super::lexer::{Token, bare};
use super::{Type, limits};
use crate::dag::{Access, AccessKind, Alignment, Dag, Data, Exit, Node, NodeId, Nodes, Site};
use crate::error::Result;
use crate::graph::{BlockId, ENTRY};
use crate::objects::{Area, MAX_FRAME_BYTES, Slot, Table};

impl<'a> Reader<'_, 'a> {
    /// Reads an instruction, and gives its value if it has one.
    pub(super) fn instruction(&mut self) -> Result<Option<Nodes>> {
        let word = self.cursor.take(Token::Word, "an instruction")?;
        let disjoint = flags(&mut self.cursor)?;
        let scalar = match word {
            "load" => return self.load().map(Some),
            "store" => return self.store().map(|()| None),
            "br" | "ret" | "switch" | "indirectbr" | "unreachable" => {
                return self.terminator(word).map(|()| None);
            }
            "call" => return self.call(),
            "tail" | "notail" => return self.cursor.expect("call").and_then(|()| self.call()),
            "phi" => return self.phi().map(Some),
            "select" => return self.select().map(Some),
            "extractvalue" | "insertvalue" => return self.member(word == "insertvalue").map(Some),
            "cmpxchg" => return self.compare_exchange().map(Some),
            "freeze" => return self.freeze().map(Some),
            "fence" => {
                self.ordering()?;
                self.node(Op::Fence, Ty::Void, &[], Data::None);
                return Ok(None);
            }
            "getelementptr" => self.element_address()?,
            "icmp" | "fcmp" => {
                let (predicate, operands) = (self.cursor.advance(), self.pair()?);
                match comparison(word == "fcmp", predicate) {
                    Some(op) => self.op(op, &operands),
                    None if matches!(predicate, "true" | "false") => {
                        self.int(Ty::Int(1), (predicate == "true").into())
                    }
                    None => {
                        return Err(
                            self.fault(format!("`{predicate}` is not a predicate of `{word}`"))
                        );
                    }
                }
            }
            "alloca" => self.alloca()?,
            "atomicrmw" => self.atomic_update()?,
            "fneg" => {
                let value = self.typed_scalar()?;
                self.op(Op::FNeg, &[value])
            }
            "va_arg" => {
                let list = self.address()?;
                self.cursor.expect(",")?;
                let ty = self.read_type()?;
                let access = self.natural_access(&ty)?;
                self.node(Op::VaArg, access.ty, &[list], Data::Memory(access))
            }
            _ if let Some(op) = binary(word) => {
                let operands = self.pair()?;
                // As an addition it can become part of an address.
                self.op(if disjoint { Op::Add } else { op }, &operands)
            }
            _ if let Some(op) = cast(word) => {
                let value = self.typed_scalar()?;
                self.cursor.expect("to")?;
                let to = self.read_type().and_then(|ty| self.scalar_type(&ty))?;
                effective_cast(op, self.dag[value].ty, to)
                    .map_or(value, |op| self.node(op, to, &[value], Data::None))
            }
            _ => return Err(self.fault(format!("the instruction `{word}` is not supported"))),
        };
        Ok(Some(smallvec![scalar]))
    }

    fn pair(&mut self) -> Result<[NodeId; 2]> {
        let ty = self.read_type()?;
        let left = self.scalar(&ty)?;
        self.cursor.expect(",")?;
        Ok([left, self.scalar(&ty)?])
    }

    fn address(&mut self) -> Result<NodeId> {
        match self.read_type()? {
            Type::Pointer => self.scalar(&Type::Pointer),
            _ => Err(self.fault("an address must be a pointer")),
        }
    }

    fn condition(&mut self) -> Result<NodeId> {
        let condition = self.typed_scalar()?;
        if self.dag[condition].ty == Ty::Int(1) {
            Ok(condition)
        } else {
            Err(self.fault("a condition must be an `i1`"))
        }
    }

    fn phi(&mut self) -> Result<Nodes> {
        if self.block == ENTRY {
            return Err(self.fault("the entry block cannot have a phi"));
        }
        let (ty, first) = (self.read_type()?, self.dag.blocks[self.block].params.len());
        let params = self.params(&ty)?;
        while self.cursor.eat("[") {
            let value = self.value(&ty)?;
            self.cursor.expect(",")?;
            let (_, from) = self.block_name()?;
            self.cursor.expect("]")?;
            self.phi_inputs.extend(
                (first..).zip(value).map(|(index, value)| (self.block, from, index, value)),
            );
            self.cursor.eat(",");
        }
        Ok(params)
    }

    fn select(&mut self) -> Result<Nodes> {
        let condition = self.condition()?;
        let mut arm = || {
            self.cursor.expect(",")?;
            let ty = self.read_type()?;
            self.value(&ty)
        };
        let (yes, no) = (arm()?, arm()?);
        if yes.len() != no.len() {
            return Err(self.fault("the two values have different types"));
        }
        Ok(yes
            .into_iter()
            .zip(no)
            .map(|(yes, no)| self.op(Op::Select, &[condition, yes, no]))
            .collect())
    }

    fn freeze(&mut self) -> Result<Nodes> {
        let ty = self.read_type()?;
        let value = self.value(&ty)?;
        // Every use must see one value, which an undefined register does not promise.
        Ok(value
            .into_iter()
            .map(|part| self.node(Op::Freeze, self.dag[part].ty, &[part], Data::None))
            .collect())
    }

    fn member(&mut self, inserts: bool) -> Result<Nodes> {
        let whole_ty = self.read_type()?;
        let mut whole = self.value(&whole_ty)?;
        let mut new = None;
        if inserts {
            self.cursor.expect(",")?;
            let ty = self.read_type()?;
            new = Some((self.value(&ty)?, ty));
        }
        let (layout, mut ty, mut start) = (self.module.layout(), &whole_ty, 0);
        while self.cursor.eat(",") && self.cursor.token == Token::Int {
            let index = self.cursor.number()?;
            let (member, _) = layout
                .member(ty, index)
                .ok_or_else(|| self.fault("this index names no member of the type"))?;
            let earlier = (0..index.min(limits::AGGREGATE_ELEMENTS))
                .filter_map(|index| layout.member(ty, index));
            start += earlier.map(|(ty, _)| ty.elements() as usize).sum::<usize>();
            ty = member;
        }
        let part = whole.get_mut(start..start + ty.elements() as usize);
        match (part, new) {
            (Some(part), None) => return Ok(Nodes::from_slice(part)),
            (Some(part), Some((value, new_ty))) if new_ty == *ty => part.copy_from_slice(&value),
            _ => return Err(self.fault("the value does not have the member's type")),
        }
        Ok(whole)
    }

    fn element_address(&mut self) -> Result<NodeId> {
        let source = self.module.types.sized(&mut self.cursor)?;
        self.cursor.expect(",")?;
        let (mut address, mut walk, mut offset) = (self.address()?, Indexing::new(&source), 0i64);
        while self.cursor.eat(",") && self.cursor.token != Token::Metadata {
            let index = self.typed_scalar()?;
            let known = self.dag.constant(index);
            let (stride, fixed) = walk.step(self.module, known).map_err(|why| self.fault(why))?;
            offset =
                offset.wrapping_add(known.unwrap_or(0).wrapping_mul(stride)).wrapping_add(fixed);
            if known.is_none() {
                let index = self.resize(index, self.pointer, Op::SExt);
                let scaled = if stride == 1 { index } else { self.op_int(Op::Mul, index, stride) };
                address = self.op(Op::Add, &[address, scaled]);
            }
        }
        // The constant goes last, where an addressing mode can take it.
        Ok(if offset == 0 { address } else { self.op_int(Op::Add, address, offset) })
    }

    fn alloca(&mut self) -> Result<NodeId> {
        let ty = self.module.types.sized(&mut self.cursor)?;
        let (size, mut alignment) =
            (self.module.layout().size(&ty), self.module.layout().alignment(&ty));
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

    fn natural_access(&self, ty: &Type) -> Result<Access> {
        Ok(Access::plain(
            self.scalar_type(ty)?,
            Alignment::of(self.module.layout().alignment(ty).into()),
        ))
    }

    fn ordering(&mut self) -> Result<()> {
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

    fn load(&mut self) -> Result<Nodes> {
        let (atomic, volatile) = (self.cursor.eat("atomic"), self.cursor.eat("volatile"));
        let ty = self.read_type()?;
        self.cursor.expect(",")?;
        let address = self.address()?;
        let access = self.access(self.module.layout().alignment(&ty), atomic || volatile)?;
        let op = if atomic { Op::AtomicLoad } else { Op::Load };
        self.each_scalar(&ty, |dag, ty, offset| {
            let address = displaced(dag, address, offset);
            dag.nodes.push(Node::new(op, ty, &[address], Data::Memory(access.part(ty, offset))))
        })
    }

    fn store(&mut self) -> Result<()> {
        let (atomic, volatile) = (self.cursor.eat("atomic"), self.cursor.eat("volatile"));
        let ty = self.read_type()?;
        let mut values = self.value(&ty)?.into_iter();
        self.cursor.expect(",")?;
        let address = self.address()?;
        let access = self.access(self.module.layout().alignment(&ty), atomic || volatile)?;
        let op = if atomic { Op::AtomicStore } else { Op::Store };
        let stores = self.each_scalar(&ty, |dag, ty, offset| {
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

    fn compare_exchange(&mut self) -> Result<Nodes> {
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

    fn atomic_update(&mut self) -> Result<NodeId> {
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

    fn block_name(&mut self) -> Result<(&'a str, BlockId)> {
        let name = bare(self.cursor.take(Token::Local, "a block")?);
        Ok((name, self.block_named(Some(name))?))
    }

    fn label(&mut self) -> Result<BlockId> {
        self.cursor.expect("label")?;
        Ok(self.block_name()?.1)
    }

    /// Adds an edge from the current block, and gives its index.
    fn exit(&mut self, to: BlockId) -> u32 {
        let edges = &mut self.dag.blocks[self.block].edges;
        edges.push(Exit::new(to, &[]));
        edges.len() as u32 - 1
    }

    fn terminator(&mut self, word: &str) -> Result<()> {
        let (op, operand, data) = match word {
            "br" if self.cursor.text == "label" => {
                self.label().map(|to| self.exit(to))?;
                (Op::Jump, None, Data::None)
            }
            "br" => {
                let condition = self.condition()?;
                for _ in 0..2 {
                    self.cursor.expect(",")?;
                    self.label().map(|to| self.exit(to))?;
                }
                (Op::Branch, Some(condition), Data::None)
            }
            "ret" => {
                let ty = self.read_type()?;
                if ty != self.result {
                    return Err(self.fault("this is not the type that the function returns"));
                }
                let values = if ty == Type::Void { Nodes::new() } else { self.value(&ty)? };
                self.dag.sites.push(Site { values, ..Site::default() });
                (Op::Return, None, Data::Index(self.dag.sites.len() as u32 - 1))
            }
            "switch" => {
                (Op::Switch, Some(self.switch()?), Data::Index(self.dag.switches.len() as u32 - 1))
            }
            "indirectbr" => {
                let (address, mut labels) = (self.address()?, Vec::new());
                self.cursor.expect(",")?;
                self.cursor.expect("[")?;
                while !self.cursor.eat("]") {
                    self.cursor.expect("label")?;
                    let (name, to) = self.block_name()?;
                    let label = block_label(self.id, name);
                    if !labels.contains(&label) {
                        labels.push(label);
                        self.exit(to);
                    }
                    self.cursor.eat(",");
                }
                (
                    Op::JumpIndirect,
                    Some(address),
                    Data::Index(self.objects.table(Table::Labels(labels))),
                )
            }
            _ => (Op::Unreachable, None, Data::None),
        };
        self.node(op, Ty::Void, operand.as_slice(), data);
        Ok(())
    }

    fn switch(&mut self) -> Result<NodeId> {
        let value = self.typed_scalar()?;
        self.cursor.expect(",")?;
        let (default, mut cases) = (self.label()?, Vec::new());
        let mut edges = FxHashMap::from_iter([(default, self.exit(default))]);
        self.cursor.expect("[")?;
        while !self.cursor.eat("]") {
            let case = self.typed_scalar()?;
            let case = self.dag.constant(case).filter(|_| self.dag[case].ty == self.dag[value].ty);
            let case = case.ok_or_else(|| {
                self.cursor
                    .fault("a case must be a number of the value's type that fits in 64 bits")
            })?;
            self.cursor.expect(",")?;
            let to = self.label()?;
            cases.push((case, *edges.entry(to).or_insert_with(|| self.exit(to))));
        }
        cases.sort_unstable();
        if cases.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(self.fault("this switch has two cases for one value"));
        }
        self.dag.switches.push(cases);
        Ok(value)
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

fn comparison(float: bool, predicate: &str) -> Option<Op> {
    use Op::*;
    Some(match (float, predicate) {
        (false, "eq") => Eq,
        (false, "ne") => Ne,
        (false, "slt") => Lt,
        (false, "sle") => Le,
        (false, "sgt") => Gt,
        (false, "sge") => Ge,
        (false, "ult") => Ult,
        (false, "ule") => Ule,
        (false, "ugt") => Ugt,
        (false, "uge") => Uge,
        (false, _) => return None,
        (true, _) => {
            *Op::ALL.iter().find(|op| op.name().strip_prefix("setf") == Some(predicate))?
        }
    })
}
