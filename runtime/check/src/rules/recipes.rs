//! Each recipe does its job, and changes nothing else but flags and scratch registers.
//!
//! How a register lies in memory is the description's own affair. So a recipe that stores is run with
//! the one that would load again, and it must keep within its bytes.

use tdc_mc::code::{Arg, Code};
use tdc_sim::{Purpose, State, Store, Term};
use tdc_tables::*;

use super::case::{Built, Case, Skip, possible};
use super::choices::Choices;
use super::kinds::Kinds;
use super::operands::{Given, Operands, slot_types};

/// The jobs that put registers away, and for each the one that brings them back.
const PAIRS: [(Job, Job); 6] = [
    (Job::Spill, Job::Reload),
    (Job::Save, Job::Restore),
    (Job::SaveMultiple, Job::RestoreMultiple),
    (Job::Push, Job::Pop),
    (Job::Enter, Job::Leave),
    (Job::SignReturn, Job::CheckReturn),
];

/// The real instructions of the first recipe for a job that fits two registers and an offset.
pub fn recipe_code(
    tables: &'static Tables,
    features: u64,
    job: Job,
    registers: [Reg; 2],
    offset: i64,
) -> Option<Vec<Code>> {
    let (mut state, mut choices) = (State::new(tables, Purpose::Reasoning), Choices::new(false));
    let kinds = Kinds::default();
    let (mut case, mut operands) =
        (Case::new(&mut state, &mut choices, &kinds), Operands::default());
    operands.slots =
        vec![Given::Register(0), Given::Register(1), Given::Value(Arg::Number(offset))];
    operands.registers = registers.map(|reg| tables[reg].storage).to_vec();
    let suits = |own: &&Recipe| {
        own.job == job
            && own.only.is_none_or(|only| only == registers[0])
            && own.requires.holds(features)
    };
    let mut recipes = tables.recipes.iter().filter(suits);
    let codes = recipes.find_map(|recipe| case.if_it_fits(&recipe.emits, &operands))?;
    case.unfolded(codes, features)
}

