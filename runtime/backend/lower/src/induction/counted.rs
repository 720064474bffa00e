//! Loops that are counted as the CPU's own loop instructions count.

use tdc_ir::graph::BlockId;
use tdc_ir::{Build, Data, Node, NodeId};
use tdc_tables::{Op, Shape, Ty};

use super::{Counter, Reducer};

/// How far up to look for the test that guards a loop, and into a value for its low zeros.
const MAX_DEPTH: usize = 4;

/// A loop goes on until `first`, with `step` added in each round, and then `ahead`, is `limit`.
#[derive(Clone, Copy)]
struct Count {
    first: NodeId,
    step: i64,
    ahead: i64,
    limit: NodeId,
    /// The one way into the loop: a block, and the place of its edge.
    entry: (BlockId, usize),
}

impl Reducer<'_> {
    /// Gives the loop a counter for an instruction that counts in a register, if its rounds are
    /// sure to fit. The loop then goes on until the two results are equal.
    pub(super) fn count_down(
        &mut self,
        counter: &Counter,
        ahead: i64,
        limit: NodeId,
    ) -> Option<[NodeId; 2]> {
        let (tuning, old) = (&self.cpu.tables.tuning, self.ty(limit));
        let count = self.count(counter, ahead, limit).filter(|_| tuning.counter_bits > 0)?;
        let narrow = Ty::int(tuning.counter_bits);
        let (ty, 1) = self.cpu.parts(narrow) else { return None };
        let mask = narrow.mask() as i64;
        let repeats = match self.constant_repeats(count) {
            Some(repeats) => (0..=mask).contains(&repeats).then(|| self.int(ty, repeats))?,
            None if old == narrow && count.step.abs() == 1 => {
                let distance = self.distance(count, ahead);
                if ty == old { distance } else { self.op(Op::AnyExt, ty, &[distance]) }
            }
            None => return None,
        };
        let start = self.with(Op::Add, repeats, tuning.counter_end + 1);

        // next = (param & ~mask) | ((param - 1) & mask)
        let param = self.dag.nodes.push(Node::new(Op::Param, ty, &[], Data::None));
        let (rest, less) = (self.with(Op::And, param, !mask), self.with(Op::Add, param, -1));
        let low = self.with(Op::And, less, mask);
        let next = self.binary(Op::Or, rest, low);
        self.add_param(count, [param, start, next], None);
        Some([self.with(Op::And, next, mask), self.int(ty, tuning.counter_end & mask)])
    }

    /// The same for a `HardwareLoop`, which takes a count of 0 for 1. So the rounds must be sure
    /// not to wrap, as they do where `do ... while (--n)` starts from 0.
    pub(super) fn count_rounds(
        &mut self,
        counter: &Counter,
        ahead: i64,
        limit: NodeId,
    ) -> Option<[NodeId; 2]> {
        let (count, ty) = (self.count(counter, ahead, limit)?, self.cpu.tables.pointer);
        let stride = count.step.unsigned_abs();
        let shift = i64::from(stride.trailing_zeros());
        let (start, known) = match self.constant_repeats(count) {
            Some(repeats) => {
                let rounds = u32::try_from(repeats).ok()?.checked_add(1)?;
                (u64::from(rounds) <= ty.mask()).then(|| (self.int(ty, rounds.into()), rounds))?
            }
            None if self.ty(limit) != ty || !stride.is_power_of_two() => return None,
            // It ends within one turn of the counter, so no carry is lost.
            None if self.crosses_memory(counter)
                || self.is_aligned(count) && self.is_guarded(count) =>
            {
                let distance = self.distance(count, ahead.wrapping_sub(count.step));
                (self.with(Op::Srl, distance, shift), 0)
            }
            None if stride > 1 && self.is_aligned(count) => {
                let distance = self.distance(count, ahead);
                let repeats = self.with(Op::Srl, distance, shift);
                (self.with(Op::Add, repeats, 1), 0)
            }
            None => return None,
        };
        let param = self.dag.nodes.push(Node::new(Op::Param, ty, &[], Data::None));
        let next = self.with(Op::Add, param, -1);
        self.add_param(count, [param, start, next], Some(known));
        Some([next, self.int(ty, 0)])
    }

    fn count(&self, counter: &Counter, ahead: i64, limit: NodeId) -> Option<Count> {
        let step = counter.next.offset;
        (step != 0 && counter.next.terms.is_empty()).then_some(())?;
        let mut entries = self.graph.predecessors(self.header).iter().filter(|&&b| b != self.latch);
        let (&entry, None) = (entries.next()?, entries.next()) else { return None };
        let edges = &self.dag.blocks[entry].edges;
        let mut ways_in = (0..edges.len()).filter(|&index| edges[index].to == self.header);
        let (edge, None) = (ways_in.next()?, ways_in.next()) else { return None };
        Some(Count {
            first: edges[edge].args[counter.index],
            step,
            ahead,
            limit,
            entry: (entry, edge),
        })
    }

    /// How often the branch goes back.
    fn constant_repeats(&self, count: Count) -> Option<i64> {
        let (first, limit) = (self.dag.constant(count.first)?, self.dag.constant(count.limit)?);
        let distance = limit.wrapping_sub(first).wrapping_sub(count.ahead);
        let distance = self.ty(count.limit).wrap(distance);
        distance.checked_div(count.step).filter(|own| own * count.step == distance)
    }

    /// From `first + ahead` to the limit, in the direction of the step.
    fn distance(&mut self, count: Count, ahead: i64) -> NodeId {
        let first = self.with(Op::Add, count.first, ahead);
        let (high, low) = if count.step > 0 { (count.limit, first) } else { (first, count.limit) };
        self.binary(Op::Sub, high, low)
    }

    fn add_param(&mut self, count: Count, [param, start, next]: [NodeId; 3], rounds: Option<u32>) {
        self.dag.blocks[self.header].params.push(param);
        self.dag.blocks[count.entry.0].edges[count.entry.1].args.push(start);
        let back = self.dag.blocks[self.latch].edges.iter_mut().find(|own| own.to == self.header);
        let back = back.expect("a latch goes to its header");
        back.args.push(next);
        back.rounds = rounds;
    }

    /// Whether a whole turn of the counter would take an access across all of memory.
    fn crosses_memory(&self, counter: &Counter) -> bool {
        counter.streams.iter().any(|stream| self.cannot_wrap(counter, stream))
    }

    /// Whether the counter is sure to meet its limit, and not step over it.
    fn is_aligned(&self, count: Count) -> bool {
        let zeros = [count.first, count.limit].map(|node| self.low_zeros(node, MAX_DEPTH));
        zeros[0].min(zeros[1]).min(count.ahead.trailing_zeros()) >= count.step.trailing_zeros()
    }

    fn low_zeros(&self, node: NodeId, depth: usize) -> u32 {
        if let Some(value) = self.dag.constant(node) {
            return value.trailing_zeros();
        }
        let of = |operand| self.low_zeros(operand, depth - 1);
        match (self.dag.op(node), self.dag.operands(node)) {
            _ if depth == 0 => 0,
            (Op::And | Op::Mul, &[a, b]) => of(a).max(of(b)),
            (Op::Add | Op::Sub | Op::Or, &[a, b]) => of(a).min(of(b)),
            (Op::Shl, &[_, by]) => self.dag.constant(by).map_or(0, |by| by.clamp(0, 63) as u32),
            _ => 0,
        }
    }

    /// Whether a branch on the way in would have gone elsewhere, had the counter begun at its end.
    fn is_guarded(&self, count: Count) -> bool {
        if count.ahead != count.step {
            return false;
        }
        let (mut from, mut to) = (count.entry.0, self.header);
        for _ in 0..MAX_DEPTH {
            let last = self.dag.body(from).next_back();
            if let Some([test]) = last.and_then(|last| self.dag.unpack(last, Op::Branch))
                && let Some(holds) = self.if_equal(test, [count.first, count.limit])
                && self.dag.blocks[from].edges[usize::from(!holds)].to != to
            {
                return true;
            }
            let &[before] = self.graph.predecessors(from) else { return false };
            (from, to) = (before, from);
        }
        false
    }

    /// Whether `test` holds if the two values are equal.
    fn if_equal(&self, test: NodeId, pair: [NodeId; 2]) -> Option<bool> {
        let (op, &[a, b]) = (self.dag.op(test), self.dag.operands(test)) else { return None };
        (op.shape() == Shape::IntCompare && self.ty(a).bits() <= 64).then_some(())?;
        let both = pair.iter().find_map(|&own| self.dag.constant(own));
        let value = |node| if pair.contains(&node) { both } else { self.dag.constant(node) };
        let values = match pair.contains(&a) && pair.contains(&b) {
            true => [0, 0],
            false => [value(a)?, value(b)?],
        };
        op.fold(self.ty(a), &values).map(|holds| holds != 0)
    }
}
