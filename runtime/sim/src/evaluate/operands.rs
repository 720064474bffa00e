//! Follows names and operands to what they stand for.
//!
//! An alternative is entered when it is first used. Its own statements then run, since only then is
//! the size of its access known.

use tdc_mc::code::Arg;
use tdc_tables::*;

use super::{At, Gap, Result, Run};
use crate::Term;

/// An instruction or an alternative, with its operands.
pub(super) struct Frame<'a> {
    pub(super) form: &'static Form,
    alternative: Option<&'static Alternative>,
    args: &'a [Arg],
    /// For each operand that is an alternative, its frame.
    inner: Vec<usize>,
    relocation: Option<RelocationId>,
    /// The offset of its extension in the packet.
    pub(super) extension: usize,
    /// How many writes had been made when it was entered.
    pub(super) entered: Option<usize>,
    pub(super) variables: Vec<Variable>,
}

#[derive(Clone, Copy)]
pub(super) enum Variable {
    Number(u32),
    Register(Reg, ClassId),
    /// An argument of an intrinsic.
    Argument(Found),
}

/// What is left of a part once names and operands have been followed.
#[derive(Clone, Copy)]
pub(super) enum Found {
    /// With the class that says how much of it is meant.
    Register {
        reg: Reg,
        class: Option<ClassId>,
        is_forwarded: bool,
    },
    /// An immediate, of 64 bits.
    Number(Term),
    Value(Term),
    Meaning(At, MeaningId),
    Unchanged,
}

impl<'a> Run<'a> {
    /// `end` is the offset in the packet of the next extension.
    pub(super) fn add_frame(
        &mut self,
        form: &'static Form,
        alternative: Option<&'static Alternative>,
        args: &'a [Arg],
        outer_relocation: Option<RelocationId>,
        end: &mut usize,
    ) {
        let (index, relocation) = (self.frames.len(), form.relocation.or(outer_relocation));
        self.frames.push(Frame {
            form,
            alternative,
            args,
            inner: vec![0; args.len()],
            relocation,
            extension: *end,
            entered: None,
            variables: Vec::new(),
        });
        *end += alternative.map_or(0, |own| own.extension.size());
        for operand in form.in_syntax_order() {
            if let Arg::Alternative(id, args) = &args[operand] {
                let own = &self.tables.alternatives[id.index()];
                self.frames[index].inner[operand] = self.frames.len();
                self.add_frame(&own.form, Some(own), args, relocation, end);
            }
        }
    }

    pub(super) fn enter(&mut self, at: At) -> Result<()> {
        let frame = &mut self.frames[at.frame];
        if at.frame == 0 || frame.entered.is_some() {
            return Ok(());
        }
        frame.entered = Some(self.writes.len());
        match frame.form.semantics {
            Some(own) => {
                self.statement(At { access_size: at.access_size, ..self.at(at.frame) }, own)
            }
            None => Ok(()),
        }
    }

    pub(super) fn set_variable(&mut self, at: At, index: u8, value: Variable) {
        let variables = &mut self.frames[at.frame].variables;
        variables.resize(variables.len().max(usize::from(index) + 1), value);
        variables[usize::from(index)] = value;
        self.forget_names();
    }

    pub(super) fn members(&self, at: At, operand: u8) -> Result<Vec<Variable>> {
        let (frame, index) = (&self.frames[at.frame], usize::from(operand));
        match (self.tables[frame.form.operands[index].ty].kind, &frame.args[index]) {
            (OperandKind::RegisterList(list), &Arg::Registers(set)) => Ok(list
                .members(self.tables, set)
                .map(|reg| Variable::Register(reg, list.class))
                .collect()),
            _ => Err(self.wrong(at, "`each` needs a list of registers")),
        }
    }

    /// The surroundings of the alternative that an operand has.
    pub(super) fn inner(&self, at: At, operand: u8) -> At {
        At { frame: self.frames[at.frame].inner[usize::from(operand)], ..at }
    }

    /// The value of that alternative.
    pub(super) fn alternative(&self, at: At, operand: u8) -> Result<(At, MeaningId)> {
        let inner = self.inner(at, operand);
        let frame = &self.frames[inner.frame];
        Ok((inner, frame.alternative.and_then(|own| own.value).ok_or(Gap::Unsaid(frame.form))?))
    }

