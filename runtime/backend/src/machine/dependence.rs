//! Which groups of instructions must come before which, within a short region of a block.

use smallvec::SmallVec;
use tdc_tables::Role;

use super::{Function, Inst, Memory, Resource};
use crate::cpu::Cpu;

/// A set of groups is one word.
pub(crate) const MAX_REGION: usize = 64;

/// The effects of a glued group, seen from outside it.
#[derive(Default)]
pub(crate) struct Footprint {
    pub(crate) reads: SmallVec<[Resource; 4]>,
    pub(crate) writes: SmallVec<[Resource; 4]>,
    pub(crate) memory: Option<Memory>,
}

/// The earlier groups that one must follow.
#[derive(Clone, Copy, Default, Debug, PartialEq)]
pub(crate) struct Dependences {
    pub(crate) all: u64,
    /// Those whose results it has to wait for.
    pub(crate) values: u64,
}

impl Footprint {
    pub(crate) fn of(function: &Function, cpu: &Cpu, group: &[Inst]) -> Footprint {
        let mut footprint = Footprint::default();
        for inst in group {
            let written_before = footprint.writes.len();
            function.effects(cpu, inst, |resource, role| {
                if role.reads() && !footprint.writes[..written_before].contains(&resource) {
                    footprint.reads.push(resource);
                }
                // A tied operand is overwritten, unless the allocator spends a copy on it.
                if role.writes() || matches!(role, Role::Tied(_)) {
                    footprint.writes.push(resource);
                }
            });
            footprint.memory = footprint
                .memory
                .into_iter()
                .chain(function.memory(inst).copied())
                .reduce(Memory::join);
        }
        footprint
    }
}

pub(crate) fn dependences(region: &[Footprint]) -> SmallVec<[Dependences; MAX_REGION]> {
    // For each resource: its last writer, and its readers since then.
    let mut users = SmallVec::<[(Resource, u64, u64); MAX_REGION]>::new();
    let mut all = SmallVec::new();
    for (index, group) in region.iter().enumerate() {
        let (mut own, bit) = (Dependences::default(), 1 << index);
        for (&resource, writes) in group
            .reads
            .iter()
            .map(|read| (read, false))
            .chain(group.writes.iter().map(|write| (write, true)))
        {
            let place = users.iter().rposition(|user| user.0 == resource).unwrap_or_else(|| {
                users.push((resource, 0, 0));
                users.len() - 1
            });
            let (_, writer, readers) = &mut users[place];
            if writes {
                own.all |= std::mem::replace(writer, bit) | std::mem::take(readers);
            } else {
                own.values |= *writer;
                *readers |= bit;
            }
        }
        if let Some(memory) = &group.memory {
            for (earlier, other) in region[..index].iter().enumerate() {
                own.all |= u64::from(other.memory.is_some_and(|other| memory.conflicts(&other)))
                    << earlier;
            }
        }
        all.push(Dependences { all: (own.all | own.values) & !bit, ..own });
    }
    all
}

pub(crate) fn members(set: u64) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(set), |set| Some(set & set.wrapping_sub(1)))
        .take_while(|&set| set != 0)
        .map(|set| set.trailing_zeros() as usize)
}
