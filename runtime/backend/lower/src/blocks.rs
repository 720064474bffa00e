//! Copies and fills of blocks of memory: in vector registers or in words if they are short, and
//! else by a call or a loop.

use tdc_cpu::questions::{self, VectorMoves};
use tdc_ir::{Access, AccessKind, Build, Data, Exit, NodeId, Nodes, Passed};
use tdc_tables::{Op, Ty};

use super::builder::Builder;

/// A block operation of more accesses than this is a call, or a loop where there can be no call.
const MAX_INLINE_ACCESSES: u32 = 12;

/// The same for a copy through vector registers, in words. A fill may be twice as long.
const MAX_WORDS_IN_VECTORS: u32 = 16;

impl Builder<'_> {
    fn is_short(&self, size: i64, access: Access) -> bool {
        let most = MAX_INLINE_ACCESSES * self.cpu.word.bytes();
        (0..=most.into()).contains(&size)
            && self.pieces(0, size as u32, access).len() as u32
                <= if self.cpu.prefers_size() {
                    MAX_INLINE_ACCESSES / 3
                } else {
                    MAX_INLINE_ACCESSES
                }
    }

    pub(super) fn block_operation(
        &mut self,
        op: Op,
        [to, from, size]: [NodeId; 3],
        access: Access,
    ) {
        // The library knows only ordinary pointers, and what is in another space overlaps nothing.
        let op = match op {
            Op::MemSet if access.space != 0 => Op::InlineSet,
            Op::MemCopy | Op::MemMove if access.space != 0 => Op::InlineCopy,
            _ => op,
        };
        if self.block_in_vectors(op, [to, from, size], access).is_some() {
            return;
        }
        match (op, self.dag.constant(size).filter(|&size| self.is_short(size, access))) {
            (Op::MemSet | Op::InlineSet, Some(size)) => {
                for (offset, piece) in self.pieces(0, size as u32, access) {
                    let value = self.in_every_byte(from, piece.ty);
                    self.store(value, to, offset, piece);
                }
            }
            (Op::InlineCopy | Op::InlineSet, None) => self.block_loop(op, [to, from, size], access),
            (Op::MemCopy | Op::InlineCopy, Some(size)) => {
                self.copy_inline(to, from, size as u32, access, self.copy_batch())
            }
            (_, Some(size)) => self.copy_inline(to, from, size as u32, access, usize::MAX),
            _ => {
                let (address, int) = (Passed::pointer(self.pointer), self.cpu.c_int());
                let (second, from) = if op == Op::MemSet {
                    (Passed::scalar(int), self.resize(from, int, Op::ZExt))
                } else {
                    (address, from)
                };
                self.call_library(
                    op.name(),
                    &[address, second, Passed::scalar(self.pointer)],
                    &[to, from, size],
                    None,
                );
            }
        }
    }

    fn in_every_byte(&mut self, byte: NodeId, ty: Ty) -> NodeId {
        let byte = self.resize(byte, self.cpu.word, Op::ZExt);
        let word = self.with(Op::Mul, byte, (u64::MAX / 0xff) as i64);
        self.resize(word, ty, Op::ZExt)
    }

    /// Copies or fills without a call, in the largest steps that are known to divide the size.
    fn block_loop(&mut self, op: Op, [to, from, size]: [NodeId; 3], access: Access) {
        let most = 1 << self.ones(size).trailing_zeros().min(self.cpu.word.bytes().ilog2());
        let piece = self.pieces(0, most, access)[0].1;
        let piece = piece.part(piece.ty, piece.ty.bytes().into());
        let (body, done) = (self.new_block(&[self.pointer]), self.new_block(&[]));
        let (start, is_empty) = (self.zero(self.pointer), self.with(Op::Eq, size, 0));
        self.branch(is_empty, [Exit::new(done, &[]), Exit::new(body, &[start])]);
        let offset = self.start(body)[0];
        let value = if op == Op::InlineSet {
            self.in_every_byte(from, piece.ty)
        } else {
            let source = self.binary(Op::Add, from, offset);
            self.load(source, 0, piece)
        };
        let destination = self.binary(Op::Add, to, offset);
        let space = if op == Op::InlineSet { piece.space } else { 0 };
        self.store(value, destination, 0, Access { space, ..piece });
        let next = self.with(Op::Add, offset, piece.ty.bytes().into());
        let is_last = self.binary(Op::Eq, next, size);
        self.branch(is_last, [Exit::new(done, &[]), Exit::new(body, &[next])]);
        self.start(done);
    }

    /// Two loads and then two stores can be paired, unless one instruction does a load and its
    /// store.
    fn copy_batch(&self) -> usize {
        if self.cpu.tables.tuning.moves_memory_to_memory { 1 } else { 2 }
    }

    /// Copies with `batch` loads before their stores.
    pub(super) fn copy_inline(
        &mut self,
        to: NodeId,
        from: NodeId,
        size: u32,
        access: Access,
        batch: usize,
    ) {
        for pieces in self.pieces(0, size, access).chunks(batch) {
            let values: Nodes = pieces
                .iter()
                .map(|&(offset, piece)| self.load_piece(from, offset, piece, None, Op::AnyExt))
                .collect();
            for (&(offset, piece), value) in pieces.iter().zip(values) {
                self.store(value, to, offset, Access { space: 0, ..piece });
            }
        }
    }

    /// Copies without a call, which would overwrite the arguments that are being set up.
    pub(super) fn copy_argument(
        &mut self,
        mut to: NodeId,
        mut from: NodeId,
        mut size: u32,
        mut access: Access,
    ) {
        let stride = 4 * self.pieces(0, self.cpu.word.bytes(), access)[0].1.ty.bytes();
        // The loop has one round's accesses and as many instructions again.
        if !self.is_short(size.into(), access) && size >= 3 * stride {
            let end = self.with(Op::Add, from, (size / stride * stride).into());
            let body = self.new_block(&[self.pointer; 2]);
            self.jump(Exit::new(body, &[to, from]));
            let params = Nodes::from_slice(self.start(body));
            access = access.part(access.ty, stride.into());
            self.copy_inline(params[0], params[1], stride, access, self.copy_batch());
            [to, from] =
                [params[0], params[1]].map(|address| self.with(Op::Add, address, stride.into()));
            let more = self.binary(Op::Ne, from, end);
            self.leave_if(more, Exit::new(body, &[to, from]));
            size %= stride;
        }
        if !self.cpu.pushes_arguments() {
            return self.copy_inline(to, from, size, access, self.copy_batch());
        }
        for (offset, piece) in self.pieces(0, size, access).into_iter().rev() {
            let value = self.load_piece(from, offset, piece, None, Op::AnyExt);
            self.store(value, to, offset, piece);
        }
    }

    /// `None`, with nothing done, unless vector registers do this block better than words do.
    fn block_in_vectors(
        &mut self,
        op: Op,
        [to, from, size]: [NodeId; 3],
        access: Access,
    ) -> Option<()> {
        let (cpu, attributes) = (self.cpu, &self.objects.attributes);
        let (is_fill, word) = (matches!(op, Op::MemSet | Op::InlineSet), cpu.word.bytes());
        let size = u32::try_from(self.dag.constant(size)?).ok()?;
        let words = match (is_fill, cpu.prefers_size()) {
            (true, false) => questions::LEAST_WORDS_TO_FILL..=2 * MAX_WORDS_IN_VECTORS,
            (true, true) => questions::LEAST_WORDS_TO_FILL..=MAX_WORDS_IN_VECTORS / 2,
            (false, false) => 2..=MAX_WORDS_IN_VECTORS,
            (false, true) => 2..=MAX_WORDS_IN_VECTORS / 2,
        };
        let is_plain =
            access.kind == AccessKind::Plain && access.space == 0 && !attributes.forbids_vectors;
        (is_plain && size >= words.start() * word && size <= words.end() * word).then_some(())?;
        let moves = VectorMoves::at(cpu, access.alignment).filter(|own| own.ty.bytes() <= size)?;
        let (ty, mut done) = (moves.ty, size - size % moves.ty.bytes());
        let mut vectors =
            Vec::from_iter((0..done).step_by(ty.bytes() as usize).map(|start| (start, moves)));
        // One more, which overlaps the last, is better than several scalars.
        if self.pieces(done, size - done, access).len() > 1
            && let Some(last) =
                VectorMoves::at(cpu, access.alignment.at((size - ty.bytes()).into()))
        {
            vectors.push((size - ty.bytes(), last));
            done = size;
        }
        let fill = if is_fill { Some(self.in_every_lane(ty, from)?) } else { None };

        let rest = self.pieces(done, size - done, access);
        let mut scalars = Nodes::new();
        for &(offset, piece) in &rest {
            scalars.push(if is_fill {
                self.in_every_byte(from, piece.ty)
            } else {
                self.load_piece(from, offset, piece, None, Op::AnyExt)
            });
        }
        for batch in vectors.chunks(if op == Op::MemMove { usize::MAX } else { self.copy_batch() })
        {
            let data = |start: u32| Data::Memory(access.part(ty, start.into()));
            let mut values = Nodes::new();
            for &(start, moves) in batch {
                values.push(fill.unwrap_or_else(|| {
                    let address = self.with(Op::Add, from, start.into());
                    self.push(moves.load, ty, &[address], data(start))
                }));
            }
            for (&(start, moves), value) in batch.iter().zip(values) {
                let address = self.with(Op::Add, to, start.into());
                self.push(moves.store, Ty::Void, &[value, address], data(start));
            }
        }
        for (&(offset, piece), value) in rest.iter().zip(scalars) {
            self.store(value, to, offset, piece);
        }
        Some(())
    }

    /// A vector of bytes that has `byte` in each, if a pattern makes it.
    fn in_every_lane(&mut self, ty: Ty, byte: NodeId) -> Option<NodeId> {
        let vector = match self.dag.constant(byte) {
            Some(value) => self.push(Op::Const, ty, &[], Data::Int(ty.lane().wrap(value))),
            None => {
                let held = self.resize(byte, self.cpu.parts(ty.lane()).0, Op::AnyExt);
                self.push(Op::Splat, ty, &[held], Data::None)
            }
        };
        questions::has_pattern(self.cpu, &self.dag, vector).then_some(vector)
    }
}
