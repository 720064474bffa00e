//! Checks an allocation by running it symbolically. It shares no analysis with the allocator.
//!
//! The state says which values each register and slot is sure to hold. Every operand must be in a
//! register that holds the value that the instruction meant to read.

use cranelift_entity::SecondaryMap;
use tdc_ir::SlotId;
use tdc_ir::graph::{BlockId, ENTRY};
use tdc_tables::{Reg, Role};

use tdc_cpu::Cpu;
use tdc_machine::{Function, Inst, Opcode, Operand, RegOperand, Resource, VReg};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Register(Reg),
    Slot(SlotId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Virtual(VReg),
    /// What the code itself last put in this fixed register.
    Fixed(Reg),
}

#[derive(Clone)]
struct State(Vec<(Place, Value)>);

pub(crate) fn check(function: &Function, cpu: &Cpu) -> Result<(), String> {
    let order = function.graph().order;
    let (mut entries, mut is_stale) =
        (SecondaryMap::<BlockId, Option<State>>::new(), SecondaryMap::<BlockId, bool>::new());
    let registers = (0..cpu.tables.registers.registers.len() as u16).map(Reg);
    (entries[ENTRY], is_stale[ENTRY]) = (
        Some(State(registers.map(|reg| (Place::Register(reg), Value::Fixed(reg))).collect())),
        true,
    );
    // States only shrink, so a failure on the way to the fixed point is a failure there too.
    while order.iter().any(|&block| is_stale[block]) {
        for &id in &order {
            let Some(mut state) =
                entries[id].as_ref().filter(|_| std::mem::take(&mut is_stale[id])).cloned()
            else {
                continue;
            };
            let insts = &function.blocks[id].insts;
            for (index, inst) in insts.iter().enumerate() {
                let splits_group =
                    inst.is_inserted && insts.get(index + 1).is_some_and(|next| next.is_glued);
                let checked = if splits_group {
                    Err("a move is inside a glued group".to_owned())
                } else {
                    state.step(function, cpu, inst)
                };
                checked.map_err(|why| format!("instruction {index} of {id}: {why}"))?;
            }
            // Only what a call or assembly gives is still in its fixed register in the next block.
            let gives = insts
                .last()
                .is_some_and(|last| function.unwinds(last) || function.is_assembly_jump(last));
            state.0.retain(|entry| gives || matches!(entry.1, Value::Virtual(_)));
            for successor in &function.blocks[id].successors {
                let mut arriving = state.clone();
                arriving.rename(&function.blocks[successor.to].params, &successor.args);
                arriving.0.sort_unstable();
                arriving.0.dedup();
                let known = entries[successor.to].as_ref().map(|known| known.0.len());
                let joined = entries[successor.to].get_or_insert_with(|| arriving.clone());
                joined.0.retain(|entry| arriving.0.binary_search(entry).is_ok());
                is_stale[successor.to] |= known != Some(joined.0.len());
            }
        }
    }
    Ok(())
}

impl State {
    /// Each of `new` now means what the matching one of `old` did.
    fn rename(&mut self, new: &[VReg], old: &[VReg]) {
        let mut gained = Vec::new();
        for (&new, &old) in new.iter().zip(old) {
            gained.extend(
                self.0
                    .iter()
                    .filter(|entry| entry.1 == Value::Virtual(old))
                    .map(|entry| (entry.0, Value::Virtual(new))),
            );
        }
        self.0.retain(|entry| !matches!(entry.1, Value::Virtual(virt) if new.contains(&virt)));
        self.0.extend(gained);
    }

    fn held(&self, place: Place) -> Vec<Value> {
        self.0.iter().filter(|entry| entry.0 == place).map(|entry| entry.1).collect()
    }

