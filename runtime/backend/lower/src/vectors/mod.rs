//! Leaves only those operations on vectors that the target's patterns have.
//!
//! A vector is held in *pieces*: registers of the legal type that has its kind of lane. A short one
//! is widened to fill one, and a long one is split among several. A vector of booleans is a *mask*,
//! whose lanes are all ones or all zeros, and as wide as what was compared. Each operation is tried
//! as it is, then in other ways on pieces, and last lane by lane, which is all that a CPU without
//! vectors gets.
//!
//! The matcher says what is possible, so nothing is declared. An attempt that fails leaves unused
//! nodes behind, which the next rebuild drops. Blocks keep their numbers, which landing pads are
//! known by.

mod arithmetic;
mod bits;
mod constants;
mod conversions;
mod interleaving;
mod masks;
mod means;
mod memory;
mod passing;
mod pieces;
mod plans;
mod scalar_intrinsics;
mod scalars;
mod shuffles;
mod value;
mod vector_intrinsics;

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use tdc_cpu::Cpu;
use tdc_cpu::failure::{Failure, Result};
use tdc_cpu::objects::Objects;
use tdc_ir::graph::{BlockId, ENTRY, table};
use tdc_ir::{Builder, Dag, Exit, Intrinsic, Manner, NodeId, Nodes, Passed, Site, count_uses};
use tdc_tables::{Op, Shape, Ty};

use interleaving::Groups;
use value::Value;

pub fn lower_vectors(dag: &mut Dag, objects: &mut Objects, cpu: &Cpu) -> Result<()> {
    let is_lanewise = |site: &Site| vector_intrinsics::is_lanewise(cpu, &objects.names, site);
    if !dag.nodes.values().any(|node| node.ty.is_vector()) && !dag.sites.iter().any(is_lanewise) {
        return Ok(());
    }
    let mut new = Builder::new(cpu.tables.pointer);
    new.objects = std::mem::take(&mut **objects);
    new.dag.switches = std::mem::take(&mut dag.switches);
    new.dag.nodes.reserve(2 * dag.nodes.len());
    let graph = dag.graph();
    let uses = count_uses(dag, &graph);
    let mut lowerer = Lowerer {
        old: dag,
        new,
        cpu,
        scalars: table(dag.nodes.len()),
        vectors: FxHashMap::default(),
        groups: if cpu.vectors.is_empty() { Groups::default() } else { Groups::find(dag, &uses) },
        uses,
        splats: FxHashMap::default(),
        planners: FxHashMap::default(),
        landing: None,
        depth: 0,
    };
    lowerer.run(&graph.order)?;
    let scalars = &lowerer.scalars;
    tdc_ir::debug::carry_over(dag, &mut lowerer.new.dag, |node| scalars[node].as_slice());
    let Builder { dag: lowered, objects: own, .. } = lowerer.new;
    (*dag, **objects) = (lowered, own);
    Ok(())
}

/// Whether later rebuilds must leave a pure operation as it is. `from` is its first operand's type.
pub(crate) fn is_lowered(op: Op, ty: Ty, from: Ty) -> bool {
    ty.is_vector() || from.is_vector() || op.shape() == Shape::Opaque
}

struct Lowerer<'a> {
    old: &'a Dag,
    new: Builder,
    cpu: &'a Cpu,
    uses: SecondaryMap<NodeId, u32>,
    /// What each old node has become.
    scalars: SecondaryMap<NodeId, Option<NodeId>>,
    vectors: FxHashMap<NodeId, Rc<Value>>,
    groups: Groups,
    /// The constant in each lane of some new nodes that are not themselves constants.
    splats: FxHashMap<NodeId, i64>,
    planners: FxHashMap<Ty, plans::Planner>,
    /// The edge to a landing pad. Its arguments are made before the call that may take it.
    landing: Option<Exit>,
    /// How many expansions are in progress.
    depth: u32,
}

