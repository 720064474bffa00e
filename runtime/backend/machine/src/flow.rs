//! What the machine passes know about control flow, including how often each block runs.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_cpu::Cpu;
use tdc_ir::graph::{BlockId, Dominators, ENTRY, Graph, LoopId, Loops, table};

use crate::Function;

/// Weights of edges that have none of their own, beside 1 for an ordinary edge.
const LOOP_EXIT_WEIGHT: f32 = 1.0 / 24.0;
const USUAL_WEIGHT: f32 = 1.7;
const COLD_WEIGHT: f32 = 1.0 / 2048.0;
const MAX_ITERATIONS: f32 = 64.0;
/// Frequencies stay in this range however deeply code is nested.
const FREQUENCIES: Range<f32> = 1e-12..1e12;

pub struct Flow {
    /// Its order keeps the blocks of each loop together.
    pub graph: Graph,
    pub dominators: Dominators,
    pub loops: Loops,
    /// The places of each loop's blocks in the order.
    pub extents: SecondaryMap<LoopId, Range<usize>>,
    /// The chance of each of a block's edges.
    pub chances: SecondaryMap<BlockId, SmallVec<[f32; 2]>>,
    /// Runs of each block for one call of the function.
    pub frequency: SecondaryMap<BlockId, f32>,
    /// What one instruction costs in each block.
    pub price: SecondaryMap<BlockId, f32>,
    /// Every path from these ends in `unreachable`.
    pub cold: SecondaryMap<BlockId, bool>,
}

impl Flow {
    pub fn new(function: &Function, cpu: &Cpu) -> Flow {
        let mut graph = function.graph();
        let dominators = Dominators::new(&graph);
        let loops = Loops::new(&graph, &dominators);
        graph.order = loops.contiguous(&graph);
        // What has the frame stays together too, so that it is one stretch to the allocator.
        if let Some(head) = function.frame_head.filter(|&head| head != ENTRY) {
            let start = graph.order.iter().position(|&block| block == head).unwrap_or(0);
            graph.order[start..].sort_by_key(|&block| !dominators.dominates(head, block));
        }
        let count = function.blocks.len();
        let extents = SecondaryMap::new();
        let chances = table(count);
        let frequency = table(count);
        let cold = table(count);
        let price = table(count);
        let mut flow = Flow { graph, dominators, loops, extents, chances, frequency, price, cold };
        flow.estimate_chances(function);
        flow.estimate_frequencies(function);
        for &block in &flow.graph.order {
            flow.price[block] = cpu.price(flow.frequency[block]);
        }
        flow
    }

    fn estimate_chances(&mut self, function: &Function) {
        for &block in self.graph.order.iter().rev() {
            let successors = &function.blocks[block].successors;
            self.cold[block] = function.blocks[block].is_dead_end
                || !successors.is_empty() && successors.iter().all(|s| self.cold[s.to]);
            let usual = function.blocks[block].is_usually_taken.map(|taken| usize::from(!taken));
            let weights =
                successors.iter().enumerate().map(|(index, successor)| match successor.weight {
                    Some(weight) if successors.iter().all(|other| other.weight.is_some()) => {
                        weight.max(COLD_WEIGHT)
                    }
                    _ if self.cold[successor.to] => COLD_WEIGHT,
                    _ if self.loops.exits(block, successor.to) > 0 => LOOP_EXIT_WEIGHT,
                    _ if usual == Some(index) => USUAL_WEIGHT,
                    _ => 1.0,
                });
            let mut chances = SmallVec::<[f32; 2]>::new();
            weights.for_each(|weight| chances.push(weight));
            let total: f32 = chances.iter().sum();
            chances.iter_mut().for_each(|chance| *chance /= total);
            self.chances[block] = chances;
        }
    }

    /// Finds how often each loop repeats, innermost first, and then spreads the entry's one run.
    fn estimate_frequencies(&mut self, function: &Function) {
        for (place, &block) in self.graph.order.iter().enumerate() {
            for id in self.loops.around(block) {
                let start =
                    if self.loops.all[id].header == block { place } else { self.extents[id].start };
                self.extents[id] = start..place + 1;
            }
        }
        let mut iterations = SecondaryMap::<BlockId, f32>::with_default(1.0);
        let mut arriving = table::<BlockId, f32>(function.blocks.len());
        for extent in self
            .loops
            .all
            .keys()
            .map(|id| self.extents[id].clone())
            .chain(std::iter::once(0..self.graph.order.len()))
        {
            let blocks = &self.graph.order[extent];
            blocks.iter().for_each(|&block| arriving[block] = 0.0);
            arriving[blocks[0]] = 1.0;
            for &block in blocks {
                self.frequency[block] =
                    (arriving[block] * iterations[block]).clamp(FREQUENCIES.start, FREQUENCIES.end);
                for (successor, chance) in
                    function.blocks[block].successors.iter().zip(&self.chances[block])
                {
                    arriving[successor.to] += self.frequency[block] * chance;
                }
            }
            let repeats = arriving[blocks[0]] - 1.0;
            iterations[blocks[0]] = 1.0 / (1.0 - repeats).max(1.0 / MAX_ITERATIONS);
        }
    }
}

/// Visits the blocks in order, and again while `visit` names one whose start has changed.
pub fn solve(graph: &Graph, mut visit: impl FnMut(BlockId, &mut Vec<BlockId>)) {
    let (mut is_stale, mut changed) = (SecondaryMap::<BlockId, bool>::new(), Vec::new());
    is_stale[graph.order[0]] = true;
    while graph.order.iter().any(|&block| is_stale[block]) {
        for &block in &graph.order {
            if std::mem::take(&mut is_stale[block]) {
                visit(block, &mut changed);
                changed.drain(..).for_each(|other| is_stale[other] = true);
            }
        }
    }
}
