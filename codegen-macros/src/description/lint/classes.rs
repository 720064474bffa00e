//! A pattern gives each register operand a value that can be moved into its class.

use tdc_tables::*;

use super::{Linter, visit};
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
