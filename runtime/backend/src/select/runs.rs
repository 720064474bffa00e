//! Operands that must be in neighbouring registers.
//!
//! Such a *run* lasts for one instruction, so it gets its registers here, as the arguments of a
//! call do. Values are copied to and from them, and the allocator's hints remove most of the
//! copies. Runs that are near each other get different registers while there are any.

use smallvec::SmallVec;
use tdc_cpu::failure::Result;
use tdc_tables::{Form, OperandSpec, Reg, Role};

use super::Selector;
use tdc_machine::{Opcode, Operand, RegOperand, operand_range};

/// What speaks against a register, the weightier first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    is_saved: bool,
    /// Its place among those of the recent runs.
    last_use: Option<usize>,
}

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
        let costs = self.unit_costs(taken);
        let with = |encoding| {
            let reg = pool.order.iter().find(|&&reg| cpu.tables[reg].encoding == encoding)?;
            (!cpu.lacks(*reg)).then_some(*reg)
        };
        let from = |start: &Reg| {
            let encodings = (cpu.tables[*start].encoding..).take(run.len());
            let regs: SmallVec<[Reg; 4]> = encodings.map(with).collect::<Option<_>>()?;
            let mut total = Cost::default();
            for &unit in regs.iter().flat_map(|&reg| cpu.tables[reg].units) {
                let own = costs[usize::from(unit)]?;
                total = Cost {
                    is_saved: total.is_saved || own.is_saved,
                    last_use: total.last_use.max(own.last_use),
                };
            }
            Some((total, regs))
        };
        let chosen =
            pool.order.iter().filter_map(from).min_by_key(|own| own.0).map(|own| own.1.into_vec());
        let chosen = chosen
            .ok_or_else(|| format!("`{}` has no {} registers in a row", pool.name, run.len()))?;
        self.recent_runs.retain(|reg| !chosen.contains(reg));
        self.recent_runs.extend(&chosen);
        taken.extend(&chosen);
        Ok(chosen)
    }

    /// A unit that cannot be had has none.
    fn unit_costs(&self, taken: &[Reg]) -> Vec<Option<Cost>> {
        let tables = self.cpu.tables;
        let units = |reg: &Reg| tables[*reg].units.iter().map(|&unit| usize::from(unit));
        let mut costs = vec![Cost::default(); tables.registers.units.into()];
        for unit in tables[self.objects.convention].callee_saved.iter().flat_map(units) {
            costs[unit].is_saved = true;
        }
        for (place, reg) in self.recent_runs.iter().enumerate() {
            units(reg).for_each(|unit| costs[unit].last_use = Some(place));
        }
        let mut costs = Vec::from_iter(costs.into_iter().map(Some));
        for unit in taken.iter().chain(&self.cpu.reserved).flat_map(units) {
            costs[unit] = None;
        }
        costs
    }
}
