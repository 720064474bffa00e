//! Keeps floats that are only moved out of registers that would change them.
//!
//! Some FPUs convert on load, which makes a signalling NaN quiet, while the IR promises that a load
//! and a store keep every bit. A *raw* float is one that may come straight from memory or from an
//! integer. It is carried twice, as a float and as its bits. Stores and casts take the bits,
//! arithmetic takes the float, and whichever has no user is dropped.

use smallvec::smallvec;
use tdc_ir::{Access, AccessKind, Build, Data, NodeId, Nodes};
use tdc_tables::{Op, Ty};

use super::rebuild::Rebuild;

impl Rebuild<'_> {
    fn is_altered(&self, node: NodeId) -> bool {
        self.new.cpu.alters(self.old[node].ty)
    }

    pub(super) fn find_raw_floats(&mut self) {
        let old = self.old;
        // Each pair says that a value may become another one unchanged.
        let (mut flows, mut work) = (Vec::new(), Vec::new());
        for (id, node) in old.nodes.iter().filter(|&(id, _)| self.is_altered(id)) {
            match node.op {
                Op::Load | Op::Bitcast => work.push(id),
                Op::Select | Op::Freeze => flows.extend(node.args().iter().map(|&from| (from, id))),
                _ => {}
            }
        }
        for edge in old.blocks.values().flat_map(|block| &block.edges).filter(|_| !work.is_empty())
        {
            let pairs = edge.args.iter().copied().zip(old.blocks[edge.to].params.iter().copied());
            flows.extend(pairs.filter(|pair| self.is_altered(pair.1)));
        }
        flows.sort_unstable();
        while let Some(node) = work.pop() {
            if !std::mem::replace(&mut self.expansion.is_raw[node], true) {
                let onward = flows[flows.partition_point(|flow| flow.0 < node)..].iter();
                work.extend(onward.take_while(|flow| flow.0 == node).map(|flow| flow.1));
            }
        }
    }

    /// The bits of an old float, raw or not.
    pub(super) fn bits(&mut self, float: NodeId) -> NodeId {
        match self.parts(float)[..] {
            [_, bits] => bits,
            ref parts => self.new.op(Op::Bitcast, self.old[float].ty.to_int(), parts),
        }
    }

    /// Translates a node that makes a raw float or needs one's bits.
    pub(super) fn raw_float(&mut self, id: NodeId) -> Option<Nodes> {
        let node = self.old[id];
        let integer = |access: Access| Access { ty: access.ty.to_int(), ..access };
        let bits = match (node.op, node.data, node.args()) {
            (Op::Store, Data::Memory(access), &[value, address])
                if self.expansion.is_raw[value] =>
            {
                let operands = [self.bits(value), self.single(address)];
                return Some(smallvec![self.new.push(
                    Op::Store,
                    Ty::Void,
                    &operands,
                    Data::Memory(integer(access))
                )]);
            }
            (Op::Bitcast, _, &[value]) if self.expansion.is_raw[value] => {
                return Some(smallvec![self.bits(value)]);
            }
            _ if !self.expansion.is_raw[id] => return None,
            (Op::Load, Data::Memory(access), &[address]) => {
                let address = self.single(address);
                let bits = self.new.load(address, 0, integer(access));
                if access.kind == AccessKind::Volatile {
                    return Some(smallvec![self.new.op(Op::Bitcast, node.ty, &[bits]), bits]);
                }
                bits
            }
            (Op::Select, _, &[condition, yes, no]) => {
                let (condition, yes, no) = (self.single(condition), self.bits(yes), self.bits(no));
                self.new.select(condition, yes, no)
            }
            (Op::Freeze, _, &[value]) => self.bits(value),
            (_, _, operands) => self.single(operands[0]),
        };
        Some(smallvec![self.expand_node(id)[0], bits])
    }
}
