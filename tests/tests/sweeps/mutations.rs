//! A mistake in a description is caught by `tdc check`, by `tdc probe` or by its `--assembler`.

use std::collections::BTreeMap;

use tdc_prove::{Settings, prove};
use tdc_runtime::Target;
use tdc_runtime::rules::{Rules, Verdict};

use super::changes::changes;
use super::differences::Digests;
use super::{machines, with};
use crate::edits::Edited;
use crate::probe::{disagreements, probe};
use crate::support::*;

/// How many of the instructions or rules that have changed are tried before everything is.
const FIRST_TRIED: usize = 60;

/// Whether each rule that is new is proved, so that the change can only make the code better or worse.
fn is_proved_harmless(target: &'static Target, new: &Digests, old: &Digests) -> bool {
    let settings = Settings { program: "z3", seconds: 10 };
    let findings = prove(target, &settings, &|rule| new.is_new(rule, old), &|_, _| {});
    new.relocations == old.relocations
        && findings.unwrap().iter().all(|own| own.verdict == Verdict::Holds)
}

/// A quick part of the check.
fn refutes_a_new_rule(target: &'static Target, new: &Digests, old: &Digests) -> bool {
    let rules = Rules::new(target);
    let changed = rules.all().into_iter().filter(|&rule| new.is_new(rule, old));
    let findings = rules.test(&Vec::from_iter(changed.take(FIRST_TRIED)));
    findings.iter().any(|own| matches!(own.verdict, Verdict::Refuted(_)))
}

/// Which kind of probe finds a fault among the instructions that are wanted.
fn prober(
    target: &'static Target,
    name: &str,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Option<&'static str> {
    let runs =
        |machine| probe(target, &machine, is_wanted).is_ok_and(|own| own.findings.is_empty());
    let assembles =
        |machine| disagreements(target, &machine, is_wanted).is_ok_and(|own| own.is_empty());
    if machines(name).all(runs) {
        (!machines(name).all(assembles)).then_some("probe --assembler")
    } else {
        Some("probe")
    }
}

/// Where the change is, and what catches it. `None` if it does not load or alters nothing that runs.
fn catcher(
    edited: &Edited,
    name: &str,
    (sound, old): (&'static Target, &Digests),
) -> Option<(&'static str, &'static str)> {
    let target = edited.target().ok()?;
    let new = &Digests::of(target.tables());
    let probes_all = || prober(target, name, &|_| true).unwrap_or("nothing");
    if new.differ_in_meaning(old) {
        let mut first = new.suspects(old);
        first.truncate(FIRST_TRIED);
        let probes_first = |target| prober(target, name, &|own| first.contains(&own));
        // Alone they get other values, which must not be what finds a fault.
        let quick = probes_first(target).filter(|_| probes_first(sound).is_none());
        let catcher = quick.or_else(|| edited.check().err().map(|_| "check"));
        Some(("semantics or encodings", catcher.unwrap_or_else(probes_all)))
    } else if !new.differ_in_rules(old) {
        None
    } else if refutes_a_new_rule(target, new, old) || edited.check().is_err() {
        Some(("rules", "check"))
    } else {
        (!is_proved_harmless(target, new, old)).then(|| ("rules", probes_all()))
    }
}

pub fn mutate(name: &str, root: &str) {
    let (edited, mut noise) = (Edited::new(root), Noise(4));
    let sound = edited.target().unwrap();
    let old = Digests::of(sound.tables());
    let (mut kinds, mut tally) =
        (changes(&edited, sound.tables(), &mut noise), BTreeMap::<_, usize>::new());
    while tally.values().sum::<usize>() < count(200) {
        assert!(kinds.values().any(|changes| !changes.is_empty()), "too few changes can be made");
        for (kind, changes) in kinds.iter_mut().filter(|kind| !kind.1.is_empty()) {
            let change = changes.swap_remove(noise.below(changes.len()));
            let (Some(outcome), text) =
                with(&edited, &change, || catcher(&edited, name, (sound, &old)))
            else {
                continue;
            };
            *tally.entry(outcome).or_default() += 1;
            if outcome.1 == "nothing" {
                println!("{name}: survived in {}: {kind}: {text}", outcome.0);
            }
        }
    }
    println!("{name}: caught by {tally:?}");
    let survivors = tally.iter().filter(|entry| entry.0.1 == "nothing").map(|entry| entry.1);
    assert!(20 * survivors.sum::<usize>() <= tally.values().sum());
}
