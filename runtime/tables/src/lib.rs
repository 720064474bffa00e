//! Everything that the runtime knows about a CPU, as plain data.
//!
//! The generator builds these in memory and writes them as Rust statics. This crate is the contract
//! between the two, which always have the same version; it is not a stable interface.

/// Gives table types their common traits.
macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "bake", derive(databake::Bake), databake(path = tdc_tables))]
        $item
    )*};
}

/// Declares typed indices into the slices of [`Tables`].
macro_rules! ids {
    ($($id:ident: $($field:ident).+ => $item:ty;)*) => {$(
        data! {
            #[derive(PartialOrd, Ord)]
            pub struct $id(pub u16);
        }

        impl $id {
            pub fn index(self) -> usize {
                self.0.into()
            }
        }

        impl std::ops::Index<$id> for Tables {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$($field).+[id.index()]
            }
        }
    )*};
}

mod abi;
mod cpu;
mod instruction;
mod op;
mod pattern;
mod register;
mod ty;

pub use abi::*;
pub use cpu::*;
pub use instruction::*;
pub use op::*;
pub use pattern::*;
pub use register::*;
pub use ty::*;

data! {
    pub struct Tables {
        pub name: &'static str,
        /// The first parts of the triples that mean this target, and its `-march` names.
        pub architectures: &'static [&'static str],
        /// In LLVM's notation. A module's own layout takes its place.
        pub data_layout: &'static str,
        pub big_endian: bool,
        pub pointer: Ty,
        /// The type of a comparison's result, which is 0 or 1.
        pub boolean: Ty,
        pub assembly: Assembly,
        pub features: &'static [Feature],
        /// The first is the default.
        pub processors: &'static [Processor],
        pub models: &'static [Model],
        pub schedule_classes: &'static [ScheduleClass],
        pub packets: Option<Packets>,
        pub registers: RegisterInfo,
        pub operands: &'static [OperandType],
        pub alternatives: &'static [Alternative],
        pub instructions: &'static [Instruction],
        pub patterns: &'static [Pattern],
        pub complex_patterns: &'static [ComplexPattern],
        pub decisions: &'static [Decision],
        /// The root of the decision tree that selects instructions.
        pub selector: DecisionId,
        /// What the patterns cover whatever the operands are.
        pub legal: &'static [Legal],
        pub expansions: &'static [Expansion],
        pub libcalls: &'static [Libcall],
        pub recipes: &'static [Recipe],
        pub peepholes: &'static [Peephole],
        pub conventions: &'static [Convention],
        pub frame: Frame,
    }

    pub struct Assembly {
        /// What stands before `function` and `progbits` in directives.
        pub type_prefix: &'static str,
        /// Lines that tell the assembler about the processor, each with its condition.
        pub directives: &'static [(&'static str, Requires)],
        /// Endings that the assembler would take off a symbol in an operand.
        pub operand_suffixes: &'static [&'static str],
        pub function_alignment: u32,
    }
}

ids! {
    Reg: registers.registers => Register;
    ClassId: registers.classes => RegisterClass;
    PoolId: registers.pools => Pool;
    OperandId: operands => OperandType;
    AlternativeId: alternatives => Alternative;
    InstructionId: instructions => Instruction;
    PatternId: patterns => Pattern;
    ComplexId: complex_patterns => ComplexPattern;
    DecisionId: decisions => Decision;
    ModelId: models => Model;
    ConventionId: conventions => Convention;
}
