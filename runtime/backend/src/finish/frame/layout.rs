//! Decides where everything in the frame goes.
//!
//! From the stack pointer up: the home area and the arguments of calls, spills, the function's objects (small ones first,
//! so that most are near, but arrays beside a stack guard), saved registers, the return address if it was pushed, and incoming
//! arguments. Padding goes above the saved registers, unless they are pushed.

use cranelift_entity::SecondaryMap;
use tdc_ir::{Area, DYNAMIC, MAX_FRAME_BYTES, OUTGOING, SlotId};
use tdc_tables::{Immediate, Job, Kind, Reg};

use super::saved::{fillers, registers_to_save};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::{Function, Inst, Opcode, Operand};

/// Whether some offset might be out of reach, whichever registers turn out to be saved.
pub(crate) fn may_need_scratch(function: &Function, objects: &Objects, cpu: &Cpu) -> bool {
    // A scaled offset reaches only what is aligned, which an access may claim and not be.
    let is_between_steps = |operands: &[Operand]| {
        let &[Operand::Alternative(id), Operand::Slot(slot), Operand::Imm(offset)] = operands
        else {
            return false;
        };
        let slot = objects.slots[slot];
        let start = match slot.area {
            Area::Incoming(start) => start.into(),
            Area::Local => slot.alignment.into(),
            _ => 0,
        };
        let range = cpu.tables[cpu.tables[id].form.operands[1].ty].range();
        let zeros = (offset | start).trailing_zeros();
        matches!(range, Some(Immediate::Linear { shift, .. }) if zeros < shift.into())
    };
    may_outgrow_reach(objects, cpu, 0)
        || function.operands.windows(3).any(is_between_steps)
        || objects.needs.dynamic_stack && !cpu.frame.reaches_down
}

/// Whether the frame might be larger than an offset reaches, once it has `spilled` bytes more.
pub(crate) fn may_outgrow_reach(objects: &Objects, cpu: &Cpu, spilled: u64) -> bool {
    let saved = cpu.tables[objects.convention]
        .callee_saved
        .iter()
        .map(|&reg| u64::from(cpu.tables.save_size(reg)));
    let slots =
        objects.slots.values().map(|slot| u64::from(slot.size) + u64::from(slot.alignment - 1));
    let incoming = objects
        .slots
        .values()
        .map(|slot| if let Area::Incoming(offset) = slot.area { offset.unsigned_abs() } else { 0 })
        .max();
    let padding = 3 * cpu.frame.alignment
        + cpu.tables.pointer.bytes()
        + incoming.unwrap_or(0)
        + 2 * cpu.frame.home_area
        + argument_room(objects, cpu)
        + if cpu.pushes_arguments() { super::pushes::MAX_LEFT } else { 0 };
    saved.chain(slots).sum::<u64>() + u64::from(padding) + spilled > cpu.frame.reach.into()
}

/// Whether the function has anything in its frame, or reaches into its caller's.
pub(crate) fn has_objects(function: &Function, objects: &Objects) -> bool {
    objects.slots.values().any(|slot| slot.size > 0 && !matches!(slot.area, Area::Incoming(_)))
        || function.operands.iter().any(|operand| matches!(operand, Operand::Slot(_)))
}

/// The bytes below the caller's arguments in which those that came in registers are stored.
fn argument_room(objects: &Objects, cpu: &Cpu) -> u32 {
    let depths = objects.slots.values().map(|slot| {
        if let Area::Incoming(offset @ ..0) = slot.area { offset.unsigned_abs() } else { 0 }
    });
    depths
        .max()
        .unwrap_or(0)
        .saturating_sub(cpu.frame.home_area)
        .next_multiple_of(cpu.frame.alignment)
}

/// How the saved registers get onto the stack.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Saving {
    /// Room is made, and they are stored.
    Stored,
    Pushed,
    /// `Enter` pushes the last of them, and the others are stored.
    Entered,
}

pub(super) struct Layout {
    /// From the stack pointer as the prologue leaves it.
    pub(super) offsets: SecondaryMap<SlotId, i64>,
    /// The size of everything below the saved registers.
    pub(super) body: i64,
    pub(super) saving: Saving,
    /// Each with its offset from the lowest.
    pub(super) saved: Vec<(Reg, i64)>,
    pub(super) saved_size: i64,
    /// Pushed and popped with them, in place of making room for the body.
    pub(super) fillers: Vec<Reg>,
    /// Between the saved registers and the caller's frame.
    pub(super) above: i64,
    /// Where among them the frame pointer points, if there is one.
    pub(super) frame_pointer: Option<i64>,
}

