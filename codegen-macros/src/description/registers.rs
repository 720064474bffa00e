//! Registers with their units, classes, and the pools that the allocator chooses from.

use tdc_tables::*;
use tdlang::{Dag, Def, ValueRef};

use super::*;

impl<'a> Description<'a> {
    /// Its registers and classes are left empty, since they are not complete before the semantics.
    pub(super) fn read_registers(&mut self) -> Stage<RegisterInfo> {
        let mut units = 0;
        for def in self.records.defs_of("Register") {
            let register = one(self.register(def, &mut units))?;
            self.registers.push(register);
        }
        let mut is_reserved = vec![false; units.into()];
        let mut widest = FxHashMap::default();
        for (register, def) in self.registers.iter().zip(self.records.defs_of("Register")) {
            for &unit in register.units {
                is_reserved[usize::from(unit)] |= register.reserved;
            }
            // A register is defined after its sub-registers, so the last view is the widest.
            // One that stands for some bits of another is no wider.
            if one(def.get::<Option<Dag>>("ReadsAs"))?.is_none() {
                widest.insert(register.units, register.storage);
            }
            widest.entry(register.units).or_insert(register.storage);
        }
        for register in &mut self.registers {
            register.reserved = register.units.iter().any(|&unit| is_reserved[usize::from(unit)]);
            register.storage = widest[register.units];
        }
        let storage: Vec<Reg> = self.registers.iter().map(|register| register.storage).collect();
        for register in &mut self.registers {
            register.parts =
                keep(register.parts.iter().map(|part| storage[part.index()]).collect());
        }
        // A wider view of one register has the parts that that has.
        for index in 0..self.registers.len() {
            let own = self.registers[index];
            let has_other_parts = |view: &&Register| {
                view.storage == own.storage && view.parts.iter().any(|&part| part != own.storage)
            };
            if own.parts == [own.storage]
                && let Some(view) = self.registers.iter().find(has_other_parts)
            {
                self.registers[index].parts = view.parts;
            }
        }
        self.classes = self.each("RegisterClass", Description::class)?;
        let pools = one(self.pools())?;
        let homes = (0..).zip(&self.classes).filter(|(_, class)| class.pool.is_some());
        Ok(RegisterInfo {
            registers: &[],
            units,
            homes: keep(homes.map(|(index, _)| ClassId(index)).collect()),
            classes: &[],
            pools: keep(pools),
        })
    }

    fn register(&self, def: Def, next_unit: &mut u16) -> Checked<Register> {
        let mut units = Vec::new();
        for part in def.get::<Vec<Def>>("SubRegs")? {
            let part = self.registers.get(usize::from(self.index(part)));
            units.extend(
                part.ok_or_else(|| def.error("a register cannot be part of itself"))?.units,
            );
        }
        if units.is_empty() || def.get("SeparateRest")? {
            units.push(*next_unit);
            *next_unit += 1;
        }
        units.sort_unstable();
        units.dedup();
        let constant: Option<i64> = def.get("Constant")?;
        Ok(Register {
            name: keep_str(def.get("AsmName")?),
            origin: self.origin(def).leak(),
            parts: list(def, "SubRegs", |part| Ok(Reg(self.index(part))))?,
            encoding: def.get("HWEncoding")?,
            dwarf_number: def.get("DwarfNumber")?,
            other_names: strings(def, "AltNames")?,
            units: keep(units),
            storage: Reg(self.index(def)),
            reserved: def.get("Reserved")? || constant.is_some(),
            requires: self.requires(def)?,
            constant,
            spans: &[],
            whole: Reg(self.index(def)),
            reads_as: None,
            writes_to: None,
            address: def.get::<Option<i64>>("Address")?.map(|address| address as u64),
        })
    }

    /// The register that stands for `def` in machine code.
    pub(super) fn storage(&self, def: Def) -> Reg {
        self.registers[usize::from(self.index(def))].storage
    }

