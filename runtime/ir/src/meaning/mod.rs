//! What each operation computes, on the bits of values.
//!
//! Constant folding, the simulator and the tests of a description all take their answers from here.
//! A value has at most 128 bits, with zeros above its width. [`Op::apply`] gives a result even where
//! the IR leaves one undefined, since an instruction always does something. For integers that result
//! is SMT-LIB's, so that a proof and a run agree.

mod float;

use crate::{Op, Shape, Ty};

/// Ones in the low `bits` bits.
#[inline]
pub fn ones(bits: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - bits)
}

/// The low `bits` bits of `value`, as a signed number.
#[inline]
pub fn signed(value: u128, bits: u32) -> i128 {
    (value as i128) << (128 - bits) >> (128 - bits)
}

impl Op {
    /// The result, of `to` bits, where the operands have `from` bits. A condition or a carry is true
    /// unless it is 0. `None` if the operation is no arithmetic, or no float has that width.
    pub fn apply(self, to: u32, from: u32, operands: [u128; 3]) -> Option<u128> {
        use Op::*;
        let [a, b, c] = operands;
        let result = match self {
            Select => {
                if a != 0 {
                    b
                } else {
                    c
                }
            }
            Trunc | ZExt | AnyExt | Bitcast | LowWord => a,
            SExt => signed(a, from) as u128,
            HighWord => a >> (from / 2),
            JoinWords => a | b << (to / 2),
            _ if self.is_on_floats() => float::apply(self, to, from, operands)?,
            _ if self.is_compare() => test(self, from, a, b, c != 0)?.into(),
            _ => arithmetic(self, from, operands)?,
        };
        Some(result & ones(to))
    }

    /// Whether it takes or gives a float's value, and not just its bits.
    pub fn is_on_floats(self) -> bool {
        use Op::*;
        matches!(self.shape(), Shape::Float(_) | Shape::FloatCompare)
            || matches!(self, FpExt | FpTrunc | SIntToFp | UIntToFp | FpToSInt | FpToUInt)
    }

    /// [`fold`](Op::fold) on two operands of 64 bits. Guards ask for that all the time, so the usual
    /// operations do not go the long way.
    #[inline]
    pub fn fold_words(self, a: i64, b: i64) -> Option<i64> {
        use Op::*;
        Some(match self {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl if (0..64).contains(&b) => a << b,
            Srl if (0..64).contains(&b) => (a as u64 >> b) as i64,
            Sra if (0..64).contains(&b) => a >> b,
            Eq => (a == b).into(),
            Ne => (a != b).into(),
            Lt => (a < b).into(),
            Le => (a <= b).into(),
            Gt => (a > b).into(),
            Ge => (a >= b).into(),
            Ult => ((a as u64) < b as u64).into(),
            _ => return self.fold(Ty::Int(64), &[a, b]),
        })
    }

    /// The result on constant operands of type `ty`, which has at most 64 bits, before it is
    /// wrapped to the result's type. `None` if it is undefined or not an integer operation.
    pub fn fold(self, ty: Ty, operands: &[i64]) -> Option<i64> {
        use Op::*;
        let bits = ty.bits().clamp(1, 64);
        let mut values = [0; 3];
        for (value, &operand) in values.iter_mut().zip(operands) {
            *value = operand as u128 & ones(bits);
        }
        let [a, b, c] = values;
        match self {
            Trunc | SExt | AnyExt => operands.first().copied(),
            ZExt => Some(a as i64),
            Select => Some(operands[if a != 0 { 1 } else { 2 }]),
            SDiv | UDiv | SRem | URem if b == 0 => None,
            SDiv | SRem if a == 1 << (bits - 1) && b == ones(bits) => None,
            Shl | Srl | Sra if b >= bits.into() => None,
            _ if self.is_compare() => test(self, bits, a, b, c != 0).map(i64::from),
            _ => arithmetic(self, bits, values).map(|result| signed(result, bits) as i64),
        }
    }
}

