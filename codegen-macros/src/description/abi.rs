//! Calling conventions and the frame.

use tdc_tables::*;
use tdlang::Def;

use super::emits::{Emitter, Mode, Names};
use super::tree::Tree;
use super::*;

impl<'a> Description<'a> {
    pub(super) fn convention(&self, def: Def<'a>) -> Checked<Convention> {
        let mut areas: Vec<Def> = Vec::new();
        let va_list = list(def, "VaList", |field| {
            let mut area = || {
                let area = field.get("Area")?;
                if !areas.contains(&area) {
                    areas.push(area);
                }
                Ok(areas.iter().take_while(|&&other| other != area).count() as u8)
            };
            let value = match field.get("Value")? {
                "stack" => VaValue::NextStackArgument,
                "start" => VaValue::AreaStart(area()?),
                "end" => VaValue::AreaEnd(area()?),
                "offset" => VaValue::AreaOffset(area()?),
                "block" => VaValue::Block,
                "block offset" => VaValue::BlockOffset(area()?),
                other => {
                    return Err(field.error(format!("a field of `va_list` cannot hold `{other}`")));
                }
            };
            Ok(VaField { offset: field.get("Offset")?, ty: value_type(field.get("Type")?)?, value })
        })?;
        let save_areas = areas.into_iter().map(|area| {
            Ok(SaveArea {
                registers: self.passing(area)?,
                ty: value_type(area.get("Type")?)?,
                adjoins: self.reaches_the_stack(area, "Adjoins")?,
            })
        });
        let saved = self.register_set(def, def.get("CalleeSaved")?)?;
        let code = |field| {
            let emit = |_| {
                Emitter::new(self, Names::fixed(def, &[]), Mode::Allocated)?
                    .emit(&Tree::field(def, field)?, None)
            };
            def.get::<Option<tdlang::Dag>>(field)?.map(emit).transpose()
        };
        Ok(Convention {
            name: keep_str(def.name()),
            keywords: strings(def, "Keywords")?,
            requires: self.requires(def)?,
            arguments: list(def, "Arguments", |action| self.rule(action))?,
            results: list(def, "Results", |action| self.rule(action))?,
            callee_saved: keep(
                saved.into_iter().map(|reg| self.registers[reg.index()].storage).collect(),
            ),
            returns_struct_address: def.get("ReturnsStructAddress")?,
            struct_results: type_set(def, "StructResults")?,
            entry_alignment: def
                .get::<Option<u32>>("EntryAlignment")?
                .map(|_| alignment(def, "EntryAlignment"))
                .transpose()?,
            packs_results: def.get("PacksResults")?,
            trusts_extension: def.get("TrustsExtension")?,
            entry: code("Entry")?,
            entry_bytes: def.get::<u16>("EntryBytes")?.into(),
            returns: code("Return")?,
            window: self.window(def)?,
            origin: self.origin(def).leak(),
            save_areas: keep(save_areas.collect::<Checked<_>>()?),
            va_list,
            count: match def.get::<Option<Def>>("Count")? {
                Some(own) => Some((self.storage(own.get("Holder")?), self.passing(own)?)),
                None => None,
            },
        })
    }

    fn window(&self, def: Def<'a>) -> Checked<&'static [(Reg, Reg)]> {
        let (outer, inner) = (self.storage_list(def, "Outer")?, self.storage_list(def, "Inner")?);
        let window = Vec::from_iter(outer.iter().copied().zip(inner.iter().copied()));
        let is_reserved = |reg: Reg| self.registers[reg.index()].reserved;
        let has_pads = |frame: Def| {
            frame.get::<Vec<Def>>("ExceptionRegisters").is_ok_and(|own| !own.is_empty())
        };
        let why = if outer.len() != inner.len() {
            "`Outer` and `Inner` must have as many registers"
        } else if window.is_empty() {
            return Ok(&[]);
        } else if def.get::<Option<tdlang::Dag>>("Return")?.is_none() {
            "a window needs a `Return` that moves it back"
        } else if window.iter().any(|pair| is_reserved(pair.0) != is_reserved(pair.1)) {
            "a register of `Inner` must be `Reserved` if its partner in `Outer` is, and only then"
        } else if self.records.defs_of("Frame").any(has_pads) {
            "exceptions cannot pass through a window, so the frame has no `ExceptionRegisters`"
        } else {
            return Ok(keep(window));
        };
        Err(def.error(why))
    }

    /// The `Registers` of `def`, in which values are passed.
    fn passing(&self, def: Def) -> Checked<&'static [Reg]> {
        let registers = self.storage_list(def, "Registers")?;
        match registers
            .iter()
            .map(|reg| &self.registers[reg.index()])
            .find(|register| register.reserved)
        {
            Some(register) => {
                Err(def.error(format!("`{}` is reserved, so it cannot pass values", register.name)))
            }
            None => Ok(registers),
        }
    }

    /// A flag that puts registers just below the arguments on the stack.
    fn reaches_the_stack(&self, def: Def, field: &str) -> Checked<bool> {
        let lacks = |frame: Def, field| matches!(frame.get::<Option<Def>>(field), Ok(None));
        let pushes = |frame: Def| {
            let stack = |field| frame.get::<Def>(field).ok();
            lacks(frame, "ReturnAddress")
                && (lacks(frame, "ReturnStack") || stack("ReturnStack") == stack("StackPointer"))
        };
        match def.get(field)? {
            true if self.records.defs_of("Frame").any(pushes) => Err(def.error(format!(
                "`{field}` needs the place where a call pushes the return address"
            ))),
            flag => Ok(flag),
        }
    }

