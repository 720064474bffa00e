//! Works out what a packet of instructions does to a [`State`]. On most CPUs a packet is one
//! instruction.
//!
//! Writes wait until the packet has ended, so every read sees the state before it. There are two
//! exceptions: a forwarded operand sees the writes of its packet, and an alternative sees those of
//! the alternatives that its instruction has used before it.

mod operands;
mod places;
mod values;
mod widths;

use rustc_hash::FxHashMap;
use tdc_mc::code::{Arg, Code, is_forwarding, unfused};
use tdc_tables::*;

use crate::state::{Purpose, State, Store};
use crate::{Open, Term};
use operands::{Found, Frame, Variable};
use widths::Width;

/// The most rounds of one loop in semantics, and the most parts that one instruction may evaluate.
const MAX_ROUNDS: u32 = 256;
const MAX_WORK: u32 = 200_000;

/// Instructions that run together.
#[derive(Clone, Copy)]
pub struct Packet<'a> {
    pub codes: &'a [Code],
    pub address: Term,
    pub features: u64,
    /// What each `Arg::Value` stands for: a number of 64 bits, or the address that a target names.
    pub values: &'a [Term],
    /// It runs only if this holds.
    pub when: Term,
}

/// Something that happens if its first term holds, other than a change of registers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// The term of the load.
    Load(Term, Term),
    /// The term that stands for the byte, as a signed number of 16 bits.
    GetByte(Term, Term),
    Store(Store),
    PutByte(Term, Term),
    Trap(Term),
    Opaque(Term),
    CallHost(Term),
    Halt(Term, Term),
    /// With `sets_mode`, the lowest bit of the target chooses the instruction set.
    Jump {
        when: Term,
        target: Term,
        sets_mode: bool,
    },
}

#[derive(Default)]
pub struct Outcome {
    pub events: Vec<Event>,
    /// One for each instruction, and two for a fusion.
    pub usages: Vec<(InstructionId, Usage)>,
}

/// What an intrinsic does, if its conditions hold.
pub struct Call {
    pub conditions: Vec<Term>,
    pub results: Vec<Term>,
    pub events: Vec<Event>,
}

/// The cells that an instruction reads and writes.
#[derive(Clone, Default)]
pub struct Usage {
    pub reads: Vec<u16>,
    pub writes: Vec<u16>,
}

/// Why the effect of an instruction cannot be told.
#[derive(Clone, Debug)]
pub enum Gap {
    /// The description does not say what this form does.
    Unsaid(&'static Form),
    /// What it says makes no sense.
    Wrong(&'static Form, String),
}

type Result<T> = std::result::Result<T, Gap>;

struct Run<'a> {
    state: &'a mut State,
    tables: &'static Tables,
    packet: Packet<'a>,
    size: usize,
    /// New values of cells, each with whether an alternative gave it.
    writes: Vec<(u16, Term, bool)>,
    input_byte: Option<Term>,

    // The rest is about the current instruction.
    /// The instruction's own, and then those of its alternatives.
    frames: Vec<Frame<'a>>,
    first_write: usize,
    /// Whether it runs.
    predicate: Term,
    flushes_floats: bool,
    events: Vec<Event>,
    usage: Usage,
    named_values: FxHashMap<(At, MeaningId, Option<u32>), Term>,
    named_widths: FxHashMap<(usize, MeaningId), Width>,
    work: u32,
}

/// The surroundings of a part of the semantics.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct At {
    frame: usize,
    when: Term,
    /// The place that is being assigned, and its frame.
    assigned: Option<(usize, MeaningId)>,
    access_size: Option<Term>,
    /// Registers are read with all the writes so far.
    sees_writes: bool,
}

impl State {
    /// After a gap, the state is as it was.
    pub fn run(&mut self, packet: Packet) -> Result<Outcome> {
        if let [branch, _] = packet.codes
            && self.tables[branch.id].has_delay_slot
        {
            return self.run_delayed(packet);
        }
        let codes = unfused(self.tables, packet.codes);
        // The packet's size is that of its fused instructions.
        let mut run = Run::new(self, packet);
        run.packet.codes = &codes;
        let mut order: Vec<usize> = (0..codes.len()).collect();
        order.sort_by_key(|&index| is_forwarding(run.tables, &codes[index]));
        let mut each = vec![(Vec::new(), Usage::default()); order.len()];
        for index in order {
            run.instruction(index)?;
            each[index] = (std::mem::take(&mut run.events), std::mem::take(&mut run.usage));
        }
        let mut outcome = Outcome::default();
        for (code, (events, usage)) in codes.iter().zip(each) {
            outcome.events.extend(events);
            outcome.usages.push((code.id, usage));
        }
        run.commit(&outcome.events);
        Ok(outcome)
    }

