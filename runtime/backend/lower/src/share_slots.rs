//! Gives one slot to objects that are never alive at the same time.
//!
//! An object may be alive from a `lifetime_start` until a `lifetime_end`. Two are alive together
//! only if one starts while the other may be alive. An object that never starts always is.
//!
//! Objects that share are renamed to one slot, so that later passes know their accesses to overlap.

use cranelift_entity::SecondaryMap;
use tdc_ir::debug::Source;
use tdc_ir::graph::{BlockId, Graph, table};
use tdc_ir::{Area, Dag, Data, Objects, Op, Slot, SlotId};

/// One bit for each object of a batch. Objects share only within theirs, which bounds the work.
type Set = u128;

struct Marker {
    block: BlockId,
    slot: SlotId,
    starts: bool,
}

pub fn share_slots(dag: &mut Dag, objects: &mut Objects) {
    let count = objects.slots.values().filter(|slot| slot.area == Area::Local).count();
    if count < 2 || objects.resumes {
        return;
    }
    let graph = dag.graph();
    let Some(markers) = markers(dag, &graph) else { return };
    let mut ids: Vec<SlotId> =
        markers.iter().filter(|own| own.starts).map(|own| own.slot).collect();
    ids.sort_by_key(|&id| (std::cmp::Reverse(objects.slots[id].size), id));
    ids.dedup();
    let mut hosts = SecondaryMap::<SlotId, Option<SlotId>>::new();
    for batch in ids.chunks(Set::BITS as usize) {
        // Each slot that is kept, and the objects in it.
        let mut kept = Vec::<(SlotId, Set)>::new();
        for (index, rivals) in rivals(batch, &markers, dag, &graph).into_iter().enumerate() {
            let Some((host, guests)) = kept.iter_mut().find(|own| own.1 & rivals == 0) else {
                kept.push((batch[index], 1 << index));
                continue;
            };
            *guests |= 1 << index;
            hosts[batch[index]] = Some(*host);
            let guest =
                std::mem::replace(&mut objects.slots[batch[index]], Slot::new(0, 1, Area::Local));
            let host = &mut objects.slots[*host];
            host.alignment = host.alignment.max(guest.alignment);
            host.array_size = host.array_size.max(guest.array_size);
        }
    }
    for node in dag.nodes.values_mut() {
        if let Data::Slot(slot, _) = &mut node.data {
            *slot = hosts[*slot].unwrap_or(*slot);
        }
    }
    for value in dag.watched.values_mut() {
        if let Some(Source::Slot(slot, _) | Source::Stored(slot, ..)) = &mut value.source {
            *slot = hosts[*slot].unwrap_or(*slot);
        }
    }
}

/// Those of each block are together, in order. One that names no slot might mean any.
fn markers(dag: &Dag, graph: &Graph) -> Option<Vec<Marker>> {
    let mut markers = Vec::new();
    for &block in &graph.order {
        for node in dag.body(block).map(|id| &dag[id]) {
            if let (Op::LifetimeStart | Op::LifetimeEnd, &[object]) = (node.op, node.args()) {
                match (dag[object].op, dag[object].data) {
                    (_, Data::Slot(slot, 0)) => {
                        markers.push(Marker { block, slot, starts: node.op == Op::LifetimeStart });
                    }
                    (Op::Alloca | Op::Undef, _) => {}
                    _ => return None,
                }
            }
        }
    }
    Some(markers)
}

/// For each object of `batch`, those that may be alive with it.
fn rivals(batch: &[SlotId], markers: &[Marker], dag: &Dag, graph: &Graph) -> Vec<Set> {
    let mut indices = SecondaryMap::<SlotId, Option<usize>>::new();
    for (index, &slot) in batch.iter().enumerate() {
        indices[slot] = Some(index);
    }
    let own = || markers.iter().filter_map(|marker| Some((marker, indices[marker.slot]?)));
    let after = |alive: Set, marker: &Marker, index: usize| {
        alive & !(1 << index) | Set::from(marker.starts) << index
    };

    // What each block leaves alive whatever came in, and what it decides at all.
    let mut effects = table::<BlockId, (Set, Set)>(dag.blocks.len());
    for (marker, index) in own() {
        let (started, marked) = effects[marker.block];
        effects[marker.block] = (after(started, marker, index), marked | 1 << index);
    }
    let mut alive = table::<BlockId, Set>(dag.blocks.len());
    let mut work: Vec<BlockId> = graph.order.iter().rev().copied().collect();
    while let Some(block) = work.pop() {
        let leaving = alive[block] & !effects[block].1 | effects[block].0;
        for edge in &dag.blocks[block].edges {
            if leaving & !alive[edge.to] != 0 {
                alive[edge.to] |= leaving;
                work.push(edge.to);
            }
        }
    }

    let mut met = vec![0; batch.len()];
    for (marker, index) in own() {
        met[index] |= if marker.starts { alive[marker.block] } else { 0 };
        alive[marker.block] = after(alive[marker.block], marker, index);
    }
    let met_by =
        |index: usize| (0..met.len()).map(|other| (met[other] >> index & 1) << other).sum::<Set>();
    (0..met.len()).map(|index| met[index] | met_by(index)).collect()
}
