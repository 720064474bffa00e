//! Orders the blocks so that few jumps run, and writes the jumps that remain.
//!
//! Blocks are joined into chains along the edges where falling through saves most. Chains keep the
//! order of the flow graph, except that cold ones go last.

use cranelift_entity::SecondaryMap;
use tdc_ir::Goal;
use tdc_ir::graph::{BlockId, ENTRY, LoopId, table};
use tdc_tables::Occasion;

use super::duplicate::duplicate_tails;
use tdc_cpu::Cpu;
use tdc_machine::{Flow, Function, Inst, Opcode, Operand};

/// What not taking a branch is worth, beside not running a jump.
const NOT_TAKEN: f32 = 0.1;

/// A loop is aligned if it runs at least this often for each call of its function.
const WORTH_ALIGNING: f32 = 2.0;

pub(crate) fn lay_out(function: &mut Function, flow: &Flow, cpu: &Cpu, may_duplicate: bool) {
    bypass_empty_blocks(function, flow);
    let is_reached = function.reached();
    let blocks: Vec<BlockId> =
        flow.graph.order.iter().copied().filter(|&block| is_reached[block]).collect();

    let mut edges = Vec::with_capacity(2 * blocks.len());
    for &from in &blocks {
        let (successors, chances) = (&function.blocks[from].successors, &flow.chances[from]);
        if function.blocks[from].table.is_some() {
            edges.extend(after_assembly(function, from).map(|to| (flow.price[from], from, to)));
            continue;
        }
        // After a branch, a jump is needed only if neither successor follows, and then for the
        // rarer.
        let jumps =
            if successors.len() == 1 { 1.0 } else { chances.iter().copied().fold(1.0, f32::min) };
        // A branch that has no opposite never falls through to where it is taken.
        let last = function.blocks[from].insts.last();
        let is_fixed =
            successors.len() == 2 && last.is_some_and(|own| !function.can_invert(cpu, own));
        let each = successors.iter().zip(chances).skip(is_fixed.into());
        for (successor, chance) in each.filter(|(s, _)| flow.cold[s.to] == flow.cold[from]) {
            let runs = flow.frequency[from] * (jumps + NOT_TAKEN * chance);
            // A branch needs only one of its successors to follow.
            let room = if successors.len() == 1 { 0.0 } else { 0.4 * cpu.price(0.0) };
            // A `ShorterBranch` may reach only forwards, so a loop's test is best left at its top.
            let stays_on_top = cpu.goal == Goal::LeastSize
                && flow.dominators.dominates(successor.to, from)
                && has_shorter_branch(function, cpu, &function.blocks[successor.to].insts);
            edges.push((
                if stays_on_top { 0.0 } else { cpu.price(runs) - room },
                from,
                successor.to,
            ));
        }
    }
    // Positive floats are in the order of their bits.
    edges.sort_by_key(|edge| !edge.0.to_bits());
    let (mut next, mut has_previous) = (
        table::<BlockId, Option<BlockId>>(function.blocks.len()),
        table::<BlockId, bool>(function.blocks.len()),
    );
    // For the first and last block of a chain, the other one.
    let mut other_end = table::<BlockId, Option<BlockId>>(function.blocks.len());
    for (_, from, to) in edges {
        let (head, tail) = (other_end[from].unwrap_or(from), other_end[to].unwrap_or(to));
        if next[from].is_none() && !has_previous[to] && head != to {
            (next[from], has_previous[to], other_end[head], other_end[tail]) =
                (Some(to), true, Some(tail), Some(head));
        }
    }
    let chain = |head| std::iter::successors(Some(head), |&block| next[block]);
    let mut places = table::<BlockId, usize>(function.blocks.len());
    blocks.iter().enumerate().for_each(|(place, &block)| places[block] = place);
    let mut heads: Vec<BlockId> =
        blocks.into_iter().filter(|&block| !has_previous[block]).collect();
    // A chain is as early as the earliest of its blocks, so that the cases of a switch follow it.
    heads.sort_by_cached_key(|&head| {
        (head != ENTRY && flow.cold[head], chain(head).map(|block| places[block]).min())
    });
    function.layout = heads.into_iter().flat_map(chain).collect();
    let mut chances = flow.chances.clone();
    // A jump in a packet takes no time of its own.
    if may_duplicate && cpu.tables.packets.is_none() {
        duplicate_tails(function, flow, &mut chances, cpu);
    }
    for place in 0..function.layout.len() {
        let block = function.layout[place];
        finish_block(
            function,
            cpu,
            block,
            function.layout.get(place + 1).copied(),
            &chances[block],
        );
    }
    if cpu.tables.tuning.loop_alignment > 1 && !cpu.prefers_size() {
        align_loops(function, flow, cpu.tables.tuning.loop_alignment);
    }
}

