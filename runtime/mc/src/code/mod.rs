//! One instruction with all its operands, as text and as bytes.
//!
//! The compiler, the assembler and the disassembler meet here, so a record's syntax and bits are
//! each interpreted in one place. A value that is not known yet is an index into the caller's
//! table.

mod decode;
mod describe;
mod encode;
mod fusion;
mod packet;
mod print;
mod suffix;

use std::collections::VecDeque;

use smallvec::SmallVec;
use tdc_tables::*;

pub use decode::{Decoded, Reader, Relocated};
pub use describe::describe;
pub use encode::{Encoded, Fixup, Known, Site, encode, encode_data};
pub use fusion::{Pair, pairs, unfused};
pub use packet::{Placed, arrange, fits_slots, forwarded};
pub use print::{print, print_close, print_distance, print_packet};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    pub id: InstructionId,
    /// One for each operand of the instruction.
    pub args: Vec<Arg>,
    /// How many instructions back in its packet a forwarded operand is written.
    pub producer: u8,
    /// The bytes that it was read from beyond those of its shortest encoding.
    pub excess: u8,
    /// A bit for each word of its packet that a suffix marks.
    pub marks: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    /// A member of the operand's class.
    Register(Reg),
    Registers(u64),
    /// An immediate, or a distance from the start of the instruction or its packet.
    Number(i64),
    Value(u32),
    Alternative(AlternativeId, Vec<Arg>),
}

impl Code {
    pub fn new(id: InstructionId, args: Vec<Arg>) -> Code {
        Code { id, args, producer: 0, excess: 0, marks: 0 }
    }

    #[inline]
    pub fn size(&self, tables: &Tables) -> usize {
        self.own_size(tables) + self.added(tables, |one| one.size().into())
    }

    /// Without prefixes and extensions.
    pub fn own_size(&self, tables: &Tables) -> usize {
        let own = match tables[self.id].layout {
            Some(_) => tables.own_size(self.id, self.given()),
            None => tables[self.id].least_size.into(),
        };
        own + usize::from(self.excess)
    }

    pub fn chunk_sizes(&self, tables: &Tables) -> ChunkSizes {
        tables.chunk_sizes(self.id, self.given())
    }

    fn given(&self) -> impl Iterator<Item = Given> + use<> {
        fn flatten(args: &[Arg], out: &mut SmallVec<[Given; 12]>) {
            for arg in args {
                match *arg {
                    Arg::Register(reg) => out.push(Given::Register(reg)),
                    Arg::Number(number) => out.push(Given::Number(number)),
                    Arg::Alternative(id, ref inner) => {
                        out.push(Given::Alternative(id));
                        flatten(inner, out);
                    }
                    Arg::Registers(_) | Arg::Value(_) => out.push(Given::Unknown),
                }
            }
        }
        let mut given = SmallVec::new();
        flatten(&self.args, &mut given);
        given.into_iter()
    }

    /// The bytes before the instruction's own.
    pub fn prefix_size(&self, tables: &Tables) -> usize {
        self.added(tables, |one| one.prefix.size())
    }

    /// The sum over all its alternatives.
    fn added(&self, tables: &Tables, bytes: fn(&Alternative) -> usize) -> usize {
        fn sum(tables: &Tables, args: &[Arg], bytes: fn(&Alternative) -> usize) -> usize {
            let own = |arg: &Arg| match arg {
                Arg::Alternative(id, args) => bytes(&tables[*id]) + sum(tables, args, bytes),
                _ => 0,
            };
            args.iter().map(own).sum()
        }
        sum(tables, &self.args, bytes)
    }

    pub fn has_values(&self) -> bool {
        self.args.iter().any(Arg::has_values)
    }

    /// The condition under which it runs, unless it always does.
    pub fn condition(&self, tables: &Tables) -> Option<&Arg> {
        let index = usize::from(tables[self.id].predicate?);
        let always = tables[tables[self.id].form.operands[index].ty].kind.default();
        Some(&self.args[index])
            .filter(|arg| !matches!(arg, Arg::Alternative(id, _) if Some(*id) == always))
    }

