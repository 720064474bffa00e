//! The walk that copies a DAG into a builder: blocks, parameters, edges and the map of values.
//!
//! It drops what is unreachable or unused, joins a block to its only predecessor, and replaces the
//! parameters of a block with one way in by their arguments.

pub(crate) mod assembly;
pub(crate) mod entry;
pub(crate) mod expand;
mod loads;
pub(crate) mod protector;
mod selections;

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::{BlockId, ENTRY, Graph, table};
use tdc_ir::{Build, Dag, Data, Exit, Node, NodeId, Nodes, count_uses};
use tdc_tables::{Op, Ty};

use crate::Context;
use crate::builder::{Builder, Stage};
use crate::calls::Entry;
use crate::rebuild::expand::Expansion;
use tdc_cpu::failure::{Failure, Result};
use tdc_cpu::objects::Objects;

pub(super) struct Rebuild<'a> {
    pub(super) old: &'a Dag,
    pub(super) new: Builder<'a>,
    pub(super) graph: Graph,
    pub(super) uses: SecondaryMap<NodeId, u32>,
    /// For each old load and parameter, how much its users prefer a sign extension to a zero
    /// extension.
    pub(super) votes: SecondaryMap<NodeId, Option<i32>>,
    /// What only the legaliser has, beside the votes, and what only the expander has.
    pub(super) entry: Entry,
    pub(super) expansion: Expansion,
    /// The old block that is being copied.
    pub(super) block: BlockId,
    /// The old selections that have been put off. They have one condition.
    selections: Nodes,
    /// The range of `parts` that stands for each old node.
    values: SecondaryMap<NodeId, (u32, u32)>,
    parts: Vec<NodeId>,
    blocks: SecondaryMap<BlockId, Option<BlockId>>,
    /// The old blocks that an edge goes back to. Any other has all its arguments before it starts.
    is_header: SecondaryMap<BlockId, bool>,
}

/// The edges that can be taken.
fn live_edges(dag: &Dag, block: BlockId) -> &[Exit] {
    let edges = &dag.blocks[block].edges;
    let condition = dag.body(block).next_back().and_then(|last| dag.unpack(last, Op::Branch));
    match condition.and_then(|[condition]| dag.constant(condition)) {
        Some(0) => &edges[1..],
        Some(_) => &edges[..1],
        None => edges,
    }
}

