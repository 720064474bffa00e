//! Builds the frame, and expands what is not yet an instruction: copies, spills and frame
//! addresses.

mod far;
mod layout;
mod protections;
mod pushes;
mod saved;
mod saves;
mod states;
mod vacate;

use tdc_ir::graph::{Dominators, ENTRY};
use tdc_ir::{Address, Alignment, Base, DYNAMIC, OUTGOING, SlotId, Ty};
use tdc_tables::{Emit, Job, Kind, Reg};

use layout::Layout;
use tdc_cpu::Cpu;
use tdc_cpu::failure::{Cause, Result};
use tdc_cpu::objects::Objects;
use tdc_machine::recipe::{Binding, number, register};
use tdc_machine::{Function, Inst, Memory, Opcode, Operand, State};

pub(crate) use layout::{has_objects, may_need_scratch, may_outgrow_reach};

pub(crate) fn build_frame(function: &mut Function, objects: &mut Objects, cpu: &Cpu) -> Result<()> {
    let is_pushing = pushes::plan(function, objects, cpu);
    let objects = &*objects;
    let layout = Layout::new(function, objects, cpu)?;
    let anchor = layout.frame_pointer.map(|_| cpu.frame.frame_pointer);
    function.saved =
        layout.saved.iter().map(|own| own.0).filter(|&reg| Some(reg) != anchor).collect();
    let filled = vacate::filled_registers(function, objects, cpu);
    let mut writer = Writer {
        filled,
        function,
        objects,
        cpu,
        layout,
        out: Vec::new(),
        state: states::on_entry(cpu),
        held: None,
        has_frame: true,
        pushes: pushes::Pushes::default(),
    };
    let head = writer.function.frame_head.take().unwrap_or(ENTRY);
    let dominators = (head != ENTRY).then(|| Dominators::new(&writer.function.graph()));
    let has_frame = |block| dominators.as_ref().is_none_or(|own| own.dominates(head, block));
    let mut exits = Vec::new();
    // Epilogues undo what the prologue has recorded, so that comes first.
    for block in [head].into_iter().chain(writer.function.blocks.keys().filter(|&own| own != head))
    {
        writer.has_frame = has_frame(block);
        let insts = std::mem::take(&mut writer.function.blocks[block].insts);
        refuse_skipped_copies(writer.function, cpu, &insts)?;
        writer.out.reserve(insts.len());
        writer.held = None;
        if head != ENTRY && (block == head || !writer.has_frame) {
            writer.function.blocks[block].frame_state = Some(0);
        }
        if block == head {
            writer.enter_by_convention()?;
            writer.sign_return_address(Job::SignReturn)?;
            writer.prologue()?;
            writer.record_body();
            writer.function.frame_size = (writer.depth_of_saved() + writer.layout.body) as u64;
        }
        let returns = insts.last().is_some_and(|last| last.kind(cpu) == Kind::Return);
        let end = writer.function.terminator_start(cpu, &insts);
        for (index, &inst) in insts.iter().enumerate() {
            if index == end {
                writer.set_depth(0)?;
            } else if is_pushing && writer.push_before(&insts[index..])? {
                continue;
            }
            if !writer.filled.is_empty() && !inst.is_glued {
                writer
                    .vacate_before(tdc_machine::groups(&insts[index..]).next().unwrap_or_default());
            }
            if index == end && returns && writer.has_frame {
                let first = writer.out.len();
                writer.epilogue()?;
                writer.sign_return_address(Job::CheckReturn)?;
                let location = writer.function.source_location(&inst);
                writer.out[first..].iter_mut().for_each(|new| new.location = location);
            }
            match objects.own_return(cpu).filter(|_| inst.kind(cpu) == Kind::Return) {
                Some(own) => writer.return_by(&own, &inst)?,
                None => writer.expand(inst)?,
            }
        }
        if !writer.function.blocks[block].is_dead_end {
            writer.set_depth(0)?;
        }
        writer.pushes = pushes::Pushes::default();
        if let [only] = &writer.function.blocks[block].successors[..]
            && writer.has_frame
            && !has_frame(only.to)
        {
            exits.push((block, only.to));
            writer.epilogue()?;
        }
        let block = &mut writer.function.blocks[block];
        block.insts = std::mem::take(&mut writer.out);
        block.params.clear();
        block.successors.iter_mut().for_each(|successor| successor.args.clear());
    }
    // A peephole may join an epilogue to its return.
    for (from, to) in exits {
        if let [mut only] = writer.function.blocks[to].insts[..]
            && only.kind(cpu) == Kind::Return
        {
            writer.function.add_operands(&mut only, []);
            writer.function.blocks[from].insts.push(only);
            writer.function.blocks[from].successors.clear();
        }
    }
    if let Some(tracking) = &mut writer.function.tracking {
        for slot in objects.slots.keys() {
            tracking.offsets[slot] =
                writer.layout.offsets[slot] - writer.function.frame_size as i64;
        }
    }
    writer.check_reserved()
}

