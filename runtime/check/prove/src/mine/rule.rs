//! Makes rules of a pair and the instruction that can replace it, and writes them as TableGen.
//!
//! Each value in a register gets a name. The pair's numbers are the first names, and a rule either
//! has any number for one of them, or just the number that was seen.

use tdc_mc::code::{Arg, Code};
use tdc_tables::*;

use super::pairs::{Pair, leaves};
use super::search::is_flags;

/// Only so many of a pair's numbers may become names, and a new number has so many formulas tried.
const MAX_NUMBERS: usize = 4;
const MAX_FORMULAS: usize = 3;

/// The numbers of the pair, in order.
pub(super) fn numbers(tables: &'static Tables, pair: &Pair) -> Vec<i64> {
    let all = pair.codes.iter().flat_map(|code| leaves(tables, &tables[code.id].form, &code.args));
    all.filter_map(|leaf| if let Arg::Number(own) = *leaf.0 { Some(own) } else { None })
        .take(MAX_NUMBERS)
        .collect()
}

/// Ways to make a number from so many, the simplest first.
pub(super) fn formulas(count: usize) -> Vec<Expr> {
    use Expr::{Constant, Slot};
    let apply = |op, operands: &[Expr]| Expr::Apply(op, operands.to_vec().leak());
    let names = Vec::from_iter((0..count as u8).map(Slot));
    let mut all = names.clone();
    for (index, &a) in names.iter().enumerate() {
        for &b in &names[index + 1..] {
            all.extend([Op::Add, Op::Sub, Op::And, Op::Or, Op::Shl].map(|op| apply(op, &[a, b])));
            all.push(apply(Op::Sub, &[b, a]));
        }
    }
    for &a in &names {
        all.extend([Op::Cttz, Op::Ctpop].map(|op| apply(op, &[a])));
        all.extend([0, 8, 16, 32, 64].map(|whole| apply(Op::Sub, &[Constant(whole), a])));
        all.extend([apply(Op::Shl, &[Constant(1), a]), apply(Op::Xor, &[a, Constant(-1)])]);
    }
    all.extend([0, 1, -1, 8, 16, 24, 0xff, 0xffff].map(Constant));
    all
}

/// Gives operands their names.
struct Namer<'a> {
    tables: &'static Tables,
    given: &'a [i64],
    /// The bit of each of those that is a name.
    free: usize,
    /// How many numbers it has seen.
    seen: usize,
    /// For each name after the numbers': its register, and whether it is a value from before the pair.
    names: Vec<(Reg, bool)>,
    /// Which of the formulas that fit is taken, once the pair is named.
    formula: Option<usize>,
    /// The registers whose values from before the pair are overwritten in place.
    tied: &'a [Reg],
}

impl Namer<'_> {
    fn code(&mut self, code: &Code) -> Emit {
        let before = self.names.len();
        Emit::Instruction(code.id, self.operands(&self.tables[code.id].form, &code.args, before))
    }

    /// The instruction reads only the first `before` names, and those from before the pair.
    fn operands(&mut self, form: &Form, args: &[Arg], before: usize) -> &'static [Emit] {
        let each = form.operands.iter().zip(args).map(|(spec, arg)| match *arg {
            Arg::Alternative(id, ref inner) => {
                Emit::Alternative(id, self.operands(&self.tables[id].form, inner, before))
            }
            Arg::Register(reg) => self.register(self.tables[reg].storage, spec.role, before),
            Arg::Number(value) => self.number(value),
            _ => unreachable!("a pair has only registers and numbers"),
        });
        Vec::from_iter(each).leak()
    }

    fn register(&mut self, reg: Reg, role: Role, before: usize) -> Emit {
        let latest = |names: &[(Reg, bool)]| names.iter().rposition(|&own| own == (reg, false));
        let input = self.names.iter().position(|&own| own == (reg, true));
        let known = match self.formula {
            _ if self.tied.contains(&reg) => latest(&self.names).or(input),
            Some(_) if role.reads() => input,
            Some(_) => latest(&self.names),
            None if role.reads() => latest(&self.names[..before]).or(input),
            None => None,
        };
        let index = known.unwrap_or_else(|| {
            self.names.push((reg, role.reads()));
            self.names.len() - 1
        });
        Emit::Slot((self.given.len() + index) as u8)
    }

    fn number(&mut self, value: i64) -> Emit {
        let is_free = |index: usize| index < self.given.len() && self.free >> index & 1 == 1;
        let found = match self.formula {
            None => is_free(self.seen).then_some(Expr::Slot(self.seen as u8)),
            Some(choice) => {
                let number = |slot: u8| is_free(slot.into()).then(|| self.given[usize::from(slot)]);
                let all = formulas(self.given.len()).into_iter();
                all.filter(|own| own.evaluate(&number) == Some(value)).take(choice + 1).last()
            }
        };
        self.seen += 1;
        match found.unwrap_or(Expr::Constant(value)) {
            Expr::Slot(slot) => Emit::Slot(slot),
            other => Emit::Value(other),
        }
    }
}

