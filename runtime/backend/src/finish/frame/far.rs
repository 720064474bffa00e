//! Reaches places in the frame that are too far for an instruction's own offset.
//!
//! Their addresses go in the scratch registers. The first of those keeps its address for the rest
//! of the block, since the next access is often close by.

use tdc_tables::Reg;

use super::Writer;
use tdc_cpu::failure::{Cause, Result};
use tdc_machine::{Inst, Resource};

/// A base register and an offset.
type Address = (Reg, i64);

/// What the first scratch register holds, after this many instructions of the block.
pub(super) struct Held {
    address: Address,
    after: usize,
}

impl Writer<'_> {
    /// What `access` makes of the first way to name `address` that suits it. `taken` counts the
    /// scratch registers that the instruction has already.
    pub(super) fn reach<T>(
        &mut self,
        address: Address,
        taken: &mut usize,
        access: impl Fn(&mut Self, Address) -> Option<T>,
    ) -> Result<Option<T>> {
        if let Some(made) = access(self, address) {
            return Ok(Some(made));
        }
        if let Some(made) = self.beside_held(address).and_then(|near| access(self, near)) {
            *taken = (*taken).max(1);
            return Ok(Some(made));
        }
        let Some(scratch) = self.scratch(*taken) else {
            let offset = address.1;
            return Err(Cause::FrameOffset.says(format!(
                "the frame offset {offset} is out of reach, and no scratch register is free"
            )));
        };
        self.add_offset(scratch, address.0, address.1)?;
        if *taken == 0 {
            self.held = Some(Held { address, after: self.out.len() });
        }
        *taken += 1;
        Ok(access(self, (scratch, 0)))
    }

    /// One that the allocator has left alone, for this function or for all.
    fn scratch(&self, index: usize) -> Option<Reg> {
        let always = self.cpu.scratch.get(index).filter(|&&reg| self.cpu.tables[reg].reserved);
        self.function.scratch.get(index).or(always).copied()
    }

    /// The same address from the first scratch register, if what that holds is still known.
    fn beside_held(&mut self, (base, offset): Address) -> Option<Address> {
        let Held { address, after } = self.held.take()?;
        let (cpu, scratch) = (self.cpu, self.scratch(0)?);
        let is_needed =
            |unit| [scratch, address.0].iter().any(|&reg| cpu.tables[reg].units.contains(&unit));
        let spoils = |inst: &Inst| {
            let mut spoils = self.function.has_hidden_effects(cpu, inst);
            self.function.effects(cpu, inst, |resource, role| {
                spoils |=
                    role.writes() && matches!(resource, Resource::Unit(unit) if is_needed(unit));
            });
            spoils
        };
        if self.out[after..].iter().any(spoils) {
            return None;
        }
        self.held = Some(Held { address, after: self.out.len() });
        (base == address.0).then_some((scratch, offset - address.1))
    }
}
