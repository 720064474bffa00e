//! The DAG: one function's operations, before instructions are chosen.
//!
//! Values are in SSA form over the whole function, and blocks take parameters in place of phis. The
//! nodes of a block are a range of the arena, and their order in it is the chain: effects happen in
//! that order, and an operand always comes before its user, so there can be no cycle.
//!
//! A *floating* node, such as a constant, has no place. It is made afresh wherever it is used.
//! A call is a single node, with all its arguments, until it is expanded in one go.

mod print;
mod uses;
mod verify;

use std::hash::{Hash, Hasher};
use std::ops::Index;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use tdc_tables::{ConventionId, Op, Reg, Shape, Ty};

use crate::graph::{BlockId, Graph};
use crate::objects::{SlotId, Symbol};
pub(crate) use uses::count_uses;

/// A node of the [`Dag`], and the value that it computes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);
entity_impl!(NodeId, "n");

pub(crate) type Nodes = SmallVec<[NodeId; 4]>;

/// The operations of one function.
#[derive(Default)]
pub struct Dag {
    pub(crate) nodes: PrimaryMap<NodeId, Node>,
    pub(crate) blocks: PrimaryMap<BlockId, Block>,
    pub(crate) sites: Vec<Site>,
    /// The value and edge of each case of each switch. Edge 0 is the default.
    pub(crate) switches: Vec<Vec<(i64, u32)>>,
    /// The function's own. The entry block has a parameter for each element of its parameters.
    pub(crate) prototype: Prototype,
    /// Where in the source each node is from, if the function has debug information.
    pub(crate) locations: SecondaryMap<NodeId, u32>,
}

/// Public only because indexing a [`Dag`] gives one. It is not exported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node {
    pub(crate) op: Op,
    pub(crate) ty: Ty,
    pub(crate) floating: bool,
    arity: u8,
    args: [NodeId; 3],
    pub(crate) data: Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Data {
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
    /// An atomic update: how the old value and the operand combine. `Nop` keeps the operand.
    Update {
        access: Access,
        op: Op,
        inverted: bool,
    },
    /// A site, a switch, a table or a call's result, by the node's operation.
    Index(u32),
    Reg(Reg),
}

/// A power of two, kept small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Alignment(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) ty: Ty,
    pub(crate) alignment: Alignment,
    pub(crate) kind: AccessKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum AccessKind {
    /// A load of memory that nothing writes, which is as good as a pure operation.
    Invariant,
    Plain,
    /// Volatile or atomic: never merged, narrowed, repeated or reordered.
    Volatile,
}

#[derive(Default)]
pub(crate) struct Block {
    pub(crate) params: Nodes,
    /// Floating nodes and parameters may lie in this range too. The last other node ends the block.
    pub(crate) range: std::ops::Range<usize>,
    pub(crate) edges: SmallVec<[Exit; 2]>,
}

/// A way out of a block. For a conditional branch, the first is taken when the condition holds.
#[derive(Clone)]
pub(crate) struct Exit {
    pub(crate) to: BlockId,
    pub(crate) args: Nodes,
    /// How often it is taken, relative to the block's other edges, if that is known.
    pub(crate) weight: Option<f32>,
}

