//! An instruction's semantics make sense with each of its alternatives, and its bytes mean the same.
//!
//! The bytes of an instruction with a symbol are relocated, and then decode as another with a number.
//! That tests the relocation against the fields that it fills. Forms that share their bits are
//! compared in the same way.

use tdc_mc::code::{Arg, Code, Known, Reader, Site, encode};
use tdc_mc::elf::relocate::{Inputs, apply};
use tdc_tables::*;

use super::case::{Built, Case, Skip, possible, refuted, unknown};
use super::numbers::{Place, Symbol};
use crate::samples::{Sampler, example_text, variants};

/// How many addresses a relocation is given, and how many are drawn for one that fits.
const ADDRESSES: usize = 12;
const DRAWS: usize = 40;

impl Case<'_> {
    pub(super) fn instruction_rule(&mut self, id: InstructionId) -> Built {
        let (tables, own) = (self.tables, &self.tables[id]);
        self.require(own.form.requires)?;
        // With all that it may have besides, so that every alternative is met.
        let wanted = (0..tables.features.len()).map(|bit| Requires { all: 1 << bit, none: 0 });
        for feature in wanted.filter(|own| own.all & tables.features_of_modes() == 0) {
            self.require(feature).ok();
        }
        let mut sampler = Sampler::new(tables, self.features());
        let variant = self.choices.choose(variants(tables, &own.form));
        sampler.noise.0 = variant as u64;
        let mut codes = sampler.example(id, variant, 2).ok_or(Skip::Impossible)?;
        let index = codes.iter().position(|code| code.id == id).unwrap_or(0);
        let mut places = Vec::new();
        self.name_symbols(
            &own.form,
            &mut codes[index].args,
            own.form.relocation,
            None,
            &mut places,
        );
        // The relocations of alternatives are much the same for every instruction.
        let round = self.choices.choose(if places.is_empty() {
            1
        } else if variant == 0 {
            ADDRESSES
        } else {
            2
        });
        self.noise.0 = (usize::from(id.0) << 20 | variant << 8 | round) as u64;

        let (start, bytes) = self.relocated_bytes(&codes, &places)?;
        let size = bytes.as_ref().map_or(0, Vec::len) + tables[id].slot_size();
        let end = self.terms().number(tables.address_bits(), start + size as i64);
        let (always, cells) = (self.terms().truth(true), self.state.cells.clone());
        let ending = self.run(&codes, end, always)?;
        self.claim.blind_spots.clear();
        let Some(bytes) = bytes else { return Ok(()) };
        let decoded = self.decode(&bytes, start).ok_or_else(|| {
            let why = format!(
                "the bytes of `{}` are no instruction once they are relocated",
                example_text(tables, &codes[index])
            );
            if own.form.is_partial { unknown(why) } else { refuted(why) }
        })?;
        if decoded != codes {
            let wanted = self.take_result(ending, &cells);
            let ending = self.run(&decoded, end, always)?;
            self.expect_same(ending, &wanted, &[]);
            (self.claim.replaced, self.claim.code) = (codes, decoded);
        }
        Ok(())
    }

    /// Gives each operand that a relocation can fill in a value of its own.
    fn name_symbols(
        &mut self,
        form: &Form,
        args: &mut [Arg],
        relocation: Option<RelocationId>,
        prefix_relocation: Option<RelocationId>,
        places: &mut Vec<Place>,
    ) {
        let tables = self.tables;
        for (spec, arg) in form.operands.iter().zip(args) {
            let is_target =
                matches!(tables[spec.ty].kind, OperandKind::Target(_)) && relocation.is_some();
            if let Arg::Alternative(id, inner) = arg {
                let own = &tables[*id];
                self.name_symbols(
                    &own.form,
                    inner,
                    own.form.relocation.or(relocation),
                    own.prefix_relocation,
                    places,
                );
            } else if is_target || matches!(arg, Arg::Value(_)) {
                *arg = Arg::Value(places.len() as u32);
                places.push(Place {
                    operand: spec.ty,
                    relocation,
                    prefix_relocation,
                    is_partial: false,
                });
            }
        }
    }

    /// The address of the code, and its bytes unless only the system's linker can make them. The
    /// symbols get their values.
    fn relocated_bytes(
        &mut self,
        codes: &[Code],
        places: &[Place],
    ) -> Built<(i64, Option<Vec<u8>>)> {
        let (tables, bits) = (self.tables, self.tables.pointer.bits());
        let mut start = 0;
        for _ in 0..DRAWS {
            start = (self.noise.draw() >> (65 - bits.min(31)) >> self.noise.below(12)) as i64 & -16;
            let (mut bytes, mut fixups) = (Vec::new(), Vec::new());
            for (index, code) in codes.iter().enumerate() {
                let (address, continues) = (
                    start + bytes.len() as i64,
                    tables.packets.is_some() && index + 1 < codes.len(),
                );
                let site = Site {
                    address,
                    origin: if tables.packets.is_some() { start } else { address },
                    continues,
                };
                let Ok(own) = encode(tables, code, site, &|_| Known::Elsewhere) else {
                    return self.without_bytes(start, places);
                };
                fixups.extend(
                    own.fixups.iter().map(|&fixup| (bytes.len() + fixup.offset as usize, fixup)),
                );
                bytes.extend(own.bytes);
            }
            let [symbol, got] = [(); 2].map(|()| {
                let distance = signed(self.noise.draw().into(), bits) as i64
                    >> self.noise.below(bits as usize)
                    & -1 << self.noise.below(5);
                distance.wrapping_add([0, start][self.noise.below(2)])
                    & tables.pointer.mask() as i64
            });
            let is_linked = fixups.iter().all(|&(offset, fixup)| {
                let (symbol, got) =
                    (symbol.wrapping_add(fixup.adjust), got.wrapping_add(fixup.adjust));
                let inputs = Inputs {
                    symbol,
                    place: start + offset as i64,
                    got,
                    got_base: start,
                    is_function: false,
                };
                apply(tables, tables[fixup.relocation].number, &mut bytes[offset..], inputs).is_ok()
            });
            let is_aligned =
                |place: &Place| match (tables[place.operand].kind, tables[place.operand].range()) {
                    (_, Some(Immediate::Linear { shift, .. }))
                        if (symbol | got) & ((1 << shift) - 1) != 0 =>
                    {
                        false
                    }
                    (OperandKind::Symbol { alignment, .. }, _) => {
                        (symbol | got) % i64::from(alignment) == 0
                    }
                    _ => true,
                };
            let jumps = codes.iter().any(|code| tables[code.id].kind != Kind::Plain);
            if !is_linked
                || jumps && symbol % i64::from(self.code_alignment()) != 0
                || jumps && (start..start + bytes.len() as i64).contains(&symbol)
                || !places.iter().all(is_aligned)
            {
                continue;
            }
            let [address, entry, table] = [symbol, got, start]
                .map(|number| self.terms().number(tables.address_bits(), number));
            for (&place, value) in places.iter().zip(0..) {
                let locate = |case: &mut Case, relocation| {
                    let own = fixups
                        .iter()
                        .find(|own| (own.1.value, own.1.relocation) == (value, relocation));
                    let address = start + own.ok_or(Skip::Impossible)?.0 as i64;
                    Ok(case.terms().number(tables.address_bits(), address))
                };
                let number = self.relocated(
                    Symbol { address, entry, table, needs_entry: false },
                    place,
                    locate,
                )?;
                self.claim.values.push(number);
                self.show("the symbol", address);
            }
            self.show("the address", table);
            possible(self.claim.assumptions.is_empty())?;
            return Ok((start, Some(bytes)));
        }
        self.without_bytes(start, places)
    }

    fn without_bytes(&mut self, start: i64, places: &[Place]) -> Built<(i64, Option<Vec<u8>>)> {
        for place in places {
            let bits = if self.tables[place.operand].distance.is_some() {
                self.tables.address_bits()
            } else {
                64
            };
            let any = self.terms().input(bits);
            self.claim.values.push(any);
        }
        Ok((start, None))
    }

    fn decode(&self, bytes: &[u8], start: i64) -> Option<Vec<Code>> {
        let (mut reader, mut codes, mut done) =
            (Reader::new(self.tables, self.features()), Vec::new(), 0);
        while done < bytes.len() {
            let decoded = reader.next(&bytes[done..], start + done as i64, &[])?;
            done += decoded.size;
            codes.push(decoded.code);
        }
        Some(codes)
    }
}
