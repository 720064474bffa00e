//! Features, processors, schedule models and packets.

use tdc_tables::*;
use tdlang::Def;

use super::*;

impl<'a> Description<'a> {
    pub(super) fn read_features(&mut self) -> Stage<()> {
        for def in self.records.defs_of("Feature") {
            let feature = one(self.feature(def))?;
            self.features.push(feature);
        }
        Ok(())
    }

    fn feature(&self, def: Def<'a>) -> Checked<Feature> {
        let bit = |feature: Def| {
            1u64.checked_shl(self.index(feature).into())
                .ok_or_else(|| feature.error("there may be at most 64 features"))
        };
        let reserves = list(def, "Reserves", |register| Ok(Reg(self.index(register))))?;
        let alignment = alignment(def, "Alignment")?;
        Ok(Feature {
            name: keep_str(def.get("Name")?),
            bits: bit(def)? | self.feature_bits(def, "Implies")?,
            alignment,
            reserves,
            triple_parts: strings(def, "TripleParts")?,
            abi_names: strings(def, "AbiNames")?,
            excludes: list(def, "Excludes", bit)?.iter().fold(0, |all, bit| all | bit),
            is_of_abi: def.get("IsOfAbi")?,
            fills_delay_slots: def.get("FillsDelaySlots")?,
            is_request: def.get("IsRequest")? || !reserves.is_empty() || alignment > 1,
        })
    }

    pub(super) fn feature_bits(&self, def: Def, field: &str) -> Checked<u64> {
        let known =
            |feature| self.features.get(usize::from(self.index(feature))).map_or(0, |f| f.bits);
        Ok(def.get::<Vec<Def>>(field)?.into_iter().fold(0, |bits, feature| bits | known(feature)))
    }

    pub(super) fn requires(&self, def: Def) -> Checked<Requires> {
        let mut requires = Requires::default();
        for predicate in def.get::<Vec<Def>>("Predicates")? {
            if predicate.is_a("Feature") {
                requires.all |= 1 << self.index(predicate);
            } else {
                requires.none |= 1 << self.index(predicate.get("Absent")?);
            }
        }
        Ok(requires)
    }

    pub(super) fn processor(&self, def: Def<'a>) -> Checked<Processor> {
        let names = strings(def, "Names")?;
        if names.is_empty() {
            return Err(def.error("a processor needs a name"));
        }
        Ok(Processor {
            record: keep_str(def.name()),
            names,
            features: self.feature_bits(def, "Features")?,
            model: ModelId(self.index(def.get("Model")?)),
            alignment: alignment(def, "Alignment")?,
        })
    }

    pub(super) fn schedule_class(&self, def: Def<'a>) -> Checked<ScheduleClass> {
        let slots = list(def, "Slots", |slot| {
            1u16.checked_shl(self.index(slot).into())
                .ok_or_else(|| slot.error("there may be at most 16 slots"))
        })?;
        if slots.is_empty() && self.records.defs_of("Packets").next().is_some() {
            return Err(def.error("where there are packets, a schedule class needs slots"));
        }
        let mut apart_from = Vec::new();
        for rule in self.records.defs_of("Apart") {
            for (own, other) in [("These", "Those"), ("Those", "These")] {
                if rule.get::<Vec<Def>>(own)?.contains(&def) {
                    apart_from.extend(list(rule, other, |class| Ok(self.index(class)))?);
                }
            }
        }
        apart_from.sort_unstable();
        apart_from.dedup();
        Ok(ScheduleClass {
            name: keep_str(def.name()),
            origin: self.origin(def).leak(),
            slots: slots.iter().fold(0, |set, slot| set | slot),
            apart_from: keep(apart_from),
        })
    }

    pub(super) fn tuning(&self, target: Def<'a>) -> Checked<Tuning> {
        let def: Def = target.get("Tuned")?;
        let compact = match def.get::<Option<tdlang::Dag>>("CompactRegisters")? {
            Some(_) => self.register_set(def, def.get("CompactRegisters")?)?,
            None => Vec::new(),
        };
        let compact = compact.iter().map(|reg| self.registers[reg.index()].storage).collect();
        let (counter_bits, counter_end) = (def.get("CounterBits")?, def.get("CounterEnd")?);
        if counter_bits > 32 || !(-1..=0).contains(&counter_end) {
            return Err(def.error("`CounterBits` must be at most 32, and `CounterEnd` 0 or -1"));
        }
        Ok(Tuning {
            steps_addresses: def.get("StepsAddresses")?,
            chains_comparisons: def.get("ChainsComparisons")?,
            pairs_loads: def.get("PairsLoads")?,
            moves_memory_to_memory: def.get("MovesMemoryToMemory")?,
            repeats_operations: def.get("RepeatsOperations")?,
            near_offset: def.get("NearOffset")?,
            shared_base_places: def.get("SharedBasePlaces")?,
            cost_of_byte: self.cost_of_byte,
            scarce_registers: def.get("ScarceRegisters")?,
            has_long_products: def.get("HasLongProducts")?,
            loop_alignment: alignment(def, "LoopAlignment")?,
            counter_bits,
            counter_end,
            compact_registers: keep(compact),
        })
    }