/// A tied operand may have needed a copy where a pattern's branch has counted on none.
fn refuse_skipped_copies(function: &Function, cpu: &Cpu, insts: &[Inst]) -> Result<()> {
    for group in tdc_machine::groups(insts).filter(|group| group.len() > 2) {
        for (index, inst) in group.iter().enumerate() {
            let moves = function.as_copy(inst).is_some_and(|(to, from)| to.phys() != from.phys());
            if moves && super::unfold::is_skipped(function, cpu, group, index) {
                return Err("a tied operand needs a copy among instructions that a branch in their pattern goes over".into());
            }
        }
    }
    Ok(())
}

struct Writer<'a> {
    function: &'a mut Function,
    objects: &'a Objects,
    cpu: &'a Cpu,
    layout: Layout,
    out: Vec<Inst>,
    state: State,
    held: Option<far::Held>,
    /// The block in hand comes after the prologue.
    has_frame: bool,
    pushes: pushes::Pushes,
    /// The registers to mark as empty before control leaves.
    filled: Vec<Reg>,
}

impl Writer<'_> {
    fn attempt(&mut self, job: Job, bindings: &[Binding]) -> bool {
        self.function.follow_recipe(self.cpu, job, bindings, &mut self.out)
    }

    fn enter_by_convention(&mut self) -> Result<()> {
        let convention = &self.cpu.tables[self.objects.convention];
        if let Some(own) = convention.entry.filter(|_| !self.objects.attributes.is_naked) {
            let fits = self.function.instantiate(self.cpu, &own, &[], &mut self.out);
            fits.then_some(()).ok_or("the convention's `Entry` does not fit")?;
            self.stack_moved(-i64::from(convention.entry_bytes));
        }
        Ok(())
    }

    /// The convention's own return, which passes on what the usual one would have.
    fn return_by(&mut self, own: &Emit, usual: &Inst) -> Result<()> {
        let fits = self.function.instantiate(self.cpu, own, &[], &mut self.out);
        let last = self.out.last_mut().filter(|_| fits);
        let last = last.ok_or("the convention's `Return` does not fit")?;
        let results = self.function.registers(usual).filter(|register| register.role.is_late());
        let results: Vec<_> = results.map(Operand::Reg).collect();
        self.function.add_operands(last, results);
        Ok(())
    }

    /// `offset` as it is added to `base`. Addresses wrap around, so a frame may be larger than the
    /// greatest signed offset.
    fn wrapped(&self, base: Reg, offset: i64) -> i64 {
        Ty::int(self.cpu.tables.pointer.bits().max(self.cpu.tables[base].bits())).wrap(offset)
    }

    fn add_offset(&mut self, to: Reg, from: Reg, offset: i64) -> Result<()> {
        let offset = self.wrapped(from, offset);
        let done = to == from && offset == 0
            || self.attempt(Job::AddOffset, &[register(to), register(from), number(offset)]);
        done.then_some(()).ok_or_else(|| {
            Cause::FrameOffset.says(format!(
                "no `AddOffset` recipe adds {offset} to `{}`",
                self.cpu.tables[from].name
            ))
        })
    }

    /// Marks the instructions from `first` on that load or store as accesses to `size` bytes at
    /// `address`.
    fn note_access(&mut self, first: usize, address: Address, size: u32) {
        let alignment = Alignment::of(self.cpu.temporary_alignment(size).into()).at(address.offset);
        for inst in &mut self.out[first..] {
            let known = self.function.possible_memory(self.cpu, inst).map(|memory| Memory {
                alignment,
                place: Some((address, size)),
                ..memory
            });
            inst.memory = known.map(|memory| self.function.accesses.push(memory)).into();
        }
    }

    fn address(&self, slot: SlotId, offset: i64) -> (Reg, i64) {
        let (frame, offset) = (self.cpu.frame, self.layout.offsets[slot] + offset);
        let is_dynamic = self.objects.needs.dynamic_stack;
        let (base, offset) = match self.layout.frame_pointer {
            _ if !self.has_frame => {
                let Layout { body, saved_size, above, .. } = self.layout;
                (frame.stack_pointer, offset - body - saved_size - above)
            }
            _ if is_dynamic && [OUTGOING, DYNAMIC].contains(&slot) => (frame.stack_pointer, offset),
            Some(anchor) if is_dynamic && !frame.is_based => (
                frame.frame_pointer,
                offset - self.layout.body - anchor - i64::from(frame.frame_pointer_bias),
            ),
            _ => (frame.base(), offset + self.pushes.shift(slot == OUTGOING)),
        };
        (base, self.wrapped(base, offset))
    }

    fn expand(&mut self, inst: Inst) -> Result<()> {
        let (tables, first) = (self.cpu.tables, self.out.len());
        let reg = self.function.registers(&inst).next().and_then(|register| register.phys());
        match (inst.opcode, reg, self.function.operands(&inst)) {
            (Opcode::Real(_), ..) => self.resolve_slots(inst)?,
            (Opcode::Assembly(index), ..) => return self.assembly(inst, index),
            (Opcode::Copy, Some(to), &[_, Operand::Reg(from)]) if let Some(from) = from.phys() => {
                let is_done =
                    to == from || self.attempt(Job::Copy, &[register(to), register(from)]);
                if !is_done {
                    return Err(Cause::Move.says(format!(
                        "no `Copy` recipe moves `{}` to `{}`",
                        tables[from].name, tables[to].name
                    )));
                }
            }
            (Opcode::FrameAddress, Some(to), &[_, Operand::Slot(slot), Operand::Imm(offset)]) => {
                let (base, offset) = self.address(slot, offset);
                self.add_offset(to, base, offset)?;
            }
            (opcode @ (Opcode::Spill | Opcode::Reload), Some(reg), &[_, Operand::Slot(slot)]) => {
                let job = if opcode == Opcode::Spill { Job::Spill } else { Job::Reload };
                let (base, offset) = self.address(slot, 0);
                let access = |writer: &mut Self, (base, offset)| {
                    let bindings = [register(reg), register(base), number(offset)];
                    writer.attempt(job, &bindings).then_some(())
                };
                self.reach((base, offset), &mut 0, access).ok().flatten().ok_or_else(|| {
                    Cause::Move.says(format!(
                        "no `{job:?}` recipe fits `{}` at offset {offset}",
                        tables[reg].name
                    ))
                })?;
                self.note_access(
                    first,
                    Address { base: Base::Spill(slot), offset: 0 },
                    self.objects.slots[slot].size,
                );
            }
            _ => {}
        }
        self.out[first..]
            .iter_mut()
            .for_each(|new| (new.is_glued, new.location) = (inst.is_glued, inst.location));
        Ok(())
    }

    /// Replaces each slot by a register and offset, in an addressing mode that can hold them.
    fn resolve_slots(&mut self, inst: Inst) -> Result<()> {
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
            let [Operand::Slot(slot), Operand::Imm(offset), ..] =
                self.function.operands(&inst)[at..]
            else {
                unreachable!("only an alternative that displaces is given a slot");
            };
            let mode = |(base, offset)| Operand::displaced(cpu, spec, base, offset);
            let address = self.address(slot, offset);
            let resolved = self.reach(address, &mut far, |_, address| mode(address))?;
            let resolved = resolved.ok_or("no addressing mode takes the scratch register")?;
            self.function.operands_mut(&inst)[at - 1..at + 2].copy_from_slice(&resolved);
        }
        self.out.push(inst);
        Ok(())
    }
}
