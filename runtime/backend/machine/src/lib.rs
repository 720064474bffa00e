//! Machine code: a function's instructions, from selection to printing.
//!
//! Until registers are allocated it is in SSA form, with block parameters, and a physical register
//! is live only within a block. Until layout, a block that ends in no jump goes to its last
//! successor.
//!
//! Instructions that are *glued* form a group that nothing may enter or split. Until `keep-flags`,
//! flags are live only within a group, which is why copies and spills are free to overwrite them. On a processor with
//! *packets*, the last pass puts instructions that run together side by side. A branch with a delay
//! slot ends a packet too, whose other instruction is written after it.
//!
//! This crate is a contract among tdc's own; it is not a stable interface.

mod cfg;
pub mod dependence;
mod distance;
mod edge;
mod effects;
mod flags;
mod flow;
mod live;
mod operand;
pub mod recheck;
pub mod recipe;
mod rule;
mod table;
pub mod text;
pub mod tracking;
mod unwinding;
mod verify;

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;
use tdc_ir::GlobalId;
use tdc_ir::graph::BlockId;
use tdc_tables::{Given, InstructionId, Kind, OperandKind, OperandSpec, PoolId, Reg, Tables};

use tdc_cpu::Cpu;

pub use cfg::split_critical_edges;
pub use effects::{Memory, Resource};
pub use flags::FlagSources;
pub use flow::{Flow, solve};
pub use live::{Liveness, Units};
pub use operand::Operand;
pub use operand::{RegOperand, operand_length, operand_range};
pub use rule::Replacement;
pub use table::InlineTable;
pub use tracking::Tracking;
pub use unwinding::{State, Unwinding};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MemoryId(u32);
entity_impl!(MemoryId);

#[derive(Clone, Default)]
pub struct Function {
    pub blocks: PrimaryMap<BlockId, Block>,
    pub operands: Vec<Operand>,
    /// The registers that each virtual one may get.
    pub pools: PrimaryMap<VReg, PoolId>,
    pub accesses: PrimaryMap<MemoryId, Memory>,
    /// The blocks as they are printed, once that is decided.
    pub layout: Vec<BlockId>,
    /// The bytes of each block, once nothing can change them.
    pub sizes: Option<cranelift_entity::SecondaryMap<BlockId, i64>>,
    /// The registers that were kept free, to compute addresses in a large frame.
    pub scratch: Vec<Reg>,
    /// Registers that were kept free for its longest jumps.
    pub jump_temporaries: Vec<Reg>,
    /// Every register that the allocator had to leave alone.
    pub reserved: Vec<Reg>,
    /// The caller's registers that the prologue saves, and that the body may therefore overwrite.
    pub saved: Vec<Reg>,
    pub unwinding: Unwinding,
    /// Until the frame is built: the block with the prologue, if that is not the entry. Only the
    /// blocks that it dominates have a frame.
    pub frame_head: Option<BlockId>,
    /// The functions that it leaves for by a jump. `None` is one that has no name in the module.
    pub tail_callees: Vec<Option<GlobalId>>,
    /// It has had pseudo-instructions.
    pub is_unfolded: bool,
    /// The bytes of its frame, without what it allocates as it runs.
    pub frame_size: u64,
    /// How far from its start the room for a patch is.
    pub patch_offset: i64,
    /// With debug information: where the values are that a debugger may ask for.
    pub tracking: Option<Box<Tracking>>,
}

#[derive(Clone, Default)]
pub struct Block {
    pub params: SmallVec<[VReg; 4]>,
    pub insts: Vec<Inst>,
    pub successors: SmallVec<[Successor; 2]>,
    /// The table of the indirect jump that ends it.
    pub table: Option<u32>,
    /// Control never reaches its end.
    pub is_dead_end: bool,
    pub alignment: u32,
    /// Whether a test such as its branch's usually holds, if there is any telling.
    pub is_usually_taken: Option<bool>,
    /// Until loops are counted: what an edge of its branch says of their rounds, as in the DAG.
    pub rounds: Option<u32>,
    /// The one of the frame's states that holds at its start, if that is not the body's.
    pub frame_state: Option<u8>,
}

