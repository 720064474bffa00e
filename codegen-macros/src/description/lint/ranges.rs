//! Ranges of numbers that disagree: with a pattern's conditions, with the instruction that a
//! pattern or an alias passes them to, or with a relocation.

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
            } else if let Some(why) = narrowing(tables, pattern) {
                self.blame_pattern(Mistake::NarrowField, index, why);
            }
        }
        for own in tables.relocations {
            let def = self.description.records.def(own.name);
            let found = def.zip(out_of_range(tables, own).or_else(|| unlike_branch(tables, own)));
            self.found.extend(found.map(|(def, why)| Mistake::NarrowField.at(def, why)));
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
        guard.holds(tables, &|slot| {
            let at = slots.iter().position(|own| own.0 == slot)?;
            let field = slots[..at].iter().fold(choice, |rest, own| rest / own.2) % slots[at].2;
            match slots[at].1 {
                Immediate::Table { entries, .. } => Some(entries[field].0),
                linear => linear.decode(field as u64),
            }
        })
    };
    !slots.is_empty() && choices <= MAX_CHOICES && !(0..choices).any(holds)
}

/// What is wrong, if a pattern asks for a short number that it then cannot pass on.
fn narrowing(tables: &Tables, pattern: &Pattern) -> Option<String> {
    pattern.guards.iter().find_map(|guard| {
        let Guard::Fits(Expr::Slot(slot), wanted) = *guard else { return None };
        let is_limit = |own: &Guard| matches!(own, Guard::NonZero(expr) if expr.mentions(slot));
        let given = pattern.matches.operand_of(slot)?;
        let lost =
            lost_end(tables, given, wanted).filter(|_| !pattern.guards.iter().any(is_limit))?;
        let [given, wanted] = [given, wanted].map(|id| shown(&tables[id]));
        Some(format!("{given} matches {lost}, which does not fit {wanted}"))
    })
}

/// What is wrong, if a relocation's range lacks a value that it is sure to need.
fn out_of_range(tables: &Tables, own: &Relocation) -> Option<String> {
    let needed = match own.value {
        Expr::Apply(Op::And, &[_, Expr::Constant(mask)]) if mask > 0 => 1 << mask.ilog2(),
        // Data may lie on either side of its symbol.
        _ if own.is_relative && own.suffix.is_some() => -8,
        _ => return None,
    };
    let range = &tables[own.range];
    (own.when.is_empty() && range.fit(needed).is_none())
        .then(|| format!("its value may be {needed}, which does not fit {}", shown(range)))
}

/// What is wrong, if a relocation for a distance fills the very bits that hold the targets of some
/// branches, and cannot go back as they do. No branch need name it, since other assemblers use it.
fn unlike_branch(tables: &Tables, own: &Relocation) -> Option<String> {
    let (range, filled) = (tables[own.range].range()?, own.place.place(0, u128::MAX));
    (own.value == Expr::Apply(Op::Sub, &[Expr::Slot(0), Expr::Slot(1)])).then_some(())?;
    let mut branches = Vec::new();
    for form in tables.instructions.iter().map(|other| &other.form) {
        for (spec, index) in form.operands.iter().zip(0..) {
            if let OperandKind::Target(reach) = tables[spec.ty].kind
                && (form.bits.width, form.bits.place(index, u128::MAX)) == (own.place.width, filled)
            {
                branches.push((form.name, reach.bounds().0 < 0));
            }
        }
    }
    let (name, _) = branches.first()?;
    (branches.iter().all(|other| other.1) && range.bounds().0 >= 0)
        .then(|| format!("it fills the target of `{name}`, which can branch backwards"))
}

/// An end of the range `given` that `wanted` lacks. A range of a word or more stands for any
/// number, and is meant to be tried.
fn lost_end(tables: &Tables, given: OperandId, wanted: OperandId) -> Option<i64> {
    let (
        OperandKind::Immediate(range @ Immediate::Linear { bits: ..32, .. }),
        OperandKind::Immediate(Immediate::Linear { .. }),
    ) = (tables[given].kind, tables[wanted].kind)
    else {
        return None;
    };
    <[i64; 2]>::from(range.bounds()).into_iter().find(|&end| tables[wanted].fit(end).is_none())
}

/// A type that was written in place, as `UImm<5>`, has no name that its author knows.
fn shown(ty: &OperandType) -> String {
    match ty.range().filter(|_| ty.name.starts_with("anonymous_")).map(|own| own.bounds()) {
        Some((least, greatest)) => format!("the range {least} to {greatest}"),
        None => format!("`{}`", ty.name),
    }
}

fn field_count(range: Immediate) -> usize {
    match range {
        Immediate::Linear { bits, .. } => 2usize.saturating_pow(bits.into()),
        Immediate::Table { entries, .. } => entries.len(),
    }
}

/// What is wrong, if an alias has a register or a short number that it cannot pass on.
fn overflow(tables: &Tables, alias: &Form, result: &Emit) -> Option<String> {
    let (form, arguments) = match *result {
        Emit::Instruction(id, arguments) => (&tables[id].form, arguments),
        Emit::Alternative(id, arguments) => (&tables[id].form, arguments),
        _ => return None,
    };
    arguments.iter().zip(form.operands).find_map(|(argument, spec)| {
        let wanted = &tables[spec.ty];
        let (slot, given) = match (*argument, wanted.kind) {
            (Emit::Slot(slot), _) => (slot, &alias.operands[usize::from(slot)]),
            (Emit::Value(Expr::Constant(number)), OperandKind::Immediate(_))
                if wanted.fit(number).is_none() =>
            {
                return Some(format!("{number} does not fit {}", shown(wanted)));
            }
            _ => return overflow(tables, alias, argument),
        };

        if let Some(class) = tables[given.ty].kind.class() {
            let can_pass = |&reg: &Reg| match wanted.kind {
                OperandKind::Register(to) => {
                    tables[to].members.iter().any(|&own| tables[own].storage == tables[reg].storage)
                }
                _ => false,
            };
            let is_apart = !tables[class].members.iter().any(can_pass);
            return is_apart
                .then(|| format!("`${}` is never one of {}", given.name, shown(wanted)));
        }
        let is_limited = alias.valid.iter().any(|condition| condition.mentions(slot));
        let lost = lost_end(tables, given.ty, spec.ty).filter(|_| !is_limited)?;
        Some(format!("`${}` may be {lost}, which does not fit {}", given.name, shown(wanted)))
    })
}
