//! Compiles LLVM IR for any CPU that a set of tables describes.
//!
//! [`compile`] is the entry point, and `docs/architecture.md` in the repository is the map. Nothing
//! here knows any particular CPU, and nothing reads or writes files.

mod asm;
mod compile;
mod cpu;
mod dag;
mod error;
mod graph;
pub mod hook;
mod ir;
mod lower;
mod machine;
mod objects;
mod pipeline;

mod regalloc;
mod select;
mod target;
#[cfg(test)]
mod tests;

pub use compile::{Options, Output, compile};
pub use error::Error;
pub use pipeline::pass_names;
pub use target::Target;
#[doc(hidden)]
pub use tdc_tables as tables;

/// Defines `pub static TARGET: Target` from what the build script generated under this name.
///
/// The description's hooks must be in scope. Each target needs a module of its own.
#[macro_export]
macro_rules! include_target {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
    };
}
