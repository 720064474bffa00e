//! What one function's code owes to the others in its module.
//!
//! The result never depends on the number of threads. A caller waits for just those `callees` that
//! the call graph puts before it. Functions that are to be small all wait before their last passes,
//! and one thread then makes a `Plan` for each.

mod callees;
mod links;
pub(crate) mod near;
pub(crate) mod outline;
mod repeats;

use rustc_hash::FxHashMap;

pub(crate) use callees::Callees;

#[derive(Clone, Default)]
pub(crate) struct Plan {
    pub(crate) cuts: Vec<outline::Cut>,
    /// For some of the functions that it calls: the most bytes from any call to there.
    pub(crate) distances: FxHashMap<near::Callee, i64>,
}
