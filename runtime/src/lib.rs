//! Compiles LLVM IR for any CPU that a set of tables describes.
//!
//! [`compile`], [`assemble`], [`disassemble`] and [`link`] are the entry points, and
//! `docs/architecture.md` in the repository is the map. Nothing here knows any particular CPU, and
//! nothing reads or writes files.

mod addressing;
mod asm;
mod assembler;
#[doc(hidden)]
pub mod audit;
mod builtins;
mod code;
mod compile;
mod cpu;
mod dag;
mod disassemble;
mod elf;
mod error;
mod graph;
pub mod hook;
pub mod info;
mod ir;
mod link;
mod lower;
mod machine;
mod objects;
mod options;
mod pipeline;
#[doc(hidden)]
pub mod probe;
mod regalloc;
mod select;
mod target;
#[cfg(test)]
mod tests;

pub use assembler::{assemble, assemble_with_files, assemble_with_warnings};
#[doc(hidden)]
pub use code::samples::{Sample, samples};
pub use compile::{Output, compile};
pub use disassemble::{disassemble, disassemble_raw};
pub use error::Error;
pub use link::{Memory, Region, link};
pub use options::{FileType, Options, RelocationModel};
pub use pipeline::pass_names;
pub use target::Target;
#[doc(hidden)]
pub use tdc_tables as tables;

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        let _ = write!($out, $($format)*);
    }};
}
use put;

/// Defines `pub static TARGET: Target` from what the build script generated under this name.
///
/// The description's hooks must be in scope. Each target needs a module of its own.
#[macro_export]
macro_rules! include_target {
    ($name:literal) => {
        include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
    };
}
