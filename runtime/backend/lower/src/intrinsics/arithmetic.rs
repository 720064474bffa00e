//! Intrinsics that are a few simpler operations: saturation, fixed point, and tests of floats.

use tdc_ir::{Build, Intrinsic, NodeId};
use tdc_tables::{Op, Ty};

use crate::builder::Builder;

/// Which of two floats is chosen. Among zeros, -0 is the lesser.
#[derive(Clone, Copy)]
pub(crate) struct Extremum {
    is_maximum: bool,
    /// A NaN loses to a number, where otherwise it wins.
    prefers_numbers: bool,
}

impl Extremum {
    pub(crate) const MAXIMUM: Extremum = Extremum { is_maximum: true, prefers_numbers: false };
    pub(crate) const MINIMUM: Extremum = Extremum { is_maximum: false, prefers_numbers: false };

    pub(crate) fn of_numbers(self) -> Extremum {
        Extremum { prefers_numbers: true, ..self }
    }
}

impl Builder<'_> {
    /// `None` if it is no such intrinsic, or its operands do not suit it. `ty` is its result's.
    pub(super) fn arithmetic(
        &mut self,
        intrinsic: Intrinsic,
        values: &[NodeId],
        ty: Ty,
    ) -> Option<NodeId> {
        use Intrinsic::*;
        let from = self.ty(*values.first()?);
        let alike = values.iter().take_while(|&&value| self.ty(value) == from).count();
        let last = self.dag.constant(*values.last()?);
        Some(match (intrinsic, from, values) {
            (Maximum | Minimum | MaximumNum | MinimumNum, Ty::Float(_), &[a, b]) if alike == 2 => {
                let is_maximum = matches!(intrinsic, Maximum | MaximumNum);
                let prefers_numbers = matches!(intrinsic, MaximumNum | MinimumNum);
                self.extremum(Extremum { is_maximum, prefers_numbers }, a, b)
            }
            (Canonicalize, Ty::Float(_), &[value]) => {
                let one = self.float_power(from, 0);
                self.binary(Op::FMul, value, one)
            }
            (FMulAdd, Ty::Float(_), &[a, b, c]) if alike == 3 => {
                if self.cpu.is_legal(Op::Fma, from, from) {
                    return Some(self.op(Op::Fma, from, values));
                }
                let product = self.binary(Op::FMul, a, b);
                self.binary(Op::FAdd, product, c)
            }
            (IsFpClass, Ty::Float(_), &[value, _]) => self.is_class(value, last?),
            (FpToSIntSat | FpToUIntSat, Ty::Float(_), &[value]) if !ty.is_float() => {
                self.saturate(value, ty, intrinsic == FpToSIntSat)
            }
            (_, Ty::Float(_), _) => return None,
            (SShlSat | UShlSat, _, &[value, amount]) if alike == 2 => {
                self.shift_saturated(value, amount, intrinsic == SShlSat)
            }
            // (a > b) - (a < b)
            (SCmp | UCmp, _, &[a, b]) if alike == 2 && !ty.is_float() => {
                let tests = if intrinsic == SCmp { [Op::Gt, Op::Lt] } else { [Op::Ugt, Op::Ult] };
                let truths = tests.map(|test| self.binary(test, a, b));
                let [above, below] = truths.map(|truth| self.resize(truth, ty, Op::ZExt));
                self.binary(Op::Sub, above, below)
            }
            (CarrylessMul, _, &[a, b]) if alike == 2 => self.multiply_without_carries(a, b),
            (
                SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat
                | UDivFixSat,
                _,
                &[a, b, _],
            ) if alike >= 2 => self.fixed_point(
                intrinsic,
                a,
                b,
                last.filter(|scale| (0..=from.bits().into()).contains(scale))?,
            ),
            _ => return None,
        })
    }

    pub(crate) fn extremum(&mut self, kind: Extremum, a: NodeId, b: NodeId) -> NodeId {
        let ty = self.ty(a);
        // Equal floats differ at most in their signs.
        let [a_bits, b_bits] = [a, b].map(|value| self.reinterpret(value, ty.to_int()));
        let joined = self.binary(if kind.is_maximum { Op::And } else { Op::Or }, a_bits, b_bits);
        let (joined, is_equal) = (self.reinterpret(joined, ty), self.binary(Op::FOeq, a, b));
        let beats = self.binary(if kind.is_maximum { Op::FOgt } else { Op::FOlt }, a, b);
        let decider = if kind.prefers_numbers { b } else { a };
        let is_nan = self.binary(Op::FUno, decider, decider);
        let wins = self.binary(Op::Or, beats, is_nan);
        let chosen = self.select(wins, a, b);
        self.select(is_equal, joined, chosen)
    }

    /// The least and the greatest integer.
    fn limits(&mut self, ty: Ty, is_signed: bool) -> [NodeId; 2] {
        let ones = self.int(ty, -1);
        let greatest = self.with(Op::Srl, ones, is_signed.into());
        [self.binary(Op::Xor, greatest, ones), greatest]
    }

    /// The float 2^`exponent`, or else infinity.
    fn float_power(&mut self, ty: Ty, exponent: u32) -> NodeId {
        let bias = ty.exponent_bias();
        let field = self.int(ty.to_int(), (bias + i64::from(exponent)).min(2 * bias + 1));
        let bits = self.with(Op::Shl, field, ty.fraction_bits().into());
        self.reinterpret(bits, ty)
    }

    fn saturate(&mut self, value: NodeId, ty: Ty, is_signed: bool) -> NodeId {
        let (float, [least, greatest]) = (self.ty(value), self.limits(ty, is_signed));
        let above = self.float_power(float, ty.bits() - u32::from(is_signed));
        let below = if is_signed { self.unary(Op::FNeg, above) } else { self.zero(float) };
        let mut result = self.op(if is_signed { Op::FpToSInt } else { Op::FpToUInt }, ty, &[value]);
        let zero = self.int(ty, 0);
        for (test, bound, limit) in
            [(Op::FOle, below, least), (Op::FOge, above, greatest), (Op::FUno, value, zero)]
        {
            let is_beyond = self.binary(test, value, bound);
            result = self.select(is_beyond, limit, result);
        }
        result
    }

    /// The result fits if shifting it back gives the value again.
    fn shift_saturated(&mut self, value: NodeId, amount: NodeId, is_signed: bool) -> NodeId {
        let shifted = self.binary(Op::Shl, value, amount);
        let [least, greatest] = self.limits(self.ty(value), is_signed);
        let back = self.binary(if is_signed { Op::Sra } else { Op::Srl }, shifted, amount);
        let fits = self.binary(Op::Eq, back, value);
        let is_negative = self.with(if is_signed { Op::Lt } else { Op::Ult }, value, 0);
        let limit = self.select(is_negative, least, greatest);
        self.select(fits, shifted, limit)
    }

    /// The exclusive or of `a << n`, for each bit n that is set in `b`.
    fn multiply_without_carries(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let top = i64::from(self.ty(a).bits()) - 1;
        let mut product = self.int(self.ty(a), 0);
        for bit in 0..=top {
            let raised = self.with(Op::Shl, b, top - bit);
            let (mask, shifted) = (self.with(Op::Sra, raised, top), self.with(Op::Shl, a, bit));
            let term = self.binary(Op::And, shifted, mask);
            product = self.binary(Op::Xor, product, term);
        }
        product
    }

    /// `(a * b) >> scale` or `(a << scale) / b` at twice the width, rounded down.
    fn fixed_point(&mut self, intrinsic: Intrinsic, a: NodeId, b: NodeId, scale: i64) -> NodeId {
        use Intrinsic::*;
        let is_signed = matches!(intrinsic, SMulFix | SMulFixSat | SDivFix | SDivFixSat);
        let extension = if is_signed { Op::SExt } else { Op::ZExt };
        let (ty, wide) = (self.ty(a), Ty::int(2 * self.ty(a).bits()));
        let [a, b] = [a, b].map(|value| self.resize(value, wide, extension));
        let mut result = if matches!(intrinsic, SMulFix | UMulFix | SMulFixSat | UMulFixSat) {
            let product = self.binary(Op::Mul, a, b);
            self.with(if is_signed { Op::Sra } else { Op::Srl }, product, scale)
        } else {
            let dividend = self.with(Op::Shl, a, scale);
            if is_signed {
                self.divide_downwards(dividend, b)
            } else {
                self.binary(Op::UDiv, dividend, b)
            }
        };
        if matches!(intrinsic, SMulFixSat | UMulFixSat | SDivFixSat | UDivFixSat) {
            let [least, greatest] =
                self.limits(ty, is_signed).map(|limit| self.resize(limit, wide, extension));
            result = self.binary(if is_signed { Op::SMin } else { Op::UMin }, result, greatest);
            if is_signed {
                result = self.binary(Op::SMax, result, least);
            }
        }
        self.resize(result, ty, Op::AnyExt)
    }

    /// Division rounds towards zero, which is one too high for a negative quotient with a remainder.
    fn divide_downwards(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let quotient = self.binary(Op::SDiv, a, b);
        let (multiple, signs) = (self.binary(Op::Mul, quotient, b), self.binary(Op::Xor, a, b));
        let (has_rest, is_negative) =
            (self.binary(Op::Ne, multiple, a), self.with(Op::Lt, signs, 0));
        let is_high = self.binary(Op::And, has_rest, is_negative);
        let excess = self.resize(is_high, self.ty(a), Op::ZExt);
        self.binary(Op::Sub, quotient, excess)
    }

    /// Each class of floats of one sign is a range of their bits.
    fn is_class(&mut self, value: NodeId, classes: i64) -> NodeId {
        let (ty, fraction) = (self.ty(value).to_int(), self.ty(value).fraction_bits());
        let (bits, zero, one) = (self.reinterpret(value, ty), self.int(ty, 0), self.int(ty, 1));
        let [quiet_bit, least_normal, sign] =
            [fraction - 1, fraction, ty.bits() - 1].map(|bit| self.power(ty, bit));
        let infinity = self.binary(Op::Sub, sign, least_normal);
        let [signalling, quiet] = [one, quiet_bit].map(|bit| self.binary(Op::Add, infinity, bit));
        // The bit of the mask for the positive and the negative class, and where its magnitudes
        // start.
        let starts = [
            (6, 5, zero),
            (7, 4, one),
            (8, 3, least_normal),
            (9, 2, infinity),
            (0, 0, signalling),
            (1, 1, quiet),
        ];
        let mut result = self.int(Ty::BOOL, 0);
        for (index, &(positive, negative, start)) in starts.iter().enumerate() {
            let tested = match (classes >> positive & 1, classes >> negative & 1) {
                (0, 0) => continue,
                (1, 0) => bits,
                (0, 1) => self.binary(Op::Xor, bits, sign),
                _ => {
                    let magnitude = self.binary(Op::Sub, sign, one);
                    self.binary(Op::And, bits, magnitude)
                }
            };
            let end = starts.get(index + 1).map_or(sign, |next| next.2);
            let (distance, length) =
                (self.binary(Op::Sub, tested, start), self.binary(Op::Sub, end, start));
            let within = self.binary(Op::Ult, distance, length);
            result = self.binary(Op::Or, result, within);
        }
        result
    }
}