    fn step(&mut self, function: &Function, cpu: &Cpu, inst: &Inst) -> Result<(), String> {
        let tables = cpu.tables;
        if let Some((to, from)) = function.as_copy(inst).filter(|(to, _)| to.phys().is_none()) {
            self.rename(to.virt().as_slice(), from.virt().as_slice());
            return Ok(());
        }
        let mut registers = Vec::new();
        for register in function.registers(inst) {
            registers.push((register, register.phys().ok_or("an operand has no register")?));
        }
        let is_allocated =
            |entry: &&(RegOperand, Reg)| entry.0.virt().is_some() || inst.is_inserted;
        for &(_, reg) in registers.iter().filter(is_allocated) {
            if function.reserved.iter().any(|&own| cpu.overlap(own, reg)) {
                return Err(format!("`{}` is reserved", tables[reg].name));
            }
        }
        let is_frame_state = |register: RegOperand, reg: Reg| {
            tables[reg].reserved
                || cpu.is_reserved(reg)
                || reg == cpu.frame.frame_pointer && register.virt().is_none()
        };
        for &(register, reg) in registers.iter().filter(|&&(register, reg)| {
            register.role.reads() && !inst.is_inserted && !is_frame_state(register, reg)
        }) {
            let is_there = |place: Place| match (place, register.part) {
                (Place::Register(whole), Some(index)) => {
                    tables[whole].parts.get(usize::from(index)) == Some(&reg)
                }
                _ => place == Place::Register(reg),
            };
            if !self
                .0
                .iter()
                .any(|&(place, value)| value == meant(register, reg) && is_there(place))
            {
                return Err(format!(
                    "`{}` does not hold {}",
                    tables[reg].name,
                    register.virt().map_or("its value".to_owned(), |virt| virt.to_string())
                ));
            } else if !matches!(register.role, Role::Tied(_))
                && registers.iter().any(|&(other, written)| {
                    other.role == Role::EarlyDef && cpu.overlap(reg, written)
                })
            {
                return Err(format!("`{}` is written before it is read", tables[reg].name));
            }
        }
        let moved = match (inst.opcode, function.operands(inst)) {
            (Opcode::Spill, &[_, Operand::Slot(slot)]) => {
                Some((Place::Slot(slot), self.held(Place::Register(registers[0].1))))
            }
            (Opcode::Reload, &[_, Operand::Slot(slot)]) => {
                Some((Place::Register(registers[0].1), self.held(Place::Slot(slot))))
            }
            (Opcode::Copy, _) => {
                Some((Place::Register(registers[0].1), self.held(Place::Register(registers[1].1))))
            }
            _ => None,
        };
        let mut written = vec![false; tables.registers.units.into()];
        function.effects(cpu, inst, |resource, role| {
            if let Resource::Unit(unit) = resource {
                written[usize::from(unit)] |= role.writes();
            }
        });
        self.0.retain(|&(place, _)| match place {
            Place::Register(reg) => {
                !tables[reg].units.iter().any(|&unit| written[usize::from(unit)])
            }
            Place::Slot(_) => moved.as_ref().is_none_or(|moved| moved.0 != place),
        });
        if let Some((place, values)) = moved {
            self.0.extend(values.into_iter().map(|value| (place, value)));
        }
        // A step of a sequence may leave its result in a register that it does not name.
        let unnamed =
            inst.real().filter(|_| inst.is_glued).into_iter().flat_map(|id| tables[id].form.defs);
        self.0.extend(unnamed.map(|&reg| (Place::Register(reg), Value::Fixed(reg))));
        // A remade value is the same value again. Any other definition makes older copies wrong.
        for &(register, reg) in registers.iter().filter(|(register, _)| {
            register.role.writes() && (!inst.is_inserted || register.virt().is_some())
        }) {
            self.0.retain(|entry| inst.is_inserted || entry.1 != meant(register, reg));
            self.0.push((Place::Register(reg), meant(register, reg)));
        }
        Ok(())
    }
}

fn meant(register: RegOperand, reg: Reg) -> Value {
    register.virt().map_or(Value::Fixed(reg), Value::Virtual)
}
