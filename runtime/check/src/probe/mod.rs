//! Tests a description against the machine, for the driver, which runs the programs.
//!
//! Each instruction runs on pairs of states that differ only in what it does not say it reads,
//! which shows missing `Uses` and `Defs`. Each pattern's instructions run on values for which its
//! match gives the answer.

mod effects;
mod meaning;
mod patterns;
mod program;
mod state;
mod syntax;

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use tdc_backend::{Options, Target};
use tdc_ir::Error;
use tdc_mc::code::Code;
use tdc_tables::{ComplexId, InstructionId, Kind, PatternId, Tables, Ty};

use crate::samples::{Sampler, example_text};
use patterns::{Accepted, Undrawn};
use program::Program;
use state::{Layout, State};

pub use syntax::compare_with_assembler;

/// How many ways of choosing states are tried before a crash counts against the description.
const ATTEMPTS: usize = 6;
/// More than this many are likely to have one cause, and each crash costs a run.
const MAX_FINDINGS: usize = 25;

/// Gives what an executable writes, however it ends, and a few words on how that was.
pub type Runner<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(Vec<u8>, String), String>;

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Each names its record and line.
    pub findings: Vec<String>,
    /// The instructions that ran, and the patterns.
    pub instructions: usize,
    pub patterns: usize,
    /// Branches, calls, returns and system instructions, which are not run by themselves.
    pub excluded: usize,
    /// The other instructions that did not run, each with the reason.
    pub unprobed: Vec<(&'static str, &'static str)>,
    /// Where each pattern that did not run is defined.
    pub unprobed_patterns: Vec<&'static str>,
    /// What was still to run when there were too many findings.
    pub left: usize,
}

#[derive(Clone, Copy)]
enum Subject {
    Instruction(InstructionId),
    Pattern(PatternId),
}

/// Instructions to run on a state.
#[derive(Clone)]
struct Case {
    codes: Vec<Code>,
    /// The address that each `Arg::Value` stands for.
    symbols: Vec<u64>,
    before: State,
    /// For a pattern.
    expected: Option<patterns::Expected>,
}

impl Case {
    fn new(codes: Vec<Code>, before: State) -> Case {
        Case { codes, symbols: Vec::new(), before, expected: None }
    }
}

struct Prober<'a> {
    tables: &'static Tables,
    features: u64,
    kept_sign_extended: tdc_tables::TypeSet,
    layout: Layout,
    sampler: Sampler,
    operand_patterns: Vec<PatternId>,
    /// What each hook is known to accept, by type.
    accepted: FxHashMap<(ComplexId, Ty), Rc<[Accepted]>>,
    target: &'static Target,
    memory: &'a tdc_mc::link::Memory,
    run: Runner<'a>,
}

