//! Lays out the frame, writes the prologue and epilogues, and expands what is not yet an instruction.
//!
//! From the stack pointer up: arguments of calls, spills, the function's objects (small ones first, so
//! that most are near), saved registers, the return address if it was pushed, and incoming arguments.

use cranelift_entity::SecondaryMap;
use tdc_tables::{Job, Kind, OperandKind, Reg};

use super::recipe::{Binding, fits, number, register};
use super::{Function, Inst, Opcode, Operand, Resource};
use crate::cpu::Cpu;
use crate::graph::ENTRY;
use crate::objects::{Area, DYNAMIC, MAX_FRAME_BYTES, OUTGOING, Objects, SlotId};

/// Whether some offset might be out of reach, whichever registers turn out to be saved.
pub(crate) fn may_need_scratch(objects: &Objects, cpu: &Cpu) -> bool {
    let saved = cpu.tables[objects.convention]
        .callee_saved
        .iter()
        .map(|&reg| u64::from(save_size(cpu, reg)));
    let slots =
        objects.slots.values().map(|slot| u64::from(slot.size) + u64::from(slot.alignment - 1));
    let incoming = objects
        .slots
        .values()
        .map(|slot| if let Area::Incoming(offset) = slot.area { offset } else { 0 })
        .max();
    let padding =
        3 * cpu.tables.frame.alignment + cpu.tables.pointer.bytes() + incoming.unwrap_or(0);
    saved.chain(slots).sum::<u64>() + u64::from(padding) > cpu.tables.frame.reach.into()
}

pub(crate) fn build_frame(
    function: &mut Function,
    objects: &Objects,
    cpu: &Cpu,
) -> Result<(), String> {
    let layout = Layout::new(function, objects, cpu)?;
    let mut writer = Writer { function, objects, cpu, layout, out: Vec::new() };
    for block in writer.function.blocks.keys() {
        let insts = std::mem::take(&mut writer.function.blocks[block].insts);
        writer.out.reserve(insts.len());
        if block == ENTRY {
            writer.prologue()?;
        }
        let epilogue_at = insts
            .last()
            .filter(|last| last.kind(cpu) == Kind::Return)
            .map(|_| writer.function.terminator_start(cpu, &insts));
        for (index, inst) in insts.into_iter().enumerate() {
            if epilogue_at == Some(index) {
                writer.epilogue()?;
            }
            writer.expand(inst)?;
        }
        let block = &mut writer.function.blocks[block];
        block.insts = std::mem::take(&mut writer.out);
        block.params.clear();
        block.successors.iter_mut().for_each(|successor| successor.args.clear());
    }
    Ok(())
}

fn save_size(cpu: &Cpu, reg: Reg) -> u32 {
    let pool = cpu.tables.registers.pools.iter().find(|pool| pool.order.contains(&reg));
    pool.map_or(cpu.tables.pointer.bytes(), |pool| pool.save_size)
}

struct Layout {
    /// From the stack pointer as the prologue leaves it.
    offsets: SecondaryMap<SlotId, i64>,
    /// The size of everything below the saved registers.
    body: i64,
    /// Each with its offset from the lowest.
    saved: Vec<(Reg, i64)>,
    saved_size: i64,
    /// Where among them the frame pointer points, if there is one.
    frame_pointer: Option<i64>,
}

impl Layout {
    fn new(function: &Function, objects: &Objects, cpu: &Cpu) -> Result<Layout, String> {
        let (frame, alignment) = (&cpu.tables.frame, u64::from(cpu.tables.frame.alignment));
        let (mut saved, mut size) = (Vec::new(), 0);
        for reg in registers_to_save(function, objects, cpu) {
            saved.push((reg, size as i64));
            size += u64::from(save_size(cpu, reg));
        }
        let pushed =
            if frame.return_address.is_some() { 0 } else { u64::from(cpu.tables.pointer.bytes()) };
        let mut own: Vec<_> = objects
            .slots
            .iter()
            .filter(|(_, slot)| matches!(slot.area, Area::Local | Area::Spill))
            .collect();
        let needs_alignment =
            objects.makes_calls || objects.dynamic_stack || !own.is_empty() || size > 0;
        let saved_size =
            if needs_alignment { (size + pushed).next_multiple_of(alignment) - pushed } else { 0 };

        let mut offsets = SecondaryMap::new();
        let mut end = u64::from(objects.slots[OUTGOING].size).next_multiple_of(alignment);
        offsets[DYNAMIC] = end as i64;
        own.sort_by_key(|(_, slot)| (slot.area != Area::Spill, slot.size));
        for (id, slot) in own {
            let start = end.next_multiple_of(slot.alignment.into());
            (offsets[id], end) = (start as i64, start + u64::from(slot.size));
        }
        let body = end.next_multiple_of(alignment);
        if body > MAX_FRAME_BYTES.min(cpu.tables.pointer.mask()) {
            return Err(format!("a frame of {body} bytes is too large"));
        }
        for (id, slot) in &objects.slots {
            if let Area::Incoming(offset) = slot.area {
                offsets[id] = (body + saved_size + pushed) as i64 + i64::from(offset);
            }
        }
        let frame_pointer = saved
            .iter()
            .find(|entry| entry.0 == frame.frame_pointer && objects.uses_frame_pointer())
            .map(|entry| entry.1);
        if objects.uses_frame_pointer() && frame_pointer.is_none() {
            return Err("the calling convention does not save the frame pointer".to_owned());
        }
        Ok(Layout {
            offsets,
            body: body as i64,
            saved,
            saved_size: saved_size as i64,
            frame_pointer,
        })
    }
}

