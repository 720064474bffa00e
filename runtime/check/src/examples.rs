//! One example of each instruction that is easy to read, with the bytes that the assembler makes of it.

use rustc_hash::FxHashMap;
use tdc_backend::Options;
use tdc_mc::assembler::{Assembler, assemble, no_files};
use tdc_mc::elf::File;
use tdc_tables::{InstructionId, Requires, Tables};

use crate::samples::{Sample, Sampler, sample};

/// How many are drawn, in search of one for which the assembler chooses this very instruction.
const DRAWN: usize = 6;
/// An object has only so many sections, and each sample gets one.
const BATCH: usize = 1000;

pub struct Example {
    pub text: String,
    /// What `-mattr` must say for it.
    pub features: String,
    pub bytes: Vec<u8>,
    /// Otherwise the assembler has chosen another encoding for the text.
    pub has_own_bits: bool,
}

/// There is none for an instruction that has no bits or that no processor can have.
pub fn examples(tables: &'static Tables) -> Result<Vec<Option<Example>>, String> {
    let mut groups = FxHashMap::<Requires, Vec<InstructionId>>::default();
    for (own, id) in tables.instructions.iter().zip((0..).map(InstructionId)) {
        if !own.is_pseudo && !own.is_assembler_only {
            groups.entry(own.form.requires).or_default().push(id);
        }
    }
    let mut all = Vec::from_iter(tables.instructions.iter().map(|_| None));
    for (requires, ids) in groups {
        let Some((features, bits)) = features_for(tables, requires) else { continue };
        for batch in ids.chunks(BATCH) {
            let drawn = draw(tables, bits, batch);
            for ((id, sample), bytes) in drawn.iter().zip(assembled(tables, bits, &drawn)?) {
                // An addend may be in the bytes of an instruction that has a symbol.
                let has_own_bits =
                    bytes == sample.bytes || sample.has_symbol && bytes.len() == sample.bytes.len();
                let lines =
                    Vec::from_iter(sample.text.lines().map(|line| line.trim_start_matches('\t')));
                let (text, features) = (lines.join("\n").replace('\t', " "), features.clone());
                let best: &mut Option<Example> = &mut all[id.index()];
                if best.as_ref().is_none_or(|best| has_own_bits && !best.has_own_bits) {
                    *best = Some(Example { text, features, bytes, has_own_bits });
                }
            }
        }
    }
    Ok(all)
}

/// What to ask of the assembler so that `requires` holds, and the features that it then has.
fn features_for(tables: &'static Tables, requires: Requires) -> Option<(String, u64)> {
    let mut options = Options::default();
    let triple = tables.architectures.first().copied().unwrap_or_default();
    let mut changes = Vec::new();
    // Each round mends one feature, and may undo an earlier one.
    for _ in 0..=tables.features.len() {
        let bits = options.assembler_features(tables, triple).ok()?;
        let wrong = requires.all & !bits | requires.none & bits;
        let fills_slots = tables.features.iter().zip(0..).find(|own| own.0.fills_delay_slots);
        let wrong = wrong | fills_slots.map_or(0, |own| bits & !requires.all & 1 << own.1);
        let each = tables.features.iter().zip(0..).filter(|own| wrong >> own.1 & 1 == 1);
        let Some((feature, bit)) = each.max_by_key(|own| own.0.bits.count_ones()) else {
            return Some((options.features, bits));
        };
        changes.push(format!("{}{}", if bits >> bit & 1 == 1 { '-' } else { '+' }, feature.name));
        options.features = changes.join(",");
    }
    None
}

fn draw(
    tables: &'static Tables,
    features: u64,
    ids: &[InstructionId],
) -> Vec<(InstructionId, Sample)> {
    let mut sampler = Sampler::new(tables, features);
    (sampler.has_small_numbers, sampler.is_unconditional) = (true, true);
    let (mut assembler, mut all) = (Assembler::with_features(tables, features), Vec::new());
    for &id in ids {
        let first = all.len();
        for variant in 0..DRAWN {
            let codes =
                sampler.example(id, variant / 2, 2).or_else(|| sampler.example(id, variant, 0));
            let form = &tables[id].form;
            let own =
                codes.and_then(|codes| sample(&mut assembler, tables, features, form, &codes).ok());
            all.extend(own.map(|own| (id, own)));
        }
        all[first..].sort_by_key(|own| own.1.text.len());
    }
    all
}

fn assembled(
    tables: &'static Tables,
    features: u64,
    samples: &[(InstructionId, Sample)],
) -> Result<Vec<Vec<u8>>, String> {
    let (mut source, prefix) = (String::new(), tables.assembly.type_prefix);
    for (index, (_, sample)) in samples.iter().enumerate() {
        source += &format!(".section .example.{index},\"ax\",{prefix}progbits\n{}", sample.text);
    }
    let object = assemble(tables, features, &source, &no_files).map_err(|faults| {
        let line = source[faults[0].offset..].lines().next().unwrap_or_default().trim();
        format!("the example `{line}` does not assemble: {}", faults[0].message)
    })?;
    let sections = File::read(&object.object)?.sections.into_iter();
    let mut all = vec![Vec::new(); samples.len()];
    for section in sections {
        if let Some(index) =
            section.name.strip_prefix(".example.").and_then(|own| own.parse::<usize>().ok())
        {
            all[index] = section.bytes.to_vec();
        }
    }
    Ok(all)
}
