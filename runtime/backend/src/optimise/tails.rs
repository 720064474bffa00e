//! Makes blocks that end alike, and go to the same places, share one copy of that end.
//!
//! Blocks are visited last to first. One that equals an earlier one whole is replaced by it, which
//! may make its predecessors equal too. What is left of two blocks that now share an end is visited
//! again. Returns are left alone, since unwind tables follow their epilogues.

use std::hash::{Hash, Hasher};

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_tables::Kind;

use tdc_cpu::Cpu;
use tdc_machine::{Block, Flow, Function, Inst, Memory, Opcode, Successor, groups};

/// Bounds the work for each block.
const MAX_RIVALS: usize = 16;

/// Says whether the control-flow graph changed.
pub(crate) fn merge_tails(function: &mut Function, flow: &Flow, cpu: &Cpu) -> bool {
    let (mut seen, mut changed) = (FxHashMap::<u64, SmallVec<[BlockId; 4]>>::default(), false);
    let (mut beyond, mut frequency) =
        (SecondaryMap::<BlockId, Option<BlockId>>::new(), flow.frequency.clone());
    let mut waiting = Vec::from_iter(flow.graph.order.iter().copied().filter(|&id| id != ENTRY));
    seen.reserve(waiting.len());
    while let Some(id) = waiting.pop() {
        let block = &mut function.blocks[id];
        block.successors.iter_mut().for_each(|edge| edge.to = beyond[edge.to].unwrap_or(edge.to));
        let block = &function.blocks[id];
        let Some(last) = block.insts.last().filter(|_| block.table.is_none()) else {
            beyond[id] =
                block.successors.first().map(|only| only.to).filter(|_| block.insts.is_empty());
            continue;
        };
        if last.kind(cpu) == Kind::Return || function.unwinds(last) || block.changes_frame() {
            continue;
        }
        let mut hasher = FxHasher::default();
        last.opcode.hash(&mut hasher);
        function.operands(last).iter().for_each(|&operand| operand.placed().hash(&mut hasher));
        block.successors.iter().for_each(|edge| edge.to.hash(&mut hasher));
        let rivals = seen.entry(hasher.finish()).or_default();
        let lengths = rivals
            .iter()
            .rev()
            .take(MAX_RIVALS)
            .map(|&rival| (common_length(function, id, rival), rival));
        // Of two with as much in common, the shorter may not have to be split.
        let best =
            lengths.max_by_key(|&(length, rival)| (length, !function.blocks[rival].insts.len()));
        let runs = frequency[id].min(best.map_or(0.0, |best| frequency[best.1]));
        let is_worth = |&(length, rival): &(usize, BlockId)| {
            let [own, its] = [id, rival].map(|block| function.blocks[block].insts.len());
            // Blocks with one successor cannot both fall into it, so one has its jump already.
            let has_jump = length == own.max(its) || function.blocks[id].successors.len() == 1;
            let jump = cpu.price(runs) - if has_jump { cpu.price(0.0) } else { 0.0 };
            length as f32 * cpu.price(0.0) > jump
        };
        let Some((length, rival)) = best.filter(is_worth) else {
            rivals.push(id);
            continue;
        };
        let tail = if length < function.blocks[rival].insts.len() {
            let tail = split_off(function, rival, length);
            rivals
                .iter_mut()
                .rev()
                .find(|own| **own == rival)
                .into_iter()
                .for_each(|own| *own = tail);
            waiting.push(rival);
            tail
        } else {
            rival
        };
        function.forget_arrivals(tail);
        frequency[tail] = frequency[rival].max(frequency[id]);
        let kept = function.blocks[id].insts.len() - length;
        for (index, own) in function.blocks[id].insts.split_off(kept).into_iter().enumerate() {
            // Addresses are known in terms of one block's values.
            let its = function.blocks[tail].insts[index];
            let both = function
                .memory(&own)
                .zip(function.memory(&its))
                .map(|(a, b)| Memory { place: None, ..a.join(*b) });
            function.blocks[tail].insts[index].location = function.shared_location(&its, &own);
            function.blocks[tail].insts[index].memory =
                both.map(|both| function.accesses.push(both)).into();
        }
        let block = &mut function.blocks[id];
        (block.successors, block.is_dead_end) =
            ([Successor::new(tail, None)].into_iter().collect(), false);
        waiting.extend((kept > 0).then_some(id));
        (beyond[id], changed) = (Some(tail).filter(|_| kept == 0), true);
    }
    changed
}

/// How many instructions at the end of both blocks are the same, in whole groups.
fn common_length(function: &Function, a: BlockId, b: BlockId) -> usize {
    let [a, b] = [a, b].map(|id| &function.blocks[id]);
    if !a.successors.iter().map(|edge| edge.to).eq(b.successors.iter().map(|edge| edge.to))
        || a.frame_state != b.frame_state
    {
        return 0;
    }
    let is_same = |(a, b): (&Inst, &Inst)| {
        function.are_alike(a, b) && !matches!(a.opcode, Opcode::Assembly(_))
    };
    let pairs = groups(&a.insts).rev().zip(groups(&b.insts).rev());
    pairs
        .take_while(|(a, b)| a.len() == b.len() && a.iter().zip(*b).all(is_same))
        .map(|pair| pair.0.len())
        .sum()
}

/// Moves the last `length` instructions of `id` to a new block.
fn split_off(function: &mut Function, id: BlockId, length: usize) -> BlockId {
    let tail = function.blocks.next_key();
    let head = &mut function.blocks[id];
    let block = Block {
        insts: head.insts.split_off(head.insts.len() - length),
        successors: std::mem::replace(
            &mut head.successors,
            [Successor::new(tail, None)].into_iter().collect(),
        ),
        is_dead_end: std::mem::take(&mut head.is_dead_end),
        is_usually_taken: head.is_usually_taken.take(),
        frame_state: head.frame_state,
        ..Block::default()
    };
    function.blocks.push(block)
}