impl<'a> Rebuild<'a> {
    pub(super) fn new(
        old: &'a Dag,
        objects: &'a mut Objects,
        context: Context<'a>,
        stage: Stage,
    ) -> Rebuild<'a> {
        let graph =
            Graph::new(old.blocks.len(), |block| live_edges(old, block).iter().map(|edge| edge.to));
        let (mut is_passed, mut is_header) =
            (table::<BlockId, bool>(old.blocks.len()), table(old.blocks.len()));
        for &block in &graph.order {
            is_header[block] = graph.predecessors(block).iter().any(|&from| !is_passed[from]);
            is_passed[block] = true;
        }
        Rebuild {
            old,
            is_header,
            new: Builder::new(context, objects, stage, old),
            uses: count_uses(old, &graph),
            graph,
            votes: SecondaryMap::new(),
            entry: Entry::default(),
            expansion: Expansion::default(),
            block: ENTRY,
            selections: Nodes::new(),
            values: table(old.nodes.len()),
            parts: Vec::with_capacity(old.nodes.len()),
            blocks: table(old.blocks.len()),
        }
    }

    /// Copies every block. `arguments` are the new values of the function's parameters.
    pub(super) fn copy_blocks(&mut self, arguments: &[NodeId]) -> Result<()> {
        let old = self.old;
        self.set_each(old.blocks[ENTRY].params.iter().copied(), arguments);
        self.check(None)?;
        let mut is_open = true;
        let gathers = self.new.stage == Stage::Legalise && self.new.cpu.branches_to_select;
        for block in std::mem::take(&mut self.graph.order) {
            match self.blocks[block] {
                _ if is_open => {}
                Some(new) => self.start(block, new),
                None => continue,
            }
            self.block = block;
            for node in old.body(block) {
                self.new.location = old.locations[node];
                if gathers && self.put_off(node) {
                    continue;
                } else if old[node].op == Op::Call && self.leave_by_call(node) {
                    self.check(Some(node))?;
                    is_open = false;
                    break;
                } else if old[node].ends_block() {
                    is_open = self.terminator(block, node);
                } else if old[node].op != Op::Result
                    && (self.uses[node] > 0 || old[node].has_effect())
                {
                    let parts = self.translate(node);
                    self.set(node, &parts);
                } else if old[node].op == Op::Result {
                    self.take_result(node);
                }
                self.check(Some(node))?;
            }
        }
        let (values, parts, is_expanding) =
            (&self.values, &self.parts, self.new.stage == Stage::Expand);
        tdc_ir::debug::carry_over(old, &mut self.new.dag, |node| {
            // A float may come with its bits, which are no further part of it.
            let (start, length) = values[node];
            &parts[start as usize..][..if is_expanding { length.min(1) } else { length } as usize]
        });
        tdc_ir::debug::move_slots(&mut self.new.dag, |slot| {
            self.expansion.moved.get(&slot).copied()
        });
        Ok(())
    }

    /// Goes on in the new block for `old`. A part that is 0 on every edge needs no parameter.
    fn start(&mut self, old: BlockId, new: BlockId) {
        self.new.start(new);
        for &param in &self.old.blocks[old].params {
            let (start, length) = self.values[param];
            for part in &mut self.parts[start as usize..][..length as usize] {
                let ty = self.new.ty(*part);
                if matches!(ty, Ty::Int(..=64)) && self.new.ones(*part) == 0 {
                    *part = self.new.int(ty, 0);
                }
            }
        }
    }

    /// Gives up if something could not be done, and blames the old `node`.
    #[inline]
    pub(super) fn check(&mut self, node: Option<NodeId>) -> Result<()> {
        if self.new.failure.is_none() {
            return Ok(());
        }
        let origin = node.and_then(|node| self.old.origin(node));
        self.new.failure.take().map_or(Ok(()), |failure| Err(Failure { origin, ..failure }))
    }

    fn translate(&mut self, node: NodeId) -> Nodes {
        match self.new.stage {
            Stage::Expand => self.raw_float(node).unwrap_or_else(|| self.expand_node(node)),
            Stage::Legalise => self.legalise_node(node),
        }
    }

    /// A call's value is all its results. Each `Result` node follows it in turn, and takes its
    /// share.
    fn take_result(&mut self, node: NodeId) {
        let (call, count) = (self.old[node].args()[0], self.part_count(node) as u32);
        let (start, length) = self.values[call];
        (self.values[node], self.values[call]) = ((start, count), (start + count, length - count));
    }

    /// How many new values stand for an old one.
    fn part_count(&self, node: NodeId) -> usize {
        match self.new.stage {
            Stage::Expand => 1 + usize::from(self.expansion.is_raw[node]),
            Stage::Legalise => self.new.cpu.parts(self.old[node].ty).1,
        }
    }

    /// The new values for an old one, lowest first.
    pub(super) fn parts(&mut self, node: NodeId) -> Nodes {
        if self.old[node].floating && self.values[node].1 == 0 {
            let parts = self.translate(node);
            // A leaf that stays one is the same wherever it is used.
            if self.old[node].args().is_empty()
                && parts.iter().all(|&part| self.new.dag[part].floating)
            {
                self.set(node, &parts);
            }
            return parts;
        }
        let (start, length) = self.values[node];
        Nodes::from_slice(&self.parts[start as usize..][..length as usize])
    }

    pub(super) fn all_parts(&mut self, nodes: &[NodeId]) -> Nodes {
        let mut parts = Nodes::new();
        for &node in nodes {
            match self.new.stage {
                Stage::Expand => parts.push(self.single(node)),
                Stage::Legalise if self.values[node].1 == 1 => parts.push(self.single(node)),
                Stage::Legalise => self.parts(node).into_iter().for_each(|part| parts.push(part)),
            }
        }
        parts
    }

    #[inline]
    pub(super) fn single(&mut self, node: NodeId) -> NodeId {
        match self.values[node] {
            (_, 0) if self.old[node].floating => self.first_part(node),
            (start, _) => self.parts[start as usize],
        }
    }

    /// That of a floating node that has none yet. Most are constants that stay as they are.
    fn first_part(&mut self, node: NodeId) -> NodeId {
        let Node { op: Op::Const, ty: ty @ Ty::Int(2..), data, .. } = self.old[node] else {
            return self.parts(node)[0];
        };
        if !self.new.cpu.holds(ty) {
            return self.parts(node)[0];
        }
        let new = self.new.push(Op::Const, ty, &[], data);
        self.set(node, &[new]);
        new
    }

    fn set(&mut self, node: NodeId, parts: &[NodeId]) {
        self.values[node] = (self.parts.len() as u32, parts.len() as u32);
        parts.iter().for_each(|&part| self.parts.push(part));
    }

    fn set_each(&mut self, nodes: impl Iterator<Item = NodeId>, mut parts: &[NodeId]) {
        for node in nodes {
            let (own, rest) = parts.split_at(self.part_count(node));
            self.set(node, own);
            parts = rest;
        }
    }

    /// Passes the arguments of `edge`, and gives those that the new edge must carry.
    fn arguments(&mut self, edge: &Exit) -> Nodes {
        let mut arguments = Nodes::new();
        let is_only_edge = self.graph.predecessors(edge.to).len() == 1;
        for (&param, &argument) in self.old.blocks[edge.to].params.iter().zip(&edge.args) {
            if self.uses[param] > 0 {
                let mut parts = self.all_parts(&[argument]);
                if self.is_zero_extended(param) {
                    parts = self.new.extend_top(parts, self.old[param].ty, Op::ZExt);
                }
                if self.expansion.is_raw[param] {
                    parts.push(self.bits(argument));
                }
                match is_only_edge {
                    true => self.set(param, &parts),
                    false => parts.iter().for_each(|&part| arguments.push(part)),
                }
            }
        }
        arguments
    }

    pub(super) fn exit(&mut self, edge: &Exit) -> Exit {
        let args = self.arguments(edge);
        let is_first = self.blocks[edge.to].is_none();
        let to = self.blocks[edge.to].unwrap_or_else(|| {
            let block = self.new.new_block(&[]);
            let params: Nodes = args
                .iter()
                .map(|&argument| self.new.add_param(block, self.new.ty(argument)))
                .collect();
            let old_params = self.old.blocks[edge.to].params.iter().copied();
            let kept: Nodes =
                old_params.filter(|&param| self.uses[param] > 0 && !params.is_empty()).collect();
            self.set_each(kept.iter().copied(), &params);
            for param in kept {
                if self.old[param].ty == Ty::Int(1) || self.is_zero_extended(param) {
                    self.new.assume_bits(
                        self.parts[self.values[param].0 as usize],
                        self.old[param].ty.mask(),
                    );
                }
            }
            block
        });
        self.blocks[edge.to] = Some(to);
        if !self.is_header[edge.to] {
            self.new.pass_known(&args, to, is_first);
        }
        Exit { to, args, ..*edge }
    }

    /// Ends the block, unless the next one can continue it. Says which.
    fn terminator(&mut self, block: BlockId, id: NodeId) -> bool {
        let (node, expanding) = (self.old[id], self.new.stage == Stage::Expand);
        match (node.op, live_edges(self.old, block)) {
            (Op::Jump | Op::Branch, [edge]) if self.graph.predecessors(edge.to).len() == 1 => {
                self.arguments(edge);
                return true;
            }
            // The call has made the edge to its landing pad.
            (Op::Jump | Op::Branch, [edge]) | (Op::Invoke, [_, edge]) => {
                let exit = self.exit(edge);
                self.new.jump(exit);
            }
            (Op::Branch, [yes, no]) => {
                let exits = [self.exit(yes), self.exit(no)];
                self.branch(node.args()[0], exits, 0);
            }
            (Op::Switch, edges) => self.switch(id, edges),
            (Op::JumpIndirect, edges) if expanding => self.indirect_jump(id, edges),
            (Op::AssemblyJump, edges) if expanding => self.assembly_jump(edges),
            (Op::Return, _) => {
                let values = self.all_parts(&self.old.sites[node.index()].values);
                if expanding {
                    self.leave(values);
                } else {
                    self.new.expand_return(&values, &self.entry);
                }
                self.new.close([]);
            }
            (op, edges) => {
                let operands = self.all_parts(node.args());
                let exits = edges.iter().map(|edge| self.exit(edge)).collect::<Vec<_>>();
                self.new.push(
                    op,
                    Ty::Void,
                    &operands,
                    if edges.is_empty() { Data::None } else { node.data },
                );
                self.new.close(exits);
            }
        }
        false
    }
}
