//! What passes from one instruction of a pattern to the next is declared at both ends, and so are
//! the registers of calls and returns.

use tdc_tables::*;

use super::{Linter, instructions, visit};
use crate::mistake::Mistake;

impl Linter<'_, '_> {
    pub(super) fn flags(&mut self) {
        let tables = self.tables;
        // Flags are in no class, and are set by a step for the sake of a later one.
        let is_unclassed =
            |reg: &Reg| tables.registers.classes.iter().all(|class| !class.members.contains(reg));
        let mut flags: Vec<Reg> =
            tables.patterns.iter().flat_map(|own| self.set_by(earlier_steps(own))).collect();
        flags.sort_unstable();
        flags.dedup();
        flags.retain(is_unclassed);
        for (index, pattern) in tables.patterns.iter().enumerate() {
            self.steps(index, pattern, &flags);
            self.linkage(pattern);
        }
        tables.recipes.iter().for_each(|recipe| self.stack(recipe));
        // What the steps of each operand's patterns set, and the alternative that they give.
        let preludes: Vec<Vec<_>> = (0..tables.operands.len() as u16)
            .map(|id| {
                let patterns =
                    self.description.choice_patterns(OperandId(id)).map(|id| &tables[id]);
                patterns
                    .filter_map(|own| {
                        Some((
                            own.emits.alternative()?,
                            self.set_by(earlier_steps(own).last_chunk::<1>()?),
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

    fn set_by(&self, steps: &'static [Emit]) -> Vec<Reg> {
        let mut set = Vec::new();
        steps.iter().for_each(|step| visit(step, &mut |part| set.extend(self.form(part).defs)));
        set
    }

    fn steps(&mut self, index: usize, pattern: &'static Pattern, flags: &[Reg]) {
        let tables = self.tables;
        for step in earlier_steps(pattern) {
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
        if earlier_steps(pattern).is_empty()
            && (has_choice(tables, &pattern.matches) || pattern.emits.alternative().is_some())
        {
            return;
        }
        let (mut set, mut unset) = (Vec::new(), None);
        visit(&pattern.emits, &mut |step| {
            let form = self.form(step);
            let is_matched = |one: &Emit| matches!(one, Emit::Slot(_) | Emit::Opposite(_));
            let is_given = |spec: &OperandSpec| {
                matches!(step, Emit::Instruction(_, given) if given.iter().any(is_matched))
                    && self
                        .description
                        .choice_patterns(spec.ty)
                        .any(|id| !earlier_steps(&tables.patterns[id.index()]).is_empty())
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

    /// A recipe that moves the stack pointer or the frame pointer names it, or says so.
    fn stack(&mut self, recipe: &'static Recipe) {
        let (tables, frame) = (self.tables, self.tables.frame);
        let (stack, base) = (frame.stack_pointer, frame.frame_pointer);
        let record = [Some(stack), Some(base), frame.return_address];
        let (writes, reads) = match recipe.job {
            Job::Push | Job::Pop => (&record[..1], &record[..1]),
            Job::Enter => (&record[..2], &record[..]),
            Job::Leave => (&record[..], &record[1..2]),
            _ => return,
        };
        let mut forms = Vec::new();
        let mut named = Vec::new();
        visit(&recipe.emits, &mut |step| {
            forms.push(self.form(step));
            if let Emit::Instruction(_, given) | Emit::Alternative(_, given) = *step {
                named.extend(given)
            }
        });
        for (field, needed) in [("Defs", writes), ("Uses", reads)] {
            let is_stated = |reg: Reg| {
                named.contains(&Emit::Register(reg))
                    || forms.iter().any(|form| {
                        if field == "Defs" { form.defs } else { form.uses }.contains(&reg)
                    })
            };
            if let Some((&reg, last)) =
                needed.iter().flatten().find(|&&reg| !is_stated(reg)).zip(forms.last())
            {
                let why = format!(
                    "the `{:?}` recipe needs `{}` in `{field}`",
                    recipe.job, tables[reg].name
                );
                self.blame_form(Mistake::CallOperands, last, why);
            }
        }
    }

    fn linkage(&mut self, pattern: &'static Pattern) {
        let (tables, frame) = (self.tables, self.tables.frame);
        for own in instructions(&pattern.emits).into_iter().map(|id| &tables[id]) {
            let (field, list, reg) = match (own.kind, frame.return_address) {
                (Kind::Call, Some(link)) => ("Defs", own.form.defs, link),
                (Kind::Return, Some(link)) => ("Uses", own.form.uses, link),
                (Kind::Call | Kind::Return, None) => ("Uses", own.form.uses, frame.stack_pointer),
                _ => continue,
            };
            let is_named = |spec: &OperandSpec| {
                matches!(tables[spec.ty].kind, OperandKind::Register(_))
                    && spec.role.writes() == (field == "Defs")
            };
            let (mut named, own_name) = (false, Emit::Register(reg));
            visit(&pattern.emits, &mut |step| {
                named |= matches!(step, Emit::Instruction(_, given) if given.contains(&own_name));
            });
            if !(list.contains(&reg) || named && own.form.operands.iter().any(is_named)) {
                let what = if own.kind == Kind::Call { "call" } else { "return" };
                self.blame_form(
                    Mistake::CallOperands,
                    &own.form,
                    format!("a {what} must have `{}` in `{field}`", tables[reg].name),
                );
            }
        }
    }
}

/// The steps of a sequence that come before its last.
fn earlier_steps(pattern: &Pattern) -> &'static [Emit] {
    if let Emit::Sequence([earlier @ .., _]) = pattern.emits { earlier } else { &[] }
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
