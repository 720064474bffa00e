//! Compiles tdc's IR for any CPU that a set of tables describes.
//!
//! A function goes through the folders in this order: `lower`, `select`, `optimise` and `allocate`
//! in turns, `finish` and `emit`. `machine` has the machine code that most of them share, and
//! `pipeline` the table of passes. This crate is the contract among tdc's own; `tdc-runtime` offers
//! the part of it that is a stable interface.

mod allocate;
mod compile;
pub mod cpu;
pub mod emit;
pub mod failure;
mod finish;
pub mod hook;
pub mod info;
mod lower;
pub mod machine;
mod names;
mod objects;
mod optimise;
mod options;
pub mod pipeline;
mod requests;
mod select;
pub mod target;
#[cfg(test)]
mod tests;

pub use compile::{Output, compile};
pub use options::{FileType, Options, RelocationModel};
pub use target::Target;
