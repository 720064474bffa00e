//! Draws a case of an instruction, and works out from its semantics what the machine should do.

use tdc_mc::code::{Arg, Code, Known, encode, unfused};
use tdc_sim::{Event, Node, Open, Packet, Store, Term};
use tdc_tables::*;

use super::Prober;
use super::aim::{Aim, World};
use super::program::{CASE_BYTES, CONSTANTS, LANDING, START, Site};
use super::state::{After, WINDOW};
use crate::samples::example_text;

/// How far an instruction may move the stack pointer.
const MAX_STACK_MOVE: i64 = 128;

/// Why an instruction is not run with some operands.
pub(super) type Reason = &'static str;
pub(super) const SYSTEM: Reason = "it is a system instruction";

#[derive(Default)]
pub(super) struct Case {
    pub(super) codes: Vec<Code>,
    pub(super) bytes: Vec<u8>,
    /// What runs after them, whether or not they jump.
    pub(super) closing: Vec<u8>,
    pub(super) constants: Vec<u8>,
    pub(super) may_jump: bool,
    pub(super) stack_moves: i64,
    pub(super) record: Vec<u8>,

    /// What should come of it. Each value has the bits in it that are meant.
    pub(super) jumps: bool,
    pub(super) slots: Vec<(u128, u128)>,
    pub(super) window: Vec<(u8, u8)>,
    /// What the results depend on, in words.
    pub(super) given: String,
    /// Its semantics come from a pattern, which leaves some of this case open.
    pub(super) has_unknown: bool,
}

/// An operand whose number may be chosen: its input, its type, and how its field is made of that.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub(super) input: Term,
    pub(super) ty: OperandId,
    pub(super) range: Option<Immediate>,
}

/// What some code does, as terms.
struct Effects {
    accesses: Vec<(Term, Term, u32, bool)>,
    jumps: Vec<(Term, Term, bool)>,
    stops: Vec<Term>,
}

