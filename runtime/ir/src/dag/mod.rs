//! The DAG: one function's operations, before instructions are chosen.
//!
//! Values are in SSA form over the whole function, and blocks take parameters in place of phis. The
//! nodes of a block are a range of the arena, and their order in it is the chain: effects happen in
//! that order, and an operand always comes before its user, so there can be no cycle.
//!
//! A *floating* node, such as a constant, has no place. It is made afresh wherever it is used.
//! A call is a single node, with all its arguments, until it is expanded in one go.

mod site;
mod uses;

use std::hash::{Hash, Hasher};
use std::ops::Index;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use crate::graph::{BlockId, Graph};
use crate::{Op, Reg, Shape, SlotId, Symbol, Ty};

pub use site::{Keyword, Manner, Passed, Prototype, Site};
pub use uses::count_uses;

/// A node of the [`Dag`], and the value that it computes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId, "n");

pub type Nodes = SmallVec<[NodeId; 4]>;

/// The operations of one function.
#[derive(Clone, Default)]
pub struct Dag {
    pub nodes: PrimaryMap<NodeId, Node>,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub sites: Vec<Site>,
    /// The value and edge of each case of each switch. Edge 0 is the default.
    pub switches: Vec<Vec<(i64, u32)>>,
    /// The function's own. The entry block has a parameter for each element of its parameters.
    pub prototype: Prototype,
    /// Where in the source each node is from, if the function has debug information.
    pub locations: SecondaryMap<NodeId, u32>,
    /// The values that debug information is about.
    pub watched: crate::debug::Values,
    /// The first node of each run that has one origin, and that offset in the input, for errors.
    pub origins: Vec<(NodeId, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub floating: bool,
    pub flags: Flags,
    arity: u8,
    args: [NodeId; 3],
    pub data: Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Data {
    None,
    /// An integer, sign-extended, or the bits of a float.
    Int(i64),
    Symbol {
        symbol: Symbol,
        offset: i32,
        alignment: Alignment,
    },
    Slot(SlotId, i32),
    Memory(Access),
    Update {
        access: Access,
        update: Update,
    },
    /// A site, a switch, a table, a variable or a call's result, by the node's operation.
    Index(u32),
    Reg(Reg),
    /// The operation has been expanded, and this node has its value. It stays for the sake of
    /// patterns that cover it together with a user.
    Expanded(NodeId),
}

/// What an atomic update makes of the old value and its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    Exchange,
    Apply(Op),
    Nand,
    Maximum,
    Minimum,
    MaximumNum,
    MinimumNum,
    /// `old >= operand ? 0 : old + 1`.
    IncrementWrap,
    /// `old == 0 || old > operand ? operand : old - 1`.
    DecrementWrap,
    /// `old >= operand ? old - operand : old`.
    SubtractIfPossible,
}

/// Promises about an operation. If one is broken, its result may be anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(pub u16);

impl Flags {
    /// The names of the bits, from the lowest. They mean what they do in LLVM.
    pub const NAMES: [&str; 13] = [
        "disjoint", "nneg", "nuw", "nsw", "exact", "samesign", "nnan", "ninf", "nsz", "arcp",
        "contract", "afn", "reassoc",
    ];
    pub const DISJOINT: Flags = Flags(1);
    pub const NOT_NEGATIVE: Flags = Flags(2);
    pub const EXACT: Flags = Flags(1 << 4);
    pub const REASSOCIATE: Flags = Flags(1 << 12);
    pub const FAST: Flags = Flags(0x7f << 6);

    #[inline]
    pub fn parse(name: &str) -> Option<Flags> {
        Flags::NAMES.iter().position(|&own| own == name).map(|bit| Flags(1 << bit))
    }

