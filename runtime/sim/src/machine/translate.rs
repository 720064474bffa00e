//! Translates a trace: a path through the program, with an exit wherever it may be left.
//!
//! The evaluator runs along the path with terms for values, so one instruction's results go straight
//! to the next. Translating is repeatable. After a fault, the same path up to the faulty packet
//! gives the same slots, and with them an exit that recovers the registers.

use rustc_hash::{FxHashMap, FxHashSet};
use tdc_tables::{InstructionId, Op};

use super::code::{Exit, Next, Program, Uop};
use super::fetch::{Fetcher, Position};
use super::lower::Lowering;
use super::memory::Memory;
use crate::{Event, Packet, Term, Usage};

/// No trace has more instructions before its last packet.
pub(super) const MAX_INSTRUCTIONS: u32 = 96;
/// With this many, a trace ends at the next jump, where another is likely to start anyway.
const ENOUGH_INSTRUCTIONS: u32 = 40;
const MAX_UOPS: usize = 8192;

/// Which path to take.
#[derive(Clone, Copy)]
pub(super) enum Path<'a> {
    OnePacket,
    UpToJump,
    /// Through branches, each of which is taken if its address has a positive count.
    Likely(&'a FxHashMap<u64, i32>),
    /// These steps, after which all else is left undone.
    Again(&'a [Step]),
}

pub(super) struct Trace {
    /// The indices of its operations.
    pub(super) uops: std::ops::Range<usize>,
    /// Where the exit at the end of its path begins.
    pub(super) last_exit: usize,
    pub(super) steps: Vec<Step>,
}

/// One packet of a trace.
#[derive(Clone)]
pub(super) struct Step {
    pub(super) position: Position,
    /// Counted from the trace's first.
    pub(super) first_uop: usize,
    pub(super) has_jump: bool,
    /// The path follows its jump.
    is_taken: bool,
    pub(super) instructions: Vec<(InstructionId, Usage)>,
}

pub(super) struct Translator<'a> {
    pub(super) lowering: Lowering<'a>,
    pub(super) program: &'a mut Program,
    pub(super) fetcher: &'a mut Fetcher,
    pub(super) memory: &'a mut Memory,
    pub(super) breakpoints: &'a FxHashSet<u64>,
    /// The operations of each side exit, with the index of the branch that leads there.
    pub(super) side_exits: Vec<(usize, Vec<Uop>)>,
    pub(super) instructions: u32,
    pub(super) steps: Vec<Step>,
}

/// Where an exit leads.
#[derive(Clone)]
enum Destination {
    Fixed(Next),
    Address(Term),
    Halt(Term, Position),
}

