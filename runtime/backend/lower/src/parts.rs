//! Arithmetic on integers that are held in several words, lowest first. One word is no special
//! case.

use smallvec::{SmallVec, smallvec};
use tdc_ir::{Access, Build, Data, Exit, NodeId, Nodes, Passed};
use tdc_tables::{Op, Ty};

use super::builder::Builder;

impl Builder<'_> {
    /// Fills the bits of the top part that a value of type `ty` does not have.
    pub(super) fn extend_top(&mut self, mut parts: Nodes, ty: Ty, extension: Op) -> Nodes {
        let top = parts.len() - 1;
        let bits = ty.bits() - top as u32 * self.ty(parts[top]).bits();
        parts[top] = match extension {
            Op::SExt if ty == Ty::Int(1) => self.negate(parts[top]),
            _ => self.extend_in_place(parts[top], bits, extension),
        };
        parts
    }

    /// Restores the rule that an `i1` is 0 or 1.
    pub(super) fn normalise(&mut self, parts: Nodes, ty: Ty) -> Nodes {
        if ty == Ty::Int(1) { self.extend_top(parts, ty, Op::ZExt) } else { parts }
    }

    pub(super) fn resize_parts(&mut self, mut parts: Nodes, to: Ty, extension: Op) -> Nodes {
        let (ty, count) = self.cpu.parts(to);
        parts.truncate(count);
        let top = parts.len() - 1;
        parts[top] = self.resize(parts[top], ty, extension);
        if parts.len() < count {
            parts.resize(count, self.filler(parts[top], extension == Op::SExt));
        }
        parts
    }

    /// The word that lies above `top` in its extension.
    fn filler(&mut self, top: NodeId, signed: bool) -> NodeId {
        if signed {
            self.with(Op::Sra, top, i64::from(self.ty(top).bits()) - 1)
        } else {
            self.int(self.ty(top), 0)
        }
    }

    pub(super) fn reinterpret_parts(&mut self, parts: Nodes, from: Ty, to: Ty) -> Nodes {
        if self.cpu.parts(from) == self.cpu.parts(to) {
            return parts;
        } else if self.cpu.holds(from) && self.cpu.holds(to) {
            return smallvec![self.op(Op::Bitcast, to, &parts)];
        }
        let (word, halves) = (self.cpu.word, [Op::LowWord, Op::HighWord]);
        if self.cpu.is_legal(Op::JoinWords, to, word) {
            return smallvec![self.push(Op::JoinWords, to, &parts, Data::None)];
        } else if halves.iter().all(|&half| self.cpu.is_legal(half, word, from)) {
            return halves.into_iter().map(|half| self.op(half, word, &parts)).collect();
        }
        let (address, alignment) = self.temporary(to.bytes());
        if from.is_float() {
            self.store(parts[0], address, 0, Access::plain(from, alignment));
            self.load_parts(address, Access::plain(to, alignment), Op::AnyExt)
        } else {
            self.store_parts(&parts, address, Access::plain(from, alignment));
            smallvec![self.load(address, 0, Access::plain(to, alignment))]
        }
    }

    /// Where a selection takes a branch, one serves all the parts.
    pub(super) fn select_parts(
        &mut self,
        condition: NodeId,
        yes: &[NodeId],
        no: &[NodeId],
    ) -> Nodes {
        let differing = SmallVec::<[usize; 4]>::from_iter(
            (0..yes.len()).filter(|&index| yes[index] != no[index]),
        );
        if differing.len() < 2
            || !self.cpu.branches_to_select
            || self.dag.constant(condition).is_some()
        {
            return yes.iter().zip(no).map(|(&yes, &no)| self.select(condition, yes, no)).collect();
        }
        let join =
            self.new_block(&Vec::from_iter(differing.iter().map(|&index| self.ty(yes[index]))));
        let [taken, other] = [yes, no].map(|parts| {
            Exit::new(join, &Nodes::from_iter(differing.iter().map(|&index| parts[index])))
        });
        self.pass_known(&taken.args, join, true);
        self.pass_known(&other.args, join, false);
        self.branch(condition, [taken, other]);
        let mut parts = Nodes::from_slice(yes);
        for (&index, &chosen) in differing.iter().zip(self.start(join)) {
            parts[index] = chosen;
        }
        parts
    }

    pub(super) fn multiply_parts(&mut self, left: &[NodeId], right: &[NodeId], whole: Ty) -> Nodes {
        let (ty, count) = (self.ty(left[0]), left.len());
        let is_long = match self.cpu.tables.tuning.has_long_products {
            true => count > 2 || self.cpu.prefers_size(),
            false => self.cpu.prefers_size() && !self.cpu.is_legal(Op::MulHu, ty, ty),
        };
        if count > 1
            && (is_long || !self.cpu.is_legal(Op::Mul, ty, ty))
            && let Some(call) = self.libcall(Op::Mul, whole, whole)
        {
            let passed = Passed::scalar(whole);
            return self.call_function(call, &[passed; 2], &[left, right].concat(), passed);
        }
        let zero = self.int(ty, 0);
        let mut total = Nodes::from_elem(zero, count);
        for (index, &factor) in left.iter().enumerate() {
            for (op, start) in
                [(Op::Mul, index), (Op::MulHu, index + 1)].into_iter().filter(|row| row.1 < count)
            {
                let row: Nodes = right[..count - start]
                    .iter()
                    .map(|&other| self.binary(op, factor, other))
                    .collect();
                let sum = self.add_parts(Op::Add, &total[start..], &row);
                total[start..].copy_from_slice(&sum);
            }
        }
        total
    }

    pub(super) fn shift_parts(&mut self, op: Op, mut parts: Nodes, amount: NodeId) -> Nodes {
        let (count, bits) = (parts.len(), i64::from(self.ty(amount).bits()));
        if count == 1 {
            return smallvec![self.binary(op, parts[0], amount)];
        }
        if op == Op::Shl
            && self.dag.constant(amount) == Some(1)
            && self.cpu.names(Op::AddCarry, self.ty(parts[0]))
        {
            return self.add_parts(Op::Add, &parts, &parts);
        }
        // From here on, bits move towards the start of `parts`.
        let filler = self.filler(parts[count - 1], op == Op::Sra);
        let (along, against) = if op == Op::Shl { (Op::Shl, Op::Srl) } else { (Op::Srl, Op::Shl) };
        if op == Op::Shl {
            parts.reverse();
        }
        for words in (0..count.next_power_of_two().ilog2()).map(|step| 1 << step) {
            let bit = self.with(Op::And, amount, bits * words as i64);
            let moves = self.with(Op::Ne, bit, 0);
            let moved: Nodes =
                (0..count).map(|at| parts.get(at + words).copied().unwrap_or(filler)).collect();
            parts = self.select_parts(moves, &moved, &parts);
        }
        let rest = self.with(Op::And, amount, bits - 1);
        let complement = self.with(Op::Xor, rest, bits - 1);
        for index in 0..count - 1 {
            if op == Op::Sra
                && parts[index + 1] == filler
                && filler == self.filler(parts[index], true)
            {
                parts[index] = self.binary(op, parts[index], rest);
                continue;
            }
            // In two steps, so that no shift is by a whole word.
            let own = self.binary(along, parts[index], rest);
            let next = self.with(against, parts[index + 1], 1);
            let carried = self.binary(against, next, complement);
            parts[index] = self.binary(Op::Or, own, carried);
        }
        parts[count - 1] = self.binary(op, parts[count - 1], rest);
        if op == Op::Shl {
            parts.reverse();
        }
        parts
    }

    pub(super) fn compare_parts(&mut self, op: Op, left: &[NodeId], right: &[NodeId]) -> NodeId {
        use Op::*;
        let top = left.len() - 1;
        let is_zero = |part: &NodeId| self.dag.constant(*part) == Some(0);
        if top == 0 || matches!(op, Lt | Ge | Ult | Uge) && right[..top].iter().all(is_zero) {
            return self.binary(op, left[top], right[top]);
        } else if matches!(op, Eq | Ne) {
            let differences =
                left.iter().zip(right).fold(self.int(self.ty(left[0]), 0), |any, (&a, &b)| {
                    let difference = self.binary(Xor, a, b);
                    self.binary(Or, any, difference)
                });
            return self.with(op, differences, 0);
        } else if let Some(truth) = self.compare_by_chain(op, left, right) {
            return truth;
        }
        let unsigned = [(Lt, Ult), (Le, Ule), (Gt, Ugt), (Ge, Uge)]
            .into_iter()
            .find(|pair| pair.0 == op)
            .map_or(op, |pair| pair.1);
        (1..=top).fold(self.binary(unsigned, left[0], right[0]), |lower, index| {
            let (a, b) = (left[index], right[index]);
            let equal = self.binary(Eq, a, b);
            let here = self.binary(if index == top { op } else { unsigned }, a, b);
            self.select(equal, lower, here)
        })
    }
}
