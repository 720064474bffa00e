//! Examples of every instruction with every alternative, for comparing the tables with other tools.
//!
//! The first two rounds take the least and the greatest operands, and later ones seeded random
//! ones.

use tdc_backend::{Options, Target};
use tdc_ir::Error;
use tdc_mc::assembler::Assembler;
use tdc_mc::code::forwarded;
use tdc_mc::code::*;
use tdc_tables::*;

use crate::noise::Noise;

/// How often operands are drawn before a form's conditions are taken to rule them out.
const TRIES: usize = 200;
/// What a sample calls its symbol.
pub(crate) const SYMBOL: &str = "elsewhere";

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sample {
    /// The record's name.
    pub name: &'static str,
    /// `file:line` of the record.
    pub origin: &'static str,
    /// Lines of assembly: the instruction, and any that it needs around it.
    pub text: String,
    /// What the records make of them at an aligned address. A symbol is `elsewhere`, and leaves
    /// zeros.
    pub bytes: Vec<u8>,
    pub has_symbol: bool,
    /// Whether the bytes decode to the same instructions, or to others with the same encoding.
    pub decodes: bool,
}

/// Draws operands.
pub struct Sampler {
    tables: &'static Tables,
    features: u64,
    pub(crate) noise: Noise,
    /// For an operand, each of its variants as an alternative and one of that one's own.
    choices: rustc_hash::FxHashMap<OperandId, Vec<(AlternativeId, usize)>>,
    pub(crate) round: usize,
    /// Units of the registers that the instruction has already. Some forbid repeating one.
    pub(crate) used: Vec<u16>,
    /// Units that no example has, if it can do without.
    pub(crate) avoided: Vec<u16>,
    /// An immediate is a few steps from 0, if it can be.
    pub(crate) has_small_numbers: bool,
    /// Each operand takes any of its alternatives, and not that of the variant.
    pub(crate) mixes_variants: bool,
    /// An instruction that may have a condition is given none.
    pub is_unconditional: bool,
    /// Names of alternatives. An operand that has some of them takes no others.
    pub(crate) preferred: &'static [&'static str],
}

/// Examples for the processor that `options` name.
pub fn samples(target: &Target, options: &Options, rounds: usize) -> Result<Vec<Sample>, Error> {
    let tables = target.tables();
    let triple = options.triple.as_deref().unwrap_or_default();
    let (_, features) = tables.choose(options.request(tables, triple)).map_err(Error::new)?;
    let (mut sampler, mut all) = (Sampler::new(tables, features), Vec::new());
    let mut assembler = Assembler::with_features(tables, features);
    for id in sampler.instructions() {
        let (form, before) = (&tables[id].form, all.len());
        for (round, variant) in (0..rounds)
            .flat_map(|round| (0..variants(tables, form)).map(move |variant| (round, variant)))
        {
            let Some(codes) = sampler.example(id, variant, round) else { continue };
            let is_announced = !tables[codes[0].id].announces.is_empty() && codes[0].id != id;
            match sample(&mut assembler, tables, features, form, &codes) {
                // It has moved, so a distance from a rounded address may no longer fit.
                Err(_) if is_announced => {}
                other => all.push(other?),
            }
        }
        if all.len() == before {
            return Err(Error::new(format!("no operands were found that `{}` accepts", form.name)));
        }
    }
    Ok(all)
}

/// Writes an example's distances, and `symbol` for each of its values.
pub(crate) fn print_place(tables: &Tables, symbol: &str) -> impl Fn(&mut String, &Arg) {
    move |out, arg| match arg {
        Arg::Number(distance) => print_distance(out, tables, *distance),
        _ => out.push_str(symbol),
    }
}

/// An example on one line, for a message.
pub fn example_text(tables: &Tables, code: &Code) -> String {
    let mut text = String::new();
    print(&mut text, tables, &tables[code.id].form, &code.args, &print_place(tables, "symbol"));
    text.replace('\t', " ")
}

