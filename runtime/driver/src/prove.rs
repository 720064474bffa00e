//! `tdc prove`: has the rules proved, and reports those that are not.

use std::path::Path;
use std::sync::OnceLock;

use tdc_prove::Settings;
use tdc_runtime::Target;
use tdc_runtime::rules::{Finding, Rule, Verdict};

use crate::arguments::Prove;
use crate::{files, progress};

pub(crate) fn prove(target: &'static Target, arguments: &Prove) -> Result<(), String> {
    let tables = target.tables();
    let is_wanted = |rule: Rule| {
        let text = format!("{} {}", rule.origin(tables), rule.text(tables));
        let mut words = text.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
        arguments.only.is_empty()
            || words.any(|word| arguments.only.iter().any(|name| name == word))
    };
    let unshown = OnceLock::new();
    let show = |done: usize, total| {
        drop(progress::show("proving", done, done - 1, total).map_err(|why| unshown.set(why)))
    };
    let settings =
        Settings { program: &arguments.solver.solver, seconds: arguments.solver.timeout };
    let mut findings = tdc_prove::prove(target, &settings, &is_wanted, &show)
        .map_err(|why| format!("error: {why}"))?;
    if let Some(why) = unshown.into_inner() {
        return Err(why);
    } else if findings.is_empty() {
        return Err("error: no rule names any of those given to --only".to_owned());
    }

    findings.sort_by_key(|finding| matches!(finding.verdict, Verdict::Unknown(_)));
    let mut text = String::new();
    for Finding { rule, verdict, .. } in &findings {
        let (word, why) = match verdict {
            Verdict::Holds => continue,
            Verdict::Unknown(why) => ("unknown", why),
            Verdict::Refuted(why) | Verdict::Meaningless(_, why) => ("refuted", why),
        };
        text += &format!("{word}: {}: {}: {why}\n", rule.origin(tables), rule.text(tables));
    }
    let mut refuted = 0;
    // An instruction's own bytes are decoded for some operands, which is a test and no proof.
    let kind = |own: &Finding| match own.rule {
        Rule::Simplification(_) => 2,
        Rule::Instruction(_) => 3,
        _ => usize::from(own.has_floats),
    };
    let kinds = [
        ("rules on integers", "proved"),
        ("rules on floats", "proved"),
        ("rules of the combiner", "proved"),
        ("encodings", "tested"),
    ];
    for (index, (what, word)) in kinds.iter().enumerate() {
        let count = |test: fn(&Verdict) -> bool| {
            findings.iter().filter(|own| kind(own) == index && test(&own.verdict)).count()
        };
        let (all, held, unknown) = (
            count(|_| true),
            count(|own| *own == Verdict::Holds),
            count(|own| matches!(own, Verdict::Unknown(_))),
        );
        refuted += all - held - unknown;
        if let Some(thousandths) = (1000 * held).checked_div(all) {
            let share = thousandths as f64 / 10.0;
            text += &format!(
                "{all} {what}: {held} {word} ({share:.1}%), {unknown} unknown, {} refuted\n",
                all - held - unknown
            );
        }
    }
    files::write(Path::new("-"), text.as_bytes())?;
    if refuted > 0 { Err(format!("error: {refuted} rules are refuted")) } else { Ok(()) }
}
