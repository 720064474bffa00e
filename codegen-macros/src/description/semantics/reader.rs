//! Turns the dags of `Semantics` into meanings.
//!
//! No statement sees what another assigns, so a local name can stand for its value wherever it is
//! used.

use tdc_tables::*;
use tdlang::Def;

use super::lanes::Lane;
use crate::description::tree::{Head, Tree};
use crate::description::*;

/// What a `Shape` gives names to.
pub(super) const SHAPE: [&str; 2] = ["lane_count", "lane_size"];
const MAX_ARGUMENTS: usize = 32;

pub(super) struct Reader<'d, 'a> {
    pub(super) description: &'d Description<'a>,
    pub(super) owner: Def<'a>,
    operands: &'static [OperandSpec],
    /// The local names and the variables of loops that are in scope.
    locals: Vec<(&'a str, MeaningId)>,
    pub(super) variables: u8,
    /// Within a cast to a vector: the one lane that is being read.
    pub(super) lane: Option<Lane>,
    /// It has given a register operand a type that is narrower than its class.
    pub(super) narrows_register: bool,
    /// In a `Specification`: the names of the arguments that are vectors.
    pub(super) vector_arguments: Option<Vec<&'a str>>,
}

impl<'d, 'a> Reader<'d, 'a> {
    pub(super) fn new(
        description: &'d Description<'a>,
        owner: Def<'a>,
        operands: &'static [OperandSpec],
    ) -> Self {
        Reader {
            description,
            owner,
            operands,
            locals: Vec::new(),
            variables: 0,
            lane: None,
            narrows_register: false,
            vector_arguments: None,
        }
    }