/// The further operands of a call, a return or inline assembly.
#[derive(Clone, Default)]
pub(crate) struct Site {
    pub(crate) prototype: Prototype,
    pub(crate) values: Nodes,
    /// Once the convention has been applied: the register of each value, and those of the results.
    pub(crate) registers: SmallVec<[Reg; 8]>,
    pub(crate) result_registers: SmallVec<[Reg; 4]>,
    pub(crate) manner: Manner,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Manner {
    #[default]
    Plain,
    MayBeTail,
    MustBeTail,
    /// The block ends in `Invoke`, whose first edge goes to the landing pad with this number.
    Unwinds(u32),
    /// One of the function's pieces of inline assembly.
    Assembly(u16),
}

#[derive(Clone)]
pub(crate) struct Prototype {
    pub(crate) convention: ConventionId,
    pub(crate) parameters: SmallVec<[Passed; 4]>,
    pub(crate) results: SmallVec<[Passed; 1]>,
    pub(crate) variadic: bool,
}

/// An argument or result: a scalar, or an array of `count` of them.
#[derive(Clone, Copy)]
pub(crate) struct Passed {
    pub(crate) ty: Ty,
    pub(crate) count: u32,
    pub(crate) alignment: Alignment,
    /// `ZExt`, `SExt` or `AnyExt`.
    pub(crate) extension: Op,
    pub(crate) pointer: bool,
    /// The integer is the lanes of a vector.
    pub(crate) vector: bool,
    pub(crate) struct_result: bool,
    pub(crate) variadic: bool,
    /// The value is the address of this many bytes, which are what is passed.
    pub(crate) by_value: Option<u32>,
}

impl Default for Prototype {
    fn default() -> Prototype {
        Prototype {
            convention: ConventionId(0),
            parameters: SmallVec::new(),
            results: SmallVec::new(),
            variadic: false,
        }
    }
}

impl Passed {
    pub(crate) fn scalar(ty: Ty) -> Passed {
        Passed {
            ty,
            count: 1,
            alignment: Alignment::of(ty.bytes().next_power_of_two().into()),
            extension: Op::AnyExt,
            pointer: false,
            vector: false,
            struct_result: false,
            variadic: false,
            by_value: None,
        }
    }

    pub(crate) fn pointer(ty: Ty) -> Passed {
        Passed { pointer: true, ..Passed::scalar(ty) }
    }

    /// The type of each element of each of `values`.
    pub(crate) fn elements(values: &[Passed]) -> impl Iterator<Item = Ty> {
        values.iter().flat_map(|value| std::iter::repeat_n(value.ty, value.count as usize))
    }
}

impl Alignment {
    /// The largest power of two that divides `bytes`, within reason.
    pub(crate) fn of(bytes: u64) -> Alignment {
        Alignment(bytes.trailing_zeros().min(30) as u8)
    }

    pub(crate) fn bytes(self) -> u32 {
        1 << self.0
    }

    /// That of an address `offset` bytes further on.
    pub(crate) fn at(self, offset: i64) -> Alignment {
        self.min(Alignment::of(offset as u64))
    }
}

impl Access {
    pub(crate) fn plain(ty: Ty, alignment: Alignment) -> Access {
        Access { ty, alignment, kind: AccessKind::Plain }
    }

    /// The part of this access that moves a `ty` at `offset`.
    pub(crate) fn part(self, ty: Ty, offset: i64) -> Access {
        Access { ty, alignment: self.alignment.at(offset), ..self }
    }
}

impl Site {
    /// The same call with other values.
    pub(crate) fn with_values(&self, values: Nodes) -> Site {
        Site { prototype: self.prototype.clone(), values, manner: self.manner, ..Site::default() }
    }
}

impl Exit {
    pub(crate) fn new(to: BlockId, args: &[NodeId]) -> Exit {
        Exit { to, args: args.into(), weight: None }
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
    pub(crate) fn new(op: Op, ty: Ty, operands: &[NodeId], data: Data) -> Node {
        let args = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        Node {
            op,
            ty,
            floating: op.shape() == Shape::Leaf && op != Op::ThreadPointer,
            arity: operands.len() as u8,
            args,
            data,
        }
    }

    /// An operation that the next rebuild makes wherever it is used.
    pub(crate) fn floating(op: Op, ty: Ty, operands: [NodeId; 2]) -> Node {
        Node { floating: true, ..Node::new(op, ty, &operands, Data::None) }
    }

    pub(crate) fn args(&self) -> &[NodeId] {
        &self.args[..self.arity.into()]
    }

    pub(crate) fn args_mut(&mut self) -> &mut [NodeId] {
        &mut self.args[..self.arity.into()]
    }

    pub(crate) fn access(&self) -> Option<Access> {
        match self.data {
            Data::Memory(access) | Data::Update { access, .. } => Some(access),
            _ => None,
        }
    }

    pub(crate) fn index(&self) -> usize {
        match self.data {
            Data::Index(index) => index as usize,
            _ => unreachable!("`{}` has no index", self.op.name()),
        }
    }

    /// Whether it must run even if nothing uses its value.
    #[inline]
    pub(crate) fn has_effect(&self) -> bool {
        match self.op.shape() {
            Shape::Load => self.access().is_some_and(|access| access.kind == AccessKind::Volatile),
            Shape::Store | Shape::Exchange | Shape::Effect(_) => true,
            Shape::Internal => !matches!(
                self.op,
                Op::Nop
                    | Op::Forward
                    | Op::Param
                    | Op::Result
                    | Op::ReadReg
                    | Op::Freeze
                    | Op::Caught
            ),
            _ => false,
        }
    }

    /// Whether its value depends on its operands alone.
    #[inline]
    pub(crate) fn is_pure(&self) -> bool {
        match self.op.shape() {
            Shape::Load => self.access().is_some_and(|access| access.kind == AccessKind::Invariant),
            Shape::Store | Shape::Exchange | Shape::Effect(_) | Shape::Internal => false,
            _ => true,
        }
    }

    pub(crate) fn ends_block(&self) -> bool {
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
        )
    }

