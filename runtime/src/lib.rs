//! Compiles LLVM IR for any CPU that a set of tables describes.
//!
//! [`compile`], [`assemble`], [`disassemble`] and [`link`] are the entry points, and [`build`] is for
//! a front end without LLVM. `docs/architecture.md` in the repository is the map. Nothing here knows
//! any particular CPU, and nothing reads or writes files.

pub mod build;
mod builtins;
mod compile;
#[doc(hidden)]
pub mod firmware;
#[cfg(feature = "jit")]
pub mod jit;
#[doc(hidden)]
pub mod linker;
pub mod simulate;
mod tools;

pub use compile::{compile, compile_bitcode, compile_dump, explain};
pub use tdc_backend::pipeline::pass_names;
pub use tdc_backend::{FileType, Goal, Options, Output, RelocationModel, Target, hook, info};
#[doc(hidden)]
pub use tdc_check::{Sample, audit, probe, rules, samples};
pub use tdc_ir::Error;
#[doc(hidden)]
pub use tdc_llvm::accepted;
pub use tdc_llvm::bitcode::is_bitcode;
#[doc(hidden)]
pub use tdc_llvm::bitcode::to_text as bitcode_text;
pub use tdc_mc::link::{Memory, Region};
#[doc(hidden)]
pub use tdc_tables as tables;
pub use tools::{
    assemble, assemble_with_files, assemble_with_warnings, disassemble, disassemble_raw, link,
};

/// Defines `pub static TARGET: Target` from what the build script generated under this name.
///
/// The description's hooks must be in scope. Each target needs a module of its own.
#[macro_export]
macro_rules! include_target {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
    };
}
