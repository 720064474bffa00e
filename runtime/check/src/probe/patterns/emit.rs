//! A pattern's result as instructions on physical registers. A case that would need a copy is
//! dropped.

use tdc_mc::code::{Arg, Code, is_valid, view};
use tdc_tables::*;

use super::{Binding, Draw, Frame, Term, number, register};
use crate::probe::state::low_bits;

/// A register, and the step that gave it its value, or 0 if it had that from the start.
#[derive(Clone, Copy)]
pub(super) struct Held(Reg, usize);

impl Draw<'_, '_> {
    /// Gives the register of the result, if there is one.
    pub(super) fn emit_root(&mut self, emit: &Emit, frame: &mut Frame) -> Option<Option<Reg>> {
        Some(self.step(emit, None, frame)?.map(|held| held.0))
    }

    /// Adds a copy for the branch that was just made to skip. Gives the register that it writes,
    /// and the inputs that are there if the branch is taken, and if not.
    pub(super) fn skipped_copy(&mut self) -> Option<(Reg, [usize; 2])> {
        let (tables, branch) = (self.tables, self.codes.len().checked_sub(1)?);
        let inputs = [(); 2].map(|()| self.input(tables.pointer, None, None));
        let [to, from] = [self.held_input(inputs[0], None)?, self.held_input(inputs[1], None)?];
        let mut frame: Frame = vec![(Binding::Held(to), None), (Binding::Held(from), None)];
        let copy = tables
            .recipes
            .iter()
            .find(|own| own.job == Job::Copy && own.requires.holds(self.prober.features))?;
        let Emit::Instruction(id, operands) = copy.emits else { return None };
        let args = self.args(operands, tables[id].form.operands, &mut frame, &mut Vec::new())?;
        self.codes.push(Code::new(id, args));
        let distance = self.codes[branch..].iter().map(|code| code.size(tables) as i64).sum();
        let own = &mut self.codes[branch];
        let (target, spec) = own
            .args
            .iter_mut()
            .zip(tables[own.id].form.operands)
            .find(|pair| tables[pair.1.ty].distance.is_some())?;
        *target = Arg::Number(tables[spec.ty].fit(distance)?);
        Some((to.0, inputs))
    }

    /// Something that may have a value in a register, which should be of the class `wanted`.
    fn step(
        &mut self,
        emit: &Emit,
        wanted: Option<ClassId>,
        frame: &mut Frame,
    ) -> Option<Option<Held>> {
        let held = match *emit {
            Emit::Instruction(id, operands) => {
                return self.instruction(id, operands, wanted, None, frame);
            }
            Emit::Provide(op, slots, inner) => {
                let (first, code) = (self.step(inner, wanted, frame)?, self.codes.last()?);
                let results = &code.args[..self.tables[code.id].form.results()];
                let last = Held(register(results.last()?)?, self.codes.len());
                let operands = slots.iter().map(|&slot| frame[usize::from(slot)].1.clone());
                let operands: Vec<Term> = operands.collect::<Option<_>>()?;
                let ty = operands.iter().find_map(|operand| self.type_of(operand))?;
                self.provided.push((last, Term::Apply(op, ty, ty, operands)));
                return Some(first);
            }
            Emit::Sequence([earlier @ .., last]) => {
                earlier.iter().try_for_each(|step| self.step(step, None, frame).map(drop))?;
                return self.step(last, wanted, frame);
            }
            Emit::Otherwise(&Emit::Instruction(id, operands), old) => {
                let OperandKind::Register(class) =
                    self.tables[self.tables[id].form.operands[0].ty].kind
                else {
                    return None;
                };
                let old = self.step(old, Some(class), frame)??;
                return self.instruction(id, operands, wanted, Some(old.0), frame);
            }
            Emit::Let(slot, inner) => {
                let held = self.step(inner, None, frame)??;
                frame[usize::from(slot)].0 = Binding::Held(held);
                held
            }
            Emit::Part(index, whole) => {
                let Held(whole, step) = self.step(whole, None, frame)??;
                Held(*self.tables[whole].parts.get(usize::from(index))?, step)
            }
            Emit::Register(reg) => Held(reg, 0),
            Emit::Undefined => Held(self.fresh(wanted?, None)?, 0),
            Emit::Value(expr) => self.constant(number(&expr, frame)?, wanted?)?,
            Emit::Slot(slot) => match frame[usize::from(slot)].0 {
                Binding::Held(held) => held,
                Binding::Choice(pattern, ref own) => {
                    let mut own = own.clone();
                    for step in pattern.emits.earlier_steps() {
                        self.step(step, None, &mut own)?;
                    }
                    return Some(None);
                }
                Binding::Number(number, ty) if !ty.is_float() => self.constant(number, wanted?)?,
                Binding::Input(index) => self.held_input(index, wanted)?,
                _ => return None,
            },
            _ => return None,
        };
        Some(Some(held))
    }

