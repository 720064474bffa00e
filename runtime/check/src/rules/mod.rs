//! A description's rules, as claims about the semantics of their instructions.
//!
//! A rule has a case for each way of giving it types, alternatives, kinds of register and registers
//! that may be the same. Within a case all values are terms, so one [`Claim`] serves both for a test
//! on chosen values and for a proof on all.

mod algebra;
mod case;
mod choices;
mod claim;
mod expansions;
mod instructions;
mod kinds;
mod loops;
mod numbers;
mod operands;
mod peepholes;
mod recipes;
mod selection;
mod sequence;
mod test;
mod unfold;
mod window;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use tdc_backend::Target;
use tdc_sim::{Purpose, State, Term};
use tdc_tables::*;

use case::{Case, Skip};
use choices::Choices;
pub use claim::{Claim, Question};

pub use recipes::recipe_code;
use selection::Selection;
pub use test::Assignment;

/// A rule with more cases than this is not proved.
const MAX_CASES: usize = 20_000;
/// Once so many of its cases have no claim, the rest are unlikely to.
const MAX_GAPS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Its semantics make sense, and so does what its bytes decode to once they are relocated.
    Instruction(InstructionId),
    Pattern(PatternId),
    Peephole(usize),
    Recipe(usize),
    /// The `Entry` and `Return` of a convention that has a window.
    Window(ConventionId),
    /// A start of the `HardwareLoop`, with its end.
    Loop(InstructionId, InstructionId),
    Expansion(usize),
    Simplification(usize),
    Longer(InstructionId),
    Forwarding(InstructionId),
    OppositeBranch(InstructionId),
    OppositeCondition(AlternativeId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// By the test or the proof that was asked for.
    Holds,
    Unknown(String),
    /// With the values that show it.
    Refuted(String),
    /// The semantics of this form make no sense.
    Meaningless(&'static str, String),
}

pub struct Finding {
    pub rule: Rule,
    pub verdict: Verdict,
    pub has_floats: bool,
}

/// Decides what a test on values has left standing.
pub trait Prover {
    /// `Holds`, or else `Unknown` or `Refuted`.
    fn prove(&mut self, state: &State, claim: &Claim, question: &Question) -> Verdict;
    /// Whether a term of one bit may be 1.
    fn may_hold(&mut self, state: &State, condition: Term) -> bool;
}

/// Gives some work a prover to use.
pub type Lender<'a> = &'a (dyn Fn(&mut dyn FnMut(&mut dyn Prover)) + Sync);

/// What one case came to, and the rules that it rests on, outermost first.
struct Outcome {
    rules: Vec<Rule>,
    verdict: Verdict,
    has_floats: bool,
}

pub struct Rules {
    tables: &'static Tables,
    selection: Selection,
}

impl Rule {
    /// `file:line`, and then that of each `defm` that made it.
    pub fn origin(self, tables: &Tables) -> &'static str {
        match self {
            Rule::Instruction(id)
            | Rule::Longer(id)
            | Rule::Forwarding(id)
            | Rule::OppositeBranch(id) => tables[id].form.origin,
            Rule::OppositeCondition(id) => tables[id].form.origin,
            Rule::Pattern(id) => tables[id].origin,
            Rule::Window(id) => tables[id].origin,
            Rule::Loop(..) => tables.hardware_loop.map_or("", |own| own.origin),
            Rule::Peephole(index) => tables.peepholes[index].origin,
            Rule::Recipe(index) => tables.recipes[index].origin,
            Rule::Expansion(index) => tables.expansions[index].origin,
            Rule::Simplification(index) => tables.simplifications[index].origin,
        }
    }

    /// What it is, in a few words.
    pub fn text(self, tables: &Tables) -> String {
        let name = |id: Option<InstructionId>| id.map_or("", |id| tables[id].form.name);
        match self {
            Rule::Instruction(id) => format!("the encoding of `{}`", name(Some(id))),
            Rule::Pattern(id) => format!("the pattern `{}`", tables[id].text),
            Rule::Peephole(index) => {
                let rule = &tables.peepholes[index];
                let [old, new] = [Emit::Sequence(rule.matches), rule.emits]
                    .map(|own| instruction_names(tables, own));
                format!("the rewrite of `{old}` as `{new}`")
            }
            Rule::Recipe(index) => {
                let own = &tables.recipes[index];
                format!("the `{:?}` recipe `{}`", own.job, instruction_names(tables, own.emits))
            }
            Rule::Expansion(index) => {
                format!("the expansion of `{}`", tables.expansions[index].op.name())
            }
            Rule::Simplification(index) => {
                format!("a simplification of `{}`", tables.simplifications[index].op.name())
            }
            Rule::Window(_) => "the window of a convention".to_owned(),
            Rule::Loop(start, end) => {
                format!("the loop from `{}` to `{}`", name(Some(start)), name(Some(end)))
            }
            Rule::Longer(id) => {
                format!("`{}` as the `Longer` of `{}`", name(tables[id].longer), name(Some(id)))
            }
            Rule::Forwarding(id) => format!(
                "`{}` as the `Forwarding` of `{}`",
                name(tables[id].forwarding),
                name(Some(id))
            ),
            Rule::OppositeBranch(id) => {
                format!("`{}` as the opposite of `{}`", name(tables[id].opposite), name(Some(id)))
            }
            Rule::OppositeCondition(id) => {
                let other = tables[id].opposite.unwrap_or(id);
                format!(
                    "`{}` as the opposite of `{}`",
                    tables[other].form.name, tables[id].form.name
                )
            }
        }
    }
}

