//! The expansions that need a loop over the width, or control flow, and so cannot be `.td` rules.

use tdc_ir::{Access, Build, Data, Exit, NodeId};
use tdc_tables::{Op, Shape, Ty};

use super::builder::Builder;

impl Builder<'_> {
    pub(super) fn built_in_expansion(
        &mut self,
        op: Op,
        ty: Ty,
        from: Ty,
        operands: &[NodeId],
    ) -> Option<NodeId> {
        let legal = |op: Option<Op>| op.filter(|&op| self.cpu.is_legal(op, ty, from));
        Some(match (op, operands) {
            (Op::AnyExt, _) => self.op(Op::ZExt, ty, operands),
            (_, &[a, b, carry]) if matches!(op.shape(), Shape::Carry | Shape::CarryOut) => {
                self.expand_carry(op, [a, b, carry])
            }
            (_, &[a, b])
                if op.is_compare()
                    && let Some(swapped) = legal(op.swapped()) =>
            {
                self.push(swapped, ty, &[b, a], Data::None)
            }
            (_, &[a, b])
                if let Some(inverse) = op.inverse()
                    && legal(Some(inverse)).or(legal(inverse.swapped())).is_some() =>
            {
                let opposite = self.binary(inverse, a, b);
                self.with(Op::Xor, opposite, 1)
            }
            (Op::Select, &[condition, yes, no]) => {
                let join = self.new_block(&[ty]);
                self.leave_if(condition, Exit::new(join, &[yes]));
                self.jump(Exit::new(join, &[no]));
                self.start(join)[0]
            }
            (Op::Bitcast, &[value]) => {
                let (address, alignment) = self.temporary(ty.bytes());
                self.store(value, address, 0, Access::plain(from, alignment));
                self.load(address, 0, Access::plain(ty, alignment))
            }
            (Op::Shl | Op::Srl | Op::Sra, &[value, amount])
                if let Some(amount) = self.dag.constant(amount) =>
            {
                return self.shift_in_steps(op, value, amount);
            }
            (Op::Ctlz, &[value]) => {
                let smeared = (0..ty.bits().ilog2()).fold(value, |value, step| {
                    let lowered = self.with(Op::Srl, value, 1 << step);
                    self.binary(Op::Or, value, lowered)
                });
                let zeros = self.with(Op::Xor, smeared, -1);
                self.unary(Op::Ctpop, zeros)
            }
            (Op::Bswap, &[value]) => {
                (3..ty.bits().ilog2()).fold(value, |value, step| self.swap_fields(value, 1 << step))
            }
            (Op::BitReverse, &[value]) => {
                let swapped = self.unary(Op::Bswap, value);
                (0..3).fold(swapped, |value, step| self.swap_fields(value, 1 << step))
            }
            (Op::Mul, &[value, factor])
                if let Some(factor) =
                    self.dag.constant(factor).filter(|factor| factor.count_ones() <= 4) =>
            {
                (0..64).filter(|bit| factor >> bit & 1 == 1).fold(self.int(ty, 0), |sum, bit| {
                    let term = self.with(Op::Shl, value, bit);
                    self.binary(Op::Add, sum, term)
                })
            }
            _ => return None,
        })
    }

    pub(super) fn count_widened(&mut self, op: Op, value: NodeId, wide: Ty) -> NodeId {
        let bits = i64::from(self.ty(value).bits());
        let added = i64::from(wide.bits()) - bits;
        let mut value = self.resize(
            value,
            wide,
            if matches!(op, Op::Ctlz | Op::Ctpop) { Op::ZExt } else { Op::AnyExt },
        );
        if op == Op::Cttz {
            let one = self.int(wide, 1);
            let stop = self.with(Op::Shl, one, bits);
            value = self.binary(Op::Or, value, stop);
        }
        let result = self.unary(op, value);
        match op {
            Op::Ctlz => self.with(Op::Sub, result, added),
            Op::Bswap | Op::BitReverse => self.with(Op::Srl, result, added),
            _ => result,
        }
    }

    pub(super) fn count_by_halves(&mut self, op: Op, value: NodeId) -> NodeId {
        let (ty, half) = (self.ty(value), i64::from(self.ty(value).bits() / 2));
        let high = self.with(Op::Srl, value, half);
        let mut halves =
            [value, high].map(|part| self.op(Op::Trunc, Ty::int(half as u32), &[part]));
        if op == Op::Ctlz {
            halves.reverse();
        }
        let [first, second] = halves.map(|part| self.unary(op, part));
        let count = match op {
            Op::Ctpop => self.binary(Op::Add, first, second),
            Op::Ctlz | Op::Cttz => {
                let stops = self.with(Op::Ne, halves[0], 0);
                let beyond = self.with(Op::Add, second, half);
                self.select(stops, first, beyond)
            }
            _ => {
                let [high, low] = [first, second].map(|part| self.op(Op::ZExt, ty, &[part]));
                let high = self.with(Op::Shl, high, half);
                return self.binary(Op::Or, high, low);
            }
        };
        self.op(Op::ZExt, ty, &[count])
    }

    /// Exchanges each field of `width` bits with its neighbour.
    fn swap_fields(&mut self, value: NodeId, width: i64) -> NodeId {
        let low_fields = (u64::MAX / ((1 << width) + 1)) as i64;
        let (low, high) = (self.with(Op::And, value, low_fields), self.with(Op::Srl, value, width));
        let raised = self.with(Op::Shl, low, width);
        let lowered = self.with(Op::And, high, low_fields);
        self.binary(Op::Or, raised, lowered)
    }

    /// Steps of the greatest amounts that patterns have, for a processor that cannot shift by any.
    fn shift_in_steps(&mut self, op: Op, mut value: NodeId, mut amount: i64) -> Option<NodeId> {
        let ty = self.ty(value);
        while amount > 0 {
            let (step, shifted) = (1..=amount).rev().find_map(|step| {
                let operands = [value, self.int(ty, step)];
                let shifted = self.push(op, ty, &operands, Data::None);
                tdc_cpu::questions::has_pattern(self.cpu, &self.dag, shifted)
                    .then_some((step, shifted))
            })?;
            (value, amount) = (shifted, amount - step);
        }
        Some(value)
    }
}
