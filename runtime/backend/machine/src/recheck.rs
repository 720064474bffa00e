//! Checks that a schedule, with its packets, does what the code did before. It shares nothing with
//! the passes that reorder: it builds no dependence graph, but runs both orders and compares who
//! wrote what each instruction reads.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tdc_ir::AccessKind;
use tdc_tables::{Kind, Role};

use crate::{Function, Inst, Memory, Operand, Resource};
use tdc_cpu::Cpu;

/// The last writer of each resource, by its place in the old order.
type Writers = FxHashMap<Resource, usize>;

struct Check<'a> {
    cpu: &'a Cpu,
    before: &'a Function,
    after: &'a Function,
    old: &'a [Inst],
}

pub fn recheck(before: &Function, after: &Function, cpu: &Cpu) -> Result<(), String> {
    for (id, block) in &after.blocks {
        let check = Check { cpu, before, after, old: &before.blocks[id].insts };
        check.block(&block.insts).map_err(|why| format!("in {id}, {why}"))?;
    }
    Ok(())
}

impl Check<'_> {
    fn block(&self, new: &[Inst]) -> Result<(), String> {
        let mut places: FxHashMap<_, usize> =
            self.old.iter().zip(0..).map(|(inst, place)| (inst.span, place)).collect();
        let order: Option<Vec<(usize, &Inst)>> =
            new.iter().map(|inst| Some((places.remove(&inst.span)?, inst))).collect();
        let order =
            order.filter(|_| places.is_empty()).ok_or("the instructions are not the same")?;
        if let Some(pair) =
            order.windows(2).find(|pair| pair[1].1.is_glued && pair[1].0 != pair[0].0 + 1)
        {
            return Err(format!("{} has left its group", self.name(pair[1].0)));
        }
        let (mut last, mut expected) = (Writers::default(), Vec::new());
        for (place, inst) in self.old.iter().enumerate() {
            let accesses = self.accesses(self.before, inst);
            let reads = accesses.iter().filter(|access| access.1.reads());
            expected.push(
                reads
                    .filter_map(|access| Some((access.0, *last.get(&access.0)?)))
                    .collect::<Writers>(),
            );
            last.extend(
                accesses.iter().filter(|access| access.1.writes()).map(|access| (access.0, place)),
            );
        }
        let mut state = Writers::default();
        let mut waiting = (0..self.old.len()).collect::<BTreeSet<_>>();
        for packet in order.chunk_by(|_, next| next.1.is_parallel) {
            self.shape(packet)?;
            self.registers(packet, &expected, &mut state)?;
            for (index, &(place, _)) in packet.iter().enumerate() {
                waiting.remove(&place);
                waiting.range(..place).try_for_each(|&passed| self.may_pass(passed, place))?;
                packet[..index].iter().try_for_each(|&(other, _)| self.may_share(other, place))?;
            }
        }
        match last
            .into_iter()
            .filter(|&(resource, writer)| {
                state[&resource] != writer && self.outlives_block(resource)
            })
            .map(|entry| entry.1)
            .min()
        {
            Some(writer) => Err(format!("the result of {} is overwritten", self.name(writer))),
            None => Ok(()),
        }
    }

    fn accesses(&self, function: &Function, inst: &Inst) -> Vec<(Resource, Role)> {
        let mut all = Vec::new();
        function.effects(self.cpu, inst, |resource, role| all.push((resource, role)));
        all
    }

    /// Flags, which are in no class, are dead at the end of a block. So is every physical register
    /// until the frame is built, which lets two unread writes of a status register swap.
    fn outlives_block(&self, resource: Resource) -> bool {
        let (tables, Resource::Unit(unit)) = (self.cpu.tables, resource) else { return true };
        let mut members = tables.registers.classes.iter().flat_map(|class| class.members);
        !self.before.layout.is_empty() && members.any(|&reg| tables[reg].units.contains(&unit))
    }

    /// Runs one packet.
    fn registers(
        &self,
        packet: &[(usize, &Inst)],
        expected: &[Writers],
        state: &mut Writers,
    ) -> Result<(), String> {
        let accesses: Vec<_> =
            packet.iter().map(|&(place, inst)| (place, self.accesses(self.after, inst))).collect();
        let all = || {
            accesses.iter().flat_map(|(place, own)| {
                own.iter().map(move |&(resource, role)| (*place, resource, role))
            })
        };
        let mut written = Writers::default();
        for (place, resource, _) in all().filter(|access| access.2.writes() && !access.2.is_late())
        {
            if let Some(other) = written
                .insert(resource, place)
                .filter(|&other| other != place && !self.exclude(other, place))
            {
                return Err(format!(
                    "{} and {} write one register",
                    self.name(other),
                    self.name(place)
                ));
            }
        }
        for (place, resource, role) in all().filter(|access| access.2.reads()) {
            let wanted = expected[place].get(&resource);
            let here = written.get(&resource).filter(|&&writer| writer != place);
            let is_right = match role {
                Role::Forwarded => {
                    here == wanted && here.is_some_and(|&writer| self.can_forward(writer, resource))
                }
                Role::LateUse => here.or(state.get(&resource)) == wanted,
                // An instruction that has not run has left the value that it read itself.
                _ => {
                    state.get(&resource) == wanted
                        || wanted.is_some_and(|&writer| {
                            self.exclude(writer, place)
                                && expected[writer].get(&resource) == state.get(&resource)
                        })
                }
            };
            if !is_right {
                return Err(format!("{} reads a register at the wrong time", self.name(place)));
            }
        }
        state.extend(written);
        state.extend(
            all().filter(|access| access.2 == Role::LateDef).map(|access| (access.1, access.0)),
        );
        Ok(())
    }

    fn can_forward(&self, writer: usize, resource: Resource) -> bool {
        let (inst, tables) = (&self.old[writer], self.cpu.tables);
        let result = self
            .before
            .registers(inst)
            .next()
            .filter(|first| first.role == Role::Def || first.role == Role::EarlyDef);
        result.and_then(|result| result.phys()).is_some_and(
            |reg| matches!(*tables[reg].units, [unit] if Resource::Unit(unit) == resource),
        ) && self.before.condition(self.cpu, inst).is_none()
            && inst.real().is_some_and(|id| !tables[id].is_late)
    }

    /// Whether at most one of the two runs, if they read the same predicate.
    fn exclude(&self, a: usize, b: usize) -> bool {
        let [
            Some([Operand::Alternative(a), tested @ ..]),
            Some([Operand::Alternative(b), other @ ..]),
        ] = [a, b].map(|place| self.before.condition(self.cpu, &self.old[place]))
        else {
            return false;
        };
        let storage = |operand: &Operand| operand.register().and_then(|register| register.phys());
        self.cpu.tables[*a].opposite == Some(*b)
            && tested.iter().map(storage).eq(other.iter().map(storage))
    }

    fn memory(&self, place: usize) -> Option<Memory> {
        let inst = &self.old[place];
        // Before the frame is built, every access is on record.
        if self.before.layout.is_empty() {
            self.before.memory(inst).copied()
        } else {
            self.before.possible_memory(self.cpu, inst)
        }
    }

    /// The two accesses, if their order can be seen.
    fn clash(&self, a: usize, b: usize) -> Option<[Memory; 2]> {
        let pair = [self.memory(a)?, self.memory(b)?];
        let has = |kind| pair.iter().any(|memory| memory.kind == kind);
        let may_meet = match pair.map(|memory| memory.place) {
            [Some((a, size)), Some((b, other_size))] => a.may_overlap(size, b, other_size),
            _ => true,
        };
        (!has(AccessKind::Invariant)
            && (has(AccessKind::Volatile) || may_meet && pair.iter().any(|memory| memory.stores)))
        .then_some(pair)
    }

    fn may_pass(&self, earlier: usize, later: usize) -> Result<(), String> {
        let is_fence = |place: usize| {
            self.old[place].kind(self.cpu) != Kind::Plain
                && self.before.inner_distance(self.cpu, &self.old[place]).is_none()
                || self.before.has_hidden_effects(self.cpu, &self.old[place])
        };
        if is_fence(earlier) || is_fence(later) || self.clash(earlier, later).is_some() {
            return Err(format!("{} has passed {}", self.name(later), self.name(earlier)));
        }
        Ok(())
    }

    fn may_share(&self, first: usize, second: usize) -> Result<(), String> {
        let kinds = [first, second].map(|place| self.old[place].kind(self.cpu));
        let sees_the_other = self.clash(first, second).is_some_and(|[a, b]| {
            a.stores && b.loads || a.kind == AccessKind::Volatile || b.kind == AccessKind::Volatile
        });
        if sees_the_other || !matches!(kinds, [Kind::Plain, _] | [Kind::Branch, Kind::Jump]) {
            return Err(format!(
                "{} must follow the packet of {}",
                self.name(second),
                self.name(first)
            ));
        }
        Ok(())
    }

    /// Size, slots and exclusions.
    fn shape(&self, packet: &[(usize, &Inst)]) -> Result<(), String> {
        let tables = self.cpu.tables;
        let classes: Vec<u16> = packet
            .iter()
            .filter_map(|(_, inst)| inst.real().filter(|&id| tables.suffix(id).is_none()))
            .map(|id| tables[id].schedule_class)
            .collect();
        let class = |index: usize| &tables.schedule_classes[usize::from(classes[index])];
        let bytes: i64 = packet.iter().map(|(_, inst)| self.after.size(self.cpu, inst)).sum();
        // Hall's theorem: every subset of the instructions must have as many slots to choose from.
        let lacks_slots = |subset: u32| {
            let chosen = (0..classes.len()).filter(|index| subset >> index & 1 == 1);
            chosen.fold(0, |slots, index| slots | class(index).slots).count_ones()
                < subset.count_ones()
        };
        let why = match tables.packets {
            _ if packet.len() == 1 => return Ok(()),
            None if let [(_, slot), (_, branch)] = *packet => {
                match self.misfit_in_slot(slot, branch) {
                    Some(why) => why,
                    None => return Ok(()),
                }
            }
            Some(rules) if bytes <= rules.max_bytes.into() => {
                if (1..1 << classes.len()).any(lacks_slots) {
                    "has too few slots"
                } else if (0..classes.len()).any(|index| {
                    classes[..index].iter().any(|other| class(index).apart_from.contains(other))
                }) {
                    "has instructions that must be apart"
                } else {
                    return Ok(());
                }
            }
            _ => "is too large",
        };
        Err(format!("the packet of {} {why}", self.name(packet[0].0)))
    }

    /// What is wrong with a delay slot, beyond what would be in any packet.
    fn misfit_in_slot(&self, slot: &Inst, branch: &Inst) -> Option<&'static str> {
        let (tables, own) = (self.cpu.tables, self.accesses(self.after, slot));
        let mut written =
            self.accesses(self.after, branch).into_iter().filter(|own| own.1 == Role::Def);
        let room = branch
            .real()
            .filter(|&id| !tables[id].annuls_slot)
            .map_or(0, |id| tables[id].slot_size());
        if self.after.size(self.cpu, slot) != room as i64 {
            Some("does not fit a delay slot")
        } else if written.any(|(resource, _)| own.iter().any(|other| other.0 == resource)) {
            Some("would see what its branch writes")
        } else {
            None
        }
    }

    fn name(&self, place: usize) -> String {
        let name = self.old[place].real().map_or("pseudo", |id| self.cpu.tables[id].form.name);
        format!("instruction {place} (`{name}`)")
    }
}
