//! Bytes as instructions.
//!
//! The generated tree gives a few instructions, whose operands are then read back from their
//! fields. Where records share an encoding, one that explains a relocation wins, and then one
//! without a symbol.

use std::collections::VecDeque;

use smallvec::SmallVec;
use tdc_tables::*;

use super::{Arg, Code, Site, is_valid, suffix, tie};

/// Decodes a run of code. Instructions may depend on those before them.
pub struct Reader {
    tables: &'static Tables,
    features: u64,
    prefix_sizes: Vec<usize>,
    announced: VecDeque<Arg>,
    /// The first result of each instruction of the open packet.
    packet: Vec<Option<Reg>>,
    origin: i64,
    /// The words of the open packet that a suffix has marked.
    marks: u8,
}

/// A relocation, at an offset from the bytes that are decoded.
#[derive(Clone, Copy)]
pub struct Relocated {
    pub offset: usize,
    pub number: u32,
}

/// An `Arg::Value` in it is the index of a relocation.
pub struct Decoded {
    pub code: Code,
    pub size: usize,
    pub site: Site,
    pub starts_packet: bool,
    /// That of its packet, if it is the last there.
    pub suffix: Option<InstructionId>,
    /// It has a number where a symbol belongs.
    pub is_raw: bool,
    /// It has a field that the assembler would not write for its value.
    pub is_unusual: bool,
    /// The relocations that its operands stand for, each with what the encoder adds to its value.
    pub explained: Vec<(usize, i64)>,
}

/// Some bits of a field.
#[derive(Clone, Copy)]
struct Partial {
    bits: u128,
    mask: u128,
}

/// One reading, as far as it has got.
#[derive(Clone, Default)]
struct Progress {
    end: usize,
    prefix_used: usize,
    explained: Vec<(usize, i64)>,
    /// It has a number where a symbol belongs.
    is_raw: bool,
    /// It has a field that the assembler would not write for its value.
    is_unusual: bool,
    producer: u8,
}

/// The bytes that hold some operands.
#[derive(Clone, Copy)]
struct Unit {
    start: usize,
    size: usize,
    origin: i64,
    relocation: Option<RelocationId>,
    has_prefix: bool,
    /// In an instruction of chunks: a bit for each of its bytes that the operand reaches into.
    bytes: Option<u32>,
}

struct Attempt<'a> {
    reader: &'a Reader,
    bytes: &'a [u8],
    relocations: &'a [Relocated],
    site: Site,
    prefix: usize,
    by_distance: bool,
    /// The layout of the instruction that is being tried, and the sizes that its chunks have here.
    chunks: Option<(&'static Layout, ChunkSizes)>,
}

impl Reader {
    pub fn new(tables: &'static Tables, features: u64) -> Reader {
        let mut prefix_sizes: Vec<_> =
            tables.alternatives.iter().map(|one| one.prefix.size()).chain([0]).collect();
        prefix_sizes.sort_unstable();
        prefix_sizes.dedup();
        Reader {
            tables,
            features,
            prefix_sizes,
            announced: VecDeque::new(),
            packet: Vec::new(),
            origin: 0,
            marks: 0,
        }
    }

    /// The conditions that wait for the next instructions.
    pub fn announced(&self) -> &VecDeque<Arg> {
        &self.announced
    }

    /// Starts again at a packet, with these conditions waiting.
    pub fn resume(&mut self, announced: &VecDeque<Arg>) {
        self.announced.clone_from(announced);
        self.packet.clear();
    }

    /// The instruction at the start of `bytes`, if there is one.
    pub fn next(
        &mut self,
        bytes: &[u8],
        address: i64,
        relocations: &[Relocated],
    ) -> Option<Decoded> {
        self.next_except(bytes, address, relocations, &|_| false)
    }

