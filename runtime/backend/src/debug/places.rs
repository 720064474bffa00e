//! Which registers and slots hold each value.
//!
//! A value is named by its virtual register. Just after allocation, operands still have those, and
//! copies and spills are still plain to see. So each instruction that puts a watched value somewhere is
//! then given a *tag* that says so, in place of its location. Later passes carry tags along as they do
//! locations. In the final code, what an instruction really writes is forgotten, and a tag counts only
//! if its own instructions were the last to write the register.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use tdc_cpu::Cpu;
use tdc_ir::SlotId;
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_tables::Reg;

use tdc_machine::tracking::{Names, Place, Tag};
use tdc_machine::{Function, Inst, Opcode, Operand, Tracking, VReg, packets, solve as iterate};

/// The values that each place is sure to hold.
#[derive(Clone, Default)]
pub(super) struct State {
    registers: Vec<(Reg, VReg)>,
    slots: BTreeMap<SlotId, Names>,
}

impl State {
    pub(super) fn register_of(&self, name: VReg) -> Option<Reg> {
        self.registers.iter().find(|own| own.1 == name).map(|own| own.0)
    }

    pub(super) fn is_in(&self, slot: SlotId, name: VReg) -> bool {
        self.slots.get(&slot).is_some_and(|names| names.contains(&name))
    }

    fn held(&self, place: Place) -> Names {
        match place {
            Place::Register(reg) => {
                self.registers.iter().filter(|own| own.0 == reg).map(|own| own.1).collect()
            }
            Place::Slot(slot) => self.slots.get(&slot).cloned().unwrap_or_default(),
        }
    }

    fn add(&mut self, place: Place, name: VReg) {
        match place {
            _ if self.held(place).contains(&name) => {}
            Place::Register(reg) => self.registers.push((reg, name)),
            Place::Slot(slot) => self.slots.entry(slot).or_default().push(name),
        }
    }

    fn all(&self) -> impl Iterator<Item = (Place, VReg)> {
        let slots = self
            .slots
            .iter()
            .flat_map(|(&slot, names)| names.iter().map(move |&name| (Place::Slot(slot), name)));
        self.registers.iter().map(|&(reg, name)| (Place::Register(reg), name)).chain(slots)
    }

    /// Says whether anything was dropped.
    fn retain(&mut self, keeps: impl Fn(Place, VReg) -> bool) -> bool {
        let count = self.all().count();
        self.registers.retain(|&(reg, name)| keeps(Place::Register(reg), name));
        self.slots.retain(|&slot, names| {
            names.retain(|name| keeps(Place::Slot(slot), *name));
            !names.is_empty()
        });
        self.all().count() < count
    }

    /// Forgets the registers that `inst` writes, and gives their units.
    fn overwrite(&mut self, function: &Function, cpu: &Cpu, inst: &Inst) -> SmallVec<[u16; 4]> {
        let written = function.written_units(cpu, inst);
        self.registers
            .retain(|own| !cpu.tables[own.0].units.iter().any(|unit| written.contains(unit)));
        written
    }
}

type Entries = SecondaryMap<BlockId, Option<State>>;

/// The state at the start of each block. `leave` gives that on each edge out of one.
fn join_all(
    function: &Function,
    first: State,
    mut leave: impl FnMut(BlockId, State) -> Vec<State>,
) -> Entries {
    let mut entries = Entries::new();
    entries[ENTRY] = Some(first);
    iterate(&function.graph(), |block, changed| {
        let states = leave(block, entries[block].clone().unwrap_or_default());
        for (edge, state) in function.blocks[block].successors.iter().zip(states) {
            let is_changed = match &mut entries[edge.to] {
                Some(known) => known.retain(|place, name| state.held(place).contains(&name)),
                unknown => unknown.replace(state).is_none(),
            };
            changed.extend(is_changed.then_some(edge.to));
        }
    });
    entries
}

/// Follows values through code that has just been allocated.
struct Tagger<'a> {
    function: &'a Function,
    cpu: &'a Cpu,
    /// A copy has the name of its source. One that a tied result then overwrites has none.
    aliases: SecondaryMap<VReg, Option<VReg>>,
    definitions: SecondaryMap<VReg, u32>,
}