    /// Makes variables of an intrinsic's arguments, after the two that give its shape.
    pub(super) fn take_arguments(
        &mut self,
        arguments: &[Tree<'a>],
        is_vector: impl Fn(usize) -> bool,
    ) -> Checked<()> {
        if arguments.len() > MAX_ARGUMENTS {
            return Err(self
                .owner
                .error(format!("there may be at most {MAX_ARGUMENTS} arguments")));
        }
        let mut vectors = Vec::new();
        self.variables = SHAPE.len() as u8;
        for (index, argument) in arguments.iter().enumerate() {
            self.bind(argument, self.add(Meaning::Variable(self.variables))?)?;
            self.variables += 1;
            vectors.extend(argument.name.filter(|_| is_vector(index)));
        }
        self.vector_arguments = Some(vectors);
        Ok(())
    }

    /// What the alternative that an operand has calls `name`.
    pub(super) fn of(&self, operand: &Tree, name: &str) -> Checked<Meaning> {
        if self.vector_arguments.is_some()
            && operand.name == Some("t")
            && let Some(index) = SHAPE.iter().position(|&own| own == name)
        {
            return Ok(Meaning::Variable(index as u8));
        }
        Ok(Meaning::Of(self.operand_of_kind(operand, "OneOf")?, self.name(name)))
    }

    /// An instruction's pattern as a statement. Its result may be narrower than the register.
    pub(super) fn pattern(&mut self, tree: &Tree<'a>) -> Checked<MeaningId> {
        if let ([result, value], true) = (&tree.children[..], tree.is("set")) {
            let (place, value) = (self.value(result)?, self.value(value)?);
            let value = self.add(Meaning::Apply(Op::AnyExt, [value; 3]))?;
            return self.add(Meaning::Set { place, value });
        }
        self.statement(tree)
    }

    pub(super) fn statements(&mut self, trees: &[Tree<'a>]) -> Checked<MeaningId> {
        let mut all = Vec::new();
        for tree in trees {
            all.push(self.statement(tree)?);
        }
        self.in_order(&all)
    }

    /// Halving the list keeps a long one shallow.
    fn in_order(&self, statements: &[MeaningId]) -> Checked<MeaningId> {
        match statements {
            [] => self.add(Meaning::Nothing),
            [only] => Ok(*only),
            _ => {
                let (first, second) = statements.split_at(statements.len() / 2);
                self.add(Meaning::Both(self.in_order(first)?, self.in_order(second)?))
            }
        }
    }

    /// Reads with the names in `variables` for those of a loop, and then forgets all new names.
    fn scoped(
        &mut self,
        variables: &[Tree<'a>],
        read: impl FnOnce(&mut Self) -> Checked<MeaningId>,
    ) -> Checked<MeaningId> {
        let outer = (self.locals.len(), self.variables);
        for variable in variables {
            let meaning = self.add(Meaning::Variable(self.variables))?;
            self.bind(variable, meaning)?;
            self.variables += 1;
        }
        let inner = read(self);
        self.locals.truncate(outer.0);
        self.variables = outer.1;
        inner
    }

    fn bind(&mut self, leaf: &Tree<'a>, meaning: MeaningId) -> Checked<()> {
        let Some(name) = leaf.name.filter(|_| leaf.children.is_empty()) else {
            return Err(self.owner.error(format!("`{leaf}` must be a name")));
        };
        if self.operand(leaf).is_some() || self.locals.iter().any(|local| local.0 == name) {
            return Err(self.owner.error(format!("`${name}` is bound twice")));
        }
        self.locals.push((name, meaning));
        Ok(())
    }

    fn statement(&mut self, tree: &Tree<'a>) -> Checked<MeaningId> {
        let operator = tree.def("SemanticOperator").map_or("", Def::name);
        let counter = self.variables;
        let meaning = match (operator, &tree.children[..]) {
            (_, [place, value]) if tree.is("set") => return self.assignment(place, value),
            (_, body) if tree.is("seq") => return self.scoped(&[], |this| this.statements(body)),
            ("when", [condition, body @ ..]) => Meaning::When {
                condition: self.value(condition)?,
                body: self.scoped(&[], |this| this.statements(body))?,
            },
            ("repeat", [count, _, body @ ..]) => Meaning::Repeat {
                count: self.value(count)?,
                counter,
                body: self.scoped(&tree.children[1..2], |this| this.statements(body))?,
            },
            ("each", [list, _, _, body @ ..]) => Meaning::Each {
                list: self.operand_of_kind(list, "RegisterList")?,
                register: counter,
                body: self.scoped(&tree.children[1..3], |this| this.statements(body))?,
            },
            ("nothing", []) => Meaning::Nothing,
            ("opaque", []) => Meaning::Opaque,
            ("call_host", []) if self.description.records.defs_of("Host").next().is_none() => {
                return Err(self.owner.error("`call_host` needs a def of `Host`"));
            }
            ("call_host", []) => Meaning::CallHost,
            ("put_byte", [value]) => Meaning::PutByte(self.value(value)?),
            ("halt", [status]) => Meaning::Halt(self.value(status)?),
            _ => return self.effect(tree),
        };
        self.add(meaning)
    }

    fn assignment(&mut self, place: &Tree<'a>, value: &Tree<'a>) -> Checked<MeaningId> {
        let value = self.value(value)?;
        let is_known = |name| self.locals.iter().any(|local| local.0 == name);
        if let Some(name) = place.name.filter(|_| place.children.is_empty()) {
            match self.operand(place) {
                None if !is_known(name) => {
                    let named = self.add(Meaning::Named(self.name(name), value))?;
                    return self.bind(place, named).map(|()| named);
                }
                Some(index) if self.is_only_read(index) => {
                    return Err(self.owner.error(format!(
                        "this assigns to `${name}`, which is neither a result nor `@update`"
                    )));
                }
                _ => {}
            }
        }
        let place = self.value(place)?;
        self.add(Meaning::Set { place, value })
    }

    fn is_only_read(&self, index: u8) -> bool {
        let spec = self.operands[usize::from(index)];
        let is_choice = matches!(self.description.kind(spec.ty), OperandKind::Choice { .. });
        !is_choice && matches!(spec.role, Role::Use | Role::Forwarded)
    }

    /// One of the patterns' operations that has no result.
    fn effect(&mut self, tree: &Tree<'a>) -> Checked<MeaningId> {
        let owner = self.owner;
        let misfit = || owner.error(format!("`{tree}` is not a statement"));
        let node = tree.def("SDNode").ok_or_else(misfit)?;
        let mut values = Vec::new();
        for child in &tree.children {
            values.push(self.value(child)?);
        }
        match (operation(node)?, &values[..]) {
            (Op::Store | Op::AtomicStore | Op::UnalignedStore, &[value, address]) => {
                let place = self.add(Meaning::Load(address))?;
                self.set(place, self.as_in_memory(node, value)?)
            }
            (Op::Jump | Op::JumpIndirect | Op::TailCall, &[target]) => self.jump(target),
            (Op::Branch, &[condition, target]) => {
                self.add(Meaning::When { condition, body: self.jump(target)? })
            }
            (Op::Call, &[target]) => self.linked(Some(target)),
            (Op::Return, []) => self.linked(None),
            (Op::Trap | Op::DebugTrap, []) => self.add(Meaning::Trap),
            (Op::Fence, []) => self.add(Meaning::Nothing),
            _ => Err(misfit()),
        }
    }

    /// A call of `target`, or else a return, with the return address where the `Frame` says.
    fn linked(&self, target: Option<MeaningId>) -> Checked<MeaningId> {
        let d = self.description;
        let frame =
            d.records.defs_of("Frame").next().ok_or_else(|| self.owner.error(CONSEQUENCE))?;
        let register = |def| self.add(Meaning::Register(Reg(d.index(def))));
        let mut steps = Vec::new();
        let link = match frame.get::<Option<Def>>("ReturnAddress")? {
            Some(link) => register(link)?,
            None => {
                let (stack, word) = (register(frame.get("StackPointer")?)?, d.pointer.bytes());
                let step = self.add(Meaning::Number(word.into()))?;
                let op = if target.is_some() { Op::Sub } else { Op::Add };
                let moved = self.add(Meaning::Apply(op, [stack, step, stack]))?;
                steps.push(self.set(stack, moved)?);
                self.add(Meaning::Load(if target.is_some() { moved } else { stack }))?
            }
        };
        // A return address counts units of code.
        let scaled = |op, address| match d.code_unit.ilog2() {
            0 => Ok(address),
            shift => {
                let shift = self.add(Meaning::Number(shift.into()))?;
                self.add(Meaning::Apply(op, [address, shift, address]))
            }
        };
        let target = match target {
            Some(target) => {
                steps.push(self.set(link, scaled(Op::Srl, self.add(Meaning::NextPc)?)?)?);
                target
            }
            None => scaled(Op::Shl, link)?,
        };
        steps.push(self.jump(target)?);
        self.in_order(&steps)
    }

    fn jump(&self, target: MeaningId) -> Checked<MeaningId> {
        self.set(self.add(Meaning::Pc)?, target)
    }

    fn set(&self, place: MeaningId, value: MeaningId) -> Checked<MeaningId> {
        self.add(Meaning::Set { place, value })
    }

    /// A value or a place.
    pub(super) fn value(&mut self, tree: &Tree<'a>) -> Checked<MeaningId> {
        let d = self.description;
        if let Some(meaning) = self.on_vectors(tree)? {
            return Ok(meaning);
        } else if let Some(ty) = tree.def("ValueType") {
            let inner = match &tree.children[..] {
                [inner] => inner.clone(),
                _ => Tree { head: Head::Unset, ..tree.clone() },
            };
            let bits = value_type(ty)?.bits();
            let class = self.operand(&inner).and_then(|index| self.kind(index).class());
            self.narrows_register |=
                class.is_some_and(|id| d.classes[id.index()].bits != bits as u16);
            let value = self.value(&inner)?;
            return self.sized(bits, value);
        } else if let Some(name) = tree.name.filter(|_| tree.children.is_empty()) {
            return self.named(tree, name);
        } else if let Some(node) = tree.def("SDNode") {
            return self.operation(tree, node);
        }
        let operator = tree.def("SemanticOperator").map_or("", Def::name);
        let meaning = match (operator, &tree.children[..]) {
            (_, []) if let Head::Int(number) = tree.head => Meaning::Number(number),
            (_, []) if let Some(def) = tree.def("Register") => Meaning::Register(Reg(d.index(def))),
            (_, []) if let Some(def) = tree.def("Flag") => Meaning::Flag(FlagId(d.index(def))),
            (_, []) if let Some(def) = tree.def("Feature") => Meaning::Feature(d.index(def) as u8),
            (_, [base, offset]) if tree.is("displace") => {
                let base = self.value(base)?;
                Meaning::Apply(Op::Add, [base, self.value(offset)?, base])
            }
            (_, [whole, Tree { head: Head::Int(index @ 0..=254), .. }]) if tree.is("PART") => {
                Meaning::Part(self.value(whole)?, *index as u8)
            }
            ("pc", []) => Meaning::Pc,
            ("pc_and_mode", []) => Meaning::PcAndMode,
            ("next_pc", []) => Meaning::NextPc,
            ("here", []) => Meaning::Here,
            ("access_size", []) => Meaning::AccessSize,
            ("undefined", []) => Meaning::Undefined,
            ("unchanged", []) => Meaning::Unchanged,
            ("get_byte", []) => Meaning::GetByte,
            ("encoding_of", [register]) => Meaning::EncodingOf(self.value(register)?),
            ("member", [class, number]) if let Some(class) = class.def("RegisterClass") => {
                let class = d.class_id(class);
                let is_named =
                    |reg: &&Reg| number.head == Head::Int(d.registers[reg.index()].encoding.into());
                match d.classes[class.index()].members.iter().find(is_named) {
                    // As a register of its own, it counts among the `Defs` and `Uses`.
                    Some(&reg) if d.registers[reg.index()].whole == reg => Meaning::Register(reg),
                    _ => Meaning::Member(class, self.value(number)?),
                }
            }
            ("with_size", [bytes, value]) => {
                Meaning::WithSize { bytes: self.value(bytes)?, value: self.value(value)? }
            }
            ("sized", [bits, value]) => {
                Meaning::Sized { bits: self.value(bits)?, value: self.value(value)? }
            }
            ("slice", [value, lowest, bits]) => Meaning::Slice {
                value: self.value(value)?,
                lowest: self.value(lowest)?,
                bits: self.value(bits)?,
            },
            ("concat", [higher @ .., lowest]) => {
                let mut low = self.value(lowest)?;
                for high in higher.iter().rev() {
                    let high = self.value(high)?;
                    low = self.add(Meaning::Concat { high, low })?;
                }
                return Ok(low);
            }
            ("lanes", [count, bits, _, lane]) => Meaning::Lanes {
                count: self.value(count)?,
                bits: self.value(bits)?,
                counter: self.variables,
                lane: self.scoped(&tree.children[2..3], |this| this.value(lane))?,
            },
            ("of", [operand, Tree { name: Some(name), .. }]) => self.of(operand, name)?,
            _ => return Err(self.owner.error(format!("`{tree}` is not a value or a place"))),
        };
        self.add(meaning)
    }

    pub(super) fn named(&self, leaf: &Tree, name: &str) -> Checked<MeaningId> {
        if let Some(index) = self.operand(leaf) {
            return self.add(Meaning::Operand(index));
        }
        let local = self.locals.iter().find(|local| local.0 == name);
        local.map(|local| local.1).ok_or_else(|| {
            let operands = self.operands.iter().map(|spec| spec.name);
            let known = operands.chain(self.locals.iter().map(|local| local.0));
            self.owner
                .error(format!("`${name}` is used, but nothing binds it"))
                .suggest(name, known)
        })
    }

    pub(super) fn operation(&mut self, tree: &Tree<'a>, node: Def) -> Checked<MeaningId> {
        let op = operation(node)?;
        let is_load = op.shape() == Shape::Load;
        if !is_load && op != Op::InSpace && op.apply(32, 32, [0; 3]).is_none() {
            return Err(self.owner.error(format!("`{tree}` is not a value or a place")));
        }
        tree.expect_children(self.owner, op.shape().arity())?;
        let mut operands = [self.value(&tree.children[0])?; 3];
        for (operand, child) in operands.iter_mut().zip(&tree.children).skip(1) {
            *operand = self.value(child)?;
        }
        if !is_load {
            return self.add(Meaning::Apply(op, operands));
        }
        let whole = self.add(Meaning::Load(operands[0]))?;
        let loaded = self.as_in_memory(node, whole)?;
        let extension = match op {
            _ if loaded == whole => return Ok(whole),
            Op::ZExtLoad => Op::ZExt,
            Op::SExtLoad => Op::SExt,
            _ => Op::AnyExt,
        };
        self.add(Meaning::Apply(extension, [loaded; 3]))
    }

    /// `value` with the width that the load or store `node` has in memory, if it says.
    fn as_in_memory(&self, node: Def, value: MeaningId) -> Checked<MeaningId> {
        match node.get::<Option<Def>>("MemoryType")? {
            Some(ty) => self.sized(value_type(ty)?.bits(), value),
            None => Ok(value),
        }
    }

    pub(super) fn sized(&self, bits: u32, value: MeaningId) -> Checked<MeaningId> {
        self.add(Meaning::Sized { bits: self.add(Meaning::Number(bits.into()))?, value })
    }

    pub(super) fn operand(&self, leaf: &Tree) -> Option<u8> {
        let name = leaf.name.filter(|_| leaf.children.is_empty())?;
        self.operands.iter().position(|spec| spec.name == name).map(|index| index as u8)
    }

    pub(super) fn first_class(&self) -> Option<RegisterClass> {
        Some(
            self.description.classes
                [self.description.kind(self.operands.first()?.ty).class()?.index()],
        )
    }

    pub(super) fn kind(&self, operand: u8) -> OperandKind {
        self.description.kind(self.operands[usize::from(operand)].ty)
    }

    pub(super) fn operand_of_kind(&self, leaf: &Tree, class: &str) -> Checked<u8> {
        let found = self.operand(leaf).filter(|&index| match self.kind(index) {
            OperandKind::RegisterList(_) => class == "RegisterList",
            OperandKind::Choice { .. } => class == "OneOf",
            _ => false,
        });
        found.ok_or_else(|| {
            self.owner.error(format!("`{leaf}` must be an operand that is a `{class}`"))
        })
    }

    pub(super) fn name(&self, name: &str) -> u16 {
        let names = &mut self.description.meanings.borrow_mut().names;
        names.get_index_of(name).unwrap_or_else(|| names.insert_full(keep_str(name)).0) as u16
    }

    pub(super) fn add(&self, meaning: Meaning) -> Checked<MeaningId> {
        let (index, _) = self.description.meanings.borrow_mut().parts.insert_full(meaning);
        u16::try_from(index).map(MeaningId).map_err(|_| {
            self.owner.error(format!("all semantics may have at most {} different parts", u16::MAX))
        })
    }
}
