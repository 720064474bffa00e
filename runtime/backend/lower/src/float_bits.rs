//! Conversions of floats as integer arithmetic on their bits, and arithmetic on `half`.
//!
//! All round to the nearest, and ties to even. A significand is added to its exponent's field and
//! not joined to it, so that its leading one, and a carry from rounding, raise the exponent.

use tdc_ir::{Build, NodeId, Nodes};
use tdc_tables::Op::*;
use tdc_tables::{Op, Shape, Ty};

use super::builder::Builder;

const HALF: Ty = Ty::Float(16);

impl Builder<'_> {
    /// Does an operation on `half` in a type so wide that rounding twice does no harm.
    pub(super) fn promote_half(
        &mut self,
        op: Op,
        ty: Ty,
        from: Ty,
        operands: &[NodeId],
    ) -> Option<NodeId> {
        let wide = Ty::Float(if op == Fma { 64 } else { 32 });
        let is_arithmetic = matches!(op.shape(), Shape::Float(_) | Shape::FloatCompare)
            && !matches!(op, FNeg | FAbs | FCopySign);
        if ![ty, from].contains(&HALF)
            || !(is_arithmetic
                || matches!(op, SIntToFp | UIntToFp | FpToSInt | FpToUInt)
                || op == FpExt && ty != wide)
        {
            return None;
        }
        let operands: Nodes = operands
            .iter()
            .map(|&value| if from == HALF { self.op(FpExt, wide, &[value]) } else { value })
            .collect();
        let result = self.op(op, if ty == HALF { wide } else { ty }, &operands);
        Some(if ty == HALF { self.op(FpTrunc, ty, &[result]) } else { result })
    }

    pub(super) fn convert_bits(&mut self, op: Op, ty: Ty, value: NodeId) -> Option<NodeId> {
        let from = self.ty(value);
        let (magnitude, is_negative) = match op {
            // This format stores its leading one.
            _ if [ty, from].contains(&Ty::Float(80)) => return None,
            FpExt | FpTrunc | FpToSInt | FpToUInt => {
                let bits = self.reinterpret(value, from.to_int());
                let sign = self.power(from.to_int(), from.bits() - 1);
                let mask = self.with(Add, sign, -1);
                (self.binary(And, bits, mask), self.with(Lt, bits, 0))
            }
            SIntToFp => (self.unary(Abs, value), self.with(Lt, value, 0)),
            UIntToFp => (value, self.int(self.boolean, 0)),
            _ => return None,
        };
        let result = match op {
            FpExt => self.widen(magnitude, from, ty),
            FpTrunc => self.narrow(magnitude, from, ty),
            SIntToFp | UIntToFp => self.float_of(magnitude, ty),
            _ => {
                let whole = self.whole_part(magnitude, from, ty);
                let negated = self.negate(whole);
                return Some(self.select(is_negative, negated, whole));
            }
        };
        let sign = self.resize(is_negative, ty.to_int(), ZExt);
        let sign = self.with(Shl, sign, i64::from(ty.bits()) - 1);
        let bits = self.binary(Or, result, sign);
        Some(self.reinterpret(bits, ty))
    }

    /// The bits of a `float` with this exponent field and no fraction, as a `ty`.
    fn with_exponent(&mut self, ty: Ty, float: Ty, field: i64) -> NodeId {
        let field = self.int(ty, field);
        self.with(Shl, field, float.fraction_bits().into())
    }

    fn infinity(&mut self, ty: Ty, float: Ty) -> NodeId {
        self.with_exponent(ty, float, 2 * float.exponent_bias() + 1)
    }

    /// The fraction of a normal number, with its leading one.
    fn significand(&mut self, magnitude: NodeId, float: Ty) -> NodeId {
        let leading = self.power(float.to_int(), float.fraction_bits());
        let mask = self.with(Add, leading, -1);
        let fraction = self.binary(And, magnitude, mask);
        self.binary(Or, fraction, leading)
    }

    /// `result`, made a quiet NaN if `magnitude` is any NaN.
    fn keep_nan(&mut self, result: NodeId, magnitude: NodeId, from: Ty, to: Ty) -> NodeId {
        let infinity = self.infinity(from.to_int(), from);
        let quiet = self.power(to.to_int(), to.fraction_bits() - 1);
        let (is_nan, nan) = (self.binary(Ugt, magnitude, infinity), self.binary(Or, result, quiet));
        self.select(is_nan, nan, result)
    }

    /// `value >> amount`, rounded. The amount is at least 1, and the top bit of the value is 0.
    fn shift_rounding(&mut self, value: NodeId, amount: NodeId) -> NodeId {
        let one = self.int(self.ty(value), 1);
        let kept = self.binary(Srl, value, amount);
        let less = self.with(Add, amount, -1);
        let (half, is_odd) = (self.binary(Shl, one, less), self.with(And, kept, 1));
        let below_half = self.with(Add, half, -1);
        let bias = self.binary(Add, below_half, is_odd);
        let biased = self.binary(Add, value, bias);
        self.binary(Srl, biased, amount)
    }

    fn widen(&mut self, magnitude: NodeId, from: Ty, to: Ty) -> NodeId {
        let (ty, spare) = (to.to_int(), from.bits() - 1 - from.fraction_bits());
        // A subnormal number moves up until it has a leading one.
        let (zeros, usual) = (self.unary(Ctlz, magnitude), self.int(from.to_int(), spare.into()));
        let zeros = self.binary(UMax, zeros, usual);
        let lift = self.binary(Sub, zeros, usual);
        let [lift, wide] = [lift, magnitude].map(|value| self.resize(value, ty, ZExt));
        let amount = self.with(Add, lift, (to.fraction_bits() - from.fraction_bits()).into());
        let placed = self.binary(Shl, wide, amount);
        let rebias = self.int(ty, to.exponent_bias() - from.exponent_bias());
        let rebias = self.binary(Sub, rebias, lift);
        let rebias = self.with(Shl, rebias, to.fraction_bits().into());
        let (finite, is_zero) = (self.binary(Add, placed, rebias), self.with(Eq, magnitude, 0));
        let finite = self.select(is_zero, wide, finite);
        let (limit, infinity) = (self.infinity(from.to_int(), from), self.infinity(ty, to));
        let is_special = self.binary(Uge, magnitude, limit);
        let special = self.binary(Or, placed, infinity);
        let result = self.select(is_special, special, finite);
        self.keep_nan(result, magnitude, from, to)
    }

    fn narrow(&mut self, magnitude: NodeId, from: Ty, to: Ty) -> NodeId {
        let (ty, fraction) = (from.to_int(), i64::from(from.fraction_bits()));
        let rebias = from.exponent_bias() - to.exponent_bias();
        let usual = fraction - i64::from(to.fraction_bits());
        let field = self.with(Srl, magnitude, fraction);
        let offset = self.with_exponent(ty, from, rebias);
        let is_normal = self.with(Ugt, field, rebias);
        let normal = self.binary(Sub, magnitude, offset);
        let small = self.significand(magnitude, from);
        let furthest = self.int(ty, usual + rebias + 1);
        let most = self.int(ty, fraction + 2);
        let usual = self.int(ty, usual);
        let further = self.binary(Sub, furthest, field);
        let further = self.binary(UMin, further, most);
        let value = self.select(is_normal, normal, small);
        let amount = self.select(is_normal, usual, further);
        let (rounded, infinity) = (self.shift_rounding(value, amount), self.infinity(ty, to));
        let limited = self.binary(UMin, rounded, infinity);
        let result = self.resize(limited, to.to_int(), ZExt);
        self.keep_nan(result, magnitude, from, to)
    }

    fn float_of(&mut self, magnitude: NodeId, to: Ty) -> NodeId {
        let ty = self.ty(magnitude).max(to.to_int());
        let value = self.resize(magnitude, ty, ZExt);
        let top = i64::from(ty.bits()) - 1;
        let fraction = i64::from(to.fraction_bits());
        let zeros = self.unary(Ctlz, value);
        let (lift, is_zero) = (self.with(And, zeros, top), self.with(Eq, value, 0));
        // One place down leaves room for a carry. The bit that falls out must still count.
        let raised = self.binary(Shl, value, lift);
        let lowered = self.with(Srl, raised, 1);
        let lowest = self.with(And, raised, 1);
        let amount = self.int(ty, top - 1 - fraction);
        let lowered = self.binary(Or, lowered, lowest);
        let rounded = self.shift_rounding(lowered, amount);
        let field = self.int(ty, to.exponent_bias() + top - 1);
        let field = self.binary(Sub, field, lift);
        let field = self.with(Shl, field, fraction);
        let (bits, infinity) = (self.binary(Add, rounded, field), self.infinity(ty, to));
        let limited = self.binary(UMin, bits, infinity);
        let result = self.select(is_zero, value, limited);
        self.resize(result, to.to_int(), ZExt)
    }

    fn whole_part(&mut self, magnitude: NodeId, from: Ty, to: Ty) -> NodeId {
        let (ty, fraction) = (to.max(from.to_int()), i64::from(from.fraction_bits()));
        let significand = self.significand(magnitude, from);
        let field = self.with(Srl, magnitude, fraction);
        let is_small = self.with(Ult, field, from.exponent_bias());
        let is_large = self.with(Ugt, field, from.exponent_bias() + fraction);
        let [significand, field] = [significand, field].map(|value| self.resize(value, ty, ZExt));
        let up = self.with(Sub, field, from.exponent_bias() + fraction);
        let [up, down] =
            [up, self.negate(up)].map(|amount| self.with(And, amount, i64::from(ty.bits()) - 1));
        let raised = self.binary(Shl, significand, up);
        let lowered = self.binary(Srl, significand, down);
        let zero = self.int(ty, 0);
        let whole = self.select(is_large, raised, lowered);
        let whole = self.select(is_small, zero, whole);
        self.resize(whole, to, ZExt)
    }
}
