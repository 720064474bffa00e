//! Gives one stack slot to variables whose lives do not overlap.
//!
//! The moves between places know a slot by the first variable that has it. So where one variable
//! ends on the edge on which another starts, they see that the two are in the same place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use tdc_tables::PoolId;

use super::live::{Liveness, Point};
use tdc_machine::VReg;

/// The slots of one pool, by the point from which each is free.
type Slots = BinaryHeap<Reverse<(Point, VReg)>>;

/// For each of the `spilled` variables, the one whose slot it uses.
pub(super) fn share_homes(mut spilled: Vec<VReg>, liveness: &Liveness) -> FxHashMap<VReg, VReg> {
    let mut is_seen = vec![false; liveness.variables.len()];
    spilled.retain(|&id| {
        !std::mem::replace(&mut is_seen[id.index()], true) && liveness.variable(id).remake.is_none()
    });
    spilled.sort_by_cached_key(|&id| (liveness.variable(id).spans[0].from, id));
    let (mut hosts, mut pools) = (FxHashMap::default(), FxHashMap::<PoolId, Slots>::default());
    for id in spilled {
        let variable = liveness.variable(id);
        let (slots, spans) = (pools.entry(variable.pool).or_default(), &variable.spans);
        let is_free = slots.peek().is_some_and(|own| own.0.0 < spans[0].from);
        let host = is_free.then(|| slots.pop()).flatten().map_or(id, |own| own.0.1);
        slots.push(Reverse((spans[spans.len() - 1].to, host)));
        hosts.insert(id, host);
    }
    hosts
}
