//! Fills in a pattern's match with inputs, and gives the value that it then stands for.

use tdc_sim::{Open, Store, Term};
use tdc_tables::*;

use super::emit::Contents;
use super::lanes::is_on_lanes;
use super::{Bound, Draft, Frame, visit};
use crate::rules::case::{Built, Skip, possible, unknown};
use crate::rules::expansions::{is_condition, is_typed};
use crate::rules::numbers::Symbol;

/// How deep patterns of operands are taken within each other. A chain of carries has no end.
const MAX_DEPTH: usize = 4;

/// What stands for an operand with alternatives.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Exact(AlternativeId),
    Inexact(PatternId),
}

/// The types that a match can have.
pub(super) fn allowed(pattern: &Match) -> TypeSet {
    match *pattern {
        Match::Node { types, .. }
        | Match::Any { types, .. }
        | Match::Operand { types, .. }
        | Match::Constant { types, .. }
        | Match::Complex { types, .. }
        | Match::Intrinsic { types, .. } => types,
        Match::Named { shape, .. } => allowed(shape),
        Match::Same(_) => TypeSet::ANY,
        Match::Displace { .. } | Match::Target(_) => TypeSet::VALUES,
    }
}

impl Draft<'_, '_> {
    /// The value, if the match has one.
    pub(super) fn bind_pattern(
        &mut self,
        id: PatternId,
        ty: Ty,
        is_boolean: bool,
    ) -> Built<(Term, Frame)> {
        let pattern = &self.tables.patterns[id.index()];
        self.case.require(pattern.requires)?;
        let mut frame: Frame = vec![Default::default(); pattern.slots.into()];
        let value = self.bind(&pattern.matches, ty, is_boolean, &mut frame)?;
        if let Match::Displace { base, .. } = pattern.matches
            && let Emit::Alternative(id, _) = pattern.emits
            && let Some(first) = self.tables[id].form.operands.first()
            && let Some(class) = self.tables[first.ty].kind.class()
            && self.tables[class].pool.is_none()
            && let Some((start, _)) = frame[usize::from(base)].1
        {
            // It takes only places in the frame.
            self.case.state.write(self.tables.frame.stack_pointer, start);
        }
        for guard in pattern.guards {
            let holds = match guard {
                Guard::NonZero(condition) => self.case.holds(condition, &numbers(&frame)),
                Guard::Fits(expr, operand) => {
                    self.case.arithmetic(expr, &numbers(&frame)).map(|(number, is_defined)| {
                        self.case.assume(is_defined);
                        self.case.fits(number, *operand)
                    })
                }
            };
            self.case.assume(
                holds
                    .ok_or_else(|| unknown("it does arithmetic on what need not be a constant"))?,
            );
        }
        Ok((value, frame))
    }

    pub(super) fn bind(
        &mut self,
        pattern: &Match,
        ty: Ty,
        is_boolean: bool,
        frame: &mut Frame,
    ) -> Built<Term> {
        let tables = self.tables;
        possible(allowed(pattern).contains(ty) || ty == Ty::Void)?;
        let (slot, (bound, value)) = match *pattern {
            Match::Node { op, .. } if op.shape() == Shape::Leaf => {
                return Ok(self.leaf(op, ty, 1)?.1);
            }
            Match::Node { op, operands, .. } if is_on_lanes(op, ty) => {
                return self.on_lanes(op, ty, operands, frame);
            }
            Match::Node { op, memory, operands, .. } => {
                return self.node(op, ty, memory, operands, frame);
            }
            Match::Constant { value, .. } => {
                let lane = self.case.terms().number(ty.lane().bits(), value);
                return Ok(self.in_each_lane(lane, ty));
            }
            Match::Same(slot) => {
                let known = frame[usize::from(slot)].1.filter(|own| own.1 == ty);
                return known.map(|own| own.0).ok_or(Skip::Impossible);
            }
            Match::Any { slot, .. } => (slot, self.input(ty, is_boolean)),
            Match::Named { slot, shape: &Match::Node { op, .. } } if op.shape() == Shape::Leaf => {
                (slot, self.leaf(op, ty, 1)?)
            }
            Match::Named { slot, shape } => {
                let value = self.bind(shape, ty, is_boolean, frame)?;
                // The bits above it depend on the patterns that compute it.
                let above = match *shape {
                    Match::Node { op, .. } if self.selection.leaves_zeros_above(op, ty) => {
                        self.case.terms().number(128, 0)
                    }
                    _ => self.case.terms().open(Open::Unknown, 128),
                };
                (
                    slot,
                    (
                        Bound::Register(self.virtual_for(Contents::Value { value, ty, above })),
                        value,
                    ),
                )
            }
            Match::Displace { base, offset, range } => {
                let parts = [
                    Match::Any { slot: base, types: TypeSet::of(tables.pointer) },
                    Match::Operand { slot: offset, types: TypeSet::INTS, operand: range },
                ];
                return self.node(Op::Add, ty, Ty::Void, &parts, frame);
            }
            Match::Operand { slot, operand, .. } => (slot, self.operand(operand, ty, is_boolean)?),
            Match::Target(slot) => {
                let block = self.case.any_code_address();
                (slot, (Bound::Field(block), block))
            }
            Match::Complex { pattern, slots, .. } => {
                return self.bind_hook(pattern, ty, slots, frame);
            }
            Match::Intrinsic { index, operands, .. } => {
                let own = &tables.intrinsics[usize::from(index)];
                return match own.interleaves {
                    Some((op, ways)) => self.interleaved(op, ways.into(), ty, operands, frame),
                    None => self.intrinsic(own.name, (ty, allowed(pattern)), operands, frame),
                };
            }
        };
        frame[usize::from(slot)] = (bound, Some((value, ty)));
        Ok(value)
    }

