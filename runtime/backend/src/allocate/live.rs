//! Numbers the code, and finds where each register is live.
//!
//! Each block has an index for its start, and then one for each instruction. Index `i` reads at
//! point `2i` and writes at `2i + 1`. Spans of points are half open.

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use tdc_ir::graph::{BlockId, table};
use tdc_tables::{Kind, PoolId, Reg, Role};

use super::units::Points;
use tdc_cpu::Cpu;
use tdc_machine::{Flow, Function, Inst, Opcode, Resource, VReg, groups};

/// How many blocks the search for exact lives may visit in one function.
const LEAST_BUDGET: usize = 1 << 18;
const BUDGET_PER_INSTRUCTION: usize = 16;

pub(super) type Point = u32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    pub(super) from: Point,
    pub(super) to: Point,
}

/// A glued group that needs a variable in a register.
#[derive(Clone, Copy)]
pub(super) struct Use {
    /// From the start of the group to its last read or, if it writes the variable, to its end.
    pub(super) span: Span,
    pub(super) price: f32,
    pub(super) writes: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hint {
    Fixed(Reg),
    Virtual(VReg),
    PartOf(VReg, u8),
    WholeOf(VReg, u8),
}

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) pool: PoolId,
    pub(super) spans: SmallVec<[Span; 2]>,
    pub(super) uses: SmallVec<[Use; 3]>,
    /// What it is copied to or from, and how often.
    pub(super) hints: SmallVec<[(f32, Hint); 1]>,
    /// Its only definition, if that can be repeated anywhere.
    pub(super) remake: Option<Inst>,
    /// It gets its value from one instruction, and not from an edge.
    pub(super) has_one_definition: bool,
}

pub(super) struct Liveness {
    /// The first point of each block in the flow's order, and then the end of the code.
    pub(super) starts: Vec<Point>,
    /// The place in that order of each block, and of the block of each index.
    places: SecondaryMap<BlockId, u32>,
    places_by_index: Vec<u32>,
    /// By virtual register. One that was joined to another is empty.
    pub(super) variables: Vec<Variable>,
    pub(super) leaders: Vec<VReg>,
    /// Where each unit is taken by a fixed register or a clobber.
    pub(super) fixed: Points,
    /// The points of the calls.
    pub(super) calls: Vec<Point>,
    /// For each index: whether it is a copy within one variable.
    pub(super) is_coalesced: Vec<bool>,
}

impl Liveness {
    pub(super) fn new(function: &Function, flow: &Flow, cpu: &Cpu) -> Liveness {
        let (mut starts, mut places) = (Vec::new(), table(function.blocks.len()));
        let mut places_by_index = Vec::with_capacity(function.operands.len() / 2);
        for (place, &block) in flow.graph.order.iter().enumerate() {
            places[block] = place as u32;
            starts.push(2 * places_by_index.len() as Point);
            let count = 1 + function.blocks[block].insts.len();
            places_by_index.extend(std::iter::repeat_n(place as u32, count));
        }
        let end = 2 * places_by_index.len() as Point;
        starts.push(end);
        places_by_index.push(flow.graph.order.len() as u32);
        let variable = |&pool| Variable {
            pool,
            spans: SmallVec::new(),
            uses: SmallVec::new(),
            hints: SmallVec::new(),
            remake: None,
            has_one_definition: false,
        };
        let mut liveness = Liveness {
            starts,
            places,
            places_by_index,
            variables: function.pools.values().map(variable).collect(),
            leaders: function.pools.keys().collect(),
            fixed: Points::new(cpu.tables.registers.units, end),
            calls: Vec::new(),
            is_coalesced: vec![false; end as usize / 2],
        };
        let mut written_at = vec![0; cpu.tables.registers.units.into()];
        flow.graph
            .order
            .iter()
            .for_each(|&block| liveness.scan(function, flow, cpu, block, &mut written_at));
        liveness.extend_over_blocks(flow);
        liveness
    }

    pub(super) fn block_span(&self, block: BlockId) -> Span {
        let place = self.places[block] as usize;
        Span { from: self.starts[place], to: self.starts[place + 1] }
    }