/// The bits above `bits` of the result are not meant.
fn arithmetic(op: Op, bits: u32, [a, b, c]: [u128; 3]) -> Option<u128> {
    use Op::*;
    let (left, right, width) = (signed(a, bits), signed(b, bits), u128::from(bits));
    let distance = b.min(width) as u32;
    let greatest = (ones(bits) >> 1) as i128;
    let funnel = |high: u128, low: u128, by: u128| {
        high.unbounded_shl(by as u32) | low.unbounded_shr(bits - by as u32)
    };
    Some(match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        AddCarry => a.wrapping_add(b).wrapping_add((c != 0).into()),
        SubBorrow => a.wrapping_sub(b).wrapping_sub((c != 0).into()),
        UDiv => a.checked_div(b).unwrap_or(u128::MAX),
        URem => a.checked_rem(b).unwrap_or(a),
        SDiv if b == 0 => {
            if left < 0 {
                1
            } else {
                u128::MAX
            }
        }
        SDiv => left.wrapping_div(right) as u128,
        SRem if b == 0 => a,
        SRem => left.wrapping_rem(right) as u128,
        MulHu => high_product(a, b, bits),
        MulHs => {
            let excess = (if left < 0 { b } else { 0 }).wrapping_add(if right < 0 { a } else { 0 });
            high_product(a, b, bits).wrapping_sub(excess)
        }
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a.unbounded_shl(distance),
        Srl => a.unbounded_shr(distance),
        Sra => left.unbounded_shr(distance) as u128,
        Rotl => funnel(a, a, b % width),
        Rotr => funnel(a, a, width - b % width),
        Fshl => funnel(a, b, c % width),
        Fshr => funnel(a, b, width - c % width),
        SMin => left.min(right) as u128,
        SMax => left.max(right) as u128,
        UMin => a.min(b),
        UMax => a.max(b),
        SAddSat => left.saturating_add(right).clamp(!greatest, greatest) as u128,
        SSubSat => left.saturating_sub(right).clamp(!greatest, greatest) as u128,
        UAddSat => a.saturating_add(b).min(ones(bits)),
        USubSat => a.saturating_sub(b),
        Abs => left.unsigned_abs(),
        Ctlz => (a.leading_zeros() - (128 - bits)).into(),
        Cttz => a.trailing_zeros().min(bits).into(),
        Ctpop => a.count_ones().into(),
        Bswap => a.swap_bytes() >> (128 - bits),
        BitReverse => a.reverse_bits() >> (128 - bits),
        _ => return None,
    })
}

fn high_product(a: u128, b: u128, bits: u32) -> u128 {
    let (low, high) = a.carrying_mul(b, 0);
    low.unbounded_shr(bits) | high << (128 - bits)
}

fn test(op: Op, bits: u32, a: u128, b: u128, carry: bool) -> Option<bool> {
    use Op::*;
    let (left, right) = (signed(a, bits), signed(b, bits));
    let overflows = |exact: Option<i128>| exact.is_none_or(|n| n != signed(n as u128, bits));
    Some(match op {
        Eq => a == b,
        Ne => a != b,
        Lt => left < right,
        Le => left <= right,
        Gt => left > right,
        Ge => left >= right,
        Ult | USubO => a < b,
        Ule => a <= b,
        Ugt => a > b,
        Uge => a >= b,
        UAddO => a > ones(bits) - b,
        CarryOut => a > ones(bits) - b || carry && a == ones(bits) - b,
        BorrowOut => a < b || carry && a == b,
        LessBorrow => left < right || carry && a == b,
        UMulO => high_product(a, b, bits) != 0,
        SAddO => overflows(left.checked_add(right)),
        SSubO => overflows(left.checked_sub(right)),
        SMulO => overflows(left.checked_mul(right)),
        _ => return None,
    })
}

#[test]
fn the_short_way_to_fold_agrees_with_the_long_way() {
    let values = [0, 1, 5, 63, 64, -1, -64, i64::MAX, i64::MIN];
    let binary = |op: &&Op| matches!(op.shape(), Shape::Int(2) | Shape::IntCompare);
    for &op in Op::ALL.iter().filter(binary) {
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            assert_eq!(op.fold_words(a, b), op.fold(Ty::Int(64), &[a, b]), "{op:?} {a} {b}");
        }
    }
}