    /// A branch, and then the instruction in its delay slot, which sees what the branch writes.
    fn run_delayed(&mut self, packet: Packet) -> Result<Outcome> {
        let (branch, slot) = packet.codes.split_at(1);
        let (own, before) = (&self.tables[branch[0].id], self.cells.clone());
        let mut outcome = self.run(Packet { codes: branch, ..packet })?;
        let mut when = packet.when;
        if own.annuls_slot {
            when = self.terms.truth(false);
            for event in &outcome.events {
                if let Event::Jump { when: taken, .. } = *event {
                    when = self.terms.or(when, taken);
                }
            }
        }
        let address = self.terms.with(Op::Add, packet.address, branch[0].size(self.tables) as i64);
        let rest = self
            .run(Packet { codes: slot, address, when, ..packet })
            .inspect_err(|_| self.cells = before)?;
        outcome.events.extend(rest.events);
        outcome.usages.extend(rest.usages);
        Ok(outcome)
    }

    /// The value of an alternative by itself, with `bits` if it has no width of its own. It must
    /// have no effect.
    pub fn alternative_value(&mut self, packet: Packet, arg: &Arg, bits: u32) -> Result<Term> {
        let Arg::Alternative(id, args) = arg else { unreachable!("it is an alternative") };
        let mut run = Run::new(self, packet);
        let own = &run.tables.alternatives[id.index()];
        run.add_frame(&own.form, Some(own), args, None, &mut 0);
        let (at, value) = (run.at(0), own.value.ok_or(Gap::Unsaid(&own.form))?);
        run.value(at, value, Some(bits))
    }

    /// What an intrinsic does with one of its signatures.
    pub fn call(
        &mut self,
        packet: Packet,
        specification: &Specification,
        signature: &[Ty],
        arguments: &[Term],
    ) -> Result<Call> {
        let shape = signature.iter().find(|ty| ty.is_vector()).unwrap_or(&signature[0]);
        let mut variables =
            vec![Variable::Number(shape.lanes() as u32), Variable::Number(shape.lane().bits())];
        for (&argument, ty) in arguments.iter().zip(&signature[1..]) {
            variables.push(Variable::Argument(if ty.is_int() && ty.bits() <= 64 {
                Found::Number(self.terms.resize(argument, 64, Op::SExt))
            } else {
                Found::Value(argument)
            }));
        }
        let mut run = Run::new(self, packet);
        run.add_frame(&Form::NONE, None, &[], None, &mut 0);
        run.frames[0].variables = variables;
        let (mut conditions, mut results) = (Vec::new(), Vec::new());
        for &condition in specification.conditions {
            conditions.push(run.condition(run.at(0), condition)?);
        }
        for &result in specification.results {
            results.push(run.value_as(run.at(0), result, signature[0].bits())?);
        }
        run.statement(run.at(0), specification.effects)?;
        Ok(Call { conditions, results, events: run.events })
    }

    /// A value that names no operand, as a debugger shows it. If `new` is given, it is assigned.
    pub fn inspect(
        &mut self,
        packet: Packet,
        id: MeaningId,
        new: Option<u128>,
    ) -> Result<(Term, Vec<Event>)> {
        let mut run = Run::new(self, packet);
        run.add_frame(&Form::NONE, None, &[], None, &mut 0);
        let at = run.at(0);
        let old = run.value(at, id, None)?;
        if let Some(new) = new {
            let new = run.state.terms.constant(run.bits(old), new);
            run.assign(at, id, new)?;
        }
        let events = std::mem::take(&mut run.events);
        run.commit(&events);
        Ok((old, events))
    }
}

