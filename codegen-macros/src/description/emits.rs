//! The producing side of patterns, recipes and peepholes, checked against the instructions'
//! operands.

use tdc_tables::*;
use tdlang::Def;

use super::tree::{Head, Tree};
use super::*;

/// What is known about the contents of a slot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Value,
    /// A number that the compiler works out, which is no register.
    Number,
    /// A register of any class, which is no number.
    Register,
    Operand(OperandId),
}

/// The names of one rule. A name's slot is its place in the list.
pub(super) struct Names<'a> {
    pub(super) owner: Def<'a>,
    slots: Vec<(Option<&'a str>, Holds)>,
}

impl<'a> Names<'a> {
    pub(super) fn fixed(owner: Def<'a>, names: &[&'a str]) -> Names<'a> {
        Names { owner, slots: names.iter().map(|&name| (Some(name), Holds::Value)).collect() }
    }

    pub(super) fn count(&self) -> u8 {
        self.slots.len() as u8
    }

    pub(super) fn find(&self, name: &str) -> Option<u8> {
        self.slots.iter().position(|slot| slot.0 == Some(name)).map(|index| index as u8)
    }

    /// `shape`, whose value gets a slot if it has a name.
    pub(super) fn bind_shape(&mut self, name: Option<&'a str>, shape: Match) -> Checked<Match> {
        Ok(match name {
            Some(_) => {
                Match::Named { slot: self.bind(name, Holds::Value)?, shape: keep_one(shape) }
            }
            None => shape,
        })
    }

    pub(super) fn bind(&mut self, name: Option<&'a str>, holds: Holds) -> Checked<u8> {
        if let Some(name) = name.filter(|name| self.find(name).is_some()) {
            return Err(self.owner.error(format!("`${name}` is bound twice")));
        } else if self.count() == u8::MAX {
            return Err(self.owner.error("a pattern can have at most 255 names"));
        }
        self.slots.push((name, holds));
        Ok(self.count() - 1)
    }

    fn slot(&self, name: &str) -> Checked<u8> {
        self.find(name).ok_or_else(|| {
            let error = self.owner.error(format!("`${name}` is used, but nothing binds it"));
            error.suggest(name, self.slots.iter().filter_map(|slot| slot.0))
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// Results are new registers, and are not listed.
    Select,
    /// Results are listed first.
    Allocated,
    /// The same, and a name that is new is bound.
    Recognise,
    /// As after allocation, but the assembler checks whether each name's value fits.
    Assemble,
}

/// One result as it is read, with what follows from the instructions in it.
pub(super) struct Emitter<'d, 'a> {
    description: &'d Description<'a>,
    mode: Mode,
    pub(super) names: Names<'a>,
    pub(super) guards: Vec<Guard>,
    pub(super) requires: Requires,
    pub(super) cost: i32,
    pub(super) size_cost: i32,
    pub(super) instructions: Vec<InstructionId>,
    /// The registers that its instructions and alternatives write without naming them.
    pub(super) defs: Vec<Reg>,
}

impl<'d, 'a> Emitter<'d, 'a> {
    pub(super) fn new(
        description: &'d Description<'a>,
        names: Names<'a>,
        mode: Mode,
    ) -> Checked<Self> {
        let requires = description.requires(names.owner)?;
        Ok(Emitter {
            description,
            mode,
            names,
            guards: Vec::new(),
            requires,
            cost: 0,
            size_cost: 0,
            instructions: Vec::new(),
            defs: Vec::new(),
        })
    }

    /// Reads `tree` where an operand of type `wanted` belongs, or else an instruction.
    pub(super) fn emit(&mut self, tree: &Tree<'a>, wanted: Option<OperandId>) -> Checked<Emit> {
        let (d, owner) = (self.description, self.names.owner);
        let kind = wanted.map(|operand| d.kind(operand));
        let takes_register =
            self.mode == Mode::Select && matches!(kind, None | Some(OperandKind::Register(_)));
        let misfit = || match wanted {
            Some(operand) => owner.error(format!(
                "`{tree}` does not fit the operand type `{}`",
                d.operands[operand.index()].name
            )),
            None => owner.error(format!("`{tree}` must be an instruction")),
        };
        if let Some(name) = tree.name.filter(|_| tree.children.is_empty()) {
            if self.mode == Mode::Recognise && self.names.find(name).is_none() {
                self.names.bind(Some(name), wanted.map_or(Holds::Value, Holds::Operand))?;
            }
            let slot = self.names.slot(name)?;
            return self.pass_on(slot, wanted).then_some(Emit::Slot(slot)).ok_or_else(misfit);
        }
        let may_be_empty = self.mode == Mode::Allocated && wanted.is_none();
        if tree.is("seq") && (may_be_empty || !tree.children.is_empty()) {
            let last = tree.children.len().saturating_sub(1);
            let steps = tree
                .children
                .iter()
                .enumerate()
                .map(|(n, step)| self.emit(step, wanted.filter(|_| n == last)));
            return Ok(Emit::Sequence(keep(steps.collect::<Checked<_>>()?)));
        } else if let ([name, step], true) = (&tree.children[..], tree.is("set") && takes_register)
        {
            let step = keep_one(self.emit(step, None)?);
            return Ok(Emit::Let(self.names.bind(name.name, Holds::Value)?, step));
        } else if let ([source], true) = (&tree.children[..], tree.is("COPY") && takes_register) {
            return self.emit(source, wanted);
        } else if (takes_register || self.mode == Mode::Allocated && tree.is("PART"))
            && let Some(emit) = self.register_operator(tree, wanted)?
        {
            return Ok(emit);
        } else if let ([condition], true) = (&tree.children[..], tree.is("opposite")) {
            let Emit::Slot(slot) = self.emit(condition, wanted)? else { return Err(misfit()) };
            let held = match self.names.slots[usize::from(slot)].1 {
                Holds::Operand(held) => d.kind(held).alternatives(),
                _ => &[],
            };
            let has_opposites = !held.is_empty()
                && held.iter().all(|id| d.alternatives[id.index()].opposite.is_some());
            let is_allowed = has_opposites && self.mode == Mode::Select;
            return is_allowed.then_some(Emit::Opposite(slot)).ok_or_else(|| {
                owner.error(format!(
                    "`{condition}` must be a matched condition that has an opposite"
                ))
            });
        } else if tree.is("offset_table") && self.mode == Mode::Select {
            let fits = matches!(kind, Some(OperandKind::Symbol { .. }));
            return fits.then_some(Emit::OffsetTable).ok_or_else(misfit);
        } else if tree.is("IMPLICIT_DEF") && takes_register && wanted.is_some() {
            return Ok(Emit::Undefined);
        } else if let Some(def) =
            tree.def("Instruction").filter(|_| takes_register || wanted.is_none())
        {
            let id = InstructionId(d.index(def));
            let form = d.sound_form(def)?;
            if wanted.is_some() && form.results() == 0 {
                return Err(
                    owner.error(format!("`{}` has no result to use as an operand", form.name))
                );
            }
            match (def.get::<u8>("Cost")?.into(), &d.instructions[id.index()]) {
                (count, own) if own.is_pseudo => self.add_unknown(count),
                (count, own) => self.add_cost(count, own.least_size),
            }
            self.instructions.push(id);
            return Ok(Emit::Instruction(id, self.arguments(tree, form)?));
        } else if let Some(def) = tree.def("Alternative") {
            let id = AlternativeId(d.index(def));
            if kind.is_some_and(|kind| !kind.alternatives().contains(&id)) {
                return Err(misfit());
            }
            let own = &d.alternatives[id.index()];
            let is_literal =
                matches!(kind, Some(OperandKind::Choice { purpose: Purpose::Literal(_), .. }));
            // An entry of a pool often has other users.
            self.add_cost(0, if is_literal { own.form.bits.width / 16 } else { own.size() });
            return Ok(Emit::Alternative(id, self.arguments(tree, d.sound_form(def)?)?));
        } else if let Some(def) = tree.def("Register") {
            let register = d.storage(def);
            let holds = |class: ClassId| {
                d.classes[class.index()]
                    .members
                    .iter()
                    .any(|m| d.registers[m.index()].storage == register)
            };
            let fits = matches!(kind, Some(OperandKind::Register(class)) if holds(class));
            return fits.then_some(Emit::Register(register)).ok_or_else(misfit);
        } else if tree.def("Form").is_some() {
            return Err(misfit());
        }
        let expr = d.expr(&self.names, tree)?;
        match (kind, expr, wanted) {
            (
                Some(OperandKind::Immediate(range) | OperandKind::Target(range)),
                Expr::Constant(value),
                _,
            ) if range.fits(value) => {}
            (Some(OperandKind::Immediate(_)), Expr::Apply(..) | Expr::Typed(..), Some(operand)) => {
                self.guards.push(Guard::Fits(expr, operand));
            }
            (Some(OperandKind::RegisterList(_)), ..) if self.mode == Mode::Allocated => {}
            (
                Some(OperandKind::Symbol { .. }),
                Expr::Apply(Op::Add, &[Expr::Slot(slot), Expr::Constant(_)]),
                _,
            ) if self.mode == Mode::Allocated && self.pass_on(slot, wanted) => {}
            (Some(OperandKind::Choice { .. }), ..) => return Err(misfit()),
            (Some(_), ..) if self.mode == Mode::Assemble => {}
            (Some(_), ..) if takes_register => self.add_unknown(1),
            _ => return Err(misfit()),
        }
        Ok(Emit::Value(expr))
    }

    /// Each cost counts one of the two, and lets the other break ties.
    fn add_cost(&mut self, instructions: i32, bytes: u8) {
        self.cost += INSTRUCTION_COST * instructions + i32::from(bytes);
        self.size_cost += self.description.cost_of_byte * i32::from(bytes) + instructions;
    }

    /// So many instructions whose bytes are not known yet.
    fn add_unknown(&mut self, instructions: i32) {
        self.cost += INSTRUCTION_COST * instructions;
        self.size_cost += INSTRUCTION_COST * instructions;
    }

    /// `PART`, `into`, `otherwise` and `provides`, if `tree` is one of them.
    fn register_operator(
        &mut self,
        tree: &Tree<'a>,
        wanted: Option<OperandId>,
    ) -> Checked<Option<Emit>> {
        let owner = self.names.owner;
        if !["PART", "into", "otherwise", "provides"].iter().any(|name| tree.is(name)) {
            return Ok(None);
        }
        tree.expect_children(owner, 2)?;
        let (first, second) = (&tree.children[0], &tree.children[1]);
        let result_of = |step: &Tree| {
            let form =
                step.def("Instruction").map(|def| self.description.sound_form(def)).transpose()?;
            let result = form.filter(|form| form.results() > 0).map(|form| form.operands[0].ty);
            result.ok_or_else(|| {
                owner.error(format!("`{step}` must be an instruction with a result"))
            })
        };
        Ok(Some(if tree.is("PART") {
            let Head::Int(index @ 0..=254) = second.head else {
                return Err(owner.error(format!("`{second}` must be the number of a part")));
            };
            Emit::Part(index as u8, keep_one(self.emit(first, None)?))
        } else if tree.is("into") {
            let Emit::Register(reg) = self.emit(first, Some(result_of(second)?))? else {
                return Err(owner.error(format!("`{first}` must be a register")));
            };
            Emit::Into(reg, keep_one(self.emit(second, None)?))
        } else if tree.is("otherwise") {
            let result = result_of(first)?;
            let old = keep_one(self.emit(second, Some(result))?);
            Emit::Otherwise(keep_one(self.emit(first, wanted)?), old)
        } else {
            result_of(second)?;
            let misfit = || owner.error(format!("`{first}` must be one operation on names"));
            let Expr::Apply(op, operands) = self.description.expr(&self.names, first)? else {
                return Err(misfit());
            };
            let slots = operands.iter().map(|operand| {
                if let Expr::Slot(slot) = *operand { Ok(slot) } else { Err(misfit()) }
            });
            Emit::Provide(
                op,
                keep(slots.collect::<Checked<_>>()?),
                keep_one(self.emit(second, wanted)?),
            )
        }))
    }

    /// Whether what `slot` holds can be an operand of type `wanted`, with a guard if it only may
    /// be.
    fn pass_on(&mut self, slot: u8, wanted: Option<OperandId>) -> bool {
        use OperandKind::*;
        let wanted_kind = wanted.map(|operand| self.description.kind(operand));
        let held = match self.names.slots[usize::from(slot)].1 {
            _ if self.mode == Mode::Assemble => return wanted.is_some(),
            Holds::Operand(operand) if Some(operand) == wanted => return true,
            Holds::Operand(operand) => Some(self.description.kind(operand)),
            Holds::Number if matches!(wanted_kind, Some(Register(_))) => return false,
            Holds::Register if matches!(wanted_kind, Some(Immediate(_))) => return false,
            _ => None,
        };
        match (held, wanted.zip(wanted_kind)) {
            (None | Some(Immediate(_)), Some((operand, Immediate(_)))) => {
                self.guards.push(Guard::Fits(Expr::Slot(slot), operand));
                true
            }
            (Some(Choice { alternatives: held, .. }), Some((_, Choice { alternatives, .. }))) => {
                self.mode != Mode::Select || held.iter().all(|one| alternatives.contains(one))
            }
            (Some(Immediate(_) | Symbol { .. }), Some((_, Register(_)))) => {
                self.add_unknown(1);
                self.mode == Mode::Select
            }
            (None | Some(Register(_)), None | Some((_, Register(_)))) => true,
            (None | Some(Symbol { .. }), Some((_, Symbol { .. }))) => true,
            (None | Some(RegisterList(_)), Some((_, RegisterList(_))))
            | (None, Some((_, Choice { .. }))) => self.mode != Mode::Select,
            (Some(Target(_)), Some((_, Target(_)))) => true,
            // As a step, it stands for the steps of its pattern.
            (Some(Choice { alternatives, .. }), None) => {
                let is_bare = |id: &AlternativeId| {
                    self.description.alternatives[id.index()].form.operands.is_empty()
                };
                self.mode == Mode::Select && alternatives.iter().all(is_bare)
            }
            _ => false,
        }
    }

    fn arguments(&mut self, tree: &Tree<'a>, form: Form) -> Checked<&'static [Emit]> {
        self.requires = self.requires.and(form.requires);
        self.defs.extend(form.defs);
        let specs = &form.operands[if self.mode == Mode::Select { form.results() } else { 0 }..];
        if self.mode == Mode::Select && specs.iter().any(|spec| spec.role == Role::Update) {
            return Err(self.names.owner.error(format!(
                "only a peephole or recipe can use `{}`, which updates a register",
                form.name
            )));
        }
        let (d, omitted) = (self.description, specs.get(tree.children.len()..).unwrap_or_default());
        let defaults: Vec<_> = omitted.iter().map_while(|spec| d.kind(spec.ty).default()).collect();
        if defaults.is_empty() || defaults.len() < omitted.len() {
            tree.expect_children(self.names.owner, specs.len())?;
        }
        let given =
            tree.children.iter().zip(specs).map(|(child, spec)| self.emit(child, Some(spec.ty)));
        let mut all = given.collect::<Checked<Vec<_>>>()?;
        for id in defaults {
            self.defs.extend(d.alternatives[id.index()].form.defs);
            all.push(Emit::Alternative(id, &[]));
        }
        Ok(keep(all))
    }
}

impl<'a> Description<'a> {
    pub(super) fn expr(&self, names: &Names<'a>, tree: &Tree<'a>) -> Checked<Expr> {
        let typed = |ty| {
            tree.expect_children(names.owner, 1)?;
            Ok(Expr::Typed(ty, keep_one(self.expr(names, &tree.children[0])?)))
        };
        match (tree.head, tree.name) {
            (_, Some(name)) if tree.children.is_empty() => Ok(Expr::Slot(names.slot(name)?)),
            (Head::Int(value), _) => Ok(Expr::Constant(value)),
            _ if tree.is("type_width") => {
                Ok(names.find("type_width").map_or(Expr::Width, Expr::Slot))
            }
            _ if tree.is("same_int") => typed(TypeRef::SameInt),
            _ if tree.is("double_int") => typed(TypeRef::DoubleInt),
            _ if let Some(def) = tree.def("ValueType") => typed(TypeRef::Fixed(value_type(def)?)),
            _ if let Some(def) = tree.def("SDNode")
                && let op = operation(def)?
                && !op.accesses_memory()
                && !matches!(op.shape(), Shape::Leaf | Shape::Effect(_) | Shape::Lanes(_)) =>
            {
                tree.expect_children(names.owner, op.shape().arity())?;
                let operands = tree.children.iter().map(|child| self.expr(names, child));
                Ok(Expr::Apply(op, keep(operands.collect::<Checked<_>>()?)))
            }
            _ => Err(names.owner.error(format!("`{tree}` is not a computation"))),
        }
    }

    /// A list of conditions that the owner has, if it has that field.
    pub(super) fn conditions(&self, names: &Names<'a>, field: &str) -> Checked<Vec<Expr>> {
        let trees =
            if names.owner.has(field) { Tree::list(names.owner, field)? } else { Vec::new() };
        trees.iter().map(|tree| self.expr(names, tree)).collect()
    }
}