/// How many examples it takes to show each alternative of each operand.
pub(crate) fn variants(tables: &Tables, form: &Form) -> usize {
    let of = |spec: &OperandSpec| match tables[spec.ty].kind {
        OperandKind::Choice { alternatives, .. } if tables[spec.ty].distance.is_none() => {
            alternatives.iter().map(|&id| variants(tables, &tables[id].form)).sum()
        }
        _ => 1,
    };
    form.operands.iter().map(of).fold(1, usize::max)
}

pub(crate) fn sample(
    assembler: &mut Assembler,
    tables: &'static Tables,
    features: u64,
    &Form { name, origin, .. }: &Form,
    codes: &[Code],
) -> Result<Sample, Error> {
    let (mut text, mut bytes, mut relocations) = (String::new(), Vec::new(), Vec::new());
    let place = print_place(tables, SYMBOL);
    let packets: Vec<_> =
        if tables.packets.is_some() { vec![codes] } else { codes.chunks(1).collect() };
    let encoded = |code: &Code, site| {
        encode(tables, code, site, &|_| Known::Elsewhere)
            .map_err(|misfit| Error::new(format!("`{name}`: {}", misfit.explain(tables))))
    };
    for packet in packets {
        let (origin, start) = (bytes.len() as i64, text.len());
        print_packet(&mut text, tables, packet, &place);
        with_size_suffix(assembler, tables, &mut text, start, packet[0].size(tables));
        for (index, code) in packet.iter().enumerate() {
            let own = encoded(
                code,
                Site { address: bytes.len() as i64, origin, continues: index + 1 < packet.len() },
            )?;
            let relocated = |fixup: &Fixup| Relocated {
                offset: fixup.offset as usize,
                number: tables[fixup.relocation].number,
            };
            relocations.push((bytes.len(), own.fixups.iter().map(relocated).collect::<Vec<_>>()));
            bytes.extend(own.bytes);
        }
    }
    let mut reader = Reader::new(tables, features);
    let decodes = codes.iter().zip(&relocations).all(|(code, (at, relocations))| {
        reader.next(&bytes[*at..], *at as i64, relocations).is_some_and(|found| {
            let again = encoded(&found.code, found.site);
            found.size == code.size(tables)
                && found.explained.len() == relocations.len()
                && again.is_ok_and(|again| *again.bytes == bytes[*at..*at + found.size])
        })
    });
    Ok(Sample {
        name,
        origin,
        text,
        bytes,
        has_symbol: codes.iter().any(Code::has_values),
        decodes,
    })
}

/// Asks for the instruction's own size, so that an assembler does not choose another.
fn with_size_suffix(
    assembler: &mut Assembler,
    tables: &Tables,
    text: &mut String,
    start: usize,
    size: usize,
) {
    let suffixes = tables.assembly.size_suffixes;
    let mnemonic = text[start..].split_whitespace().next().unwrap_or_default();
    let has_shorter = !suffixes.is_empty() && assembler.reads_shorter(text[start..].trim(), size);
    let suffix = suffixes.iter().find(|suffix| usize::from(suffix.1) == size);
    if let Some(suffix) = suffix.filter(|_| has_shorter && !mnemonic.contains('.')) {
        text.insert_str(start + 1 + mnemonic.len(), suffix.0);
    }
}

impl Sampler {
    pub fn new(tables: &'static Tables, features: u64) -> Sampler {
        Sampler {
            tables,
            features,
            noise: Noise(1),
            choices: Default::default(),
            round: 0,
            used: Vec::new(),
            avoided: Vec::new(),
            has_small_numbers: false,
            mixes_variants: false,
            is_unconditional: false,
            preferred: &[],
        }
    }

    pub fn instructions(&self) -> impl Iterator<Item = InstructionId> + use<> {
        let (tables, features) = (self.tables, self.features);
        (0..tables.instructions.len() as u16).map(InstructionId).filter(move |&id| {
            tables[id].form.requires.holds(features)
                && !tables[id].is_assembler_only
                && !tables[id].is_pseudo
        })
    }

    /// The instruction with whatever it needs around it.
    pub fn example(
        &mut self,
        id: InstructionId,
        variant: usize,
        round: usize,
    ) -> Option<Vec<Code>> {
        (0..TRIES).find_map(|tried| {
            self.round = if tried > TRIES / 10 { round.max(2) } else { round };
            self.used.clone_from(&self.avoided);
            let args = self.args(&self.tables[id].form, variant)?;
            let code = Code::new(id, args);
            // One register may need a chunk that another rules out.
            if self.tables[id].layout.is_some() {
                encode(self.tables, &code, Site::default(), &|_| Known::Elsewhere).ok()?;
            }
            self.in_context(code)
        })
    }

