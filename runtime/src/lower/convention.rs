//! Applies a convention's rules: where each argument or result goes.

use smallvec::SmallVec;
use tdc_tables::{Condition, Reg, Rule, Ty};

use crate::cpu::Cpu;
use crate::dag::Passed;

pub(super) struct Placement {
    /// The type of each part as it is passed.
    pub(super) ty: Ty,
    /// For each part, in memory order. A value that is passed as bytes has one.
    pub(super) places: SmallVec<[Place; 2]>,
    pub(super) also: Option<Reg>,
    pub(super) needs_rounding: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Reg),
    Stack(u32),
}

pub(super) struct Assigner<'a> {
    cpu: &'a Cpu,
    rules: &'static [Rule],
    taken_units: SmallVec<[u16; 32]>,
    pub(super) stack: u32,
}

impl<'a> Assigner<'a> {
    pub(super) fn new(cpu: &'a Cpu, rules: &'static [Rule]) -> Assigner<'a> {
        Assigner { cpu, rules, taken_units: SmallVec::new(), stack: 0 }
    }

    /// `None` if the rules have no place for one of the values.
    pub(super) fn assign(&mut self, values: &[Passed]) -> Option<SmallVec<[Placement; 4]>> {
        let place = |value: &Passed| {
            let mut placement = Placement {
                ty: self.cpu.parts(value.ty).0,
                places: SmallVec::new(),
                also: None,
                needs_rounding: false,
            };
            self.rules
                .iter()
                .any(|rule| self.apply(rule, value, &mut placement))
                .then_some(placement)
        };
        values.iter().map(place).collect()
    }

    pub(super) fn is_free(&self, reg: Reg) -> bool {
        self.cpu.tables[reg].units.iter().all(|unit| !self.taken_units.contains(unit))
    }

    fn apply(&mut self, rule: &Rule, value: &Passed, placement: &mut Placement) -> bool {
        let count = value.count as usize * self.cpu.parts(value.ty).1;
        match *rule {
            Rule::If(condition, rule) => {
                let holds = match condition {
                    Condition::Type(types) => types.contains(placement.ty),
                    Condition::Pointer => value.pointer,
                    Condition::ByValue => value.by_value.is_some(),
                    Condition::StructResult => value.struct_result,
                    Condition::Variadic => value.variadic,
                };
                holds && self.apply(rule, value, placement)
            }
            Rule::Promote(ty) => {
                placement.ty =
                    if placement.ty.is_float() { placement.ty } else { placement.ty.max(ty) };
                false
            }
            Rule::Round => {
                placement.needs_rounding = true;
                false
            }
            Rule::Also(reg, rule) => {
                let placed = count == 1 && self.is_free(reg) && self.apply(rule, value, placement);
                if placed {
                    self.taken_units.extend_from_slice(self.cpu.tables[reg].units);
                    placement.also = Some(reg);
                }
                placed
            }
            Rule::Registers { .. } if value.by_value.is_some() => false,
            Rule::Registers { registers, aligned } => {
                let step = if aligned && count > 1 && value.alignment.bytes() > placement.ty.bytes()
                {
                    2
                } else {
                    1
                };
                let fits = |&start: &usize| {
                    registers
                        .get(start..start + count)
                        .is_some_and(|run| run.iter().all(|&reg| self.is_free(reg)))
                };
                let start = (0..registers.len()).step_by(step).find(fits);
                for &reg in &registers[..start.map_or(registers.len(), |start| start + count)] {
                    if self.is_free(reg) {
                        self.taken_units.extend_from_slice(self.cpu.tables[reg].units);
                    }
                }
                placement.places.extend(
                    start
                        .iter()
                        .flat_map(|&start| &registers[start..start + count])
                        .map(|&reg| Place::Register(reg)),
                );
                start.is_some()
            }
            Rule::Stack { slot, max_alignment } => {
                let size = value.by_value.unwrap_or(count as u32 * placement.ty.bytes());
                let start = self
                    .stack
                    .next_multiple_of(value.alignment.bytes().min(max_alignment).max(slot));
                let Some(end) =
                    start.checked_add(size.next_multiple_of(slot)).filter(|&end| end < 1 << 31)
                else {
                    return false;
                };
                self.stack = end;
                let start =
                    if self.cpu.tables.big_endian && size < slot { end - size } else { start };
                placement.places.extend(
                    (0..count as u32).map(|part| Place::Stack(start + part * placement.ty.bytes())),
                );
                true
            }
        }
    }
}
