//! The opcode map: which instructions have each value of the bits that tell most of them apart.
//!
//! A crowded cell gets a map of its own, by further bits. How much of a cell is free is found by
//! decoding seeded random bytes, since operands and conditions make it hard to count.

use askama::Template;
use indexmap::IndexMap;
use tdc_check::noise::Noise;
use tdc_mc::code::Reader;
use tdc_tables::*;

use super::{Frame, Link, Manual, SECTIONS};

/// How many bits one map goes by.
const MAP_BITS: usize = 8;
/// A cell with more mnemonics than this gets a map, unless it is in such a map itself.
const CROWDED: usize = 24;
const TRIALS: u32 = 64;
/// Enough for any instruction with its extensions.
const TRIED_BYTES: usize = 32;

/// Some of the first bits in memory. Bit N is bit `N % 8` of byte `N / 8`.
#[derive(Clone, Copy, Default)]
struct Fixed {
    mask: u128,
    bits: u128,
}

struct Map {
    anchor: String,
    title: String,
    /// Which bits the rows and the columns are.
    legend: String,
    columns: Vec<String>,
    rows: Vec<(String, Vec<Cell>)>,
}

struct Cell {
    /// One for each mnemonic.
    links: Vec<Link>,
    /// The percentage of its encodings that are no instruction.
    free: u32,
    /// The anchor of its own map, if it has one.
    inner: String,
}

#[derive(Template)]
#[template(path = "opcodes.html")]
struct OpcodesPage<'a> {
    frame: &'a Frame,
    title: &'a str,
    maps: Vec<Map>,
}

/// What is mapped for one instruction set.
struct Mapper<'a> {
    manual: &'a Manual,
    reader: Reader,
    /// The bytes of the shortest instruction.
    unit: usize,
    noise: Noise,
    maps: &'a mut Vec<Map>,
}

type Members = Vec<(InstructionId, Fixed)>;

impl Manual {
    pub(super) fn opcodes(&mut self) {
        let (tables, mut maps) = (self.tables, Vec::new());
        let (of_modes, mut seen) = (tables.features_of_modes(), Vec::new());
        let modes = tables.elf.modes.iter().map(|mode| mode.requires);
        for requires in modes.chain(tables.elf.modes.is_empty().then(Requires::default)) {
            let requests = tables.features.iter().filter(|own| own.is_request);
            let most = requests.fold(!of_modes, |bits, own| bits & !own.bits);
            let features = most & !requires.none | requires.all;
            let mut members = Members::new();
            for (own, id) in tables.instructions.iter().zip((0..).map(InstructionId)) {
                let Requires { all, none } = own.form.requires;
                let is_here = all & requires.none == 0 && none & requires.all == 0;
                if is_here && !own.is_pseudo && !own.is_assembler_only {
                    members.push((id, fixed_bits(tables, own)));
                }
            }
            let ids = Vec::from_iter(members.iter().map(|own| own.0));
            let sizes = ids.iter().map(|&id| usize::from(tables[id].least_size));
            if let Some(unit) =
                sizes.filter(|&size| size > 0).min().filter(|_| !seen.contains(&ids))
            {
                let title = match self.requirement(requires) {
                    words if words.is_empty() => "All instructions".to_owned(),
                    words => format!("With {words}"),
                };
                let reader = Reader::new(tables, features);
                let mut mapper =
                    Mapper { manual: self, reader, unit, noise: Noise(1), maps: &mut maps };
                mapper.map(title, &members, Fixed::default());
            }
            seen.push(ids);
        }
        let (title, name) = SECTIONS[3];
        self.add(name, OpcodesPage { frame: &self.frame, title, maps }.to_string());
    }
}

/// A chunk that operands may add is passed over, as if they did not.
fn fixed_bits(tables: &Tables, instruction: &Instruction) -> Fixed {
    let (encoding, mut bytes) = (&instruction.form.bits, Vec::new());
    let mask = encoding.fixed_mask();
    match instruction.layout {
        None => {
            let [masks, bits] =
                [mask, encoding.fixed].map(|own| tables.bytes(own, encoding.size()));
            bytes.extend(masks.zip(bits));
        }
        Some(layout) => {
            for chunk in tables[layout].chunks {
                match chunk.presence {
                    Presence::Variable(_) => break,
                    Presence::Optional { .. } => {}
                    Presence::Always => {
                        let of = |own| tables.bytes(chunk.of(own), chunk.bytes.into());
                        bytes.extend(of(mask).zip(of(encoding.fixed)));
                    }
                }
            }
        }
    }
    bytes.iter().rfold(Fixed::default(), |all, &(mask, bits)| Fixed {
        mask: all.mask << 8 | u128::from(mask),
        bits: all.bits << 8 | u128::from(bits & mask),
    })
}

/// The first word of the syntax, or the record's name if the syntax is an assignment.
fn mnemonic(form: &Form) -> String {
    let text = super::forms::syntax(form);
    let first = text.split(' ').next().unwrap_or_default();
    let is_word = first.starts_with(char::is_alphabetic) && !first.contains(['(', '=']);
    if is_word { first.to_owned() } else { form.name.to_owned() }
}

