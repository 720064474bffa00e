//! Merges stores of constants to neighbouring bytes into wider ones.
//!
//! The merged store takes the place of the last of them. That is legal by an argument about order,
//! with no search: its address comes before one of them and so before that place, nothing can use a
//! store's value, and a run of candidates ends at the first operation that might see the
//! difference.

use smallvec::SmallVec;
use tdc_ir::{Access, AccessKind, Address, Attributes, Dag, Data, Node, NodeId};
use tdc_tables::{Op, Ty};

use tdc_cpu::Cpu;
use tdc_cpu::questions::{self, VectorMoves};

/// Bounds the work for each store.
const MAX_RUN: usize = 32;

#[derive(Clone, Copy)]
struct Store {
    node: NodeId,
    address: Address,
    access: Access,
    value: u64,
}

pub fn merge_stores(dag: &mut Dag, attributes: &Attributes, cpu: &Cpu) {
    let in_vectors = !cpu.vectors.is_empty() && !attributes.forbids_vectors;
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
                .map(|(access, &address)| (dag.place(address, access), access));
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
                merge_run(dag, cpu, &mut run, in_vectors);
                run.clear();
            }
            run.extend(store);
        }
    }
}

fn merge_run(dag: &mut Dag, cpu: &Cpu, run: &mut [Store], in_vectors: bool) {
    run.sort_unstable_by_key(|store| store.address.offset);
    let mut rest = &*run;
    while let Some(first) = rest.first() {
        if in_vectors && let Some(count) = fill_with_vectors(dag, cpu, rest) {
            rest = &rest[count..];
            continue;
        }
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
    let access = Access { ty, ..first.access };
    supersede(dag, stores, Node::new(Op::Store, Ty::Void, &operands, Data::Memory(access)));
}

fn supersede(dag: &mut Dag, stores: &[Store], merged: Node) {
    for store in stores {
        dag.nodes[store.node] = Node::new(Op::Nop, Ty::Void, &[], Data::None);
    }
    let last = stores.iter().map(|store| store.node).fold(stores[0].node, NodeId::max);
    dag.nodes[last] = merged;
}

/// Replaces the first of `stores` with stores of a vector, if enough have the same in every byte.
/// Returns how many.
fn fill_with_vectors(dag: &mut Dag, cpu: &Cpu, stores: &[Store]) -> Option<usize> {
    let (first, mut size) = (stores[0], 0);
    let byte = first.value & 0xff;
    let count = stores.iter().take_while(|store| {
        let is_next = store.address.offset == first.address.offset.wrapping_add(size.into());
        let is_alike = store.value == (byte * (u64::MAX / 0xff)) & store.access.ty.mask();
        size += if is_next && is_alike { store.access.ty.bytes() } else { 0 };
        is_next && is_alike
    });
    let mut rest = &stores[..count.count()];
    (size >= questions::LEAST_WORDS_TO_FILL * cpu.word.bytes()).then_some(())?;
    let (all, ty) = (rest.len(), VectorMoves::at(cpu, first.access.alignment)?.ty);
    let value = Some(dag.push_constant(ty, byte as i64))
        .filter(|&own| questions::has_pattern(cpu, dag, own))?;
    while let Some(start) = rest.first()
        && let Some(moves) = VectorMoves::at(cpu, start.access.alignment)
        && let Some(last) = rest.iter().position(|store| {
            store.address.offset.abs_diff(start.address.offset) as u32 + store.access.ty.bytes()
                == ty.bytes()
        })
    {
        let (operands, access) =
            ([value, dag[start.node].args()[1]], Access { ty, ..start.access });
        supersede(
            dag,
            &rest[..=last],
            Node::new(moves.store, Ty::Void, &operands, Data::Memory(access)),
        );
        rest = &rest[last + 1..];
    }
    Some(all - rest.len()).filter(|&done| done > 0)
}
