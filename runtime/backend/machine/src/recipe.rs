//! Makes instructions on physical registers from the description's recipes and peepholes.

use smallvec::{SmallVec, smallvec};
use tdc_tables::{
    Emit, Expr, InstructionId, Job, Kind, Op, OperandKind, OperandSpec, Purpose, Recipe, Reg,
    RegisterList, Role,
};

use crate::{Function, Inst, Opcode, Operand};
use tdc_cpu::Cpu;

/// What a name stands for: one operand, an alternative with its operands, or registers for a list.
pub type Binding = SmallVec<[Operand; 3]>;

#[inline]
pub fn register(reg: Reg) -> Binding {
    smallvec![Operand::physical(reg, Role::Use)]
}

pub fn number(value: i64) -> Binding {
    smallvec![Operand::Imm(value)]
}

pub fn evaluate(cpu: &Cpu, expr: &Expr, bindings: &[impl AsRef<[Operand]>]) -> Option<i64> {
    expr.evaluate(&|slot| match *bindings[usize::from(slot)].as_ref() {
        [Operand::Imm(value)] => Some(value),
        [Operand::Registers(set)] => Some(set as i64),
        [Operand::Reg(register)] => register.phys().map(|reg| cpu.tables[reg].encoding.into()),
        _ => None,
    })
}

impl Function {
    /// Appends the first recipe for `job` that fits, and says whether there was one.
    pub fn follow_recipe(
        &mut self,
        cpu: &Cpu,
        job: Job,
        bindings: &[Binding],
        out: &mut Vec<Inst>,
    ) -> bool {
        let is_for = |recipe: &&Recipe| {
            recipe.only.is_none_or(|reg| bindings.first() == Some(&register(reg)))
        };
        if cpu
            .recipes(job)
            .filter(is_for)
            .any(|recipe| self.instantiate(cpu, &recipe.emits, bindings, out))
        {
            return true;
        }
        // An addition in place serves for any source, once that has been copied.
        let (Job::AddOffset, [to, from, offset]) = (job, bindings) else { return false };
        let length = out.len();
        let is_done = to != from
            && self.follow_recipe(cpu, Job::Copy, &bindings[..2], out)
            && (*offset == number(0)
                || self.follow_recipe(cpu, job, &[to.clone(), to.clone(), offset.clone()], out));
        if !is_done {
            out.truncate(length);
        }
        is_done
    }

    /// Appends the instructions of `emits`, or nothing unless all their operands fit.
    pub fn instantiate(
        &mut self,
        cpu: &Cpu,
        emits: &Emit,
        bindings: &[Binding],
        out: &mut Vec<Inst>,
    ) -> bool {
        let mut draft = Draft::new(cpu);
        draft.write(emits, bindings).map(|()| out.extend(draft.commit(self))).is_some()
    }
}

/// Instructions that no function has yet, since most attempts come to nothing.
pub struct Draft<'a> {
    cpu: &'a Cpu,
    /// Each instruction, and where its operands start.
    steps: SmallVec<[(InstructionId, usize); 4]>,
    operands: SmallVec<[Operand; 16]>,
    /// The members of the current instruction's lists, which follow its other operands.
    members: Vec<Reg>,
}

impl<'a> Draft<'a> {
    pub fn new(cpu: &'a Cpu) -> Draft<'a> {
        Draft { cpu, steps: SmallVec::new(), operands: SmallVec::new(), members: Vec::new() }
    }

    /// `None` unless every operand fits.
    pub fn write(&mut self, emits: &Emit, bindings: &[impl AsRef<[Operand]>]) -> Option<()> {
        let steps =
            if let Emit::Sequence(steps) = emits { steps } else { std::slice::from_ref(emits) };
        for step in steps {
            let Emit::Instruction(id, arguments) = *step else { return None };
            self.steps.push((id, self.operands.len()));
            self.add_all(arguments, self.cpu.tables[id].form.operands, bindings)?;
            self.check_ties()?;
            let role = if self.cpu.tables[id].may_load { Role::Def } else { Role::Use };
            for reg in std::mem::take(&mut self.members) {
                self.operands.push(Operand::implicit(reg, role));
            }
        }
        Some(())
    }

    /// `None` unless each tied operand of the last instruction is in its result's register.
    fn check_ties(&self) -> Option<()> {
        let own = &self.operands[self.steps.last()?.1..];
        for register in own.iter().filter_map(|operand| operand.register()) {
            if let Role::Tied(result) = register.role
                && own[usize::from(result)].register()?.phys() != register.phys()
            {
                return None;
            }
        }
        Some(())
    }

    /// Gives the last instruction those of `more` that it does not list. What an earlier one writes
    /// is that one's result, and would seem dead if the last claimed it too.
    pub fn pass_on<'m>(&mut self, more: impl Iterator<Item = &'m Operand>) {
        let Some(&(last, start)) = self.steps.last() else { return };
        let own = start..self.operands.len();
        let is_call = self.cpu.tables[last].kind == Kind::Call;
        let written =
            |operand: &Operand| operand.register().filter(|own| own.role.writes())?.phys();
        for operand in more {
            let is_earlier = written(operand).is_some_and(|reg| {
                self.operands[..start].iter().any(|earlier| written(earlier) == Some(reg))
            });
            let is_repeated = self.operands[own.clone()].contains(operand)
                && !matches!(operand, Operand::Lowers(_));
            if !is_repeated && (is_call || !is_earlier) {
                self.operands.push(*operand);
            }
        }
    }

