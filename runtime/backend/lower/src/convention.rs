//! Applies a convention's rules: where each argument or result goes.

use smallvec::SmallVec;
use tdc_ir::Passed;
use tdc_tables::{Condition, Op, Reg, RegisterRule, Rule, Ty, TypeSet};

use tdc_cpu::Cpu;

pub(super) struct Placement {
    /// The type of each element as it is passed, and of each part of that.
    pub(super) element: Ty,
    pub(super) ty: Ty,
    /// The type of each part on the stack, where the elements of an array are as close as in
    /// memory.
    pub(super) stored: Option<Ty>,
    /// For each part, in memory order. A value that is passed as bytes has one for all that is on
    /// the stack.
    pub(super) places: SmallVec<[Place; 2]>,
    pub(super) also: Option<Reg>,
    pub(super) needs_rounding: bool,
    /// The unused bits below a value of one part.
    pub(super) padding: u32,
    /// How far below the arguments on the stack its first register would lie.
    pub(super) depth: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Register(Reg),
    Stack(u32),
}

pub(super) struct Assigner<'a> {
    cpu: &'a Cpu,
    rules: &'static [Rule],
    is_variadic: bool,
    taken_units: SmallVec<[u16; 32]>,
    /// The value that has just got its registers also takes up another place.
    keeps_place: bool,
    pub(super) stack: u32,
    /// The most that a value on the stack is aligned to.
    pub(super) alignment: u32,
    /// Why some value cannot be passed.
    pub(super) refusal: Option<&'static str>,
}

