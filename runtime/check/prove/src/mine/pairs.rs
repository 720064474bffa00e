//! Gathers the pairs of instructions that run most, with those that differ only in their registers
//! counted as one.

use rustc_hash::FxHashMap;
use tdc_mc::code::{Arg, Code, print, view};
use tdc_sim::machine::Machine;
use tdc_tables::*;

/// The most instructions between the two.
const MAX_GAP: usize = 3;
/// How far ahead to look for a use of the first one's result.
const LOOK_AHEAD: usize = 24;

pub(super) struct Pair {
    pub(super) codes: [Code; 2],
    pub(super) features: u64,
    pub(super) model: &'static Model,
    /// The first one's result, if nothing but the second seems to need it.
    pub(super) temporary: Option<Reg>,
    /// The mean share of a program's instructions that one of the two has.
    pub(super) share: f64,
}

impl Pair {
    /// Whether the second does nothing but set flags, which are then what matters.
    pub(super) fn is_test(&self, tables: &'static Tables) -> bool {
        !tables[self.codes[1].id].may_store
            && registers(tables, &self.codes[1], Role::writes).is_empty()
    }
}

/// An operand that is no alternative, with what the description says of it.
pub(super) type Leaf<'a> = (&'a Arg, &'static OperandSpec);

pub(super) fn leaves<'a>(tables: &'static Tables, form: &Form, args: &'a [Arg]) -> Vec<Leaf<'a>> {
    let each = args.iter().zip(form.operands).flat_map(|(arg, spec)| match arg {
        Arg::Alternative(id, inner) => leaves(tables, &tables[*id].form, inner),
        _ => vec![(arg, spec)],
    });
    each.collect()
}

/// The storage of each register that `code` names in a role that `counts`.
pub(super) fn registers(
    tables: &'static Tables,
    code: &Code,
    counts: fn(Role) -> bool,
) -> Vec<Reg> {
    let each = leaves(tables, &tables[code.id].form, &code.args).into_iter();
    each.filter_map(|(arg, spec)| match *arg {
        Arg::Register(reg) if counts(spec.role) => Some(tables[reg].storage),
        _ => None,
    })
    .collect()
}

/// Whether a peephole may have it.
pub(super) fn is_ordinary(own: &Instruction) -> bool {
    own.kind == Kind::Plain
        && !own.side_effects
        && !own.is_pseudo
        && !own.is_assembler_only
        && own.announces.is_empty()
}

/// Most first.
pub(super) fn hottest(machines: &mut [Machine]) -> Vec<Pair> {
    let (mut pairs, mut places) = (Vec::<Pair>::new(), FxHashMap::default());
    let programs = machines.len() as f64;
    for machine in machines {
        let (tables, profile) = (machine.tables(), machine.profile());
        let total = profile.iter().map(|own| own.1.instructions).sum::<u64>() as f64;
        // Each instruction with its runs. `None` ends a straight stretch.
        let (mut code, mut end) = (Vec::new(), 0);
        for (address, cost) in profile {
            let Some((codes, size)) = machine.code_at(address) else { continue };
            code.extend((std::mem::replace(&mut end, address + size) != address).then_some(None));
            let runs = cost.instructions / codes.len() as u64;
            code.extend(codes.into_iter().map(|own| Some((lengthened(tables, own), runs))));
        }
        for stretch in
            code.split(|own| own.as_ref().is_none_or(|own| tables[own.0.id].kind != Kind::Plain))
        {
            let stretch = Vec::from_iter(stretch.iter().flatten());
            for (at, (first, runs)) in stretch.iter().enumerate() {
                let Some((place, temporary)) = partner(tables, first, &stretch[at + 1..]) else {
                    continue;
                };
                let (second, its_runs) = stretch[at + 1 + place];
                let codes = [first.clone(), second.clone()];
                let Some(key) = shape(tables, &codes) else { continue };
                let index = *places.entry((key, temporary.is_some())).or_insert_with(|| {
                    let (features, model) = machine.processor();
                    pairs.push(Pair { codes, features, model, temporary, share: 0.0 });
                    pairs.len() - 1
                });
                pairs[index].share += *runs.min(its_runs) as f64 / total / programs;
            }
        }
    }
    pairs.sort_by(|a, b| b.share.total_cmp(&a.share));
    pairs
}

