//! The operations and their shapes. On vectors, arithmetic works lane by lane.
//!
//! Some nodes exist only after lowering:
//! - `Permute`, `Computed` and `Described` hold an index into the description's permutations or intrinsics.
//! - `MoreOperands` is the last operand of an intrinsic that has over three, and holds the rest.
//! - `OtherResult` is a result of its operand other than the first.
//! - `Pooled` is the address of a constant vector, whose low and high 64 bits are its operands.

/// How an operation's operands and result are typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// No operands and no place in a block: it is made afresh wherever it is used.
    Leaf,
    /// This many integers of the result's type.
    Int(u8),
    /// This many floats of the result's type.
    Float(u8),
    IntCompare,
    FloatCompare,
    /// Two integers, and a boolean that says whether an operation on them overflows.
    Overflow,
    /// Two integers of the result's type, and a boolean that is carried in.
    Carry,
    /// The same operands, and the boolean that is carried out.
    CarryOut,
    Convert,
    /// The low and the high half of the result's bits.
    Join,
    /// A condition and two values.
    Select,
    /// An address.
    Load,
    /// A value and an address.
    Store,
    /// An address, the expected value and the new one.
    Exchange,
    /// This many operands, and no result.
    Effect(u8),
    /// This many operands, whose lanes it moves or combines. It is only on vectors that registers
    /// hold.
    Lanes(u8),
    /// It is pure, and stands for something in the description's tables. Patterns cannot name it.
    Opaque,
    /// Made and consumed by the runtime. Patterns cannot name it.
    Internal,
}

macro_rules! ops {
    ($($shape:expr => { $($op:ident $name:literal)* })*) => {
        data! {
            /// The prelude's `Nodes.td` says what each means.
            #[derive(PartialOrd, Ord)]
            #[non_exhaustive]
            pub enum Op { $($($op,)*)* }
        }

        impl Op {
            pub const ALL: &[Op] = &[$($(Op::$op,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Op::$op => $name,)*)* }
            }

            #[inline]
            pub fn shape(self) -> Shape {
                const SHAPES: &[Shape] = &[$($({ let _ = Op::$op; $shape },)*)*];
                SHAPES[self as usize]
            }
        }
    };
}

ops! {
    Shape::Leaf => {
        Const "imm" FloatConst "fpimm" Global "global" GotGlobal "got_global"
        TlsOffset "tls_offset" GotTlsOffset "got_tls_offset" ThreadPointer "thread_pointer"
        RelativeGlobal "relative_global" PltGlobal "plt_global" TlsIndex "tls_index"
        DynamicTlsOffset "dynamic_tls_offset" CodeGlobal "code_global"
        Frame "frame" Undef "undef"
    }
    Shape::Int(1) => { Abs "abs" Ctlz "ctlz" Cttz "cttz" Ctpop "ctpop" Bswap "bswap" BitReverse "bitreverse"
        TlsAddress "tls_address" }
    Shape::Int(2) => {
        Add "add" Sub "sub" Mul "mul" SDiv "sdiv" UDiv "udiv" SRem "srem" URem "urem"
        MulHs "mulhs" MulHu "mulhu" And "and" Or "or" Xor "xor" Shl "shl" Srl "srl" Sra "sra"
        Rotl "rotl" Rotr "rotr" SMin "smin" SMax "smax" UMin "umin" UMax "umax"
        SAddSat "saddsat" UAddSat "uaddsat" SSubSat "ssubsat" USubSat "usubsat"
        InSpace "in_space"
    }
    Shape::Int(3) => { Fshl "fshl" Fshr "fshr" }
    Shape::Float(1) => {
        FNeg "fneg" FAbs "fabs" FSqrt "fsqrt" FFloor "ffloor" FCeil "fceil" FTrunc "ftrunc"
        FRound "fround" FRoundEven "froundeven" FRint "frint" FNearbyInt "fnearbyint"
        FCanonicalize "fcanonicalize"
    }
    Shape::Float(2) => {
        FAdd "fadd" FSub "fsub" FMul "fmul" FDiv "fdiv" FRem "frem" FCopySign "fcopysign"
        FMinNum "fminnum" FMaxNum "fmaxnum"
    }
    Shape::Float(3) => { Fma "fma" }
    Shape::IntCompare => {
        Eq "seteq" Ne "setne" Lt "setlt" Ge "setge" Gt "setgt" Le "setle"
        Ult "setult" Uge "setuge" Ugt "setugt" Ule "setule"
    }
    Shape::FloatCompare => {
        FOeq "setfoeq" FUne "setfune" FOlt "setfolt" FUge "setfuge" FOgt "setfogt" FUle "setfule"
        FOle "setfole" FUgt "setfugt" FOge "setfoge" FUlt "setfult" FOne "setfone" FUeq "setfueq"
        FOrd "setford" FUno "setfuno"
    }
    Shape::Overflow => {
        UAddO "uaddo" USubO "usubo" SAddO "saddo" SSubO "ssubo" UMulO "umulo" SMulO "smulo"
    }
    Shape::Carry => { AddCarry "add_carry" SubBorrow "sub_borrow" }
    Shape::CarryOut => { CarryOut "carry_out" BorrowOut "borrow_out" LessBorrow "less_borrow" }
    Shape::Convert => {
        Trunc "trunc" ZExt "zext" SExt "sext" AnyExt "anyext" FpExt "fpextend" FpTrunc "fpround"
        SIntToFp "sint_to_fp" UIntToFp "uint_to_fp" FpToSInt "fp_to_sint" FpToUInt "fp_to_uint"
        Bitcast "bitconvert" LowWord "low_word" HighWord "high_word"
    }
    Shape::Join => { JoinWords "join_words" }
    Shape::Select => { Select "select" }
    Shape::Load => {
        Load "load" ZExtLoad "zextload" SExtLoad "sextload" AtomicLoad "atomic_load"
        UnalignedLoad "unaligned_load"
    }
    Shape::Store => { Store "store" AtomicStore "atomic_store" UnalignedStore "unaligned_store" }
    Shape::Exchange => { CmpXchg "atomic_cmp_swap" }
    Shape::Effect(0) => { Fence "atomic_fence" Trap "trap" DebugTrap "debugtrap" Return "ret" Jump "br" }
    Shape::Effect(1) => { Call "call" TailCall "tail_call" Branch "brcond" JumpIndirect "brind" }
    Shape::Lanes(1) => {
        Splat "splat" LowLanes "low_lanes" HighLanes "high_lanes" ReduceAdd "reduce_add"
        ReduceSMin "reduce_smin" ReduceSMax "reduce_smax" ReduceUMin "reduce_umin" ReduceUMax "reduce_umax"
    }
    Shape::Lanes(2) => { GetLane "get_lane" JoinLanes "join_lanes" Lookup "lookup" }
    Shape::Lanes(3) => { SetLane "set_lane" }
    Shape::Opaque => {
        Permute "permute" Computed "computed" MoreOperands "more_operands" OtherResult "other_result"
        Pooled "pooled"
    }
    Shape::Internal => {
        Nop "nop" Forward "forward" Param "param" Result "result" Freeze "freeze"
        ReadReg "read_reg" WriteReg "write_reg" Alloca "alloca" AtomicRmw "atomicrmw"
        MemCopy "memcpy" MemMove "memmove" MemSet "memset"
        InlineCopy "inline_memcpy" InlineSet "inline_memset"
        VaStart "va_start" VaArg "va_arg" VaCopy "va_copy"
        Vector "vector" ExtractLane "extract_lane" InsertLane "insert_lane" Shuffle "shuffle"
        Switch "switch" Unreachable "unreachable" Invoke "invoke" Caught "caught"
        Assembly "asm" AssemblyJump "asm_jump" Intrinsic "intrinsic" Described "described"
        LifetimeStart "lifetime_start" LifetimeEnd "lifetime_end"
        DebugValue "debug_value"
    }
}

