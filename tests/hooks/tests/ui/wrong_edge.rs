//! An edge cannot be made up from two blocks, say to split one that does not exist.
#![allow(dead_code)]

extern crate self as tdc_ir;

mod graph {
    pub type BlockId = u32;
}

#[path = "../../../../runtime/backend/machine/src/edge.rs"]
mod edge;

fn main() {
    let _ = edge::Edge { from: 0, index: 7 };
}
