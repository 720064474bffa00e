//! From the DAG as it was read to one that the target's patterns cover.
//!
//! A pass here does not edit the DAG: it builds a new one, in one walk over the old. Every new node
//! goes through the [`Builder`](builder::Builder), which simplifies it, expands it if the target
//! lacks it, and shares it with an equal node. So combining and legalising need no worklist and no
//! use lists, and what nothing uses is left behind.
//!
//! [`expand`] works on the IR's own types, and removes all but simple operations. [`legalise`] then
//! maps each value onto legal types and applies the calling conventions.

mod builder;
mod built_in;
mod calls;
mod control;
mod convention;
mod division;
mod exits;
mod expand;
mod float_bits;
mod induction;
mod known;
mod legalise;
mod loops;
mod memory;
mod merge_params;
mod merge_stores;
mod operations;
mod parts;
mod protector;
mod raw_floats;
mod rebuild;
mod simplify;
mod variadic;

pub(crate) use induction::reduce_strength;
pub(crate) use merge_params::merge_params;
pub(crate) use merge_stores::merge_stores;
pub(crate) use rebuild::{expand, legalise};