#[derive(Clone)]
pub struct Successor {
    pub to: BlockId,
    pub args: SmallVec<[VReg; 4]>,
    pub weight: Option<f32>,
}

#[derive(Clone, Copy)]
pub struct Inst {
    pub opcode: Opcode,
    /// Where its operands are among the function's. No two instructions have the same.
    pub span: Span,
    pub memory: PackedOption<MemoryId>,
    /// It is in one group with the instruction before it.
    pub is_glued: bool,
    /// It is in one packet with the instruction before it.
    pub is_parallel: bool,
    /// It is pure, but right or safe only where it is.
    pub is_pinned: bool,
    /// Hoisting or sharing it would only turn it into a copy.
    pub stays_near_use: bool,
    /// The register allocator added it.
    pub is_inserted: bool,
    /// Unless it is 0: the one of the frame's states that holds after it.
    pub frame_state: u8,
    /// One of the function's places in the source, or after allocation a tag that has one.
    pub location: u32,
}

/// It is packed, so that an instruction stays small.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(Rust, packed(2))]
pub struct Span {
    start: u32,
    length: u16,
}

impl Span {
    fn new(range: Range<usize>) -> Span {
        Span { start: range.start as u32, length: range.len() as u16 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Real(InstructionId),
    /// A result and a source.
    Copy,
    /// A result, with no particular value.
    Undef,
    /// A result, a slot and an offset.
    FrameAddress,
    /// A register and a slot.
    Spill,
    Reload,
    /// Reads registers, so that they live until here.
    Keep,
    /// Inline assembly. Its last operand is the most bytes that it takes, once that is measured. If
    /// it may jump, the one before is `Taken`, and its block has a table of its labels.
    Assembly(u16),
    /// An entry of a literal pool: an alternative with its operands.
    Data,
}

impl Block {
    /// Whether an instruction chooses its successor, so that nothing can be put after that.
    #[inline]
    pub fn branches(&self) -> bool {
        self.successors.len() > 1 || self.table.is_some()
    }

    /// Whether it has some of a prologue or an epilogue.
    pub fn changes_frame(&self) -> bool {
        self.insts.iter().any(|inst| inst.frame_state != 0)
    }
}

impl Successor {
    #[inline]
    pub fn new(to: BlockId, weight: Option<f32>) -> Successor {
        Successor { to, args: SmallVec::new(), weight }
    }
}

impl Inst {
    fn range(&self) -> Range<usize> {
        let Span { start, length } = self.span;
        start as usize..start as usize + usize::from(length)
    }

    pub fn located(self, location: u32) -> Inst {
        Inst { location, ..self }
    }

    pub fn real(&self) -> Option<InstructionId> {
        if let Opcode::Real(id) = self.opcode { Some(id) } else { None }
    }

    #[inline]
    pub fn kind(&self, cpu: &Cpu) -> Kind {
        self.real().map_or(Kind::Plain, |id| cpu.tables[id].kind)
    }
}

/// The glued groups of `insts`.
pub fn groups(insts: &[Inst]) -> impl DoubleEndedIterator<Item = &[Inst]> {
    insts.chunk_by(|_, next| next.is_glued)
}

pub fn packets(insts: &[Inst]) -> impl DoubleEndedIterator<Item = &[Inst]> {
    insts.chunk_by(|_, next| next.is_parallel)
}

/// The instructions of a packet, as they lie in memory.
#[inline]
pub fn as_written<'a>(
    tables: &Tables,
    packet: &'a [Inst],
) -> impl Iterator<Item = &'a Inst> + Clone + use<'a> {
    let is_delayed =
        matches!(packet, [_, last] if last.real().is_some_and(|id| tables[id].has_delay_slot));
    let (later, first) = packet.split_at(usize::from(is_delayed));
    first.iter().chain(later)
}

impl Function {
    /// An instruction that is in no block yet.
    #[inline]
    pub fn inst(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        let span = Span::new(self.operands.len()..self.operands.len() + operands.len());
        self.operands.extend_from_slice(if operands.is_empty() {
            &[Operand::Imm(0)]
        } else {
            operands
        });
        Inst {
            opcode,
            span,
            memory: None.into(),
            is_glued: false,
            is_parallel: false,
            is_pinned: false,
            stays_near_use: false,
            is_inserted: false,
            frame_state: 0,
            location: 0,
        }
    }

