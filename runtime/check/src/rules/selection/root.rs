//! Runs a pattern's steps, and says what they must have done.

use tdc_mc::code::Code;
use tdc_sim::{Node, Open, Packet, Term};
use tdc_tables::*;

use super::bind::allowed;
use super::emit::{Contents, Step, Virtual, Wanted};
use super::{Bound, Draft, Frame};
use crate::rules::case::{Built, Case, Skip, refuted, unknown};
use crate::rules::numbers::Place;
use crate::rules::sequence::Sequence;

impl Draft<'_, '_> {
    pub(super) fn claim(&mut self, id: PatternId) -> Built {
        let (tables, pattern) = (self.tables, &self.tables[id]);
        self.case.require(pattern.requires)?;
        let op = if let Match::Node { op, .. } = pattern.matches { Some(op) } else { None };
        let types = TypeSet(self.case.legal_types().0 | TypeSet::of(Ty::Void).0)
            & allowed(&pattern.matches);
        let ty = self.case.choose(&Vec::from_iter(types.iter()))?;
        let (wanted, mut frame) = self.bind_pattern(id, ty, false)?;
        let stack = self.case.state.read(tables.frame.stack_pointer);
        self.case.assume_invariants()?;

        let sequence = if pattern.emits.alternative().is_some() {
            let (got, sequence) = self.value_after_steps(&pattern.emits, &mut frame, ty)?;
            self.case.expect("the operand", got, wanted);
            let (holds, always) = (self.case.invariants()?, self.case.terms().truth(true));
            self.case.expect("whether the `Invariant`s hold", holds, always);
            sequence
        } else {
            let result = self.value(&pattern.emits, &mut frame, false)?;
            for (index, wanted) in std::mem::take(&mut self.other_results).into_iter().enumerate() {
                let own = self.steps.last().and_then(|last| last.results.get(index + 1));
                self.provided.push((
                    own.ok_or_else(|| refuted("it has too few results"))?.2,
                    wanted,
                    ty,
                ));
            }
            let sequence = self.run_steps(op)?;
            let stored = self.case.state.stores.first().map(|own| self.case.bits(own.value));
            if let (Match::Node { op: Op::Store, memory, operands: [value, _], .. }, Some(bits)) =
                (pattern.matches, stored)
                && pattern.keeps_accesses
                && self.case.claim.accesses.iter().any(|own| !own.0)
                && !pattern.is_own
            {
                let whole =
                    allowed(value).iter().map(Ty::bits).find(|&own| own >= bits).unwrap_or(bits);
                let bits = if memory == Ty::Void { whole } else { memory.bits() };
                self.case.expect_accesses(&[(false, bits), (true, bits)])?;
            }
            if ty != Ty::Void {
                let result = result.ok_or_else(|| refuted("its instructions have no result"))?;
                self.expect_value("the result", result, wanted, ty)?;
            }
            sequence
        };
        for (own, wanted, ty) in std::mem::take(&mut self.provided) {
            self.expect_value("what it also gives", own, wanted, ty)?;
        }
        self.expect_ending(op, &sequence, stack)
    }

    /// Nothing else runs here, so an atomic operation that tried again would never end. Semantics
    /// may still leave open whether a try fails.
    fn expect_no_retry(&mut self, repeats: Term) {
        let terms = self.case.terms();
        let open = terms.open_bits(repeats, &[Open::Undefined, Open::Unknown]);
        let (is_sure, never) = (terms.not(open), terms.truth(false));
        let is_stuck = terms.and(repeats, is_sure);
        self.case.expect("whether it tries again with nothing to disturb it", is_stuck, never);
        self.case.doubt_if(open, "it may try again");
    }

    /// What an alternative with any operands stands for. The state stays as it is.
    pub(super) fn value_alone(&mut self, bound: &Bound, ty: Ty) -> Built<Term> {
        let (cells, code) = (self.case.state.cells.clone(), self.case.claim.code.len());
        let (value, _) =
            self.value_after_steps(&Emit::Slot(0), &mut vec![(bound.clone(), None)], ty)?;
        self.case.assume_invariants()?;
        self.case.state.cells = cells;
        self.case.claim.code.truncate(code);
        Ok(value)
    }

