//! What a call has besides its callee: its arguments, and how they and its results are passed.

use compact_str::CompactString;
use smallvec::SmallVec;

use super::{Alignment, NodeId, Nodes};
use crate::{Intrinsic, Op, Reg, Ty};

/// The further operands of a call, a return, an intrinsic, inline assembly or a vector.
#[derive(Clone, Default)]
pub struct Site {
    pub prototype: Prototype,
    pub values: Nodes,
    /// Once the convention has been applied: the register of each value, and those of the results.
    pub registers: SmallVec<[Reg; 8]>,
    pub result_registers: SmallVec<[Reg; 4]>,
    /// The bytes of its arguments on the stack, if they may be pushed.
    pub stack_bytes: u32,
    pub manner: Manner,
    /// If the call only stands for an operation, and may go when its results are unused: the first
    /// of the nodes that pass its arguments.
    pub operation_start: Option<NodeId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Manner {
    #[default]
    Plain,
    MayBeTail,
    MustBeTail,
    /// The block ends in `Invoke`, whose first edge goes to the landing pad with this number.
    Unwinds(u32),
    /// One of the function's pieces of inline assembly.
    Assembly(u32),
    /// The same, where the block ends in `AssemblyJump`. Its labels are all edges but the last.
    AssemblyGoto(u32),
    Intrinsic(Intrinsic),
}

/// The name of a calling convention, which a target's description gives its meaning.
#[derive(Clone, PartialEq)]
pub struct Keyword(CompactString);

#[derive(Clone, Default, PartialEq)]
pub struct Prototype {
    pub convention: Keyword,
    pub parameters: SmallVec<[Passed; 4]>,
    pub results: SmallVec<[Passed; 1]>,
    pub variadic: bool,
}

/// An argument or result: a value, or an array of `count` of them.
#[derive(Clone, Copy, PartialEq)]
pub struct Passed {
    pub ty: Ty,
    pub count: u32,
    pub alignment: Alignment,
    /// `ZExt`, `SExt` or `AnyExt`.
    pub extension: Op,
    pub pointer: bool,
    /// The integer was a vector until lowering.
    pub vector: bool,
    /// That vector's lanes were floats.
    pub of_floats: bool,
    /// It is the address at which the function leaves its result.
    pub struct_result: bool,
    /// The IR marks it `inreg`, whose meaning is up to the convention.
    pub in_register: bool,
    /// It comes after the named arguments.
    pub variadic: bool,
    /// The value is the address of this many bytes, which are what is passed.
    pub by_value: Option<u32>,
    /// For a struct result or an operand of inline assembly: the one scalar that what it points at
    /// could be held as.
    pub pointee: Option<Ty>,
}

impl Keyword {
    /// The convention of C.
    pub const C: Keyword = Keyword(CompactString::const_new("ccc"));

    pub fn new(name: &str) -> Keyword {
        Keyword(name.into())
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for Keyword {
    fn default() -> Keyword {
        Keyword::C
    }
}

impl Prototype {
    /// One that takes and gives plain values.
    pub fn of_scalars(parameters: impl Iterator<Item = Ty>, results: &[Ty]) -> Prototype {
        Prototype {
            parameters: parameters.map(Passed::scalar).collect(),
            results: results.iter().copied().map(Passed::scalar).collect(),
            ..Prototype::default()
        }
    }
}

impl Site {
    /// The same call with other values.
    pub fn with_values(&self, values: Nodes) -> Site {
        Site { prototype: self.prototype.clone(), values, manner: self.manner, ..Site::default() }
    }
}

impl Passed {
    pub fn scalar(ty: Ty) -> Passed {
        Passed {
            ty,
            count: 1,
            alignment: Alignment::of(ty.bytes().next_power_of_two().into()),
            extension: Op::AnyExt,
            pointer: false,
            vector: false,
            of_floats: false,
            struct_result: false,
            in_register: false,
            variadic: false,
            by_value: None,
            pointee: None,
        }
    }

    pub fn pointer(ty: Ty) -> Passed {
        Passed { pointer: true, ..Passed::scalar(ty) }
    }

    /// The type of each element of each of `values`.
    pub fn elements(values: &[Passed]) -> impl Iterator<Item = Ty> {
        values.iter().flat_map(|value| std::iter::repeat_n(value.ty, value.count as usize))
    }
}
