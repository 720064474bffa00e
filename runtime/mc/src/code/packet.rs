//! Orders a packet for memory, where an instruction's position says which slot it takes.

use smallvec::SmallVec;
use tdc_tables::{InstructionId, Kind, Reg, Role, Tables};

use super::{Arg, Code, Pair};

/// A wide packet has too many sets of pairs to try them all. Large sets come first.
const MAX_SETS: usize = 256;

/// What is at one position of a packet.
#[derive(Clone, Copy)]
pub struct Placed {
    /// The indices of the two instructions of its pair, or that of its one twice.
    pub members: [usize; 2],
    pub pair: Option<usize>,
    /// How far back its forwarded value is written.
    pub producer: u8,
}

/// One or two instructions that take one position.
#[derive(Clone, Copy)]
struct Word {
    id: InstructionId,
    /// The same twice, if it is one.
    members: [usize; 2],
    pair: Option<usize>,
}

type Words = SmallVec<[Word; 4]>;

/// The instructions of a packet, each with the one that it counts back to, if any.
struct Members<'a> {
    tables: &'a Tables,
    ids: &'a [InstructionId],
    producers: &'a [Option<usize>],
}

struct Arranger<'a> {
    members: Members<'a>,
    packet: &'a [&'a Code],
    pairs: &'a [Pair],
    /// The sizes that the packet may have.
    least: usize,
    most: usize,
    /// How many sets of pairs have been tried.
    tried: usize,
}

/// Takes as many of `pairs` as the rules allow.
pub fn arrange(
    tables: &Tables,
    packet: &[&Code],
    pairs: &[Pair],
) -> Result<SmallVec<[Placed; 4]>, String> {
    let Some(rules) = tables.packets else {
        return Ok((0..packet.len())
            .map(|index| Placed { members: [index; 2], pair: None, producer: 0 })
            .collect());
    };
    let size: usize = packet.iter().map(|code| code.size(tables)).sum();
    let most = usize::from(rules.max_bytes);
    let too_long = || format!("this packet has {size} bytes, and may have {most}");
    if size > 2 * most {
        return Err(too_long());
    }
    let producers = producers(tables, packet)?;
    // A suffix comes last, and takes no slot.
    let suffix = packet.last().and_then(|last| tables.suffix(last.id));
    let slotted = &packet[..packet.len() - usize::from(suffix.is_some())];
    let ids: SmallVec<[InstructionId; 4]> = slotted.iter().map(|code| code.id).collect();
    let members = Members { tables, ids: &ids, producers: &producers };
    let (apart, least) = (members.apart(), suffix.map_or(0, |own| own.least_packet(tables)));
    let mut arranger = Arranger { members, packet, pairs, least, most, tried: 0 };
    let Some(words) = arranger.shortest(&apart, 0) else {
        let crowded = || "the instructions of this packet do not fit its slots".to_owned();
        return Err(if size > most { too_long() } else { crowded() });
    };
    let placed = |(position, word): (usize, &Word)| {
        let (index, earlier) = (word.members[0], words[..position].iter().rev());
        let back =
            |producer| earlier.take_while(|own| own.members[0] != producer).count() as u8 + 1;
        Placed {
            members: word.members,
            pair: word.pair,
            producer: producers[index].map_or(0, back),
        }
    };
    Ok(words.iter().enumerate().map(placed).collect())
}

/// Whether there is an order in memory that gives each instruction a slot.
#[inline]
pub fn fits_slots(tables: &Tables, ids: &[InstructionId]) -> bool {
    let members = Members { tables, ids, producers: &[] };
    members.in_slots(members.apart()).is_some()
}

/// The one that each instruction counts back to, if they can all share a packet.
fn producers(tables: &Tables, packet: &[&Code]) -> Result<SmallVec<[Option<usize>; 4]>, String> {
    let info = |index: usize| &tables[packet[index].id];
    let class = |index: usize| &tables.schedule_classes[usize::from(info(index).schedule_class)];
    let mut producers = SmallVec::new();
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
    Ok(producers)
}

