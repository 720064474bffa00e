//! Joins registers that a copy or an edge connects, if they are never live together.
//!
//! The most frequent copies go first. One that cannot be removed leaves a hint.

use std::collections::BTreeSet;

use cranelift_entity::EntityRef;

use super::live::{Hint, Liveness, Point, Span, Variable};
use tdc_cpu::Cpu;
use tdc_machine::{Flow, Function, Opcode, Operand, RegOperand, VReg};

/// The most spans that are moved to make room for one, so that joining is not quadratic.
const MAX_SHIFT: usize = 256;

struct Link {
    price: f32,
    ends: [VReg; 2],
    /// The point of the copy, unless it is an edge or inside a group.
    point: Option<Point>,
    /// The two are to stay apart.
    is_visit: bool,
}

pub(super) fn coalesce(
    liveness: &mut Liveness,
    function: &Function,
    flow: &Flow,
    cpu: &Cpu,
    may_join: bool,
) {
    let mut links = Vec::new();
    for &id in &flow.graph.order {
        let (block, price) = (&function.blocks[id], flow.price[id]);
        for (inst, point) in block.insts.iter().zip((liveness.block_span(id).from + 2..).step_by(2))
        {
            if let (Opcode::Copy, &[Operand::Reg(to), Operand::Reg(from)]) =
                (inst.opcode, function.operands(inst))
                && let (Some(to), Some(whole), Some(index)) = (to.virt(), from.virt(), from.part)
            {
                hint_part(liveness, price, to, whole, index);
            } else if inst.real().is_some_and(|id| cpu.tables[id].joins_parts) {
                hint_joined(liveness, price, function.registers(inst));
            }
            let Some((to, from)) = function.as_copy(inst) else { continue };
            match (
                to.virt().zip(from.virt()),
                to.virt().or(from.virt()).zip(to.phys().or(from.phys())),
            ) {
                (Some((to, from)), _) => links.push(Link {
                    price,
                    ends: [to, from],
                    point: Some(point).filter(|_| !inst.is_glued),
                    is_visit: inst.is_pinned,
                }),
                (_, Some((virt, reg))) => {
                    liveness.variables[virt.index()].hints.push((price, Hint::Fixed(reg, point)))
                }
                _ => {}
            }
        }
        for successor in &block.successors {
            let pairs = function.blocks[successor.to].params.iter().zip(&successor.args);
            links.extend(pairs.map(|(&param, &argument)| Link {
                price,
                ends: [param, argument],
                point: None,
                is_visit: false,
            }));
        }
    }
    // Positive floats are in the order of their bits.
    links.sort_by_key(|link| !link.price.to_bits());
    // For each variable, the spans that wait until the end for their place in its list.
    let (mut joined, mut waiting) = (Vec::new(), vec![BTreeSet::new(); liveness.variables.len()]);
    for link in links {
        let mut ends = link.ends.map(|end| find(&mut liveness.leaders, end));
        ends.sort_by_key(|end| {
            liveness.variables[end.index()].spans.len() + waiting[end.index()].len()
        });
        if let Ok([small, large]) = liveness.variables.get_disjoint_mut(ends.map(VReg::index)) {
            settle(small, &mut waiting[ends[0].index()]);
            let waiting = &mut waiting[ends[1].index()];
            let overlaps = || small.spans.iter().any(|&span| meets(large, waiting, span));
            let Some(pool) = cpu
                .meet(small.pool, large.pool)
                .filter(|_| may_join && !link.is_visit && !overlaps())
            else {
                small.hints.push((link.price, Hint::Virtual(ends[1])));
                large.hints.push((link.price, Hint::Virtual(ends[0])));
                continue;
            };
            large.pool = pool;
            absorb(large, waiting, small);
            liveness.leaders[ends[0].index()] = ends[1];
            joined.push(ends[1]);
        }
        if let Some(point) = link.point {
            liveness.is_coalesced[point as usize / 2] = true;
        }
    }
    for index in 0..liveness.leaders.len() {
        liveness.leaders[index] = find(&mut liveness.leaders, VReg::new(index));
    }
    joined.sort_unstable();
    joined.dedup();
    for leader in joined {
        let variable = &mut liveness.variables[leader.index()];
        settle(variable, &mut waiting[leader.index()]);
        let mut uses = std::mem::take(&mut variable.uses);
        uses.sort_unstable_by_key(|each| each.span);
        uses.into_iter()
            .filter(|each| !liveness.is_coalesced[each.span.from as usize / 2])
            .for_each(|each| variable.add_use(each));
    }
}

fn hint_part(liveness: &mut Liveness, price: f32, part: VReg, whole: VReg, index: u8) {
    liveness.variables[part.index()].hints.push((price, Hint::PartOf(whole, index)));
    liveness.variables[whole.index()].hints.push((price, Hint::WholeOf(part, index)));
}

/// The first register is made of the others.
fn hint_joined(liveness: &mut Liveness, price: f32, mut all: impl Iterator<Item = RegOperand>) {
    let Some(whole) = all.next().and_then(RegOperand::virt) else { return };
    for (operand, index) in all.zip(0..) {
        match (operand.virt(), operand.part) {
            (Some(part), None) => hint_part(liveness, price, part, whole, index),
            (Some(other), Some(own)) if own == index => {
                liveness.variables[whole.index()].hints.push((price, Hint::Virtual(other)));
                liveness.variables[other.index()].hints.push((price, Hint::Virtual(whole)));
            }
            _ => {}
        }
    }
}

fn find(leaders: &mut [VReg], mut virt: VReg) -> VReg {
    while leaders[virt.index()] != virt {
        leaders[virt.index()] = leaders[leaders[virt.index()].index()];
        virt = leaders[virt.index()];
    }
    virt
}

fn meets(variable: &Variable, waiting: &BTreeSet<Span>, span: Span) -> bool {
    let before = waiting.range(..Span { from: span.to, to: 0 }).next_back();
    before.is_some_and(|last| last.to > span.from) || variable.spans_in(span).next().is_some()
}

fn settle(variable: &mut Variable, waiting: &mut BTreeSet<Span>) {
    if !waiting.is_empty() {
        variable.spans.extend(std::mem::take(waiting));
        variable.spans.sort();
    }
}

fn absorb(large: &mut Variable, waiting: &mut BTreeSet<Span>, small: &mut Variable) {
    for span in std::mem::take(&mut small.spans) {
        let index = large.spans.partition_point(|other| other.from < span.from);
        if large.spans.len() - index <= MAX_SHIFT {
            large.spans.insert(index, span);
        } else {
            waiting.insert(span);
        }
    }
    large.uses.append(&mut small.uses);
    large.hints.append(&mut small.hints);
    (large.remake, large.has_one_definition) = (None, false);
}
