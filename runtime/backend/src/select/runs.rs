//! Operands that must be in neighbouring registers.
//!
//! Such a *run* lasts for one instruction, so it gets its registers here, as the arguments of a
//! call do. Values are copied to and from them, and the allocator's hints remove most of the
//! copies. Runs that are near each other get different registers while there are any.

use tdc_cpu::failure::Result;
use tdc_tables::{Form, OperandSpec, Reg, Role};

use super::Selector;
use tdc_machine::{Opcode, Operand, RegOperand, operand_range};

impl Selector<'_> {
    /// Puts real registers in the runs of the instruction whose operands start at `first`.
    pub(super) fn place_runs(&mut self, form: &Form, first: usize) -> Result<()> {
        let (mut index, mut taken) = (0, Vec::new());
        for run in form.operands.chunk_by(|_, next| next.follows) {
            if run.len() > 1 {
                let start = first + operand_range(self.cpu, &self.operands[first..], index).start;
                for (place, reg) in (start..).zip(self.choose_run(run, &mut taken)?) {
                    let old = self.operands[place].register().expect("the generator checks this");
                    if old.role.reads() {
                        let copy =
                            [Operand::physical(reg, Role::Def), Operand::Reg(old.as_source())];
                        self.pseudo(Opcode::Copy, &copy);
                    }
                    self.operands[place] = Operand::Reg(RegOperand::fixed(reg).with_role(old.role));
                }
            }
            index += run.len();
        }
        Ok(())
    }

    /// `taken` has the registers of the instruction's other runs.
    fn choose_run(&mut self, run: &[OperandSpec], taken: &mut Vec<Reg>) -> Result<Vec<Reg>> {
        let (cpu, pool) = (self.cpu, &self.cpu.tables[self.pool(&run[0])?]);
        let meets = |reg: Reg, others: &[Reg]| others.iter().any(|&other| cpu.overlap(reg, other));
        let is_usable =
            |reg: &Reg| !cpu.lacks(*reg) && !cpu.is_reserved(*reg) && !meets(*reg, taken);
        let from = |start: &Reg| {
            let encodings = (cpu.tables[*start].encoding..).take(run.len());
            let with = |encoding| {
                pool.order.iter().copied().find(|&reg| cpu.tables[reg].encoding == encoding)
            };
            encodings.map(|encoding| with(encoding).filter(is_usable)).collect::<Option<Vec<Reg>>>()
        };
        let cost = |regs: &Vec<Reg>| {
            let saved = cpu.tables[self.objects.convention].callee_saved;
            let last_use = self.recent_runs.iter().rposition(|&reg| meets(reg, regs));
            (regs.iter().any(|&reg| meets(reg, saved)), last_use)
        };
        let chosen = pool.order.iter().filter_map(from).min_by_key(cost);
        let chosen = chosen
            .ok_or_else(|| format!("`{}` has no {} registers in a row", pool.name, run.len()))?;
        self.recent_runs.retain(|reg| !chosen.contains(reg));
        self.recent_runs.extend(&chosen);
        taken.extend(&chosen);
        Ok(chosen)
    }
}
