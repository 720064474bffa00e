//! Runs instructions one after another, where a branch may skip some of them.
//!
//! Each runs under the condition that it is reached. Sequences that are compared end at one address,
//! so that a call leaves the same return address in both.

use tdc_mc::code::{Code, is_forwarding, mode};
use tdc_sim::{Event, Packet, Term};
use tdc_tables::Op;

use super::case::{Built, Case, refuted};

/// How some code ends, other than by going on.
#[derive(Clone, Copy)]
pub(super) struct Ending {
    pub(super) jumps: Term,
    /// Where functions are marked, with the instruction set in its lowest bit.
    pub(super) target: Term,
    pub(super) traps: Term,
    pub(super) asks_host: Term,
}

pub(super) struct Sequence {
    pub(super) end: Term,
    /// For each step and for the end: its offset from the end, and whether it is reached.
    steps: Vec<(i64, Term)>,
    next: usize,
    pub(super) ending: Ending,
    /// Whether it goes back to an earlier step.
    pub(super) repeats: Term,
}

impl Case<'_> {
    /// An address at which an instruction can be.
    pub(super) fn any_code_address(&mut self) -> Term {
        let (tables, alignment) = (self.tables, i64::from(self.code_alignment()));
        let any = self.terms().input(tables.pointer.bits() + tables.code_shift());
        let any = self.terms().resize(any, tables.address_bits(), Op::ZExt);
        self.terms().with(Op::And, any, -alignment)
    }

    pub(super) fn code_alignment(&self) -> u32 {
        let sizes = self.tables.instructions.iter().fold(0, |all, own| all | own.form.bits.size());
        1 << sizes.trailing_zeros().min(4)
    }

    /// Steps of these sizes, of which the first is reached `when` that holds.
    pub(super) fn sequence(&mut self, sizes: &[usize], end: Term, when: Term) -> Sequence {
        let (no, mut offset) = (self.terms().truth(false), -(sizes.iter().sum::<usize>() as i64));
        let mut steps = vec![(offset, when)];
        for &size in sizes {
            offset += size as i64;
            steps.push((offset, no));
        }
        Sequence {
            end,
            steps,
            next: 0,
            repeats: no,
            ending: Ending { jumps: no, target: end, traps: no, asks_host: no },
        }
    }

    /// An instruction shares a packet with the one after it only if that forwards from it.
    pub(super) fn run(&mut self, codes: &[Code], end: Term, when: Term) -> Built<Ending> {
        let tables = self.tables;
        let packets: Vec<&[Code]> = codes.chunk_by(|_, next| is_forwarding(tables, next)).collect();
        let sizes: Vec<usize> = packets
            .iter()
            .map(|own| own.iter().map(|code| code.size(tables) + tables[code.id].slot_size()).sum())
            .collect();
        let mut sequence = self.sequence(&sizes, end, when);
        for packet in packets {
            sequence.step(self, packet)?;
        }
        self.doubt_if(sequence.repeats, "it loops");
        Ok(sequence.ending)
    }

    /// Nothing is known of what the code does where `when` holds.
    pub(super) fn doubt_if(&mut self, when: Term, why: &str) {
        if !self.terms().is(when, false) {
            self.claim.blind_spots.push((when, why.to_owned()));
        }
    }

    /// The code that has run since the last such question has made these accesses.
    pub(super) fn expect_accesses(&mut self, wanted: &[(bool, u32)]) -> Built {
        let sizes = |all: &[(bool, u32)]| {
            let each = all.iter().map(|&(stores, bits)| {
                format!("{} {bits} bits", if stores { "stores" } else { "loads" })
            });
            Vec::from_iter(each).join(" and ")
        };
        match std::mem::take(&mut self.claim.accesses) {
            made if made == wanted => Ok(()),
            made => Err(refuted(format!(
                "`KeepsAccesses` is set, but the result {}, and the original {}",
                sizes(&made),
                sizes(wanted)
            ))),
        }
    }

    /// `address` without the bit that says its instruction set.
    pub(super) fn unmarked(&mut self, address: Term) -> Term {
        let mask = if self.tables.elf.marks_functions() { -2 } else { -1 };
        self.terms().with(Op::And, address, mask)
    }
}

impl Sequence {
    /// That of the next step.
    pub(super) fn address(&self, case: &mut Case) -> Term {
        case.terms().with(Op::Add, self.end, self.steps[self.next].0)
    }

    pub(super) fn step(&mut self, case: &mut Case, codes: &[Code]) -> Built {
        let (address, features, mut goes_on) =
            (self.address(case), case.features(), self.steps[self.next].1);
        let packet = Packet { codes, address, features, values: &case.claim.values, when: goes_on };
        for event in case.state.run(packet)?.events {
            match event {
                Event::Jump { when, target, sets_mode } => {
                    let (taken, is_passed) =
                        (case.terms().and(goes_on, when), case.terms().not(when));
                    self.jump(case, taken, target, sets_mode)?;
                    goes_on = case.terms().and(goes_on, is_passed);
                }
                Event::Trap(when) => self.ending.traps = case.terms().or(self.ending.traps, when),
                Event::Opaque(when) => {
                    case.claim.blind_spots.push((
                        when,
                        format!("`{}` is opaque", case.tables[codes[0].id].form.name),
                    ));
                }
                Event::CallHost(when)
                | Event::Halt(when, _)
                | Event::PutByte(when, _)
                | Event::GetByte(when, _) => {
                    self.ending.asks_host = case.terms().or(self.ending.asks_host, when);
                }
                Event::Load(_, value) => case.claim.accesses.push((false, case.bits(value))),
                Event::Store(store) => case.claim.accesses.push((true, case.bits(store.value))),
            }
        }
        self.next += 1;
        self.steps[self.next].1 = case.terms().or(self.steps[self.next].1, goes_on);
        Ok(())
    }

    fn jump(&mut self, case: &mut Case, when: Term, mut target: Term, sets_mode: bool) -> Built {
        let distance = case.terms().distance(self.end, target).filter(|_| self.steps.len() > 2);
        if let Some(offset) =
            distance.filter(|offset| (self.steps[0].0.into()..=0).contains(offset))
        {
            match self.steps.iter().rposition(|step| i128::from(step.0) == offset) {
                Some(index) if index > self.next => {
                    self.steps[index].1 = case.terms().or(self.steps[index].1, when)
                }
                Some(_) => self.repeats = case.terms().or(self.repeats, when),
                None => return Err(refuted("a branch goes into the middle of an instruction")),
            }
            return Ok(());
        }
        if !sets_mode {
            let is_marked =
                mode(case.tables, case.features()).is_some_and(|own| own.marks_functions);
            target = case.unmarked(target);
            target = case.terms().with(Op::Or, target, is_marked.into());
        }
        let is_first = case.terms().is(self.ending.jumps, false);
        self.ending.target =
            if is_first { target } else { case.terms().select(when, target, self.ending.target) };
        self.ending.jumps = case.terms().or(self.ending.jumps, when);
        Ok(())
    }
}
