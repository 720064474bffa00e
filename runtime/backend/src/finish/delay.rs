//! Delay slots: the instruction after a branch, which runs before control leaves.
//!
//! Until now a branch has counted its slot in its own size, so filling one makes no distance longer.
//! The instruction of the slot stays before its branch, in one packet with it: a branch reads its
//! registers first, as the instructions of a packet do. Only writing the code puts it after.

use tdc_cpu::Cpu;
use tdc_cpu::failure::Result;
use tdc_ir::graph::{BlockId, table};
use tdc_tables::{ConventionId, Job, Kind, Reg, Role};

use super::packetise::needs;
use tdc_machine::{Flow, Function, Inst, Liveness, Units, groups};

/// How far from a branch an instruction for its slot is looked for.
const MAX_DISTANCE: usize = 16;

fn has_slot(cpu: &Cpu, inst: &Inst) -> bool {
    inst.real().is_some_and(|id| cpu.tables[id].has_delay_slot)
}

/// Moves an earlier instruction into each slot that has a suitable one.
pub(crate) fn fill_slots(function: &mut Function, cpu: &Cpu) {
    for block in function.blocks.keys() {
        if !function.blocks[block].insts.iter().any(|inst| has_slot(cpu, inst)) {
            continue;
        }
        let old = std::mem::take(&mut function.blocks[block].insts);
        // Nothing before `settled` may move.
        let (mut out, mut settled) = (Vec::with_capacity(old.len()), 0);
        for group in groups(&old) {
            let is_measured = function.is_measured(cpu, group);
            for inst in group {
                out.push(Inst { is_glued: inst.is_glued && is_measured, ..*inst });
                if has_slot(cpu, inst) && !is_measured {
                    let start = settled.max(out.len().saturating_sub(MAX_DISTANCE));
                    fill(function, cpu, &mut out[start..]);
                }
                let is_plain = inst.real().is_some() && inst.kind(cpu) == Kind::Plain;
                if is_measured || !is_plain || function.has_hidden_effects(cpu, inst) {
                    settled = out.len();
                }
            }
        }
        function.blocks[block].insts = out;
    }
}

/// `region` ends with the branch.
fn fill(function: &Function, cpu: &Cpu, region: &mut [Inst]) {
    let (last, needs) = (region.len() - 1, needs(function, cpu, region));
    // What the branch waits for, and what the instructions that would be passed do.
    let (mut needed, mut passes_state) = (needs[last].finished, false);
    for index in (0..last).rev() {
        let changes_state = region[index].frame_state != 0;
        if needed >> index & 1 == 0
            && !(changes_state && passes_state)
            && suits(function, cpu, &region[index], &region[last])
        {
            region[index..last].rotate_left(1);
            region[last].is_parallel = true;
            return;
        }
        needed |= needs[index].started | needs[index].finished;
        passes_state |= changes_state;
    }
}

/// Fills the empty slot of a conditional branch from a block that only it leads to. The instruction
/// then runs on the other path too, where nothing may need what it overwrites.
pub(crate) fn speculate(function: &mut Function, flow: &Flow, cpu: &Cpu, convention: ConventionId) {
    let mut live = None;
    for block in function.layout.clone() {
        let Some(place) = empty_slot(function, cpu, block) else { continue };
        let [first, second] = &function.blocks[block].successors[..] else { continue };
        let mut paths = [(first.to, second.to), (second.to, first.to)];
        if flow.chances[block][1] > flow.chances[block][0] {
            paths.reverse();
        }
        // A move changes only what is live at the start of its source, which no other branch asks.
        let live = live.get_or_insert_with(|| {
            let all = Liveness::new(function, flow, cpu, convention);
            let mut starts = table::<BlockId, Units>(function.blocks.len());
            function.layout.iter().for_each(|&own| starts[own] = all.at_start(own));
            starts
        });
        let branch = function.blocks[block].insts[place];
        let found = paths.into_iter().find_map(|(source, other)| {
            let is_private = source != other
                && source != function.layout[0]
                && flow.graph.predecessors(source).len() == 1;
            let insts = is_private.then(|| &function.blocks[source].insts)?;
            Some((source, harmless(function, cpu, insts, &branch, live[other])?))
        });
        if let Some((source, index)) = found {
            let moved = function.blocks[source].insts.remove(index);
            let moved = Inst { is_glued: false, ..moved };
            let branch = Inst { is_parallel: true, ..branch };
            function.blocks[block].insts.splice(place..=place, [moved, branch]);
        }
    }
}