impl Arranger<'_> {
    /// `words` in their order, with those of the pairs from `first` on that save the most.
    fn shortest(&mut self, words: &Words, first: usize) -> Option<Words> {
        let mut found = Vec::new();
        self.tried += 1;
        for index in first..self.pairs.len() {
            if self.tried < MAX_SETS
                && let Some(fewer) = self.with_pair(words, index)
            {
                found.extend(self.shortest(&fewer, index + 1));
            }
        }
        found.into_iter().min_by_key(|own| self.sizes(own).0).or_else(|| {
            let (least, most) = self.sizes(words);
            (least >= self.least && most <= self.most).then_some(())?;
            self.members.in_slots(words.clone())
        })
    }

    fn with_pair(&self, words: &Words, index: usize) -> Option<Words> {
        let Pair { members: members @ [first, second], readings } = &self.pairs[index];
        let mut rest = words.clone();
        rest.retain(|word| word.pair.is_some() || !members.contains(&word.members[0]));
        let is_counted = |&index: &usize| {
            self.members.producers[index].is_some() || self.members.producers.contains(&Some(index))
        };
        if rest.len() + 2 != words.len()
            || members.iter().any(is_counted)
            || self.members.must_precede(*second, *first)
        {
            return None;
        }
        rest.push(Word { id: readings[0].id, members: *members, pair: Some(index) });
        Some(rest)
    }

    /// With the first reading of each pair, and with the last.
    fn sizes(&self, words: &Words) -> (usize, usize) {
        let (tables, mut least, mut most) = (self.members.tables, 0, 0);
        for word in words {
            let own = std::slice::from_ref(self.packet[word.members[0]]);
            let readings = word.pair.map_or(own, |index| &self.pairs[index].readings);
            least += readings[0].size(tables);
            most += readings[readings.len() - 1].size(tables);
        }
        (least, most)
    }
}

impl Members<'_> {
    fn apart(&self) -> Words {
        let word = |(index, &id)| Word { id, members: [index; 2], pair: None };
        self.ids.iter().enumerate().map(word).collect()
    }

    /// Whether the packet would otherwise mean something else.
    fn must_precede(&self, a: usize, b: usize) -> bool {
        let [first, second] = [a, b].map(|index| &self.tables[self.ids[index]]);
        self.producers.get(b) == Some(&Some(a))
            || a < b && first.may_store && second.may_store
            || a < b && first.kind != Kind::Plain && second.kind != Kind::Plain
            || first.may_load && !first.may_store && second.may_store
    }

    fn waits_for(&self, word: &Word, other: &Word) -> bool {
        if word.pair.is_none() && other.pair.is_none() {
            return self.must_precede(other.members[0], word.members[0]);
        }
        let precedes = |&a: &usize| word.members.iter().any(|&b| self.must_precede(a, b));
        self.tables.fusion(word.id).is_some_and(|own| own.ends_packet)
            || other.members.iter().any(precedes)
    }

    /// An order in memory that gives each a slot.
    fn in_slots(&self, mut words: Words) -> Option<Words> {
        words.sort_by_key(|word| self.tables[word.id].may_load || self.tables[word.id].may_store);
        self.place(&mut words, u16::MAX).then_some(words)
    }

    /// Orders `words`, each in the highest slot that is left to it. Failing that, it leaves them be.
    fn place(&self, words: &mut [Word], free: u16) -> bool {
        for next in 0..words.len() {
            let class = usize::from(self.tables[words[next].id].schedule_class);
            let Some(slot) = (self.tables.schedule_classes[class].slots & free).checked_ilog2()
            else {
                continue;
            };
            words[..=next].rotate_right(1);
            let (first, rest) = words.split_at_mut(1);
            if !rest.iter().any(|other| self.waits_for(&first[0], other))
                && self.place(rest, (1 << slot) - 1)
            {
                return true;
            }
            words[..=next].rotate_left(1);
        }
        words.is_empty()
    }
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
