//! Gives the names of a rule for allocated code their operands.
//!
//! Numbers and addresses are terms. Registers are real ones: each is apart from the others, or
//! overlaps an earlier one, or is one that the rule treats specially, and within those bounds they are
//! drawn until the rule's conditions can hold.

use tdc_mc::code::{Arg, Code, view};
use tdc_sim::Term;
use tdc_tables::*;

use super::case::{Built, Case, Skip, possible};
use super::numbers::{Place, Symbol};

const DRAWS: usize = 120;

/// What a name stands for.
#[derive(Clone)]
pub(super) enum Given {
    /// By its index among the registers.
    Register(usize),
    /// By its index among the lists.
    List(usize),
    /// An `Arg::Value`.
    Value(Arg),
    Alternative(AlternativeId, Vec<Given>),
}

#[derive(Default)]
pub(super) struct Operands {
    pub(super) slots: Vec<Given>,
    /// Storage registers.
    pub(super) registers: Vec<Reg>,
    pub(super) lists: Vec<Vec<Reg>>,
    /// A symbol is an address, of which each alternative's relocation makes its own number.
    pub(super) relocates: bool,
    /// For each register, and for the members of each list, what they may be.
    candidates: Vec<Vec<Reg>>,
    list_types: Vec<RegisterList>,
}

/// How a register is related to those before it.
#[derive(Clone, Copy)]
enum Relation {
    /// It is of the same kind as this one.
    Apart(Reg),
    /// With the flag, one of the two is the second part of the other.
    Overlaps(usize, bool),
    Is(Reg),
}

/// The operand types to which each slot of `emits` is given as it is.
pub(super) fn slot_types(tables: &Tables, emits: &Emit, types: &mut [Vec<OperandId>]) {
    let form = match *emits {
        Emit::Sequence(steps) => {
            return steps.iter().for_each(|step| slot_types(tables, step, types));
        }
        Emit::Instruction(id, _) => &tables[id].form,
        Emit::Alternative(id, _) => &tables[id].form,
        _ => return,
    };
    for (spec, argument) in form.operands.iter().zip(emits.arguments()) {
        match *argument {
            Emit::Slot(slot) => types[usize::from(slot)].push(spec.ty),
            _ => slot_types(tables, argument, types),
        }
    }
}

/// The registers that `emits` names, and those that its forms write and read without naming them.
pub(super) fn fixed_registers(tables: &Tables, emits: &Emit, found: &mut Vec<Reg>) {
    match *emits {
        Emit::Register(reg) => found.push(reg),
        Emit::Sequence(steps) => steps.iter().for_each(|step| fixed_registers(tables, step, found)),
        Emit::Instruction(id, _) => {
            found.extend([tables[id].form.defs, tables[id].form.uses].concat())
        }
        _ => {}
    }
    emits.arguments().iter().for_each(|argument| fixed_registers(tables, argument, found));
}

/// The compiler gives such an alternative only a symbol, whose number changes when the code moves.
fn depends_on_place(tables: &Tables, id: MeaningId) -> bool {
    matches!(tables[id], Meaning::Here | Meaning::Pc | Meaning::NextPc)
        || tables[id].parts().any(|part| depends_on_place(tables, part))
}

impl Operands {
    pub(super) fn register(&mut self, candidates: Vec<Reg>) -> Given {
        self.registers.push(Reg(0));
        self.candidates.push(candidates);
        Given::Register(self.registers.len() - 1)
    }

    pub(super) fn list(&mut self, ty: RegisterList) -> Given {
        self.lists.push(Vec::new());
        self.list_types.push(ty);
        Given::List(self.lists.len() - 1)
    }
}

