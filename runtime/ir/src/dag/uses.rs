//! Which nodes matter, and how often each is used.

use cranelift_entity::SecondaryMap;

use super::{Dag, Data, NodeId};
use crate::Op;
use crate::graph::{Graph, table};

/// Counts only uses that lead to an effect, so dead cycles through parameters count as nothing.
pub fn count_uses(dag: &Dag, graph: &Graph) -> SecondaryMap<NodeId, u32> {
    let (mut uses, mut work) =
        (table::<NodeId, u32>(dag.nodes.len()), Vec::with_capacity(dag.nodes.len() / 2));
    // The arguments of each parameter are a list through `arguments`, which ends at its first
    // entry.
    let (mut latest, mut arguments) =
        (table::<NodeId, u32>(dag.nodes.len()), vec![(NodeId::default(), 0)]);
    arguments.reserve(dag.blocks.len());
    let nodes = dag.nodes.as_values_slice();
    for block in graph.order.iter().map(|&block| &dag.blocks[block]) {
        for edge in &block.edges {
            for (&param, &argument) in dag.blocks[edge.to].params.iter().zip(&edge.args) {
                arguments.push((
                    argument,
                    std::mem::replace(&mut latest[param], arguments.len() as u32),
                ));
            }
        }
        for (index, node) in block.range.clone().zip(&nodes[block.range.clone()]) {
            if !node.floating && node.has_effect() {
                work.push(NodeId::from_u32(index as u32));
            }
        }
    }
    while let Some(id) = work.pop() {
        let mut count = |input: NodeId| {
            let count = &mut uses[input];
            *count += 1;
            if *count == 1 && !dag[input].has_effect() {
                work.push(input);
            }
        };
        let node = &dag[id];
        node.args().iter().copied().for_each(&mut count);
        if node.has_site() {
            dag.sites[node.index()].values.iter().copied().for_each(count);
        } else if let Data::Expanded(value) = node.data {
            count(value);
        } else if node.op == Op::Param {
            let mut at = latest[id];
            while let (argument, earlier) = arguments[at as usize]
                && at != 0
            {
                count(argument);
                at = earlier;
            }
        }
    }
    uses
}
