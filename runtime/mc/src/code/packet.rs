//! Orders a packet for memory, where an instruction's position says which slot it takes.

use smallvec::SmallVec;
use tdc_tables::{InstructionId, Kind, Reg, Role, Tables};

use super::{Arg, Code};

/// For each position, the index of its instruction and how far back its forwarded value is written.
pub type Arrangement = SmallVec<[(usize, u8); 4]>;

pub fn arrange(tables: &Tables, packet: &[&Code]) -> Result<Arrangement, String> {
    let Some(rules) = tables.packets else {
        return Ok((0..packet.len()).map(|index| (index, 0)).collect());
    };
    let size: usize = packet.iter().map(|code| code.size(tables)).sum();
    if size > rules.max_bytes.into() {
        return Err(format!("this packet has {size} bytes, and may have {}", rules.max_bytes));
    }
    let info = |index: usize| &tables[packet[index].id];
    let class = |index: usize| &tables.schedule_classes[usize::from(info(index).schedule_class)];
    let mut producers = SmallVec::<[Option<usize>; 4]>::new();
    for (index, code) in packet.iter().enumerate() {
        if let Some(other) =
            (0..index).find(|&other| class(index).apart_from.contains(&info(other).schedule_class))
        {
            return Err(format!(
                "`{}` and `{}` cannot share a packet",
                info(other).form.name,
                info(index).form.name
            ));
        }
        let always = |code: &Code| code.condition(tables).is_none();
        let overlaps =
            |a: Reg, b: Reg| tables[a].units.iter().any(|unit| tables[b].units.contains(unit));
        let mut earlier = packet[..index]
            .iter()
            .filter(|other| always(code) || always(other))
            .flat_map(|other| results(tables, other));
        if let Some(twice) =
            earlier.find(|&old| results(tables, code).any(|new| overlaps(old, new)))
        {
            return Err(format!("this packet writes `{}` twice", tables[twice].name));
        }
        let producer = forwarded(tables, tables[code.id].form.operands, &code.args).map(|reg| {
            let writer = (0..packet.len()).find(|&other| {
                other != index && results(tables, packet[other]).next() == Some(reg)
            });
            writer.ok_or_else(|| {
                format!("nothing in this packet gives `{}` a new value", tables[reg].name)
            })
        });
        producers.push(producer.transpose()?.filter(|_| info(index).forwards_by_distance));
    }
    // A suffix comes last, and takes no slot.
    let slotted = packet.iter().map(|code| code.id).filter(|&id| tables.suffix(id).is_none());
    let ids: SmallVec<[InstructionId; 4]> = slotted.collect();
    let order = in_slots(tables, &ids, &producers)
        .ok_or("the instructions of this packet do not fit its slots")?;
    let back = |position: usize, producer| {
        order[..position].iter().rev().take_while(|&&other| other != producer).count() as u8 + 1
    };
    Ok(order
        .iter()
        .enumerate()
        .map(|(position, &index)| {
            (index, producers[index].map_or(0, |producer| back(position, producer)))
        })
        .collect())
}

/// An order in memory that gives each instruction a slot, and keeps what the order of `packet`
/// means. `producers` has the one that each counts back to, if any does.
pub fn in_slots(
    tables: &Tables,
    packet: &[InstructionId],
    producers: &[Option<usize>],
) -> Option<SmallVec<[usize; 4]>> {
    let info = |index: usize| &tables[packet[index]];
    let must_precede = |a: usize, b: usize| {
        let both = |test: &dyn Fn(usize) -> bool| a < b && test(a) && test(b);
        producers.get(b) == Some(&Some(a))
            || both(&|index| info(index).may_store)
            || both(&|index| info(index).kind != Kind::Plain)
            || info(a).may_load && !info(a).may_store && info(b).may_store
    };
    let mut preferred: SmallVec<[usize; 4]> = (0..packet.len()).collect();
    preferred.sort_by_key(|&index| info(index).may_load || info(index).may_store);
    let mut order = SmallVec::new();
    let slots = |index| tables.schedule_classes[usize::from(info(index).schedule_class)].slots;
    place(&preferred, &mut order, u16::MAX, &slots, &must_precede).then_some(order)
}

/// Extends `order` to all instructions, each in the highest slot that is left to it.
fn place(
    all: &[usize],
    order: &mut SmallVec<[usize; 4]>,
    free: u16,
    slots: &dyn Fn(usize) -> u16,
    must_precede: &dyn Fn(usize, usize) -> bool,
) -> bool {
    for &next in all {
        let waits = all.iter().any(|other| !order.contains(other) && must_precede(*other, next));
        let Some(slot) =
            (slots(next) & free).checked_ilog2().filter(|_| !waits && !order.contains(&next))
        else {
            continue;
        };
        order.push(next);
        if place(all, order, (1 << slot) - 1, slots, must_precede) {
            return true;
        }
        order.pop();
    }
    order.len() == all.len()
}

fn results(tables: &Tables, code: &Code) -> impl Iterator<Item = Reg> {
    let own = &code.args[..tables[code.id].form.results()];
    own.iter().filter_map(|arg| if let Arg::Register(reg) = *arg { Some(reg) } else { None })
}

/// The register that is read from the same packet.
pub fn forwarded(tables: &Tables, specs: &[tdc_tables::OperandSpec], args: &[Arg]) -> Option<Reg> {
    specs.iter().zip(args).find_map(|(spec, arg)| match arg {
        Arg::Register(reg) if spec.role == Role::Forwarded => Some(*reg),
        Arg::Alternative(id, args) => forwarded(tables, tables[*id].form.operands, args),
        _ => None,
    })
}