impl Layout {
    pub(super) fn new(function: &Function, objects: &Objects, cpu: &Cpu) -> Result<Layout, String> {
        let (frame, alignment) = (cpu.frame, u64::from(cpu.frame.alignment));
        let saving = match [Job::Enter, Job::Push].map(|job| cpu.recipes(job).next().is_some()) {
            [true, _] if objects.uses_frame_pointer() => Saving::Entered,
            [_, true] => Saving::Pushed,
            _ => Saving::Stored,
        };
        let mut offsets = SecondaryMap::new();
        let home = if objects.needs.makes_calls { u64::from(frame.home_area) } else { 0 };
        let mut end = home + u64::from(objects.slots[OUTGOING].size).next_multiple_of(alignment);
        offsets[OUTGOING] = home as i64;
        offsets[DYNAMIC] = end as i64;
        let mut own: Vec<_> = objects
            .slots
            .iter()
            .filter(|(_, slot)| matches!(slot.area, Area::Local | Area::Spill | Area::Guard))
            .collect();
        // An array that overflows must reach the guard before any other object.
        let has_guard = own.iter().any(|(_, slot)| slot.area == Area::Guard);
        own.sort_by_key(|(_, slot)| {
            let array_size = slot.array_size.filter(|_| has_guard);
            (slot.area == Area::Guard, slot.area != Area::Spill, array_size, slot.size)
        });
        for &(id, slot) in &own {
            let start = end.next_multiple_of(slot.alignment.into());
            (offsets[id], end) = (start as i64, start + u64::from(slot.size));
        }
        let pushed =
            u64::from(cpu.tables.pushed_by_call() + cpu.tables[objects.convention].entry_bytes);
        // A call overwrites the return address, which matters only if there is a return.
        let returns = || {
            function
                .blocks
                .values()
                .flat_map(|block| block.insts.last())
                .any(|last| last.kind(cpu) == Kind::Return)
        };
        if objects.attributes.is_naked && (end > home || objects.needs.makes_calls && returns()) {
            return Err(
                "a `naked` function has no frame, so it can have no objects or calls".to_owned()
            );
        }
        let mut needed = if objects.attributes.is_naked {
            Vec::new()
        } else {
            registers_to_save(function, objects, cpu)
        };
        let all = cpu.tables[objects.convention].callee_saved;
        if frame.returns_by_popping
            && saving == Saving::Pushed
            && function.tail_callees.is_empty()
            && function.frame_head.is_none()
            && argument_room(objects, cpu) == 0
            && needed.iter().any(|&reg| cpu.is_home(reg))
        {
            needed.extend(frame.return_address.filter(|reg| !needed.contains(reg)));
        }
        let size = |registers: &[Reg]| {
            registers.iter().map(|&reg| u64::from(cpu.tables.save_size(reg))).sum::<u64>()
        };
        let padding = |bytes: u64| (bytes + pushed).next_multiple_of(alignment) - bytes - pushed;
        let needs_alignment = objects.needs.makes_calls
            || objects.needs.dynamic_stack
            || !own.is_empty()
            || saving == Saving::Stored && !needed.is_empty();
        if saving == Saving::Pushed && needs_alignment && end == 0 {
            // Pushing one more register saves moving the stack pointer twice.
            let filler = all.iter().find(|&&reg| {
                !needed.contains(&reg)
                    && size(&[reg]) == padding(size(&needed))
                    && !cpu.is_reserved(reg)
                    && cpu.is_home(reg)
            });
            needed.extend(filler);
        }
        let (mut saved, mut saved_size) = (Vec::new(), 0);
        for &reg in all.iter().filter(|reg| needed.contains(reg)) {
            saved.push((reg, saved_size as i64));
            saved_size += size(&[reg]);
        }
        let (body, above) = match saving {
            _ if !needs_alignment => (0, 0),
            Saving::Stored => (end.next_multiple_of(alignment), padding(saved_size)),
            _ => (end + padding(end + saved_size), 0),
        };
        if body > MAX_FRAME_BYTES.min(cpu.tables.pointer.mask()) {
            return Err(format!("a frame of {body} bytes is too large"));
        }
        let below = red_zone(function, objects, cpu).min(body);
        for id in objects.slots.keys().filter(|_| below > 0) {
            offsets[id] -= below as i64;
        }
        let body = body - below;
        let above = above + u64::from(argument_room(objects, cpu));
        for (id, slot) in &objects.slots {
            if let Area::Incoming(offset) = slot.area {
                offsets[id] = (body + saved_size + above + pushed) as i64
                    + i64::from(frame.home_area)
                    + i64::from(offset);
            }
        }
        for id in objects.slots.keys().filter(|_| frame.stack_pointer_bias > 0) {
            offsets[id] += i64::from(frame.stack_pointer_bias);
        }
        let frame_pointer = saved
            .iter()
            .find(|entry| entry.0 == frame.frame_pointer && objects.uses_frame_pointer())
            .map(|entry| entry.1);
        if objects.uses_frame_pointer() && frame_pointer.is_none() {
            return Err("the calling convention does not save the frame pointer".to_owned());
        }
        let is_simple = saving == Saving::Pushed && frame_pointer.is_none();
        let fillers = is_simple.then(|| fillers(function, objects, cpu, &saved, body));
        Ok(Layout {
            fillers: fillers.flatten().unwrap_or_default(),
            offsets,
            body: body as i64,
            saved,
            saved_size: saved_size as i64,
            saving,
            above: above as i64,
            frame_pointer,
        })
    }
}

/// How much of the frame may lie below the stack pointer.
fn red_zone(function: &Function, objects: &Objects, cpu: &Cpu) -> u64 {
    let (frame, needs) = (cpu.frame, &objects.needs);
    let is_unfit = objects.attributes.forbids_red_zone || objects.attributes.interrupt.is_some();
    if frame.red_zone == 0 || needs.makes_calls || needs.dynamic_stack || is_unfit {
        return 0;
    }
    let may_push = |inst: &Inst| match inst.real().map(|id| &cpu.tables[id]) {
        Some(own) => own.kind != Kind::Return && own.form.defs.contains(&frame.stack_pointer),
        None => matches!(inst.opcode, Opcode::Assembly(_)),
    };
    let mut insts = function.blocks.values().flat_map(|block| &block.insts);
    if insts.any(may_push) { 0 } else { frame.red_zone.into() }
}
