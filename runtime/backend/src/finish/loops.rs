//! Completes the hardware loops, once blocks have their order.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use tdc_cpu::Cpu;
use tdc_ir::graph::BlockId;
use tdc_machine::{Function, Inst, Opcode, Operand, packets};
use tdc_tables::{AlternativeId, Kind};

/// Points each start at wherever its end now goes, in the shortest way that is sure to reach.
pub(crate) fn link_loops(function: &mut Function, cpu: &Cpu) {
    let Some(hardware) = cpu.hardware_loop() else { return };
    let mut ends = Vec::new();
    for &block in &function.layout {
        let insts = function.blocks[block].insts.iter();
        for end in insts.filter(|inst| inst.real() == Some(hardware.end)) {
            ends.extend(function.operands(end).iter().find_map(|operand| match *operand {
                Operand::Block(target) => Some((block, target)),
                _ => None,
            }));
        }
    }
    if ends.is_empty() {
        return;
    }
    let (graph, places) = (function.graph(), function.widest_starts(cpu));
    let is_start = |inst: &&Inst| inst.real().is_some_and(|id| hardware.starts.contains(&id));
    for (latch, target) in ends {
        // Every way back from the end comes to its own start before any other.
        let (mut work, mut seen) = (vec![latch], FxHashSet::from_iter([latch]));
        while let Some(block) = work.pop() {
            match function.blocks[block].insts.iter().rfind(is_start) {
                Some(&start) => aim(function, cpu, &start, [block, target], &places),
                None => {
                    work.extend(graph.predecessors(block).iter().filter(|&&own| seen.insert(own)))
                }
            }
        }
    }
}

fn aim(
    function: &mut Function,
    cpu: &Cpu,
    start: &Inst,
    [from, to]: [BlockId; 2],
    places: &SecondaryMap<BlockId, (i64, i64)>,
) {
    function.set_target(start, Operand::Block(to));
    let reaches = |&&id: &&AlternativeId| {
        let distance = cpu.tables[cpu.tables[id].form.operands[0].ty].distance;
        let both = [places[from].0, places[from].1].map(|end| places[to].0 - end);
        distance.is_some_and(|own| both.iter().all(|&bytes| own.range.fits(bytes)))
    };
    let chosen = function.described(cpu, start).enumerate().find_map(|(at, (_, spec))| {
        Some((at, *cpu.tables[spec.ty].kind.alternatives().iter().find(reaches)?))
    });
    if let Some((at, id)) = chosen {
        function.operands_mut(start)[at] = Operand::Alternative(id);
    }
}

/// Makes each suffix that has a packet to itself part of the one before.
pub(crate) fn join_suffixes(function: &mut Function, cpu: &Cpu) {
    let tables = cpu.tables;
    for block in function.blocks.keys().filter(|_| !tables.suffixes().is_empty()) {
        let insts = &function.blocks[block].insts;
        let mut all = insts.iter().enumerate().rev().take(2);
        let Some((at, suffix)) = all.find_map(|(at, own)| Some((at, tables.suffix(own.real()?)?)))
        else {
            continue;
        };
        let Some(packet) = packets(&insts[..at]).next_back() else { continue };
        let own = &tables[suffix.id];
        let apart = tables.schedule_classes[usize::from(own.schedule_class)].apart_from;
        let may_share = |inst: &Inst| {
            inst.real().map(|id| &tables[id]).is_some_and(|other| {
                other.kind == Kind::Plain
                    && !other.side_effects
                    && !apart.contains(&other.schedule_class)
                    && !other.form.defs.iter().any(|reg| own.form.uses.contains(reg))
            })
        };
        // A branch within the block might skip that packet.
        if function.is_measured(cpu, insts) || !packet.iter().all(may_share) {
            continue;
        }
        let size: i64 = packet.iter().map(|inst| function.size(cpu, inst)).sum();
        function.blocks[block].insts[at].is_parallel = true;
        for _ in 0..suffix.fillers(tables, size as usize) {
            let filler = function.inst(Opcode::Real(suffix.filler), &[]);
            function.blocks[block].insts.insert(at, Inst { is_parallel: true, ..filler });
        }
    }
}
