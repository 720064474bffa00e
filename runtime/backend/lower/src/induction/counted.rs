//! Loops that are counted as the CPU's own loop instruction counts.

use tdc_ir::{Build, Data, Node, NodeId};
use tdc_tables::{Op, Ty};

use super::{Counter, Reducer};

impl Reducer<'_> {
    /// Gives the loop such a counter, if its rounds are sure to fit. The loop goes on until the old
    /// counter plus `ahead` is `limit`, and now does so until the two results are equal.
    pub(super) fn count_down(
        &mut self,
        counter: &Counter,
        ahead: i64,
        limit: NodeId,
    ) -> Option<[NodeId; 2]> {
        let (tuning, step) = (&self.cpu.tables.tuning, counter.next.offset);
        let (narrow, old) = (Ty::int(tuning.counter_bits), self.ty(limit));
        if tuning.counter_bits == 0 || step == 0 || !counter.next.terms.is_empty() {
            return None;
        }
        let mut entries = self.graph.predecessors(self.header).iter().filter(|&&b| b != self.latch);
        let (&entry, None) = (entries.next()?, entries.next()) else { return None };
        let edge = self.dag.blocks[entry].edges.iter().position(|own| own.to == self.header)?;
        let first = self.dag.blocks[entry].edges[edge].args[counter.index];
        let (ty, 1) = self.cpu.parts(narrow) else { return None };

        // How often the branch goes back.
        let repeats = match (self.dag.constant(first), self.dag.constant(limit)) {
            (Some(first), Some(limit)) => {
                let distance = old.wrap(limit.wrapping_sub(first).wrapping_sub(ahead));
                let count = distance.checked_div(step).filter(|own| own * step == distance)?;
                (0..=narrow.mask() as i64).contains(&count).then(|| self.int(ty, count))?
            }
            _ if old == narrow && step.abs() == 1 => {
                let first = self.with(Op::Add, first, ahead);
                let (high, low) = if step == 1 { (limit, first) } else { (first, limit) };
                let count = self.binary(Op::Sub, high, low);
                if ty == old { count } else { self.op(Op::AnyExt, ty, &[count]) }
            }
            _ => return None,
        };
        let start = self.with(Op::Add, repeats, tuning.counter_end + 1);

        // next = (param & ~mask) | ((param - 1) & mask)
        let param = self.dag.nodes.push(Node::new(Op::Param, ty, &[], Data::None));
        let mask = narrow.mask() as i64;
        let (rest, less) = (self.with(Op::And, param, !mask), self.with(Op::Add, param, -1));
        let low = self.with(Op::And, less, mask);
        let next = self.binary(Op::Or, rest, low);
        self.dag.blocks[self.header].params.push(param);
        self.dag.blocks[entry].edges[edge].args.push(start);
        let back = self.dag.blocks[self.latch].edges.iter_mut().find(|own| own.to == self.header);
        back.expect("a latch goes to its header").args.push(next);
        Some([self.with(Op::And, next, mask), self.int(ty, tuning.counter_end & mask)])
    }
}
