//! Patterns that can never fire, stores that cannot store, and branches that cannot grow.

use rustc_hash::FxHashMap;
use tdc_tables::*;

use super::{Linter, instructions};
use crate::mistake::Mistake;

impl Linter<'_, '_> {
    pub(super) fn patterns(&mut self) {
        let (tables, mut alike) = (self.tables, FxHashMap::<Match, Vec<usize>>::default());
        tables
            .patterns
            .iter()
            .enumerate()
            .for_each(|(index, pattern)| alike.entry(pattern.matches).or_default().push(index));
        let legal = TypeSet(
            tables
                .registers
                .classes
                .iter()
                .fold(TypeSet::of(Ty::Void).0, |all, class| all | class.types.0),
        );
        let is_jump =
            |pattern: &&Pattern| matches!(pattern.matches, Match::Node { op: Op::Jump, .. });
        let jumps =
            tables.patterns.iter().filter(is_jump).flat_map(|pattern| instructions(&pattern.emits));
        let jump_reach = jumps.map(|id| self.reach(id)).min().unwrap_or(0);
        for (index, pattern) in tables.patterns.iter().enumerate() {
            let implied = tables
                .features
                .iter()
                .enumerate()
                .filter(|(bit, _)| pattern.requires.all >> bit & 1 == 1);
            let shadow_of = |own: usize| {
                alike[&tables.patterns[own].matches]
                    .iter()
                    .find(|&&other| self.always_beats(other, own))
            };
            // A def may give several patterns, one for each order of its operands.
            let owners = &self.description.owners;
            let shadow = shadow_of(index).filter(|_| {
                (0..owners.len())
                    .all(|own| owners[own] != owners[index] || shadow_of(own).is_some())
            });
            let why = match shadow {
                _ if implied.fold(0, |bits, (_, feature)| bits | feature.bits)
                    & pattern.requires.none
                    != 0 =>
                {
                    Some("no processor can meet its predicates".to_owned())
                }
                Some(&other) => Some(format!(
                    "the pattern at {} matches the same, and always wins",
                    tables.patterns[other].origin
                )),
                None => unseen(tables, &pattern.matches, legal),
            };
            if let Some(why) = why.filter(|_| index < self.description.first_found) {
                self.blame_pattern(
                    Mistake::NeverFires,
                    index,
                    format!("this pattern can never fire: {why}"),
                );
            }
            self.read_only(index, &pattern.matches);
            if let Match::Node { op: Op::Branch, .. } = pattern.matches {
                instructions(&pattern.emits)
                    .into_iter()
                    .filter(|&id| tables[id].kind == Kind::Branch)
                    .for_each(|id| self.distance(id, jump_reach));
            }
        }
        for (own, id) in tables.instructions.iter().zip(0..) {
            let Some(longer) = own.longer else { continue };
            let kinds = |one: &Instruction| (one.kind, one.form.operands.len());
            if kinds(&tables[longer]) != kinds(own)
                || tables.reach(longer) <= tables.reach(InstructionId(id))
            {
                self.blame_form(
                    Mistake::BranchDistance,
                    &own.form,
                    "`Longer` must be a branch with more reach and the same operands".to_owned(),
                );
            }
        }
    }

