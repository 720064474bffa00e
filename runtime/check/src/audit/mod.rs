//! Checks a description by using it: for the generator, which reports what is found.
//!
//! Whether the tables cover every operation is not argued from them. It is shown by compiling each,
//! with the very passes that users' programs go through.

mod ambiguity;
mod cases;
mod coverage;
mod moves;
mod reading;
mod search;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tdc_backend::Cpu;
use tdc_backend::Target;
use tdc_tables::{InstructionId, Processor, Request, Tables};

use crate::rules::{Rule, Rules, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Hook,
    SameBits,
    SameSyntax,
    Operation,
    Move,
    Constant,
    FrameOffset,
    Loop,
    Encoding,
    Unreadable,
}

#[derive(Debug)]
pub struct Finding {
    pub kind: Kind,
    /// The def to blame.
    pub record: &'static str,
    pub message: String,
}

/// What is wrong or missing, with the most needed first.
pub fn audit(tables: &'static Tables) -> Vec<Finding> {
    let target: &'static Target = Box::leak(Box::new(Target::without_hooks(tables)));
    let configurations = configurations(tables);
    let cover = |&(processor, features): &(&'static Processor, u64)| {
        let found = match Cpu::new(target, processor, features) {
            Ok(mut cpu) => coverage::gaps(&mut cpu).into_iter().chain(moves::gaps(&cpu)).collect(),
            Err(why) => vec![(Kind::Operation, why)],
        };
        found
            .into_iter()
            .map(|(kind, message)| Finding { kind, record: processor.record, message })
            .collect::<Vec<_>>()
    };
    let gaps = || configurations.par_iter().flat_map(cover).collect::<Vec<_>>();
    let (mut all, gaps) = rayon::join(|| ambiguity::clashes(tables, &configurations), gaps);
    all.extend(reading::unreadable(tables, &configurations));
    let mut seen = FxHashSet::default();
    all.extend(gaps.into_iter().filter(|gap| seen.insert(gap.message.clone())));
    all
}

/// The rules that are wrong, and those that could not be tested. Hooks are taken from `built_in`.
pub fn test_rules(tables: &'static Tables, built_in: &[&Target]) -> Vec<crate::rules::Finding> {
    let target =
        Target::from_tables(tables, built_in).unwrap_or_else(|_| Target::without_hooks(tables));
    let rules = Rules::new(Box::leak(Box::new(target)));
    // The prelude's own algebra is the same for every CPU, and is tested with tdc.
    let is_shared = |rule: &Rule| {
        matches!(rule, Rule::Simplification(_))
            && rule.origin(tables).starts_with("Simplifications.td:")
    };
    let mut findings =
        rules.test(&Vec::from_iter(rules.all().into_iter().filter(|rule| !is_shared(rule))));
    findings.retain(|finding| finding.verdict != Verdict::Holds);
    findings
}

/// Limits of a sound description that a program may run into.
pub fn notes(tables: &'static Tables) -> Vec<String> {
    /// Functions that are larger than this are rare.
    const AMPLE: i64 = (1 << 20) - 8;
    let target: &'static Target = Box::leak(Box::new(Target::without_hooks(tables)));
    let mut notes = Vec::new();
    for (processor, features) in configurations(tables) {
        let Ok(cpu) = Cpu::new(target, processor, features) else { continue };
        let longest = cpu.longer_forms(cpu.jump).last().unwrap_or(cpu.jump);
        let reach = tables.reach(longest);
        if reach < AMPLE.min(tables.pointer.mask() as i64 / 2 - 8) {
            let name = tables[longest].form.name;
            notes.push(format!("`{name}` reaches {reach} bytes, so a larger function may be refused; a jump with more reach can be its `Longer`"));
        }
    }
    notes.sort();
    notes.dedup();
    let all = (0..tables.instructions.len() as u16).map(InstructionId);
    let unsaid =
        all.filter(|&id| tables[id].form.semantics.is_none() && tables.fusion(id).is_none());
    let names: Vec<_> = unsaid.map(|id| tables[id].form.name).collect();
    if !names.is_empty() {
        notes.push(format!(
            "these have no semantics, so `tdc run` stops at them: {}",
            names.join(", ")
        ));
    }
    notes
}

/// The hooks that none of `built_in` has with the right signature.
pub fn missing_hooks(tables: &'static Tables, built_in: &[&Target]) -> Vec<Finding> {
    let missing = tables
        .complex_patterns
        .iter()
        .filter_map(|own| Some((own.name, Target::find_hook(own, built_in).err()?)));
    missing
        .map(|(record, error)| Finding { kind: Kind::Hook, record, message: error.to_string() })
        .collect()
}

/// Each processor, each architecture, and the last processor in each instruction set.
fn configurations(tables: &'static Tables) -> Vec<(&'static Processor, u64)> {
    let named = tables.processors.iter().map(|processor| (processor, processor.features));
    let default = |triple| tables.choose(Request { triple, ..Request::default() }).ok();
    let last = tables.processors.last().into_iter();
    let modes = last.flat_map(|own| {
        tables
            .elf
            .modes
            .iter()
            .map(move |mode| (own, tables.make_hold(own.features, mode.requires)))
    });
    let mut seen = FxHashSet::default();
    let all =
        named.chain(tables.architectures.iter().filter_map(|triple| default(triple))).chain(modes);
    all.filter(|(processor, features)| seen.insert((processor.alignment, *features))).collect()
}
