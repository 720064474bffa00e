//! The code of all donors as one row of numbers, in which groups that are alike have the same.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tdc_cpu::Cpu;
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_ir::{Address, Base, Symbol};
use tdc_tables::{Kind, Reg};

use super::{Donor, Links, Setting};
use crate::across::links::listed;
use crate::across::repeats::BARRIER;
use tdc_machine::{Function, Inst, Liveness, Opcode, Operand, Resource, Units, Unwinding, groups};

#[derive(Default)]
pub(super) struct Text {
    pub(super) numbers: Vec<u32>,
    /// One for each of `numbers`.
    pub(super) places: Vec<Place>,
    /// One for each different number.
    items: Vec<Item>,
}

pub(super) struct Place {
    pub(super) donor: usize,
    pub(super) block: BlockId,
    pub(super) range: Range<usize>,
    /// What a call before it would overwrite is dead, and the same for a jump.
    pub(super) may_call: bool,
    pub(super) may_jump: bool,
}

pub(super) struct Item {
    pub(super) bytes: i64,
    pub(super) ending: Ending,
    /// It would notice if it had been called, or keep that call from returning.
    pub(super) sees_call: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Plain,
    Call,
    Return,
}

/// A part of what tells one group from another.
#[derive(PartialEq, Eq, Hash)]
enum Word<'a> {
    Opcode(Opcode, u8),
    Operand(Operand),
    Name(&'a str, i32),
    /// The rules for unwinding go with a return.
    Unwinding(&'a Unwinding),
}

impl Text {
    pub(super) fn new(donors: &[Donor], links: &Links, setting: &Setting) -> Text {
        let (cpu, mut text) = (setting.cpu, Text::default());
        let temporaries =
            cpu.frame.call_temporaries.filter(|_| setting.is_apart).unwrap_or_default();
        let link = cpu.frame.return_address.as_slice();
        let by_call = [&links.call.spoils, temporaries, link].concat();
        let by_jump = links.jump.as_ref().map(|own| [&own.spoils, temporaries].concat());
        let are_dead = |all: &[Reg], live: Units| all.iter().all(|&reg| !live.overlaps(cpu, reg));
        let (mut known, mut after) = (FxHashMap::default(), Vec::new());
        for (index, Donor { code, objects, flow }) in donors.iter().enumerate() {
            let liveness = Liveness::new(code, flow, cpu, objects.convention);
            // A return address would be pushed on what is kept there.
            let may_use_red_zone = cpu.frame.red_zone > 0
                && !objects.needs.makes_calls
                && cpu.tables.pushed_by_call() > 0;
            for &block in &code.layout {
                liveness.after_each(block, &mut after);
                let (mut start, mut live) = (0, liveness.at_start(block));
                for group in groups(&code.blocks[block].insts) {
                    let range = start..start + group.len();
                    let may_call = !may_use_red_zone && are_dead(&by_call, live);
                    let may_jump = by_jump.as_ref().is_some_and(|own| are_dead(own, live));
                    (start, live) = (range.end, after[range.end - 1]);
                    let ending = ending(code, group, links, setting);
                    let Some((ending, words)) = ending.zip(words(&donors[index], group, cpu))
                    else {
                        text.end();
                        continue;
                    };
                    let number = *known.entry(words).or_insert_with(|| {
                        let bytes = group.iter().map(|inst| code.size(cpu, inst)).sum();
                        let sees_call = ending == Ending::Plain
                            && group.iter().any(|inst| sees_call(code, inst, &by_call, cpu));
                        text.items.push(Item { bytes, ending, sees_call });
                        text.items.len() as u32 - 1
                    });
                    text.numbers.push(number);
                    text.places.push(Place { donor: index, block, range, may_call, may_jump });
                    if ending != Ending::Plain {
                        text.end();
                    }
                }
                text.end();
            }
        }
        text
    }

    fn end(&mut self) {
        if self.numbers.last() != Some(&BARRIER) {
            self.numbers.push(BARRIER);
            self.places.push(Place {
                donor: 0,
                block: ENTRY,
                range: 0..0,
                may_call: false,
                may_jump: false,
            });
        }
    }

    pub(super) fn item(&self, at: usize) -> &Item {
        &self.items[self.numbers[at] as usize]
    }
}

/// `None` if the group must stay where it is.
fn ending(code: &Function, group: &[Inst], links: &Links, setting: &Setting) -> Option<Ending> {
    let (cpu, (last, rest)) = (setting.cpu, group.split_last()?);
    let stays_within = |inst: &Inst| {
        inst.real().is_some()
            && !code.has_hidden_effects(cpu, inst)
            && (inst.kind(cpu) == Kind::Plain || code.inner_distance(cpu, inst).is_some())
    };
    match last.kind(cpu) {
        _ if !rest.iter().all(stays_within) => None,
        Kind::Return => Some(Ending::Return),
        Kind::Call if rest.is_empty() && links.jump.is_some() => links
            .call
            .target(code, last)
            .filter(|&own| (setting.may_jump_to)(own))
            .map(|_| Ending::Call),
        _ => stays_within(last).then_some(Ending::Plain),
    }
}

/// `None` if the group names something that only its own function has.
fn words<'a>(donor: &Donor<'a>, group: &[Inst], cpu: &Cpu) -> Option<Vec<Word<'a>>> {
    let mut words = Vec::new();
    for inst in group {
        words.push(Word::Opcode(inst.opcode, inst.frame_state));
        for operand in listed(donor.code, inst) {
            words.push(match operand {
                Operand::Symbol(Symbol::Named(index), offset) => {
                    Word::Name(&donor.objects.names[index as usize], offset)
                }
                Operand::Symbol(Symbol::Table(_) | Symbol::Constant(_), _)
                | Operand::Block(_)
                | Operand::Lowers(_)
                | Operand::Pad(_) => return None,
                _ => Word::Operand(operand),
            });
        }
        words.extend(
            (inst.kind(cpu) == Kind::Return).then_some(Word::Unwinding(&donor.code.unwinding)),
        );
    }
    Some(words)
}