/// The place among `later` of the next instruction that shares a register with `first`, and the
/// result of `first` if that dies there.
fn partner(
    tables: &'static Tables,
    first: &Code,
    later: &[&(Code, u64)],
) -> Option<(usize, Option<Reg>)> {
    let has = |code: &Code, reg: Reg, counts| registers(tables, code, counts).contains(&reg);
    let (results, all) =
        (registers(tables, first, Role::writes), registers(tables, first, |_| true));
    let near = || later.iter().take(MAX_GAP + 1);
    let place = (near().position(|own| results.iter().any(|&reg| has(&own.0, reg, Role::reads))))
        .or_else(|| {
        near().take(1).position(|own| all.iter().any(|&reg| has(&own.0, reg, |_| true)))
    })?;
    let dies = |&reg: &Reg| {
        let mut uses =
            later[place + 1..].iter().take(LOOK_AHEAD).filter(|own| has(&own.0, reg, |_| true));
        has(&later[place].0, reg, Role::reads)
            && (has(&later[place].0, reg, Role::writes)
                // What is stepped is likely to be wanted in the next round of a loop.
                || !has(uses.next().map_or(first, |own| &own.0), reg, Role::reads))
    };
    Some((
        place,
        results.first().copied().filter(|_| tables[first.id].form.results() == 1).filter(dies),
    ))
}

/// The pair with its registers numbered in order, if a rule can name all its operands.
fn shape(tables: &'static Tables, codes: &[Code; 2]) -> Option<Vec<(InstructionId, Vec<Arg>)>> {
    fn rename(tables: &Tables, args: &[Arg], seen: &mut Vec<Reg>) -> Vec<Arg> {
        let renamed = |arg: &Arg| match arg {
            Arg::Alternative(id, inner) => Arg::Alternative(*id, rename(tables, inner, seen)),
            &Arg::Register(reg) if tables[reg].constant.is_none() => {
                seen.push(tables[reg].storage);
                Arg::Value(seen.iter().take_while(|&&own| own != tables[reg].storage).count() as u32)
            }
            other => other.clone(),
        };
        args.iter().map(renamed).collect()
    }
    let is_plain = |(arg, spec): &Leaf| match (arg, tables[spec.ty].kind) {
        (Arg::Register(reg), _) => tables[*reg].reads_as.is_none() && spec.role != Role::Forwarded,
        (Arg::Number(_), OperandKind::Immediate(_)) => tables[spec.ty].distance.is_none(),
        _ => false,
    };
    let suits = |code: &Code| {
        is_ordinary(&tables[code.id])
            && leaves(tables, &tables[code.id].form, &code.args).iter().all(is_plain)
    };
    let mut seen = Vec::new();
    let each = codes
        .iter()
        .map(|code| suits(code).then(|| (code.id, rename(tables, &code.args, &mut seen))));
    each.collect()
}

/// The general form that `code` is a `Shorter` one of, which is what a peephole sees.
fn lengthened(tables: &'static Tables, code: Code) -> Code {
    let undo = |rule: &Peephole| {
        let (Emit::Instruction(short, new), &[Emit::Instruction(id, old)]) =
            (rule.emits, rule.matches)
        else {
            return None;
        };
        let mut slots = vec![None; rule.slots.into()];
        (rule.occasion == Occasion::Shortening && short == code.id).then_some(())?;
        bind(new, &code.args, &mut slots);
        Some(Code::new(id, fill(tables, &tables[id].form, old, &slots)?))
    };
    tables.peepholes.iter().find_map(undo).unwrap_or(code)
}

fn bind(patterns: &[Emit], args: &[Arg], slots: &mut [Option<Arg>]) {
    for (pattern, arg) in patterns.iter().zip(args) {
        match (*pattern, arg) {
            (Emit::Slot(slot), _) => slots[usize::from(slot)] = Some(arg.clone()),
            (Emit::Alternative(_, inner), Arg::Alternative(_, args)) => bind(inner, args, slots),
            _ => {}
        }
    }
}

fn fill(
    tables: &Tables,
    form: &Form,
    patterns: &[Emit],
    slots: &[Option<Arg>],
) -> Option<Vec<Arg>> {
    let each = form.operands.iter().zip(patterns).map(|(spec, pattern)| {
        let arg = match *pattern {
            Emit::Slot(slot) => slots[usize::from(slot)].clone()?,
            Emit::Register(reg) => Arg::Register(reg),
            Emit::Value(expr) => Arg::Number(expr.evaluate(&|_| None)?),
            Emit::Alternative(id, inner) => {
                Arg::Alternative(id, fill(tables, &tables[id].form, inner, slots)?)
            }
            _ => return None,
        };
        match arg {
            Arg::Register(reg) => {
                view(tables, tables[spec.ty].kind.class()?, reg).map(Arg::Register)
            }
            other => Some(other),
        }
    });
    each.collect()
}

/// Assembly, on one line.
pub(super) fn text(tables: &'static Tables, codes: &[Code]) -> String {
    let each = codes.iter().map(|code| {
        let mut out = String::new();
        print(&mut out, tables, &tables[code.id].form, &code.args, &|_, _| {});
        out.replace(['\t', '\n'], " ")
    });
    Vec::from_iter(each).join("; ")
}
