//! Applies the description's peepholes to neighbouring instructions.
//!
//! Instructions are pushed one by one, and rules are matched against the end of what has been
//! pushed, so the result of one rule can feed another. A rule's first instruction may be a little
//! further back, if it can move down to the others, or the only other one can move up to it.

use smallvec::SmallVec;
use tdc_tables::{Emit, Kind, Occasion, Peephole};

use super::dependence::Footprint;
use super::recipe::{Binding, evaluate};
use super::{Function, Inst, Memory, Operand, Resource, groups, operand_length};
use crate::cpu::Cpu;
use crate::dag::AccessKind;

/// The most instructions between the first of a rule and the others.
const MAX_GAP: usize = 8;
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
                    let mut rules = cpu
                        .peepholes(last, occasion)
                        .filter(|rule| flags_are_dead || !rule.spoils_flags);
                    if !rules
                        .any(|rule| apply(function, cpu, rule, &mut out, settled, flags_are_dead))
                    {
                        break;
                    }
                }
            }
        }
        insts.clear();
        insts.append(&mut out);
        function.blocks[block].insts = insts;
    }
}

/// Rewrites the end of `out`, but nothing before `settled`. `ends_group` is true of the last one.
fn apply(
    function: &mut Function,
    cpu: &Cpu,
    rule: &Peephole,
    out: &mut Vec<Inst>,
    settled: usize,
    ends_group: bool,
) -> bool {
    let Some(start) = out.len().checked_sub(rule.matches.len()).filter(|&start| start >= settled)
    else {
        return false;
    };
    if !rule
        .matches
        .iter()
        .zip(&out[start..])
        .skip(1)
        .all(|(step, inst)| function.may_match(step, inst))
    {
        return false;
    } else if let Some(new) = function.rewrite(cpu, rule, &out[start..], &[]) {
        out.splice(start.., new);
        return true;
    }
    let ([leading, _, ..], rest) = (rule.matches, start + 1) else {
        return false;
    };
    for first in (settled.max(start.saturating_sub(MAX_GAP))..start).rev() {
        if !function.may_match(leading, &out[first])
            || [first, first + 1, rest].iter().any(|&at| out[at].is_glued)
        {
            continue;
        }
        let old: SmallVec<[Inst; 4]> =
            [&out[first..=first], &out[rest..]].into_iter().flatten().copied().collect();
        let Some(new) = function.rewrite(cpu, rule, &old, &[]) else { continue };
        let may_cross = |mover: &Inst| {
            groups(&out[first + 1..rest]).all(|group| commute(function, cpu, mover, group))
        };
        if old.len() == 2 && ends_group && may_cross(&old[1]) {
            out.truncate(rest);
            out.splice(first..=first, new);
            return true;
        } else if may_cross(&old[0]) {
            out.splice(rest.., new);
            out.remove(first);
            return true;
        }
    }
    false
}

/// Whether `inst`, which is a group by itself, and `group` may run in either order.
fn commute(function: &Function, cpu: &Cpu, inst: &Inst, group: &[Inst]) -> bool {
    let is_fixed = |inst: &Inst| {
        inst.frame_state != 0
            || inst.kind(cpu) != Kind::Plain
            || function.has_hidden_effects(cpu, inst)
    };
    let memory = function.possible_memory(cpu, inst);
    let conflicts = |other| {
        memory.zip(function.possible_memory(cpu, other)).is_some_and(|(a, b)| a.conflicts(&b))
    };
    let [own, other] =
        [std::slice::from_ref(inst), group].map(|group| Footprint::of(function, cpu, group));
    // Any access may be to what the stack pointer releases.
    let stack = Resource::Unit(cpu.tables[cpu.tables.frame.stack_pointer].units[0]);
    let disturbs = |a: &Footprint, b: &Footprint| {
        a.writes.iter().any(|written| {
            *written == stack
                || b.reads.contains(written)
                || b.writes.contains(written) && !cpu.is_flag(*written)
        })
    };
    !(is_fixed(inst)
        || group.iter().any(|other| is_fixed(other) || conflicts(other))
        || disturbs(&own, &other)
        || disturbs(&other, &own))
}

impl Function {
    /// A quick test of the opcode and the first alternative, which rules out most.
    fn may_match(&self, step: &Emit, inst: &Inst) -> bool {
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
        let steps = || rule.matches.iter().zip(old);
        steps().all(|(step, inst)| self.may_match(step, inst)).then_some(())?;
        let mut bindings = SmallVec::<[Binding; 8]>::new();
        (0..rule.slots).for_each(|_| bindings.push(Binding::new()));
        bindings.iter_mut().take(1).for_each(|first| first.extend_from_slice(given));
        let mut implicit = Vec::new();
        for (step, inst) in steps() {
            implicit.extend_from_slice(recognise(cpu, step, self.operands(inst), &mut bindings)?);
        }
        let holds = |guard| evaluate(cpu, guard, &bindings).is_some_and(|truth| truth != 0);
        rule.guards.iter().all(holds).then_some(())?;
        let accesses = || old.iter().filter_map(|inst| self.memory(inst).copied());
        let memory = accesses().reduce(Memory::join);
        let joins_volatile = accesses().count() > 1
            && memory.is_some_and(|memory| memory.kind == AccessKind::Volatile);
        let is_aligned = rule.alignment == 1
            || old
                .iter()
                .filter_map(|inst| self.possible_memory(cpu, inst))
                .all(|memory| memory.alignment.bytes() >= rule.alignment);
        let mut new = Vec::new();
        if joins_volatile || !is_aligned || !self.instantiate(cpu, &rule.emits, &bindings, &mut new)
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
