//! What a function's operations refer to: symbols, stack slots, tables and the like.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::debug::{Location, Scope, Variable};
use crate::{GlobalId, LabelId};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SlotId(u32);
entity_impl!(SlotId, "slot");

/// Every function has these two slots, of the areas with their names.
pub const OUTGOING: SlotId = SlotId(0);
pub const DYNAMIC: SlotId = SlotId(1);

/// Offsets within a frame must fit in 32 bits with room to spare.
pub const MAX_FRAME_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub struct Objects {
    pub slots: PrimaryMap<SlotId, Slot>,
    /// Symbols that the module does not declare, and the names that intrinsics take.
    pub names: Vec<String>,
    pub tables: Vec<Table>,
    pub assemblies: Vec<InlineAssembly>,
    /// The clauses of each landing pad, by the number that its calls have.
    pub pads: FxHashMap<u32, Vec<Clause>>,
    /// `None` stands for every type.
    pub caught_types: Vec<Option<GlobalId>>,
    /// What nodes and instructions index. The first is the function's own, which stands for none.
    pub locations: Vec<Location>,
    pub scopes: Vec<Scope>,
    /// What debug values index.
    pub variables: Vec<Variable>,
    /// It calls a function such as `setjmp`, to which control can come back unseen.
    pub resumes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    Label(LabelId),
    /// One of [`Objects::names`].
    Named(u32),
    /// Only lowered code has these three.
    Table(u32),
    Constant(u32),
    OffsetTable,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Slot {
    pub size: u32,
    pub alignment: u32,
    pub area: Area,
    /// The size of the largest array in it, if it has any.
    pub array_size: Option<u32>,
}

/// Until lowering, a function's own slots are all `Local`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Area {
    #[default]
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
#[derive(Clone, PartialEq)]
pub enum Table {
    Jump(Vec<u32>),
    /// The same, with entries of four bytes that count from the table's start.
    Relative(Vec<u32>),
    /// The same, for a jump that takes an index and has the table after it in the code.
    Inline(Vec<u32>),
    /// The label of each of the first edges.
    Labels(Vec<Symbol>),
}

/// Both are in LLVM's notation, as in `add $0, $1, 1` and `=r,r`.
#[derive(Clone, Default, PartialEq)]
pub struct InlineAssembly {
    pub template: String,
    pub constraints: String,
    /// It is in the assembler's other dialect, whose operands are in the opposite order.
    pub is_reversed: bool,
}

/// What a landing pad is for. Types are counted from 1 in [`Objects::caught_types`].
#[derive(Clone, PartialEq)]
pub enum Clause {
    Catch(usize),
    /// Every type but these.
    Filter(Vec<usize>),
    Cleanup,
}

impl Slot {
    pub fn new(size: u32, alignment: u32, area: Area) -> Slot {
        Slot { size, alignment, area, array_size: None }
    }
}

impl Default for Objects {
    fn default() -> Objects {
        Objects {
            slots: [Area::Outgoing, Area::Dynamic]
                .map(|area| Slot::new(0, 1, area))
                .into_iter()
                .collect(),
            names: Vec::new(),
            tables: Vec::new(),
            assemblies: Vec::new(),
            pads: FxHashMap::default(),
            caught_types: Vec::new(),
            locations: Vec::new(),
            scopes: Vec::new(),
            variables: Vec::new(),
            resumes: false,
        }
    }
}

impl Objects {
    /// The index of `name` among the names, which it joins if it is new.
    pub fn name(&mut self, name: &str) -> u32 {
        let index = self.names.iter().take_while(|known| *known != name).count();
        if index == self.names.len() {
            self.names.push(name.to_owned());
        }
        index as u32
    }

    pub fn named(&mut self, name: &str) -> Symbol {
        Symbol::Named(self.name(name))
    }

    pub fn table(&mut self, table: Table) -> u32 {
        self.tables.push(table);
        self.tables.len() as u32 - 1
    }
}
