// A plain matcher has no way to change the DAG.
use tdc_runtime::hook::{Dag, NodeId, Op, Ty, hook};

#[hook]
fn sneaky(dag: &Dag, node: NodeId) -> Option<[NodeId; 1]> {
    Some([dag.operation(Op::Add, Ty::Int(32), &[node, node])])
}

#[hook]
fn by_value(node: NodeId) -> Option<[NodeId; 1]> {
    Some([node])
}

fn main() {}
