//! Replaces branches that cannot reach their targets by ones that can.
//!
//! Every branch starts in its shortest form and only ever grows, so the iteration ends.

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::{BlockId, table};
use tdc_tables::Occasion::{Branching, Shortening};
use tdc_tables::{Distance, InstructionId, Kind, Reg};

use crate::machine::{Function, Inst, Opcode, Operand};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;

/// More than a packet, or than the bias of any distance.
const MARGIN: i64 = 64;

pub(crate) fn relax(function: &mut Function, objects: &Objects, cpu: &Cpu) -> Result<(), String> {
    let has_assembly = function.has_assembly();
    // Padding is known only if no code can shrink afterwards.
    let is_exact = !has_assembly
        && objects.attributes.patch_prefix == 0
        && cpu.tables.packets.is_none()
        && !cpu.tables[cpu.jump].has_delay_slot
        && cpu.tables.peepholes.iter().all(|rule| rule.occasion != Branching);
    let mut sizes = table::<BlockId, i64>(function.blocks.len());
    function.layout.iter().for_each(|&block| sizes[block] = function.block_size(cpu, block));
    // No two places are ever further apart than with every branch at its longest.
    let mut widest = None;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let starts = match is_exact {
            true => function.block_starts(|block| sizes[block]),
            false => function.loose_starts(&sizes),
        };
        for place in 0..function.layout.len() {
            let block = function.layout[place];
            let size = &mut sizes[block];
            let (mut at, mut grew) = (starts[block] + *size, false);
            // Only a conditional branch and a jump, at the end of a block, have a block as their
            // target.
            for index in (0..function.blocks[block].insts.len()).rev().take(2) {
                let inst = function.blocks[block].insts[index];
                at -= function.size(cpu, &inst);
                if let Some(larger) = function.with_larger_entries(cpu, &inst, |to| starts[to] - at)
                {
                    (function.blocks[block].insts[index], grew) = (larger, true);
                } else if let Some(target) =
                    function
                        .unreachable_target(cpu, &inst, has_assembly, |target| starts[target] - at)
                {
                    let widest = widest.get_or_insert_with(|| function.widest_starts(cpu));
                    let ends = [widest[block].0, widest[block].1];
                    let distances = ends.map(|end| widest[target].0 - end);
                    let longer = function.lengthen(cpu, inst, target, distances)?;
                    function.blocks[block].insts.splice(index..=index, longer);
                    grew = true;
                }
            }
            if grew {
                (*size, changed) = (function.block_size(cpu, block), true);
            }
        }
    }
    if is_exact {
        function.sizes = Some(sizes);
    } else if !has_assembly {
        shorten_branches(function, cpu, &sizes);
    }
    Ok(())
}

/// This brings no target further from its branch.
fn shorten_branches(function: &mut Function, cpu: &Cpu, sizes: &SecondaryMap<BlockId, i64>) {
    let starts = function.loose_starts(sizes);
    for block in function.layout.clone() {
        let insts = &function.blocks[block].insts;
        let Some(last) = insts.iter().rposition(|inst| inst.kind(cpu) == Kind::Branch) else {
            continue;
        };
        for rule in insts[last].real().into_iter().flat_map(|id| cpu.peepholes(id, Branching)) {
            let insts = &function.blocks[block].insts;
            let Some(first) = (last + 1).checked_sub(rule.matches.len()) else { continue };
            let old = insts[first..=last].to_vec();
            let after: i64 = insts[last + 1..].iter().map(|inst| function.size(cpu, inst)).sum();
            let Some(&[new]) = function.rewrite(cpu, rule, &old, &[]).as_deref() else { continue };
            let at = starts[block] + sizes[block] - after - function.size(cpu, &new);
            let is_direct = function.inner_distance(cpu, &new).is_none();
            if is_direct
                && function
                    .unreachable_target(cpu, &new, false, |target| starts[target] - at)
                    .is_none()
            {
                function.blocks[block].insts.splice(first..=last, [new]);
                break;
            }
        }
    }
}

/// The registers that a function must keep free, if it may be large enough for a jump that needs
/// them.
pub(crate) fn jump_temporaries(function: &Function, cpu: &Cpu) -> Vec<Reg> {
    /// What one instruction may have become after allocation, with spills and reloads.
    const BYTES_PER_INSTRUCTION: i64 = 24;
    /// Inline assembly can be measured only once its operands have their registers.
    const BYTES_OF_ASSEMBLY: i64 = 1 << 16;
    let count: usize = function.blocks.values().map(|block| block.insts.len()).sum();
    let may_skip_assembly =
        function.blocks.values().any(|block| block.branches()) && function.has_assembly();
    let size =
        count as i64 * BYTES_PER_INSTRUCTION + i64::from(may_skip_assembly) * BYTES_OF_ASSEMBLY;
    let mut needed = Vec::new();
    for id in cpu.longer_forms(cpu.jump) {
        needed.extend(cpu.temporaries(id));
        if cpu.tables.reach(id) >= size {
            break;
        }
    }
    needed
}

