//! Compares the description with another assembler, which shows what running code cannot: wrong
//! syntax, aliases or ranges, and the bits of instructions that have no pattern or are never run.

use rustc_hash::FxHashSet;
use tdc_backend::{Options, Output, Target, compile};
use tdc_ir::{Error, Module, Program};
use tdc_mc::assembler::{assemble, no_files};
use tdc_mc::disassemble::{disassemble, raw};
use tdc_mc::elf::File;
use tdc_tables::{Request, Tables};

use super::{MAX_FINDINGS, aliases};
use crate::samples;

/// The least operands, the greatest, and random ones.
pub(super) const ROUNDS: usize = 4;
/// The bytes that each example has to itself, and what fills the rest.
const SPACING: usize = 64;
const FILLER: u8 = 0xee;

/// Gives the object for some assembly, or what the assembler said in refusing it.
pub type Assembler<'a> = &'a mut dyn FnMut(&str) -> Result<Vec<u8>, String>;

/// An example, with the record that it shows.
pub(super) struct Line {
    pub(super) name: &'static str,
    pub(super) origin: &'static str,
    pub(super) text: String,
    /// The other assembler need not know it, but must not give it another meaning.
    pub(super) is_alias: bool,
}

/// The findings for the instructions whose names are wanted.
pub fn compare_with_assembler(
    target: &'static Target,
    options: &Options,
    is_wanted: &dyn Fn(&str) -> bool,
    other: Assembler,
) -> Result<Vec<String>, Error> {
    // An empty module is the directives that select the processor.
    let (tables, triple) = (target.tables(), options.choose_triple(None).unwrap_or_default());
    let empty = Program::new(Module::new(tables.pointer, tables.big_endian));
    let head = compile(target, &triple, &empty, "", options)?.assembly + "\t.text\n";
    let features = options.assembler_features(tables, &triple).map_err(Error::new)?;
    let request = options.request(tables, &triple);
    let mut all = Vec::new();
    for own in samples(target, options, ROUNDS)?.into_iter().filter(|own| is_wanted(own.name)) {
        all.push(Line { name: own.name, origin: own.origin, text: own.text, is_alias: false });
    }
    all.extend(aliases::lines(tables, features, is_wanted));
    other(&head)
        .map_err(|why| Error::new(format!("the assembler refuses a file without code: {why}")))?;
    let mut findings = Vec::new();
    let mut blamed = FxHashSet::default();
    let mut waiting = vec![&all[..]];
    while let Some(batch) = waiting.pop().filter(|_| findings.len() < MAX_FINDINGS) {
        let mut blame = |Line { name, origin, text, .. }: &Line, why: String| {
            if blamed.insert((*name, *origin)) {
                let text = one_line(text);
                findings.push(format!("{origin}: {name}: the assembler {why} for `{text}`"));
            }
        };
        let lines = batch.iter().zip(1..).map(|(sample, count)| {
            format!("{}\t.org {}, {FILLER}\n", sample.text, count * SPACING)
        });
        let source: String = [head.clone()].into_iter().chain(lines).collect();
        match (other(&source), batch) {
            (Ok(theirs), _) => {
                let ours =
                    Output::assembled(assemble(tables, features, &source, &no_files), &source)?
                        .object;
                let [ours, theirs] = [ours, theirs].map(|object| places(&object));
                for ((sample, ours), theirs) in
                    batch.iter().zip(ours?).zip(theirs?).filter(|((_, a), b)| a != b)
                {
                    // Some instructions have several encodings.
                    let [a, b] = [&ours, &theirs].map(|place| meaning(tables, request, &place.0));
                    if a? != b? || ours.1 != theirs.1 {
                        blame(sample, format!("gives {theirs:02x?} and not {ours:02x?}"));
                    }
                }
            }
            (Err(_), [Line { is_alias: true, .. }]) => {}
            (Err(why), [only]) => blame(only, format!("says \"{}\"", one_line(&why))),
            (Err(_), [first, .., last])
                if [first, last].iter().all(|own| blamed.contains(&(own.name, own.origin)))
                    && first.origin == last.origin => {}
            (Err(_), _) => waiting.extend([&batch[batch.len() / 2..], &batch[..batch.len() / 2]]),
        }
    }
    Ok(findings)
}

/// An example's bytes, and the number of each of its relocations.
type Place = (Vec<u8>, Vec<u32>);

fn places(object: &[u8]) -> Result<Vec<Place>, Error> {
    let file = File::read(object)
        .map_err(|why| Error::new(format!("in the assembler's output: {why}")))?;
    let Some(text) = file.sections.iter().find(|section| section.name == ".text") else {
        return Ok(Vec::new());
    };
    let unpadded = |bytes: &[u8]| {
        bytes[..bytes.iter().rposition(|&byte| byte != FILLER).map_or(0, |last| last + 1)].to_vec()
    };
    let mut places: Vec<Place> =
        text.bytes.chunks(SPACING).map(|bytes| (unpadded(bytes), Vec::new())).collect();
    for entry in &text.relocations {
        places
            .get_mut(entry.offset as usize / SPACING)
            .into_iter()
            .for_each(|place| place.1.push(entry.number));
    }
    places.iter_mut().for_each(|place| place.1.sort_unstable());
    Ok(places)
}

/// The text of `bytes`, without their addresses and themselves. A packet has no order.
fn meaning(tables: &'static Tables, request: Request, bytes: &[u8]) -> Result<Vec<String>, Error> {
    let listing = disassemble(tables, &raw(bytes, 0), request).map_err(Error::new)?;
    let lines = listing.lines().filter_map(|line| Some(line.split_once('\t')?.1));
    let Some(rules) = tables.packets else { return Ok(lines.map(one_line).collect()) };
    let bare = |text: &str| one_line(&text.replace(rules.open, "").replace(rules.close, ""));
    let mut all = Vec::from_iter(lines.flat_map(|line| line.split(';')).map(bare));
    all.sort();
    Ok(all)
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