pub(crate) fn tag_values(function: &mut Function, cpu: &Cpu) {
    let Some(mut tracking) = function.tracking.take() else { return };
    let tagger = Tagger::new(function, cpu);
    let mut is_watched = SecondaryMap::<VReg, bool>::new();
    for name in tracking.names.values_mut().flatten() {
        *name = tagger.name(*name);
        is_watched[*name] = true;
    }
    let entries = join_all(function, State::default(), |id, mut state| {
        function.blocks[id].insts.iter().for_each(|inst| drop(tagger.step(&mut state, inst)));
        function.blocks[id]
            .successors
            .iter()
            .map(|edge| tagger.pass(&state, edge.to, &edge.args))
            .collect()
    });
    let mut changes = Vec::new();
    for (id, state) in entries.iter().filter_map(|(id, state)| Some((id, state.as_ref()?))) {
        let (block, mut state) = (&function.blocks[id], state.clone());
        tracking.arrivals[id] =
            state.all().filter(|own| is_watched[own.1] && block.params.contains(&own.1)).collect();
        let (mut writes, mut writers) = (vec![Vec::new(); block.insts.len()], FxHashMap::default());
        for (index, inst) in block.insts.iter().enumerate() {
            let (units, mut own) = tagger.step(&mut state, inst);
            own.iter_mut().for_each(|write| write.1.retain(|name| is_watched[*name]));
            // A copy of an argument or of a result may come to nothing, and the value was there before.
            if let Some((_, from)) = function.as_copy(inst)
                && let (Some(reg), None, Some((_, names))) = (from.phys(), from.virt(), own.first())
            {
                match cpu.tables[reg].units.first().and_then(|unit| writers.get(unit)) {
                    Some(&writer) => {
                        Vec::push(&mut writes[writer], (Place::Register(reg), names.clone()))
                    }
                    None => tracking.arrivals[id]
                        .extend(names.iter().map(|&name| (Place::Register(reg), name))),
                }
            }
            writers.extend(units.into_iter().map(|unit| (unit, index)));
            own.retain(|write| !write.1.is_empty() || matches!(write.0, Place::Slot(_)));
            writes[index] = own;
        }
        changes.extend(
            writes.into_iter().enumerate().filter(|own| !own.1.is_empty()).map(|own| (id, own)),
        );
    }
    for (id, (index, writes)) in changes {
        let inst = &mut function.blocks[id].insts[index];
        inst.location = tracking.add(Tag { locations: smallvec![inst.location], writes });
    }
    let written = tracking
        .tags
        .iter()
        .flat_map(|tag| &tag.writes)
        .flat_map(|own| own.1.iter().map(|&name| (own.0, name)));
    for (place, name) in written.chain(tracking.arrivals.values().flatten().copied()) {
        if let Place::Slot(slot) = place
            && !tracking.homes.entry(name).or_default().contains(&slot)
        {
            tracking.homes.entry(name).or_default().push(slot);
        }
    }
    function.tracking = Some(tracking);
}

