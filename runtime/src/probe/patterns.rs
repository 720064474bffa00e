//! Runs a pattern's instructions on values that its match fits, and compares the result with what
//! the match computes.
//!
//! A case is drawn at random, and thrown away as soon as a guard fails or an operand does not fit.

mod emit;

use tdc_tables::*;

use super::meaning::{apply, is_nan};
use super::program::Program;
use super::state::{State, WINDOW, low_bits};
use super::{Case, Prober};
use crate::code::{Arg, Code};

const CASES: usize = 16;
/// Patterns with alternatives have many more shapes.
const CASES_WITH_CHOICES: usize = 96;
const TRIES: usize = 600;

#[derive(Clone)]
pub(super) struct Expected {
    /// For each result: the register, its type, the bits that are specified, and their value.
    results: Vec<(Reg, Ty, u128, u128)>,
    memory: Vec<u8>,
    inputs: Vec<(Reg, u128)>,
}

/// A computation on the case's inputs.
#[derive(Clone)]
enum Term {
    Input(usize),
    Number(u128),
    /// The operation, its type, and that of its operands or of the memory.
    Apply(Op, Ty, Ty, Vec<Term>),
}

/// What a name of a pattern stands for.
#[derive(Clone, Default)]
enum Binding {
    #[default]
    Unbound,
    Input(usize),
    Number(i64, Ty),
    Choice(&'static Pattern, Vec<(Binding, Option<Term>)>),
    /// Where a branch goes.
    Target,
    /// The result of a step.
    Held(emit::Held),
}

type Frame = Vec<(Binding, Option<Term>)>;

struct Input {
    ty: Ty,
    value: u128,
    /// Other instructions would have computed it.
    formula: Option<Term>,
    class: Option<ClassId>,
    reg: Option<Reg>,
}

/// One case, while it is drawn.
struct Draw<'p, 'a> {
    prober: &'p mut Prober<'a>,
    tables: &'static Tables,
    legal: TypeSet,
    inputs: Vec<Input>,
    codes: Vec<Code>,
    /// For each register unit, the step that wrote it last, counted from 1.
    writers: Vec<usize>,
    state: State,
    middle: u64,
    accesses: u64,
    has_choices: bool,
    /// What instructions are said to compute on the way: the operation, where, and on what.
    provided: Vec<(Op, emit::Held, [Term; 2])>,
}

impl Prober<'_> {
    pub(super) fn pattern_cases(&mut self, id: PatternId, program: &Program) -> Option<Vec<Case>> {
        let (tables, pattern) = (self.tables, &self.tables.patterns[id.index()]);
        let classes =
            tables.registers.classes.iter().filter(|class| class.requires.holds(self.features));
        let legal = TypeSet(classes.fold(0, |all, class| all | class.types.0));
        let (mut cases, mut wanted, mut state) = (Vec::new(), CASES, self.random_state(false));
        for _ in 0..TRIES {
            (self.sampler.round, self.sampler.used) =
                (if self.below(4) == 0 { self.below(2) } else { 2 }, self.sampler.avoided.clone());
            let writers = vec![0; tables.registers.units.into()];
            let middle = program.middle(cases.len());
            let mut draw = Draw {
                prober: self,
                tables,
                legal,
                inputs: Vec::new(),
                codes: Vec::new(),
                writers,
                state: state.clone(),
                middle,
                accesses: 0,
                has_choices: false,
                provided: Vec::new(),
            };
            if let Some(case) = draw.case(pattern) {
                wanted = if draw.has_choices { CASES_WITH_CHOICES } else { wanted };
                cases.push(case);
                state = self.random_state(false);
            }
            if cases.len() >= wanted.min(program.room()) {
                break;
            }
        }
        (!cases.is_empty()).then_some(cases)
    }

    pub(super) fn judge_pattern(&self, cases: &[Case], results: &[State]) -> Option<String> {
        cases.iter().zip(results).find_map(|(case, after)| {
            let expected = case.expected.as_ref()?;
            let wrong = expected.results.iter().find_map(|&(reg, ty, mask, wanted)| {
                let got = self.layout.get(after, reg, ty)?;
                ((got ^ wanted) & mask != 0).then(|| {
                    format!("gives {:#x}, but the pattern says {:#x}", got & mask, wanted & mask)
                })
            });
            let wrong = wrong.or_else(|| {
                (after.memory != expected.memory)
                    .then(|| "leaves other bytes in memory than the pattern says".to_owned())
            })?;
            let inputs: String = expected
                .inputs
                .iter()
                .map(|&(reg, value)| format!(", with {} = {value:#x}", self.tables[reg].name))
                .collect();
            Some(format!("wrong result: `{}` {wrong}{inputs}", self.text(&case.codes)))
        })
    }
}

