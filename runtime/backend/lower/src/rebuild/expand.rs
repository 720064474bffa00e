//! The first rebuild that every function has. Symbols, intrinsics, atomics, block copies, inline
//! assembly and stack allocation become simple operations and calls, still on the IR's own types.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use tdc_ir::{Access, Build, Dag, Data, Flags, Manner, Node, NodeId, Nodes, SlotId, Symbol};
use tdc_tables::{Op, Shape, Ty};

use crate::Context;
use crate::builder::{Builder, Stage};
use crate::packing::pack_results;
use crate::rebuild::Rebuild;
use crate::rebuild::assembly::{Jump, reload_jump_results};
use crate::rebuild::entry::struct_result_in_registers;
use crate::rebuild::protector::Guard;
use crate::vectors::is_lowered;
use tdc_cpu::failure::Result;
use tdc_cpu::objects::Objects;

/// What the expander keeps from one node to the next.
#[derive(Default)]
pub(crate) struct Expansion {
    pub(crate) is_raw: SecondaryMap<NodeId, bool>,
    pub(crate) guard: Option<Guard>,
    /// The objects that are no longer slots of their own, each as an address and an offset.
    pub(crate) moved: FxHashMap<SlotId, (NodeId, u32)>,
    /// What the link register holds on entry, if the function asks for that.
    pub(crate) link: Option<NodeId>,
    /// Where the function builds a struct that it returns in registers.
    pub(crate) struct_result: Option<(NodeId, Access)>,
    /// Its results are returned as their bytes.
    pub(crate) packs_results: bool,
    /// The exception and its selector, on the way to a landing pad.
    pub(crate) caught: Nodes,
    /// The inline assembly with which the block ends.
    pub(crate) jump: Jump,
    /// Labels of blocks that some indirect jump has been given.
    pub(crate) placed_labels: Vec<Symbol>,
    /// The block ends in a `musttail` call, before which the function has been left.
    pub(crate) has_left: bool,
}

pub fn expand(dag: &mut Dag, objects: &mut Objects, context: Context) -> Result<()> {
    reload_jump_results(dag, objects, context.cpu);
    let mut rebuild = Rebuild::new(dag, objects, context, Stage::Expand);
    rebuild.find_raw_floats();
    let arguments = rebuild.enter();
    rebuild.copy_blocks(&arguments)?;
    rebuild.finish_guard();
    rebuild.check(None)?;
    *dag = rebuild.new.dag;
    Ok(())
}

impl Rebuild<'_> {
    pub(crate) fn expand_node(&mut self, id: NodeId) -> Nodes {
        let node = self.old[id];
        let single = match (node.op, node.data) {
            (Op::Call, _) => return self.expand_call(id),
            (Op::Intrinsic, _) => return self.intrinsic(id),
            (Op::Assembly, _) => return self.assembly(id),
            (Op::Caught, _) => {
                self.new.resize(self.expansion.caught[node.index()], node.ty, Op::ZExt)
            }
            (Op::Global, Data::Symbol { symbol, offset, .. }) => {
                let address = self.new.address_of(symbol);
                let address = self.new.resize(address, node.ty, Op::ZExt);
                if offset == 0 { address } else { self.new.with(Op::Add, address, offset.into()) }
            }
            (Op::Frame, Data::Slot(slot, offset))
                if let Some(&(base, at)) = self.expansion.moved.get(&slot) =>
            {
                self.new.with(Op::Add, base, i64::from(at) + i64::from(offset))
            }
            (Op::Or | Op::Add, _) if let Some(whole) = self.merged_loads(id) => whole,
            (Op::Add, _) if let Some(sum) = self.with_constant_last(id) => sum,
            _ if self.new.cpu.branches_to_select
                && let Some(chosen) = self.within_selection(id) =>
            {
                chosen
            }
            _ => {
                let mut operands = [NodeId::default(); 3];
                for (new, &old) in operands.iter_mut().zip(node.args()) {
                    *new = self.single(old);
                }
                return self.new.expand_operation(&node, &operands[..node.args().len()]);
            }
        };
        smallvec![single]
    }

    /// `(x + c) + y` as `(x + y) + c`. Unrolled code can then share `x + y`, and an address can take
    /// `c`. If `x + c` is from another block, it may be free within a loop.
    fn with_constant_last(&mut self, id: NodeId) -> Option<NodeId> {
        let (old, &[left, right]) = (self.old, self.old.operands(id)) else { return None };
        [(left, right), (right, left)].into_iter().find_map(|(inner, other)| {
            let is_sum = matches!(old.op(inner), Op::Add)
                || old.op(inner) == Op::Or && old[inner].flags.has(Flags::DISJOINT);
            let (value, constant) = old.with_constant(inner, old.op(inner)).filter(|_| is_sum)?;
            let is_local = old.blocks[self.block].range.contains(&(inner.as_u32() as usize));
            (is_local
                && self.uses[inner] == 1
                && !old[other].floating
                && !old[inner].floating
                && old.ty(id).is_int())
            .then_some(())?;
            let [value, other] = [value, other].map(|own| self.single(own));
            let sum = self.new.binary(Op::Add, value, other);
            Some(self.new.with(Op::Add, sum, constant))
        })
    }

    fn expand_call(&mut self, id: NodeId) -> Nodes {
        let old = self.old;
        let (site, callee) = (&old.sites[old[id].index()], old[id].args()[0]);
        let wanted = &site.prototype.results;
        let callee = match (old[callee].op, old[callee].data) {
            (Op::Global, Data::Symbol { symbol, offset: 0, .. }) => {
                if let Symbol::Global(called) = symbol {
                    let context = self.new.context;
                    let origin = || old.origin(id).unwrap_or(context.function().origin);
                    self.new.report_call(&context.module.globals[called], origin);
                }
                self.new.callee(symbol)
            }
            _ => self.single(callee),
        };
        let mut site = site.with_values(self.all_parts(&site.values));
        if let Err(why) = self.new.cpu.convention_of(&site.prototype) {
            self.new.fail(Ty::Void, why);
        }
        let buffer = struct_result_in_registers(self.new.cpu, &mut site.prototype);
        let buffer = buffer.map(|index| site.values.remove(index));
        if site.manner == Manner::MayBeTail && (buffer.is_some() || !self.new.may_jump_to(callee)) {
            site.manner = Manner::Plain;
        }
        let is_packed = pack_results(self.new.cpu, &mut site.prototype);
        self.new.objects.needs.overwrites_arguments |= site.manner == Manner::MustBeTail;
        let unwinds = matches!(site.manner, Manner::Unwinds(_));
        let results = self.new.push_with_results(Op::Call, &[callee], site);
        if unwinds {
            self.catch();
        }
        if is_packed {
            return self.new.values_of(&results, wanted);
        }
        let Some(buffer) = buffer else { return results };
        self.new.store_anywhere(results[0], buffer);
        Nodes::new()
    }
}

