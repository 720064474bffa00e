//! The assembler reads back each directive and each syntax that the compiler writes.

use rustc_hash::FxHashSet;
use tdc_mc::assembler::Assembler;
use tdc_tables::{Processor, Tables};

use super::{Finding, Kind};
use crate::samples::{Sampler, example_text, variants};

pub(super) fn unreadable(
    tables: &'static Tables,
    configurations: &[(&'static Processor, u64)],
) -> Vec<Finding> {
    let mut found = Vec::new();
    let mut blame = |record, text: &str, why: String| {
        let message = format!("the assembler cannot read `{text}` back: {why}");
        found.push(Finding { kind: Kind::Unreadable, record, message });
    };
    for directive in tables.assembly.directives {
        let mut assembler = Assembler::with_features(tables, 0);
        if let Err(why) = assembler.check_directive(directive.text) {
            blame(directive.record, directive.text, why);
        }
    }
    let mut done = FxHashSet::default();
    for &(_, features) in configurations {
        let mut sampler = Sampler::new(tables, features);
        let mut assembler = Assembler::with_features(tables, features);
        for id in
            sampler.instructions().filter(|&id| done.insert(id) && tables.fusion(id).is_none())
        {
            let form = &tables[id].form;
            for variant in 0..variants(tables, form).min(super::ambiguity::MAX_VARIANTS) {
                let codes = sampler.example(id, variant, 0).unwrap_or_default();
                let Some(code) = codes.iter().find(|code| code.id == id) else { continue };
                let text = example_text(tables, code);
                if let Err(why) = assembler.check_instruction(&text) {
                    blame(form.name, &text, why);
                    break;
                }
            }
        }
    }
    found
}
