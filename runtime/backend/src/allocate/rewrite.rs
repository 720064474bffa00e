//! Writes the result of allocation into the code.
//!
//! Operands keep their virtual registers, and coalesced copies stay without physical ones, so that
//! the checker can compare the result with what the code meant.

use tdc_ir::graph::BlockId;

use super::assign::Assignment;
use super::live::Liveness;
use tdc_cpu::Cpu;
use tdc_machine::{Flow, Function, Inst};

/// `places` gets the block of each index, and how many of its instructions now come before that.
pub(super) fn rewrite(
    function: &mut Function,
    liveness: &Liveness,
    assignment: &Assignment,
    inserted: Vec<(u32, Inst)>,
    mut places: Option<&mut Vec<(BlockId, usize)>>,
    flow: &Flow,
    cpu: &Cpu,
) {
    let (mut inserted, mut new) = (inserted.into_iter().peekable(), Vec::new());
    for &block in &flow.graph.order {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        let mut index = liveness.block_span(block).from / 2 + 1;
        let mut insert_before = |index: u32, new: &mut Vec<Inst>| {
            new.extend(
                std::iter::from_fn(|| inserted.next_if(|next| next.0 == index)).map(|next| next.1),
            )
        };
        places.iter_mut().for_each(|own| own.push((block, 0)));
        for inst in insts.drain(..) {
            insert_before(index, &mut new);
            places.iter_mut().for_each(|own| own.push((block, new.len())));
            // The definition of a value that is remade elsewhere has no register, and goes.
            let mut is_needed = true;
            for register in
                function.registers_mut(&inst).filter(|_| !liveness.is_coalesced[index as usize])
            {
                let Some(virt) = register.virt() else { continue };
                let piece = assignment
                    .piece_at(liveness.leader(virt), 2 * index + u32::from(register.role.writes()));
                let whole = piece.and_then(|piece| assignment.pieces[piece].register);
                let part = register.part.map(usize::from);
                register.assign(
                    whole.map(|whole| part.map_or(whole, |part| cpu.tables[whole].parts[part])),
                );
                is_needed &= piece.is_some();
            }
            new.extend(is_needed.then_some(inst));
            index += 1;
        }
        insert_before(index, &mut new);
        insts.append(&mut new);
        function.blocks[block].insts = insts;
    }
}
