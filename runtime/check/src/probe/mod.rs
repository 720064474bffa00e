//! Tests a description's semantics against the machine, for the driver, which runs the programs.
//!
//! Each instruction runs with each of its alternatives, on registers and memory that are at
//! boundaries or random. Every register, every byte of a window of memory, and whether it jumps
//! must be what its semantics say.

mod aim;
mod aliases;
mod cases;
mod program;
mod state;
mod syntax;

use std::collections::VecDeque;

use tdc_backend::{Options, Target};
use tdc_ir::Error;
use tdc_mc::code::{Arg, Code};
use tdc_sim::{Purpose, State};
use tdc_tables::*;

use crate::samples::{Sampler, variants};
use cases::{Case, Reason, SYSTEM};
use program::Program;
use state::Layout;
pub use syntax::compare_with_assembler;

/// More than this many are likely to have one cause, and each crash costs a run.
const MAX_FINDINGS: usize = 25;
/// The least cases of an instruction, and how many may be drawn for each that runs.
const MIN_CASES: usize = 40;
const DRAWS: usize = 4;

/// Gives what an executable writes, however it ends, and a few words on how that was.
pub type Runner<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(Vec<u8>, String), String>;

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Each names its record and line.
    pub findings: Vec<String>,
    /// The instructions that ran.
    pub instructions: usize,
    /// Those that trap, call the host or are opaque, which are not run.
    pub excluded: usize,
    /// The others that did not run, each with the reason.
    pub unprobed: Vec<(&'static str, &'static str)>,
    /// Those that ran, but whose semantics leave some of what they did unknown.
    pub incomplete: Vec<&'static str>,
    /// What was still to run when there were too many findings.
    pub left: usize,
}

struct Prober<'a> {
    tables: &'static Tables,
    features: u64,
    layout: Layout,
    sampler: Sampler,
    state: State,
    /// An instruction that jumps to its one target.
    jump: Code,
    memory: &'a tdc_mc::link::Memory,
    run: Runner<'a>,
}

