//! Checks that need the runtime: it compiles, encodes and decodes with the tables.

use tdc_check::audit::{Finding, Kind, audit, missing_hooks};
use tdc_tables::Tables;
use tdlang::{Diagnostic, Records};

use crate::mistake::Mistake;

/// Without `built_in` targets, hooks are left to the Rust compiler.
pub(crate) fn mistakes(
    tables: &'static Tables,
    records: &Records,
    built_in: Option<&[&tdc_check::Target]>,
) -> Vec<Diagnostic> {
    let hooks = built_in.map(|targets| missing_hooks(tables, targets)).unwrap_or_default();
    let located = |Finding { kind, record, message }| {
        let mistake = match kind {
            Kind::Hook => Mistake::Hook,
            Kind::SameBits => Mistake::SameBits,
            Kind::SameSyntax => Mistake::SameSyntax,
            Kind::Operation => Mistake::Uncovered,
            Kind::Move => Mistake::Unmovable,
            Kind::Constant => Mistake::Constant,
            Kind::FrameOffset => Mistake::FrameOffset,
            Kind::Loop => Mistake::Loop,
            Kind::Unreadable => Mistake::Unreadable,
            Kind::Encoding => Mistake::Unencodable,
        };
        let def = records.def(record).or_else(|| records.defs_of("Target").next());
        def.map(|def| mistake.at(def, message))
    };
    hooks.into_iter().chain(audit(tables)).filter_map(located).collect()
}
