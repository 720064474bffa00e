//! Features, processors and their schedule models.

use crate::{AlternativeId, Emit, InstructionId, ModelId, Reg, Tables};

data! {
    /// A condition on the features in force, with one bit for each feature.
    #[derive(Default)]
    pub struct Requires {
        pub all: u64,
        pub none: u64,
    }

    /// Choices that change only how good the code is. The prelude explains each.
#[derive(Default)]
    pub struct Tuning {
        pub steps_addresses: bool,
        pub chains_comparisons: bool,
        pub pairs_loads: bool,
        pub moves_memory_to_memory: bool,
        pub repeats_operations: bool,
        pub near_offset: u32,
        pub scarce_registers: u32,
        pub has_long_products: bool,
        pub shared_base_places: u32,
        pub loop_alignment: u32,
        /// The bits that a branch can count down, or 0, and the count at which it stops.
        pub counter_bits: u32,
        pub counter_end: i64,
        pub compact_registers: &'static [Reg],
        /// What a byte of code adds to a pattern's `size_cost`.
        pub cost_of_byte: i32,
    }

    pub struct Feature {
        pub name: &'static str,
        /// Itself and everything that it implies.
        pub bits: u64,
        pub alignment: u32,
        pub reserves: &'static [Reg],
        /// A triple with one of these parts turns it on.
        pub triple_parts: &'static [&'static str],
        /// So does a module that names one of these ABIs.
        pub abi_names: &'static [&'static str],
        /// Turning it on turns these off.
        pub excludes: u64,
        /// It is part of the ABI, so a function cannot turn it off.
        pub is_of_abi: bool,
        /// It asks for something of the code, so it holds whichever processor the user names.
        pub is_request: bool,
        /// The assembler puts padding in each delay slot.
        pub fills_delay_slots: bool,
    }

    pub struct Processor {
        pub record: &'static str,
        pub names: &'static [&'static str],
        pub features: u64,
        pub model: ModelId,
        /// An access needs an address that is a multiple of this or of its own size.
        pub alignment: u32,
    }

    pub struct Model {
        pub name: &'static str,
        pub issue_width: u8,
        /// How many instructions a conditional branch is worth.
        pub branch_cost: u8,
        pub resources: &'static [Resource],
        /// One for each schedule class.
        pub timings: &'static [Timing],
    }

    pub struct ScheduleClass {
        pub name: &'static str,
        pub origin: &'static str,
        /// The slots of a packet that it can take, one bit each.
        pub slots: u16,
        /// The classes with which it cannot share a packet.
        pub apart_from: &'static [u16],
    }

    /// Instructions that run together, all reading before any writes.
    pub struct Packets {
        pub slots: &'static [&'static str],
        pub max_bytes: u8,
        pub open: &'static str,
        pub close: &'static str,
        /// Except at the end of a packet, these bits of an instruction are those of `continued`.
        pub end_mask: u32,
        pub continued: u32,
        /// What they are instead in a word that a suffix marks.
        pub marked: u32,
        pub suffixes: &'static [Suffix],
        pub fusions: &'static [Fusion],
        /// Sorted by the instruction that each stands for.
        pub abbreviations: &'static [Abbreviation],
    }

    /// An instruction that is two others. Its two operands are their abbreviations.
    pub struct Fusion {
        pub id: InstructionId,
        pub ends_packet: bool,
    }

    /// An alternative that stands for the instruction `long`, whose `arguments` name its operands.
    pub struct Abbreviation {
        pub id: AlternativeId,
        pub long: InstructionId,
        pub arguments: &'static [Emit],
    }

    /// An instruction that is written after its packet, and has no bits but marks in the others.
    pub struct Suffix {
        pub id: InstructionId,
        pub spellings: &'static [&'static str],
        /// A bit for each word that it marks.
        pub marks: u8,
        /// One word that does nothing.
        pub filler: InstructionId,
    }

    pub struct HardwareLoop {
        pub origin: &'static str,
        pub starts: &'static [InstructionId],
        pub end: InstructionId,
    }

    pub struct Resource {
        pub name: &'static str,
        pub count: u8,
    }

    pub struct Timing {
        /// Cycles from issue until the result can be used.
        pub latency: u8,
        /// Indices into the model's resources. One of each is taken.
        pub resources: &'static [u8],
        /// Cycles for which they stay taken.
        pub occupancy: u8,
    }
}

impl Requires {
    pub fn holds(self, features: u64) -> bool {
        features & self.all == self.all && features & self.none == 0
    }

    pub fn and(self, other: Requires) -> Requires {
        Requires { all: self.all | other.all, none: self.none | other.none }
    }
}

impl Suffix {
    /// The bytes that a packet needs in order to have it.
    pub fn least_packet(&self, tables: &Tables) -> usize {
        (self.marks.ilog2() as usize + 2) * self.word(tables)
    }

    /// How many fillers a packet of `size` bytes needs in order to have it.
    pub fn fillers(&self, tables: &Tables, size: usize) -> usize {
        self.least_packet(tables).saturating_sub(size).div_ceil(self.word(tables))
    }

    pub fn word(&self, tables: &Tables) -> usize {
        tables[self.filler].form.bits.size()
    }
}

impl Tables {
    #[inline]
    pub fn suffixes(&self) -> &'static [Suffix] {
        self.packets.map_or(&[], |own| own.suffixes)
    }

    #[inline]
    pub fn suffix(&self, id: InstructionId) -> Option<&'static Suffix> {
        self.suffixes().iter().find(|own| own.id == id)
    }

    pub fn fusion(&self, id: InstructionId) -> Option<&'static Fusion> {
        self.packets?.fusions.iter().find(|own| own.id == id)
    }

    /// Whether `Unfold` rules must replace it.
    #[inline]
    pub fn unfolds(&self, id: InstructionId) -> bool {
        self[id].is_pseudo && self.suffix(id).is_none()
    }
}