impl Function {
    /// A branch, and then each form of it with more reach whose temporaries are free.
    fn longer_forms<'a>(
        &'a self,
        cpu: &'a Cpu,
        branch: InstructionId,
    ) -> impl Iterator<Item = InstructionId> + 'a {
        cpu.longer_forms(branch).take_while(move |&id| {
            id == branch || cpu.temporaries(id).all(|reg| self.jump_temporaries.contains(&reg))
        })
    }

    fn longest(&self, cpu: &Cpu, branch: InstructionId) -> InstructionId {
        self.longer_forms(cpu, branch).last().unwrap_or(branch)
    }

    pub(crate) fn has_assembly(&self) -> bool {
        self.blocks
            .values()
            .flat_map(|block| &block.insts)
            .any(|inst| matches!(inst.opcode, Opcode::Assembly(_)))
    }

    pub(crate) fn block_size(&self, cpu: &Cpu, block: BlockId) -> i64 {
        if let Some(sizes) = &self.sizes {
            return sizes[block];
        }
        self.blocks[block].insts.iter().map(|inst| self.size(cpu, inst)).sum()
    }

    /// The offset of each block in the function.
    pub(crate) fn block_starts(&self, size: impl Fn(BlockId) -> i64) -> SecondaryMap<BlockId, i64> {
        let mut starts = table(self.blocks.len());
        self.layout.iter().fold(0, |start: i64, &block| {
            starts[block] =
                (start as u64).next_multiple_of(self.blocks[block].alignment.max(1).into()) as i64;
            starts[block] + size(block)
        });
        starts
    }

    /// The same with the most padding, since exact padding may grow when code before it shrinks.
    pub(super) fn loose_starts(
        &self,
        sizes: &SecondaryMap<BlockId, i64>,
    ) -> SecondaryMap<BlockId, i64> {
        let mut starts = table(self.blocks.len());
        self.layout.iter().fold(0, |start: i64, &block| {
            let alignment = self.blocks[block].alignment;
            starts[block] = start + if alignment > 1 { alignment.into() } else { 0 };
            starts[block] + sizes[block]
        });
        starts
    }

    /// Where each block starts and ends if everything grows as much as it can.
    fn widest_starts(&self, cpu: &Cpu) -> SecondaryMap<BlockId, (i64, i64)> {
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
    pub(crate) fn greatest_size(&self, cpu: &Cpu, inst: &Inst) -> i64 {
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

    pub(super) fn unreachable_target(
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

    fn lengthen(
        &mut self,
        cpu: &Cpu,
        mut branch: Inst,
        target: BlockId,
        distances: [i64; 2],
    ) -> Result<Vec<Inst>, String> {
        if let Some(longer) = branch.real().and_then(|id| self.longer_forms(cpu, id).nth(1)) {
            branch.opcode = Opcode::Real(longer);
            return Ok(vec![branch]);
        } else if branch.kind(cpu) != Kind::Branch || !self.invert(cpu, &mut branch) {
            return Err("a branch is too far for every form that the target has".to_owned());
        }
        // The opposite branch skips a jump. So that the distance is final, the jump is sure to reach
        // all `distances`, and the branch as short as an assembler would make it.
        let mut rules = branch.real().into_iter().flat_map(|id| cpu.peepholes(id, Shortening));
        if let Some([shorter]) =
            rules.find_map(|rule| self.rewrite(cpu, rule, &[branch], &[])).as_deref()
        {
            branch = *shorter;
        }
        let furthest = distances[0].abs().max(distances[1].abs()) + MARGIN;
        let sure = cpu.longer_forms(cpu.jump).find(|&id| cpu.tables.reach(id) > furthest);
        let form = Opcode::Real(sure.unwrap_or(self.longest(cpu, cpu.jump)));
        let jump = Inst { is_glued: true, ..self.inst(form, &[Operand::Block(target)]) };
        self.set_target(&branch, Operand::Imm(self.size(cpu, &branch) + self.size(cpu, &jump)));
        Ok(vec![branch, jump])
    }
}