    /// An index below `count`.
    pub(crate) fn pick(&mut self, count: usize) -> usize {
        match self.round {
            0 => 0,
            1 => count - 1,
            _ => (self.noise.draw() >> 16) as usize % count,
        }
    }

    pub(crate) fn args(&mut self, form: &Form, variant: usize) -> Option<Vec<Arg>> {
        let mut args = vec![Arg::Number(0); form.operands.len()];
        for index in form.in_syntax_order() {
            let spec = &form.operands[index];
            args[index] = match (
                self.tables[spec.ty].kind.class(),
                index.checked_sub(1).map(|own| &args[own]),
            ) {
                (Some(class), Some(&Arg::Register(before))) if spec.follows => {
                    let next = self.tables.member_after(class, before);
                    self.free(class).contains(&next).then_some(())?;
                    self.used.extend(self.tables[next].units);
                    Arg::Register(next)
                }
                _ => self.arg(spec.ty, variant)?,
            };
        }
        (tie(self.tables, form, &mut args) && is_valid(self.tables, form, &args)).then_some(args)
    }

    pub(crate) fn arg(&mut self, id: OperandId, variant: usize) -> Option<Arg> {
        let (tables, ty) = (self.tables, &self.tables[id]);
        Some(match (ty.kind, ty.range()) {
            (OperandKind::Register(class), _) => {
                let free = self.free(class);
                let reg =
                    *free.get(self.pick(free.len().max(1))).unwrap_or(&tables[class].members[0]);
                self.used.extend(tables[reg].units);
                Arg::Register(reg)
            }
            (OperandKind::RegisterList(list), _) => {
                let free = self.free(list.class);
                let noise = self.noise.draw();
                let first = (self.noise.draw() >> 8) as usize % free.len().max(1);
                let chosen = free.iter().enumerate().filter(|&(at, _)| match self.round {
                    0 => at < list.minimum.max(2).into(),
                    _ if list.is_range => (first..=first + (noise >> 8) as usize % 8).contains(&at),
                    _ => self.round == 1 || noise >> at & 1 == 1,
                });
                let chosen: Vec<Reg> = chosen.map(|(_, &reg)| reg).collect();
                self.used.extend(chosen.iter().flat_map(|&reg| tables[reg].units));
                let set = chosen.iter().fold(0, |set, &reg| set | 1 << tables[reg].encoding);
                list.encode(tables, set).map(|_| Arg::Registers(set))?
            }
            (OperandKind::Symbol { .. }, _) => Arg::Value(0),
            (OperandKind::Immediate(range), _) if let Some(number) = self.small(range) => {
                Arg::Number(number)
            }
            (_, Some(Immediate::Table { entries, .. })) => {
                Arg::Number(entries[self.pick(entries.len())].0)
            }
            (_, Some(range)) => {
                let ((least, greatest), noise) = (range.bounds(), self.noise.draw());
                let number = [Some(least), Some(greatest)]
                    .get(self.round)
                    .copied()
                    .unwrap_or(range.decode(noise))?;
                Arg::Number(number)
            }
            (OperandKind::Choice { purpose: Purpose::Predicate { always: Some(id) }, .. }, _)
                if self.is_unconditional =>
            {
                Arg::Alternative(id, Vec::new())
            }
            (OperandKind::Choice { alternatives, .. }, _) => {
                let features = self.features;
                let is_preferred =
                    |id: &AlternativeId| self.preferred.contains(&tables[*id].form.name);
                let all = self.choices.entry(id).or_insert_with(|| {
                    let is_free = !alternatives.iter().any(is_preferred);
                    let allowed = alternatives.iter().filter(|&id| {
                        tables[*id].form.requires.holds(features) && (is_free || is_preferred(id))
                    });
                    let each = |&id: &AlternativeId| {
                        (0..variants(tables, &tables[id].form)).map(move |inner| (id, inner))
                    };
                    allowed.flat_map(each).collect()
                });
                let variant =
                    if self.mixes_variants { self.noise.draw() as usize } else { variant };
                let (id, inner) = all[variant.checked_rem(all.len())?];
                Arg::Alternative(id, self.args(&tables[id].form, inner)?)
            }
            _ => return None,
        })
    }

