//! The registers and a window of memory, as they lie in a test program.

use tdc_tables::{Probe, Probed, Reg, Tables, Ty};

use super::Prober;

/// The bytes of memory that an instruction may touch. Addresses point at the middle.
pub(super) const WINDOW: usize = 384;
/// Room below the stack pointer, for a return address.
pub(super) const GAP: usize = 16;

#[derive(Clone)]
pub(super) struct State {
    /// The value in each slot.
    pub(super) slots: Vec<u128>,
    pub(super) memory: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) reg: Reg,
    pub(super) group: &'static Probed,
    /// From the stack pointer.
    pub(super) offset: usize,
}

#[derive(Clone)]
pub(super) struct Layout {
    tables: &'static Tables,
    pub(super) recipe: &'static Probe,
    pub(super) slots: Vec<Slot>,
    /// The offset of the window in a state's bytes, and the size of those.
    pub(super) window: usize,
    pub(super) size: usize,
}

impl Slot {
    fn size(&self) -> usize {
        self.group.bytes.into()
    }

    pub(super) fn mask(&self) -> u128 {
        i128::from(self.group.mask) as u128 & low_bits(8 * self.size() as u32)
    }
}

pub(super) fn low_bits(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}

impl Layout {
    pub(super) fn new(tables: &'static Tables, recipe: &'static Probe, features: u64) -> Layout {
        let (mut slots, mut end) = (Vec::new(), 0usize);
        for group in recipe.state.iter().filter(|group| group.requires.holds(features)) {
            for &reg in group.registers {
                slots.push(Slot { reg, group, offset: end.next_multiple_of(group.bytes.into()) });
                end = slots[slots.len() - 1].offset + usize::from(group.bytes);
            }
        }
        let window = GAP + end.next_multiple_of(16);
        Layout { tables, recipe, slots, window, size: window + WINDOW }
    }

    pub(super) fn name(&self, slot: usize) -> &'static str {
        self.tables[self.slots[slot].reg].name
    }

    /// The slots that hold `reg`, lowest first, if they hold all of it.
    pub(super) fn slots_of(&self, reg: Reg) -> Option<Vec<usize>> {
        let own = &self.tables[reg];
        let holds =
            |slot: &Slot| own.units.iter().all(|unit| self.tables[slot.reg].units.contains(unit));
        match self.slots.iter().position(holds) {
            Some(slot) => Some(vec![slot]),
            None if own.constant.is_some() => Some(Vec::new()),
            None if own.parts.len() > 1 => own
                .parts
                .iter()
                .map(|&part| self.slots_of(part))
                .collect::<Option<Vec<_>>>()
                .map(|parts| parts.concat()),
            None => None,
        }
    }

    pub(super) fn differences(&self, a: &State, b: &State) -> impl Iterator<Item = usize> {
        (0..self.slots.len())
            .filter(|&slot| (a.slots[slot] ^ b.slots[slot]) & self.slots[slot].mask() != 0)
    }

    /// Puts a value in the low bits of a register.
    pub(super) fn set(&self, state: &mut State, reg: Reg, ty: Ty, mut value: u128) -> Option<()> {
        let mut left = ty.bits();
        for index in self.slots_of(reg)? {
            let (slot, old) = (self.slots[index], &mut state.slots[index]);
            if slot.group.holds_doubles && ty == Ty::Float(32) {
                (value, left) = (f64::from(f32::from_bits(value as u32)).to_bits().into(), 64);
            }
            let width = left.min(8 * slot.size() as u32);
            let above = if slot.group.fills_with_ones { u128::MAX } else { *old };
            *old = (above & !low_bits(width) | value & low_bits(width)) & slot.mask();
            (value, left) = (value.checked_shr(width).unwrap_or(0), left - width);
        }
        Some(())
    }

    pub(super) fn get(&self, state: &State, reg: Reg, ty: Ty) -> Option<u128> {
        let slots = self.slots_of(reg)?;
        let value = slots.iter().rfold(0u128, |value, &slot| {
            value.checked_shl(8 * self.slots[slot].size() as u32).unwrap_or(0) | state.slots[slot]
        });
        if self.slots[*slots.first()?].group.holds_doubles && ty == Ty::Float(32) {
            let double = f64::from_bits(value as u64);
            // A value that has not been rounded to its type must not pass for one that has.
            return Some(if f64::from(double as f32) == double {
                (double as f32).to_bits().into()
            } else {
                value
            });
        }
        Some(value & low_bits(ty.bits()))
    }

    pub(super) fn write(&self, state: &State, out: &mut Vec<u8>) {
        let start = out.len();
        for (slot, &value) in self.slots.iter().zip(&state.slots) {
            out.resize(start + GAP + slot.offset, 0);
            out.extend(self.tables.bytes(value & slot.mask(), slot.size()));
        }
        out.resize(start + self.window, 0);
        out.extend(&state.memory);
    }

    pub(super) fn read(&self, bytes: &[u8]) -> State {
        let value = |slot: &Slot| {
            self.tables.read(&bytes[GAP + slot.offset..][..slot.size()]) & slot.mask()
        };
        State {
            slots: self.slots.iter().map(value).collect(),
            memory: bytes[self.window..].to_vec(),
        }
    }
}

