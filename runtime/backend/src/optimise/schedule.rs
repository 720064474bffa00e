//! A list scheduler that hides latencies, driven by the processor's model.
//!
//! It runs before allocation, where there are no false dependences. To keep register pressure near
//! that of the source order, it looks only a few instructions ahead.

use std::cmp::Reverse;

use smallvec::{SmallVec, smallvec};
use tdc_tables::{Kind, Model, Timing};

use super::steps::{self, Becomes};
use tdc_cpu::Cpu;
use tdc_ir::OUTGOING;
use tdc_machine::dependence::{Footprint, MAX_REGION, dependences, members};
use tdc_machine::{Function, Inst, Operand, Resource, groups, packets};

/// The look-ahead is one instruction for this many registers.
const REGISTERS_PER_LOOKAHEAD: usize = 4;
/// It is enough to fill at least so many packets.
const PACKETS_OF_LOOKAHEAD: usize = 3;

pub(crate) fn schedule(function: &mut Function, cpu: &Cpu) {
    let becomes = steps::parameters_to_be(function);
    let registers = cpu.home(cpu.tables.pointer).map_or(0, |pool| cpu.tables[pool].order.len());
    let least = cpu.tables.packets.map_or(2, |own| PACKETS_OF_LOOKAHEAD * own.slots.len());
    let scheduler = Scheduler { cpu, lookahead: (registers / REGISTERS_PER_LOOKAHEAD).max(least) };
    let (mut footprints, mut scheduled) = (Vec::new(), Vec::new());
    for block in function.blocks.keys() {
        if function.blocks[block].insts.len() < 2 {
            continue;
        }
        steps::place_steps(function, cpu, block, &becomes);
        let insts = &function.blocks[block].insts;
        let (body, terminator) = insts.split_at(function.terminator_start(cpu, insts));
        // Moves of fixed registers stay beside their calls, so that those registers are free
        // elsewhere.
        let is_boundary = |inst: &Inst| {
            function.has_hidden_effects(cpu, inst)
                || function
                    .as_copy(inst)
                    .is_some_and(|(to, from)| to.phys().or(from.phys()).is_some())
        };
        let all: SmallVec<[&[Inst]; MAX_REGION]> = groups(body).collect();
        for run in all.split_inclusive(|group| group.iter().any(is_boundary)) {
            let (free, boundary) =
                run.split_at(run.len() - usize::from(run[run.len() - 1].iter().any(is_boundary)));
            for region in free.chunks(MAX_REGION) {
                if region.len() <= 2 {
                    scheduled.extend(region.iter().copied().flatten());
                    continue;
                }
                footprints.clear();
                footprints.extend(region.iter().map(|group| Footprint::of(function, cpu, group)));
                refine(&mut footprints, &becomes);
                if cpu.pushes_arguments() {
                    keep_arguments_in_order(function, cpu, region, &mut footprints);
                }
                scheduler.order(region, &footprints, &mut scheduled);
            }
            scheduled.extend(boundary.iter().copied().flatten());
        }
        scheduled.extend_from_slice(terminator);
        drop(all);
        function.blocks[block].insts.copy_from_slice(&scheduled);
        scheduled.clear();
    }
}

/// Each store of an argument seems to write the stack pointer, as it will once it is a push.
fn keep_arguments_in_order(
    function: &Function,
    cpu: &Cpu,
    region: &[&[Inst]],
    footprints: &mut [Footprint],
) {
    let stack = Resource::Unit(cpu.tables[cpu.frame.stack_pointer].units[0]);
    for (group, footprint) in region.iter().zip(footprints) {
        if group.iter().any(|inst| function.operands(inst).contains(&Operand::Slot(OUTGOING))) {
            footprint.writes.push(stack);
        }
    }
}

/// The cycle in which each packet of a block is issued, if all that it is given is ready at once.
pub(crate) fn cycles(function: &Function, cpu: &Cpu, insts: &[Inst]) -> Vec<u32> {
    let (mut pipeline, mut cycles) = (Pipeline::new(cpu.model()), Vec::new());
    let mut ready = vec![0; cpu.tables.registers.units.into()];
    for packet in packets(insts) {
        let timed = || packet.iter().filter_map(|inst| Some((inst, cpu.timing(inst.real()?))));
        let mut start = pipeline.cycle;
        for (inst, timing) in timed() {
            start = start.max(pipeline.units_free_at(timing));
            function.effects(cpu, inst, |resource, role| match resource {
                Resource::Unit(unit) if role.reads() && !role.is_late() => {
                    start = start.max(ready[usize::from(unit)])
                }
                _ => {}
            });
        }
        for (inst, timing) in timed() {
            pipeline.issue(timing, start, cpu.model().issue_width);
            for unit in function.written_units(cpu, inst) {
                ready[usize::from(unit)] = start + u32::from(timing.latency);
            }
        }
        if cpu.tables.packets.is_some() || packet.iter().any(|own| own.kind(cpu) != Kind::Plain) {
            (pipeline.cycle, pipeline.issued) = (pipeline.cycle.max(start + 1), 0);
        }
        cycles.push(start);
    }
    cycles
}

