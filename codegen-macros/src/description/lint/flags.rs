//! What passes from one instruction of a pattern to the next is declared at both ends.

use tdc_tables::*;

use super::{Linter, visit};
use crate::mistake::Mistake;

impl Linter<'_, '_> {
    pub(super) fn flags(&mut self) {
        let tables = self.tables;
        // Flags are in no class, and are set by a step for the sake of a later one.
        let is_unclassed =
            |reg: &Reg| tables.registers.classes.iter().all(|class| !class.members.contains(reg));
        let mut flags: Vec<Reg> =
            tables.patterns.iter().flat_map(|own| self.set_by(own.emits.earlier_steps())).collect();
        flags.sort_unstable();
        flags.dedup();
        flags.retain(is_unclassed);
        for (index, pattern) in tables.patterns.iter().enumerate() {
            self.steps(index, pattern, &flags);
            self.fixed_registers(pattern);
        }
        // What the steps of each operand's patterns set, and the alternative that they give.
        let preludes: Vec<Vec<_>> = (0..tables.operands.len() as u16)
            .map(|id| {
                let patterns =
                    self.description.choice_patterns(OperandId(id)).map(|id| &tables[id]);
                patterns
                    .filter_map(|own| {
                        Some((
                            own.emits.alternative()?,
                            self.set_by(own.emits.earlier_steps().last_chunk::<1>()?),
                        ))
                    })
                    .collect()
            })
            .collect();
        for form in tables.instructions.iter().map(|instruction| &instruction.form) {
            for spec in form.operands {
                let unread = preludes[spec.ty.index()].iter().find_map(|(alternative, set)| {
                    let is_read = |reg: &Reg| {
                        form.uses.contains(reg) || tables[*alternative].form.uses.contains(reg)
                    };
                    set.iter().find(|reg| flags.contains(reg)).filter(|_| !set.iter().any(is_read))
                });
                if let Some(&reg) = unread {
                    self.blame_form(
                        Mistake::Flags,
                        form,
                        format!(
                            "`${}` depends on `{}`, which is not in `Uses`",
                            spec.name, tables[reg].name
                        ),
                    );
                }
            }
        }
    }

    /// What a step puts `into` a register is read before another step overwrites it.
    fn fixed_registers(&mut self, pattern: &Pattern) {
        let Emit::Sequence(steps) = pattern.emits else { return };
        for (at, step) in steps.iter().enumerate() {
            let Emit::Into(reg, _) = *step else { continue };
            let (mut is_read, mut spoiler) = (false, None);
            for later in &steps[at + 1..] {
                visit(later, &mut |part| {
                    let form = self.form(part);
                    is_read |=
                        form.uses.contains(&reg) || part.arguments().contains(&Emit::Register(reg));
                    spoiler = spoiler.or((!is_read && form.defs.contains(&reg)).then_some(form));
                });
            }
            if let Some(form) = spoiler {
                let name = self.tables[reg].name;
                let why = format!("a pattern sets `{name}` for this, but it is not in `Uses`");
                self.blame_form(Mistake::Flags, form, why);
            }
        }
    }

    fn set_by(&self, steps: &'static [Emit]) -> Vec<Reg> {
        let mut set = Vec::new();
        steps.iter().for_each(|step| visit(step, &mut |part| set.extend(self.form(part).defs)));
        set
    }

    fn steps(&mut self, index: usize, pattern: &'static Pattern, flags: &[Reg]) {
        let tables = self.tables;
        for step in pattern.emits.earlier_steps() {
            if let Emit::Instruction(id, _) = *step
                && let own = &tables[id]
                && (own.kind, own.may_store, own.side_effects, own.form.results())
                    == (Kind::Plain, false, false, 0)
                && self.set_by(std::slice::from_ref(step)).is_empty()
            {
                return self.blame_form(
                    Mistake::Flags,
                    &own.form,
                    "a pattern runs this for its flags, but it has no `Defs`".to_owned(),
                );
            }
        }
        // A matched operand may bring its own comparison.
        if pattern.emits.earlier_steps().is_empty()
            && (has_choice(tables, &pattern.matches) || pattern.emits.alternative().is_some())
        {
            return;
        }
        let (mut set, mut unset) = (Vec::new(), None);
        // So may one that is a step, if each of its patterns sets the flag.
        for step in pattern.emits.earlier_steps() {
            if let Emit::Slot(slot) = *step
                && let Some(operand) = pattern.matches.operand_of(slot)
            {
                let each: Vec<_> = self
                    .description
                    .choice_patterns(operand)
                    .map(|id| self.set_by(tables[id].emits.earlier_steps()))
                    .collect();
                set.extend(flags.iter().filter(|flag| each.iter().all(|own| own.contains(flag))));
            }
        }
        visit(&pattern.emits, &mut |step| {
            let form = self.form(step);
            let is_matched = |one: &Emit| matches!(one, Emit::Slot(_) | Emit::Opposite(_));
            let is_given = |spec: &OperandSpec| {
                matches!(step, Emit::Instruction(_, given) if given.iter().any(is_matched))
                    && self
                        .description
                        .choice_patterns(spec.ty)
                        .any(|id| !tables[id].emits.earlier_steps().is_empty())
            };
            let wanted = form.uses.iter().find(|reg| flags.contains(reg) && !set.contains(*reg));
            unset = unset.or(wanted
                .filter(|_| !form.operands.iter().any(is_given))
                .map(|&reg| (form.name, reg)));
            set.extend(form.defs);
        });
        if let Some((name, reg)) = unset {
            self.blame_pattern(
                Mistake::Flags,
                index,
                format!(
                    "`{name}` reads `{}`, but nothing before it says that it sets that",
                    tables[reg].name
                ),
            );
        }
    }
}

fn has_choice(tables: &Tables, pattern: &Match) -> bool {
    match *pattern {
        Match::Node { operands, .. } => operands.iter().any(|operand| has_choice(tables, operand)),
        Match::Named { shape, .. } => has_choice(tables, shape),
        Match::Operand { operand, .. } => {
            matches!(tables[operand].kind, OperandKind::Choice { .. })
        }
        _ => false,
    }
}
