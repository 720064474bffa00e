//! Where each variable is along the allocated code, for those who want to see it.

use cranelift_entity::{EntityRef, SecondaryMap};
use tdc_ir::graph::BlockId;
use tdc_tables::Reg;

use super::assign::Assignment;
use super::live::Liveness;
use tdc_machine::{Function, VReg};

/// A run of instructions, which count in the order of a dump, over which a variable is in one place.
pub struct Stay {
    pub variable: usize,
    /// Without one, it is in its slot.
    pub register: Option<Reg>,
    pub first: usize,
    pub last: usize,
}

/// `places` has the block of each index, and its place there in the code as it now is.
pub(super) fn stays(
    function: &Function,
    liveness: &Liveness,
    assignment: &Assignment,
    places: &[(BlockId, usize)],
) -> Vec<Stay> {
    let (mut starts, mut count) = (SecondaryMap::<BlockId, usize>::new(), 0);
    for block in function.graph().order {
        starts[block] = count;
        count += function.blocks[block].insts.len();
    }
    let mut all = Vec::<Stay>::new();
    for (variable, own) in liveness.variables.iter().enumerate() {
        for point in own.spans.iter().flat_map(|span| span.from..span.to) {
            let (block, place) = places[point as usize / 2];
            let piece = assignment.piece_at(VReg::new(variable), point);
            let register = piece.and_then(|piece| assignment.pieces[piece].register);
            let is_remade = register.is_none() && own.remake.is_some();
            if is_remade || place >= function.blocks[block].insts.len() {
                continue;
            }
            let at = starts[block] + place;
            match all.last_mut() {
                // What was inserted between two instructions of a block lies within the stay too.
                Some(stay)
                    if (stay.variable, stay.register) == (variable, register)
                        && (stay.first..=at).contains(&stay.last)
                        && (at <= stay.last + 1
                            || point > 0
                                && own.is_live_at(point - 1)
                                && stay.last >= starts[block]) =>
                {
                    stay.last = at
                }
                _ => all.push(Stay { variable, register, first: at, last: at }),
            }
        }
    }
    all
}
