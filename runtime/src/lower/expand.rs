//! The first rebuild: atomics, block copies, variable arguments and stack allocation become simple
//! operations and calls, still on the IR's own types.

use smallvec::smallvec;
use tdc_tables::{Op, Rule, Shape, Ty};

use super::builder::Builder;
use super::rebuild::Rebuild;
use crate::dag::{Access, Alignment, Data, Exit, Manner, NodeId, Nodes, Passed};

/// `__ATOMIC_SEQ_CST`.
const SEQUENTIALLY_CONSISTENT: i64 = 5;

impl Rebuild<'_> {
    pub(super) fn expand_node(&mut self, id: NodeId) -> Nodes {
        let node = self.old[id];
        let mut operands = [NodeId::default(); 3];
        let operands = &mut operands[..node.args().len()];
        operands.iter_mut().zip(node.args()).for_each(|(new, &old)| *new = self.single(old));
        if node.has_site() {
            let site = &self.old.sites[node.index()];
            let site = site.with_values(self.all_parts(&site.values));
            let unwinds = matches!(site.manner, Manner::Unwinds(_));
            let results = self.new.push_with_results(node.op, operands, site);
            if unwinds {
                self.catch();
            }
            return results;
        } else if node.op == Op::Caught {
            return smallvec![self.new.resize(self.caught[node.index()], node.ty, Op::ZExt)];
        }
        let new = &mut self.new;
        smallvec![match (node.op, node.data, &*operands) {
            (Op::Load, Data::Memory(access), &[address]) if new.needs_integer_access(access) => {
                let bits = new.load(address, 0, Access { ty: access.ty.to_int(), ..access });
                new.op(Op::Bitcast, access.ty, &[bits])
            }
            (Op::Store, Data::Memory(access), &[value, address])
                if new.needs_integer_access(access) =>
            {
                let bits = new.op(Op::Bitcast, access.ty.to_int(), &[value]);
                new.push(
                    Op::Store,
                    Ty::Void,
                    &[bits, address],
                    Data::Memory(Access { ty: access.ty.to_int(), ..access }),
                )
            }
            (Op::AtomicLoad | Op::AtomicStore | Op::CmpXchg, Data::Memory(access), _) =>
                new.atomic(node.op, operands, access),
            (_, Data::Update { access, op, inverted }, &[address, value]) =>
                new.atomic_update(op, inverted, address, value, access),
            (Op::MemCopy | Op::MemMove | Op::MemSet, Data::Memory(access), &[to, from, size]) => {
                new.block_operation(node.op, [to, from, size], access);
                return Nodes::new();
            }
            (Op::VaCopy, _, &[to, from]) => {
                let fields = new.cpu.tables[new.objects.convention].va_list;
                let size =
                    fields.iter().map(|field| field.offset + field.ty.bytes()).max().unwrap_or(0);
                new.copy_inline(to, from, size, new.pointer_access(), 1);
                return Nodes::new();
            }
            (Op::VaArg, Data::Memory(access), &[list]) => new.next_argument(list, access),
            (Op::Alloca, Data::Int(alignment), &[size]) => new.allocate(size, alignment),
            (Op::Freeze, _, &[value]) if new.dag[value].op != Op::Undef => value,
            (Op::Freeze, ..) => new.zero(node.ty),
            // Later passes take a boolean to be 0 or 1.
            (Op::Undef, ..) if node.ty == Ty::Int(1) => new.zero(node.ty),
            (Op::Fence, ..) if !new.cpu.is_legal(Op::Fence, Ty::Void, Ty::Void) => {
                return new.call_library("__sync_synchronize", &[], &[], None);
            }
            (Op::Trap, ..) if !new.cpu.is_legal(Op::Trap, Ty::Void, Ty::Void) =>
                return new.call_library("abort", &[], &[], None),
            (op, ..)
                if node.is_pure() && (op.shape() != Shape::Leaf || op == Op::ThreadPointer) =>
                new.op(op, node.ty, operands),
            (op, data, _) => new.push(op, node.ty, operands, data),
        }]
    }
}

