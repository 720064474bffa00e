//! Marks registers as empty before control leaves, on a CPU whose calling convention asks for that.

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_tables::{Job, Kind, Reg};

use super::Writer;
use tdc_machine::recipe::register;
use tdc_machine::{Function, Inst, Opcode};

/// The registers that have a `Vacate` recipe, and that the function puts some value in.
pub(super) fn filled_registers(function: &Function, objects: &Objects, cpu: &Cpu) -> Vec<Reg> {
    let mut filled = Vec::new();
    if cpu.vacated.is_empty() {
        return filled;
    }
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        // Inline assembly leaves what it clobbers empty.
        let emptied = match inst.opcode {
            Opcode::Assembly(index) => &objects.statements[usize::from(index)].clobbers[..],
            _ => &[],
        };
        let written = function.registers(inst).filter(|own| own.role.writes());
        for reg in written.filter_map(|own| own.phys()) {
            if cpu.vacated.contains(&reg) && !emptied.contains(&reg) && !filled.contains(&reg) {
                filled.push(reg);
            }
        }
    }
    filled
}

impl Writer<'_> {
    /// Comes before each group of instructions.
    pub(super) fn vacate_before(&mut self, group: &[Inst]) {
        let leaves = |inst: &&Inst| {
            matches!(inst.kind(self.cpu), Kind::Call | Kind::Return)
                || matches!(inst.opcode, Opcode::Assembly(_))
        };
        let Some(leaving) = group.iter().find(leaves) else { return };
        for reg in self.filled.clone() {
            let mut operands = self.function.registers(leaving);
            let is_passed = operands.any(|own| own.role.reads() && own.phys() == Some(reg));
            drop(operands);
            if !is_passed {
                self.attempt(Job::Vacate, &[register(reg)]);
            }
        }
    }
}