impl Shape {
    /// The number of value operands.
    pub fn arity(self) -> usize {
        match self {
            Shape::Leaf | Shape::Opaque | Shape::Internal => 0,
            Shape::Convert | Shape::Load => 1,
            Shape::IntCompare
            | Shape::FloatCompare
            | Shape::Overflow
            | Shape::Store
            | Shape::Join => 2,
            Shape::Select | Shape::Exchange | Shape::Carry | Shape::CarryOut => 3,
            Shape::Int(count)
            | Shape::Float(count)
            | Shape::Effect(count)
            | Shape::Lanes(count) => count.into(),
        }
    }
}

impl Op {
    pub fn parse(name: &str) -> Option<Op> {
        Op::ALL.iter().copied().find(|op| op.name() == name)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Op::Shl | Op::Srl | Op::Sra)
    }

    /// Whether it gives a boolean, whatever type its operands have.
    #[inline]
    pub fn is_compare(self) -> bool {
        matches!(
            self.shape(),
            Shape::IntCompare | Shape::FloatCompare | Shape::Overflow | Shape::CarryOut
        )
    }

    /// Whether it has the shape of arithmetic, but only says how memory is reached.
    pub fn is_addressing(self) -> bool {
        matches!(self, Op::TlsAddress | Op::InSpace)
    }

    /// For a reduction: the operation with which it combines lanes.
    pub fn combiner(self) -> Option<Op> {
        match self {
            Op::ReduceAdd => Some(Op::Add),
            Op::ReduceSMin => Some(Op::SMin),
            Op::ReduceSMax => Some(Op::SMax),
            Op::ReduceUMin => Some(Op::UMin),
            Op::ReduceUMax => Some(Op::UMax),
            _ => None,
        }
    }

    pub fn accesses_memory(self) -> bool {
        matches!(self.shape(), Shape::Load | Shape::Store | Shape::Exchange)
    }

    /// The operation that gives the same result with its two operands exchanged.
    pub fn swapped(self) -> Option<Op> {
        use Op::*;
        const MIRRORS: [(Op, Op); 8] = [
            (Lt, Gt),
            (Le, Ge),
            (Ult, Ugt),
            (Ule, Uge),
            (FOlt, FOgt),
            (FOle, FOge),
            (FUlt, FUgt),
            (FUle, FUge),
        ];
        match self {
            Add | Mul | MulHs | MulHu | And | Or | Xor | SMin | SMax | UMin | UMax | FAdd
            | FMul => Some(self),
            Eq | Ne | FOeq | FUne | FOne | FUeq | FOrd | FUno => Some(self),
            UAddO | SAddO | UMulO | SMulO => Some(self),
            _ if !self.is_compare() => None,
            _ => MIRRORS
                .iter()
                .find_map(|&(a, b)| (self == a).then_some(b).or((self == b).then_some(a))),
        }
    }

    /// The comparison with the opposite result. Comparisons are declared in such pairs.
    pub fn inverse(self) -> Option<Op> {
        let first = Op::Eq as usize;
        matches!(self.shape(), Shape::IntCompare | Shape::FloatCompare)
            .then(|| Op::ALL[first + ((self as usize - first) ^ 1)])
    }
}
