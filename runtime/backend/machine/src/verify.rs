//! The machine-code verifier: operands suit their instructions, and SSA form holds while it should.

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::{BlockId, Dominators};
use tdc_tables::{Kind, OperandKind, Role};

use crate::recipe::fits;
use crate::{Function, Inst, Opcode, Operand, Resource, VReg, packets};
use tdc_cpu::Cpu;

impl Function {
    pub fn verify(&self, cpu: &Cpu) -> Result<(), String> {
        for block in self.graph().order {
            let insts = &self.blocks[block].insts;
            for (index, inst) in insts.iter().enumerate() {
                let leaves = !matches!(inst.kind(cpu), Kind::Plain | Kind::Call)
                    && self.inner_distance(cpu, inst).is_none();
                let jumps = |later: &Inst| matches!(later.kind(cpu), Kind::Jump | Kind::Branch);
                let is_delayed = |packet: &[Inst]| matches!(packet, [_, last] if jumps(last) && cpu.tables.packets.is_none());
                let is_misplaced = leaves
                    && packets(&insts[index + 1..])
                        .any(|later| !later.iter().all(jumps) && !is_delayed(later));
                let checked = if is_misplaced {
                    Err("it leaves the block before its end".to_owned())
                } else {
                    self.verify_operands(cpu, inst)
                };
                checked.map_err(|why| format!("instruction {index} of {block}: {why}"))?;
            }
        }
        Ok(())
    }

    fn verify_operands(&self, cpu: &Cpu, inst: &Inst) -> Result<(), String> {
        let Some(form) = inst.real().map(|id| &cpu.tables[id].form) else { return Ok(()) };
        let mut expected = form.operands.len();
        let mut follows_slot = false;
        let mut requires = form.requires;
        for (operand, spec) in self.described(cpu, inst) {
            let kind = cpu.tables[spec.ty].kind;
            let suits = match (kind, operand) {
                // The frame pass makes the offset fit.
                _ if follows_slot => matches!(operand, Operand::Imm(_)),
                (OperandKind::Register(class), Operand::Reg(register)) => {
                    let within = |virt: VReg| {
                        cpu.tables[class].pool.and_then(|pool| cpu.meet(pool, self.pools[virt]))
                            == Some(self.pools[virt])
                    };
                    let partner = if let Role::Tied(result) = spec.role {
                        self.operands(inst)[usize::from(result)].register()
                    } else {
                        None
                    };
                    let is_placed = if register.phys().is_some() {
                        fits(cpu, kind, operand)
                    } else {
                        register.virt().is_some_and(|virt| register.part.is_some() || within(virt))
                    };
                    is_placed
                        && register.role == spec.role
                        && partner
                            .zip(register.phys())
                            .is_none_or(|(partner, own)| partner.phys() == Some(own))
                }
                _ => fits(cpu, kind, operand),
            };
            if !suits {
                return Err(format!(
                    "{operand:?} does not fit `${}` of `{}`",
                    spec.name, form.name
                ));
            }
            if let Operand::Alternative(id) = operand {
                (expected, requires) = (
                    expected + cpu.tables[id].form.operands.len(),
                    requires.and(cpu.tables[id].form.requires),
                );
            }
            (expected, follows_slot) = (expected - 1, matches!(operand, Operand::Slot(_)));
        }
        match expected {
            0 if cpu.has(requires) => Ok(()),
            0 => Err(format!("the processor does not have this form of `{}`", form.name)),
            _ => Err(format!("`{}` lacks operands", form.name)),
        }
    }

    /// Each register that a call passes is written once, after the call before it.
    fn verify_calls(&self, cpu: &Cpu, insts: &[Inst]) -> Result<(), String> {
        let mut prepared = Vec::new();
        for inst in insts {
            prepared.extend(self.as_copy(inst).and_then(|(to, _)| to.phys()));
            let passed = self.registers(inst).filter(|register| register.role == Role::LateUse);
            if let Some(reg) = passed
                .filter_map(|register| register.phys())
                .find(|reg| prepared.iter().filter(|&other| other == reg).count() != 1)
            {
                return Err(format!("`{}` is not set up for just one call", cpu.tables[reg].name));
            } else if inst.kind(cpu) == Kind::Call || matches!(inst.opcode, Opcode::Assembly(_)) {
                prepared.clear();
            } else if inst.real().is_some() {
                // Operands that must be neighbours are set up in the same way.
                let is_read = |reg| self.registers(inst).any(|own| own.phys() == Some(reg));
                prepared.retain(|&reg| !is_read(reg));
            }
        }
        Ok(())
    }

    /// Each virtual register has one definition, which dominates its uses.
    pub fn verify_ssa(&self, cpu: &Cpu) -> Result<(), String> {
        let graph = self.graph();
        let dominators = Dominators::new(&graph);
        let mut homes = SecondaryMap::<VReg, Option<BlockId>>::new();
        for &id in &graph.order {
            let block = &self.blocks[id];
            self.verify_calls(cpu, &block.insts).map_err(|why| format!("in {id}, {why}"))?;
            let mut events: Vec<(VReg, bool)> =
                block.params.iter().map(|&param| (param, true)).collect();
            for inst in &block.insts {
                let first = events.len();
                self.effects(cpu, inst, |resource, role| {
                    if let Resource::Virtual(virt) = resource {
                        events.push((virt, role.writes()));
                    }
                });
                events[first..].sort_by_key(|event| event.1);
            }
            events.extend(
                block
                    .successors
                    .iter()
                    .flat_map(|successor| &successor.args)
                    .map(|&argument| (argument, false)),
            );
            for (virt, writes) in events {
                if writes && homes[virt].replace(id).is_some() {
                    return Err(format!("{virt} is defined again in {id}"));
                } else if homes[virt].is_none_or(|home| !dominators.dominates(home, id)) {
                    return Err(format!(
                        "{virt} is used in {id}, which its definition does not dominate"
                    ));
                }
            }
            if block
                .successors
                .iter()
                .any(|successor| successor.args.len() != self.blocks[successor.to].params.len())
            {
                return Err(format!("an edge from {id} has the wrong number of arguments"));
            }
        }
        Ok(())
    }
}
