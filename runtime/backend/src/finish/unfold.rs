//! Replaces each pseudo-instruction by what the first of its `Unfold` rules that fits makes of it.
//!
//! The new instructions are one group, since they may pass values in registers that no class has.

use tdc_cpu::Cpu;
use tdc_cpu::failure::Result;
use tdc_tables::Occasion;

use tdc_machine::{Function, Inst, groups};

/// How deep one pseudo-instruction may lead to others.
const MAX_DEPTH: usize = 16;

/// Says whether enough has changed that peepholes are worth trying again.
pub(crate) fn unfold(function: &mut Function, cpu: &Cpu) -> Result<bool> {
    let mut added = 0;
    for block in function.blocks.keys().filter(|_| cpu.has_pseudos) {
        let is_pseudo = |inst: &Inst| inst.real().is_some_and(|id| cpu.tables.unfolds(id));
        if !function.blocks[block].insts.iter().any(is_pseudo) {
            continue;
        }
        function.is_unfolded = true;
        let (old, mut out) = (std::mem::take(&mut function.blocks[block].insts), Vec::new());
        for group in groups(&old) {
            let first = out.len();
            unfold_all(function, cpu, group, MAX_DEPTH, &mut out)?;
            for (index, inst) in out[first..].iter_mut().enumerate() {
                inst.is_glued = index > 0;
            }
        }
        added += out.len().saturating_sub(old.len());
        function.blocks[block].insts = out;
    }
    Ok(added > 0)
}

fn unfold_all(
    function: &mut Function,
    cpu: &Cpu,
    insts: &[Inst],
    depth: usize,
    out: &mut Vec<Inst>,
) -> Result<()> {
    for (index, inst) in insts.iter().enumerate() {
        let Some(id) = inst.real().filter(|&id| cpu.tables.unfolds(id)) else {
            out.push(*inst);
            continue;
        };
        let form = &cpu.tables[id].form;
        let failure = |why: &str| format!("the `Pseudo` `{}` ({}) {why}", form.name, form.origin);
        if is_skipped(function, cpu, insts, index) {
            return Err(failure("has no size, so a branch cannot count on one").into());
        }
        let depth = depth.checked_sub(1).ok_or_else(|| failure("unfolds without end"))?;
        let mut rules = cpu.peepholes(id, Occasion::Unfolding);
        let new = rules.find_map(|rule| function.rewrite(cpu, rule, &[*inst], &[]));
        unfold_all(
            function,
            cpu,
            &new.ok_or_else(|| failure("has operands that no `Unfold` fits"))?,
            depth,
            out,
        )?;
    }
    Ok(())
}

/// Whether a branch among `insts` goes over the one with this index, or to it.
pub(super) fn is_skipped(function: &Function, cpu: &Cpu, insts: &[Inst], index: usize) -> bool {
    let start =
        |index: usize| insts[..index].iter().map(|inst| function.size(cpu, inst)).sum::<i64>();
    insts.iter().enumerate().any(|(own, branch)| match function.inner_distance(cpu, branch) {
        Some(distance) if own < index => start(own) + distance > start(index),
        Some(distance) => start(own) + distance <= start(index),
        None => false,
    })
}