    fn value_after_steps(
        &mut self,
        emits: &Emit,
        frame: &mut Frame,
        ty: Ty,
    ) -> Built<(Term, Sequence)> {
        let tables = self.tables;
        let is_plain = |ty: &OperandType| {
            matches!(ty.kind, OperandKind::Choice { .. }) && ty.distance.is_none()
        };
        let operand = tables
            .operands
            .iter()
            .position(is_plain)
            .ok_or_else(|| unknown("it is only ever a literal"))?;
        let place = Place {
            operand: OperandId(operand as u16),
            relocation: None,
            prefix_relocation: None,
            is_partial: false,
        };
        let mut last = Step::default();
        let arg = self.argument(emits, Wanted { place, literal: None }, frame, &mut last)?;
        self.steps.append(&mut self.held);
        let sequence = self.run_steps(None)?;
        self.prepare(&last, sequence.end)?;
        let (features, when) = (self.case.features(), self.case.terms().truth(true));
        let packet = Packet {
            codes: &[],
            address: sequence.end,
            features,
            values: &self.case.claim.values,
            when,
        };
        let value = self
            .case
            .state
            .alternative_value(packet, &arg, ty.bits())
            .map_err(|gap| unknown(gap.to_string()))?;
        if (2..ty.bits()).contains(&self.case.bits(value)) {
            return Err(unknown("its alternative is narrower than what it matches"));
        }
        Ok((self.case.terms().resize(value, ty.bits(), Op::ZExt), sequence))
    }

    fn run_steps(&mut self, op: Option<Op>) -> Built<Sequence> {
        let (tables, steps) = (self.tables, std::mem::take(&mut self.steps));
        let codes = || steps.iter().filter_map(|step| step.code.as_ref());
        if op != Some(Op::Call) && codes().any(|code| tables[code.id].kind == Kind::Call) {
            return Err(unknown("it calls a function"));
        }
        // A predicated instruction gets one before it that announces it, unless it has that
        // already.
        let features = self.case.features();
        let announcer = tables
            .instructions
            .iter()
            .find(|own| !own.announces.is_empty())
            .filter(|_| tables.needs_announcing(features));
        let (mut sizes, mut announced) = (Vec::new(), 0);
        for code in codes() {
            let extra = announcer.filter(|_| announced == 0 && code.condition(tables).is_some());
            sizes.push(
                code.size(tables)
                    + tables[code.id].slot_size()
                    + extra.map_or(0, |own| own.form.bits.size()),
            );
            announced = tables[code.id].announces.len().max(announced.max(1) - 1);
        }
        let (end, always) = (self.case.any_code_address(), self.case.terms().truth(true));
        let mut sequence = self.case.sequence(&sizes, end, always);
        for step in &steps {
            let address = sequence.address(self.case);
            self.prepare(step, address)?;
            let Some(code) = &step.code else { continue };
            self.case.claim.code.push(code.clone());
            sequence.step(self.case, std::slice::from_ref(code))?;
            for &(reg, class, own) in &step.results {
                let storage = tables[reg].storage;
                self.virtuals[own] =
                    Contents::Bits(self.case.state.read(storage), Some((storage, class)));
            }
        }
        if op.is_some_and(|own| own.shape() == Shape::Exchange) {
            self.expect_no_retry(sequence.repeats);
        } else {
            self.case.doubt_if(sequence.repeats, "it loops");
        }
        Ok(sequence)
    }