impl Prober<'_> {
    pub(super) fn below(&mut self, limit: usize) -> usize {
        (self.sampler.random() >> 16) as usize % limit
    }

    /// The bits of a value: at a boundary, small, a mask, or random.
    pub(super) fn value(&mut self, ty: Ty) -> u128 {
        let (noise, bits) = (self.sampler.random(), ty.bits().min(64));
        let float = match self.below(12) {
            0 => [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY][self.below(6)],
            1..=5 => f64::from(noise as i8) / 4.0,
            _ => f64::from(noise as i32) / 4099.0,
        };
        let (bit, top) = (1u64 << self.below(bits as usize), 1u64 << (bits - 1));
        let integer = match self.below(10) {
            0 => [0, 1, u64::MAX, top, top - 1][self.below(5)],
            1 => noise % 8,
            2 => noise % u64::from(bits),
            3 => noise as i8 as u64,
            4 => [bit, bit - 1, bit + 1, !bit, bit.wrapping_neg()][self.below(5)],
            5 => [
                (noise & 0xffff).wrapping_mul(bit),
                !(noise & 0xffff).wrapping_mul(bit),
                (bit - 1) << self.below(8),
            ][self.below(3)],
            6 => ((noise as i64) >> self.below(64)) as u64,
            _ => noise,
        };
        match ty {
            Ty::Float(32) => (float as f32).to_bits().into(),
            Ty::Float(64) => float.to_bits().into(),
            _ => {
                (u128::from(self.sampler.random()) << 64 | u128::from(integer))
                    & low_bits(ty.bits())
            }
        }
    }

    /// In a tame state, nothing is zero or negative, so nothing traps.
    pub(super) fn random_state(&mut self, is_tame: bool) -> State {
        let mut slots = Vec::with_capacity(self.layout.slots.len());
        for index in 0..self.layout.slots.len() {
            let slot = self.layout.slots[index];
            let ty = if slot.group.holds_doubles {
                Ty::Float(64)
            } else {
                Ty::int(8 * slot.size() as u32)
            };
            let value = match slot.group.mask {
                -1 if is_tame && !ty.is_float() => 8 + 8 * self.below(2) as u128,
                // Loading may change a NaN.
                -1 => std::iter::repeat_with(|| self.value(ty))
                    .find(|&bits| !ty.is_float() || !f64::from_bits(bits as u64).is_nan())
                    .unwrap_or(0),
                _ => self.sampler.random().into(),
            };
            slots.push(value & slot.mask());
        }
        let words = (0..WINDOW / 8).flat_map(|_| {
            (if is_tame { 0x1111_1111_1111_1111 } else { self.sampler.random() }).to_le_bytes()
        });
        State { slots, memory: words.collect() }
    }
}
