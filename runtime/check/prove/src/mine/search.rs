//! Tries each instruction in the place of a pair, on a few values.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use tdc_check::noise::Noise;
use tdc_mc::code::{Arg, Code, view};
use tdc_sim::{Event, Inputs, Packet, State, Term, Values};
use tdc_tables::*;

use super::pairs::{Pair, is_ordinary, registers};
use super::rule::{formulas, numbers};

/// How many sets of values an instruction must agree on.
const ROUNDS: u64 = 16;
/// The most ways in which one instruction is given operands, and the most that agree.
const MAX_VARIANTS: usize = 20_000;
const MAX_FOUND: usize = 6;

/// What some code leaves behind, for one set of values.
#[derive(PartialEq)]
struct Effect {
    /// Those that are compared.
    cells: Vec<u128>,
    /// The address and the value of each byte, in order of address.
    stores: Vec<(u128, u8)>,
}

struct Operands {
    written: Vec<Reg>,
    read: Vec<Reg>,
    numbers: Vec<i64>,
    features: u64,
}

/// The instructions that seem to do what `pair` does, and take no more time or room.
pub(super) fn replacements(state: &mut State, pair: &Pair) -> Vec<Code> {
    let (tables, [first, second]) = (state.tables, &pair.codes);
    let made = registers(tables, first, Role::writes);
    let mut read = registers(tables, second, Role::reads);
    read.retain(|reg| !made.contains(reg));
    read.extend(registers(tables, first, Role::reads));
    let kept = made.iter().copied().filter(|&reg| Some(reg) != pair.temporary);
    let written = Vec::from_iter(kept.chain(registers(tables, second, Role::writes)));
    let given = numbers(tables, pair);
    let values = formulas(given.len())
        .into_iter()
        .filter_map(|own| own.evaluate(&|slot| Some(given[usize::from(slot)])));
    let operands = Operands {
        written: distinct(written),
        read: distinct(read),
        numbers: distinct(values.collect()),
        features: pair.features,
    };

    let compared = compared_cells(tables, pair, &operands.written);
    let wanted: Option<Vec<Effect>> = (0..ROUNDS)
        .map(|round| effect(state, &pair.codes, pair.features, &compared, round))
        .collect();
    let Some(wanted) = wanted else { return Vec::new() };
    let mut found = Vec::new();
    for id in (0..tables.instructions.len() as u16)
        .map(InstructionId)
        .filter(|&id| may_replace(tables, id, pair))
    {
        for args in variants(tables, &tables[id].form, &operands) {
            let code = [Code::new(id, args)];
            let own = registers(tables, &code[0], |_| true);
            let is_needed = |reg: &&Reg| tables[**reg].constant.is_none();
            if operands
                .read
                .iter()
                .chain(&operands.written)
                .filter(is_needed)
                .all(|reg| own.contains(reg))
                && code[0].size(tables) <= first.size(tables) + second.size(tables)
                && (0..).zip(&wanted).all(|(round, wanted)| {
                    effect(state, &code, pair.features, &compared, round).as_ref() == Some(wanted)
                })
            {
                found.extend(code);
            }
        }
    }
    found.sort_by_key(|code| code.size(tables));
    found.truncate(MAX_FOUND);
    found
}

fn distinct<T: Ord>(mut all: Vec<T>) -> Vec<T> {
    all.sort_unstable();
    all.dedup();
    all
}

fn may_replace(tables: &Tables, id: InstructionId, pair: &Pair) -> bool {
    let (own, old) = (&tables[id], pair.codes.each_ref().map(|code| &tables[code.id]));
    let latency =
        |own: &Instruction| u32::from(pair.model.timings[usize::from(own.schedule_class)].latency);
    // A later rule would make a shorter form.
    let shortens = |rule: &Peephole| {
        rule.occasion == Occasion::Shortening
            && matches!(rule.emits, Emit::Instruction(new, _) if new == id)
    };
    is_ordinary(own)
        && own.form.requires.holds(pair.features)
        && own.may_load == old.iter().any(|own| own.may_load)
        && own.may_store == old.iter().any(|own| own.may_store)
        && latency(own) <= old.into_iter().map(latency).sum()
        && !tables.peepholes.iter().any(shortens)
}

/// Whether no class has any of `reg`.
pub(super) fn is_flags(tables: &Tables, reg: Reg) -> bool {
    let mut members = tables.registers.classes.iter().flat_map(|class| class.members);
    !members.any(|&member| tables[member].units.iter().any(|unit| tables[reg].units.contains(unit)))
}

/// Flags count only if the pair ends in a test.
fn compared_cells(tables: &'static Tables, pair: &Pair, written: &[Reg]) -> Vec<usize> {
    let flags = tables[pair.codes[1].id].form.defs.iter().filter(|_| pair.is_test(tables));
    let spans = written.iter().chain(flags).flat_map(|&reg| tables[reg].spans);
    distinct(spans.map(|span| usize::from(span.cell)).collect())
}