impl Draw<'_, '_> {
    fn case(&mut self, pattern: &'static Pattern) -> Option<Case> {
        let mut ty = match pattern.matches {
            Match::Node { op, .. } if op.shape() == Shape::Store || op == Op::Branch => Ty::Void,
            ref other => self.type_for(&[*other])?,
        };
        let (mut term, mut frame) = self.bind_pattern(pattern, ty)?;
        self.place_accesses(&term)?;
        let mut held = self.emit_root(&pattern.emits, &mut frame)?;
        if let Term::Apply(Op::Branch, .., operands) = &term {
            let (result, values) = self.skipped_copy()?;
            let operands = operands[..1].iter().cloned().chain(values.map(Term::Input)).collect();
            (ty, held) = (self.tables.pointer, Some(result));
            term = Term::Apply(Op::Select, ty, ty, operands);
        }
        let mut inputs = Vec::new();
        for index in 0..self.inputs.len() {
            let value = self.evaluate(&Term::Input(index))?;
            if let Some(reg) = self.inputs[index].reg {
                let (ty, value) = self.as_held(self.inputs[index].ty, value);
                self.prober.layout.set(&mut self.state, reg, ty, value)?;
                inputs.push((reg, value));
            }
        }
        let mut expected =
            Expected { results: Vec::new(), memory: self.state.memory.clone(), inputs };
        match &term {
            Term::Apply(op, ty, memory, operands) if op.shape() == Shape::Store => {
                let value = self.evaluate(&operands[0]).filter(|&bits| !is_nan(*ty, bits))?;
                let offset = self.offset(&operands[1])?;
                expected.memory[offset..]
                    .iter_mut()
                    .zip(self.tables.bytes(value, memory.bytes() as usize))
                    .for_each(|(old, new)| *old = new);
            }
            _ => {
                let specified = match term {
                    Term::Apply(Op::AnyExt | Op::Load | Op::AtomicLoad, _, from, _) => from,
                    _ => ty,
                };
                let is_whole = specified == ty;
                let (ty, value) =
                    self.as_held(ty, self.evaluate(&term).filter(|&bits| !is_nan(ty, bits))?);
                // A float that is too precise shows in the bits above its own.
                let mask = if ty.is_float() {
                    u128::MAX
                } else {
                    low_bits(if is_whole { ty } else { specified }.bits())
                };
                expected.results.push((held?, ty, mask, value));
            }
        }
        for (op, held, operands) in &self.provided {
            let reg = self.intact(*held);
            let values = operands.each_ref().map(|own| self.evaluate(own));
            if let (Some(reg), [Some(left), Some(right)]) = (reg, values) {
                let value = apply(*op, ty, ty, &[left, right]);
                expected.results.extend(value.map(|value| (reg, ty, low_bits(ty.bits()), value)));
            }
        }
        (!self.codes.is_empty()).then(|| Case {
            codes: std::mem::take(&mut self.codes),
            before: self.state.clone(),
            expected: Some(expected),
        })
    }

    /// A value with the bits above it, where the target keeps its sign there.
    fn as_held(&self, ty: Ty, value: u128) -> (Ty, u128) {
        let word = self.tables.pointer;
        match apply(Op::SExt, word, ty, &[value]) {
            Some(wide) if self.prober.kept_sign_extended.contains(ty) => (word, wide),
            _ => (ty, value),
        }
    }

