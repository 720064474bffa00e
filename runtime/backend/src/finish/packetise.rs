//! Fills packets, by list scheduling within regions that end at a call or branch.
//!
//! The rules of a packet are in the prelude, beside `Packets`. Each becomes one of three kinds of
//! edge: a later packet, the same or a later one, or the same one through a forwarded operand.

use smallvec::SmallVec;
use tdc_ir::AccessKind;
use tdc_mc::code::fits_slots;
use tdc_tables::{Form, InstructionId, Kind, Packets, Reg, Role};

use crate::optimise::predicate::are_opposite;
use tdc_cpu::Cpu;
use tdc_machine::dependence::{History, MAX_REGION, Users, members};
use tdc_machine::{Function, Inst, Memory, Opcode, Operand, Resource, groups, operand_range};

pub(crate) fn packetise(function: &mut Function, cpu: &Cpu) {
    let Some(rules) = &cpu.tables.packets else { return };
    let (mut out, mut region) = (Vec::new(), Vec::<Inst>::new());
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for group in groups(&insts) {
            let is_measured = function.is_measured(cpu, group);
            for inst in group {
                let is_apart =
                    |id: InstructionId| cpu.tables[id].side_effects || cpu.tables[id].is_pseudo;
                let is_alone = is_measured || inst.real().is_none_or(is_apart);
                let may_follow = |last: &Inst| {
                    matches!(
                        (last.kind(cpu), inst.kind(cpu)),
                        (Kind::Plain, _) | (Kind::Branch, Kind::Jump)
                    )
                };
                if is_alone || region.len() == MAX_REGION || !region.last().is_none_or(may_follow) {
                    fill(function, cpu, rules, &mut region, &mut out);
                }
                if is_alone {
                    out.push(*inst)
                } else {
                    region.push(Inst { is_glued: false, ..*inst })
                }
            }
        }
        fill(function, cpu, rules, &mut region, &mut out);
        insts.clear();
        insts.append(&mut out);
        function.blocks[block].insts = insts;
    }
}

/// What one instruction needs of the earlier ones.
#[derive(Clone, Default)]
pub(crate) struct Needs {
    /// They are in an earlier packet.
    pub(crate) finished: u64,
    /// They are in an earlier packet, or in its own.
    pub(crate) started: u64,
    /// Those that may be in its packet only if it forwards this operand.
    forwards: SmallVec<[(usize, Forward); 2]>,
}

/// An operand that can be forwarded, and the alternative that it belongs to, by their places.
#[derive(Clone, Copy)]
struct Forward {
    operand: usize,
    alternative: Option<usize>,
}

fn fill(
    function: &mut Function,
    cpu: &Cpu,
    rules: &Packets,
    region: &mut Vec<Inst>,
    out: &mut Vec<Inst>,
) {
    let needs = needs(function, cpu, region);
    let id = |index: usize| region[index].real().expect("data stands alone");
    let mut heights = vec![0u32; region.len()];
    for index in (0..region.len()).rev() {
        for earlier in members(needs[index].started) {
            let waits = needs[index].finished >> earlier & 1 == 1;
            let delay = if waits { cpu.timing(id(earlier)).latency.max(1).into() } else { 0 };
            heights[earlier] = heights[earlier].max(heights[index] + delay);
        }
    }
    let mut waiting: Vec<usize> = (0..region.len()).collect();
    waiting.sort_by_key(|&index| std::cmp::Reverse(heights[index]));
    let (mut finished, mut open, mut bytes) = (0u64, 0u64, 0);
    let mut packet = SmallVec::<[InstructionId; 8]>::new();
    while !waiting.is_empty() {
        let forwards = |index: usize| {
            needs[index]
                .forwards
                .iter()
                .filter(move |forward| open >> forward.0 & 1 == 1)
                .map(|forward| forward.1)
        };
        let next = waiting.iter().enumerate().find_map(|(place, &index)| {
            (needs[index].finished & !finished == 0
                && needs[index].started & !(finished | open) == 0)
                .then_some(())?;
            let is_forwarding = forwards(index).any(|forward| forward.alternative.is_none());
            let own =
                cpu.tables[id(index)].forwarding.filter(|_| is_forwarding).unwrap_or(id(index));
            let has_room = bytes + function.size(cpu, &region[index]) <= rules.max_bytes.into();
            (packet.is_empty() || has_room && can_join(cpu, &packet, own)).then_some((place, own))
        });
        let Some((place, own)) = next else {
            (finished, open, bytes) = (finished | open, 0, 0);
            packet.clear();
            continue;
        };
        let index = waiting.remove(place);
        let inst =
            Inst { opcode: Opcode::Real(own), is_parallel: !packet.is_empty(), ..region[index] };
        forwards(index).for_each(|forward| forward.apply(cpu, function.operands_mut(&inst)));
        (open, bytes) = (open | 1 << index, bytes + function.size(cpu, &inst));
        packet.push(own);
        out.push(inst);
    }
    region.clear();
}

pub(super) fn can_join(cpu: &Cpu, packet: &[InstructionId], new: InstructionId) -> bool {
    let class = |id: InstructionId| {
        &cpu.tables.schedule_classes[usize::from(cpu.tables[id].schedule_class)]
    };
    let all: SmallVec<[InstructionId; 8]> = packet.iter().copied().chain([new]).collect();
    packet.iter().all(|&id| !class(new).apart_from.contains(&cpu.tables[id].schedule_class))
        && fits_slots(cpu.tables, &all)
}

