//! Expands calls, returns and the function's entry into moves of registers and stack arguments.
//!
//! A call is expanded in one go, when all its arguments are legal values, and nothing in the
//! expansion can become a call. So two call sequences never interleave, and none has ends to be
//! searched for.

use smallvec::SmallVec;
use tdc_ir::{
    Access, AccessKind, Alignment, Area, Build, Data, Manner, NodeId, Nodes, OUTGOING, Passed,
    Prototype, Site, Slot, SlotId,
};
use tdc_tables::{Convention, Op, Reg, Ty};

use super::builder::Builder;
use super::convention::{Assigner, Place, Placement};
use super::variadic::Unnamed;

type Placements = SmallVec<[Placement; 4]>;

/// What the entry of a function leaves for its returns and for `va_start`.
#[derive(Default)]
pub(super) struct Entry {
    struct_result: Option<NodeId>,
    /// The bytes of its arguments on the stack.
    stack: u32,
    pub(super) unnamed: Unnamed,
}

impl<'a> Builder<'a> {
    /// Expansion has checked that the target has it.
    fn convention(&self, prototype: &Prototype) -> &'static Convention {
        let id = self.cpu.convention(prototype.convention.as_str());
        &self.cpu.tables[id.unwrap_or(self.objects.convention)]
    }

    fn argument_assigner(&self, prototype: &Prototype) -> Assigner<'a> {
        Assigner::new(self.cpu, self.convention(prototype).arguments, prototype.variadic)
    }

    fn result_assigner(&self, prototype: &Prototype) -> Assigner<'a> {
        Assigner::new(self.cpu, self.convention(prototype).results, prototype.variadic)
    }

    /// It fails the function if the convention refuses one of the values.
    fn places(&mut self, assigner: &mut Assigner, values: &[Passed]) -> Option<Placements> {
        let placements = assigner.assign(values);
        if let Some(why) = assigner.refusal {
            self.fail(Ty::Void, why);
        }
        placements
    }

    /// The places of the results, or `None` if they go through a hidden pointer.
    fn result_places(&mut self, prototype: &Prototype) -> Option<Placements> {
        self.places(&mut self.result_assigner(prototype), &prototype.results)
    }

    fn with_hidden_pointer(&self, prototype: &Prototype, hidden: bool) -> SmallVec<[Passed; 4]> {
        let pointer =
            hidden.then(|| Passed { struct_result: true, ..Passed::pointer(self.pointer) });
        pointer.into_iter().chain(prototype.parameters.iter().copied()).collect()
    }

    fn argument_places(&mut self, assigner: &mut Assigner, parameters: &[Passed]) -> Placements {
        self.places(assigner, parameters).unwrap_or_else(|| {
            self.fail(Ty::Void, "the calling convention has no place for an argument".to_owned());
            Placements::new()
        })
    }

    /// The type and offset of each part of results that go through memory, and their total size.
    fn memory_results(&self, prototype: &Prototype) -> (Vec<(Ty, i64)>, u32) {
        let (mut parts, mut size) = (Vec::new(), 0u32);
        for (ty, count) in Passed::elements(&prototype.results).map(|ty| self.cpu.parts(ty)) {
            for _ in 0..count {
                size = size.next_multiple_of(ty.bytes()) + ty.bytes();
                parts.push((ty, i64::from(size - ty.bytes())));
            }
            if self.cpu.tables.big_endian {
                let first = parts.len() - count;
                parts[first..].reverse();
            }
        }
        (parts, size)
    }

    pub(super) fn stack_access(&self, ty: Ty, offset: i64) -> Access {
        Access::plain(ty, Alignment::of(self.cpu.frame.alignment.into()).at(offset))
    }

    /// The type of the register that holds a `ty`, if one does.
    fn as_held(&self, ty: Ty) -> Ty {
        if let (held, 1) = self.cpu.parts(ty) { held } else { ty }
    }

    /// Takes the parts of one value from `parts`, and gives them as the convention passes them.
    fn outgoing(&mut self, value: &Passed, placement: &Placement, parts: &mut &[NodeId]) -> Nodes {
        let mut passed = Nodes::new();
        for _ in 0..value.count {
            let own = parts
                .split_off(..self.cpu.parts(value.ty).1)
                .expect("a site has every part of its values");
            let own = self.extend_top(own.into(), value.ty, value.extension);
            let mut own = self.reinterpret_parts(
                own,
                self.as_held(value.ty),
                self.as_held(placement.element),
            );
            if self.cpu.tables.big_endian {
                own.reverse();
            }
            for part in own {
                let part = self.resize(part, placement.ty, value.extension);
                passed.push(match placement.padding {
                    0 => part,
                    bits => self.with(Op::Shl, part, bits.into()),
                });
            }
        }
        passed
    }

    /// The opposite: turns what was passed into parts.
    fn incoming(&mut self, value: &Passed, element: Ty, passed: &[NodeId], parts: &mut Nodes) {
        let (ty, count) = self.cpu.parts(element);
        for own in passed.chunks(count) {
            let mut own: Nodes =
                own.iter().map(|&part| self.resize(part, ty, Op::AnyExt)).collect();
            if self.cpu.tables.big_endian {
                own.reverse();
            }
            let own = self.reinterpret_parts(own, self.as_held(element), self.as_held(value.ty));
            parts.extend(self.normalise(own, value.ty));
        }
    }

    /// Puts `values` in their places: stores them in `area`, or adds them to a site with their
    /// registers.
    fn pass(
        &mut self,
        values: &[Passed],
        placements: &[Placement],
        mut parts: &[NodeId],
        area: SlotId,
    ) -> Site {
        let (mut site, mut pushed) = (Site::default(), Vec::new());
        for (value, placement) in values.iter().zip(placements) {
            let passed = self.outgoing(value, placement, &mut parts);
            match self.cpu.pushes_arguments() {
                true => pushed.push((value, placement, passed)),
                false => self.pass_one(value, placement, passed, area, &mut site),
            }
        }
        // The last is pushed first.
        for (value, placement, passed) in pushed.into_iter().rev() {
            self.pass_one(value, placement, passed, area, &mut site);
        }
        site
    }

    fn pass_one(
        &mut self,
        value: &Passed,
        placement: &Placement,
        mut passed: Nodes,
        area: SlotId,
        site: &mut Site,
    ) {
        if let Some(size) = value.by_value {
            passed = self.pass_bytes(passed[0], size, value.alignment, placement);
        }
        let mut all: SmallVec<[_; 4]> = passed.into_iter().zip(&placement.places).collect();
        if self.cpu.pushes_arguments() {
            all.reverse();
        }
        for (part, &place) in all {
            match place {
                Place::Register(reg) => {
                    site.registers.extend([reg].into_iter().chain(placement.also));
                    site.values.resize(site.registers.len(), part);
                }
                Place::Stack(offset) => self.store_argument(part, placement, area, offset),
            }
        }
    }

    fn store_argument(&mut self, part: NodeId, placement: &Placement, area: SlotId, offset: u32) {
        let to = self.argument_address(area, offset);
        let access = self.stack_access(placement.stored.unwrap_or(placement.ty), offset.into());
        // The function's own arguments are in other slots, at the same places.
        let kind = if area == OUTGOING { access.kind } else { AccessKind::Volatile };
        match placement.stored {
            Some(_) => self.store_parts(&[part], to, Access { kind, ..access }),
            None => self.store(part, to, 0, Access { kind, ..access }),
        }
    }

    /// Once the stack pointer has left its copy behind, no base register reaches a call's
    /// arguments.
    fn argument_address(&mut self, area: SlotId, offset: u32) -> NodeId {
        let frame = self.cpu.frame;
        if !(area == OUTGOING && frame.is_based && self.objects.needs.dynamic_stack) {
            return self.slot_address(area, offset);
        }
        let top = self.stack_pointer();
        self.with(Op::Add, top, (frame.stack_pointer_bias + frame.home_area + offset).into())
    }

    /// Copies the bytes that go on the stack, and gives the words that go in registers.
    fn pass_bytes(
        &mut self,
        from: NodeId,
        size: u32,
        alignment: Alignment,
        placement: &Placement,
    ) -> Nodes {
        let (mut words, word) = (Nodes::new(), placement.ty);
        for (&place, done) in placement.places.iter().zip((0..).step_by(word.bytes() as usize)) {
            let from = self.with(Op::Add, from, done.into());
            let alignment = alignment.at(done.into());
            if let Place::Stack(offset) = place {
                let to = self.argument_address(OUTGOING, offset);
                let stack = self.stack_access(word, offset.into());
                self.copy_argument(
                    to,
                    from,
                    size - done,
                    Access::plain(word, stack.alignment.min(alignment)),
                );
                break;
            }
            let ty = word.min(Ty::int(8 * (size - done).min(word.bytes())));
            let loaded = self.load_parts(from, Access::plain(ty, alignment), Op::AnyExt)[0];
            let loaded = self.resize(loaded, word, Op::AnyExt);
            let missing = if self.cpu.tables.big_endian { word.bits() - ty.bits() } else { 0 };
            words.push(self.with(Op::Shl, loaded, missing.into()));
        }
        words
    }

    /// The address of `size` bytes at `offset` from the start of the function's arguments on the
    /// stack.
    pub(super) fn incoming_slot(&mut self, offset: i32, size: u32) -> NodeId {
        let slot = self.objects.slots.push(Slot::new(size, 1, Area::Incoming(offset)));
        self.slot_address(slot, 0)
    }

    /// Stores the words that came in registers below those on the stack, and gives the address of
    /// all.
    fn receive_bytes(
        &mut self,
        size: u32,
        placement: &Placement,
        registers: &mut impl Iterator<Item = NodeId>,
    ) -> NodeId {
        let start = match placement.places[..] {
            [Place::Stack(offset), ..] => offset as i32,
            _ => -(placement.depth as i32),
        };
        let address = self.incoming_slot(start, size);
        let words = placement
            .places
            .iter()
            .filter(|place| matches!(place, Place::Register(_)))
            .zip(registers);
        for ((_, word), offset) in words.zip((0..).step_by(placement.ty.bytes() as usize)) {
            self.store(
                word,
                address,
                offset,
                self.stack_access(placement.ty, i64::from(start) + offset),
            );
        }
        address
    }

    /// Reads all the registers in `placements`, before anything can overwrite one.
    fn read_registers(&mut self, placements: &[Placement]) -> Nodes {
        registers(placements)
            .map(|(ty, reg)| self.push(Op::ReadReg, ty, &[], Data::Reg(reg)))
            .collect()
    }

    /// The parts of `values`, from the registers that were read and from the caller's stack.
    fn receive(
        &mut self,
        convention: &Convention,
        values: &[Passed],
        placements: &[Placement],
        registers: Nodes,
    ) -> Nodes {
        let (mut parts, mut registers) = (Nodes::new(), registers.into_iter());
        for (value, placement) in values.iter().zip(placements) {
            if let Some(size) = value.by_value {
                parts.push(self.receive_bytes(size, placement, &mut registers));
                continue;
            }
            let passed = placement.places.iter().filter_map(|&place| {
                let Place::Stack(offset) = place else { return registers.next() };
                let access =
                    self.stack_access(placement.stored.unwrap_or(placement.ty), offset.into());
                let address = self.incoming_slot(offset as i32, access.ty.bytes());
                let kind = if self.objects.needs.overwrites_arguments {
                    AccessKind::Volatile
                } else {
                    AccessKind::Invariant
                };
                Some(match placement.stored {
                    Some(_) => self.load_parts(address, Access { kind, ..access }, Op::AnyExt)[0],
                    None => self.load(address, 0, Access { kind, ..access }),
                })
            });
            let mut passed: Nodes = passed.collect();
            for part in passed.iter_mut().filter(|_| placement.needs_rounding) {
                *part = self.unary(Op::FCanonicalize, *part);
            }
            for part in passed.iter_mut().filter(|_| placement.padding > 0) {
                let shift = if value.extension == Op::SExt { Op::Sra } else { Op::Srl };
                *part = self.with(shift, *part, placement.padding.into());
            }
            if let [only] = passed[..]
                && convention.trusts_extension
                && self.dag.op(only) == Op::ReadReg
            {
                self.assume_extended(only, value.ty.bits(), value.extension);
            }
            self.incoming(value, placement.element, &passed, &mut parts);
        }
        parts
    }

    pub(super) fn expand_call(&mut self, callee: NodeId, site: &Site) -> Nodes {
        let (prototype, results) = (&site.prototype, self.result_places(&site.prototype));
        let buffer = results.is_none().then(|| self.temporary(self.memory_results(prototype).1).0);
        let parameters = self.with_hidden_pointer(prototype, buffer.is_some());
        let mut assigner = self.argument_assigner(prototype);
        let placements = self.argument_places(&mut assigner, &parameters);
        let mut call = self.pass(
            &parameters,
            &placements,
            &buffer.into_iter().chain(site.values.iter().copied()).collect::<Nodes>(),
            OUTGOING,
        );
        (call.prototype.convention, call.manner) = (prototype.convention.clone(), site.manner);
        if self.cpu.pushes_arguments() {
            call.stack_bytes = assigner.stack;
        }
        call.result_registers
            .extend(registers(results.as_deref().unwrap_or_default()).map(|(_, reg)| reg));
        self.count_registers(prototype, &mut call);
        let callee = self.reachable(callee, prototype, &mut call);
        self.push_site(Op::Call, &[callee], call);
        if let Some(landing) = self.landing.take() {
            let onward = self.invoke(landing);
            self.start(onward);
        }
        self.objects.needs.makes_calls = true;
        if assigner.alignment > self.cpu.frame.alignment {
            self.objects.needs.alignment = self.objects.needs.alignment.max(assigner.alignment);
        }
        self.objects.slots[OUTGOING].size = self.objects.slots[OUTGOING].size.max(assigner.stack);
        match (results, buffer) {
            (Some(results), _) => {
                let registers = self.read_registers(&results);
                self.receive(self.convention(prototype), &prototype.results, &results, registers)
            }
            (None, buffer) => {
                let parts =
                    self.memory_results(prototype).0.into_iter().zip(buffer.into_iter().cycle());
                parts
                    .map(|((ty, offset), buffer)| {
                        self.load(buffer, offset, self.stack_access(ty, offset))
                    })
                    .collect()
            }
        }
    }

    /// Tells a variadic function how many registers it has been given, if the convention does that.
    fn count_registers(&mut self, prototype: &Prototype, call: &mut Site) {
        if let Some((holder, counted)) =
            self.convention(prototype).count.filter(|_| prototype.variadic)
        {
            let count = call.registers.iter().filter(|reg| counted.contains(reg)).count();
            call.values.push(self.int(self.cpu.c_int(), count as i64));
            call.registers.push(holder);
        }
    }

    /// `callee`, or else the routine that goes there, for which `call` then passes it.
    fn reachable(&mut self, callee: NodeId, prototype: &Prototype, call: &mut Site) -> NodeId {
        let (cpu, is_direct) = (self.cpu, matches!(self.dag[callee].data, Data::Symbol { .. }));
        let Some((routine, holder)) = cpu.tables.firmware.indirect_calls.filter(|_| !is_direct)
        else {
            return callee;
        };
        let mut taken = call.registers.iter().chain(self.convention(prototype).callee_saved);
        if taken.any(|&reg| cpu.overlap(reg, holder)) {
            let name = cpu.tables[holder].name;
            let why = format!("a call through a pointer needs `{name}`, which its convention uses");
            return self.fail(self.pointer, why);
        }
        call.registers.push(holder);
        call.values.push(callee);
        let symbol = self.objects.named(routine);
        self.callee(symbol)
    }

    /// Whether a call needs nothing of the frame, and leaves the caller nothing to do.
    pub(super) fn may_jump(&self, site: &Site, entry: &Entry) -> bool {
        let (prototype, objects) = (&site.prototype, &self.objects);
        let mut assigner = self.argument_assigner(prototype);
        self.cpu.has_tail_calls
            && self.can_leave_by_jump()
            && self.cpu.convention(prototype.convention.as_str()) == Some(objects.convention)
            && !objects.resumes
            && !objects.needs.dynamic_stack
            && entry.struct_result.is_none()
            // A list of its unnamed arguments points into its frame, and may be anywhere.
            && !self.dag.prototype.variadic
            // A variadic function may return floats in other registers.
            && (!prototype.variadic
                || self.dag.prototype.results.iter().all(|own| own.ty.is_int() && own.count == 1))
            && self.result_assigner(prototype).assign(&prototype.results).is_some()
            && prototype.parameters.iter().all(|own| own.by_value.is_none())
            && assigner.assign(&prototype.parameters).is_some_and(|placements| {
                registers(&placements).all(|(_, reg)| !self.is_restored(reg))
            })
            && assigner.stack == 0
    }

    /// Whether `reg` has its first value again when the function is left, whatever was put there.
    fn is_restored(&self, reg: Reg) -> bool {
        let kept = self.cpu.tables[self.objects.convention].callee_saved;
        self.objects.window(self.cpu).is_empty()
            && kept.iter().any(|&other| self.cpu.overlap(reg, other))
    }

    /// Adds a return or a tail call, or fails if the epilogue would undo one of its values.
    fn push_exit(&mut self, op: Op, callee: &[NodeId], site: Site) {
        for (&reg, &value) in site.registers.iter().zip(&site.values) {
            let is_as_it_came =
                self.dag.op(value) == Op::ReadReg && self.dag[value].data == Data::Reg(reg);
            if self.is_restored(reg) && !is_as_it_came {
                let what = if op == Op::Return { "a result" } else { "a `musttail` argument" };
                let name = self.cpu.tables[reg].name;
                self.fail(Ty::Void, format!("{what} goes in `{name}`, which is callee-saved"));
            }
        }
        self.push_site(op, callee, site);
    }

    /// A jump would skip a convention's own way to return.
    fn can_leave_by_jump(&self) -> bool {
        self.objects.own_return(self.cpu).is_none()
    }

    pub(super) fn expand_tail_call(&mut self, callee: NodeId, site: &Site, entry: &Entry) {
        if !self.can_leave_by_jump() {
            self.fail(
                Ty::Void,
                "a `musttail` call would skip the convention's `Return`".to_owned(),
            );
        }
        let (prototype, hidden) = (&site.prototype, self.result_places(&site.prototype).is_none());
        let parameters = self.with_hidden_pointer(prototype, hidden);
        let mut assigner = self.argument_assigner(prototype);
        let mut placements = self.argument_places(&mut assigner, &parameters);
        let buffer = entry.struct_result.filter(|_| hidden);
        if assigner.stack > entry.stack
            || hidden && buffer.is_none()
            || parameters.iter().any(|own| own.by_value.is_some())
        {
            debug_assert!(site.manner == Manner::MustBeTail);
            self.fail(
                Ty::Void,
                "a `musttail` call has `byval` arguments, or is unlike its caller".to_owned(),
            );
            placements.clear();
        }
        let area = if assigner.stack == 0 {
            OUTGOING
        } else {
            self.objects.slots.push(Slot::new(assigner.stack, 1, Area::Incoming(0)))
        };
        let mut call = self.pass(
            &parameters,
            &placements,
            &buffer.into_iter().chain(site.values.iter().copied()).collect::<Nodes>(),
            area,
        );
        self.count_registers(prototype, &mut call);
        let callee = self.reachable(callee, prototype, &mut call);
        self.push_exit(Op::TailCall, &[callee], call);
        self.close([]);
    }

    /// Gives the caller's registers the names that they have within the function.
    fn see_through_window(&self, placements: &mut [Placement]) {
        let inner = |reg| self.objects.inner_register(reg, self.cpu);
        for placement in placements {
            placement.also = placement.also.map(inner);
            for place in &mut placement.places {
                if let Place::Register(reg) = place {
                    *reg = inner(*reg);
                }
            }
        }
    }

    /// The parts of the function's parameters.
    pub(super) fn expand_entry(&mut self, entry: &mut Entry) -> Nodes {
        let prototype = self.dag.prototype.clone();
        let convention = self.convention(&prototype);
        let hidden = self.result_places(&prototype).is_none();
        let parameters = self.with_hidden_pointer(&prototype, hidden);
        let mut assigner = self.argument_assigner(&prototype);
        let mut placements = self.argument_places(&mut assigner, &parameters);
        self.see_through_window(&mut placements);
        let registers = self.read_registers(&placements);
        entry.stack = assigner.stack;
        if prototype.variadic {
            entry.unnamed = self.save_unnamed(convention, &assigner);
        }
        let mut parts = self.receive(convention, &parameters, &placements, registers);
        // After a failure there are too few.
        let types = Passed::elements(&parameters)
            .map(|ty| self.cpu.parts(ty))
            .flat_map(|(ty, count)| std::iter::repeat_n(ty, count));
        for ty in types.skip(parts.len()).collect::<Vec<_>>() {
            parts.push(self.push(Op::Undef, ty, &[], Data::None));
        }
        let before_struct_result =
            parameters.iter().take_while(|parameter| !parameter.struct_result);
        entry.struct_result = parts
            .get(
                before_struct_result
                    .map(|p| p.count as usize * self.cpu.parts(p.ty).1)
                    .sum::<usize>(),
            )
            .copied();

        parts.drain(..usize::from(hidden));
        parts
    }

    pub(super) fn expand_return(&mut self, parts: &[NodeId], entry: &Entry) {
        let (mut prototype, mut parts) = (self.dag.prototype.clone(), parts);
        if let (None, Some(buffer)) = (self.result_places(&prototype), entry.struct_result) {
            for (&part, (ty, offset)) in parts.iter().zip(self.memory_results(&prototype).0) {
                self.store(part, buffer, offset, self.stack_access(ty, offset));
            }
            prototype.results.clear();
        }
        if prototype.results.is_empty() && self.convention(&prototype).returns_struct_address {
            prototype.results.extend(entry.struct_result.map(|_| Passed::pointer(self.pointer)));
            parts = entry.struct_result.as_slice();
        }
        let mut placements = self.result_places(&prototype).unwrap_or_default();
        self.see_through_window(&mut placements);
        let site = self.pass(&prototype.results, &placements, parts, OUTGOING);
        self.push_exit(Op::Return, &[], site);
    }
}

fn registers(placements: &[Placement]) -> impl Iterator<Item = (Ty, Reg)> {
    placements.iter().flat_map(|placement| {
        placement.places.iter().filter_map(|place| {
            if let Place::Register(reg) = place { Some((placement.ty, *reg)) } else { None }
        })
    })
}
