//! Runs a pattern's instructions on values that its match fits, and compares the result with what
//! the match computes.
//!
//! A case is drawn at random, and thrown away as soon as an operand does not fit. An operand's
//! pattern runs within any of the patterns that can have it.

mod bind;
mod emit;
mod hooks;

use tdc_mc::code::{Arg, Code, Encoded, Known, Site, encode};
use tdc_mc::elf::relocate;
use tdc_mc::elf::relocate::Inputs;
use tdc_tables::*;

use super::meaning::{apply, is_nan};
use super::program::Program;
use super::state::{State, WINDOW, low_bits};
use super::{Case, Prober};

pub(super) use hooks::Accepted;

const CASES: usize = 24;
/// Patterns with alternatives have many more shapes.
const CASES_WITH_CHOICES: usize = 48;
const TRIES: usize = 600;
/// How far from a case's memory its symbols may be, so that every relocation reaches them.
const MAX_SYMBOL_DISTANCE: u64 = 1024;

/// Why a pattern is not run.
pub(super) enum Undrawn {
    /// What is wrong with it already.
    Faulty(String),
    OutOfReach,
}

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
    /// An input that is the address of a symbol.
    Symbol(usize),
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

/// The pattern that is tested.
struct Goal {
    id: PatternId,
    /// The patterns that lead to it through their operands, and itself.
    route: Vec<PatternId>,
    /// The numbers in its conditions, which chance would seldom hit.
    numbers: Vec<i64>,
    /// How often its conditions have been tried, and how often they held.
    tried: usize,
    held: usize,
    /// Constants that it let through, and that an instruction refuses.
    refused: Option<String>,
}

/// One case, while it is drawn.
struct Draw<'p, 'a> {
    prober: &'p mut Prober<'a>,
    goal: &'p mut Goal,
    has_goal: bool,
    tables: &'static Tables,
    legal: TypeSet,
    inputs: Vec<Input>,
    codes: Vec<Code>,
    /// The input that each `Arg::Value` stands for, and its operand.
    symbols: Vec<(usize, OperandId)>,
    /// For each register unit, the step that wrote it last, counted from 1.
    writers: Vec<usize>,
    state: State,
    middle: u64,
    accesses: u64,
    has_choices: bool,
    /// What instructions are said to compute on the way: the operation, where, and on what.
    provided: Vec<(emit::Held, Term)>,
}