    fn rule(&self, def: Def<'a>) -> Checked<Rule> {
        let action = || self.rule(def.get("Action")?).map(keep_one);
        Ok(if def.is_a("CCIf") {
            let condition = match def.get("Condition")? {
                "type" => Condition::Type(type_set(def, "Types")?),
                "pointer" => Condition::Pointer,
                "vector" => Condition::Vector(def.get("MinSize")?),
                "float vector" => Condition::FloatVector,
                "half" => Condition::Half,
                "byval" => Condition::ByValue,
                "sret" => Condition::StructResult,
                "inreg" => Condition::InRegister,
                "signext" => Condition::SignExtended,
                "variadic" => Condition::Variadic,
                "unnamed" => Condition::Unnamed,
                other => return Err(def.error(format!("there is no condition `{other}`"))),
            };
            Rule::If(condition, action()?)
        } else if def.is_a("CCPromoteToType") {
            Rule::Promote(value_type(def.get("Type")?)?)
        } else if def.is_a("CCAsInteger") {
            Rule::AsInteger
        } else if def.is_a("CCAsBytes") {
            Rule::AsBytes
        } else if def.is_a("CCSplitVectors") {
            Rule::SplitVectors
        } else if def.is_a("CCAsFloat") {
            Rule::AsFloat
        } else if def.is_a("CCRoundToType") {
            Rule::Round
        } else if def.is_a("CCAssignToReg") {
            Rule::Registers(RegisterRule {
                registers: self.passing(def)?,
                aligned: def.get("Aligned")?,
                backfills: def.get("Backfills")?,
                leaves_rest: def.get("LeavesRest")?,
                splits: self.reaches_the_stack(def, "Splits")?,
                descends: def.get("Descends")?,
                keeps_place: def.get("KeepsPlace")?,
                counts: keep(def.get("Counts")?),
            })
        } else if def.is_a("CCRefuse") {
            Rule::Refuse(keep_str(def.get("Why")?))
        } else if def.is_a("CCUseUp") {
            Rule::UseUp(self.storage_list(def, "Registers")?)
        } else if def.is_a("CCAlsoInReg") {
            Rule::Also(self.storage(def.get("Also")?), action()?)
        } else {
            Rule::Stack {
                slot: alignment(def, "Slot")?,
                max_alignment: alignment(def, "MaxAlignment")?,
                min_size: def.get("MinSize")?,
            }
        })
    }

    /// The usual frame, and those with predicates.
    pub(super) fn frames(&self) -> Stage<(Frame, &'static [(Requires, Frame)])> {
        let is_usual =
            |def: &Def| def.get::<Vec<Def>>("Predicates").is_ok_and(|own| own.is_empty());
        let (usual, others): (Vec<_>, Vec<_>) = self.records.defs_of("Frame").partition(is_usual);
        let frame = one(self.frame(only(usual.into_iter(), "Frame")?))?;
        let shared =
            |own: &Frame| (own.stack_pointer, own.return_address, own.return_stack, own.alignment);
        let read = |def: Def<'a>| match self.frame(def)? {
            own if shared(&own) == shared(&frame) => Ok((self.requires(def)?, own)),
            _ => Err(def
                .error("all frames must have one `StackPointer`, `ReturnAddress` and `Alignment`")),
        };
        Ok((frame, keep(one(others.into_iter().map(read).collect())?)))
    }

    fn frame(&self, def: Def<'a>) -> Checked<Frame> {
        let home_area: u32 = def.get("HomeArea")?;
        if !home_area.is_multiple_of(alignment(def, "Alignment")?) || home_area > 1 << 16 {
            return Err(def.error("`HomeArea` must be a multiple of `Alignment`, up to 65536"));
        }
        let stack_pointer = self.storage(def.get("StackPointer")?);
        if !self.registers[stack_pointer.index()].reserved {
            return Err(def.error("the stack pointer must be `Reserved`"));
        }
        let exception = self.storage_list(def, "ExceptionRegisters")?;
        if !matches!(exception, [] | [_, _]) {
            return Err(def.error("`ExceptionRegisters` must have two registers, or none"));
        }
        let register =
            |field| def.get::<Option<Def>>(field).map(|own| own.map(|own| self.storage(own)));
        let (return_address, return_stack) = (register("ReturnAddress")?, register("ReturnStack")?);
        if return_address.is_some() && return_stack.is_some() {
            return Err(def.error("a frame cannot have both a `ReturnAddress` and a `ReturnStack`"));
        }
        Ok(Frame {
            stack_pointer,
            frame_pointer: self.storage(def.get("FramePointer")?),
            return_address,
            return_stack,
            frame_pointer_bias: def.get("FramePointerBias")?,
            stack_pointer_bias: def.get::<u8>("StackPointerBias")?.into(),
            is_based: def.get("IsBased")?,
            records_in_callers: def.get("RecordsInCallers")?,
            allocates_at_once: def.get("AllocatesAtOnce")?,
            fillers: self.storage_list(def, "Fillers")?,
            returns_by_popping: def.get("ReturnsByPopping")?,
            alignment: alignment(def, "Alignment")?,
            reach: def.get("Reach")?,
            reaches_down: def.get("ReachesDown")?,
            home_area,
            red_zone: def.get::<u16>("RedZone")?.into(),
            scratch: self.storage_list(def, "Scratch")?,
            exception,
            call_temporaries: match def.get::<Option<Vec<Def>>>("CallTemporaries")? {
                Some(_) => Some(self.storage_list(def, "CallTemporaries")?),
                None => None,
            },
        })
    }
}
