//! Looks for up to three instructions that do an operation which has no pattern.
//!
//! Each instruction, with each choice of alternatives and of a few immediates, is a step that works
//! on registers and flags. Sequences of steps are tried on a few inputs, shortest first, and one that
//! gives the right results there is tried on many more. The work has a limit, so on a CPU with many
//! instructions not every sequence of three is reached.

use rustc_hash::FxHashSet;
use tdc_mc::code::{Arg, Code};
use tdc_sim::{Inputs, Node, Packet, Purpose, State, Term, Values};
use tdc_tables::*;

use crate::noise::Noise;

const MAX_LENGTH: usize = 3;
/// How many inputs every sequence is given, and one that seems right.
const FIRST_INPUTS: usize = 12;
const ALL_INPUTS: usize = 2000;
/// The most times that a step is worked out, and the most steps that one instruction makes.
const BUDGET: usize = 30_000_000;
const MAX_VARIANTS: usize = 64;
const NAMES: [&str; 3] = ["$a", "$b", "$c"];
/// A pattern may give a number where a register is wanted.
const CONSTANTS: [i64; 3] = [0, 1, -1];

struct Step {
    /// With `{}` for each register operand.
    text: String,
    operands: Vec<Term>,
    result: Option<Term>,
    /// The cells of flags that it changes, with their new values.
    flags: Vec<(usize, Term)>,
    reads_flags: bool,
    order: Vec<Term>,
}

/// The registers and the flags, for one input.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Row {
    values: Vec<u128>,
    cells: Vec<u64>,
}

/// A step, and the value that it is given for each operand.
type Choice = (usize, [usize; 3]);

struct Search<'a> {
    state: &'a State,
    steps: &'a [Step],
    wanted: Vec<u128>,
    values: Values,
    budget: usize,
}

struct Given<'a> {
    step: &'a Step,
    chosen: [usize; 3],
    row: &'a Row,
}

impl Inputs for Given<'_> {
    fn input(&mut self, term: Term) -> u128 {
        match self.step.operands.iter().position(|&own| own == term) {
            Some(index) => self.row.values[self.chosen[index]],
            None => self.row.cells.get(term.index()).map_or(0, |&cell| cell.into()),
        }
    }

    fn load(&mut self, _: u64, _: u32) -> u128 {
        0
    }

    fn is_among(&self, _: i64, _: OperandId) -> bool {
        false
    }
}

/// A def of `Pat` for the operation, if one is found.
pub(super) fn pattern_for(
    tables: &'static Tables,
    features: u64,
    Signature { op, from, .. }: Signature,
) -> Option<String> {
    let is_arithmetic = matches!(op.shape(), Shape::Int(_) | Shape::IntCompare | Shape::Overflow)
        && !op.is_addressing();
    let holds = |class: &&RegisterClass| {
        class.types.contains(from)
            && class.requires.holds(features)
            && u32::from(class.bits) == from.bits()
    };
    let class = tables
        .registers
        .classes
        .iter()
        .find(holds)
        .filter(|_| is_arithmetic && !from.is_float())?;
    let mut state = State::new(tables, Purpose::Reasoning);
    let steps = steps(&mut state, features, from);
    let (rows, wanted) = inputs(tables, op, from.bits());
    let mut search =
        Search { state: &state, steps: &steps, wanted, values: Values::default(), budget: BUDGET };
    let found = (1..=MAX_LENGTH).find_map(|length| {
        search.extend(
            &mut Vec::new(),
            length,
            &rows[..FIRST_INPUTS],
            &rows,
            &mut FxHashSet::default(),
        )
    })?;
    let operands: Vec<_> =
        NAMES[..op.shape().arity()].iter().map(|name| format!("{}:{name}", class.name)).collect();
    Some(format!(
        "def : Pat<({} {}), {}>;",
        op.name(),
        operands.join(", "),
        text(&steps, &found, operands.len())
    ))
}

