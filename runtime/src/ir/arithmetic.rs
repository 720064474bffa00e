//! Intrinsics that are a few simpler operations: overflow, saturation, and tests of floats.

use smallvec::smallvec;
use tdc_tables::{Op, Ty};

use super::function::Reader;
use crate::dag::{Data, NodeId, Nodes};

impl Reader<'_, '_> {
    /// `maximum` or `minimum`, in which -0 is below 0. A NaN wins unless the name ends in `num`.
    pub(super) fn extremum(&mut self, name: &str, a: NodeId, b: NodeId) -> NodeId {
        let (ty, is_maximum) = (self.dag[a].ty, name.starts_with("max"));
        let bits = [a, b].map(|value| self.reinterpret(value, ty.to_int()));
        let joined = self.op(if is_maximum { Op::And } else { Op::Or }, &bits);
        let (joined, is_equal) = (self.reinterpret(joined, ty), self.op(Op::FOeq, &[a, b]));
        let beats = self.op(if is_maximum { Op::FOgt } else { Op::FOlt }, &[a, b]);
        let decider = if name.ends_with("num") { b } else { a };
        let is_nan = self.op(Op::FUno, &[decider, decider]);
        let wins = self.op(Op::Or, &[beats, is_nan]);
        let chosen = self.select(wins, a, b);
        self.select(is_equal, joined, chosen)
    }

    /// The least and the greatest integer.
    fn limits(&mut self, ty: Ty, is_signed: bool) -> [NodeId; 2] {
        let ones = self.int(ty, -1);
        let greatest = self.op_int(Op::Srl, ones, is_signed.into());
        [self.op(Op::Xor, &[greatest, ones]), greatest]
    }

    pub(super) fn saturate(&mut self, value: NodeId, ty: Ty, is_signed: bool) -> NodeId {
        let (float, [least, greatest]) = (self.dag[value].ty, self.limits(ty, is_signed));
        let (bias, fraction) = (float.exponent_bias(), float.fraction_bits());
        // The first power of two that does not fit, or else infinity.
        let field = self.int(
            float.to_int(),
            (bias + i64::from(ty.bits() - u32::from(is_signed))).min(2 * bias + 1),
        );
        let bits = self.op_int(Op::Shl, field, fraction.into());
        let (above, zero) = (self.reinterpret(bits, float), self.int(float.to_int(), 0));
        let below =
            if is_signed { self.op(Op::FNeg, &[above]) } else { self.reinterpret(zero, float) };
        let mut result = self.node(
            if is_signed { Op::FpToSInt } else { Op::FpToUInt },
            ty,
            &[value],
            Data::None,
        );
        for (test, bound, limit) in [
            (Op::FOle, below, least),
            (Op::FOge, above, greatest),
            (Op::FUno, value, self.int(ty, 0)),
        ] {
            let is_beyond = self.op(test, &[value, bound]);
            result = self.select(is_beyond, limit, result);
        }
        result
    }

    pub(super) fn shift_saturated(
        &mut self,
        value: NodeId,
        amount: NodeId,
        is_signed: bool,
    ) -> NodeId {
        let shifted = self.op(Op::Shl, &[value, amount]);
        let [least, greatest] = self.limits(self.dag[value].ty, is_signed);
        let back = self.op(if is_signed { Op::Sra } else { Op::Srl }, &[shifted, amount]);
        let fits = self.op(Op::Eq, &[back, value]);
        let is_negative = self.op_int(if is_signed { Op::Lt } else { Op::Ult }, value, 0);
        let limit = self.select(is_negative, least, greatest);
        self.select(fits, shifted, limit)
    }

    pub(super) fn with_overflow(&mut self, kind: &str, a: NodeId, b: NodeId) -> Option<Nodes> {
        let op = Op::parse(kind.get(1..)?)?;
        let (result, ty) = (self.op(op, &[a, b]), self.dag[a].ty);
        let overflowed = match kind {
            "uadd" => self.op(Op::Ult, &[result, a]),
            "usub" => self.op(Op::Ult, &[a, b]),
            "sadd" | "ssub" => {
                let other = if op == Op::Add { result } else { a };
                let signs = [self.op(Op::Xor, &[result, a]), self.op(Op::Xor, &[other, b])];
                let both = self.op(Op::And, &signs);
                self.op_int(Op::Lt, both, 0)
            }
            "smul" | "umul" => {
                let extension = if kind == "smul" { Op::SExt } else { Op::ZExt };
                let double = Ty::int(2 * ty.bits());
                let [a, b, narrowed] =
                    [a, b, result].map(|value| self.resize(value, double, extension));
                let exact = self.op(Op::Mul, &[a, b]);
                self.op(Op::Ne, &[exact, narrowed])
            }
            _ => return None,
        };
        Some(smallvec![result, overflowed])
    }

    /// Each class of floats of one sign is a range of their bits.
    pub(super) fn is_class(&mut self, value: NodeId, classes: i64) -> NodeId {
        let ty = self.dag[value].ty.to_int();
        let fraction = self.dag[value].ty.fraction_bits();
        let (bits, one) = (self.node(Op::Bitcast, ty, &[value], Data::None), self.int(ty, 1));
        let [quiet_bit, least_normal, sign] = [fraction - 1, fraction, ty.bits() - 1]
            .map(|bit| self.op_int(Op::Shl, one, bit.into()));
        let (zero, infinity) = (self.int(ty, 0), self.op(Op::Sub, &[sign, least_normal]));
        let signalling = self.op(Op::Add, &[infinity, one]);
        let quiet = self.op(Op::Add, &[infinity, quiet_bit]);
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
        let mut result = self.int(Ty::Int(1), 0);
        for (index, &(positive, negative, start)) in starts.iter().enumerate() {
            let tested = match (classes >> positive & 1, classes >> negative & 1) {
                (0, 0) => continue,
                (1, 0) => bits,
                (0, 1) => self.op(Op::Xor, &[bits, sign]),
                _ => {
                    let magnitude = self.op(Op::Sub, &[sign, one]);
                    self.op(Op::And, &[bits, magnitude])
                }
            };
            let end = starts.get(index + 1).map_or(sign, |next| next.2);
            let distances = [self.op(Op::Sub, &[tested, start]), self.op(Op::Sub, &[end, start])];
            let within = self.op(Op::Ult, &distances);
            result = self.op(Op::Or, &[result, within]);
        }
        result
    }
}
