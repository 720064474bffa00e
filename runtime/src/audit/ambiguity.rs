//! No bits and no text mean two different instructions.
//!
//! Examples of each instruction are decoded and parsed with that instruction left out.

use rustc_hash::FxHashSet;
use tdc_tables::*;

use super::{Finding, Kind};
use crate::assembler::Assembler;
use crate::code::samples::{Sampler, variants};
use crate::code::{Arg, Code, Known, Reader, Site, encode, print};
use crate::put;

/// The least operands, the greatest, and random ones.
const ROUNDS: usize = 4;
/// With many alternatives in several operands, later ones mostly repeat the same opcodes.
const MAX_VARIANTS: usize = 24;

struct Checker {
    tables: &'static Tables,
    features: u64,
    assembler: Assembler<'static>,
}

pub(super) fn clashes(
    tables: &'static Tables,
    configurations: &[(&'static Processor, u64)],
) -> Vec<Finding> {
    let (mut found, mut done, mut blamed) =
        (Vec::new(), FxHashSet::default(), FxHashSet::default());
    let mut all: Vec<u64> = configurations.iter().map(|configuration| configuration.1).collect();
    all.sort_by_key(|features| std::cmp::Reverse(features.count_ones()));
    for features in all {
        let (mut sampler, mut checker) = (
            Sampler::new(tables, features),
            Checker { tables, features, assembler: Assembler::with_features(tables, features) },
        );
        for id in sampler.instructions().filter(|&id| done.insert(id)) {
            let form = &tables[id].form;
            let clash = (0..variants(tables, form).min(MAX_VARIANTS)).find_map(|variant| {
                let examples: Vec<_> =
                    (0..ROUNDS).filter_map(|round| sampler.example(id, variant, round)).collect();
                examples
                    .iter()
                    .find_map(|codes| {
                        checker.same_bits(id, codes).or_else(|| checker.same_syntax(id, codes))
                    })
                    .or_else(|| checker.hidden_alternative(id, &examples))
            });
            if let Some((kind, other, message)) =
                clash.filter(|clash| blamed.insert((clash.0, id.min(clash.1), id.max(clash.1))))
            {
                // The later def is more likely the new one.
                found.push(Finding { kind, record: tables[id.max(other)].form.name, message });
            }
        }
    }
    found
}

type Clash = (Kind, InstructionId, String);

impl Checker {
    fn text(&self, code: &Code) -> String {
        let mut text = String::new();
        print(
            &mut text,
            self.tables,
            &self.tables[code.id].form,
            &code.args,
            &|out, arg| match arg {
                Arg::Number(distance) => put!(out, ".{distance:+}"),
                _ => out.push_str("symbol"),
            },
        );
        text.replace('\t', " ")
    }

    fn bytes(&self, code: &Code, site: Site) -> Option<Vec<u8>> {
        encode(self.tables, code, site, &|_| Known::Elsewhere)
            .ok()
            .map(|encoded| encoded.bytes.to_vec())
    }

    /// The example of `id` among `codes`, and how that decodes without the `ignored` instructions.
    fn decoded<'c>(
        &self,
        id: InstructionId,
        codes: &'c [Code],
        ignored: &dyn Fn(InstructionId) -> bool,
    ) -> Option<(&'c Code, Code)> {
        let mut reader = Reader::new(self.tables, self.features);
        for (index, code) in codes.iter().enumerate() {
            let mut bytes = self
                .bytes(code, Site { continues: index + 1 < codes.len(), ..Site::default() })
                .filter(|_| !code.has_values())?;
            if code.id == id {
                // Another instruction may be longer, and go on into what follows.
                bytes.extend([0; 16]);
                return reader
                    .next_except(&bytes, 0, &[], ignored)
                    .filter(|found| !found.is_raw)
                    .map(|found| (code, found.code));
            }
            reader.next(&bytes, 0, &[]);
        }
        None
    }

    fn same_bits(&self, id: InstructionId, codes: &[Code]) -> Option<Clash> {
        let tables = self.tables;
        let (_, other) = self.decoded(id, codes, &|other| {
            other == id || tables[other].shares_encoding || tables[id].shares_encoding
        })?;
        let (mine, theirs) =
            (self.text(&self.decoded(id, codes, &|other| other != id)?.1), self.text(&other));
        let names = (tables[id].form.name, tables[other.id].form.name);
        (mine != theirs).then(|| {
            (
                Kind::SameBits,
                other.id,
                format!(
                    "`{}` and `{}` decode alike: `{mine}` has the bits of `{theirs}`",
                    names.0, names.1
                ),
            )
        })
    }

    /// An alternative all of whose examples decode as another.
    fn hidden_alternative(&self, id: InstructionId, examples: &[Vec<Code>]) -> Option<Clash> {
        let texts = |codes: &Vec<Code>| {
            self.decoded(id, codes, &|other| other != id)
                .map(|(own, found)| (self.text(own), self.text(&found)))
        };
        let differing: Vec<_> = examples
            .iter()
            .map(|codes| texts(codes).filter(|(own, found)| own != found))
            .collect::<Option<_>>()?;
        let (mine, theirs) = differing.last().filter(|_| differing.len() == ROUNDS)?;
        Some((
            Kind::SameBits,
            id,
            format!("two alternatives decode alike: `{mine}` has the bits of `{theirs}`"),
        ))
    }

    fn same_syntax(&mut self, id: InstructionId, codes: &[Code]) -> Option<Clash> {
        let (tables, own) =
            (self.tables, codes.iter().find(|code| code.id == id && !code.has_values())?);
        let (text, bytes) = (self.text(own), self.bytes(own, Site::default())?);
        let readings = self.assembler.own_readings(&text);
        let is_rival = |other: &Code| {
            other.id != id
                && other.condition(tables).is_some() == own.condition(tables).is_some()
                && other.size(tables) == bytes.len()
                && !other.has_values()
                && self
                    .bytes(&Code { producer: own.producer, ..other.clone() }, Site::default())
                    .is_some_and(|theirs| theirs != bytes)
        };

        let other = readings.iter().find(|other| is_rival(other))?.id;
        Some((
            Kind::SameSyntax,
            other,
            format!(
                "`{text}` parses both as `{}` and as `{}`",
                tables[id].form.name, tables[other].form.name
            ),
        ))
    }
}