    fn always_beats(&self, winner: usize, loser: usize) -> bool {
        let tables = self.tables;
        let (a, b) = (&tables.patterns[winner], &tables.patterns[loser]);
        // The selector also weighs the class of the result, and which operand is overwritten.
        let result = |pattern: &'static Pattern| {
            instructions(&pattern.emits)
                .last()
                .map(|&id| tables[id].form)
                .map(|form| form.operands[..form.results()].first().map(|spec| spec.ty))
        };
        let is_tied = |id: InstructionId| {
            tables[id].form.operands.iter().any(|spec| matches!(spec.role, Role::Tied(_)))
        };
        let last = if let Emit::Sequence([.., last]) = a.emits { *last } else { a.emits };
        let overwrites =
            matches!(last, Emit::Otherwise(..)) || instructions(&a.emits).into_iter().any(is_tied);
        let is_offered_too = |mine: AlternativeId, theirs: AlternativeId| {
            let mut choices = tables.operands.iter().map(|ty| ty.kind.alternatives());
            choices.all(|choice| !choice.contains(&mine) || choice.contains(&theirs))
        };
        // A loop may give an operation with its operands in both orders.
        a.origin != b.origin
            && (a.cost, winner) < (b.cost, loser)
            && (a.size_cost, winner) < (b.size_cost, loser)
            && a.guards.is_empty()
            && a.ordering.covers(b.ordering)
            && a.requires.and(b.requires) == b.requires
            && result(a) == result(b)
            && (!overwrites || a.emits == b.emits)
            && match (a.emits.alternative(), b.emits.alternative()) {
                (Some(theirs), Some(mine)) => is_offered_too(mine, theirs),
                (theirs, mine) => theirs == mine,
            }
    }

    fn read_only(&mut self, index: usize, pattern: &Match) {
        let tables = self.tables;
        let Match::Node { op, operands, .. } = *pattern else { return };
        let address = match op.shape() {
            Shape::Store => operands[1],
            Shape::Exchange => operands[0],
            _ => return,
        };
        let operand = match address {
            Match::Operand { operand, .. } => Some(operand),
            Match::Same(slot) => operands.iter().find_map(|value| value.operand_of(slot)),
            _ => None,
        };
        if let Some(OperandKind::Choice { alternatives, .. }) = operand.map(|id| tables[id].kind)
            && let Some(&mode) = alternatives.iter().find(|&&id| tables[id].is_read_only)
        {
            self.blame_pattern(
                Mistake::ReadOnly,
                index,
                format!("this stores through `{}`, which is read-only", tables[mode].form.name),
            );
        }
    }

    /// The greatest distance of the branch or a longer form of it.
    fn reach(&self, id: InstructionId) -> i64 {
        let tables = self.tables;
        let forms = std::iter::successors(Some(id), |&id| tables[id].longer)
            .take(tables.instructions.len());
        forms.map(|id| tables.reach(id)).max().unwrap_or(0)
    }

    fn distance(&mut self, id: InstructionId, jump_reach: i64) {
        let (tables, own) = (self.tables, &self.tables[id]);
        let has_opposite = |id: PatternId| {
            tables[id].emits.alternative().is_none_or(|id| tables[id].opposite.is_some())
        };
        let is_condition = |spec: &OperandSpec| {
            let mut patterns = self.description.choice_patterns(spec.ty).peekable();
            patterns.peek().is_some() && patterns.all(has_opposite)
        };
        let reach = self.reach(id);
        if reach < jump_reach.min(i32::MAX.into())
            && own.opposite.is_none()
            && !own.form.operands.iter().any(is_condition)
        {
            self.blame_form(Mistake::BranchDistance, &own.form, format!("this branch reaches only {reach} bytes, and has no opposite with which to skip \
                     a jump"));
        }
    }
}

/// How a conversion's result must differ from its operand, if none of these types can.
fn wrong_width(op: Op, to: TypeSet, from: &Match) -> Option<&'static str> {
    let (Match::Node { types, .. } | Match::Any { types, .. } | Match::Operand { types, .. }) =
        *from
    else {
        return None;
    };
    let (narrow, wide, word) = match op {
        Op::ZExt | Op::SExt | Op::AnyExt | Op::FpExt => (types, to, "wider"),
        Op::Trunc | Op::FpTrunc => (to, types, "narrower"),
        _ => return None,
    };
    (narrow.iter().map(Ty::bits).min()? >= wide.iter().map(Ty::bits).max()?).then_some(word)
}

/// Why the selector never sees this shape.
fn unseen(tables: &Tables, pattern: &Match, legal: TypeSet) -> Option<String> {
    let Match::Node { op, types, operands, .. } = *pattern else { return None };
    let is_constant = |operand: &Match| match *operand {
        Match::Operand { operand, .. } => matches!(tables[operand].kind, OperandKind::Immediate(_)),
        other => matches!(
            other,
            Match::Constant { .. } | Match::Named { shape: Match::Node { op: Op::Const, .. }, .. }
        ),
    };
    match operands {
        _ if types & legal == TypeSet::NONE => {
            Some(format!("no register class holds the type of `{}`", op.name()))
        }
        [left, right]
            if op.swapped().is_some_and(|swapped| swapped != op)
                && is_constant(left)
                && !is_constant(right) =>
        {
            Some(format!("a constant is always on the right of `{}`", op.name()))
        }
        [from] if let Some(than) = wrong_width(op, types & legal, from) => {
            Some(format!("the result of `{}` is always {than} than its operand", op.name()))
        }
        [_, Match::Constant { .. }] if op == Op::Sub && !types.has_vectors() => {
            Some("subtracting a constant becomes adding its negation".to_owned())
        }
        _ => operands.iter().find_map(|operand| unseen(tables, operand, legal)),
    }
}