fn instruction_names(tables: &Tables, emits: Emit) -> String {
    let steps =
        if let Emit::Sequence(steps) = emits { steps } else { std::slice::from_ref(&emits) };
    let name =
        |step: &Emit| if let Emit::Instruction(id, _) = *step { tables[id].form.name } else { "" };
    steps.iter().map(name).collect::<Vec<_>>().join("; ")
}

impl Rules {
    /// A complex pattern is tested only if the target has its hook.
    pub fn new(target: &'static Target) -> Rules {
        Rules { tables: target.tables(), selection: Selection::new(target) }
    }

    pub fn all(&self) -> Vec<Rule> {
        let (tables, mut all) = (self.tables, Vec::new());
        for (own, id) in tables.instructions.iter().zip((0..).map(InstructionId)) {
            all.extend((!own.is_pseudo).then_some(Rule::Instruction(id)));
            all.extend(own.longer.map(|_| Rule::Longer(id)));
            all.extend(own.forwarding.map(|_| Rule::Forwarding(id)));
            all.extend(own.opposite.filter(|&other| other >= id).map(|_| Rule::OppositeBranch(id)));
        }
        for (own, id) in tables.alternatives.iter().zip((0..).map(AlternativeId)) {
            all.extend(
                own.opposite.filter(|&other| other >= id).map(|_| Rule::OppositeCondition(id)),
            );
        }
        all.extend((0..tables.patterns.len() as u16).map(|index| Rule::Pattern(PatternId(index))));
        all.extend((0..tables.peepholes.len()).map(Rule::Peephole));
        all.extend((0..tables.recipes.len()).map(Rule::Recipe));
        for (own, id) in tables.conventions.iter().zip((0..).map(ConventionId)) {
            all.extend((!own.window.is_empty()).then_some(Rule::Window(id)));
        }
        if let Some(own) = tables.hardware_loop {
            all.extend(own.starts.iter().map(|&start| Rule::Loop(start, own.end)));
        }
        all.extend((0..tables.expansions.len()).map(Rule::Expansion));
        all.extend((0..tables.simplifications.len()).map(Rule::Simplification));
        all
    }

    /// Tests each rule on values, varying one operand at a time.
    pub fn test(&self, rules: &[Rule]) -> Vec<Finding> {
        let fresh = || State::new(self.tables, Purpose::Reasoning);
        let outcomes = rules.par_iter().map_init(fresh, |state, &rule| {
            // A recipe has few operands, and may be for only one pair of registers.
            let outcomes = self.cases(state, rule, matches!(rule, Rule::Recipe(_)), None);
            // A peephole may apply only where several operands are special at once.
            if outcomes.is_empty() && matches!(rule, Rule::Peephole(_)) {
                return self.cases(state, rule, true, None);
            }
            outcomes
        });
        findings(rules, outcomes.flatten_iter().collect())
    }

    /// Tests every case of each rule, and has what stands proved.
    pub fn prove(&self, rules: &[Rule], with_prover: Lender) -> Vec<Finding> {
        let fresh = || State::new(self.tables, Purpose::Reasoning);
        let outcomes = rules.par_iter().with_max_len(1).map_init(fresh, |state, &rule| {
            let mut outcomes = Vec::new();
            with_prover(&mut |prover| outcomes = self.cases(state, rule, true, Some(prover)));
            outcomes
        });
        findings(rules, outcomes.flatten_iter().collect())
    }

