//! Atomic accesses, as patterns or calls, and atomic updates, as loops around an exchange.

use tdc_ir::{Access, Build, Data, Exit, NodeId, Nodes, Passed, Update};
use tdc_tables::{Op, Ordering, Ty};

use super::builder::Builder;
use super::intrinsics::Extremum;

/// `__ATOMIC_SEQ_CST`. Library functions take a lock or mask interrupts, so a weaker one saves
/// nothing.
const SEQUENTIALLY_CONSISTENT: i64 = 5;

impl Builder<'_> {
    pub(super) fn atomic(&mut self, op: Op, operands: &[NodeId], access: Access) -> NodeId {
        let (ty, bytes) = (access.ty.to_int(), access.ty.bytes());
        let operands: Nodes = operands
            .iter()
            .map(|&value| self.reinterpret(value, self.ty(value).to_int()))
            .collect();
        // Where even the stack is less aligned than the value, the ABI does not align it further.
        let is_aligned = access.alignment.bytes() >= bytes.min(self.cpu.frame.alignment);
        let result = if !ty.bits().is_power_of_two() || !(1..=16).contains(&(ty.bits() / 8)) {
            self.fail(ty, format!("an atomic operation cannot be on `{ty}`"))
        } else if is_aligned
            && self.cpu.is_legal(op, self.cpu.parts(ty).0, ty)
            && self.cpu.can_access(bytes, access.alignment.bytes())
        {
            let own = if op == Op::AtomicStore { Ty::Void } else { ty };
            // An ordinary access of one register cannot be torn.
            let is_plain =
                access.ordering == Ordering::Relaxed && ty.bits() <= self.cpu.word.bits();
            let op = match op {
                Op::AtomicLoad if is_plain => Op::Load,
                Op::AtomicStore if is_plain => Op::Store,
                _ => op,
            };
            self.push(op, own, &operands, Data::Memory(Access { ty, ..access }))
        } else {
            self.atomic_call(op, ty, &operands, is_aligned)
        };
        if op == Op::AtomicStore { result } else { self.reinterpret(result, access.ty) }
    }

    /// The library has functions for each size, which take values, and general ones for any
    /// address, which take the size and pointers to the values.
    fn atomic_call(&mut self, op: Op, ty: Ty, operands: &[NodeId], is_sized: bool) -> NodeId {
        let pointer = Passed::pointer(self.pointer);
        let (stem, address, new) = match *operands {
            [new, to] => ("store", to, Some(new)),
            [at, _, new] => ("compare_exchange", at, Some(new)),
            _ => ("load", operands[0], None),
        };
        let mut arguments = Vec::new();
        if !is_sized {
            arguments
                .push((Passed::scalar(self.pointer), self.int(self.pointer, ty.bytes().into())));
        }
        arguments.push((pointer, address));
        // An exchange leaves the old value where the expected one was.
        let old = match op {
            Op::CmpXchg => Some(self.in_memory(operands[1])),
            Op::AtomicLoad if !is_sized => Some(self.room_for(ty)),
            _ => None,
        };
        arguments.extend(old.map(|(place, _)| (pointer, place)));
        let value = Passed { extension: Op::ZExt, ..Passed::scalar(ty) };
        if let Some(new) = new {
            arguments.push(if is_sized { (value, new) } else { (pointer, self.in_memory(new).0) });
        }
        let int = self.cpu.c_int();
        let ordering = (Passed::scalar(int), self.int(int, SEQUENTIALLY_CONSISTENT));
        arguments.extend(std::iter::repeat_n(ordering, if op == Op::CmpXchg { 2 } else { 1 }));
        let name = if is_sized {
            format!("__atomic_{stem}_{}", ty.bytes())
        } else {
            format!("__atomic_{stem}")
        };
        let (parameters, values): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let result = (op == Op::AtomicLoad && is_sized).then_some(value);
        let results = self.call_library(&name, &parameters, &values, result);
        match old {
            Some((place, access)) => self.load(place, 0, access),
            None => results.first().copied().unwrap_or(address),
        }
    }

    pub(super) fn atomic_update(
        &mut self,
        update: Update,
        address: NodeId,
        value: NodeId,
        access: Access,
    ) -> NodeId {
        let bits = Access { ty: access.ty.to_int(), ..access };
        // It is only a guess, which the exchange tests.
        let guess = Access { ordering: Ordering::Relaxed, ..bits };
        let first = self.atomic(Op::AtomicLoad, &[address], guess);
        let retry = self.new_block(&[bits.ty]);
        self.jump(Exit::new(retry, &[first]));
        let expected = self.start(retry)[0];
        let old = self.reinterpret(expected, access.ty);
        let new = self.updated(update, old, value);
        let found = self.atomic(Op::CmpXchg, &[address, expected, new], bits);
        let changed = self.binary(Op::Ne, found, expected);
        self.leave_if(changed, Exit::new(retry, &[found]));
        old
    }

    fn updated(&mut self, update: Update, old: NodeId, value: NodeId) -> NodeId {
        match update {
            Update::Exchange => value,
            Update::Apply(op) => self.binary(op, old, value),
            Update::Nand => {
                let both = self.binary(Op::And, old, value);
                self.with(Op::Xor, both, -1)
            }
            Update::Maximum => self.extremum(Extremum::MAXIMUM, old, value),
            Update::Minimum => self.extremum(Extremum::MINIMUM, old, value),
            Update::MaximumNum => self.extremum(Extremum::MAXIMUM.of_numbers(), old, value),
            Update::MinimumNum => self.extremum(Extremum::MINIMUM.of_numbers(), old, value),
            Update::IncrementWrap => {
                let wraps = self.binary(Op::Uge, old, value);
                let (zero, next) = (self.zero(self.ty(old)), self.with(Op::Add, old, 1));
                self.select(wraps, zero, next)
            }
            // If `old` is 0, the difference is the greatest number.
            Update::DecrementWrap => {
                let previous = self.with(Op::Sub, old, 1);
                self.binary(Op::UMin, previous, value)
            }
            Update::SubtractIfPossible => {
                let (is_possible, rest) =
                    (self.binary(Op::Uge, old, value), self.binary(Op::Sub, old, value));
                self.select(is_possible, rest, old)
            }
        }
    }
}
