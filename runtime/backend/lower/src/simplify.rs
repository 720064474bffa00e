//! The combiner: rewrites an operation, before its node is made, into something simpler.
//!
//! Operands are simplified already, so one look at them is enough. Patterns may rely on the forms
//! that result: a constant is on the right, `x - c` is `x + -c`, and multiplying by 2^n is a shift.
//! A rule makes only operations that every target has, so none can undo an expansion.

use tdc_ir::{Build, Data, NodeId};
use tdc_tables::{Op, Shape, Ty};

use super::builder::{Builder, Stage};

/// The largest offset that is kept with a symbol or slot. Any relocation can hold it.
const MAX_OFFSET: i64 = 1 << 20;

/// Bounds the work of a rule that looks through a chain of operations.
const LOOK_THROUGH: usize = 4;

impl Builder<'_> {
    pub(super) fn simplify(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> Option<NodeId> {
        match (op.shape(), operands) {
            (Shape::Convert, &[value]) => self.conversion(op, ty, value),
            (Shape::Select, &[condition, yes, no]) => self.selection(ty, condition, yes, no),
            (Shape::Overflow | Shape::Carry | Shape::CarryOut, _) => {
                self.simplify_carry(op, ty, operands)
            }
            (Shape::Int(1), &[value]) if ty.bits() <= 64 => {
                Some(self.int(ty, op.fold(ty, &[self.dag.constant(value)?])?))
            }
            (Shape::Int(3), &[high, low, amount]) if high == low && ty.bits().is_power_of_two() => {
                Some(self.binary(if op == Op::Fshl { Op::Rotl } else { Op::Rotr }, high, amount))
            }
            (Shape::Int(2) | Shape::IntCompare, &[left, right]) => {
                match (self.dag.constant(left), self.dag.constant(right)) {
                    (Some(a), Some(b)) if self.ty(left).bits() <= 64 => {
                        Some(self.int(ty, op.fold(self.ty(left), &[a, b])?))
                    }
                    (Some(a @ 0..), Some(b @ 1..)) if op == Op::URem => Some(self.int(ty, a % b)),
                    (_, Some(constant)) if op.is_compare() => {
                        self.compare_with_constant(op, left, constant)
                    }
                    (_, Some(constant)) => self
                        .identity(op, left, constant)
                        .or_else(|| self.with_constant(op, left, constant)),
                    (Some(_), None)
                        if let Some(swapped) =
                            op.swapped().filter(|&swapped| self.may_use(swapped, left)) =>
                    {
                        Some(self.binary(swapped, right, left))
                    }
                    _ => self.with_variables(op, ty, left, right),
                }
            }
            _ => None,
        }
    }

    /// Whether making `op` on values like `operand` cannot lead to an expansion.
    fn may_use(&self, op: Op, operand: NodeId) -> bool {
        let ty = self.ty(operand);
        !op.is_compare() || self.cpu.is_legal(op, ty, ty) || !ty.is_float() && !self.cpu.holds(ty)
    }

    fn is_boolean(&self, node: NodeId) -> bool {
        self.ty(node) == self.boolean && self.ones(node) <= 1
    }

    /// `x`, if `node` is the boolean `not x`.
    pub(super) fn negation_of(&self, node: NodeId) -> Option<NodeId> {
        let (value, constant) = self.dag.with_constant(node, Op::Xor)?;
        (constant == self.boolean.wrap(1) && self.is_boolean(value)).then_some(value)
    }

    /// A simpler node that agrees with `node` in the bits of `mask`.
    pub(super) fn demanded(&self, mut node: NodeId, mask: u64) -> NodeId {
        let bits = self.ty(node).bits();
        for _ in 0..LOOK_THROUGH {
            let &[inner, right] = self.dag[node].args() else { break };
            let Some(constant) = self.dag.constant(right).filter(|_| bits <= 64) else { break };
            node = match self.dag[node].op {
                Op::And if !constant as u64 & mask == 0 => inner,
                Op::Or | Op::Xor if constant as u64 & mask == 0 => inner,
                Op::Sra
                    if (0..bits.into()).contains(&constant)
                        && mask & !(self.ty(node).mask() >> constant) == 0 =>
                {
                    match self.dag.with_constant(inner, Op::Shl) {
                        Some((extended, amount)) if amount == constant => extended,
                        _ => break,
                    }
                }
                _ => break,
            };
        }
        node
    }

    /// Rules that hold at any width.
    fn identity(&mut self, op: Op, value: NodeId, constant: i64) -> Option<NodeId> {
        use Op::*;
        let ty = self.ty(value);
        let power = (constant > 0 && constant & (constant - 1) == 0)
            .then(|| i64::from(constant.trailing_zeros()));
        Some(match (op, constant) {
            (Add | Sub | Or | Xor | Shl | Srl | Sra | Rotl | Rotr, 0)
            | (Mul | UDiv | SDiv, 1)
            | (And, -1) => value,
            (Mul | And | MulHu | MulHs, 0) | (URem | SRem | MulHu, 1) => self.int(ty, 0),
            (Or, -1) => self.int(ty, -1),
            (Mul, -1) => self.negate(value),
            (Sub, _) if ty.bits() <= 64 || constant != i64::MIN => {
                self.with(Add, value, constant.wrapping_neg())
            }
            (Mul, _) => self.with(Shl, value, power?),
            (UDiv, _) => self.with(Srl, value, power?),
            (URem, _) if power.is_some() => self.with(And, value, constant - 1),
            (SDiv | SRem, 1..) if self.is_non_negative(value) => {
                self.with(if op == SDiv { UDiv } else { URem }, value, constant)
            }
            (SDiv | SRem, _) if let Some(power) = power => {
                // Rounding towards zero means adding `constant - 1` to a negative value first.
                let bits = i64::from(ty.bits());
                let sign = if power == 1 { value } else { self.with(Sra, value, bits - 1) };
                let bias = self.with(Srl, sign, bits - power);
                let biased = self.binary(Add, value, bias);
                if op == SDiv {
                    return Some(self.with(Sra, biased, power));
                }
                let multiple = self.with(And, biased, -constant);
                self.binary(Sub, value, multiple)
            }
            _ => return None,
        })
    }

    fn with_constant(&mut self, op: Op, value: NodeId, constant: i64) -> Option<NodeId> {
        use Op::*;
        let (ty, node) = (self.ty(value), self.dag[value]);
        let (bits, mask) = (i64::from(ty.bits()), constant as u64 & ty.mask());
        let inner = |op| self.dag.with_constant(value, op);
        let shifted = |op| inner(op).filter(|(_, amount)| (0..bits).contains(amount));
        let moved = |offset: i32| {
            i64::from(offset)
                .checked_add(constant)
                .filter(|sum| sum.abs_diff(0) < MAX_OFFSET as u64)
                .map(|sum| sum as i32)
        };
        Some(match op {
            _ if bits > 64 => return None,
            SDiv | SRem | UDiv | URem => return self.divide_by_constant(op, value, constant),
            Add if let Data::Slot(slot, offset) = node.data => {
                self.push(Frame, ty, &[], Data::Slot(slot, moved(offset)?))
            }
            Add if let (Global | RelativeGlobal, Data::Symbol { symbol, offset, alignment }) =
                (node.op, node.data)
                && (constant % 2 == 0 || !self.may_be_marked(symbol)) =>
            {
                self.push(
                    node.op,
                    ty,
                    &[],
                    Data::Symbol { symbol, offset: moved(offset)?, alignment },
                )
            }
            And if self.ones(value) & mask == 0 => self.int(ty, 0),
            And if self.ones(value) & !mask == 0 => value,
            Add | Mul | And | Or | Xor if let Some((value, first)) = inner(op) => {
                self.with(op, value, op.fold(ty, &[first, constant])?)
            }
            And if let Some([narrow]) = self.dag.unpack(value, AnyExt)
                && mask & !self.ty(narrow).mask() == 0
                && self.ones(narrow) & !mask == 0 =>
            {
                self.op(ZExt, ty, &[narrow])
            }
            And if self.demanded(value, mask) != value => {
                self.with(And, self.demanded(value, mask), constant)
            }
            Xor if mask == 1
                && let (Some(inverse), &[a, b]) = (node.op.inverse(), node.args())
                && self.may_use(inverse, a) =>
            {
                self.binary(inverse, a, b)
            }
            Shl | Srl | Sra if !(0..bits).contains(&constant) => self.int(ty, 0),
            Shl | Srl if let Some((value, first)) = shifted(op) => {
                if first + constant < bits {
                    self.with(op, value, first + constant)
                } else {
                    self.int(ty, 0)
                }
            }
            Shl if self.demanded(value, ty.mask() >> constant) != value => {
                self.with(Shl, self.demanded(value, ty.mask() >> constant), constant)
            }
            Shl if let Some((value, first)) = shifted(Srl).or(shifted(Sra))
                && first == constant =>
            {
                self.with(And, value, -1 << constant)
            }
            Srl if self.ones(value) >> constant == 0 => self.int(ty, 0),
            Srl if let Some((value, first)) = shifted(Shl)
                && first == constant =>
            {
                self.with(And, value, (ty.mask() >> constant) as i64)
            }
            Sra if let Some((value, first)) = shifted(Shl)
                && first == constant
                && self.is_sign_extended(value, (bits - first) as u32) =>
            {
                value
            }
            Sra if self.is_sign_extended(value, 1) => value,
            Sra if let Some((value, first)) = shifted(Sra) => {
                self.with(Sra, value, (first + constant).min(bits - 1))
            }
            Sra if self.is_non_negative(value) => self.with(Srl, value, constant),
            Rotl | Rotr if !(0..bits).contains(&constant) => {
                self.with(op, value, constant & (bits - 1))
            }
            _ => return None,
        })
    }

    fn with_variables(&mut self, op: Op, ty: Ty, left: NodeId, right: NodeId) -> Option<NodeId> {
        use Op::*;
        let negated = |node| {
            self.dag
                .unpack(node, Sub)
                .filter(|&[zero, _]| self.dag.constant(zero) == Some(0))
                .map(|[_, value]| value)
        };
        Some(match op {
            And | Or if left == right => left,
            Sub | Xor if left == right => self.int(ty, 0),
            _ if left == right && op.is_compare() => self.int(ty, op.fold(Ty::Int(8), &[0, 0])?),
            Add | Sub if let Some(value) = negated(right) => {
                self.binary(if op == Add { Sub } else { Add }, left, value)
            }
            Add if let Some(value) = negated(left) => self.binary(Sub, right, value),
            Shl | Srl | Sra if self.dag.constant(left) == Some(0) => left,
            _ => return None,
        })
    }

    fn compare_with_constant(&mut self, op: Op, value: NodeId, constant: i64) -> Option<NodeId> {
        use Op::*;
        let truth = self.boolean.wrap(1);
        Some(match (op, constant) {
            (Ult, 0) | (Ugt, -1) => self.int(self.boolean, 0),
            (Uge, 0) | (Ule, -1) => self.int(self.boolean, 1),
            (Ult, 1) | (Ule, 0) if self.may_use(Eq, value) => self.with(Eq, value, 0),
            (Uge, 1) | (Ugt, 0) if self.may_use(Ne, value) => self.with(Ne, value, 0),
            (Gt, -1) if self.may_use(Ge, value) => self.with(Ge, value, 0),
            (Lt, 1) if self.may_use(Le, value) => self.with(Le, value, 0),
            (Eq | Ne, _) if self.is_boolean(value) && (constant == 0 || constant == truth) => {
                if (op == Ne) == (constant == 0) { value } else { self.with(Xor, value, 1) }
            }
            // A narrow difference that wraps is too large either way.
            (Ult | Ule | Ugt | Uge, 0..)
                if let Some((sum, mask @ 0..)) = self.dag.with_constant(value, And)
                    && let Some((narrow, step)) = self.dag.with_constant(sum, Add)
                    && mask & mask.wrapping_add(1) == 0
                    && self.ty(value).bits() <= 64
                    && self.ones(narrow) <= mask as u64
                    && (-mask..0).contains(&step)
                    && constant <= mask + step =>
            {
                self.with(op, sum, constant)
            }
            (Eq | Ne, 0)
                if let Some([narrow]) =
                    self.dag.unpack(value, ZExt).or(self.dag.unpack(value, SExt)) =>
            {
                self.with(op, narrow, 0)
            }
            _ => return None,
        })
    }

    fn selection(&mut self, ty: Ty, condition: NodeId, yes: NodeId, no: NodeId) -> Option<NodeId> {
        if let Some(opposite) = self.negation_of(condition) {
            return Some(self.select(opposite, no, yes));
        }
        let booleans = self.is_boolean(yes) && self.is_boolean(no);
        Some(match [condition, yes, no].map(|node| self.dag.constant(node)) {
            [Some(0), ..] => no,
            [Some(_), ..] => yes,
            _ if yes == no => yes,
            [_, _, Some(0)] if booleans => self.binary(Op::And, condition, yes),
            [_, Some(1 | -1), _] if booleans => self.binary(Op::Or, condition, no),
            [_, Some(1), Some(0)] => self.resize(condition, ty, Op::ZExt),
            [_, Some(0), Some(1)] => {
                let opposite = self.with(Op::Xor, condition, 1);
                self.resize(opposite, ty, Op::ZExt)
            }
            _ => return None,
        })
    }

    fn conversion(&mut self, op: Op, ty: Ty, value: NodeId) -> Option<NodeId> {
        use Op::*;
        let (node, from) = (self.dag[value], self.ty(value));
        if let (Const | FloatConst, Data::Int(bits)) = (node.op, node.data) {
            return match op {
                Bitcast if self.stage == Stage::Legalise && ty.is_float() && ty.bits() <= 64 => {
                    Some(self.float_constant(ty, bits))
                }
                Bitcast if ty.bits() <= 64 => Some(self.push(
                    if ty.is_float() { FloatConst } else { Const },
                    ty,
                    &[],
                    node.data,
                )),
                LowWord => Some(self.int(ty, bits)),
                HighWord => Some(self.int(ty, bits >> ty.bits().min(63))),
                ZExt if from.bits() >= 64 && bits < 0 => None,
                _ => Some(self.int(ty, op.fold(from, &[bits])?)),
            };
        }
        Some(match (op, node.op, node.args()) {
            (Bitcast, Bitcast, &[inner])
            | (LowWord, JoinWords, &[inner, _])
            | (HighWord, JoinWords, &[_, inner]) => inner,
            (Trunc, ZExt | SExt | AnyExt | Trunc, &[inner]) => self.resize(inner, ty, node.op),
            (Trunc, ..) if self.demanded(value, ty.mask()) != value => {
                self.op(Trunc, ty, &[self.demanded(value, ty.mask())])
            }
            (ZExt | SExt | AnyExt, ZExt, &[inner]) | (SExt | AnyExt, SExt, &[inner]) => {
                self.op(node.op, ty, &[inner])
            }
            (AnyExt | ZExt, Trunc, &[inner]) if self.ty(inner) == ty && ty.bits() <= 64 => {
                self.extend_in_place(inner, from.bits(), op)
            }
            (SExt, Trunc, &[inner])
                if self.ty(inner) == ty && self.is_sign_extended(inner, from.bits()) =>
            {
                inner
            }
            (SExt | ZExt, ..) if self.is_non_negative(value) => {
                let cheaper = self.cpu.cheaper_extension(from);
                return (cheaper != op).then(|| self.op(cheaper, ty, &[value]));
            }
            _ => return None,
        })
    }
}
