//! How the caller's frame is found from each instruction, for the unwind tables.
//!
//! Each step of the prologue and of an epilogue marks its last instruction with a state. States are
//! numbered in the order in which they follow one another, so a pass may join or reorder the marks.

use tdc_ir::graph::{BlockId, ENTRY};
use tdc_tables::Reg;

use crate::Function;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State {
    /// The stack pointer before the call was `base` plus `offset`.
    pub base: Reg,
    pub offset: i64,
    pub has_saved: bool,
    /// The return address has a signature.
    pub is_signed: bool,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Unwinding {
    /// From the one on entry, to that at a return.
    pub states: Vec<State>,
    /// The one between the prologue and the epilogues.
    pub body: u8,
    /// Where registers are saved, from the stack pointer before the call, lowest first.
    pub saved: Vec<(Reg, i64)>,
}

impl Function {
    /// The state that holds before the instruction of `block` with this index.
    pub fn frame_state_at(&self, block: BlockId, index: usize) -> u8 {
        let usual = if block == ENTRY { 0 } else { self.unwinding.body };
        let block = &self.blocks[block];
        let marks = block.insts[..index].iter().map(|inst| inst.frame_state);
        marks.fold(block.frame_state.unwrap_or(usual), u8::max)
    }
}
