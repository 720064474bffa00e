//! Matches one of the description's peepholes against given instructions, and makes its result.

use smallvec::SmallVec;
use tdc_ir::AccessKind;
use tdc_tables::{Emit, Peephole};

use crate::recipe::{Draft, evaluate};
use crate::{Function, Inst, Memory, Opcode, Operand, operand_length};
use tdc_cpu::Cpu;

pub type Replacement = SmallVec<[Inst; 2]>;

impl Function {
    /// A quick test of the opcode and the first alternative, which rules out most.
    #[inline]
    pub fn may_match(&self, step: &Emit, inst: &Inst) -> bool {
        let Emit::Instruction(id, arguments) = *step else { return false };
        if inst.opcode != Opcode::Real(id) {
            return false;
        }
        for (argument, operand) in arguments.iter().zip(self.operands(inst)) {
            if let Operand::Alternative(own) = operand {
                return !matches!(argument, Emit::Alternative(wanted, _) if wanted != own);
            }
        }
        true
    }

    /// Whether the operands of `old` suit `rule`.
    pub fn applies(&self, cpu: &Cpu, rule: &Peephole, old: &[Inst]) -> bool {
        old.len() == rule.matches.len()
            && self.draft(cpu, rule, old, &[], &mut Draft::new(cpu)).is_some()
    }

    /// What `rule` makes of `old`, if it applies. `given` is what its first name stands for, if
    /// anything.
    pub fn rewrite(
        &mut self,
        cpu: &Cpu,
        rule: &Peephole,
        old: &[Inst],
        given: &[Operand],
    ) -> Option<Replacement> {
        let mut draft = Draft::new(cpu);
        self.draft(cpu, rule, old, given, &mut draft)?;
        let accesses = || old.iter().filter_map(|inst| self.memory(inst).copied());
        let is_aligned = |memory: Memory| memory.alignment.bytes() >= rule.alignment;
        let mut possible = old.iter().filter_map(|inst| self.possible_memory(cpu, inst));
        if (rule.spares_volatile || !rule.keeps_accesses && accesses().count() > 1)
            && accesses().any(|own| own.kind == AccessKind::Volatile)
            || rule.alignment > 1 && !possible.all(is_aligned)
        {
            return None;
        }
        let memory = accesses().reduce(Memory::join);
        let memory = memory.map(|memory| self.accesses.push(memory)).into();
        let location = self.joined_location(cpu, old);
        let mut new = Replacement::new();
        for inst in draft.commit(self) {
            let is_glued = !new.is_empty() || old[0].is_glued;
            new.push(Inst { is_glued, memory, location, ..inst });
        }
        if let Some(last) = new.last_mut() {
            last.frame_state = old.iter().map(|own| own.frame_state).max().unwrap_or(0);
        }
        Some(new)
    }

    /// Matches the rule, and writes its result with the operands that it does not list.
    fn draft(
        &self,
        cpu: &Cpu,
        rule: &Peephole,
        old: &[Inst],
        given: &[Operand],
        draft: &mut Draft,
    ) -> Option<()> {
        let bindings =
            &mut SmallVec::<[&[Operand]; 10]>::from_elem(&[], rule.slots.max(1).into())[..];
        bindings[0] = given;
        let mut unlisted = SmallVec::<[&[Operand]; 4]>::new();
        for (step, inst) in rule.matches.iter().zip(old) {
            let Emit::Instruction(id, arguments) = *step else { return None };
            (inst.real() == Some(id)).then_some(())?;
            unlisted.push(recognise(cpu, arguments, self.operands(inst), bindings)?);
        }
        let holds = |guard| evaluate(cpu, guard, bindings).is_some_and(|truth| truth != 0);
        rule.guards.iter().all(holds).then_some(())?;
        draft.write(&rule.emits, bindings)?;
        draft.pass_on(unlisted.iter().copied().flatten());
        Some(())
    }
}

/// Matches the start of `operands`, and gives the rest.
fn recognise<'a>(
    cpu: &Cpu,
    patterns: &[Emit],
    mut operands: &'a [Operand],
    bindings: &mut [&'a [Operand]],
) -> Option<&'a [Operand]> {
    let is_same = |a: &Operand, b: &Operand| match (a, b) {
        (Operand::Reg(a), Operand::Reg(b)) => a.phys() == b.phys(),
        _ => a == b,
    };
    for pattern in patterns {
        let (first, rest) = operands.split_first()?;
        operands = match (pattern, first) {
            (&Emit::Slot(slot), _) => {
                let (own, rest) = operands.split_at(operand_length(cpu, operands));
                match &mut bindings[usize::from(slot)] {
                    bound @ [] => *bound = own,
                    bound => bound.iter().zip(own).all(|(a, b)| is_same(a, b)).then_some(())?,
                }
                rest
            }
            (Emit::Alternative(id, []), Operand::Alternative(own)) if own == id => rest,
            (Emit::Alternative(id, arguments), Operand::Alternative(own)) if own == id => {
                recognise(cpu, arguments, rest, bindings)?
            }
            (&Emit::Register(reg), Operand::Reg(own)) if own.phys() == Some(reg) => rest,
            (Emit::Value(expr), &Operand::Imm(own))
                if evaluate(cpu, expr, bindings) == Some(own) =>
            {
                rest
            }
            _ => return None,
        };
    }
    Some(operands)
}
