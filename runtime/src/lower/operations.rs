//! Finds a way to do an operation that no pattern covers.
//!
//! In order: bring odd widths to usual ones, apply the description's expansions, apply the few that
//! need a loop or control flow and so are written here, and call the library.

use tdc_tables::{Expr, Libcall, Op, Shape, Ty, TypeRef};

use super::builder::{Builder, Stage};
use crate::dag::{Access, Data, Exit, NodeId, Nodes, Passed};

/// Expansions that nest deeper than this must be going round in a circle.
const MAX_DEPTH: u32 = 32;

impl Builder<'_> {
    /// What replaces the operation, or `None` if it can stay.
    pub(super) fn legalise_operation(
        &mut self,
        op: Op,
        ty: Ty,
        operands: &[NodeId],
    ) -> Option<NodeId> {
        let converts = op.is_compare() || op.shape() == Shape::Convert;
        let from = if converts { self.ty(operands[0]) } else { ty };
        if self.cpu.is_legal(op, ty, from) {
            return None;
        }
        let has_registers = self.cpu.holds(from) && (op.is_compare() || self.cpu.holds(ty));
        if self.stage == Stage::Expand && !has_registers && works_in_parts(op) {
            return None;
        } else if self.depth == MAX_DEPTH {
            return Some(
                self.fail(ty, format!("the expansions of `{}` on `{from}` never end", op.name())),
            );
        }
        self.depth += 1;
        let result = (self.at_usual_width(op, ty, from, operands))
            .or_else(|| self.described_expansion(op, ty, from, operands))
            .or_else(|| self.built_in_expansion(op, ty, from, operands))
            .or_else(|| self.library_call(op, ty, from, operands))
            .or_else(|| self.divide_in_a_loop(op, operands));
        self.depth -= 1;
        Some(result.unwrap_or_else(|| {
            let types = if converts && !op.is_compare() {
                format!("from `{from}` to `{ty}`")
            } else {
                format!("on `{from}`")
            };
            self.fail(
                ty,
                format!(
                    "the target has no pattern, expansion or library call for `{}` {types}",
                    op.name()
                ),
            )
        }))
    }

    fn at_usual_width(&mut self, op: Op, ty: Ty, from: Ty, operands: &[NodeId]) -> Option<NodeId> {
        use Op::*;
        let usual = |ty: Ty, least: u32| {
            Some(Ty::int(ty.bits().next_power_of_two().max(least))).filter(|&usual| usual != ty)
        };
        let (first, least) = (*operands.first()?, self.cpu.parts(ty).0.bits());
        let result = match op {
            SIntToFp | UIntToFp => {
                let wide =
                    self.resize(first, usual(from, 32)?, if op == SIntToFp { SExt } else { ZExt });
                return Some(self.op(SIntToFp, ty, &[wide]));
            }
            FpToSInt | FpToUInt => self.op(FpToSInt, usual(ty, 32)?, operands),
            SDiv | SRem | UDiv | URem => {
                let (wide, extension) =
                    (usual(ty, least)?, if matches!(op, SDiv | SRem) { SExt } else { ZExt });
                let [left, right] =
                    [first, operands[1]].map(|value| self.resize(value, wide, extension));
                self.binary(op, left, right)
            }
            Ctlz | Cttz | Ctpop | Bswap | BitReverse if !self.cpu.holds(ty) => {
                match usual(ty, least) {
                    Some(wide) => self.count_widened(op, first, wide),
                    None => return Some(self.count_by_halves(op, first)),
                }
            }
            _ => return None,
        };
        Some(self.resize(result, ty, AnyExt))
    }

    fn count_widened(&mut self, op: Op, value: NodeId, wide: Ty) -> NodeId {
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

    fn count_by_halves(&mut self, op: Op, value: NodeId) -> NodeId {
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
                let (stops, beyond) =
                    (self.with(Op::Ne, halves[0], 0), self.with(Op::Add, second, half));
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

    fn described_expansion(
        &mut self,
        op: Op,
        ty: Ty,
        from: Ty,
        operands: &[NodeId],
    ) -> Option<NodeId> {
        let cpu = self.cpu;
        let rule = cpu.tables.expansions.iter().find(|rule| {
            rule.op == op
                && rule.types.contains(ty)
                && rule.from.contains(from)
                && cpu.has(rule.requires)
                && rule.if_legal.iter().all(|&needed| cpu.is_legal(needed, from, from))
        })?;
        let result = self.instantiate(&rule.result, ty, &Bindings { operands, from });
        Some(if self.ty(result) == ty {
            result
        } else {
            self.fail(ty, format!("the expansion at {} has the wrong type", rule.origin))
        })
    }

    fn instantiate(&mut self, expr: &Expr, expected: Ty, bindings: &Bindings) -> NodeId {
        match *expr {
            Expr::Constant(value) => self.int(expected, value),
            Expr::Width => self.int(expected, bindings.from.bits().into()),
            Expr::Slot(slot) => bindings.operands[usize::from(slot)],
            Expr::Typed(ty, inner) => self.instantiate(inner, bindings.resolve(ty), bindings),
            Expr::Apply(op, operands) => {
                let ty = self.own_type(expr, bindings).unwrap_or(expected);
                let first_known =
                    operands.iter().find_map(|operand| self.own_type(operand, bindings));
                let converts = op.is_compare() || op.shape() == Shape::Convert;
                let wanted =
                    if converts { first_known.unwrap_or(bindings.from.to_int()) } else { ty };
                let operands: Nodes = operands
                    .iter()
                    .map(|operand| self.instantiate(operand, wanted, bindings))
                    .collect();
                self.op(op, ty, &operands)
            }
        }
    }

    /// The type of `expr`, unless its context decides that.
    fn own_type(&self, expr: &Expr, bindings: &Bindings) -> Option<Ty> {
        match *expr {
            Expr::Slot(slot) => Some(self.ty(bindings.operands[usize::from(slot)])),
            Expr::Typed(ty, _) => Some(bindings.resolve(ty)),
            Expr::Apply(op, _) if op.is_compare() => Some(self.boolean),
            Expr::Apply(op, operands) if op.shape() != Shape::Convert => operands
                [usize::from(op == Op::Select)..]
                .iter()
                .find_map(|operand| self.own_type(operand, bindings)),
            _ => None,
        }
    }

    fn built_in_expansion(
        &mut self,
        op: Op,
        ty: Ty,
        from: Ty,
        operands: &[NodeId],
    ) -> Option<NodeId> {
        let legal = |op: Option<Op>| op.filter(|&op| self.cpu.is_legal(op, ty, from));
        Some(match (op, operands) {
            (Op::AnyExt, _) => self.op(Op::ZExt, ty, operands),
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

    /// Long division, one bit at a time, for widths that the library has no function for.
    fn divide_in_a_loop(&mut self, op: Op, operands: &[NodeId]) -> Option<NodeId> {
        use Op::*;
        let (SDiv | SRem | UDiv | URem, &[a, b]) = (op, operands) else { return None };
        let (ty, word) = (self.ty(a), self.cpu.word);
        if matches!(op, SDiv | SRem) {
            let [dividend, divisor] = [a, b].map(|value| self.unary(Abs, value));
            let magnitude = self.binary(if op == SDiv { UDiv } else { URem }, dividend, divisor);
            let sign = if op == SDiv { self.binary(Xor, a, b) } else { a };
            let (is_negative, negated) = (self.with(Lt, sign, 0), self.negate(magnitude));
            return Some(self.select(is_negative, negated, magnitude));
        }
        let (step, start) = (
            self.new_block(&[ty, ty, word]),
            [a, self.int(ty, 0), self.int(word, ty.bits().into())],
        );
        self.jump(Exit::new(step, &start));
        // Bits of the dividend leave `shifting` at the top as those of the quotient enter at the bottom.
        let [shifting, remainder, count] = self.start(step).try_into().ok()?;
        let (next_bit, overflows) =
            (self.with(Srl, shifting, i64::from(ty.bits()) - 1), self.with(Lt, remainder, 0));
        let [shifting, remainder] = [shifting, remainder].map(|value| self.with(Shl, value, 1));
        let remainder = self.binary(Or, remainder, next_bit);
        let (reaches, reduced) = (self.binary(Uge, remainder, b), self.binary(Sub, remainder, b));
        let goes_into = self.binary(Or, overflows, reaches);
        let digit = self.resize(goes_into, ty, ZExt);
        let next = [
            self.binary(Or, shifting, digit),
            self.select(goes_into, reduced, remainder),
            self.with(Add, count, -1),
        ];
        let more = self.with(Ne, next[2], 0);
        self.leave_if(more, Exit::new(step, &next));
        Some(next[usize::from(op == URem)])
    }

    /// Exchanges each field of `width` bits with its neighbour.
    fn swap_fields(&mut self, value: NodeId, width: i64) -> NodeId {
        let low_fields = (u64::MAX / ((1 << width) + 1)) as i64;
        let (low, high) = (self.with(Op::And, value, low_fields), self.with(Op::Srl, value, width));
        let (raised, lowered) =
            (self.with(Op::Shl, low, width), self.with(Op::And, high, low_fields));
        self.binary(Op::Or, raised, lowered)
    }

    pub(super) fn libcall(&self, op: Op, ty: Ty, from: Ty) -> Option<&'static Libcall> {
        // libgcc has integer functions for at most two words, or 64 bits on a small CPU.
        let too_wide = |ty: Ty| !ty.is_float() && ty.bits() > (2 * self.cpu.word.bits()).max(64);
        let matches = |call: &&Libcall| {
            (call.signature.op, call.signature.from) == (op, from)
                && (op.is_compare() || call.signature.ty == ty)
        };
        self.cpu.tables.libcalls.iter().find(matches).filter(|_| !too_wide(ty) && !too_wide(from))
    }

    fn library_call(&mut self, op: Op, ty: Ty, from: Ty, operands: &[NodeId]) -> Option<NodeId> {
        let call = self.libcall(op, ty, from)?;
        let extension =
            if matches!(op, Op::UDiv | Op::URem | Op::UIntToFp) { Op::ZExt } else { Op::SExt };
        let parameters = vec![Passed { extension, ..Passed::scalar(from) }; operands.len()];
        let result = match op {
            Op::ThreadPointer => Passed::pointer(ty),
            _ if op.is_compare() => Passed::scalar(Ty::int(self.cpu.word.bits().min(32))),
            _ => Passed::scalar(ty),
        };
        let result = self.call_library(call.name, &parameters, operands, Some(result))[0];
        Some(call.test.map_or(result, |test| self.with(test, result, 0)))
    }
}

struct Bindings<'a> {
    operands: &'a [NodeId],
    from: Ty,
}

impl Bindings<'_> {
    fn resolve(&self, ty: TypeRef) -> Ty {
        match ty {
            TypeRef::Fixed(ty) => ty,
            TypeRef::SameInt => self.from.to_int(),
            TypeRef::DoubleInt => Ty::int(2 * self.from.bits()),
        }
    }
}

/// The operations that `parts.rs` can do on any type.
fn works_in_parts(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        Add | Sub
            | Mul
            | And
            | Or
            | Xor
            | Shl
            | Srl
            | Sra
            | Select
            | Trunc
            | ZExt
            | SExt
            | AnyExt
            | Bitcast
    ) || op.shape() == Shape::IntCompare
}
