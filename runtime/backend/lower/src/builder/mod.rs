//! Appends nodes and blocks to a new DAG.

pub(crate) mod known;
pub(crate) mod unexpanded;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use tdc_ir::graph::{BlockId, ENTRY, table};
use tdc_ir::{
    Access, AccessKind, Alignment, Area, Block, Build, Dag, Data, Exit, Keyword, Node, NodeId,
    Nodes, Passed, Prototype, Site, Slot, SlotId, Symbol,
};
use tdc_tables::{Libcall, Op, Ty};

use crate::Context;
use crate::builder::known::Known;
use crate::builder::unexpanded::Unexpanded;
use tdc_cpu::Cpu;
use tdc_cpu::failure::Failure;
use tdc_cpu::objects::Objects;

/// Only a small index is visited at random, which keeps a huge function within the caches.
type Shared = IndexMap<Node, NodeId, FxBuildHasher>;

/// The room for the nodes of a block that is always kept.
const USUAL_BLOCK: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Values have any type, and simple operations on illegal types are left alone.
    Expand,
    /// Values have legal types, and calls are expanded as they are made.
    Legalise,
}

pub(super) struct Builder<'a> {
    pub(super) context: Context<'a>,
    pub(super) cpu: &'a Cpu,
    pub(super) objects: &'a mut Objects,
    pub(super) dag: Dag,
    pub(super) stage: Stage,
    pub(super) boolean: Ty,
    pub(super) pointer: Ty,
    pub(super) known: SecondaryMap<NodeId, Known>,
    /// The first thing that could not be done. Building goes on with undefined values.
    pub(super) failure: Option<Failure>,
    /// How many expansions are in progress.
    pub(super) depth: u32,
    /// Where in the source new nodes are from.
    pub(super) location: u32,
    /// Where the next call goes if it throws.
    pub(super) landing: Option<Exit>,
    /// The other form of each value that is, or is computed from, an expansion.
    pub(super) unexpanded: FxHashMap<NodeId, Unexpanded>,
    block: BlockId,
    /// The pure nodes that serve every block, and those of the current one.
    floating: Shared,
    in_block: Shared,
}

impl Build for Builder<'_> {
    fn ty(&self, node: NodeId) -> Ty {
        self.dag[node].ty
    }

    fn int(&mut self, ty: Ty, value: i64) -> NodeId {
        self.push(Op::Const, ty, &[], Data::Int(ty.wrap(value)))
    }

    /// In the simplest form that the target has.
    fn op(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId {
        let replaced =
            self.simplify(op, ty, operands).or_else(|| self.legalise_operation(op, ty, operands));
        replaced.unwrap_or_else(|| self.push(op, ty, operands, Data::None))
    }

    fn boolean(&self) -> Ty {
        self.boolean
    }
}

