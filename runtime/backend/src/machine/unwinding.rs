//! How the caller's frame is found from each instruction, for the unwind tables.
//!
//! Each step of the prologue and of an epilogue marks its last instruction with a state. States are
//! numbered in the order in which they follow one another, so a pass may join or reorder the marks.

use tdc_tables::Reg;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct State {
    /// The stack pointer before the call was `base` plus `offset`.
    pub(crate) base: Reg,
    pub(crate) offset: i64,
    pub(crate) has_saved: bool,
    /// The return address has a signature.
    pub(crate) is_signed: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Unwinding {
    /// From the one on entry, to that at a return.
    pub(crate) states: Vec<State>,
    /// The one between the prologue and the epilogues.
    pub(crate) body: u8,
    /// Where registers are saved, from the stack pointer before the call, lowest first.
    pub(crate) saved: Vec<(Reg, i64)>,
}