    /// The conditions that it gives to the instructions after it.
    pub fn announced(&self, tables: &Tables) -> VecDeque<Arg> {
        let condition = |&is_same: &bool| match &self.args[0] {
            Arg::Alternative(id, args) if !is_same => {
                Arg::Alternative(tables[*id].opposite.unwrap_or(*id), args.clone())
            }
            same => same.clone(),
        };
        tables[self.id].announces.iter().map(condition).collect()
    }
}

impl Arg {
    fn has_values(&self) -> bool {
        self.any_value(&|_| true)
    }

    pub fn any_value(&self, test: &impl Fn(u32) -> bool) -> bool {
        match self {
            Arg::Alternative(_, args) => args.iter().any(|arg| arg.any_value(test)),
            Arg::Value(index) => test(*index),
            _ => false,
        }
    }

    /// What it stands for in a description's arithmetic.
    pub fn number(&self, tables: &Tables) -> Option<i64> {
        match *self {
            Arg::Register(reg) => Some(tables[reg].encoding.into()),
            Arg::Registers(set) => Some(set as i64),
            Arg::Number(number) => Some(number),
            Arg::Alternative(id, _) => Some(tables[id].form.bits.fixed as i64),
            Arg::Value(_) => None,
        }
    }
}

/// Whether the form's conditions hold. Those on a value that is not known yet wait until encoding.
pub fn is_valid(tables: &Tables, form: &Form, args: &[Arg]) -> bool {
    let slot = |index: u8| args[usize::from(index)].number(tables);
    form.valid.iter().all(|condition| match condition.evaluate(&slot) {
        Some(truth) => truth != 0,
        None => args.iter().any(|arg| matches!(arg, Arg::Value(_))),
    })
}

/// Fills in the registers that need not be written: the only one of a class, one that follows
/// another, and for a tied operand that of its result. Says whether each can have that.
pub fn tie(tables: &Tables, form: &Form, args: &mut [Arg]) -> bool {
    form.operands.iter().enumerate().all(|(index, spec)| {
        if let (Arg::Number(_), OperandKind::Register(class)) = (&args[index], tables[spec.ty].kind)
            && let &[only] = tables[class].members
        {
            args[index] = Arg::Register(only);
        }
        if spec.follows
            && let (Some(class), &Arg::Register(before)) =
                (tables[spec.ty].kind.class(), &args[index - 1])
        {
            let next = Arg::Register(tables.member_after(class, before));
            let given = std::mem::replace(&mut args[index], next);
            return matches!(given, Arg::Number(_)) || given == args[index];
        }
        let Role::Tied(result) = spec.role else { return true };
        let (OperandKind::Register(class), Arg::Register(reg)) =
            (tables[spec.ty].kind, &args[usize::from(result)])
        else {
            return false;
        };
        view(tables, class, *reg).map(|view| args[index] = Arg::Register(view)).is_some()
    })
}

/// The member of `class` that has the storage of `reg`.
pub fn view(tables: &Tables, class: ClassId, reg: Reg) -> Option<Reg> {
    let mut members = tables[class].members.iter().copied();
    let own = members.clone().find(|&member| member == reg);
    own.or_else(|| members.find(|&member| tables[member].storage == tables[reg].storage))
}

/// Puts the readings of an instruction shortest first, and drops those after one that is sure to fit.
pub(crate) fn keep_shortest(tables: &Tables, readings: &mut Vec<Code>) {
    readings.sort_by_key(|code| (code.size(tables), code.has_values()));
    readings.truncate(readings.iter().take_while(|code| code.has_values()).count() + 1);
}

/// Whether it reads what its own packet writes.
pub fn is_forwarding(tables: &Tables, code: &Code) -> bool {
    packet::forwarded(tables, tables[code.id].form.operands, &code.args).is_some()
}

/// The instruction set that these features select.
pub fn mode(tables: &'static Tables, features: u64) -> Option<&'static CodeMode> {
    tables.elf.modes.iter().find(|mode| mode.requires.holds(features))
}

/// The bytes that do nothing in the delay slot of an instruction. There are none if it has no slot.
pub fn slot_padding(tables: &'static Tables, features: u64, id: InstructionId) -> Vec<u8> {
    let padding = mode(tables, features).map_or(&[0][..], |mode| mode.padding_with(features));
    padding.iter().copied().cycle().take(tables[id].slot_size()).collect()
}
