//! Replaces branches that cannot reach their targets by ones that can.
//!
//! Every branch starts in its shortest form and only ever grows, so the iteration ends.

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::{BlockId, table};
use tdc_tables::Occasion::{Branching, Shortening};
use tdc_tables::{Kind, Reg};

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::{Function, Inst, Opcode, Operand};

/// More than a packet, or than the bias of any distance.
const MARGIN: i64 = 64;

pub(crate) fn relax(function: &mut Function, objects: &Objects, cpu: &Cpu) -> Result<(), String> {
    let has_assembly = function.has_assembly();
    // Padding is known only if no code can shrink afterwards.
    let is_exact = !has_assembly
        && objects.attributes.patch_prefix == 0
        && cpu.tables.packets.is_none()
        && !cpu.tables[cpu.jump].has_delay_slot
        && !cpu.tables.has_peepholes(Branching);
    let mut sizes = table::<BlockId, i64>(function.blocks.len());
    function.layout.iter().for_each(|&block| sizes[block] = function.block_size(cpu, block));
    // No two places are ever further apart than with every branch at its longest.
    let mut widest = None;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let starts = match is_exact {
            true => function.block_starts(|block| sizes[block]),
            false => function.loose_starts(&sizes),
        };
        for place in 0..function.layout.len() {
            let block = function.layout[place];
            let size = &mut sizes[block];
            let (mut at, mut grew) = (starts[block] + *size, false);
            // Only a conditional branch and a jump, at the end of a block, have a block as their
            // target.
            for index in (0..function.blocks[block].insts.len()).rev().take(2) {
                let inst = function.blocks[block].insts[index];
                at -= function.size(cpu, &inst);
                if let Some(larger) = function.with_larger_entries(cpu, &inst, |to| starts[to] - at)
                {
                    (function.blocks[block].insts[index], grew) = (larger, true);
                } else if let Some(target) =
                    function
                        .unreachable_target(cpu, &inst, has_assembly, |target| starts[target] - at)
                {
                    let widest = widest.get_or_insert_with(|| function.widest_starts(cpu));
                    let ends = [widest[block].0, widest[block].1];
                    let distances = ends.map(|end| widest[target].0 - end);
                    let longer = lengthen(function, cpu, inst, target, distances)?;
                    function.blocks[block].insts.splice(index..=index, longer);
                    grew = true;
                }
            }
            if grew {
                (*size, changed) = (function.block_size(cpu, block), true);
            }
        }
    }
    if is_exact {
        function.sizes = Some(sizes);
    } else if !has_assembly {
        shorten_branches(function, cpu, &sizes);
    }
    Ok(())
}

/// This brings no target further from its branch.
fn shorten_branches(function: &mut Function, cpu: &Cpu, sizes: &SecondaryMap<BlockId, i64>) {
    let starts = function.loose_starts(sizes);
    for block in function.layout.clone() {
        let insts = &function.blocks[block].insts;
        let Some(last) = insts.iter().rposition(|inst| inst.kind(cpu) == Kind::Branch) else {
            continue;
        };
        for rule in insts[last].real().into_iter().flat_map(|id| cpu.peepholes(id, Branching)) {
            let insts = &function.blocks[block].insts;
            let Some(first) = (last + 1).checked_sub(rule.matches.len()) else { continue };
            let old = insts[first..=last].to_vec();
            let after: i64 = insts[last + 1..].iter().map(|inst| function.size(cpu, inst)).sum();
            let Some(&[new]) = function.rewrite(cpu, rule, &old, &[]).as_deref() else { continue };
            let at = starts[block] + sizes[block] - after - function.size(cpu, &new);
            let is_direct = function.inner_distance(cpu, &new).is_none();
            if is_direct
                && function
                    .unreachable_target(cpu, &new, false, |target| starts[target] - at)
                    .is_none()
            {
                function.blocks[block].insts.splice(first..=last, [new]);
                break;
            }
        }
    }
}

/// The registers that a function must keep free, if it may be large enough for a jump that needs
/// them.
pub(crate) fn jump_temporaries(function: &Function, cpu: &Cpu) -> Vec<Reg> {
    /// Inline assembly can be measured only once its operands have their registers.
    const BYTES_OF_ASSEMBLY: i64 = 1 << 16;

    let may_skip_assembly =
        function.blocks.values().any(|block| block.branches()) && function.has_assembly();
    let size = function.size_bound() + i64::from(may_skip_assembly) * BYTES_OF_ASSEMBLY;
    let mut needed = Vec::new();
    for id in cpu.longer_forms(cpu.jump) {
        needed.extend(cpu.temporaries(id));
        if cpu.tables.reach(id) >= size {
            break;
        }
    }
    needed
}

fn lengthen(
    function: &mut Function,
    cpu: &Cpu,
    mut branch: Inst,
    target: BlockId,
    distances: [i64; 2],
) -> Result<Vec<Inst>, String> {
    if let Some(longer) = branch.real().and_then(|id| function.longer_forms(cpu, id).nth(1)) {
        branch.opcode = Opcode::Real(longer);
        return Ok(vec![branch]);
    } else if branch.kind(cpu) != Kind::Branch || !function.invert(cpu, &mut branch) {
        return Err("a branch is too far for every form that the target has".to_owned());
    }
    // The opposite branch skips a jump. So that the distance is final, the jump is sure to reach
    // all `distances`, and the branch as short as an assembler would make it.
    let mut rules = branch.real().into_iter().flat_map(|id| cpu.peepholes(id, Shortening));
    if let Some([shorter]) =
        rules.find_map(|rule| function.rewrite(cpu, rule, &[branch], &[])).as_deref()
    {
        branch = *shorter;
    }
    let furthest = distances[0].abs().max(distances[1].abs()) + MARGIN;
    let sure = cpu.longer_forms(cpu.jump).find(|&id| cpu.tables.reach(id) > furthest);
    let form = Opcode::Real(sure.unwrap_or(function.longest(cpu, cpu.jump)));
    let jump = Inst { is_glued: true, ..function.inst(form, &[Operand::Block(target)]) };
    function
        .set_target(&branch, Operand::Imm(function.size(cpu, &branch) + function.size(cpu, &jump)));
    Ok(vec![branch, jump])
}
