//! Two instructions of a packet that are stored in the room of one.
//!
//! A fusion is only an encoding. Source text and the compiler have the two instructions, and each
//! pair is found again when a packet is stored. A fusion means what its two parts do.

use std::borrow::Cow;

use smallvec::SmallVec;
use tdc_tables::*;

use super::{Arg, Code, is_valid, keep_shortest, view};

/// Two instructions that could be stored as one.
pub struct Pair {
    /// Their places in the packet, in the order of the fusion's operands.
    pub members: [usize; 2],
    /// Shortest first. All but the last wait on some value.
    pub readings: Vec<Code>,
}

/// Whether a value is a place in the code at hand. Any other may need all that its own relocation
/// does, such as a veneer.
pub type IsLocal<'a> = &'a dyn Fn(u32) -> bool;

/// Every pair in a packet, of which each instruction comes with its readings.
pub fn pairs(tables: &Tables, features: u64, packet: &[&[Code]], is_local: IsLocal) -> Vec<Pair> {
    // More than two for each slot, and a suffix, fit in no way.
    let may_fuse = |rules: &Packets| (2..=2 * rules.slots.len() + 1).contains(&packet.len());
    let Some(rules) = tables.packets.filter(may_fuse) else { return Vec::new() };
    let abbreviator = Abbreviator { tables, features, is_local };
    let halves: SmallVec<[_; 4]> =
        packet.iter().map(|readings| abbreviator.all(rules.abbreviations, readings)).collect();
    let usable = || (0..packet.len()).filter(|&index| !halves[index].is_empty());
    let mut all = Vec::new();
    for first in usable() {
        for second in usable().filter(|&second| second != first) {
            let members = [first, second];
            let originals = members.map(|index| &packet[index][0]);
            let halves = members.map(|index| &halves[index][..]);
            let mut fusions = rules.fusions.iter().map(|own| own.id);
            let readings = fusions.find_map(|id| abbreviator.fuse(id, halves, originals));
            all.extend(readings.map(|readings| Pair { members, readings }));
        }
    }
    all
}

/// A packet with the parts of each fusion in its place.
pub fn unfused<'a>(tables: &Tables, packet: &'a [Code]) -> Cow<'a, [Code]> {
    let is_fusion = |code: &Code| tables.fusion(code.id).is_some();
    let Some(rules) = tables.packets.filter(|_| packet.iter().any(is_fusion)) else {
        return packet.into();
    };
    let part = |half: &Arg| {
        let Arg::Alternative(id, given) = half else { return None };
        let own = rules.abbreviations.iter().find(|own| own.id == *id)?;
        Some(Code::new(own.long, written_out(tables, &tables[own.long].form, own.arguments, given)))
    };
    let mut parts = Vec::new();
    for code in packet {
        if is_fusion(code) {
            parts.extend(code.args.iter().filter_map(part));
        } else {
            parts.push(code.clone());
        }
    }
    parts.into()
}

fn written_out(tables: &Tables, form: &Form, arguments: &[Emit], given: &[Arg]) -> Vec<Arg> {
    let arg = |(argument, spec): (&Emit, &OperandSpec)| match *argument {
        Emit::Slot(slot) => given[usize::from(slot)].clone(),
        Emit::Alternative(id, inner) => {
            Arg::Alternative(id, written_out(tables, &tables[id].form, inner, given))
        }
        Emit::Register(reg) => {
            let class = tables[spec.ty].kind.class();
            Arg::Register(class.and_then(|class| view(tables, class, reg)).unwrap_or(reg))
        }
        Emit::Value(Expr::Constant(number)) => Arg::Number(number),
        _ => unreachable!("the generator allows nothing else"),
    };
    arguments.iter().zip(form.operands).map(arg).collect()
}

struct Abbreviator<'a> {
    tables: &'a Tables,
    features: u64,
    is_local: IsLocal<'a>,
}

