//! Ranges of numbers that disagree: with a pattern's conditions, with the instruction that an alias
//! stands for, or with a branch's relocation.

use tdc_tables::*;

use super::Linter;
use crate::mistake::Mistake;

/// Conditions are judged only if every choice of their constants can be tried.
const MAX_CHOICES: usize = 1 << 16;

impl Linter<'_, '_> {
    pub(super) fn ranges(&mut self) {
        let tables = self.tables;
        for (index, pattern) in tables.patterns.iter().enumerate() {
            if pattern.guards.iter().any(|guard| never_holds(tables, pattern, guard)) {
                let why = "this pattern can never fire: no constant that it matches meets its \
                           conditions and fits its instructions";
                self.blame_pattern(Mistake::NeverFires, index, why.to_owned());
            }
        }
        for alias in tables.aliases {
            let Some(why) = overflow(tables, &alias.form, &alias.result) else { continue };
            // An alias's form has the name of what it stands for.
            let mut defs = self.description.records.defs_of("Alias");
            let def = defs.find(|&def| self.description.origin(def) == alias.form.origin);
            self.found.extend(def.map(|def| Mistake::NarrowField.at(def, why)));
        }
        for form in tables.instructions.iter().map(|own| &own.form) {
            let Some(relocation) = form.relocation.map(|id| &tables[id]) else { continue };
            let goes_back = |spec: &OperandSpec| match tables[spec.ty].kind {
                OperandKind::Target(range) => range.bounds().0 < 0,
                _ => false,
            };
            if relocation.is_relative
                && form.operands.iter().any(goes_back)
                && tables[relocation.range].range().is_some_and(|range| range.bounds().0 >= 0)
            {
                let why = format!("this can branch backwards, but `{}` cannot", relocation.name);
                self.blame_form(Mistake::NarrowField, form, why);
            }
        }
    }
}

fn never_holds(tables: &Tables, pattern: &Pattern, guard: &Guard) -> bool {
    let (Guard::NonZero(expr) | Guard::Fits(expr, _)) = guard;
    let mut slots = Vec::new();
    for slot in (0..pattern.slots).filter(|&slot| expr.mentions(slot)) {
        let range = pattern.matches.operand_of(slot).and_then(|id| tables[id].range());
        let Some(count) = range.map(field_count) else { return false };
        slots.extend(range.map(|range| (slot, range, count)));
    }
    let choices = slots.iter().fold(1usize, |all, own| all.saturating_mul(own.2));
    let holds = |choice: usize| {
        let value = expr.evaluate(&|slot| {
            let at = slots.iter().position(|own| own.0 == slot)?;
            let field = slots[..at].iter().fold(choice, |rest, own| rest / own.2) % slots[at].2;
            match slots[at].1 {
                Immediate::Table { entries, .. } => Some(entries[field].0),
                linear => linear.decode(field as u64),
            }
        });
        value.is_some_and(|value| match guard {
            Guard::NonZero(_) => value != 0,
            Guard::Fits(_, operand) => tables[*operand].range().is_some_and(|own| own.fits(value)),
        })
    };
    !slots.is_empty() && choices <= MAX_CHOICES && !(0..choices).any(holds)
}

fn field_count(range: Immediate) -> usize {
    match range {
        Immediate::Linear { bits, .. } => 2usize.saturating_pow(bits.into()),
        Immediate::Table { entries, .. } => entries.len(),
    }
}

/// What is wrong, if an alias takes a short number that it then cannot pass on. One of a word or
/// more stands for any number, and is meant to be tried.
fn overflow(tables: &Tables, alias: &Form, result: &Emit) -> Option<String> {
    let (form, arguments) = match *result {
        Emit::Instruction(id, arguments) => (&tables[id].form, arguments),
        Emit::Alternative(id, arguments) => (&tables[id].form, arguments),
        _ => return None,
    };
    arguments.iter().zip(form.operands).find_map(|(argument, spec)| {
        let Emit::Slot(slot) = *argument else { return overflow(tables, alias, argument) };
        let (given, wanted) = (&alias.operands[usize::from(slot)], &tables[spec.ty]);
        let (
            OperandKind::Immediate(range @ Immediate::Linear { bits: ..32, .. }),
            OperandKind::Immediate(Immediate::Linear { .. }),
        ) = (tables[given.ty].kind, wanted.kind)
        else {
            return None;
        };
        let is_limited = alias.valid.iter().any(|condition| condition.mentions(slot));
        let mut ends = <[i64; 2]>::from(range.bounds()).into_iter();
        let lost = ends.find(|&end| !is_limited && wanted.fit(end).is_none())?;
        Some(format!("`${}` may be {lost}, which does not fit `{}`", given.name, wanted.name))
    })
}
