//! Merges stores of constants to neighbouring bytes into wider ones.
//!
//! The merged store takes the place of the last of them. That is legal by an argument about order,
//! with no search: its address comes before one of them and so before that place, nothing can use a
//! store's value, and a run of candidates ends at the first operation that might see the
//! difference.

use smallvec::SmallVec;
use tdc_ir::{Access, AccessKind, Address, Dag, Data, Node, NodeId};
use tdc_tables::{Op, Ty};

use tdc_cpu::Cpu;

/// Bounds the work for each store.
const MAX_RUN: usize = 32;

#[derive(Clone, Copy)]
struct Store {
    node: NodeId,
    address: Address,
    access: Access,
    value: u64,
}

pub fn merge_stores(dag: &mut Dag, cpu: &Cpu) {
    let mut run = SmallVec::<[Store; MAX_RUN]>::new();
    for block in dag.blocks.keys() {
        for id in dag.blocks[block].range.clone().map(|index| NodeId::from_u32(index as u32)) {
            let node = dag[id];
            if node.is_pure() || !node.has_effect() && node.access().is_none() {
                continue;
            }
            let plain = node.access().filter(|access| access.kind == AccessKind::Plain);
            let place = plain
                .zip(node.args().last())
                .map(|(access, &address)| (dag.address(address), access));
            let constant = dag.unpack(id, Op::Store).and_then(|[value, _]| dag.constant(value));
            let store = place.zip(constant).map(|((address, access), value)| Store {
                node: id,
                address,
                access,
                value: value as u64 & access.ty.mask(),
            });
            let conflicts = |earlier: &Store| {
                place.is_none_or(|(address, access)| {
                    earlier.address.may_overlap(
                        earlier.access.ty.bytes(),
                        address,
                        access.ty.bytes(),
                    )
                }) || store.is_some_and(|store| store.address.base != earlier.address.base)
            };
            if run.len() == MAX_RUN || run.iter().any(conflicts) {
                merge_run(dag, cpu, &mut run);
                run.clear();
            }
            run.extend(store);
        }
    }
}

fn merge_run(dag: &mut Dag, cpu: &Cpu, run: &mut [Store]) {
    run.sort_unstable_by_key(|store| store.address.offset);
    let mut rest = &*run;
    while let Some(first) = rest.first() {
        // The longest prefix that is contiguous and comes to a size that one store can move.
        let (mut size, mut best) = (0, None);
        for (index, store) in rest.iter().enumerate() {
            if store.address.offset != first.address.offset.wrapping_add(size.into())
                || size >= cpu.word.bytes()
            {
                break;
            }
            size += store.access.ty.bytes();
            let ty = Ty::int(8 * size);
            if index > 0
                && cpu.is_legal(Op::Store, cpu.parts(ty).0, ty)
                && cpu.can_access(size, first.access.alignment.bytes())
            {
                best = Some((index + 1, ty));
            }
        }
        if let Some((count, ty)) = best {
            replace(dag, cpu, &rest[..count], ty);
        }
        rest = &rest[best.map_or(1, |(count, _)| count)..];
    }
}

fn replace(dag: &mut Dag, cpu: &Cpu, stores: &[Store], ty: Ty) {
    let (first, mut value) = (stores[0], 0);
    for store in stores {
        let below = 8 * store.address.offset.abs_diff(first.address.offset) as u32;
        value |= store.value
            << if cpu.tables.big_endian {
                ty.bits() - below - store.access.ty.bits()
            } else {
                below
            };
    }
    let operands = [dag.push_constant(cpu.parts(ty).0, value as i64), dag[first.node].args()[1]];
    stores
        .iter()
        .for_each(|store| dag.nodes[store.node] = Node::new(Op::Nop, Ty::Void, &[], Data::None));
    let last = stores.iter().map(|store| store.node).fold(first.node, NodeId::max);
    dag.nodes[last] =
        Node::new(Op::Store, Ty::Void, &operands, Data::Memory(Access { ty, ..first.access }));
}
