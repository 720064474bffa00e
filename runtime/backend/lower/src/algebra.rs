//! Applies the rules of the prelude's `Simplifications.td`, to an operation that has no node yet.

use tdc_ir::{Build, NodeId};
use tdc_tables::{Expr, Fact, MAX_SIMPLIFY_NAMES, Match, Op, Simplification, Ty};

use super::builder::Builder;

type Names = [NodeId; MAX_SIMPLIFY_NAMES];

impl Builder<'_> {
    pub(super) fn by_algebra(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> Option<NodeId> {
        let cpu = self.cpu;
        let heads = [0, 1].map(|index| operands.get(index).map(|&node| self.dag.op(node)));
        let may_fit = |rule: &&Simplification| {
            (0..2).all(|index| rule.heads[index].is_none() || rule.heads[index] == heads[index])
        };
        for rule in cpu.simplifications(op).iter().filter(may_fit) {
            let mut names = Names::default();
            let mut pairs = rule.operands.iter().zip(operands);
            if pairs.all(|(own, &node)| self.fits(own, node, &mut names))
                && self.applies(rule, &names)
            {
                return Some(self.simplified(&rule.result, ty, rule, &names));
            }
        }
        None
    }

    fn fits(&self, pattern: &Match, id: NodeId, names: &mut Names) -> bool {
        let node = &self.dag[id];
        match *pattern {
            Match::Constant { value, .. } => self.dag.constant(id) == Some(node.ty.wrap(value)),
            Match::Node { op, operands, .. } => {
                op == node.op
                    && operands
                        .iter()
                        .zip(node.args())
                        .all(|(own, &inner)| self.fits(own, inner, names))
            }
            Match::Any { slot, .. } => {
                names[usize::from(slot)] = id;
                true
            }
            Match::Named { slot, shape } => {
                names[usize::from(slot)] = id;
                self.fits(shape, id, names)
            }
            Match::Same(slot) => names[usize::from(slot)] == id,
            _ => false,
        }
    }

    /// Arithmetic on the matched constants. The slot after the names is the width.
    fn number(&self, expr: &Expr, rule: &Simplification, names: &Names) -> Option<i64> {
        expr.evaluate(&|slot| match slot {
            _ if slot == rule.names => Some(self.ty(names[0]).bits().into()),
            _ => self
                .dag
                .constant(names[usize::from(slot)])
                .filter(|_| rule.constants >> slot & 1 == 1),
        })
    }

    fn applies(&self, rule: &Simplification, names: &Names) -> bool {
        let (first, number) = (self.ty(names[0]), |expr: &Expr| self.number(expr, rule, names));
        let is_known = |fact: &Fact| match *fact {
            Fact::Holds(ref condition) => number(condition).is_some_and(|truth| truth != 0),
            Fact::HasOnly(slot, ref mask) => {
                let own = names[usize::from(slot)];
                self.ty(own).bits() <= 64
                    && number(mask).is_some_and(|mask| self.ones(own) & !mask as u64 == 0)
            }
            Fact::IsExtended(slot, ref bits) => {
                let bits = number(bits).and_then(|bits| u16::try_from(bits).ok());
                bits.is_some_and(|bits| {
                    self.is_sign_extended(names[usize::from(slot)], bits.into())
                })
            }
            Fact::IsBoolean(slot) => self.is_boolean(names[usize::from(slot)]),
        };
        let is_available = match rule.result {
            Expr::Apply(op, _) if op != rule.op && op.inverse().is_some() => {
                self.may_use(op, names[0])
            }
            _ => true,
        };
        matches!(first, Ty::Int(bits) if bits <= 64 || rule.is_for_wide)
            && is_available
            && rule.facts.iter().all(is_known)
    }

    fn simplified(
        &mut self,
        expr: &Expr,
        expected: Ty,
        rule: &Simplification,
        names: &Names,
    ) -> NodeId {
        match *expr {
            Expr::Slot(slot) if slot < rule.names => names[usize::from(slot)],
            _ if let Some(number) = self.number(expr, rule, names) => self.int(expected, number),
            Expr::Apply(op, operands) => {
                let from = if op.is_compare() { self.ty(names[0]) } else { expected };
                let mut nodes = [NodeId::default(); 3];
                for (node, operand) in nodes.iter_mut().zip(operands) {
                    *node = self.simplified(operand, from, rule, names);
                }
                self.op(op, expected, &nodes[..operands.len()])
            }
            _ => self.fail(expected, format!("the rule at {} has no result here", rule.origin)),
        }
    }
}