/// `spoiled` are the registers that a call overwrites.
fn sees_call(code: &Function, inst: &Inst, spoiled: &[Reg], cpu: &Cpu) -> bool {
    let has = |reg: &Reg, unit| cpu.tables[*reg].units.contains(&unit);
    let (mut sees, mut reads_of_stack) = (inst.frame_state != 0, 0);
    code.effects(cpu, inst, |resource, role| {
        let Resource::Unit(unit) = resource else { return };
        let is_stack = unit == cpu.tables[cpu.frame.stack_pointer].units[0];
        reads_of_stack += usize::from(is_stack);
        sees |= is_stack && role.writes()
            || spoiled.iter().chain(&cpu.frame.return_stack).any(|reg| has(reg, unit));
    });
    let moved = see_past_return_address(code, inst, &mut code.operands(inst).to_vec(), cpu);
    sees || cpu.tables.pushed_by_call() > 0
        && (moved < reads_of_stack || may_access_stack_pointer(code, inst, cpu))
}

/// Where the stack pointer is also memory, a recipe or a fixed address may reach it there.
fn may_access_stack_pointer(code: &Function, inst: &Inst, cpu: &Cpu) -> bool {
    let Some(memory) = code.possible_memory(cpu, inst) else { return false };
    let whole = cpu.frame.stack_pointer;
    let mut all = [whole].into_iter().chain(cpu.tables[whole].parts.iter().copied());
    all.any(|reg| match (cpu.tables[reg].address, memory.place) {
        (None, _) => false,
        (Some(_), None) => true,
        (Some(at), Some((address, size))) => {
            // A constant is sign-extended.
            let offset = address.offset & cpu.tables.pointer.mask() as i64;
            let own = Address { base: Base::Zero, offset: at as i64 };
            address.base == Base::Zero
                && own.may_overlap(cpu.tables[reg].bits() / 8, Address { offset, ..address }, size)
        }
    })
}

/// Moves each address in the frame by what a call pushes, if it can be. Gives how many it has moved.
pub(super) fn see_past_return_address(
    code: &Function,
    inst: &Inst,
    operands: &mut [Operand],
    cpu: &Cpu,
) -> usize {
    let (pushed, stack, mut count) =
        (i64::from(cpu.tables.pushed_by_call()), cpu.frame.stack_pointer, 0);
    for (at, (_, spec)) in code.described(cpu, inst).enumerate().filter(|_| pushed > 0) {
        if let [Operand::Alternative(id), Operand::Reg(base), Operand::Imm(offset), ..] =
            operands[at..]
            && cpu.tables[id].displaces
            && base.phys() == Some(stack)
            && let Some(moved) = Operand::displaced(cpu, spec, stack, offset + pushed)
        {
            operands[at..at + 3].copy_from_slice(&moved);
            count += 1;
        }
    }
    count
}
