//! The reader of LLVM's textual IR.
//!
//! The module's outline is read first, without looking inside function bodies or initialisers. Those
//! are then read one by one on any thread, straight into a DAG or into assembly. The reader takes
//! aggregates apart, turns pointers into integers and spells out address arithmetic.

mod attributes;
mod call;
mod constant;
mod function;
mod instruction;
mod intrinsic;
mod lexer;
mod memory;
mod module;
mod nodes;
mod outline;
mod terminator;
mod types;

pub(crate) use constant::Constant;
pub(crate) use function::read_function;
pub(crate) use module::{Definition, Global, Linkage, Module};
pub(crate) use outline::Outline;
pub(crate) use types::Type;

/// Bounds that turn hostile or runaway input into an error.
mod limits {
    pub(super) const NESTING: u32 = 200;
    pub(super) const INTEGER_BITS: u32 = 4096;
    /// Scalars in an aggregate that is used as a value.
    pub(super) const AGGREGATE_ELEMENTS: u64 = 1 << 16;
    pub(super) const OBJECT_BYTES: u64 = 1 << 48;
}
