//! Pushes the arguments of calls, where that is shorter than storing them in the frame.
//!
//! Until now each argument is a store to the slot of outgoing arguments. Here the stack pointer
//! follows those stores down, so they are right in any order, and a `Pushing` rule joins each with
//! its step. What calls leave on the stack is dropped all at once, before the block ends.

use tdc_cpu::Cpu;
use tdc_cpu::failure::Result;
use tdc_cpu::objects::Objects;
use tdc_ir::{Address, Base, OUTGOING};
use tdc_machine::{Function, Inst, Opcode, Operand};
use tdc_tables::{Kind, Occasion};

use super::Writer;

/// No more than so many bytes of old arguments stay on the stack under those of the next call.
pub(super) const MAX_LEFT: u32 = 32;

#[derive(Clone, Copy, Default)]
pub(super) struct Pushes {
    /// How far the stack pointer is below the place where the prologue left it.
    pub(super) depth: i64,
    /// The depth at which the arguments of the coming call start, once one has been stored.
    start: Option<i64>,
}

/// Whether the function's arguments are to be pushed. If so, their slot shrinks.
pub(super) fn plan(function: &Function, objects: &mut Objects, cpu: &Cpu) -> bool {
    if !cpu.pushes_arguments()
        || objects.slots[OUTGOING].size == 0
        || objects.needs.dynamic_stack
        || !objects.pads.is_empty()
        || objects.probe_distances(cpu).is_some()
    {
        return false;
    }
    for block in function.blocks.values() {
        let mut awaits_call = false;
        for (index, inst) in block.insts.iter().enumerate() {
            if function.operands(inst).contains(&Operand::Slot(OUTGOING)) {
                let is_alone =
                    !inst.is_glued && block.insts.get(index + 1).is_some_and(|next| !next.is_glued);
                if !is_alone || argument_offset(function, inst).is_none() {
                    return false;
                }
                awaits_call = true;
            } else if inst.kind(cpu) == Kind::Call {
                awaits_call = false;
            }
        }
        if awaits_call {
            return false;
        }
    }
    // A word for the last argument costs nothing in a frame that has other things.
    objects.slots[OUTGOING].size = 0;
    let mut slots = objects.slots.values();
    if slots.any(|own| own.size > 0 && !matches!(own.area, tdc_ir::Area::Incoming(_))) {
        objects.slots[OUTGOING].size = cpu.frame.alignment;
    }
    true
}

/// Where among the arguments `inst` stores, if that is all that it does with their slot.
fn argument_offset(function: &Function, inst: &Inst) -> Option<i64> {
    let operands = function.operands(inst);
    let mut places = (0..operands.len()).filter(|&at| operands[at] == Operand::Slot(OUTGOING));
    let (at, None) = (places.next()?, places.next()) else { return None };
    let memory = function.memory(inst).filter(|own| own.stores)?;
    let &Operand::Imm(offset) = operands.get(at + 1)? else { return None };
    // One that also loads has no one place, but nothing loads from this slot.
    let place = Address { base: Base::Slot(OUTGOING), offset };
    memory.place.is_none_or(|own| own.0 == place).then_some(offset)
}

impl Writer<'_> {
    /// Does what must come before the first of `rest`, which are the block's remaining instructions.
    /// Says whether it has written that instruction too.
    pub(super) fn push_before(&mut self, rest: &[Inst]) -> Result<bool> {
        let (cpu, inst) = (self.cpu, rest[0]);
        if let Some(offset) = argument_offset(self.function, &inst) {
            let start = self.start_of_arguments(rest)?;
            return self.push(inst, start - offset).map(|()| true);
        } else if inst.is_glued {
            return Ok(false);
        }
        let group = tdc_machine::groups(rest).next().unwrap_or_default();
        if group.iter().any(|own| own.kind(cpu) == Kind::Call) {
            if self.argument_bytes(rest) > 0 {
                let start = self.start_of_arguments(rest)?;
                self.set_depth(start)?;
            }
            self.pushes.start = None;
        } else if matches!(inst.opcode, Opcode::Assembly(_)) && self.pushes.start.is_none() {
            self.set_depth(0)?;
        }
        Ok(false)
    }

    /// Those of the first call in `rest`, with padding that keeps the stack aligned.
    fn argument_bytes(&self, rest: &[Inst]) -> i64 {
        let call = rest.iter().find(|own| own.kind(self.cpu) == Kind::Call);
        for operand in call.into_iter().flat_map(|own| self.function.operands(own)) {
            if let Operand::Arguments(bytes) = *operand {
                return bytes.next_multiple_of(self.cpu.frame.alignment).into();
            }
        }
        0
    }

    fn start_of_arguments(&mut self, rest: &[Inst]) -> Result<i64> {
        if let Some(start) = self.pushes.start {
            return Ok(start);
        } else if self.pushes.depth > MAX_LEFT.into() {
            self.set_depth(0)?;
        }
        // The word at the top of the stack is free, if it is the slot or an old argument.
        let (depth, word) = (self.pushes.depth, i64::from(self.cpu.frame.alignment));
        let reused = word.min(depth + i64::from(self.objects.slots[OUTGOING].size));
        Ok(*self.pushes.start.insert(depth - reused + self.argument_bytes(rest)))
    }

    /// Writes `store`, whose place is at this depth.
    fn push(&mut self, store: Inst, depth: i64) -> Result<()> {
        let (cpu, first) = (self.cpu, self.out.len());
        let stack_pointer = cpu.frame.stack_pointer;
        if depth > self.pushes.depth {
            // A store below the stack pointer is not safe from interrupts, so it stays only if a
            // rule joins it to the step.
            let (mut draft, step) = (store, depth - self.pushes.depth);
            self.function.add_operands(&mut draft, []);
            if self.resolve_slots(draft).is_ok() && self.out.len() == first + 1 {
                self.add_offset(stack_pointer, stack_pointer, -step)?;
                let old = self.out.split_off(first);
                let last = old.last().and_then(Inst::real);
                let mut rules =
                    last.into_iter().flat_map(|id| cpu.peepholes(id, Occasion::Pushing));
                if let Some(new) = rules.find_map(|own| self.function.rewrite(cpu, own, &old, &[]))
                {
                    self.out.extend(new);
                    self.note_depth(depth);
                    return Ok(());
                }
            }
            self.out.truncate(first);
            self.held = None;
            self.set_depth(depth)?;
        }
        self.resolve_slots(store)
    }

    pub(super) fn set_depth(&mut self, depth: i64) -> Result<()> {
        if depth != self.pushes.depth {
            let stack_pointer = self.cpu.frame.stack_pointer;
            self.add_offset(stack_pointer, stack_pointer, self.pushes.depth - depth)?;
            self.note_depth(depth);
        }
        Ok(())
    }

    /// Marks the last instruction with its step, for the unwind tables.
    fn note_depth(&mut self, depth: i64) {
        let step = depth - std::mem::replace(&mut self.pushes.depth, depth);
        if let Some(last) = self.out.last_mut() {
            self.function.add_operands(last, [Operand::Lowers(step as i32)]);
        }
    }
}

impl Pushes {
    /// What is added to an offset in the slot of arguments, and to one elsewhere in the frame.
    pub(super) fn shift(&self, is_argument: bool) -> i64 {
        self.depth - self.start.filter(|_| is_argument).unwrap_or(0)
    }
}
