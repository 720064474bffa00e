//! Which physical registers hold something that is still needed, once the frame is built.
//!
//! It errs on the side of life: a write that a branch may skip ends nothing.

use cranelift_entity::SecondaryMap;
use tdc_tables::{ConventionId, Reg};

use super::{Flow, Function, Inst, Resource, groups};
use crate::cpu::Cpu;
use crate::graph::{BlockId, table};

/// A set of register units. Those beyond its width are always in it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Units(u128);

impl Units {
    fn bit(unit: u16) -> u128 {
        1u128.unbounded_shl(unit.into())
    }

    pub(super) fn overlaps(self, cpu: &Cpu, reg: Reg) -> bool {
        cpu.tables[reg].units.iter().any(|&unit| !self.0 & Units::bit(unit) == 0)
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

/// What is live at the end of each block.
pub(super) fn live_out(
    function: &Function,
    flow: &Flow,
    cpu: &Cpu,
    convention: ConventionId,
) -> SecondaryMap<BlockId, Units> {
    let kept = cpu.tables[convention].callee_saved.iter().chain(&cpu.tables.frame.return_address);
    let units = kept.flat_map(|&reg| cpu.tables[reg].units);
    let on_exit = Units(units.fold(0, |all, &unit| all | Units::bit(unit)));
    let mut whole = table::<BlockId, Transfer>(function.blocks.len());
    for &block in &flow.graph.order {
        for step in transfers(function, cpu, &function.blocks[block].insts) {
            whole[block].read |= step.read & !whole[block].written;
            whole[block].written |= step.written;
        }
    }
    let (mut live, mut work) = (table(function.blocks.len()), flow.graph.order.clone());
    while let Some(block) = work.pop() {
        if function.blocks[block].successors.is_empty() {
            live[block] = on_exit;
        }
        let needed = whole[block].before(live[block]);
        for &from in &flow.graph.predecessors[block] {
            let Units(old) = &mut live[from];
            work.extend((needed.0 & !*old != 0).then_some(from));
            *old |= needed.0;
        }
    }
    live
}

/// What is live after each of `insts`.
pub(super) fn live_after(
    function: &Function,
    cpu: &Cpu,
    insts: &[Inst],
    mut live: Units,
) -> Vec<Units> {
    let steps: Vec<_> = transfers(function, cpu, insts).collect();
    let mut after = vec![live; insts.len()];
    for (own, step) in after.iter_mut().zip(steps).rev() {
        (*own, live) = (live, step.before(live));
    }
    after
}

fn transfers(function: &Function, cpu: &Cpu, insts: &[Inst]) -> impl Iterator<Item = Transfer> {
    groups(insts).flat_map(move |group| {
        let may_be_skipped = function.is_measured(cpu, group);
        group.iter().map(move |inst| {
            let mut own = Transfer::default();
            function.effects(cpu, inst, |resource, role| match resource {
                Resource::Unit(unit) if role.reads() => own.read |= Units::bit(unit),
                Resource::Unit(unit) if !may_be_skipped => own.written |= Units::bit(unit),
                _ => {}
            });
            own
        })
    })
}
