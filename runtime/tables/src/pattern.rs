//! Patterns: what they match, what they produce, and the tree that finds them.
//!
//! A name in a pattern, such as `$x`, is a slot: a small number under which a match is captured.

use crate::{
    AlternativeId, ComplexId, DecisionId, InstructionId, Op, OperandId, PatternId, Reg, Requires,
    Shape, Tables, Ty, TypeSet,
};

data! {
    pub struct Pattern {
        /// The pattern as it was written, and its `file:line`.
        pub text: &'static str,
        pub origin: &'static str,
        pub matches: Match,
        pub guards: &'static [Guard],
        pub emits: Emit,
        pub slots: u8,
        /// What its instructions cost, where an ordinary one costs [`INSTRUCTION_COST`].
        pub cost: i32,
        /// The same where it is their bytes that count.
        pub size_cost: i32,
        /// It is that of an instruction or an alternative itself.
        pub is_own: bool,
        /// The strongest atomic operation that it will do for.
        pub ordering: crate::Ordering,
        /// Its instructions make just the accesses that it matches, so those may be volatile.
        pub keeps_accesses: bool,
        pub requires: Requires,
    }

    pub enum Match {
        /// An operation that the pattern's instructions perform. `memory` is what a load or store
        /// moves, or `Void` if that is the whole value.
        Node { op: Op, types: TypeSet, memory: Ty, operands: &'static [Match] },
        /// Any value.
        Any { slot: u8, types: TypeSet },
        /// A value that this kind of operand can hold.
        Operand { slot: u8, types: TypeSet, operand: OperandId },
        /// A value of this shape, which is computed by other instructions.
        Named { slot: u8, shape: &'static Match },
        /// The value that is in the slot already.
        Same(u8),
        Constant { value: i64, types: TypeSet },
        /// A register or frame object, plus a constant that may be zero.
        Displace { base: u8, offset: u8, range: OperandId },
        /// Whatever a hook accepts. Its results go to these slots.
        Complex { pattern: ComplexId, types: TypeSet, slots: &'static [u8] },
        /// The one of the description's intrinsics with this index.
        Intrinsic { index: u16, types: TypeSet, operands: &'static [Match] },
        /// The block that a branch goes to when it is taken.
        Target(u8),
    }

    pub enum Guard {
        NonZero(Expr),
        Fits(Expr, OperandId),
    }

    /// A computation: on captured constants in a pattern, and on any values in an expansion.
    pub enum Expr {
        Constant(i64),
        Slot(u8),
        /// The width in bits of the operands that are being expanded.
        Width,
        Apply(Op, &'static [Expr]),
        Typed(TypeRef, &'static Expr),
    }

    /// A type, or one that follows from the operands that are being expanded.
    pub enum TypeRef {
        Fixed(Ty),
        SameInt,
        DoubleInt,
    }

    pub enum Emit {
        Slot(u8),
        /// An immediate, or a constant that is put in a register.
        Value(Expr),
        Register(Reg),
        /// The symbol at the start of the global offset table.
        OffsetTable,
        /// A register with no particular value.
        Undefined,
        /// In a pattern, its results are new registers. Elsewhere they are listed first.
        Instruction(InstructionId, &'static [Emit]),
        Alternative(AlternativeId, &'static [Emit]),
        /// Steps with nothing between them. The value is that of the last.
        Sequence(&'static [Emit]),
        /// Names the result of a step.
        Let(u8, &'static Emit),
        /// A step whose result is in this register.
        Into(Reg, &'static Emit),
        /// The opposite of the condition in this slot.
        Opposite(u8),
        /// One of the registers that a value's register is made of.
        Part(u8, &'static Emit),
        /// An instruction that may not run, and the value that its result then has.
        Otherwise(&'static Emit, &'static Emit),
        /// An instruction whose last result is this operation on the values in these slots.
Provide(Op, &'static [u8], &'static Emit),
    }

    pub struct ComplexPattern {
        pub name: &'static str,
        pub origin: &'static str,
        /// The Rust function.
        pub hook: &'static str,
        pub results: u8,
        /// Whether it may add nodes to the DAG.
        pub mutating: bool,
    }

    /// A node of the decision tree, which narrows the patterns down to a few that are then tried.
    pub enum Decision {
        /// `path` leads from the root through operands. The cases are sorted.
        ByOp { path: &'static [u8], cases: &'static [(Op, DecisionId)], otherwise: DecisionId },
        ByType { path: &'static [u8], cases: &'static [(Ty, DecisionId)], otherwise: DecisionId },
        Try(&'static [PatternId]),
    }

    /// An operation on particular types. `from` is the type in memory for a load or store, that of
    /// the operands for a conversion or comparison, and otherwise the same as `ty`.
    #[derive(PartialOrd, Ord)]
    pub struct Signature {
        pub op: Op,
        /// `Void` for a comparison. That of the value for a store.
        pub ty: Ty,
        pub from: Ty,
    }

    pub struct Legal {
        pub signature: Signature,
        pub requires: Requires,
    }

    /// Rewrites an operation that no pattern covers. Slot N is operand N.
    pub struct Expansion {
        pub origin: &'static str,
        pub op: Op,
        pub types: TypeSet,
        pub from: TypeSet,
        /// It applies only if these are legal on the type of the operands.
        pub if_legal: &'static [Op],
        pub result: Expr,
        pub requires: Requires,
    }

    /// A rule of the combiner. In its arithmetic, the slot after its names is the width of the
    /// first.
    pub struct Simplification {
        pub origin: &'static str,
        /// Its index among the description's defs of `Simplify`.
        pub place: u16,
        pub op: Op,
        pub operands: &'static [Match],
        /// The operations that its first two operands must have, if any.
        pub heads: [Option<Op>; 2],
        pub names: u8,
        /// A bit for each name that is a constant.
        pub constants: u8,
        pub facts: &'static [Fact],
        pub result: Expr,
        pub is_for_wide: bool,
    }

    /// What must be known of a rule's names.
    pub enum Fact {
        Holds(Expr),
        HasOnly(u8, Expr),
        IsExtended(u8, Expr),
        IsBoolean(u8),
    }

    /// One of the target's own, by its name after `llvm.`.
    pub struct Intrinsic {
        pub name: &'static str,
        /// What it does to each lane, where slot N is argument N. Without this, patterns match it.
        pub expansion: Option<Expr>,
        /// Slots 0 and 1 are instead neighbouring lanes of all its arguments.
        pub is_pairwise: bool,
        /// The template and the constraints of inline assembly that it stands for.
        pub assembly: Option<(&'static str, &'static str)>,
        /// Its results depend on its operands alone, and it does nothing else.
        pub is_pure: bool,
        /// Each lane of its result depends only on that lane of so many first operands.
        pub lanewise_operands: u8,
        /// It loads or stores so many vectors whose lanes take turns in memory.
        pub interleaves: Option<(Op, u8)>,
    }

    /// An instruction that only moves the bytes of vectors, with any other operands chosen.
    pub struct Permutation {
        /// For each byte of each result: 16 times the slot that it is from, plus its place there.
        pub results: &'static [&'static [Option<u8>]],
        /// The types that its results can have, and those of each slot.
        pub types: TypeSet,
        pub sources: &'static [TypeSet],
        /// It overwrites an operand.
        pub is_tied: bool,
        pub emits: Emit,
        pub requires: Requires,
    }

    pub struct Libcall {
        pub signature: Signature,
        pub name: &'static str,
        /// For a comparison: how the function's result is compared with zero.
        pub test: Option<Op>,
        /// The type of that result, unless it is C's `int`.
        pub tested: Option<Ty>,
        pub convention: &'static str,
        /// The function returns this many other values of the same type first.
        pub skipped_results: u8,
    }

    /// Instructions for a job that comes after register allocation. The first whose operands fit is
    /// used.
    pub struct Recipe {
        pub origin: &'static str,
        pub job: Job,
        /// The one register that it is for, if it is not for any that fits.
        pub only: Option<Reg>,
        pub emits: Emit,
        pub requires: Requires,
    }

    pub enum Job {
        Copy,
        AddOffset,
        Spill,
        Reload,
        Save,
        Restore,
        SaveMultiple,
        RestoreMultiple,
        Push,
        Pop,
        Enter,
        Leave,
        SignReturn,
        CheckReturn,
        CallTarget,
        JumpTarget,
        Nothing,
        Vacate,
    }

    /// Replaces neighbouring instructions after register allocation, if the new operands fit.
    pub struct Peephole {
        pub occasion: Occasion,
        pub origin: &'static str,
        pub matches: &'static [Emit],
        pub guards: &'static [Expr],
        pub emits: Emit,
        pub slots: u8,
        /// What the matched accesses must be aligned to.
        pub alignment: u32,
        /// It overwrites flags that the matched instructions preserve.
        pub spoils_flags: bool,
        /// It may leave other values in these, so they must be dead.
        pub spoils: &'static [Reg],
        /// It no longer makes the result of the first instruction, so that must be dead.
        pub drops_result: bool,
        /// How often the later instructions read that result by its own name.
        pub reads_of_dropped: u8,
        /// Slot 0 is a dead register.
        pub takes_spare: bool,
        pub spares_volatile: bool,
        /// Its result makes the same accesses, so those may be volatile.
        pub keeps_accesses: bool,
        pub requires: Requires,
    }

    /// When a peephole is tried.
    pub enum Occasion {
        Joining,
        /// To replace a branch. Slot 0 is the condition.
        Predicating,
        /// After the others, so that they need to know only the general form of each instruction.
        Shortening,
        /// Once distances are known, on the group that ends in a branch.
        Branching,
        /// Once it is known how far the function that is called may be.
        Calling,
        /// Once packets are filled, on a comparison and a branch that have one to themselves.
        Forwarding,
        /// On the store of an argument and the step of the stack pointer down to it.
        Pushing,
        /// To replace a pseudo-instruction.
        Unfolding,
    }
}

/// Leaves room for smaller amounts, such as size, to break ties.
pub const INSTRUCTION_COST: i32 = 64;
pub const MAX_SIMPLIFY_NAMES: usize = 6;

impl Job {
    /// The names of its slots.
    pub fn parameters(self) -> &'static [&'static str] {
        match self {
            Job::Copy => &["dst", "src"],
            Job::AddOffset => &["dst", "src", "offset"],
            Job::Spill | Job::Reload | Job::Save | Job::Restore => &["reg", "base", "offset"],
            Job::SaveMultiple | Job::RestoreMultiple => &["regs", "base", "offset"],
            Job::Push | Job::Pop => &["regs"],
            Job::Enter => &["size"],
            Job::Vacate => &["reg"],
            _ => &[],
        }
    }
}

impl Pattern {
    /// The types that it sign-extends without any instruction, which are therefore always kept so.
    pub fn extends_sign_freely(&self) -> Option<TypeSet> {
        match (self.matches, self.emits) {
            (
                Match::Node { op: Op::SExt, operands: [Match::Any { types, .. }], .. },
                Emit::Slot(_),
            ) => Some(*types),
            _ => None,
        }
    }
}

impl Peephole {
    pub fn needs_dead_registers(&self) -> bool {
        self.drops_result || self.takes_spare || !self.spoils.is_empty()
    }
}

impl Match {
    /// The operand type that it gives to `slot`.
    pub fn operand_of(&self, slot: u8) -> Option<OperandId> {
        match *self {
            Match::Operand { slot: own, operand, .. } => (own == slot).then_some(operand),
            Match::Node { operands, .. } | Match::Intrinsic { operands, .. } => {
                operands.iter().find_map(|one| one.operand_of(slot))
            }
            _ => None,
        }
    }
}

impl Intrinsic {
    /// The operation of its nodes.
    pub fn op(&self) -> Op {
        if self.is_pure { Op::Computed } else { Op::Described }
    }
}

impl Guard {
    /// A guard whose value is undefined does not hold.
    pub fn holds(&self, tables: &Tables, slot: &impl Fn(u8) -> Option<i64>) -> bool {
        match *self {
            Guard::NonZero(expr) => expr.evaluate(slot).is_some_and(|value| value != 0),
            Guard::Fits(expr, operand) => tables[operand]
                .range()
                .is_some_and(|range| expr.evaluate(slot).is_some_and(|value| range.fits(value))),
        }
    }
}

impl TypeRef {
    /// `from` is the type of the operands that are being expanded.
    pub fn resolve(self, from: Ty) -> Ty {
        match self {
            TypeRef::Fixed(ty) => ty,
            TypeRef::SameInt => from.to_int(),
            TypeRef::DoubleInt => Ty::int(2 * from.bits()),
        }
    }
}

impl Expr {
    /// For an operation in an expansion: its type, and that of operands which have none of their
    /// own. Its place wants an `expected`, and `slots` are the types of what is being expanded.
    pub fn types(&self, expected: Ty, boolean: Ty, slots: &[Ty]) -> (Ty, Ty) {
        let ty = self.own_type(boolean, slots).unwrap_or(expected);
        match *self {
            Expr::Apply(op, operands)
                if op.is_compare() || matches!(op.shape(), Shape::Convert | Shape::Join) =>
            {
                let known = operands.iter().find_map(|operand| operand.own_type(boolean, slots));
                (ty, known.unwrap_or(slots[0].to_int()))
            }
            _ => (ty, ty),
        }
    }

    fn own_type(&self, boolean: Ty, slots: &[Ty]) -> Option<Ty> {
        match *self {
            Expr::Slot(slot) => Some(slots[usize::from(slot)]),
            Expr::Typed(ty, _) => Some(ty.resolve(slots[0])),
            Expr::Apply(op, _) if op.is_compare() => Some(boolean),
            Expr::Apply(op, operands) if !matches!(op.shape(), Shape::Convert | Shape::Join) => {
                let values = &operands[usize::from(op == Op::Select)..];
                values.iter().find_map(|operand| operand.own_type(boolean, slots))
            }
            _ => None,
        }
    }

    pub fn mentions(&self, slot: u8) -> bool {
        match *self {
            Expr::Slot(own) => own == slot,
            Expr::Apply(_, operands) => operands.iter().any(|operand| operand.mentions(slot)),
            Expr::Typed(_, inner) => inner.mentions(slot),
            _ => false,
        }
    }

    /// The value in 64-bit arithmetic, or `None` if it is undefined.
    pub fn evaluate(&self, slot: &impl Fn(u8) -> Option<i64>) -> Option<i64> {
        match *self {
            Expr::Constant(value) => Some(value),
            Expr::Slot(index) => slot(index),
            Expr::Typed(TypeRef::Fixed(ty), inner) => Some(ty.wrap(inner.evaluate(slot)?)),
            Expr::Width | Expr::Typed(..) => None,
            Expr::Apply(Op::Select, [test, yes, no]) => {
                if test.evaluate(slot)? != 0 { yes } else { no }.evaluate(slot)
            }
            // Most have two operands, which are mostly leaves.
            Expr::Apply(op, [left, right]) => {
                let value = |own: &Expr| match *own {
                    Expr::Constant(value) => Some(value),
                    Expr::Slot(index) => slot(index),
                    _ => own.evaluate(slot),
                };
                op.fold_words(value(left)?, value(right)?)
            }
            Expr::Apply(op, operands) => {
                let mut values = [0; 3];
                for (value, operand) in values.iter_mut().zip(operands) {
                    *value = operand.evaluate(slot)?;
                }
                op.fold(Ty::Int(64), &values)
            }
        }
    }
}

impl Emit {
    /// Whether `operand` is in it, other than within a number that it computes.
    pub fn has(&self, operand: Emit) -> bool {
        match *self {
            Emit::Instruction(_, parts) | Emit::Alternative(_, parts) | Emit::Sequence(parts) => {
                parts.iter().any(|part| part.has(operand))
            }
            Emit::Part(_, whole) => whole.has(operand),
            own => own == operand,
        }
    }

    pub fn instruction(&self) -> Option<InstructionId> {
        if let Emit::Instruction(id, _) = *self { Some(id) } else { None }
    }

    /// The steps of a sequence that come before its last.
    pub fn earlier_steps(&self) -> &'static [Emit] {
        if let Emit::Sequence([earlier @ .., _]) = *self { earlier } else { &[] }
    }

    /// What it gives to an instruction or alternative.
    pub fn arguments(&self) -> &'static [Emit] {
        match *self {
            Emit::Instruction(_, arguments) | Emit::Alternative(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// The alternative that it gives, if it is the result of a pattern for an operand.
    pub fn alternative(&self) -> Option<AlternativeId> {
        match *self {
            Emit::Alternative(id, _) => Some(id),
            Emit::Sequence(steps) => steps.last()?.alternative(),
            _ => None,
        }
    }
}