/// Drops writes of fixed registers that nothing reads, such as unused flags, and adds the wish
/// about parameters. No fixed register is live out of a region.
fn refine(footprints: &mut [Footprint], becomes: &Becomes) {
    let is_fixed = |resource: &Resource| matches!(resource, Resource::Unit(_));
    let read: SmallVec<[Resource; 8]> = footprints
        .iter()
        .flat_map(|footprint| &footprint.reads)
        .copied()
        .filter(is_fixed)
        .collect();
    for footprint in footprints {
        footprint.writes.retain(|resource| !is_fixed(resource) || read.contains(resource));
        if let Some(&Resource::Virtual(result)) = footprint.writes.first() {
            footprint.writes.extend(becomes[result].map(Resource::Virtual));
        }
    }
}

struct Scheduler<'a> {
    cpu: &'a Cpu,
    lookahead: usize,
}

/// The state of the processor: the cycle, what has issued in it, and when each unit is free.
struct Pipeline {
    cycle: u32,
    issued: u8,
    free_at: SmallVec<[SmallVec<[u32; 4]>; 8]>,
}

impl Scheduler<'_> {
    fn timings(&self, group: &[Inst]) -> impl Iterator<Item = &'static Timing> {
        group.iter().filter_map(Inst::real).map(|id| self.cpu.timing(id))
    }

    fn order(&self, region: &[&[Inst]], footprints: &[Footprint], out: &mut Vec<Inst>) {
        let (model, needs) = (self.cpu.model(), dependences(footprints));
        let latencies: SmallVec<[u32; MAX_REGION]> = region
            .iter()
            .map(|group| self.timings(group).map(|timing| u32::from(timing.latency)).sum())
            .collect();
        // The cycles from the start of each group to the end of the longest chain that it feeds.
        let mut heights = latencies.clone();
        for index in (0..region.len()).rev() {
            members(needs[index].values).for_each(|earlier| {
                heights[earlier] = heights[earlier].max(latencies[earlier] + heights[index])
            });
        }
        let mut pipeline = Pipeline::new(model);
        // The second of a pair may come from further on.
        let beyond = if self.cpu.tables.tuning.pairs_loads { 2 * self.lookahead } else { 0 };
        let (mut done, mut finished_at, mut last) = (0u64, [0u32; MAX_REGION], None::<usize>);
        for _ in 0..region.len() {
            let pairs = |index: usize| {
                last.is_some_and(|last| are_neighbours(&footprints[last], &footprints[index]))
            };
            let horizon = done.trailing_ones() as usize + self.lookahead;
            let end = region.len().min(horizon + beyond);
            let mut best = (true, u32::MAX, Reverse(0), 0);
            for index in members(!done & u64::MAX >> (MAX_REGION - end)) {
                if needs[index].all & !done != 0 {
                    continue;
                }
                let is_paired = pairs(index);
                if index >= horizon && !is_paired {
                    continue;
                }
                let finished = members(needs[index].values).map(|earlier| finished_at[earlier]);
                let mut start = finished.fold(pipeline.cycle, u32::max);
                // Its units could only make it later still.
                if (!is_paired, start, Reverse(heights[index]), index) >= best {
                    continue;
                } else if let Some(timing) = self.timings(region[index]).next() {
                    start = start.max(pipeline.units_free_at(timing));
                }
                best = best.min((!is_paired, start, Reverse(heights[index]), index));
            }
            // The first waiting group depends only on earlier ones, so there is a best.
            let (_, start, _, index) = best;
            self.timings(region[index])
                .for_each(|timing| pipeline.issue(timing, start, model.issue_width));
            (done, finished_at[index], last) =
                (done | 1 << index, start + latencies[index], Some(index));
            out.extend_from_slice(region[index]);
        }
    }
}

impl Pipeline {
    fn new(model: &Model) -> Pipeline {
        let free_at = model.resources.iter().map(|own| smallvec![0; own.count.into()]).collect();
        Pipeline { cycle: 0, issued: 0, free_at }
    }
    fn units_free_at(&self, timing: &Timing) -> u32 {
        timing
            .resources
            .iter()
            .filter_map(|&resource| self.free_at[usize::from(resource)].iter().copied().min())
            .max()
            .unwrap_or(0)
    }

    fn issue(&mut self, timing: &Timing, start: u32, width: u8) {
        if start > self.cycle {
            (self.cycle, self.issued) = (start, 0);
        }
        for &resource in timing.resources {
            if let Some(unit) = self.free_at[usize::from(resource)].iter_mut().min() {
                *unit = self.cycle + u32::from(timing.occupancy);
            }
        }
        self.issued += 1;
        if self.issued >= width {
            (self.cycle, self.issued) = (self.cycle + 1, 0);
        }
    }
}

/// Like accesses to adjacent memory stay together, where a peephole can pair them.
fn are_neighbours(first: &Footprint, second: &Footprint) -> bool {
    let (Some(first), Some(second)) = (&first.memory, &second.memory) else { return false };
    let adjacent = first.place.zip(second.place).is_some_and(|((a, size), (b, other_size))| {
        a.base == b.base && size == other_size && a.offset.abs_diff(b.offset) == u64::from(size)
    });
    adjacent && first.stores == second.stores
}