    fn small(&mut self, range: Immediate) -> Option<i64> {
        let shift = if let Immediate::Linear { shift, .. } = range { shift } else { 0 };
        let is_wanted = self.has_small_numbers && self.noise.below(4) > 0;
        is_wanted
            .then(|| (self.noise.below(12) as i64 - 3) << shift)
            .filter(|&number| range.fits(number))
    }

    /// The members that are neither reserved nor taken, in the order of their encodings.
    pub(crate) fn free(&self, class: ClassId) -> Vec<Reg> {
        let tables = self.tables;
        let is_free = |reg: &Reg| {
            !tables[*reg].reserved
                && tables[*reg].requires.holds(self.features)
                && tables[*reg].units.iter().all(|unit| !self.used.contains(unit))
        };
        let mut free: Vec<Reg> = tables[class].members.iter().copied().filter(is_free).collect();
        free.sort_by_key(|&reg| tables[reg].encoding);
        free
    }

    /// Its parts must be able to share a packet, with a third instruction if one forwards from that.
    fn fusion_in_context(&mut self, code: Code) -> Option<Vec<Code>> {
        let tables = self.tables;
        let parts = unfused(tables, std::slice::from_ref(&code)).into_owned();
        let is_packet = |others: &[Code]| {
            arrange(tables, &Vec::from_iter(others.iter().chain(&parts)), &[]).is_ok()
        };
        let [first, second] = [0, 1].map(|index| tables[parts[index].id].form.defs);
        let mut codes = Vec::new();
        if first.iter().any(|reg| second.contains(reg)) {
            return None;
        } else if !is_packet(&codes) {
            let waiting = parts.iter().find(|part| is_forwarding(tables, part))?;
            codes = self.in_context(waiting.clone())?;
            codes.retain(|other| other.id != waiting.id);
        }
        is_packet(&codes).then(|| codes.into_iter().chain([code]).collect())
    }

    /// `code`, with what announces it, what it announces, or what writes its forwarded operand.
    pub(crate) fn in_context(&mut self, code: Code) -> Option<Vec<Code>> {
        let tables = self.tables;
        let plain = self
            .instructions()
            .filter(|&id| tables[id].kind == Kind::Plain && !tables[id].side_effects);
        if tables.fusion(code.id).is_some() {
            return self.fusion_in_context(code);
        } else if let Some(reg) = forwarded(tables, tables[code.id].form.operands, &code.args) {
            return plain
                .filter(|&id| tables[id].predicate.is_none() && !tables[id].is_late)
                .find_map(|id| {
                    let form = &tables[id].form;
                    let first = form.operands[..form.results()].first()?;
                    tables[tables[first.ty].kind.class()?].members.contains(&reg).then_some(())?;
                    let mut producer = Code::new(id, self.args(form, 0)?);
                    producer.args[0] = Arg::Register(reg);
                    let pair = [&producer, &code];
                    let placed = |own: &Placed| Code {
                        producer: own.producer,
                        ..pair[own.members[0]].clone()
                    };
                    Some(arrange(tables, &pair, &[]).ok()?.iter().map(placed).collect())
                });
        }
        let announcer = self.instructions().find(|&id| tables[id].announces.len() == 1);
        if let Some((announcer, condition)) = announcer.zip(code.condition(tables)) {
            return Some(vec![Code::new(announcer, vec![condition.clone()]), code]);
        } else if code.condition(tables).is_some() && tables.needs_announcing(self.features) {
            return None;
        }
        let filler = plain.into_iter().find(|&id| tables[id].predicate.is_some());
        let mut codes = vec![code];
        for condition in codes[0].announced(tables) {
            let (id, mut args) = (filler?, self.args(&tables[filler?].form, 0)?);
            args[usize::from(tables[id].predicate?)] = condition;
            codes.push(Code::new(id, args));
        }
        Some(codes)
    }
}