    pub(crate) fn has_site(&self) -> bool {
        matches!(self.op, Op::Call | Op::TailCall | Op::Return | Op::Assembly)
    }
}

/// An address as an object or value, and a constant distance from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) base: Base,
    pub(crate) offset: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Slot(SlotId),
    Symbol(Symbol),
    Value(NodeId),
    /// No pointer can reach these two.
    Spill(SlotId),
    SavedRegisters,
}

impl Address {
    /// Whether `size` bytes here and `other_size` bytes at `other` may have a byte in common.
    pub(crate) fn may_overlap(self, size: u32, other: Address, other_size: u32) -> bool {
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
    pub fn op(&self, node: NodeId) -> Op {
        self[node].op
    }

    pub fn ty(&self, node: NodeId) -> Ty {
        self[node].ty
    }

    pub fn operands(&self, node: NodeId) -> &[NodeId] {
        self[node].args()
    }

    /// The value of an integer constant, sign-extended.
    #[inline]
    pub fn constant(&self, node: NodeId) -> Option<i64> {
        match self[node] {
            Node { op: Op::Const, data: Data::Int(value), .. } => Some(value),
            _ => None,
        }
    }

    /// The operands of `node` if it is an `op`.
    pub(crate) fn unpack<const N: usize>(&self, node: NodeId, op: Op) -> Option<[NodeId; N]> {
        if self[node].op == op { self[node].args().try_into().ok() } else { None }
    }

    /// `x` and `c` if `node` is `x op c`.
    pub(crate) fn with_constant(&self, node: NodeId, op: Op) -> Option<(NodeId, i64)> {
        let [value, constant] = self.unpack(node, op)?;
        Some((value, self.constant(constant)?))
    }

    pub(crate) fn push_constant(&mut self, ty: Ty, value: i64) -> NodeId {
        self.nodes.push(Node::new(Op::Const, ty, &[], Data::Int(ty.wrap(value))))
    }

    pub(crate) fn address(&self, node: NodeId) -> Address {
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

    /// Every operand of `node`, with those of its site.
    #[inline]
    pub(crate) fn inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let node = &self[node];
        let more = if node.has_site() { &self.sites[node.index()].values[..] } else { &[] };
        node.args().iter().chain(more).copied()
    }

    /// The nodes that have their place in `block`, in order.
    pub(crate) fn body(&self, block: BlockId) -> impl DoubleEndedIterator<Item = NodeId> {
        self.blocks[block].range.clone().map(NodeId::new).filter(|&id| self.is_placed(id))
    }

    pub(crate) fn is_placed(&self, node: NodeId) -> bool {
        !self[node].floating && !matches!(self[node].op, Op::Param | Op::Nop | Op::Forward)
    }

    pub(crate) fn graph(&self) -> Graph {
        Graph::new(self.blocks.len(), |block| self.blocks[block].edges.iter().map(|edge| edge.to))
    }
}

impl Index<NodeId> for Dag {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}