impl<'a> Run<'a> {
    fn new(state: &'a mut State, packet: Packet<'a>) -> Run<'a> {
        let tables = state.tables;
        Run {
            state,
            tables,
            packet,
            size: packet
                .codes
                .iter()
                .map(|code| code.size(tables) + tables[code.id].slot_size())
                .sum(),
            writes: Vec::new(),
            input_byte: None,
            frames: Vec::new(),
            first_write: 0,
            predicate: packet.when,
            flushes_floats: false,
            events: Vec::new(),
            usage: Usage::default(),
            named_values: FxHashMap::default(),
            named_widths: FxHashMap::default(),
            work: 0,
        }
    }

    fn at(&self, frame: usize) -> At {
        At { frame, when: self.predicate, assigned: None, access_size: None, sees_writes: false }
    }

    fn commit(self, events: &[Event]) {
        for (cell, value, _) in self.writes {
            self.state.cells[usize::from(cell)] = value;
        }
        if self.state.purpose == Purpose::Running {
            self.state.epoch += 1;
            return;
        }
        for event in events {
            if let Event::Store(store) = *event {
                self.state.stores.push(store);
            }
        }
    }

    fn instruction(&mut self, index: usize) -> Result<()> {
        let (tables, codes) = (self.tables, self.packet.codes);
        let (code, own) = (&codes[index], &tables.instructions[codes[index].id.index()]);
        let semantics = own.form.semantics.ok_or(Gap::Unsaid(&own.form))?;
        (self.first_write, self.predicate, self.work) = (self.writes.len(), self.packet.when, 0);
        self.flushes_floats = own.flushes_floats && self.state.flushes_floats;
        self.frames.clear();
        self.forget_names();
        let start: usize = codes[..index].iter().map(|code| code.size(tables)).sum();
        let mut end = start + code.prefix_size(tables) + code.own_size(tables);
        self.add_frame(&own.form, None, &code.args, None, &mut end);

        if let Some(operand) = own.predicate.filter(|_| code.condition(tables).is_some()) {
            let (at, value) = self.alternative(self.at(0), operand)?;
            let holds = self.condition(at, value)?;
            self.predicate = self.state.terms.and(self.packet.when, holds);
        }
        if own.form.is_partial && self.state.purpose == Purpose::Reasoning {
            self.spoil_other_results(code);
        }
        self.statement(self.at(0), semantics)?;
        for frame in 1..self.frames.len() {
            self.enter(self.at(frame))?;
        }
        Ok(())
    }

    /// A pattern does not say what becomes of the registers that its instruction also writes.
    fn spoil_other_results(&mut self, code: &Code) {
        let mut written: Vec<Reg> =
            self.frames.iter().flat_map(|frame| frame.form.defs).copied().collect();
        for arg in code.args[..self.frames[0].form.results()].iter().skip(1) {
            written.extend(if let Arg::Register(reg) = *arg { Some(reg) } else { None });
        }
        for reg in written {
            let unknown = self.state.open(Open::Unknown, self.tables[reg].bits().min(128));
            self.write_spans(self.at(0), self.tables[reg].spans, unknown);
        }
    }

    fn statement(&mut self, at: At, id: MeaningId) -> Result<()> {
        self.spend(at)?;
        match self.tables[id] {
            Meaning::Both(first, second) => {
                self.statement(at, first)?;
                self.statement(at, second)?;
            }
            Meaning::Set { place, value } => self.set(at, place, value)?,
            Meaning::When { condition, body } => {
                let holds = self.condition(at, condition)?;
                let when = self.state.terms.and(at.when, holds);
                if !self.state.terms.is(when, false) {
                    self.statement(At { when, ..at }, body)?;
                }
            }
            Meaning::Repeat { count, counter, body } => {
                for round in 0..self.count(at, count, 0..=MAX_ROUNDS)? {
                    self.set_variable(at, counter, Variable::Number(round));
                    self.statement(at, body)?;
                }
            }
            Meaning::Each { list, register, body } => {
                for (round, member) in (0..).zip(self.members(at, list)?) {
                    self.set_variable(at, register, member);
                    self.set_variable(at, register + 1, Variable::Number(round));
                    self.statement(at, body)?;
                }
            }
            Meaning::Trap => self.events.push(Event::Trap(at.when)),
            Meaning::Opaque => self.events.push(Event::Opaque(at.when)),
            Meaning::CallHost => self.events.push(Event::CallHost(at.when)),
            Meaning::PutByte(value) | Meaning::Halt(value) => {
                let value = self.value(at, value, Some(8))?;
                let byte = self.state.terms.resize(value, 8, Op::ZExt);
                let halts = matches!(self.tables[id], Meaning::Halt(_));
                self.events.push(if halts {
                    Event::Halt(at.when, byte)
                } else {
                    Event::PutByte(at.when, byte)
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn spend(&mut self, at: At) -> Result<()> {
        self.work += 1;
        if self.work > MAX_WORK {
            return Err(self.wrong(at, format!("they take more than {MAX_WORK} steps to work out")));
        }
        Ok(())
    }

    fn forget_names(&mut self) {
        self.named_values.clear();
        self.named_widths.clear();
    }

    fn bits(&self, term: Term) -> u32 {
        self.state.terms.bits(term)
    }

    /// What a pattern implies is never a mistake. It just may not be enough.
    fn wrong(&self, at: At, why: impl Into<String>) -> Gap {
        match self.frames[0].form {
            outermost if outermost.is_partial => Gap::Unsaid(outermost),
            _ => Gap::Wrong(self.frames[at.frame].form, why.into()),
        }
    }
}

impl std::fmt::Display for Gap {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Gap::Unsaid(form) => {
                write!(f, "the description does not say what `{}` does", form.name)
            }
            Gap::Wrong(form, why) => write!(f, "in the semantics of `{}`, {why}", form.name),
        }
    }
}
