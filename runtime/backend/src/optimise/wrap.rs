//! Shrink-wrapping: finds the part of a function that needs a frame, so that the rest runs without.
//!
//! That part is a block outside every loop, the *head*, with all that it dominates. The prologue
//! goes at the start of the head, and an epilogue on each way out. It is chosen before allocation,
//! which then keeps the caller's registers and all spills within it, or else gives it up.

use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_ir::{Area, Signing};
use tdc_tables::Kind;

use tdc_machine::{Block, Flow, Function, Inst, Opcode, Operand, Resource, Successor};

/// The head may be reached by at most this share of the calls, since its copies cost something too.
const MOST_RUNS: f32 = 0.8;
/// Each takes an epilogue.
const MAX_WAYS_OUT: usize = 2;

/// Says whether it has set the function's `frame_head`.
pub(crate) fn shrink_wrap(
    function: &mut Function,
    objects: &Objects,
    flow: &Flow,
    cpu: &Cpu,
) -> bool {
    let (attributes, convention) = (&objects.attributes, &cpu.tables[objects.convention]);
    let is_special = objects.resumes
        || objects.needs.dynamic_stack
        || objects.needs.saves_all
        || attributes.is_naked
        || attributes.interrupt.is_some()
        || attributes.signing != Signing::Never
        || attributes.probe_interval.is_some()
        || convention.entry.is_some()
        || convention.returns.is_some()
        || cpu.frame.is_based;
    if is_special || cpu.prefers_size() {
        return false;
    }
    let Some(head) = find_head(function, objects, flow, cpu) else { return false };

    let mut exits = Vec::new();
    for &block in flow.graph.order.iter().filter(|&&own| flow.dominators.dominates(head, own)) {
        for successor in &function.blocks[block].successors {
            if !flow.dominators.dominates(head, successor.to) {
                exits.push((successor.to, block));
            }
        }
    }
    exits.sort_unstable();
    let ways_out = exits.chunk_by(|a, b| a.0 == b.0);
    if ways_out.clone().count() > MAX_WAYS_OUT {
        return false;
    }
    for way in ways_out.filter(|way| way.len() > 1) {
        let shared = block_before(function, way[0].0);
        // Edges have been split, so a block that leaves has no other successor.
        way.iter().for_each(|&(_, from)| function.blocks[from].successors[0].to = shared);
    }
    function.frame_head = Some(head);
    true
}

fn find_head(function: &Function, objects: &Objects, flow: &Flow, cpu: &Cpu) -> Option<BlockId> {
    let kept = cpu.tables[objects.convention].callee_saved.iter();
    let mut is_of_frame = vec![false; cpu.tables.registers.units.into()];
    for &reg in kept.chain([&cpu.frame.stack_pointer, &cpu.frame.frame_pointer]) {
        cpu.tables[reg].units.iter().for_each(|&unit| is_of_frame[usize::from(unit)] = true);
    }
    let needs_frame = |inst: &Inst| {
        let kind = inst.kind(cpu);
        let is_own = |operand: &Operand| match *operand {
            Operand::Slot(slot) => !matches!(objects.slots[slot].area, Area::Incoming(0..)),
            _ => false,
        };
        let mut needs = kind == Kind::Call
            || matches!(inst.opcode, Opcode::Assembly(_))
            || function.operands(inst).iter().any(is_own);
        if !needs && kind != Kind::Return {
            function.effects(cpu, inst, |resource, _| {
                needs |= matches!(resource, Resource::Unit(unit) if is_of_frame[usize::from(unit)]);
            });
        }
        needs
    };
    let mut head = None;
    for &block in &flow.graph.order {
        if head.is_some_and(|head| flow.dominators.dominates(head, block))
            || !function.blocks[block].insts.iter().any(needs_frame)
        {
            continue;
        }
        let mut common = head.map_or(block, |head| flow.dominators.common(head, block));
        while let Some(id) = flow.loops.innermost[common] {
            common = flow.dominators.parent(flow.loops.all[id].header)?;
        }
        if common == ENTRY || flow.frequency[common] > MOST_RUNS {
            return None;
        }
        head = Some(common);
    }
    head
}

/// A new block that passes its parameters on to `next`.
fn block_before(function: &mut Function, next: BlockId) -> BlockId {
    let mut params = SmallVec::new();
    for &param in &function.blocks[next].params {
        params.push(function.pools.push(function.pools[param]));
    }
    let successors = [Successor { to: next, args: params.clone(), weight: None }];
    let successors = successors.into_iter().collect();
    function.blocks.push(Block { params, successors, ..Block::default() })
}
