//! Saves the packet of a comparison and its branch, by the `ForwardingBranch` rules.
//!
//! The new branch joins the packet before. It forwards one operand from there, and must not need
//! anything else that the packet writes. Code only shrinks, so a target that is within reach at the
//! start stays so.

use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_ir::graph::{BlockId, table};
use tdc_tables::{InstructionId, Kind, Occasion, Role};

use super::packetise::{can_forward, can_join};
use tdc_machine::{Function, Inst, Resource, packets};

pub(crate) fn forward_branches(function: &mut Function, cpu: &Cpu) {
    let has_rules = cpu.tables.has_peepholes(Occasion::Forwarding);
    if cpu.tables.packets.is_none() || !has_rules || function.has_assembly() {
        return;
    }
    let mut sizes = table::<BlockId, i64>(function.blocks.len());
    function.layout.iter().for_each(|&block| sizes[block] = function.block_size(cpu, block));
    let starts = function.loose_starts(&sizes);
    for block in function.layout.clone() {
        let insts = &function.blocks[block].insts;
        let Some(branch) = insts.iter().rposition(|inst| inst.kind(cpu) == Kind::Branch) else {
            continue;
        };
        let last = SmallVec::<[&[Inst]; 2]>::from_iter(packets(&insts[..=branch]).rev().take(2));
        let [&[test, jump], packet] = last[..] else { continue };
        let packet = SmallVec::<[Inst; 4]>::from_slice(packet);
        drop(last);
        let bytes = |insts: &[Inst]| insts.iter().map(|own| function.size(cpu, own)).sum::<i64>();
        let at = starts[block] + sizes[block] - bytes(&insts[branch - 1 - packet.len()..]);
        let reaches = |function: &Function, new: &Inst| {
            function.unreachable_target(cpu, new, false, |target| starts[target] - at).is_none()
        };
        if let Some(new) =
            joined(function, &packet, [test, jump], cpu).filter(|new| reaches(function, new))
        {
            let insts = &mut function.blocks[block].insts;
            insts.splice(branch - 1..=branch, [Inst { is_parallel: true, ..new }]);
            // A jump after the branch is left with the packet that they had.
            insts[branch..].iter_mut().take(1).for_each(|next| next.is_parallel = false);
        }
    }
}

/// The branch that does the work of `old` as a member of `packet`.
fn joined(function: &mut Function, packet: &[Inst], old: [Inst; 2], cpu: &Cpu) -> Option<Inst> {
    let is_plain =
        |inst: &Inst| inst.kind(cpu) == Kind::Plain && !function.has_hidden_effects(cpu, inst);
    let ids: SmallVec<[InstructionId; 4]> =
        packet.iter().map(|inst| inst.real().filter(|_| is_plain(inst))).collect::<Option<_>>()?;
    // A condition goes only to a user in its own block, so no later instruction needs this one.
    let result = function.registers(&old[0]).next()?.phys()?;
    (!cpu.is_home(result) && function.inner_distance(cpu, &old[1]).is_none()).then_some(())?;
    cpu.peepholes(old[1].real()?, Occasion::Forwarding).find_map(|rule| {
        let [new] = function.rewrite(cpu, rule, &old, &[])?[..] else { return None };
        let bytes: i64 = packet.iter().chain([&new]).map(|inst| function.size(cpu, inst)).sum();
        (bytes <= cpu.tables.packets?.max_bytes.into()
            && can_join(cpu, &ids, new.real()?)
            && gets_its_operands(function, packet, &new, cpu))
        .then_some(new)
    })
}

fn gets_its_operands(function: &Function, packet: &[Inst], branch: &Inst, cpu: &Cpu) -> bool {
    function.registers(branch).all(|operand| {
        let Some(reg) = operand.phys() else { return false };
        let mut writers = packet.iter().filter(|inst| {
            let mut writes = false;
            function.effects(cpu, inst, |resource, role| {
                writes |= role.writes()
                    && matches!(resource, Resource::Unit(unit) if cpu.tables[reg].units.contains(&unit));
            });
            writes
        });
        match (operand.role, writers.next(), writers.next()) {
            (Role::Forwarded, Some(only), None) => can_forward(function, cpu, only) == Some(reg),
            (role, writer, _) => role != Role::Forwarded && writer.is_none(),
        }
    })
}
