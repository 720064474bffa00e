//! Decides whether a function gets a stack protector.

use tdc_tables::Op;

use super::Type;
use super::function::Reader;
use super::traits::Protection;
use super::types::Members;
use crate::dag::NodeId;
use crate::objects::{Area, Slot};

/// The least size of an array that `ssp` alone protects.
const LEAST_BUFFER: u64 = 8;

impl Reader<'_, '_> {
    /// Notes an `alloca`, which may be of several values.
    pub(super) fn note_object(&mut self, ty: &Type, is_array: bool) {
        let has_array =
            ty.contains(&|members| matches!(members, Members::Repeated { vector: false, .. }));
        if is_array || has_array && self.module.layout().size(ty) >= LEAST_BUFFER {
            self.protected_from = Protection::Buffers;
        } else if has_array {
            self.protected_from = self.protected_from.min(Protection::Strong);
        }
    }

    pub(super) fn choose_protector(&mut self) {
        let asked = self.module.globals[self.id].attributes.protection;
        if !self.objects.is_naked
            && (asked >= self.protected_from
                || asked == Protection::Strong && self.takes_an_address())
        {
            let size = self.pointer.bytes();
            let slot =
                Slot { size, alignment: self.cpu.temporary_alignment(size), area: Area::Guard };
            self.objects.guard = Some(self.objects.slots.push(slot));
        }
    }

    /// Whether an object's address is used for more than to load or store it.
    fn takes_an_address(&self) -> bool {
        let dag = &self.dag;
        let is_object = |node: NodeId| dag[node].op == Op::Frame;
        let mut edges = dag.blocks.values().flat_map(|block| &block.edges);
        edges.any(|edge| edge.args.iter().copied().any(is_object))
            || dag.nodes.iter().any(|(id, node)| match node.op {
                Op::Load => false,
                Op::Store => is_object(node.args()[0]),
                _ => dag.inputs(id).any(is_object),
            })
    }
}
