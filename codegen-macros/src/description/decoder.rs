//! Builds the tree that finds instructions by their first bytes.
//!
//! Each node tests the bit that divides the remaining instructions most evenly. An instruction that
//! does not fix that bit goes both ways.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use tdc_tables::{DECODED_BYTES, Decoder, Instruction, InstructionId, Layout, Presence, in_order};

use crate::description::keep;

/// Trying this many instructions costs less than narrowing them down.
const LEAF_SIZE: usize = 8;

/// The fixed bits among an instruction's first bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Signature {
    id: InstructionId,
    mask: u32,
    bits: u32,
}

pub(crate) fn decoder(
    instructions: &[Instruction],
    layouts: &[Layout],
    big_endian: bool,
) -> Vec<Decoder> {
    let mut ids: Vec<_> = (0..instructions.len() as u16).map(InstructionId).collect();
    ids.retain(|id| {
        !instructions[id.index()].is_assembler_only && !instructions[id.index()].is_pseudo
    });
    ids.sort_by_key(|id| Reverse(instructions[id.index()].form.bits.fixed_mask().count_ones()));
    let mut signatures = Vec::new();
    for id in ids {
        let own = &instructions[id.index()];
        for bytes in beginnings(own, own.layout.map(|id| &layouts[id.index()]), big_endian) {
            let mut signature = Signature { id, mask: 0, bits: 0 };
            for (at, (mask, bits)) in bytes.into_iter().take(DECODED_BYTES).enumerate() {
                signature.mask |= u32::from(mask) << (8 * at);
                signature.bits |= u32::from(bits) << (8 * at);
            }
            signatures.push(signature);
        }
    }
    let mut nodes = Vec::new();
    add_node(&mut nodes, &mut FxHashMap::default(), signatures);
    nodes
}

/// Each way in which the instruction can begin, as the mask and the value of each byte's fixed bits.
fn beginnings(own: &Instruction, layout: Option<&Layout>, big_endian: bool) -> Vec<Vec<(u8, u8)>> {
    let (mask, fixed) = (own.form.bits.fixed_mask(), own.form.bits.fixed);
    let bytes =
        |mask, fixed, size| in_order(mask, size, big_endian).zip(in_order(fixed, size, big_endian));
    let Some(layout) = layout else {
        return vec![bytes(mask, fixed, own.form.bits.size()).collect()];
    };
    let mut all = vec![Vec::new()];
    for chunk in layout.chunks {
        let without = match chunk.presence {
            Presence::Variable(_) => break,
            Presence::Optional { usual, .. }
                if u128::from(usual) & chunk.of(mask) == chunk.of(fixed) =>
            {
                all.clone()
            }
            _ => Vec::new(),
        };
        for earlier in &mut all {
            earlier.extend(bytes(chunk.of(mask), chunk.of(fixed), chunk.bytes.into()));
        }
        all.extend(without);
    }
    all
}

/// `known` has the node for each set of instructions so far. Many paths lead to the same set.
fn add_node(
    nodes: &mut Vec<Decoder>,
    known: &mut FxHashMap<Vec<Signature>, u32>,
    rest: Vec<Signature>,
) -> u32 {
    let index = nodes.len();
    if let Some(&earlier) = known.get(&rest) {
        return earlier;
    }
    known.insert(rest.clone(), index as u32);
    let side = |bit: u8, value: u32| {
        rest.iter()
            .copied()
            .filter(move |one| one.mask >> bit & 1 == 0 || one.bits >> bit & 1 == value)
    };
    let sizes = |bit| [side(bit, 0).count(), side(bit, 1).count()];
    let divides = |&bit: &u8| rest.len() > LEAF_SIZE && !sizes(bit).contains(&rest.len());
    let best =
        (0..32).filter(divides).min_by_key(|&bit| sizes(bit).map(|n| n * n).iter().sum::<usize>());
    let Some(bit) = best else {
        let mut ids = Vec::from_iter(rest.iter().map(|one| one.id));
        ids.dedup();
        nodes.push(Decoder::Try(keep(ids)));
        return index as u32;
    };
    nodes.push(Decoder::Try(&[]));
    let [clear, set] = [0, 1].map(|value| add_node(nodes, known, side(bit, value).collect()));
    nodes[index] = Decoder::Test { bit, clear, set };
    index as u32
}