    /// Loads the registers of a step at `address`, and gives its symbols and literals their values.
    fn prepare(&mut self, step: &Step, address: Term) -> Built {
        for &(cell, value) in &step.cells {
            self.case.state.cells[cell] = value;
        }
        let mut loads = Vec::new();
        for &(reg, class, own) in &step.inputs {
            loads.push((self.tables[reg].storage, self.contents(own, reg, class)?));
        }
        loads.into_iter().for_each(|(storage, bits)| self.case.state.write(storage, bits));
        for &(index, symbol, place, literal) in &step.symbols {
            let locate = |case: &mut Case, relocation| match (literal, &step.code) {
                (Some(literal), _) => Ok(literal),
                (_, Some(code)) => {
                    let offset = case.fixup_offset(code, index, relocation)?;
                    Ok(case.terms().with(Op::Add, address, offset.into()))
                }
                _ => Err(unknown("its relocation depends on the instruction")),
            };
            self.case.claim.values[index as usize] = self.case.relocated(symbol, place, locate)?;
        }
        for (address, bits, data) in &step.literals {
            let number = self.case.number_of(data);
            let data = self.case.terms().resize(number, *bits, Op::SExt);
            self.case.state.literals.push((*address, data));
        }
        Ok(())
    }

    /// All the bits that the storage of `reg` has once the virtual register is in it.
    fn contents(&mut self, own: Virtual, reg: Reg, class: ClassId) -> Built<Term> {
        let (tables, storage) = (self.tables, self.tables[reg].storage);
        let (known, above) = match self.virtuals[own] {
            Contents::Value { value, ty, above } if self.keeps_sign(ty) => {
                (self.case.terms().unary(Op::SExt, tables.pointer.bits(), value), Some(above))
            }
            Contents::Value { value, ty, above } => {
                (self.case.as_held(value, ty, &tables[class], storage)?, Some(above))
            }
            Contents::Bits(bits, _) => (bits, None),
            Contents::Fixed(reg) => (self.case.state.read(reg), None),
            Contents::Awaited => {
                return Err(refuted("it uses a result before the step that makes it"));
            }
            Contents::Part(whole, index) => {
                let (reg, class) = self.home(whole)?;
                let (parts, bits) = (tables[reg].parts, self.contents(whole, reg, class)?);
                let part = parts
                    .get(usize::from(index))
                    .ok_or_else(|| refuted("it takes a part that a register lacks"))?;
                let lowest =
                    parts[..usize::from(index)].iter().map(|&below| tables[below].bits()).sum();
                (self.case.terms().slice(bits, lowest, tables[*part].bits()), None)
            }
        };
        let (terms, bits) = (self.case.terms(), tables[storage].bits().min(128));
        let above = above.unwrap_or_else(|| terms.input(128));
        let whole = terms.insert(above, 0, known);
        Ok(terms.slice(whole, 0, bits))
    }

    /// A register, with its class, that a virtual one could be in.
    fn home(&self, own: Virtual) -> Built<(Reg, ClassId)> {
        let tables = self.tables;
        let mut homes = tables.registers.homes.iter().copied();
        let class = match self.virtuals[own] {
            Contents::Bits(_, Some(known)) => return Ok(known),
            Contents::Value { ty, .. } => self.home_of(ty),
            Contents::Fixed(reg) => homes.find(|&id| tdc_mc::code::view(tables, id, reg).is_some()),
            Contents::Part(whole, index) => {
                let part = *tables[self.home(whole)?.0]
                    .parts
                    .get(usize::from(index))
                    .ok_or(Skip::Impossible)?;
                homes.find(|&id| tdc_mc::code::view(tables, id, part).is_some())
            }
            _ => None,
        };
        class
            .map(|id| (tables[tables[id].members[0]].storage, id))
            .ok_or_else(|| unknown("a value is in no class"))
    }

    pub(super) fn home_of(&self, ty: Ty) -> Option<ClassId> {
        let mut homes = self.tables.registers.homes.iter().copied();
        homes.find(|&id| {
            self.tables[id].types.contains(ty) && self.case.may_require(self.tables[id].requires)
        })
    }

    fn keeps_sign(&self, ty: Ty) -> bool {
        let features = self.case.features();
        let mut kept = self.selection.sign_extended.iter();
        ty.bits() < self.tables.pointer.bits()
            && kept.any(|own| own.0.contains(ty) && own.1.holds(features))
    }