    pub fn has(self, other: Flags) -> bool {
        self.0 & other.0 == other.0
    }
}

/// A power of two, kept small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Alignment(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub ty: Ty,
    pub alignment: Alignment,
    pub kind: AccessKind,
    /// It counts only for an atomic operation.
    pub ordering: crate::Ordering,
    /// The address space. 0 is ordinary memory.
    pub space: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AccessKind {
    /// A load of memory that nothing writes, which is as good as a pure operation.
    Invariant,
    Plain,
    /// Volatile or atomic: never merged, narrowed, repeated or reordered.
    Volatile,
}

#[derive(Clone, Default)]
pub struct Block {
    pub params: Nodes,
    /// Floating nodes and parameters may lie in this range too. The last other node ends the block.
    pub range: std::ops::Range<usize>,
    pub edges: SmallVec<[Exit; 2]>,
}

/// A way out of a block. For a conditional branch, the first is taken when the condition holds.
#[derive(Clone)]
pub struct Exit {
    pub to: BlockId,
    pub args: Nodes,
    /// How often it is taken, relative to the block's other edges, if that is known.
    pub weight: Option<f32>,
    /// It repeats a loop until a parameter has counted down to 0, from a number that is not. This
    /// is that number if it is a constant, and otherwise 0.
    pub rounds: Option<u32>,
}

impl Alignment {
    /// The largest power of two that divides `bytes`, within reason.
    #[inline]
    pub fn of(bytes: u64) -> Alignment {
        Alignment(bytes.trailing_zeros().min(30) as u8)
    }

    pub fn bytes(self) -> u32 {
        1 << self.0
    }

    /// That of an address `offset` bytes further on.
    #[inline]
    pub fn at(self, offset: i64) -> Alignment {
        self.min(Alignment::of(offset as u64))
    }
}

impl Access {
    /// A plain one at a multiple of the type's size.
    pub fn aligned(ty: Ty) -> Access {
        Access::plain(ty, Alignment::of(ty.bytes().into()))
    }

    pub fn plain(ty: Ty, alignment: Alignment) -> Access {
        let ordering = crate::Ordering::Sequential;
        Access { ty, alignment, kind: AccessKind::Plain, ordering, space: 0 }
    }

    /// The part of this access that moves a `ty` at `offset`.
    #[inline]
    pub fn part(self, ty: Ty, offset: i64) -> Access {
        Access { ty, alignment: self.alignment.at(offset), ..self }
    }
}

impl Exit {
    #[inline]
    pub fn new(to: BlockId, args: &[NodeId]) -> Exit {
        Exit { to, args: args.into(), weight: None, rounds: None }
    }
}

/// Lowering hashes every node, so the fields go in as few words as they can.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [a, b, c] = self.args.map(|arg| u64::from(arg.0));
        state.write_u64(self.op as u64 | u64::from(self.ty.bits()) << 8 | a << 32);
        state.write_u64(b | c << 32);
        self.data.hash(state);
    }
}

impl Node {
    #[inline]
    pub fn new(op: Op, ty: Ty, operands: &[NodeId], data: Data) -> Node {
        let args = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        Node {
            op,
            ty,
            floating: op.shape() == Shape::Leaf && op != Op::ThreadPointer,
            flags: Flags::default(),
            arity: operands.len() as u8,
            args,
            data,
        }
    }

    /// An operation that the next rebuild makes wherever it is used.
    #[inline]
    pub fn floating(op: Op, ty: Ty, operands: &[NodeId]) -> Node {
        Node { floating: true, ..Node::new(op, ty, operands, Data::None) }
    }

    #[inline]
    pub fn args(&self) -> &[NodeId] {
        &self.args[..self.arity.into()]
    }

    #[inline]
    pub fn args_mut(&mut self) -> &mut [NodeId] {
        &mut self.args[..self.arity.into()]
    }

    pub fn access(&self) -> Option<Access> {
        match self.data {
            Data::Memory(access) | Data::Update { access, .. } => Some(access),
            _ => None,
        }
    }

    #[inline]
    pub fn index(&self) -> usize {
        match self.data {
            Data::Index(index) => index as usize,
            _ => unreachable!("`{}` has no index", self.op.name()),
        }
    }

