//! Inline assembly as one instruction, with copies to and from the registers that it needs.

use tdc_ir::{Manner, NodeId};
use tdc_tables::Role;

use super::Selector;
use tdc_cpu::failure::Result;
use tdc_cpu::objects::Holder;
use tdc_machine::{Opcode, Operand, RegOperand};

impl Selector<'_> {
    pub(super) fn assembly(&mut self, id: NodeId) -> Result<()> {
        let index = self.dag[id].index();
        let site = std::mem::take(&mut self.dag.sites[index]);
        let (Manner::Assembly(index) | Manner::AssemblyGoto(index)) = site.manner else {
            unreachable!("lowering gives assembly its text")
        };
        let assembly = &self.objects.statements[index as usize];
        let count = assembly.operands.len() - site.values.len();
        let (mut operands, mut fixed) = (Vec::new(), Vec::new());
        for (place, &(holder, role)) in assembly.operands.iter().enumerate() {
            let value = place.checked_sub(count).map(|input| site.values[input]);
            let register = match holder {
                Holder::Fixed(reg) => {
                    fixed.extend(value.map(|value| (reg, value)));
                    RegOperand::fixed(reg)
                }
                Holder::Class(class) => {
                    let pool = self.cpu.tables[class]
                        .pool
                        .ok_or("a constraint has only reserved registers")?;
                    let own = self.function.pools.push(pool);
                    if let Some(value) = value {
                        let source = self.copy_source(value, Some(pool))?;
                        self.pseudo(Opcode::Copy, &[Operand::def(own), Operand::read(source)]);
                    }
                    RegOperand::read(own)
                }
            };
            operands.push(Operand::Reg(register.with_role(role)));
        }
        fixed.into_iter().try_for_each(|(reg, value)| self.write(reg, value))?;
        let is_named =
            |reg| assembly.operands.iter().any(|operand| operand.0 == Holder::Fixed(reg));
        operands.extend(assembly.clobbers.iter().map(|&reg| {
            Operand::implicit(reg, if is_named(reg) { Role::Def } else { Role::EarlyDef })
        }));
        if site.manner == Manner::AssemblyGoto(index) {
            operands.push(Operand::Taken);
        }
        operands.push(Operand::Imm(0));
        self.pseudo(Opcode::Assembly(index as u16), &operands);

        // Its results are the nodes that follow it.
        for (operand, result) in operands[..site.prototype.results.len()]
            .iter()
            .zip((id.as_u32() + 1..).map(NodeId::from_u32))
        {
            if let Some((own, made)) = self.registers[result].zip(operand.register()) {
                self.pseudo(Opcode::Copy, &[Operand::def(own), Operand::Reg(made.as_source())]);
            }
        }
        Ok(())
    }
}
