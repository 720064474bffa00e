//! Gives edges that pass the same constants to one block a block of their own to do that in.
//!
//! Each would otherwise make the constants before its branch, whether that is taken or not.

use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_ir::graph::{BlockId, table};
use tdc_ir::{Block, Dag, Data, Exit, Node};
use tdc_tables::{Op, Ty};

pub fn share_exits(dag: &mut Dag, cpu: &Cpu) {
    let mut edges = Vec::new();
    // Blocks lie in the arena in the order of the graph, so only a loop's header is gone back to.
    let mut is_header = table::<BlockId, bool>(dag.blocks.len());
    for (from, block) in &dag.blocks {
        for (index, edge) in block.edges.iter().enumerate() {
            is_header[edge.to] |= dag.blocks[edge.to].range.start <= block.range.start;
            if edge.args.iter().any(|&argument| dag[argument].floating) {
                edges.push((edge.to, edge.args.clone(), from, index));
            }
        }
    }
    edges.sort_unstable();
    // The way through the new block takes a jump, which the other ways must pay for.
    let least = if cpu.prefers_size() { 2 } else { 3 };
    for alike in edges.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)) {
        let (to, args, ..) = &alike[0];
        if alike.len() < least || is_header[*to] {
            continue;
        }
        let start = dag.nodes.len();
        dag.nodes.push(Node::new(Op::Jump, Ty::Void, &[], Data::None));
        let edges = SmallVec::from_iter([Exit::new(*to, args)]);
        let shared = dag.blocks.push(Block { range: start..start + 1, edges, ..Block::default() });
        for &(_, _, from, index) in alike {
            let edge = &mut dag.blocks[from].edges[index];
            edge.to = shared;
            edge.args.clear();
        }
    }
}
