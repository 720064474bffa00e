//! Adds operations to a function.
//!
//! [`Build`] has the shorthands that every maker of nodes shares. [`Builder`] appends exactly what it
//! is given, and the verifier says whether the result is well formed. The back end has makers that
//! simplify as they go.

use smallvec::SmallVec;

use crate::graph::{BlockId, ENTRY};
use crate::{
    Access, Alignment, Area, Block, Dag, Data, Exit, Function, Intrinsic, Manner, Node, NodeId,
    Nodes, Objects, Op, Passed, Prototype, Site, Slot, Symbol, Ty,
};

/// A maker of pure operations.
pub trait Build {
    fn ty(&self, node: NodeId) -> Ty;

    /// For a vector, every lane has this value.
    fn int(&mut self, ty: Ty, value: i64) -> NodeId;

    fn op(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId;

    /// The type of a comparison of scalars.
    fn boolean(&self) -> Ty {
        Ty::BOOL
    }

    /// An operation whose type is that of its last operand, or has a boolean for each lane of that.
    fn apply(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let last = self.ty(operands[operands.len() - 1]);
        self.op(op, if op.is_compare() { last.with_lane(self.boolean()) } else { last }, operands)
    }

    fn unary(&mut self, op: Op, value: NodeId) -> NodeId {
        self.op(op, self.ty(value), &[value])
    }

    fn binary(&mut self, op: Op, left: NodeId, right: NodeId) -> NodeId {
        self.apply(op, &[left, right])
    }

    /// An operation with a constant on its right.
    fn with(&mut self, op: Op, left: NodeId, right: i64) -> NodeId {
        let right = self.int(self.ty(left), right);
        self.binary(op, left, right)
    }

    fn negate(&mut self, value: NodeId) -> NodeId {
        let zero = self.int(self.ty(value), 0);
        self.binary(Op::Sub, zero, value)
    }

    fn select(&mut self, condition: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        self.op(Op::Select, self.ty(no), &[condition, yes, no])
    }

    /// `value` as a `ty`, truncated or else extended by `extension`.
    fn resize(&mut self, value: NodeId, ty: Ty, extension: Op) -> NodeId {
        match self.ty(value) {
            from if from == ty => value,
            from if from.bits() < ty.bits() => self.op(extension, ty, &[value]),
            _ => self.op(Op::Trunc, ty, &[value]),
        }
    }

    /// `value` as the `ty` that has its bits.
    fn reinterpret(&mut self, value: NodeId, ty: Ty) -> NodeId {
        if self.ty(value) == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }
}

pub struct Builder {
    pub dag: Dag,
    pub objects: Objects,
    pub pointer: Ty,
    /// The block that operations go to.
    pub block: BlockId,
}

impl Build for Builder {
    #[inline]
    fn ty(&self, node: NodeId) -> Ty {
        self.dag[node].ty
    }

    #[inline]
    fn int(&mut self, ty: Ty, value: i64) -> NodeId {
        self.dag.push_constant(ty, value)
    }

    #[inline]
    fn op(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId {
        self.node(op, ty, operands, Data::None)
    }
}

impl Builder {
    /// It starts in the entry block.
    pub fn new(pointer: Ty) -> Builder {
        let mut dag = Dag::default();
        dag.blocks.push(Block::default());
        Builder { dag, objects: Objects::default(), pointer, block: ENTRY }
    }

    pub fn finish(self) -> Function {
        Function { dag: self.dag, objects: self.objects }
    }

    #[inline]
    pub fn new_block(&mut self) -> BlockId {
        self.dag.blocks.push(Block::default())
    }

    pub fn add_param(&mut self, block: BlockId, ty: Ty) -> NodeId {
        let param = self.node(Op::Param, ty, &[], Data::None);
        self.dag.blocks[block].params.push(param);
        param
    }

    /// Gives the function another parameter, which is one scalar or vector.
    pub fn parameter(&mut self, passed: Passed) -> NodeId {
        self.dag.prototype.parameters.push(passed);
        self.add_param(ENTRY, passed.ty)
    }

    /// Goes on in `block`. The one before must have been ended.
    #[inline]
    pub fn start(&mut self, block: BlockId) {
        self.block = block;
        let start = self.dag.nodes.len();
        self.dag.blocks[block].range = start..start;
    }

    /// Adds an edge from the current block, and gives its index.
    pub fn add_edge(&mut self, exit: Exit) -> u32 {
        let edges = &mut self.dag.blocks[self.block].edges;
        edges.push(exit);
        edges.len() as u32 - 1
    }

    /// Ends the block with a terminator.
    pub fn end(&mut self, op: Op, operands: &[NodeId], data: Data) {
        self.node(op, Ty::Void, operands, data);
        self.dag.blocks[self.block].range.end = self.dag.nodes.len();
    }

