//! Which groups of instructions must come before which, within a short region of a block.

use smallvec::SmallVec;
use tdc_tables::Role;

use crate::{Function, Inst, Memory, Resource, VReg};
use tdc_cpu::Cpu;

/// A set of groups is one word.
pub const MAX_REGION: usize = 64;

/// The effects of a glued group, seen from outside it.
#[derive(Default)]
pub struct Footprint {
    pub reads: SmallVec<[Resource; 4]>,
    pub writes: SmallVec<[Resource; 4]>,
    pub memory: Option<Memory>,
}

/// The earlier groups that one must follow.
#[derive(Clone, Copy, Default, Debug, PartialEq)]
pub struct Dependences {
    pub all: u64,
    /// Those whose results it has to wait for.
    pub values: u64,
}

/// Who has last written each register, and who has read it since, as a region is walked. Both are
/// sets of indices in the region.
#[derive(Default)]
pub struct History {
    units: SmallVec<[Users; 64]>,
    virtuals: SmallVec<[(VReg, Users); MAX_REGION]>,
}

#[derive(Clone, Copy, Default)]
pub struct Users {
    pub writer: u64,
    pub readers: u64,
}

impl History {
    pub fn users(&mut self, resource: Resource) -> &mut Users {
        match resource {
            Resource::Unit(unit) => {
                if self.units.len() <= usize::from(unit) {
                    self.units.resize(usize::from(unit) + 1, Users::default());
                }
                &mut self.units[usize::from(unit)]
            }
            Resource::Virtual(virt) => {
                let known = self.virtuals.iter().rposition(|entry| entry.0 == virt);
                if known.is_none() {
                    self.virtuals.push((virt, Users::default()));
                }
                let place = known.unwrap_or(self.virtuals.len() - 1);
                &mut self.virtuals[place].1
            }
        }
    }

    /// Notes a read, and gives the writer that it must wait for.
    #[inline]
    pub fn read(&mut self, resource: Resource, index: usize) -> u64 {
        let users = self.users(resource);
        users.readers |= 1 << index;
        users.writer
    }

    /// Notes a write, and gives those that it must not overtake.
    #[inline]
    pub fn write(&mut self, resource: Resource, index: usize) -> u64 {
        let old = std::mem::replace(self.users(resource), Users { writer: 1 << index, readers: 0 });
        old.writer | old.readers
    }
}

impl Footprint {
    /// Whether the two may change places, as far as their registers say. Flags die within a group, so
    /// both may write them. Any access may be to what the stack pointer releases.
    pub fn commutes_with(&self, other: &Footprint, cpu: &Cpu) -> bool {
        let stack = Resource::Unit(cpu.tables[cpu.frame.stack_pointer].units[0]);
        let disturbs = |a: &Footprint, b: &Footprint| {
            a.writes.iter().any(|written| {
                *written == stack
                    || b.reads.contains(written)
                    || b.writes.contains(written) && !written.is_flag(cpu)
            })
        };
        !disturbs(self, other) && !disturbs(other, self)
    }

    pub fn of(function: &Function, cpu: &Cpu, group: &[Inst]) -> Footprint {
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
            if let Some(&own) = function.memory(inst) {
                footprint.memory = Some(footprint.memory.map_or(own, |earlier| earlier.join(own)));
            }
        }
        footprint
    }
}

pub fn dependences(region: &[Footprint]) -> SmallVec<[Dependences; MAX_REGION]> {
    let (mut history, mut all, mut accesses) = (History::default(), SmallVec::new(), 0);
    for (index, group) in region.iter().enumerate() {
        let (mut own, bit) = (Dependences::default(), 1 << index);
        for &resource in &group.reads {
            own.values |= history.read(resource, index);
        }
        for &resource in &group.writes {
            own.all |= history.write(resource, index);
        }
        if let Some(memory) = &group.memory {
            for earlier in members(accesses) {
                if region[earlier].memory.as_ref().is_some_and(|other| memory.conflicts(other)) {
                    own.all |= 1 << earlier;
                }
            }
            accesses |= bit;
        }
        all.push(Dependences { all: (own.all | own.values) & !bit, ..own });
    }
    all
}

pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
