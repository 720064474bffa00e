//! What instructions do, the state that they do it to, and how a program reaches its host.
//!
//! All semantics lie in one list, where equal parts are kept once and a part comes before its users.
//! They have no types here, since those depend on the alternatives that an instruction is given.

use crate::{ClassId, FlagId, MeaningId, Op, Reg, Ty};

/// The most cells that the registers of a description may have.
pub const MAX_CELLS: usize = 4096;

data! {
    pub struct Semantics {
        pub meanings: &'static [Meaning],
        /// What local values are called.
        pub names: &'static [&'static str],
        pub cells: &'static [Cell],
        pub flags: &'static [Flag],
        /// What holds of the flags in compiled code.
        pub invariants: &'static [MeaningId],
        pub specifications: &'static [Specification],
        pub thread_pointer: Option<Reg>,
        pub host: Option<Host>,
        /// The address of a byte that stands for standard input and output.
        pub console: Option<u64>,
        /// What GDB calls the architecture, if it knows it.
        pub architecture: &'static str,
        pub debug_groups: &'static [DebugGroup],
    }

    /// A value, a place or a statement. The prelude's `Semantics.td` explains each.
    pub enum Meaning {
        Number(i64),
        Operand(u8),
        /// The counter or the register of a loop.
        Variable(u8),
        /// A value with a local name, by its index among the names.
        Named(u16, MeaningId),
        /// What the alternative that an operand has calls by this name.
        Of(u8, u16),
        Register(Reg),
        Flag(FlagId),
        Feature(u8),
        /// The register of a class that has this encoding.
        Member(ClassId, MeaningId),
        Part(MeaningId, u8),
        EncodingOf(MeaningId),
        Pc,
        PcAndMode,
        NextPc,
        /// The address of an alternative's extension.
        Here,
        AccessSize,
        WithSize { bytes: MeaningId, value: MeaningId },
        Undefined,
        Unchanged,
        GetByte,
        Sized { bits: MeaningId, value: MeaningId },
        /// Operands that the operation lacks repeat its first.
        Apply(Op, [MeaningId; 3]),
        Load(MeaningId),
        Slice { value: MeaningId, lowest: MeaningId, bits: MeaningId },
        Concat { high: MeaningId, low: MeaningId },
        Lanes { count: MeaningId, bits: MeaningId, counter: u8, lane: MeaningId },

        Nothing,
        Both(MeaningId, MeaningId),
        Set { place: MeaningId, value: MeaningId },
        When { condition: MeaningId, body: MeaningId },
        Repeat { count: MeaningId, counter: u8, body: MeaningId },
        /// The variable after `register` counts.
        Each { list: u8, register: u8, body: MeaningId },
        Trap,
        Opaque,
        CallHost,
        PutByte(MeaningId),
        Halt(MeaningId),
    }

    /// What an intrinsic does. Its variables are the count and the size of its lanes, and then its
    /// arguments.
    pub struct Specification {
        pub origin: &'static str,
        pub intrinsic: &'static str,
        /// Each has the type of the results, which may be `Void`, and then those of the arguments.
        pub signatures: &'static [&'static [Ty]],
        pub conditions: &'static [MeaningId],
        pub results: &'static [MeaningId],
        pub effects: MeaningId,
    }

    /// At most 64 bits of the registers. No two overlap, and each flag has its own.
    pub struct Cell {
        pub bits: u8,
        /// The narrowest register that has all of it.
        pub register: Reg,
    }

    /// Some bits of a cell.
    pub struct Span {
        pub cell: u16,
        pub lowest: u8,
        pub bits: u8,
    }

    pub struct Flag {
        pub name: &'static str,
        pub register: Reg,
        pub spans: &'static [Span],
    }

    /// What a write leaves in the bits of a register that are above its class's.
    pub enum Fill {
        Unknown,
        Kept,
        Zeros,
        Ones,
        Sign,
    }

    /// The registers and the numbers with which a program asks the host for a service.
    pub struct Host {
        pub number: Reg,
        pub arguments: &'static [Reg],
        pub result: Reg,
        pub services: &'static [(u64, Service)],
    }

    pub enum Service {
        Exit,
        Read,
        Write,
        Open,
        OpenAt,
        Close,
        Seek,
    }

    /// Registers that GDB knows under one name, each with its own.
    pub struct DebugGroup {
        pub name: &'static str,
        pub registers: &'static [(&'static str, MeaningId)],
    }
}

impl Meaning {
    /// The parts that it is made of.
    pub fn parts(self) -> impl Iterator<Item = MeaningId> {
        use Meaning::*;
        let parts = match self {
            Named(_, a) | Member(_, a) | Part(a, _) | EncodingOf(a) | Load(a) => {
                [Some(a), None, None]
            }
            Each { body: a, .. } | PutByte(a) | Halt(a) => [Some(a), None, None],
            WithSize { bytes: a, value: b }
            | Sized { bits: a, value: b }
            | Concat { high: a, low: b }
            | Both(a, b)
            | Set { place: a, value: b }
            | When { condition: a, body: b }
            | Repeat { count: a, body: b, .. } => [Some(a), Some(b), None],
            Slice { value: a, lowest: b, bits: c } | Lanes { count: a, bits: b, lane: c, .. } => {
                [Some(a), Some(b), Some(c)]
            }
            Apply(op, operands) => {
                [0, 1, 2].map(|index| (index < op.shape().arity()).then_some(operands[index]))
            }
            _ => [None; 3],
        };
        parts.into_iter().flatten()
    }
}

impl Service {
    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        match self {
            Service::Exit | Service::Close => 1,
            Service::Open => 2,
            Service::Read | Service::Write | Service::OpenAt | Service::Seek => 3,
        }
    }
}

/// The one of `statements` that gives a name to a value.
pub fn definition(
    meaning: &impl Fn(MeaningId) -> Meaning,
    statements: MeaningId,
    name: u16,
) -> Option<MeaningId> {
    match meaning(statements) {
        Meaning::Named(own, _) if own == name => Some(statements),
        Meaning::Both(first, second) => {
            definition(meaning, first, name).or_else(|| definition(meaning, second, name))
        }
        _ => None,
    }
}
