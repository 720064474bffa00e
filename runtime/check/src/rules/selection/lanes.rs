//! What a match on vectors stands for.

use tdc_sim::{Open, Term};
use tdc_tables::*;

use super::bind::allowed;
use super::intrinsics::flattened;
use super::{Draft, Frame};
use crate::rules::case::{Built, possible};

/// Whether the operation, with a result of this type, needs to know the lanes of a vector.
pub(super) fn is_on_lanes(op: Op, ty: Ty) -> bool {
    matches!(op.shape(), Shape::Lanes(_))
        || ty.is_vector() && op != Op::Bitcast && !op.accesses_memory()
}

impl Draft<'_, '_> {
    pub(super) fn in_each_lane(&mut self, lane: Term, ty: Ty) -> Term {
        self.case.joined(&vec![lane; ty.lanes()])
    }

    fn lanes_of(&mut self, vector: Term, ty: Ty) -> Vec<Term> {
        let (bits, terms) = (ty.lane().bits(), self.case.terms());
        (0..ty.lanes() as u32).map(|index| terms.slice(vector, index * bits, bits)).collect()
    }

    /// The lanes of an operand of any legal type that `suits`, and that type.
    fn bind_lanes(
        &mut self,
        operand: &Match,
        suits: impl Fn(Ty) -> bool,
        frame: &mut Frame,
    ) -> Built<(Vec<Term>, Ty)> {
        let types = self.case.legal_types() & allowed(operand) & TypeSet::VECTORS;
        let ty = self.case.choose(&Vec::from_iter(types.iter().filter(|&own| suits(own))))?;
        let value = self.bind(operand, ty, false, frame)?;
        Ok((self.lanes_of(value, ty), ty))
    }

    /// The type of the register in which a lane is a scalar.
    fn held(&self, lane: Ty) -> Option<Ty> {
        let mut scalars = (self.case.legal_types() & TypeSet::VALUES).iter();
        scalars
            .find(|&own| own == lane || own.is_int() && lane.is_int() && own.bits() > lane.bits())
    }

    fn bind_lane(&mut self, operand: &Match, lane: Ty, frame: &mut Frame) -> Built<Term> {
        let ty = self.case.choose(self.held(lane).as_slice())?;
        let value = self.bind(operand, ty, false, frame)?;
        Ok(self.case.terms().slice(value, 0, lane.bits()))
    }

    /// For each of `count` lanes, whether the operand names it.
    fn bind_index(&mut self, operand: &Match, count: usize, frame: &mut Frame) -> Built<Vec<Term>> {
        let index = self.bind(operand, self.tables.pointer, false, frame)?;
        let is_within = self.case.terms().with(Op::Ult, index, count as i64);
        self.case.assume(is_within);
        Ok((0..count as i64).map(|own| self.case.terms().with(Op::Eq, index, own)).collect())
    }

    fn chosen(&mut self, tests: &[Term], lanes: &[Term], otherwise: Term) -> Term {
        tests
            .iter()
            .zip(lanes)
            .fold(otherwise, |other, (&test, &lane)| self.case.terms().select(test, lane, other))
    }

    pub(super) fn on_lanes(
        &mut self,
        op: Op,
        ty: Ty,
        operands: &[Match],
        frame: &mut Frame,
    ) -> Built<Term> {
        let (count, lane) = (ty.lanes(), ty.lane());
        let is = |wanted: Ty| move |own: Ty| own == wanted;
        let lanes = match op {
            Op::Splat => vec![self.bind_lane(&operands[0], lane, frame)?; count],
            Op::SetLane => {
                let old = self.bind_lanes(&operands[0], is(ty), frame)?.0;
                let new = self.bind_lane(&operands[1], lane, frame)?;
                let tests = self.bind_index(&operands[2], count, frame)?;
                tests
                    .iter()
                    .zip(old)
                    .map(|(&test, old)| self.case.terms().select(test, new, old))
                    .collect()
            }
            Op::LowLanes | Op::HighLanes => {
                let all = self.bind_lanes(&operands[0], is(ty.with_lanes(2 * count)), frame)?.0;
                all[if op == Op::LowLanes { 0 } else { count }..][..count].to_vec()
            }
            Op::JoinLanes => {
                let half = is(ty.with_lanes(count / 2));
                [
                    self.bind_lanes(&operands[0], half, frame)?.0,
                    self.bind_lanes(&operands[1], half, frame)?.0,
                ]
                .concat()
            }
            Op::Lookup => self.looked_up(ty, operands, frame)?,
            _ if !ty.is_vector() => return self.scalar_of(op, ty, operands, frame),
            _ => self.lane_by_lane(op, ty, operands, frame)?,
        };
        Ok(self.case.joined(&lanes))
    }

