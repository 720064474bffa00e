//! What a change has done to the tables.
//!
//! Records are compared by digests, which do not depend on how operand types and meanings are
//! numbered, since one new type renumbers all the later ones.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use tdc_runtime::rules::Rule;
use tdc_runtime::tables::{Form, MeaningId, OperandKind, OperandType, Tables};

pub struct Digests {
    pub tables: &'static Tables,
    /// Each with all that its operands can be.
    instructions: Vec<u64>,
    aliases: Vec<u64>,
    /// Of all else that says what instructions are or do.
    rest: u64,
    patterns: Vec<u64>,
    peepholes: Vec<u64>,
    pub relocations: u64,
}

struct Digester {
    tables: &'static Tables,
    meanings: Vec<u64>,
    operands: Vec<u64>,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Digests {
    pub fn of(tables: &'static Tables) -> Digests {
        let own = Digester::new(tables);
        let form = |form| own.form(form);
        let patterns =
            tables.patterns.iter().map(|it| (it.matches, it.guards, it.emits, it.requires));
        let alternatives = tables.alternatives.iter().map(|it| (it.prefix, it.extension));
        let rest =
            (tables.semantics, tables.packets, tables.assembly, Vec::from_iter(alternatives));
        Digests {
            tables,
            instructions: tables.instructions.iter().map(|it| form(&it.form)).collect(),
            aliases: tables
                .aliases
                .iter()
                .map(|it| form(&it.form) ^ own.resolved(it.result))
                .collect(),
            rest: own.resolved(rest),
            patterns: patterns.map(|it| own.resolved(it)).collect(),
            peepholes: tables.peepholes.iter().map(|it| own.resolved(it)).collect(),
            relocations: own.resolved(tables.relocations),
        }
    }

    /// Whether instructions differ in their bits, operands, syntax or semantics.
    pub fn differ_in_meaning(&self, old: &Digests) -> bool {
        (&self.instructions, &self.aliases, self.rest)
            != (&old.instructions, &old.aliases, old.rest)
    }

    pub fn differ_in_rules(&self, old: &Digests) -> bool {
        let rules =
            |own: &Tables| (own.instructions, own.alternatives, own.recipes, own.expansions);
        (&self.patterns, &self.peepholes) != (&old.patterns, &old.peepholes)
            || self.relocations != old.relocations
            || rules(self.tables) != rules(old.tables)
    }

    pub fn is_new(&self, rule: Rule, old: &Digests) -> bool {
        let (after, before) = (self.tables, old.tables);
        match rule {
            Rule::Pattern(id) => !old.patterns.contains(&self.patterns[id.index()]),
            Rule::Peephole(index) => !old.peepholes.contains(&self.peepholes[index]),
            Rule::Recipe(_) => after.recipes != before.recipes,
            Rule::Expansion(index) => !before.expansions.contains(&after.expansions[index]),
            Rule::Longer(id) | Rule::Forwarding(id) | Rule::OppositeBranch(id) => {
                !before.instructions.contains(&after[id])
            }
            _ => false,
        }
    }

    /// The names of the instructions and aliases whose meaning has changed.
    pub fn suspects(&self, old: &Digests) -> Vec<&'static str> {
        let known: HashSet<_> = old.instructions.iter().chain(&old.aliases).collect();
        let forms = self.tables.instructions.iter().map(|own| &own.form);
        let forms = forms.chain(self.tables.aliases.iter().map(|own| &own.form));
        let all = forms.zip(self.instructions.iter().chain(&self.aliases));
        all.filter(|own| !known.contains(own.1)).map(|own| own.0.name).collect()
    }
}

impl Digester {
    fn new(tables: &'static Tables) -> Digester {
        let mut meanings = Vec::new();
        for meaning in tables.semantics.meanings {
            let parts = Vec::from_iter(meaning.parts().map(|id| meanings[id.index()]));
            meanings.push(digest((format!("{meaning:?}").split("MeaningId").next(), parts)));
        }
        let operand = |ty: &OperandType| match ty.kind {
            OperandKind::Choice { alternatives, .. } => digest(alternatives),
            kind => digest(format!("{:?}", (kind, ty.wraps_at, ty.distance))),
        };
        Digester { tables, meanings, operands: tables.operands.iter().map(operand).collect() }
    }

    /// With each operand type in the place of its number.
    fn resolved(&self, record: impl Debug) -> u64 {
        let text = format!("{record:?}");
        let piece = |(place, piece): (usize, &str)| match piece.split_once(')') {
            Some((id, rest)) if place > 0 => {
                digest((self.operands[id.parse::<usize>().unwrap()], rest))
            }
            _ => digest(piece),
        };
        digest(Vec::from_iter(text.split("OperandId(").enumerate().map(piece)))
    }

    fn form(&self, form: &Form) -> u64 {
        let meaning = |id: Option<MeaningId>| id.map(|id| self.meanings[id.index()]);
        let mut inner = Vec::new();
        for spec in form.operands {
            let alternatives = self.tables[spec.ty].kind.alternatives().iter();
            let each = alternatives.map(|&id| &self.tables[id]);
            inner.extend(each.map(|own| (self.form(&own.form), meaning(own.value))));
        }
        let own = self.resolved((form.bits, form.operands, form.syntax, form.valid));
        digest((own, meaning(form.semantics), inner))
    }
}
