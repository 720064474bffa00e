//! Jump tables that lie in the code. Their entries are further operands of their jumps.

use tdc_cpu::Cpu;
use tdc_ir::graph::BlockId;

use crate::{Function, Inst, Opcode, Operand};

/// The table that follows a jump.
pub struct InlineTable<'a> {
    operands: &'a [Operand],
    pub entry_bytes: i64,
    pub scale: i64,
}

impl InlineTable<'_> {
    pub fn targets(&self) -> impl Iterator<Item = BlockId> {
        self.operands
            .iter()
            .filter_map(|own| if let Operand::Block(to) = *own { Some(to) } else { None })
    }

    /// The bytes after the entries, so that code can follow.
    pub fn padding(&self) -> i64 {
        (-(self.targets().count() as i64) * self.entry_bytes).rem_euclid(self.scale)
    }

    pub fn size(&self) -> i64 {
        self.targets().count() as i64 * self.entry_bytes + self.padding()
    }
}

impl Function {
    #[inline]
    pub fn inline_table(&self, cpu: &Cpu, inst: &Inst) -> Option<InlineTable<'_>> {
        let (entry_bytes, scale) = cpu.tables[inst.real()?].table?;
        Some(InlineTable {
            operands: self.operands(inst),
            entry_bytes: entry_bytes.into(),
            scale: scale.into(),
        })
    }

    /// The jump with the next larger entries, if one of `inst` would not reach. `distance` is that
    /// of a block from the start of `inst`.
    pub fn with_larger_entries(
        &self,
        cpu: &Cpu,
        inst: &Inst,
        distance: impl Fn(BlockId) -> i64,
    ) -> Option<Inst> {
        let (table, id) = (self.inline_table(cpu, inst)?, inst.real()?);
        let furthest = table.targets().map(distance).max()? - (self.size(cpu, inst) - table.size());
        let larger = cpu.table_jumps.iter().skip_while(|&&own| own != id).nth(1)?;
        (furthest > cpu.table_reach(id)).then_some(Inst { opcode: Opcode::Real(*larger), ..*inst })
    }
}
