//! What a pattern's operations compute, on the bits of values.

use tdc_tables::{Op, Shape, Ty};

use super::state::low_bits;

/// `None` where the result is undefined, may be any NaN, or is not known here.
pub(super) fn apply(op: Op, ty: Ty, from: Ty, operands: &[u128]) -> Option<u128> {
    let signed: Vec<i64> = operands.iter().map(|&bits| from.to_int().wrap(bits as i64)).collect();
    let float = |index: usize| match from {
        Ty::Float(32) => Some(f64::from(f32::from_bits(*operands.get(index)? as u32))),
        Ty::Float(64) => Some(f64::from_bits(*operands.get(index)? as u64)),
        _ => None,
    };
    let rounded = |value: f64| match ty {
        _ if value.is_nan() => None,
        // Processors differ in what they make of a result that is out of range.
        Ty::Float(32) if value.is_normal() && !(value as f32).is_normal() => None,
        Ty::Float(32) => Some((value as f32).to_bits().into()),
        Ty::Float(64) => Some(value.to_bits().into()),
        _ => None,
    };
    let (grows, shrinks) = (ty.bits() > from.bits(), ty.bits() < from.bits());
    let bits: u128 = match (op.shape(), op) {
        (Shape::Select, _) => operands[if operands[0] != 0 { 1 } else { 2 }],
        (_, Op::SAddSat | Op::SSubSat) if from.bits() <= 64 => {
            let ([a, b], half) = ([0, 1].map(|at| i128::from(signed[at])), 1 << (from.bits() - 1));
            (if op == Op::SAddSat { a + b } else { a - b }).clamp(-half, half - 1) as u128
        }
        (_, Op::UAddSat) => operands[0].saturating_add(operands[1]).min(low_bits(ty.bits())),
        (_, Op::USubSat) => operands[0].saturating_sub(operands[1]),
        (
            Shape::Int(_) | Shape::IntCompare | Shape::Overflow | Shape::Carry | Shape::CarryOut,
            _,
        ) if from.bits() <= 64 => op.fold(from, &signed)? as u128,
        (Shape::Float(_), Op::Fma) if ty == Ty::Float(32) => {
            rounded((float(0)? as f32).mul_add(float(1)? as f32, float(2)? as f32).into())?
        }
        // A double has enough bits that rounding twice gives the right single for these.
        (Shape::Float(_), _) => {
            rounded(arithmetic(op, float(0)?, float(1).unwrap_or(0.0), float(2).unwrap_or(0.0))?)?
        }
        (Shape::FloatCompare, _) => compare(op, float(0)?, float(1)?)?.into(),
        (_, Op::Trunc) if shrinks => operands[0],
        (_, Op::ZExt | Op::AnyExt) if grows => operands[0],
        (_, Op::SExt) if grows => signed[0] as u128,
        (_, Op::FpExt) if grows => rounded(float(0)?)?,
        (_, Op::FpTrunc) if shrinks => rounded(float(0)?)?,
        (_, Op::SIntToFp | Op::UIntToFp) => {
            let integer = if op == Op::SIntToFp { signed[0].into() } else { operands[0] as i128 };
            rounded(if ty == Ty::Float(32) { (integer as f32).into() } else { integer as f64 })?
        }
        (_, Op::FpToSInt | Op::FpToUInt) => {
            let integer = float(0).filter(|value| value.is_finite())? as i128;
            let half = 1i128 << (ty.bits().min(64) - 1);
            (if op == Op::FpToSInt { -half..half } else { 0..2 * half })
                .contains(&integer)
                .then_some(integer as u128)?
        }
        (_, Op::Bitcast)
            if ty != from && !grows && !shrinks && !float(0).is_some_and(f64::is_nan) =>
        {
            operands[0]
        }
        (_, Op::LowWord) if 2 * ty.bits() == from.bits() => operands[0],
        (_, Op::HighWord) if 2 * ty.bits() == from.bits() => operands[0] >> ty.bits(),
        (_, Op::JoinWords) if ty.bits() == 2 * from.bits() => {
            operands[1] << from.bits() | operands[0]
        }
        _ => return None,
    };
    Some(bits & low_bits(ty.bits()))
}

fn arithmetic(op: Op, a: f64, b: f64, c: f64) -> Option<f64> {
    Some(match op {
        _ if a.is_nan() || b.is_nan() => return None,
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul => a * b,
        Op::FDiv => a / b,
        Op::Fma => a.mul_add(b, c),
        Op::FNeg => -a,
        Op::FAbs => a.abs(),
        Op::FSqrt => a.sqrt(),
        Op::FFloor => a.floor(),
        Op::FCeil => a.ceil(),
        Op::FTrunc => a.trunc(),
        Op::FRound => a.round(),
        Op::FRoundEven | Op::FRint | Op::FNearbyInt => a.round_ties_even(),
        Op::FCanonicalize => a,
        Op::FCopySign => a.copysign(b),
        Op::FMinNum if a != b => a.min(b),
        Op::FMaxNum if a != b => a.max(b),
        _ => return None,
    })
}

fn compare(op: Op, a: f64, b: f64) -> Option<bool> {
    let ordered = |op| match op {
        Op::FOeq => Some(a == b),
        Op::FOlt => Some(a < b),
        Op::FOle => Some(a <= b),
        Op::FOgt => Some(a > b),
        Op::FOge => Some(a >= b),
        Op::FOne => Some(a.partial_cmp(&b).is_some_and(|order| order.is_ne())),
        Op::FOrd => Some(a.partial_cmp(&b).is_some()),
        _ => None,
    };
    ordered(op).or_else(|| ordered(op.inverse()?).map(|holds| !holds))
}

/// Whether a register may change these bits on their way through it.
pub(super) fn is_nan(ty: Ty, bits: u128) -> bool {
    match ty {
        Ty::Float(32) => f32::from_bits(bits as u32).is_nan(),
        Ty::Float(64) => f64::from_bits(bits as u64).is_nan(),
        _ => false,
    }
}
