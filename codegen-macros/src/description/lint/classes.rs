//! Register classes that cannot do their job: for a pattern's value, a tie or a tail call.

use tdc_tables::*;

use super::{Linter, instructions, visit};
use crate::mistake::Mistake;

impl Linter<'_, '_> {
    pub(super) fn classes(&mut self) {
        let tables = self.tables;
        for (index, pattern) in tables.patterns.iter().enumerate() {
            let mut why = None;
            visit(&pattern.emits, &mut |step| {
                for (argument, spec) in self.arguments(step) {
                    why = why.take().or_else(|| self.misplaced(pattern, argument, spec));
                }
            });
            why.into_iter().for_each(|why| self.blame_pattern(Mistake::IllTyped, index, why));
            self.tail_call(pattern);
        }
        tables.instructions.iter().for_each(|own| self.ties(&own.form));
    }

    fn ties(&mut self, form: &Form) {
        let tables = self.tables;
        let class = |spec: &OperandSpec| tables[spec.ty].kind.class().map(|id| &tables[id]);
        for spec in form.operands {
            let Role::Tied(result) = spec.role else { continue };
            let result = &form.operands[usize::from(result)];
            let Some((own, wanted)) = class(spec).zip(class(result)) else { continue };
            let lacks = |class: &RegisterClass, reg: Reg| {
                class.members.iter().all(|&other| tables[other].storage != tables[reg].storage)
            };
            let sides = [(spec, own, result, wanted), (result, wanted, spec, own)];
            let why = sides.into_iter().find_map(|(one, class, other, other_class)| {
                let reg = *class.members.iter().find(|&&reg| lacks(other_class, reg))?;
                let (one, name, other) = (one.name, tables[reg].name, other.name);
                Some(format!(
                    "`${one}` may be `{name}`, but `${other}`, to which it is tied, may not"
                ))
            });
            if let Some(why) = why {
                self.blame_form(Mistake::Form, form, why);
            }
        }
    }

    /// The epilogue comes between computing the address and going there.
    fn tail_call(&mut self, pattern: &'static Pattern) {
        let tables = self.tables;
        let Match::Node { op: Op::TailCall, .. } = pattern.matches else { return };
        let Some(form) = instructions(&pattern.emits).last().map(|&id| &tables[id].form) else {
            return;
        };
        let usual = tables.conventions.iter().filter(|own| own.keywords.contains(&"ccc"));
        let restored: Vec<_> = usual.flat_map(|own| own.callee_saved).collect();
        for spec in form.operands.iter().filter(|spec| spec.role.reads()) {
            let mut members =
                tables[spec.ty].kind.class().into_iter().flat_map(|id| tables[id].members);
            if let Some(&reg) = members.find(|&&reg| restored.contains(&&tables[reg].storage)) {
                let (operand, name) = (spec.name, tables[reg].name);
                let why =
                    format!("`${operand}` may be `{name}`, which is restored before a tail call");
                self.blame_form(Mistake::CallOperands, form, why);
            }
        }
    }

    /// What a step of a selected pattern is given, each with its operand.
    fn arguments(
        &self,
        step: &Emit,
    ) -> impl Iterator<Item = (&'static Emit, &'static OperandSpec)> + use<> {
        let form = self.form(step);
        step.arguments().iter().zip(&form.operands[form.results()..])
    }

    fn misplaced(&self, pattern: &Pattern, argument: &Emit, spec: &OperandSpec) -> Option<String> {
        let tables = self.tables;
        let wanted = &tables[tables[spec.ty].kind.class()?];
        let (slot, part) = match *argument {
            Emit::Slot(slot) => (slot, None),
            Emit::Part(index, &Emit::Slot(slot)) => (slot, Some(usize::from(index))),
            _ => return None,
        };
        let held = &tables[tables[pattern.matches.operand_of(slot)?].kind.class()?];
        let storage = |class: &RegisterClass| class.members.iter().map(|&reg| tables[reg].storage);
        let mut sources: Vec<Reg> = storage(held).collect();
        if let Some(index) = part {
            sources =
                sources.iter().filter_map(|&reg| tables[reg].parts.get(index).copied()).collect();
            if sources.is_empty() {
                return Some(format!("a register of `{}` has no part {index}", held.name));
            }
        }
        let reaches = |from: Reg| storage(wanted).any(|to| to == from || self.can_copy(to, from));
        (!sources.into_iter().any(reaches)).then(|| {
            format!(
                "`${}` is in `{}`, and no `Copy` recipe moves a value of `{}` there",
                spec.name, wanted.name, held.name
            )
        })
    }

    /// Whether some recipe's operands can be these two, on any processor.
    fn can_copy(&self, to: Reg, from: Reg) -> bool {
        let tables = self.tables;
        tables.recipes.iter().filter(|recipe| recipe.job == Job::Copy).any(|recipe| {
            let mut fits = true;
            visit(&recipe.emits, &mut |step| {
                for (argument, spec) in step.arguments().iter().zip(self.form(step).operands) {
                    if let (Emit::Slot(slot), Some(class)) =
                        (*argument, tables[spec.ty].kind.class())
                    {
                        let reg = if slot == 0 { to } else { from };
                        fits &= tables[class].members.iter().any(|&own| tables[own].storage == reg);
                    }
                }
            });
            fits
        })
    }
}
