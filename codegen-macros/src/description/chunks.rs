//! Joins the chunks of an instruction into one word, and notes which of its bytes are written.

use tdc_tables::*;
use tdlang::{Bit, Def};

use super::emits::Names;
use super::tree::Tree;
use super::*;

/// The bits of an instruction, lowest first, and how they are written unless that is as they are.
pub(super) struct Joined<'a> {
    pub(super) bits: Vec<Bit<'a>>,
    pub(super) layout: Option<LayoutId>,
    pub(super) least_size: u8,
}

impl<'a> Description<'a> {
    pub(super) fn join_chunks(&self, def: Def<'a>, listed: &[Def<'a>]) -> Checked<Joined<'a>> {
        let (mut chunks, mut pieces) = (Vec::<Chunk>::new(), Vec::new());
        for &own in listed {
            let (name, bytes): (&str, u8) = (own.get("Field")?, own.get("Bytes")?);
            let mut bits: Vec<Bit> = if def.has(name) { def.get(name)? } else { Vec::new() };
            if bytes > 8 || bits.len() < 8 * usize::from(bytes) {
                let why = format!("a chunk has up to 8 bytes, and needs a field `{name}` as long");
                return Err(def.error(why));
            }
            bits.truncate(8 * usize::from(bytes));
            // The field may be that of an operand.
            for (bit, index) in bits.iter_mut().zip(0..).filter(|own| *own.0 == Bit::Unset) {
                *bit = Bit::Of { field: name, index };
            }
            if let Some(presence) = self.presence(def, own, &bits, &chunks)? {
                chunks.push(Chunk { name: keep_str(name), lowest: 0, bytes, presence });
                pieces.push(bits);
            }
        }
        if pieces.iter().map(Vec::len).sum::<usize>() > 128 {
            return Err(def.error("the chunks of an instruction may have at most 128 bits"));
        }
        let mut order = Vec::from_iter(0..chunks.len());
        if self.big_endian {
            order.reverse();
        }
        let mut bits = Vec::new();
        for index in order {
            chunks[index].lowest = bits.len() as u8;
            bits.append(&mut pieces[index]);
        }
        let is_certain = |chunk: &&Chunk| chunk.presence == Presence::Always;
        let least_size = chunks.iter().filter(is_certain).map(|chunk| chunk.bytes).sum();
        let layout = (8 * usize::from(least_size) < bits.len()).then(|| {
            let (index, _) = self.layouts.borrow_mut().insert_full(Layout { chunks: keep(chunks) });
            LayoutId(index as u16)
        });
        Ok(Joined { bits, layout, least_size })
    }

    /// `None` if the chunk is never there.
    fn presence(
        &self,
        instruction: Def<'a>,
        chunk: Def<'a>,
        bits: &[Bit],
        earlier: &[Chunk],
    ) -> Checked<Option<Presence>> {
        if bits.is_empty() {
            return Ok(None);
        } else if chunk.is_a("VariableChunk") {
            let names = Vec::from_iter(earlier.iter().map(|own| own.name));
            let count = Tree::field(chunk, "Written")?;
            return Ok(Some(Presence::Variable(
                self.expr(&Names::fixed(instruction, &names), &count)?,
            )));
        } else if !chunk.is_a("OptionalChunk") {
            return Ok(Some(Presence::Always));
        }
        let usual = chunk.get::<i64>("Usual")? as u64;
        let fixed = bits.iter().filter(|bit| matches!(bit, Bit::Known(_))).count();
        let differs = |(bit, at): (&Bit, u32)| *bit == Bit::Known(usual >> at & 1 == 0);
        let registers = |field| list(chunk, field, |own| Ok(Reg(self.index(own))));
        let (needed_by, ruled_out_by) = (registers("NeededBy")?, registers("RuledOutBy")?);
        if fixed == bits.len() {
            return Ok(bits.iter().zip(0..).any(differs).then_some(Presence::Always));
        } else if fixed == 0 {
            return Err(instruction.error("an `OptionalChunk` needs some fixed bits"));
        }
        Ok(Some(Presence::Optional { usual, needed_by, ruled_out_by }))
    }
}