    /// Gives `inst` operands of its own: those that it has, and `more`.
    pub fn add_operands(&mut self, inst: &mut Inst, more: impl IntoIterator<Item = Operand>) {
        let start = self.operands.len();
        self.operands.extend_from_within(inst.range());
        self.operands.extend(more);
        if self.operands.len() > start {
            inst.span = Span::new(start..self.operands.len());
        }
    }

    #[inline]
    pub fn operands(&self, inst: &Inst) -> &[Operand] {
        &self.operands[inst.range()]
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: &Inst) -> &mut [Operand] {
        &mut self.operands[inst.range()]
    }

    #[inline]
    pub fn registers(&self, inst: &Inst) -> impl Iterator<Item = RegOperand> + use<'_> {
        self.operands(inst).iter().filter_map(|operand| operand.register())
    }

    #[inline]
    pub fn registers_mut(
        &mut self,
        inst: &Inst,
    ) -> impl Iterator<Item = &mut RegOperand> + use<'_> {
        self.operands_mut(inst).iter_mut().filter_map(|operand| {
            if let Operand::Reg(register) = operand { Some(register) } else { None }
        })
    }

    /// Whether the two do the same, once registers are allocated.
    pub fn are_alike(&self, a: &Inst, b: &Inst) -> bool {
        let operands = |inst| self.operands(inst).iter().map(|&operand| operand.placed());
        a.opcode == b.opcode && operands(a).eq(operands(b))
    }

    /// The result and the source, if `inst` is a copy of a whole register.
    #[inline]
    pub fn as_copy(&self, inst: &Inst) -> Option<(RegOperand, RegOperand)> {
        match (inst.opcode, self.operands(inst)) {
            (Opcode::Copy, &[Operand::Reg(to), Operand::Reg(from)]) if from.part.is_none() => {
                Some((to, from))
            }
            _ => None,
        }
    }

    /// Narrows the pool of `virt` to fit within `pool`, and says whether that was possible.
    #[inline]
    pub fn constrain(&mut self, cpu: &Cpu, virt: VReg, pool: PoolId) -> bool {
        cpu.meet(self.pools[virt], pool).map(|meet| self.pools[virt] = meet).is_some()
    }

    /// Each listed operand with what the description says of it, those of alternatives included.
    #[inline]
    pub fn described(
        &self,
        cpu: &Cpu,
        inst: &Inst,
    ) -> impl Iterator<Item = (Operand, &'static OperandSpec)> + use<'_> {
        let tables = cpu.tables;
        let mut stack =
            SmallVec::<[_; 4]>::from_iter(inst.real().map(|id| tables[id].form.operands.iter()));
        self.operands(inst).iter().map_while(move |&operand| {
            let spec = loop {
                match stack.last_mut()?.next() {
                    Some(spec) => break spec,
                    None => drop(stack.pop()),
                }
            };
            if let Operand::Alternative(id) = operand {
                stack.push(tables[id].form.operands.iter());
            }
            Some((operand, spec))
        })
    }

    /// A copy of `inst` with `new` in place of the operands in `range`.
    pub fn with_operands(&mut self, inst: &Inst, range: Range<usize>, new: &[Operand]) -> Inst {
        let (old, start) = (inst.range(), self.operands.len());
        self.operands.extend_from_within(old.start..old.start + range.start);
        self.operands.extend_from_slice(new);
        self.operands.extend_from_within(old.start + range.end..old.end);
        Inst { span: Span::new(start..self.operands.len()), ..*inst }
    }

    /// The condition with its operands, if `inst` runs only under one.
    pub fn condition(&self, cpu: &Cpu, inst: &Inst) -> Option<&[Operand]> {
        let info = &cpu.tables[inst.real()?];
        let (index, operands) = (usize::from(info.predicate?), self.operands(inst));
        let own = &operands[operand_range(cpu, operands, index)];
        let always = cpu.tables[info.form.operands[index].ty].kind.default();
        (always.map(Operand::Alternative) != Some(own[0])).then_some(own)
    }

    pub fn size(&self, cpu: &Cpu, inst: &Inst) -> i64 {
        let tables = cpu.tables;
        if let (Opcode::Assembly(_), Some(&Operand::Imm(size))) =
            (inst.opcode, self.operands(inst).last())
        {
            return size;
        }
        let added = self.operands(inst).iter().map(|operand| match *operand {
            Operand::Alternative(id) if inst.opcode == Opcode::Data => {
                tables[id].form.bits.width / 8
            }
            Operand::Alternative(id) => tables[id].size(),
            _ => 0,
        });
        // A delay slot that has been filled is an instruction of the same packet.
        let slot = inst.real().filter(|_| !inst.is_parallel).map_or(0, |id| tables[id].slot_size());
        let own = inst.real().map_or(0, |id| {
            if tables[id].least_size == 0 && !inst.is_parallel {
                return tables.suffix(id).map_or(0, |own| own.least_packet(tables));
            } else if tables[id].layout.is_none() {
                return tables[id].least_size.into();
            }
            let given = self.described(cpu, inst).map(|(operand, spec)| match operand {
                Operand::Reg(own) => (own.phys().zip(tables[spec.ty].kind.class()))
                    .and_then(|(reg, class)| cpu.view(class, reg))
                    .map_or(Given::Unknown, Given::Register),
                Operand::Imm(number) => Given::Number(number),
                Operand::Alternative(id) => Given::Alternative(id),
                _ => Given::Unknown,
            });
            tables.own_size(id, given)
        });
        let table = self.inline_table(cpu, inst).map_or(0, |own| own.size());
        (slot + own) as i64 + added.map(i64::from).sum::<i64>() + table
    }

    /// Whether branches within `group` count on the sizes of its instructions.
    pub fn is_measured(&self, cpu: &Cpu, group: &[Inst]) -> bool {
        group.iter().any(|inst| self.inner_distance(cpu, inst).is_some())
    }

    /// How far `inst` branches, if it does so within its group.
    #[inline]
    pub fn inner_distance(&self, cpu: &Cpu, inst: &Inst) -> Option<i64> {
        let is_branch = matches!(inst.kind(cpu), Kind::Branch | Kind::Jump);
        let names_block = |own: &Operand| matches!(own, Operand::Taken | Operand::Block(_));
        if !is_branch || self.operands(inst).iter().any(names_block) {
            return None;
        }
        self.stated_distance(cpu, inst)
    }

    fn stated_distance(&self, cpu: &Cpu, inst: &Inst) -> Option<i64> {
        self.described(cpu, inst).find_map(|(operand, spec)| {
            match (operand, cpu.tables[spec.ty].kind) {
                (Operand::Imm(distance), OperandKind::Target(_)) => Some(distance),
                _ => None,
            }
        })
    }

    /// Whether `inst` is a call that ends its block, because it may go to a landing pad.
    #[inline]
    pub fn unwinds(&self, inst: &Inst) -> bool {
        matches!(self.operands(inst).last(), Some(Operand::Pad(_)))
    }

    /// Whether `inst` is inline assembly that ends its block, and may go on to the last successor.
    pub fn is_assembly_jump(&self, inst: &Inst) -> bool {
        matches!((inst.opcode, self.operands(inst)), (Opcode::Assembly(_), [.., Operand::Taken, _]))
    }

    /// Where the group that leaves the block starts, or else the end of the block.
    pub fn terminator_start(&self, cpu: &Cpu, insts: &[Inst]) -> usize {
        let leaves = |last: &Inst| {
            !matches!(last.kind(cpu), Kind::Plain | Kind::Call)
                && self.inner_distance(cpu, last).is_none()
                || self.unwinds(last)
                || self.is_assembly_jump(last)
        };
        insts.len()
            - groups(insts)
                .next_back()
                .filter(|group| group.last().is_some_and(leaves))
                .map_or(0, <[Inst]>::len)
    }
}
