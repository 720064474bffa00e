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
    /// With the point of the copy.
    Fixed(Reg, Point),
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
    pub(super) places: SecondaryMap<BlockId, u32>,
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
        super::crossing::extend_over_blocks(&mut liveness, flow);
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

    /// A lower bound on the bytes of spill slots, from the most variables that are live at once.
    pub(super) fn least_spilled(&self, cpu: &Cpu) -> u64 {
        let (mut changes, mut least_size) = (vec![0i32; self.places_by_index.len()], u32::MAX);
        for variable in self.variables.iter().filter(|own| own.remake.is_none()) {
            for span in &variable.spans {
                changes[span.from.div_ceil(2) as usize] += 1;
                changes[span.to.div_ceil(2) as usize] -= 1;
                least_size = least_size.min(cpu.tables[variable.pool].spill_size);
            }
        }
        let (mut live, mut most) = (0, 0);
        for change in changes {
            live += change;
            most = most.max(live);
        }
        (most as u64).saturating_sub(cpu.tables.registers.units.into()) * u64::from(least_size)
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
