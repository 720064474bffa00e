//! What an instruction reads and writes.
//!
//! Every pass learns this from [`Function::effects`], so none can miss an implicit operand or a
//! clobber, or depend on the order in which operands are listed.

use tdc_ir::{AccessKind, Address, Alignment, Dag, NodeId};
use tdc_tables::{Form, Kind, Reg, Role, Shape};

use crate::{Function, Inst, Opcode, Operand, VReg};
use tdc_cpu::Cpu;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Resource {
    Virtual(VReg),
    /// Registers overlap when they have a unit in common.
    Unit(u16),
}

#[derive(Clone, Copy)]
pub struct Memory {
    pub loads: bool,
    pub stores: bool,
    pub kind: AccessKind,
    /// The least of any of its accesses.
    pub alignment: Alignment,
    /// The address and size, if there is only one.
    pub place: Option<(Address, u32)>,
}

impl Resource {
    pub fn is_flag(self, cpu: &Cpu) -> bool {
        matches!(self, Resource::Unit(unit) if cpu.is_flag(unit))
    }
}

impl Memory {
    pub fn of(dag: &Dag, id: NodeId) -> Option<Memory> {
        let (node, shape) = (&dag[id], dag[id].op.shape());
        let (access, address) = (node.access()?, node.args()[usize::from(shape == Shape::Store)]);
        let place = Some((dag.place(address, access), access.ty.bytes()));
        Some(Memory {
            loads: shape != Shape::Store,
            stores: shape != Shape::Load,
            kind: access.kind,
            alignment: access.alignment,
            place,
        })
    }

    /// Whatever its instructions may do, anywhere.
    pub fn of_intrinsic() -> Memory {
        Memory {
            loads: true,
            stores: true,
            kind: AccessKind::Volatile,
            alignment: Alignment::of(1),
            place: None,
        }
    }

    pub fn join(self, other: Memory) -> Memory {
        Memory {
            loads: self.loads || other.loads,
            stores: self.stores || other.stores,
            kind: self.kind.max(other.kind),
            alignment: self.alignment.min(other.alignment),
            place: self.place.filter(|_| self.place == other.place),
        }
    }

    /// Whether the two must stay in order.
    #[inline]
    pub fn conflicts(&self, other: &Memory) -> bool {
        match (self.kind.min(other.kind), self.kind.max(other.kind)) {
            (AccessKind::Invariant, _) => false,
            // Atomic accesses are volatile too, and order everything around them.
            (_, AccessKind::Volatile) => true,
            _ => {
                (self.stores || other.stores)
                    && self
                        .place
                        .zip(other.place)
                        .is_none_or(|(a, b)| a.0.may_overlap(a.1, b.0, b.1))
            }
        }
    }
}

impl Function {
    /// Visits everything that `inst` reads or writes: explicit, implicit or clobbered. A write to
    /// part of a register is described with a tied operand, so it is a read too.
    pub fn effects(&self, cpu: &Cpu, inst: &Inst, mut visit: impl FnMut(Resource, Role)) {
        for operand in self.operands(inst) {
            match *operand {
                Operand::Reg(register) => match (register.phys(), register.virt()) {
                    (Some(reg), _) => units(cpu, reg).for_each(|unit| visit(unit, register.role)),
                    (_, virt) => virt
                        .into_iter()
                        .for_each(|virt| visit(Resource::Virtual(virt), register.role)),
                },
                Operand::Clobbers(convention, mut spared) => {
                    for &unit in cpu.clobbers(convention) {
                        if spared & 1 == 0 {
                            visit(Resource::Unit(unit), Role::LateDef);
                        }
                        spared >>= 1;
                    }
                }
                Operand::Alternative(id) => unnamed(cpu, &cpu.tables[id].form, &mut visit),
                _ => {}
            }
        }
        if let Some(id) = inst.real() {
            unnamed(cpu, &cpu.tables[id].form, &mut visit);
        }
    }

