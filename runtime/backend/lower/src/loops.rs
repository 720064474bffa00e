//! Arithmetic one bit at a time: for widths that the library has no function for, and for the
//! library's own functions.

use tdc_ir::{Build, Exit, NodeId};
use tdc_tables::{Op, Ty};

use super::builder::Builder;

impl Builder<'_> {
    pub(super) fn in_a_loop(&mut self, op: Op, operands: &[NodeId]) -> Option<NodeId> {
        match (op, operands) {
            (Op::Mul, &[a, b]) => self.multiply_in_a_loop(a, b),
            (Op::Shl | Op::Srl | Op::Sra, &[a, b]) if self.dag.constant(b).is_none() => {
                self.shift_in_a_loop(op, a, b)
            }
            _ => self.divide_in_a_loop(op, operands),
        }
    }

    /// Starts a block that is entered with `values`, and gives it with its parameters.
    fn enter_loop<const N: usize>(
        &mut self,
        values: [NodeId; N],
    ) -> Option<(tdc_ir::graph::BlockId, [NodeId; N])> {
        let block = self.new_block(&values.map(|value| self.ty(value)));
        self.jump(Exit::new(block, &values));
        Some((block, self.start(block).try_into().ok()?))
    }

    fn multiply_in_a_loop(&mut self, a: NodeId, b: NodeId) -> Option<NodeId> {
        let zero = self.int(self.ty(a), 0);
        let (step, [sum, a, b]) = self.enter_loop([zero, a, b])?;
        let bit = self.with(Op::And, b, 1);
        let mask = self.negate(bit);
        let term = self.binary(Op::And, a, mask);
        let next =
            [self.binary(Op::Add, sum, term), self.binary(Op::Add, a, a), self.with(Op::Srl, b, 1)];
        let more = self.with(Op::Ne, next[2], 0);
        self.leave_if(more, Exit::new(step, &next));
        Some(next[0])
    }

    /// Whether this is a shift of several words by a variable, where even one word needs a loop.
    pub(super) fn shifts_in_a_loop(&self, op: Op, operands: &[NodeId]) -> bool {
        let word = self.cpu.word;
        op.is_shift()
            && self.ty(operands[0]).bits() > word.bits()
            && self.dag.constant(operands[1]).is_none()
            && !self.cpu.is_legal(op, word, word)
            && self.libcall(op, word, word).is_none()
    }

    fn shift_in_a_loop(&mut self, op: Op, mut value: NodeId, amount: NodeId) -> Option<NodeId> {
        let bits = self.ty(value).bits().next_power_of_two();
        let counter = self.cpu.parts(Ty::int(if bits <= 256 { 8 } else { 16 })).0;
        let amount = self.resize(amount, counter, Op::ZExt);
        let mut mask = i64::from(bits) - 1;
        if bits >= 32 && !self.cpu.prefers_size() {
            // A step of a byte costs no more than one of a bit.
            let whole_bytes = self.with(Op::And, amount, mask & !7);
            (value, mask) = (self.shift_by_steps(op, value, whole_bytes, 8)?, 7);
        }
        let rest = self.with(Op::And, amount, mask);
        self.shift_by_steps(op, value, rest, 1)
    }

    /// `amount` is a multiple of `step`.
    fn shift_by_steps(
        &mut self,
        op: Op,
        value: NodeId,
        amount: NodeId,
        step: i64,
    ) -> Option<NodeId> {
        let done = self.new_block(&[self.ty(value)]);
        let is_idle = self.with(Op::Eq, amount, 0);
        self.leave_if(is_idle, Exit::new(done, &[value]));
        let (again, [value, left]) = self.enter_loop([value, amount])?;
        let next = [self.with(op, value, step), self.with(Op::Add, left, -step)];
        let more = self.with(Op::Ne, next[1], 0);
        self.branch(more, [Exit::new(again, &next), Exit::new(done, &next[..1])]);
        Some(self.start(done)[0])
    }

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
        let start = [a, self.int(ty, 0), self.int(word, ty.bits().into())];
        // Bits of the dividend leave `shifting` at the top as those of the quotient enter at the
        // bottom.
        let (step, [shifting, remainder, count]) = self.enter_loop(start)?;
        let next_bit = self.with(Srl, shifting, i64::from(ty.bits()) - 1);
        let overflows = self.with(Lt, remainder, 0);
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
}
