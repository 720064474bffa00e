//! Turns a pattern's result into steps, in the order in which the selector would.
//!
//! Values are in virtual registers. Each step gets real ones that are all different, which are loaded
//! before it runs and read afterwards.

use tdc_mc::code::{Arg, Code, view};
use tdc_sim::Term;
use tdc_tables::*;

use super::bind::numbers;
use super::{Bound, Draft, Frame};
use crate::rules::case::{Built, Skip, refuted, unknown};
use crate::rules::numbers::{Place, Symbol};

pub(super) type Virtual = usize;

/// It is above the group of any choice of an alternative.
const FIRST_REGISTER_GROUP: usize = 1 << 30;

#[derive(Clone, Copy)]
pub(super) enum Contents {
    /// A matched value, and 128 bits to take those above it from.
    Value {
        value: Term,
        ty: Ty,
        above: Term,
    },
    /// All the bits of a register, and the one that a step left them in.
    Bits(Term, Option<(Reg, ClassId)>),
    /// The result of a step that has yet to run.
    Awaited,
    Part(Virtual, u8),
    Fixed(Reg),
}

/// An instruction, or what an exact alternative's steps leave in some cells.
#[derive(Default)]
pub(super) struct Step {
    pub(super) code: Option<Code>,
    pub(super) cells: Vec<(usize, Term)>,
    pub(super) inputs: Vec<(Reg, ClassId, Virtual)>,
    pub(super) results: Vec<(Reg, ClassId, Virtual)>,
    /// The `Arg::Value`s that stand for symbols. One in a literal pool has the address of that.
    pub(super) symbols: Vec<(u32, Symbol, Place, Option<Term>)>,
    /// For each literal: its address, its bits, and what it holds.
    pub(super) literals: Vec<(Term, u32, Arg)>,
    /// The registers that it has so far.
    taken: Vec<Reg>,
}

/// An operand of a step, with what would fill in a symbol there.
#[derive(Clone, Copy)]
pub(super) struct Wanted {
    pub(super) place: Place,
    pub(super) literal: Option<Term>,
}

/// What is asked of an instruction besides its arguments.
#[derive(Clone, Copy, Default)]
struct Extras {
    into: Option<Reg>,
    /// What its result is if it does not run.
    old: Option<Virtual>,
}

impl Draft<'_, '_> {
    pub(super) fn virtual_for(&mut self, contents: Contents) -> Virtual {
        self.virtuals.push(contents);
        self.virtuals.len() - 1
    }

    /// With `hold`, its steps wait for the rest of their group.
    pub(super) fn value(
        &mut self,
        emit: &Emit,
        frame: &mut Frame,
        hold: bool,
    ) -> Built<Option<Virtual>> {
        let first_held = self.held.len();
        let result = self.step(emit, frame, Extras::default())?;
        if !hold {
            self.steps.extend(self.held.drain(first_held..));
        }
        Ok(result)
    }