impl<'a> Tagger<'a> {
    fn new(function: &'a Function, cpu: &'a Cpu) -> Tagger<'a> {
        let mut own = Tagger {
            function,
            cpu,
            aliases: SecondaryMap::new(),
            definitions: SecondaryMap::new(),
        };
        let order = function.graph().order;
        let insts = || {
            order.iter().flat_map(|&id| &function.blocks[id].insts).filter(|inst| !inst.is_inserted)
        };
        for register in insts()
            .flat_map(|inst| function.registers(inst))
            .filter(|register| register.role.writes())
        {
            register.virt().into_iter().for_each(|virt| own.definitions[virt] += 1);
        }
        for (to, from) in insts().filter_map(|inst| function.as_copy(inst)) {
            if let Some((to, from)) =
                to.virt().zip(from.virt()).filter(|pair| own.definitions[pair.0] == 1)
            {
                own.aliases[to] = Some(own.name(from));
            }
        }
        own
    }

    fn name(&self, virt: VReg) -> VReg {
        self.aliases[virt].unwrap_or(virt)
    }

    /// Gives the units that `inst` writes, and each place with what it then holds.
    fn step(&self, state: &mut State, inst: &Inst) -> (SmallVec<[u16; 4]>, Vec<(Place, Names)>) {
        let place = |operand: &Operand| match *operand {
            Operand::Slot(slot) => Some(Place::Slot(slot)),
            _ => Some(Place::Register(operand.register()?.phys()?)),
        };
        let moved = match (inst.opcode, self.function.operands(inst)) {
            (Opcode::Copy | Opcode::Reload, [to, from]) | (Opcode::Spill, [from, to]) => {
                place(to).zip(place(from))
            }
            _ => None,
        };
        let mut writes = Vec::from_iter(moved.map(|(to, from)| (to, state.held(from))));
        for register in self.function.registers(inst).filter(|own| own.role.writes()) {
            let Some((virt, reg)) = register.virt().zip(register.phys()) else { continue };
            match writes.first_mut().filter(|_| moved.is_some()) {
                Some(_) if self.definitions[virt] != 1 => {}
                Some((_, names)) => names.push(self.name(virt)),
                None => writes.push((Place::Register(reg), smallvec![self.name(virt)])),
            }
        }
        let units = state.overwrite(self.function, self.cpu, inst);
        if let Some((Place::Slot(slot), _)) = moved {
            state.slots.remove(&slot);
        }
        for (place, names) in &writes {
            names.iter().for_each(|&name| state.add(*place, name));
        }
        (units, writes)
    }

    /// The state in which a block is entered with these arguments.
    fn pass(&self, state: &State, to: BlockId, args: &[VReg]) -> State {
        let (params, mut next) = (&self.function.blocks[to].params, state.clone());
        if !params.is_empty() {
            next.retain(|_, name| !params.contains(&name));
            for (place, name) in state.all() {
                let passed = params.iter().zip(args).filter(|pair| self.name(*pair.1) == name);
                passed.for_each(|pair| next.add(place, *pair.0));
            }
        }
        next
    }
}

/// Goes through a block of the final code, a packet at a time.
pub(super) struct Walk<'a> {
    function: &'a Function,
    tracking: &'a Tracking,
    cpu: &'a Cpu,
    pub(super) state: State,
    /// How many instructions with each tag are still to come, and the tag of the last to write each unit.
    remaining: FxHashMap<u32, u32>,
    writers: FxHashMap<u16, u32>,
}

pub(super) fn solve(function: &Function, tracking: &Tracking, cpu: &Cpu) -> Entries {
    join_all(function, State::default(), |id, state| {
        let mut walk = Walk::new(function, tracking, cpu, id, state);
        for packet in packets(&function.blocks[id].insts) {
            walk.overwrite(packet);
            walk.define(packet);
        }
        vec![walk.state; function.blocks[id].successors.len()]
    })
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        function: &'a Function,
        tracking: &'a Tracking,
        cpu: &'a Cpu,
        block: BlockId,
        mut state: State,
    ) -> Walk<'a> {
        tracking.arrivals[block].iter().for_each(|&(place, name)| state.add(place, name));
        let mut remaining = FxHashMap::default();
        for inst in
            function.blocks[block].insts.iter().filter(|inst| inst.location >= tracking.first_tag)
        {
            *remaining.entry(inst.location).or_default() += 1;
        }
        Walk { function, tracking, cpu, state, remaining, writers: FxHashMap::default() }
    }

    pub(super) fn overwrite(&mut self, packet: &[Inst]) {
        for inst in packet {
            let units = self.state.overwrite(self.function, self.cpu, inst);
            self.writers.extend(units.into_iter().map(|unit| (unit, inst.location)));
            for write in self.tracking.tag(inst).iter().flat_map(|tag| &tag.writes) {
                if let Place::Slot(slot) = write.0 {
                    self.state.slots.remove(&slot);
                }
            }
        }
    }

    pub(super) fn define(&mut self, packet: &[Inst]) {
        for inst in packet {
            let Some((tag, remaining)) =
                self.tracking.tag(inst).zip(self.remaining.get_mut(&inst.location))
            else {
                continue;
            };
            *remaining -= 1;
            for (place, names) in tag.writes.iter().filter(|_| *remaining == 0) {
                let units = if let Place::Register(reg) = *place {
                    self.cpu.tables[reg].units
                } else {
                    &[]
                };
                if units.iter().all(|unit| self.writers.get(unit) == Some(&inst.location)) {
                    names.iter().for_each(|&name| self.state.add(*place, name));
                }
            }
        }
    }
}
