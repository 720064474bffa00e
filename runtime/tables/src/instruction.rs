//! Instructions and their operands: syntax, bits and effects.

use crate::{AlternativeId, ClassId, DecisionId, InstructionId, Op, OperandId, Reg, Requires};

data! {
    /// What an instruction and an operand's alternative have in common.
    pub struct Form {
        pub name: &'static str,
        /// `file:line` of the record.
        pub origin: &'static str,
        /// Results first.
        pub operands: &'static [OperandSpec],
        pub syntax: &'static [Piece],
        pub bits: Encoding,
        pub requires: Requires,
    }

    pub struct Instruction {
        pub form: Form,
        pub defs: &'static [Reg],
        pub uses: &'static [Reg],
        pub kind: Kind,
        pub may_load: bool,
        pub may_store: bool,
        pub side_effects: bool,
        pub schedule_class: u16,
        /// The branch that is taken when this one is not.
        pub opposite: Option<InstructionId>,
        /// The same branch with more reach.
        pub longer: Option<InstructionId>,
    }

    pub enum Kind {
        Plain,
        Call,
        /// Control may also go on to the next instruction.
        Branch,
        Jump,
        Return,
    }

    /// One way to write an operand, such as an addressing mode or a condition.
    pub struct Alternative {
        pub form: Form,
        /// Bits that follow the instruction's own, in the order of its syntax.
        pub extension: Encoding,
        pub opposite: Option<AlternativeId>,
        /// Its operands are a base register and an offset, so it can address the frame.
        pub displaces: bool,
    }

    pub struct OperandSpec {
        pub name: &'static str,
        pub ty: OperandId,
        pub role: Role,
    }

    pub enum Role {
        Use,
        /// A use that must be in the register of the result with this index.
        Tied(u8),
        Def,
        /// A result that is written before every operand has been read.
        EarlyDef,
        /// A register that is read and then changed, such as the base of a post-increment.
        Update,
    }

    pub enum Piece {
        Text(&'static str),
        Operand(u8),
    }

    pub struct Encoding {
        pub width: u8,
        /// The bits that are the same for all operands.
        pub fixed: u128,
        pub fields: &'static [Field],
    }

    /// `width` bits of an operand, starting at its bit `from`, go to bit `to` and up.
    pub struct Field {
        pub operand: u8,
        pub from: u8,
        pub to: u8,
        pub width: u8,
    }

    pub struct OperandType {
        pub name: &'static str,
        pub kind: OperandKind,
    }

    pub enum OperandKind {
        Register(ClassId),
        /// A set of registers: bit N stands for the class's Nth member.
        RegisterList { class: ClassId, separator: &'static str },
        Immediate(Immediate),
        /// The symbol and offset of an `op` leaf, whose sum is a multiple of `alignment`.
        Symbol { op: Op, alignment: u32 },
        /// A block, or a distance in bytes from the instruction's start.
        Target(Immediate),
        Choice { alternatives: &'static [AlternativeId], matcher: DecisionId },
    }

    pub enum Immediate {
        /// A field stands for `(field << shift) + bias`.
        Linear { bits: u8, signed: bool, shift: u8, bias: i64, may_be_zero: bool },
        /// Values with their fields, sorted. The values of a float are its bits.
        Table { entries: &'static [(i64, u32)], float_bits: u8 },
    }
}

impl Role {
    pub fn writes(self) -> bool {
        matches!(self, Role::Def | Role::EarlyDef | Role::Update)
    }

    pub fn reads(self) -> bool {
        !matches!(self, Role::Def | Role::EarlyDef)
    }
}

impl Form {
    pub fn results(&self) -> usize {
        self.operands.iter().take_while(|operand| !operand.role.reads()).count()
    }
}

impl Immediate {
    /// The field that stands for `value`, if there is one.
    pub fn encode(&self, value: i64) -> Option<u64> {
        match *self {
            Immediate::Linear { bits, signed, shift, bias, may_be_zero } => {
                let (scaled, spare) = (value.wrapping_sub(bias), 64 - u32::from(bits));
                let field = ((scaled >> shift) as u64) << spare >> spare;
                let extended = if signed { (field as i64) << spare >> spare } else { field as i64 };
                (extended << shift == scaled && (may_be_zero || field != 0)).then_some(field)
            }
            Immediate::Table { entries, .. } => {
                let index = entries.binary_search_by_key(&value, |entry| entry.0).ok()?;
                Some(entries[index].1.into())
            }
        }
    }

    pub fn fits(&self, value: i64) -> bool {
        self.encode(value).is_some()
    }
}