impl Mapper<'_> {
    /// The unit that a bit is in, and its number there.
    fn number(&self, bit: u32) -> (usize, usize) {
        let (byte, bit) = (bit as usize / 8, bit as usize % 8);
        let within = byte % self.unit;
        let place = if self.manual.tables.big_endian { self.unit - 1 - within } else { within };
        (byte / self.unit, 8 * place + bit)
    }

    fn names(&self, bits: &[u32]) -> String {
        let numbers = Vec::from_iter(bits.iter().map(|&bit| self.number(bit)));
        let mut names = Vec::new();
        for run in numbers.chunk_by(|a, b| *a == (b.0, b.1 + 1)) {
            let ((unit, high), low) = (run[0], run[run.len() - 1].1);
            let range = if high == low { high.to_string() } else { format!("{high}:{low}") };
            let noun = if self.unit == 1 { "byte" } else { "word" };
            names.push(if unit == 0 { range } else { format!("{range} of {noun} {}", unit + 1) });
        }
        names.join(", ")
    }

    /// The bits that most members fix, the most significant first.
    fn choose_bits(&self, members: &Members, taken: Fixed) -> Vec<u32> {
        let order = |bit: u32| (self.number(bit).0, std::cmp::Reverse(self.number(bit).1));
        let count = |bit: u32| members.iter().filter(|own| own.1.mask >> bit & 1 == 1).count();
        let mut bits =
            Vec::from_iter((0..128).filter(|&bit| taken.mask >> bit & 1 == 0 && count(bit) > 0));
        // A few instructions with operands in the usual opcode do not make other bits better.
        let tenths = |bit: u32| (10 * count(bit) + members.len() / 2) / members.len();
        bits.sort_by_cached_key(|&bit| (std::cmp::Reverse(tenths(bit)), order(bit)));
        bits.truncate(MAP_BITS);
        bits.sort_by_key(|&bit| order(bit));
        bits
    }

    /// Gives its anchor. `taken` are the bits of the cell that it is for.
    fn map(&mut self, title: String, members: &Members, taken: Fixed) -> String {
        let bits = self.choose_bits(members, taken);
        let (for_rows, for_columns) = bits.split_at(bits.len() / 2);
        let labels = |bits: &[u32]| {
            Vec::from_iter((0..1 << bits.len()).map(|value| format!("{value:00$b}", bits.len())))
        };
        let legend = format!(
            "Rows are bits {}, and columns are bits {}.",
            self.names(for_rows),
            self.names(for_columns)
        );
        let (place, columns) = (self.maps.len(), labels(for_columns));
        let anchor = format!("map-{place}");
        self.maps.push(Map {
            anchor: anchor.clone(),
            title: title.clone(),
            legend,
            columns,
            rows: Vec::new(),
        });
        for (high, row) in labels(for_rows).into_iter().enumerate() {
            let mut cells = Vec::new();
            for (low, column) in labels(for_columns).into_iter().enumerate() {
                let (value, mut own) = (high << for_columns.len() | low, taken);
                for (index, &bit) in bits.iter().rev().enumerate() {
                    own.mask |= 1 << bit;
                    own.bits |= (value as u128 >> index & 1) << bit;
                }
                let title = (taken.mask == 0).then(|| format!("{title}: cell {row} {column}"));
                cells.push(self.cell(members, own, title));
            }
            self.maps[place].rows.push((row, cells));
        }
        anchor
    }

    /// With a title, it may get a map of its own.
    fn cell(&mut self, members: &Members, own: Fixed, title: Option<String>) -> Cell {
        let fits = |other: &&(_, Fixed)| (other.1.bits ^ own.bits) & other.1.mask & own.mask == 0;
        let inside = Members::from_iter(members.iter().filter(fits).copied());
        let mut links = IndexMap::new();
        for &(id, _) in &inside {
            let text = mnemonic(&self.manual.tables[id].form);
            links
                .entry(text.clone())
                .or_insert_with(|| Link { text, ..self.manual.instruction_link(id) });
        }
        let inner = match title {
            Some(title) if links.len() > CROWDED => self.map(title, &inside, own),
            _ => String::new(),
        };
        let free = 100 * (0..TRIALS).filter(|_| !self.decodes(own)).count() as u32 / TRIALS;
        // Trials may miss an instruction that has few encodings.
        Cell {
            free: if links.is_empty() { free } else { free.min(99) },
            links: links.into_values().collect(),
            inner,
        }
    }

    /// Whether random bytes with these bits are an instruction.
    fn decodes(&mut self, own: Fixed) -> bool {
        let mut bytes = [0; TRIED_BYTES].map(|_: u8| (self.noise.draw() >> 24) as u8);
        for (byte, (mask, bits)) in
            bytes.iter_mut().zip(own.mask.to_le_bytes().into_iter().zip(own.bits.to_le_bytes()))
        {
            *byte = *byte & !mask | bits;
        }
        self.reader.resume(&Default::default());
        self.reader.next(&bytes, 0, &[]).is_some()
    }
}