impl<'a> Builder<'a> {
    pub(super) fn new(
        context: Context<'a>,
        objects: &'a mut Objects,
        stage: Stage,
        old: &Dag,
    ) -> Builder<'a> {
        let mut dag = Dag { prototype: old.prototype.clone(), ..Dag::default() };
        dag.nodes.reserve(old.nodes.len());
        dag.blocks.reserve(old.blocks.len());
        dag.sites.reserve(old.sites.len());
        dag.blocks.push(Block::default());
        let cpu = context.cpu;
        Builder {
            context,
            cpu,
            objects,
            dag,
            stage,
            boolean: if stage == Stage::Expand { Ty::Int(1) } else { cpu.tables.boolean },
            pointer: cpu.tables.pointer,
            known: table(old.nodes.len()),
            failure: None,
            depth: 0,
            location: 0,
            landing: None,
            unexpanded: FxHashMap::default(),
            block: ENTRY,
            floating: Shared::with_capacity_and_hasher(old.nodes.len() / 6, FxBuildHasher),
            in_block: Shared::with_capacity_and_hasher(
                old.nodes.len() / old.blocks.len().max(2),
                FxBuildHasher,
            ),
        }
    }

    pub(super) fn fail(&mut self, ty: Ty, why: impl Into<Failure>) -> NodeId {
        self.failure.get_or_insert(why.into());
        self.push(Op::Undef, ty, &[], Data::None)
    }

    /// Adds a node as it is, unless the block has an equal one that is pure.
    pub(super) fn push(&mut self, op: Op, ty: Ty, operands: &[NodeId], data: Data) -> NodeId {
        let (node, id) = (Node::new(op, ty, operands, data), self.dag.nodes.next_key());
        if node.is_pure() {
            let shared = if node.floating { &mut self.floating } else { &mut self.in_block };
            let equal = *shared.entry(node).or_insert(id);
            if equal != id {
                return equal;
            }
        }
        if self.location != 0 {
            self.dag.locations[id] = self.location;
        }
        self.known[id] = self.derive_known(&node);
        self.dag.nodes.push(node);
        if !self.unexpanded.is_empty() {
            self.offer_unexpanded(id);
        }
        id
    }

    /// `value` as a `ty` of another size, of which only the low bits count.
    pub(super) fn recast(&mut self, value: NodeId, ty: Ty) -> NodeId {
        if self.ty(value) == ty {
            return value;
        }
        let bits = self.reinterpret(value, self.ty(value).to_int());
        let bits = self.resize(bits, ty.to_int(), Op::AnyExt);
        self.reinterpret(bits, ty)
    }

    pub(super) fn zero(&mut self, ty: Ty) -> NodeId {
        let zero = self.int(ty.to_int(), 0);
        self.reinterpret(zero, ty)
    }

    /// `value` with all but its low `bits` replaced as `extension` says.
    pub(super) fn extend_in_place(&mut self, value: NodeId, bits: u32, extension: Op) -> NodeId {
        let spare = i64::from(self.ty(value).bits() - bits);
        match extension {
            Op::ZExt if spare > 0 => self.with(Op::And, value, Ty::int(bits).mask() as i64),
            Op::SExt if spare > 0 => {
                let raised = self.with(Op::Shl, value, spare);
                self.with(Op::Sra, raised, spare)
            }
            _ => value,
        }
    }

    pub(super) fn symbol(&mut self, symbol: Symbol, alignment: u32) -> NodeId {
        self.leaf(self.cpu.addressing.local, symbol, alignment)
    }

    pub(super) fn leaf(&mut self, op: Op, symbol: Symbol, alignment: u32) -> NodeId {
        self.push(
            op,
            self.pointer,
            &[],
            Data::Symbol { symbol, offset: 0, alignment: Alignment::of(alignment.into()) },
        )
    }

    /// 2^`exponent`, at any width.
    pub(super) fn power(&mut self, ty: Ty, exponent: u32) -> NodeId {
        let one = self.int(ty, 1);
        self.with(Op::Shl, one, exponent.into())
    }

    pub(super) fn slot_address(&mut self, slot: SlotId, offset: u32) -> NodeId {
        self.push(Op::Frame, self.pointer, &[], Data::Slot(slot, offset as i32))
    }

    /// The address of a new object in the frame, and its alignment.
    pub(super) fn temporary(&mut self, size: u32) -> (NodeId, Alignment) {
        let alignment = self.cpu.temporary_alignment(size);
        let slot = self.objects.slots.push(Slot::new(size, alignment, Area::Local));
        (self.slot_address(slot, 0), Alignment::of(alignment.into()))
    }

    /// A pointer in memory that the ABI lays out, which is aligned well enough for the CPU.
    pub(super) fn pointer_access(&self) -> Access {
        Access::aligned(self.pointer)
    }

    pub(super) fn volatile_pointer_access(&self) -> Access {
        Access { kind: AccessKind::Volatile, ..self.pointer_access() }
    }

    /// A load of all of `access.ty`, at `offset` from `address`.
    pub(super) fn load(&mut self, address: NodeId, offset: i64, access: Access) -> NodeId {
        let address = self.with(Op::Add, address, offset);
        let address = self.in_space(address, access);
        let op = if self.is_unaligned(access) { Op::UnalignedLoad } else { Op::Load };
        self.push(op, access.ty, &[address], Data::Memory(access))
    }

    pub(super) fn store(&mut self, value: NodeId, address: NodeId, offset: i64, access: Access) {
        let value = if access.ty.bits() < self.ty(value).bits() {
            self.demanded(value, access.ty.mask())
        } else {
            value
        };
        let address = self.with(Op::Add, address, offset);
        let address = self.in_space(address, access);
        if self.stage == Stage::Legalise && access.space == 0 && self.is_part_of_unit(access) {
            return self.store_in_unit(value, address, access);
        }
        let op = if self.is_unaligned(access) { Op::UnalignedStore } else { Op::Store };
        self.push(op, Ty::Void, &[value, address], Data::Memory(access));
    }

    /// Calls `callee`. When legalising, both the site's values and the results are in parts.
    pub(super) fn call(&mut self, callee: NodeId, site: Site) -> Nodes {
        if self.stage == Stage::Legalise {
            return self.expand_call(callee, &site);
        }
        self.push_with_results(Op::Call, &[callee], site)
    }

    pub(super) fn push_with_results(&mut self, op: Op, operands: &[NodeId], site: Site) -> Nodes {
        let results = site.prototype.results.clone();
        let call = self.push_site(op, operands, site);
        Passed::elements(&results)
            .zip(0..)
            .map(|(ty, index)| self.push(Op::Result, ty, &[call], Data::Index(index)))
            .collect()
    }

    pub(super) fn call_library(
        &mut self,
        name: &str,
        parameters: &[Passed],
        values: &[NodeId],
        result: Option<Passed>,
    ) -> Nodes {
        self.call_named(name, "ccc", parameters, values, result.as_slice())
    }

    /// Calls one of the description's library functions.
    pub(super) fn call_function(
        &mut self,
        call: &Libcall,
        parameters: &[Passed],
        values: &[NodeId],
        result: Passed,
    ) -> Nodes {
        let results = vec![result; usize::from(call.skipped_results) + 1];
        let all = self.call_named(call.name, call.convention, parameters, values, &results);
        all[all.len() - all.len() / results.len()..].into()
    }

    fn call_named(
        &mut self,
        name: &str,
        keyword: &str,
        parameters: &[Passed],
        values: &[NodeId],
        results: &[Passed],
    ) -> Nodes {
        if self.cpu.convention(keyword).is_none() {
            self.fail(Ty::Void, format!("`{name}` needs the calling convention `{keyword}`"));
        }
        let prototype = Prototype {
            convention: Keyword::new(keyword),
            parameters: parameters.into(),
            results: results.into(),
            variadic: false,
        };
        let symbol = self.objects.named(name);
        let callee = self.callee(symbol);
        self.call(callee, Site { prototype, values: values.into(), ..Site::default() })
    }

    pub(super) fn push_site(&mut self, op: Op, operands: &[NodeId], site: Site) -> NodeId {
        self.dag.sites.push(site);
        self.push(op, Ty::Void, operands, Data::Index(self.dag.sites.len() as u32 - 1))
    }

    pub(super) fn new_block(&mut self, types: &[Ty]) -> BlockId {
        let block = self.dag.blocks.push(Block::default());
        for &ty in types {
            self.add_param(block, ty);
        }
        block
    }

    pub(super) fn add_param(&mut self, block: BlockId, ty: Ty) -> NodeId {
        let param = self.push(Op::Param, ty, &[], Data::None);
        self.dag.blocks[block].params.push(param);
        param
    }

    /// Makes `block` the one that nodes go to, and gives its parameters.
    pub(super) fn start(&mut self, block: BlockId) -> &[NodeId] {
        // Clearing takes time for all its room, which one large block must not leave behind.
        let room = USUAL_BLOCK.max(4 * self.in_block.len());
        self.in_block.clear();
        self.in_block.shrink_to(room);
        self.block = block;
        self.dag.blocks[block].range.start = self.dag.nodes.len();
        &self.dag.blocks[block].params
    }

    /// Ends the block. Its terminator is the last node that was pushed.
    pub(super) fn close(&mut self, edges: impl IntoIterator<Item = Exit>) {
        let block = &mut self.dag.blocks[self.block];
        block.range.end = self.dag.nodes.len();
        block.edges.extend(edges);
    }

    pub(super) fn jump(&mut self, exit: Exit) {
        self.push(Op::Jump, Ty::Void, &[], Data::None);
        self.close([exit]);
    }

    pub(super) fn branch(&mut self, mut condition: NodeId, mut exits: [Exit; 2]) {
        if let Some(opposite) = self.negation_of(condition) {
            condition = opposite;
            exits.reverse();
        }
        self.push(Op::Branch, Ty::Void, &[condition], Data::None);
        self.close(exits);
    }

    /// Leaves by `exit` if `condition` holds, and otherwise goes on in a new block.
    pub(super) fn leave_if(&mut self, condition: NodeId, exit: Exit) {
        let next = self.new_block(&[]);
        self.branch(condition, [exit, Exit::new(next, &[])]);
        self.start(next);
    }
}