impl Prober<'_> {
    pub(super) fn case(&mut self, mut codes: Vec<Code>, site: Site) -> Result<Case, Reason> {
        let tables = self.tables;
        let mut world = World::new(tables, site, &mut self.sampler.noise);
        let inputs = self.load_registers(site);
        let kept = self.store_registers();
        let mut numbers = Vec::new();
        for code in &mut codes {
            self.free_numbers(
                &tables[code.id].form,
                &mut code.args,
                None,
                &mut numbers,
                &mut world,
            )?;
        }
        let values: Vec<Term> = numbers.iter().map(|own| own.input).collect();
        let (opening, closing) = self.link_copies(&unfused(tables, &codes));
        let mut effects = Effects { accesses: Vec::new(), jumps: Vec::new(), stops: Vec::new() };
        let start = self.evaluate(&opening, site.code + START, &[], &mut effects)?;
        self.evaluate(&codes, start, &values, &mut effects)?;
        self.evaluate(&closing, 0, &[], &mut effects)?;

        if effects.stops.iter().any(|&stops| self.state.terms.is(stops, true)) {
            return Err(SYSTEM);
        }
        // An access that may or may not happen, as after a reservation, is aimed as one that does.
        for access in &mut effects.accesses {
            let terms = &mut self.state.terms;
            let open = terms.open_bits(access.0, &[Open::Undefined]);
            access.0 = terms.or(access.0, open);
        }
        let aims = self.aims(&effects, site);
        let outputs = self.store_registers();
        let stack = self.state.read(tables.frame.stack_pointer);
        self.draw_registers(&inputs, &mut world);
        world.aim(&self.state.terms, &aims, &numbers, &mut self.sampler.noise)?;
        let deciding =
            aims.iter().flat_map(|aim| [aim.when, aim.term]).chain(effects.stops.iter().copied());
        if deciding.into_iter().any(|term| self.is_open(term, &mut world)) {
            return Err("what it does depends on a register that is not `Probed`");
        } else if effects.stops.iter().any(|&stops| world.value(&self.state.terms, stops) == 1) {
            return Err(SYSTEM);
        }
        let stack_moves = (world.value(&self.state.terms, stack) as u64)
            .wrapping_sub(site.window + WINDOW as u64 / 2);
        let stack_moves = tables.pointer.wrap(stack_moves as i64);
        if stack_moves.unsigned_abs() > MAX_STACK_MOVE as u64
            || stack_moves % i64::from(tables.pointer.bytes().min(4)) != 0
            || self.is_open(stack, &mut world)
        {
            return Err("it sets the stack pointer");
        }
        let mut origin = start;
        for code in &mut codes {
            let assumed_size = code.size(tables);
            fix_numbers(tables, &mut code.args, &numbers, &world, origin);
            let needs_end = tables[code.id].kind == Kind::Call || reads_end(tables, &code.args);
            if needs_end && code.size(tables) != assumed_size {
                return Err("the address after it depends on the numbers that are chosen");
            }
            origin += if tables.packets.is_some() {
                0
            } else {
                (code.size(tables) + tables[code.id].slot_size()) as u64
            };
        }
        let before: Vec<u128> =
            inputs.iter().map(|&input| world.value(&self.state.terms, input)).collect();
        let mut case = Case {
            bytes: [self.encoded(&opening, site.code + START)?, self.encoded(&codes, start)?]
                .concat(),
            closing: self.encoded(&closing, 0)?,
            may_jump: !effects.jumps.is_empty(),
            stack_moves,
            record: self.layout.record(&before, &world.window),
            jumps: effects.jumps.iter().any(|jump| world.value(&self.state.terms, jump.0) == 1),
            codes,
            ..Case::default()
        };
        let changed: Vec<_> =
            outputs.iter().zip(&kept).map(|(&now, &old)| (now != old).then_some(now)).collect();
        self.predict(&mut case, &before, &changed, &mut world);
        let mut shown = Vec::from_iter(
            changed.into_iter().flatten().chain(self.state.stores.iter().map(|store| store.value)),
        );
        shown.extend(aims.iter().flat_map(|aim| [aim.when, aim.term]));
        case.given = self.given(&shown, &inputs, &mut world);
        if world.reads_constants {
            case.constants = world.constants;
        }
        Ok(case)
    }

    /// Starts the state as the program leaves it, and gives the input of each slot. What no slot has
    /// is unknown.
    fn load_registers(&mut self, site: Site) -> Vec<Term> {
        let (tables, state) = (self.tables, &mut self.state);
        state.reset();
        for (cell, own) in state.cells.iter_mut().zip(tables.semantics.cells) {
            *cell = state.terms.open(Open::Undefined, own.bits.into());
        }
        let mut inputs = Vec::new();
        for slot in &self.layout.slots {
            let (input, bits) = (state.terms.input(slot.bits()), tables[slot.reg].bits().min(128));
            let mut value = state.read(slot.reg);
            if slot.group.holds_doubles {
                value = state.terms.unary(Op::FpExt, bits, input);
            } else {
                // Each run of bits that count.
                let mut mask = slot.mask() & ones(bits);
                while mask != 0 {
                    let lowest = mask.trailing_zeros();
                    let count = (mask >> lowest).trailing_ones();
                    let run = state.terms.slice(input, lowest, count);
                    value = state.terms.insert(value, lowest, run);
                    mask &= !ones(lowest + count);
                }
            }
            state.write(slot.reg, value);
            inputs.push(input);
        }
        let middle = state
            .terms
            .constant(tables.pointer.bits(), u128::from(site.window) + WINDOW as u128 / 2);
        state.write(tables.frame.stack_pointer, middle);
        inputs
    }

    /// What the program would store in each slot.
    fn store_registers(&mut self) -> Vec<Term> {
        let state = &mut self.state;
        let stored = |slot: &super::state::Slot| {
            let value = state.read(slot.reg);
            if slot.group.holds_doubles {
                state.terms.unary(Op::FpTrunc, 64, value)
            } else {
                state.terms.resize(value, slot.bits(), Op::ZExt)
            }
        };
        self.layout.slots.iter().map(stored).collect()
    }

    fn draw_registers(&mut self, inputs: &[Term], world: &mut World) {
        let (terms, noise) = (&self.state.terms, &mut self.sampler.noise);
        let floats: Vec<u32> = terms.float_widths().filter(|&bits| bits <= 64).collect();
        let mut last = 0;
        for (&input, slot) in inputs.iter().zip(&self.layout.slots) {
            let (bits, lane) = (
                slot.bits(),
                noise.pick(&floats).filter(|&lane| lane <= slot.bits() && noise.below(4) > 0),
            );
            let value = match lane {
                _ if slot.group.mask != -1 => noise.draw().into(),
                _ if noise.below(5) == 0 => last,
                _ if slot.group.holds_doubles => noise.float(64).unwrap_or(0),
                Some(lane) if slot.group.fills_with_ones => {
                    noise.float(lane).unwrap_or(0) | !ones(lane)
                }
                Some(lane) => {
                    (0..bits / lane).fold(0, |all, _| all << lane | noise.float(lane).unwrap_or(0))
                }
                None => noise.integer(bits),
            };
            // Loading may change a NaN.
            let is_nan = slot.group.holds_doubles && f64::from_bits(value as u64).is_nan();
            last = if is_nan { f64::NAN.to_bits().into() } else { value };
            world.set(input, last & slot.mask());
        }
    }

    /// Makes inputs of the numbers, so that they can be aimed.
    fn free_numbers(
        &mut self,
        form: &Form,
        args: &mut [Arg],
        outer: Option<(&Alternative, Option<RelocationId>)>,
        numbers: &mut Vec<Number>,
        world: &mut World,
    ) -> Result<(), Reason> {
        let tables = self.tables;
        if self.layout.recipe.skipped.contains(&form.name) {
            return Err("the description skips it");
        }
        let relocation = form.relocation.or(outer.and_then(|own| own.1));
        for ((spec, arg), index) in form.operands.iter().zip(args).zip(0..) {
            let ty = &tables[spec.ty];
            let (range, first) = match arg {
                Arg::Alternative(id, inner) => {
                    self.free_numbers(
                        &tables[*id].form,
                        inner,
                        Some((&tables[*id], relocation)),
                        numbers,
                        world,
                    )?;
                    continue;
                }
                &mut Arg::Number(number) if ty.distance.is_some() => {
                    (None, number.wrapping_add((world.site.code + START) as i64))
                }
                &mut Arg::Number(number) => (None, number),
                Arg::Value(_) => {
                    let encodings = outer
                        .iter()
                        .flat_map(|own| [&own.0.extension, &own.0.prefix])
                        .chain([&form.bits]);
                    if !encodings.flat_map(|own| own.fields).any(|run| run.operand == index) {
                        return Err("only a relocation fills it in, and `tdc check` tests that");
                    }
                    let is_whole = outer.is_none_or(|own| own.0.prefix_relocation.is_none())
                        && ty.distance.is_none();
                    let range = relocation
                        .filter(|_| is_whole)
                        .and_then(|id| tables[tables[id].range].range());
                    let any = range.and_then(|range| range.decode(self.sampler.noise.draw()));
                    let near = |own: Distance| {
                        let step = own.range.decode(1).unwrap_or(1) - own.range.bias();
                        (world.site.code + CONSTANTS) as i64 & -step.max(1)
                    };
                    (range, any.or(ty.distance.map(near)).unwrap_or(world.site.window as i64))
                }
                Arg::Register(_) | Arg::Registers(_) => continue,
            };
            let input = self.state.terms.input(if ty.distance.is_some() {
                tables.pointer.bits()
            } else {
                64
            });
            world.set(input, first as u128);
            *arg = Arg::Value(numbers.len() as u32);
            numbers.push(Number { input, ty: spec.ty, range });
        }
        Ok(())
    }

    /// The program's own calls use the return address, so it is given its value, and taken to a slot,
    /// beside the code.
    fn link_copies(&mut self, codes: &[Code]) -> (Vec<Code>, Vec<Code>) {
        let tables = self.tables;
        let has_link = |link: &Reg| {
            codes.iter().any(|code| {
                tables[code.id].kind != Kind::Plain || tables[code.id].form.defs.contains(link)
            })
        };
        let Some(link) = tables.frame.return_address.filter(has_link) else {
            return Default::default();
        };
        let is_free =
            |reg: &Reg| tables[*reg].units.iter().all(|unit| !self.sampler.used.contains(unit));
        let mut spares = self.layout.slots.iter().rev().map(|slot| slot.reg).filter(is_free);
        spares
            .find_map(|spare| self.copy(link, spare).zip(self.copy(spare, link)))
            .unwrap_or_default()
    }

    /// Runs `codes` on the state, and gives the address after them.
    fn evaluate(
        &mut self,
        codes: &[Code],
        mut address: u64,
        values: &[Term],
        effects: &mut Effects,
    ) -> Result<u64, Reason> {
        let (tables, state) = (self.tables, &mut self.state);
        for codes in codes.chunks(if tables.packets.is_some() { usize::MAX } else { 1 }) {
            let (place, when) = (
                state.terms.constant(tables.address_bits(), address.into()),
                state.terms.truth(true),
            );
            let outcome =
                state.run(Packet { codes, address: place, features: self.features, values, when });
            for event in outcome.map_err(|_| "it has no semantics")?.events {
                match event {
                    Event::Load(when, value) => {
                        for part in state.terms.reachable(&[value]) {
                            if let Node::Load { address, .. } = state.terms.node(part) {
                                let own =
                                    if part == value { when } else { state.terms.truth(true) };
                                let is_known =
                                    effects.accesses.iter().any(|other| other.1 == address);
                                effects.accesses.extend((part == value || !is_known).then_some((
                                    own,
                                    address,
                                    state.terms.bits(part),
                                    false,
                                )));
                            }
                        }
                    }
                    Event::Store(Store { when, address, value }) => {
                        effects.accesses.push((when, address, state.terms.bits(value), true))
                    }
                    Event::Jump { when, target, sets_mode } => {
                        effects.jumps.push((when, target, sets_mode))
                    }
                    Event::Trap(when)
                    | Event::Opaque(when)
                    | Event::CallHost(when)
                    | Event::Halt(when, _)
                    | Event::PutByte(when, _)
                    | Event::GetByte(when, _) => {
                        effects.stops.push(when);
                    }
                }
            }
            address += codes
                .iter()
                .map(|code| (code.size(tables) + tables[code.id].slot_size()) as u64)
                .sum::<u64>();
        }
        Ok(address)
    }

    fn is_open(&mut self, term: Term, world: &mut World) -> bool {
        let open = self.state.terms.open_bits(term, &[Open::Undefined, Open::Unknown]);
        world.value(&self.state.terms, open) != 0
    }

    /// Every access must be to the case's own memory, and every jump to its landing.
    fn aims(&self, effects: &Effects, site: Site) -> Vec<Aim> {
        let mode =
            tdc_mc::code::mode(self.tables, self.features).is_some_and(|own| own.marks_functions);
        let mut aims = Vec::new();
        for &(when, address, bits, stores) in &effects.accesses {
            let bytes = u64::from(bits / 8);
            let mut places = vec![site.window..=site.window + WINDOW as u64 - bytes];
            places.extend(
                (!stores).then_some(site.code + CONSTANTS..=site.code + CASE_BYTES - bytes),
            );
            aims.push(Aim { when, term: address, places, alignment: 1 << bytes.trailing_zeros() });
        }
        for &(when, target, sets_mode) in &effects.jumps {
            let landing = site.code + LANDING + u64::from(sets_mode && mode);
            aims.push(Aim { when, term: target, places: vec![landing..=landing], alignment: 1 });
        }
        aims
    }

    fn encoded(&self, codes: &[Code], start: u64) -> Result<Vec<u8>, Reason> {
        let (tables, mut bytes) = (self.tables, Vec::new());
        for (index, code) in codes.iter().enumerate() {
            let (address, is_packet) =
                (start as i64 + bytes.len() as i64, tables.packets.is_some());
            let site = tdc_mc::code::Site {
                address,
                origin: if is_packet { start as i64 } else { address },
                continues: is_packet && index + 1 < codes.len(),
            };
            let own = encode(tables, code, site, &|_| Known::Elsewhere);
            bytes.extend(
                own.map_err(|_| "it cannot reach the memory or the landing of a case")?.bytes,
            );
            bytes.extend(tdc_mc::code::slot_padding(tables, self.features, code.id));
        }
        Ok(bytes)
    }

    /// `changed` has the new value of each slot that has one.
    fn predict(
        &mut self,
        case: &mut Case,
        before: &[u128],
        changed: &[Option<Term>],
        world: &mut World,
    ) {
        let (tables, terms) = (self.tables, &mut self.state.terms);
        let mut meant = |value: Term, world: &mut World| {
            let [open, unknown] = [&[Open::Undefined, Open::Payload][..], &[Open::Unknown]]
                .map(|why| terms.open_bits(value, why));
            let [value, open, unknown] =
                [value, open, unknown].map(|term| world.value(terms, term));
            case.has_unknown |= unknown != 0;
            (value, !(open | unknown))
        };
        for (index, slot) in self.layout.slots.iter().enumerate() {
            let (value, mask) =
                changed[index].map_or((before[index], u128::MAX), |new| meant(new, world));
            let is_ignored = case
                .codes
                .iter()
                .any(|code| slot.group.ignored_after.contains(&tables[code.id].form.name));
            case.slots.push((value, if is_ignored { 0 } else { mask & slot.mask() }));
        }
        case.window = world.window.iter().map(|&byte| (byte, 0xff)).collect();
        let mut stores = Vec::new();
        for store in &self.state.stores {
            let ((value, mask), (happens, is_sure)) =
                (meant(store.value, world), meant(store.when, world));
            match (happens, is_sure & 1) {
                (_, 0) => stores.push((*store, (value, 0))),
                (1, _) => stores.push((*store, (value, mask))),
                _ => {}
            }
        }
        let terms = &self.state.terms;
        for (store, (value, mask)) in stores {
            let (offset, size) = (
                world.value(terms, store.address) as u64 - world.site.window,
                terms.bits(store.value) as usize / 8,
            );
            let bytes = tables.bytes(value, size).zip(tables.bytes(mask, size));
            case.window[offset as usize..].iter_mut().zip(bytes).for_each(|(old, new)| *old = new);
        }
    }

    /// The registers and the memory that `results` depend on, in words.
    fn given(&self, results: &[Term], inputs: &[Term], world: &mut World) -> String {
        let (terms, mut given) = (&self.state.terms, Vec::new());
        for term in terms.reachable(results) {
            if let Some(index) = inputs.iter().position(|&input| input == term) {
                given.push(format!(
                    "{} = {:#x}",
                    self.tables[self.layout.slots[index].reg].name,
                    world.get(term)
                ));
            } else if let Node::Load { address, .. } = terms.node(term) {
                given.push(format!(
                    "[{:#x}] = {:#x}",
                    world.value(terms, address),
                    world.value(terms, term)
                ));
            }
        }
        if given.is_empty() { String::new() } else { format!(", with {}", given.join(", ")) }
    }

    /// How the machine disagrees, if it does.
    pub(super) fn judge(&self, case: &Case, after: &After) -> Option<String> {
        let tables = self.tables;
        let slots = self.layout.slots.iter().zip(after.slots.iter().zip(&case.slots));
        let mut wrong = slots.filter(|(_, (got, (wanted, mask)))| (*got ^ wanted) & mask != 0);
        let byte = after
            .window
            .iter()
            .zip(&case.window)
            .position(|(got, (wanted, mask))| (got ^ wanted) & mask != 0);
        let what = match (wrong.next(), byte) {
            _ if after.has_jumped != case.jumps => format!(
                "{}, though its semantics say otherwise",
                if case.jumps { "does not jump" } else { "jumps" }
            ),
            (Some((slot, (got, (wanted, mask)))), _) => {
                format!(
                    "leaves {:#x} in `{}`, but its semantics say {:#x}",
                    got & mask,
                    tables[slot.reg].name,
                    wanted & mask
                )
            }
            (_, Some(offset)) => {
                let wanted: Vec<u8> =
                    case.window[offset..].iter().take(8).map(|own| own.0).collect();
                format!(
                    "leaves {:02x?} in memory, but its semantics say {wanted:02x?}",
                    &after.window[offset..][..wanted.len()]
                )
            }
            _ => return None,
        };
        Some(format!("`{}` {what}{}", self.text(&case.codes), case.given))
    }

    pub(super) fn text(&self, codes: &[Code]) -> String {
        codes.iter().map(|code| example_text(self.tables, code)).collect::<Vec<_>>().join("; ")
    }
}