impl<'a> Assigner<'a> {
    pub(super) fn new(cpu: &'a Cpu, rules: &'static [Rule], is_variadic: bool) -> Assigner<'a> {
        Assigner {
            cpu,
            rules,
            is_variadic,
            taken_units: SmallVec::new(),
            keeps_place: false,
            stack: 0,
            alignment: 1,
            refusal: None,
        }
    }

    /// `None` if the rules have no place for one of the values.
    pub(super) fn assign(&mut self, values: &[Passed]) -> Option<SmallVec<[Placement; 4]>> {
        let mut all = SmallVec::new();
        for value in values {
            all.push(Placement {
                ty: self.cpu.parts(value.ty).0,
                places: SmallVec::new(),
                also: None,
                stored: None,
                needs_rounding: false,
                padding: 0,
                element: value.ty,
                depth: 0,
            });
            let placement = all.last_mut()?;
            let last = self.rules.iter().position(|rule| self.apply(rule, value, placement))?;
            if std::mem::take(&mut self.keeps_place) {
                let element = value.ty.to_int();
                let mut unused = Placement {
                    ty: self.cpu.parts(element).0,
                    element,
                    places: SmallVec::new(),
                    ..*placement
                };
                let mut later =
                    self.rules[last + 1..].iter().filter(|rule| !matches!(rule, Rule::UseUp(_)));
                later.any(|rule| self.apply(rule, value, &mut unused)).then_some(())?;
            }
        }
        Some(all)
    }

    pub(super) fn is_free(&self, reg: Reg) -> bool {
        self.cpu.tables[reg].units.iter().all(|unit| !self.taken_units.contains(unit))
    }

    fn use_up(&mut self, registers: &[Reg]) {
        for &unit in registers.iter().flat_map(|&reg| self.cpu.tables[reg].units) {
            if !self.taken_units.contains(&unit) {
                self.taken_units.push(unit);
            }
        }
    }

    fn in_registers(
        &mut self,
        rule: RegisterRule,
        value: &Passed,
        count: usize,
        placement: &mut Placement,
    ) -> bool {
        let (all, size) = (rule.registers, placement.ty.bytes());
        let count = match value.by_value {
            Some(_) if !rule.splits => return false,
            Some(bytes) => bytes.div_ceil(size) as usize,
            None => count,
        };
        let (parts, least) = (count, rule.counts.iter().find(|&&own| own as usize >= count));
        let count = match least {
            None if !rule.counts.is_empty() => all.len() + 1,
            _ => least.map_or(count, |&own| own as usize),
        };
        let is_even = rule.aligned && (count > 1 || value.vector) && value.alignment.bytes() > size;
        let runs = (0..all.len())
            .step_by(1 + usize::from(is_even))
            .map(|start| start..all.len().min(start + count));
        let run = runs
            .filter(|run| run.len() == count || rule.splits && self.stack == 0)
            .find(|run| all[run.clone()].iter().all(|&reg| self.is_free(reg)));
        let used = match &run {
            Some(run) if rule.backfills => run.clone(),
            Some(run) => 0..run.end,
            None => 0..if rule.leaves_rest { 0 } else { all.len() },
        };
        self.use_up(&all[used]);
        let Some(run) = run else { return false };
        self.keeps_place = rule.keeps_place;
        let rest = (count - run.len()) as u32;
        let on_stack = if value.by_value.is_some() { rest.min(1) } else { rest };
        placement.depth = (all.len() - run.start) as u32 * size;
        placement.places.extend(all[run].iter().map(|&reg| Place::Register(reg)));
        if rule.descends {
            placement.places.reverse();
        }
        placement.places.truncate(parts);
        placement.places.extend((0..on_stack).map(|part| Place::Stack(part * size)));
        self.stack += rest * size;
        true
    }

    fn apply(&mut self, rule: &Rule, value: &Passed, placement: &mut Placement) -> bool {
        let count = value.count as usize * self.cpu.parts(placement.element).1;
        match *rule {
            Rule::If(condition, rule) => {
                let holds = match condition {
                    Condition::Type(types) => types.contains(placement.ty),
                    Condition::Pointer => value.pointer,
                    Condition::Vector(least) => value.vector && value.ty.bytes() >= least,
                    Condition::FloatVector => value.of_floats,
                    Condition::Half => value.ty == Ty::Float(16),
                    Condition::ByValue => value.by_value.is_some(),
                    Condition::StructResult => value.struct_result,
                    Condition::InRegister => value.in_register,
                    Condition::SignExtended => {
                        value.extension == Op::SExt
                            || value.extension == Op::ZExt && value.ty.bits() < placement.ty.bits()
                    }
                    Condition::Variadic => self.is_variadic,
                    Condition::Unnamed => value.variadic,
                };
                holds && self.apply(rule, value, placement)
            }
            Rule::Promote(ty) => {
                placement.ty =
                    if placement.ty.is_float() { placement.ty } else { placement.ty.max(ty) };
                false
            }
            Rule::AsInteger if !placement.ty.is_int() => {
                placement.element = placement.element.to_int();
                placement.ty = self.cpu.parts(placement.element).0;
                false
            }
            Rule::AsInteger | Rule::SplitVectors => false,
            Rule::AsBytes => {
                if self.cpu.tables.big_endian && !placement.ty.is_float() {
                    placement.padding = placement.ty.bits().saturating_sub(8 * value.ty.bytes());
                }
                false
            }
            Rule::AsFloat if placement.ty.is_vector() => false,
            Rule::AsFloat => {
                let mut floats = TypeSet::FLOATS.iter();
                if let Some(float) =
                    floats.find(|&ty| self.cpu.holds(ty) && ty.bits() >= value.ty.bits())
                {
                    (placement.element, placement.ty) = (float, float);
                }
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
            Rule::Refuse(why) => {
                self.refusal = Some(why);
                false
            }
            Rule::UseUp(registers) => {
                self.use_up(registers);
                false
            }
            Rule::Registers(rule) => self.in_registers(rule, value, count, placement),
            Rule::Stack { slot, max_alignment, min_size } => {
                if value.count > 1 && value.ty.is_float() && value.ty.bits() < placement.ty.bits() {
                    placement.element = value.ty.to_int();
                    (placement.ty, placement.stored) =
                        (self.cpu.parts(placement.element).0, Some(placement.element));
                }
                let stride = placement.stored.unwrap_or(placement.ty).bytes();
                let size = value.by_value.unwrap_or(count as u32 * stride).max(min_size);
                let alignment = value.alignment.bytes().min(max_alignment).max(slot);
                let start = self.stack.next_multiple_of(alignment);
                self.alignment = self.alignment.max(alignment);
                let Some(end) =
                    start.checked_add(size.next_multiple_of(slot)).filter(|&end| end < 1 << 31)
                else {
                    return false;
                };
                self.stack = end;
                let start =
                    if self.cpu.tables.big_endian && size < slot { end - size } else { start };
                placement
                    .places
                    .extend((0..count as u32).map(|part| Place::Stack(start + part * stride)));
                true
            }
        }
    }
}
