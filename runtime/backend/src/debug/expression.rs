//! Says in DWARF where a variable is, or how it is computed.
//!
//! A debugger computes with the bits of an address. Above a narrower value a register holds anything,
//! so a value is extended wherever that would show.

use cranelift_entity::EntityRef;
use gimli::constants::*;
use gimli::write::{Address, Expression};
use tdc_cpu::objects::Objects;
use tdc_ir::debug::{Formula, Source, Step, ValueId};
use tdc_ir::{Definition, GlobalId, Module, SlotId};
use tdc_tables::{Op, Reg, Tables, ones};

use super::bindings::Binding;
use super::places::State;
use tdc_machine::Tracking;

/// How many values deep one may be computed from others.
const MAX_DEPTH: usize = 4;

pub(super) struct Describer<'a> {
    pub(super) state: &'a State,
    pub(super) tracking: &'a Tracking,
    pub(super) objects: &'a Objects,
    pub(super) module: &'a Module,
    pub(super) tables: &'static Tables,
}

enum Held {
    Register(Reg),
    /// At an offset from the frame's base, in so many bytes.
    Memory(i64, u32),
}

/// Joins the pieces of a variable. `append` adds the operations of one.
pub(crate) fn join<T>(
    pieces: &[(&Formula, T)],
    mut append: impl FnMut(&Formula, &T, &mut Expression) -> bool,
) -> Option<Expression> {
    let (mut out, mut end, mut is_known) = (Expression::new(), 0, false);
    for (formula, own) in pieces.iter().filter(|own| own.0.is_piece || pieces.len() == 1) {
        let mut next = out.clone();
        if formula.offset > end {
            next.op_piece((formula.offset - end).into());
        }
        if formula.offset >= end && append(formula, own, &mut next) {
            (out, end, is_known) = (next, formula.offset.saturating_add(formula.size), true);
        }
    }
    is_known.then_some(out)
}

/// Adds the steps of a formula. `operand` adds one, extended with its sign or not, and gives its bits.
pub(crate) fn compute(
    formula: &Formula,
    width: u32,
    out: &mut Expression,
    mut operand: impl FnMut(u8, bool, &mut Expression) -> Option<u32>,
) -> Option<()> {
    let is_among = |all: &[DwOp], step: &Step| matches!(*step, Step::Operation(own) if all.contains(&DwOp(own)));
    let with_signs = [DW_OP_shra, DW_OP_div, DW_OP_lt, DW_OP_le, DW_OP_gt, DW_OP_ge];
    let is_signed = formula.steps.iter().any(|step| is_among(&with_signs, step));
    // An ordered comparison does not say whether it is signed.
    let is_vague = formula.steps.iter().any(|step| is_among(&with_signs[2..], step));
    if formula.steps.is_empty() || is_vague || !formula.is_address && 8 * formula.size > width {
        return None;
    }
    let (mut is_narrow, mut may_overflow) = (false, false);
    for step in &formula.steps {
        let sees_top = is_among(&[DW_OP_shr, DW_OP_shra, DW_OP_div, DW_OP_eq, DW_OP_ne], step);
        if is_narrow && (may_overflow && sees_top || is_signed && is_among(&[DW_OP_shr], step)) {
            return None;
        }
        match *step {
            Step::Operand(index) => is_narrow |= operand(index, is_signed, out)? < width,
            Step::Constant(number) => {
                may_overflow |= number < 0 && !is_signed;
                constant(number, width, out);
            }
            Step::Operation(own) => {
                may_overflow |= !sees_top && own != DW_OP_and.0;
                out.op(DwOp(own));
            }
            Step::Load(0) => out.op_deref(),
            Step::Load(bytes) => {
                (8 * u32::from(bytes) <= width).then(|| out.op_deref_size(bytes))?
            }
            Step::ZeroExtend(bits) | Step::SignExtend(bits) => {
                (1..=width).contains(&bits.into()).then_some(())?;
                extend(bits.into(), matches!(step, Step::SignExtend(_)), width, out);
            }
        }
    }
    if !formula.is_address {
        out.op(DW_OP_stack_value);
    }
    Some(())
}

fn constant(number: i64, width: u32, out: &mut Expression) {
    match tdc_tables::signed(number as u128, width) as i64 {
        negative @ ..0 => out.op_consts(negative),
        other => out.op_constu(other as u64),
    }
}

