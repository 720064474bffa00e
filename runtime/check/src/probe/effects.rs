//! Finds what an instruction changes, or depends on, without saying so.
//!
//! Cases come in pairs. The second state of a pair keeps only what the instruction says that it
//! reads.

use tdc_mc::code::{Arg, Code};
use tdc_tables::*;

use super::program::Program;
use super::state::State;
use super::{Case, Prober};
use crate::samples::variants;

const MIN_PAIRS: usize = 24;

/// What some instructions declare, in slots.
#[derive(Default)]
struct Declared {
    reads: Vec<usize>,
    writes: Vec<usize>,
    /// Writes that may leave some bits, or all of them, as they were.
    may_keep: Vec<usize>,
    /// Registers that may be addresses: those of each alternative, and then the instruction's own.
    groups: Vec<Vec<Reg>>,
    /// Registers of the other operands, where one is known to be the address.
    others: Vec<Reg>,
    /// The stack pointer is read, and no state has the same one as another.
    reads_stack: bool,
}

impl Prober<'_> {
    /// A later attempt has tamer values, and another guess at which register is the address.
    pub(super) fn effect_cases(
        &mut self,
        id: InstructionId,
        attempt: usize,
        program: &Program,
    ) -> Result<Vec<Case>, &'static str> {
        let (tables, own) = (self.tables, &self.tables[id]);
        let (accesses, count) = (own.may_load || own.may_store, variants(tables, &own.form));
        self.sampler.steps = match (accesses, attempt) {
            (false, 0) => &[],
            (true, 0) => &[0, 1, 2, 3, -1, -2],
            (true, 1 | 2) => &[4, 8, 1],
            _ => &[8, 16],
        };
        let (mut cases, mut why) = (Vec::new(), "no operands were found that it accepts");
        let pairs = (2 * count).max(MIN_PAIRS).min(program.room() / 2);
        for round in (0..pairs * 3).take_while(|_| pairs > 0) {
            // A condition reads the flags, which would hide another use of them.
            self.sampler.is_unconditional = round / count % 2 == 0;
            let variant = round * count.div_ceil(pairs) % count + round / count;
            let Some(mut codes) = self.sampler.example(id, variant, round) else { continue };
            let declared = codes
                .iter_mut()
                .try_for_each(|code| self.settle(&mut code.args, &tables[code.id].form, accesses))
                .and_then(|()| self.declared(&codes));
            let Ok(declared) = declared.map_err(|reason| why = reason) else { continue };
            let mut first = self.random_state(attempt > 0);
            let mut second = self.random_state(false);
            second.memory.clone_from(&first.memory);
            // Flags have few bits, so chance alone would often leave them the same.
            for (index, slot) in
                self.layout.slots.iter().enumerate().filter(|(_, slot)| slot.group.mask != -1)
            {
                second.slots[index] = if round % 2 == 0 {
                    !first.slots[index] & slot.mask()
                } else {
                    second.slots[index]
                };
            }
            if accesses
                && self.aim(&mut first, &declared, attempt, program.middle(cases.len())).is_none()
                && !declared.reads_stack
            {
                why = "its address is in no register";
                continue;
            }
            declared.reads.iter().for_each(|&slot| second.slots[slot] = first.slots[slot]);
            // The second run would find what the first has stored, since both use one window.
            if own.may_store || declared.reads_stack {
                second.clone_from(&first);
            }
            cases.extend([first, second].map(|before| Case::new(codes.clone(), before)));
            if cases.len() == 2 * pairs {
                break;
            }
        }
        (self.sampler.steps, self.sampler.is_unconditional) = (&[], false);
        if cases.is_empty() { Err(why) } else { Ok(cases) }
    }

    /// Gives symbols a value, or says why these operands cannot be probed.
    fn settle(&self, args: &mut [Arg], form: &Form, accesses: bool) -> Result<(), &'static str> {
        if self.layout.recipe.skipped.contains(&form.name) {
            return Err("the description skips it");
        }
        for (arg, spec) in args.iter_mut().zip(form.operands) {
            match arg {
                _ if self.tables[spec.ty].distance.is_some() => {
                    return Err("it depends on its own address");
                }
                Arg::Value(_)
                    if matches!(
                        self.tables[spec.ty].kind,
                        OperandKind::Symbol {
                            op: Op::RelativeGlobal | Op::PltGlobal | Op::TlsIndex,
                            ..
                        }
                    ) =>
                {
                    return Err("it depends on its own address");
                }
                Arg::Value(_)
                    if accesses
                        || matches!(
                            self.tables[spec.ty].kind,
                            OperandKind::Symbol {
                                op: Op::GotGlobal | Op::GotTlsOffset | Op::DynamicTlsOffset,
                                ..
                            }
                        ) =>
                {
                    return Err("its address is a symbol");
                }
                Arg::Value(_) => *arg = Arg::Number(0),
                Arg::Alternative(id, inner) => {
                    let own = &self.tables[*id];
                    let is_address = |spec: &OperandSpec| {
                        matches!(
                            self.tables[spec.ty].kind,
                            OperandKind::Register(_) | OperandKind::Choice { .. }
                        )
                    };
                    if accesses
                        && !inner.is_empty()
                        && !own.form.operands.iter().any(is_address)
                        && self.gives_address(spec.ty)
                    {
                        return Err("its address is a number");
                    }
                    self.settle(inner, &own.form, accesses)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the operand is one whose other alternatives address the frame or update a register.
    fn gives_address(&self, operand: OperandId) -> bool {
        let is_mode = |&id: &AlternativeId| {
            self.tables[id].displaces
                || self.tables[id].form.operands.iter().any(|spec| spec.role == Role::Update)
        };
        self.tables[operand].kind.alternatives().iter().any(is_mode)
    }

    fn declared(&self, codes: &[Code]) -> Result<Declared, &'static str> {
        let mut all = Declared::default();
        for code in codes {
            let (own, first) = (&self.tables[code.id], all.writes.len());
            all.groups.clear();
            self.gather(&own.form, &code.args, true, own.may_load, &mut all).ok_or(
                "it uses the stack pointer, or another register that the probe cannot set",
            )?;
            if code.condition(self.tables).is_some() {
                all.may_keep.extend_from_slice(&all.writes[first..]);
            }
        }
        Ok(all)
    }

    /// `is_whole` says that the form is an instruction.
    fn gather(
        &self,
        form: &Form,
        args: &[Arg],
        is_whole: bool,
        loads: bool,
        all: &mut Declared,
    ) -> Option<()> {
        let (tables, mut group, nested) = (self.tables, Vec::new(), all.groups.len());
        let slots = |regs: &[Reg]| {
            regs.iter()
                .map(|&reg| self.layout.slots_of(reg))
                .collect::<Option<Vec<_>>>()
                .map(|slots| slots.concat())
        };
        let (stack, uses): (Vec<_>, Vec<_>) =
            form.uses.iter().partition(|&&reg| reg == tables.frame.stack_pointer);
        all.reads_stack |= !stack.is_empty();
        all.reads.extend(slots(&uses)?);
        all.writes.extend(slots(form.defs)?);
        all.may_keep.extend(slots(form.defs)?);
        let tied =
            (0..args.len()).filter(|&index| matches!(form.operands[index].role, Role::Tied(_)));
        for index in form.in_syntax_order().chain(tied) {
            let (spec, arg) = (&form.operands[index], &args[index]);
            let (regs, role) = match (arg, tables[spec.ty].kind) {
                (Arg::Register(reg), OperandKind::Register(class)) => {
                    let may_address = matches!(spec.role, Role::Use | Role::Update)
                        && tables[class]
                            .types
                            .iter()
                            .any(|ty| !ty.is_float() && ty.bits() <= tables.pointer.bits());
                    if spec.role == Role::Update && is_whole {
                        all.groups.push(vec![*reg]);
                    } else {
                        group.extend(may_address.then_some(*reg));
                    }
                    (vec![*reg], spec.role)
                }
                (Arg::Registers(set), OperandKind::RegisterList(list)) => (
                    list.members(tables, *set).collect(),
                    if loads { Role::Def } else { Role::Use },
                ),
                (Arg::Alternative(id, inner), _) => {
                    let first = all.groups.len();
                    self.gather(&tables[*id].form, inner, false, loads, all)?;
                    let is_address = |spec: &OperandSpec| self.gives_address(spec.ty);
                    if is_whole
                        && !is_address(spec)
                        && form.operands.iter().any(is_address)
                        && all.groups.len() == first + 1
                    {
                        all.others.extend(all.groups.pop().unwrap_or_default());
                    }
                    continue;
                }
                _ => continue,
            };
            all.reads.extend(slots(&regs)?.into_iter().filter(|_| role.reads()));
            all.writes.extend(slots(&regs)?.into_iter().filter(|_| role.writes()));
        }
        // Within an alternative that has a base, another is an index.
        if !is_whole && !group.is_empty() {
            group.extend(all.groups.drain(nested..).flatten());
        }
        all.groups.push(group);
        Some(())
    }

    /// Points the first register of each alternative at memory, or else one of the instruction's
    /// own.
    fn aim(
        &mut self,
        state: &mut State,
        declared: &Declared,
        attempt: usize,
        middle: u64,
    ) -> Option<()> {
        let (own, alternatives) = declared.groups.split_last()?;
        let mut groups: Vec<_> =
            alternatives.iter().filter(|group| !group.is_empty()).map(|group| (group, 0)).collect();
        if groups.is_empty() || attempt > 1 && !own.is_empty() {
            let last = own.len().checked_sub(1)?;
            groups.push((own, last - attempt.saturating_sub(1) % own.len()));
        }
        groups.push((&declared.others, usize::MAX));
        for (group, base) in groups {
            for (index, &reg) in group.iter().enumerate() {
                let value = if index == base { middle } else { 8 * self.below(2) as u64 };
                self.layout.set(state, reg, self.tables.pointer, value.into())?;
            }
        }
        Some(())
    }

    pub(super) fn judge_effects(
        &mut self,
        cases: &[Case],
        results: &[State],
    ) -> Result<Option<String>, String> {
        for (pair, after) in cases.chunks(2).zip(results.chunks(2)) {
            let (codes, declared) = (&pair[0].codes, self.declared(&pair[0].codes)?);
            let text = self.text(codes);
            for (case, after) in pair.iter().zip(after) {
                if let Some(slot) = self
                    .layout
                    .differences(&case.before, after)
                    .find(|slot| !declared.writes.contains(slot))
                {
                    // The registers are stored through the stack pointer.
                    let or = if declared.reads_stack { ", or the stack pointer" } else { "" };
                    return Ok(Some(format!(
                        "missing implicit def: `{text}` changes `{}`{or}",
                        self.layout.name(slot)
                    )));
                }
            }
            if pair[0].before.memory != after[0].memory
                && !codes.iter().any(|code| self.tables[code.id].may_store)
            {
                return Ok(Some(format!("`{text}` changes memory, but does not set `mayStore`")));
            }
            let is_repeat =
                self.layout.differences(&pair[0].before, &pair[1].before).next().is_none();
            if !is_repeat
                && self.disagree(
                    &declared,
                    [&pair[0].before, &pair[1].before],
                    [&after[0], &after[1]],
                )
            {
                let culprit = self.culprit(pair, &declared)?;
                return Ok(Some(format!(
                    "missing implicit use: what `{text}` does depends on {culprit}"
                )));
            }
        }
        Ok(None)
    }

    fn disagree(&self, declared: &Declared, before: [&State; 2], after: [&State; 2]) -> bool {
        let differs = |&slot: &usize| {
            let changed = |run: usize| before[run].slots[slot] ^ after[run].slots[slot];
            let counted =
                if declared.may_keep.contains(&slot) { changed(0) | changed(1) } else { u128::MAX };
            (after[0].slots[slot] ^ after[1].slots[slot]) & counted != 0
        };
        declared.writes.iter().any(differs)
    }

    /// Runs the first case again with one register at a time from the second.
    fn culprit(&mut self, pair: &[Case], declared: &Declared) -> Result<String, String> {
        let suspects: Vec<_> = self.layout.differences(&pair[0].before, &pair[1].before).collect();
        let mut cases = vec![pair[0].clone(); suspects.len() + 1];
        suspects
            .iter()
            .zip(&mut cases[1..])
            .for_each(|(&slot, case)| case.before.slots[slot] = pair[1].before.slots[slot]);
        let mut program = Program::new(self.tables, &self.layout, self.memory);
        program.add(cases);
        let (results, cases) = (self.execute(&program)?.0.concat(), &program.groups[0]);
        let guilty = (1..results.len()).find(|&at| {
            self.disagree(
                declared,
                [&cases[0].before, &cases[at].before],
                [&results[0], &results[at]],
            )
        });
        Ok(guilty.map_or("something that it does not declare".to_owned(), |at| {
            format!("`{}`", self.layout.name(suspects[at - 1]))
        }))
    }
}
