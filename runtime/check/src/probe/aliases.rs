//! Lines of assembly that use each alias, for another assembler to judge.
//!
//! None names a symbol, since assemblers differ in the room that they leave for one.

use tdc_mc::assembler::Assembler;
use tdc_mc::code::{Arg, print};
use tdc_tables::*;

use super::syntax::{Line, ROUNDS};
use crate::samples::{SYMBOL, Sampler, print_place, variants};

/// Later variants of an alias only show again what its instruction's own examples do.
const MAX_VARIANTS: usize = 3;

/// Those that tdc's assembler takes, for the aliases of the forms that are wanted.
pub(super) fn lines(
    tables: &'static Tables,
    features: u64,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<Line> {
    let (mut sampler, mut all) = (Sampler::new(tables, features), Vec::new());
    let mut assembler = Assembler::with_features(tables, features);
    sampler.is_unconditional = true;
    for alias in tables.aliases {
        let Form { name, origin, requires, .. } = alias.form;
        if !requires.holds(features) || !is_wanted(name) {
            continue;
        }
        for round in 0..ROUNDS {
            for variant in 0..variants(tables, &alias.form).min(MAX_VARIANTS) {
                sampler.round = round;
                sampler.used.clear();
                let text = example(tables, &mut sampler, alias, variant);
                let text = text.filter(|own| {
                    !own.contains(SYMBOL) && assembler.check_instruction(own).is_ok()
                });
                all.extend(text.map(|own| Line {
                    name,
                    origin,
                    text: format!("\t{own}\n"),
                    is_alias: true,
                }));
            }
        }
    }
    all
}

/// An alias of an alternative is shown in the first instruction that can have that.
fn example(
    tables: &Tables,
    sampler: &mut Sampler,
    alias: &Alias,
    variant: usize,
) -> Option<String> {
    let own = text(tables, &alias.form, &sampler.args(&alias.form, variant)?);
    let Emit::Alternative(meant, _) = alias.result else { return Some(own) };
    let (host, place) = sampler.instructions().find_map(|id| {
        let has_it = |spec: &OperandSpec| tables[spec.ty].kind.alternatives().contains(&meant);
        Some((&tables[id].form, tables[id].form.operands.iter().position(has_it)? as u8))
    })?;
    let args = sampler.args(host, 0)?;
    let piece = |syntax: &'static [Piece]| match syntax {
        &[Piece::Operand(index)] if index == place => own.clone(),
        _ => text(tables, &Form { syntax, ..*host }, &args),
    };
    Some(host.syntax.chunks(1).map(piece).collect())
}

fn text(tables: &Tables, form: &Form, args: &[Arg]) -> String {
    let mut text = String::new();
    print(&mut text, tables, form, args, &print_place(tables, SYMBOL));
    text
}
