//! Applies the description's peepholes to neighbouring instructions.
//!
//! Instructions are pushed one by one, and rules are matched against the end of what has been pushed,
//! so the result of one rule can feed another.

use smallvec::{SmallVec, smallvec};
use tdc_tables::{Emit, Peephole};

use super::recipe::{Binding, evaluate};
use super::{Function, Inst, Memory, Operand, operand_length};
use crate::cpu::Cpu;
use crate::dag::AccessKind;

/// Stops rules that undo each other.
const MAX_REWRITES_AT_ONE_PLACE: usize = 4;

pub(crate) fn peephole(function: &mut Function, cpu: &Cpu) {
    let mut out = Vec::new();
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        for inst in insts.drain(..) {
            out.push(inst);
            for _ in 0..MAX_REWRITES_AT_ONE_PLACE {
                let rules = out
                    .last()
                    .and_then(Inst::real)
                    .map_or(&[][..], |last| &cpu.peepholes[last.index()]);
                if !rules.iter().any(|rule| apply(function, cpu, rule, &mut out)) {
                    break;
                }
            }
        }
        insts.append(&mut out);
        function.blocks[block].insts = insts;
    }
}

fn apply(function: &mut Function, cpu: &Cpu, rule: &Peephole, out: &mut Vec<Inst>) -> bool {
    let Some(start) = out.len().checked_sub(rule.matches.len()) else { return false };
    let steps = || rule.matches.iter().zip(&out[start..]);
    if !steps()
        .all(|(step, inst)| matches!(*step, Emit::Instruction(id, _) if inst.real() == Some(id)))
    {
        return false;
    }
    let (mut bindings, mut implicit): (SmallVec<[Binding; 8]>, _) =
        (smallvec![Binding::new(); rule.slots.into()], Vec::new());
    for (step, inst) in steps() {
        match recognise(cpu, step, function.operands(inst), &mut bindings) {
            Some(rest) => implicit.extend_from_slice(rest),
            None => return false,
        }
    }
    let accesses = || out[start..].iter().filter_map(|inst| function.memory(inst).copied());
    let memory = accesses().reduce(Memory::join);
    let joins_volatile =
        accesses().count() > 1 && memory.is_some_and(|memory| memory.kind == AccessKind::Volatile);
    // Branches within a group count on the sizes of its instructions.
    let group_start = out[..=start].iter().rposition(|inst| !inst.is_glued).unwrap_or(0);
    let is_measured =
        out[group_start..].iter().any(|inst| function.inner_distance(cpu, inst).is_some());
    let guards_hold =
        rule.guards.iter().all(|guard| evaluate(guard, &bindings).is_some_and(|truth| truth != 0));
    let mut new = Vec::new();
    if joins_volatile
        || is_measured
        || !guards_hold
        || !function.instantiate(cpu, &rule.emits, &bindings, &mut new)
    {
        return false;
    }
    let memory = memory.map(|memory| function.accesses.push(memory)).into();
    for (index, inst) in new.iter_mut().enumerate() {
        (inst.is_glued, inst.memory) = (index > 0 || out[start].is_glued, memory);
    }
    if let Some(last) = new.last_mut() {
        function.add_operands(last, implicit);
    }
    out.splice(start.., new);
    true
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
            if evaluate(&expr, bindings) == Some(value) =>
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