    /// The forms of `inst` and of its alternatives.
    pub fn forms(&self, cpu: &Cpu, inst: &Inst) -> impl Iterator<Item = &'static Form> + use<'_> {
        let tables = cpu.tables;
        let alternatives = self.operands(inst).iter().filter_map(|operand| match *operand {
            Operand::Alternative(id) => Some(&tables[id].form),
            _ => None,
        });
        alternatives.chain(inst.real().map(|id| &tables[id].form))
    }

    #[inline]
    pub fn memory(&self, inst: &Inst) -> Option<&Memory> {
        inst.memory.map(|id| &self.accesses[id])
    }

    /// The same after allocation, when recipes have made instructions of whose accesses nothing is
    /// known.
    #[inline]
    pub fn possible_memory(&self, cpu: &Cpu, inst: &Inst) -> Option<Memory> {
        let info = &cpu.tables[inst.real()?];
        let unknown = Memory {
            loads: info.may_load,
            stores: info.may_store,
            kind: AccessKind::Plain,
            alignment: Alignment::of(1),
            place: None,
        };
        self.memory(inst).copied().or((info.may_load || info.may_store).then_some(unknown))
    }

    /// Whether it does something that neither its registers nor its memory access show.
    pub fn has_hidden_effects(&self, cpu: &Cpu, inst: &Inst) -> bool {
        matches!(inst.opcode, Opcode::Assembly(_))
            || inst
                .real()
                .is_some_and(|id| cpu.tables[id].side_effects || cpu.tables[id].kind == Kind::Call)
    }

    /// The one result of a group that computes it from virtual registers alone, and does nothing
    /// else.
    #[inline]
    pub fn pure_result(&self, cpu: &Cpu, group: &[Inst]) -> Option<VReg> {
        let [inst] = group else { return None };
        let touches_memory =
            self.memory(inst).is_some_and(|memory| memory.kind != AccessKind::Invariant);
        if inst.is_pinned
            || touches_memory
            || inst.kind(cpu) != Kind::Plain
            || self.has_hidden_effects(cpu, inst)
        {
            return None;
        }
        let mut registers = self.registers(inst);
        let result = registers.next().filter(|first| !first.role.reads())?.virt()?;
        let is_constant = |reg: Reg| cpu.tables[reg].constant.is_some();
        let reads_state = inst.real().is_some_and(|id| !cpu.tables[id].form.uses.is_empty());
        (!reads_state
            && registers
                .all(|register| !register.role.writes() && register.phys().is_none_or(is_constant)))
        .then_some(result)
    }

    /// Whether several glued instructions compute virtual registers from others, and do nothing
    /// else. Flags are live only among them.
    #[inline]
    pub fn is_pure_group(&self, cpu: &Cpu, group: &[Inst]) -> bool {
        let is_pure = |inst: &Inst| {
            let mut is_private = true;
            self.effects(cpu, inst, |resource, _| {
                is_private &= matches!(resource, Resource::Virtual(_)) || resource.is_flag(cpu);
            });
            is_private
                && !inst.is_pinned
                && (inst.kind(cpu) == Kind::Plain || self.inner_distance(cpu, inst).is_some())
                && self.possible_memory(cpu, inst).is_none()
                && !self.has_hidden_effects(cpu, inst)
        };
        group.len() > 1 && group.iter().all(is_pure)
    }
}

fn units(cpu: &Cpu, reg: Reg) -> impl Iterator<Item = Resource> {
    cpu.tables[reg].units.iter().map(|&unit| Resource::Unit(unit))
}

#[inline(always)]
fn unnamed(cpu: &Cpu, form: &Form, visit: &mut impl FnMut(Resource, Role)) {
    if !(form.uses.is_empty() && form.defs.is_empty()) {
        for (registers, role) in [(form.uses, Role::Use), (form.defs, Role::Def)] {
            registers.iter().for_each(|&reg| units(cpu, reg).for_each(|unit| visit(unit, role)));
        }
    }
}
