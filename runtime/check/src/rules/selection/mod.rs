//! A pattern's instructions compute what it matches.
//!
//! An operand's pattern is *exact* if, after its steps, its alternative stands for the very value
//! that it matches. That is a rule of its own, and those that have the operand are then checked
//! with the alternative alone, whatever led to it. Any other operand's pattern is checked within
//! each pattern that can have it. This keeps the cases few, and leaves none out.

mod bind;
mod emit;
mod hooks;
mod intrinsics;
mod lanes;
mod root;

use rustc_hash::{FxHashMap, FxHashSet};
use tdc_backend::Target;
use tdc_sim::{Purpose, State, Store, Term};
use tdc_tables::*;

use super::case::{Built, Case, Skip};
use super::choices::Choices;
use super::kinds::Kinds;
use super::numbers::Symbol;
use super::{Verdict, decide};
use emit::{Step, Virtual};
use hooks::Accepted;

pub(super) struct Selection {
    tables: &'static Tables,
    /// The patterns that give each alternative.
    patterns: Vec<Vec<PatternId>>,
    inexact: FxHashSet<PatternId>,
    pub(super) kinds: Kinds,
    /// The alternatives that some operand's pattern has in its result.
    selectable: FxHashSet<AlternativeId>,
    /// The types that are kept with their sign above them, by what that needs of the processor.
    sign_extended: Vec<(TypeSet, Requires)>,
    accepted: FxHashMap<(ComplexId, Ty), Vec<Accepted>>,
}

/// What a name of a pattern stands for.
#[derive(Clone, Default)]
enum Bound {
    #[default]
    Nothing,
    Register(Virtual),
    /// Of 64 bits.
    Number(Term),
    Symbol(Symbol),
    /// An operand's value as its instruction sees it: a target, or any field of a symbol.
    Field(Term),
    Pattern(PatternId, Frame),
    /// With any operands, and with these values in the cells that its patterns' steps write.
    Alternative(AlternativeId, Frame, Vec<(usize, Term)>),
}

/// For each name, also the value that it has matched.
type Frame = Vec<(Bound, Option<(Term, Ty)>)>;

/// One case of a pattern, while its claim is built.
struct Draft<'c, 'a> {
    case: &'c mut Case<'a>,
    selection: &'c Selection,
    tables: &'static Tables,
    depth: usize,
    /// The start of the offset table.
    table: Term,
    /// The address and the bytes of each access of the match.
    accesses: Vec<(Term, u32)>,
    /// What the match stores.
    stores: Vec<Store>,
    /// Whether the match jumps, and where.
    jump: Option<(Term, Term)>,
    virtuals: Vec<emit::Contents>,
    /// The steps that have their place, and those of groups that are still open.
    steps: Vec<Step>,
    held: Vec<Step>,
    /// Registers that a step has put a value `into`.
    pinned: Vec<Reg>,
    /// What instructions are said to compute on the way.
    provided: Vec<(Virtual, Term, Ty)>,
    /// What the match gives besides its value.
    other_results: Vec<Term>,
}

/// Visits each instruction and alternative of a result.
fn visit(emits: &Emit, each: &mut impl FnMut(&Emit)) {
    match *emits {
        Emit::Instruction(_, parts) | Emit::Alternative(_, parts) => {
            each(emits);
            parts.iter().for_each(|part| visit(part, each));
        }
        Emit::Sequence(steps) => steps.iter().for_each(|step| visit(step, each)),
        Emit::Let(_, inner)
        | Emit::Into(_, inner)
        | Emit::Part(_, inner)
        | Emit::Provide(_, _, inner) => visit(inner, each),
        Emit::Otherwise(step, old) => [step, old].into_iter().for_each(|part| visit(part, each)),
        _ => {}
    }
}