    fn input(&mut self, ty: Ty, is_boolean: bool) -> (Bound, Term) {
        let value = self.case.any_value(ty, is_boolean);
        self.case.show(format!("value {}", self.case.claim.shown.len() + 1), value);
        (self.in_register(value, ty), value)
    }

    pub(super) fn in_register(&mut self, value: Term, ty: Ty) -> Bound {
        let above = self.case.terms().input(128);
        Bound::Register(self.virtual_for(Contents::Value { value, ty, above }))
    }

    fn leaf(&mut self, op: Op, ty: Ty, alignment: u32) -> Built<(Bound, Term)> {
        let (word, table) = (self.tables.pointer.bytes(), self.table);
        if matches!(op, Op::Const | Op::FloatConst) {
            let lane = ty.lane();
            possible(lane.is_float() == (op == Op::FloatConst) && lane.bits() <= 64)?;
            let value = self.case.any_value(lane, false);
            self.case.show("the constant", value);
            let number = self.case.terms().unary(Op::SExt, 64, value);
            return Ok((Bound::Number(number), self.in_each_lane(value, ty)));
        } else if op == Op::Undef {
            let any = self.case.terms().open(Open::Undefined, ty.bits());
            return Ok((self.in_register(any, ty), any));
        }
        possible(ty == self.tables.pointer)?;
        if let (Op::ThreadPointer, Some(reg)) = (op, self.tables.semantics.thread_pointer) {
            let whole = self.case.state.read(reg);
            let value = self.case.terms().resize(whole, ty.bits(), Op::ZExt);
            return Ok((self.in_register(value, ty), value));
        }
        let (mut address, entry) = (self.case.any_address(alignment), self.case.any_address(word));
        if op == Op::CodeGlobal {
            address = self.case.any_code_address();
            self.case.show("the symbol", address);
            let pointer = self.case.terms().slice(address, self.tables.code_shift(), ty.bits());
            return Ok((
                Bound::Symbol(Symbol { address, entry, table, needs_entry: false }),
                pointer,
            ));
        }
        let needs_entry = matches!(op, Op::GotGlobal | Op::GotTlsOffset | Op::TlsIndex);
        match op {
            Op::Global | Op::RelativeGlobal | Op::PltGlobal | Op::TlsOffset => {}
            Op::GotGlobal | Op::GotTlsOffset => address = self.case.state.load(entry, 8 * word),
            Op::TlsIndex => address = entry,
            _ => return Err(unknown(format!("`{}` has no meaning but its pattern", op.name()))),
        }
        self.case.show("the symbol", address);
        Ok((Bound::Symbol(Symbol { address, entry, table, needs_entry }), address))
    }

    fn operand(&mut self, operand: OperandId, ty: Ty, is_boolean: bool) -> Built<(Bound, Term)> {
        match self.tables[operand].kind {
            OperandKind::Register(_) => Ok(self.input(ty, is_boolean)),
            OperandKind::Symbol { op, alignment, .. } => self.leaf(op, ty, alignment),
            OperandKind::Immediate(_) => {
                // The matcher tries a constant with its sign, and then without.
                let number = self.case.any_number(operand);
                let value = self.case.terms().resize(number, ty.lane().bits(), Op::SExt);
                let [signed, unsigned] =
                    [Op::SExt, Op::ZExt].map(|op| self.case.terms().resize(value, 64, op));
                let signed_fits = self.case.fits(signed, operand);
                let tried = self.case.terms().select(signed_fits, signed, unsigned);
                let is_found = self.case.terms().binary(Op::Eq, tried, number);
                self.case.assume(is_found);
                Ok((Bound::Number(number), self.in_each_lane(value, ty)))
            }
            OperandKind::Choice { alternatives, .. } => {
                possible(self.depth < MAX_DEPTH)?;
                let outer = self.case.choices.group;
                self.case.choices.group = if outer == 0 {
                    1 + self.virtuals.len() + self.case.terms().count()
                } else {
                    outer
                };
                self.depth += 1;
                let chosen = self.choice(alternatives, ty, is_boolean);
                (self.depth, self.case.choices.group) = (self.depth - 1, outer);
                chosen
            }
            _ => Err(Skip::Impossible),
        }
    }

