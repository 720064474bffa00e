//! Rules that put some instructions in the place of others, and opposites.

use tdc_mc::code::{Arg, Code};
use tdc_sim::{Packet, Term};
use tdc_tables::*;

use super::case::{Built, Case, Skip, possible};
use super::numbers::{Place, Symbol};
use super::operands::{Given, Operands, fixed_registers, slot_types};

impl Case<'_> {
    pub(super) fn peephole_rule(&mut self, rule: &Peephole) -> Built {
        let (tables, matches) = (self.tables, Emit::Sequence(rule.matches));
        self.require(rule.requires)?;
        self.assume_invariants()?;
        let (mut types, mut special) =
            (vec![Vec::new(); rule.slots.into()], self.special_registers());
        for emits in [&matches, &rule.emits] {
            slot_types(tables, emits, &mut types);
            fixed_registers(tables, emits, &mut special);
        }
        let mut operands = self.operands_for(&types, rule.occasion == Occasion::Unfolding)?;
        for guard in rule.guards {
            self.solve(guard, &operands, &types);
        }
        let (old, new, mut ignored) =
            self.draw_registers(&mut operands, &special, |case, operands| {
                let mut conditions = Vec::new();
                let old = case.instantiate(&matches, operands, &mut conditions)?;
                // The allocator does not know what is `Valid`, and only a `Shorter` rule mends that.
                if matches!(rule.occasion, Occasion::Joining | Occasion::Shortening) {
                    conditions.retain(|&holds| !case.terms().is(holds, false));
                }
                let new = case.instantiate(&rule.emits, operands, &mut conditions)?;
                let numbers = case.slot_numbers(operands);
                for guard in rule.guards {
                    conditions.push(
                        case.holds(guard, &|slot| numbers[usize::from(slot)])
                            .ok_or(Skip::Impossible)?,
                    );
                }
                conditions.into_iter().for_each(|holds| case.assume(holds));
                let dead = case.dead_registers(rule, operands, &old, &new)?;
                Ok((old, new, dead))
            })?;

        ignored.extend(rule.spoils);
        // No flag is live from one block or function to another, nor the return address after it.
        let last = old.last().map_or(Kind::Plain, |code| tables[code.id].kind);
        if rule.spoils_flags || last != Kind::Plain {
            let all = (0..tables.registers.registers.len() as u16).map(Reg);
            ignored.extend(all.filter(|&reg| {
                self.mentions(&old, reg, Role::writes) + self.mentions(&new, reg, Role::writes) > 0
                    && self.is_flags(reg)
            }));
        }
        ignored.extend(tables.frame.return_address.filter(|_| last == Kind::Return));
        let mut when = self.terms().truth(true);
        if rule.occasion == Occasion::Predicating {
            let condition =
                self.operand(&operands.slots[0], types[0][0], &operands, &mut Vec::new())?;
            when = self.condition_value(&condition)?;
        }
        let end = self.any_code_address();
        let accesses = self.expect_same_code(old, when, new, &ignored, end)?;
        if rule.keeps_accesses { self.expect_accesses(&accesses) } else { Ok(()) }
    }

    /// If a guard says that one number equals some arithmetic on others, makes it so. Few random
    /// values would meet it, and a solver could not see how far apart two addresses are.
    fn solve(&mut self, guard: &Expr, operands: &Operands, types: &[Vec<OperandId>]) -> Option<()> {
        let &Expr::Apply(Op::Eq, &[Expr::Slot(slot), other]) = guard else { return None };
        let index_of = |slot: u8| match operands.slots[usize::from(slot)] {
            Given::Value(Arg::Value(index)) => Some(index as usize),
            _ => None,
        };
        let (index, ty) = (index_of(slot)?, *types[usize::from(slot)].first()?);
        let is_plain = matches!(self.tables[ty].kind, OperandKind::Immediate(_));
        (is_plain && !other.mentions(slot)).then_some(())?;
        let values = self.claim.values.clone();
        let numbers = |slot| index_of(slot).map(|index| values[index]);
        let mut named = (0..operands.slots.len() as u8).filter(|&own| other.mentions(own));
        named.all(|own| numbers(own).is_some_and(|term| self.bits(term) == 64)).then_some(())?;
        let (value, _) = self.arithmetic(&other, &numbers)?;
        let fits = self.fits(value, ty);
        self.assume(fits);
        self.claim.values[index] = value;
        Some(())
    }

    /// The registers that rules for allocated code are likely to treat otherwise than the rest.
    pub(super) fn special_registers(&self) -> Vec<Reg> {
        let constants = self.tables.registers.registers.iter().filter(|own| own.constant.is_some());
        constants.map(|own| own.storage).chain([self.tables.frame.stack_pointer]).collect()
    }

    /// One operand for each list of types.
    fn operands_for(&mut self, types: &[Vec<OperandId>], relocates: bool) -> Built<Operands> {
        let mut operands = Operands::default();
        operands.relocates = relocates;
        for (index, own) in types.iter().enumerate() {
            self.choices.group = 1 + index;
            let given = match own[..] {
                // Only its parts are named.
                [] => operands.register(
                    self.tables
                        .registers
                        .pools
                        .iter()
                        .flat_map(|pool| pool.order)
                        .copied()
                        .collect(),
                ),
                _ => self.any_operand(&mut operands, own)?,
            };
            operands.slots.push(given);
        }
        Ok(operands)
    }

    /// The registers that the compiler makes sure are dead before it applies the rule.
    fn dead_registers(
        &self,
        rule: &Peephole,
        operands: &Operands,
        old: &[Code],
        new: &[Code],
    ) -> Built<Vec<Reg>> {
        let mut dead = Vec::new();
        if let (true, Some(&Given::Register(index))) = (rule.takes_spare, operands.slots.first()) {
            let spare = operands.registers[index];
            possible(!self.tables[spare].reserved && self.mentions(old, spare, |_| true) == 0)?;
            dead.push(spare);
        }
        if let (true, Some(&Arg::Register(dropped))) = (rule.drops_result, old[0].args.first()) {
            possible(
                self.mentions(new, dropped, Role::reads)
                    <= self.mentions(&old[..1], dropped, Role::reads),
            )?;
            possible(
                self.mentions(&old[1..], dropped, Role::reads) <= rule.reads_of_dropped.into(),
            )?;
            if self.mentions(new, dropped, Role::writes) == 0 {
                possible(!self.tables[dropped].reserved)?;
                dead.push(dropped);
            }
        }
        Ok(dead)
    }

    /// How often `codes` have some of `reg` in a role that `counts`.
    pub(super) fn mentions(&self, codes: &[Code], reg: Reg, counts: fn(Role) -> bool) -> usize {
        let mut total = 0;
        for code in codes {
            let own = &self.tables[code.id];
            let of_lists = if own.may_load { Role::Def } else { Role::Use };
            self.visit_registers(&own.form, &code.args, of_lists, &mut |other, role| {
                total += usize::from(counts(role) && self.overlap(reg, other));
            });
        }
        total
    }

    fn visit_registers(
        &self,
        form: &Form,
        args: &[Arg],
        of_lists: Role,
        visit: &mut impl FnMut(Reg, Role),
    ) {
        form.defs.iter().for_each(|&reg| visit(reg, Role::Def));
        form.uses.iter().for_each(|&reg| visit(reg, Role::Use));
        for (spec, arg) in form.operands.iter().zip(args) {
            match (arg, self.tables[spec.ty].kind) {
                (&Arg::Register(reg), _) => visit(reg, spec.role),
                (&Arg::Registers(set), OperandKind::RegisterList(list)) => {
                    list.members(self.tables, set).for_each(|reg| visit(reg, of_lists));
                }
                (Arg::Alternative(id, inner), _) => {
                    self.visit_registers(&self.tables[*id].form, inner, of_lists, visit)
                }
                _ => {}
            }
        }
    }

    /// `new` does what `old` does if that runs only `when` a condition holds. Gives the accesses of `old`.
    fn expect_same_code(
        &mut self,
        old: Vec<Code>,
        when: Term,
        new: Vec<Code>,
        ignored: &[Reg],
        end: Term,
    ) -> Built<Vec<(bool, u32)>> {
        let (always, start) = (self.terms().truth(true), self.state.cells.clone());
        let ending = self.run(&old, end, when)?;
        let (wanted, accesses) =
            (self.take_result(ending, &start), std::mem::take(&mut self.claim.accesses));
        let ending = self.run(&new, end, always)?;
        self.expect_same(ending, &wanted, ignored);
        (self.claim.replaced, self.claim.code) = (old, new);
        Ok(accesses)
    }

    /// Whether an alternative is not 0.
    fn condition_value(&mut self, arg: &Arg) -> Built<Term> {
        let empty = self.empty_packet();
        let packet = Packet { values: &self.claim.values, ..empty };
        let value = self.state.alternative_value(packet, arg, 1)?;
        Ok(self.terms().is_nonzero(value))
    }

    /// Operands that both forms can have.
    pub(super) fn shared_operands(&mut self, forms: [&Form; 2]) -> Built<[Vec<Arg>; 2]> {
        self.require(forms[0].requires.and(forms[1].requires))?;
        self.assume_invariants()?;
        let pairs = forms[0].operands.iter().zip(forms[1].operands);
        let types: Vec<_> = pairs.map(|(a, b)| vec![a.ty, b.ty]).collect();
        let mut operands = self.operands_for(&types, false)?;
        let special = self.special_registers();
        self.draw_registers(&mut operands, &special, |case, operands| {
            let (mut both, mut conditions) = ([Vec::new(), Vec::new()], Vec::new());
            let slots: Vec<_> = (0..types.len() as u8).map(Emit::Slot).collect();
            for (args, form) in both.iter_mut().zip(forms) {
                *args = case.arguments(form, &slots, operands, &mut conditions)?;
            }
            conditions.into_iter().for_each(|holds| case.assume(holds));
            Ok(both)
        })
    }

    /// `other` does the same on the same operands, but for registers that only it writes.
    pub(super) fn twin_rule(&mut self, id: InstructionId, other: Option<InstructionId>) -> Built {
        let (tables, other) = (self.tables, other.ok_or(Skip::Impossible)?);
        let [old, mut new] = self.shared_operands([&tables[id].form, &tables[other].form])?;
        let (end, form) = (self.any_code_address(), &tables[other].form);
        // In place of a distance, it may have what a relocation makes of the target's address.
        for ((was, spec), arg) in tables[id].form.operands.iter().zip(form.operands).zip(&mut new) {
            if let (Some(_), None, Arg::Value(index)) =
                (tables[was.ty].distance, tables[spec.ty].distance, &mut *arg)
            {
                let address = self.claim.values[*index as usize];
                let size = form.bits.size() + tables[other].slot_size();
                let start = self.terms().with(Op::Sub, end, size as i64);
                let symbol = Symbol { address, entry: address, table: address, needs_entry: false };
                let place = Place {
                    operand: spec.ty,
                    relocation: form.relocation,
                    prefix_relocation: None,
                    is_partial: false,
                };
                let number = self.relocated(symbol, place, |_, _| Ok(start))?;
                *index = self.claim.values.len() as u32;
                self.claim.values.push(number);
            }
        }
        let ignored: Vec<Reg> = tables[other]
            .form
            .defs
            .iter()
            .copied()
            .filter(|reg| !tables[id].form.defs.contains(reg))
            .collect();
        let always = self.terms().truth(true);
        self.expect_same_code(
            vec![Code::new(id, old)],
            always,
            vec![Code::new(other, new)],
            &ignored,
            end,
        )
        .map(drop)
    }

    pub(super) fn opposite_branch_rule(&mut self, id: InstructionId) -> Built {
        let (tables, other) = (self.tables, self.tables[id].opposite.ok_or(Skip::Impossible)?);
        let [old, new] = self.shared_operands([&tables[id].form, &tables[other].form])?;
        (self.claim.replaced, self.claim.code) =
            (vec![Code::new(id, old)], vec![Code::new(other, new)]);
        let (end, always, start) =
            (self.any_code_address(), self.terms().truth(true), self.state.cells.clone());
        let ending = self.run(&self.claim.replaced.clone(), end, always)?;
        let mut wanted = self.take_result(ending, &start);
        wanted.ending.jumps = self.terms().not(ending.jumps);
        let ending = self.run(&self.claim.code.clone(), end, always)?;
        // One that never jumps on these operands has shown no target.
        if self.terms().is(wanted.ending.jumps, true) {
            wanted.ending.target = ending.target;
        }
        self.expect_same(ending, &wanted, &[]);
        Ok(())
    }

    pub(super) fn opposite_condition_rule(&mut self, id: AlternativeId) -> Built {
        let (tables, other) = (self.tables, self.tables[id].opposite.ok_or(Skip::Impossible)?);
        let [own, others] = self.shared_operands([&tables[id].form, &tables[other].form])?;
        let holds = self.condition_value(&Arg::Alternative(id, own))?;
        let (got, wanted) =
            (self.condition_value(&Arg::Alternative(other, others))?, self.terms().not(holds));
        self.expect(format!("`{}`", tables[other].form.name), got, wanted);
        Ok(())
    }
}