/// Probes the instructions for which `is_wanted` holds, given their name.
pub fn probe(
    target: &'static Target,
    options: &Options,
    memory: &tdc_mc::link::Memory,
    is_wanted: &dyn Fn(&str) -> bool,
    run: Runner,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Report, Error> {
    let tables = target.tables();
    let lacks = |what| Error::new(format!("the description of `{}` has no {what}", tables.name));
    let recipe = tables.probe.as_ref().ok_or_else(|| lacks("def of `Probe`"))?;
    let triple = options.triple.as_deref().unwrap_or_default();
    let features = options.assembler_features(tables, triple).map_err(Error::new)?;
    let mut sampler = Sampler::new(tables, features);
    sampler.preferred = recipe.harmless;
    sampler.avoided.extend(tables.frame.return_address.iter().flat_map(|&link| tables[link].units));

    let (mut report, mut waiting) = (Report::default(), VecDeque::new());
    for id in sampler.instructions().filter(|&id| is_wanted(tables[id].form.name)) {
        let own = &tables[id];
        if own.side_effects && own.form.is_partial && !recipe.harmless.contains(&own.form.name) {
            report.excluded += 1;
        } else {
            waiting.push_back(id);
        }
    }
    let mut prober = Prober {
        tables,
        features,
        layout: Layout::new(tables, recipe, features),
        sampler,
        state: State::new(tables, Purpose::Reasoning),
        jump: jump(tables, features)
            .ok_or_else(|| lacks("pattern for `br` that is one instruction"))?,
        memory,
        run,
    };
    prober.state.flushes_floats = true;
    prober.check_harness().map_err(Error::new)?;
    let total = waiting.len();
    while !waiting.is_empty() && report.findings.len() < MAX_FINDINGS {
        prober.batch(&mut waiting, &mut report).map_err(Error::new)?;
        progress(total - waiting.len(), total);
    }
    report.left = waiting.len();
    Ok(report)
}

fn jump(tables: &Tables, features: u64) -> Option<Code> {
    let is_jump = |own: &&Pattern| {
        matches!(own.matches, Match::Node { op: Op::Jump, .. }) && own.requires.holds(features)
    };
    let Emit::Instruction(mut id, arguments) = tables.patterns.iter().find(is_jump)?.emits else {
        return None;
    };

    while let Some(longer) = tables[id].longer.filter(|_| !reaches(tables, id)) {
        id = longer;
    }
    let arg = |argument: &Emit| match *argument {
        Emit::Slot(_) => Some(Arg::Value(0)),
        Emit::Register(reg) => Some(Arg::Register(reg)),
        Emit::Alternative(id, []) => Some(Arg::Alternative(id, Vec::new())),
        _ => None,
    };
    Some(Code::new(id, arguments.iter().map(arg).collect::<Option<_>>()?))
}

fn reaches(tables: &Tables, jump: InstructionId) -> bool {
    let mut ranges = tables[jump].form.operands.iter().filter_map(|spec| tables[spec.ty].range());
    ranges.all(|range| range.bounds().1 > program::LONGEST_JUMP)
}

impl Prober<'_> {
    /// A state must come back as it went in, or nothing else can be trusted.
    fn check_harness(&mut self) -> Result<(), String> {
        let mut program = Program::new(self.tables, &self.layout, self.memory);
        program.add(vec![self.case(Vec::new(), program.site(0))?]);
        let (output, ending) = self.execute(&program)?;
        let record = output.get(..self.layout.size).ok_or_else(|| {
            format!(
                "a program that only loads and stores the registers wrote nothing, and {ending}"
            )
        })?;
        let (after, wanted) = (self.layout.read(record), &program.groups[0][0].slots);
        match after
            .slots
            .iter()
            .zip(wanted)
            .position(|(got, (value, mask))| (got ^ value) & mask != 0)
        {
            Some(slot) => Err(format!(
                "`{}` does not come back from being loaded and stored as `Probed` says",
                self.tables[self.layout.slots[slot].reg].name
            )),
            None => Ok(()),
        }
    }

    /// Runs as many instructions as fit one program. After a crash, the rest wait again.
    fn batch(
        &mut self,
        waiting: &mut VecDeque<InstructionId>,
        report: &mut Report,
    ) -> Result<(), String> {
        let tables = self.tables;
        let (mut program, mut subjects) =
            (Program::new(tables, &self.layout, self.memory), Vec::new());
        while let Some(id) = waiting.pop_front_if(|_| program.has_room()) {
            match self.cases(id, &program) {
                Ok(cases) => {
                    program.add(cases);
                    subjects.push(id);
                }
                Err(SYSTEM) => report.excluded += 1,
                Err(why) => report.unprobed.push((tables[id].form.name, why)),
            }
        }
        let (output, ending) = self.execute(&program)?;
        let mut rest = &output[..];
        for (index, (&id, cases)) in subjects.iter().zip(&program.groups).enumerate() {
            let (form, records) =
                (&tables[id].form, rest.split_off(..cases.len() * self.layout.size));
            let finding = match records {
                Some(records) => {
                    let mut each = cases.iter().zip(records.chunks(self.layout.size));
                    each.find_map(|(case, record)| self.judge(case, &self.layout.read(record)))
                }
                None => {
                    Some(format!("the program {ending} on {}", self.crashing(cases.len(), id)?))
                }
            };
            report.instructions += 1;
            report
                .findings
                .extend(finding.map(|why| format!("{}: {}: {why}", form.origin, form.name)));
            report
                .incomplete
                .extend(cases.iter().any(|case| case.has_unknown).then_some(form.name));
            if records.is_none() {
                subjects[index + 1..].iter().rev().for_each(|&later| waiting.push_front(later));
                break;
            }
        }
        Ok(())
    }

    /// A case with which the instruction does not come to its end, as text. Each is a group by
    /// itself.
    fn crashing(&mut self, count: usize, id: InstructionId) -> Result<String, String> {
        let mut program = Program::new(self.tables, &self.layout, self.memory);
        for round in 0..DRAWS * count {
            if program.room() > 0
                && let Ok(case) = self.draw(id, round, program.site(0))
            {
                program.add(vec![case]);
            }
        }
        let done = self.execute(&program)?.0.len() / self.layout.size;
        Ok(match program.groups.get(done) {
            Some(cases) => format!("`{}`{}", self.text(&cases[0].codes), cases[0].given),
            None => "one of its cases".to_owned(),
        })
    }

    fn cases(&mut self, id: InstructionId, program: &Program) -> Result<Vec<Case>, Reason> {
        let wanted =
            (2 * variants(self.tables, &self.tables[id].form)).max(MIN_CASES).min(program.room());
        let (mut cases, mut why) = (Vec::new(), SYSTEM);
        for round in 0..DRAWS * wanted {
            match self.draw(id, round, program.site(cases.len())) {
                Ok(case) => cases.push(case),
                Err(reason) => why = if reason == SYSTEM { why } else { reason },
            }
            if cases.len() == wanted {
                break;
            }
        }
        if cases.is_empty() { Err(why) } else { Ok(cases) }
    }

    fn draw(
        &mut self,
        id: InstructionId,
        round: usize,
        site: program::Site,
    ) -> Result<Case, Reason> {
        let count = variants(self.tables, &self.tables[id].form);
        // Under a condition, half of the cases would do nothing.
        self.sampler.is_unconditional = self.sampler.noise.below(4) > 0;
        self.sampler.has_small_numbers = self.sampler.noise.below(3) == 0;
        // Each operand meets each of its alternatives, and in time each of the others'.
        self.sampler.mixes_variants = round >= count;
        let codes = self.sampler.example(id, round, round);
        self.case(codes.ok_or("no operands were found that it accepts")?, site)
    }

    /// The instructions of the recipe that copies a register, if they are that simple.
    fn copy(&self, to: Reg, from: Reg) -> Option<Vec<Code>> {
        crate::rules::recipe_code(self.tables, self.features, Job::Copy, [to, from], 0)
            .filter(|codes| codes.len() == 1)
    }
}