impl Case<'_> {
    /// An operand that can be given to each of `types`.
    pub(super) fn any_operand(
        &mut self,
        operands: &mut Operands,
        types: &[OperandId],
    ) -> Built<Given> {
        let tables = self.tables;
        let first = *types.first().ok_or(Skip::Impossible)?;
        let value = match tables[first].kind {
            _ if tables[first].distance.is_some() => self.any_code_address(),
            OperandKind::Register(class) => {
                let storages = tables[class].members.iter().map(|&member| tables[member].storage);
                let suits = |&reg: &Reg| {
                    let mut classes = types.iter().filter_map(|&ty| tables[ty].kind.class());
                    // The compiler gives no name to what only stands for something else.
                    tables[reg].reads_as.is_none()
                        && classes.all(|class| view(tables, class, reg).is_some())
                };
                return Ok(operands.register(storages.filter(suits).collect()));
            }
            OperandKind::RegisterList(list) => return Ok(operands.list(list)),
            OperandKind::Choice { alternatives, .. } => {
                let suits = |id: &AlternativeId| {
                    types.iter().all(|&ty| tables[ty].kind.alternatives().contains(id))
                        && self.may_require(tables[*id].form.requires)
                        && !tables[*id].value.is_some_and(|value| depends_on_place(tables, value))
                };
                let mut options: Vec<_> = alternatives.iter().copied().filter(suits).collect();
                options.sort_by_key(|&id| Some(id) != tables[first].kind.default());
                let id = self.choose(&options)?;
                self.require(tables[id].form.requires)?;
                let mut inner = Vec::new();
                for spec in tables[id].form.operands {
                    inner.push(self.any_operand(operands, &[spec.ty])?);
                }
                return Ok(Given::Alternative(id, inner));
            }
            OperandKind::Symbol { op: Op::CodeGlobal, .. } => self.any_code_address(),
            OperandKind::Symbol { alignment, .. } if operands.relocates => {
                let address = self.any_address(alignment);
                self.terms().resize(address, 64, Op::ZExt)
            }
            _ => self.any_number(first),
        };
        Ok(Given::Value(self.value_arg(value)))
    }

    /// Draws the registers until `attempt` succeeds and its assumptions may hold.
    pub(super) fn draw_registers<T>(
        &mut self,
        operands: &mut Operands,
        special: &[Reg],
        mut attempt: impl FnMut(&mut Self, &Operands) -> Built<T>,
    ) -> Built<T> {
        let mut relations = Vec::new();
        for (index, candidates) in operands.candidates.iter().enumerate() {
            let may_overlap = |&other: &usize| {
                matches!(relations[other], Relation::Apart(_))
                    && candidates
                        .iter()
                        .any(|&a| operands.candidates[other].iter().any(|&b| self.overlap(a, b)))
            };
            let is_ordinary = |reg: &Reg| !special.contains(reg);
            let kinds = self.kinds.among(candidates.iter().copied().filter(is_ordinary));
            let mut options = Vec::from_iter(kinds.into_iter().map(Relation::Apart));
            for other in (0..index).filter(may_overlap) {
                let theirs = &operands.candidates[other];
                let has_second =
                    candidates.iter().any(|&a| theirs.iter().any(|&b| self.is_second_part(a, b)));
                options.push(Relation::Overlaps(other, false));
                options.extend(has_second.then_some(Relation::Overlaps(other, true)));
            }
            options.extend(
                candidates.iter().filter(|reg| !is_ordinary(reg)).map(|&reg| Relation::Is(reg)),
            );
            self.choices.group = 1000 + index;
            relations.push(self.choose(&options)?);
        }
        self.choices.group = 0;
        for _ in 0..if operands.lists.is_empty() { 0 } else { self.choices.choose(6) } {
            self.noise.0 = self.noise.draw();
        }
        let assumed = self.claim.assumptions.len();
        let draws =
            if operands.registers.is_empty() && operands.lists.is_empty() { 1 } else { DRAWS };
        for _ in 0..draws {
            self.claim.assumptions.truncate(assumed);
            match self.draw(operands, &relations, special).and_then(|()| attempt(self, operands)) {
                Err(Skip::Impossible) => {}
                Ok(_)
                    if self
                        .claim
                        .assumptions
                        .iter()
                        .any(|&own| self.state.terms.is(own, false)) => {}
                done => return done,
            }
        }
        Err(Skip::Impossible)
    }

    fn is_second_part(&self, a: Reg, b: Reg) -> bool {
        self.tables[a].parts.get(1) == Some(&b) || self.tables[b].parts.get(1) == Some(&a)
    }

    fn draw(&mut self, operands: &mut Operands, relations: &[Relation], special: &[Reg]) -> Built {
        let tables = self.tables;
        for (index, relation) in relations.iter().enumerate() {
            let earlier = &operands.registers[..index];
            let suits = |&reg: &Reg| match *relation {
                Relation::Apart(like) => {
                    self.kinds.are_alike(reg, like)
                        && !earlier.iter().chain(special).any(|&other| self.overlap(reg, other))
                }
                Relation::Overlaps(other, is_second) => {
                    self.overlap(reg, earlier[other])
                        && self.is_second_part(reg, earlier[other]) == is_second
                }
                Relation::Is(own) => reg == own,
            };
            let options: Vec<Reg> =
                operands.candidates[index].iter().copied().filter(suits).collect();
            // Rules often ask for neighbours.
            let before = self.noise.pick(earlier).filter(|_| self.noise.below(2) == 0);
            let next = before.and_then(|before| {
                options.iter().find(|&&reg| tables[reg].encoding == tables[before].encoding + 1)
            });
            operands.registers[index] =
                next.copied().or_else(|| self.noise.pick(&options)).ok_or(Skip::Impossible)?;
        }
        for (list, ty) in operands.lists.iter_mut().zip(&operands.list_types) {
            let is_plain = |reg: &Reg| {
                tables[*reg].reads_as.is_none() && !self.overlap(*reg, tables.frame.stack_pointer)
            };
            let members: Vec<Reg> = ty.members(tables, u64::MAX).filter(is_plain).collect();
            let (first, count) = (
                self.noise.below(members.len().max(1)),
                usize::from(ty.minimum) + self.noise.below(4),
            );
            list.clear();
            for &reg in &members[first..] {
                if list.len() < count && (ty.is_range || self.noise.below(3) > 0) {
                    list.push(tables[reg].storage);
                }
            }
            // Much hangs on whether a list has the return address.
            let link = tables
                .frame
                .return_address
                .filter(|link| members.last() == Some(link) && !list.contains(link));
            list.extend(link.filter(|_| self.noise.below(2) == 0));
        }
        Ok(())
    }

    /// The instructions of `emits`. That their numbers fit is added to `conditions`.
    pub(super) fn instantiate(
        &mut self,
        emits: &Emit,
        operands: &Operands,
        conditions: &mut Vec<Term>,
    ) -> Built<Vec<Code>> {
        let steps =
            if let Emit::Sequence(steps) = emits { steps } else { std::slice::from_ref(emits) };
        let mut codes = Vec::new();
        for step in steps {
            let Emit::Instruction(id, arguments) = *step else { return Err(Skip::Impossible) };
            codes.push(Code::new(
                id,
                self.arguments(
                    &self.tables.instructions[id.index()].form,
                    arguments,
                    operands,
                    conditions,
                )?,
            ));
        }
        Ok(codes)
    }

    pub(super) fn arguments(
        &mut self,
        form: &Form,
        arguments: &[Emit],
        operands: &Operands,
        conditions: &mut Vec<Term>,
    ) -> Built<Vec<Arg>> {
        let (tables, mut args) = (self.tables, Vec::new());
        for (spec, argument) in form.operands.iter().zip(arguments) {
            let register = |reg: Option<&Reg>| {
                let viewed = reg
                    .zip(tables[spec.ty].kind.class())
                    .and_then(|(&reg, class)| view(tables, class, reg));
                viewed.map(Arg::Register).ok_or(Skip::Impossible)
            };
            args.push(match *argument {
                Emit::Slot(slot) => {
                    self.operand(&operands.slots[usize::from(slot)], spec.ty, operands, conditions)?
                }
                Emit::Register(reg) => register(Some(&reg))?,
                Emit::Part(part, &Emit::Slot(slot))
                    if let Given::Register(index) = operands.slots[usize::from(slot)] =>
                {
                    register(tables[operands.registers[index]].parts.get(usize::from(part)))?
                }
                Emit::Alternative(id, inner) => {
                    let args = self.arguments(&tables[id].form, inner, operands, conditions)?;
                    self.alternative(id, args, operands)?
                }
                Emit::Value(expr) => {
                    let numbers = self.slot_numbers(operands);
                    let (number, is_defined) = self
                        .arithmetic(&expr, &|slot| numbers[usize::from(slot)])
                        .ok_or(Skip::Impossible)?;
                    conditions.push(is_defined);
                    self.number_operand(number, spec.ty, conditions)?
                }
                _ => return Err(Skip::Impossible),
            });
        }
        self.validate(form, args, conditions)
    }

    fn alternative(
        &mut self,
        id: AlternativeId,
        mut args: Vec<Arg>,
        operands: &Operands,
    ) -> Built<Arg> {
        let (tables, form) = (self.tables, &self.tables[id].form);
        let is_absolute = |&id: &RelocationId| !tables[id].is_relative && !tables[id].uses_got;
        let relocation = form.relocation.filter(is_absolute).filter(|_| operands.relocates);
        for (spec, arg) in form.operands.iter().zip(&mut args).filter(|_| relocation.is_some()) {
            if let OperandKind::Symbol { .. } = tables[spec.ty].kind {
                let address = self.number_of(arg);
                let symbol = Symbol { address, entry: address, table: address, needs_entry: false };
                let prefix_relocation = tables[id].prefix_relocation;
                let place =
                    Place { operand: spec.ty, relocation, prefix_relocation, is_partial: false };
                let number = self.relocated(symbol, place, |_, _| Err(Skip::Impossible))?;
                *arg = self.value_arg(number);
            }
        }
        Ok(Arg::Alternative(id, args))
    }

    /// Tied operands are in one register, and what is `Valid` holds.
    fn validate(
        &mut self,
        form: &Form,
        args: Vec<Arg>,
        conditions: &mut Vec<Term>,
    ) -> Built<Vec<Arg>> {
        let storage = |arg: &Arg| {
            if let Arg::Register(reg) = *arg { Some(self.tables[reg].storage) } else { None }
        };
        for (spec, arg) in form.operands.iter().zip(&args) {
            possible(
                !matches!(spec.role, Role::Tied(result) if storage(&args[usize::from(result)]) != storage(arg)),
            )?;
        }
        if !form.valid.is_empty() {
            let numbers: Vec<Term> = args.iter().map(|arg| self.number_of(arg)).collect();
            for condition in form.valid {
                conditions.extend(self.holds(condition, &|slot| Some(numbers[usize::from(slot)])));
            }
        }
        Ok(args)
    }

    fn number_operand(
        &mut self,
        number: Term,
        ty: OperandId,
        conditions: &mut Vec<Term>,
    ) -> Built<Arg> {
        let constant = self.terms().value(number);
        if let OperandKind::RegisterList(list) = self.tables[ty].kind {
            let set = constant.ok_or(Skip::Impossible)? as u64;
            return list
                .encode(self.tables, set)
                .map(|_| Arg::Registers(set))
                .ok_or(Skip::Impossible);
        }
        conditions.push(self.fits(number, ty));
        Ok(constant.map_or_else(|| self.value_arg(number), |value| Arg::Number(value as i64)))
    }

    pub(super) fn operand(
        &mut self,
        given: &Given,
        ty: OperandId,
        operands: &Operands,
        conditions: &mut Vec<Term>,
    ) -> Built<Arg> {
        let tables = self.tables;
        Ok(match (given, tables[ty].kind) {
            (&Given::Register(index), OperandKind::Register(class)) => Arg::Register(
                view(tables, class, operands.registers[index]).ok_or(Skip::Impossible)?,
            ),
            (&Given::List(index), OperandKind::Register(class))
                if let [only] = operands.lists[index][..] =>
            {
                Arg::Register(view(tables, class, only).ok_or(Skip::Impossible)?)
            }
            (Given::Register(_) | Given::List(_), OperandKind::RegisterList(list)) => {
                let mut set = 0;
                for &reg in operands.members(given) {
                    // A list is in the order of its encodings.
                    let bit = 1
                        << tables[view(tables, list.class, reg).ok_or(Skip::Impossible)?].encoding;
                    possible(bit > set)?;
                    set |= bit;
                }
                list.encode(tables, set).map(|_| Arg::Registers(set)).ok_or(Skip::Impossible)?
            }
            (Given::Value(arg), OperandKind::Immediate(_)) => {
                let number = self.number_of(arg);
                conditions.push(self.fits(number, ty));
                arg.clone()
            }
            (Given::Value(arg), kind)
                if tables[ty].distance.is_some() || matches!(kind, OperandKind::Symbol { .. }) =>
            {
                arg.clone()
            }
            (Given::Alternative(id, inner), kind) if kind.alternatives().contains(id) => {
                let (form, mut args) = (&tables[*id].form, Vec::new());
                for (spec, given) in form.operands.iter().zip(inner) {
                    args.push(self.operand(given, spec.ty, operands, conditions)?);
                }
                let args = self.validate(form, args, conditions)?;
                self.alternative(*id, args, operands)?
            }
            _ => return Err(Skip::Impossible),
        })
    }

    /// What each slot stands for in arithmetic.
    pub(super) fn slot_numbers(&mut self, operands: &Operands) -> Vec<Option<Term>> {
        let tables = self.tables;
        let number = |given: &Given| match given {
            Given::Value(arg) => Some(self.number_of(arg)),
            &Given::Register(index) => {
                Some(self.terms().number(64, tables[operands.registers[index]].encoding.into()))
            }
            Given::List(_) => {
                let set = operands
                    .members(given)
                    .iter()
                    .fold(0, |set, &reg| set | 1 << tables[reg].encoding);
                Some(self.terms().number(64, set))
            }
            Given::Alternative(..) => None,
        };
        operands.slots.iter().map(number).collect()
    }
}

impl Operands {
    /// The registers of a list, or the one that a name stands for.
    pub(super) fn members(&self, given: &Given) -> &[Reg] {
        match *given {
            Given::Register(index) => &self.registers[index..=index],
            Given::List(index) => &self.lists[index],
            _ => &[],
        }
    }
}