    fn expect_value(
        &mut self,
        what: &'static str,
        own: Virtual,
        mut wanted: Term,
        ty: Ty,
    ) -> Built {
        let (reg, class) = self.home(own)?;
        let (got, class) = (self.contents(own, reg, class)?, &self.tables[class]);
        if ty.is_float() && class.converts_floats {
            self.expect_converted(what, got, wanted, class.bits.into());
            return Ok(());
        } else if ty.is_float() {
            self.case.as_held(wanted, ty, class, reg)?;
        }
        if self.case.bits(got) < ty.bits() {
            return Err(refuted(format!(
                "an `{ty}` is left in a register of {} bits",
                self.case.bits(got)
            )));
        }
        let low = self.case.terms().slice(got, 0, ty.bits());
        self.case.expect(what, low, wanted);
        if self.keeps_sign(ty) {
            wanted = self.case.terms().unary(Op::SExt, self.tables.pointer.bits(), low);
            let word = self.case.terms().resize(got, self.tables.pointer.bits(), Op::ZExt);
            self.case.expect(format!("{what}, which must be sign-extended,"), word, wanted);
        }
        Ok(())
    }

    /// A float in a wider format may be more precise than its type, unless it is asked to be
    /// rounded.
    fn expect_converted(&mut self, what: &'static str, got: Term, wanted: Term, format: u32) {
        let terms = self.case.terms();
        let (bits, held, always) =
            (terms.bits(wanted), terms.slice(got, 0, format), terms.truth(true));
        let rounded = terms.unary(Op::FpTrunc, bits, held);
        match terms.node(wanted) {
            Node::Apply(op, operands)
                if matches!(op.shape(), Shape::Float(_)) && op != Op::FCanonicalize =>
            {
                let wide = operands.map(|operand| terms.unary(Op::FpExt, format, operand));
                let precise = terms.apply(op, format, wide);
                let twice = terms.unary(Op::FpTrunc, bits, precise);
                self.case.expect_when(what, always, rounded, [wanted, twice]);
            }
            Node::Apply(Op::SIntToFp | Op::UIntToFp, _) => self.case.expect(what, rounded, wanted),
            _ => {
                let exact = terms.unary(Op::FpExt, format, wanted);
                self.case.expect(what, held, exact);
            }
        }
    }

    /// `stack` is what the stack pointer was.
    fn expect_ending(&mut self, op: Option<Op>, sequence: &Sequence, mut stack: Term) -> Built {
        let (tables, ending, case) = (self.tables, sequence.ending, &mut *self.case);
        let (always, never, bits) =
            (case.terms().truth(true), case.terms().truth(false), tables.pointer.bits());
        if matches!(op, Some(Op::Trap | Op::DebugTrap)) {
            let stops = case.terms().or(ending.traps, ending.asks_host);
            case.expect("whether it traps", stops, always);
            return Ok(());
        }
        case.expect("whether it traps", ending.traps, never);
        let (link, unit) = (tables.frame.return_address, i64::from(tables.code_unit.ilog2()));
        let mut op = op;
        if let Some(pointer) = tables.frame.return_stack {
            match op.take() {
                Some(Op::Call) => case.expect_return_to(sequence.end, pointer)?,
                // Where it goes is checked with each call.
                Some(Op::Return) => {
                    self.jump = Some((always, ending.target));
                    stack = case.terms().with(Op::Add, stack, tables.pushed_by_call().into());
                }
                _ => {}
            }
        }
        if op == Some(Op::Return) {
            let now = (std::mem::take(&mut case.state.stores), case.state.cells.clone());
            case.state.rewind();
            let target = link
                .map(|link| case.state.read(link))
                .unwrap_or_else(|| case.state.load(stack, bits));
            self.jump = Some((always, case.terms().with(Op::Shl, target, unit)));
            (case.state.stores, case.state.cells) = now;
        }
        if let (Some(op @ (Op::Call | Op::Return)), None) = (op, link) {
            stack = case.terms().with(
                if op == Op::Call { Op::Sub } else { Op::Add },
                stack,
                (bits / 8).into(),
            );
        }
        if op == Some(Op::Call) {
            let kept = link
                .map(|link| case.state.read(link))
                .unwrap_or_else(|| case.state.load(stack, bits));
            self.stores.extend(link.is_none().then_some(tdc_sim::Store {
                when: always,
                address: stack,
                value: kept,
            }));
            let kept = case.terms().with(Op::Shl, kept, unit);
            let kept = case.unmarked(kept);
            case.expect("the return address", kept, sequence.end);
        }
        let (is_taken, target) = self.jump.unwrap_or((never, ending.target));
        case.expect("whether it jumps", ending.jumps, is_taken);
        let [got, wanted] = [ending.target, target].map(|address| case.unmarked(address));
        let misaligned = i64::from(case.code_alignment()) - 1;
        let low = case.terms().with(Op::And, wanted, misaligned);
        let is_aligned = case.terms().with(Op::Eq, low, 0);
        let matters = case.terms().and(is_taken, is_aligned);
        case.expect_when("the target", matters, got, [wanted; 2]);
        let now = case.state.read(tables.frame.stack_pointer);
        case.expect("the stack pointer", now, stack);
        let lowest = case.terms().with(Op::Add, stack, tables.frame.stack_pointer_bias.into());
        self.forget_stores_below(lowest);
        self.case.expect_memory(always, &self.stores);
        Ok(())
    }