/// The place of the block's conditional branch, if its slot is empty.
fn empty_slot(function: &Function, cpu: &Cpu, block: BlockId) -> Option<usize> {
    let insts = &function.blocks[block].insts;
    let place = insts.iter().rposition(|inst| inst.kind(cpu) != Kind::Jump)?;
    let branch = &insts[place];
    let is_empty = branch.kind(cpu) == Kind::Branch
        && has_slot(cpu, branch)
        && !branch.is_parallel
        && !branch.is_glued
        && function.inner_distance(cpu, branch).is_none();
    is_empty.then_some(place)
}

/// The first of `insts` that can come before the others, and do no harm where `live` is needed.
fn harmless(
    function: &Function,
    cpu: &Cpu,
    insts: &[Inst],
    branch: &Inst,
    live: Units,
) -> Option<usize> {
    let is_ordinary = |(index, inst): &(usize, &Inst)| {
        inst.real().is_some()
            && inst.kind(cpu) == Kind::Plain
            && inst.frame_state == 0
            && !function.has_hidden_effects(cpu, inst)
            && insts.get(index + 1).is_none_or(|next| !next.is_glued && !next.is_parallel)
    };
    let count = insts.iter().enumerate().take(MAX_DISTANCE).take_while(is_ordinary).count();
    let all = needs(function, cpu, &insts[..count]);
    let is_simple = |id| cpu.timing(id).latency <= 1 && cpu.tables[id].form.defs.is_empty();
    insts.iter().zip(all).position(|(inst, needs)| {
        let mut written = function.registers(inst).filter(|own| own.role.writes());
        let is_free = |reg: Reg| !cpu.tables[reg].reserved && !live.overlaps(cpu, reg);
        needs.started | needs.finished == 0
            && !inst.is_pinned
            && function.possible_memory(cpu, inst).is_none()
            && inst.real().is_some_and(is_simple)
            && written.all(|own| own.phys().is_some_and(is_free))
            && suits(function, cpu, inst, branch)
    })
}

fn suits(function: &Function, cpu: &Cpu, inst: &Inst, branch: &Inst) -> bool {
    let (tables, mut linked, mut sees_link) = (cpu.tables, Vec::new(), false);
    function.effects(cpu, branch, |resource, role| {
        linked.extend((role == Role::Def).then_some(resource))
    });
    function.effects(cpu, inst, |resource, _| sees_link |= linked.contains(&resource));
    let is_relative =
        function.described(cpu, inst).any(|(_, spec)| tables[spec.ty].distance.is_some());
    let room =
        branch.real().filter(|&id| !tables[id].annuls_slot).map_or(0, |id| tables[id].slot_size());
    !sees_link && !is_relative && function.size(cpu, inst) == room as i64
}

/// Puts an instruction that does nothing in each of the other slots.
pub(crate) fn pad_slots(function: &mut Function, cpu: &Cpu) -> Result<()> {
    let is_empty = |inst: &Inst| has_slot(cpu, inst) && !inst.is_parallel;
    for block in function.blocks.keys() {
        if !function.blocks[block].insts.iter().any(is_empty) {
            continue;
        }
        let mut out = Vec::new();
        for mut inst in std::mem::take(&mut function.blocks[block].insts) {
            if is_empty(&inst) {
                let first = out.len();
                if !function.follow_recipe(cpu, Job::Nothing, &[], &mut out)
                    || out.len() != first + 1
                {
                    return Err("a delay slot needs a `Nothing` recipe of one instruction".into());
                }
                (out[first].is_glued, inst.is_parallel) = (inst.is_glued, true);
            }
            out.push(inst);
        }
        function.blocks[block].insts = out;
    }
    Ok(())
}
