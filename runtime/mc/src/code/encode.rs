//! Instructions as bytes: prefixes, the instruction's own bits, and extensions in the order of its
//! syntax. A value either fits its field or is left to a relocation, and is never truncated.

use smallvec::SmallVec;
use tdc_tables::*;

use super::{Arg, Code, describe, suffix};

/// Where an instruction is, within its section.
#[derive(Clone, Copy, Default)]
pub struct Site {
    pub address: i64,
    /// The start of its packet, or else its own.
    pub origin: i64,
    /// Its packet goes on after it.
    pub continues: bool,
}

/// What the caller knows of a value.
#[derive(Clone, Copy)]
pub enum Known {
    Number(i64),
    /// An address in the same section. Unless it is final, the linker may choose another.
    Near {
        address: i64,
        is_final: bool,
    },
    Elsewhere,
}

#[derive(Default)]
pub struct Encoded {
    pub bytes: SmallVec<[u8; 16]>,
    pub fixups: Vec<Fixup>,
}

#[derive(Clone, Copy)]
pub struct Fixup {
    pub offset: u32,
    pub relocation: RelocationId,
    pub value: u32,
    /// Added to the value, for a distance that does not count from the relocated place.
    pub adjust: i64,
    /// It is a plain distance, so within a section it needs no linker.
    pub is_distance: bool,
}

/// An operand that its field cannot hold, or operands that cannot go together.
pub struct Misfit {
    operand: Option<OperandId>,
    /// `None` if only the linker knows it.
    number: Option<i64>,
}

/// The bits that hold some operands, and what fills in a symbol there.
#[derive(Clone, Copy)]
struct Unit {
    offset: usize,
    origin: i64,
    relocation: Option<RelocationId>,
    prefix_relocation: Option<RelocationId>,
    /// The encoding, if the operands are its own and not those of an alternative within it.
    encoding: Option<&'static Encoding>,
}

struct Encoder<'a> {
    tables: &'static Tables,
    site: Site,
    known: &'a dyn Fn(u32) -> Known,
    /// The field of a forwarded operand, if that is not its register.
    producer: Option<u8>,
    out: Encoded,
    next_prefix: usize,
    /// The instruction, unless this is data.
    code: Option<&'a Code>,
    layout: Option<&'static Layout>,
    demands: Demands,
    /// The fixups that are in some chunk, each with its field's lowest bit among those of the form
    /// that is being encoded.
    unplaced: SmallVec<[(usize, u128); 2]>,
}

pub fn encode(
    tables: &'static Tables,
    code: &Code,
    site: Site,
    known: &dyn Fn(u32) -> Known,
) -> Result<Encoded, Misfit> {
    let info = &tables[code.id];
    let producer = info.forwards_by_distance.then_some(code.producer);
    let layout = info.layout.map(|id| &tables[id]);
    let encoder =
        Encoder { producer, code: Some(code), layout, ..Encoder::new(tables, site, known) };
    let prefixes = if tables.index.has_prefixes { code.prefix_size(tables) } else { 0 };
    let mut encoded = encoder.whole(&info.form, &code.args, prefixes)?;
    if code.marks != 0 {
        suffix::mark(tables, &mut encoded.bytes, (site.address - site.origin) as usize, code.marks);
    }
    Ok(encoded)
}

/// The bytes of an entry in a literal pool.
pub fn encode_data(
    tables: &'static Tables,
    id: AlternativeId,
    args: &[Arg],
) -> Result<Encoded, Misfit> {
    Encoder::new(tables, Site::default(), &|_| Known::Elsewhere).whole(&tables[id].form, args, 0)
}

