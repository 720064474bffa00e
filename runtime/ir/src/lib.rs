//! The IR that tdc compiles: types, operations and their one meaning, functions and modules.
//!
//! It knows no CPU. A reader or a front end makes it with a [`Builder`], and the back end lowers it
//! in steps that keep the same form. This crate is the contract among tdc's own, which always have
//! the same version. `tdc-runtime` offers the part of it that is a stable interface.

/// Gives the types that tables hold their common traits. The caller needs a feature `bake`.
#[macro_export]
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "bake", derive(databake::Bake), databake(path = tdc_tables))]
        $item
    )*};
}

mod attributes;
mod builder;
mod dag;
pub mod debug;
mod error;
pub mod graph;
mod intrinsic;
mod meaning;
mod module;
mod objects;
mod op;
mod ordering;
pub mod text;
mod ty;
mod verify;

pub use attributes::*;
pub use builder::{Build, Builder};
pub use dag::*;
pub use error::{Error, Fault, Result, locate_each};
pub use intrinsic::Intrinsic;
pub use meaning::{ones, signed};
pub use module::*;
pub use objects::*;
pub use op::*;
pub use ordering::Ordering;
pub use ty::*;

data! {
    /// One of a CPU's registers, by its place in the target's tables. Only lowered code has any.
    #[derive(PartialOrd, Ord)]
    pub struct Reg(pub u16);
}

impl Reg {
    pub fn index(self) -> usize {
        self.0.into()
    }
}