/// Rows for which the operation is defined, and its result for each.
fn inputs(tables: &Tables, op: Op, bits: u32) -> (Vec<Row>, Vec<u128>) {
    let (mut noise, mut rows, mut wanted) = (Noise(1), Vec::new(), Vec::new());
    while rows.len() < ALL_INPUTS {
        let mut operands = [(); 3].map(|()| noise.integer(bits));
        if rows.len() % 4 == 1 {
            operands[1] = operands[0];
        }
        if let Some(result) = op.fold(Ty::int(bits), &operands.map(|own| own as i64)) {
            let constants = CONSTANTS.map(|own| own as u128 & ones(bits));
            let cells = tables.semantics.cells.iter().map(|_| noise.draw()).collect();
            rows.push(Row {
                values: [&operands[..op.shape().arity()], &constants].concat(),
                cells,
            });
            wanted.push(result as u128 & ones(bits));
        }
    }
    (rows, wanted)
}

/// The ways to give a form its operands, each with its text. A register is a 0 for now.
fn variants(
    tables: &Tables,
    specs: &[OperandSpec],
    features: u64,
    ty: Ty,
) -> Vec<(Vec<Arg>, Vec<String>)> {
    let mut all = vec![(Vec::new(), Vec::new())];
    for spec in specs {
        let mut options = Vec::new();
        match tables[spec.ty].kind {
            OperandKind::Register(class)
                if tables[class].types.contains(ty)
                    && u32::from(tables[class].bits) == ty.bits() =>
            {
                options.push((Arg::Register(Reg(0)), "{}".to_owned()));
            }
            OperandKind::Immediate(range) => {
                let fitting = CONSTANTS
                    .into_iter()
                    .chain([i64::from(ty.bits()) - 1])
                    .filter(|&own| range.fits(own));
                options.extend(fitting.map(|own| (Arg::Number(own), own.to_string())));
            }
            OperandKind::Choice {
                purpose: tdc_tables::Purpose::Predicate { always: Some(id) },
                ..
            } => {
                options.push((Arg::Alternative(id, Vec::new()), tables[id].form.name.to_owned()));
            }
            OperandKind::Choice { alternatives, .. } if tables[spec.ty].distance.is_none() => {
                for &id in
                    alternatives.iter().filter(|&&id| tables[id].form.requires.holds(features))
                {
                    let each = variants(tables, tables[id].form.operands, features, ty).into_iter();
                    options.extend(each.map(|(args, texts)| {
                        (Arg::Alternative(id, args), dag(tables[id].form.name, &texts))
                    }));
                }
            }
            _ => {}
        }
        let longer = |(args, texts): &(Vec<Arg>, Vec<String>)| {
            Vec::from_iter(options.iter().map(|own| {
                (
                    [&args[..], std::slice::from_ref(&own.0)].concat(),
                    [&texts[..], std::slice::from_ref(&own.1)].concat(),
                )
            }))
        };
        all = all
            .iter()
            .filter(|_| spec.role != Role::Update)
            .flat_map(longer)
            .take(MAX_VARIANTS)
            .collect();
    }
    all
}

fn dag(name: &str, operands: &[String]) -> String {
    if operands.is_empty() { name.to_owned() } else { format!("({name} {})", operands.join(", ")) }
}

fn steps(state: &mut State, features: u64, ty: Ty) -> Vec<Step> {
    let (tables, mut steps, mut seen) = (state.tables, Vec::new(), FxHashSet::default());
    let inputs = [(); 3].map(|()| state.terms.input(ty.bits()));
    for (own, id) in tables.instructions.iter().zip((0..).map(InstructionId)) {
        let is_plain = own.kind == Kind::Plain
            && !own.side_effects
            && !own.may_store
            && !own.is_assembler_only;
        if !is_plain || !own.form.requires.holds(features) || own.form.results() > 1 {
            continue;
        }
        for (args, texts) in variants(tables, own.form.operands, features, ty) {
            let text = dag(own.form.name, &texts[own.form.results()..]);
            let step = step(state, features, Code::new(id, args), &inputs, text);
            steps.extend(step.filter(|own| seen.insert((own.result, own.flags.clone()))));
        }
    }
    steps
}

