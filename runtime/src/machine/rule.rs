//! Matches one of the description's peepholes against given instructions, and makes its result.

use smallvec::SmallVec;
use tdc_tables::{Emit, Peephole};

use super::recipe::{Binding, evaluate};
use super::{Function, Inst, Memory, Operand, operand_length};
use crate::cpu::Cpu;
use crate::dag::AccessKind;

impl Function {
    /// A quick test of the opcode and the first alternative, which rules out most.
    pub(super) fn may_match(&self, step: &Emit, inst: &Inst) -> bool {
        let Emit::Instruction(id, arguments) = *step else { return false };
        inst.real() == Some(id)
            && arguments.iter().zip(self.operands(inst)).find_map(|pair| match pair {
                (Emit::Alternative(wanted, _), own) => Some(*own == Operand::Alternative(*wanted)),
                (_, Operand::Alternative(_)) => Some(true),
                _ => None,
            }) != Some(false)
    }

    /// What `rule` makes of `old`, if it applies. `given` is what its first name stands for, if
    /// anything.
    pub(super) fn rewrite(
        &mut self,
        cpu: &Cpu,
        rule: &Peephole,
        old: &[Inst],
        given: &[Operand],
    ) -> Option<Vec<Inst>> {
        let accesses = || old.iter().filter_map(|inst| self.memory(inst).copied());
        if accesses().count() > 1 && accesses().any(|own| own.kind == AccessKind::Volatile) {
            return None;
        }
        let (bindings, mut implicit) = self.bind(cpu, rule, old, given)?;
        let memory = accesses().reduce(Memory::join);
        let is_aligned = rule.alignment == 1
            || old
                .iter()
                .filter_map(|inst| self.possible_memory(cpu, inst))
                .all(|memory| memory.alignment.bytes() >= rule.alignment);
        let mut new = Vec::new();
        if !is_aligned || !self.instantiate(cpu, &rule.emits, &bindings, &mut new) {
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

    /// What each of the rule's names stands for, and the operands that it does not list. Most tries
    /// fail, so nothing is copied until the rule's conditions hold.
    fn bind(
        &self,
        cpu: &Cpu,
        rule: &Peephole,
        old: &[Inst],
        given: &[Operand],
    ) -> Option<(Vec<Binding>, Vec<Operand>)> {
        let mut bindings = SmallVec::<[&[Operand]; 8]>::from_elem(&[], rule.slots.into());
        bindings.iter_mut().take(1).for_each(|first| *first = given);
        let mut implicit = SmallVec::<[&[Operand]; 4]>::new();
        for (step, inst) in rule.matches.iter().zip(old) {
            matches!(*step, Emit::Instruction(id, _) if inst.real() == Some(id)).then_some(())?;
            implicit.push(recognise(cpu, step, self.operands(inst), &mut bindings)?);
        }
        let holds = |guard| evaluate(cpu, guard, &bindings).is_some_and(|truth| truth != 0);
        (rule.guards.iter().all(holds))
            .then(|| (bindings.iter().map(|&own| own.into()).collect(), implicit.concat()))
    }
}

/// Matches the start of `operands`, and gives the rest.
fn recognise<'a>(
    cpu: &Cpu,
    pattern: &Emit,
    operands: &'a [Operand],
    bindings: &mut [&'a [Operand]],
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
            let (own, rest) = operands.split_at(operand_length(cpu, operands));
            let bound = &mut bindings[usize::from(slot)];
            if bound.is_empty() {
                *bound = own;
            }
            bound.iter().zip(own).all(|(a, b)| is_same(a, b)).then_some(rest)
        }
        _ => None,
    }
}
