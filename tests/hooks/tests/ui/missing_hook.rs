// `half_product` is missing, and `doubled` has one result too many.
use tdc_runtime::hook::{Dag, NodeId, hook};

tdc_runtime::include_target!("hooked");

#[hook]
fn doubled(_: &Dag, _: NodeId) -> Option<[NodeId; 2]> {
    None
}

fn main() {}
