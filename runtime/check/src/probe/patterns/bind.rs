//! Fills in a pattern's match with values, and gives the computation that it then stands for.

use tdc_tables::*;

use super::{Binding, Draw, Frame, Input, Term, numbers};
use crate::probe::state::low_bits;

/// How often one case draws a pattern's values anew, for its conditions to hold.
const REDRAWS: usize = 40;
const MAX_INPUTS: usize = 16;

impl Draw<'_, '_> {
    /// A legal type that all of `patterns` allow.
    pub(super) fn type_for(&mut self, patterns: &[Match]) -> Option<Ty> {
        fn allowed(pattern: &Match) -> TypeSet {
            match *pattern {
                Match::Node { types, .. }
                | Match::Any { types, .. }
                | Match::Operand { types, .. }
                | Match::Constant { types, .. } => types,
                Match::Named { shape, .. } => allowed(shape),
                _ => TypeSet::VALUES,
            }
        }
        let types: Vec<Ty> = patterns
            .iter()
            .fold(self.legal, |all, pattern| all & allowed(pattern))
            .iter()
            .collect();
        types.get(self.prober.below(types.len().max(1))).copied()
    }

    pub(super) fn bind_pattern(&mut self, id: PatternId, ty: Ty) -> Option<(Term, Frame)> {
        let (tables, is_goal) = (self.tables, id == self.goal.id);
        let (pattern, inputs) = (&tables.patterns[id.index()], self.inputs.len());
        let had_goal = self.has_goal || is_goal;
        for _ in 0..REDRAWS {
            self.inputs.truncate(inputs);
            self.has_goal = had_goal;
            let mut frame: Frame = vec![Default::default(); pattern.slots.into()];
            let term = self.bind(&pattern.matches, ty, &mut frame)?;
            let holds = pattern.guards.iter().all(|guard| guard.holds(tables, &numbers(&frame)));
            self.goal.tried += usize::from(is_goal);
            self.goal.held += usize::from(is_goal && holds);
            if holds {
                return Some((term, frame));
            }
        }
        None
    }

    fn any_number(&mut self, ty: Ty) -> i64 {
        let named = self.goal.numbers.get(self.prober.below(8 * self.goal.numbers.len().max(1)));
        let near = named.map(|number| number.wrapping_add(self.prober.below(3) as i64 - 1));
        ty.to_int().wrap(near.unwrap_or_else(|| self.prober.value(ty) as i64))
    }

    /// One of the patterns that give one of `alternatives`. It leads to the goal, if any does.
    fn choose(&mut self, alternatives: &[AlternativeId]) -> Option<PatternId> {
        let mut all = self.prober.operand_patterns.clone();
        let given = |id: PatternId| self.tables[id].emits.alternative();
        all.retain(|&id| given(id).is_some_and(|own| alternatives.contains(&own)));
        self.has_choices |= all.len() > 1;
        if !self.has_goal && all.iter().any(|id| self.goal.route.contains(id)) {
            all.retain(|id| self.goal.route.contains(id));
        }
        all.get(self.prober.below(all.len().max(1))).copied()
    }

    pub(super) fn input(&mut self, ty: Ty, class: Option<ClassId>, formula: Option<Term>) -> usize {
        // Comparisons need equal values as well as different ones.
        let same = self
            .inputs
            .iter()
            .rfind(|old| old.ty == ty)
            .map(|old| old.value)
            .filter(|_| self.prober.below(6) == 0);
        let value = same.unwrap_or_else(|| self.prober.value(ty));
        self.inputs.push(Input { ty, value, formula, class, reg: None });
        self.inputs.len() - 1
    }

