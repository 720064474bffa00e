//! Lets accesses to variables that lie near each other share one address in a register.
//!
//! The new addresses are floating sums. Selection folds the offset into the access, and hoisting
//! makes the base once for several.

use tdc_cpu::Cpu;
use tdc_ir::{Alignment, Dag, Data, GlobalId, Node, NodeId, Symbol};
use tdc_tables::{Op, Shape};

/// A base is a multiple of this from its variable, so that scaled offsets can reach from there.
const STEP: i32 = 16;

/// `place` gives the variable from which another can be reached, and the distance.
pub fn share_bases(dag: &mut Dag, place: impl Fn(GlobalId) -> (GlobalId, i32), cpu: &Cpu) {
    let (least, near) =
        (cpu.tables.tuning.shared_base_places as usize, cpu.tables.tuning.near_offset);
    // Every block gets the same base for one place.
    let window = (near as i32 / STEP + 1) * STEP;
    let mut accesses = Vec::<(GlobalId, i32, NodeId)>::new();
    for block in dag.blocks.keys().filter(|_| least > 0) {
        for id in
            dag.body(block).filter(|&id| matches!(dag.op(id).shape(), Shape::Load | Shape::Store))
        {
            if let Some(&address) = dag.operands(id).last()
                && let Node { op: Op::Global | Op::RelativeGlobal, data, .. } = dag[address]
                && let Data::Symbol { symbol: Symbol::Global(global), offset, .. } = data
                && dag[id].access().is_some_and(|own| own.space == 0)
            {
                let (first, distance) = place(global);
                accesses.extend(distance.checked_add(offset).map(|offset| (first, offset, id)));
            }
        }
        accesses.sort_unstable();
        let base_of = |&(first, offset, _): &(GlobalId, i32, NodeId)| {
            (first, offset - offset.rem_euclid(window))
        };
        for close in accesses.chunk_by(|a, b| base_of(a) == base_of(b)) {
            if close.chunk_by(|a, b| a.1 == b.1).count() >= least {
                rebase(dag, close, base_of(&close[0]).1);
            }
        }
        accesses.clear();
    }
}

/// Makes `accesses`, each at an offset from one variable, count from the offset `start`.
fn rebase(dag: &mut Dag, accesses: &[(GlobalId, i32, NodeId)], start: i32) {
    let last = |dag: &Dag, access: NodeId| dag.operands(access).len() - 1;
    let (first, _, access) = accesses[0];
    let Node { op, ty, .. } = dag[dag.operands(access)[last(dag, access)]];
    let data =
        Data::Symbol { symbol: Symbol::Global(first), offset: start, alignment: Alignment::of(1) };
    let base = dag.nodes.push(Node::new(op, ty, &[], data));
    for &(_, offset, access) in accesses {
        // Even 0 is added. An access to a bare symbol is taken to miss every other symbol.
        let distance = dag.push_constant(ty, (offset - start).into());
        let (address, last) =
            (dag.nodes.push(Node::floating(Op::Add, ty, &[base, distance])), last(dag, access));
        dag.nodes[access].args_mut()[last] = address;
    }
}
