//! An edge of the control-flow graph.
//!
//! It can only be had from a block's list of successors, so there is no way to ask for a split
//! between two blocks that are not neighbours.

use tdc_ir::graph::BlockId;

#[derive(Clone, Copy)]
pub struct Edge {
    from: BlockId,
    index: usize,
}

impl Edge {
    pub fn each<T>(from: BlockId, successors: &[T]) -> impl Iterator<Item = Edge> + use<T> {
        (0..successors.len()).map(move |index| Edge { from, index })
    }

    pub fn from(self) -> BlockId {
        self.from
    }

    /// Its place among the successors.
    pub fn index(self) -> usize {
        self.index
    }
}
