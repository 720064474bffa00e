//! Operations on single registers: asking whether a pattern has one, and moving lanes and halves.

use tdc_cpu::{Cpu, questions};
use tdc_ir::{Access, Build, Dag, Data, Node, NodeId, Nodes};
use tdc_tables::{Op, Ty};

use super::Lowerer;

impl Lowerer<'_> {
    /// What the best pattern for this node would save, if there is one.
    pub(super) fn merit(&mut self, op: Op, ty: Ty, operands: &[NodeId], data: Data) -> Option<i32> {
        self.ask(Node::new(op, ty, operands, data), questions::merit)
    }

    /// The answer for a node that is there only to be asked about, if a register can hold that.
    fn ask<T>(
        &mut self,
        node: Node,
        question: impl Fn(&Cpu, &Dag, NodeId) -> Option<T>,
    ) -> Option<T> {
        (node.ty == Ty::Void || self.cpu.holds(node.ty)).then_some(())?;
        let id = self.new.dag.nodes.push(node);
        let answer = question(self.cpu, &self.new.dag, id);
        self.new.dag.nodes[id] = Node::new(Op::Nop, Ty::Void, &[], Data::None);
        answer
    }

    pub(super) fn matched(&mut self, op: Op, ty: Ty, operands: &[NodeId]) -> Option<NodeId> {
        self.matched_with(op, ty, operands, Data::None)
    }

    /// The node, if a pattern has it. A constant that is best made in other lanes is given in its
    /// own where the pattern takes it as an immediate.
    pub(super) fn matched_with(
        &mut self,
        op: Op,
        ty: Ty,
        operands: &[NodeId],
        data: Data,
    ) -> Option<NodeId> {
        if !operands.iter().any(|operand| self.splats.contains_key(operand)) {
            let has_pattern =
                |cpu: &Cpu, dag: &Dag, id| questions::has_pattern(cpu, dag, id).then_some(());
            self.ask(Node::new(op, ty, operands, data), has_pattern)?;
            return Some(self.new.node(op, ty, operands, data));
        }
        let (mut best, mut operands) =
            (self.merit(op, ty, operands, data), Nodes::from_slice(operands));
        for index in 0..operands.len() {
            let Some(&value) = self.splats.get(&operands[index]) else { continue };
            let (own, mut others) = (self.new.ty(operands[index]), operands.clone());
            others[index] = self.new.int(own, value);
            let merit = self.merit(op, ty, &others, data);
            if merit > best
                && (best.is_none()
                    || questions::has_pattern(self.cpu, &self.new.dag, others[index]))
            {
                (best, operands) = (merit, others);
            }
        }
        best.map(|_| self.new.node(op, ty, &operands, data))
    }

    pub(super) fn undefined(&mut self, ty: Ty) -> NodeId {
        self.new.node(Op::Undef, ty, &[], Data::None)
    }

    /// The same bits as a type that is in the same registers.
    pub(super) fn recast(&mut self, node: NodeId, ty: Ty) -> NodeId {
        match self.new.dag.unpack(node, Op::Bitcast) {
            _ if self.new.ty(node) == ty => node,
            Some([inner]) if self.cpu.share_home(self.new.ty(inner), ty) => {
                self.new.reinterpret(inner, ty)
            }
            _ if self.new.dag.op(node) == Op::Undef => self.undefined(ty),
            _ => self.new.reinterpret(node, ty),
        }
    }

    /// The legal type with the size of `piece` and lanes of this type.
    pub(super) fn with_lanes_of(&self, piece: Ty, lane: Ty) -> Option<Ty> {
        Some(Ty::vector(lane, (piece.bits() / lane.bits()) as u16))
            .filter(|&own| self.cpu.share_home(own, piece))
    }

    /// The integer that is in the same registers, if there is one.
    pub(super) fn as_word(&self, piece: Ty) -> Option<Ty> {
        Some(piece.to_int()).filter(|&own| self.cpu.share_home(own, piece))
    }

    pub(super) fn halves(&mut self, piece: NodeId) -> Option<[NodeId; 2]> {
        let half = self.new.ty(piece).with_lanes(self.new.ty(piece).lanes() / 2);
        if let Some(halves) = self.new.dag.unpack(piece, Op::JoinLanes) {
            return Some(halves);
        } else if let Some(value) = self.splat_of(piece).filter(|_| self.cpu.holds(half)) {
            return Some([self.constant(half, &vec![Some(value); half.lanes()]); 2]);
        }
        Some([
            self.matched(Op::LowLanes, half, &[piece])?,
            self.matched(Op::HighLanes, half, &[piece])?,
        ])
    }

    /// Without `high`, the upper half holds anything.
    pub(super) fn joined(&mut self, low: NodeId, high: Option<NodeId>) -> Option<NodeId> {
        let half = self.new.ty(low);
        let whole = Some(half.with_lanes(2 * half.lanes())).filter(|&own| self.cpu.holds(own))?;
        let dag = &self.new.dag;
        match (dag.unpack(low, Op::LowLanes), high.map(|own| dag.unpack(own, Op::HighLanes))) {
            (Some([whole]), upper) if upper.is_none_or(|own| own == Some([whole])) => {
                return Some(whole);
            }
            (_, None) if let Some(value) = self.splat_of(low) => {
                return Some(self.constant(whole, &vec![Some(value); whole.lanes()]));
            }
            _ => {}
        }
        let high = high.unwrap_or_else(|| self.undefined(half));
        self.matched(Op::JoinLanes, whole, &[low, high])
    }

    /// The type of the register that holds one lane, if one does.
    pub(super) fn held_lane(&self, piece: Ty) -> Option<Ty> {
        let (held, count) = self.cpu.parts(piece.lane());
        (count == 1 && held.is_float() == piece.lane().is_float()).then_some(held)
    }

    pub(super) fn get_lane(&mut self, piece: NodeId, index: usize) -> NodeId {
        let (ty, lane) = (self.new.ty(piece), self.new.ty(piece).lane());
        let number = self.new.int(self.new.pointer, index as i64);
        if let Some(word) = self.as_word(ty) {
            let whole = self.recast(piece, word);
            let lowered = self.new.with(Op::Srl, whole, index as i64 * i64::from(lane.bits()));
            let bits = self.new.resize(lowered, lane.to_int(), Op::ZExt);
            return self.new.reinterpret(bits, lane);
        } else if let Some(held) = self.held_lane(ty)
            && let Some(value) = self.matched(Op::GetLane, held, &[piece, number])
        {
            return self.new.resize(value, lane, Op::ZExt);
        } else if let Some(halves) = self.halves(piece) {
            return self.get_lane(halves[2 * index / ty.lanes()], index % (ty.lanes() / 2));
        } else if let Some(words) = self.in_words(ty) {
            let (piece, count) = (self.recast(piece, words), words.lanes() / ty.lanes());
            let parts: Nodes =
                (0..count).map(|part| self.get_lane(piece, index * count + part)).collect();
            return self.regroup(&parts, lane)[0];
        }
        let Some((place, _)) = self.in_frame(piece) else {
            // Selection says what is missing.
            let value =
                self.new.op(Op::GetLane, self.held_lane(ty).unwrap_or(lane), &[piece, number]);
            return self.new.resize(value, lane, Op::ZExt);
        };
        let address = self.new.displaced(place, index as i64 * i64::from(lane.bytes()));
        self.new.load(address, Access::aligned(lane))
    }

    pub(super) fn set_lane(&mut self, piece: NodeId, index: usize, lane: NodeId) -> NodeId {
        let ty = self.new.ty(piece);
        let held = self.held_lane(ty).map_or(lane, |held| self.new.resize(lane, held, Op::AnyExt));
        let operands = [piece, held, self.new.int(self.new.pointer, index as i64)];
        if self.held_lane(ty).is_some()
            && let Some(new) = self.matched(Op::SetLane, ty, &operands)
        {
            return new;
        } else if let Some(word) = self.as_word(ty) {
            let (shift, whole) =
                (index as i64 * i64::from(ty.lane().bits()), self.recast(piece, word));
            let kept = self.new.with(Op::And, whole, !(ty.lane().mask() << shift) as i64);
            let bits = self.new.reinterpret(lane, ty.lane().to_int());
            let bits = self.new.resize(bits, word, Op::ZExt);
            let placed = self.new.with(Op::Shl, bits, shift);
            let whole = self.new.binary(Op::Or, kept, placed);
            return self.recast(whole, ty);
        } else if let Some(mut halves) = self.halves(piece) {
            let changed = &mut halves[2 * index / ty.lanes()];
            *changed = self.set_lane(*changed, index % (ty.lanes() / 2), lane);
            if let Some(new) = self.joined(halves[0], Some(halves[1])) {
                return new;
            }
        } else if let Some(words) = self.in_words(ty) {
            let (mut piece, parts) =
                (self.recast(piece, words), self.regroup(&[lane], words.lane()));
            for (place, &part) in (index * parts.len()..).zip(&parts) {
                piece = self.set_lane(piece, place, part);
            }
            return self.recast(piece, ty);
        }
        let changed = self.in_frame(piece).and_then(|(place, access)| {
            let address = self.new.displaced(place, index as i64 * i64::from(ty.lane().bytes()));
            self.new.store(lane, address, Access::aligned(ty.lane()));
            self.whole_access(Op::Load, &[place], access)
        });
        changed.unwrap_or_else(|| self.new.op(Op::SetLane, ty, &operands))
    }

    /// The same bits in integer lanes that a register can hold, if those are other lanes.
    fn in_words(&self, piece: Ty) -> Option<Ty> {
        self.with_lanes_of(piece, piece.lane().to_int().min(self.cpu.word))
            .filter(|&own| own != piece)
    }

    /// Stores it in a new object.
    fn in_frame(&mut self, piece: NodeId) -> Option<(NodeId, Access)> {
        let ty = self.new.ty(piece);
        let alignment = self.cpu.temporary_alignment(ty.bytes());
        let place = self.new.local(ty.bytes(), alignment);
        let access = Access::aligned(ty).part(ty, alignment.into());
        self.whole_access(Op::Store, &[piece, place], access).map(|_| (place, access))
    }

    pub(super) fn splat(&mut self, ty: Ty, lane: NodeId) -> Option<NodeId> {
        let held = self.new.resize(lane, self.held_lane(ty)?, Op::AnyExt);
        self.matched(Op::Splat, ty, &[held])
    }

    /// The piece whose first lanes are these.
    pub(super) fn gathered(&mut self, ty: Ty, lanes: &[NodeId]) -> NodeId {
        let constants: Vec<_> = lanes.iter().map(|&lane| self.constant_bits(lane)).collect();
        let is_variable = |index: &usize| {
            constants[*index].is_none() && self.new.dag.op(lanes[*index]) != Op::Undef
        };
        let mut variable: Vec<usize> = (0..lanes.len()).filter(is_variable).collect();
        let Some(first) = variable.first().map(|&index| lanes[index]) else {
            return self.constant(ty, &constants);
        };
        let repeats = variable.iter().filter(|&&index| lanes[index] == first).count();
        let has_constants = constants.iter().any(Option::is_some);
        let first_stored = self.new.reinterpret(first, ty.lane());
        let mut piece = match () {
            () if repeats > 1
                && !has_constants
                && let Some(splat) = self.splat(ty, first_stored) =>
            {
                variable.retain(|&index| lanes[index] != first);
                splat
            }
            () if let Some(word) = self.as_word(ty) => {
                let whole = self.regroup(lanes, Ty::int(lanes.len() as u32 * ty.lane().bits()))[0];
                let whole = self.new.resize(whole, word, Op::AnyExt);
                return self.recast(whole, ty);
            }
            () if let Some(whole) = self.gathered_by_halves(ty, lanes, first_stored) => {
                return whole;
            }
            () => self.constant(ty, &constants),
        };
        for index in variable {
            let lane = self.new.reinterpret(lanes[index], ty.lane());
            piece = self.set_lane(piece, index, lane);
        }
        piece
    }

    /// `None` unless lanes can be set only in halves. `lane` is any one.
    fn gathered_by_halves(&mut self, ty: Ty, lanes: &[NodeId], lane: NodeId) -> Option<NodeId> {
        let half = Some(ty.with_lanes(ty.lanes() / 2)).filter(|&own| self.cpu.holds(own))?;
        if let Some(held) = self.held_lane(ty) {
            let operands = [
                self.undefined(ty),
                self.new.resize(lane, held, Op::AnyExt),
                self.new.int(self.new.pointer, 1),
            ];
            self.merit(Op::SetLane, ty, &operands, Data::None).is_none().then_some(())?;
        }
        let halves: Nodes =
            lanes.chunks(half.lanes()).map(|own| self.gathered(half, own)).collect();
        self.joined(halves[0], halves.get(1).copied())
    }
}
