//! The combiner: rewrites an operation, before its node is made, into something simpler.
//!
//! Operands are simplified already, so one look at them is enough. The algebra is in the prelude's
//! `Simplifications.td`, where it can be proved. Here is what that cannot say: folding constants,
//! offsets of symbols, bits that nothing needs, and changes of type.

use tdc_ir::{Build, Data, Node, NodeId};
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
                self.by_algebra(op, ty, operands).or_else(|| self.simplify_carry(op, ty, operands))
            }
            (Shape::Int(1), &[value])
                if let Some(value) = self.dag.constant(value).filter(|_| ty.bits() <= 64) =>
            {
                Some(self.int(ty, op.fold(ty, &[value])?))
            }
            // x * 2.0 = x + x, which needs no constant.
            (_, &[value, factor]) if op == Op::FMul && self.is_two(factor) => {
                Some(self.binary(Op::FAdd, value, value))
            }
            (Shape::Int(2) | Shape::IntCompare, &[left, right]) => {
                match (self.dag.constant(left), self.dag.constant(right)) {
                    (Some(a), Some(b)) if self.ty(left).bits() <= 64 => {
                        Some(self.int(ty, op.fold(self.ty(left), &[a, b])?))
                    }
                    (Some(a @ 0..), Some(b @ 1..)) if op == Op::URem => Some(self.int(ty, a % b)),
                    (Some(_), None)
                        if let Some(swapped) =
                            op.swapped().filter(|&swapped| self.may_use(swapped, left)) =>
                    {
                        Some(self.binary(swapped, right, left))
                    }
                    (_, constant) => self
                        .by_algebra(op, ty, operands)
                        .or_else(|| self.with_constant(op, left, constant?)),
                }
            }
            _ => self.by_algebra(op, ty, operands),
        }
    }

    /// Whether making `op` on values like `operand` cannot lead to an expansion.
    pub(super) fn may_use(&self, op: Op, operand: NodeId) -> bool {
        let ty = self.ty(operand);
        !op.is_compare() || self.cpu.is_legal(op, ty, ty) || !ty.is_float() && !self.cpu.holds(ty)
    }

    fn is_two(&self, node: NodeId) -> bool {
        let Node { op, ty, data, .. } = self.dag[node];
        op == Op::FloatConst
            && matches!(ty.bits(), 32 | 64)
            && data == Data::Int(1 << (ty.bits() - 2))
    }

    pub(super) fn is_boolean(&self, node: NodeId) -> bool {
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

    fn with_constant(&mut self, op: Op, value: NodeId, constant: i64) -> Option<NodeId> {
        use Op::*;
        let (ty, node) = (self.ty(value), self.dag[value]);
        let (bits, mask) = (i64::from(ty.bits()), constant as u64 & ty.mask());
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
            // anyext(x) & c = zext(x), if c has just the bits that x may have.
            And if let Some([narrow]) = self.dag.unpack(value, AnyExt)
                && mask & !self.ty(narrow).mask() == 0
                && self.ones(narrow) & !mask == 0 =>
            {
                self.op(ZExt, ty, &[narrow])
            }
            And if self.demanded(value, mask) != value => {
                self.with(And, self.demanded(value, mask), constant)
            }
            // not (a < b) = a >= b
            Xor if mask == 1
                && let (Some(inverse), &[a, b]) = (node.op.inverse(), node.args())
                && self.may_use(inverse, a) =>
            {
                self.binary(inverse, a, b)
            }
            Shl if self.demanded(value, ty.mask() >> constant) != value => {
                self.with(Shl, self.demanded(value, ty.mask() >> constant), constant)
            }
            _ => return None,
        })
    }

    fn selection(&mut self, ty: Ty, condition: NodeId, yes: NodeId, no: NodeId) -> Option<NodeId> {
        if let Some(opposite) = self.negation_of(condition) {
            return Some(self.select(opposite, no, yes));
        }
        Some(match [condition, yes, no].map(|node| self.dag.constant(node)) {
            [Some(0), ..] => no,
            [Some(_), ..] => yes,
            _ if yes == no => yes,
            _ if let Some(logic) = self.by_algebra(Op::Select, ty, &[condition, yes, no]) => logic,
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
            (Bitcast, Bitcast, &[inner]) if self.ty(inner) == ty => inner,
            (LowWord, JoinWords, &[inner, _]) | (HighWord, JoinWords, &[_, inner]) => inner,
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