    fn step(&mut self, emit: &Emit, frame: &mut Frame, extras: Extras) -> Built<Option<Virtual>> {
        Ok(match *emit {
            Emit::Instruction(id, arguments) => self.instruction(id, arguments, frame, extras)?,
            Emit::Sequence(steps) => {
                steps.iter().try_fold(None, |_, step| self.value(step, frame, true))?
            }
            Emit::Let(slot, step) => {
                let result = self.value(step, frame, true)?;
                frame[usize::from(slot)].0 = result.map_or(Bound::Nothing, Bound::Register);
                result
            }
            Emit::Part(index, whole) => self
                .value(whole, frame, false)?
                .map(|whole| self.virtual_for(Contents::Part(whole, index))),
            Emit::Into(reg, step) => {
                self.step(step, frame, Extras { into: Some(reg), ..extras })?;
                self.pinned.push(reg);
                Some(self.virtual_for(Contents::Fixed(reg)))
            }
            Emit::Otherwise(step, old) => {
                let Emit::Instruction(id, _) = *step else { return Err(Skip::Impossible) };
                let class = self.tables[self.tables[id].form.operands[0].ty]
                    .kind
                    .class()
                    .ok_or(Skip::Impossible)?;
                let old = Some(self.register(old, class, frame)?);
                self.step(step, frame, Extras { old, ..extras })?
            }
            Emit::Provide(op, slots, step) => {
                let result = self.step(step, frame, extras)?;
                let matched: Option<Vec<(Term, Ty)>> =
                    slots.iter().map(|&slot| frame[usize::from(slot)].1).collect();
                if let Some((matched, last)) =
                    matched.zip(self.held.last().and_then(|own| own.results.last()))
                {
                    let (values, ty) =
                        (Vec::from_iter(matched.iter().map(|own| own.0)), matched[0].1);
                    let ty = if op.is_compare() { self.tables.boolean } else { ty };
                    self.provided.push((last.2, self.case.specified(op, ty, &values), ty));
                }
                result
            }
            Emit::Slot(slot) => match frame[usize::from(slot)].clone() {
                (Bound::Register(own), _) => Some(own),
                (Bound::Pattern(id, mut inner), _) => {
                    for step in self.tables[id].emits.earlier_steps() {
                        self.value(step, &mut inner, true)?;
                    }
                    None
                }
                (Bound::Alternative(_, _, cells), _) => {
                    self.held.push(Step { cells, ..Step::default() });
                    None
                }
                // Other patterns put a constant or a symbol in a register.
                (_, Some((value, ty)))
                    if let Bound::Register(own) = self.in_register(value, ty) =>
                {
                    Some(own)
                }
                _ => None,
            },
            _ => None,
        })
    }

    fn instruction(
        &mut self,
        id: InstructionId,
        arguments: &[Emit],
        frame: &mut Frame,
        extras: Extras,
    ) -> Built<Option<Virtual>> {
        let (tables, form) = (self.tables, &self.tables[id].form);
        let (results, specs) = form.operands.split_at(form.results());
        let mut step = Step { taken: [form.defs, form.uses].concat(), ..Step::default() };
        let mut args = Vec::new();
        for spec in results {
            let class = tables[spec.ty].kind.class().ok_or(Skip::Impossible)?;
            let fixed =
                extras.into.filter(|_| args.is_empty()).and_then(|reg| view(tables, class, reg));
            let (reg, awaited) =
                (self.take(&mut step, class, fixed), self.virtual_for(Contents::Awaited));
            let any = self.case.terms().input(128);
            let old = extras
                .old
                .filter(|_| args.is_empty())
                .unwrap_or_else(|| self.virtual_for(Contents::Bits(any, None)));
            step.inputs.extend(fixed.is_none().then_some((reg, class, old)));
            step.results.push((reg, class, awaited));
            args.push(Arg::Register(reg));
        }
        for (spec, argument) in specs.iter().zip(arguments) {
            args.push(match (spec.role, tables[spec.ty].kind.class()) {
                (Role::Tied(result), Some(class)) => {
                    let reg = view(tables, class, step.results[usize::from(result)].0)
                        .ok_or(Skip::Impossible)?;
                    step.inputs.push((reg, class, self.register(argument, class, frame)?));
                    Arg::Register(reg)
                }
                _ => {
                    let place = Place {
                        operand: spec.ty,
                        relocation: form.relocation,
                        prefix_relocation: None,
                        is_partial: form.is_partial,
                    };
                    self.argument(argument, Wanted { place, literal: None }, frame, &mut step)?
                }
            });
        }
        for holds in self.validity(form, &args) {
            let always = self.case.terms().truth(true);
            self.case.expect(format!("whether `{}` is `Valid`", form.name), holds, always);
        }
        let result = step.results.first().map(|own| own.2);
        step.code = Some(Code::new(id, args));
        self.held.push(step);
        Ok(result)
    }

