//! Vectors, each of which is a node for each lane. As bits, the first lane is the lowest on a
//! little-endian target and the highest on a big-endian one.

use smallvec::smallvec;
use tdc_tables::{Op, Ty};

use super::Type;
use super::function::Reader;
use super::types::Packing;
use crate::dag::{NodeId, Nodes};
use crate::error::Result;

impl Reader<'_, '_> {
    /// Reads a vector, or a scalar as its one lane.
    pub(super) fn lanes(&mut self, ty: &Type) -> Result<Nodes> {
        self.module.layout().lanes(ty).ok_or_else(|| self.fault(ty.not_a_value()))?;
        self.value(ty)
    }

    pub(super) fn typed_lanes(&mut self) -> Result<Nodes> {
        let ty = self.read_type()?;
        self.lanes(&ty)
    }

    pub(super) fn each_lane(&mut self, op: Op, left: &[NodeId], right: &[NodeId]) -> Nodes {
        left.iter().zip(right).map(|(&left, &right)| self.op(op, &[left, right])).collect()
    }

    /// The same bits as lanes of type `to`.
    pub(super) fn regroup(&mut self, lanes: &[NodeId], to: Ty) -> Nodes {
        let (from, big_endian) = (self.dag[lanes[0]].ty.to_int(), self.module.layout().big_endian);
        let mut old: Nodes = lanes.iter().map(|&lane| self.reinterpret(lane, from)).collect();
        if big_endian {
            old.reverse();
        }
        let (have, want) = (from.bits() as usize, to.bits() as usize);
        let mut new = Nodes::new();
        for start in (0..have * old.len()).step_by(want) {
            let mut bits = self.int(to.to_int(), 0);
            for (index, &lane) in
                old.iter().enumerate().take((start + want).div_ceil(have)).skip(start / have)
            {
                let lowered = self.op_int(Op::Srl, lane, start.saturating_sub(index * have) as i64);
                let resized = self.resize(lowered, to.to_int(), Op::ZExt);
                let placed =
                    self.op_int(Op::Shl, resized, (index * have).saturating_sub(start) as i64);
                bits = self.op(Op::Or, &[bits, placed]);
            }
            new.push(self.reinterpret(bits, to));
        }
        if big_endian {
            new.reverse();
        }
        new
    }

    /// For each scalar of `ty` under `packing`: its type, and the type and number of its lanes.
    fn groups(&self, ty: &Type, packing: Packing) -> Result<Vec<(Ty, (Ty, usize))>> {
        let (layout, mut all) = (self.module.layout(), Vec::new());
        let visit =
            &mut |own: &Type, whole, _| all.push((whole, layout.lanes(own).unwrap_or((whole, 1))));
        layout.flatten(ty, packing, 0, visit).map_err(|why| self.fault(why))?;
        Ok(all)
    }

    /// Makes one integer of each vector in a value.
    pub(super) fn pack(&mut self, ty: &Type, packing: Packing, value: Nodes) -> Result<Nodes> {
        if !ty.has_vector() {
            return Ok(value);
        }
        let (mut rest, mut packed) = (&value[..], Nodes::new());
        for (whole, (_, count)) in self.groups(ty, packing)? {
            let own = rest.split_off(..count).expect("a value has a node for each lane");
            packed.extend(self.regroup(own, whole));
        }
        Ok(packed)
    }

    pub(super) fn unpack(&mut self, ty: &Type, packing: Packing, value: Nodes) -> Result<Nodes> {
        if !ty.has_vector() {
            return Ok(value);
        }
        let groups = self.groups(ty, packing)?.into_iter().zip(value);
        Ok(groups.flat_map(|((_, (lane, _)), whole)| self.regroup(&[whole], lane)).collect())
    }

    /// `extractelement`, `insertelement` or `shufflevector`. A lane that is not there may be any.
    pub(super) fn rearrange(&mut self, word: &str) -> Result<Nodes> {
        let mut lanes = self.typed_lanes()?;
        let mut next = || self.cursor.expect(",").and_then(|()| self.typed_lanes());
        let second = next()?;
        let indices = if word == "extractelement" { second.clone() } else { next()? };
        let is_single = word == "shufflevector" || second.len() + indices.len() == 2;
        if !is_single || word != "extractelement" && self.dag[second[0]].ty != self.dag[lanes[0]].ty
        {
            return Err(self.fault("the types do not suit this instruction"));
        } else if word == "shufflevector" {
            lanes.extend(second);
            let lane = |&index: &NodeId| {
                lanes[self.dag.constant(index).unwrap_or(0) as usize % lanes.len()]
            };
            return Ok(indices.iter().map(lane).collect());
        }
        let (index, ty) = (indices[0], self.dag[indices[0]].ty);
        if let Some(known) = self.dag.constant(index) {
            let at = (known as u64 & ty.mask()) as usize % lanes.len();
            let old = std::mem::replace(&mut lanes[at], second[0]);
            return Ok(if word == "extractelement" { smallvec![old] } else { lanes });
        }
        let (index, mut chosen) = (self.resize(index, ty.max(Ty::Int(16)), Op::ZExt), lanes[0]);
        for (lane, number) in lanes.iter_mut().zip(0..) {
            let is_named = self.op_int(Op::Eq, index, number);
            if word == "extractelement" {
                chosen = self.select(is_named, *lane, chosen);
            } else {
                *lane = self.select(is_named, second[0], *lane);
            }
        }
        Ok(if word == "extractelement" { smallvec![chosen] } else { lanes })
    }
}
