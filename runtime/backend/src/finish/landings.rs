//! Marks each place that an indirect branch may reach, and leaves room for a patch at the entry.

use tdc_ir::graph::{BlockId, ENTRY};
use tdc_tables::{Job, Kind};

use tdc_cpu::Cpu;
use tdc_cpu::failure::Result;
use tdc_cpu::objects::Objects;
use tdc_machine::{Function, Inst, Operand};

pub(crate) fn mark_landings(function: &mut Function, objects: &Objects, cpu: &Cpu) -> Result<()> {
    let mut entry = Vec::new();
    if objects.attributes.marks_branch_targets {
        for block in jump_targets(function) {
            let mark = repeated(function, cpu, Job::JumpTarget, 1)?;
            function.blocks[block].insts.splice(..0, mark);
        }
        if objects.resumes {
            mark_after_calls(function, cpu)?;
        }
        entry = repeated(function, cpu, Job::CallTarget, 1)?;
    }
    function.patch_offset = entry.iter().map(|inst| function.size(cpu, inst)).sum();
    entry.extend(repeated(function, cpu, Job::Nothing, objects.attributes.patch_entry)?);
    if !entry.is_empty() {
        function.blocks[ENTRY].insts.splice(..0, entry);
    }
    Ok(())
}

/// The instructions of a recipe without operands, `count` times.
pub(crate) fn repeated(
    function: &mut Function,
    cpu: &Cpu,
    job: Job,
    count: u32,
) -> Result<Vec<Inst>> {
    let mut insts = Vec::new();
    for _ in 0..count {
        if !function.follow_recipe(cpu, job, &[], &mut insts) {
            return Err(
                format!("its attributes need a `{job:?}` recipe, which the target lacks").into()
            );
        }
    }
    Ok(insts)
}

/// The blocks in tables, and landing pads.
fn jump_targets(function: &Function) -> Vec<BlockId> {
    let mut targets = Vec::new();
    for &id in &function.layout {
        let block = &function.blocks[id];
        if block.table.is_some() {
            targets.extend(block.successors.iter().map(|successor| successor.to));
        }
        for inst in &block.insts {
            if let [.., Operand::Block(pad), Operand::Pad(_)] = *function.operands(inst) {
                targets.push(pad);
            }
        }
    }
    targets.sort_unstable();
    targets.dedup();
    targets
}

/// A second return from a function such as `setjmp` is an indirect jump.
fn mark_after_calls(function: &mut Function, cpu: &Cpu) -> Result<()> {
    for block in function.layout.clone() {
        let mut marked = Vec::new();
        for inst in std::mem::take(&mut function.blocks[block].insts) {
            marked.push(inst);
            if inst.kind(cpu) == Kind::Call {
                marked.extend(repeated(function, cpu, Job::JumpTarget, 1)?);
            }
        }
        function.blocks[block].insts = marked;
    }
    Ok(())
}