    /// Whether it must run even if nothing uses its value.
    #[inline]
    pub fn has_effect(&self) -> bool {
        match self.op.shape() {
            Shape::Load => self.access().is_some_and(|access| access.kind == AccessKind::Volatile),
            Shape::Store | Shape::Exchange | Shape::Effect(_) => true,
            Shape::Internal => {
                !matches!(
                    self.op,
                    Op::Nop
                        | Op::Forward
                        | Op::Param
                        | Op::Result
                        | Op::ReadReg
                        | Op::Freeze
                        | Op::Caught
                        | Op::Vector
                        | Op::ExtractLane
                        | Op::InsertLane
                        | Op::Shuffle
                ) && !self.is_marker()
            }
            _ => false,
        }
    }

    /// Whether it only says something about a value or an object, and is never a reason to keep it.
    pub fn is_marker(&self) -> bool {
        matches!(self.op, Op::LifetimeStart | Op::LifetimeEnd | Op::DebugValue)
    }

    /// That of an atomic operation or a fence. A fence has it as an index, unless it is the
    /// strongest.
    pub fn ordering(&self) -> crate::Ordering {
        match self.data {
            Data::Memory(access) => access.ordering,
            Data::Index(index) if let Some(own) = crate::Ordering::ALL.get(index as usize) => own.0,
            _ => crate::Ordering::Sequential,
        }
    }

    /// Whether its value depends on its operands alone.
    #[inline]
    pub fn is_pure(&self) -> bool {
        match self.op.shape() {
            Shape::Load => self.access().is_some_and(|access| access.kind == AccessKind::Invariant),
            Shape::Store | Shape::Exchange | Shape::Effect(_) | Shape::Internal => false,
            _ => true,
        }
    }

    pub fn ends_block(&self) -> bool {
        matches!(
            self.op,
            Op::Jump
                | Op::Branch
                | Op::JumpIndirect
                | Op::Switch
                | Op::Return
                | Op::Unreachable
                | Op::TailCall
                | Op::Invoke
                | Op::AssemblyJump
        )
    }

    pub fn has_site(&self) -> bool {
        matches!(
            self.op,
            Op::Call | Op::TailCall | Op::Return | Op::Assembly | Op::Intrinsic | Op::Vector
        )
    }
}

/// An address as an object or value, and a constant distance from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Base,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Slot(SlotId),
    Symbol(Symbol),
    Value(NodeId),
    /// The offset is the whole address.
    Zero,
    /// No pointer can reach these two.
    Spill(SlotId),
    SavedRegisters,
}

impl Address {
    /// Whether `size` bytes here and `other_size` bytes at `other` may have a byte in common.
    pub fn may_overlap(self, size: u32, other: Address, other_size: u32) -> bool {
        if self.base == other.base {
            let distance = other.offset.wrapping_sub(self.offset);
            return distance < size.into() && distance > -i64::from(other_size);
        }
        // Two symbols may be names for one object.
        !matches!(
            (self.base, other.base),
            (Base::Slot(_), Base::Slot(_) | Base::Symbol(_))
                | (Base::Symbol(_), Base::Slot(_))
                | (Base::Spill(_) | Base::SavedRegisters, _)
                | (_, Base::Spill(_) | Base::SavedRegisters)
        )
    }
}

impl Dag {
    #[inline]
    pub fn op(&self, node: NodeId) -> Op {
        self[node].op
    }

    #[inline]
    pub fn ty(&self, node: NodeId) -> Ty {
        self[node].ty
    }