/// The rules that would turn `pair` into `new`. Most are wrong for other numbers.
pub(super) fn rules(tables: &'static Tables, pair: &Pair, new: &Code) -> Vec<Peephole> {
    let (given, mut all) = (numbers(tables, pair), Vec::new());
    let codes = [&pair.codes[0], &pair.codes[1], new];
    let is_in_place = |role| matches!(role, Role::Tied(_) | Role::Update);
    let tied = Vec::from_iter(
        codes.iter().flat_map(|code| super::pairs::registers(tables, code, is_in_place)),
    );
    for (free, formula) in
        (0..1 << given.len()).flat_map(|free| (0..MAX_FORMULAS).map(move |own| (free, own)))
    {
        let mut namer = Namer {
            tables,
            given: &given,
            free,
            seen: 0,
            names: Vec::new(),
            formula: None,
            tied: &tied,
        };
        let matches = &*Vec::from(pair.codes.each_ref().map(|code| namer.code(code))).leak();
        namer.formula = Some(formula);
        let emits = namer.code(new);

        // A register that always holds one value is known by its encoding.
        let constants = (given.len() as u8..)
            .zip(&namer.names)
            .filter(|own| tables[own.1.0].constant.is_some());
        let guards = Vec::from_iter(constants.map(|(slot, &(reg, _))| {
            Expr::Apply(
                Op::Eq,
                vec![Expr::Slot(slot), Expr::Constant(tables[reg].encoding.into())].leak(),
            )
        }));
        let dropped = matches[0]
            .arguments()
            .first()
            .copied()
            .filter(|&own| tables[codes[0].id].form.results() > 0 && !emits.has(own));
        let [old, own] = [matches, &[emits]].map(|steps| {
            Vec::from_iter(steps.iter().flat_map(|step| unnamed_results(tables, step)))
        });
        let mut extra = own.iter().filter(|reg| !old.contains(reg));
        if !extra.clone().all(|&reg| is_flags(tables, reg)) {
            continue;
        }
        let rule = Peephole {
            occasion: Occasion::Joining,
            origin: "",
            matches,
            guards: guards.leak(),
            emits,
            slots: (given.len() + namer.names.len()) as u8,
            alignment: 1,
            spoils_flags: extra.next().is_some(),
            spoils: &[],
            drops_result: dropped.is_some(),
            reads_of_dropped: dropped.map_or(0, |own| reads(tables, &matches[1], own)),
            takes_spare: false,
            spares_volatile: false,
            keeps_accesses: false,
            requires: codes.iter().fold(tables[new.id].form.requires, |all, code| {
                all.and(tables[code.id].form.requires)
            }),
        };
        for rule in [rule, Peephole { spoils_flags: true, ..rule }] {
            let is_useless = rule.spoils_flags && pair.is_test(tables);
            all.extend((!is_useless && !all.contains(&rule)).then_some(rule));
        }
    }
    all
}

fn form_of(tables: &'static Tables, step: &Emit) -> Option<&'static Form> {
    match *step {
        Emit::Instruction(id, _) => Some(&tables[id].form),
        Emit::Alternative(id, _) => Some(&tables[id].form),
        _ => None,
    }
}

/// The registers that it writes without naming them.
fn unnamed_results(tables: &'static Tables, step: &Emit) -> Vec<Reg> {
    let inner = step.arguments().iter().flat_map(|own| unnamed_results(tables, own));
    inner
        .chain(form_of(tables, step).into_iter().flat_map(|form| form.defs.iter().copied()))
        .collect()
}

/// How often `step` reads `name`.
fn reads(tables: &'static Tables, step: &Emit, name: Emit) -> u8 {
    let each =
        form_of(tables, step).into_iter().flat_map(|form| form.operands).zip(step.arguments());
    each.map(|(spec, own)| u8::from(*own == name && spec.role.reads()) + reads(tables, own, name))
        .sum()
}

/// The less it is, the more often the rule applies.
pub(super) fn narrowness(rule: &Peephole) -> (usize, bool) {
    fn fixed(step: &Emit) -> usize {
        usize::from(matches!(step, Emit::Value(_)))
            + step.arguments().iter().map(fixed).sum::<usize>()
    }
    (rule.matches.iter().map(fixed).sum(), rule.spoils_flags)
}

pub(super) fn definition(tables: &'static Tables, rule: &Peephole) -> String {
    let mut writer = Writer { tables, order: Vec::new() };
    let matches = Vec::from_iter(rule.matches.iter().map(|step| writer.step(step))).join(", ");
    let result = writer.step(&rule.emits);
    let guards =
        Vec::from_iter(rule.guards.iter().map(|guard| writer.expression(guard))).join(", ");
    let guards = if guards.is_empty() { guards } else { format!(", [{guards}]") };
    let flags = if rule.spoils_flags { "let AltersFlags = true in " } else { "" };
    format!("{flags}def : Peephole<(seq {matches}), {result}{guards}>;")
}

/// Names are letters, in the order in which they come.
struct Writer {
    tables: &'static Tables,
    order: Vec<u8>,
}

impl Writer {
    fn step(&mut self, step: &Emit) -> String {
        let operands = Vec::from_iter(step.arguments().iter().map(|own| self.step(own))).join(", ");
        match (*step, form_of(self.tables, step)) {
            (Emit::Alternative(..), Some(form)) if operands.is_empty() => form.name.to_owned(),
            (_, Some(form)) => format!("({} {operands})", form.name),
            (Emit::Slot(slot), _) => self.expression(&Expr::Slot(slot)),
            (Emit::Value(expr), _) => self.expression(&expr),
            _ => unreachable!("a mined rule has nothing else"),
        }
    }

    fn expression(&mut self, expr: &Expr) -> String {
        match *expr {
            Expr::Constant(value) => value.to_string(),
            Expr::Slot(slot) => {
                self.order.extend((!self.order.contains(&slot)).then_some(slot));
                let place = self.order.iter().take_while(|&&own| own != slot).count();
                format!("${}", char::from(b'a' + place as u8))
            }
            Expr::Apply(op, operands) => {
                let operands = Vec::from_iter(operands.iter().map(|own| self.expression(own)));
                format!("({} {})", op.name(), operands.join(", "))
            }
            _ => unreachable!("a mined rule has nothing else"),
        }
    }
}
