//! Finds peepholes by search: one instruction that does the work of two that often run together.
//!
//! The pairs come from the profiles of programs (`pairs`). Every instruction of the CPU is tried in
//! the place of each, with the pair's registers and with numbers made from its numbers (`search`).
//! One that agrees on some values becomes rules, from the most general down (`rule`). Those are
//! tested and proved just as a description's own are, and only a proved one is offered.

mod pairs;
mod rule;
mod search;

use std::cmp::Reverse;

use rayon::prelude::*;
use tdc_check::Target;
use tdc_check::rules::{Rule, Rules, Verdict};
use tdc_sim::machine::Machine;
use tdc_sim::{Purpose, State};
use tdc_tables::{Peephole, Tables};

use crate::Settings;
use pairs::Pair;

/// The solver gets at most this many rules for one pair.
const MAX_PROOFS: usize = 3;

/// A proved rule.
pub struct Found {
    /// As a description states it.
    pub definition: String,
    /// The mean share of a program's instructions that it would save.
    pub share: f64,
    /// The instructions that it was found in, and the one in their place, as assembly.
    pub example: [String; 2],
}

/// `machines` have run with a profile. `count` is how many of the hottest pairs are tried.
pub fn mine(
    machines: &mut [Machine],
    count: usize,
    settings: &Settings,
) -> Result<Vec<Found>, String> {
    let Some(tables) = machines.first().map(Machine::tables) else { return Ok(Vec::new()) };
    let mut pairs = pairs::hottest(machines);
    pairs.truncate(count);
    let fresh = || State::new(tables, Purpose::Reasoning);
    let guesses: Vec<Vec<Guess>> = (pairs.par_iter())
        .map_init(fresh, |state, pair| {
            let each = search::replacements(state, pair).into_iter();
            each.flat_map(|new| {
                let example = [
                    pairs::text(tables, &pair.codes),
                    pairs::text(tables, std::slice::from_ref(&new)),
                ];
                rule::rules(tables, pair, &new)
                    .into_iter()
                    .map(move |rule| Guess { rule, example: example.clone() })
            })
            .collect()
        })
        .collect();

    let target = with_rules(tables, guesses.iter().flatten());
    let all = Vec::from_iter((0..target.tables().peepholes.len()).map(Rule::Peephole));
    let mut tested = Rules::new(target).test(&all).into_iter();
    let survivors = Vec::from_iter(guesses.into_iter().map(|mut own| {
        own.retain(|_| tested.next().is_some_and(|finding| finding.verdict == Verdict::Holds));
        own.sort_by_key(|guess| rule::narrowness(&guess.rule));
        own.truncate(MAX_PROOFS);
        own
    }));

    let target = with_rules(tables, survivors.iter().flatten());
    let is_wanted = |rule| matches!(rule, Rule::Peephole(_));
    let mut proofs = crate::prove(target, settings, &is_wanted, &|_, _| {})?.into_iter();
    let mut found = Vec::<Found>::new();
    for (Pair { share, .. }, mut own) in pairs.into_iter().zip(survivors) {
        own.retain(|_| proofs.next().is_some_and(|finding| finding.verdict == Verdict::Holds));
        let Some(Guess { rule, example }) = own.into_iter().next() else { continue };
        let definition = rule::definition(tables, &rule);
        match found.iter_mut().find(|earlier| earlier.definition == definition) {
            Some(earlier) => earlier.share += share,
            None => found.push(Found { definition, share, example }),
        }
    }
    found.sort_by_key(|own| Reverse(own.share.to_bits()));
    Ok(found)
}

struct Guess {
    rule: Peephole,
    example: [String; 2],
}

/// The target with just these peepholes.
fn with_rules<'a>(tables: &Tables, guesses: impl Iterator<Item = &'a Guess>) -> &'static Target {
    let peepholes = Vec::from_iter(guesses.map(|own| own.rule)).leak();
    let mut own = Tables { peepholes, ..*tables };
    own.index = tdc_tables::Index::of(&own);
    Box::leak(Box::new(Target::without_hooks(Box::leak(Box::new(own)))))
}
