//! Which nodes matter, and how often each is used.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_tables::Op;

use super::{Dag, NodeId};
use crate::graph::{BlockId, Graph};

/// Counts only uses that lead to an effect, so dead cycles through parameters count as nothing.
pub(crate) fn count_uses(dag: &Dag, graph: &Graph) -> SecondaryMap<NodeId, u32> {
    let mut uses = SecondaryMap::<NodeId, u32>::new();
    uses.resize(dag.nodes.len());
    let mut params = SecondaryMap::<NodeId, Option<(BlockId, u32)>>::new();
    let mut incoming = SecondaryMap::<BlockId, SmallVec<[&[NodeId]; 2]>>::new();
    let mut work = Vec::new();
    for &block in &graph.order {
        for (&param, index) in dag.blocks[block].params.iter().zip(0..) {
            params[param] = Some((block, index));
        }
        for edge in dag.blocks[block].edges.iter().filter(|edge| !edge.args.is_empty()) {
            incoming[edge.to].push(&edge.args);
        }
        work.extend(dag.body(block).filter(|&node| dag[node].has_effect()));
    }
    while let Some(node) = work.pop() {
        let mut count = |input: NodeId| {
            uses[input] += 1;
            if uses[input] == 1 && !dag[input].has_effect() {
                work.push(input);
            }
        };
        match params[node].filter(|_| dag[node].op == Op::Param) {
            Some((block, index)) => {
                incoming[block].iter().for_each(|args| count(args[index as usize]))
            }
            None => dag.inputs(node).for_each(count),
        }
    }
    uses
}
