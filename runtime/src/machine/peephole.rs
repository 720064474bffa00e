//! Applies the description's peepholes to neighbouring instructions.
//!
//! Instructions are pushed one by one, and rules are matched against the end of what has been pushed,
//! so the result of one rule can feed another.

use smallvec::{SmallVec, smallvec};
use tdc_tables::{Emit, Occasion, Peephole};

use super::recipe::{Binding, evaluate};
use super::{Function, Inst, Memory, Operand, groups, operand_length};
use crate::cpu::Cpu;
use crate::dag::AccessKind;

/// Stops rules that undo each other.
const MAX_REWRITES_AT_ONE_PLACE: usize = 4;

pub(crate) fn peephole(function: &mut Function, cpu: &Cpu, occasion: Occasion) {
    if cpu.tables.peepholes.iter().all(|rule| rule.occasion != occasion) {
        return;
    }
    let mut out = Vec::new();
    for block in function.blocks.keys() {
        let (mut insts, mut settled) = (std::mem::take(&mut function.blocks[block].insts), 0);
        for group in groups(&insts) {
            if function.is_measured(cpu, group) {
                out.extend_from_slice(group);
                settled = out.len();
                continue;
            }
            for (index, &inst) in group.iter().enumerate() {
                out.push(inst);
                let flags_are_dead = index + 1 == group.len();
                for _ in 0..MAX_REWRITES_AT_ONE_PLACE {
                    let Some(last) = out.last().and_then(Inst::real) else { break };
                    let rewritten = cpu
                        .peepholes(last, occasion)
                        .filter(|rule| flags_are_dead || !rule.spoils_flags)
                        .find_map(|rule| {
                            let start = out
                                .len()
                                .checked_sub(rule.matches.len())
                                .filter(|&start| start >= settled)?;
                            Some((start, function.rewrite(cpu, rule, &out[start..], &[])?))
                        });
                    let Some((start, new)) = rewritten else { break };
                    out.splice(start.., new);
                }
            }
        }
        insts.clear();
        insts.append(&mut out);
        function.blocks[block].insts = insts;
    }
}

impl Function {
    /// What `rule` makes of `old`, if it applies. `given` is what its first name stands for, if anything.
    pub(super) fn rewrite(
        &mut self,
        cpu: &Cpu,
        rule: &Peephole,
        old: &[Inst],
        given: &[Operand],
    ) -> Option<Vec<Inst>> {
        let steps = || rule.matches.iter().zip(old);
        steps()
            .all(
                |(step, inst)| matches!(*step, Emit::Instruction(id, _) if inst.real() == Some(id)),
            )
            .then_some(())?;
        let mut bindings: SmallVec<[Binding; 8]> = smallvec![Binding::new(); rule.slots.into()];
        bindings.iter_mut().take(1).for_each(|first| first.extend_from_slice(given));
        let mut implicit = Vec::new();
        for (step, inst) in steps() {
            implicit.extend_from_slice(recognise(cpu, step, self.operands(inst), &mut bindings)?);
        }
        let accesses = || old.iter().filter_map(|inst| self.memory(inst).copied());
        let memory = accesses().reduce(Memory::join);
        let joins_volatile = accesses().count() > 1
            && memory.is_some_and(|memory| memory.kind == AccessKind::Volatile);
        let is_aligned = rule.alignment == 1
            || old
                .iter()
                .filter_map(|inst| self.possible_memory(cpu, inst))
                .all(|memory| memory.alignment.bytes() >= rule.alignment);
        let holds = |guard| evaluate(cpu, guard, &bindings).is_some_and(|truth| truth != 0);
        let mut new = Vec::new();
        if joins_volatile
            || !is_aligned
            || !rule.guards.iter().all(holds)
            || !self.instantiate(cpu, &rule.emits, &bindings, &mut new)
        {
            return None;
        }
        let memory = memory.map(|memory| self.accesses.push(memory)).into();
        for (index, inst) in new.iter_mut().enumerate() {
            (inst.is_glued, inst.memory) = (index > 0 || old[0].is_glued, memory);
            inst.location = old.iter().map(|own| own.location).max().unwrap_or(0);
        }
        if let Some(last) = new.last_mut() {
            implicit.retain(|operand| !self.operands(last).contains(operand));
            self.add_operands(last, implicit);
            last.frame_state = old.iter().map(|own| own.frame_state).max().unwrap_or(0);
        }
        Some(new)
    }
}

/// Matches the start of `operands`, and gives the rest.
fn recognise<'a>(
    cpu: &Cpu,
    pattern: &Emit,
    operands: &'a [Operand],
    bindings: &mut [Binding],
) -> Option<&'a [Operand]> {
    let mut all = |arguments: &[Emit], operands| {
        arguments
            .iter()
            .try_fold(operands, |rest, argument| recognise(cpu, argument, rest, bindings))
    };
    let is_same = |a: &Operand, b: &Operand| {
        a == b || a.register().zip(b.register()).is_some_and(|(a, b)| a.phys() == b.phys())
    };
    match (*pattern, operands.split_first()) {
        (Emit::Instruction(_, arguments), _) => all(arguments, operands),
        (Emit::Alternative(id, arguments), Some((&first, rest)))
            if first == Operand::Alternative(id) =>
        {
            all(arguments, rest)
        }
        (Emit::Register(reg), Some((Operand::Reg(register), rest)))
            if register.phys() == Some(reg) =>
        {
            Some(rest)
        }
        (Emit::Value(expr), Some((&Operand::Imm(value), rest)))
            if evaluate(cpu, &expr, bindings) == Some(value) =>
        {
            Some(rest)
        }
        (Emit::Slot(slot), Some(_)) => {
            let ((own, rest), bound) = (
                operands.split_at(operand_length(cpu, operands)),
                &mut bindings[usize::from(slot)],
            );
            if bound.is_empty() {
                bound.extend_from_slice(own);
            }
            bound.iter().zip(own).all(|(a, b)| is_same(a, b)).then_some(rest)
        }
        _ => None,
    }
}
