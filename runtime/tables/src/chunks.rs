//! Encodings whose length depends on their operands. The prelude's `Chunks.td` explains them.
//!
//! Such an instruction still has one word of bits, in which every chunk is whole. Its layout says
//! which bytes of that word are written.

use crate::{AlternativeId, Expr, Form, InstructionId, Reg, Tables};

/// The most chunks of one instruction, each of which has a byte or more of its 128 bits.
pub const MAX_CHUNKS: usize = 16;

data! {
    pub struct Layout {
        /// In the order in which they lie in memory.
        pub chunks: &'static [Chunk],
    }

    pub struct Chunk {
        pub name: &'static str,
        /// Where it is in the instruction's word.
        pub lowest: u8,
        pub bytes: u8,
        pub presence: Presence,
    }

    pub enum Presence {
        Always,
        /// How many of its low bytes are written. Slot N is chunk N.
        Variable(Expr),
        Optional { usual: u64, needed_by: &'static [Reg], ruled_out_by: &'static [Reg] },
    }
}

/// An operand, as far as the size of its instruction goes. An alternative is followed by its own.
#[derive(Clone, Copy)]
pub enum Given {
    Register(Reg),
    Number(i64),
    Alternative(AlternativeId),
    Unknown,
}

/// How many bytes of each chunk are written.
pub type ChunkSizes = [u8; MAX_CHUNKS];

/// The optional chunks that an instruction's registers need, and those that they rule out.
#[derive(Clone, Copy, Default)]
pub struct Demands {
    needed: u16,
    ruled_out: u16,
}

impl Chunk {
    pub fn mask(&self) -> u128 {
        crate::ones(8 * u32::from(self.bytes)) << self.lowest
    }

    pub fn of(&self, word: u128) -> u128 {
        (word & self.mask()) >> self.lowest
    }
}

impl Layout {
    pub fn note(&self, reg: Reg, demands: &mut Demands) {
        for (index, chunk) in self.chunks.iter().enumerate() {
            if let Presence::Optional { needed_by, ruled_out_by, .. } = chunk.presence {
                demands.needed |= u16::from(needed_by.contains(&reg)) << index;
                demands.ruled_out |= u16::from(ruled_out_by.contains(&reg)) << index;
            }
        }
    }

    /// The bytes of a chunk that are written, by the earlier chunks of `word`.
    pub fn written(&self, chunk: &Chunk, count: &Expr, word: u128) -> u8 {
        let earlier = |index: u8| Some(self.chunks[usize::from(index)].of(word) as i64);
        count.evaluate(&earlier).map_or(chunk.bytes, |own| own.clamp(0, chunk.bytes.into()) as u8)
    }

    pub fn sizes(&self, word: u128, demands: Demands) -> ChunkSizes {
        let mut sizes = [0; MAX_CHUNKS];
        for (index, chunk) in self.chunks.iter().enumerate() {
            sizes[index] = match &chunk.presence {
                Presence::Variable(count) => self.written(chunk, count, word),
                &Presence::Optional { usual, .. }
                    if chunk.of(word) == usual.into() && demands.needed >> index & 1 == 0 =>
                {
                    0
                }
                _ => chunk.bytes,
            };
        }
        sizes
    }
}

impl Demands {
    pub fn are_met(self, sizes: &ChunkSizes) -> bool {
        (0..MAX_CHUNKS).all(|index| {
            let broken = if sizes[index] == 0 { self.needed } else { self.ruled_out };
            broken >> index & 1 == 0
        })
    }
}

impl Form {
    /// The value of its first variant that applies. A condition on an unknown operand fails.
    pub fn variant(&self, slot: &impl Fn(u8) -> Option<i64>) -> u128 {
        let applies = |own: &&(u8, Expr)| own.1.evaluate(slot).is_some_and(|truth| truth != 0);
        self.variants.iter().find(applies).map_or(0, |own| own.0.into())
    }
}

impl Tables {
    /// The bytes of an instruction, without the prefixes and extensions of its alternatives.
    pub fn own_size(&self, id: InstructionId, operands: impl Iterator<Item = Given>) -> usize {
        match self[id].layout {
            Some(_) => self.chunk_sizes(id, operands).iter().map(|&size| usize::from(size)).sum(),
            None => self[id].least_size.into(),
        }
    }

    pub fn chunk_sizes(
        &self,
        id: InstructionId,
        mut operands: impl Iterator<Item = Given>,
    ) -> ChunkSizes {
        let Some(layout) = self[id].layout else { return ChunkSizes::default() };
        let (layout, mut demands) = (&self[layout], Demands::default());
        let word =
            self.sketch(&self[id].form, &mut operands, &mut |reg| layout.note(reg, &mut demands));
        layout.sizes(word, demands)
    }

    /// The bits of a form, with zeros for what is unknown.
    fn sketch(
        &self,
        form: &Form,
        operands: &mut impl Iterator<Item = Given>,
        visit: &mut impl FnMut(Reg),
    ) -> u128 {
        let (mut bits, mut numbers) = (form.bits.fixed, [None; crate::MAX_OPERANDS]);
        for (index, spec) in form.operands.iter().enumerate() {
            let field = match operands.next() {
                Some(Given::Register(reg)) => {
                    visit(reg);
                    numbers[index] = Some(self[reg].encoding.into());
                    self[reg].encoding.into()
                }
                Some(Given::Number(number)) => {
                    numbers[index] = Some(number);
                    self[spec.ty].range().and_then(|own| own.encode(number)).unwrap_or(0).into()
                }
                Some(Given::Alternative(id)) => {
                    numbers[index] = Some(self[id].form.bits.fixed as i64);
                    self.sketch(&self[id].form, operands, visit)
                }
                Some(Given::Unknown) | None => continue,
            };
            bits |= form.bits.place(index as u8, field);
        }
        let variant = form.variant(&|index| numbers[usize::from(index)]);
        bits | form.bits.place(form.operands.len() as u8, variant)
    }
}
