//! A `HardwareLoop` runs as often as it is told.
//!
//! The claim is one step of an induction: after a start with some count, the end goes back unless
//! that is 1, and leaves what a start with one less would have.

use tdc_mc::code::{Arg, Code};
use tdc_tables::*;

use super::case::{Built, Case, refuted};

impl Case<'_> {
    pub(super) fn loop_rule(&mut self, start: InstructionId, end: InstructionId) -> Built {
        let tables = self.tables;
        let (form, ending) = (&tables[start].form, &tables[end]);
        let counted = count_operand(tables, form, ending).map_err(refuted)?;
        self.require(ending.form.requires)?;
        let [mut args, _] = self.shared_operands([form; 2])?;
        let target = match args.get(1 - counted) {
            Some(Arg::Alternative(_, inner)) => self.number_of(&inner[0]),
            Some(own) => self.number_of(own),
            None => self.any_code_address(),
        };
        let target = self.terms().resize(target, tables.address_bits(), Op::ZExt);
        let count = match args[counted] {
            Arg::Register(reg) => self.state.read(reg),
            ref own => self.number_of(own),
        };
        let is_some = self.terms().is_nonzero(count);
        self.assume(is_some);

        let (address, always) = (self.any_code_address(), self.terms().truth(true));
        let named = Vec::from_iter(ending.form.operands.iter().map(|_| self.value_arg(target)));
        let codes = [Code::new(start, args.clone()), Code::new(end, named)];
        self.run(&codes[..1], address, always)?;
        let later = self.any_code_address();
        let left = self.run(&codes[1..], later, always)?;
        let repeats = self.terms().with(Op::Ugt, count, 1);
        self.expect("whether it jumps", left.jumps, repeats);
        self.expect_when("the target", repeats, left.target, [target; 2]);
        let state = Vec::from_iter(ending.form.uses.iter().map(|&reg| (reg, self.state.read(reg))));

        self.state.rewind();
        let less = self.terms().with(Op::Sub, count, 1);
        match args[counted] {
            Arg::Register(reg) => self.state.write(reg, less),
            _ => args[counted] = self.value_arg(less),
        }
        self.run(&[Code::new(start, args)], address, always)?;
        for (reg, got) in state {
            let wanted = self.state.read(reg);
            self.expect_when(format!("`{}`", tables[reg].name), repeats, got, [wanted; 2]);
        }
        self.claim.code = codes.to_vec();
        Ok(())
    }
}

/// Which operand of a start is its count, if the two instructions have the shapes that they must.
fn count_operand(tables: &Tables, start: &Form, end: &Instruction) -> Result<usize, &'static str> {
    let is_count = |spec: &OperandSpec| match tables[spec.ty].kind {
        OperandKind::Register(class) => {
            spec.role == Role::Use
                && tables[class].pool.is_some()
                && u32::from(tables[class].bits) == tables.pointer.bits()
        }
        kind => matches!(kind, OperandKind::Immediate(_)),
    };
    let is_direct = |spec: &OperandSpec| matches!(tables[spec.ty].kind, OperandKind::Target(_));
    let is_target = |spec: &OperandSpec| match tables[spec.ty].kind.alternatives() {
        [] => is_direct(spec),
        all => all.iter().all(|&id| matches!(tables[id].form.operands, [only] if is_direct(only))),
    };
    let touched = [start.defs, start.uses, end.form.defs, end.form.uses].concat();
    if end.kind != Kind::Branch || end.form.operands.len() > 1 {
        return Err("its end must be a branch, with no operand but a target");
    } else if touched.iter().any(|&reg| !tables[reg].reserved) {
        return Err("the registers that it counts in must be `Reserved`");
    }
    match start.operands {
        _ if !end.form.operands.iter().all(is_direct) => Err("its end must take a plain target"),
        [count] if is_count(count) => Ok(0),
        [count, target] if is_count(count) && is_target(target) => Ok(0),
        [target, count] if is_count(count) && is_target(target) => Ok(1),
        _ => Err(
            "a start takes an immediate or a register as wide as a pointer, and may take a target",
        ),
    }
}
