//! Places literals in pools among the code, each within reach of the instructions that use it.
//!
//! A pool comes after its users: at the last place where control does not fall through, or else
//! behind a jump. Branches are taken to be as long as they can get, so relaxing them later breaks
//! nothing.

use tdc_ir::graph::BlockId;
use tdc_tables::{Kind, OperandKind, Purpose};

use tdc_cpu::Cpu;
use tdc_machine::recipe::Binding;
use tdc_machine::{Block, Function, Inst, Opcode, Operand, Successor, groups, operand_length};

struct Placer<'a> {
    function: &'a mut Function,
    cpu: &'a Cpu,
    /// The entries of the next pool, and the most that they take.
    waiting: Vec<(Binding, BlockId)>,
    size: i64,
    /// The greatest offset that the code can have got to, and the last at which the pool may start.
    at: i64,
    deadline: i64,
}

pub(crate) fn place_literals(function: &mut Function, cpu: &Cpu) -> Result<(), String> {
    if !function.operands.iter().any(|operand| is_literal(cpu, operand)) {
        return Ok(());
    }
    let layout = std::mem::take(&mut function.layout);
    // For each block that control does not fall out of: the bytes from there to the next such.
    let (mut gaps, mut bytes) = (vec![None; layout.len()], 0);
    for (gap, &block) in gaps.iter_mut().zip(&layout).rev() {
        let insts = &function.blocks[block].insts;
        let leaves = function.terminator_start(cpu, insts) < insts.len();
        if leaves && matches!(insts[insts.len() - 1].kind(cpu), Kind::Jump | Kind::Return) {
            *gap = Some(std::mem::take(&mut bytes));
        }
        bytes += insts.iter().map(|inst| function.greatest_size(cpu, inst)).sum::<i64>();
    }
    let mut placer =
        Placer { function, cpu, waiting: Vec::new(), size: 0, at: 0, deadline: i64::MAX };
    for (block, gap) in layout.into_iter().zip(gaps) {
        placer.block(block)?;
        if gap.is_some_and(|gap| placer.at + gap + placer.jump_size() > placer.deadline) {
            placer.flush();
        }
    }
    placer.flush();
    Ok(())
}

pub(super) fn is_literal(cpu: &Cpu, operand: &Operand) -> bool {
    matches!(operand, Operand::Alternative(id) if cpu.is_literal[id.index()])
}

impl Placer<'_> {
    fn jump_size(&self) -> i64 {
        let jumps = std::iter::successors(Some(self.cpu.jump), |&id| self.cpu.tables[id].longer);
        jumps.map(|id| i64::from(self.cpu.tables[id].form.bits.width / 8)).max().unwrap_or(0)
    }

    fn block(&mut self, mut id: BlockId) -> Result<(), String> {
        let insts = std::mem::take(&mut self.function.blocks[id].insts);
        self.function.blocks[id].insts.reserve(insts.len());
        self.function.layout.push(id);
        for group in groups(&insts) {
            if !self.has_room_for(group) {
                id = self.jump_over_pool(id);
                self.has_room_for(group)
                    .then_some(())
                    .ok_or("a literal cannot be placed within reach")?;
            }
            for inst in group {
                let inst = self.with_labels(*inst);
                self.at += self.function.greatest_size(self.cpu, &inst);
                self.function.blocks[id].insts.push(inst);
            }
        }
        Ok(())
    }

    /// Each literal of `inst`: where it is among the operands, its size with padding, and its
    /// reach.
    fn literals(&self, inst: &Inst) -> impl Iterator<Item = (usize, i64, i64)> {
        let tables = self.cpu.tables;
        let has_any = self.function.operands(inst).iter().any(|own| is_literal(self.cpu, own));
        let operands =
            self.function.described(self.cpu, inst).take(if has_any { usize::MAX } else { 0 });
        operands.enumerate().filter_map(move |(at, (operand, spec))| {
            match (operand, tables[spec.ty].kind) {
                (
                    Operand::Alternative(id),
                    OperandKind::Choice { purpose: Purpose::Literal(range), .. },
                ) => {
                    let alignment = tables.pointer.bytes();
                    let size =
                        u32::from(tables[id].form.bits.width / 8).next_multiple_of(alignment);
                    // One alignment is for padding, and one for an origin that is rounded down.
                    Some((
                        at,
                        size.into(),
                        range.bounds().1.min(i32::MAX.into()) - 2 * i64::from(alignment),
                    ))
                }
                _ => None,
            }
        })
    }

    /// Whether the pool can still follow a jump that comes after `group`.
    fn has_room_for(&self, group: &[Inst]) -> bool {
        let (mut size, mut deadline) = (self.size, self.deadline);
        for (_, bytes, reach) in group.iter().flat_map(|inst| self.literals(inst)) {
            (deadline, size) = (deadline.min(self.at + reach - size), size + bytes);
        }
        let bytes: i64 = group.iter().map(|inst| self.function.greatest_size(self.cpu, inst)).sum();
        self.at + bytes + self.jump_size() <= deadline
    }

    /// `inst` with the label of an entry in place of each literal.
    fn with_labels(&mut self, mut inst: Inst) -> Inst {
        while let Some((at, bytes, reach)) = { self.literals(&inst).next() } {
            let operands = &self.function.operands(&inst)[at..];
            let value = Binding::from_slice(&operands[..operand_length(self.cpu, operands)]);
            self.deadline = self.deadline.min(self.at + reach - self.size);
            let label = self
                .waiting
                .iter()
                .find(|entry| entry.0 == value)
                .map(|entry| entry.1)
                .unwrap_or_else(|| {
                    let data = self.function.inst(Opcode::Data, &value);
                    let alignment = self.cpu.tables.pointer.bytes();
                    let label = self.function.blocks.push(Block {
                        insts: vec![data],
                        alignment,
                        ..Block::default()
                    });
                    self.waiting.push((value.clone(), label));
                    self.size += bytes;
                    label
                });
            inst =
                self.function.with_operands(&inst, at..at + value.len(), &[Operand::Block(label)]);
        }
        inst
    }

    /// Ends `id` with a jump over the pool, and gives the block that takes its place.
    fn jump_over_pool(&mut self, id: BlockId) -> BlockId {
        let reached = self.function.frame_state_at(id, self.function.blocks[id].insts.len());
        let insts = std::mem::take(&mut self.function.blocks[id].insts);
        let mut rest = std::mem::take(&mut self.function.blocks[id]);
        let frame_state = rest.frame_state.replace(reached);
        let rest = self.function.blocks.push(rest);
        let jump = self.function.inst(Opcode::Real(self.cpu.jump), &[Operand::Block(rest)]);
        let head = &mut self.function.blocks[id];
        head.insts = [&insts[..], &[jump]].concat();
        head.frame_state = frame_state;
        head.successors.push(Successor::new(rest, None));
        self.flush();
        self.function.layout.push(rest);
        rest
    }

    /// Distances matter only within one pool's stretch of code, so counting starts again.
    fn flush(&mut self) {
        self.function.layout.extend(self.waiting.drain(..).map(|entry| entry.1));
        (self.at, self.size, self.deadline) = (0, 0, i64::MAX);
    }
}
