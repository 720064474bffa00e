//! What a target's tables say of its registers, instructions and schedule models.
//!
//! ```
//! # use tdc_cpu as tdc_runtime;
//! fn flag_setters(target: &tdc_runtime::Target) -> Vec<&str> {
//!     let all = target.instructions().filter(|one| one.implicit_defs.contains(&"flags"));
//!     all.map(|one| one.name).collect()
//! }
//! ```
//!
//! A register is named as in assembly, and anything else as its record is.

use tdc_tables::{Kind, Reg};

use crate::Target;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Register {
    pub name: &'static str,
    pub encoding: u16,
    /// The other registers that have some of its bits.
    pub overlaps: Vec<&'static str>,
    pub is_reserved: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction {
    pub name: &'static str,
    /// With `$name` for each operand.
    pub syntax: String,
    /// Results first.
    pub operands: Vec<Operand>,
    pub implicit_defs: Vec<&'static str>,
    pub implicit_uses: Vec<&'static str>,
    /// Its bytes, without those that an operand's alternative adds.
    pub size: usize,
    pub may_load: bool,
    pub may_store: bool,
    pub has_side_effects: bool,
    /// It is a branch, a call or a return.
    pub transfers_control: bool,
    pub schedule_class: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Operand {
    pub name: &'static str,
    /// Its register class, or other kind of operand.
    pub kind: &'static str,
    pub is_read: bool,
    pub is_written: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduleModel {
    pub name: &'static str,
    /// The processors that have it.
    pub processors: Vec<&'static str>,
    pub issue_width: u32,
    /// Each kind of functional unit, and how many there are.
    pub units: Vec<(&'static str, u32)>,
    pub timings: Vec<Timing>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    pub schedule_class: &'static str,
    pub latency: u32,
    /// The units that it takes, and for how many cycles.
    pub units: Vec<&'static str>,
    pub occupancy: u32,
}

impl Target {
    pub fn registers(&self) -> impl Iterator<Item = Register> + use<> {
        let all = self.tables.registers.registers;
        all.iter().map(move |own| Register {
            name: own.name,
            encoding: own.encoding,
            overlaps: all
                .iter()
                .filter(|other| {
                    other.name != own.name
                        && other.units.iter().any(|unit| own.units.contains(unit))
                })
                .map(|other| other.name)
                .collect(),
            is_reserved: own.reserved,
        })
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction> + use<> {
        let tables = self.tables;
        let names =
            move |registers: &[Reg]| registers.iter().map(|&reg| tables[reg].name).collect();
        tables.instructions.iter().map(move |own| Instruction {
            name: own.form.name,
            syntax: own.form.syntax_text(),
            operands: own
                .form
                .operands
                .iter()
                .map(|spec| Operand {
                    name: spec.name,
                    kind: tables[spec.ty].name,
                    is_read: spec.role.reads(),
                    is_written: spec.role.writes(),
                })
                .collect(),
            implicit_defs: names(own.form.defs),
            implicit_uses: names(own.form.uses),
            size: own.least_size.into(),
            may_load: own.may_load,
            may_store: own.may_store,
            has_side_effects: own.side_effects,
            transfers_control: own.kind != Kind::Plain,
            schedule_class: tables.schedule_classes[usize::from(own.schedule_class)].name,
        })
    }

    pub fn schedule_models(&self) -> impl Iterator<Item = ScheduleModel> + use<> {
        let tables = self.tables;
        tables.models.iter().enumerate().map(move |(index, own)| ScheduleModel {
            name: own.name,
            processors: tables
                .processors
                .iter()
                .filter(|processor| processor.model.index() == index)
                .map(|processor| processor.names[0])
                .collect(),
            issue_width: own.issue_width.into(),
            units: own.resources.iter().map(|unit| (unit.name, unit.count.into())).collect(),
            timings: own
                .timings
                .iter()
                .zip(tables.schedule_classes)
                .map(|(timing, class)| Timing {
                    schedule_class: class.name,
                    latency: timing.latency.into(),
                    units: timing
                        .resources
                        .iter()
                        .map(|&unit| own.resources[usize::from(unit)].name)
                        .collect(),
                    occupancy: timing.occupancy.into(),
                })
                .collect(),
        })
    }
}