/// Gives the registers among `args` members of their own, and lists those that are read.
fn assign(
    tables: &Tables,
    form: &Form,
    args: &mut [Arg],
    taken: &mut Vec<Reg>,
    read: &mut Vec<Reg>,
) -> Option<()> {
    for (index, spec) in form.operands.iter().enumerate() {
        match (&mut args[index], spec.role) {
            (Arg::Alternative(id, inner), _) => {
                assign(tables, &tables[*id].form, inner, taken, read)?
            }
            (Arg::Register(_), Role::Tied(result)) => {
                args[index] = args[usize::from(result)].clone()
            }
            (Arg::Register(reg), _) => {
                let mut members = tables[tables[spec.ty].kind.class()?].members.iter();
                *reg = *members.find(|&own| !tables[*own].reserved && !taken.contains(own))?;
                taken.push(*reg);
            }
            _ => {}
        }
        read.extend(if let (Arg::Register(reg), true) = (&args[index], spec.role.reads()) {
            Some(*reg)
        } else {
            None
        });
    }
    Some(())
}

/// `None` if it does anything but work out a result and flags from its operands and flags.
fn step(
    state: &mut State,
    features: u64,
    mut code: Code,
    inputs: &[Term; 3],
    text: String,
) -> Option<Step> {
    let (tables, form) = (state.tables, &state.tables[code.id].form);
    let (mut taken, mut read) = (Vec::new(), Vec::new());
    assign(tables, form, &mut code.args, &mut taken, &mut read)?;
    let operands = inputs.get(..read.len())?.to_vec();
    state.rewind();
    read.iter().zip(&operands).for_each(|(&reg, &input)| state.write(reg, input));
    let (before, address, when) =
        (state.cells.clone(), state.terms.input(tables.address_bits()), state.terms.truth(true));
    let outcome = state
        .run(Packet { codes: std::slice::from_ref(&code), address, features, values: &[], when })
        .ok()?;
    let result = taken.first().filter(|_| form.results() == 1).map(|&reg| {
        let (whole, bits) = (state.read(reg), state.terms.bits(inputs[0]));
        state.terms.slice(whole, 0, bits)
    });
    let is_flag = |cell: usize| {
        tables
            .semantics
            .flags
            .iter()
            .flat_map(|flag| flag.spans)
            .any(|span| usize::from(span.cell) == cell)
    };
    let changed =
        (0..before.len()).filter(|&cell| is_flag(cell) && state.cells[cell] != before[cell]);
    let flags: Vec<_> = changed.map(|cell| (cell, state.cells[cell])).collect();
    let order = state.terms.reachable(&Vec::from_iter(flags.iter().map(|own| own.1).chain(result)));
    let is_cell = |term: &Term| term.index() < before.len();
    let is_known = |term: &Term| match state.terms.node(*term) {
        Node::Input(_) => operands.contains(term) || is_cell(term) && is_flag(term.index()),
        Node::Open(..) | Node::Load { .. } => false,
        _ => true,
    };
    let reads_flags = order.iter().any(is_cell);
    (outcome.events.is_empty() && !order.is_empty() && order.iter().all(is_known)).then_some(Step {
        text,
        operands,
        result,
        flags,
        reads_flags,
        order,
    })
}

