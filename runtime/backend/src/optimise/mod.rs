//! The optional passes on machine code, before registers are allocated and after.

pub(crate) mod loops;
pub(crate) mod motion;
pub(crate) mod peephole;
pub(crate) mod predicate;
pub(crate) mod prune;
pub(crate) mod retests;
pub(crate) mod reuse;
pub(crate) mod schedule;
mod steps;
pub(crate) mod tails;
pub(crate) mod wrap;
