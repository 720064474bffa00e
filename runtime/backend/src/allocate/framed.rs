//! Keeps the caller's registers and the spills within the part of a function that has a frame.

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_ir::graph::BlockId;
use tdc_tables::{Emit, Job, Reg};

use super::live::{Liveness, Span};
use super::units::Points;
use tdc_machine::{Flow, Function, Inst, Opcode};

/// The points that have a frame, and the registers that cannot be had because of that.
pub(super) struct Framed {
    /// It starts after the head's own index, so that moves into it come after the prologue.
    pub(super) span: Span,
    pub(super) fixed: Points,
    /// How often the prologue runs.
    pub(super) runs: f32,
}

impl Framed {
    pub(super) fn new(
        head: BlockId,
        liveness: &Liveness,
        function: &Function,
        objects: &Objects,
        flow: &Flow,
        cpu: &Cpu,
    ) -> Framed {
        let (start, end) =
            (liveness.block_span(head).from, liveness.starts[flow.graph.order.len()]);
        let blocks = flow.graph.order[liveness.place_of(start)..].iter();
        let (mut span, mut borders) = (Span { from: start + 2, to: start }, vec![start]);
        for &block in blocks.take_while(|&&own| flow.dominators.dominates(head, own)) {
            span.to = liveness.block_span(block).to;
            let targets = function.blocks[block].successors.iter().map(|own| own.to);
            let outside = targets.filter(|&to| !flow.dominators.dominates(head, to));
            borders.extend(outside.map(|to| liveness.block_span(to).from));
        }

        let (mut fixed, kept) =
            (liveness.fixed.clone(), cpu.tables[objects.convention].callee_saved);
        let mut take = |reg: Reg, span: Span| {
            for &unit in cpu.tables[reg].units.iter().filter(|_| span.from < span.to) {
                fixed.insert(unit, span);
            }
        };
        for &reg in kept {
            take(reg, Span { from: 0, to: span.from });
            take(reg, Span { from: span.to, to: end });
        }
        // The prologue and the epilogues may use what is dead on entry and at a return.
        let mut temporaries = Vec::new();
        let recipes =
            cpu.tables.recipes.iter().filter(|own| own.job != Job::Copy && cpu.has(own.requires));
        for recipe in recipes.filter(|own| own.only.is_none_or(|reg| kept.contains(&reg))) {
            add_named(cpu, &recipe.emits, &mut temporaries);
        }
        for reg in temporaries {
            borders.iter().for_each(|&from| take(reg, Span { from, to: from + 1 }));
        }
        Framed { span, fixed, runs: flow.frequency[head] }
    }

    /// Whether no instruction that is `inserted` elsewhere uses a slot. The moves at the end of a
    /// block have the index of the next.
    pub(super) fn holds(&self, inserted: &[(u32, Inst)]) -> bool {
        inserted.iter().all(|(index, inst)| {
            !matches!(inst.opcode, Opcode::Spill | Opcode::Reload)
                || (self.span.from..=self.span.to).contains(&(2 * index))
        })
    }
}

/// The registers that `emit` names or implies.
fn add_named(cpu: &Cpu, emit: &Emit, out: &mut Vec<Reg>) {
    match *emit {
        Emit::Register(reg) => out.push(reg),
        Emit::Instruction(id, _) => out.extend(cpu.tables[id].form.defs),
        Emit::Sequence(steps) => steps.iter().for_each(|step| add_named(cpu, step, out)),
        _ => {}
    }
    emit.arguments().iter().for_each(|argument| add_named(cpu, argument, out));
}
