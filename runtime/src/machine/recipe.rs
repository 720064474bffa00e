//! Makes instructions on physical registers from the description's recipes and peepholes.

use smallvec::SmallVec;
use tdc_tables::{Emit, Expr, Job, OperandKind, OperandSpec, Purpose, Reg, Role};

use super::{Function, Inst, Opcode, Operand};
use crate::cpu::Cpu;

/// What a name stands for: one operand, an alternative with its operands, or registers for a list.
pub(crate) type Binding = SmallVec<[Operand; 3]>;

pub(crate) fn register(reg: Reg) -> Binding {
    [Operand::physical(reg, Role::Use)].into_iter().collect()
}

pub(crate) fn number(value: i64) -> Binding {
    [Operand::Imm(value)].into_iter().collect()
}

pub(super) fn evaluate(cpu: &Cpu, expr: &Expr, bindings: &[impl AsRef<[Operand]>]) -> Option<i64> {
    expr.evaluate(&|slot| match *bindings[usize::from(slot)].as_ref() {
        [Operand::Imm(value)] => Some(value),
        [Operand::Registers(set)] => Some(set as i64),
        [Operand::Reg(register)] => register.phys().map(|reg| cpu.tables[reg].encoding.into()),
        _ => None,
    })
}

impl Function {
    /// Appends the first recipe for `job` that fits, and says whether there was one.
    pub(crate) fn follow_recipe(
        &mut self,
        cpu: &Cpu,
        job: Job,
        bindings: &[Binding],
        out: &mut Vec<Inst>,
    ) -> bool {
        cpu.recipes(job).any(|recipe| self.instantiate(cpu, &recipe.emits, bindings, out))
    }

    /// Appends the instructions of `emits`, or nothing unless all their operands fit.
    pub(super) fn instantiate(
        &mut self,
        cpu: &Cpu,
        emits: &Emit,
        bindings: &[Binding],
        out: &mut Vec<Inst>,
    ) -> bool {
        let first = out.len();
        let steps =
            if let Emit::Sequence(steps) = emits { steps } else { std::slice::from_ref(emits) };
        let fits = steps.iter().all(|step| {
            let Emit::Instruction(id, arguments) = *step else { return false };
            let list_role = if cpu.tables[id].may_load { Role::Def } else { Role::Use };
            let mut operands = Operands {
                cpu,
                bindings,
                list_role,
                listed: SmallVec::new(),
                implicit: Vec::new(),
            };
            let fits = operands.add_all(arguments, cpu.tables[id].form.operands).is_some();
            if fits {
                operands.listed.extend(operands.implicit);
                out.push(self.inst(Opcode::Real(id), &operands.listed));
            }
            fits
        });
        if !fits {
            out.truncate(first);
        }
        fits
    }
}

struct Operands<'a> {
    cpu: &'a Cpu,
    bindings: &'a [Binding],
    list_role: Role,
    listed: SmallVec<[Operand; 8]>,
    implicit: Vec<Operand>,
}

impl Operands<'_> {
    fn add_all(&mut self, arguments: &[Emit], specs: &[OperandSpec]) -> Option<()> {
        arguments.iter().zip(specs).try_for_each(|(argument, spec)| match *argument {
            Emit::Alternative(id, arguments) => {
                self.listed.push(Operand::Alternative(id));
                self.add_all(arguments, self.cpu.tables[id].form.operands)
            }
            Emit::Slot(slot) => self.add(&self.bindings[usize::from(slot)], spec),
            Emit::Register(reg) => self.add(&register(reg), spec),
            Emit::Value(expr) => self.add(&number(evaluate(self.cpu, &expr, self.bindings)?), spec),
            _ => None,
        })
    }

    fn add(&mut self, given: &[Operand], spec: &OperandSpec) -> Option<()> {
        let cpu = self.cpu;
        match (cpu.tables[spec.ty].kind, *given.first()?) {
            (OperandKind::RegisterList(list), first) => {
                let set = match first {
                    Operand::Registers(set) => set,
                    Operand::Imm(set) => set as u64,
                    _ => given.iter().try_fold(0, |set, operand| {
                        let member = cpu.view(list.class, operand.register()?.phys()?)?;
                        // A list is in the order of its encodings, which must be the order that was
                        // asked for.
                        Some(1 << cpu.tables[member].encoding)
                            .filter(|&bit| bit > set)
                            .map(|bit| set | bit)
                    })?,
                };
                list.encode(cpu.tables, set)?;
                let members = list.members(cpu.tables, set).map(|reg| cpu.tables[reg].storage);
                self.implicit.extend(members.map(|reg| Operand::implicit(reg, self.list_role)));
                self.listed.push(Operand::Registers(set));
            }
            (_, Operand::Reg(_)) if given.len() > 1 => return None,
            (kind, first) if !fits(cpu, kind, first) => return None,
            (_, Operand::Reg(register)) => {
                self.listed.push(Operand::physical(register.phys()?, spec.role))
            }
            _ => self.listed.extend_from_slice(given),
        }
        Some(())
    }
}

/// Whether `operand` can stand for one of this kind. A virtual register is judged elsewhere.
pub(super) fn fits(cpu: &Cpu, kind: OperandKind, operand: Operand) -> bool {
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
        | (OperandKind::Symbol { .. }, Operand::Symbol(..))
        | (OperandKind::Target(_), Operand::Taken | Operand::Block(_)) => true,
        _ => false,
    }
}
