//! What is known about the bits of each integer of up to 64 bits, worked out as its node is made.
//!
//! It must hold for whatever the machine computes, even where the IR says poison, because a
//! `select` that hides the poison may become arithmetic.

use tdc_ir::graph::BlockId;
use tdc_ir::{Build, Data, Node, NodeId};
use tdc_tables::{Op, Shape, Ty};

use crate::builder::Builder;

#[derive(Clone, Copy, Default)]
pub(crate) struct Known {
    /// Bits that are 0. Those beyond the type's width are not set here.
    pub(crate) zeros: u64,
    /// How many bits below the top one are copies of it.
    pub(crate) sign_copies: u32,
}

impl Builder<'_> {
    /// The bits of `node` that may be 1.
    pub(crate) fn ones(&self, node: NodeId) -> u64 {
        !self.known[node].zeros & self.ty(node).mask()
    }

    pub(crate) fn is_non_negative(&self, node: NodeId) -> bool {
        self.ty(node).bits() <= 64 && self.ones(node) >> (self.ty(node).bits() - 1) == 0
    }

    /// Whether `node` is the sign extension of its low `bits`.
    pub(crate) fn is_sign_extended(&self, node: NodeId, bits: u32) -> bool {
        self.known[node].sign_copies + bits >= self.ty(node).bits()
    }

    /// Records that only these bits of `node` may be 1.
    pub(crate) fn assume_bits(&mut self, node: NodeId, ones: u64) {
        self.known[node] = known(self.ty(node), ones, 0);
    }

    /// Records that `node` is its low `bits`, extended as `extension` says.
    pub(crate) fn assume_extended(&mut self, node: NodeId, bits: u32, extension: Op) {
        match (self.ty(node), extension) {
            (ty @ Ty::Int(..=64), Op::ZExt) if bits < ty.bits() => {
                self.assume_bits(node, Ty::int(bits).mask())
            }
            (ty @ Ty::Int(..=64), Op::SExt) if bits < ty.bits() => {
                self.known[node] = known(ty, !0, ty.bits() - bits)
            }
            _ => {}
        }
    }

    /// Of the parameters of `block`, that is known which holds for the arguments of every edge.
    pub(crate) fn pass_known(&mut self, args: &[NodeId], block: BlockId, is_first: bool) {
        for (&argument, &param) in args.iter().zip(&self.dag.blocks[block].params) {
            let (new, old) = (self.known[argument], self.known[param]);
            self.known[param] = match is_first {
                true => Known { zeros: new.zeros | old.zeros, ..new },
                false => Known {
                    zeros: new.zeros & old.zeros,
                    sign_copies: new.sign_copies.min(old.sign_copies),
                },
            };
        }
    }

    pub(crate) fn derive_known(&self, node: &Node) -> Known {
        let (Ty::Int(1..=64), args) = (node.ty, node.args()) else { return Known::default() };
        let bits = node.ty.bits();
        let ones = |index: usize| self.ones(args[index]);
        let copies = |index: usize| self.known[args[index]].sign_copies;
        let from = || self.ty(args[0]).bits();
        let amount = || {
            self.dag
                .constant(args[1])
                .and_then(|amount| u32::try_from(amount).ok())
                .filter(|&amount| amount < bits)
        };
        let up_to = |limit: u64| u64::MAX.checked_shr(limit.leading_zeros()).unwrap_or(0);
        let from_bit = |bit: u32| u64::MAX.checked_shl(bit).unwrap_or(0);
        let (ones, copies) = match (node.op, node.data) {
            (Op::Const, Data::Int(value)) => {
                (value as u64, (value ^ value >> 63).leading_zeros() + bits - 65)
            }
            (Op::ZExtLoad, Data::Memory(access)) => (access.ty.mask(), 0),
            (Op::SExtLoad, Data::Memory(access)) => (!0, bits - access.ty.bits()),
            (Op::And, _) => (ones(0) & ones(1), copies(0).min(copies(1))),
            (Op::Or | Op::Xor, _) => (ones(0) | ones(1), copies(0).min(copies(1))),
            (Op::Select, _) => (ones(1) | ones(2), copies(1).min(copies(2))),
            (Op::SMin | Op::SMax, _) if let Some(other) = self.other_limit(node) => {
                (ones(1) | ones(0), copies(1).min(self.known[other].sign_copies))
            }
            (Op::SMin | Op::SMax | Op::UMax, _) => (ones(0) | ones(1), copies(0).min(copies(1))),
            (Op::UMin, _) => (up_to(ones(0).min(ones(1))), copies(0).min(copies(1))),
            (Op::Abs, _) => (up_to(1 << (bits - 1 - copies(0))), 0),
            (Op::Add, _) => {
                let lowest = (ones(0) | ones(1)).trailing_zeros();
                (
                    up_to(ones(0).saturating_add(ones(1))) & from_bit(lowest),
                    copies(0).min(copies(1)).saturating_sub(1),
                )
            }
            (Op::Sub, _) => (!0, copies(0).min(copies(1)).saturating_sub(1)),
            (Op::Mul, _) => (
                up_to(ones(0).saturating_mul(ones(1)))
                    & from_bit(ones(0).trailing_zeros() + ones(1).trailing_zeros()),
                0,
            ),
            (Op::Shl, _) if let Some(amount) = amount() => {
                (ones(0) << amount, copies(0).saturating_sub(amount))
            }
            // Some machines shift the other way for an amount that is out of range.
            (Op::Srl | Op::Sra, _) if self.ty(args[1]).bits() > 64 || ones(1) >= bits.into() => {
                (!0, 0)
            }
            (Op::Srl, _) => (amount().map_or(up_to(ones(0)), |amount| ones(0) >> amount), 0),
            (Op::Sra, _) => (!0, (copies(0) + amount().unwrap_or(0)).min(bits - 1)),
            (Op::ZExt, _) => (ones(0), 0),
            (Op::SExt, _) if self.is_non_negative(args[0]) => (ones(0), 0),
            (Op::SExt, _) => (!0, copies(0) + bits - from()),
            (Op::Trunc, _) if from() <= 64 => (ones(0), copies(0).saturating_sub(from() - bits)),
            (Op::Ctlz | Op::Cttz | Op::Ctpop, _) => (up_to(bits.into()), 0),
            (op, _) if op.is_compare() => (1, 0),
            (op, _) if matches!(op.shape(), Shape::Lanes(_)) => (self.ty(args[0]).lane().mask(), 0),
            _ => (!0, 0),
        };
        known(node.ty, ones, copies)
    }

    /// The first limit of a clamp, whose second is that of `node`. The result is between the two.
    fn other_limit(&self, node: &Node) -> Option<NodeId> {
        let opposite = if node.op == Op::SMin { Op::SMax } else { Op::SMin };
        self.dag.unpack(node.args()[0], opposite).map(|[_, limit]| limit)
    }
}

fn known(ty: Ty, ones: u64, sign_copies: u32) -> Known {
    let leading_zeros = (ones & ty.mask()).leading_zeros() - (64 - ty.bits());
    Known {
        zeros: !ones & ty.mask(),
        sign_copies: sign_copies.max(leading_zeros.saturating_sub(1)),
    }
}
