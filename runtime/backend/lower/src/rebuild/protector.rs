//! The stack protector: a guard is stored on entry, and compared on each way out.

use tdc_ir::graph::BlockId;
use tdc_ir::{Area, Build, Dag, Data, Exit, NodeId, Protection, Slot, SlotId};
use tdc_tables::{Op, Ty};

use crate::builder::Builder;
use crate::rebuild::Rebuild;

/// The least size of an array that `ssp` alone protects, unless the function names another.
const LEAST_BUFFER: u32 = 8;

#[derive(Clone, Copy)]
pub(crate) struct Guard {
    slot: SlotId,
    /// Where the function goes if it has been overwritten.
    smashed: Option<BlockId>,
}

impl Rebuild<'_> {
    fn needs_guard(&self) -> bool {
        let objects = &self.new.objects;
        let has_array = |least: u32| {
            objects.slots.values().any(|slot| slot.array_size >= Some(least))
                || self.old.nodes.values().any(|node| node.op == Op::Alloca)
        };
        match objects.attributes.protection {
            _ if objects.attributes.is_naked => false,
            Protection::None => false,
            Protection::Buffers => {
                has_array(objects.attributes.least_buffer.unwrap_or(LEAST_BUFFER))
            }
            Protection::Strong => has_array(0) || takes_an_address(self.old),
            Protection::Always => true,
        }
    }

    pub(crate) fn set_guard(&mut self) {
        if !self.needs_guard() {
            return;
        }
        let (size, new) = (self.new.pointer.bytes(), &mut self.new);
        let slot =
            new.objects.slots.push(Slot::new(size, new.cpu.temporary_alignment(size), Area::Guard));
        self.expansion.guard = Some(Guard { slot, smashed: None });
        let (place, value) = (new.slot_address(slot, 0), new.guard_value());
        new.store(value, place, 0, new.volatile_pointer_access());
    }

    pub(crate) fn check_guard(&mut self) {
        let (Some(guard), new) = (&mut self.expansion.guard, &mut self.new) else { return };
        let (place, value) = (new.slot_address(guard.slot, 0), new.guard_value());
        let found = new.load(place, 0, new.volatile_pointer_access());
        let differs = new.binary(Op::Ne, found, value);
        let smashed = *guard.smashed.get_or_insert_with(|| new.new_block(&[]));
        new.leave_if(differs, Exit::new(smashed, &[]));
    }

    pub(crate) fn finish_guard(&mut self) {
        if let Some(Guard { smashed: Some(smashed), .. }) = self.expansion.guard {
            self.new.start(smashed);
            self.new.call_library("__stack_chk_fail", &[], &[], None);
            self.new.push(Op::Unreachable, Ty::Void, &[], Data::None);
            self.new.close([]);
        }
    }
}

impl Builder<'_> {
    /// What the guard should be.
    fn guard_value(&mut self) -> NodeId {
        let settings = &self.context.module.settings;
        let usual = self.cpu.tables.thread_guard;
        let is_usual =
            usual.is_some_and(|own| self.cpu.has(own.0) || settings.guard_offset.is_some());
        let mut offset = 0;
        let base = if settings.guard_is_thread_local.unwrap_or(is_usual) {
            offset = settings.guard_offset.or(usual.map(|own| own.1)).unwrap_or(0);
            let register = settings.guard_register.as_deref().unwrap_or_default();
            match self.described(&format!("guard.{register}"), &[], &[self.pointer]) {
                Some(results) => results[0],
                None => self.op(Op::ThreadPointer, self.pointer, &[]),
            }
        } else {
            let symbol =
                self.objects.named(settings.guard_symbol.as_deref().unwrap_or("__stack_chk_guard"));
            self.address_of(symbol)
        };
        self.load(base, offset.into(), self.volatile_pointer_access())
    }
}

/// Whether an object's address is used for more than to load or store it.
fn takes_an_address(dag: &Dag) -> bool {
    let is_object = |node: NodeId| dag[node].op == Op::Frame;
    let mut edges = dag.blocks.values().flat_map(|block| &block.edges);
    edges.any(|edge| edge.args.iter().copied().any(is_object))
        || dag.nodes.iter().any(|(id, node)| match node.op {
            Op::Load => false,
            Op::Store => is_object(node.args()[0]),
            _ => !node.is_marker() && dag.inputs(id).any(is_object),
        })
}
