//! What every stage of the back end stands on: a target, one processor of it, and the matcher that
//! says which of its patterns fit a node.
//!
//! Lowering asks the matcher what is worth keeping whole, and selection asks it what to emit, so the
//! two cannot disagree. This crate is a contract among tdc's own; `tdc-runtime` offers the part of it
//! that is a stable interface.

mod cost;
mod cpu;
pub mod failure;
pub mod hook;
pub mod info;
pub mod matcher;
pub mod objects;
mod options;
pub mod questions;
pub mod target;
pub mod trace;

pub use cpu::{Cpu, addressing};
pub use options::{FileType, Options, RelocationModel};
pub use target::Target;