    fn choice(
        &mut self,
        alternatives: &[AlternativeId],
        ty: Ty,
        is_boolean: bool,
    ) -> Built<(Bound, Term)> {
        let (tables, mut options) = (self.tables, Vec::new());
        for &alternative in alternatives {
            for &id in &self.selection.patterns[alternative.index()] {
                let option = if self.selection.inexact.contains(&id) {
                    Way::Inexact(id)
                } else {
                    Way::Exact(alternative)
                };
                if !options.contains(&option)
                    && allowed(&tables[id].matches).contains(ty)
                    && self.case.may_require(tables[id].requires)
                {
                    options.push(option);
                }
            }
        }
        match self.case.choose(&options)? {
            Way::Inexact(id) => {
                self.case.claim.patterns.push(id);
                let (value, frame) = self.bind_pattern(id, ty, is_boolean)?;
                Ok((Bound::Pattern(id, frame), value))
            }
            Way::Exact(id) => {
                let bound = self.any_alternative(id)?;
                let value = self.value_alone(&bound, ty)?;
                Ok((bound, value))
            }
        }
    }

    fn any_alternative(&mut self, id: AlternativeId) -> Built<Bound> {
        let (tables, form) = (self.tables, &self.tables[id].form);
        self.case.require(form.requires)?;
        let mut frame = Frame::new();
        for spec in form.operands {
            let bound = match tables[spec.ty].kind {
                _ if tables[spec.ty].distance.is_some() => {
                    let bits = tables.address_bits();
                    Bound::Field(self.case.terms().input(bits))
                }
                OperandKind::Register(class)
                    if tables[id].displaces && tables[class].pool.is_none() =>
                {
                    Bound::Register(self.virtual_for(Contents::Fixed(tables.frame.stack_pointer)))
                }
                OperandKind::Register(_) => {
                    let any = self.case.terms().input(128);
                    Bound::Register(self.virtual_for(Contents::Bits(any, None)))
                }
                OperandKind::Choice { alternatives, .. } => {
                    let is_given = |inner: &AlternativeId| {
                        self.selection.selectable.contains(inner)
                            && self.case.may_require(tables[*inner].form.requires)
                    };
                    let options: Vec<_> = alternatives.iter().copied().filter(is_given).collect();
                    let inner = self.case.choose(&options)?;
                    self.any_alternative(inner)?
                }
                _ => Bound::Field(self.case.any_number(spec.ty)),
            };
            frame.push((bound, None));
        }
        let mut cells = Vec::new();
        for &pattern in &self.selection.patterns[id.index()] {
            for step in tables[pattern].emits.earlier_steps() {
                visit(step, &mut |part| {
                    let defs = match *part {
                        Emit::Instruction(own, _) => tables[own].form.defs,
                        Emit::Alternative(own, _) => tables[own].form.defs,
                        _ => &[],
                    };
                    cells.extend(
                        defs.iter()
                            .flat_map(|&reg| tables[reg].spans)
                            .map(|span| usize::from(span.cell)),
                    );
                });
            }
        }
        cells.sort_unstable();
        cells.dedup();
        let any =
            |cell: usize| (cell, self.case.terms().input(tables.semantics.cells[cell].bits.into()));
        Ok(Bound::Alternative(id, frame, cells.into_iter().map(any).collect()))
    }

