//! Hooks: Rust functions that decide a description's `ComplexPattern`s.
//!
//! A plain matcher gets `&Dag`, so it cannot change anything. A mutating one gets an [`Edit`],
//! which can only add nodes. They join the DAG only if the whole pattern is chosen, and since no
//! node is ever changed or removed, the other users of the old ones stay right.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use tdc_ir::{Data, Node};

pub use tdc_hook::hook;
pub use tdc_tables::{Op, Ty};

pub use tdc_ir::{Dag, NodeId};

/// A hook with `N` results, which are the operands of its `ComplexPattern`.
pub type Matcher<const N: usize> = fn(&Dag, NodeId) -> Option<[NodeId; N]>;

/// The same for a pattern that sets `Mutating`.
pub type MutatingMatcher<const N: usize> = fn(&mut Edit, NodeId) -> Option<[NodeId; N]>;

/// The DAG, and the nodes that a mutating hook would add to it.
pub struct Edit<'a> {
    dag: &'a Dag,
    pending: &'a mut Vec<Node>,
}

impl<'a> Edit<'a> {
    #[doc(hidden)]
    pub fn new(dag: &'a Dag, pending: &'a mut Vec<Node>) -> Edit<'a> {
        Edit { dag, pending }
    }

    /// The DAG as it is, without the new nodes.
    pub fn dag(&self) -> &'a Dag {
        self.dag
    }

    pub fn constant(&mut self, ty: Ty, value: i64) -> NodeId {
        self.add(Node::new(Op::Const, ty, &[], Data::Int(ty.wrap(value))))
    }

    /// A new pure operation, which must be one that the target has a pattern for.
    pub fn operation(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> NodeId {
        let node = Node::new(op, ty, operands, Data::None);
        assert!(
            node.is_pure() && operands.len() == op.shape().arity(),
            "a hook made a malformed `{}`",
            op.name()
        );
        self.add(node)
    }

    fn add(&mut self, mut node: Node) -> NodeId {
        node.floating = true;
        self.pending.push(node);
        NodeId::new(self.dag.nodes.len() + self.pending.len() - 1)
    }
}

/// A function that has the `#[hook]` attribute.
#[doc(hidden)]
pub struct Marked<F>(pub F);

#[doc(hidden)]
pub trait Hook: Sync {
    fn run(&self, edit: &mut Edit, node: NodeId) -> Option<SmallVec<[NodeId; 4]>>;
}

impl<const N: usize> Hook for Marked<Matcher<N>> {
    fn run(&self, edit: &mut Edit, node: NodeId) -> Option<SmallVec<[NodeId; 4]>> {
        self.0(edit.dag, node).map(|results| results[..].into())
    }
}

impl<const N: usize> Hook for Marked<MutatingMatcher<N>> {
    fn run(&self, edit: &mut Edit, node: NodeId) -> Option<SmallVec<[NodeId; 4]>> {
        self.0(edit, node).map(|results| results[..].into())
    }
}
