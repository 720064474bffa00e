//! Which physical registers hold something that is still needed, once the frame is built.
//!
//! It errs on the side of life: a write that a branch may skip ends nothing.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use tdc_ir::graph::{BlockId, table};
use tdc_tables::{ConventionId, Reg};

use crate::{Flow, Function, Inst, Resource, groups};
use tdc_cpu::Cpu;

/// A set of register units. Those beyond its width are always in it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Units(u128);

impl Units {
    fn bit(unit: u16) -> u128 {
        1u128.unbounded_shl(unit.into())
    }

    #[inline]
    pub fn overlaps(self, cpu: &Cpu, reg: Reg) -> bool {
        cpu.tables[reg].units.iter().any(|&unit| self.has(unit))
    }

    pub fn has(self, unit: u16) -> bool {
        !self.0 & Units::bit(unit) == 0
    }

    /// What is live before `inst`, if these are after it.
    pub fn before(
        self,
        function: &Function,
        cpu: &Cpu,
        inst: &Inst,
        may_be_skipped: bool,
    ) -> Units {
        transfer(function, cpu, inst, may_be_skipped).before(self)
    }
}

/// What a run of instructions does to the set of live units.
#[derive(Clone, Copy, Default)]
struct Transfer {
    read: u128,
    written: u128,
}

impl Transfer {
    fn before(self, after: Units) -> Units {
        Units(after.0 & !self.written | self.read)
    }
}

pub struct Liveness {
    /// One for each instruction.
    steps: Vec<Transfer>,
    /// For each block, its steps and what is live at its end.
    blocks: SecondaryMap<BlockId, (Range<usize>, Units)>,
}

impl Liveness {
    pub fn new(function: &Function, flow: &Flow, cpu: &Cpu, convention: ConventionId) -> Liveness {
        let kept = cpu.tables[convention].callee_saved.iter().chain(&cpu.frame.return_address);
        let units = kept.flat_map(|&reg| cpu.tables[reg].units);
        let on_exit = Units(units.fold(0, |all, &unit| all | Units::bit(unit)));
        let mut steps =
            Vec::with_capacity(function.blocks.values().map(|own| own.insts.len()).sum());
        let mut blocks = table::<BlockId, (Range<usize>, Units)>(function.blocks.len());
        let mut whole = table::<BlockId, Transfer>(function.blocks.len());
        for (id, block) in &function.blocks {
            let (first, whole) = (steps.len(), &mut whole[id]);
            for group in groups(&block.insts) {
                let may_be_skipped = function.is_measured(cpu, group);
                steps
                    .extend(group.iter().map(|inst| transfer(function, cpu, inst, may_be_skipped)));
            }
            for step in &steps[first..] {
                whole.read |= step.read & !whole.written;
                whole.written |= step.written;
            }
            let live = if block.successors.is_empty() { on_exit } else { Units::default() };
            blocks[id] = (first..steps.len(), live);
        }
        let mut work = flow.graph.order.clone();
        while let Some(block) = work.pop() {
            let needed = whole[block].before(blocks[block].1);
            for &from in flow.graph.predecessors(block) {
                let Units(old) = &mut blocks[from].1;
                work.extend((needed.0 & !*old != 0).then_some(from));
                *old |= needed.0;
            }
        }
        Liveness { steps, blocks }
    }

    pub fn at_start(&self, block: BlockId) -> Units {
        let (range, live) = self.blocks[block].clone();
        self.steps[range].iter().rfold(live, |live, step| step.before(live))
    }

    /// Sets `after` to what is live after each instruction that the block had.
    pub fn after_each(&self, block: BlockId, after: &mut Vec<Units>) {
        let (range, mut live) = self.blocks[block].clone();
        after.resize(range.len(), live);
        for (own, step) in after.iter_mut().zip(&self.steps[range]).rev() {
            (*own, live) = (live, step.before(live));
        }
    }
}

fn transfer(function: &Function, cpu: &Cpu, inst: &Inst, may_be_skipped: bool) -> Transfer {
    let mut own = Transfer::default();
    function.effects(cpu, inst, |resource, role| match resource {
        Resource::Unit(unit) if role.reads() => own.read |= Units::bit(unit),
        Resource::Unit(unit) if !may_be_skipped => own.written |= Units::bit(unit),
        _ => {}
    });
    own
}
