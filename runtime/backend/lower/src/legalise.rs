//! The second rebuild: every value becomes one or more values of legal types.
//!
//! An integer is widened to the next legal type, or split into words, lowest first. The bits of the
//! top part beyond its width are unspecified until an operation needs them, except that an `i1` is
//! always 0 or 1. A float without registers is treated as the integer with its bits.

use smallvec::smallvec;
use tdc_ir::{Access, AccessKind, Build, Dag, Data, Manner, Node, NodeId, Nodes};
use tdc_tables::{Op, Shape, Ty};

use super::Context;
use super::builder::{Builder, Stage};
use super::rebuild::Rebuild;
use super::vectors::is_lowered;
use tdc_cpu::failure::Result;
use tdc_cpu::objects::Objects;
use tdc_cpu::questions;

pub fn legalise(dag: &mut Dag, objects: &mut Objects, context: Context) -> Result<()> {
    let (slots, aligned) =
        (objects.slots.len(), objects.needs.alignment.max(objects.entry_alignment(context.cpu)));
    let mut legal = legalise_once(dag, objects, context)?;
    // Only now are all the calls known, and so how aligned the stack must be. It is rare to find
    // that it is not.
    let needs = &mut objects.needs;
    if needs.makes_calls || needs.dynamic_stack {
        needs.alignment = needs.alignment.max(context.cpu.frame.alignment);
    }
    if needs.alignment > aligned {
        objects.slots = objects.slots.values().take(slots).copied().collect();
        legal = legalise_once(dag, objects, context)?;
    }
    *dag = legal;
    Ok(())
}

fn legalise_once(dag: &Dag, objects: &mut Objects, context: Context) -> Result<Dag> {
    let realigns = objects.needs.alignment > objects.entry_alignment(context.cpu)
        && !objects.attributes.is_naked;
    let mut rebuild = Rebuild::new(dag, objects, context, Stage::Legalise);
    rebuild.count_votes();
    let arguments = rebuild.new.expand_entry(&mut rebuild.entry);
    if realigns {
        let top = rebuild.new.stack_pointer();
        rebuild.new.set_stack_pointer(top);
    }
    rebuild.copy_blocks(&arguments)?;
    Ok(rebuild.new.dag)
}