impl Case<'_> {
    pub(super) fn recipe_rule(&mut self, index: usize) -> Built {
        let (tables, recipe) = (self.tables, &self.tables.recipes[index]);
        self.require(recipe.requires)?;
        let pair = PAIRS.into_iter().find(|pair| pair.0 == recipe.job || pair.1 == recipe.job);
        let mut indices = vec![index];
        if let Some((first, second)) = pair {
            let (wanted, place) = if recipe.job == first { (second, 1) } else { (first, 0) };
            let stand_in = if recipe.job == Job::Save { Job::Reload } else { Job::Spill };
            let has_stand_in = matches!(recipe.job, Job::Save | Job::Restore);
            let is_partner = |&other: &usize| {
                let own = &tables.recipes[other];
                (own.job == wanted || has_stand_in && own.job == stand_in)
                    && self.may_require(own.requires)
            };
            let partners: Vec<usize> = (0..tables.recipes.len()).filter(is_partner).collect();
            indices.insert(place, self.choose(&partners)?);
            self.require(tables.recipes[indices[place]].requires)?;
        }
        let job = pair.map_or(recipe.job, |pair| pair.0);
        let mut operands = self.job_operands(job, recipe)?;
        let special =
            [&self.special_registers(), tables.frame_with(self.features()).scratch].concat();
        let codes = self.draw_registers(&mut operands, &special, |case, operands| {
            let registers = &operands.registers;
            possible(
                matches!(job, Job::Copy | Job::AddOffset)
                    || registers.len() < 2
                    || !case.overlap(registers[0], registers[1]),
            )?;
            possible(job != Job::Copy || !case.overlap(registers[0], registers[1]))?;
            possible(
                job != Job::Spill
                    || !tables.frame_with(case.features()).scratch.contains(&registers[1])
                    || !case.reaches_far(recipe.job, operands),
            )?;
            indices
                .iter()
                .map(|&own| case.as_first_that_fits(own, job, operands))
                .collect::<Built<Vec<_>>>()
        })?;
        self.claim.code = codes.concat();
        let number = self.slot_numbers(&operands).pop().flatten();
        let offset = number.map(|number| self.state.terms.slice(number, 0, tables.pointer.bits()));
        // A frame has only whole units of memory.
        if pair.is_some() && tables.data_unit > 1 {
            let bases = operands.registers.last().filter(|_| offset.is_some()).into_iter();
            let mut addresses = Vec::from_iter(offset);
            for &base in bases.chain([&tables.frame.stack_pointer]) {
                addresses.push(self.address_in(base));
            }
            for address in addresses {
                let rest = self.terms().with(Op::And, address, i64::from(tables.data_unit) - 1);
                let is_whole = self.terms().with(Op::Eq, rest, 0);
                self.assume(is_whole);
            }
        }
        match (job, &operands.registers[..], offset) {
            (Job::Copy, &[to, from], _) => self.copy_job(&codes[0], to, from),
            (Job::AddOffset, &[to, from], Some(offset)) => {
                let start = self.address_in(from);
                let wanted = self.terms().binary(Op::Add, start, offset);
                // Only an epilogue does this, and it has yet to restore the return address.
                let frame = &tables.frame;
                let link = frame.return_address.filter(|_| to == frame.stack_pointer && from != to);
                self.run_job(&codes[0], &Vec::from_iter(link.into_iter().chain([to])))?;
                self.expect_register(to, wanted);
                self.expect_no_stores();
                Ok(())
            }
            (Job::Spill | Job::Save | Job::SaveMultiple, [.., base], Some(offset)) => {
                let start = self.address_in(*base);
                let start = self.terms().binary(Op::Add, start, offset);
                self.round_trip(job, &codes, operands.members(&operands.slots[0]), Some(start))
            }
            (Job::Push, ..) => {
                self.round_trip(job, &codes, operands.members(&operands.slots[0]), None)
            }
            (Job::Enter, _, Some(size)) => self.enter_job(&codes, size),
            _ => {
                self.run_job(&codes.concat(), &[])?;
                self.expect_no_stores();
                Ok(())
            }
        }
    }

    fn job_operands(&mut self, job: Job, recipe: &Recipe) -> Built<Operands> {
        let (tables, frame) = (self.tables, self.tables.frame_with(self.features()));
        let mut operands = Operands::default();
        let mut types = vec![Vec::new(); 3];
        slot_types(tables, &recipe.emits, &mut types);
        let bases = [&[frame.stack_pointer, frame.frame_pointer], frame.scratch].concat();
        for (&name, types) in job.parameters().iter().zip(&types) {
            let list = types.iter().find_map(|&ty| {
                if let OperandKind::RegisterList(list) = tables[ty].kind {
                    Some(list)
                } else {
                    None
                }
            });
            let given = match (name, list) {
                ("offset" | "size", _) => {
                    let any = self.terms().input(tables.pointer.bits().min(32));
                    let number = self.terms().unary(Op::SExt, 64, any);
                    self.show(format!("`${name}`"), any);
                    Given::Value(self.value_arg(number))
                }
                ("regs", Some(list)) => operands.list(list),
                // Only a spill may be too far away for the others.
                ("base", _) => operands
                    .register(bases[..if job == Job::Spill { bases.len() } else { 2 }].to_vec()),
                ("src", _) if job == Job::AddOffset => operands.register(bases[..2].to_vec()),
                (_, _) if let Some(only) = recipe.only.filter(|_| operands.slots.is_empty()) => {
                    operands.register(vec![only])
                }
                _ => {
                    let pool = self.choose(tables.registers.pools)?;
                    let stack = [frame.stack_pointer];
                    let is_address =
                        job == Job::AddOffset && pool.order.contains(&frame.frame_pointer);
                    let more = match job {
                        _ if is_address => &bases[..],
                        Job::Copy if frame.is_based => &stack[..],
                        _ => &[],
                    };
                    possible(
                        job != Job::AddOffset
                            || tables[pool.order[0]].bits() >= tables.pointer.bits(),
                    )?;
                    operands.register([pool.order, more].concat())
                }
            };
            operands.slots.push(given);
        }
        Ok(operands)
    }

    /// Whether some recipe takes any offset, so that no address is ever worked out for it.
    fn reaches_far(&mut self, job: Job, operands: &Operands) -> bool {
        let (tables, features) = (self.tables, self.features());
        let far = self.terms().number(64, 1 << (tables.pointer.bits().min(32) - 2));
        let mut distant = Operands::default();
        distant.registers = operands.registers.clone();
        distant.slots = [&operands.slots[..2], &[Given::Value(self.value_arg(far))]].concat();
        tables.recipes.iter().filter(|own| own.job == job && own.requires.holds(features)).any(
            |own| {
                let mut conditions = Vec::new();
                self.instantiate(&own.emits, &distant, &mut conditions).is_ok()
                    && conditions.iter().all(|&holds| self.state.terms.is(holds, true))
            },
        )
    }

    /// The code of a recipe, assuming that it fits and that none which is tried before it does.
    fn as_first_that_fits(
        &mut self,
        index: usize,
        first_job: Job,
        operands: &Operands,
    ) -> Built<Vec<Code>> {
        let (tables, own, features) = (self.tables, &self.tables.recipes[index], self.features());
        let is_for = |recipe: &Recipe| {
            recipe.only.is_none_or(|only| {
                operands.slots.first().is_some_and(|given| operands.members(given) == [only])
            })
        };
        possible(is_for(own))?;
        for (position, other) in tables.recipes.iter().enumerate() {
            let is_preferred = first_job == Job::Save
                && matches!(
                    (other.job, own.job),
                    (Job::Save, Job::Spill) | (Job::Restore, Job::Reload)
                );
            let mut conditions = Vec::new();
            if (other.job == own.job && position < index || is_preferred)
                && other.requires.holds(features)
                && is_for(other)
                && self.instantiate(&other.emits, operands, &mut conditions).is_ok()
            {
                let fits = self.terms().all(&conditions);
                let is_passed = self.terms().not(fits);
                self.assume(is_passed);
            }
        }
        let mut conditions = Vec::new();
        let codes = self.instantiate(&own.emits, operands, &mut conditions)?;
        conditions.into_iter().for_each(|holds| self.assume(holds));
        Ok(codes)
    }

    fn address_in(&mut self, reg: Reg) -> Term {
        let (whole, bits) = (self.state.read(reg), self.tables.pointer.bits());
        self.terms().resize(whole, bits, Op::ZExt)
    }

    /// Puts any value of the widest type that it can hold in a register, and gives the bits of that.
    fn fill(&mut self, reg: Reg, is_saved: bool) -> Built<Term> {
        let (tables, features) = (self.tables, self.features());
        let has_reg = |class: &&RegisterClass| {
            class.members.iter().any(|&member| tables[member].storage == reg)
        };
        let classes = || tables.registers.classes.iter().filter(has_reg);
        let widest = classes().max_by_key(|class| (class.requires.holds(features), class.bits));
        let mut value = self.state.read(reg);
        let Some(class) = widest else { return Ok(value) };
        self.claim.has_floats |= class.converts_floats;
        let widest_type = class.types.iter().max_by_key(|ty| ty.bits());
        if let Some(ty) =
            widest_type.filter(|ty| ty.is_float() && (!is_saved || !class.converts_floats))
        {
            let own = self.terms().input(ty.bits());
            self.show(format!("`{}`", tables[reg].name), own);
            value = self.as_held(own, ty, class, reg)?;
            self.state.write(reg, value);
        }
        Ok(self.terms().slice(value, 0, class.bits.min(128).into()))
    }

    /// Runs code that must go on to what follows, and may change `results`.
    fn run_job(&mut self, codes: &[Code], results: &[Reg]) -> Built {
        let (tables, before) = (self.tables, self.state.cells.clone());
        let (end, always, never) =
            (self.any_code_address(), self.terms().truth(true), self.terms().truth(false));
        let ending = self.run(codes, end, always)?;
        self.expect("whether it jumps", ending.jumps, never);
        self.expect("whether it traps", ending.traps, never);
        let all = (0..tables.registers.registers.len() as u16).map(Reg);
        let flags =
            all.filter(|&reg| self.mentions(codes, reg, Role::writes) > 0 && self.is_flags(reg));
        let ignored: Vec<Reg> =
            flags.chain([results, tables.frame_with(self.features()).scratch].concat()).collect();
        self.expect_registers(always, &before, &ignored);
        Ok(())
    }

    pub(super) fn expect_register(&mut self, reg: Reg, wanted: Term) {
        let (whole, bits) = (self.state.read(reg), self.bits(wanted));
        let got = self.terms().resize(whole, bits, Op::ZExt);
        self.expect(format!("`{}`", self.tables[reg].name), got, wanted);
    }

    fn expect_no_stores(&mut self) {
        let always = self.terms().truth(true);
        self.expect_memory(always, &[]);
    }

    /// Every store so far lies within `size` bytes from `start`.
    fn expect_within(&mut self, start: Term, size: u32) {
        for Store { when, address, value } in self.state.stores.clone() {
            let (bytes, terms) = (self.bits(value) / 8, self.terms());
            let offset = terms.binary(Op::Sub, address, start);
            let is_within =
                terms.with(Op::Ult, offset, (i64::from(size) - i64::from(bytes) + 1).max(0));
            let always = terms.truth(true);
            self.expect_when(
                format!("whether it stores within its {size} bytes"),
                when,
                is_within,
                [always; 2],
            );
        }
    }

    fn copy_job(&mut self, codes: &[Code], to: Reg, from: Reg) -> Built {
        let tables = self.tables;
        let converts = |reg| {
            tables
                .registers
                .classes
                .iter()
                .any(|class| class.converts_floats && class.members.contains(&reg))
        };
        possible(converts(to) == converts(from))?;
        let (old, value) = (self.fill(to, false)?, self.fill(from, false)?);
        let bits = self.bits(old).min(self.bits(value));
        let wanted = self.terms().slice(value, 0, bits);
        self.run_job(codes, &[to])?;
        self.expect_register(to, wanted);
        self.expect_no_stores();
        Ok(())
    }

    /// Stores `registers` at `start`, or else below the stack pointer, spoils them, and loads them.
    fn round_trip(
        &mut self,
        job: Job,
        codes: &[Vec<Code>],
        registers: &[Reg],
        start: Option<Term>,
    ) -> Built {
        let (tables, stack) = (self.tables, self.tables.frame.stack_pointer);
        possible(job != Job::SaveMultiple || registers.len() > 1)?;
        let (mut values, mut size) = (Vec::new(), 0);
        for &reg in registers {
            let pool = tables.registers.pools.iter().find(|pool| pool.order.contains(&reg));
            size += pool
                .filter(|_| job == Job::Spill)
                .map_or(tables.save_size(reg), |pool| pool.spill_size);
            values.push(self.fill(reg, job != Job::Spill)?);
        }
        let (top, before) = (self.address_in(stack), self.state.cells.clone());
        let lowered = self.terms().with(Op::Sub, top, size.into());
        let moved = if start.is_none() { &[stack][..] } else { &[] };
        self.run_job(&codes[0], moved)?;
        let lowest = self.terms().with(Op::Add, lowered, tables.frame.stack_pointer_bias.into());
        self.expect_within(start.unwrap_or(lowest), size);
        self.expect_register(stack, if start.is_none() { lowered } else { top });
        // The base may be a scratch register, which is set again for each access.
        for span in
            tables.frame_with(self.features()).scratch.iter().flat_map(|&reg| tables[reg].spans)
        {
            self.state.cells[usize::from(span.cell)] = before[usize::from(span.cell)];
        }
        registers.iter().for_each(|&reg| self.spoil(reg));
        let stores = self.state.stores.clone();
        self.run_job(&codes[1], &[registers, moved].concat())?;
        for (&reg, &value) in registers.iter().zip(&values) {
            self.expect_register(reg, value);
        }
        self.expect_register(stack, top);
        let always = self.terms().truth(true);
        self.expect_memory(always, &stores);
        Ok(())
    }

    pub(super) fn spoil(&mut self, reg: Reg) {
        let bits = self.tables[reg].bits().min(128);
        let any = self.terms().input(bits);
        self.state.write(reg, any);
    }

    fn enter_job(&mut self, codes: &[Vec<Code>], size: Term) -> Built {
        let (tables, frame) = (self.tables, self.tables.frame_with(self.features()));
        let (stack, base) = (frame.stack_pointer, frame.frame_pointer);
        let saved = tables.conventions.first().ok_or(Skip::Impossible)?.callee_saved;
        let record: Vec<Reg> = saved.iter().copied().skip_while(|&reg| reg != base).collect();
        let bytes: u32 = record.iter().map(|&reg| tables.save_size(reg)).sum();
        let (top, is_growing) = (self.address_in(stack), self.terms().with(Op::Ge, size, 0));
        self.assume(is_growing);
        let values: Vec<Term> = record.iter().map(|&reg| self.state.read(reg)).collect();
        let start = self.terms().with(Op::Sub, top, bytes.into());
        let bottom = self.terms().binary(Op::Sub, start, size);
        self.run_job(&codes[0], &[stack, base])?;
        self.expect_register(base, start);
        self.expect_register(stack, bottom);
        self.expect_within(start, bytes);
        record.iter().chain([&stack]).filter(|&&reg| reg != base).for_each(|&reg| self.spoil(reg));
        self.run_job(&codes[1], &[&record[..], &[stack]].concat())?;
        for (&reg, &value) in record.iter().zip(&values) {
            self.expect_register(reg, value);
        }
        self.expect_register(stack, top);
        Ok(())
    }
}