impl Search<'_> {
    fn run(&mut self, (index, chosen): Choice, row: &Row) -> Option<u128> {
        let step = &self.steps[index];
        self.budget = self.budget.saturating_sub(1);
        self.values.compute(&self.state.terms, &step.order, &mut Given { step, chosen, row });
        step.result.map(|result| self.values[result])
    }

    fn after(&mut self, choice: Choice, row: &Row) -> Row {
        let (mut next, result) = (row.clone(), self.run(choice, row));
        next.values.extend(result);
        for &(cell, value) in &self.steps[choice.0].flags {
            next.cells[cell] = self.values[value] as u64;
        }
        next
    }

    /// Adds steps to `so_far`, which has made `rows` of the first of `all`, until there are `length`.
    fn extend(
        &mut self,
        so_far: &mut Vec<Choice>,
        length: usize,
        rows: &[Row],
        all: &[Row],
        seen: &mut FxHashSet<u64>,
    ) -> Option<Vec<Choice>> {
        let (steps, count, is_last) =
            (self.steps, rows[0].values.len(), so_far.len() + 1 == length);
        let latest = so_far.last().map(|choice| &steps[choice.0]);
        for (index, step) in steps.iter().enumerate() {
            for number in 0..count.pow(step.operands.len() as u32) {
                let choice =
                    (index, [number % count, number / count % count, number / count / count]);
                // The last step needs the one before it, or a shorter sequence would have done.
                let needs_latest = latest.is_none_or(|own| {
                    step.reads_flags && !own.flags.is_empty()
                        || own.result.is_some()
                            && choice.1[..step.operands.len()].contains(&(count - 1))
                });
                if self.budget == 0 || is_last && !needs_latest {
                    continue;
                }
                so_far.push(choice);
                if !is_last {
                    let next: Vec<Row> = rows.iter().map(|row| self.after(choice, row)).collect();
                    let is_new = seen.insert(std::hash::BuildHasher::hash_one(
                        &rustc_hash::FxBuildHasher,
                        &next,
                    ));
                    if is_new && let Some(found) = self.extend(so_far, length, &next, all, seen) {
                        return Some(found);
                    }
                } else if rows
                    .iter()
                    .enumerate()
                    .all(|(at, row)| self.run(choice, row) == Some(self.wanted[at]))
                    && self.passes(so_far, all)
                {
                    return Some(so_far.clone());
                }
                so_far.pop();
            }
        }
        None
    }

    fn passes(&mut self, sequence: &[Choice], rows: &[Row]) -> bool {
        rows.iter().enumerate().all(|(at, row)| {
            let last = sequence.iter().fold(row.clone(), |row, &choice| self.after(choice, &row));
            last.values.last() == Some(&self.wanted[at])
        })
    }
}

/// The result of a pattern. Steps stand within each other, unless they need flags or a result twice.
fn text(steps: &[Step], sequence: &[Choice], arity: usize) -> String {
    let mut values: Vec<String> = NAMES[..arity]
        .iter()
        .map(|name| name.to_string())
        .chain(CONSTANTS.map(|own| own.to_string()))
        .collect();
    let operands = |&(index, chosen): &Choice| Vec::from(&chosen[..steps[index].operands.len()]);
    let uses =
        |value: usize| sequence.iter().flat_map(operands).filter(|&own| own == value).count();
    let (needs_order, mut earlier) =
        (sequence.iter().any(|choice| steps[choice.0].reads_flags), Vec::new());
    let mut last = String::new();
    for (position, choice) in sequence.iter().enumerate() {
        let step = &steps[choice.0];
        last = operands(choice)
            .into_iter()
            .fold(step.text.clone(), |text, value| text.replacen("{}", &values[value], 1));
        if position + 1 == sequence.len() {
            break;
        } else if step.result.is_none() {
            earlier.push(last.clone());
        } else if needs_order || uses(values.len()) > 1 {
            values.push(format!("$t{}", position + 1));
            earlier.push(format!("(set $t{}, {last})", position + 1));
        } else {
            values.push(last.clone());
        }
    }
    if earlier.is_empty() { last } else { format!("(seq {}, {last})", earlier.join(", ")) }
}
