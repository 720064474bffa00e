//! Chooses the registers that the prologue saves, and those that it pushes only to make room.

use tdc_tables::{Job, Kind, Reg};

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::recipe::{number, register};
use tdc_machine::{Function, Inst, Resource};

pub(super) fn registers_to_save(function: &Function, objects: &Objects, cpu: &Cpu) -> Vec<Reg> {
    let (tables, frame) = (cpu.tables, cpu.frame);
    if !objects.window(cpu).is_empty() {
        return Vec::from_iter(objects.uses_frame_pointer().then_some(frame.frame_pointer));
    }
    let mut written = vec![false; tables.registers.units.into()];
    if objects.needs.saves_all {
        let classes = tables.registers.classes.iter().filter(|own| cpu.has(own.requires));
        for &reg in classes.flat_map(|own| own.members).filter(|&&reg| !cpu.lacks(reg)) {
            tables[reg].units.iter().for_each(|&unit| written[usize::from(unit)] = true);
        }
    }
    mark_written(
        function,
        function.blocks.values().flat_map(|block| &block.insts),
        cpu,
        &mut written,
    );
    let is_written = |reg: Reg, written: &[bool]| {
        tables[reg].units.iter().any(|&unit| written[usize::from(unit)])
    };
    let kept = tables[objects.convention].callee_saved;
    for class in tables.registers.classes {
        let Some(status) = class.status.filter(|status| kept.contains(status)) else { continue };
        if is_written(status, &written)
            || class.members.iter().any(|&reg| is_written(reg, &written))
        {
            for &unit in tables[status].units {
                written[usize::from(unit)] = true;
            }
            // Its recipe may move it through another register, which is saved first.
            let (mut draft, mut insts) = (Function::default(), Vec::new());
            let place = [register(status), register(frame.stack_pointer), number(0)];
            draft.follow_recipe(cpu, Job::Push, &place[..1], &mut insts);
            draft.follow_recipe(cpu, Job::Save, &place, &mut insts);
            mark_written(&draft, insts.iter(), cpu, &mut written);
        }
    }
    let is_needed = |&reg: &Reg| {
        is_written(reg, &written) && !cpu.is_reserved(reg)
            || objects.uses_frame_pointer()
                && (reg == frame.frame_pointer || Some(reg) == frame.return_address)
            || function.scratch.iter().any(|&own| cpu.overlap(own, reg))
            || function.jump_temporaries.iter().any(|&own| cpu.overlap(own, reg))
    };
    kept.iter().copied().filter(is_needed).collect()
}

/// For each unit, whether `insts` may change it.
fn mark_written<'a>(
    function: &Function,
    insts: impl Iterator<Item = &'a Inst>,
    cpu: &Cpu,
    written: &mut [bool],
) {
    for inst in insts {
        function.effects(cpu, inst, |resource, role| {
            if let Resource::Unit(unit) = resource {
                written[usize::from(unit)] |= role.writes();
            }
        });
    }
}

/// The registers that take up just so many `bytes`, if it pays to push them with those `saved`.
pub(super) fn fillers(
    function: &Function,
    objects: &Objects,
    cpu: &Cpu,
    saved: &[(Reg, i64)],
    bytes: u64,
) -> Option<Vec<Reg>> {
    // Where an epilogue is not followed by a return, any register may be live.
    if bytes == 0 || saved.is_empty() || function.frame_head.is_some() {
        return None;
    }
    let lasts = function.blocks.values().filter_map(|block| block.insts.last());
    let exits = lasts.filter(|last| last.kind(cpu) == Kind::Return);
    let mut taken = [cpu.tables[objects.convention].callee_saved, &function.reserved].concat();
    taken.extend(exits.flat_map(|exit| function.registers(exit).filter_map(|own| own.phys())));
    let is_taken =
        |reg: Reg| cpu.is_reserved(reg) || taken.iter().any(|&other| cpu.overlap(reg, other));
    let (mut chosen, mut size) = (Vec::new(), 0);
    for &reg in cpu.frame.fillers.iter().rev() {
        if size < bytes && !is_taken(reg) {
            chosen.insert(0, reg);
            size += u64::from(cpu.tables.save_size(reg));
        }
    }
    let pays = chosen.len() as f32 * cpu.price_of_saving(1.0) <= 2.0 * cpu.price(1.0);
    let list = chosen.iter().copied().chain(saved.iter().map(|entry| entry.0));
    let list = [list.flat_map(register).collect()];
    let fits = |job| Function::default().follow_recipe(cpu, job, &list, &mut Vec::new());
    (size == bytes && pays && fits(Job::Push) && fits(Job::Pop)).then_some(chosen)
}