fn registers_to_save(function: &Function, objects: &Objects, cpu: &Cpu) -> Vec<Reg> {
    let (frame, mut written) = (&cpu.tables.frame, vec![false; cpu.tables.registers.units.into()]);
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        function.effects(cpu, inst, |resource, role| {
            if let Resource::Unit(unit) = resource {
                written[usize::from(unit)] |= role.writes();
            }
        });
    }
    let is_needed = |&reg: &Reg| {
        cpu.tables[reg].units.iter().any(|&unit| written[usize::from(unit)])
            || objects.uses_frame_pointer()
                && (reg == frame.frame_pointer || Some(reg) == frame.return_address)
            || function.reserves_scratch && frame.scratch.contains(&reg)
    };
    cpu.tables[objects.convention].callee_saved.iter().copied().filter(is_needed).collect()
}

struct Writer<'a> {
    function: &'a mut Function,
    objects: &'a Objects,
    cpu: &'a Cpu,
    layout: Layout,
    out: Vec<Inst>,
}

impl Writer<'_> {
    fn attempt(&mut self, job: Job, bindings: &[Binding]) -> bool {
        self.function.follow_recipe(self.cpu, job, bindings, &mut self.out)
    }

    fn add_offset(&mut self, to: Reg, from: Reg, offset: i64) -> Result<(), String> {
        let done = to == from && offset == 0
            || self.attempt(Job::AddOffset, &[register(to), register(from), number(offset)]);
        done.then_some(()).ok_or_else(|| {
            format!("no `AddOffset` recipe adds {offset} to `{}`", self.cpu.tables[from].name)
        })
    }

    fn prologue(&mut self) -> Result<(), String> {
        let frame = &self.cpu.tables.frame;
        self.add_offset(frame.stack_pointer, frame.stack_pointer, -self.layout.saved_size)?;
        self.transfer_saved([Job::SaveMultiple, Job::Save, Job::Spill], false)?;
        if let Some(offset) = self.layout.frame_pointer {
            self.add_offset(frame.frame_pointer, frame.stack_pointer, offset)?;
        }
        self.add_offset(frame.stack_pointer, frame.stack_pointer, -self.layout.body)
    }

    fn epilogue(&mut self) -> Result<(), String> {
        let frame = &self.cpu.tables.frame;
        match self.layout.frame_pointer.filter(|_| self.objects.dynamic_stack) {
            Some(offset) => self.add_offset(frame.stack_pointer, frame.frame_pointer, -offset)?,
            None => self.add_offset(frame.stack_pointer, frame.stack_pointer, self.layout.body)?,
        }
        self.transfer_saved([Job::RestoreMultiple, Job::Restore, Job::Reload], true)?;
        self.add_offset(frame.stack_pointer, frame.stack_pointer, self.layout.saved_size)
    }

    /// Saves upwards or restores downwards, so that the lowest is next to the change of the stack pointer.
    fn transfer_saved(
        &mut self,
        [multiple, single, fallback]: [Job; 3],
        downwards: bool,
    ) -> Result<(), String> {
        let (saved, cpu) = (self.layout.saved.clone(), self.cpu);
        let base = register(cpu.tables.frame.stack_pointer);
        let mut runs: Vec<_> = saved
            .chunk_by(|a, b| save_size(cpu, a.0) == save_size(cpu, b.0))
            .map(<[_]>::to_vec)
            .collect();
        if downwards {
            runs.reverse();
        }
        for mut run in runs {
            let list = run.iter().flat_map(|entry| register(entry.0)).collect();
            if run.len() > 1 && self.attempt(multiple, &[list, base.clone(), number(run[0].1)]) {
                continue;
            } else if downwards {
                run.reverse();
            }
            for (reg, offset) in run {
                let bindings = [register(reg), base.clone(), number(offset)];
                if !self.attempt(single, &bindings) && !self.attempt(fallback, &bindings) {
                    return Err(format!("no recipe saves and restores `{}`", cpu.tables[reg].name));
                }
            }
        }
        Ok(())
    }

    fn address(&self, slot: SlotId, offset: i64) -> (Reg, i64) {
        let (frame, offset) = (&self.cpu.tables.frame, self.layout.offsets[slot] + offset);
        match self
            .layout
            .frame_pointer
            .filter(|_| self.objects.dynamic_stack && ![OUTGOING, DYNAMIC].contains(&slot))
        {
            Some(anchor) => (frame.frame_pointer, offset - self.layout.body - anchor),
            None => (frame.stack_pointer, offset),
        }
    }

    /// Puts an address that is out of reach into the `index`th scratch register.
    fn far_address(&mut self, index: usize, (base, offset): (Reg, i64)) -> Result<Reg, String> {
        let scratch = self
            .cpu
            .tables
            .frame
            .scratch
            .get(index)
            .filter(|&&reg| self.function.reserves_scratch || self.cpu.tables[reg].reserved);
        let scratch = *scratch.ok_or_else(|| {
            format!("the frame offset {offset} is out of reach, and no scratch register is free")
        })?;
        self.add_offset(scratch, base, offset).map(|()| scratch)
    }

    fn expand(&mut self, inst: Inst) -> Result<(), String> {
        let (tables, first) = (self.cpu.tables, self.out.len());
        let reg = self.function.registers(&inst).next().and_then(|register| register.phys());
        match (inst.opcode, reg, self.function.operands(&inst)) {
            (Opcode::Real(_), ..) => self.resolve_slots(inst)?,
            (Opcode::Copy, Some(to), &[_, Operand::Reg(from)]) if let Some(from) = from.phys() => {
                let is_done =
                    to == from || self.attempt(Job::Copy, &[register(to), register(from)]);
                if !is_done {
                    return Err(format!(
                        "no `Copy` recipe moves `{}` to `{}`",
                        tables[from].name, tables[to].name
                    ));
                }
            }
            (Opcode::FrameAddress, Some(to), &[_, Operand::Slot(slot), Operand::Imm(offset)]) => {
                let (base, offset) = self.address(slot, offset);
                self.add_offset(to, base, offset)?;
            }
            (opcode @ (Opcode::Spill | Opcode::Reload), Some(reg), &[_, Operand::Slot(slot)]) => {
                let (job, (base, offset)) = (
                    if opcode == Opcode::Spill { Job::Spill } else { Job::Reload },
                    self.address(slot, 0),
                );
                if !self.attempt(job, &[register(reg), register(base), number(offset)]) {
                    let near = self.far_address(0, (base, offset)).is_ok_and(|base| {
                        self.attempt(job, &[register(reg), register(base), number(0)])
                    });
                    near.then_some(()).ok_or_else(|| {
                        format!(
                            "no `{job:?}` recipe fits `{}` at offset {offset}",
                            tables[reg].name
                        )
                    })?;
                }
            }
            _ => {}
        }
        self.out[first..].iter_mut().for_each(|new| new.is_glued = inst.is_glued);
        Ok(())
    }

    /// Replaces each slot by a register and offset, in an addressing mode that can hold them.
    fn resolve_slots(&mut self, inst: Inst) -> Result<(), String> {
        let (cpu, mut far) = (self.cpu, 0);
        while let Some(at) = self
            .function
            .operands(&inst)
            .iter()
            .position(|operand| matches!(operand, Operand::Slot(_)))
        {
            let (_, spec) = self
                .function
                .described(cpu, &inst)
                .nth(at - 1)
                .expect("a slot follows its alternative");
            let (
                OperandKind::Choice { alternatives, .. },
                &[Operand::Slot(slot), Operand::Imm(offset), ..],
            ) = (cpu.tables[spec.ty].kind, &self.function.operands(&inst)[at..])
            else {
                unreachable!("only an alternative that displaces is given a slot");
            };
            let mode = |(base, offset): (Reg, i64)| {
                let operands = [register(base)[0], Operand::Imm(offset)];
                let modes = alternatives.iter().filter(|&&id| {
                    cpu.tables[id].displaces && cpu.has(cpu.tables[id].form.requires)
                });
                let suitable = modes.filter(|&&id| {
                    cpu.tables[id]
                        .form
                        .operands
                        .iter()
                        .zip(operands)
                        .all(|(spec, operand)| fits(cpu, cpu.tables[spec.ty].kind, operand))
                });
                suitable
                    .min_by_key(|&&id| cpu.tables[id].extension.width)
                    .map(|&id| [Operand::Alternative(id), operands[0], operands[1]])
            };
            let address = self.address(slot, offset);
            let resolved = match mode(address) {
                Some(resolved) => resolved,
                None => {
                    far += 1;
                    mode((self.far_address(far - 1, address)?, 0))
                        .ok_or("no addressing mode takes the scratch register")?
                }
            };
            self.function.operands_mut(&inst)[at - 1..at + 2].copy_from_slice(&resolved);
        }
        self.out.push(inst);
        Ok(())
    }
}
