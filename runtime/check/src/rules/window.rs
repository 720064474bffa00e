//! A convention's `Entry` and `Return` move its register window there and back.

use tdc_mc::code::Code;
use tdc_tables::*;

use super::case::{Built, Case};
use super::operands::Operands;

impl Case<'_> {
    pub(super) fn window_rule(&mut self, convention: &Convention) -> Built {
        let (tables, frame) = (self.tables, self.tables.frame);
        self.require(convention.requires)?;
        self.assume_invariants()?;
        let is_kept = |reg: &Reg| Some(*reg) != frame.return_address;
        let kept = convention.callee_saved.iter().copied().filter(is_kept);
        let kept = kept.chain([frame.stack_pointer]);
        let kept = Vec::from_iter(kept.map(|reg| (reg, self.state.read(reg))));
        let passed = Vec::from_iter(convention.window.iter().map(|own| self.state.read(own.0)));
        let link = frame.return_address.map(|reg| self.state.read(reg));
        let top = self.state.read(frame.stack_pointer);
        let (end, always) = (self.any_code_address(), self.terms().truth(true));

        let entry = self.fixed_code(convention.entry)?;
        self.run(&entry, end, always)?;
        for (&(_, inner), &value) in convention.window.iter().zip(&passed) {
            self.expect_register(inner, value);
        }
        let lowered = self.terms().with(Op::Sub, top, convention.entry_bytes.into());
        self.expect_register(frame.stack_pointer, lowered);

        // The body may write any register that the allocator has, and its calls the return address.
        let all = tables.registers.pools.iter().flat_map(|pool| pool.order).copied();
        let moved_link = convention.window.iter().map(|own| own.0).filter(|reg| !is_kept(reg));
        for reg in all.chain(moved_link) {
            self.spoil(reg);
        }
        let results = convention.window.iter().filter(|own| !tables[own.0].reserved);
        let results = Vec::from_iter(results.map(|own| (own.0, self.state.read(own.1))));
        let leaving = self.fixed_code(convention.returns)?;
        let ending = self.run(&leaving, end, always)?;
        self.expect("whether it jumps", ending.jumps, always);
        if let Some(link) = link {
            let link = self.terms().with(Op::Shl, link, tables.code_unit.ilog2().into());
            let [got, wanted] = [ending.target, link].map(|own| self.unmarked(own));
            self.expect("the target", got, wanted);
        }
        for (reg, value) in kept.into_iter().chain(results) {
            if reg != frame.stack_pointer || link.is_some() {
                self.expect_register(reg, value);
            }
        }
        self.claim.code = [entry, leaving].concat();
        Ok(())
    }

    fn fixed_code(&mut self, emits: Option<Emit>) -> Built<Vec<Code>> {
        self.instantiate(
            &emits.unwrap_or(Emit::Sequence(&[])),
            &Operands::default(),
            &mut Vec::new(),
        )
    }
}
