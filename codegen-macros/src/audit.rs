//! Checks that need the runtime: it compiles, encodes and decodes with the tables.

use rustc_hash::FxHashSet;
use tdc_check::audit::{Finding, Kind, audit, missing_hooks, test_rules};
use tdc_check::rules::{Finding as Tested, Rule, Verdict};
use tdc_tables::Tables;
use tdlang::{Def, Diagnostic, Records};

use crate::mistake::Mistake;

/// Without `built_in` targets, hooks are left to the Rust compiler. `patterns` has the def of each.
/// The rules that could not be tested are added to `untested`.
pub(crate) fn mistakes<'a>(
    tables: &'static Tables,
    records: &'a Records,
    patterns: &[Def<'a>],
    untested: &mut Vec<String>,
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
    let mut all: Vec<_> = hooks.into_iter().chain(audit(tables)).filter_map(located).collect();
    let mut seen = FxHashSet::default();
    for Tested { rule, verdict, .. } in test_rules(tables, built_in.unwrap_or_default()) {
        let mistake = match verdict {
            Verdict::Refuted(why) => {
                let message = format!("{} is wrong: {why}", rule.text(tables));
                owner(rule, tables, records, patterns)
                    .map(|def| Mistake::WrongRule.at(def, message))
            }
            Verdict::Meaningless(form, why) => {
                records.def(form).map(|def| Mistake::Semantics.at(def, why))
            }
            Verdict::Unknown(why) => {
                untested.push(format!("{}: {}: {why}", rule.origin(tables), rule.text(tables)));
                None
            }
            Verdict::Holds => None,
        };
        // A class or a loop makes many rules of one line, which would all be wrong in the same way.
        all.extend(mistake.filter(|own| seen.insert(own.span())));
    }
    all
}

/// The def that states a rule.
fn owner<'a>(
    rule: Rule,
    tables: &Tables,
    records: &'a Records,
    patterns: &[Def<'a>],
) -> Option<Def<'a>> {
    let opposites = |name| {
        let has = |pair: &Def| {
            ["First", "Second"].iter().any(|field| pair.get(field).ok() == records.def(name))
        };
        records.defs_of("Opposites").filter(has).last()
    };
    match rule {
        Rule::Instruction(id) | Rule::Longer(id) | Rule::Forwarding(id) => {
            records.def(tables[id].form.name)
        }
        Rule::OppositeBranch(id) => opposites(tables[id].form.name),
        Rule::OppositeCondition(id) => opposites(tables[id].form.name),
        Rule::Pattern(id) => patterns.get(id.index()).copied(),
        Rule::Peephole(index) => records.defs_of("Peephole").nth(index),
        Rule::Simplification(index) => {
            records.defs_of("Simplify").nth(tables.simplifications[index].place.into())
        }
        Rule::Window(id) => records.defs_of("CallingConv").nth(id.index()),
        Rule::Loop(..) => records.defs_of("HardwareLoop").last(),
        Rule::Recipe(index) => records.defs_of("Recipe").nth(index),
        Rule::Expansion(index) => {
            records.defs_of("Expand").nth(tables.expansions.len() - 1 - index)
        }
    }
}