impl<'a> Encoder<'a> {
    fn new(tables: &'static Tables, site: Site, known: &'a dyn Fn(u32) -> Known) -> Self {
        Encoder {
            tables,
            site,
            known,
            producer: None,
            out: Encoded::default(),
            next_prefix: 0,
            code: None,
            layout: None,
            demands: Demands::default(),
            unplaced: SmallVec::new(),
        }
    }
    fn whole(
        mut self,
        form: &'static Form,
        args: &[Arg],
        prefixes: usize,
    ) -> Result<Encoded, Misfit> {
        let size = self
            .code
            .map_or(form.bits.size(), |code| code.own_size(self.tables) - usize::from(code.excess));
        self.out.bytes = SmallVec::from_buf_and_len([0; 16], (prefixes + size).min(16));
        if prefixes + size > 16 {
            self.out.bytes.resize(prefixes + size, 0);
        }
        let unit = Unit {
            offset: prefixes,
            origin: self.site.origin,
            relocation: form.relocation,
            prefix_relocation: None,
            encoding: Some(&form.bits),
        };
        let mut bits = form.bits.fixed;
        self.fields(form, args, &unit, |index, field| bits |= form.bits.place(index, field))?;
        if let Some(packets) = self.tables.packets.filter(|_| self.site.continues) {
            bits = bits & !u128::from(packets.end_mask) | u128::from(packets.continued);
        }
        match self.layout {
            Some(layout) => self.store_chunks(prefixes, layout, bits)?,
            None if self.unplaced.is_empty() => self.store(prefixes, size, bits),
            None => {
                let whole =
                    Chunk { name: "", lowest: 0, bytes: size as u8, presence: Presence::Always };
                self.store_chunk(prefixes, &whole, size, bits);
            }
        }
        Ok(self.out)
    }

    fn store_chunks(
        &mut self,
        mut offset: usize,
        layout: &Layout,
        word: u128,
    ) -> Result<(), Misfit> {
        let sizes = layout.sizes(word, self.demands);
        if !self.demands.are_met(&sizes) {
            return Err(Misfit { operand: None, number: None });
        }
        for (chunk, size) in layout.chunks.iter().zip(sizes.map(usize::from)) {
            // The operands that were left out of the size may not change it.
            if offset + size > self.out.bytes.len() {
                return Err(Misfit { operand: None, number: None });
            }
            self.store_chunk(offset, chunk, size, word);
            offset += size;
        }
        Ok(())
    }

    /// Writes `size` bytes of a chunk, and gives the fixups in it their places.
    fn store_chunk(&mut self, offset: usize, chunk: &Chunk, size: usize, word: u128) {
        self.store(offset, size, chunk.of(word));
        for &(index, lowest) in self.unplaced.iter().filter(|own| own.1 & chunk.mask() != 0) {
            let fixup = &mut self.out.fixups[index];
            let spare = size.saturating_sub(self.tables[fixup.relocation].size());
            let below = (chunk.of(lowest).trailing_zeros() as usize / 8).min(spare);
            let place = offset + if self.tables.big_endian { spare - below } else { below };
            if fixup.is_distance {
                fixup.adjust += place as i64 - i64::from(fixup.offset);
            }
            fixup.offset = place as u32;
        }
    }

    fn store(&mut self, offset: usize, size: usize, bits: u128) {
        let place = &mut self.out.bytes[offset..][..size];
        place.copy_from_slice(&bits.to_le_bytes()[..size]);
        if self.tables.big_endian {
            place.reverse();
        }
    }

