//! Drops reloads and constants that a register holds already, or copies them from there.
//!
//! It runs between allocation and the frame. What is known passes to blocks with one way in.

use smallvec::SmallVec;
use tdc_ir::SlotId;
use tdc_ir::graph::{BlockId, table};
use tdc_tables::{Reg, Role};

use tdc_cpu::Cpu;
use tdc_machine::{Flow, Function, Inst, Opcode, Operand, Resource, groups};

/// Bounds the work for each instruction.
const MAX_KNOWN: usize = 12;

#[derive(Clone, Copy)]
enum Content {
    Slot(SlotId),
    /// The result of an instruction that reads no register.
    Made(Inst),
}

type Known = SmallVec<[(Reg, Content); 4]>;

pub(crate) fn reuse_registers(function: &mut Function, flow: &Flow, cpu: &Cpu) {
    let (mut arriving, mut out) = (table::<BlockId, Known>(function.blocks.len()), Vec::new());
    for &id in &flow.graph.order {
        let mut known = std::mem::take(&mut arriving[id]);
        let mut insts = std::mem::take(&mut function.blocks[id].insts);
        for group in groups(&insts) {
            let loaded = loaded(function, cpu, group);
            match loaded.and_then(|(to, content)| {
                Some((to, content, holder(function, &known, to, content)?))
            }) {
                Some((to, _, from)) if from == to => continue,
                Some((to, Content::Slot(_), from)) if is_like(cpu, to, from) => {
                    let operands =
                        [Operand::physical(to, Role::Def), Operand::physical(from, Role::Use)];
                    out.push(function.inst(Opcode::Copy, &operands).located(group[0].location));
                }
                _ => group.iter().for_each(|&inst| out.push(inst)),
            }
            group.iter().for_each(|inst| forget(function, cpu, &mut known, inst));
            let stored = match (group[0].opcode, function.operands(&group[0])) {
                (Opcode::Spill, &[Operand::Reg(from), Operand::Slot(slot)]) => {
                    known.retain(|entry| !matches!(entry.1, Content::Slot(other) if other == slot));
                    from.phys().map(|reg| (reg, Content::Slot(slot)))
                }
                _ => None,
            };
            if let Some(new) = loaded.or(stored) {
                if known.len() == MAX_KNOWN {
                    known.remove(0);
                }
                known.push(new);
            }
        }
        insts.clear();
        insts.append(&mut out);
        function.blocks[id].insts = insts;
        for edge in function.blocks[id]
            .successors
            .iter()
            .filter(|edge| flow.graph.predecessors(edge.to).len() == 1)
        {
            arriving[edge.to].clone_from(&known);
        }
    }
}

/// The register that `group` fills without reading any, and with what.
fn loaded(function: &Function, cpu: &Cpu, group: &[Inst]) -> Option<(Reg, Content)> {
    let mut registers = function.registers(&group[0]);
    let to = registers.next()?.phys()?;
    if registers.any(|other| other.phys().is_some_and(|reg| cpu.tables[reg].constant.is_none())) {
        return None;
    }
    match (group[0].opcode, function.operands(&group[0])) {
        (Opcode::Reload, &[_, Operand::Slot(slot)]) => Some((to, Content::Slot(slot))),
        (Opcode::Real(_) | Opcode::FrameAddress, _) => {
            function.pure_result(cpu, group).map(|_| (to, Content::Made(group[0])))
        }
        _ => None,
    }
}

/// A register with this content, and `wanted` if that is one.
fn holder(function: &Function, known: &Known, wanted: Reg, content: Content) -> Option<Reg> {
    let has = |entry: &&(Reg, Content)| match (entry.1, content) {
        (Content::Slot(a), Content::Slot(b)) => a == b,
        (Content::Made(a), Content::Made(b)) => function.are_alike(&a, &b),
        _ => false,
    };
    known.iter().filter(has).map(|entry| entry.0).max_by_key(|&reg| reg == wanted)
}

/// Whether the allocator might have copied between the two itself.
fn is_like(cpu: &Cpu, a: Reg, b: Reg) -> bool {
    cpu.tables.registers.pools.iter().any(|pool| pool.order.contains(&a) && pool.order.contains(&b))
}

fn forget(function: &Function, cpu: &Cpu, known: &mut Known, inst: &Inst) {
    // After a call such as `setjmp`, registers may be older than slots.
    if function.has_hidden_effects(cpu, inst) {
        known.clear();
    } else if !known.is_empty() {
        function.effects(cpu, inst, |resource, role| {
            if let (Resource::Unit(unit), true) = (resource, role.writes()) {
                known.retain(|entry| !cpu.tables[entry.0].units.contains(&unit));
            }
        });
    }
}
