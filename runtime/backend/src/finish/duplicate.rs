//! Tail duplication: a jump to a short block gives way to a copy of that block.
//!
//! It runs once the blocks are in order, when it is known which jumps there would be. A copy is a
//! block of its own, directly after the one that falls into it.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_ir::graph::BlockId;

use tdc_machine::{Flow, Function, Opcode};

/// No longer block is copied, however often the jump runs.
const MAX_INSTRUCTIONS: usize = 6;

/// `chances` gets those of the edges of each copy.
pub(super) fn duplicate_tails(
    function: &mut Function,
    flow: &Flow,
    chances: &mut SecondaryMap<BlockId, SmallVec<[f32; 2]>>,
    cpu: &Cpu,
) {
    let old = std::mem::take(&mut function.layout);
    let count = function.blocks.len();
    for (place, &id) in old.iter().enumerate() {
        function.layout.push(id);
        let (block, next) = (&function.blocks[id], old.get(place + 1).copied());
        let [edge] = &block.successors[..] else { continue };
        let tail = edge.to;
        if block.table.is_some() || Some(tail) == next || tail == id {
            continue;
        }
        if is_worth_copying(function, tail, next, &chances[tail], flow.frequency[id], cpu) {
            let mut copy = function.blocks[tail].clone();
            copy.insts.iter_mut().for_each(|inst| function.add_operands(inst, []));
            let copy = function.blocks.push(copy);
            function.copy_arrivals(tail, copy);
            chances[copy] = chances[tail].clone();
            function.blocks[id].successors[0].to = copy;
            function.layout.push(copy);
        }
    }
    if function.blocks.len() > count {
        let is_reached = function.reached();
        function.layout.retain(|&block| is_reached[block]);
    }
}

/// For a jump that runs so many times, from a block that comes before `next`.
fn is_worth_copying(
    function: &Function,
    tail: BlockId,
    next: Option<BlockId>,
    chances: &[f32],
    runs: f32,
    cpu: &Cpu,
) -> bool {
    let block = &function.blocks[tail];
    // The states of a prologue could not follow those of an epilogue.
    if block.insts.len() > MAX_INSTRUCTIONS
        || block.insts.last().is_some_and(|last| function.inline_table(cpu, last).is_some())
        || block.frame_state.is_some() && block.changes_frame()
        || block
            .insts
            .iter()
            .any(|own| matches!(own.opcode, Opcode::Assembly(_)) || function.unwinds(own))
    {
        return false;
    }
    // How often the copy has to jump in its turn.
    let jumps = match &block.successors[..] {
        [] => None,
        _ if block.table.is_some() => None,
        edges if edges.iter().any(|edge| Some(edge.to) == next) => None,
        [_] => return false,
        _ => Some(chances.iter().copied().fold(1.0, f32::min)),
    };
    let jump_size = f32::from(cpu.tables[cpu.jump].least_size);
    let length = function.block_size(cpu, tail) as f32 / jump_size;
    length * cpu.price(0.0) + jumps.map_or(0.0, |share| cpu.price(runs * share)) <= cpu.price(runs)
}
