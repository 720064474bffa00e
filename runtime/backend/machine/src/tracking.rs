//! What machine code carries along for a debugger.
//!
//! An instruction's location is a point of the source, or else a *tag*, which also says what watched
//! values it writes. A pass that joins or shares instructions asks here for the location of the result.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tdc_cpu::Cpu;
use tdc_ir::SlotId;
use tdc_ir::debug::{ValueId, Values};
use tdc_ir::graph::BlockId;
use tdc_tables::Reg;

use crate::{Function, Inst, Resource, VReg};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Register(Reg),
    Slot(SlotId),
}

pub type Names = SmallVec<[VReg; 2]>;

#[derive(Clone, Default)]
pub struct Tracking {
    pub values: Values,
    pub names: SecondaryMap<ValueId, Option<VReg>>,
    /// A location from this number up is a tag.
    pub first_tag: u32,
    pub tags: Vec<Tag>,
    /// Where the parameters of each block are when it starts.
    pub arrivals: SecondaryMap<BlockId, Vec<(Place, VReg)>>,
    /// From the stack pointer before the call.
    pub offsets: SecondaryMap<SlotId, i64>,
    /// The slots that may ever hold each value.
    pub homes: FxHashMap<VReg, SmallVec<[SlotId; 1]>>,
}

#[derive(Clone, Default)]
pub struct Tag {
    /// Code that several paths share has the location of each.
    pub locations: SmallVec<[u32; 2]>,
    /// Each place that is written, with what it then holds.
    pub writes: Vec<(Place, Names)>,
}

impl Tracking {
    /// `locations` is how many the function has.
    pub fn new(values: Values, locations: usize) -> Tracking {
        Tracking { values, first_tag: locations as u32, ..Tracking::default() }
    }

    pub fn tag(&self, inst: &Inst) -> Option<&Tag> {
        self.tags.get(inst.location.checked_sub(self.first_tag)? as usize)
    }

    pub fn add(&mut self, tag: Tag) -> u32 {
        self.tags.push(tag);
        self.first_tag + self.tags.len() as u32 - 1
    }

    pub fn rename(&mut self, new: impl Fn(VReg) -> Option<VReg>) {
        self.names.values_mut().flatten().for_each(|name| *name = new(*name).unwrap_or(*name));
    }
}

impl Function {
    pub fn written_units(&self, cpu: &Cpu, inst: &Inst) -> SmallVec<[u16; 4]> {
        let mut written = SmallVec::new();
        self.effects(cpu, inst, |resource, role| {
            if let (Resource::Unit(unit), true) = (resource, role.writes()) {
                written.push(unit);
            }
        });
        written
    }

    fn tag(&self, inst: &Inst) -> Option<&Tag> {
        self.tracking.as_ref()?.tag(inst)
    }

    #[inline]
    pub fn source_location(&self, inst: &Inst) -> u32 {
        self.tag(inst).map_or(inst.location, |tag| tag.locations[0])
    }

    pub fn source_locations(&self, inst: &Inst) -> SmallVec<[u32; 2]> {
        self.tag(inst).map_or(smallvec![inst.location], |tag| tag.locations.clone())
    }

    pub fn set_source_location(&mut self, inst: &mut Inst, location: u32) {
        match self.tracking.as_mut().filter(|own| inst.location >= own.first_tag) {
            Some(own) => own.tags[(inst.location - own.first_tag) as usize].locations[0] = location,
            None => inst.location = location,
        }
    }

    /// The location of code that takes the place of the instructions `old`.
    pub fn joined_location(&mut self, cpu: &Cpu, old: &[Inst]) -> u32 {
        if self.tracking.is_none() || old.len() == 1 {
            return old.iter().map(|own| own.location).max().unwrap_or(0);
        }
        let mut joined = Tag { locations: smallvec![0], writes: Vec::new() };
        for inst in old {
            let (own, units) = (self.source_locations(inst), self.written_units(cpu, inst));
            // It has yet to do what the first of them did.
            if joined.locations[0] == 0 {
                joined.locations = own;
            }
            let writes = self.tag(inst).map_or(&[][..], |tag| &tag.writes);
            joined.writes.retain(|write| match write.0 {
                Place::Register(reg) => {
                    !cpu.tables[reg].units.iter().any(|unit| units.contains(unit))
                }
                slot => writes.iter().all(|other| other.0 != slot),
            });
            joined.writes.extend_from_slice(writes);
        }
        self.tracking.as_mut().map_or(0, |own| own.add(joined))
    }

    /// The location of an instruction that two paths now share.
    pub fn shared_location(&mut self, kept: &Inst, dropped: &Inst) -> u32 {
        if self.tracking.is_none() {
            return kept.location;
        }
        let writes = [kept, dropped]
            .into_iter()
            .filter_map(|inst| self.tag(inst))
            .flat_map(|tag| &tag.writes);
        let writes = writes.map(|write| (write.0, Names::new())).collect();
        let mut locations = self.source_locations(kept);
        locations.extend(self.source_locations(dropped).into_iter().filter(|&own| own != 0));
        self.tracking.as_mut().map_or(0, |own| own.add(Tag { locations, writes }))
    }

    pub fn copy_arrivals(&mut self, block: BlockId, copy: BlockId) {
        if let Some(own) = &mut self.tracking {
            own.arrivals[copy] = own.arrivals[block].clone();
        }
    }

    /// A block has gained a predecessor that knows nothing of its parameters.
    pub fn forget_arrivals(&mut self, block: BlockId) {
        if let Some(own) =
            self.tracking.as_mut().filter(|own| block.index() < own.arrivals.capacity())
        {
            own.arrivals[block].clear();
        }
    }
}