impl Selection {
    pub(super) fn new(target: &'static Target) -> Selection {
        let tables = target.tables();
        let mut selection = Selection {
            tables,
            patterns: vec![Vec::new(); tables.alternatives.len()],
            inexact: FxHashSet::default(),
            kinds: Kinds::new(tables),
            selectable: FxHashSet::default(),
            sign_extended: tables
                .patterns
                .iter()
                .filter_map(|own| Some((own.extends_sign_freely()?, own.requires)))
                .collect(),
            accepted: hooks::accepted(target),
        };
        let ids = || (0..tables.patterns.len() as u16).map(PatternId);
        for id in ids() {
            let Some(alternative) = tables[id].emits.alternative() else { continue };
            selection.patterns[alternative.index()].push(id);
            visit(&tables[id].emits, &mut |part| {
                if let Emit::Alternative(own, _) = *part {
                    selection.selectable.insert(own);
                }
            });
        }
        let (mut state, mut started) =
            (State::new(tables, Purpose::Reasoning), FxHashSet::default());
        for id in ids().filter(|&id| tables[id].emits.alternative().is_some()) {
            selection.classify(id, &mut state, &mut started);
        }
        selection
    }

    /// Finds whether an operand's pattern is exact, after those that it can have. One that can have
    /// itself may take itself to be exact, since the value that it then has is a smaller one.
    fn classify(&mut self, id: PatternId, state: &mut State, started: &mut FxHashSet<PatternId>) {
        if !started.insert(id) {
            return;
        }
        let (tables, pattern) = (self.tables, &self.tables[id]);
        for operand in (0..pattern.slots).filter_map(|slot| pattern.matches.operand_of(slot)) {
            for alternative in tables[operand].kind.alternatives() {
                for inner in self.patterns[alternative.index()].clone() {
                    self.classify(inner, state, started);
                }
            }
        }
        let (mut choices, mut tests) = (Choices::new(false), 0);
        loop {
            let mut case = Case::new(state, &mut choices, &self.kinds);
            let (built, claim) = (self.pattern_rule(&mut case, id), case.claim);
            let verdict = match built {
                Ok(()) => decide(state, &claim, &mut tests, &mut None),
                Err(Skip::Verdict(Verdict::Unknown(why))) if why == hooks::UNPROVED => None,
                Err(Skip::Impossible) => None,
                Err(Skip::Verdict(verdict)) => Some(verdict),
            };
            if verdict.is_some_and(|own| own != Verdict::Holds) {
                self.inexact.insert(id);
                return;
            } else if !choices.advance() {
                return;
            }
        }
    }

    /// Whether every pattern for an operation ends in an instruction that clears the rest of a
    /// register.
    fn leaves_zeros_above(&self, op: Op, ty: Ty) -> bool {
        let tables = self.tables;
        let clears = |mut last: &Emit| {
            while let Emit::Sequence([.., inner])
            | &Emit::Let(_, inner)
            | &Emit::Provide(_, _, inner) = last
            {
                last = inner;
            }
            let Emit::Instruction(id, _) = *last else { return false };
            let class =
                tables[id].form.operands.first().and_then(|own| tables[own.ty].kind.class());
            class.is_some_and(|id| {
                tables[id].fill == Fill::Zeros && u32::from(tables[id].bits) == ty.bits()
            })
        };
        let is_for = |pattern: &&Pattern| {
            pattern.emits.alternative().is_none()
                && matches!(pattern.matches, Match::Node { op: own, types, .. } if own == op && types.contains(ty))
        };
        tables.patterns.iter().filter(is_for).all(|pattern| clears(&pattern.emits))
    }

    pub(super) fn pattern_rule(&self, case: &mut Case, id: PatternId) -> Built {
        if self.inexact.contains(&id) {
            return Err(Skip::Impossible);
        }
        let table = case.any_address(self.tables.pointer.bytes());
        let mut draft = Draft {
            case,
            selection: self,
            tables: self.tables,
            depth: 0,
            table,
            accesses: Vec::new(),
            stores: Vec::new(),
            jump: None,
            virtuals: Vec::new(),
            steps: Vec::new(),
            held: Vec::new(),
            pinned: Vec::new(),
            provided: Vec::new(),
            other_results: Vec::new(),
        };
        draft.claim(id)
    }
}
