//! The sizes of blocks, and how far branches reach.

use cranelift_entity::SecondaryMap;
use tdc_cpu::Cpu;
use tdc_ir::graph::{BlockId, table};
use tdc_tables::{Distance, InstructionId, Kind};

use crate::{Function, Inst, Opcode, Operand};

impl Function {
    /// A branch, and then each form of it with more reach whose temporaries are free.
    pub fn longer_forms<'a>(
        &'a self,
        cpu: &'a Cpu,
        branch: InstructionId,
    ) -> impl Iterator<Item = InstructionId> + 'a {
        cpu.longer_forms(branch).take_while(move |&id| {
            id == branch || cpu.temporaries(id).all(|reg| self.jump_temporaries.contains(&reg))
        })
    }

    pub fn longest(&self, cpu: &Cpu, branch: InstructionId) -> InstructionId {
        self.longer_forms(cpu, branch).last().unwrap_or(branch)
    }

    /// Before allocation: the most bytes that it may come to, with spills and reloads, but without
    /// inline assembly.
    pub fn size_bound(&self) -> i64 {
        const BYTES_PER_INSTRUCTION: i64 = 24;
        let count: usize = self.blocks.values().map(|block| block.insts.len()).sum();
        count as i64 * BYTES_PER_INSTRUCTION
    }

    pub fn has_assembly(&self) -> bool {
        self.blocks
            .values()
            .flat_map(|block| &block.insts)
            .any(|inst| matches!(inst.opcode, Opcode::Assembly(_)))
    }

    #[inline]
    pub fn block_size(&self, cpu: &Cpu, block: BlockId) -> i64 {
        if let Some(sizes) = &self.sizes {
            return sizes[block];
        }
        self.blocks[block].insts.iter().map(|inst| self.size(cpu, inst)).sum()
    }

    /// The offset of each block in the function.
    pub fn block_starts(&self, size: impl Fn(BlockId) -> i64) -> SecondaryMap<BlockId, i64> {
        let mut starts = table(self.blocks.len());
        self.layout.iter().fold(0, |start: i64, &block| {
            starts[block] =
                (start as u64).next_multiple_of(self.blocks[block].alignment.max(1).into()) as i64;
            starts[block] + size(block)
        });
        starts
    }

    /// The same with the most padding, since exact padding may grow when code before it shrinks.
    pub fn loose_starts(&self, sizes: &SecondaryMap<BlockId, i64>) -> SecondaryMap<BlockId, i64> {
        let mut starts = table(self.blocks.len());
        self.layout.iter().fold(0, |start: i64, &block| {
            let alignment = self.blocks[block].alignment;
            starts[block] = start + if alignment > 1 { alignment.into() } else { 0 };
            starts[block] + sizes[block]
        });
        starts
    }

    /// Where each block starts and ends if everything grows as much as it can.
    pub fn widest_starts(&self, cpu: &Cpu) -> SecondaryMap<BlockId, (i64, i64)> {
        let (mut sizes, mut ranges) = (table(self.blocks.len()), table(self.blocks.len()));
        for &block in &self.layout {
            let each = self.blocks[block].insts.iter().map(|inst| self.greatest_size(cpu, inst));
            sizes[block] = each.sum::<i64>();
        }
        let starts = self.loose_starts(&sizes);
        for &block in &self.layout {
            ranges[block] = (starts[block], starts[block] + sizes[block]);
        }
        ranges
    }

    /// The most that `inst` can grow to.
    pub fn greatest_size(&self, cpu: &Cpu, inst: &Inst) -> i64 {
        let bytes =
            |id: InstructionId| i64::from(cpu.tables[self.longest(cpu, id)].form.bits.width / 8);
        if let Some(&longest) =
            cpu.table_jumps.last().filter(|_| self.inline_table(cpu, inst).is_some())
        {
            return self.size(cpu, &Inst { opcode: Opcode::Real(longest), ..*inst });
        }
        let has_target = inst.kind(cpu) != Kind::Plain
            && self.operands(inst).iter().any(|operand| matches!(operand, Operand::Block(_)));
        match inst.real().filter(|_| has_target) {
            Some(id) => self.size(cpu, inst) + bytes(id) + bytes(cpu.jump),
            None => self.size(cpu, inst),
        }
    }

    pub fn unreachable_target(
        &self,
        cpu: &Cpu,
        inst: &Inst,
        has_assembly: bool,
        distance: impl Fn(BlockId) -> i64,
    ) -> Option<BlockId> {
        if inst.kind(cpu) == Kind::Plain {
            return None;
        }
        // A branch counts from the start of its packet, which is not known yet.
        let slack = cpu.tables.packets.map_or(0, |packets| i64::from(packets.max_bytes));
        self.described(cpu, inst).find_map(|(operand, spec)| {
            let (Operand::Block(target), Some(Distance { range, .. })) =
                (operand, cpu.tables[spec.ty].distance)
            else {
                return None;
            };
            let reaches = range.fits(distance(target)) && range.fits(distance(target) + slack);
            // Inline assembly may be shorter than expected, down to nothing.
            (!reaches || has_assembly && !range.fits(range.bias())).then_some(target)
        })
    }
}

impl Function {
    pub fn can_invert(&self, cpu: &Cpu, branch: &Inst) -> bool {
        let has_opposite = |operand: &Operand| match *operand {
            Operand::Alternative(id) => cpu.tables[id].opposite.is_some(),
            _ => false,
        };
        branch.real().is_some_and(|id| cpu.tables[id].opposite.is_some())
            || self.operands(branch).iter().any(has_opposite)
    }

    /// Makes a conditional branch its own opposite, and says whether it has one.
    pub fn invert(&mut self, cpu: &Cpu, branch: &mut Inst) -> bool {
        debug_assert_eq!(branch.kind(cpu), Kind::Branch);
        if let Some(opposite) = branch.real().and_then(|id| cpu.tables[id].opposite) {
            branch.opcode = Opcode::Real(opposite);
            return true;
        }
        let flip = |operand: &mut Operand| match operand {
            Operand::Alternative(id) => cpu.tables[*id].opposite.map(|opposite| *id = opposite),
            _ => None,
        };
        self.operands_mut(branch).iter_mut().find_map(flip).is_some()
    }

    pub fn set_target(&mut self, branch: &Inst, target: Operand) {
        let targets = self
            .operands_mut(branch)
            .iter_mut()
            .filter(|operand| matches!(operand, Operand::Taken | Operand::Block(_)));
        targets.for_each(|operand| *operand = target);
    }
}
