//! Finds values that a hook accepts, by showing it random integer expressions.

use std::rc::Rc;

use smallvec::SmallVec;
use tdc_backend::hook::Edit;
use tdc_ir::{Dag, Data, Node, NodeId};
use tdc_tables::{ComplexId, Op, Shape, Ty};

use super::{Binding, Draw, Frame, Term};
use crate::probe::Prober;
use crate::probe::state::low_bits;

const TRIES: usize = 100_000;
const WANTED: usize = 32;
const MAX_DEPTH: usize = 3;

/// An expression with the nodes that a hook added, and the hook's results for it.
pub(in crate::probe) struct Accepted {
    dag: Dag,
    root: NodeId,
    results: SmallVec<[NodeId; 4]>,
}

impl Prober<'_> {
    fn accepted(&mut self, hook: ComplexId, ty: Ty) -> Rc<[Accepted]> {
        if let Some(known) = self.accepted.get(&(hook, ty)) {
            return known.clone();
        }
        let ops: Vec<Op> =
            Op::ALL.iter().copied().filter(|op| matches!(op.shape(), Shape::Int(_))).collect();
        let show = |_| {
            let (mut dag, mut added, depth) = (Dag::default(), Vec::new(), self.below(MAX_DEPTH));
            let root = self.expression(&mut dag, &ops, ty, 1 + depth);
            let results = self.target.hook(hook).run(&mut Edit::new(&dag, &mut added), root)?;
            dag.nodes.extend(added);
            Some(Accepted { dag, root, results })
        };
        let found: Rc<[_]> = (0..TRIES).filter_map(show).take(WANTED).collect();
        self.accepted.insert((hook, ty), found.clone());
        found
    }

    /// As after combining, a constant is never the first operand.
    fn expression(&mut self, dag: &mut Dag, ops: &[Op], ty: Ty, depth: usize) -> NodeId {
        if depth == 0 {
            return dag.nodes.push(Node::new(Op::Param, ty, &[], Data::None));
        }
        let op = ops[self.below(ops.len())];
        let operand = |index: usize| {
            if index > 0 && self.below(2) == 0 {
                dag.push_constant(ty, self.value(ty) as i64)
            } else {
                let depth = self.below(depth);
                self.expression(dag, ops, ty, depth)
            }
        };
        let operands: Vec<_> = (0..op.shape().arity()).map(operand).collect();
        dag.nodes.push(Node::new(op, ty, &operands, Data::None))
    }
}

impl Draw<'_, '_> {
    pub(super) fn bind_hook(
        &mut self,
        hook: ComplexId,
        ty: Ty,
        slots: &[u8],
        frame: &mut Frame,
    ) -> Option<Term> {
        matches!(ty, Ty::Int(..=64)).then_some(())?;
        let all = self.prober.accepted(hook, ty);
        let Accepted { dag, root, results } = all.get(self.prober.below(all.len().max(1)))?;
        // An operand comes before its users.
        let mut terms: Vec<Term> = Vec::new();
        let term = |terms: &[Term], id: NodeId| terms[id.as_u32() as usize].clone();
        for (id, node) in &dag.nodes {
            terms.push(match (dag.constant(id), node.args()) {
                (Some(number), _) => Term::Number(number as u128 & low_bits(node.ty.bits())),
                (_, []) => Term::Input(self.input(node.ty, None, None)),
                (_, args) => {
                    let operands = args.iter().map(|&arg| term(&terms, arg)).collect();
                    Term::Apply(node.op, node.ty, dag[args[0]].ty, operands)
                }
            });
        }
        for (&slot, &result) in slots.iter().zip(results) {
            let (ty, value) = (dag[result].ty, term(&terms, result));
            let binding = match dag.constant(result) {
                Some(number) => Binding::Number(number, ty),
                None => Binding::Input(self.input(ty, None, Some(value.clone()))),
            };
            frame[usize::from(slot)] = (binding, Some(value));
        }
        Some(term(&terms, *root))
    }
}