pub(crate) fn needs(function: &Function, cpu: &Cpu, region: &[Inst]) -> Vec<Needs> {
    let mut history = History::default();
    let memories: Vec<_> = region.iter().map(|inst| function.possible_memory(cpu, inst)).collect();
    let stack_pointer = cpu.tables[cpu.frame.stack_pointer].units[0];
    let mut all: Vec<Needs> = Vec::with_capacity(region.len());
    // For each predicated instruction, those that wrote what its condition reads.
    let mut deciders = vec![0u64; region.len()];
    for (index, inst) in region.iter().enumerate() {
        let condition = function.condition(cpu, inst);
        for reg in condition.into_iter().flatten().filter_map(|operand| operand.register()?.phys())
        {
            for &unit in cpu.tables[reg].units {
                deciders[index] |= history.users(Resource::Unit(unit)).writer;
            }
        }
        let excludes = |other: usize| {
            deciders[other] == deciders[index]
                && condition
                    .zip(function.condition(cpu, &region[other]))
                    .is_some_and(|(a, b)| are_opposite(cpu, a, b))
        };
        let (mut own, mut accesses) = (Needs::default(), SmallVec::<[(u16, Role); 64]>::new());
        function.effects(cpu, inst, |resource, role| {
            accesses.extend(if let Resource::Unit(unit) = resource {
                Some((unit, role))
            } else {
                None
            })
        });
        for &(unit, role) in &accesses {
            let Users { writer, readers } = *history.users(Resource::Unit(unit));
            own.started |= if role.writes() { readers } else { 0 };
            let Some(writer) = members(writer).next() else { continue };
            own.started |= 1 << writer;
            let is_only_access =
                accesses.iter().filter(|other| other.0 == unit && !other.1.is_late()).count() == 1;
            if role.is_late() || excludes(writer) {
                continue;
            }
            match forward(function, cpu, &region[writer], inst, unit).filter(|_| is_only_access) {
                Some(forward) => own.forwards.push((writer, forward)),
                None => own.finished |= 1 << writer,
            }
        }
        // Any access may be to the frame, which must not be released before it.
        let moves_stack =
            accesses.iter().any(|&(unit, role)| unit == stack_pointer && role.writes());
        for (earlier, other) in memories[..index].iter().enumerate() {
            let Some(other) = other else { continue };
            let conflict = memories[index].filter(|memory| memory.conflicts(other));
            own.started |= u64::from(moves_stack || conflict.is_some()) << earlier;
            own.finished |=
                u64::from(conflict.is_some_and(|memory| must_wait(other, &memory))) << earlier;
        }
        if inst.kind(cpu) != Kind::Plain {
            own.started = (1 << index) - 1;
        }
        for &(unit, _) in accesses.iter().filter(|access| access.1.reads()) {
            history.read(Resource::Unit(unit), index);
        }
        for &(unit, _) in accesses.iter().filter(|access| access.1.writes()) {
            history.write(Resource::Unit(unit), index);
        }
        all.push(own);
    }
    all
}

fn must_wait(earlier: &Memory, later: &Memory) -> bool {
    earlier.stores && later.loads || earlier.kind.max(later.kind) == AccessKind::Volatile
}

/// The result of `producer` that another instruction of its packet can have, if there is one.
pub(super) fn can_forward(function: &Function, cpu: &Cpu, producer: &Inst) -> Option<Reg> {
    let first = function.registers(producer).next()?;
    let is_in_time =
        !cpu.tables[producer.real()?].is_late && function.condition(cpu, producer).is_none();
    first.phys().filter(|_| is_in_time && !first.role.reads() && !first.is_implicit)
}

/// The operand through which `consumer` could get `unit` from `producer` within a packet.
fn forward(
    function: &Function,
    cpu: &Cpu,
    producer: &Inst,
    consumer: &Inst,
    unit: u16,
) -> Option<Forward> {
    let (tables, operands) = (cpu.tables, function.operands(consumer));
    let result = can_forward(function, cpu, producer)?;
    tables[result].units.contains(&unit).then_some(())?;
    let place = |form: &Form, alternative: Option<usize>| {
        let start = alternative.map_or(0, |at| at + 1);
        let index = form.operands.iter().position(|spec| spec.role == Role::Forwarded)?;
        let operand = start + operand_range(cpu, &operands[start..], index).start;
        (cpu.has(form.requires) && operands[operand].register()?.phys() == Some(result))
            .then_some(Forward { operand, alternative })
    };
    tables[consumer.real()?].forwarding.and_then(|id| place(&tables[id].form, None)).or_else(|| {
        operands.iter().enumerate().find_map(|(at, operand)| match *operand {
            Operand::Alternative(id) => place(&tables[tables[id].forwarding?].form, Some(at)),
            _ => None,
        })
    })
}

impl Forward {
    fn apply(self, cpu: &Cpu, operands: &mut [Operand]) {
        if let Operand::Reg(register) = &mut operands[self.operand] {
            register.role = Role::Forwarded;
        }
        if let Some(Operand::Alternative(id)) = self.alternative.map(|at| &mut operands[at]) {
            *id = cpu.tables[*id].forwarding.unwrap_or(*id);
        }
    }
}
