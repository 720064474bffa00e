//! Shuffles, from the instructions that the generator has found to move bytes.
//!
//! Each piece of the result is made in the cheapest of these ways: up to three such instructions,
//! setting the lanes that differ from a source, or looking its bytes up in each source.

use tdc_ir::{Build, Data, NodeId, Nodes};
use tdc_tables::{Op, Ty};

use super::Lowerer;
use super::interleaving::mask_of;
use super::plans::{Bytes, Plan, Planner};
use super::value::Value;

/// For each lane of a piece: the piece that it is from and its place there, unless it is undefined.
pub(super) type Picks = [Option<(NodeId, usize)>];

/// What looking up in one source costs, with its indices.
const LOOKUP_COST: usize = 3;

/// The pieces that are picked from, each once.
fn sources_of(picks: &Picks) -> Nodes {
    let mut sources = Nodes::new();
    for &(source, _) in picks.iter().flatten() {
        sources.extend((!sources.contains(&source)).then_some(source));
    }
    sources
}

impl Lowerer<'_> {
    pub(super) fn old_shuffle(&mut self, id: NodeId) -> Option<Value> {
        let [first, second] = [0, 1].map(|index| self.value(self.old.operands(id)[index]));
        Some(self.shuffle(&first, &second, &mask_of(self.old, id)))
    }

    /// The lanes of `value` in this range. Any beyond its own are undefined.
    pub(super) fn slice(&mut self, value: &Value, lanes: std::ops::Range<usize>) -> Value {
        self.shuffle(
            value,
            value,
            &Vec::from_iter(lanes.map(|lane| (lane < value.ty.lanes()).then_some(lane))),
        )
    }

    pub(super) fn shuffle(
        &mut self,
        first: &Value,
        second: &Value,
        mask: &[Option<usize>],
    ) -> Value {
        let (ty, count) = (first.ty.with_lanes(mask.len()), first.ty.lanes());
        let source = |lane: usize| (if lane < count { first } else { second }, lane % count);
        // What is not read, or is undefined, is not worth putting in a register.
        let is_defined = |&lane: &usize| {
            let (value, index) = source(lane);
            !value.is_scalar || self.new.dag.op(value.lanes[index]) != Op::Undef
        };
        let mask = Vec::from_iter(mask.iter().map(|lane| lane.filter(is_defined)));
        let mut read = mask.iter().flatten().map(|&lane| source(lane));
        let scalars =
            read.clone().map(|(value, index)| value.is_scalar.then(|| value.lanes[index]));
        let is_one_scalar = scalars
            .collect::<Option<Nodes>>()
            .is_some_and(|all| all.iter().all(|&own| own == all[0]));
        let is_cheap = is_one_scalar || read.all(|(value, _)| value.pieces.is_empty());
        if !is_cheap && let Some(value) = self.shuffle_pieces(ty, [first, second], &mask) {
            return value;
        }
        let mut lanes = Nodes::new();
        for lane in mask {
            lanes.push(match lane.map(source) {
                Some((value, index)) => self.lane_of(value, index),
                None => self.undefined(ty.lane()),
            });
        }
        Value::of_lanes(ty, lanes)
    }

    fn shuffle_pieces(
        &mut self,
        ty: Ty,
        values: [&Value; 2],
        mask: &[Option<usize>],
    ) -> Option<Value> {
        if let Some(bits) = values.iter().find_map(|own| self.mask_size(own)) {
            let [first, second] = values.map(|own| self.as_mask(own, bits));
            let value =
                self.shuffle_pieces(ty.with_lane(Ty::int(bits)), [&first, &second], mask)?;
            return Some(Value { ty, ..value });
        }
        let (count, wanted, own) =
            (values[0].ty.lanes(), self.piece_type(ty)?, self.piece_type(values[0].ty)?);
        let is_read = |side: usize| mask.iter().flatten().any(|lane| lane / count == side);
        let sides =
            [0, 1].map(|side| if is_read(side) { self.pieces(values[side]) } else { Nodes::new() });
        let mut picks = Vec::from_iter(mask.iter().map(|lane| {
            lane.map(|lane| {
                (sides[lane / count][lane % count / own.lanes()], lane % count % own.lanes())
            })
        }));
        // Short sources go into one register of the result's size.
        let mut working = own;
        while working.lanes() < wanted.lanes() {
            let sources = sources_of(&picks);
            let whole = self.joined(sources[0], sources.get(1).copied())?;
            for (source, index) in picks.iter_mut().flatten() {
                *index += if *source == sources[0] { 0 } else { working.lanes() };
                *source = whole;
            }
            working = self.new.ty(whole);
        }
        let pieces = picks.chunks(wanted.lanes()).map(|picks| self.picked(wanted, working, picks));
        Some(Value::of_pieces(ty, pieces.collect::<Option<_>>()?))
    }

    /// A piece of type `ty`, from sources that may be longer.
    fn picked(&mut self, ty: Ty, from: Ty, picks: &Picks) -> Option<NodeId> {
        let mut defined = picks.iter().flatten();
        let Some(&(source, index)) = defined.next() else { return Some(self.undefined(ty)) };
        if defined.clone().next().is_some() && defined.all(|&own| own == (source, index)) {
            let lane = self.get_lane(source, index);
            if let Some(splat) = self.splat(ty, lane) {
                return Some(splat);
            }
        }
        if from == ty {
            return Some(self.permuted(ty, picks));
        }
        let half = from.lanes() / 2;
        if picks.iter().flatten().all(|own| own.0 == source && own.1 / half == index / half) {
            let source = self.halves(source)?[index / half];
            let picks =
                Vec::from_iter(picks.iter().map(|own| own.map(|own| (source, own.1 % half))));
            return self.picked(ty, self.new.ty(source), &picks);
        }
        let whole = self.permuted(from, picks);
        Some(self.refitted(ty, Nodes::from_elem(whole, 1))?.pieces[0])
    }

    /// A piece that at most so many instructions make, of those that only move bytes.
    pub(super) fn planned(&mut self, ty: Ty, picks: &Picks, most: usize) -> Option<NodeId> {
        let (sources, size, cpu) = (sources_of(picks), ty.lane().bytes() as usize, self.cpu);
        (sources.len() <= 2).then_some(())?;
        let byte = |place: usize| {
            let (source, index) = (*picks.get(place / size)?)?;
            Some((16 * usize::from(source != sources[0]) + index * size + place % size) as u8)
        };
        let wanted = Bytes::from_iter((0..ty.bytes() as usize).map(byte));
        let planner = self.planners.entry(ty).or_insert_with(|| Planner::new(cpu, ty));
        let plan = planner.cheapest(wanted, most)?;
        Some(self.follow(&plan, ty, &sources))
    }

    fn follow(&mut self, plan: &Plan, ty: Ty, sources: &[NodeId]) -> NodeId {
        match plan {
            Plan::Any => self.undefined(ty),
            Plan::Source(index) => sources[usize::from(*index)],
            Plan::Step(index, result, operands) => {
                let operands: Nodes =
                    operands.iter().map(|own| self.follow(own, ty, sources)).collect();
                let first = self.new.node(Op::Permute, ty, &operands, Data::Index(*index as u32));
                self.result_of(first, *result, ty)
            }
        }
    }

    fn permuted(&mut self, ty: Ty, picks: &Picks) -> NodeId {
        let sources = sources_of(picks);
        let differing = |source: NodeId| {
            Vec::from_iter(picks.iter().enumerate().filter_map(|(place, own)| {
                Some((place, own.filter(|&own| own != (source, place))?))
            }))
        };
        let base = sources
            .iter()
            .copied()
            .min_by_key(|&own| differing(own).len())
            .expect("a lane is defined");
        let (lanes, lookups) = (differing(base), (LOOKUP_COST + 1) * sources.len() - 1);
        if let Some(piece) = self.planned(ty, picks, lanes.len().min(lookups)) {
            return piece;
        } else if lookups < lanes.len()
            && let Some(piece) = self.looked_up(ty, picks)
        {
            return piece;
        }
        lanes.into_iter().fold(base, |piece, (place, (source, index))| {
            let lane = self.get_lane(source, index);
            self.set_lane(piece, place, lane)
        })
    }

    fn looked_up(&mut self, ty: Ty, picks: &Picks) -> Option<NodeId> {
        let (bytes, size) = (self.with_lanes_of(ty, Ty::Int(8))?, ty.lane().bytes() as usize);
        let mut all = None;
        for source in sources_of(picks) {
            let index = |place: usize| match picks.get(place / size) {
                Some(&Some((own, index))) if own == source => {
                    Some((index * size + place % size) as i64)
                }
                _ => Some(-1),
            };
            let operands = [
                self.recast(source, bytes),
                self.constant(bytes, &Vec::from_iter((0..bytes.lanes()).map(index))),
            ];
            let found = self.matched(Op::Lookup, bytes, &operands)?;
            all =
                Some(all.map_or(Some(found), |earlier| {
                    self.on_pieces(Op::Or, bytes, &[earlier, found])
                })?);
        }
        Some(self.recast(all?, ty))
    }
}