    pub fn commit(&self, function: &mut Function) -> impl Iterator<Item = Inst> {
        self.steps.iter().enumerate().map(|(index, &(id, start))| {
            let end = self.steps.get(index + 1).map_or(self.operands.len(), |next| next.1);
            function.inst(Opcode::Real(id), &self.operands[start..end])
        })
    }

    fn add_all(
        &mut self,
        arguments: &[Emit],
        specs: &[OperandSpec],
        bindings: &[impl AsRef<[Operand]>],
    ) -> Option<()> {
        arguments.iter().zip(specs).try_for_each(|(argument, spec)| match *argument {
            Emit::Alternative(id, arguments) => {
                self.operands.push(Operand::Alternative(id));
                self.add_all(arguments, self.cpu.tables[id].form.operands, bindings)
            }
            Emit::Slot(slot) => self.add(bindings[usize::from(slot)].as_ref(), spec),
            Emit::Part(index, &Emit::Slot(slot)) => {
                let whole = bindings[usize::from(slot)].as_ref().first()?.register()?.phys()?;
                let part = *self.cpu.tables[whole].parts.get(usize::from(index))?;
                self.add(&[Operand::physical(part, Role::Use)], spec)
            }
            Emit::Register(reg) => self.add(&[Operand::physical(reg, Role::Use)], spec),
            Emit::Value(Expr::Apply(Op::Add, &[Expr::Slot(slot), Expr::Constant(more)]))
                if let [Operand::Symbol(symbol, offset)] =
                    *bindings[usize::from(slot)].as_ref() =>
            {
                let offset = offset.checked_add(more.try_into().ok()?)?;
                self.add(&[Operand::Symbol(symbol, offset)], spec)
            }
            Emit::Value(expr) => {
                self.add(&[Operand::Imm(evaluate(self.cpu, &expr, bindings)?)], spec)
            }
            _ => None,
        })
    }

    fn add(&mut self, given: &[Operand], spec: &OperandSpec) -> Option<()> {
        let cpu = self.cpu;
        match (cpu.tables[spec.ty].kind, *given.first()?) {
            (OperandKind::RegisterList(list), _) => return self.add_list(given, list),
            (_, Operand::Reg(_)) if given.len() > 1 => return None,
            (kind, first) if !fits(cpu, kind, first) => return None,
            (_, Operand::Reg(register)) => {
                self.operands.push(Operand::physical(register.phys()?, spec.role))
            }
            _ => given.iter().for_each(|&operand| self.operands.push(operand)),
        }
        Some(())
    }

    #[cold]
    fn add_list(&mut self, given: &[Operand], list: RegisterList) -> Option<()> {
        let tables = self.cpu.tables;
        let set = match given[0] {
            Operand::Registers(set) => set,
            Operand::Imm(set) => set as u64,
            _ => given.iter().try_fold(0, |set, operand| {
                let member = self.cpu.view(list.class, operand.register()?.phys()?)?;
                // A list is in the order of its encodings, which must be the order that was asked
                // for.
                Some(1 << tables[member].encoding).filter(|&bit| bit > set).map(|bit| set | bit)
            })?,
        };
        list.encode(tables, set)?;
        self.members.extend(list.members(tables, set).map(|reg| tables[reg].storage));
        self.operands.push(Operand::Registers(set));
        Some(())
    }
}

/// Whether `operand` can stand for one of this kind. A virtual register is judged elsewhere.
pub fn fits(cpu: &Cpu, kind: OperandKind, operand: Operand) -> bool {
    match (kind, operand) {
        (OperandKind::Register(class), Operand::Reg(register)) => {
            register.phys().is_none_or(|reg| cpu.view(class, reg).is_some())
        }
        (OperandKind::Immediate(range) | OperandKind::Target(range), Operand::Imm(value)) => {
            range.fits(value)
        }
        (OperandKind::Choice { alternatives, .. }, Operand::Alternative(id)) => {
            alternatives.contains(&id)
        }
        (OperandKind::RegisterList(list), Operand::Registers(set)) => {
            list.encode(cpu.tables, set).is_some()
        }
        (OperandKind::Register(_), Operand::Slot(_))
        | (OperandKind::Choice { purpose: Purpose::Literal(_), .. }, Operand::Block(_))
        | (OperandKind::Symbol { .. }, Operand::Symbol(..) | Operand::Block(_))
        | (OperandKind::Target(_), Operand::Taken | Operand::Block(_)) => true,
        _ => false,
    }
}