    pub(super) fn packets(&self, def: Def<'a>) -> Checked<Packets> {
        Ok(Packets {
            slots: keep(self.records.defs_of("Slot").map(|slot| keep_str(slot.name())).collect()),
            max_bytes: def.get("MaxBytes")?,
            open: keep_str(def.get("Open")?),
            close: keep_str(def.get("Close")?),
            end_mask: def.get("EndMask")?,
            continued: def.get("Continued")?,
            marked: def.get("Marked")?,
            suffixes: keep(self.sound("PacketSuffix", |d, suffix| d.suffix(suffix, def))),
            fusions: keep(self.sound("Fusion", Description::fusion)),
            abbreviations: keep(self.abbreviations.clone()),
        })
    }

    fn suffix(&self, def: Def<'a>, packets: Def) -> Checked<Suffix> {
        let (words, spellings) = (def.get::<Vec<u8>>("Words")?, def.get::<Vec<&str>>("Spellings")?);
        let filler = InstructionId(self.index(def.get("Filler")?));
        let form = &self.instructions[filler.index()].form;
        let room = usize::from(packets.get::<u8>("MaxBytes")?) / form.bits.size().max(1);
        let is_within = |&word: &u8| usize::from(word) + 1 < room.min(9);
        let (marked, mask) = (packets.get::<u32>("Marked")?, packets.get::<u32>("EndMask")?);
        if words.is_empty() || !words.iter().all(is_within) {
            return Err(def.error("a suffix marks some of the first words that a packet can have"));
        } else if spellings.is_empty() || spellings.contains(&"") {
            return Err(def.error("a suffix needs a spelling"));
        } else if !form.operands.is_empty() || !(1..=4).contains(&form.bits.size()) {
            return Err(def.error("a filler has no operands, and is one word of up to 4 bytes"));
        } else if marked & !mask != 0
            || [packets.get("Continued")?, form.bits.fixed as u32 & mask].contains(&marked)
        {
            return Err(def.error("`Marked` must be a value of its own for the bits of `EndMask`"));
        }
        Ok(Suffix {
            id: InstructionId(self.index(def)),
            spellings: keep(spellings.into_iter().map(keep_str).collect()),
            marks: words.iter().fold(0, |all, word| all | 1 << word),
            filler,
        })
    }

    pub(super) fn hardware_loop(&self, def: Def<'a>) -> Checked<HardwareLoop> {
        Ok(HardwareLoop {
            origin: self.origin(def).leak(),
            starts: list(def, "Starts", |start| Ok(InstructionId(self.index(start))))?,
            end: InstructionId(self.index(def.get("End")?)),
        })
    }

    pub(super) fn model(&self, def: Def<'a>) -> Checked<Model> {
        let mut timings = vec![None; self.records.defs_of("SchedWrite").count()];
        let mut used: Vec<Def> = Vec::new();
        for entry in self.records.defs_of("WriteRes") {
            if entry.get::<Def>("SchedModel")? != def {
                continue;
            }
            let resources = list(entry, "Resources", |resource| {
                if !used.contains(&resource) {
                    used.push(resource);
                }
                Ok(used.iter().take_while(|&&other| other != resource).count() as u8)
            })?;
            let timing = Timing {
                latency: entry.get("Latency")?,
                resources,
                occupancy: entry.get("Occupancy")?,
            };
            if timings[usize::from(self.index(entry.get("Write")?))].replace(timing).is_some() {
                return Err(entry.error("this class has a timing in this model already"));
            }
        }
        let timings =
            timings.into_iter().zip(self.records.defs_of("SchedWrite")).map(|(timing, class)| {
                timing.ok_or_else(|| {
                    def.error(format!("the model has no `WriteRes` for `{}`", class.name()))
                })
            });
        let positive = |def: Def, field| match def.get(field)? {
            0 => Err(def.error(format!("`{field}` must be at least 1"))),
            count => Ok(count),
        };
        let resources = used
            .into_iter()
            .map(|r| Ok(Resource { name: keep_str(r.name()), count: positive(r, "Count")? }));
        Ok(Model {
            name: keep_str(def.name()),
            issue_width: positive(def, "IssueWidth")?,
            branch_cost: def.get("BranchCost")?,
            resources: keep(resources.collect::<Checked<_>>()?),
            timings: keep(timings.collect::<Checked<_>>()?),
        })
    }
}

pub(super) fn accepted(target: Def) -> Checked<Accepted> {
    Ok(Accepted {
        features: strings(target, "HarmlessFeatures")?,
        refused_features: strings(target, "RefusedFeatures")?,
        systems: strings(target, "Systems")?,
        code_models: strings(target, "CodeModels")?,
        clobbers: strings(target, "HarmlessClobbers")?,
        reversible: strings(target, "ReversibleMnemonics")?,
        thread_registers: strings(target, "ThreadRegisterNames")?,
    })
}