    pub fn next_except(
        &mut self,
        bytes: &[u8],
        address: i64,
        relocations: &[Relocated],
        ignored: &dyn Fn(InstructionId) -> bool,
    ) -> Option<Decoded> {
        if self.packet.is_empty() {
            (self.origin, self.marks) = (address, 0);
        }
        let (tables, offset) = (self.tables, address.wrapping_sub(self.origin) as usize);
        let mut unmarked = SmallVec::<[u8; 16]>::new();
        let (marks, bytes) = match tables.packets {
            Some(rules) if !rules.suffixes.is_empty() => {
                unmarked.extend_from_slice(&bytes[..bytes.len().min(rules.max_bytes.into())]);
                (suffix::unmark(tables, &mut unmarked, offset), &unmarked[..])
            }
            _ => (0, bytes),
        };
        let site = Site { address, origin: self.origin, continues: false };
        let mut readings = self.prefix_sizes.iter().filter_map(|&prefix| {
            Attempt {
                reader: self,
                bytes,
                relocations,
                site,
                prefix,
                by_distance: false,
                chunks: None,
            }
            .instruction(ignored)
        });
        let is_whole = |own: &Decoded| {
            relocations.iter().filter(|other| other.offset < own.size).count()
                <= own.explained.len()
        };
        let mut found = readings.next().map(|first| match is_whole(&first) {
            true => first,
            false => readings.find(is_whole).unwrap_or(first),
        });
        drop(readings);
        if let Some(own) = &mut found {
            self.marks |= suffix::within(tables, marks, offset.saturating_add(own.size));
            if self.marks != 0 && !own.site.continues {
                let mut all = tables.suffixes().iter();
                own.suffix = all.find(|suffix| suffix.marks == self.marks).map(|suffix| suffix.id);
                found.take_if(|own| own.suffix.is_none());
            }
        }
        self.announced.pop_front();
        match &found {
            Some(Decoded { code, site, .. }) if site.continues => self.packet.push(
                if let Some(&Arg::Register(first)) =
                    code.args[..self.tables[code.id].form.results()].first()
                {
                    Some(first)
                } else {
                    None
                },
            ),
            _ => self.packet.clear(),
        }
        self.announced.extend(found.iter().flat_map(|decoded| decoded.code.announced(self.tables)));
        found
    }
}