    fn node(
        &mut self,
        op: Op,
        mut ty: Ty,
        memory: Ty,
        operands: &[Match],
        frame: &mut Frame,
    ) -> Built<Term> {
        let legal = self.case.legal_types();
        let of_operands = |count: usize| {
            let types = operands[..count].iter().fold(legal, |all, operand| all & allowed(operand));
            Vec::from_iter(types.iter().filter(|&from| is_typed(op, ty, from)))
        };
        let from = match op.shape() {
            Shape::Convert | Shape::Store => self.case.choose(&of_operands(1))?,
            Shape::Join => self.case.choose(&of_operands(2))?,
            _ if op.is_compare() => self.case.choose(&of_operands(2))?,
            _ => ty,
        };
        if op == Op::TlsAddress {
            return Err(unknown("`tls_address` has no meaning but its pattern"));
        } else if op.shape() == Shape::Store {
            ty = from;
        }
        let widest = ty.bits() - u32::from(matches!(op, Op::ZExtLoad | Op::SExtLoad));
        possible(
            is_typed(op, ty, from)
                && (memory == Ty::Void || !ty.is_float() && memory.bits() <= widest),
        )?;
        let mut values = Vec::new();
        for (index, (operand, own)) in
            operands.iter().zip(self.case.operand_types(op, ty, from)).enumerate()
        {
            values.push(self.bind(operand, own, is_condition(op, index), frame)?);
            if is_condition(op, index) {
                let is_boolean = self.case.terms().with(Op::Ule, values[index], 1);
                self.case.assume(is_boolean);
            }
        }
        if matches!(op, Op::Store | Op::AtomicStore | Op::Bitcast | Op::LowWord | Op::HighWord) {
            values[0] = self.as_read_back(&operands[0], from, values[0]);
        }
        let always = self.case.terms().truth(true);
        match (op.shape(), &values[..]) {
            (Shape::Load | Shape::Store | Shape::Exchange, _) => {
                Ok(self.access(op, ty, memory, &values))
            }
            (Shape::Effect(_), &[.., target]) => {
                let is_taken =
                    if op == Op::Branch { self.case.terms().is_nonzero(values[0]) } else { always };
                let bits = self.tables.address_bits();
                let mut target = self.case.terms().resize(target, bits, Op::ZExt);
                if operands.last().is_some_and(|own| is_computed(self.tables, own)) {
                    target =
                        self.case.terms().with(Op::Shl, target, self.tables.code_shift().into());
                }
                self.jump = Some((is_taken, target));
                Ok(always)
            }
            (Shape::Effect(_), _) => Ok(always),
            (_, &[pointer, number]) if op == Op::InSpace => {
                Ok(self.case.state.in_space(pointer, number))
            }
            _ => Ok(self.case.specified(op, ty, &values)),
        }
    }

    /// A NaN that has been in a register which converts it need not come back with the same bits.
    fn as_read_back(&mut self, operand: &Match, ty: Ty, value: Term) -> Term {
        let tables = self.tables;
        let class = match *operand {
            Match::Operand { operand, .. } => tables[operand].kind.class(),
            _ => self.home_of(ty),
        };
        match class.map(|id| &tables[id]) {
            Some(class) if ty.is_float() && class.converts_floats => {
                let held = self.case.terms().unary(Op::FpExt, class.bits.into(), value);
                self.case.terms().unary(Op::FpTrunc, ty.bits(), held)
            }
            _ => value,
        }
    }

    pub(super) fn access(&mut self, op: Op, ty: Ty, memory: Ty, values: &[Term]) -> Term {
        let bits = if memory == Ty::Void { ty } else { memory }.bits();
        let address = values[usize::from(op.shape() == Shape::Store)];
        let least = match op {
            Op::AtomicLoad | Op::AtomicStore | Op::CmpXchg => None,
            Op::UnalignedLoad | Op::UnalignedStore => Some(1),
            _ => self.tables.processors.iter().map(|own| own.alignment).min(),
        };
        let misaligned = self.case.terms().with(
            Op::And,
            address,
            i64::from(least.unwrap_or(u32::MAX).min(bits / 8)) - 1,
        );
        let is_aligned = self.case.terms().with(Op::Eq, misaligned, 0);
        self.case.assume(is_aligned);
        self.accesses
            .extend((!self.case.state.is_in_space(address)).then_some((address, bits / 8)));
        self.case.claim.has_floats |= ty.is_float();

        let (old, mut when) = (self.case.state.load(address, bits), self.case.terms().truth(true));
        if op == Op::CmpXchg {
            let expected = self.case.terms().slice(values[1], 0, bits);
            let again = self.case.terms().unary(Op::ZExt, ty.bits(), expected);
            let has_zeros_above = self.case.terms().binary(Op::Eq, again, values[1]);
            self.case.assume(has_zeros_above);
            when = self.case.terms().binary(Op::Eq, old, expected);
        }
        if op.shape() != Shape::Load {
            let value =
                self.case.terms().slice(values[if op == Op::CmpXchg { 2 } else { 0 }], 0, bits);
            self.stores.push(Store { when, address, value });
        }
        match op {
            _ if bits == ty.bits() => old,
            Op::ZExtLoad => self.case.computed(Op::ZExt, ty, &[old]),
            Op::SExtLoad => self.case.computed(Op::SExt, ty, &[old]),
            _ => self.case.computed(Op::AnyExt, ty, &[old]),
        }
    }
}

/// Whether a target is a pointer in a register, and no symbol or block.
fn is_computed(tables: &Tables, target: &Match) -> bool {
    match *target {
        Match::Operand { operand, .. } => tables[operand].kind.class().is_some(),
        _ => !matches!(target, Match::Target(_)),
    }
}

/// The number in each slot that holds one.
pub(super) fn numbers(frame: &Frame) -> impl Fn(u8) -> Option<Term> {
    |slot| if let Bound::Number(number) = frame[usize::from(slot)].0 { Some(number) } else { None }
}