    /// Gives `visit` the index and the field of each operand.
    fn fields(
        &mut self,
        form: &Form,
        args: &[Arg],
        unit: &Unit,
        mut visit: impl FnMut(u8, u128),
    ) -> Result<(), Misfit> {
        let slot = |index: u8| match args[usize::from(index)] {
            Arg::Value(value) => match (self.known)(value) {
                Known::Number(number) => Some(number),
                Known::Near { address, .. } => {
                    let distance = self.tables[form.operands[usize::from(index)].ty].distance;
                    distance.map(|_| address.wrapping_sub(self.site.origin))
                }
                Known::Elsewhere => None,
            },
            ref arg => arg.number(self.tables),
        };
        if !all_hold(form.valid, &slot) {
            return Err(Misfit { operand: None, number: None });
        }
        for index in form.in_syntax_order() {
            let (spec, arg) = (&form.operands[index], &args[index]);
            // Most operands are just the numbers of registers.
            if let (Arg::Register(reg), None, None) = (arg, self.layout, self.producer) {
                visit(index as u8, self.tables[*reg].encoding.into());
                continue;
            }
            let first_unplaced = self.unplaced.len();
            if let (Some(layout), Arg::Register(reg)) = (self.layout, arg) {
                layout.note(*reg, &mut self.demands);
            }
            let field = match arg {
                Arg::Register(reg) if spec.role != Role::Forwarded => {
                    self.tables[*reg].encoding.into()
                }
                Arg::Alternative(id, args) => self.alternative(&self.tables[*id], args, unit)?,
                _ => self.field(spec, arg, index as u8, unit)?.into(),
            };
            for (_, lowest) in &mut self.unplaced[first_unplaced..] {
                *lowest = form.bits.place(index as u8, *lowest);
            }
            visit(index as u8, field);
        }
        if !form.variants.is_empty() {
            let variant = form.variant(&|index| args[usize::from(index)].number(self.tables));
            visit(form.operands.len() as u8, variant);
        }
        Ok(())
    }

    fn field(
        &mut self,
        spec: &OperandSpec,
        arg: &Arg,
        index: u8,
        unit: &Unit,
    ) -> Result<u64, Misfit> {
        let (tables, ty) = (self.tables, &self.tables[spec.ty]);
        let misfit = |number| Misfit { operand: Some(spec.ty), number };
        let fitted = |number: i64| {
            ty.fit(number).and_then(|fit| ty.range()?.encode(fit)).ok_or(misfit(Some(number)))
        };
        let origin = self.origin(ty, unit);
        let towards = |address: i64, distance: Distance| {
            fitted(address.wrapping_sub(origin & -i64::from(distance.rounding)))
        };
        Ok(match (arg, ty.kind, ty.distance) {
            (Arg::Register(reg), ..) => {
                self.producer.map_or(tables[*reg].encoding.into(), u64::from)
            }
            (Arg::Registers(set), OperandKind::RegisterList(list), _) => {
                list.encode(tables, *set).ok_or(misfit(None))?
            }
            (Arg::Number(number), _, Some(distance)) => {
                towards(self.site.origin.wrapping_add(*number), distance)?
            }
            (Arg::Number(field), OperandKind::Symbol { .. }, _) => *field as u64,
            (Arg::Number(number), ..) => fitted(*number)?,
            (Arg::Value(value), kind, distance) => {
                let relocation = unit.relocation.map(|id| &tables[id]);
                // A symbol's relocation may do more than subtract, so it is used even nearby.
                let is_plain = |distance: Distance, is_final: bool| {
                    relocation.is_none_or(|relocation| {
                        is_final
                            && relocation.is_relative
                            && distance.rounding == 1
                            && !matches!(kind, OperandKind::Symbol { .. })
                    })
                };
                match ((self.known)(*value), kind, distance) {
                    (Known::Number(number), OperandKind::Immediate(_), _) => fitted(number)?,
                    (_, OperandKind::Immediate(_), _) => return Err(misfit(None)),
                    (Known::Number(number), _, None)
                        if let Some(own) = relocation.filter(|own| own.value == Expr::Slot(0))
                            && tables[own.range].fit(number).is_none() =>
                    {
                        return Err(Misfit { operand: Some(own.range), number: Some(number) });
                    }
                    (Known::Near { address, is_final }, _, Some(distance))
                        if is_plain(distance, is_final) =>
                    {
                        towards(address, distance)?
                    }
                    _ => self.relocate(*value, ty, index, unit).map(|()| 0).ok_or(misfit(None))?,
                }
            }
            (Arg::Registers(_) | Arg::Alternative(..), ..) => return Err(misfit(None)),
        })
    }

    /// What an operand of this type counts from, if it is a distance.
    fn origin(&self, ty: &OperandType, unit: &Unit) -> i64 {
        match (ty.distance, self.code) {
            (Some(Distance { from_end: true, .. }), Some(code)) => {
                self.site.address + (code.size(self.tables) - usize::from(code.excess)) as i64
            }
            _ => unit.origin,
        }
    }

