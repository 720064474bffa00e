//! Division by a constant, as multiplication by its reciprocal (Granlund and Montgomery).
//!
//! A reciprocal is rounded up. It gives every quotient exactly if its error, times the greatest
//! dividend, is less than the power of two that the product is divided by.

use tdc_ir::{Build, Goal, NodeId};
use tdc_tables::{Op, Ty};

use super::builder::Builder;

impl Builder<'_> {
    /// `None` where the division itself is better.
    pub(super) fn divide_by_constant(
        &mut self,
        op: Op,
        value: NodeId,
        divisor: i64,
    ) -> Option<NodeId> {
        let (cpu, ty) = (self.cpu, self.ty(value));
        let (part, count) = cpu.parts(ty);
        let has_product = cpu.is_legal(Op::Mul, part, part)
            && (count == 1 || count == 2 && cpu.is_legal(Op::MulHu, part, part));
        // A call saves a few bytes at most, and takes far longer.
        let is_shorter = cpu.goal == Goal::LeastSize
            || cpu.prefers_size() && (count > 1 || cpu.is_legal(Op::UDiv, ty, ty));
        if !has_product || ty.bits() != part.bits() * count as u32 || is_shorter {
            return None;
        }
        let quotient = match (op, divisor) {
            (_, 0 | 1) | (Op::SDiv | Op::SRem, -1) => return None,
            (Op::UDiv | Op::URem, _) => self.unsigned_quotient(value, divisor as u64 & ty.mask()),
            _ => self.signed_quotient(value, divisor),
        };
        if matches!(op, Op::UDiv | Op::SDiv) {
            return Some(quotient);
        }
        let multiple = self.with(Op::Mul, quotient, divisor);
        Some(self.binary(Op::Sub, value, multiple))
    }

    /// A division that leaves no remainder, such as that of a difference of pointers, undoes a
    /// product. Modulo a power of two, an odd factor has an inverse that does the same.
    pub(super) fn exact_quotient(
        &mut self,
        op: Op,
        value: NodeId,
        divisor: NodeId,
    ) -> Option<NodeId> {
        let (ty, divisor) = (self.ty(value), self.dag.constant(divisor)?);
        let is_shift = divisor > 0 && divisor.count_ones() == 1;
        let is_shorter = self.cpu.prefers_size() && self.cpu.is_legal(op, ty, ty) && !is_shift;
        if divisor == 0 || !ty.is_int() || ty.bits() > 64 || is_shorter {
            return None;
        }
        let zeros = divisor.trailing_zeros();
        let (down, odd) = match op {
            Op::SDiv => (Op::Sra, divisor >> zeros),
            _ => (Op::Srl, ((divisor as u64 & ty.mask()) >> zeros) as i64),
        };
        // An odd number is its own inverse modulo 8, and each of Newton's steps doubles the bits.
        let mut inverse = odd;
        for _ in 0..5 {
            inverse = inverse.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(inverse)));
        }
        let multiple = self.with(down, value, zeros.into());
        Some(self.with(Op::Mul, multiple, inverse))
    }

    fn unsigned_quotient(&mut self, value: NodeId, divisor: u64) -> NodeId {
        let (bits, used) = (self.ty(value).bits(), 64 - self.ones(value).leading_zeros());
        // A small dividend may do without the high half of a product, and needs a smaller factor.
        let least = if self.has_high_product(self.ty(value)) { used + 1 } else { bits - used };
        if (1..bits).contains(&used)
            && used + least <= bits
            && let Some((factor, shift)) =
                reciprocal(divisor, least, used, divisor.ilog2().min(bits - least - 1))
        {
            let product = self.with(Op::Mul, value, factor as i64);
            return self.with(Op::Srl, product, (least + shift).into());
        } else if let Some((factor, shift)) = reciprocal(divisor, bits, used, divisor.ilog2()) {
            return self.high_product(Op::MulHu, value, factor, shift);
        } else if divisor.is_multiple_of(2) {
            let smaller = self.with(Op::Srl, value, divisor.trailing_zeros().into());
            return self.with(Op::UDiv, smaller, (divisor >> divisor.trailing_zeros()) as i64);
        }
        // The reciprocal has one bit too many, which is added apart, in halves that cannot
        // overflow.
        let shift = divisor.ilog2();
        let excess = (2u128 << shift) - u128::from(divisor);
        let high = self.high_product(
            Op::MulHu,
            value,
            ((excess << bits) / u128::from(divisor) + 1) as u64,
            0,
        );
        let rest = self.binary(Op::Sub, value, high);
        let half = self.with(Op::Srl, rest, 1);
        let sum = self.binary(Op::Add, half, high);
        self.with(Op::Srl, sum, shift.into())
    }

    fn signed_quotient(&mut self, value: NodeId, divisor: i64) -> NodeId {
        let (bits, magnitude) = (self.ty(value).bits(), divisor.unsigned_abs());
        let (factor, shift) = reciprocal(magnitude, bits, bits - 1, (magnitude - 1).ilog2())
            .expect("the last shift has an error that is small enough");
        let floor = if factor >> (bits - 1) == 0 {
            self.high_product(Op::MulHs, value, factor, shift)
        } else {
            // The factor counts as negative, which takes `value` off the high half.
            let high = self.high_product(Op::MulHs, value, factor, 0);
            let whole = self.binary(Op::Add, high, value);
            self.with(Op::Sra, whole, shift.into())
        };
        let sign = self.with(Op::Srl, value, (bits - 1).into());
        let quotient = self.binary(Op::Add, floor, sign);
        if divisor < 0 { self.negate(quotient) } else { quotient }
    }

    fn has_high_product(&self, ty: Ty) -> bool {
        let (part, wide) = (self.cpu.parts(ty).0, Ty::int(2 * ty.bits()));
        self.cpu.is_legal(Op::MulHu, part, part) || self.cpu.is_legal(Op::Mul, wide, wide)
    }

    /// The high half of a product, shifted right.
    fn high_product(&mut self, op: Op, value: NodeId, factor: u64, shift: u32) -> NodeId {
        let (ty, wide) = (self.ty(value), Ty::int(2 * self.ty(value).bits()));
        let (extension, down) =
            if op == Op::MulHu { (Op::ZExt, Op::Srl) } else { (Op::SExt, Op::Sra) };
        let factor = self.int(ty, factor as i64);
        if self.cpu.is_legal(op, ty, ty) || !self.cpu.is_legal(Op::Mul, wide, wide) {
            let high = self.binary(op, value, factor);
            return self.with(down, high, shift.into());
        }
        let [value, factor] = [value, factor].map(|narrow| self.op(extension, wide, &[narrow]));
        let product = self.binary(Op::Mul, value, factor);
        let high = self.with(down, product, (ty.bits() + shift).into());
        self.op(Op::Trunc, ty, &[high])
    }
}

/// The factor of `bits` bits, and the least shift, that are exact for magnitudes up to 2^`used`.
pub(crate) fn reciprocal(divisor: u64, bits: u32, used: u32, most: u32) -> Option<(u64, u32)> {
    (0..=most).find_map(|shift| {
        let (scale, divisor) = (1u128 << (bits + shift), u128::from(divisor));
        let factor = scale / divisor + 1;
        (factor >> bits == 0 && factor * divisor - scale <= scale >> used)
            .then_some((factor as u64, shift))
    })
}