impl Builder<'_> {
    fn expand_operation(&mut self, node: &Node, operands: &[NodeId]) -> Nodes {
        if let Some(Access { space: space @ 1.., .. }) = node.access()
            && let Some(why) = self.space_refusal(node, space)
        {
            return smallvec![self.fail(node.ty, why)];
        }
        let single = match (node.op, node.data, operands) {
            (Op::Load, Data::Memory(access), &[address]) => {
                let address = self.as_pointer(address);
                self.load_whole(address, access)
            }
            (Op::Store, Data::Memory(access), &[value, address]) => {
                let address = self.as_pointer(address);
                self.store_whole(value, address, access);
                return Nodes::new();
            }
            (Op::Pooled, _, &[low, high]) => {
                let [low, high] =
                    [low, high].map(|half| self.dag.constant(half).unwrap_or(0) as u64);
                let ty = Ty::int(8 * node.index() as u32);
                let symbol = self.objects.constant(ty, u128::from(high) << 64 | u128::from(low));
                self.symbol(symbol, ty.bytes())
            }
            (op, data, _)
                if node.is_pure()
                    && is_lowered(
                        op,
                        node.ty,
                        operands.first().map_or(node.ty, |&own| self.ty(own)),
                    ) =>
            {
                self.push(op, node.ty, operands, data)
            }
            // As an addition it can become part of an address.
            (Op::Or, ..) if node.flags.has(Flags::DISJOINT) => self.op(Op::Add, node.ty, operands),
            (Op::SDiv | Op::UDiv, _, &[value, divisor])
                if node.flags.has(Flags::EXACT)
                    && let Some(quotient) = self.exact_quotient(node.op, value, divisor) =>
            {
                quotient
            }
            (Op::ZExt, _, &[value]) if node.flags.has(Flags::NOT_NEGATIVE) => {
                self.op(self.cpu.cheaper_extension(self.ty(value)), node.ty, operands)
            }
            (Op::AtomicLoad | Op::AtomicStore | Op::CmpXchg, Data::Memory(access), _) => {
                self.atomic(node.op, operands, access)
            }
            (_, Data::Update { access, update }, &[address, value]) => {
                self.atomic_update(update, address, value, access)
            }
            (
                Op::MemCopy | Op::MemMove | Op::MemSet | Op::InlineCopy | Op::InlineSet,
                Data::Memory(access),
                &[to, from, size],
            ) => {
                let to = self.as_pointer(to);
                self.block_operation(node.op, [to, from, size], access);
                return Nodes::new();
            }
            (Op::VaCopy, _, &[to, from]) => {
                self.copy_list(to, from);
                return Nodes::new();
            }
            (Op::VaArg, Data::Memory(access), &[list]) => self.next_argument(list, access),
            (Op::Alloca, Data::Int(alignment), &[size]) => self.allocate(size, alignment),
            (Op::Freeze, _, &[value]) if self.dag[value].op != Op::Undef => value,
            (Op::Freeze, ..) => self.zero(node.ty),
            // Later passes take a boolean to be 0 or 1.
            (Op::Undef, ..) if node.ty == Ty::BOOL => self.zero(node.ty),
            (op @ (Op::Fence | Op::Trap | Op::DebugTrap), ..) => {
                self.bare_effect(op, node.data);
                return Nodes::new();
            }
            (op, ..)
                if node.is_pure() && (op.shape() != Shape::Leaf || op == Op::ThreadPointer) =>
            {
                self.op(op, node.ty, operands)
            }
            (op, data, _) => self.push(op, node.ty, operands, data),
        };
        smallvec![single]
    }

    fn bare_effect(&mut self, op: Op, data: Data) {
        if self.cpu.is_legal(op, Ty::Void, Ty::Void) {
            self.push(op, Ty::Void, &[], data);
        } else if op == Op::DebugTrap {
            self.bare_effect(Op::Trap, data);
        } else {
            self.call_library(
                if op == Op::Trap { "abort" } else { "__sync_synchronize" },
                &[],
                &[],
                None,
            );
        }
    }
}