/// Whether `insts` end in a comparison and a branch for which there is a `ShorterBranch`.
fn has_shorter_branch(function: &Function, cpu: &Cpu, insts: &[Inst]) -> bool {
    let last = insts.last().and_then(Inst::real);
    last.into_iter().flat_map(|id| cpu.peepholes(id, Occasion::Branching)).any(|rule| {
        let start = insts.len().checked_sub(rule.matches.len());
        start.is_some_and(|start| function.applies(cpu, rule, &insts[start..]))
    })
}

/// Aligns the first block of each loop, wherever layout has put that.
fn align_loops(function: &mut Function, flow: &Flow, alignment: u32) {
    let mut is_started = SecondaryMap::<LoopId, bool>::new();
    for &block in &function.layout {
        if let Some(own) = flow.loops.innermost[block]
            && !flow.cold[block]
            && flow.frequency[block] >= WORTH_ALIGNING
            && !std::mem::replace(&mut is_started[own], true)
        {
            function.blocks[block].alignment = alignment;
        }
    }
}

/// Where a block goes on if it ends in inline assembly that does not jump.
fn after_assembly(function: &Function, id: BlockId) -> Option<BlockId> {
    let block = &function.blocks[id];
    block.insts.last().filter(|last| function.is_assembly_jump(last))?;
    block.successors.last().map(|successor| successor.to)
}

/// Points edges past blocks that only go on, and drops branches that decide nothing.
fn bypass_empty_blocks(function: &mut Function, flow: &Flow) {
    let mut beyond = table::<BlockId, Option<BlockId>>(function.blocks.len());
    // The second round is for edges that go backwards.
    for &id in flow.graph.order.iter().rev().chain(&flow.graph.order) {
        function.blocks[id]
            .successors
            .iter_mut()
            .for_each(|successor| successor.to = beyond[successor.to].unwrap_or(successor.to));
        let never_taken =
            |to: BlockId| function.blocks[to].is_dead_end && function.blocks[to].insts.is_empty();
        let pointless = match &function.blocks[id].successors[..] {
            _ if function.blocks[id].insts.last().is_some_and(|last| function.unwinds(last)) => {
                None
            }
            [a, b] if function.blocks[id].table.is_none() => {
                (a.to == b.to || never_taken(a.to)).then_some(0).or(never_taken(b.to).then_some(1))
            }
            _ => None,
        };
        let block = &mut function.blocks[id];
        if let Some(index) = pointless {
            block.successors.remove(index);
            block.insts.pop();
        }
        if let ([only], []) = (&block.successors[..], &block.insts[..]) {
            beyond[id] = Some(only.to);
        }
    }
}

fn finish_block(
    function: &mut Function,
    cpu: &Cpu,
    id: BlockId,
    next: Option<BlockId>,
    chances: &[f32],
) {
    let block = &function.blocks[id];
    let onward = match (&block.successors[..], block.insts.last()) {
        _ if let Some(onward) = after_assembly(function, id) => onward,
        _ if block.table.is_some() => return,
        ([taken, other], Some(&(mut branch))) => {
            let mut targets = [taken.to, other.to];
            let prefers_inverse =
                next == Some(targets[0]) || next != Some(targets[1]) && chances[1] > chances[0];
            if prefers_inverse && !function.unwinds(&branch) && function.invert(cpu, &mut branch) {
                targets.reverse();
            }
            function.set_target(&branch, Operand::Block(targets[0]));
            *function.blocks[id].insts.last_mut().expect("the block has a branch") = branch;
            targets[1]
        }
        ([only], _) => only.to,
        _ => return,
    };
    if Some(onward) != next {
        let jump = function.inst(Opcode::Real(cpu.jump), &[Operand::Block(onward)]);
        function.blocks[id].insts.push(jump);
    }
}
