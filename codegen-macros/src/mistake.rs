//! The kinds of mistake in a description. A code never changes its meaning, and
//! `docs/diagnostics.md` has an example of each.

use tdlang::{Def, Diagnostic};

macro_rules! kinds {
    ($($kind:ident $code:literal $help:literal)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Mistake { $($kind,)* }

        impl Mistake {
            /// Gives `diagnostic` this kind, unless it has one.
            pub(crate) fn claim(self, diagnostic: Diagnostic) -> Diagnostic {
                match self { $(Mistake::$kind => diagnostic.classify($code, $help),)* }
            }
        }
    };
}

kinds! {
    Language "D001" "this is not valid TableGen; mend it first, since the other checks need its records"
    Target "D002" "a description has one `Target`, one `Frame` and a `Processor`, as `tdc new` writes them"
    Processor "D003" "give each model a `WriteRes` for every `SchedWrite`, and see `tdc/Processors.td` for the rest"
    Register "D004" "define each register before what names it, and see `tdc/Registers.td` for the fields"
    Operand "D005" "see `tdc/Instructions.td` for the kinds of operand and their fields"
    Object "D006" "see `tdc/Objects.td` and `tdc/Assembly.td` for the fields"
    Convention "D007" "use registers that the allocator may have, and see `tdc/CallingConv.td` for the rules"
    Hook "D008" "write a `#[hook]` function of this name, which takes `&mut Edit` exactly if `Mutating` is set"
    Form "D010" "use the same names in `outs`, `ins`, the syntax, the constraints and the bits"
    UnsetBit "D011" "give the bit a value, or a bit of an operand's field"
    NarrowField "D012" "encode more of the operand's field, or give the operand a narrower type"
    SameBits "D013" "correct the opcode; if the overlap is meant, use an `Alias` or derive from `SpecialCase`"
    SameSyntax "D014" "change the syntax, or keep the operands apart with their types or with `Valid`"
    NoSchedule "D015" "add `let Sched = ...` with one of the `SchedWrite`s"
    Unreadable "D016" "keep `;` and the characters of `Comments` out of it, and part its words with spaces"
    Pattern "D020" "give each instruction its operands in the order of `ins`, using names that the match binds"
    IllTyped "D021" "use a register class that holds the operation's type"
    NeverFires "D022" "remove the pattern, or make it differ in its operands, its cost or its predicates"
    Effect "D023" "set the flag on the instruction"
    Flags "D024" "list the register in `Defs` where it is set, and in `Uses` where it is read"
    CallOperands "D025" "list the registers that it needs, and take a tail call's address from one that is not saved"
    ReadOnly "D026" "give stores a `OneOf` without that alternative"
    Uncovered "D030" "add a pattern for it, an `Expand` rule or a `Libcall`"
    Unmovable "D031" "add a recipe for these registers; see `tdc/Recipes.td`"
    Constant "D032" "add a pattern that builds any constant or address, in several instructions if need be"
    FrameOffset "D033" "add an `AddOffset` recipe for large offsets, or lower the frame's `Reach`"
    BranchDistance "D034" "declare its `Opposites`, or name a form with more reach in `Longer`"
    Loop "D035" "give one of the operations a pattern, or restrict the rule with its `ifLegal` list"
    Unencodable "D036" "set `Relocation` on the instruction or alternative, and see that patterns meet `Valid`"
    Semantics "D040" "see `tdc/Semantics.td` for the statements, and for how values get their widths"
    Implicit "D041" "add the register, or leave the list out so that it follows from the semantics"
    WrongRule "D042" "correct the rule, or the semantics of its instructions; `tdc probe` tests those"
}

impl Mistake {
    pub(crate) fn at(self, def: Def, message: impl Into<String>) -> Diagnostic {
        self.claim(def.error(message))
    }

    /// The kind that a mistake in a def of `class` has, if it has no more particular one.
    pub(crate) fn of_class(class: &str) -> Mistake {
        match class {
            "SchedMachineModel" | "SchedWrite" | "Processor" | "Packets" | "HardwareLoop" => {
                Mistake::Processor
            }
            "RegisterClass" | "Flag" => Mistake::Register,
            "Register" | "Invariant" | "Host" | "DebugGroup" | "Specification" => {
                Mistake::Semantics
            }
            "Operand" => Mistake::Operand,
            "Alternative" | "Instruction" | "Opposites" | "Form" | "Abbreviation" | "Fusion" => {
                Mistake::Form
            }
            "Pattern" | "Simplify" | "Alias" | "Expand" | "Libcall" | "Intrinsic" | "Recipe"
            | "Peephole" => Mistake::Pattern,
            "ComplexPattern" => Mistake::Hook,
            "CallingConv" => Mistake::Convention,
            _ => Mistake::Object,
        }
    }
}
