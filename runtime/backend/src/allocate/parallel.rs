//! Turns moves that happen at once into instructions that run one after another.
//!
//! A cycle is broken through a slot. A move between two slots uses a register that is free, or else
//! borrows one, so no register has to be set aside for either.

use rustc_hash::FxHashMap;
use tdc_ir::{Area, Slot, SlotId};
use tdc_tables::{PoolId, Reg, Role};

use super::assign::Assignment;
use super::live::{Liveness, Point};
use tdc_cpu::Cpu;
use tdc_cpu::objects::Objects;
use tdc_machine::{Function, Inst, Opcode, Operand, VReg};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Location {
    Register(Reg),
    /// A variable's slot, or the instruction that remakes it.
    Home(VReg),
    /// A slot for breaking a cycle, by number.
    Temporary(PoolId, usize),
    /// The slot for a borrowed register.
    Borrowed(PoolId),
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) from: Location,
    pub(super) to: Location,
    pub(super) pool: PoolId,
}

pub(super) struct Sequencer<'a> {
    liveness: &'a Liveness,
    assignment: &'a Assignment,
    function: &'a mut Function,
    objects: &'a mut Objects,
    cpu: &'a Cpu,
    slots: FxHashMap<Location, SlotId>,
    pub(super) out: Vec<(u32, Inst)>,
}

impl<'a> Sequencer<'a> {
    pub(super) fn new(
        liveness: &'a Liveness,
        assignment: &'a Assignment,
        function: &'a mut Function,
        objects: &'a mut Objects,
        cpu: &'a Cpu,
    ) -> Self {
        Sequencer {
            liveness,
            assignment,
            function,
            objects,
            cpu,
            slots: FxHashMap::default(),
            out: Vec::new(),
        }
    }

    /// `points` are those just before and after the moves.
    pub(super) fn sequence(&mut self, mut moves: Vec<Move>, index: u32, points: [Point; 2]) {
        let tables = self.cpu.tables;
        let overlap = |a: Location, b: Location| match (a, b) {
            (Location::Register(a), Location::Register(b)) => {
                tables[a].units.iter().any(|unit| tables[b].units.contains(unit))
            }
            _ => a == b,
        };
        moves.retain(|each| each.from != each.to);
        let mut cycles = 0;
        while !moves.is_empty() {
            let blocker = |at: usize| {
                (0..moves.len())
                    .find(|&other| other != at && overlap(moves[other].from, moves[at].to))
            };
            match (0..moves.len()).rfind(|&at| blocker(at).is_none()) {
                Some(ready) => self.emit(moves.remove(ready), index, points),
                None => {
                    let at = blocker(0).expect("every move is blocked");
                    let temporary = Location::Temporary(moves[at].pool, cycles);
                    self.emit(Move { to: temporary, ..moves[at] }, index, points);
                    (moves[at].from, cycles) = (temporary, cycles + 1);
                }
            }
        }
    }

    fn emit(&mut self, Move { from, to, pool }: Move, index: u32, points: [Point; 2]) {
        let remake = match from {
            Location::Home(id) => {
                let variable = self.liveness.variable(id);
                variable.remake.map(|inst| (inst, variable.pool))
            }
            _ => None,
        };
        let mut inst = match (from, to) {
            (Location::Register(from), Location::Register(to)) => self.function.inst(
                Opcode::Copy,
                &[Operand::physical(to, Role::Def), Operand::physical(from, Role::Use)],
            ),
            (Location::Register(reg), _) => {
                let slot = self.slot(to, pool);
                self.function.inst(Opcode::Spill, &[Operand::physical(reg, Role::Use), slot])
            }
            (_, Location::Register(reg))
                if let Some((mut inst, own)) = remake
                    && self.cpu.tables[own].order.contains(&reg) =>
            {
                self.function.add_operands(&mut inst, []);
                self.function
                    .registers_mut(&inst)
                    .take(1)
                    .for_each(|result| result.assign(Some(reg)));
                inst
            }
            (_, Location::Register(reg)) if remake.is_none() => {
                let slot = self.slot(from, pool);
                self.function.inst(Opcode::Reload, &[Operand::physical(reg, Role::Def), slot])
            }
            _ => return self.through_register(Move { from, to, pool }, index, points),
        };
        inst.is_inserted = true;
        self.out.push((index, inst));
    }

    fn through_register(&mut self, Move { from, to, pool }: Move, index: u32, points: [Point; 2]) {
        let pool = if let Location::Home(variable) = from {
            self.liveness.variable(variable).pool
        } else {
            pool
        };
        let (tables, assignment) = (self.cpu.tables, self.assignment);
        let is_free = |&reg: &Reg| {
            tables[reg]
                .units
                .iter()
                .all(|&unit| points.iter().all(|&from| !assignment.taken.contains(unit, from)))
        };
        let mut usable =
            tables[pool].order.iter().copied().filter(|&reg| {
                !assignment.is_reserved[reg.index()] && Location::Register(reg) != to
            });
        let free = usable.clone().find(is_free);
        let middle =
            Location::Register(free.or(usable.next()).expect("the variable's pool has a register"));
        let steps = [
            (middle, Location::Borrowed(pool)),
            (from, middle),
            (middle, to),
            (Location::Borrowed(pool), middle),
        ];
        for &(from, to) in if free.is_some() { &steps[1..3] } else { &steps[..] } {
            self.emit(Move { from, to, pool }, index, points);
        }
    }

    fn slot(&mut self, location: Location, pool: PoolId) -> Operand {
        let size = self.cpu.tables[pool].spill_size;
        let slot = Slot::new(size, self.cpu.temporary_alignment(size), Area::Spill);
        Operand::Slot(*self.slots.entry(location).or_insert_with(|| self.objects.slots.push(slot)))
    }
}
