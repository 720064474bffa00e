// `half_product` is flagged as mutating, but takes no `Edit`.
use tdc_runtime::hook::{Dag, NodeId, hook};

tdc_runtime::include_target!("hooked");

#[hook]
fn doubled(_: &Dag, _: NodeId) -> Option<[NodeId; 1]> {
    None
}

#[hook]
fn half_product(_: &Dag, _: NodeId) -> Option<[NodeId; 1]> {
    None
}

fn main() {}
