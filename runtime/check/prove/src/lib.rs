//! Proves the rules of a description for all inputs, with the SMT solver Z3.
//!
//! The solver is asked for inputs that break a claim. If there are none, the claim is proved. If it
//! gives some, they are worked out again here, so that a refutation never rests on what the formula
//! leaves uninterpreted. This crate is the contract among tdc's own; it is not a stable interface.

mod formula;
pub mod mine;

use std::io;
use std::sync::Mutex;

use easy_smt::{Context, ContextBuilder};
use rustc_hash::FxHashMap;
use tdc_check::Target;
use tdc_check::rules::{Assignment, Claim, Finding, Prover, Question, Rule, Rules, Verdict};
use tdc_sim::{State, Term};

use formula::{Formula, formula};

/// How to run the solver.
pub struct Settings<'a> {
    pub program: &'a str,
    /// For one case of a rule.
    pub seconds: u32,
}

/// Proves the rules for which `is_wanted` holds. `progress` is told how many are done, of how many.
pub fn prove(
    target: &'static Target,
    settings: &Settings,
    is_wanted: &dyn Fn(Rule) -> bool,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Vec<Finding>, String> {
    let failure = |why: io::Error| {
        format!("cannot run the solver `{}`: {why}; it is in the package z3", settings.program)
    };
    let known = Mutex::default();
    let idle = Mutex::new(vec![Solver::start(settings, &known).map_err(failure)?]);
    let (rules, error, done) = (Rules::new(target), Mutex::new(None), Mutex::new(0));
    let wanted: Vec<Rule> = rules.all().into_iter().filter(|&rule| is_wanted(rule)).collect();
    let findings = rules.prove(&wanted, &|work| {
        let kept = lock(&idle).pop();
        match kept.map_or_else(|| Solver::start(settings, &known), Ok) {
            Ok(mut solver) => {
                solver.has_timed_out = false;
                work(&mut solver);
                match solver.error.take() {
                    Some(why) => *lock(&error) = Some(why),
                    None => lock(&idle).push(solver),
                }
            }
            Err(why) => *lock(&error) = Some(why),
        }
        let mut done = lock(&done);
        *done += 1;
        progress(*done, wanted.len());
    });
    lock(&error).take().map_or(Ok(findings), |why| Err(failure(why)))
}

fn lock<T>(shared: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().expect("no thread panics")
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    NoInputs,
    SomeInputs,
    OutOfTime,
}

struct Solver<'a> {
    context: Context,
    seconds: u32,
    /// The answers that need no inputs, for all solvers. Many cases come to the same formula.
    known: &'a Mutex<FxHashMap<Vec<String>, Answer>>,
    /// One case of the current rule was too hard, so the others are not tried.
    has_timed_out: bool,
    error: Option<io::Error>,
}

impl Prover for Solver<'_> {
    fn prove(&mut self, state: &State, claim: &Claim, question: &Question) -> Verdict {
        self.decide(state, claim, question).unwrap_or_else(|why| {
            self.error = Some(why);
            Verdict::Unknown("the solver has failed".to_owned())
        })
    }

    fn may_hold(&mut self, state: &State, condition: Term) -> bool {
        let answer = self.ask(
            &formula(state.tables, &state.terms, condition, true),
            &mut Assignment::new(state.tables),
        );
        answer.map_err(|why| self.error = Some(why)) != Ok(Answer::NoInputs)
    }
}

impl<'a> Solver<'a> {
    fn start(
        settings: &Settings,
        known: &'a Mutex<FxHashMap<Vec<String>, Answer>>,
    ) -> io::Result<Solver<'a>> {
        let context =
            ContextBuilder::new().solver(settings.program).solver_args(["-smt2", "-in"]).build()?;
        Ok(Solver { context, seconds: settings.seconds, known, has_timed_out: false, error: None })
    }

    fn decide(&mut self, state: &State, claim: &Claim, question: &Question) -> io::Result<Verdict> {
        let (verdict, inputs) =
            (self.search(state, claim, question, question.doubt)?, question.failure);
        // What the description leaves unsaid may have hidden a real failure.
        if matches!(verdict, Verdict::Unknown(_))
            && inputs != question.doubt
            && !self.has_timed_out
            && let refuted @ Verdict::Refuted(_) = self.search(state, claim, question, inputs)?
        {
            return Ok(refuted);
        }
        Ok(verdict)
    }

    /// Looks for inputs that meet `condition`.
    fn search(
        &mut self,
        state: &State,
        claim: &Claim,
        question: &Question,
        condition: Term,
    ) -> io::Result<Verdict> {
        let mut is_exact = false;
        loop {
            let (own, mut inputs) = (
                formula(state.tables, &state.terms, condition, is_exact),
                Assignment::new(state.tables),
            );
            let why = match self.ask(&own, &mut inputs)? {
                Answer::NoInputs => return Ok(Verdict::Holds),
                Answer::SomeInputs
                    if let Some(verdict) = claim.verdict(state, question, &mut inputs) =>
                {
                    return Ok(verdict);
                }
                Answer::OutOfTime => format!("the solver needs more than {} seconds", self.seconds),
                Answer::SomeInputs if own.has_loose_table => {
                    is_exact = true;
                    continue;
                }
                Answer::SomeInputs if own.has_floats => {
                    "it depends on what arithmetic on floats gives".to_owned()
                }
                Answer::SomeInputs => {
                    return Err(io::Error::other("its inputs do not meet the formula"));
                }
            };
            return Ok(Verdict::Unknown(why));
        }
    }

    fn ask(&mut self, formula: &Formula, inputs: &mut Assignment) -> io::Result<Answer> {
        if let Some(&answer) = lock(self.known).get(&formula.lines) {
            return Ok(answer);
        } else if self.has_timed_out {
            return Ok(Answer::OutOfTime);
        }
        self.context.push()?;
        for lines in formula.lines.chunks(256) {
            self.context.raw_send(self.context.atom(lines.join("\n")))?;
            for _ in lines {
                self.expect(&["success"])?;
            }
        }
        let milliseconds = self.seconds.saturating_mul(1000);
        self.context.raw_send(
            self.context.atom(format!("(check-sat-using (try-for qfbv {milliseconds}))")),
        )?;
        let answer = [Answer::NoInputs, Answer::SomeInputs, Answer::OutOfTime]
            [self.expect(&["unsat", "sat", "unknown"])?];
        if answer == Answer::SomeInputs {
            for (term, name) in &formula.inputs {
                inputs.set(*term, self.value(name)?);
            }
            for (address, byte) in &formula.bytes {
                inputs.set_byte(self.value(address)? as u64, self.value(byte)? as u8);
            }
        } else {
            lock(self.known).insert(formula.lines.clone(), answer);
        }
        self.has_timed_out = answer == Answer::OutOfTime;
        self.context.pop()?;
        Ok(answer)
    }

    /// Which of `words` the solver says next.
    fn expect(&mut self, words: &[&str]) -> io::Result<usize> {
        let reply = self.context.raw_recv()?;
        let position = words.iter().position(|&word| self.context.get_atom(reply) == Some(word));
        position
            .ok_or_else(|| io::Error::other(format!("it says `{}`", self.context.display(reply))))
    }

    fn value(&mut self, name: &str) -> io::Result<u128> {
        let pairs = self.context.get_value(vec![self.context.atom(name)])?;
        let value = pairs.first().and_then(|pair| self.context.get_u128(pair.1));
        value.ok_or_else(|| io::Error::other(format!("it gives no value for `{name}`")))
    }
}
