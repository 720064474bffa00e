//! Extends each life over the blocks between its definition and its uses.
//!
//! This is the usual backward flow of data, for 64 variables at a time. Those of a batch are defined
//! near each other, so a batch of short lives visits few blocks.
//!
//! With many registers live across many blocks, that is still quadratic. Once the budget is used up,
//! a long life is instead taken to last from its definition to the last place that can reach a use.
//! That costs some needless moves, and is never wrong.

use std::collections::BinaryHeap;

use smallvec::smallvec;
use tdc_machine::Flow;
use tdc_machine::dependence::members;

use super::live::{Liveness, Span};

/// How many blocks may be visited, and spans made, in one function.
const LEAST_BUDGET: usize = 1 << 18;
const BUDGET_PER_INSTRUCTION: usize = 16;

/// Each set has a bit for each variable of the batch.
#[derive(Clone, Copy, Default)]
struct Block {
    defined: u64,
    live_in: u64,
    live_out: u64,
    is_queued: bool,
}

struct Solver<'a> {
    liveness: &'a mut Liveness,
    flow: &'a Flow,
    budget: usize,
    /// By place. They are empty between batches.
    blocks: Vec<Block>,
    /// The places whose predecessors have yet to learn what is live into them.
    queue: BinaryHeap<usize>,
    /// The spans of each variable of the batch.
    spans: Vec<Vec<Span>>,
}

/// So far a variable has one span in each block that mentions it, and that of its definition first.
pub(super) fn extend_over_blocks(liveness: &mut Liveness, flow: &Flow) {
    let all = liveness.variables.iter().enumerate();
    let crossing = all.filter(|(_, own)| own.spans.len() > 1);
    let mut crossing = Vec::from_iter(crossing.map(|(index, own)| (own.spans[0].from, index)));
    if crossing.is_empty() {
        return;
    }
    crossing.sort_unstable();
    let mut solver = Solver {
        budget: LEAST_BUDGET + BUDGET_PER_INSTRUCTION * liveness.is_coalesced.len(),
        blocks: vec![Block::default(); flow.graph.order.len() + 1],
        queue: BinaryHeap::new(),
        spans: vec![Vec::new(); crossing.len().min(64)],
        liveness,
        flow,
    };
    let mut last_returns = None;
    for batch in crossing.chunks(64) {
        let mut batch = Vec::from_iter(batch.iter().map(|own| own.1));
        if solver.budget == 0 {
            let last_returns = last_returns.get_or_insert_with(|| solver.last_returns());
            batch.retain(|&index| !solver.guess(index, last_returns));
        }
        solver.solve(&batch);
    }
}

impl Solver<'_> {
    fn solve(&mut self, batch: &[usize]) {
        let mut last = 0;
        for (bit, &index) in batch.iter().enumerate() {
            let own = &self.liveness.variables[index].spans;
            self.spans[bit].extend_from_slice(own);
            self.blocks[self.liveness.place_of(own[0].from)].defined |= 1 << bit;
            for at in 1..own.len() {
                let place = self.liveness.place_of(self.spans[bit][at].from);
                self.enter(place, 1 << bit);
                last = last.max(place);
            }
        }
        let Some(defined) = self.spans[0].first() else { return };
        let mut first = self.liveness.place_of(defined.from);
        while let Some(place) = self.queue.pop() {
            self.budget = self.budget.saturating_sub(1);
            self.blocks[place].is_queued = false;
            let live = self.blocks[place].live_in;
            for &from in self.flow.graph.predecessors(self.flow.graph.order[place]) {
                let from = self.liveness.places[from] as usize;
                self.blocks[from].live_out |= live;
                self.enter(from, live & !self.blocks[from].defined);
                (first, last) = (first.min(from), last.max(from));
            }
        }
        self.read_off(first, last);
        for (spans, &index) in self.spans.iter_mut().zip(batch) {
            self.budget = self.budget.saturating_sub(spans.len());
            join(spans);
            self.liveness.variables[index].spans = spans[..].into();
            spans.clear();
        }
    }

    /// Says that these variables are live into the block.
    fn enter(&mut self, place: usize, live: u64) {
        let block = &mut self.blocks[place];
        if live & !block.live_in != 0 && !std::mem::replace(&mut block.is_queued, true) {
            self.queue.push(place);
        }
        block.live_in |= live;
    }

    /// Adds a span for each row of blocks that a variable is live out of.
    fn read_off(&mut self, first: usize, last: usize) {
        self.budget = self.budget.saturating_sub(last - first);
        let (mut before, mut since) = (0, [0; 64]);
        for place in first..=last + 1 {
            let live = std::mem::take(&mut self.blocks[place]).live_out;
            let start = self.liveness.starts[place];
            for bit in members(live & !before) {
                since[bit] = start.max(self.spans[bit][0].from);
            }
            for bit in members(before & !live) {
                self.spans[bit].push(Span { from: since[bit], to: start });
            }
            before = live;
        }
    }

    /// Gives a variable one span that is sure to be long enough, unless its life is short.
    fn guess(&mut self, index: usize, last_returns: &[usize]) -> bool {
        let spans = &self.liveness.variables[index].spans;
        let (from, last_use) = (spans[0].from, self.liveness.place_of(spans[spans.len() - 1].from));
        let is_long = last_use > self.liveness.place_of(from) + BUDGET_PER_INSTRUCTION;
        if is_long {
            let to = self.liveness.starts[last_returns[last_use] + 1];
            self.liveness.variables[index].spans = smallvec![Span { from, to }];
        }
        is_long
    }

    /// For each place, the last from which control can come back to it or to an earlier one.
    fn last_returns(&self) -> Vec<usize> {
        let graph = &self.flow.graph;
        let mut last = Vec::with_capacity(graph.order.len());
        for (place, &block) in graph.order.iter().enumerate() {
            let sources = graph.predecessors(block).iter();
            let sources = sources.map(|&from| self.liveness.places[from] as usize);
            last.push(sources.fold(place.max(last.last().copied().unwrap_or(0)), usize::max));
        }
        for place in (0..last.len()).rev() {
            last[place] = last[last[place]];
        }
        last
    }
}

/// Sorts the spans, and makes one of those that touch.
fn join(spans: &mut Vec<Span>) {
    spans.sort_by_key(|span| span.from);
    spans.dedup_by(|next, last| {
        let touches = next.from <= last.to;
        if touches {
            last.to = last.to.max(next.to);
        }
        touches
    });
}