    pub fn end_with_return(&mut self, values: Nodes) {
        let site = self.dag.add_site(Site { values, ..Site::default() });
        self.end(Op::Return, &[], site);
    }

    pub fn end_with_jump(&mut self, exit: Exit) {
        self.add_edge(exit);
        self.end(Op::Jump, &[], Data::None);
    }

    pub fn end_with_branch(&mut self, condition: NodeId, yes: Exit, no: Exit) {
        self.add_edge(yes);
        self.add_edge(no);
        self.end(Op::Branch, &[condition], Data::None);
    }

    /// `cases` are sorted, and each has the index of its edge. Edge 0 is the default.
    pub fn end_with_switch(&mut self, value: NodeId, cases: Vec<(i64, u32)>) {
        self.dag.switches.push(cases);
        self.end(Op::Switch, &[value], Data::Index(self.dag.switches.len() as u32 - 1));
    }

    #[inline]
    pub fn node(&mut self, op: Op, ty: Ty, operands: &[NodeId], data: Data) -> NodeId {
        self.dag.nodes.push(Node::new(op, ty, operands, data))
    }

    /// An operation on constants, which is made wherever it is used.
    pub fn floating(&mut self, op: Op, ty: Ty, operands: &[NodeId], data: Data) -> NodeId {
        let node = self.node(op, ty, operands, data);
        self.dag.nodes[node].floating = true;
        node
    }

    /// An integer of more than 64 bits, from its words, lowest first.
    pub fn wide_int(&mut self, ty: Ty, words: &[u64]) -> NodeId {
        let (mut all, shift) = (self.int(ty, 0), self.int(ty, 64));
        for &word in words.iter().rev() {
            let word = self.int(Ty::Int(64), word as i64);
            let high = self.floating(Op::Shl, ty, &[all, shift], Data::None);
            let low = self.floating(Op::ZExt, ty, &[word], Data::None);
            all = self.floating(Op::Or, ty, &[high, low], Data::None);
        }
        all
    }

    pub fn address_of(&mut self, symbol: Symbol, ty: Ty, alignment: u32) -> NodeId {
        let alignment = Alignment::of(alignment.into());
        self.node(Op::Global, ty, &[], Data::Symbol { symbol, offset: 0, alignment })
    }

    /// The address of a new object in the frame.
    pub fn local(&mut self, size: u32, alignment: u32) -> NodeId {
        let slot = self.objects.slots.push(Slot::new(size, alignment, Area::Local));
        self.node(Op::Frame, self.pointer, &[], Data::Slot(slot, 0))
    }

    /// `address` plus `offset`.
    pub fn displaced(&mut self, address: NodeId, offset: i64) -> NodeId {
        if offset == 0 { address } else { self.with(Op::Add, address, offset) }
    }

    pub fn load(&mut self, address: NodeId, access: Access) -> NodeId {
        self.node(Op::Load, access.ty, &[address], Data::Memory(access))
    }

    pub fn store(&mut self, value: NodeId, address: NodeId, access: Access) {
        self.node(Op::Store, Ty::Void, &[value, address], Data::Memory(access));
    }

    /// The vector with these lanes. It floats if they all do.
    pub fn vector(&mut self, lanes: Nodes) -> NodeId {
        let ty = Ty::vector(self.ty(lanes[0]), lanes.len() as u16);
        let is_constant = lanes.iter().all(|&lane| self.dag[lane].floating);
        let site = self.dag.add_site(Site { values: lanes, ..Site::default() });
        let vector = self.node(Op::Vector, ty, &[], site);
        self.dag.nodes[vector].floating = is_constant;
        vector
    }

    /// A call, an intrinsic or inline assembly, with a node for each of its results.
    pub fn with_results(&mut self, op: Op, operands: &[NodeId], site: Site) -> Nodes {
        let types: SmallVec<[Ty; 4]> = Passed::elements(&site.prototype.results).collect();
        let site = self.dag.add_site(site);
        let call = self.node(op, Ty::Void, operands, site);
        let mut results = Nodes::new();
        for (ty, index) in types.into_iter().zip(0..) {
            results.push(self.node(Op::Result, ty, &[call], Data::Index(index)));
        }
        results
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, values: &[NodeId], results: &[Ty]) -> Nodes {
        let prototype = Prototype::of_scalars(values.iter().map(|&value| self.ty(value)), results);
        let manner = Manner::Intrinsic(intrinsic);
        let site = Site { prototype, values: values.into(), manner, ..Site::default() };
        self.with_results(Op::Intrinsic, &[], site)
    }
}
