//! Lets one branch make all the selections that have the same condition.
//!
//! Where choosing a value takes a branch or a predicate anyway, the legaliser puts a selection off
//! until something needs it. Those that have gathered by then become parameters of one block, and
//! what only one side needs can sink into that side.

use tdc_ir::{Build, NodeId, Nodes};
use tdc_tables::Op;

use super::Rebuild;

/// Bounds the time to tell whether a node needs one of them.
const MAX_SELECTIONS: usize = 16;

impl Rebuild<'_> {
    /// Says whether the old node `id` is put off. If it needs any that are, those are made.
    #[inline]
    pub(super) fn put_off(&mut self, id: NodeId) -> bool {
        let (old, node) = (self.old, &self.old[id]);
        let can_wait = node.op == Op::Select && !node.ty.is_vector() && self.uses[id] > 0;
        if let Some(&first) = self.selections.first() {
            // A floating operation may read anything.
            let is_waiting = |own: NodeId| {
                self.selections.contains(&own) || old[own].floating && !old[own].args().is_empty()
            };
            if node.ends_block()
                || node.op == Op::Call
                || self.selections.len() == MAX_SELECTIONS
                || can_wait && node.args()[0] != old[first].args()[0]
                || old.inputs(id).any(is_waiting)
            {
                self.make_selections();
            }
        }
        self.selections.extend(can_wait.then_some(id));
        can_wait
    }

    fn make_selections(&mut self) {
        let (old, ids) = (self.old, std::mem::take(&mut self.selections));
        let condition = self.single(old[ids[0]].args()[0]);
        let [yes, no] = [1, 2].map(|side| {
            self.all_parts(&Nodes::from_iter(ids.iter().map(|&id| old[id].args()[side])))
        });
        self.new.location = old.locations[ids[0]];
        let chosen = self.new.select_parts(condition, &yes, &no);
        self.set_each(ids.into_iter(), &chosen);
    }

    /// `x op (c ? y : 0)` as `c ? x op y : x`, where the operation can then run only if `c` holds.
    pub(super) fn within_selection(&mut self, id: NodeId) -> Option<NodeId> {
        let (old, node) = (self.old, &self.old[id]);
        let (Op::Add | Op::Sub | Op::Or | Op::Xor, &[left, right]) = (node.op, node.args()) else {
            return None;
        };
        let orders =
            [(left, right), (right, left)].into_iter().take(if node.op == Op::Sub { 1 } else { 2 });
        for (kept, chosen) in orders {
            if let Some([condition, yes, no]) = old.unpack(chosen, Op::Select)
                && let Some(zero) = [yes, no].iter().position(|&own| old.constant(own) == Some(0))
                && self.uses[chosen] == 1
                && !old[kept].floating
                && !node.ty.is_vector()
            {
                let [condition, kept, other] =
                    [condition, kept, [no, yes][zero]].map(|own| self.single(own));
                let mut sides = [self.new.binary(node.op, kept, other); 2];
                sides[zero] = kept;
                return Some(self.new.select(condition, sides[0], sides[1]));
            }
        }
        None
    }
}
