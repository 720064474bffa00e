//! Encodings as diagrams: words in the order in which they lie in memory, each cut into fields.

use tdc_mc::code::{Arg, Code};
use tdc_tables::*;

pub(crate) struct Word {
    /// Empty for an instruction's only word.
    pub(crate) title: String,
    /// The highest is first.
    pub(crate) fields: Vec<Bits>,
}

pub(crate) struct Bits {
    /// Empty if the bits are the same for all operands.
    pub(crate) name: String,
    pub(crate) high: u8,
    pub(crate) low: u8,
    /// Binary digits, if they are known.
    pub(crate) digits: String,
}

impl Bits {
    pub(crate) fn width(&self) -> u8 {
        self.high - self.low + 1
    }
}

/// Bits `lowest..lowest + count` of an encoding. `value` has them for some operands.
fn word(
    title: &str,
    (form, encoding): (&Form, &Encoding),
    (lowest, count): (u8, u8),
    value: Option<u128>,
) -> Word {
    // For each bit, the operand that it is of and which bit of that it is.
    let owner = |bit: u8| {
        let at = lowest + bit;
        let run = encoding.fields.iter().find(|run| at >= run.to && at - run.to < run.width)?;
        Some((run.operand, run.from + (at - run.to)))
    };
    let continues = |high: &u8, low: &u8| match (owner(*high), owner(*low)) {
        (Some(above), Some(below)) => above == (below.0, below.1 + 1),
        (above, below) => above == below,
    };
    let mut fields = Vec::new();
    for run in Vec::from_iter((0..count).rev()).chunk_by(continues) {
        let (high, low) = (run[0], run[run.len() - 1]);
        let name = owner(low).map_or(String::new(), |(operand, from)| {
            field_name(form, encoding, operand, from, from + (high - low))
        });
        let known = value.or(name.is_empty().then_some(encoding.fixed >> lowest));
        let digits = known.map_or(String::new(), |bits| {
            format!("{:01$b}", bits >> low & ones(run.len() as u32), run.len())
        });
        fields.push(Bits { name, high, low, digits });
    }
    Word { title: title.to_owned(), fields }
}

/// An operand's name, and which of its bits these are unless they are all.
fn field_name(form: &Form, encoding: &Encoding, operand: u8, low: u8, high: u8) -> String {
    let name = form.operands.get(usize::from(operand)).map_or("variant", |own| own.name);
    let runs = encoding.fields.iter().filter(|run| run.operand == operand);
    let end = runs.map(|run| u32::from(run.from) + u32::from(run.width)).max();
    match (low, high) {
        (0, _) if end == Some(u32::from(high) + 1) => name.to_owned(),
        _ if low == high => format!("{name}[{low}]"),
        _ => format!("{name}[{high}:{low}]"),
    }
}

fn whole(title: &str, form: &Form, encoding: &Encoding) -> Option<Word> {
    (encoding.width > 0).then(|| word(title, (form, encoding), (0, encoding.width), None))
}

/// An instruction for any operands.
pub(crate) fn of_instruction(tables: &Tables, instruction: &Instruction) -> Vec<Word> {
    let (form, bits) = (&instruction.form, &instruction.form.bits);
    let Some(layout) = instruction.layout else { return Vec::from_iter(whole("", form, bits)) };
    let mut words = Vec::new();
    for chunk in tables[layout].chunks {
        let title = match chunk.presence {
            Presence::Optional { usual, .. } => format!("{}, unless it is {usual:#x}", chunk.name),
            Presence::Variable(_) => format!("{}, as much as is needed", chunk.name),
            Presence::Always => chunk.name.to_owned(),
        };
        words.push(word(&title, (form, bits), (chunk.lowest, 8 * chunk.bytes), None));
    }
    words
}

pub(crate) fn of_alternative(own: &Alternative) -> Vec<Word> {
    let parts = [
        ("before the instruction", &own.prefix),
        ("the operand's field", &own.form.bits),
        ("after the instruction", &own.extension),
    ];
    parts.into_iter().filter_map(|(title, encoding)| whole(title, &own.form, encoding)).collect()
}

/// One instruction, whose encoding is `bytes`.
pub(crate) fn of_code(tables: &Tables, code: &Code, mut bytes: &[u8]) -> Vec<Word> {
    let (instruction, mut words) = (&tables[code.id], Vec::new());
    let mut add = |title: &str, owner: (&Form, &Encoding), lowest: u8, size: usize| {
        if let Some(own) = bytes.split_off(..size).filter(|_| size > 0) {
            words.push(word(title, owner, (lowest, 8 * size as u8), Some(tables.read(own))));
        }
    };
    let mut alternatives = Vec::new();
    gather(tables, &instruction.form, &code.args, &mut alternatives);
    for own in &alternatives {
        add(own.form.name, (&own.form, &own.prefix), 0, own.prefix.size());
    }
    let owner = (&instruction.form, &instruction.form.bits);
    match instruction.layout {
        Some(layout) => {
            for (chunk, size) in tables[layout].chunks.iter().zip(code.chunk_sizes(tables)) {
                add(chunk.name, owner, chunk.lowest, size.into());
            }
        }
        None => add("", owner, 0, owner.1.size()),
    }
    for own in &alternatives {
        add(own.form.name, (&own.form, &own.extension), 0, own.extension.size());
    }
    words
}

/// The alternatives among `args`, in the order of their extensions.
pub(crate) fn gather<'a>(
    tables: &'a Tables,
    form: &Form,
    args: &[Arg],
    all: &mut Vec<&'a Alternative>,
) {
    for index in form.in_syntax_order() {
        if let Arg::Alternative(id, inner) = &args[index] {
            all.push(&tables[*id]);
            gather(tables, &tables[*id].form, inner, all);
        }
    }
}

pub(crate) fn hexadecimal(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(" ")
}

/// The runs of bits that a relocation writes, as in `30:29, 23:5`.
pub(crate) fn of_relocation(own: &Relocation) -> String {
    let mut runs = Vec::from(own.place.fields);
    runs.sort_by_key(|run| std::cmp::Reverse(run.to));
    let text = |run: &Field| match run.width {
        1 => run.to.to_string(),
        _ => format!("{}:{}", run.to + (run.width - 1), run.to),
    };
    Vec::from_iter(runs.iter().map(text)).join(", ")
}