impl Prober<'_> {
    pub(super) fn pattern_cases(
        &mut self,
        id: PatternId,
        program: &Program,
    ) -> Result<Vec<Case>, Undrawn> {
        let (tables, mut goal) = (self.tables, self.goal(id));
        let is_root = |id: &PatternId| tables[*id].emits.alternative().is_none();
        let roots: Vec<_> = goal.route.iter().copied().filter(is_root).collect();
        let classes =
            tables.registers.classes.iter().filter(|class| class.requires.holds(self.features));
        let legal = TypeSet(classes.fold(0, |all, class| all | class.types.0));
        let (mut cases, mut wanted, mut state) = (Vec::new(), CASES, self.random_state(false));
        for _ in (0..TRIES).take_while(|_| !roots.is_empty()) {
            (self.sampler.round, self.sampler.used) =
                (if self.below(4) == 0 { self.below(2) } else { 2 }, self.sampler.avoided.clone());
            let root = roots[self.below(roots.len())];
            let mut draw = Draw {
                prober: self,
                goal: &mut goal,
                has_goal: false,
                tables,
                legal,
                inputs: Vec::new(),
                codes: Vec::new(),
                symbols: Vec::new(),
                writers: vec![0; tables.registers.units.into()],
                state: state.clone(),
                middle: program.middle(cases.len()),
                accesses: 0,
                has_choices: false,
                provided: Vec::new(),
            };
            if let Some(case) = draw.case(root) {
                wanted = if draw.has_choices { CASES_WITH_CHOICES } else { wanted };
                cases.push(case);
                state = self.random_state(false);
            }
            if cases.len() >= wanted.min(program.room()) {
                break;
            }
        }
        match goal.refused {
            Some(why) => Err(Undrawn::Faulty(why)),
            None if !cases.is_empty() => Ok(cases),
            None if goal.tried >= TRIES && goal.held == 0 => Err(Undrawn::Faulty(
                "never fires: no constants were found that meet its conditions and fit its \
                 instructions"
                    .to_owned(),
            )),
            None => Err(Undrawn::OutOfReach),
        }
    }

    fn goal(&self, id: PatternId) -> Goal {
        let (tables, mut route, mut next) = (self.tables, vec![id], 0);
        while let Some(&reached) = route.get(next) {
            next += 1;
            let Some(given) = tables[reached].emits.alternative() else { continue };
            for (outer, id) in tables.patterns.iter().zip((0..).map(PatternId)) {
                let mut operands = (0..outer.slots).filter_map(|at| outer.matches.operand_of(at));
                if operands.any(|own| tables[own].kind.alternatives().contains(&given))
                    && outer.requires.holds(self.features)
                    && !route.contains(&id)
                {
                    route.push(id);
                }
            }
        }
        let mut numbers = Vec::new();
        for Guard::NonZero(expr) | Guard::Fits(expr, _) in tables[id].guards {
            constants(expr, &mut numbers);
        }
        Goal { id, route, numbers, tried: 0, held: 0, refused: None }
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
    fn case(&mut self, id: PatternId) -> Option<Case> {
        let pattern = &self.tables.patterns[id.index()];
        let mut ty = match pattern.matches {
            Match::Node { op, .. } if op.shape() == Shape::Store || op == Op::Branch => Ty::Void,
            ref other => self.type_for(&[*other])?,
        };
        let (mut term, mut frame) = self.bind_pattern(id, ty).filter(|_| self.has_goal)?;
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
        for (held, term) in &self.provided {
            if let (Some(reg), Term::Apply(_, ty, ..), Some(value)) =
                (self.intact(*held), term, self.evaluate(term))
            {
                expected.results.push((reg, *ty, low_bits(ty.bits()), value));
            }
        }
        let symbols = self.symbols.iter().map(|&(input, operand)| self.address_of(input, operand));
        let symbols: Vec<_> = symbols.collect::<Option<_>>()?;
        (!self.codes.is_empty() && self.can_link(&symbols)).then(|| Case {
            codes: std::mem::take(&mut self.codes),
            symbols,
            before: self.state.clone(),
            expected: Some(expected),
        })
    }

    /// A symbol's value, if it is one that the linker could have given it.
    fn address_of(&self, input: usize, operand: OperandId) -> Option<u64> {
        let OperandKind::Symbol { alignment, .. } = self.tables[operand].kind else { return None };
        let address = self.inputs[input].value as u64;
        (address.abs_diff(self.middle) <= MAX_SYMBOL_DISTANCE
            && address.is_multiple_of(alignment.into()))
        .then_some(address)
    }

    /// Some relocations are left to the system's linker.
    fn can_link(&self, symbols: &[u64]) -> bool {
        self.codes.iter().filter(|code| code.has_values()).all(|code| {
            let encoded = encode(self.tables, code, Site::default(), &|_| Known::Elsewhere);
            encoded.is_ok_and(|Encoded { mut bytes, fixups }| {
                fixups.iter().all(|fixup| {
                    let symbol = symbols[fixup.value as usize] as i64 + fixup.adjust;
                    let (number, at) =
                        (self.tables[fixup.relocation].number, fixup.offset as usize);
                    // The code lies somewhere between these.
                    let start = super::program::rom(self.tables, self.prober.memory);
                    let end = start.size.map_or(self.middle, |size| start.origin + size);
                    [start.origin, end].into_iter().all(|place| {
                        let inputs = Inputs { symbol, place: place as i64, ..Inputs::default() };
                        relocate::apply(self.tables, number, &mut bytes[at..], inputs).is_ok()
                    })
                })
            })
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

    /// `None` for a number, which has the type that its place needs.
    fn type_of(&self, term: &Term) -> Option<Ty> {
        match *term {
            Term::Input(index) => Some(self.inputs[index].ty),
            Term::Apply(_, ty, ..) => Some(ty),
            Term::Number(_) => None,
        }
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
    expr.evaluate(&numbers(frame))
}

/// The number in each slot that holds one.
fn numbers(frame: &Frame) -> impl Fn(u8) -> Option<i64> {
    |slot| match frame[usize::from(slot)].0 {
        Binding::Number(number, _) => Some(number),
        _ => None,
    }
}

fn constants(expr: &Expr, all: &mut Vec<i64>) {
    match *expr {
        Expr::Constant(number) => all.push(number),
        Expr::Apply(_, operands) => operands.iter().for_each(|operand| constants(operand, all)),
        Expr::Typed(_, inner) => constants(inner, all),
        _ => {}
    }
}

/// The one register of an operand.
fn register(arg: &Arg) -> Option<Reg> {
    if let Arg::Register(reg) = *arg { Some(reg) } else { None }
}