impl Rebuild<'_> {
    /// Asks the users of each narrow load and parameter how they would like it extended.
    fn count_votes(&mut self) {
        use Op::*;
        self.votes.resize(self.old.nodes.len());
        for (id, node) in
            self.old.nodes.iter().filter(|&(id, node)| self.uses[id] > 0 || node.has_effect())
        {
            let vote = match node.op {
                Store | Trunc | AnyExt | Add | Sub | Mul | Shl => continue,
                And if self.old.constant(node.args()[1]).is_some_and(|mask| mask >= 0) => continue,
                SExt | Sra | Lt | Le | Gt | Ge => 2,
                Eq | Ne => -1,
                _ => -2,
            };
            for input in
                self.old.inputs(id).filter(|&input| matches!(self.old[input].op, Load | Param))
            {
                *self.votes[input].get_or_insert(0) += vote;
            }
        }
        // A parameter is worth extending only if that is free for its arguments.
        let edges = self.graph.order.iter().flat_map(|&block| &self.old.blocks[block].edges);
        for (&argument, &param) in
            edges.flat_map(|edge| edge.args.iter().zip(&self.old.blocks[edge.to].params))
        {
            match self.old[argument].op {
                Load | Param if self.is_zero_extended(param) => {
                    *self.votes[argument].get_or_insert(0) -= 1
                }
                Load | Param | Const | ZExt | And => {}
                _ => self.votes[param] = None,
            }
        }
    }

    /// Whether the spare bits of an old parameter are kept 0.
    pub(super) fn is_zero_extended(&self, param: NodeId) -> bool {
        let ty = self.old[param].ty;
        self.votes[param].is_some_and(|votes| votes < 0)
            && ty.is_int()
            && ty.bits() < self.new.cpu.parts(ty).0.bits()
    }

    pub(super) fn legalise_node(&mut self, id: NodeId) -> Nodes {
        let (node, cpu) = (self.old[id], self.new.cpu);
        let from = node.args().first().map_or(node.ty, |&first| self.old[first].ty);
        let is_legal = |ty: Ty| ty == Ty::Void || cpu.holds(ty);
        let is_whole = |access: Access| {
            is_legal(access.ty)
                && access.space == 0
                && cpu.can_access(access.ty.bytes(), access.alignment.bytes())
        };
        match (node.op, node.data, node.args()) {
            (Op::Call, _, &[callee]) => {
                let site = &self.old.sites[node.index()];
                let callee = self.single(callee);
                let site = site.with_values(self.all_parts(&site.values));
                if let Manner::Unwinds(_) = site.manner {
                    self.new.landing = Some(self.exit(&self.old.blocks[self.block].edges[0]));
                }
                self.new.call(callee, site)
            }
            (Op::Assembly, ..) => {
                let site = &self.old.sites[node.index()];
                let site = site.with_values(self.all_parts(&site.values));
                self.new.push_with_results(Op::Assembly, &[], site)
            }
            (Op::VaStart, _, &[list]) => {
                let list = self.single(list);
                self.new.start_arguments(list, &self.entry.unnamed);
                Nodes::new()
            }
            (Op::FloatConst, Data::Int(bits), _) if cpu.holds(node.ty) => {
                smallvec![self.new.float_constant(node.ty, bits)]
            }
            (Op::Const | Op::FloatConst, Data::Int(value), _) => {
                let (ty, count) = cpu.parts(node.ty);
                let value = if node.ty == Ty::Int(1) { value & 1 } else { value };
                (0..count as u32)
                    .map(|part| self.new.int(ty, value >> (part * ty.bits()).min(63)))
                    .collect()
            }
            (Op::Undef, ..) => {
                let (ty, count) = cpu.parts(node.ty);
                // Not every content of a register is a value of a type that is kept extended.
                let part = match cpu.cheaper_extension(ty) {
                    Op::SExt => self.new.zero(ty),
                    _ => self.new.push(Op::Undef, ty, &[], Data::None),
                };
                smallvec![part; count]
            }
            (Op::Load, Data::Memory(access), &[address]) if !is_whole(access) => {
                let extension = self.votes[id]
                    .map_or(Op::AnyExt, |votes| if votes > 0 { Op::SExt } else { Op::ZExt });
                let address = self.single(address);
                let parts =
                    self.new.load_parts(address, self.new.trusted(address, access), extension);
                self.new.normalise(parts, node.ty)
            }
            (Op::Store, Data::Memory(access), &[value, address]) if !is_whole(access) => {
                let extension = if access.ty.bits() % 8 == 0 { Op::AnyExt } else { Op::ZExt };
                let (parts, address) = (self.extended(value, extension), self.single(address));
                self.new.store_parts(&parts, address, self.new.trusted(address, access));
                Nodes::new()
            }
            (Op::AtomicLoad | Op::AtomicStore | Op::CmpXchg, data, args) => {
                let mut operands = self.all_parts(args);
                if node.op == Op::CmpXchg {
                    operands[1] = self.extended(args[1], Op::ZExt)[0];
                }
                smallvec![self.new.push(
                    node.op,
                    if node.ty == Ty::Void { Ty::Void } else { cpu.parts(node.ty).0 },
                    &operands,
                    data
                )]
            }
            (Op::WriteReg, Data::Reg(reg), &[value]) if reg == cpu.frame.stack_pointer => {
                let value = self.single(value);
                self.new.set_stack_pointer(value);
                Nodes::new()
            }
            (op, data, args)
                if !node.is_pure()
                    || op.shape() == Shape::Leaf
                    || is_lowered(op, node.ty, from) =>
            {
                let operands = self.all_parts(args);
                smallvec![self.new.push(op, node.ty, &operands, data)]
            }
            (op, _, args) if is_legal(from) && (op.is_compare() || is_legal(node.ty)) => {
                let operands = self.all_parts(args);
                smallvec![self.new.op(
                    op,
                    if op.is_compare() { self.new.boolean } else { node.ty },
                    &operands
                )]
            }
            _ => {
                let parts = self.in_parts(&node, from);
                if node.op.is_compare() { parts } else { self.new.normalise(parts, node.ty) }
            }
        }
    }

    /// The parts of an old value, with the spare bits of the top one filled as `extension` says.
    fn extended(&mut self, value: NodeId, extension: Op) -> Nodes {
        let parts = self.parts(value);
        self.new.extend_top(parts, self.old[value].ty, extension)
    }

    fn in_parts(&mut self, node: &Node, from: Ty) -> Nodes {
        use Op::*;
        let (op, args) = (node.op, node.args());
        match op {
            Select => {
                let condition = self.single(args[0]);
                let yes = self.parts(args[1]);
                let no = self.parts(args[2]);
                self.new.select_parts(condition, &yes, &no)
            }
            Trunc | ZExt | SExt | AnyExt => {
                let parts = self.extended(args[0], op);
                self.new.resize_parts(parts, node.ty, op)
            }
            Bitcast => {
                let parts = self.parts(args[0]);
                self.new.reinterpret_parts(parts, from, node.ty)
            }
            Shl | Srl | Sra => {
                // A shift to the right brings the spare bits in.
                let extension = match op {
                    Srl => ZExt,
                    Sra => SExt,
                    _ => AnyExt,
                };
                let value = self.extended(args[0], extension);
                let amount = self.extended(args[1], ZExt)[0];
                self.new.shift_parts(op, value, amount)
            }
            UAddO | USubO => {
                let (left, right) = (self.parts(args[0]), self.parts(args[1]));
                smallvec![self.new.carry_of_parts(op, &left, &right)]
            }
            _ if op.is_compare() => {
                let sides = [self.parts(args[0]), self.parts(args[1])];
                // Sign extension keeps the unsigned order too, so it will do if it has been done.
                let is_signed = |parts: &Nodes| {
                    parts.len() == 1 && self.new.is_sign_extended(parts[0], from.bits())
                };
                let extension = if matches!(op, Lt | Le | Gt | Ge) || sides.iter().all(is_signed) {
                    SExt
                } else {
                    ZExt
                };
                let [left, right] = sides.map(|parts| self.new.extend_top(parts, from, extension));
                smallvec![self.new.compare_parts(op, &left, &right)]
            }
            _ => {
                let (left, right) = (self.parts(args[0]), self.parts(args[1]));
                match op {
                    Add | Sub => self.new.add_parts(op, &left, &right),
                    Mul => self.new.multiply_parts(&left, &right, node.ty),
                    _ => left
                        .into_iter()
                        .zip(right)
                        .map(|(left, right)| self.new.binary(op, left, right))
                        .collect(),
                }
            }
        }
    }
}

impl Builder<'_> {
    /// The constant itself if an instruction can make it, and otherwise a load.
    pub(super) fn float_constant(&mut self, ty: Ty, bits: i64) -> NodeId {
        let constant = self.push(Op::FloatConst, ty, &[], Data::Int(bits));
        if questions::has_pattern(self.cpu, &self.dag, constant) {
            return constant;
        }
        let symbol = self.objects.constant(ty, (bits as u64).into());
        let address = self.symbol(symbol, ty.bytes());
        self.load(address, 0, Access { kind: AccessKind::Invariant, ..Access::aligned(ty) })
    }
}
