//! Puts jump tables in the code, for the jumps that have theirs after them.
//!
//! The entries become further operands of the jump, so nothing can come between the two. They count
//! forwards, so a target that lies behind, or might be too far, is reached by way of a jump that
//! follows the table. Relaxing chooses the size of the entries.

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_ir::Table;
use tdc_ir::graph::{BlockId, table};

use tdc_machine::{Block, Function, Inst, Opcode, Operand, Successor};

/// The most that one literal adds to the code: its entry, padding, and a jump over its pool.
const BYTES_PER_LITERAL: i64 = 32;

pub(crate) fn fill_tables(function: &mut Function, objects: &Objects, cpu: &Cpu) {
    let entries_of = |block: &Block| match &objects.tables[block.table? as usize] {
        Table::Inline(entries) => Some(entries),
        _ => None,
    };
    let Some(&longest) = cpu.table_jumps.last() else { return };
    if function.layout.iter().all(|&id| entries_of(&function.blocks[id]).is_none()) {
        return;
    }
    let jump = function.inst(Opcode::Real(cpu.jump), &[Operand::Block(function.layout[0])]);
    let bytes_per_entry = function.greatest_size(cpu, &jump)
        + cpu.tables[longest].table.map_or(0, |own| own.0.into());

    // Where each block starts, and its instructions end, if all grows as much as it can.
    let (mut spans, mut at) = (table::<BlockId, (i64, i64)>(function.blocks.len()), 0);
    for &id in &function.layout {
        let block = &function.blocks[id];
        let start = at + i64::from(block.alignment);
        let end =
            start + block.insts.iter().map(|inst| with_literals(function, inst, cpu)).sum::<i64>();
        spans[id] = (start, end);
        at = end + entries_of(block).map_or(0, |own| (own.len() as i64 + 1) * bytes_per_entry);
    }

    for id in std::mem::take(&mut function.layout) {
        function.layout.push(id);
        let Some(entries) = entries_of(&function.blocks[id]) else { continue };
        let frame_state = Some(function.frame_state_at(id, function.blocks[id].insts.len()));
        for edge in 0..function.blocks[id].successors.len() {
            let to = function.blocks[id].successors[edge].to;
            if !(0..=cpu.table_reach(longest)).contains(&(spans[to].0 - spans[id].1)) {
                let insts = vec![function.inst(Opcode::Real(cpu.jump), &[Operand::Block(to)])];
                let successors = [Successor::new(to, None)].into_iter().collect();
                let step = function.blocks.push(Block {
                    insts,
                    successors,
                    frame_state,
                    ..Block::default()
                });
                function.blocks[id].successors[edge].to = step;
                function.layout.push(step);
            }
        }
        let block = &mut function.blocks[id];
        let targets = Vec::from_iter(
            entries.iter().map(|&edge| Operand::Block(block.successors[edge as usize].to)),
        );
        let mut jump = block.insts.pop().expect("a block with a table ends in its jump");
        function.add_operands(&mut jump, targets);
        function.blocks[id].insts.push(jump);
    }
}

fn with_literals(function: &Function, inst: &Inst, cpu: &Cpu) -> i64 {
    let literals = function.operands(inst).iter().filter(|own| super::pools::is_literal(cpu, own));
    function.greatest_size(cpu, inst) + BYTES_PER_LITERAL * literals.count() as i64
}
