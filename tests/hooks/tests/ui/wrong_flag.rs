// `doubled` takes an `Edit`, but its pattern is not flagged as mutating.
use tdc_runtime::hook::{Edit, NodeId, hook};

tdc_runtime::include_target!("hooked");

#[hook]
fn doubled(_: &mut Edit, _: NodeId) -> Option<[NodeId; 1]> {
    None
}

#[hook]
fn half_product(_: &mut Edit, _: NodeId) -> Option<[NodeId; 1]> {
    None
}

fn main() {}
