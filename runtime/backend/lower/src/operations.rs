//! Finds a way to do an operation that no pattern covers.
//!
//! In order: look for a pattern that has it on these operands, bring odd widths to usual ones, apply
//! the description's expansions, apply the built-in ones, and call the library. What the library
//! lacks is done in a loop, or on a float's bits.

use smallvec::SmallVec;
use tdc_ir::{Build, Goal, NodeId, Nodes, Passed};
use tdc_tables::{Expr, Libcall, Op, Shape, Signature, Ty};

use super::builder::{Builder, Stage};
use tdc_cpu::failure::Cause;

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
        let is_named = has_registers && self.cpu.names(op, ty);
        let may_match = is_named && self.stage == Stage::Legalise;
        let can_stay = || {
            if has_registers {
                // The legaliser lets several selections share a branch.
                op == Op::Select || is_named && self.can_wait(op, ty, from)
            } else {
                works_in_parts(op)
                    && !self.shifts_in_a_loop(op, operands)
                    && !self.shifts_by_call(op, operands)
                    || self.overflows_by_chain(op, from)
            }
        };
        if self.stage == Stage::Expand && can_stay() {
            return None;
        } else if may_match && let Some(node) = self.if_matched(op, ty, operands) {
            return Some(node);
        } else if self.depth == MAX_DEPTH {
            return Some(
                self.fail(
                    ty,
                    Cause::Cycle
                        .says(format!("the expansions of `{}` on `{from}` never end", op.name())),
                ),
            );
        }
        let first_new = self.dag.nodes.next_key();
        self.depth += 1;
        let result = (self.promote_half(op, ty, from, operands))
            .or_else(|| self.at_usual_width(op, ty, from, operands))
            .or_else(|| self.described_expansion(op, ty, from, operands))
            .or_else(|| self.built_in_expansion(op, ty, from, operands))
            .or_else(|| self.library_call(op, ty, from, operands))
            .or_else(|| self.in_a_loop(op, operands))
            .or_else(|| self.convert_bits(op, ty, *operands.first()?));
        self.depth -= 1;
        if let Some(result) = result
            && may_match
            && result >= first_new
            && !self.dag[result].floating
        {
            self.keep_unexpanded(op, operands, result);
        }
        Some(result.unwrap_or_else(|| {
            let types = if converts && !op.is_compare() {
                format!("from `{from}` to `{ty}`")
            } else {
                format!("on `{from}`")
            };
            let why = format!(
                "the target has no pattern, expansion or library call for `{}` {types}",
                op.name()
            );
            self.fail(ty, Cause::Operation(Signature { op, ty, from }).says(why))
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
                let wide = usual(ty, least)?;
                let extension = if matches!(op, SDiv | SRem) { SExt } else { ZExt };
                let [left, right] =
                    [first, operands[1]].map(|value| self.resize(value, wide, extension));
                self.binary(op, left, right)
            }
            Abs | SMin | SMax | UMin | UMax if ty.bits() < least => {
                let wide = Ty::int(least);
                (op == Abs || self.cpu.is_legal(op, wide, wide)).then_some(())?;
                let extension = if matches!(op, UMin | UMax) { ZExt } else { SExt };
                let operands: Nodes =
                    operands.iter().map(|&value| self.resize(value, wide, extension)).collect();
                self.op(op, wide, &operands)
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
        let result = self.instantiate(&rule.result, ty, &Bindings::of(self, operands));
        Some(if self.ty(result) == ty {
            result
        } else {
            self.fail(ty, format!("the expansion at {} has the wrong type", rule.origin))
        })
    }

    /// What `expr` comes to for these operands, as a `ty` unless they decide otherwise.
    pub(super) fn evaluate(&mut self, expr: &Expr, ty: Ty, operands: &[NodeId]) -> Option<NodeId> {
        // An intrinsic's expansion can name only three.
        let is_bound = (operands.len() as u8..3).all(|slot| !expr.mentions(slot));
        (is_bound && !operands.is_empty())
            .then(|| self.instantiate(expr, ty, &Bindings::of(self, operands)))
    }

    fn instantiate(&mut self, expr: &Expr, expected: Ty, bindings: &Bindings) -> NodeId {
        match *expr {
            Expr::Constant(value) => self.int(expected, value),
            Expr::Width => self.int(expected, bindings.types[0].bits().into()),
            Expr::Slot(slot) => bindings.operands[usize::from(slot)],
            Expr::Typed(ty, inner) => {
                self.instantiate(inner, ty.resolve(bindings.types[0]), bindings)
            }
            Expr::Apply(op, operands) => {
                let (ty, wanted) = expr.types(expected, self.boolean, &bindings.types);
                let operands: Nodes = operands
                    .iter()
                    .map(|operand| self.instantiate(operand, wanted, bindings))
                    .collect();
                self.op(op, ty, &operands)
            }
        }
    }

    pub(super) fn libcall(&self, op: Op, ty: Ty, from: Ty) -> Option<&'static Libcall> {
        // libgcc has integer functions for at most twice a pointer's width, or 64 bits on a small
        // CPU.
        let too_wide = |ty: Ty| !ty.is_float() && ty.bits() > (2 * self.pointer.bits()).max(64);
        let matches = |call: &&Libcall| {
            (call.signature.op, call.signature.from) == (op, from)
                && (op.is_compare() || call.signature.ty == ty)
        };
        self.cpu.tables.libcalls.iter().find(matches).filter(|call| {
            let is_usable = !call.name.is_empty() && self.objects.implements != Some(call.name);
            is_usable && !too_wide(ty) && !too_wide(from)
        })
    }

    /// Whether this is a shift of several words that may move whole ones, and a call is shorter.
    fn shifts_by_call(&self, op: Op, operands: &[NodeId]) -> bool {
        let (&[value, amount], Goal::LeastSize) = (operands, self.cpu.goal) else { return false };
        let ty = self.ty(value);
        op.is_shift()
            && ty.bits() == 64
            && self.dag.constant(amount).is_none()
            && self.ones(amount) >= self.cpu.word.bits().into()
            && self.libcall(op, ty, ty).is_some()
    }

    fn library_call(&mut self, op: Op, ty: Ty, from: Ty, operands: &[NodeId]) -> Option<NodeId> {
        let call = self.libcall(op, ty, from)?;
        let extension =
            if matches!(op, Op::UDiv | Op::URem | Op::UIntToFp) { Op::ZExt } else { Op::SExt };
        let mut operands = Nodes::from_slice(operands);
        if op.is_shift() && from.bits() > 32 {
            operands[1] = self.resize(operands[1], self.cpu.c_int(), Op::ZExt);
        }
        // A result often comes in the register of the first argument.
        if let [first, second] = operands[..]
            && op.swapped() == Some(op)
            && second > first
            && self.dag.op(second) == Op::Result
        {
            operands.swap(0, 1);
        }
        let passed = |&own: &NodeId| Passed { extension, ..Passed::scalar(self.ty(own)) };
        let parameters = Vec::from_iter(operands.iter().map(passed));
        let result = match op {
            Op::ThreadPointer | Op::TlsAddress => Passed::pointer(ty),
            _ if op.is_compare() => Passed::scalar(call.tested.unwrap_or(self.cpu.c_int())),
            _ => Passed::scalar(ty),
        };
        let start = self.dag.nodes.next_key();
        let result = self.call_function(call, &parameters, &operands, result)[0];
        if let Some(site) = self.dag.sites.last_mut()
            && !site.result_registers.is_empty()
        {
            site.operation_start = Some(start);
        }
        Some(call.test.map_or(result, |test| self.with(test, result, 0)))
    }
}

struct Bindings<'a> {
    operands: &'a [NodeId],
    types: SmallVec<[Ty; 3]>,
}

impl<'a> Bindings<'a> {
    fn of(builder: &Builder, operands: &'a [NodeId]) -> Bindings<'a> {
        Bindings { operands, types: operands.iter().map(|&operand| builder.ty(operand)).collect() }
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