impl Translator<'_> {
    /// Fails only if the first packet cannot run.
    pub(super) fn translate(mut self, start: &Position, path: Path) -> Result<Trace, String> {
        self.lowering.state.reset();
        let mut position = start.clone();
        let (destination, branch) = loop {
            let is_first = self.steps.is_empty();
            let is_over = match path {
                Path::Again(steps) => self.steps.len() == steps.len(),
                Path::OnePacket => !is_first,
                _ => {
                    let side: usize = self.side_exits.iter().map(|own| own.1.len()).sum();
                    self.instructions >= MAX_INSTRUCTIONS
                        || self.lowering.uops.len() + side > MAX_UOPS
                        || !is_first && self.breakpoints.contains(&self.fetcher.address(&position))
                }
            };
            match if is_over { Err(String::new()) } else { self.packet(&position, path) } {
                Ok((Destination::Fixed(Next::At(next)), _))
                    if self.goes_on(&position, &next, path) =>
                {
                    position = next
                }
                Ok(end) => break end,
                Err(why) if is_first && !is_over => return Err(why),
                Err(_) => break (Destination::Fixed(Next::At(position)), None),
            }
        };
        let last_exit = self.lowering.uops.len();
        self.leave(destination, branch);
        let mut uops = self.lowering.uops;
        for (branch, exit) in self.side_exits {
            let skipped = u16::try_from(uops.len() - branch - 1);
            self.lowering.is_overfull |= skipped.is_err();
            uops[branch].skip(skipped.unwrap_or(0));
            uops.extend(exit);
        }
        if self.lowering.is_overfull {
            return Err("the semantics of the code are too large to translate".to_owned());
        }
        let first = self.program.uops.len();
        self.program.uops.extend(uops);
        Ok(Trace {
            uops: first..self.program.uops.len(),
            last_exit: first + last_exit,
            steps: self.steps,
        })
    }

    fn goes_on(&self, from: &Position, to: &Position, path: Path) -> bool {
        let Some(step) = self.steps.last() else { return true };
        match path {
            Path::UpToJump => !step.has_jump,
            Path::Likely(_) => {
                !step.is_taken || to.marked > from.marked || self.instructions < ENOUGH_INSTRUCTIONS
            }
            Path::OnePacket | Path::Again(_) => true,
        }
    }

    /// Adds a packet, and gives where the path leads from there and the branch that decides that.
    fn packet(
        &mut self,
        position: &Position,
        path: Path,
    ) -> Result<(Destination, Option<(u64, bool)>), String> {
        let (tables, address) = (self.lowering.state.tables, self.fetcher.address(position));
        let fetched = self.fetcher.fetch(position, self.memory)?;
        let state = &mut *self.lowering.state;
        let packet = Packet {
            codes: &fetched.codes,
            address: state.terms.constant(tables.address_bits(), address.into()),
            features: self.fetcher.features(position),
            values: &[],
            when: state.terms.truth(true),
        };
        let before = state.cells.clone();
        let outcome = state.run(packet).map_err(|gap| gap.to_string())?;
        self.memory.note_code(address, address.saturating_add(fetched.size - 1));
        let step = Step {
            position: position.clone(),
            first_uop: self.lowering.uops.len(),
            is_taken: false,
            has_jump: outcome.events.iter().any(|event| matches!(event, Event::Jump { .. })),
            instructions: outcome.usages,
        };
        let after = std::mem::replace(&mut self.lowering.state.cells, before);
        self.accesses(&outcome.events, position);
        self.lowering.state.cells = after;
        self.instructions += step.instructions.len() as u32;
        self.steps.push(step);
        Ok(self.control(&outcome.events, position, fetched.next, path))
    }

    /// What may stop a packet before it has changed a register: loads, then traps, then stores.
    fn accesses(&mut self, events: &[Event], position: &Position) {
        for event in events {
            match *event {
                Event::Load(when, value) => self.lowering.load(when, value),
                Event::GetByte(when, byte) => self.lowering.get_byte(when, byte),
                _ => {}
            }
        }
        for event in events {
            match *event {
                Event::Trap(when) => {
                    self.leave_if(when, Destination::Fixed(Next::Trap(position.clone())), None)
                }
                Event::Opaque(when) => {
                    self.leave_if(when, Destination::Fixed(Next::Opaque(position.clone())), None)
                }
                _ => {}
            }
        }
        for event in events {
            match *event {
                Event::Store(store) => self.lowering.store(store.when, store.address, store.value),
                Event::PutByte(when, byte) => self.lowering.put_byte(when, byte),
                _ => {}
            }
        }
    }

    /// Of several jumps, the first that is taken counts.
    fn control(
        &mut self,
        events: &[Event],
        position: &Position,
        following: Position,
        path: Path,
    ) -> (Destination, Option<(u64, bool)>) {
        let (mut ways, index) = (Vec::new(), self.steps.len() - 1);
        for event in events {
            ways.push(match *event {
                Event::CallHost(when) => {
                    (when, Destination::Fixed(Next::CallHost(position.clone(), following.clone())))
                }
                Event::Halt(when, status) => (when, Destination::Halt(status, position.clone())),
                Event::Jump { when, target, sets_mode } => {
                    (when, self.jump(target, sets_mode, position))
                }
                _ => continue,
            });
        }
        ways.push((self.lowering.state.terms.truth(true), Destination::Fixed(Next::At(following))));
        let certain = ways.iter().position(|way| self.lowering.state.terms.is(way.0, true));
        ways.truncate(certain.unwrap_or(0) + 1);
        let is_likely = match path {
            Path::Likely(counts) => counts.get(&position.marked).is_some_and(|&count| count > 0),
            Path::Again(steps) => steps[index].is_taken,
            _ => false,
        };
        let branch = |is_taken| Some((position.marked, is_taken));
        if let ([(when, taken), (_, other)], true) = (&ways[..], is_likely) {
            let fails = self.lowering.state.terms.not(*when);
            self.leave_if(fails, other.clone(), None);
            self.steps[index].is_taken = true;
            return (taken.clone(), None);
        }
        let (_, last) = ways.pop().expect("one way is certain");
        self.steps[index].is_taken = ways.is_empty() && self.steps[index].has_jump;
        let is_branch = !ways.is_empty();
        for (when, destination) in ways {
            self.leave_if(when, destination, branch(true));
        }
        (last, branch(false).filter(|_| is_branch))
    }

    fn jump(&mut self, mut target: Term, sets_mode: bool, from: &Position) -> Destination {
        let terms = &mut self.lowering.state.terms;
        if self.fetcher.mode_bit == 1 && !sets_mode {
            let even = terms.with(Op::And, target, -2);
            target = terms.with(Op::Or, even, (from.marked & 1) as i64);
        }
        match terms.value(target) {
            Some(marked) => Destination::Fixed(Next::At(Position::at(marked as u64))),
            None => Destination::Address(target),
        }
    }

    fn leave_if(&mut self, when: Term, destination: Destination, branch: Option<(u64, bool)>) {
        let test = self.lowering.branch(when, true);
        self.lowering.uops.push(test);
        let (program, counts) = (&mut *self.program, (self.instructions, self.steps.len() as u32));
        let exit =
            self.lowering.aside(|lowering| leave(lowering, program, counts, destination, branch));
        self.side_exits.push((self.lowering.uops.len() - 1, exit));
    }

    fn leave(&mut self, destination: Destination, branch: Option<(u64, bool)>) {
        leave(
            &mut self.lowering,
            self.program,
            (self.instructions, self.steps.len() as u32),
            destination,
            branch,
        );
    }
}

fn leave(
    lowering: &mut Lowering,
    program: &mut Program,
    (instructions, packets): (u32, u32),
    destination: Destination,
    branch: Option<(u64, bool)>,
) {
    let cells = lowering.state.cells.clone();
    let changes = |cell: usize| cells[cell].index() != cell;
    let next = match destination {
        Destination::Fixed(next) => next,
        Destination::Address(target) => Next::Computed(lowering.lasting_slot(target, changes)),
        Destination::Halt(status, position) => {
            Next::Halt(lowering.lasting_slot(status, changes), position)
        }
    };
    let first = program.moves.len() as u32;
    for cell in (0..cells.len()).filter(|&cell| changes(cell)) {
        // Cells are written in order, so only an earlier one has lost its value.
        let from = lowering.lasting_slot(cells[cell], |other| other < cell && changes(other));
        program.moves.push((cell as u16, from));
    }
    lowering.uops.push(Uop::Leave(program.exits.len() as u32));
    let moves = first..program.moves.len() as u32;
    program.exits.push(Exit { moves, instructions, packets, link: None, next, branch });
}