    /// Takes one step through a name or an operand, or gives the part itself.
    pub(super) fn follow(&mut self, at: At, id: MeaningId) -> Result<Found> {
        self.spend(at)?;
        let tables = self.tables;
        let register = |reg, class| Found::Register { reg, class, is_forwarded: false };
        Ok(match tables[id] {
            Meaning::Number(number) => Found::Number(self.state.terms.number(64, number)),
            Meaning::Register(reg) => register(reg, None),
            Meaning::Unchanged => Found::Unchanged,
            Meaning::Operand(index) => self.operand(at, index)?,
            Meaning::Named(_, value) => Found::Meaning(at, value),
            Meaning::Variable(index) => match self.frames[at.frame].variables[usize::from(index)] {
                Variable::Number(number) => {
                    Found::Number(self.state.terms.number(64, number.into()))
                }
                Variable::Register(reg, class) => register(reg, Some(class)),
                Variable::Argument(found) => found,
            },
            Meaning::Of(operand, name) => {
                let inner = self.inner(at, operand);
                let (form, text) =
                    (self.frames[inner.frame].form, tables.semantics.names[usize::from(name)]);
                match form.operands.iter().position(|spec| spec.name == text) {
                    _ if inner.frame == 0 => {
                        return Err(self.wrong(at, "`of` needs an alternative"));
                    }
                    Some(index) => self.operand(inner, index as u8)?,
                    None => {
                        match form.semantics.and_then(|all| definition(&|id| tables[id], all, name))
                        {
                            Some(value) => Found::Meaning(inner, value),
                            None => Found::Unchanged,
                        }
                    }
                }
            }
            Meaning::Member(class, number) => {
                let number = self.count(at, number, 0..=u16::MAX.into())?;
                let mut members = tables[class].members.iter();
                let member = members.find(|&&reg| u32::from(tables[reg].encoding) == number);
                let why =
                    || self.wrong(at, format!("`{}` has no member {number}", tables[class].name));
                register(*member.ok_or_else(why)?, Some(class))
            }
            Meaning::Part(whole, index) => {
                let parts = tables[self.register(at, whole)?].parts;
                let why = || self.wrong(at, format!("a register has no part {index}"));
                register(*parts.get(usize::from(index)).ok_or_else(why)?, None)
            }
            Meaning::EncodingOf(own) => {
                let encoding = tables[self.register(at, own)?].encoding;
                Found::Number(self.state.terms.number(64, encoding.into()))
            }
            _ => Found::Meaning(at, id),
        })
    }

    fn register(&mut self, at: At, id: MeaningId) -> Result<Reg> {
        match self.follow(at, id)? {
            Found::Register { reg, .. } => Ok(reg),
            Found::Meaning(inner, next) if (inner.frame, next) != (at.frame, id) => {
                self.register(inner, next)
            }
            _ => Err(self.wrong(at, "`PART` and `encoding_of` need a register")),
        }
    }

    fn operand(&mut self, at: At, index: u8) -> Result<Found> {
        let (tables, frame) = (self.tables, &self.frames[at.frame]);
        let spec = frame.form.operands[usize::from(index)];
        let (ty, terms) = (&tables[spec.ty], &mut self.state.terms);
        let number = match frame.args[usize::from(index)] {
            Arg::Register(reg) => {
                let is_forwarded = spec.role == Role::Forwarded;
                return Ok(Found::Register { reg, class: ty.kind.class(), is_forwarded });
            }
            Arg::Alternative(..) => {
                return self.alternative(at, index).map(|(at, value)| Found::Meaning(at, value));
            }
            Arg::Number(distance) if ty.distance.is_some() => {
                terms.with(Op::Add, self.packet.address, distance)
            }
            Arg::Value(value) => self.packet.values[value as usize],
            Arg::Registers(set) => terms.number(64, set as i64),
            // The field of a symbol, which its relocation has filled in.
            Arg::Number(field) if matches!(ty.kind, OperandKind::Symbol { .. }) => {
                let is_whole = frame.alternative.is_none_or(|own| own.prefix_relocation.is_none());
                let range = frame
                    .relocation
                    .filter(|_| is_whole)
                    .and_then(|id| tables[tables[id].range].range());
                terms
                    .number(64, range.and_then(|range| range.decode(field as u64)).unwrap_or(field))
            }
            Arg::Number(number) => terms.number(64, number),
        };
        Ok(match ty.kind {
            _ if ty.distance.is_some() => {
                Found::Value(terms.resize(number, terms.bits(self.packet.address), Op::ZExt))
            }
            OperandKind::Immediate(Immediate::Table { float_bits: bits @ 1.., .. }) => {
                Found::Value(terms.resize(number, bits.into(), Op::ZExt))
            }
            _ => Found::Number(number),
        })
    }
}
