//! How the caller's frame is found from each instruction, for the unwind tables.
//!
//! Each step of the prologue and of an epilogue marks its last instruction with a state. States are
//! numbered in the order in which they follow one another, so a pass may join or reorder the marks.

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_tables::Reg;

use crate::{Function, Inst, Operand};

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
    /// How far `insts` lower the stack pointer, by pushing and dropping arguments.
    #[inline]
    pub fn bytes_pushed(&self, insts: &[Inst]) -> i64 {
        let mut total = 0;
        for operand in insts.iter().flat_map(|inst| self.operands(inst)) {
            if let Operand::Lowers(bytes) = *operand {
                total += i64::from(bytes);
            }
        }
        total
    }

    /// The bytes of arguments that are on the stack at the start of each block.
    pub fn depths(&self) -> SecondaryMap<BlockId, i64> {
        let mut depths = SecondaryMap::new();
        if self.operands.iter().any(|own| matches!(own, Operand::Lowers(_))) {
            for block in self.graph().order {
                let depth = depths[block] + self.bytes_pushed(&self.blocks[block].insts);
                for successor in &self.blocks[block].successors {
                    depths[successor.to] = depth;
                }
            }
        }
        depths
    }

    /// The state that holds before the instruction of `block` with this index.
    pub fn frame_state_at(&self, block: BlockId, index: usize) -> u8 {
        let usual = if block == ENTRY { 0 } else { self.unwinding.body };
        let block = &self.blocks[block];
        let marks = block.insts[..index].iter().map(|inst| inst.frame_state);
        marks.fold(block.frame_state.unwrap_or(usual), u8::max)
    }
}