    pub(super) fn storage_list(&self, def: Def, field: &str) -> Checked<&'static [Reg]> {
        list(def, field, |register| Ok(self.storage(register)))
    }

    pub(super) fn class_id(&self, def: Def) -> ClassId {
        ClassId(
            self.records.defs_of("RegisterClass").take_while(|&class| class != def).count() as u16
        )
    }

    fn class(&self, def: Def<'a>) -> Checked<RegisterClass> {
        let members = self.register_set(def, def.get("MemberList")?)?;
        let types = type_set(def, "RegTypes")?;
        if members.is_empty() || types == TypeSet::NONE && def.get::<u32>("SaveSize")? == 0 {
            return Err(def.error("a register class needs members, and a type or a `SaveSize`"));
        }
        if types.has_vectors() && self.big_endian {
            return Err(def.error("only the registers of a little-endian CPU can hold vectors"));
        }
        let format: Option<u16> = def.get("FloatFormat")?;
        if format.is_some_and(|bits| ![32, 64, 80, 128].contains(&bits)) {
            return Err(def.error("`FloatFormat` must be 32, 64, 80 or 128"));
        }
        let saved = def.get::<u32>("SaveSize")?.saturating_mul(8);
        let widest = types.iter().map(Ty::bits).max().unwrap_or(saved);
        Ok(RegisterClass {
            name: keep_str(def.name()),
            types,
            bits: format.unwrap_or(widest.min(u16::MAX.into()) as u16),
            converts_floats: format.is_some(),
            fill: match def.get::<Def>("UpperBits")?.name() {
                "fill_kept" => Fill::Kept,
                "fill_zeros" => Fill::Zeros,
                "fill_ones" => Fill::Ones,
                "fill_sign" => Fill::Sign,
                _ => Fill::Unknown,
            },
            members: keep(members),
            pool: None,
            alters_floats: def.get("AltersFloats")?,
            status: def.get::<Option<Def>>("Status")?.map(|register| self.storage(register)),
            alignment: alignment(def, "Alignment")?,
            requires: self.requires(def)?,
        })
    }

    pub(super) fn register_set(&self, owner: Def, set: ValueRef) -> Checked<Vec<Reg>> {
        let malformed = || owner.error(format!("`{set}` is not a set of registers"));
        match set.to::<Def>() {
            Some(def) if def.is_a("Register") => return Ok(vec![Reg(self.index(def))]),
            Some(def) if def.is_a("RegisterClass") && def != owner => {
                return self.register_set(def, def.get("MemberList")?);
            }
            _ => {}
        }
        let dag: Dag = set.to().ok_or_else(malformed)?;
        let arguments: Vec<ValueRef> = dag.arguments().map(|(value, _)| value).collect();
        let mut members = Vec::new();
        match (dag.operator().to::<Def>().map(Def::name), &arguments[..]) {
            (Some("sequence"), [format, first, last]) => {
                let format: &str = format.to().ok_or_else(malformed)?;
                let (first, last) = first.to::<u16>().zip(last.to()).ok_or_else(malformed)?;
                let mut numbers: Vec<u16> = (first.min(last)..=first.max(last)).collect();
                if first > last {
                    numbers.reverse();
                }
                for number in numbers {
                    let name = format.replace("%u", &number.to_string());
                    let def = self.records.def(&name).filter(|def| def.is_a("Register"));
                    let def =
                        def.ok_or_else(|| owner.error(format!("there is no register `{name}`")))?;
                    members.push(Reg(self.index(def)));
                }
            }
            (Some(operator @ ("add" | "sub")), _) => {
                for (index, &argument) in arguments.iter().enumerate() {
                    let mut operand = self.register_set(owner, argument)?;
                    if operator == "sub" && index > 0 {
                        members.retain(|member| !operand.contains(member));
                    } else {
                        operand.retain(|register| !members.contains(register));
                        members.extend(operand);
                    }
                }
            }
            _ => return Err(malformed()),
        }
        Ok(members)
    }

    /// Gives classes with the same allocatable storage one pool.
    fn pools(&mut self) -> Checked<Vec<Pool>> {
        let within = |a: &[Reg], b: &[Reg]| a.iter().all(|register| b.contains(register));
        let mut pools: Vec<Pool> = Vec::new();
        let mut sizes = vec![(0, 0); self.registers.len()];
        let is_only_named = self.records.defs_of("Register").map(|def| def.get("IsOnlyNamed"));
        let is_only_named = is_only_named.collect::<Result<Vec<bool>, _>>()?;
        for (class, def) in self.classes.iter_mut().zip(self.records.defs_of("RegisterClass")) {
            let members = class.members.iter().filter(|member| !is_only_named[member.index()]);
            let members = members.map(|member| &self.registers[member.index()]);
            let order: Vec<Reg> =
                members.filter(|member| !member.reserved).map(|member| member.storage).collect();
            let widest = class.types.iter().map(Ty::bytes).max().unwrap_or(def.get("SaveSize")?);
            for register in &order {
                let (spill, save) = &mut sizes[register.index()];
                (*spill, *save) = (widest.max(*spill), widest.max(*save).max(def.get("SaveSize")?));
            }
            if order.is_empty() {
                continue;
            }
            let index = pools
                .iter()
                .take_while(|pool| !(within(pool.order, &order) && within(&order, pool.order)))
                .count();
            if index == pools.len() {
                pools.push(Pool {
                    name: class.name,
                    order: keep(order),
                    spill_size: 0,
                    save_size: 0,
                    meets: &[],
                });
            }
            class.pool = Some(PoolId(index as u16));
        }
        let orders: Vec<&[Reg]> = pools.iter().map(|pool| pool.order).collect();
        for pool in &mut pools {
            (pool.spill_size, pool.save_size) =
                pool.order.iter().map(|r| sizes[r.index()]).max().unwrap_or_default();
            let meet = |other: &&[Reg]| {
                let common = (0..)
                    .zip(&orders)
                    .filter(|(_, order)| within(order, pool.order) && within(order, other));
                common.max_by_key(|(_, order)| order.len()).map(|(index, _)| PoolId(index))
            };
            pool.meets = keep(orders.iter().map(meet).collect());
        }
        Ok(pools)
    }
}