    fn looked_up(&mut self, ty: Ty, operands: &[Match], frame: &mut Frame) -> Built<Vec<Term>> {
        possible(ty.lane() == Ty::Int(8))?;
        let table = self.bind_lanes(&operands[0], |own| own.lane() == ty.lane(), frame)?.0;
        let mut lanes = Vec::new();
        for index in self.bind_lanes(&operands[1], |own| own == ty, frame)?.0 {
            let terms = self.case.terms();
            let tests =
                Vec::from_iter((0..table.len() as i64).map(|own| terms.with(Op::Eq, index, own)));
            let (is_none, zero, any) =
                (terms.with(Op::Eq, index, -1), terms.number(8, 0), terms.open(Open::Undefined, 8));
            let otherwise = terms.select(is_none, zero, any);
            lanes.push(self.chosen(&tests, &table, otherwise));
        }
        Ok(lanes)
    }

    fn scalar_of(&mut self, op: Op, ty: Ty, operands: &[Match], frame: &mut Frame) -> Built<Term> {
        let (lanes, from) =
            self.bind_lanes(&operands[0], |own| own.lane().is_float() == ty.is_float(), frame)?;
        possible(self.held(from.lane()) == Some(ty) && (op == Op::GetLane || ty.is_int()))?;
        let value = match op.combiner() {
            Some(op) => lanes[1..]
                .iter()
                .fold(lanes[0], |all, &lane| self.case.terms().binary(op, all, lane)),
            None => {
                let tests = self.bind_index(&operands[1], lanes.len(), frame)?;
                self.chosen(&tests, &lanes, lanes[0])
            }
        };
        Ok(self.case.terms().unary(Op::ZExt, ty.bits(), value))
    }

    fn lane_by_lane(
        &mut self,
        op: Op,
        ty: Ty,
        operands: &[Match],
        frame: &mut Frame,
    ) -> Built<Vec<Term>> {
        let mut from = (!op.is_compare() && op.shape() != Shape::Convert).then_some(ty);
        let mut values = Vec::new();
        for operand in operands {
            if op == Op::Select && values.is_empty() {
                let mask = self.bind(operand, ty.with_int_lanes(), true, frame)?;
                values.push(self.lanes_of(mask, ty));
                continue;
            }
            let suits = |own: Ty| from.map_or(own.lanes() == ty.lanes(), |from| own == from);
            let (lanes, own) = self.bind_lanes(operand, suits, frame)?;
            values.push(lanes);
            from = Some(own);
        }
        let mut lanes = Vec::new();
        for index in 0..ty.lanes() {
            let own = Vec::from_iter(values.iter().map(|lanes| lanes[index]));
            let value =
                self.case.specified(op, if op.is_compare() { Ty::BOOL } else { ty.lane() }, &own);
            lanes.push(self.case.terms().unary(Op::SExt, ty.lane().bits(), value));
        }
        Ok(lanes)
    }

    /// A load or store of vectors whose lanes take turns. A load's `ty` is that of each.
    pub(super) fn interleaved(
        &mut self,
        op: Op,
        ways: usize,
        ty: Ty,
        operands: &[Match],
        frame: &mut Frame,
    ) -> Built<Term> {
        let operands = flattened(operands);
        possible(operands.len() == if op == Op::Load { 1 } else { ways + 1 })?;
        let (mut fields, mut ty) = (Vec::new(), Some(ty).filter(|_| op == Op::Load));
        for operand in &operands[..operands.len() - 1] {
            let (lanes, own) =
                self.bind_lanes(operand, |own| ty.is_none_or(|ty| own == ty), frame)?;
            fields.push(lanes);
            ty = Some(own);
        }
        let ty = self.case.choose(ty.filter(|ty| ty.is_vector()).as_slice())?;
        let start = self.bind(&operands[operands.len() - 1], self.tables.pointer, false, frame)?;
        let mut loaded = vec![Vec::new(); ways];
        for place in 0..ways * ty.lanes() {
            let address =
                self.case.terms().with(Op::Add, start, place as i64 * i64::from(ty.lane().bytes()));
            let values: Vec<Term> = fields
                .get(place % ways)
                .map(|own| own[place / ways])
                .into_iter()
                .chain([address])
                .collect();
            loaded[place % ways].push(self.access(op, ty.lane().to_int(), Ty::Void, &values));
        }
        let results = Vec::from_iter(loaded.iter().map(|lanes| self.case.joined(lanes)));
        if op == Op::Load {
            self.other_results = results[1..].to_vec();
        }
        Ok(results[0])
    }
}