impl Abbreviator<'_> {
    fn all(&self, abbreviations: &[Abbreviation], readings: &[Code]) -> SmallVec<[Arg; 2]> {
        let mut all = SmallVec::new();
        for code in readings {
            let later = &abbreviations[abbreviations.partition_point(|own| own.long < code.id)..];
            for own in later.iter().take_while(|own| own.long == code.id) {
                all.extend(self.abbreviate(own, code));
            }
        }
        all
    }

    fn abbreviate(&self, own: &Abbreviation, code: &Code) -> Option<Arg> {
        let form = &self.tables[own.id].form;
        let mut slots = SmallVec::<[_; 4]>::from_elem(None, form.operands.len());
        if !form.requires.holds(self.features)
            || !self.bind(form, own.arguments, &code.args, &mut slots)
        {
            return None;
        }
        let args = Vec::from_iter(slots.into_iter().flatten().cloned());
        is_valid(self.tables, form, &args).then_some(Arg::Alternative(own.id, args))
    }

    /// Gives the operands of `form` the values that `args` have for them, if they can have those.
    fn bind<'c>(
        &self,
        form: &Form,
        arguments: &[Emit],
        args: &'c [Arg],
        slots: &mut [Option<&'c Arg>],
    ) -> bool {
        arguments.iter().zip(args).all(|pair| match pair {
            (&Emit::Slot(slot), arg) => {
                let slot = usize::from(slot);
                self.fits(form.operands[slot].ty, arg) && *slots[slot].get_or_insert(arg) == arg
            }
            (Emit::Alternative(wanted, inner), Arg::Alternative(id, args)) => {
                wanted == id && self.bind(form, inner, args, slots)
            }
            (Emit::Register(storage), &Arg::Register(reg)) => *storage == self.tables[reg].storage,
            (Emit::Value(Expr::Constant(wanted)), Arg::Number(number)) => wanted == number,
            _ => false,
        })
    }

    fn fits(&self, ty: OperandId, arg: &Arg) -> bool {
        match (self.tables[ty].kind, arg) {
            (OperandKind::Register(class), Arg::Register(reg)) => {
                self.tables[class].members.contains(reg)
            }
            (OperandKind::Immediate(range), &Arg::Number(number)) => range.fits(number),
            (OperandKind::Target(_), &Arg::Value(value)) => (self.is_local)(value),
            (OperandKind::Symbol { .. }, Arg::Value(_)) => true,
            (kind, Arg::Alternative(id, _)) => kind.alternatives().contains(id),
            _ => false,
        }
    }

    /// The readings of one fusion, if the last of them reaches wherever the `originals` do.
    fn fuse(
        &self,
        id: InstructionId,
        halves: [&[Arg]; 2],
        originals: [&Code; 2],
    ) -> Option<Vec<Code>> {
        let (tables, form, mut readings) = (self.tables, &self.tables[id].form, Vec::new());
        form.requires.holds(self.features).then_some(())?;
        let fitting = |place: usize| {
            halves[place].iter().filter(move |half| self.fits(form.operands[place].ty, half))
        };
        for first in fitting(0) {
            for second in fitting(1) {
                let args = vec![first.clone(), second.clone()];
                if is_valid(tables, form, &args) {
                    readings.push(Code { marks: originals[0].marks, ..Code::new(id, args) });
                }
            }
        }
        keep_shortest(tables, &mut readings);
        let reach_of = |code: &Code| reach(tables, &tables[code.id].form, &code.args);
        let reached = reach_of(readings.last()?);
        originals.iter().any(|code| reach_of(code) <= reached).then_some(readings)
    }
}

/// The greatest distance that all of `args` can hold.
fn reach(tables: &Tables, form: &Form, args: &[Arg]) -> i64 {
    let each = form.operands.iter().zip(args).map(|(spec, arg)| match arg {
        Arg::Alternative(id, inner) => reach(tables, &tables[*id].form, inner),
        _ => tables[spec.ty].distance.map_or(i64::MAX, |own| own.range.bounds().1),
    });
    each.min().unwrap_or(i64::MAX)
}
