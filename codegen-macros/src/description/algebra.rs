//! The combiner's rules.

use tdc_tables::*;
use tdlang::Def;

use super::emits::{Holds, Names};
use super::tree::Tree;
use super::*;

impl<'a> Description<'a> {
    pub(super) fn simplifications(&self) -> &'static [Simplification] {
        let mut all = Vec::new();
        for (rules, place) in
            self.sound("Simplify", Description::simplification).into_iter().zip(0..)
        {
            all.extend(rules.into_iter().map(|rule| Simplification { place, ..rule }));
        }
        all.sort_by_key(|rule| rule.op);
        keep(all)
    }

    /// One for each order of the operands that commute.
    fn simplification(&self, def: Def<'a>) -> Checked<Vec<Simplification>> {
        let mut rules = Vec::new();
        for from in self.commuted(def, &Tree::field(def, "PatternToMatch")?)? {
            let mut names = Names::fixed(def, &[]);
            let (matches, mut constants) = (self.matcher(&mut names, &from, TypeSet::INTS)?, 0);
            let count = names.count();
            let Match::Node { op, operands, .. } = matches else {
                return Err(def.error("a simplification matches an operation"));
            };
            if !(1..=MAX_SIMPLIFY_NAMES).contains(&count.into())
                || !is_arithmetic(&matches, &mut constants)
            {
                return Err(def.error(format!(
                    "a simplification matches arithmetic on integers, with 1 to {MAX_SIMPLIFY_NAMES} names"
                )));
            }
            names.bind(Some("type_width"), Holds::Value)?;
            let facts = Tree::list(def, "When")?.into_iter().map(|fact| self.fact(&names, &fact));
            rules.push(Simplification {
                origin: self.origin(def).leak(),
                place: 0,
                op,
                operands,
                heads: [0, 1].map(|index| head(operands.get(index)?)),
                names: count,
                constants,
                facts: keep(facts.collect::<Checked<_>>()?),
                result: self.expr(&names, &Tree::field(def, "Result")?)?,
                is_for_wide: def.get("IsForWide")?,
            });
        }
        Ok(rules)
    }

    fn fact(&self, names: &Names<'a>, tree: &Tree<'a>) -> Checked<Fact> {
        let Some(kind) = tree.def("Fact") else { return self.expr(names, tree).map(Fact::Holds) };
        let operands: Vec<Expr> =
            tree.children.iter().map(|child| self.expr(names, child)).collect::<Checked<_>>()?;
        match (kind.name(), &operands[..]) {
            (_, [Expr::Slot(slot), ..]) if slot + 1 == names.count() => {}
            ("has_only", &[Expr::Slot(slot), mask]) => return Ok(Fact::HasOnly(slot, mask)),
            ("is_extended", &[Expr::Slot(slot), bits]) => return Ok(Fact::IsExtended(slot, bits)),
            ("is_boolean", &[Expr::Slot(slot)]) => return Ok(Fact::IsBoolean(slot)),
            _ => {}
        }
        Err(names.owner.error(format!("`{tree}` does not have the operands of this fact")))
    }
}

/// Sets a bit in `constants` for each name that is a constant.
fn is_arithmetic(pattern: &Match, constants: &mut u8) -> bool {
    match *pattern {
        Match::Named { slot, shape: Match::Node { op: Op::Const, .. } } => {
            *constants |= 1 << slot;
            true
        }
        Match::Named { shape, .. } => is_arithmetic(shape, constants),
        Match::Node { op, operands, .. } => {
            op.apply(32, 32, [0; 3]).is_some()
                && !op.is_on_floats()
                && operands.iter().all(|operand| is_arithmetic(operand, constants))
        }
        Match::Any { .. } | Match::Same(_) | Match::Constant { .. } => true,
        _ => false,
    }
}

/// The operation that a node must have to match.
fn head(pattern: &Match) -> Option<Op> {
    match *pattern {
        Match::Constant { .. } => Some(Op::Const),
        Match::Node { op, .. } => Some(op),
        Match::Named { shape, .. } => head(shape),
        _ => None,
    }
}
