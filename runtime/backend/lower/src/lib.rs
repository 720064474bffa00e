//! From the IR as it was read to a DAG that the target's patterns cover.
//!
//! There are three rebuilds, each of which makes a new DAG in one walk over the old.
//! [`lower_vectors`] leaves only what the target can do to vectors, in the functions that have any.
//! [`expand`] works on the IR's own scalar types, and removes all but simple operations.
//! [`legalise`] then maps each value onto legal types and applies the calling conventions. The
//! optional passes between them edit the DAG in place.
//!
//! In the last two, every new node goes through the [`Builder`](builder::Builder), which simplifies
//! it, expands it if the target lacks it, and shares it with an equal node. So combining and
//! legalising need no worklist and no use lists, and what nothing uses is left behind.

mod algebra;
mod atomics;
mod blocks;
mod builder;
mod built_in;
mod calls;
mod carries;
mod control;
mod convention;
mod division;
mod exits;
mod float_bits;
mod induction;
mod intrinsics;
mod legalise;
mod loops;
mod memory;
mod merge_params;
mod merge_stores;
mod operations;
mod packing;
mod parts;
mod raw_floats;
mod rebuild;
mod share_bases;
mod share_exits;
mod share_slots;
mod simplify;
mod spaces;
mod stack;
mod symbols;
mod units;
mod variadic;
mod vectors;

use tdc_ir::{Global, GlobalId, Module};

use tdc_cpu::Cpu;

pub use induction::reduce_strength;
pub use legalise::legalise;
pub use merge_params::merge_params;
pub use merge_stores::merge_stores;
pub use rebuild::expand::expand;
pub use share_bases::share_bases;
pub use share_exits::share_exits;
pub use share_slots::share_slots;
pub use vectors::lower_vectors;

/// Which function of which module is lowered, and for which processor.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub id: GlobalId,
    pub cpu: &'a Cpu,
}

impl<'a> Context<'a> {
    pub fn function(&self) -> &'a Global {
        &self.module.globals[self.id]
    }
}