    /// The register, unless a later step has overwritten it.
    pub(super) fn intact(&self, Held(reg, step): Held) -> Option<Reg> {
        let mut units = self.tables[reg].units.iter();
        units.all(|&unit| self.writers[usize::from(unit)] == step).then_some(reg)
    }

    fn held_input(&mut self, index: usize, wanted: Option<ClassId>) -> Option<Held> {
        if self.inputs[index].reg.is_none() {
            let (tables, input) = (self.tables, &self.inputs[index]);
            let home = tables
                .registers
                .homes
                .iter()
                .copied()
                .find(|&class| tables[class].types.contains(input.ty));
            self.inputs[index].reg = self.fresh(input.class.or(home)?, wanted);
        }
        Some(Held(self.inputs[index].reg?, 0))
    }

    fn constant(&mut self, number: i64, class: ClassId) -> Option<Held> {
        let ty = self.tables[class].types.iter().filter(|ty| !ty.is_float()).last()?;
        let index =
            self.input(ty, Some(class), Some(Term::Number(number as u128 & low_bits(ty.bits()))));
        self.held_input(index, None)
    }

    /// A register that nothing has yet, and that `also` has a view of.
    fn fresh(&mut self, class: ClassId, also: Option<ClassId>) -> Option<Reg> {
        let mut free = self.prober.sampler.free(class);
        free.retain(|&reg| also.is_none_or(|also| view(self.tables, also, reg).is_some()));
        let reg = *free.get(self.prober.below(free.len().max(1)))?;
        self.prober.sampler.used.extend(self.tables[reg].units);
        self.prober.layout.slots_of(reg).map(|_| reg)
    }

    fn instruction(
        &mut self,
        id: InstructionId,
        operands: &[Emit],
        wanted: Option<ClassId>,
        old: Option<Reg>,
        frame: &mut Frame,
    ) -> Option<Option<Held>> {
        let (tables, own) = (self.tables, &self.tables[id]);
        let (results, specs) = own.form.operands.split_at(own.form.results());
        let mut read = Vec::new();
        let given = self.args(operands, specs, frame, &mut read)?;
        let is_held = |&reg: &Reg| self.prober.layout.slots_of(reg).is_some();
        (read.iter().all(|&held| self.intact(held).is_some())
            && read
                .iter()
                .map(|held| &held.0)
                .chain(own.form.uses)
                .chain(own.form.defs)
                .all(is_held))
        .then_some(())?;
        (!matches!(own.kind, Kind::Call | Kind::Return)).then_some(())?;

        let mut args = Vec::new();
        for (spec, index) in results.iter().zip(0..) {
            let OperandKind::Register(class) = tables[spec.ty].kind else { return None };
            let tied = specs
                .iter()
                .position(|other| other.role == Role::Tied(index))
                .and_then(|at| register(&given[at]));
            let reg = match tied.or(old.filter(|_| index == 0)) {
                Some(reg) => view(tables, class, reg).filter(|&reg| !tables[reg].reserved)?,
                None => self.fresh(class, wanted.filter(|_| index == 0))?,
            };
            args.push(Arg::Register(reg));
        }
        let written: Vec<Reg> = args.iter().filter_map(register).collect();
        args.extend(given);
        self.accepts(&own.form, &args).then_some(())?;
        self.codes.extend(self.prober.sampler.in_context(Code::new(id, args))?);
        let step = self.codes.len();
        written
            .iter()
            .chain(own.form.defs)
            .flat_map(|&reg| tables[reg].units)
            .for_each(|&unit| self.writers[usize::from(unit)] = step);
        Some(written.first().map(|&reg| Held(reg, step)))
    }