    fn alternative(
        &mut self,
        own: &'static Alternative,
        args: &[Arg],
        outer: &Unit,
    ) -> Result<u128, Misfit> {
        let mut bits = own.form.bits.fixed;
        let mut unit = Unit {
            relocation: own.form.relocation.or(outer.relocation),
            prefix_relocation: own.prefix_relocation,
            encoding: None,
            ..*outer
        };
        if own.extension.width == 0 && own.prefix.width == 0 {
            if !args.is_empty() {
                let place = |index, field| bits |= own.form.bits.place(index, field);
                self.fields(&own.form, args, &unit, place)?;
            }
            return Ok(bits);
        }
        let (before, after) = (self.next_prefix, self.out.bytes.len());
        self.out.bytes.resize(after + own.extension.size(), 0);
        if own.extension.width > 0 {
            (unit.offset, unit.origin, unit.encoding) =
                (after, self.site.address + after as i64, Some(&own.extension));
        }
        let (mut prefix, mut extension) = (own.prefix.fixed, own.extension.fixed);
        self.fields(&own.form, args, &unit, |index, field| {
            bits |= own.form.bits.place(index, field);
            prefix |= own.prefix.place(index, field);
            extension |= own.extension.place(index, field);
        })?;
        self.next_prefix += own.prefix.size();
        self.store(before, own.prefix.size(), prefix);
        self.store(after, own.extension.size(), extension);
        Ok(bits)
    }

    fn relocate(&mut self, value: u32, ty: &OperandType, index: u8, unit: &Unit) -> Option<()> {
        let (main, origin) = (unit.relocation?, self.origin(ty, unit));
        let within =
            unit.encoding.map_or(0, |encoding| self.tables.place_within(encoding, index, main));
        let prefix = unit.prefix_relocation.map(|relocation| (relocation, self.next_prefix));
        for (relocation, offset) in prefix.into_iter().chain([(main, unit.offset + within)]) {
            let distance = ty.distance.filter(|_| self.tables[relocation].is_relative);
            self.out.fixups.push(Fixup {
                offset: offset as u32,
                relocation,
                value,
                adjust: distance.map_or(0, |own| {
                    let origin = origin + own.range.bias();
                    self.site.address + offset as i64 - origin + own_origin(self.tables, relocation)
                }),
                is_distance: distance.is_some_and(|own| own.rounding == 1),
            });
        }
        if self.layout.is_some() || unit.encoding.is_none() {
            self.unplaced.push((self.out.fixups.len() - 1, 1));
        }
        Some(())
    }
}

/// How far past its place a relocation counts from. Some ABIs put a branch's origin in the
/// relocation's arithmetic, and then it must stay out of the addend.
fn own_origin(tables: &Tables, id: RelocationId) -> i64 {
    const PLACE: i64 = 0x4000;
    const STEP: i64 = 0x10;
    let relocation = &tables[id];
    let value = |symbol: i64| {
        relocation.value.evaluate(&|slot| Some([symbol, PLACE, 0, 0, 0][usize::from(slot)]))
    };
    let bias = tables[relocation.range].range().map_or(0, |range| range.bias());
    match (value(PLACE), value(PLACE + STEP)) {
        (Some(here), Some(further)) if further.wrapping_sub(here) == STEP => bias - here,
        _ => 0,
    }
}

impl Misfit {
    pub fn explain(&self, tables: &Tables) -> String {
        let Some(operand) = self.operand else {
            return "these operands cannot be used together".to_owned();
        };
        let wanted = describe(tables, operand);
        match (self.number, tables[operand].kind) {
            (Some(number), _) => format!("{number} does not fit; the operand must be {wanted}"),
            (_, OperandKind::Immediate(_)) => {
                format!("the operand is not a known number; it must be {wanted}")
            }
            (_, OperandKind::Symbol { .. }) => {
                "the description has no relocation for a symbol here".to_owned()
            }
            _ => format!("the operand must be defined in this section, as {wanted}"),
        }
    }
}
