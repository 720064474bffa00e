//! What a function's code refers to at every stage: symbols, stack slots, tables and constants.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use tdc_tables::{ClassId, ConventionId, Reg, Role, Ty};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct GlobalId(u32);
entity_impl!(GlobalId, "g");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SlotId(u32);
entity_impl!(SlotId, "slot");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Global(GlobalId),
    /// One of [`Objects::names`].
    Named(u32),
    Table(u32),
    Constant(u32),
    OffsetTable,
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) size: u32,
    pub(crate) alignment: u32,
    pub(crate) area: Area,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Area {
    Local,
    Spill,
    /// The stack protector's, above all the function's objects.
    Guard,
    /// At this offset among the arguments in the caller's frame. Below them is room for those that
    /// came in registers.
    Incoming(i32),
    /// The arguments of calls, which start at the stack pointer.
    Outgoing,
    /// Just above those, where memory that was allocated last begins.
    Dynamic,
}

/// Where an indirect jump may go. Destinations are indices into the edges of the jump's block, so
/// that no pass has to update them.
pub(crate) enum Table {
    Jump(Vec<u32>),
    /// The label of each edge, for blocks whose address is taken.
    Labels(Vec<String>),
}

/// Inline assembly.
#[derive(Default)]
pub(crate) struct Assembly {
    pub(crate) fragments: Vec<Fragment>,
    /// Results first.
    pub(crate) operands: Vec<(Holder, Role)>,
    pub(crate) clobbers: Vec<Reg>,
    /// The most bytes that it is expected to take.
    pub(crate) size: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holder {
    Class(ClassId),
    Fixed(Reg),
}

#[derive(Clone)]
pub(crate) enum Fragment {
    Text(String),
    /// The register of this operand, as a member of this class.
    Register(usize, ClassId),
    Symbol(Symbol, i32),
}

/// What a landing pad is for. Types are counted from 1 in [`Objects::caught_types`].
#[derive(Clone, PartialEq)]
pub(crate) enum Clause {
    Catch(usize),
    /// Every type but these.
    Filter(Vec<usize>),
    Cleanup,
}

/// A place in the source. The file is counted from 1.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Location {
    pub(crate) file: u32,
    pub(crate) line: u32,
    pub(crate) column: u32,
}

pub(crate) struct Objects {
    pub(crate) convention: ConventionId,
    pub(crate) slots: PrimaryMap<SlotId, Slot>,
    /// Symbols that the module does not declare: library functions and labels of blocks.
    pub(crate) names: Vec<String>,
    pub(crate) tables: Vec<Table>,
    pub(crate) constants: Vec<(Ty, i64)>,
    constant_indices: FxHashMap<(Ty, i64), u32>,
    pub(crate) makes_calls: bool,
    /// It calls a function such as `setjmp`, to which control can come back unseen.
    pub(crate) resumes: bool,
    /// The body changes the stack pointer.
    pub(crate) dynamic_stack: bool,
    pub(crate) frame_pointer: FramePointer,
    /// It has neither prologue nor epilogue.
    pub(crate) is_naked: bool,
    pub(crate) prefers_size: bool,
    pub(crate) guard: Option<SlotId>,
    /// A tail call may put its arguments in the place of the function's own.
    pub(crate) overwrites_arguments: bool,
    /// The library function that this one is, and so must not call.
    pub(crate) implements: Option<&'static str>,
    pub(crate) assemblies: Vec<Assembly>,
    /// The clauses of each landing pad, by the number that its calls have.
    pub(crate) pads: FxHashMap<u32, Vec<Clause>>,
    /// `None` stands for every type.
    pub(crate) caught_types: Vec<Option<GlobalId>>,
    /// What nodes and instructions index. The first is the function's own, which stands for none.
    pub(crate) locations: Vec<Location>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FramePointer {
    #[default]
    IfNeeded,
    UnlessLeaf,
    Always,
}

pub(crate) const OUTGOING: SlotId = SlotId(0);
pub(crate) const DYNAMIC: SlotId = SlotId(1);

/// Offsets within a frame must fit in 32 bits with room to spare.
pub(crate) const MAX_FRAME_BYTES: u64 = 1 << 30;

impl Objects {
    pub(crate) fn new(convention: ConventionId, frame_pointer: FramePointer) -> Objects {
        Objects {
            convention,
            slots: [Area::Outgoing, Area::Dynamic]
                .map(|area| Slot { size: 0, alignment: 1, area })
                .into_iter()
                .collect(),
            names: Vec::new(),
            tables: Vec::new(),
            constants: Vec::new(),
            constant_indices: FxHashMap::default(),
            makes_calls: false,
            resumes: false,
            dynamic_stack: false,
            frame_pointer,
            is_naked: false,
            prefers_size: false,
            guard: None,
            overwrites_arguments: false,
            implements: None,
            assemblies: Vec::new(),
            pads: FxHashMap::default(),
            caught_types: Vec::new(),
            locations: Vec::new(),
        }
    }

    pub(crate) fn named(&mut self, name: &str) -> Symbol {
        let index = self.names.iter().take_while(|known| *known != name).count();
        if index == self.names.len() {
            self.names.push(name.to_owned());
        }
        Symbol::Named(index as u32)
    }

    pub(crate) fn constant(&mut self, ty: Ty, bits: i64) -> Symbol {
        Symbol::Constant(*self.constant_indices.entry((ty, bits)).or_insert_with(|| {
            self.constants.push((ty, bits));
            self.constants.len() as u32 - 1
        }))
    }

    pub(crate) fn table(&mut self, table: Table) -> u32 {
        self.tables.push(table);
        self.tables.len() as u32 - 1
    }

    pub(crate) fn uses_frame_pointer(&self) -> bool {
        let asked = self.frame_pointer == FramePointer::UnlessLeaf && self.makes_calls;
        !self.is_naked
            && (asked || self.dynamic_stack || self.frame_pointer == FramePointer::Always)
    }
}
