//! Reads the notation for vectors, which says what becomes of every lane, as a loop over the lanes.

use tdc_tables::*;

use super::reader::{Reader, SHAPE};
use crate::description::lanes::is_comparison;
use crate::description::tree::{Head, Tree};
use crate::description::*;

/// Which of how many lanes, of how many bits.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    index: MeaningId,
    count: MeaningId,
    bits: MeaningId,
}

impl<'a> Reader<'_, 'a> {
    /// `None` if `tree` means the same as it does on scalars.
    pub(super) fn on_vectors(&mut self, tree: &Tree<'a>) -> Checked<Option<MeaningId>> {
        let op = tree.def("SDNode").map(operation).transpose()?;
        Ok(Some(match (self.cast(tree)?, self.lane) {
            (Some((own, inner)), Some(Lane { index, .. })) => {
                self.in_lane(Lane { index, ..own }, &inner)?
            }
            (Some((own, inner)), None) => {
                let counter = self.variables;
                self.variables += 1;
                let lane = self.in_lane(own, &inner);
                self.variables = counter;
                self.add(Meaning::Lanes { count: own.count, bits: own.bits, counter, lane: lane? })?
            }
            _ if let Some(op) = op.filter(|&op| op == Op::GetLane || op.combiner().is_some()) => {
                self.scalar_of(op, tree)?
            }
            (None, Some(lane)) if tree.is("type_width") => lane.bits,
            (None, None)
                if tree.is("type_width")
                    && let Some(class) = self.first_class() =>
            {
                self.add(Meaning::Number(class.bits.into()))?
            }
            (None, Some(lane)) if self.is_vector(tree) => {
                let whole = self.whole(tree)?;
                self.part(whole, lane)?
            }
            (None, Some(lane)) if let Some(op) = op => {
                tree.expect_children(self.owner, op.shape().arity())?;
                return self.lane_operation(op, tree, lane);
            }
            _ => return Ok(None),
        }))
    }

    /// For a cast to a vector: its lanes, with a new counter as the index, and what is cast.
    fn cast(&self, tree: &Tree<'a>) -> Checked<Option<(Lane, Tree<'a>)>> {
        let (count, bits, inner) = match (tree.def("VectorType"), &tree.children[..]) {
            (Some(def), children) => {
                let inner =
                    children.first().cloned().unwrap_or(Tree { head: Head::Unset, ..tree.clone() });
                (Meaning::Number(def.get("Lanes")?), Meaning::Number(def.get("LaneSize")?), inner)
            }
            (_, [operand, inner]) if tree.is_operator("as") => {
                let [count, bits] = SHAPE.map(|name| self.of(operand, name));
                (count?, bits?, inner.clone())
            }
            _ => return Ok(None),
        };
        let index = self.add(Meaning::Variable(self.variables))?;
        Ok(Some((Lane { index, count: self.add(count)?, bits: self.add(bits)? }, inner)))
    }

    /// Whether it is a register operand or an argument that can hold a vector.
    fn is_vector(&self, tree: &Tree) -> bool {
        if let Some(names) = &self.vector_arguments {
            return tree.children.is_empty() && tree.name.is_some_and(|own| names.contains(&own));
        }
        let class = self.operand(tree).and_then(|index| self.kind(index).class());
        class.is_some_and(|id| self.description.classes[id.index()].types.has_vectors())
    }

    fn within(&mut self, lane: Option<Lane>, tree: &Tree<'a>) -> Checked<MeaningId> {
        let outer = std::mem::replace(&mut self.lane, lane);
        let value = self.value(tree);
        self.lane = outer;
        value
    }

    fn whole(&mut self, tree: &Tree<'a>) -> Checked<MeaningId> {
        self.within(None, tree)
    }

    /// One lane of `tree`, with its width. A comparison that holds is all ones.
    fn in_lane(&mut self, lane: Lane, tree: &Tree<'a>) -> Checked<MeaningId> {
        let mut value = self.within(Some(lane), tree)?;
        if is_comparison(tree) {
            value = self.applied(Op::SExt, value, value)?;
        }
        self.add(Meaning::Sized { bits: lane.bits, value })
    }

    fn part(&self, value: MeaningId, lane: Lane) -> Checked<MeaningId> {
        let lowest = self.applied(Op::Mul, lane.index, lane.bits)?;
        self.add(Meaning::Slice { value, lowest, bits: lane.bits })
    }

    fn applied(&self, op: Op, left: MeaningId, right: MeaningId) -> Checked<MeaningId> {
        self.add(Meaning::Apply(op, [left, right, left]))
    }

    fn with(&self, op: Op, left: MeaningId, right: i64) -> Checked<MeaningId> {
        self.applied(op, left, self.add(Meaning::Number(right))?)
    }

    fn lane_operation(
        &mut self,
        op: Op,
        tree: &Tree<'a>,
        lane: Lane,
    ) -> Checked<Option<MeaningId>> {
        use Op::*;
        let choice = |this: &Self, test, yes, no| this.add(Meaning::Apply(Select, [test, yes, no]));
        let value = match (op, &tree.children[..]) {
            (SExt | ZExt, [test]) if is_comparison(test) => {
                self.operation(tree, tree.def("SDNode").expect("it has an operation"))?
            }
            (
                SExt | ZExt | AnyExt | FpExt | Trunc | FpTrunc | SIntToFp | UIntToFp | FpToSInt
                | FpToUInt,
                [from],
            ) => {
                let bits = match op {
                    Trunc | FpTrunc => self.with(Mul, lane.bits, 2)?,
                    SExt | ZExt | AnyExt | FpExt => self.with(UDiv, lane.bits, 2)?,
                    _ => lane.bits,
                };
                let from = match from.is_vector_cast() {
                    true => self.value(from)?,
                    false => self.in_lane(Lane { bits, ..lane }, from)?,
                };
                self.applied(op, from, from)?
            }
            (Splat, [scalar]) => self.whole(scalar)?,
            (Load | UnalignedLoad, _) => {
                let (bits, value) = (self.applied(Mul, lane.count, lane.bits)?, self.whole(tree)?);
                self.part(self.add(Meaning::Sized { bits, value })?, lane)?
            }
            (LowLanes | HighLanes, [from]) => {
                let index = if op == LowLanes {
                    lane.index
                } else {
                    self.applied(Add, lane.index, lane.count)?
                };
                self.in_lane(Lane { index, count: self.with(Mul, lane.count, 2)?, ..lane }, from)?
            }
            (JoinLanes, [low, high]) => {
                let count = self.with(UDiv, lane.count, 2)?;
                let half = Lane { index: self.applied(URem, lane.index, count)?, count, ..lane };
                let (low, high) = (self.in_lane(half, low)?, self.in_lane(half, high)?);
                choice(self, self.applied(Ult, lane.index, count)?, low, high)?
            }
            (SetLane, [old, scalar, index]) => {
                let (old, value, index) =
                    (self.in_lane(lane, old)?, self.whole(scalar)?, self.whole(index)?);
                let new = self.add(Meaning::Sized { bits: lane.bits, value })?;
                choice(self, self.applied(Eq, lane.index, index)?, new, old)?
            }
            _ => return Ok(None),
        };
        self.add(Meaning::Sized { bits: lane.bits, value }).map(Some)
    }

    /// One lane of a vector, or all of them combined, with zeros above.
    fn scalar_of(&mut self, op: Op, tree: &Tree<'a>) -> Checked<MeaningId> {
        tree.expect_children(self.owner, op.shape().arity())?;
        let untyped = || self.owner.error(format!("`{tree}` must say what type its vector has"));
        let (lane, inner) = self.cast(&tree.children[0])?.ok_or_else(untyped)?;
        let value = match (op.combiner(), self.description.meaning(lane.count)) {
            (None, _) => {
                let index = self.whole(&tree.children[1])?;
                self.in_lane(Lane { index, ..lane }, &inner)?
            }
            (Some(op), Meaning::Number(count)) => {
                let mut all = None;
                for index in 0..count {
                    let own = self.in_lane(
                        Lane { index: self.add(Meaning::Number(index))?, ..lane },
                        &inner,
                    )?;
                    all = Some(all.map_or(Ok(own), |earlier| self.applied(op, earlier, own))?);
                }
                all.expect("a vector has a lane")
            }
            _ => return Err(untyped()),
        };
        self.applied(Op::ZExt, value, value)
    }
}
