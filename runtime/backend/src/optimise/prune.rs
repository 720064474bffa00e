//! Removes instructions whose results nothing reads, once pseudo-instructions are unfolded.
//!
//! A pseudo-instruction makes all of its result, of which its users may need only a part. Each block
//! is walked backwards, so what only fed a removed instruction goes too. A group with a branch in it
//! stays whole, since that counts on the sizes.

use tdc_ir::AccessKind;
use tdc_tables::{Kind, Reg};

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::{Flow, Function, Inst, Liveness, Resource, Units, groups};

pub(crate) fn prune(function: &mut Function, objects: &Objects, flow: &Flow, cpu: &Cpu) {
    let liveness = Liveness::new(function, flow, cpu, objects.convention);
    let mut after = Vec::new();
    for block in function.blocks.keys() {
        liveness.after_each(block, &mut after);
        let Some(mut live) = after.last().copied() else { continue };
        let mut kept = Vec::new();
        for group in groups(&function.blocks[block].insts).rev() {
            let (is_measured, end) = (function.is_measured(cpu, group), kept.len());
            for inst in group.iter().rev() {
                if is_measured || is_needed(function, cpu, inst, live) {
                    live = live.before(function, cpu, inst, is_measured);
                    kept.push(*inst);
                }
            }
            if let Some(first) = kept[end..].last_mut() {
                first.is_glued = false;
            }
        }
        kept.reverse();
        function.blocks[block].insts = kept;
    }
}

fn is_needed(function: &Function, cpu: &Cpu, inst: &Inst, live: Units) -> bool {
    let Some(info) = inst.real().map(|id| &cpu.tables[id]) else { return true };
    let may_be_volatile = function.memory(inst).is_none_or(|own| own.kind == AccessKind::Volatile);
    if info.kind != Kind::Plain
        || info.side_effects
        || info.may_store
        || info.may_load && may_be_volatile
        || inst.frame_state != 0
    {
        return true;
    }
    let (mut has_result, mut is_read) = (false, false);
    function.effects(cpu, inst, |resource, role| {
        if let (Resource::Unit(unit), true) = (resource, role.writes()) {
            has_result = true;
            is_read |= live.has(unit) || is_read_unseen(function, cpu, unit);
        }
    });
    is_read || !has_result
}

/// Whether the unit matters even where no instruction reads it, as the stack pointer does.
fn is_read_unseen(function: &Function, cpu: &Cpu, unit: u16) -> bool {
    let has_unit = |&reg: &Reg| cpu.tables[reg].units.contains(&unit);
    let is_private = !cpu.is_flag(unit) && !cpu.is_allocatable[usize::from(unit)];
    is_private && !cpu.frame.scratch.iter().any(has_unit)
        || function.reserved.iter().chain(&cpu.frame.return_stack).any(has_unit)
}
