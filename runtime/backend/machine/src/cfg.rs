//! The control-flow graph of machine code, and splitting its edges.

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::{BlockId, ENTRY, Graph, table};

use crate::edge::Edge;
use crate::{Block, Function, Successor};

/// Gives a block of its own to each edge that code could not otherwise be put on.
pub fn split_critical_edges(function: &mut Function) {
    let graph = function.graph();
    for edge in graph.order.iter().flat_map(|&block| function.edges(block)).collect::<Vec<_>>() {
        let from = &function.blocks[edge.from()];
        let successor = &from.successors[edge.index()];
        if from.branches()
            && (graph.predecessors(successor.to).len() > 1 || !successor.args.is_empty())
        {
            function.split(edge);
        }
    }
}

impl Function {
    pub fn graph(&self) -> Graph {
        Graph::new(self.blocks.len(), |block| {
            self.blocks[block].successors.iter().map(|successor| successor.to)
        })
    }

    /// For each block, whether control can get there.
    pub fn reached(&self) -> SecondaryMap<BlockId, bool> {
        let (mut is_reached, mut work) = (table::<BlockId, bool>(self.blocks.len()), vec![ENTRY]);
        while let Some(block) = work.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                work.extend(self.blocks[block].successors.iter().map(|successor| successor.to));
            }
        }
        is_reached
    }

    fn edges(&self, from: BlockId) -> impl Iterator<Item = Edge> + use<> {
        Edge::each(from, &self.blocks[from].successors)
    }

    fn split(&mut self, edge: Edge) {
        let middle = self.blocks.next_key();
        let successor = &mut self.blocks[edge.from()].successors[edge.index()];
        let onward = std::mem::replace(successor, Successor::new(middle, successor.weight));
        self.blocks.push(Block { successors: [onward].into_iter().collect(), ..Block::default() });
    }
}