impl Attempt<'_> {
    fn instruction(&mut self, ignored: &dyn Fn(InstructionId) -> bool) -> Option<Decoded> {
        let tables = self.reader.tables;
        let own = self.bytes.get(self.prefix..)?;
        let mut best: Option<(Code, Progress, bool)> = None;
        for &id in self.candidates(own).iter().filter(|&&id| !ignored(id)) {
            let info = &tables[id];
            let form = &info.form;
            let may_be_here = info.predicate.is_some() || self.reader.announced.is_empty();
            if !may_be_here || !form.requires.holds(self.reader.features) {
                continue;
            }
            let Some((word, size)) = self.word(info, own) else { continue };
            let (bits, continues) = as_last(tables, word.bits);
            let mut progress = Progress { end: self.prefix + size, ..Progress::default() };
            let unit = Unit {
                start: self.prefix,
                size,
                origin: self.site.origin,
                relocation: form.relocation,
                has_prefix: false,
                bytes: None,
            };
            self.by_distance = info.forwards_by_distance;
            let parts = [(&form.bits, Partial { bits, ..word })];
            if let Some(args) = self.operands(form, &parts, unit, &mut progress)
                && progress.prefix_used == self.prefix
                && best.as_ref().is_none_or(|best| progress.score() > best.1.score())
            {
                let is_perfect = self.is_perfect(&progress);
                let mut code = Code { producer: progress.producer, ..Code::new(id, args) };
                if info.layout.is_some() {
                    code.excess = size.saturating_sub(code.own_size(tables)) as u8;
                    progress.is_unusual |= code.excess > 0;
                }
                best = Some((code, progress, continues));
                if is_perfect {
                    break;
                }
            }
        }
        best.map(|(code, progress, continues)| Decoded {
            code,
            size: progress.end,
            site: Site { continues, ..self.site },
            starts_packet: self.reader.packet.is_empty(),
            suffix: None,
            is_raw: progress.is_raw,
            is_unusual: progress.is_unusual,
            explained: progress.explained,
        })
    }

    /// The bits that `bytes` give an instruction, and how many of them it takes.
    fn word(&mut self, info: &Instruction, bytes: &[u8]) -> Option<(Partial, usize)> {
        let (tables, encoding) = (self.reader.tables, &info.form.bits);
        self.chunks = None;
        let Some(layout) = info.layout.map(|id| &tables.layouts[id.index()]) else {
            let bits = tables.read(bytes.get(..encoding.size())?);
            return Some((Partial { bits, mask: u128::MAX }, encoding.size()));
        };
        let (mut word, mut sizes, mut at) = (Partial { bits: 0, mask: 0 }, [0; MAX_CHUNKS], 0);
        for (chunk, size) in layout.chunks.iter().zip(&mut sizes) {
            let next = |size: u8| Some(tables.read(bytes.get(at..at + usize::from(size))?));
            let value;
            (*size, value) = match &chunk.presence {
                Presence::Always => (chunk.bytes, next(chunk.bytes)?),
                Presence::Variable(count) => match layout.written(chunk, count, word.bits) {
                    0 => continue,
                    size => (size, signed(next(size)?, 8 * u32::from(size)) as u128),
                },
                &Presence::Optional { usual, .. } => {
                    let [mask, fixed] =
                        [encoding.fixed_mask(), encoding.fixed].map(|own| chunk.of(own));
                    let own = next(chunk.bytes).filter(|own| own & mask == fixed);
                    own.map_or((0, usual.into()), |own| (chunk.bytes, own))
                }
            };
            word.bits |= value << chunk.lowest & chunk.mask();
            word.mask |= chunk.mask();
            at += usize::from(*size);
        }
        self.chunks = Some((layout, sizes));
        Some((word, at))
    }

    /// A bit for each byte of the chunks that have some of these `bits` of the word.
    fn bytes_of(&self, bits: u128) -> Option<u32> {
        let ((layout, sizes), mut at, mut bytes) = (self.chunks?, 0, 0);
        for (chunk, size) in layout.chunks.iter().zip(sizes) {
            if chunk.mask() & bits != 0 {
                bytes |= ((1 << size) - 1) << at;
            }
            at += size;
        }
        Some(bytes)
    }

    /// Whether the chunks that are there allow this register.
    fn allows(&self, reg: Reg) -> bool {
        self.chunks.is_none_or(|(layout, sizes)| {
            let mut demands = Demands::default();
            layout.note(reg, &mut demands);
            demands.are_met(&sizes)
        })
    }

    fn candidates(&self, bytes: &[u8]) -> &'static [InstructionId] {
        let tables = self.reader.tables;
        let mut first = [0; DECODED_BYTES];
        first.iter_mut().zip(bytes).for_each(|(place, byte)| *place = *byte);
        let ended = tables.bytes(as_last(tables, tables.read(&first)).0, DECODED_BYTES);
        let key = ended.zip(0..).fold(0, |key, (byte, at)| key | u32::from(byte) << (8 * at));
        let mut node = 0;
        loop {
            match tables.decoder[node as usize] {
                Decoder::Test { bit, clear, set } => {
                    node = if key >> bit & 1 == 0 { clear } else { set }
                }
                Decoder::Try(ids) => return ids,
            }
        }
    }

    fn is_perfect(&self, progress: &Progress) -> bool {
        !progress.is_raw
            && !progress.is_unusual
            && progress.prefix_used == self.prefix
            && progress.explained.len() == self.relocations.len()
    }

    fn operands(
        &self,
        form: &Form,
        parts: &[(&Encoding, Partial)],
        unit: Unit,
        progress: &mut Progress,
    ) -> Option<Vec<Arg>> {
        let tables = self.reader.tables;
        let agrees = |(encoding, own): &(&Encoding, Partial)| {
            (encoding.fixed ^ own.bits) & own.mask & encoding.fixed_mask() == 0
                && (encoding.fill(|index| encoding.extract(index, own.bits)) ^ own.bits) & own.mask
                    == 0
        };
        parts.iter().all(agrees).then_some(())?;
        let mut args = vec![Arg::Number(0); form.operands.len()];
        let mut unstated = None;
        for index in form.in_syntax_order().filter(|&index| !form.operands[index].follows) {
            let gather = |part: fn(&Partial) -> u128| {
                parts.iter().fold(0, |field, (encoding, own)| {
                    field | encoding.extract(index as u8, part(own))
                })
            };
            let spec = &form.operands[index];
            let field = Partial { bits: gather(|own| own.bits), mask: gather(|own| own.mask) };
            let bytes = unit.bytes.or_else(|| self.bytes_of(form.bits.place(index as u8, !0)));
            args[index] = self.operand(spec, field, Unit { bytes, ..unit }, progress)?;
            if let (OperandKind::Register(class), 0) = (tables[spec.ty].kind, field.mask) {
                unstated = Some((index, class));
            }
        }
        let suits = |args: &mut [Arg]| tie(tables, form, args) && is_valid(tables, form, args);
        let found = match unstated {
            // A register without bits of its own follows from the others.
            Some((index, class)) => tables[class].members.iter().any(|&reg| {
                args[index] = Arg::Register(reg);
                suits(&mut args)
            }),
            None => suits(&mut args),
        };
        let variant = parts[0].0.extract(form.operands.len() as u8, parts[0].1.bits);
        let slot = |index: u8| args[usize::from(index)].number(tables);
        let applies = |own: &(u8, Expr)| variant == own.0.into() && all_hold(&[own.1], &slot);
        let has_variant = form.variants.is_empty() || form.variants.iter().any(applies);
        (found && has_variant).then_some(args)
    }

    fn operand(
        &self,
        spec: &OperandSpec,
        field: Partial,
        unit: Unit,
        progress: &mut Progress,
    ) -> Option<Arg> {
        let (tables, ty) = (self.reader.tables, &self.reader.tables[spec.ty]);
        let has = |bits: u64| u128::from(bits) & field.mask == field.bits;
        let number = |range: Immediate| {
            // A value may have several fields, such as a zero with either sign.
            let is_another = |number| match range {
                Immediate::Linear { bits, bias, .. } => number == bias && field.bits >> bits == 0,
                Immediate::Table { .. } => true,
            };
            range
                .decode(field.bits as u64)
                .filter(|&number| range.encode(number).is_some_and(has) || is_another(number))
        };
        Some(match ty.kind {
            OperandKind::Register(_) if self.by_distance && spec.role == Role::Forwarded => {
                let packet = &self.reader.packet;
                progress.producer = field.bits as u8;
                Arg::Register((*packet.get(packet.len().checked_sub(field.bits as usize)?)?)?)
            }
            OperandKind::Register(class) => Arg::Register(
                *tables[class]
                    .members
                    .iter()
                    .find(|&&reg| has(tables[reg].encoding.into()) && self.allows(reg))?,
            ),
            OperandKind::RegisterList(list) => {
                let set = list.decode(field.bits as u64)?;
                list.encode(tables, set).is_some_and(has).then_some(Arg::Registers(set))?
            }
            OperandKind::Immediate(range) => {
                let value = number(range)?;
                progress.is_unusual |= !range.encode(value).is_some_and(has);
                Arg::Number(value)
            }
            OperandKind::Choice { purpose: Purpose::Predicate { always }, .. }
                if field.mask == 0 =>
            {
                self.reader
                    .announced
                    .front()
                    .cloned()
                    .or(always.map(|id| Arg::Alternative(id, Vec::new())))?
            }
            OperandKind::Choice { alternatives, .. } if ty.distance.is_none() => {
                self.choice(alternatives, field, unit, progress)?
            }
            _ if let Some(index) = self.explain(ty, unit, progress) => Arg::Value(index as u32),
            _ => match ty.distance {
                Some(Distance { range, rounding, .. }) => {
                    let is_absolute = unit.relocation.is_some_and(|id| !tables[id].is_relative);
                    progress.is_raw |= is_absolute
                        || unit
                            .relocation
                            .is_some_and(|id| tables[id].uses_got || tables[id].is_thread_local);
                    let from =
                        if is_absolute { 0 } else { self.origin(ty, unit) & -i64::from(rounding) };
                    Arg::Number(number(range)?.wrapping_add(from).wrapping_sub(self.site.origin))
                }
                None => {
                    progress.is_raw = true;
                    Arg::Number(field.bits as i64)
                }
            },
        })
    }

    /// What an operand of this type counts from, if it is a distance.
    fn origin(&self, ty: &OperandType, unit: Unit) -> i64 {
        let from_end = ty.distance.is_some_and(|own| own.from_end);
        if from_end { self.site.address + (unit.start + unit.size) as i64 } else { unit.origin }
    }

    /// The relocation that fills in this operand.
    fn explain(&self, ty: &OperandType, unit: Unit, progress: &mut Progress) -> Option<usize> {
        let wanted = &self.reader.tables[unit.relocation?];
        let index = self.relocations.iter().position(|found| {
            found.number == wanted.number
                && (unit.start..unit.start + unit.size).contains(&found.offset)
                && unit.bytes.is_none_or(|bytes| bytes >> (found.offset - unit.start) & 1 == 1)
        })?;
        let place = self.site.address + self.relocations[index].offset as i64;
        let distance = ty.distance.filter(|_| wanted.is_relative);
        progress.explained.push((
            index,
            distance.map_or(0, |own| place - self.origin(ty, unit) - own.range.bias()),
        ));
        let in_prefix = (0..index)
            .filter(|&other| unit.has_prefix && self.relocations[other].offset < self.prefix);
        progress.explained.extend(in_prefix.map(|other| (other, 0)));
        Some(index)
    }

    fn choice(
        &self,
        alternatives: &[AlternativeId],
        field: Partial,
        outer: Unit,
        progress: &mut Progress,
    ) -> Option<Arg> {
        let (tables, mut best) = (self.reader.tables, None::<(Arg, Progress)>);
        for &id in alternatives {
            let own = &tables[id];
            if (own.form.bits.fixed ^ field.bits) & field.mask & own.form.bits.fixed_mask() != 0
                || !own.form.requires.holds(self.reader.features)
            {
                continue;
            }
            let mut next = progress.clone();
            let whole = |bytes: &[u8]| Partial { bits: tables.read(bytes), mask: u128::MAX };
            let prefix = self.bytes[..self.prefix]
                .get(next.prefix_used..next.prefix_used + own.prefix.size());
            let Some((prefix, extension)) =
                prefix.zip(self.bytes.get(next.end..next.end + own.extension.size()))
            else {
                continue;
            };
            let mut unit = Unit {
                relocation: own.form.relocation.or(outer.relocation),
                has_prefix: !prefix.is_empty(),
                ..outer
            };
            if !extension.is_empty() {
                (unit.start, unit.size, unit.origin) =
                    (next.end, extension.len(), self.site.address + next.end as i64);
            }
            (next.end, next.prefix_used) =
                (next.end + extension.len(), next.prefix_used + prefix.len());
            let parts = [
                (&own.form.bits, field),
                (&own.extension, whole(extension)),
                (&own.prefix, whole(prefix)),
            ];
            if let Some(args) = self.operands(&own.form, &parts, unit, &mut next)
                && best.as_ref().is_none_or(|best| next.score() > best.1.score())
            {
                let is_perfect = self.is_perfect(&next);
                best = Some((Arg::Alternative(id, args), next));
                if is_perfect {
                    break;
                }
            }
        }
        best.map(|(arg, next)| {
            *progress = next;
            arg
        })
    }
}

impl Progress {
    fn score(&self) -> (usize, usize, bool, bool) {
        (self.prefix_used, self.explained.len(), !self.is_raw, !self.is_unusual)
    }
}

/// An instruction's bits as they would be at the end of a packet, and whether they were not.
fn as_last(tables: &Tables, bits: u128) -> (u128, bool) {
    match tables
        .packets
        .map(|packets| (u128::from(packets.end_mask), u128::from(packets.continued)))
    {
        Some((mask, continued)) if mask != 0 && bits & mask == continued => {
            (bits & !mask | tables.instructions[0].form.bits.fixed & mask, true)
        }
        _ => (bits, false),
    }
}
