//! Where to find things in the large tables.
//!
//! A compiler starts by learning what its processor can do. Reading every pattern and instruction
//! for that would take longer than compiling a small file does, so the generator sums them up.

use std::collections::BTreeMap;

use crate::{
    Emit, InstructionId, Match, Occasion, Op, Pattern, PatternId, Peephole, Requires, Tables,
    TypeSet,
};

data! {
    pub struct Index {
        /// For each operation, the patterns that have it at their root.
        pub roots: &'static [&'static [PatternId]],
        /// The types on which patterns have an operation anywhere.
        pub named: &'static [(Op, Requires, TypeSet)],
        /// The instructions that are unfolded, announce others or have a table after them.
        pub unusual: &'static [InstructionId],
        /// Some alternative puts bytes before its instruction.
        pub has_prefixes: bool,
        /// For each instruction, the peepholes that end with it.
        pub endings: &'static [&'static [Ending]],
        /// The most instructions that a peephole matches.
        pub longest_peephole: usize,
        /// Those that any peephole has.
        pub occasions: &'static [Occasion],
        /// Some peephole takes a spare register, and some needs to know of any that is dead.
        pub takes_spares: bool,
        pub needs_dead_registers: bool,
    }

    /// Enough of a peephole to rule it out in most places.
    pub struct Ending {
        pub peephole: u16,
        pub occasion: Occasion,
        /// The instructions that it matches before its last.
        pub earlier: Sketch,
    }

    /// A set of instructions that may seem to have more members than it was given.
    #[derive(Default)]
    pub struct Sketch(pub u64);
}

impl Sketch {
    pub fn has_all(self, other: Sketch) -> bool {
        other.0 & !self.0 == 0
    }
}

impl FromIterator<InstructionId> for Sketch {
    fn from_iter<I: IntoIterator<Item = InstructionId>>(ids: I) -> Sketch {
        Sketch(ids.into_iter().fold(0, |all, id| all | 1 << (id.0 % 64)))
    }
}

impl Index {
    /// What tables have until they are complete.
    pub const NONE: Index = Index {
        roots: &[],
        named: &[],
        unusual: &[],
        has_prefixes: false,
        endings: &[],
        longest_peephole: 0,
        occasions: &[],
        takes_spares: false,
        needs_dead_registers: false,
    };

    /// Like the tables, it is never freed.
    pub fn of(tables: &Tables) -> Index {
        let (mut roots, mut named) = (vec![Vec::new(); Op::ALL.len()], BTreeMap::new());
        for (id, pattern) in (0..).map(PatternId).zip(tables.patterns) {
            if let Match::Node { op, .. } = pattern.matches {
                roots[op as usize].push(id);
            }
            add_named(&pattern.matches, pattern.requires, &mut named);
        }
        let named =
            named.into_iter().map(|((op, all, none), types)| (op, Requires { all, none }, types));

        let unusual = (0..).map(InstructionId).zip(tables.instructions).filter_map(|(id, own)| {
            (own.is_pseudo || !own.announces.is_empty() || own.table.is_some()).then_some(id)
        });

        let (mut endings, mut occasions) =
            (vec![Vec::new(); tables.instructions.len()], Vec::new());
        for (peephole, rule) in (0..).zip(tables.peepholes) {
            if let [earlier @ .., Emit::Instruction(last, _)] = rule.matches {
                let earlier = earlier.iter().filter_map(Emit::instruction).collect();
                endings[last.index()].push(Ending { peephole, occasion: rule.occasion, earlier });
            }
            if !occasions.contains(&rule.occasion) {
                occasions.push(rule.occasion);
            }
        }
        Index {
            roots: keep_each(roots),
            named: Vec::from_iter(named).leak(),
            unusual: Vec::from_iter(unusual).leak(),
            has_prefixes: tables.alternatives.iter().any(|own| own.prefix.width > 0),
            endings: keep_each(endings),
            longest_peephole: tables
                .peepholes
                .iter()
                .map(|own| own.matches.len())
                .fold(0, usize::max),
            occasions: occasions.leak(),
            takes_spares: tables.peepholes.iter().any(|rule| rule.takes_spare),
            needs_dead_registers: tables.peepholes.iter().any(Peephole::needs_dead_registers),
        }
    }
}

fn add_named(pattern: &Match, requires: Requires, named: &mut BTreeMap<(Op, u64, u64), TypeSet>) {
    if let Match::Node { op, types, operands, .. } = *pattern {
        named.entry((op, requires.all, requires.none)).or_insert(TypeSet::NONE).0 |= types.0;
        for operand in operands {
            add_named(operand, requires, named);
        }
    }
}

fn keep_each<T>(lists: Vec<Vec<T>>) -> &'static [&'static [T]] {
    Vec::from_iter(lists.into_iter().map(|list| &*list.leak())).leak()
}

impl Tables {
    /// The patterns for `op` that a processor with these features has.
    pub fn patterns_for(&self, op: Op, features: u64) -> impl Iterator<Item = &Pattern> {
        let all = self.index.roots[op as usize].iter().map(|&id| &self[id]);
        all.filter(move |pattern| pattern.requires.holds(features))
    }

    pub fn has_peepholes(&self, occasion: Occasion) -> bool {
        self.index.occasions.contains(&occasion)
    }
}
