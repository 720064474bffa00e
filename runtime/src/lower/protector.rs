//! The stack protector: a guard is stored on entry, and compared on each way out.

use tdc_tables::{Op, Ty};

use super::builder::Stage;
use super::rebuild::Rebuild;
use crate::dag::{Access, AccessKind, Data, Exit, NodeId};
use crate::graph::BlockId;

#[derive(Default)]
pub(super) struct Guard {
    /// Where a function goes whose guard has been overwritten.
    smashed: Option<BlockId>,
    /// A block that ends in a tail call is checked before that, and not again at its return.
    checked_in: Option<BlockId>,
}

impl Rebuild<'_> {
    /// The guard's place in the frame, the value that it should have, and how they are accessed.
    fn guard_and_value(&mut self) -> Option<(NodeId, NodeId, Access)> {
        let (slot, new) = (self.new.objects.guard, &mut self.new);
        let slot = slot.filter(|_| new.stage == Stage::Expand)?;
        let symbol = new.objects.named("__stack_chk_guard");
        let access = Access { kind: AccessKind::Volatile, ..new.pointer_access() };
        let address = new.leaf(new.cpu.addressing.external, symbol, 1);
        Some((new.slot_address(slot, 0), new.load(address, 0, access), access))
    }

    pub(super) fn set_guard(&mut self) {
        if let Some((place, value, access)) = self.guard_and_value() {
            self.new.store(value, place, 0, access);
        }
    }

    pub(super) fn check_guard(&mut self) {
        if self.guard.checked_in.replace(self.block) != Some(self.block)
            && let Some((place, value, access)) = self.guard_and_value()
        {
            let found = self.new.load(place, 0, access);
            let differs = self.new.binary(Op::Ne, found, value);
            let smashed = *self.guard.smashed.get_or_insert_with(|| self.new.new_block(&[]));
            self.new.leave_if(differs, Exit::new(smashed, &[]));
        }
    }

    pub(super) fn finish_guard(&mut self) {
        if let Some(smashed) = self.guard.smashed {
            self.new.start(smashed);
            self.new.call_library("__stack_chk_fail", &[], &[], None);
            self.new.push(Op::Unreachable, Ty::Void, &[], Data::None);
            self.new.close([]);
        }
    }
}
