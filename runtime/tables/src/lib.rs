//! Everything that the runtime knows about a CPU, as plain data.
//!
//! The generator builds these in memory and writes them as Rust statics. This crate is the contract
//! between the two, which always have the same version; it is not a stable interface.

#[macro_use(data)]
extern crate tdc_ir;

use tdc_ir::text::{Reader, Text, Writer};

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

        impl Text for $id {
            fn write(&self, writer: &mut Writer) {
                writer.put(&self.0);
            }

            fn read(reader: &mut Reader) -> tdc_ir::Result<$id> {
                reader.get().map($id)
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
mod assembly;
mod chunks;
mod cpu;
mod elf;
mod features;
mod firmware;
mod index;
mod instruction;
mod pattern;
mod probe;
mod register;
mod semantics;
mod spaces;

pub use abi::*;
pub use assembly::*;
pub use chunks::*;
pub use cpu::*;
pub use elf::*;
pub use features::*;
pub use firmware::*;
pub use index::*;
pub use instruction::*;
pub use pattern::*;
pub use probe::*;
pub use register::*;
pub use semantics::*;
pub use spaces::*;
pub use tdc_ir::{Op, Ordering, Reg, Shape, Ty, TypeSet, ones, signed};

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
        /// The bytes at one of the CPU's own addresses, of data and of code. Pointers count bytes.
        pub data_unit: u32,
        pub code_unit: u32,
        pub spaces: &'static [AddressSpace],
        pub has_indirect_jumps: bool,
        pub accepted: Accepted,
        /// What makes newly written code safe to run.
        pub cache_function: &'static str,
        /// With these features, the stack guard is so far from the thread pointer by default.
        pub thread_guard: Option<(Requires, i32)>,
        pub assembly: Assembly,
        pub elf: Elf,
        pub firmware: Firmware,
        pub probe: Option<Probe>,
        pub features: &'static [Feature],
        /// The first is the default.
        pub processors: &'static [Processor],
        pub models: &'static [Model],
        pub schedule_classes: &'static [ScheduleClass],
        pub packets: Option<Packets>,
        pub hardware_loop: Option<HardwareLoop>,
        pub tuning: Tuning,
        pub registers: RegisterInfo,
        pub operands: &'static [OperandType],
        pub alternatives: &'static [Alternative],
        pub instructions: &'static [Instruction],
        pub layouts: &'static [Layout],
        pub semantics: Semantics,
        pub aliases: &'static [Alias],
        pub relocations: &'static [Relocation],
        /// The tree that finds instructions by their bits. The root is first.
        pub decoder: &'static [Decoder],
        pub patterns: &'static [Pattern],
        pub complex_patterns: &'static [ComplexPattern],
        pub decisions: &'static [Decision],
        /// The root of the decision tree that selects instructions.
        pub selector: DecisionId,
        /// What the patterns cover whatever the operands are.
        pub legal: &'static [Legal],
        pub expansions: &'static [Expansion],
        /// Sorted by their operations, and for each in the order in which they are tried.
        pub simplifications: &'static [Simplification],
        pub libcalls: &'static [Libcall],
        pub intrinsics: &'static [Intrinsic],
        /// Found in the semantics. Those that overwrite no operand come first.
        pub permutations: &'static [Permutation],
        pub recipes: &'static [Recipe],
        pub peepholes: &'static [Peephole],
        pub conventions: &'static [Convention],
        pub frame: Frame,
        /// Those that take its place for some features. They share its stack pointer, return
        /// address and alignment.
        pub other_frames: &'static [(Requires, Frame)],
        pub index: Index,
        /// The files that origins name, each with its text. The root is first.
        pub sources: &'static [(&'static str, &'static str)],
    }
}

ids! {
    ClassId: registers.classes => RegisterClass;
    PoolId: registers.pools => Pool;
    OperandId: operands => OperandType;
    AlternativeId: alternatives => Alternative;
    InstructionId: instructions => Instruction;
    LayoutId: layouts => Layout;
    RelocationId: relocations => Relocation;
    PatternId: patterns => Pattern;
    ComplexId: complex_patterns => ComplexPattern;
    DecisionId: decisions => Decision;
    ModelId: models => Model;
    ConventionId: conventions => Convention;
    MeaningId: semantics.meanings => Meaning;
    FlagId: semantics.flags => Flag;
}

impl std::ops::Index<Reg> for Tables {
    type Output = Register;

    fn index(&self, id: Reg) -> &Register {
        &self.registers.registers[id.index()]
    }
}

impl Tables {
    /// The offset of a relocation's place within an encoding, for one of its operands.
    pub fn place_within(
        &self,
        encoding: &Encoding,
        operand: u8,
        relocation: RelocationId,
    ) -> usize {
        let spare = encoding.size().saturating_sub(self[relocation].size());
        let own = encoding.fields.iter().filter(|run| run.operand == operand);
        let below = own.map(|run| usize::from(run.to / 8)).min().unwrap_or(0).min(spare);
        if self.big_endian { spare - below } else { below }
    }

    /// The greatest distance of a branch. One whose target is an address reaches everything.
    pub fn reach(&self, branch: InstructionId) -> i64 {
        let mut distances =
            self[branch].form.operands.iter().filter_map(|spec| self[spec.ty].distance);
        distances.next().map_or(i64::MAX, |distance| distance.range.bounds().1)
    }

    /// The member with the next encoding after that of `reg`. The first comes after the last.
    pub fn member_after(&self, class: ClassId, reg: Reg) -> Reg {
        let distance = |own: &Reg| self[*own].encoding.wrapping_sub(self[reg].encoding + 1);
        self[class].members.iter().copied().min_by_key(distance).unwrap_or(reg)
    }

    /// The bytes that preserve a storage register for a caller.
    pub fn save_size(&self, reg: Reg) -> u32 {
        let pool = self.registers.pools.iter().find(|pool| pool.order.contains(&reg));
        pool.map_or(self.pointer.bytes(), |pool| pool.save_size)
    }

    /// The bytes by which a call lowers the stack pointer.
    pub fn pushed_by_call(&self) -> u32 {
        let other_stack = self.frame.return_stack.filter(|&own| own != self.frame.stack_pointer);
        let elsewhere = self.frame.return_address.or(other_stack);
        if elsewhere.is_some() { 0 } else { self.pointer.bytes() }
    }

    /// Up to sixteen bytes as a number, in the target's order.
    pub fn read(&self, bytes: &[u8]) -> u128 {
        let shift_in = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
        if self.big_endian {
            bytes.iter().fold(0, shift_in)
        } else {
            bytes.iter().rfold(0, shift_in)
        }
    }

    /// The low `size` bytes of `bits`, in the target's order.
    pub fn bytes(&self, bits: u128, size: usize) -> impl Iterator<Item = u8> + use<> {
        in_order(bits, size, self.big_endian)
    }
}

/// The low `size` bytes of `bits`.
pub fn in_order(bits: u128, size: usize, big_endian: bool) -> impl Iterator<Item = u8> {
    (0..size).map(move |at| (bits >> (8 * if big_endian { size - 1 - at } else { at })) as u8)
}

tdc_ir::text_of_enum!(Role { Use, Tied(result), Def, EarlyDef, Update, Forwarded, LateUse, LateDef });

impl Tables {
    pub fn frame_with(&self, features: u64) -> &Frame {
        let other = self.other_frames.iter().find(|own| own.0.holds(features));
        other.map_or(&self.frame, |own| &own.1)
    }
}