    pub(super) fn place_of(&self, point: Point) -> usize {
        self.places_by_index[point as usize / 2] as usize
    }

    pub(super) fn leader(&self, virt: VReg) -> VReg {
        self.leaders[virt.index()]
    }

    pub(super) fn variable(&self, leader: VReg) -> &Variable {
        &self.variables[leader.index()]
    }

    /// Gives each register that a block mentions one span there, from its definition or the block's
    /// start. The defining block comes first in the order, so its span is the first.
    fn scan(
        &mut self,
        function: &Function,
        flow: &Flow,
        cpu: &Cpu,
        id: BlockId,
        written_at: &mut [Point],
    ) {
        let block = &function.blocks[id];
        let whole = self.block_span(id);
        let price = flow.price[id];
        let cover =
            |variable: &mut Variable, from: Point, to: Point| match variable.spans.last_mut() {
                Some(last) if last.from >= whole.from => last.to = last.to.max(to),
                _ => variable.spans.push(Span { from, to }),
            };
        block.params.iter().for_each(|param| {
            cover(&mut self.variables[param.index()], whole.from, whole.from + 1)
        });
        let (mut point, mut written) = (whole.from + 2, SmallVec::<[(u16, Point); 128]>::new());
        for group in groups(&block.insts) {
            let (start, end) = (point, point + 2 * group.len() as Point);
            for inst in group {
                // Reads of fixed registers come first, whatever the order of the operands.
                written.clear();
                function.effects(cpu, inst, |resource, role| {
                    let from = if role == Role::EarlyDef { point } else { point + 1 };
                    match resource {
                        Resource::Unit(unit) if !cpu.is_allocatable[usize::from(unit)] => {}
                        // The epilogue restores what a return reads.
                        Resource::Unit(_)
                            if role == Role::Use && inst.kind(cpu) == Kind::Return => {}
                        Resource::Unit(unit) if role.writes() => written.push((unit, from)),
                        Resource::Unit(unit) => self.fixed.insert(
                            unit,
                            Span {
                                from: written_at[usize::from(unit)].max(whole.from),
                                to: point + 1,
                            },
                        ),
                        Resource::Virtual(virt) => {
                            let variable = &mut self.variables[virt.index()];
                            let writes = role.writes();
                            if writes {
                                // Nothing can be stored after the group that leaves the block.
                                variable.has_one_definition = variable.spans.is_empty()
                                    && !(end == whole.to && block.branches());
                                variable.remake = Some(*inst).filter(|_| {
                                    variable.has_one_definition && can_remake(function, cpu, group)
                                });
                            }
                            cover(
                                variable,
                                if writes { from } else { whole.from },
                                point + 1 + Point::from(writes),
                            );
                            variable.add_use(Use {
                                span: Span { from: start, to: end - Point::from(!writes) },
                                price,
                                writes,
                            });
                        }
                    }
                });
                for &(unit, from) in &written {
                    self.fixed.insert(unit, Span { from, to: point + 2 });
                    written_at[usize::from(unit)] = from;
                }
                self.calls.extend((inst.kind(cpu) == Kind::Call).then_some(point + 1));
                point += 2;
            }
        }
        for argument in block.successors.iter().flat_map(|successor| &successor.args) {
            cover(&mut self.variables[argument.index()], whole.from, whole.to);
        }
    }

    /// For each place, the last from which control can come back to it or to an earlier one.
    fn last_returns(&self, flow: &Flow) -> Vec<usize> {
        let mut last = Vec::with_capacity(flow.graph.order.len());
        for (place, &block) in flow.graph.order.iter().enumerate() {
            let sources =
                flow.graph.predecessors(block).iter().map(|&from| self.places[from] as usize);
            last.push(sources.fold(place.max(last.last().copied().unwrap_or(0)), usize::max));
        }
        for place in (0..last.len()).rev() {
            last[place] = last[last[place]];
        }
        last
    }

