//! A rule of the combiner gives what it matches, at usual widths and at an odd one.

use tdc_sim::Term;
use tdc_tables::*;

use super::case::{Built, Case, Skip, possible};
use super::expansions::{is_condition, is_typed};

const TYPES: [Ty; 7] =
    [Ty::Int(8), Ty::Int(1), Ty::Int(16), Ty::Int(24), Ty::Int(32), Ty::Int(64), Ty::Int(128)];

/// What the names stand for, and the type of a comparison.
struct Names {
    values: Vec<Option<(Term, Ty)>>,
    boolean: Ty,
    /// How the constants of the rule's own operation are taken apart into cases.
    split: Split,
}

/// A solver is slow with products and with shifts of shifts, unless some constant is known.
#[derive(Clone, Copy, PartialEq)]
enum Split {
    None,
    /// The powers of two, and their negations.
    Powers,
    Amounts,
}

impl Case<'_> {
    pub(super) fn simplification_rule(&mut self, rule: &Simplification) -> Built {
        let has_boolean =
            rule.op.is_compare() || matches!(rule.op.shape(), Shape::Select | Shape::Carry);
        let boolean = if has_boolean { self.choose(&[Ty::BOOL, Ty::Int(32)])? } else { Ty::BOOL };
        let is_product = matches!(rule.op, Op::Mul | Op::SDiv | Op::UDiv | Op::SRem | Op::URem);
        let split = match rule.op {
            _ if is_product && !rule.facts.is_empty() => Split::Powers,
            Op::Shl | Op::Srl | Op::Sra if rule.constants.count_ones() > 1 => Split::Amounts,
            _ => Split::None,
        };
        let mut names = Names { values: vec![None; rule.names.into()], boolean, split };
        let ty = if rule.op.is_compare() { boolean } else { self.choose(&TYPES)? };
        let wanted = self.operation(rule.op, rule.operands, ty, &mut names)?;
        let first = names.values[0].ok_or(Skip::Impossible)?.1;
        possible(first.bits() <= 64 || rule.is_for_wide)?;

        let mut numbers = Vec::new();
        for (slot, value) in names.values.iter().enumerate() {
            let constant = value.filter(|_| rule.constants >> slot & 1 == 1);
            numbers.push(constant.map(|own| self.terms().resize(own.0, 64, Op::SExt)));
        }
        numbers.push(Some(self.terms().number(64, first.bits().into())));
        for fact in rule.facts {
            let holds = self.fact(fact, &names, &numbers).ok_or(Skip::Impossible)?;
            self.assume(holds);
        }
        let got = self.simplified(&rule.result, ty, &names, &numbers)?;
        possible(self.bits(got) == ty.bits())?;
        self.expect(format!("on `{first}`, the result"), got, wanted);
        Ok(())
    }

    fn operation(&mut self, op: Op, operands: &[Match], ty: Ty, names: &mut Names) -> Built<Term> {
        let from =
            if op.is_compare() || op.shape() == Shape::Convert { self.choose(&TYPES)? } else { ty };
        possible(is_typed(op, ty, from))?;
        let mut values = Vec::new();
        for (index, operand) in operands.iter().enumerate() {
            let own = if is_condition(op, index) { names.boolean } else { from };
            values.push(self.matched(operand, own, names)?);
            if is_condition(op, index) {
                let is_boolean = self.terms().with(Op::Ule, values[index], 1);
                self.assume(is_boolean);
            }
        }
        Ok(self.specified(op, ty, &values))
    }

    fn matched(&mut self, pattern: &Match, ty: Ty, names: &mut Names) -> Built<Term> {
        let (slot, value) = match *pattern {
            Match::Constant { value, .. } => return Ok(self.terms().number(ty.bits(), value)),
            Match::Node { op, operands, .. } => return self.operation(op, operands, ty, names),
            Match::Same(slot) => {
                return names.values[usize::from(slot)]
                    .filter(|own| own.1 == ty)
                    .map(|own| own.0)
                    .ok_or(Skip::Impossible);
            }
            Match::Any { slot, .. } => (slot, self.any_value(ty, false)),
            Match::Named { slot, shape: Match::Node { op: Op::Const, .. } } => {
                (slot, self.any_constant(ty, names.split))
            }
            Match::Named { slot, shape } => (slot, self.matched(shape, ty, names)?),
            _ => return Err(Skip::Impossible),
        };
        self.show(format!("name {}", slot + 1), value);
        names.values[usize::from(slot)] = Some((value, ty));
        Ok(value)
    }

    /// One of the constants that `split` singles out, or else any other.
    fn any_constant(&mut self, ty: Ty, split: Split) -> Term {
        let bits = ty.bits().min(64);
        let count = match split {
            Split::None => 0,
            Split::Amounts => bits as usize,
            // The least number is its own negation.
            Split::Powers => 2 * bits as usize - 1,
        };
        let (index, terms) = (self.choices.choose(count + 1), &mut self.state.terms);
        let narrow = match split {
            _ if index == count => terms.input(bits),
            Split::Powers if index < bits as usize => terms.constant(bits, 1 << index),
            Split::Powers => terms.number(bits, -1 << (index - bits as usize)),
            _ => terms.constant(bits, index as u128),
        };
        let is_other = match split {
            _ if index < count => terms.truth(true),
            Split::Powers => {
                let zero = terms.number(bits, 0);
                let negation = terms.binary(Op::Sub, zero, narrow);
                let is_no_power = [narrow, negation].map(|own| {
                    let ones = terms.unary(Op::Ctpop, bits, own);
                    terms.with(Op::Ne, ones, 1)
                });
                terms.all(&is_no_power)
            }
            Split::Amounts => terms.with(Op::Ugt, narrow, i64::from(bits) - 1),
            Split::None => terms.truth(true),
        };
        self.assume(is_other);
        self.terms().unary(Op::SExt, ty.bits(), narrow)
    }

    fn fact(&mut self, fact: &Fact, names: &Names, numbers: &[Option<Term>]) -> Option<Term> {
        let number = |slot: u8| numbers[usize::from(slot)];
        let (slot, operand) = match *fact {
            Fact::Holds(condition) => return self.holds(&condition, &number),
            Fact::HasOnly(slot, operand) | Fact::IsExtended(slot, operand) => (slot, operand),
            Fact::IsBoolean(slot) => (slot, Expr::Constant(1)),
        };
        let (value, ty) = names.values[usize::from(slot)].filter(|own| own.1.bits() <= 64)?;
        let ((operand, is_defined), terms) = (self.arithmetic(&operand, &number)?, self.terms());
        let holds = match fact {
            Fact::IsBoolean(_) if ty != names.boolean => return None,
            // The bits from the given count less one up are all the same.
            Fact::IsExtended(..) => {
                let (wide, amount) =
                    (terms.unary(Op::SExt, 64, value), terms.with(Op::Sub, operand, 1));
                let (top, sign) =
                    (terms.binary(Op::Sra, wide, amount), terms.with(Op::Sra, wide, 63));
                let is_alike = [terms.binary(Op::Eq, top, sign), terms.with(Op::Gt, operand, 0)];
                terms.all(&is_alike)
            }
            _ => {
                let (wide, others) = (terms.unary(Op::ZExt, 64, value), terms.not(operand));
                let outside = terms.and(wide, others);
                terms.with(Op::Eq, outside, 0)
            }
        };
        Some(terms.and(holds, is_defined))
    }

    fn simplified(
        &mut self,
        expr: &Expr,
        expected: Ty,
        names: &Names,
        numbers: &[Option<Term>],
    ) -> Built<Term> {
        if let Expr::Slot(slot) = *expr
            && let Some(&Some((value, _))) = names.values.get(usize::from(slot))
        {
            return Ok(value);
        } else if let Some((number, is_defined)) =
            self.arithmetic(expr, &|slot| numbers[usize::from(slot)])
        {
            let any = self.state.open(tdc_sim::Open::Undefined, 64);
            let number = self.terms().select(is_defined, number, any);
            return Ok(self.terms().resize(number, expected.bits(), Op::SExt));
        }
        let Expr::Apply(op, operands) = *expr else { return Err(Skip::Impossible) };
        let from =
            if op.is_compare() { names.values[0].ok_or(Skip::Impossible)?.1 } else { expected };
        let mut values = Vec::new();
        for operand in operands {
            values.push(self.simplified(operand, from, names, numbers)?);
        }
        possible(values.iter().all(|&value| self.bits(value) == from.bits()))?;
        Ok(self.computed(op, expected, &values))
    }
}
