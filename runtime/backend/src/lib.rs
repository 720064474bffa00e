//! Compiles tdc's IR for any CPU that a set of tables describes.
//!
//! After `tdc-lower`, a function goes through the folders in this order: `select`, `optimise` and
//! `allocate` in turns, `finish` and `emit`. `tdc-machine` has the machine code that they share,
//! and `pipeline` the table of passes. `across` has those that look at other functions.
//!
//! This crate is the contract among tdc's own; `tdc-runtime` offers
//! the part of it that is a stable interface.

mod across;
mod allocate;
mod compile;
mod debug;
pub mod emit;
mod finish;
mod names;
mod optimise;
pub mod pipeline;
mod requests;
mod select;
mod small;
pub mod story;
#[cfg(test)]
mod tests;

pub use compile::{Output, compile, explain};
pub use tdc_cpu::{Cpu, FileType, Options, RelocationModel, Target};
pub use tdc_cpu::{addressing, failure, hook, info, target};
pub use tdc_ir::Goal;
pub use tdc_machine as machine;
