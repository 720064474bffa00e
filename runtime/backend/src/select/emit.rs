//! Turns a match into instructions.

use tdc_ir::{Data, Node, NodeId, Nodes};
use tdc_tables::*;

use super::Selector;
use tdc_cpu::failure::{Cause, Result};
use tdc_cpu::matcher::{ACCESS_CELLS, Capture, Found, Matcher, Scratch, constant_register};
use tdc_machine::{Memory, Opcode, Operand, RegOperand};

/// Constants are built from simpler constants, in a few steps at most.
const MAX_NESTING: usize = 64;
/// How far before a node its instruction looks for another whose value it has too.
const NEARBY: usize = 32;

/// One match that is being emitted.
#[derive(Clone, Copy)]
struct Context {
    /// Where the captures of the innermost pattern start.
    base: usize,
    memory: Option<Memory>,
}

impl Selector<'_> {
    /// Emits the instructions for `node`, and gives the register with its value, if it has one.
    pub(super) fn compute(
        &mut self,
        node: NodeId,
        wanted: Option<PoolId>,
    ) -> Result<Option<RegOperand>> {
        let found = self.best(node, wanted);
        if let Some(trace) = &mut self.trace {
            let mut apart = Scratch::default();
            trace.push(
                Matcher::new(self.cpu, self.dag, &self.facts, &mut apart, node)
                    .explain(node, found, wanted),
            );
        }
        let Some(found) = found.filter(|_| self.nesting < MAX_NESTING) else {
            let node = &self.dag[node];
            let types: Vec<_> =
                node.args().iter().map(|&operand| self.dag[operand].ty.to_string()).collect();
            let from = node.args().first().map_or(node.ty, |&operand| self.dag[operand].ty);
            let signature = Signature { op: node.op, ty: node.ty, from };
            let cause =
                if node.op == Op::Const { Cause::Constant } else { Cause::Operation(signature) };
            let (ty, name) = (node.ty, node.op.name());
            return Err(
                cause.says(format!("no pattern matches `{ty} = {name}({})`", types.join(", ")))
            );
        };
        self.dag.nodes.extend(self.scratch.pending.drain(..));
        let pattern = &self.cpu.tables[found.pattern];
        self.nesting += 1;
        let outer = std::mem::replace(&mut self.is_making_constant, self.dag[node].floating);
        let mut accesses = Nodes::new();
        self.add_accesses(found, &mut accesses);
        let is_folded = |own: &NodeId| *own != node && self.dag[*own].has_effect();
        self.folded = accesses.iter().copied().find(is_folded).or(self.folded);
        let hidden = (self.dag.op(node) == Op::Described).then(Memory::of_intrinsic);
        let known = accesses.iter().filter_map(|&own| Memory::of(self.dag, own));
        let memory = known.chain(hidden).reduce(Memory::join);
        let result = self.value(&pattern.emits, Context { base: found.base, memory }, false);
        (self.nesting, self.is_making_constant) = (self.nesting - 1, outer);
        result
    }

    /// Emits the instruction that lowering has chosen for a shuffle.
    pub(super) fn permute(&mut self, node: NodeId) -> Result<Option<RegOperand>> {
        let base = self.scratch.captures.len();
        self.scratch
            .captures
            .extend(self.dag.operands(node).iter().map(|&own| Capture::Value(own)));
        let emits = &self.cpu.tables.permutations[self.dag[node].index()].emits;
        self.value(emits, Context { base, memory: None }, false)
    }

    /// Emits the shortest jump through a table that follows it. It is made longer if need be.
    pub(super) fn table_jump(&mut self, index: NodeId) -> Result<()> {
        let tables = self.cpu.tables;
        let &id = self.cpu.table_jumps.first().ok_or("no instruction has its table after it")?;
        let argument = |spec: &OperandSpec| {
            tables[spec.ty].kind.default().map_or(Emit::Slot(0), |own| Emit::Alternative(own, &[]))
        };
        let arguments = Vec::from_iter(tables[id].form.operands.iter().map(argument));
        let context = Context { base: self.scratch.captures.len(), memory: None };
        self.scratch.captures.push(Capture::Value(index));
        self.instruction(id, &arguments, context)?;
        self.release(0);
        Ok(())
    }

    fn best(&mut self, node: NodeId, wanted: Option<PoolId>) -> Option<Found> {
        let mut matcher = Matcher::new(self.cpu, self.dag, &self.facts, &mut self.scratch, node);
        match self.leaves[node] {
            Some((pattern, earlier)) if earlier == wanted => matcher.reselect(pattern, wanted),
            _ if !self.dag[node].args().is_empty() => matcher.select(wanted),
            _ => matcher
                .select(wanted)
                .inspect(|own| self.leaves[node] = Some((own.pattern, wanted))),
        }
    }

    /// Every load and store in a match.
    fn add_accesses(&self, found: Found, out: &mut Nodes) {
        let slots = usize::from(self.cpu.tables[found.pattern].slots);
        for (index, cell) in
            self.scratch.captures[found.base..][..slots + ACCESS_CELLS].iter().enumerate()
        {
            match *cell {
                Capture::Choice(_, inner) => self.add_accesses(inner, out),
                Capture::Value(node) if index >= slots => out.push(node),
                _ => {}
            }
        }
    }

    fn slot(&self, context: Context, slot: u8) -> Capture {
        self.scratch.captures[context.base + usize::from(slot)]
    }

    fn evaluate(&self, expr: &Expr, context: Context) -> Result<i64> {
        let value = expr.evaluate(&|slot| self.slot(context, slot).number(|node| &self.dag[node]));
        value.ok_or_else(|| "a pattern does arithmetic on something that is not a constant".into())
    }

    /// With `hold`, the instruction waits for the rest of its sequence.
    fn value(&mut self, emit: &Emit, context: Context, hold: bool) -> Result<Option<RegOperand>> {
        let first_held = self.held.len();
        let result = match *emit {
            Emit::Instruction(id, arguments) => self.instruction(id, arguments, context)?,
            Emit::Sequence(steps) => {
                steps.iter().try_fold(None, |_, step| self.value(step, context, true))?
            }
            Emit::Let(slot, step) => {
                let result = self.value(step, context, true)?;
                self.scratch.captures[context.base + usize::from(slot)] =
                    result.map_or(Capture::Empty, |_| Capture::Made(self.made.len()));
                self.made.extend(result);
                result
            }
            Emit::Part(index, &Emit::Slot(slot))
                if let Capture::Value(node) = self.slot(context, slot)
                    && self.dag[node].floating =>
            {
                let known = self.constants.iter().find(|own| own.0 == node).map(|own| own.1);
                let whole = known.map_or_else(|| self.materialise(node, None), Ok)?;
                self.constants.push((node, whole));
                Some(self.part(RegOperand::read(whole), index)?)
            }
            Emit::Part(index, whole) => {
                let whole = self.value(whole, context, false)?.filter(|whole| whole.part.is_none());
                let whole =
                    whole.ok_or("a pattern takes a part of something that is no register")?;
                Some(self.part(whole, index)?)
            }
            Emit::Into(reg, step) => {
                self.value(step, context, true)?;
                let inst = self.held.last().expect("the step is held");
                self.function.operands_mut(inst)[0] = Operand::physical(reg, Role::Def);
                Some(RegOperand::fixed(reg))
            }
            Emit::Otherwise(step, old) => Some(self.otherwise(step, old, context)?),
            Emit::Provide(op, slots, step) => {
                self.value(step, context, true)?;
                let operands = slots.iter().filter_map(|&slot| self.slot(context, slot).node());
                self.provide(op, &operands.map(|node| self.dag.value_of(node)).collect())
            }
            Emit::Slot(slot) => match self.slot(context, slot) {
                Capture::Made(step) => Some(self.made[step]),
                Capture::Choice(_, found) => {
                    let context = Context { base: found.base, ..context };
                    for step in self.cpu.tables[found.pattern].emits.earlier_steps() {
                        self.value(step, context, true)?;
                    }
                    None
                }
                Capture::Value(node) if self.dag[node].floating => {
                    Some(RegOperand::read(self.materialise(node, None)?))
                }
                Capture::Value(node) => Some(RegOperand::read(self.register(node)?)),
                _ => None,
            },
            _ => None,
        };
        if !hold {
            self.release(first_held);
        }
        Ok(result)
    }

    /// Keeps `whole` to the registers that have such a part.
    fn part(&mut self, whole: RegOperand, index: u8) -> Result<RegOperand> {
        let (cpu, lacking) =
            (self.cpu, || format!("a pattern takes part {index} of a register that has none"));
        let part = |reg: Reg| cpu.tables[reg].parts.get(usize::from(index)).copied();
        let Some(virt) = whole.virt() else {
            return Ok(RegOperand::fixed(whole.phys().and_then(part).ok_or_else(lacking)?));
        };
        let has_part =
            |pool: &PoolId| cpu.tables[*pool].order.iter().all(|&reg| part(reg).is_some());
        let own = self.function.pools[virt];
        if !has_part(&own) {
            let within = cpu.tables[own].meets.iter().flatten().copied().filter(has_part);
            self.function.pools[virt] =
                within.max_by_key(|&pool| cpu.tables[pool].order.len()).ok_or_else(lacking)?;
        }
        Ok(whole.part(index))
    }

    /// Emits an instruction that may not run, with its result tied to `old`.
    fn otherwise(&mut self, step: &Emit, old: &Emit, context: Context) -> Result<RegOperand> {
        let Emit::Instruction(id, _) = *step else { unreachable!("the generator checks this") };
        let spec = OperandSpec { role: Role::Tied(0), ..self.cpu.tables[id].form.operands[0] };
        self.argument(old, &spec, context, false)?;
        let old = self.operands.pop().and_then(Operand::register).expect("a result is a register");
        let result = self.value(step, context, true)?.expect("the generator checks this");
        let inst = self.held.last_mut().expect("the step is held");
        self.function.add_operands(inst, [Operand::Reg(old.implicit())]);
        Ok(result)
    }

    /// Gives the later users of a nearby `op` the last result of the instruction that was just
    /// made. If the node has earlier users too, they ask for it afresh. Returns the instruction's
    /// first result.
    fn provide(&mut self, op: Op, operands: &Nodes) -> Option<RegOperand> {
        let inst = *self.held.last()?;
        let mut nearby =
            self.earlier.clone().rev().take(NEARBY).map(|index| NodeId::from_u32(index as u32));
        let twin = nearby.find(|&node| {
            if self.dag.op(node) != op || self.registers[node].is_none() {
                return false;
            }
            let own = self.dag.operands(node).iter().map(|&operand| self.dag.value_of(operand));
            let operands = operands.iter().copied();
            own.clone().eq(operands.clone()) || op.swapped() == Some(op) && own.rev().eq(operands)
        });
        let last = self.cpu.tables[inst.real()?].form.results() - 1;
        let made = self.function.registers(&inst).nth(last)?.virt()?;
        if let Some((twin, own)) = twin.and_then(|twin| Some((twin, self.registers[twin]?)))
            && self.function.constrain(self.cpu, own, self.function.pools[made])
        {
            self.registers[twin] = None;
            self.function.registers_mut(&inst).nth(last)?.rename(own);
        }
        self.function.registers(&inst).next()?.virt().map(RegOperand::read)
    }

    /// Moves the held instructions from `first` on to the output, as a group that nothing may
    /// enter.
    fn release(&mut self, first: usize) {
        let group = &self.held[first..];
        if group.iter().any(|inst| {
            self.function.inner_distance(self.cpu, inst).is_some_and(|distance| distance <= 0)
        }) {
            // The group is a loop, so all its registers must keep their values to the end.
            let registers = group
                .iter()
                .flat_map(|inst| self.function.registers(inst))
                .filter_map(RegOperand::virt);
            let keep =
                self.function.inst(Opcode::Keep, &registers.map(Operand::read).collect::<Vec<_>>());
            self.held.push(keep);
        }
        for (index, mut inst) in self.held.drain(first..).enumerate() {
            inst.is_glued = index > 0;
            self.out.push(inst);
        }
    }

    fn instruction(
        &mut self,
        id: InstructionId,
        arguments: &[Emit],
        context: Context,
    ) -> Result<Option<RegOperand>> {
        let (info, first) = (&self.cpu.tables[id], self.operands.len());
        let (results, specs) = info.form.operands.split_at(info.form.results());
        for spec in results {
            let pool = self.pool(spec)?;
            self.operands
                .push(Operand::Reg(RegOperand::new(self.function.pools.push(pool), spec.role)));
        }
        specs
            .iter()
            .zip(arguments)
            .try_for_each(|(spec, argument)| self.argument(argument, spec, context, false))?;
        if info.form.operands.iter().any(|spec| spec.follows) {
            self.place_runs(&info.form, first)?;
        }
        let mut inst = self.function.inst(Opcode::Real(id), &self.operands[first..]);
        // Registers that hold no values are few, and costly to spill.
        inst.stays_near_use = results
            .iter()
            .filter_map(|spec| self.cpu.tables[spec.ty].kind.class())
            .any(|class| self.cpu.tables[class].types == TypeSet::NONE);
        if let Some(memory) = context.memory {
            let (loads, stores) = (memory.loads && info.may_load, memory.stores && info.may_store);
            inst.memory = (loads || stores)
                .then(|| self.function.accesses.push(Memory { loads, stores, ..memory }))
                .into();
        }
        let result = self.function.registers(&inst).next().filter(|_| !results.is_empty());
        self.operands.truncate(first);
        self.held.push(inst);
        Ok(result.map(RegOperand::as_source))
    }

    #[inline]
    pub(super) fn pool(&self, spec: &OperandSpec) -> Result<PoolId> {
        let OperandKind::Register(class) = self.cpu.tables[spec.ty].kind else {
            unreachable!("the generator checks this")
        };
        self.cpu.tables[class].pool.ok_or_else(|| {
            format!("every register of `{}` is reserved", self.cpu.tables[class].name).into()
        })
    }

    /// Pushes the operands that `emit` gives for `spec`. With `is_base`, a frame object can be one.
    fn argument(
        &mut self,
        emit: &Emit,
        spec: &OperandSpec,
        context: Context,
        is_base: bool,
    ) -> Result<()> {
        let capture =
            if let Emit::Slot(slot) = *emit { self.slot(context, slot) } else { Capture::Empty };
        let operand = match (self.cpu.tables[spec.ty].kind, *emit, capture) {
            (_, Emit::Opposite(slot), _) => {
                let first = self.operands.len();
                self.argument(&Emit::Slot(slot), spec, context, false)?;
                if let Operand::Alternative(id) = &mut self.operands[first] {
                    *id = self.cpu.tables[*id].opposite.expect("the generator checks this");
                }
                return Ok(());
            }
            (_, _, Capture::Choice(_, found)) => {
                return self.argument(
                    &self.cpu.tables[found.pattern].emits,
                    spec,
                    Context { base: found.base, ..context },
                    false,
                );
            }
            (OperandKind::Choice { .. }, Emit::Sequence([steps @ .., last]), _) => {
                steps.iter().try_for_each(|step| self.value(step, context, true).map(drop))?;
                return self.argument(last, spec, context, false);
            }
            (_, Emit::Alternative(id, arguments), _) => {
                let alternative = &self.cpu.tables[id];
                self.operands.push(Operand::Alternative(id));
                let mut pairs = alternative.form.operands.iter().zip(arguments);
                return pairs.try_for_each(|(spec, argument)| {
                    self.argument(argument, spec, context, alternative.displaces)
                });
            }
            (_, _, Capture::Frame(slot)) if is_base => Operand::Slot(slot),
            (OperandKind::Register(class), ..) => Operand::Reg(
                self.register_argument(emit, capture, class, spec, context)?.with_role(spec.role),
            ),
            (_, Emit::OffsetTable, _) => Operand::Symbol(tdc_ir::Symbol::OffsetTable, 0),
            (_, _, Capture::Target) => Operand::Taken,
            (OperandKind::Symbol { .. }, _, Capture::Value(node))
                if let Data::Symbol { symbol, offset, .. } = self.dag[node].data =>
            {
                Operand::Symbol(symbol, offset)
            }
            (_, Emit::Value(expr), _) => Operand::Imm(self.evaluate(&expr, context)?),
            (OperandKind::Immediate(_), Emit::Slot(slot), _) => {
                Operand::Imm(self.evaluate(&Expr::Slot(slot), context)?)
            }
            _ => {
                return Err(format!(
                    "a pattern gives `${}` a value that does not fit it",
                    spec.name
                )
                .into());
            }
        };
        self.operands.push(operand);
        Ok(())
    }

    fn register_argument(
        &mut self,
        emit: &Emit,
        capture: Capture,
        class: ClassId,
        spec: &OperandSpec,
        context: Context,
    ) -> Result<RegOperand> {
        let default_type = self.cpu.tables[class].types.iter().next().unwrap_or(self.cpu.word);
        let node = match (*emit, capture) {
            (Emit::Register(reg), _) => return self.within(RegOperand::fixed(reg), class, spec),
            (Emit::Undefined, _) => {
                self.dag.nodes.push(Node::new(Op::Undef, default_type, &[], Data::None))
            }
            (_, Capture::Value(node)) => self.source(node),
            (_, Capture::Number(_, value)) => self.dag.push_constant(default_type, value),
            (_, Capture::Frame(slot)) => {
                self.dag.nodes.push(Node::new(Op::Frame, default_type, &[], Data::Slot(slot, 0)))
            }
            (Emit::Value(expr), _) => {
                let ty =
                    if let Expr::Typed(TypeRef::Fixed(ty), _) = expr { ty } else { default_type };
                let value = self.evaluate(&expr, context)?;
                self.dag.push_constant(ty, value)
            }
            _ => {
                let result = self.value(emit, context, false)?;
                return self.within(
                    result.ok_or("a pattern uses an instruction without a result as an operand")?,
                    class,
                    spec,
                );
            }
        };
        if let Some(reg) =
            self.dag.constant(node).and_then(|value| constant_register(self.cpu, class, value))
        {
            return self.within(RegOperand::fixed(reg), class, spec);
        } else if let Some((whole, index)) = self.half_of(node) {
            let half = RegOperand::read(self.register(whole)?).part(index);
            return self.within(half, class, spec);
        } else if self.dag[node].floating {
            let pool = Some(self.pool(spec)?);
            // The steps that make one constant move together.
            let register = if spec.role == Role::Use || self.is_making_constant {
                self.materialise(node, pool)?
            } else {
                self.copy_source(node, pool)?
            };
            return self.within(RegOperand::read(register), class, spec);
        }
        let register = self.register(node)?;
        let operand = self.within(RegOperand::read(register), class, spec);
        self.facts.wanted[node] = Some(self.function.pools[register]);
        operand
    }

    /// The vector of which `node` is a half, and which, if that half is a register of its own.
    fn half_of(&self, node: NodeId) -> Option<(NodeId, u8)> {
        let index = [Op::LowLanes, Op::HighLanes].iter().position(|&op| op == self.dag.op(node))?;
        let (whole, cpu) = (self.dag.operands(node)[0], self.cpu);
        let wholes = cpu.tables[cpu.home(self.dag.ty(whole))?].order;
        let are_pairs = wholes.iter().all(|&reg| cpu.tables[reg].parts.len() == 2);
        (are_pairs && !self.dag[self.source(whole)].floating).then_some((whole, index as u8))
    }

    /// `register` if it can be in `class`, and otherwise a copy that is.
    fn within(
        &mut self,
        register: RegOperand,
        class: ClassId,
        spec: &OperandSpec,
    ) -> Result<RegOperand> {
        let suits = match (register.virt(), register.phys()) {
            (Some(virt), _) if let Some(index) = register.part => {
                let mut wholes = self.cpu.tables[self.function.pools[virt]].order.iter();
                wholes.all(|&whole| {
                    self.cpu.view(class, self.cpu.tables[whole].parts[usize::from(index)]).is_some()
                })
            }
            (Some(virt), _) => self.function.constrain(self.cpu, virt, self.pool(spec)?),
            (_, reg) => {
                reg.is_some_and(|reg| self.cpu.view(class, reg).is_some()) && spec.role == Role::Use
            }
        };
        if suits {
            return Ok(register);
        }
        let copy = self.function.pools.push(self.pool(spec)?);
        self.pseudo(Opcode::Copy, &[Operand::def(copy), Operand::Reg(register)]);
        Ok(RegOperand::read(copy))
    }
}