    fn cases(
        &self,
        state: &mut State,
        rule: Rule,
        is_exhaustive: bool,
        mut prover: Option<&mut dyn Prover>,
    ) -> Vec<Outcome> {
        let (mut choices, mut outcomes) = (Choices::new(is_exhaustive), Vec::new());
        let (mut tests, mut gaps) = (0, 0);
        for count in 1.. {
            let mut case = Case::new(state, &mut choices, &self.selection.kinds);
            let built = match rule {
                Rule::Instruction(id) => case.instruction_rule(id),
                Rule::Pattern(id) => self.selection.pattern_rule(&mut case, id),
                Rule::Peephole(index) => case.peephole_rule(&self.tables.peepholes[index]),
                Rule::Recipe(index) => case.recipe_rule(index),
                Rule::Window(id) => case.window_rule(&self.tables[id]),
                Rule::Loop(start, end) => case.loop_rule(start, end),
                Rule::Expansion(index) => case.expansion_rule(&self.tables.expansions[index]),
                Rule::Simplification(index) => {
                    case.simplification_rule(&self.tables.simplifications[index])
                }
                Rule::Longer(id) => case.twin_rule(id, self.tables[id].longer),
                Rule::Forwarding(id) => case.twin_rule(id, self.tables[id].forwarding),
                Rule::OppositeBranch(id) => case.opposite_branch_rule(id),
                Rule::OppositeCondition(id) => case.opposite_condition_rule(id),
            };
            let claim = case.claim;
            let has_floats = claim.has_floats || state.terms.float_widths().next().is_some();
            let verdict = match built {
                Ok(()) => decide(state, &claim, &mut tests, &mut prover),
                Err(Skip::Impossible) => None,
                Err(Skip::Verdict(verdict)) => {
                    gaps += 1;
                    Some(verdict)
                }
            };
            let inner = claim.patterns.iter().map(|&id| Rule::Pattern(id));
            let rules: Vec<_> = [rule].into_iter().chain(inner).collect();
            outcomes.extend(verdict.map(|verdict| Outcome { rules, verdict, has_floats }));
            if !choices.advance() || gaps == MAX_GAPS {
                break;
            } else if count == MAX_CASES {
                let verdict = Verdict::Unknown(format!("it has more than {MAX_CASES} cases"));
                outcomes.push(Outcome { rules: vec![rule], verdict, has_floats: false });
                break;
            }
        }
        outcomes
    }
}

/// `None` if no values were found that meet the claim's assumptions. `tests` counts the claims of its
/// rule that needed values, since the first few deserve more of them.
fn decide(
    state: &mut State,
    claim: &Claim,
    tests: &mut usize,
    prover: &mut Option<&mut dyn Prover>,
) -> Option<Verdict> {
    let question = claim.question(state);
    if state.terms.is(question.assumed, false) {
        return None;
    } else if state.terms.is(question.doubt, false) {
        return Some(Verdict::Holds);
    }
    *tests += 1;
    match (test::test(state, claim, &question, (400 / *tests).max(16)), prover) {
        (Some(refuted @ Verdict::Refuted(_)), _) => Some(refuted),
        (tested, Some(prover)) => (tested.is_some() || prover.may_hold(state, question.assumed))
            .then(|| prover.prove(state, claim, &question)),
        (tested, None) => tested,
    }
}

/// A case that fails may rest on several patterns. The one whose cases fail most often is blamed.
fn findings(rules: &[Rule], outcomes: Vec<Outcome>) -> Vec<Finding> {
    let mut counts = FxHashMap::<Rule, (usize, usize)>::default();
    for outcome in &outcomes {
        for &rule in &outcome.rules {
            let (failures, all) = counts.entry(rule).or_default();
            *failures += usize::from(matches!(outcome.verdict, Verdict::Refuted(_)));
            *all += 1;
        }
    }
    let rank = |verdict: &Verdict| match verdict {
        Verdict::Holds => 0,
        Verdict::Unknown(_) => 1,
        Verdict::Refuted(_) => 2,
        Verdict::Meaningless(..) => 3,
    };
    let mut verdicts = FxHashMap::<Rule, Verdict>::default();
    // A rule is about floats if one of its own cases is, or else every case that rests on it.
    let (mut with_floats, mut without_floats) =
        (FxHashSet::<Rule>::default(), FxHashSet::<Rule>::default());
    for outcome in outcomes {
        let share = |rule: &&Rule| (counts[*rule].0 * 1000 / counts[*rule].1, counts[*rule].0);
        let blamed = outcome.rules.iter().max_by_key(share).copied();
        for &rule in &outcome.rules {
            let verdict = match &outcome.verdict {
                Verdict::Refuted(_) if Some(rule) != blamed => {
                    Verdict::Unknown("it rests on a pattern that is refuted".to_owned())
                }
                own => own.clone(),
            };
            if verdicts.get(&rule).is_none_or(|old| rank(old) < rank(&verdict)) {
                verdicts.insert(rule, verdict);
            }
        }
        if outcome.has_floats {
            with_floats.insert(outcome.rules[0]);
        } else {
            without_floats.extend(outcome.rules);
        }
    }
    let finding = |&rule: &Rule| Finding {
        rule,
        verdict: verdicts.remove(&rule).unwrap_or_else(|| {
            Verdict::Unknown("no case was found in which it applies".to_owned())
        }),
        has_floats: with_floats.contains(&rule)
            || counts.contains_key(&rule) && !without_floats.contains(&rule),
    };
    // An expansion is often for other CPUs, and then no rule of this one.
    let applies = |rule: &&Rule| counts.contains_key(rule) || !matches!(rule, Rule::Expansion(_));
    rules.iter().filter(applies).map(finding).collect()
}