    /// The conditions on its numbers. Those on registers are the allocator's affair.
    fn validity(&mut self, form: &Form, args: &[Arg]) -> Vec<Term> {
        let is_number = |(spec, _): &(&OperandSpec, &Arg)| {
            matches!(self.tables[spec.ty].kind, OperandKind::Immediate(_))
        };
        let each = form.operands.iter().zip(args).map(|own| Some(own).filter(is_number));
        let numbers: Vec<_> = each
            .collect::<Vec<_>>()
            .into_iter()
            .map(|own| Some(self.case.number_of(own?.1)))
            .collect();
        form.valid
            .iter()
            .filter_map(|condition| self.case.holds(condition, &|slot| numbers[usize::from(slot)]))
            .collect()
    }

    /// `fixed`, or else a member that the step does not have yet.
    fn take(&mut self, step: &mut Step, class: ClassId, fixed: Option<Reg>) -> Reg {
        let (tables, members) = (self.tables, self.tables[class].members);
        let is_free = |reg: &&Reg| {
            let others = step.taken.iter().chain(&self.pinned).chain(&tables.frame.return_address);
            !tables[**reg].reserved
                && !others.into_iter().any(|&other| self.case.overlap(**reg, other))
        };
        // A later operand may have no other choice.
        let is_scarce = |reg: &&Reg| {
            let mut pools = tables.registers.pools.iter().filter(|pool| pool.order.len() <= 2);
            pools.any(|pool| pool.order.iter().any(|&other| self.case.overlap(**reg, other)))
        };
        let mut free = Vec::from_iter(members.iter().filter(is_free));
        free.sort_by_key(is_scarce);
        let reg = match (fixed, &self.case.kinds.among(free.into_iter().copied())[..]) {
            (Some(fixed), _) => fixed,
            (_, []) => members[0],
            (_, [only]) => *only,
            (_, firsts) => {
                // Each operand departs from its first kind by itself.
                let own = FIRST_REGISTER_GROUP + self.virtuals.len() + step.taken.len();
                let outer = std::mem::replace(&mut self.case.choices.group, own);
                let index = self.case.choices.choose(firsts.len());
                self.case.choices.group = outer;
                firsts[index]
            }
        };
        step.taken.push(reg);
        reg
    }

    /// The virtual register that has what `emit` gives.
    fn register(&mut self, emit: &Emit, class: ClassId, frame: &mut Frame) -> Built<Virtual> {
        let contents = match *emit {
            Emit::Register(reg) => Contents::Fixed(reg),
            Emit::Undefined => Contents::Bits(self.case.terms().input(128), None),
            Emit::Value(expr) => {
                let ty = match expr {
                    Expr::Typed(TypeRef::Fixed(ty), _) => ty,
                    _ => self.tables[class].types.iter().next().unwrap_or(self.tables.pointer),
                };
                let number = self.number(&expr, frame)?;
                let value = self.case.terms().resize(number, ty.bits(), Op::SExt);
                Contents::Value { value, ty, above: self.case.terms().input(128) }
            }
            _ => {
                let result = self.value(emit, frame, false)?;
                return result
                    .ok_or_else(|| refuted("it uses something without a value as a register"));
            }
        };
        Ok(self.virtual_for(contents))
    }

    fn number(&mut self, expr: &Expr, frame: &Frame) -> Built<Term> {
        let worked_out = self.case.arithmetic(expr, &numbers(frame));
        let (number, is_defined) = worked_out
            .ok_or_else(|| unknown("it does arithmetic on what need not be a constant"))?;
        let always = self.case.terms().truth(true);
        self.case.expect("whether its arithmetic is defined", is_defined, always);
        Ok(number)
    }

