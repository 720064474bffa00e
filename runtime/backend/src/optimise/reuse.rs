//! Drops copies, reloads and constants that a register holds already, or copies them from there.
//!
//! It runs between allocation and the frame. A block starts with what is known on every way in.
//! A loop's header is done twice: first with nothing known, and again once its latches are done.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_ir::SlotId;
use tdc_ir::graph::{BlockId, ENTRY, table};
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
    /// What another register holds.
    Copied(Reg),
}

impl Content {
    /// Whether a copy is better than making it again.
    fn is_dear(self, cpu: &Cpu) -> bool {
        match self {
            Content::Slot(_) => true,
            Content::Made(_) => cpu.prefers_size(),
            Content::Copied(_) => false,
        }
    }
}

type Known = SmallVec<[(Reg, Content); 4]>;

pub(crate) fn reuse_registers(function: &mut Function, flow: &Flow, cpu: &Cpu) {
    let (mut leaving, mut out) = (table::<BlockId, Known>(function.blocks.len()), Vec::new());
    let headers = flow.loops.all.values().map(|own| (own.header, true));
    for (id, is_again) in flow.graph.order.iter().map(|&id| (id, false)).chain(headers) {
        let mut known = arriving(function, flow, &leaving, id);
        if is_again && known.is_empty() {
            continue;
        }
        let mut insts = std::mem::take(&mut function.blocks[id].insts);
        for group in groups(&insts) {
            let loaded = loaded(function, cpu, group);

            match loaded.and_then(|(to, content)| {
                Some((to, content, holder(function, &known, to, content)?))
            }) {
                Some((to, _, from)) if from == to => continue,
                Some((to, content, from)) if content.is_dear(cpu) && is_like(cpu, to, from) => {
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
        leaving[id] = known;
    }
}

/// What is known at the end of each predecessor, unless a prologue or an epilogue lies between.
/// Those may change registers that are dead.
fn arriving(
    function: &Function,
    flow: &Flow,
    leaving: &SecondaryMap<BlockId, Known>,
    id: BlockId,
) -> Known {
    let has_frame =
        |block| function.frame_head.is_none_or(|head| flow.dominators.dominates(head, block));
    let predecessors = flow.graph.predecessors(id);
    if id == ENTRY || predecessors.iter().any(|&other| has_frame(other) != has_frame(id)) {
        return Known::new();
    }
    let [first, others @ ..] = predecessors else { return Known::new() };
    let mut known = leaving[*first].clone();
    known.retain(|&mut (reg, content)| {
        others.iter().all(|&other| holder(function, &leaving[other], reg, content) == Some(reg))
    });
    known
}

/// The register that `group` fills without computing on any, and with what.
fn loaded(function: &Function, cpu: &Cpu, group: &[Inst]) -> Option<(Reg, Content)> {
    let mut registers = function.registers(&group[0]);
    let to = registers.next()?.phys()?;
    if let [only] = group
        && let Some(from) = function.as_copy(only).and_then(|(_, from)| from.phys())
    {
        let is_plain = from == to
            || is_like(cpu, to, from) && !cpu.tables[from].reserved && !cpu.overlap(to, from);
        return is_plain.then_some((to, Content::Copied(from)));
    } else if registers
        .any(|other| other.phys().is_some_and(|reg| cpu.tables[reg].constant.is_none()))
    {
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
    if let Content::Copied(from) = content {
        let links = |entry: &(Reg, Content)| match *entry {
            (a, Content::Copied(b)) => [a, b] == [wanted, from] || [a, b] == [from, wanted],
            _ => false,
        };
        return (from == wanted || known.iter().any(links)).then_some(wanted);
    }
    let has = |entry: &&(Reg, Content)| match (entry.1, content) {
        (Content::Slot(a), Content::Slot(b)) => a == b,
        (Content::Made(a), Content::Made(b)) => {
            let inputs = |inst| function.operands(inst)[1..].iter().map(|&own| own.placed());
            a.opcode == b.opcode && inputs(&a).eq(inputs(&b))
        }
        _ => false,
    };
    known.iter().filter(has).map(|entry| entry.0).rev().max_by_key(|&reg| reg == wanted)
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
                let is_safe = |reg: Reg| !cpu.tables[reg].units.contains(&unit);
                known.retain(|&mut (reg, content)| match content {
                    Content::Copied(from) => is_safe(reg) && is_safe(from),
                    _ => is_safe(reg),
                });
            }
        });
    }
}