/// Each way to give a form its operands.
fn variants(tables: &Tables, form: &Form, operands: &Operands) -> Vec<Vec<Arg>> {
    let mut all = vec![Vec::new()];
    for spec in form.operands {
        let options: Vec<Arg> = match tables[spec.ty].kind {
            _ if tables[spec.ty].distance.is_some()
                || spec.follows
                || spec.role == Role::Forwarded =>
            {
                Vec::new()
            }
            OperandKind::Register(class) => {
                let is_listed = |reg: &&Reg| !spec.role.writes() || operands.written.contains(reg);
                let all = if spec.role.reads() { &operands.read } else { &operands.written };
                all.iter()
                    .filter(is_listed)
                    .filter_map(|&reg| view(tables, class, reg))
                    .map(Arg::Register)
                    .collect()
            }
            OperandKind::Immediate(range) => operands
                .numbers
                .iter()
                .copied()
                .filter(|&own| range.fits(own))
                .map(Arg::Number)
                .collect(),
            OperandKind::Choice { purpose: Purpose::Predicate { always }, .. } => {
                always.map(|id| Arg::Alternative(id, Vec::new())).into_iter().collect()
            }
            OperandKind::Choice { purpose: Purpose::Literal(_), .. } => Vec::new(),
            OperandKind::Choice { alternatives, .. } => (alternatives.iter())
                .filter(|&&id| tables[id].form.requires.holds(operands.features))
                .flat_map(|&id| {
                    variants(tables, &tables[id].form, operands)
                        .into_iter()
                        .map(move |args| Arg::Alternative(id, args))
                })
                .collect(),
            _ => Vec::new(),
        };
        let storage = |arg: &Arg| {
            if let Arg::Register(reg) = *arg { Some(tables[reg].storage) } else { None }
        };
        let suits = |(args, next): &(&Vec<Arg>, &Arg)| !matches!(spec.role, Role::Tied(result) if storage(&args[usize::from(result)]) != storage(next));
        let each =
            all.iter().flat_map(|args| options.iter().map(move |next| (args, next))).filter(suits);
        all = each
            .map(|(args, next)| [args, std::slice::from_ref(next)].concat())
            .take(MAX_VARIANTS)
            .collect();
    }
    all
}

/// Registers and memory, as each round has them.
struct Drawn<'a>(&'a Tables, u64);

impl Inputs for Drawn<'_> {
    fn input(&mut self, term: Term) -> u128 {
        let mut noise = Noise(FxBuildHasher.hash_one((self.1, term)));
        // The first rounds turn most instructions away, and the others try boundaries.
        match self.1 {
            0 | 1 => u128::from(noise.draw()) << 64 | u128::from(noise.draw()),
            round => noise.integer([8, 16, 32, 64][round as usize % 4]),
        }
    }

    fn load(&mut self, address: u64, bits: u32) -> u128 {
        let byte = |offset| Noise(address.wrapping_add(offset) ^ self.1 << 40).draw() as u8;
        self.0.read(&Vec::from_iter((0..u64::from(bits / 8)).map(byte)))
    }

    fn is_among(&self, number: i64, table: OperandId) -> bool {
        self.0[table].range().is_some_and(|range| range.fits(number))
    }
}

/// `None` if the code does more than change registers and memory.
fn effect(
    state: &mut State,
    codes: &[Code],
    features: u64,
    compared: &[usize],
    round: u64,
) -> Option<Effect> {
    state.reset();
    let tables = state.tables;
    let (address, when) = (state.terms.input(tables.address_bits()), state.terms.truth(true));
    let mut stores = Vec::new();
    for code in codes {
        let packet =
            Packet { codes: std::slice::from_ref(code), address, features, values: &[], when };
        for event in state.run(packet).ok()?.events {
            match event {
                Event::Store(store) => stores.push(store),
                Event::Load(..) | Event::Trap(_) => {}
                _ => return None,
            }
        }
    }
    let cells = Vec::from_iter(compared.iter().map(|&cell| state.cells[cell]));
    let roots = stores
        .iter()
        .flat_map(|own| [own.when, own.address, own.value])
        .chain(cells.iter().copied());
    let (order, mut values) = (state.terms.reachable(&Vec::from_iter(roots)), Values::default());
    values.compute(&state.terms, &order, &mut Drawn(tables, round));
    let bytes = stores.iter().filter(|own| values[own.when] == 1).flat_map(|own| {
        (values[own.address]..)
            .zip(tables.bytes(values[own.value], state.terms.bits(own.value) as usize / 8))
    });
    Some(Effect {
        stores: distinct(bytes.collect()),
        cells: cells.iter().map(|&cell| values[cell]).collect(),
    })
}
