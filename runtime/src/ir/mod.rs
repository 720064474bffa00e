//! The reader of LLVM's textual IR.
//!
//! The module's outline is read first, without looking inside function bodies or initialisers.
//! Those are then read one by one on any thread, straight into a DAG or into assembly. The reader
//! takes aggregates and vectors apart, turns pointers into integers and spells out address
//! arithmetic.

mod arithmetic;
mod assembly;
mod attributes;
mod call;
mod constant;
mod debug;
mod exception;
mod function;
mod instruction;
mod intrinsic;
mod lexer;
mod memory;
mod module;
mod nodes;
mod outline;
mod protector;
mod symbols;
mod template;
mod terminator;
mod traits;
mod types;
mod vector;
mod vector_intrinsic;

pub(crate) use constant::Constant;
pub(crate) use function::read_function;
pub(crate) use module::{Definition, Global, Linkage, Module};
pub(crate) use outline::Outline;
pub(crate) use types::Type;

/// Bounds that turn hostile or runaway input into an error.
mod limits {
    pub(super) const NESTING: u32 = 200;
    pub(super) const INTEGER_BITS: u32 = 4096;
    pub(super) const VECTOR_BITS: u64 = 1 << 15;
    /// Scalars in an aggregate that is used as a value.
    pub(super) const AGGREGATE_ELEMENTS: u64 = 1 << 16;
    pub(super) const OBJECT_BYTES: u64 = 1 << 48;
}