impl Builder<'_> {
    fn zero(&mut self, ty: Ty) -> NodeId {
        let zero = self.int(ty.to_int(), 0);
        self.reinterpret(zero, ty)
    }

    pub(super) fn reinterpret(&mut self, value: NodeId, ty: Ty) -> NodeId {
        if self.ty(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }

    /// Only an integer can be moved in pieces.
    fn needs_integer_access(&self, access: Access) -> bool {
        access.ty.is_float() && !self.cpu.can_access_float(access.ty, access.alignment.bytes())
    }

    /// A pointer in memory that the ABI lays out, which is aligned well enough for the CPU.
    pub(super) fn pointer_access(&self) -> Access {
        Access::plain(self.pointer, Alignment::of(self.pointer.bytes().into()))
    }

    fn atomic(&mut self, op: Op, operands: &[NodeId], access: Access) -> NodeId {
        let (ty, bytes) = (access.ty.to_int(), access.ty.bytes());
        let operands: Nodes = operands
            .iter()
            .map(|&value| self.reinterpret(value, self.ty(value).to_int()))
            .collect();
        let result = if !ty.bits().is_power_of_two() || !(1..=16).contains(&(ty.bits() / 8)) {
            self.fail(ty, format!("an atomic operation cannot be on `{ty}`"))
        } else if self.cpu.is_legal(op, self.cpu.parts(ty).0, ty)
            && self.cpu.can_access(bytes, access.alignment.bytes())
        {
            self.push(
                op,
                if op == Op::AtomicStore { Ty::Void } else { ty },
                &operands,
                Data::Memory(Access { ty, ..access }),
            )
        } else {
            self.atomic_call(op, ty, &operands)
        };
        if op == Op::AtomicStore { result } else { self.reinterpret(result, access.ty) }
    }

    fn atomic_call(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId {
        let int = self.cpu.c_int();
        let address = Passed::pointer(self.pointer);
        let value = Passed { extension: Op::ZExt, ..Passed::scalar(ty) };
        let (order, ordering) = (Passed::scalar(int), self.int(int, SEQUENTIALLY_CONSISTENT));
        let name = |stem: &str| format!("__atomic_{stem}_{}", ty.bytes());
        match *operands {
            [from] => {
                self.call_library(&name("load"), &[address, order], &[from, ordering], Some(value))
                    [0]
            }
            [new, to] if op == Op::AtomicStore => {
                self.call_library(
                    &name("store"),
                    &[address, value, order],
                    &[to, new, ordering],
                    None,
                );
                new
            }
            _ => {
                // The function leaves the old value where the expected one was.
                let (expected, alignment) = self.temporary(ty.bytes());
                self.store(operands[1], expected, 0, Access::plain(ty, alignment));
                let values = [operands[0], expected, operands[2], ordering, ordering];
                self.call_library(
                    &name("compare_exchange"),
                    &[address, address, value, order, order],
                    &values,
                    None,
                );
                self.load(expected, 0, Access::plain(ty, alignment))
            }
        }
    }

    fn atomic_update(
        &mut self,
        op: Op,
        inverted: bool,
        address: NodeId,
        value: NodeId,
        access: Access,
    ) -> NodeId {
        let bits = Access { ty: access.ty.to_int(), ..access };
        let first = self.atomic(Op::AtomicLoad, &[address], bits);
        let retry = self.new_block(&[bits.ty]);
        self.jump(Exit::new(retry, &[first]));
        let expected = self.start(retry)[0];
        let old = self.reinterpret(expected, access.ty);
        let new = if op == Op::Nop { value } else { self.binary(op, old, value) };
        let new = if inverted { self.with(Op::Xor, new, -1) } else { new };
        let found = self.atomic(Op::CmpXchg, &[address, expected, new], bits);
        let changed = self.binary(Op::Ne, found, expected);
        self.leave_if(changed, Exit::new(retry, &[found]));
        old
    }

    /// `va_arg`, where the list is a pointer into the arguments on the stack.
    fn next_argument(&mut self, list: NodeId, access: Access) -> NodeId {
        let convention = &self.cpu.tables[self.objects.convention];
        let ([_], Some(&Rule::Stack { slot, max_alignment, .. })) =
            (convention.va_list, convention.arguments.last())
        else {
            return self.fail(
                access.ty,
                "the `va_arg` instruction is not supported for this target's `va_list`".to_owned(),
            );
        };

        let (size, alignment) = (access.ty.bytes(), access.alignment.bytes().min(max_alignment));
        let mut address = self.load(list, 0, self.pointer_access());
        if alignment > slot {
            address = self.align_up(address, alignment.into());
        }
        let next = self.with(Op::Add, address, size.next_multiple_of(slot).into());
        self.store(next, list, 0, self.pointer_access());
        let padding =
            i64::from(if self.cpu.tables.big_endian { slot.saturating_sub(size) } else { 0 });
        self.load(
            address,
            padding,
            Access::plain(access.ty, Alignment::of(slot.into()).at(padding)),
        )
    }

    fn align_up(&mut self, value: NodeId, alignment: i64) -> NodeId {
        let beyond = self.with(Op::Add, value, alignment - 1);
        self.with(Op::And, beyond, -alignment)
    }

    fn allocate(&mut self, size: NodeId, alignment: i64) -> NodeId {
        let frame = &self.cpu.tables.frame;
        let stack_pointer = Data::Reg(frame.stack_pointer);
        let stack_alignment = i64::from(frame.alignment);
        let padded = self.with(Op::Add, size, (alignment - stack_alignment).max(0));
        let rounded = self.align_up(padded, stack_alignment);
        let top = self.push(Op::ReadReg, self.pointer, &[], stack_pointer);
        self.objects.dynamic_stack = true;
        let lowered = self.binary(Op::Sub, top, rounded);
        self.push(Op::WriteReg, Ty::Void, &[lowered], stack_pointer);
        let start = self.push(Op::Alloca, self.pointer, &[], Data::None);
        if alignment > stack_alignment { self.align_up(start, alignment) } else { start }
    }
}
