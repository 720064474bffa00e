//! Seeded random numbers, and values that are likely to show a mistake.

use tdc_tables::{Op, ones, signed};

#[derive(Clone)]
pub struct Noise(pub u64);

impl Noise {
    pub fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed ^ mixed >> 27
    }

    /// `limit` is at least 1.
    pub(crate) fn below(&mut self, limit: usize) -> usize {
        (self.draw() >> 16) as usize % limit
    }

    pub(crate) fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len().max(1))).copied()
    }

    /// An integer of `bits`: at a boundary, small, a mask, or any.
    pub fn integer(&mut self, bits: u32) -> u128 {
        let any = u128::from(self.draw()) << 64 | u128::from(self.draw());
        let (bit, top) = (1u128 << self.below(bits as usize), 1u128 << (bits - 1));
        let value = match self.below(14) {
            0 | 1 => [0, 1, u128::MAX, top, top - 1][self.below(5)],
            2 => any % 8,
            3 => any % u128::from(bits + 2),
            4 => any as i8 as u128,
            5 | 6 => [bit, bit - 1, bit.wrapping_add(1), !bit, bit.wrapping_neg()][self.below(5)],
            7 => {
                let field = [any & 0xff, any & 0xffff, ones(1 + self.below(bits as usize) as u32)];
                field[self.below(3)].wrapping_mul(bit) ^ [0, 0, u128::MAX][self.below(3)]
            }
            8 | 9 => (signed(any, bits) >> self.below(bits as usize)) as u128,
            // Lanes at their own boundaries.
            10 if bits >= 16 => {
                let lane = [8, 16, 32, 64][self.below(bits.ilog2() as usize - 3)];
                (0..bits / lane).fold(0, |all, _| all << lane | self.integer(lane))
            }
            _ => any,
        };
        value & ones(bits)
    }

    /// A float of `bits`, if there is such a format: special, short, near a power of two, or any.
    pub(crate) fn float(&mut self, bits: u32) -> Option<u128> {
        let any = self.draw();
        let value = match self.below(8) {
            0 => [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY][self.below(7)],
            1..=3 => f64::from(any as i8) / 4.0,
            4 => {
                2f64.powi([7, 8, 15, 16, 31, 32, 63, 64][self.below(8)])
                    * [1.0, -1.0, 0.75][self.below(3)]
                    + f64::from(any as i8 % 2)
            }
            5 => any as i64 as f64 / 2f64.powi(self.below(70) as i32),
            _ => f64::from(any as i32) / 4099.0,
        };
        Op::FpExt.apply(bits, 64, [value.to_bits().into(); 3])
    }
}
