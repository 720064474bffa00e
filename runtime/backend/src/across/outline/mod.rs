//! Outlining: code that is repeated becomes a function, and each copy a call of it.
//!
//! A sequence is a run of whole groups within a block, and has one of three endings:
//!
//! - After a return, the copies become jumps. It may do anything to the frame.
//! - After a call, the new function jumps to that callee, which returns straight to the copy's place.
//! - Otherwise a return is added. The return address must be dead where a call overwrites it.
//!
//! The sequences that save most are taken first.

mod text;

use std::collections::BinaryHeap;
use std::ops::Range;

use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_ir::graph::BlockId;
use tdc_ir::{AccessKind, Op, Symbol};
use tdc_tables::{Kind, Reg, Role};

use super::links::Link;
use super::near::shortest_call;
use super::repeats::{Repeats, repeats};
use tdc_machine::{Block, Flow, Function, Inst, Memory, Operand};
use text::{Ending, Text};

/// A function that may be outlined from.
pub(crate) struct Donor<'a> {
    pub(crate) code: &'a Function,
    pub(crate) objects: &'a Objects,
    pub(crate) flow: Flow,
}

/// What all the donors share.
pub(crate) struct Setting<'a> {
    pub(crate) cpu: &'a Cpu,
    /// Some are not in the section of the new functions, so a linker may come between.
    pub(crate) is_apart: bool,
    /// Whether a jump reaches a function as surely as a call does.
    pub(crate) may_jump_to: &'a dyn Fn(Symbol) -> bool,
}

/// Instructions that give way to a call of an outlined function, or to a jump there.
#[derive(Clone)]
pub(crate) struct Cut {
    block: BlockId,
    range: Range<usize>,
    link: Link,
    name: String,
}

pub(crate) struct Outlined {
    /// Its symbols are those of its first donor.
    pub(crate) code: Function,
    /// Each donor, by its index, with a cut there.
    pub(crate) cuts: Vec<(usize, Cut)>,
}

struct Links {
    call: Link,
    jump: Option<Link>,
    back: Link,
}

struct Outliner<'a> {
    cpu: &'a Cpu,
    donors: &'a [Donor<'a>],
    links: &'a Links,
    /// The bytes of a call and of a jump, once they have been shortened.
    sizes: [i64; 2],
    text: Text,
    is_taken: Vec<bool>,
}

/// `name` gives that of each new function in turn.
pub(crate) fn outline(
    donors: &[Donor],
    setting: &Setting,
    mut name: impl FnMut() -> String,
) -> Vec<Outlined> {
    let (cpu, Some(first)) = (setting.cpu, donors.first()) else { return Vec::new() };
    // Callers have been told that nothing else is overwritten unseen.
    let is_expected = |reg| {
        cpu.frame.return_address == Some(reg)
            || cpu.frame.call_temporaries.is_none_or(|own| own.contains(&reg))
    };
    let link = |op| {
        Link::new(op, first.objects, cpu).filter(|own| own.spoils.iter().copied().all(is_expected))
    };
    let (Some(call), Some(back)) =
        (link(Op::Call), link(Op::Return).filter(|own| own.spoils.is_empty()))
    else {
        return Vec::new();
    };
    let links = Links { call, jump: link(Op::TailCall), back };
    let size = |own: &Link| if setting.is_apart { own.bytes } else { shortest_call(own, cpu) };
    let sizes = [size(&links.call), links.jump.as_ref().map_or(0, size)];
    let text = Text::new(donors, &links, setting);
    let Repeats { starts, runs } = repeats(&text.numbers);
    let is_taken = vec![false; text.numbers.len()];
    let mut outliner = Outliner { cpu, donors, links: &links, sizes, text, is_taken };

    let assess = |outliner: &Outliner, index: usize| {
        let (range, length) = runs[index].clone();
        let places = outliner.places(&starts[range], length);
        (outliner.saving(&places, length), places)
    };
    let savings = (0..runs.len()).map(|index| (assess(&outliner, index).0, index));
    let (mut queue, mut all) = (BinaryHeap::from_iter(savings.filter(|own| own.0 > 0)), Vec::new());
    while let Some((expected, index)) = queue.pop() {
        match assess(&outliner, index) {
            (..=0, _) => {}
            // Some of its copies have gone into another.
            (saving, _) if saving < expected => queue.push((saving, index)),
            (_, places) => all.push(outliner.take(&places, runs[index].1, name())),
        }
    }
    all
}

