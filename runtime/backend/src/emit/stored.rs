//! A function's packets as they lie in memory.
//!
//! Fusing may make packets shorter than the passes took them to be, which keeps every target within
//! reach. A fused branch starts in its shortest reading and only ever grows, as in the assembler.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdc_ir::graph::{BlockId, table};
use tdc_machine::{Inst, Operand, packets};
use tdc_mc::code::{Code, Known, Placed, Site, arrange, encode, pairs};

use super::instructions::{Values, Writer};

#[derive(Clone)]
pub(super) struct Word {
    pub(super) code: Code,
    /// Further readings, for a target that it cannot reach. The next comes last.
    longer: Vec<Code>,
    /// Which two instructions of its packet it holds, or the same twice.
    pub(super) members: [usize; 2],
    /// Its packet goes on after it.
    pub(super) continues: bool,
}

pub(super) struct Stored {
    pub(super) words: SecondaryMap<BlockId, Vec<Word>>,
    /// The offset of each block in the function.
    pub(super) starts: SecondaryMap<BlockId, i64>,
}

impl Word {
    pub(super) fn site(&self, address: i64, origin: i64) -> Site {
        Site { address, origin, continues: self.continues }
    }
}

/// Takes the words of `packet` from those that are left of its block.
pub(super) fn next_packet<'a>(packet: &[Inst], words: &mut &'a [Word]) -> &'a [Word] {
    let has_code = packet.iter().any(|inst| inst.real().is_some());
    let last = words.iter().position(|word| !word.continues).filter(|_| has_code);
    last.and_then(|last| words.split_off(..=last)).unwrap_or_default()
}

/// What is known of a value, given where the blocks start.
pub(super) fn known(value: Operand, starts: &SecondaryMap<BlockId, i64>) -> Known {
    match value {
        Operand::Block(target) => Known::Near { address: starts[target], is_final: true },
        _ => Known::Elsewhere,
    }
}

impl Writer<'_> {
    pub(super) fn stored(&self, values: &mut Values) -> Result<Stored, String> {
        let (function, tables) = (self.function, self.cpu.tables);
        let mut words = SecondaryMap::<BlockId, Vec<Word>>::new();
        let mut sizes = table::<BlockId, i64>(function.blocks.len());
        for &block in &function.layout {
            sizes[block] = function.block_size(self.cpu, block);
            for packet in packets(&function.blocks[block].insts) {
                sizes[block] -= self.store(packet, values, &mut words[block])?;
            }
        }
        loop {
            let (starts, mut has_grown) = (function.block_starts(|block| sizes[block]), false);
            let known = |index: u32| known(values[index as usize], &starts);
            for &block in &function.layout {
                if words[block].iter().all(|word| word.longer.is_empty()) {
                    continue;
                }
                let (mut address, mut origin) = (starts[block], starts[block]);
                for word in &mut words[block] {
                    let (size, site) = (word.code.size(tables) as i64, word.site(address, origin));
                    let misses = |_: &mut Code| encode(tables, &word.code, site, &known).is_err();
                    if let Some(longer) = word.longer.pop_if(misses) {
                        sizes[block] += longer.size(tables) as i64 - size;
                        (word.code, has_grown) = (longer, true);
                    }
                    address += size;
                    origin = if word.continues { origin } else { address };
                }
            }
            if !has_grown {
                return Ok(Stored { words, starts });
            }
        }
    }

    /// Adds the words of a packet, and gives the bytes that fusing has saved.
    fn store(
        &self,
        packet: &[Inst],
        values: &mut Values,
        out: &mut Vec<Word>,
    ) -> Result<i64, String> {
        let (tables, mut codes) = (self.cpu.tables, self.codes(packet, values));
        let readings: SmallVec<[&[Code]; 4]> = codes.chunks(1).collect();
        let is_local = |index: u32| matches!(values[index as usize], Operand::Block(_));
        let mut pairs = pairs(tables, self.cpu.features, &readings, &is_local);
        drop(readings);
        let order = arrange(tables, &codes.iter().collect::<SmallVec<[_; 4]>>(), &pairs)?;
        let mut saved = 0;
        for (position, &Placed { members, pair, producer }) in order.iter().enumerate() {
            let mut longer = Vec::new();
            let code = match pair.map(|own| &mut pairs[own]) {
                Some(pair) => {
                    let apart: usize = members.iter().map(|&own| codes[own].size(tables)).sum();
                    longer.extend(pair.readings.drain(1..).rev());
                    saved += apart as i64 - pair.readings[0].size(tables) as i64;
                    pair.readings.remove(0)
                }
                None => {
                    let own = &mut codes[members[0]];
                    Code { producer, args: std::mem::take(&mut own.args), ..*own }
                }
            };
            out.push(Word { code, longer, members, continues: position + 1 < order.len() });
        }
        Ok(saved)
    }
}