    /// What is pushed and popped again is nobody's, and the program has nothing there.
    fn forget_stores_below(&mut self, stack: Term) {
        for store in std::mem::take(&mut self.case.state.stores) {
            let (size, terms) = (i64::from(self.case.bits(store.value) / 8), self.case.terms());
            if terms.bits(store.address) != terms.bits(stack)
                || terms
                    .distance(stack, store.address)
                    .is_none_or(|offset| offset + i128::from(size) > 0)
            {
                self.case.state.stores.push(store);
                continue;
            }
            for &(address, bytes) in &self.accesses {
                let terms = self.case.terms();
                let last = terms.with(Op::Add, address, i64::from(bytes) - 1);
                let offset = terms.binary(Op::Sub, last, store.address);
                let is_apart = terms.with(Op::Ugt, offset, size + i64::from(bytes) - 2);
                self.case.assume(is_apart);
            }
        }
    }
}

impl Case<'_> {
    /// After a call that has pushed on a stack of its own, a return undoes that and goes to `end`.
    /// What the call has stored is then nobody's.
    fn expect_return_to(&mut self, end: Term, pointer: Reg) -> Built {
        let returns = self.tables.patterns.iter().find_map(|own| match (own.matches, own.emits) {
            (Match::Node { op: Op::Return, .. }, Emit::Instruction(id, [])) => Some(id),
            _ => None,
        });
        let id = returns.ok_or_else(|| unknown("no one instruction returns from it"))?;
        let (elsewhere, always) = (self.any_code_address(), self.terms().truth(true));
        let ending = self.run(&[Code::new(id, Vec::new())], elsewhere, always)?;
        let target = self.unmarked(ending.target);
        self.expect("the return address", target, end);
        let (now, cells) = (self.state.read(pointer), self.state.cells.clone());
        self.state.rewind();
        let before = self.state.read(pointer);
        self.state.cells = cells;
        self.expect(format!("`{}` after the return", self.tables[pointer].name), now, before);
        Ok(())
    }

    /// The low bits of a register of `class` that holds a value.
    pub(in crate::rules) fn as_held(
        &mut self,
        value: Term,
        ty: Ty,
        class: &RegisterClass,
        storage: Reg,
    ) -> Built<Term> {
        let (format, all) = (u32::from(class.bits), self.tables[storage].bits().min(128));
        Ok(match class.fill {
            _ if !ty.is_float() => value,
            _ if class.converts_floats => self.terms().unary(Op::FpExt, format, value),
            Fill::Unknown
                if class.types.iter().any(|own| own.is_float() && own.bits() < format) =>
            {
                return Err(unknown(format!(
                    "`{}` does not say how it holds floats of several types",
                    class.name
                )));
            }
            Fill::Ones if ty.bits() < all => {
                let above = self.terms().number(all - ty.bits(), -1);
                self.terms().concat(above, value)
            }
            _ => value,
        })
    }
}