/// Puts the numbers that have been chosen in the place of their inputs.
fn fix_numbers(tables: &Tables, args: &mut [Arg], numbers: &[Number], world: &World, start: u64) {
    for arg in args {
        match arg {
            Arg::Alternative(_, inner) => fix_numbers(tables, inner, numbers, world, start),
            &mut Arg::Value(index) => {
                let own = numbers[index as usize];
                let number = world.get(own.input) as i64;
                *arg = Arg::Number(match own.range {
                    _ if tables[own.ty].distance.is_some() => {
                        tables.pointer.wrap(number.wrapping_sub(start as i64))
                    }
                    Some(range) => range.encode(number).unwrap_or(0) as i64,
                    None => number,
                });
            }
            _ => {}
        }
    }
}

/// Whether some alternative stands for a value that counts from the end of the instruction.
fn reads_end(tables: &Tables, args: &[Arg]) -> bool {
    fn mentions(tables: &Tables, id: MeaningId) -> bool {
        tables[id] == Meaning::NextPc || tables[id].parts().any(|part| mentions(tables, part))
    }
    args.iter().any(|arg| match arg {
        Arg::Alternative(id, inner) => {
            tables[*id].value.is_some_and(|own| mentions(tables, own)) || reads_end(tables, inner)
        }
        _ => false,
    })
}