    fn bind(&mut self, pattern: &Match, ty: Ty, frame: &mut Frame) -> Option<Term> {
        let tables = self.tables;
        let constant = |number: i64| {
            (Binding::Number(number, ty), Term::Number(number as u128 & low_bits(ty.bits())))
        };
        let variable = |index: usize| (Binding::Input(index), Term::Input(index));
        let (slot, (binding, term)) = match *pattern {
            Match::Node { types, .. }
            | Match::Any { types, .. }
            | Match::Operand { types, .. }
            | Match::Constant { types, .. }
                if !types.contains(ty) =>
            {
                return None;
            }
            Match::Node { op, memory, operands, .. } => {
                return self.bind_node(op, ty, memory, operands, frame);
            }
            Match::Constant { value, .. } => return Some(constant(value).1),
            Match::Same(slot) => {
                let suits = |term: &Term| match *term {
                    Term::Input(index) => self.inputs[index].ty == ty,
                    _ => true,
                };
                return frame[usize::from(slot)].1.clone().filter(suits);
            }
            Match::Any { slot, .. } => (slot, variable(self.input(ty, None, None))),
            Match::Named {
                slot,
                shape: &Match::Node { op: op @ (Op::Const | Op::FloatConst), types, .. },
            } => {
                (types.contains(ty) && ty.is_float() == (op == Op::FloatConst) && ty.bits() <= 64)
                    .then_some(())?;
                (slot, constant(self.any_number(ty)))
            }
            // What else is known of such a value, such as its upper bits, cannot be set up here.
            Match::Named { .. } if ty.bits() < tables.pointer.bits() => return None,
            Match::Named { slot, shape } => {
                let formula = self.bind(shape, ty, frame)?;
                (slot, variable(self.input(ty, None, Some(formula))))
            }
            Match::Displace { base, offset, range } => {
                let parts = [
                    Match::Any { slot: base, types: TypeSet::of(tables.pointer) },
                    Match::Operand { slot: offset, types: TypeSet::INTS, operand: range },
                ];
                return self.bind_node(Op::Add, ty, Ty::Void, &parts, frame);
            }
            Match::Operand { slot, operand, .. } => match tables[operand].kind {
                OperandKind::Register(class) => (slot, variable(self.input(ty, Some(class), None))),
                OperandKind::Immediate(range) => {
                    let likely = Some(self.any_number(ty)).filter(|&number| range.fits(number));
                    let number =
                        likely.or_else(|| self.prober.sampler.arg(operand, 0)?.number(tables))?;
                    (ty.to_int().wrap(number) == number || number as u64 <= ty.mask())
                        .then_some((slot, constant(number)))?
                }
                OperandKind::Choice { alternatives, .. } => {
                    // A chain of carries could go on for ever.
                    let inner =
                        self.choose(alternatives).filter(|_| self.inputs.len() < MAX_INPUTS)?;
                    let (term, own) = self.bind_pattern(inner, ty)?;
                    (slot, (Binding::Choice(&tables.patterns[inner.index()], own), term))
                }
                OperandKind::Symbol { op: Op::Global | Op::RelativeGlobal, .. } => {
                    let index = self.input(ty, None, None);
                    self.inputs[index].value = self.middle.into();
                    (slot, (Binding::Symbol(index), Term::Input(index)))
                }
                _ => return None,
            },
            Match::Target(slot) => (slot, (Binding::Target, Term::Number(0))),
            Match::Complex { pattern, slots, .. } => {
                return self.bind_hook(pattern, ty, slots, frame);
            }
            Match::Intrinsic { .. } => return None,
        };
        frame[usize::from(slot)] = (binding, Some(term.clone()));
        Some(term)
    }

    fn bind_node(
        &mut self,
        op: Op,
        mut ty: Ty,
        memory: Ty,
        operands: &[Match],
        frame: &mut Frame,
    ) -> Option<Term> {
        let (pointer, boolean) = (self.tables.pointer, self.tables.boolean);
        let (mut from, types) = match op.shape() {
            Shape::Int(_) | Shape::Float(_) => (ty, [ty; 3]),
            Shape::Select => (ty, [boolean, ty, ty]),
            Shape::Effect(_) if op == Op::Branch => (ty, [boolean; 3]),
            Shape::Carry => (ty, [ty, ty, boolean]),
            Shape::CarryOut => {
                self.type_for(&operands[..2]).map(|from| (from, [from, from, boolean]))?
            }
            Shape::IntCompare
            | Shape::FloatCompare
            | Shape::Overflow
            | Shape::Convert
            | Shape::Join => self.type_for(operands).map(|from| (from, [from; 3]))?,
            Shape::Load => (ty, [pointer; 3]),
            Shape::Store => {
                ty = self.type_for(&operands[..1])?;
                (ty, [ty, pointer, pointer])
            }
            _ => return None,
        };
        if matches!(op, Op::AtomicLoad | Op::AtomicStore) && ty.is_float() {
            return None;
        } else if memory != Ty::Void {
            from = Some(memory).filter(|memory| !ty.is_float() && memory.bits() < ty.bits())?;
        }
        let terms: Vec<_> = operands
            .iter()
            .zip(types)
            .map(|(operand, ty)| self.bind(operand, ty, frame))
            .collect::<Option<_>>()?;
        let truth = match op.shape() {
            Shape::Select | Shape::Effect(_) => terms.first(),
            Shape::Carry | Shape::CarryOut => terms.last(),
            _ => None,
        };
        if let Some(Term::Input(condition)) = truth {
            self.inputs[*condition].value &= 1;
        }
        Some(Term::Apply(op, ty, from, terms))
    }
}
