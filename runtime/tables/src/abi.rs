//! Calling conventions, variable arguments and the stack frame.

use crate::{Emit, Reg, Requires, Ty, TypeSet};

data! {
    pub struct Convention {
        pub name: &'static str,
        /// Its names in IR, such as `ccc`.
        pub keywords: &'static [&'static str],
        pub requires: Requires,
        pub arguments: &'static [Rule],
        pub results: &'static [Rule],
        /// In the order in which they are saved, lowest address first.
        pub callee_saved: &'static [Reg],
        /// A function gives back the address of its struct result.
        pub returns_struct_address: bool,
        /// A struct result that could be held as one of these is returned as that.
        pub struct_results: TypeSet,
        /// What the stack pointer is aligned to on entry, if that is less than usual.
        pub entry_alignment: Option<u32>,
        /// Several results are returned as the array of their bytes.
        pub packs_results: bool,
        /// A narrow value that the IR marks as extended is sure to be so.
        pub trusts_extension: bool,
        /// What comes before the prologue, and the bytes that it leaves on the stack.
        pub entry: Option<Emit>,
        pub entry_bytes: u32,
        /// What it returns with, if that is not the pattern for `ret`.
        pub returns: Option<Emit>,
        /// Each register of the caller's that `entry` gives another name, with that name. If there
        /// are any, `entry` and `returns` also keep all of `callee_saved`.
        pub window: &'static [(Reg, Reg)],
        pub origin: &'static str,
        pub save_areas: &'static [SaveArea],
        pub va_list: &'static [VaField],
        /// Where a variadic call says how many of these registers it has filled.
        pub count: Option<(Reg, &'static [Reg])>,
    }

    /// Rules are tried in order until one finds a place for the value.
    pub enum Rule {
        If(Condition, &'static Rule),
        /// Widens an integer, and goes on to the next rule.
        Promote(Ty),
        /// A narrow integer is in the first bytes of its place. Goes on to the next rule.
        AsBytes,
        /// The receiver rounds a float to its type. Goes on to the next rule.
        Round,
        /// A float is passed as the integer with its bits. Goes on to the next rule.
        AsInteger,
        /// The reverse, with the narrowest float that has registers. Goes on to the next rule.
        AsFloat,
        /// Each part of a vector is a value of its own, by the time that the other rules see it.
        SplitVectors,
        Registers(RegisterRule),
        /// The value cannot be passed, for this reason.
        Refuse(&'static str),
        /// No later value gets one of these. Goes on to the next rule.
        UseUp(&'static [Reg]),
        /// The value is also put in this register.
        Also(Reg, &'static Rule),
        /// Slots are multiples of `slot` bytes, and aligned as the value is, up to `max_alignment`.
        Stack { slot: u32, max_alignment: u32, min_size: u32 },
    }

    /// A value in several parts gets neighbouring registers, or else none and uses them all up.
    pub struct RegisterRule {
        pub registers: &'static [Reg],
        /// A value that is aligned to twice their size starts at an even place in the list.
        pub aligned: bool,
        /// Registers that one value skips stay free for later ones.
        pub backfills: bool,
        /// A value for which there are too few leaves them to later ones.
        pub leaves_rest: bool,
        /// The registers stand for the words just below the arguments on the stack, so a value may
        /// begin in the one and end on the other.
        pub splits: bool,
        /// The parts of a value take their registers in reverse.
        pub descends: bool,
        /// The value also uses up the place that the later rules would give to its bits.
        pub keeps_place: bool,
        /// How many registers a value may take, if not every number.
        pub counts: &'static [u32],
    }

    pub enum Condition {
        Type(TypeSet),
        Pointer,
        /// One of at least so many bytes.
        Vector(u32),
        FloatVector,
        Half,
        ByValue,
        StructResult,
        InRegister,
        /// It is `signext`, or `zeroext` and so narrow that its register's sign is 0.
        SignExtended,
        /// The function takes any number of arguments.
        Variadic,
        /// The value comes after the named arguments.
        Unnamed,
    }

    /// Argument registers that a variadic function stores on entry, if its named arguments left
    /// them.
    pub struct SaveArea {
        pub registers: &'static [Reg],
        pub ty: Ty,
        /// It ends where the arguments on the stack begin.
        pub adjoins: bool,
    }

    pub struct VaField {
        pub offset: u32,
        pub ty: Ty,
        pub value: VaValue,
    }

    pub enum VaValue {
        NextStackArgument,
        AreaStart(u8),
        AreaEnd(u8),
        /// Minus the number of bytes that were stored.
        AreaOffset(u8),
        /// The block in which all areas lie, each with room for all its registers.
        Block,
        BlockOffset(u8),
    }

    pub struct Frame {
        pub stack_pointer: Reg,
        pub frame_pointer: Reg,
        /// How far above its own saved value the frame pointer points.
        pub frame_pointer_bias: u32,
        /// How far below the last byte that was pushed the stack pointer points.
        pub stack_pointer_bias: u32,
        /// The frame is reached only through the frame pointer, which is a copy of the stack
        /// pointer.
        pub is_based: bool,
        /// The register that a call writes. Without one, a call pushes the return address.
        pub return_address: Option<Reg>,
        /// The pointer of the stack that it is pushed on, if code cannot find it there.
        pub return_stack: Option<Reg>,
        /// A function sets up the frame pointer if it makes calls, whatever the IR asks.
        pub records_in_callers: bool,
        /// One step makes room for the saved registers and all below them, if they stay in reach.
        pub allocates_at_once: bool,
        /// Pushed below the saved registers, to make room for a small frame.
        pub fillers: &'static [Reg],
        /// Popping the return address makes the return free.
        pub returns_by_popping: bool,
        pub alignment: u32,
        /// Every offset up to this is within reach of any instruction that can address the frame.
        pub reach: u32,
        /// So is every such offset below the frame pointer.
        pub reaches_down: bool,
        /// The bytes that a caller leaves below its arguments on the stack.
        pub home_area: u32,
        /// The bytes below the stack pointer that no interrupt overwrites.
        pub red_zone: u32,
        /// Kept free in larger frames, to compute addresses in.
        pub scratch: &'static [Reg],
        /// Where a landing pad finds the exception, and its selector.
        pub exception: &'static [Reg],
        /// What a linker's code between a call and its function may overwrite, if that is known.
        pub call_temporaries: Option<&'static [Reg]>,
    }
}

impl crate::Tables {
    pub fn has_windows(&self) -> bool {
        self.conventions.iter().any(|own| !own.window.is_empty())
    }
}

impl Frame {
    /// The register through which the objects of a frame are usually reached.
    pub fn base(&self) -> Reg {
        if self.is_based { self.frame_pointer } else { self.stack_pointer }
    }
}
