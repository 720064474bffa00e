//! Values in a loop as linear functions of one of its parameters. All arithmetic wraps.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdc_ir::{Dag, NodeId};
use tdc_tables::Op;

/// A sum of multiples of values that the loop does not change, sorted by node.
pub(super) type Terms = SmallVec<[(NodeId, i64); 2]>;

/// `variable * scale * factor + terms + offset`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Linear {
    pub(super) variable: NodeId,
    /// 0 for a value that does not change.
    pub(super) scale: i64,
    pub(super) factor: Option<NodeId>,
    pub(super) terms: Terms,
    pub(super) offset: i64,
}

/// A longer sum is left as it is.
const MAX_TERMS: usize = 4;

impl Linear {
    pub(super) fn of(variable: NodeId) -> Linear {
        Linear { variable, scale: 1, ..Linear::default() }
    }

    /// Whether the two differ by a constant.
    pub(super) fn is_beside(&self, other: &Linear) -> bool {
        (self.variable, self.scale, self.factor, &self.terms)
            == (other.variable, other.scale, other.factor, &other.terms)
    }

    /// Whether it is the variable plus something that does not change.
    pub(super) fn is_unscaled(&self) -> bool {
        self.scale == 1 && self.factor.is_none()
    }

    fn times(mut self, by: i64) -> Linear {
        let numbers = self
            .terms
            .iter_mut()
            .map(|term| &mut term.1)
            .chain([&mut self.scale, &mut self.offset]);
        numbers.for_each(|number| *number = number.wrapping_mul(by));
        self
    }

    fn plus(mut self, mut other: Linear) -> Option<Linear> {
        if self.scale == 0 {
            std::mem::swap(&mut self, &mut other);
        } else if other.scale != 0 && (self.variable, self.factor) != (other.variable, other.factor)
        {
            return None;
        }
        self.scale = self.scale.wrapping_add(other.scale);
        self.offset = self.offset.wrapping_add(other.offset);
        self.terms.extend(other.terms);
        self.terms.sort_unstable();
        (self.terms.len() <= MAX_TERMS).then_some(self)
    }

    /// The form of `node`, from those of its operands, if one of them changes.
    pub(super) fn derive(
        dag: &Dag,
        node: NodeId,
        known: &FxHashMap<NodeId, Linear>,
        is_invariant: impl Fn(NodeId) -> bool,
    ) -> Option<Linear> {
        let (op @ (Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Xor), &[left, right]) =
            (dag.op(node), dag.operands(node))
        else {
            return None;
        };
        (known.contains_key(&left) || known.contains_key(&right)).then_some(())?;
        let form = |operand: NodeId| match dag.constant(operand) {
            Some(offset) => Some(Linear { offset, ..Linear::default() }),
            None if is_invariant(operand) => {
                Some(Linear { terms: [(operand, 1)].into_iter().collect(), ..Linear::default() })
            }
            None => known.get(&operand).cloned(),
        };
        let (first, second) = (form(left)?, form(right)?);
        let derived = match (op, dag.constant(right)) {
            (Op::Add, _) => first.plus(second)?,
            (Op::Sub, _) => first.plus(second.times(-1))?,
            (Op::Xor, Some(-1)) => second.plus(first.times(-1))?,
            (Op::Mul, Some(by)) => first.times(by),
            (Op::Shl, Some(by @ 0..64)) => first.times(1 << by),
            (Op::Mul, None) => {
                let (changing, factor) =
                    if first.scale == 0 { (second, left) } else { (first, right) };
                let is_bare =
                    changing.factor.is_none() && changing.terms.is_empty() && changing.offset == 0;
                (is_bare && is_invariant(factor))
                    .then_some(Linear { factor: Some(factor), ..changing })?
            }
            _ => return None,
        };
        Some(derived).filter(|form| form.scale != 0)
    }
}