/// Probes the records for which `is_wanted` holds, given their name or a pattern's text.
pub fn probe(
    target: &'static Target,
    options: &Options,
    memory: &tdc_mc::link::Memory,
    is_wanted: &dyn Fn(&str) -> bool,
    run: Runner,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Report, Error> {
    let tables = target.tables();
    let recipe = tables.probe.as_ref().ok_or_else(|| {
        Error::new(format!("the description of `{}` has no def of `Probe`", tables.name))
    })?;
    let triple = options.triple.as_deref().unwrap_or_default();
    let features = options.assembler_features(tables, triple).map_err(Error::new)?;
    let mut sampler = Sampler::new(tables, features);
    sampler.preferred = recipe.harmless;
    sampler.avoided.extend(tables.frame.return_address.iter().flat_map(|&link| tables[link].units));
    let (mut report, mut waiting) = (Report::default(), VecDeque::new());
    for id in sampler.instructions().filter(|&id| is_wanted(tables[id].form.name)) {
        let is_risky = tables[id].side_effects && !recipe.harmless.contains(&tables[id].form.name);
        if tables[id].kind != Kind::Plain || is_risky {
            report.excluded += 1;
        } else {
            waiting.push_back((Subject::Instruction(id), 0));
        }
    }
    let patterns = (0..tables.patterns.len() as u16).map(PatternId);
    let patterns = patterns.filter(|&id| tables[id].requires.holds(features));
    let wanted = patterns.clone().filter(|&id| is_wanted(tables[id].text));
    waiting.extend(wanted.map(|id| (Subject::Pattern(id), 0)));
    let mut prober = Prober {
        tables,
        features,
        kept_sign_extended: tdc_backend::kept_sign_extended(tables, features),
        operand_patterns: patterns.filter(|&id| tables[id].emits.alternative().is_some()).collect(),
        accepted: FxHashMap::default(),
        layout: Layout::new(tables, recipe, features),
        sampler,
        target,
        memory,
        run,
    };
    prober.check_harness().map_err(Error::new)?;
    let total = waiting.len();
    while !waiting.is_empty() && report.findings.len() < MAX_FINDINGS {
        prober.batch(&mut waiting, &mut report).map_err(Error::new)?;
        progress(total - waiting.len(), total);
    }
    report.left = waiting.len();
    Ok(report)
}

impl Prober<'_> {
    /// A state must come back as it went in, or nothing else can be trusted.
    fn check_harness(&mut self) -> Result<(), String> {
        let mut program = Program::new(self.tables, &self.layout, self.memory);
        let before = self.random_state(false);
        program.add(vec![Case::new(Vec::new(), before.clone())]);
        let (results, ending) = self.execute(&program)?;
        let after = results.first().ok_or_else(|| {
            format!(
                "a program that only loads and stores the registers wrote nothing, and {ending}"
            )
        })?;
        match self.layout.differences(&before, &after[0]).next() {
            Some(slot) => Err(format!(
                "`{}` does not come back from being loaded and stored as `Probed` says",
                self.layout.name(slot)
            )),
            None => Ok(()),
        }
    }

    /// Runs as many subjects as fit one program. After a crash, the rest wait again.
    fn batch(
        &mut self,
        waiting: &mut VecDeque<(Subject, usize)>,
        report: &mut Report,
    ) -> Result<(), String> {
        let (mut program, mut subjects) =
            (Program::new(self.tables, &self.layout, self.memory), Vec::new());
        while let Some((subject, attempt)) = waiting.pop_front_if(|_| program.has_room()) {
            let cases = match subject {
                Subject::Instruction(id) => self
                    .effect_cases(id, attempt, &program)
                    .map_err(|why| report.unprobed.push((self.tables[id].form.name, why)))
                    .ok(),
                Subject::Pattern(id) => self
                    .pattern_cases(id, &program)
                    .map_err(|why| match why {
                        Undrawn::OutOfReach => {
                            report.unprobed_patterns.push(self.tables[id].origin)
                        }
                        Undrawn::Faulty(why) => self.conclude(subject, Some(why), report),
                    })
                    .ok(),
            };
            if let Some(cases) = cases {
                program.add(cases);
                subjects.push((subject, attempt));
                // One that has crashed may well do so again, and would take the rest with it.
                if attempt > 0 {
                    break;
                }
            }
        }
        let (results, ending) = self.execute(&program)?;
        for ((&(subject, _), cases), after) in subjects.iter().zip(&program.groups).zip(&results) {
            let finding = match subject {
                Subject::Instruction(_) => self.judge_effects(cases, after)?,
                Subject::Pattern(_) => self.judge_pattern(cases, after),
            };
            self.conclude(subject, finding, report);
        }
        if let Some((&(subject, attempt), rest)) = subjects[results.len()..].split_first() {
            rest.iter().rev().for_each(|&later| waiting.push_front(later));
            if matches!(subject, Subject::Instruction(_)) && attempt + 1 < ATTEMPTS {
                waiting.push_front((subject, attempt + 1));
            } else {
                let example = self.text(&program.groups[results.len()][0].codes);
                self.conclude(
                    subject,
                    Some(format!("the program {ending} on code such as `{example}`")),
                    report,
                );
            }
        }
        Ok(())
    }

    fn conclude(&self, subject: Subject, finding: Option<String>, report: &mut Report) {
        let (count, origin, name) = match subject {
            Subject::Instruction(id) => {
                (&mut report.instructions, self.tables[id].form.origin, self.tables[id].form.name)
            }
            Subject::Pattern(id) => {
                (&mut report.patterns, self.tables[id].origin, self.tables[id].text)
            }
        };
        *count += 1;
        report.findings.extend(finding.map(|why| format!("{origin}: {name}: {why}")));
    }

    fn text(&self, codes: &[Code]) -> String {
        codes.iter().map(|code| example_text(self.tables, code)).collect::<Vec<_>>().join("; ")
    }
}
