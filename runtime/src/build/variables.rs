//! Turns variables into values.
//!
//! A block that reads a variable before it sets it gets a parameter for it. At the end, each edge
//! passes what the variable holds where the edge starts, which may give that block a parameter in
//! turn. A parameter that only ever gets one value, besides its own, is then replaced by that value.

use rustc_hash::FxHashMap;
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_ir::{Build, Builder, Dag, Data, NodeId, Op, Ty};

use super::Owner;

/// A place for values that can be set any number of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub(super) Owner, pub(super) usize);

#[derive(Default)]
pub(super) struct Variables {
    types: Vec<Ty>,
    /// What each variable holds at the end of each block, so far.
    latest: FxHashMap<(BlockId, usize), NodeId>,
    /// The block and the variable of each parameter, in the order in which they were added.
    parameters: Vec<(BlockId, usize)>,
}

impl Variables {
    pub(super) fn add(&mut self, ty: Ty) -> usize {
        self.types.push(ty);
        self.types.len() - 1
    }

    pub(super) fn ty(&self, variable: usize) -> Ty {
        self.types[variable]
    }

    pub(super) fn set(&mut self, block: BlockId, variable: usize, value: NodeId) {
        self.latest.insert((block, variable), value);
    }

    pub(super) fn get(&mut self, build: &mut Builder, block: BlockId, variable: usize) -> NodeId {
        let ty = self.types[variable];
        *self.latest.entry((block, variable)).or_insert_with(|| match ty.lane() {
            _ if block != ENTRY => {
                self.parameters.push((block, variable));
                build.add_param(block, ty)
            }
            Ty::Int(_) => build.int(ty, 0),
            _ => build.node(Op::FloatConst, ty, &[], Data::Int(0)),
        })
    }

    /// Gives the edges their arguments.
    pub(super) fn connect(&mut self, build: &mut Builder) {
        let mut ways_in = vec![Vec::new(); build.dag.blocks.len()];
        for from in build.dag.graph().order {
            for (index, edge) in build.dag.blocks[from].edges.iter().enumerate() {
                ways_in[edge.to.as_u32() as usize].push((from, index));
            }
        }
        let mut next = 0;
        while let Some(&(block, variable)) = self.parameters.get(next) {
            for &(from, index) in &ways_in[block.as_u32() as usize] {
                let argument = self.get(build, from, variable);
                build.dag.blocks[from].edges[index].args.push(argument);
            }
            next += 1;
        }
        drop_needless_parameters(&mut build.dag, &ways_in);
    }
}

/// Optimisers take a parameter of a loop for a value that changes, so this matters to them.
fn drop_needless_parameters(dag: &mut Dag, ways_in: &[Vec<(BlockId, usize)>]) {
    let order = dag.graph().order;
    let mut replacements = FxHashMap::<NodeId, NodeId>::default();
    let resolve = |replacements: &FxHashMap<NodeId, NodeId>, mut node: NodeId| {
        while let Some(&other) = replacements.get(&node) {
            node = other;
        }
        node
    };
    // Each round frees the parameters of one more level of loops.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &block in &order[1..] {
            for (place, &param) in dag.blocks[block].params.iter().enumerate() {
                let arguments = ways_in[block.as_u32() as usize]
                    .iter()
                    .map(|&(from, index)| dag.blocks[from].edges[index].args[place]);
                let mut others = arguments
                    .map(|node| resolve(&replacements, node))
                    .filter(|&node| node != param);
                if let Some(first) = others.next()
                    && others.all(|other| other == first)
                {
                    has_changed |= replacements.insert(param, first).is_none();
                }
            }
        }
    }
    for &block in &order[1..] {
        let params = dag.blocks[block].params.clone();
        for &(from, index) in &ways_in[block.as_u32() as usize] {
            let edge = &mut dag.blocks[from].edges[index];
            let kept = edge
                .args
                .iter()
                .zip(&params)
                .filter(|(_, param)| !replacements.contains_key(param));
            edge.args = kept.map(|(&argument, _)| argument).collect();
        }
        dag.blocks[block].params.retain(|param| !replacements.contains_key(param));
    }
    for operand in dag.uses_mut() {
        *operand = resolve(&replacements, *operand);
    }
}
