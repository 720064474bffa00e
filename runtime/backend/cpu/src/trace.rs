//! Says which pattern was chosen for a node, and why those that would have saved more were not.
//!
//! It tries every pattern with the node's operations, and not only those that the decision tree
//! leaves, because the pattern that someone is wondering about is often one that the tree ruled
//! out.

use tdc_ir::NodeId;
use tdc_tables::*;

use crate::matcher::{Folding, Found, Matcher, SAVED};

pub struct Choice {
    node: NodeId,
    /// The node with its operands.
    pub shown: String,
    pub pattern: Option<PatternId>,
    pub rivals: Vec<Rival>,
    /// That of the instructions which it has made.
    pub location: u32,
}

pub struct Rival {
    pub pattern: PatternId,
    pub why_not: String,
    /// It could have been used.
    matches: bool,
}

impl Choice {
    /// It leaves out the patterns that are merely no better.
    pub fn text(&self, tables: &Tables) -> String {
        let named = |id: PatternId| format!("{}  [{}]", tables[id].text, tables[id].origin);
        let fired = self.pattern.map_or("no pattern".to_owned(), named);
        let mut text = format!("isel {} {}: {fired}\n", self.node, self.shown);
        for rival in self.rivals.iter().filter(|own| !own.matches) {
            text += &format!("  not {}: {}\n", named(rival.pattern), rival.why_not);
        }
        text
    }
}

impl Matcher<'_> {
    pub fn explain(
        &mut self,
        node: NodeId,
        chosen: Option<Found>,
        wanted: Option<PoolId>,
    ) -> Choice {
        let (tables, mut rivals) = (self.cpu.tables, Vec::new());
        let mut mentioned = Vec::from_iter(chosen.map(|found| tables[found.pattern].origin));
        let mut beaten = Vec::new();
        for (id, pattern) in (0..).map(PatternId).zip(tables.patterns) {
            let is_rival = matches!(pattern.matches, Match::Node { .. })
                && self.resembles(&pattern.matches, node)
                && pattern.emits.alternative().is_none();
            if !is_rival || mentioned.contains(&pattern.origin) {
                continue;
            }
            let most = SAVED * (size(tables, &pattern.matches) - 1) - self.cpu.cost_of(pattern);
            if chosen.is_none_or(|found| most > found.score)
                && let Some(why_not) = self.objection(id, node, chosen, wanted)
            {
                rivals.push(Rival { pattern: id, why_not, matches: false });
                mentioned.push(pattern.origin);
            } else if let Some(winner) = chosen
                && self.cpu.has(pattern.requires)
                && !beaten.contains(&pattern.origin)
                && let Some(own) = self.attempt(id, node, Folding::Whole, wanted)
            {
                let lead = (winner.score - own.score) as f32 / INSTRUCTION_COST as f32;
                let why_not = match lead {
                    0.05.. => format!("it matches, but costs about {lead:.1} instructions more"),
                    _ => "it matches, but is no better".to_owned(),
                };
                rivals.push(Rival { pattern: id, why_not, matches: true });
                beaten.push(pattern.origin);
            }
        }
        let pattern = chosen.map(|found| found.pattern);
        Choice { node, shown: self.shown(node), pattern, rivals, location: 0 }
    }

    /// Whether the operations are those of the pattern. Nobody wonders about the others.
    fn resembles(&self, pattern: &Match, id: NodeId) -> bool {
        let node = &self.dag[id];
        match *pattern {
            Match::Node { op, types, memory, operands } => {
                op == node.op
                    && types.contains(node.ty)
                    && self.moves(id, memory)
                    && operands
                        .iter()
                        .zip(node.args())
                        .all(|(operand, &input)| self.resembles(operand, input))
            }
            Match::Named { shape, .. } => self.resembles(shape, id),
            Match::Constant { .. } => node.op == Op::Const,
            Match::Operand { types, .. } | Match::Any { types, .. } => types.contains(node.ty),
            _ => true,
        }
    }

    /// `None` if the pattern is no better after all.
    fn objection(
        &mut self,
        id: PatternId,
        node: NodeId,
        chosen: Option<Found>,
        wanted: Option<PoolId>,
    ) -> Option<String> {
        let (pattern, found) = (&self.cpu.tables[id], self.begin(id));
        let is_available = self.cpu.has(pattern.requires);
        match self.attempt(id, node, Folding::Whole, wanted) {
            Some(own) => (!is_available && chosen.is_none_or(|chosen| own.score > chosen.score))
                .then(|| "it is not for this processor".to_owned()),
            None => is_available.then(|| {
                self.mismatch(&pattern.matches, node, Folding::Whole, found).unwrap_or_else(|| {
                    "a constant fails its `When`, or does not fit the result".to_owned()
                })
            }),
        }
    }

    /// The innermost part of `pattern` that does not match, and why.
    fn mismatch(
        &mut self,
        pattern: &Match,
        id: NodeId,
        folding: Folding,
        found: Found,
    ) -> Option<String> {
        let (node, shown) = (self.dag[id], self.shown(id));
        let expected = match *pattern {
            Match::Node { operands, .. } => {
                let Some((inner, _)) = self.fold(id, folding) else {
                    return Some(format!("{shown} has other users, or an effect lies between"));
                };
                return operands
                    .iter()
                    .zip(node.args())
                    .find_map(|(operand, &input)| self.mismatch(operand, input, inner, found));
            }
            Match::Operand { operand, .. } | Match::Displace { range: operand, .. } => {
                format!("`{}`", self.cpu.tables[operand].name)
            }
            Match::Complex { pattern, .. } => format!("`{}`", self.cpu.tables[pattern].name),
            Match::Constant { value, .. } => value.to_string(),
            Match::Same(_) => "the value that its name already has".to_owned(),
            _ => "of the named shape".to_owned(),
        };
        self.matches(pattern, id, folding, found)
            .is_none()
            .then(|| format!("{shown} is not {expected}"))
    }

    fn shown(&self, id: NodeId) -> String {
        let name =
            |id: NodeId| self.dag.constant(id).map_or(id.to_string(), |value| value.to_string());
        match (self.dag.constant(id), self.dag[id].args()) {
            (Some(value), _) => value.to_string(),
            (_, []) => format!("({})", self.dag[id].op.name()),
            (_, args) => {
                let args: Vec<_> = args.iter().map(|&argument| name(argument)).collect();
                format!("({} {})", self.dag[id].op.name(), args.join(", "))
            }
        }
    }
}

/// How many nodes a match covers, counting one for an operand that is no register.
fn size(tables: &Tables, pattern: &Match) -> i32 {
    match *pattern {
        Match::Node { operands, .. } => {
            1 + operands.iter().map(|operand| size(tables, operand)).sum::<i32>()
        }
        Match::Operand { operand, .. } => {
            (!matches!(tables[operand].kind, OperandKind::Register(_))).into()
        }
        Match::Constant { .. } | Match::Complex { .. } => 1,
        Match::Named { shape: Match::Node { operands: [], .. }, .. } => 1,
        _ => 0,
    }
}
