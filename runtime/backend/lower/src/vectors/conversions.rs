//! Conversions. Lanes are widened and narrowed in steps that double or halve them.

use std::rc::Rc;

use smallvec::smallvec;
use tdc_ir::{Build, Data, NodeId, Nodes};
use tdc_tables::{Op, Ty};

use super::Lowerer;
use super::value::{Value, stored};

impl Lowerer<'_> {
    pub(super) fn conversion(&mut self, op: Op, ty: Ty, value: &Value) -> Option<Value> {
        let (to, from) = (ty.lane().bits(), value.lane_bits());
        match op {
            Op::Bitcast => self.bitcast(value, ty),
            _ if to == 1 || from == 1 => self.mask_conversion(op, ty, value),
            Op::SIntToFp | Op::UIntToFp if from <= to => {
                let wide =
                    self.resized(value, to, if op == Op::SIntToFp { Op::SExt } else { Op::ZExt })?;
                self.lanewise(op, ty, &[&wide])
            }
            Op::FpToSInt | Op::FpToUInt => {
                let wide = self.resized(value, to.max(from), Op::FpExt)?;
                let integers = self.lanewise(op, wide.ty.with_int_lanes(), &[&wide])?;
                self.resized(&integers, to, Op::ZExt)
            }
            // Two steps would round twice.
            Op::FpTrunc if from > 2 * to => None,
            Op::AnyExt => self.resized(value, to, Op::ZExt),
            Op::ZExt | Op::SExt | Op::Trunc | Op::FpExt | Op::FpTrunc => {
                self.resized(value, to, op)
            }
            _ => None,
        }
    }

    /// With lanes of `bits`: cut, or else widened by `extension`.
    pub(super) fn resized(&mut self, value: &Value, bits: u32, extension: Op) -> Option<Value> {
        let lane = |bits: u32| {
            if value.ty.lane().is_float() { Ty::Float(bits as u16) } else { Ty::int(bits) }
        };
        let (from, ty) = (value.lane_bits(), value.ty.with_lane(lane(bits)));
        if from == bits {
            return Some(value.clone());
        } else if let Some(folded) =
            self.folded(if bits < from { Op::Trunc } else { extension }, ty, &[value])
        {
            return Some(folded);
        }
        self.piece_type(ty).and(self.piece_type(value.ty)).filter(|_| from.max(bits) <= 64)?;
        if bits < from {
            let narrower = self.narrowed(value, lane(from / 2))?;
            return self.resized(&narrower, bits, extension);
        }
        let half = self.resized(value, bits / 2, extension)?;
        let mut pieces = Nodes::new();
        for piece in self.pieces(&half) {
            pieces.extend(self.widened(piece, lane(bits), extension)?);
        }
        // Zeros, and then more zeros or signs, are one extension.
        let extends = match &value.extends {
            Some((inner, _)) if *inner == extension || *inner == Op::ZExt => value.extends.clone(),
            _ => Some((extension, Rc::new(value.clone()))),
        };
        Some(Value { extends, ..self.refitted(ty, pieces)? })
    }

    /// The one or two pieces that have the lanes of `piece`, each twice as wide.
    fn widened(&mut self, piece: NodeId, lane: Ty, op: Op) -> Option<Nodes> {
        let ty = self.new.ty(piece);
        if let Some(whole) = self.matched(op, ty.with_lane(lane), &[piece]) {
            return Some(smallvec![whole]);
        }
        let wide = self.with_lanes_of(ty, lane)?;
        // An instruction on upper halves takes that of a constant too.
        let half = ty.with_lanes(ty.lanes() / 2);
        let of_constant = self.splat_of(piece).and_then(|_| {
            Some([
                self.matched(Op::LowLanes, half, &[piece])?,
                self.matched(Op::HighLanes, half, &[piece])?,
            ])
        });
        if let Some(halves) = of_constant.or_else(|| self.halves(piece))
            && let Some(both) = halves.iter().map(|&half| self.matched(op, wide, &[half])).collect()
        {
            return Some(both);
        }
        // Each lane takes turns with what belongs above it.
        let zeros = self.constant(ty, &vec![Some(0); ty.lanes()]);
        let above = match op {
            Op::ZExt => zeros,
            Op::SExt => self.on_pieces(Op::Gt, ty, &[zeros, piece])?,
            _ => return None,
        };
        let mut both = Nodes::new();
        for start in [0, ty.lanes() / 2] {
            let pick = |place: usize| Some(([piece, above][place % 2], start + place / 2));
            let merged = self.planned(ty, &Vec::from_iter((0..ty.lanes()).map(pick)), 2)?;
            both.push(self.recast(merged, wide));
        }
        Some(both)
    }

    fn narrowed(&mut self, value: &Value, lane: Ty) -> Option<Value> {
        let (ty, pieces) = (value.ty.with_lane(lane), self.pieces(value));
        let (op, piece) =
            (if lane.is_float() { Op::FpTrunc } else { Op::Trunc }, self.new.ty(pieces[0]));
        // Two pieces take one shuffle, unless each has an instruction that does more than narrow
        // it.
        let (half, any) = (piece.with_lane(stored(lane)), self.undefined(piece));
        let plain = self.merit(op, half, &[any], Data::None);
        let is_fused = self.merit(op, half, &pieces[..1], Data::None) > plain
            && self.upper_halves(pieces[0]).is_none();
        if lane.is_int()
            && (plain.is_none() || pieces.len() > 1 && !is_fused)
            && let Some(packed) = pieces.chunks(2).map(|pair| self.packed(pair, lane)).collect()
        {
            return self.refitted(ty, packed);
        }
        // Half a register may have to be narrowed as a whole one.
        if let ([only], None) = (&pieces[..], plain) {
            let whole = self.joined(*only, None)?;
            let narrow = self.matched(op, self.new.ty(whole).with_lane(stored(lane)), &[whole])?;
            return self.refitted(ty, smallvec![narrow]);
        }
        let narrow =
            pieces.iter().map(|&own| self.matched(op, half, &[own])).collect::<Option<_>>()?;
        self.refitted(ty, narrow)
    }

    /// `x`, if `piece` is the upper half of each lane of `x`.
    fn upper_halves(&self, piece: NodeId) -> Option<NodeId> {
        let [whole, amount] =
            self.new.dag.unpack(piece, Op::Srl).or(self.new.dag.unpack(piece, Op::Sra))?;
        (self.splat_of(amount)? == (self.new.ty(piece).lane().bits() / 2).into()).then_some(whole)
    }

    /// The lower half of each lane of one or two pieces.
    fn packed(&mut self, pair: &[NodeId], lane: Ty) -> Option<NodeId> {
        let (ty, mut picks) = (self.with_lanes_of(self.new.ty(pair[0]), lane)?, Vec::new());
        for &piece in pair {
            let upper = self.upper_halves(piece);
            let source = self.recast(upper.unwrap_or(piece), ty);
            picks.extend(
                (usize::from(upper.is_some())..ty.lanes())
                    .step_by(2)
                    .map(|index| Some((source, index))),
            );
        }
        self.planned(ty, &picks, 2)
    }

    /// The same bits as a `ty`. Either may be a scalar.
    pub(super) fn reinterpreted(&mut self, value: &Value, ty: Ty) -> Value {
        self.bitcast(value, ty).unwrap_or_else(|| self.regrouped(value, ty))
    }

    fn regrouped(&mut self, value: &Value, ty: Ty) -> Value {
        let lanes = self.lanes_of(value);
        Value::of_lanes(ty, self.regroup(&lanes, ty.lane()))
    }

    fn bitcast(&mut self, value: &Value, ty: Ty) -> Option<Value> {
        let (from, to) = (self.piece_type(value.ty), self.piece_type(ty));
        if value.ty == ty {
            return Some(value.clone());
        } else if value.ty.lane() == Ty::BOOL {
            return self.bits_of_mask(value, ty);
        } else if from.is_some() && to.is_some() {
            let (lane, mut pieces) = (stored(ty.lane()), self.pieces(value));
            let own = self.with_lanes_of(from?, lane)?;
            pieces.iter_mut().for_each(|piece| *piece = self.recast(*piece, own));
            return self.refitted(ty, pieces);
        }
        // One side is scalars. They are the register itself, or else the widest lanes of one.
        let (piece, scalars) = from.zip(Some(ty)).or(to.zip(Some(value.ty)))?;
        let is_whole = piece.bits() == ty.bits() && self.cpu.share_home(piece, scalars);
        if is_whole && from.is_some() {
            let whole = self.pieces(value)[0];
            return Some(Value::of_lanes(ty, smallvec![self.recast(whole, ty)]));
        } else if is_whole {
            return Some(Value::of_pieces(ty, smallvec![self.recast(value.lanes[0], piece)]));
        }
        let lanes = [scalars.lane(), Ty::Int(64), Ty::Int(32)].into_iter();
        let lanes = lanes.filter(|lane| scalars.lane().bits().is_multiple_of(lane.bits()));
        let mut options = lanes.map(|lane| Ty::vector(lane, (ty.bits() / lane.bits()) as u16));
        let between = options.find(|&own| self.piece_type(own).is_some())?;
        if from.is_some() {
            let wide = self.bitcast(value, between).filter(|_| !value.is_scalar)?;
            return Some(self.regrouped(&wide, ty));
        }
        let wide = self.regrouped(value, between);
        self.bitcast(&wide, ty)
    }
}