    pub(super) fn argument(
        &mut self,
        emit: &Emit,
        wanted: Wanted,
        frame: &mut Frame,
        step: &mut Step,
    ) -> Built<Arg> {
        let (tables, kind) = (self.tables, self.tables[wanted.place.operand].kind);
        let bound = if let Emit::Slot(slot) = *emit {
            frame[usize::from(slot)].0.clone()
        } else {
            Bound::Nothing
        };
        Ok(match (kind, *emit, bound) {
            (OperandKind::Register(class), ..) => {
                let own = self.register(emit, class, frame)?;
                let fixed = if let Contents::Fixed(reg) = self.virtuals[own] {
                    view(tables, class, reg)
                } else {
                    None
                };
                let reg = self.take(step, class, fixed);
                step.inputs.extend(fixed.is_none().then_some((reg, class, own)));
                Arg::Register(reg)
            }
            (_, Emit::Opposite(slot), _) => {
                match self.argument(&Emit::Slot(slot), wanted, frame, step)? {
                    Arg::Alternative(id, args) => {
                        Arg::Alternative(tables[id].opposite.unwrap_or(id), args)
                    }
                    other => other,
                }
            }
            (_, Emit::Sequence([steps @ .., last]), _) => {
                for earlier in steps {
                    self.value(earlier, frame, true)?;
                }
                self.argument(last, wanted, frame, step)?
            }
            (_, Emit::Alternative(id, arguments), _) => {
                let arg = self.alternative(id, arguments, wanted, frame, step)?;
                if let Arg::Alternative(_, args) = &arg {
                    // It may leave some numbers to an alternative that is always preferred.
                    self.validity(&tables[id].form, args)
                        .into_iter()
                        .for_each(|holds| self.case.assume(holds));
                }
                arg
            }
            (_, _, Bound::Pattern(id, mut inner)) => {
                self.argument(&tables[id].emits, wanted, &mut inner, step)?
            }
            (_, _, Bound::Alternative(id, mut inner, cells)) => {
                self.held.push(Step { cells, ..Step::default() });
                let slots: Vec<_> = (0..inner.len() as u8).map(Emit::Slot).collect();
                self.alternative(id, &slots, wanted, &mut inner, step)?
            }
            (_, Emit::OffsetTable, _) => {
                let table = self.table;
                self.symbol(
                    Symbol { address: table, entry: table, table, needs_entry: false },
                    wanted,
                    step,
                )
            }
            (_, _, Bound::Symbol(symbol)) => self.symbol(symbol, wanted, step),
            (_, _, Bound::Field(value) | Bound::Number(value)) => self.case.value_arg(value),
            (_, Emit::Value(Expr::Constant(number)), _) => Arg::Number(number),
            (_, Emit::Value(expr), _) => {
                let number = self.number(&expr, frame)?;
                self.case.value_arg(number)
            }
            _ => return Err(unknown("it gives an operand what need not fit it")),
        })
    }

    fn alternative(
        &mut self,
        id: AlternativeId,
        arguments: &[Emit],
        outer: Wanted,
        frame: &mut Frame,
        step: &mut Step,
    ) -> Built<Arg> {
        let (tables, own) = (self.tables, &self.tables[id]);
        let is_literal = matches!(
            tables[outer.place.operand].kind,
            OperandKind::Choice { purpose: Purpose::Literal(_), .. }
        );
        let literal = is_literal.then(|| self.case.any_address(tables.pointer.bytes()));
        let mut args = Vec::new();
        for (spec, argument) in own.form.operands.iter().zip(arguments) {
            let relocation = own.form.relocation.or(outer.place.relocation);
            let place = Place {
                operand: spec.ty,
                relocation,
                prefix_relocation: own.prefix_relocation,
                is_partial: own.form.is_partial,
            };
            args.push(self.argument(argument, Wanted { place, literal }, frame, step)?);
        }
        let Some(address) = literal else { return Ok(Arg::Alternative(id, args)) };
        let data = args
            .first()
            .filter(|_| args.len() == 1)
            .ok_or_else(|| unknown("a literal is not one operand"))?;
        step.literals.push((address, own.form.bits.width.into(), data.clone()));
        Ok(self.case.value_arg(address))
    }

    /// It gets its value once the step has an address.
    fn symbol(&mut self, symbol: Symbol, wanted: Wanted, step: &mut Step) -> Arg {
        step.symbols.push((
            self.case.claim.values.len() as u32,
            symbol,
            wanted.place,
            wanted.literal,
        ));
        self.case.value_arg(symbol.address)
    }
}