    #[inline]
    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        self[node].args()
    }

    /// The value of an integer constant that is no vector, sign-extended.
    #[inline]
    pub fn constant(&self, node: NodeId) -> Option<i64> {
        match self[node] {
            Node { op: Op::Const, ty: Ty::Int(_), data: Data::Int(value), .. } => Some(value),
            _ => None,
        }
    }

    /// The same for a scalar, or for a vector that has the constant in every lane.
    #[inline]
    pub fn lane_constant(&self, node: NodeId) -> Option<i64> {
        match self[node] {
            Node { op: Op::Const, data: Data::Int(value), .. } => Some(value),
            _ => None,
        }
    }

    /// The node that computes the value of `node`: itself, or its expansion.
    #[inline]
    pub fn value_of(&self, node: NodeId) -> NodeId {
        if let Data::Expanded(value) = self[node].data { value } else { node }
    }

    /// The operands of `node` if it is an `op`.
    pub fn unpack<const N: usize>(&self, node: NodeId, op: Op) -> Option<[NodeId; N]> {
        if self[node].op == op { self[node].args().try_into().ok() } else { None }
    }

    /// `x` and `c` if `node` is `x op c`.
    #[inline]
    pub fn with_constant(&self, node: NodeId, op: Op) -> Option<(NodeId, i64)> {
        let [value, constant] = self.unpack(node, op)?;
        Some((value, self.constant(constant)?))
    }

    #[inline]
    pub fn push_constant(&mut self, ty: Ty, value: i64) -> NodeId {
        self.nodes.push(Node::new(Op::Const, ty, &[], Data::Int(ty.lane().wrap(value))))
    }

    /// Every place that names a value: operands, the arguments of edges and the values of sites.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let operands = self.nodes.values_mut().flat_map(Node::args_mut);
        let edges = self.blocks.values_mut().flat_map(|block| &mut block.edges);
        let values = self.sites.iter_mut().flat_map(|site| &mut site.values);
        operands.chain(edges.flat_map(|edge| &mut edge.args)).chain(values)
    }

    /// The data of the node that is to have `site`.
    pub fn add_site(&mut self, site: Site) -> Data {
        self.sites.push(site);
        Data::Index(self.sites.len() as u32 - 1)
    }

    /// The offset in the input of what `node` comes from, if that is known.
    pub fn origin(&self, node: NodeId) -> Option<usize> {
        let after = self.origins.partition_point(|entry| entry.0 <= node);
        self.origins.get(after.saturating_sub(1)).map(|entry| entry.1)
    }

    pub fn address(&self, node: NodeId) -> Address {
        match self[node].data {
            Data::Slot(slot, offset) => Address { base: Base::Slot(slot), offset: offset.into() },
            Data::Symbol { symbol, offset, .. }
                if matches!(self[node].op, Op::Global | Op::RelativeGlobal) =>
            {
                Address { base: Base::Symbol(symbol), offset: offset.into() }
            }
            _ => {
                let (base, offset) = self.with_constant(node, Op::Add).unwrap_or((node, 0));
                Address { base: Base::Value(base), offset }
            }
        }
    }

    /// Where `access` reaches through the pointer `node`. Addresses wrap around and offsets do not,
    /// so an access that would pass the greatest offset is known only by its pointer.
    pub fn place(&self, node: NodeId, access: Access) -> Address {
        let address = match self.constant(node) {
            Some(offset) if access.space == 0 => Address { base: Base::Zero, offset },
            _ => self.address(node),
        };
        let fits = |offset| self.ty(node).wrap(offset) == offset;
        let last = address.offset.checked_add(access.ty.bytes().saturating_sub(1).into());
        match fits(address.offset) && last.is_some_and(fits) {
            true => address,
            false => Address { base: Base::Value(node), offset: 0 },
        }
    }

    /// Every operand of `node`, with those of its site.
    #[inline]
    pub fn inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let node = &self[node];
        let more = if node.has_site() { &self.sites[node.index()].values[..] } else { &[] };
        node.args().iter().chain(more).copied()
    }

    /// The nodes that have their place in `block`, in order.
    #[inline]
    pub fn body(&self, block: BlockId) -> impl DoubleEndedIterator<Item = NodeId> {
        self.blocks[block].range.clone().map(NodeId::new).filter(|&id| self.is_placed(id))
    }

    #[inline]
    pub fn is_placed(&self, node: NodeId) -> bool {
        !self[node].floating && !matches!(self[node].op, Op::Param | Op::Nop | Op::Forward)
    }

    pub fn graph(&self) -> Graph {
        Graph::new(self.blocks.len(), |block| self.blocks[block].edges.iter().map(|edge| edge.to))
    }
}

impl Index<NodeId> for Dag {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}
