//! Drops a comparison whose flags are still there from an equal one.
//!
//! Within a block, all that lies between the two becomes one group, since the flags are now live
//! across it. From one block to the next, no group can protect them, so that is done last.

use smallvec::SmallVec;

use tdc_cpu::Cpu;
use tdc_machine::{Function, Inst, Resource, groups};
use tdc_tables::{InstructionId, Occasion};

/// A group cannot be split by a literal pool, so it must stay short.
const MAX_DISTANCE: usize = 8;

pub(crate) fn drop_retests(function: &mut Function, cpu: &Cpu) {
    let mut out = Vec::<Inst>::new();
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for group in groups(&insts) {
            match Some(group)
                .filter(|group| group.len() > 1)
                .and_then(|group| earlier_test(function, cpu, &out, &group[0]))
            {
                Some(at) => {
                    out[at + 1..].iter_mut().for_each(|inst| inst.is_glued = true);
                    out.extend_from_slice(&group[1..]);
                }
                None => out.extend_from_slice(group),
            }
        }
        insts.clear();
        insts.append(&mut out);
        function.blocks[block].insts = insts;
    }
}

/// The same for the first comparison of a block, when the only way there has just made it.
pub(crate) fn keep_flags(function: &mut Function, cpu: &Cpu) {
    let writes_flags = |id: InstructionId| {
        cpu.tables[id]
            .form
            .defs
            .iter()
            .flat_map(|&reg| cpu.tables[reg].units)
            .any(|&unit| cpu.is_flag(unit))
    };
    // These would put other instructions between the two.
    if cpu.tables.packets.is_some()
        || cpu.tables[cpu.jump].has_delay_slot
        || cpu.longer_forms(cpu.jump).any(writes_flags)
    {
        return;
    }
    let (graph, mut needless) = (function.graph(), Vec::new());
    for &block in &graph.order[1..] {
        let (&[from], insts) = (graph.predecessors(block), &function.blocks[block].insts) else {
            continue;
        };
        let Some(at) = insts.iter().skip(1).take(MAX_DISTANCE).position(|next| next.is_glued)
        else {
            continue;
        };
        let earlier = &function.blocks[from].insts;
        let earlier = &earlier[earlier.len().saturating_sub(MAX_DISTANCE)..];
        let before = SmallVec::<[Inst; 2 * MAX_DISTANCE]>::from_iter(
            earlier.iter().chain(&insts[..at]).copied(),
        );
        if let Some(first) = earlier_test(function, cpu, &before, &insts[at])
            && first < earlier.len()
            && !function.is_measured(cpu, insts)
            && !is_branch_that_can_shrink(function, cpu, &earlier[first..])
        {
            needless.push((block, at));
        }
    }
    for (block, at) in needless {
        function.blocks[block].insts.remove(at);
        function.blocks[block].insts[at].is_glued = false;
    }
}

/// Whether a `ShorterBranch` may yet take the place of the comparison and the branch that `insts`
/// start with.
fn is_branch_that_can_shrink(function: &Function, cpu: &Cpu, insts: &[Inst]) -> bool {
    let rules =
        insts.iter().filter_map(Inst::real).flat_map(|id| cpu.peepholes(id, Occasion::Branching));
    rules.into_iter().any(|rule| {
        function.may_match(&rule.matches[0], &insts[0])
            && function.applies(cpu, rule, &insts[..rule.matches.len().min(insts.len())])
    })
}

/// Where in `before` the flags that `test` would give were made.
fn earlier_test(function: &Function, cpu: &Cpu, before: &[Inst], test: &Inst) -> Option<usize> {
    let at = (0..before.len())
        .rev()
        .take(MAX_DISTANCE)
        .find(|&at| function.are_alike(&before[at], test))?;
    let (mut needed, mut holds) = (SmallVec::<[Resource; 8]>::new(), true);
    function.effects(cpu, test, |resource, role| {
        holds &= role.writes() == resource.is_flag(cpu);
        needed.push(resource);
    });
    for inst in &before[at + 1..] {
        function.effects(cpu, inst, |resource, role| {
            holds &= !(role.writes() && needed.contains(&resource))
        });
    }
    let is_plain = |inst: &Inst| {
        !function.has_hidden_effects(cpu, inst) && function.inner_distance(cpu, inst).is_none()
    };
    (holds && function.memory(test).is_none() && before[at..].iter().all(is_plain)).then_some(at)
}