    /// Walks back from each block that uses a register to the one that defines it.
    ///
    /// With many registers live across many blocks, that is quadratic. Once the walks have used up
    /// their budget, a register is instead taken to be live from its definition to the last place that
    /// can reach a use. That costs some needless moves, and is never wrong.
    fn extend_over_blocks(&mut self, flow: &Flow) {
        let mut budget = LEAST_BUDGET + BUDGET_PER_INSTRUCTION * self.places_by_index.len();
        let mut last_returns = Vec::new();
        let mut live_in = vec![usize::MAX; self.starts.len()];
        let mut live_out = vec![usize::MAX; self.starts.len()];
        let (mut work, mut spans, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        for index in 0..self.variables.len() {
            let [defined, ref used @ ..] = self.variables[index].spans[..] else { continue };
            if used.is_empty() {
                continue;
            }
            let home = self.place_of(defined.from);
            let last_use = self.place_of(used[used.len() - 1].from);
            if budget == 0 && last_use > home + BUDGET_PER_INSTRUCTION {
                if last_returns.is_empty() {
                    last_returns = self.last_returns(flow);
                }
                let to = self.starts[last_returns[last_use] + 1];
                self.variables[index].spans =
                    [Span { from: defined.from, to }].into_iter().collect();
                continue;
            }
            work.extend(used.iter().map(|span| self.place_of(span.from)));
            work.iter().chain([&home]).for_each(|&place| live_in[place] = index);
            spans.extend_from_slice(&self.variables[index].spans);
            while let Some(place) = work.pop() {
                for &predecessor in flow.graph.predecessors(flow.graph.order[place]) {
                    let place = self.places[predecessor] as usize;
                    if std::mem::replace(&mut live_out[place], index) != index {
                        passed.push(place as u32);
                        work.extend(
                            (std::mem::replace(&mut live_in[place], index) != index)
                                .then_some(place),
                        );
                    }
                }
            }
            budget = budget.saturating_sub(passed.len());
            // Most of a long stretch is often live, and then reading it off is quicker than
            // sorting.
            let last = passed.iter().copied().max().unwrap_or(0);
            if last.saturating_sub(home as u32) as usize <= 8 * passed.len() {
                passed.clear();
                passed.extend(
                    (home as u32..=last).filter(|&place| live_out[place as usize] == index),
                );
            } else {
                passed.sort_unstable();
            }
            let own = spans.len();
            for place in passed.drain(..).map(|place| place as usize) {
                let whole =
                    Span { from: self.starts[place].max(defined.from), to: self.starts[place + 1] };
                match spans[own..].last_mut() {
                    Some(Span { to, .. }) if *to == whole.from => *to = whole.to,
                    _ => spans.push(whole),
                }
            }
            spans.sort();
            spans.dedup_by(|next, last| {
                let joins = next.from <= last.to;
                last.to = if joins { last.to.max(next.to) } else { last.to };
                joins
            });
            self.variables[index].spans = spans.drain(..).collect();
        }
    }
}

impl Variable {
    /// Uses come in order. Those of one group become one.
    pub(super) fn add_use(&mut self, new: Use) {
        match self.uses.last_mut() {
            Some(last) if last.span.from == new.span.from => {
                (last.span.to, last.writes) =
                    (last.span.to.max(new.span.to), last.writes || new.writes)
            }
            _ => self.uses.push(new),
        }
    }

    /// The parts of `within` where it is live.
    pub(super) fn spans_in(&self, within: Span) -> impl Iterator<Item = Span> + Clone {
        let rest = &self.spans[self.spans.partition_point(|span| span.to <= within.from)..];
        let overlapping = rest.iter().take_while(move |span| span.from < within.to);
        overlapping
            .map(move |span| Span { from: span.from.max(within.from), to: span.to.min(within.to) })
    }

    pub(super) fn is_live_at(&self, point: Point) -> bool {
        self.spans_in(Span { from: point, to: point + 1 }).next().is_some()
    }
}

fn can_remake(function: &Function, cpu: &Cpu, group: &[Inst]) -> bool {
    group[0].opcode != Opcode::Copy
        && function.registers(&group[0]).skip(1).all(|register| register.virt().is_none())
        && function.pure_result(cpu, group).is_some()
}