impl Lowerer<'_> {
    fn run(&mut self, order: &[BlockId]) -> Result<()> {
        let old = self.old;
        while self.new.dag.blocks.len() < old.blocks.len() {
            self.new.new_block();
        }
        let mask_sizes = masks::sizes_of_params(old);
        for &block in &order[1..] {
            for &param in &old.blocks[block].params {
                let value = self.add_param(block, old[param].ty, mask_sizes.get(&param).copied());
                self.set(param, value);
            }
        }
        self.new.start(ENTRY);
        self.enter();
        for &block in order {
            if block != ENTRY {
                self.new.start(block);
            }
            for id in old.body(block).filter(|&id| !old[id].is_marker()) {
                self.copy(block, id)
                    .map_err(|why| Failure { origin: old.origin(id), ..why.into() })?;
            }
        }
        Ok(())
    }

    fn add_param(&mut self, block: BlockId, ty: Ty, mask_size: Option<u32>) -> Value {
        let held =
            if ty.lane() == Ty::BOOL { ty.with_lane(Ty::int(mask_size.unwrap_or(8))) } else { ty };
        let piece = self.piece_type(held);
        let count = ty.lanes().div_ceil(piece.map_or(1, Ty::lanes));
        let params =
            (0..count).map(|_| self.new.add_param(block, piece.unwrap_or(ty.lane()))).collect();
        if piece.is_some() { Value::of_pieces(ty, params) } else { Value::of_lanes(ty, params) }
    }

    fn copy(&mut self, block: BlockId, id: NodeId) -> Result<(), String> {
        let (old, first) = (self.old, self.new.dag.nodes.next_key());
        self.new.dag.origins.extend(old.origin(id).map(|origin| (first, origin)));
        if old[id].ends_block() {
            self.terminator(block, id);
        } else if old[id].has_site() && old[id].op != Op::Vector {
            // Its results are the nodes that follow it.
            let results = self.site(block, id)?;
            (id.index() + 1..)
                .map(NodeId::new)
                .zip(results)
                .for_each(|(node, value)| self.set(node, value));
        } else if old[id].op != Op::Result {
            self.translate(id);
        }
        if old.locations[id] != 0 {
            for index in first.index()..self.new.dag.nodes.len() {
                self.new.dag.locations[NodeId::new(index)] = old.locations[id];
            }
        }
        Ok(())
    }

    fn translate(&mut self, id: NodeId) {
        let (old, mut node) = (self.old, self.old[id]);
        if node.ty.is_vector() || node.args().iter().any(|&own| old[own].ty.is_vector()) {
            // A shuffle may be part of a load or a store, and is then of no use to what is dead.
            let is_dead = self.uses[id] == 0 && !node.has_effect() && !node.floating;
            if is_dead {
                let lanes = Nodes::from_elem(self.undefined(node.ty.lane()), node.ty.lanes());
                return self.set(id, Value::of_lanes(node.ty, lanes));
            } else if self.groups.is_merged_later(id) || self.vectors.contains_key(&id) {
                return;
            }
            let in_pieces = !node.floating && !self.cpu.vectors.is_empty();
            let value = in_pieces.then(|| self.in_pieces(id)).flatten();
            let value = value.unwrap_or_else(|| Value::of_lanes(node.ty, self.as_scalars(id)));
            return self.set(id, value);
        }
        let test = self.test_of_mask(&node);
        self.scalars[id] = test.or_else(|| {
            for operand in node.args_mut() {
                *operand = self.scalar(*operand);
            }
            Some(self.new.dag.nodes.push(node))
        });
    }

    /// `None` if the operation is better done lane by lane, or must be.
    fn in_pieces(&mut self, id: NodeId) -> Option<Value> {
        let node = self.old[id];
        match (node.op, node.args()) {
            (Op::Load, &[address]) => self.load(id, address, node.access()?),
            (Op::Store, &[value, address]) => self.store(value, address, node.access()?),
            (Op::Shuffle, _) => self.old_shuffle(id),
            (Op::Trunc, &[wide]) if let Some(mean) = self.mean(wide, node.ty) => Some(mean),
            (Op::InsertLane, &[vector, lane, index]) => {
                let (index, vector) =
                    (self.known_lane(index, node.ty.lanes())?, self.value(vector));
                let lane = self.scalar(lane);
                self.with_lane(&vector, index, lane)
            }
            (Op::Freeze, &[value]) => {
                Some(Value::clone(&self.value(value))).filter(|own| !own.is_scalar)
            }
            (op, operands) if node.is_pure() && !operands.is_empty() => {
                let values: Vec<_> = operands.iter().map(|&own| self.value(own)).collect();
                self.operation(op, node.ty, &Vec::from_iter(values.iter().map(Rc::as_ref)))
            }
            _ => None,
        }
    }

    fn set(&mut self, node: NodeId, mut value: Value) {
        if !value.ty.is_vector() {
            self.scalars[node] = value.lanes.first().copied();
            return;
        }
        // Lanes are gathered where they are made, and not again by each user. A chain of insertions
        // is gathered at its end.
        let is_link = self.uses[node] == 1
            && self.old[node].op == Op::InsertLane
            && self.groups.is_inserted_into(node);
        if value.pieces.is_empty()
            && self.old[node].op != Op::Param
            && !is_link
            && !self.old[node].floating
            && self.piece_type(value.ty).is_some()
        {
            value.pieces = self.pieces(&value);
        }
        self.vectors.insert(node, Rc::new(value));
    }

    /// Translates a constant when it is first used. What it becomes has no place either.
    fn translate_floating(&mut self, node: NodeId) {
        let first = self.new.dag.nodes.len();
        self.translate(node);
        for index in first..self.new.dag.nodes.len() {
            self.new.dag.nodes[NodeId::new(index)].floating = true;
        }
    }

    fn scalar(&mut self, node: NodeId) -> NodeId {
        if self.scalars[node].is_none() {
            self.translate_floating(node);
        }
        self.scalars[node].expect("a value comes before its users")
    }

    fn value(&mut self, node: NodeId) -> Rc<Value> {
        let ty = self.old[node].ty;
        if !ty.is_vector() {
            return Rc::new(Value::of_lanes(ty, Nodes::from_elem(self.scalar(node), 1)));
        } else if !self.vectors.contains_key(&node) {
            self.translate_floating(node);
        }
        Rc::clone(&self.vectors[&node])
    }

    /// The scalars that an old value has.
    fn lanes(&mut self, node: NodeId) -> Nodes {
        let value = self.value(node);
        self.lanes_of(&value)
    }

    fn terminator(&mut self, block: BlockId, id: NodeId) {
        let (old, node) = (self.old, &self.old[id]);
        if node.op == Op::Return {
            return self.leave(&old.sites[node.index()].values);
        }
        for edge in &old.blocks[block].edges {
            let exit = self.landing.take().unwrap_or_else(|| self.exit(edge));
            self.new.add_edge(exit);
        }
        let operands: Nodes = node.args().iter().map(|&operand| self.pack(operand)).collect();
        self.new.end(node.op, &operands, node.data);
    }

    fn exit(&mut self, edge: &Exit) -> Exit {
        let mut args = Nodes::new();
        for (&argument, param) in edge.args.iter().zip(&self.old.blocks[edge.to].params) {
            let Some(wanted) = self.vectors.get(param).cloned() else {
                args.push(self.scalar(argument));
                continue;
            };
            let value = self.value(argument);
            args.extend(match self.mask_size(&wanted) {
                _ if wanted.is_scalar => self.lanes_of(&value),
                Some(bits) => {
                    let mask = self.as_mask(&value, bits);
                    self.pieces(&mask)
                }
                None => self.pieces(&value),
            });
        }
        Exit { args, ..*edge }
    }

    /// The results of a call, an intrinsic or inline assembly.
    fn site(&mut self, block: BlockId, id: NodeId) -> Result<Vec<Value>, String> {
        let (old, site) = (self.old, &self.old.sites[self.old[id].index()]);
        let results: Vec<Ty> = Passed::elements(&site.prototype.results).collect();
        let mut types =
            site.values.iter().map(|&value| old[value].ty).chain(results.iter().copied());
        let has_vectors = types.any(Ty::is_vector);
        match site.manner {
            Manner::Intrinsic(intrinsic)
                if has_vectors || matches!(intrinsic, Intrinsic::Target(_)) =>
            {
                if let Some(values) = self.intrinsic(id, intrinsic, &site.values, &results) {
                    return Ok(values);
                } else if has_vectors {
                    let mut lanes =
                        self.intrinsic_as_scalars(intrinsic, &site.values, &results)?.into_iter();
                    let value =
                        |&ty: &Ty| Value::of_lanes(ty, lanes.by_ref().take(ty.lanes()).collect());
                    return Ok(results.iter().map(value).collect());
                }
            }
            Manner::Unwinds(_) => self.landing = Some(self.exit(&old.blocks[block].edges[0])),
            _ => {}
        }
        Ok(self.call(&old[id], site))
    }
}