    /// A legal type that all of `patterns` allow.
    fn type_for(&mut self, patterns: &[Match]) -> Option<Ty> {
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

    fn bind_pattern(&mut self, pattern: &'static Pattern, ty: Ty) -> Option<(Term, Frame)> {
        let mut frame: Frame = vec![Default::default(); pattern.slots.into()];
        let term = self.bind(&pattern.matches, ty, &mut frame)?;
        let holds = |guard: &Guard| match guard {
            Guard::NonZero(condition) => number(condition, &frame).is_some_and(|truth| truth != 0),
            Guard::Fits(..) => true,
        };
        pattern.guards.iter().all(holds).then_some((term, frame))
    }

    fn input(&mut self, ty: Ty, class: Option<ClassId>, formula: Option<Term>) -> usize {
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
                (slot, constant(ty.to_int().wrap(self.prober.value(ty) as i64)))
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
                    let likely = Some(ty.to_int().wrap(self.prober.value(ty) as i64))
                        .filter(|&number| range.fits(number));
                    let number =
                        likely.or_else(|| self.prober.sampler.arg(operand, 0)?.number(tables))?;
                    (ty.to_int().wrap(number) == number || number as u64 <= ty.mask())
                        .then_some((slot, constant(number)))?
                }
                OperandKind::Choice { alternatives, .. } => {
                    let yields = |own: &&Pattern| {
                        own.emits.alternative().is_some_and(|id| alternatives.contains(&id))
                            && own.requires.holds(self.prober.features)
                    };
                    let all: Vec<_> =
                        self.prober.operand_patterns.iter().copied().filter(yields).collect();
                    let inner = *all.get(self.prober.below(all.len().max(1)))?;
                    let (term, own) = self.bind_pattern(inner, ty)?;
                    self.has_choices |= all.len() > 1;
                    (slot, (Binding::Choice(inner, own), term))
                }
                _ => return None,
            },
            Match::Target(slot) => (slot, (Binding::Target, Term::Number(0))),
            Match::Complex { .. } | Match::Intrinsic { .. } => return None,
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
            Shape::IntCompare | Shape::FloatCompare | Shape::Convert | Shape::Join => {
                self.type_for(operands).map(|from| (from, [from; 3]))?
            }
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
        if let (Op::Select | Op::Branch, Term::Input(condition)) = (op, &terms[0]) {
            self.inputs[*condition].value &= 1;
        }
        Some(Term::Apply(op, ty, from, terms))
    }

    /// Changes a register of each address so that it lands in the window, and puts a value there.
    fn place_accesses(&mut self, term: &Term) -> Option<()> {
        let Term::Apply(op, _, memory, operands) = term else { return Some(()) };
        operands.iter().try_for_each(|operand| self.place_accesses(operand))?;
        let address = operands.last().filter(|_| op.accesses_memory());
        if let Some(address) = address.filter(|address| self.offset(address).is_none()) {
            let base = std::iter::successors(Some(address), |term| {
                if let Term::Apply(.., parts) = term { parts.first() } else { None }
            })
            .last();
            let &Term::Input(base) = base? else { return None };
            (self.inputs[base].value, self.accesses) = (0, self.accesses + 1);
            let wanted = u128::from(self.middle + 32 * self.accesses);
            self.inputs[base].value = wanted.wrapping_sub(self.evaluate(address)?)
                & low_bits(self.inputs[base].ty.bits());
            let (offset, value) = (self.offset(address)?, self.prober.value(*memory));
            self.state.memory[offset..]
                .iter_mut()
                .zip(self.tables.bytes(value, memory.bytes() as usize))
                .for_each(|(old, new)| *old = new);
        }
        Some(())
    }

    /// Where an address is in the window.
    fn offset(&self, address: &Term) -> Option<usize> {
        let offset = (self.evaluate(address)? as u64)
            .wrapping_sub(self.middle)
            .wrapping_add(WINDOW as u64 / 2);
        (offset < WINDOW as u64 - 16 && offset.is_multiple_of(16)).then_some(offset as usize)
    }

    fn evaluate(&self, term: &Term) -> Option<u128> {
        match term {
            Term::Number(bits) => Some(*bits),
            Term::Input(index) => self.inputs[*index]
                .formula
                .as_ref()
                .map_or(Some(self.inputs[*index].value), |formula| self.evaluate(formula)),
            Term::Apply(op, ty, from, operands) if op.shape() == Shape::Load => {
                let bits = self.tables.read(
                    &self.state.memory[self.offset(&operands[0])?..][..from.bytes() as usize],
                );
                if *op == Op::SExtLoad { apply(Op::SExt, *ty, *from, &[bits]) } else { Some(bits) }
            }
            Term::Apply(op, ty, from, operands) => apply(
                *op,
                *ty,
                *from,
                &operands
                    .iter()
                    .map(|operand| self.evaluate(operand))
                    .collect::<Option<Vec<_>>>()?,
            ),
        }
    }
}

fn number(expr: &Expr, frame: &Frame) -> Option<i64> {
    expr.evaluate(&|slot| {
        if let Binding::Number(number, _) = frame[usize::from(slot)].0 {
            Some(number)
        } else {
            None
        }
    })
}

/// The one register of an operand.
fn register(arg: &Arg) -> Option<Reg> {
    if let Arg::Register(reg) = *arg { Some(reg) } else { None }
}