impl Outliner<'_> {
    fn ending(&self, start: usize, length: usize) -> Ending {
        self.text.item(start + length - 1).ending
    }

    /// Those of `starts` where the sequence can be cut out.
    fn places(&self, starts: &[u32], length: usize) -> Vec<usize> {
        let mut places = Vec::from_iter(starts.iter().map(|&start| start as usize));
        let leaves = self.ending(places[0], length) == Ending::Return;
        if !leaves && (places[0]..places[0] + length).any(|at| self.text.item(at).sees_call) {
            return Vec::new();
        }
        places.sort_unstable();
        let mut end = 0;
        places.retain(|&start| {
            let place = &self.text.places[start];
            let fits = start >= end
                && if leaves { place.may_jump } else { place.may_call }
                && !self.is_taken[start..start + length].contains(&true);
            end = if fits { start + length } else { end };
            fits
        });
        places
    }

    /// In bytes.
    fn saving(&self, places: &[usize], length: usize) -> i64 {
        let [first, _, ..] = *places else { return 0 };
        let mut bytes: i64 = (first..first + length).map(|at| self.text.item(at).bytes).sum();
        let [call, jump] = self.sizes;
        let (link, added) = match self.ending(first, length) {
            Ending::Return => (jump, 0),
            Ending::Call => {
                bytes -= self.links.call.bytes - call;
                (call, jump - call)
            }
            Ending::Plain => (call, self.links.back.bytes),
        };
        let least = i64::from(self.cpu.tables[self.cpu.jump].least_size);
        let padding = (i64::from(self.cpu.function_alignment()) - least).max(0) / 2;
        places.len() as i64 * (bytes - link) - (bytes + added + padding)
    }

    fn take(&mut self, places: &[usize], length: usize, name: String) -> Outlined {
        let link = match (self.ending(places[0], length), &self.links.jump) {
            (Ending::Return, Some(jump)) => jump,
            _ => &self.links.call,
        };
        let mut cuts = Vec::new();
        for &start in places {
            self.is_taken[start..start + length].fill(true);
            let (first, last) = (&self.text.places[start], &self.text.places[start + length - 1]);
            let range = first.range.start..last.range.end;
            cuts.push((
                first.donor,
                Cut { block: first.block, range, link: link.clone(), name: name.clone() },
            ));
        }
        Outlined { code: self.body(&cuts[0], self.ending(places[0], length)), cuts }
    }

    fn body(&self, (donor, cut): &(usize, Cut), ending: Ending) -> Function {
        let (cpu, old, mut code) = (self.cpu, self.donors[*donor].code, Function::default());
        let (block, mut insts) = (&old.blocks[cut.block], Vec::new());
        for inst in &block.insts[cut.range.clone()] {
            if let Some((callee, jump)) =
                self.links.call.target(old, inst).zip(self.links.jump.as_ref())
            {
                insts.push(jump.to(&mut code, callee));
                continue;
            }
            let mut operands = old.operands(inst).to_vec();
            if ending != Ending::Return {
                text::see_past_return_address(old, inst, &mut operands, cpu);
            }
            // What one copy knows of its accesses need not hold for the others.
            let memory = old.memory(inst).map(|&own| Memory {
                kind: AccessKind::Volatile,
                place: None,
                ..own
            });
            let memory = memory.map(|own| code.accesses.push(own)).into();
            insts.push(Inst {
                span: code.inst(inst.opcode, &operands).span,
                memory,
                location: 0,
                ..*inst
            });
        }
        let mut frame_state = None;
        match ending {
            Ending::Plain => insts.push(self.links.back.to(&mut code, Symbol::Named(0))),
            Ending::Call => {}
            Ending::Return => {
                code.unwinding = old.unwinding.clone();
                frame_state = Some(old.frame_state_at(cut.block, cut.range.start));
            }
        }
        code.layout = vec![code.blocks.push(Block { insts, frame_state, ..Block::default() })];
        code
    }
}

/// Replaces what has been outlined. The call reads and writes all that its sequence did.
pub(crate) fn cut(function: &mut Function, objects: &mut Objects, cuts: &[Cut], cpu: &Cpu) {
    let mut cuts = Vec::from_iter(cuts);
    cuts.sort_by_key(|own| std::cmp::Reverse(own.range.start));
    for Cut { block, range, link, name } in cuts {
        let old = function.blocks[*block].insts[range.clone()].to_vec();
        let mut effects = Vec::<Operand>::new();
        for inst in &old {
            for &operand in function.operands(inst) {
                match operand {
                    Operand::Clobbers(..) => effects.push(operand),
                    Operand::Reg(register) if let Some(reg) = register.phys() => {
                        effects.extend(
                            register.role.reads().then(|| Operand::implicit(reg, Role::LateUse)),
                        );
                        effects.extend(
                            register.role.writes().then(|| Operand::implicit(reg, Role::LateDef)),
                        );
                    }
                    _ => {}
                }
            }
            for form in function.forms(cpu, inst).filter(|_| inst.kind(cpu) == Kind::Plain) {
                effects.extend(form.uses.iter().map(|&reg| Operand::implicit(reg, Role::LateUse)));
                effects.extend(form.defs.iter().map(|&reg| Operand::implicit(reg, Role::LateDef)));
            }
        }
        // No flag lives beyond its group.
        let is_flag = |reg: Reg| cpu.tables[reg].units.iter().all(|&unit| cpu.is_flag(unit));
        effects.retain(|own| {
            own.register().is_none_or(|own| own.role.writes() || !own.phys().is_some_and(is_flag))
        });
        let mut new = link.to(function, objects.named(name));
        function.add_operands(&mut new, effects);
        new.location = function.joined_location(cpu, &old);
        function.blocks[*block].insts.splice(range.clone(), [new]);
    }
}