    /// Other registers might do where these do not, but the constants are the pattern's own. This
    /// is not asked of an alternative, which may leave some to another that always wins.
    fn accepts(&mut self, form: &Form, args: &[Arg]) -> bool {
        let number = |index: u8| match args[usize::from(index)] {
            Arg::Number(number) => Some(number),
            _ => None,
        };
        if form.valid.iter().any(|condition| condition.evaluate(&number) == Some(0)) {
            let given = form.operands.iter().zip(0..);
            let given =
                given.filter_map(|(spec, at)| Some(format!("${} = {}", spec.name, number(at)?)));
            let given = given.collect::<Vec<_>>().join(", ");
            self.goal.refused =
                Some(format!("it gives `{}` {given}, which is not `Valid`", form.name));
        }
        is_valid(self.tables, form, args)
    }

    /// The steps of a matched operand come directly before its instruction, so those go last.
    fn args(
        &mut self,
        emits: &[Emit],
        specs: &[OperandSpec],
        frame: &mut Frame,
        read: &mut Vec<Held>,
    ) -> Option<Vec<Arg>> {
        let (tables, mut args) = (self.tables, vec![Arg::Number(0); emits.len()]);
        let mut order: Vec<usize> = (0..emits.len()).collect();
        order.sort_by_key(|&index| {
            matches!(tables[specs[index].ty].kind, OperandKind::Choice { .. })
        });
        for index in order {
            let (emit, ty) = (&emits[index], &tables[specs[index].ty]);
            args[index] = match (ty.kind, *emit) {
                (OperandKind::Register(class), _) => {
                    let held = self.step(emit, Some(class), frame)??;
                    read.push(held);
                    Arg::Register(view(tables, class, held.0)?)
                }
                // The distance is not known yet.
                (OperandKind::Target(range), Emit::Slot(slot))
                    if matches!(frame[usize::from(slot)].0, Binding::Target) =>
                {
                    Arg::Number(range.bounds().1)
                }
                (
                    OperandKind::Immediate(range) | OperandKind::Target(range),
                    Emit::Slot(_) | Emit::Value(_),
                ) => {
                    let expr = if let Emit::Value(expr) = *emit {
                        expr
                    } else if let Emit::Slot(slot) = *emit {
                        Expr::Slot(slot)
                    } else {
                        return None;
                    };
                    Arg::Number(number(&expr, frame).filter(|&number| range.fits(number))?)
                }
                (OperandKind::Symbol { .. }, Emit::Slot(slot))
                    if let Binding::Symbol(input) = frame[usize::from(slot)].0 =>
                {
                    self.symbols.push((input, specs[index].ty));
                    Arg::Value(self.symbols.len() as u32 - 1)
                }
                (OperandKind::Choice { .. }, _) if ty.distance.is_none() => {
                    self.alternative(emit, frame, read)?
                }
                _ => return None,
            };
        }
        Some(args)
    }

    fn alternative(&mut self, emit: &Emit, frame: &mut Frame, read: &mut Vec<Held>) -> Option<Arg> {
        match *emit {
            Emit::Alternative(id, operands) => {
                let form = &self.tables[id].form;
                let args = self.args(operands, form.operands, frame, read)?;
                is_valid(self.tables, form, &args).then_some(Arg::Alternative(id, args))
            }
            Emit::Sequence([earlier @ .., last]) => {
                earlier.iter().try_for_each(|step| self.step(step, None, frame).map(drop))?;
                self.alternative(last, frame, read)
            }
            Emit::Slot(slot) => {
                let Binding::Choice(pattern, mut own) = frame[usize::from(slot)].0.clone() else {
                    return None;
                };
                self.alternative(&pattern.emits, &mut own, read)
            }
            Emit::Opposite(slot) => {
                let Arg::Alternative(id, args) =
                    self.alternative(&Emit::Slot(slot), frame, read)?
                else {
                    return None;
                };
                Some(Arg::Alternative(self.tables[id].opposite?, args))
            }
            _ => None,
        }
    }
}