fn extend(bits: u32, is_signed: bool, width: u32, out: &mut Expression) {
    if bits < width && is_signed {
        for shift in [DW_OP_shl, DW_OP_shra] {
            out.op_constu((width - bits).into());
            out.op(shift);
        }
    } else if bits < width {
        out.op_constu(ones(bits) as u64);
        out.op(DW_OP_and);
    }
}

/// Naming any other would make the linker look for it.
pub(crate) fn address_of(
    module: &Module,
    id: GlobalId,
    offset: i32,
    out: &mut Expression,
) -> Option<()> {
    let global = &module.globals[id];
    let is_here = matches!(global.definition, Definition::Variable | Definition::Function);
    (is_here && global.thread_model.is_none() && !global.is_on_demand)
        .then(|| out.op_addr(Address::Symbol { symbol: id.index(), addend: offset.into() }))
}

impl Describer<'_> {
    /// `pieces` are all the bindings of one variable.
    pub(super) fn variable(&self, pieces: &[&Binding]) -> Option<Expression> {
        let pieces =
            Vec::from_iter(pieces.iter().map(|own| (&own.variable.formula, &own.operands[..])));
        join(&pieces, |formula, operands, out| self.binding(formula, operands, out).is_some())
    }

    fn binding(&self, formula: &Formula, operands: &[ValueId], out: &mut Expression) -> Option<()> {
        if formula.steps != [Step::Operand(0)] || formula.is_address {
            let operand = |index: u8, is_signed, out: &mut Expression| {
                let id = *operands.get(usize::from(index))?;
                self.extended(id, is_signed, MAX_DEPTH, out)
                    .map(|()| self.tracking.values[id].ty.bits())
            };
            compute(formula, self.tables.pointer.bits(), out, operand)?;
            if formula.is_piece {
                out.op_piece(formula.size.into());
            }
            return Some(());
        }
        let ty = self.tracking.values[operands[0]].ty;
        let size = if formula.size == 0 { ty.bytes() } else { formula.size };
        let fits = size <= ty.bytes() && !ty.is_vector() && (!ty.is_float() || size == ty.bytes());
        (fits && self.bytes(operands[0], size, formula.is_piece, out)).then_some(())
    }

    /// Adds the low `size` bytes of a value, and says whether any of them is known.
    fn bytes(&self, id: ValueId, size: u32, is_piece: bool, out: &mut Expression) -> bool {
        let (tables, value, mut is_known) = (self.tables, &self.tracking.values[id], true);
        let number = |reg: Reg| gimli::Register(tables[reg].dwarf_number);
        match (&value.source, self.held(id).filter(|_| 8 * size <= value.ty.bits())) {
            (&Some(Source::Constant(bits)), _)
                if value.ty.is_float() || size > tables.pointer.bytes() =>
            {
                out.op_implicit_value(tables.bytes(bits as u128, size as usize).collect());
            }
            (Some(Source::Parts(parts)), _) => {
                let each = self.tracking.values[parts[0]].ty.bytes();
                let all = self.in_memory_order(parts, each, size).into_iter();
                return all
                    .fold(false, |any, (part, bytes)| self.bytes(part, bytes, true, out) | any);
            }
            // A pair may have no number of its own.
            (_, Some(Held::Register(reg)))
                if let parts @ &[low, _] = tables[reg].parts
                    && number(low) == number(reg)
                    && 8 * size > tables[low].bits() =>
            {
                for (part, bytes) in self.in_memory_order(parts, tables[low].bits() / 8, size) {
                    out.op_reg(number(part));
                    out.op_piece(bytes.into());
                }
                return true;
            }
            (_, Some(Held::Register(reg))) => out.op_reg(number(reg)),
            (_, Some(Held::Memory(offset, bytes))) => {
                out.op_fbreg(self.low_bytes(offset, bytes, size))
            }
            _ => {
                let mut computed = out.clone();
                is_known = size <= tables.pointer.bytes()
                    && self.extended(id, false, MAX_DEPTH, &mut computed).is_some();
                if is_known {
                    *out = computed;
                    out.op(DW_OP_stack_value);
                }
            }
        }
        if is_piece {
            out.op_piece(size.into());
        }
        is_known
    }

    /// Those of `parts`, of `each` bytes, that have the low `size` bytes, and how many each has.
    fn in_memory_order<T: Copy>(&self, parts: &[T], each: u32, size: u32) -> Vec<(T, u32)> {
        let starts = (0..size).step_by(each.max(1) as usize);
        let mut all = Vec::from_iter(
            parts.iter().zip(starts).map(|(&part, start)| (part, each.min(size - start))),
        );
        if self.tables.big_endian {
            all.reverse();
        }
        all
    }

    fn low_bytes(&self, offset: i64, bytes: u32, wanted: u32) -> i64 {
        offset + if self.tables.big_endian { i64::from(bytes - wanted) } else { 0 }
    }

    fn offset(&self, slot: SlotId, within: i32) -> i64 {
        self.tracking.offsets[slot] + i64::from(within)
    }

    /// Memory comes first, since it stays the same for longer.
    fn held(&self, id: ValueId) -> Option<Held> {
        let (value, name) = (&self.tracking.values[id], self.tracking.names[id]);
        let mut slots = name.and_then(|name| self.tracking.homes.get(&name)).into_iter().flatten();
        let memory = match value.source {
            Some(Source::Stored(slot, offset, bytes)) => Some((self.offset(slot, offset), bytes)),
            _ => slots
                .find(|&&slot| name.is_some_and(|name| self.state.is_in(slot, name)))
                .map(|&slot| (self.offset(slot, 0), self.objects.slots[slot].size)),
        };
        // A float may be spilled in a wider format.
        let converts = value.ty.is_float()
            && self.tables.registers.classes.iter().any(|own| own.converts_floats);
        match memory
            .filter(|own| own.1 == value.ty.bytes() || own.1 > value.ty.bytes() && !converts)
        {
            Some((offset, bytes)) => Some(Held::Memory(offset, bytes)),
            None => self.state.register_of(name?).map(Held::Register),
        }
    }

    fn extended(
        &self,
        id: ValueId,
        is_signed: bool,
        depth: usize,
        out: &mut Expression,
    ) -> Option<()> {
        let (value, width) = (&self.tracking.values[id], self.tables.pointer.bits());
        (value.ty.bits() <= width && !value.ty.is_vector()).then_some(())?;
        if let Some(Source::Constant(bits)) = value.source {
            constant(if is_signed { bits } else { bits & value.ty.mask() as i64 }, width, out);
            return Some(());
        }
        self.push(id, depth, out).map(|()| extend(value.ty.bits(), is_signed, width, out))
    }

    /// Puts a value on the debugger's stack, with anything above it.
    fn push(&self, id: ValueId, depth: usize, out: &mut Expression) -> Option<()> {
        let (value, word) = (&self.tracking.values[id], self.tables.pointer.bytes());
        match (&value.source, self.held(id).filter(|_| !value.ty.is_float())) {
            (&Some(Source::Constant(bits)), _) => constant(bits, 8 * word, out),
            (&Some(Source::Slot(slot, offset)), _) => out.op_fbreg(self.offset(slot, offset)),
            (&Some(Source::Global(global, offset)), _)
                if address_of(self.module, global, offset, out).is_some() => {}
            (_, Some(Held::Register(reg))) => {
                out.op_breg(gimli::Register(self.tables[reg].dwarf_number), 0)
            }
            (_, Some(Held::Memory(offset, bytes))) => {
                let size = value.ty.bytes().min(word);
                out.op_fbreg(self.low_bytes(offset, bytes, size));
                out.op_deref_size(size as u8);
            }
            (Some(Source::Parts(parts)), _) => self.push(parts[0], depth, out)?,
            (Some(Source::Apply(op, operands)), _) => {
                self.apply(*op, operands, depth.checked_sub(1)?, out)?
            }
            _ => return None,
        }
        Some(())
    }

    fn apply(
        &self,
        op: Op,
        operands: &[ValueId],
        depth: usize,
        out: &mut Expression,
    ) -> Option<()> {
        for (index, &operand) in operands.iter().enumerate() {
            match op {
                Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Trunc => {
                    self.push(operand, depth, out)?
                }
                _ => self.extended(
                    operand,
                    matches!(op, Op::SExt | Op::Sra) && index == 0,
                    depth,
                    out,
                )?,
            }
        }
        out.op(match op {
            Op::Add => DW_OP_plus,
            Op::Sub => DW_OP_minus,
            Op::Mul => DW_OP_mul,
            Op::And => DW_OP_and,
            Op::Or => DW_OP_or,
            Op::Xor => DW_OP_xor,
            Op::Shl => DW_OP_shl,
            Op::Srl => DW_OP_shr,
            Op::Sra => DW_OP_shra,
            Op::Eq => DW_OP_eq,
            Op::Ne => DW_OP_ne,
            _ => return Some(()),
        });
        Some(())
    }
}
