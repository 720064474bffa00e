//! Makes the reader's nodes, among them those for constants, which float.

use super::function::Reader;
use super::types::Packing;
use super::{Constant, Type};
use crate::dag::{Data, Node, NodeId, Nodes, Passed};
use crate::error::Result;
use smallvec::smallvec;
use tdc_tables::{Op, Ty};

impl Reader<'_, '_> {
    pub(super) fn aggregate_constant(
        &mut self,
        constant: &Constant,
        ty: &Type,
        nodes: &mut Nodes,
    ) -> Result<()> {
        let layout = self.module.layout();
        if let Some(ty) = layout.scalar(ty) {
            nodes.push(self.scalar_constant(constant, ty));
            return Ok(());
        }
        let mut types = Vec::new();
        layout
            .flatten(ty, Packing::None, 0, &mut |_, ty, _| types.push(ty))
            .map_err(|why| self.fault(why))?;
        match constant {
            Constant::Aggregate(members) => {
                for (member, (ty, _)) in
                    members.iter().zip((0..).map_while(|index| layout.member(ty, index)))
                {
                    self.aggregate_constant(member, ty, nodes)?;
                }
            }
            Constant::Bytes(bytes) => {
                nodes.extend(bytes.iter().map(|&byte| self.int(Ty::Int(8), byte.into())))
            }
            _ => nodes.extend(types.into_iter().map(|ty| self.scalar_constant(constant, ty))),
        }
        Ok(())
    }

    fn scalar_constant(&mut self, constant: &Constant, ty: Ty) -> NodeId {
        match constant {
            Constant::Zero => self.scalar_constant(&Constant::Bits(0), ty),
            Constant::Bits(_) | Constant::Words(_) if ty.is_float() => {
                let bits = self.scalar_constant(constant, ty.to_int());
                self.floating(Op::Bitcast, ty, &[bits], Data::None)
            }
            Constant::Bits(value) => self.int(ty, *value),
            Constant::Words(words) => {
                let (zero, shift) = (self.int(ty, 0), self.int(ty, 64));
                words.iter().rfold(zero, |high, &word| {
                    let word = self.int(Ty::Int(64), word as i64);
                    let parts = [
                        self.floating(Op::Shl, ty, &[high, shift], Data::None),
                        self.floating(Op::ZExt, ty, &[word], Data::None),
                    ];
                    self.floating(Op::Or, ty, &parts, Data::None)
                })
            }
            Constant::Global(id) => self.global_address(*id),
            Constant::Label(label) => self.named_address(self.cpu.addressing.local, label),
            Constant::Binary(op, operands) => {
                let operands = [0, 1].map(|index| self.scalar_constant(&operands[index], ty));
                self.floating(*op, ty, &operands, Data::None)
            }
            Constant::Cast(op, from, value) => {
                let value = self.scalar_constant(value, *from);
                self.floating(*op, ty, &[value], Data::None)
            }
            Constant::Undef | Constant::Bytes(_) | Constant::Aggregate(_) => {
                self.floating(Op::Undef, ty, &[], Data::None)
            }
        }
    }

    pub(super) fn floating(&mut self, op: Op, ty: Ty, operands: &[NodeId], data: Data) -> NodeId {
        let node = self.node(op, ty, operands, data);
        self.dag.nodes[node].floating = true;
        node
    }

    pub(super) fn node(&mut self, op: Op, ty: Ty, operands: &[NodeId], data: Data) -> NodeId {
        self.dag.nodes.push(Node::new(op, ty, operands, data))
    }

    /// An operation whose type is that of its last operand, or `i1` for a comparison.
    pub(super) fn op(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let ty =
            if op.is_compare() { Ty::Int(1) } else { self.dag[operands[operands.len() - 1]].ty };
        self.node(op, ty, operands, Data::None)
    }

    pub(super) fn op_int(&mut self, op: Op, left: NodeId, right: i64) -> NodeId {
        let right = self.int(self.dag[left].ty, right);
        self.op(op, &[left, right])
    }

    pub(super) fn int(&mut self, ty: Ty, value: i64) -> NodeId {
        self.dag.push_constant(ty, value)
    }

    /// `value` as a `ty`, truncated or else extended by `extension`.
    pub(super) fn resize(&mut self, value: NodeId, ty: Ty, extension: Op) -> NodeId {
        match self.dag[value].ty {
            from if from == ty => value,
            from => {
                self.node(if from < ty { extension } else { Op::Trunc }, ty, &[value], Data::None)
            }
        }
    }

    /// `value` as the `ty` that has its bits.
    pub(super) fn reinterpret(&mut self, value: NodeId, ty: Ty) -> NodeId {
        if self.dag[value].ty == ty {
            value
        } else {
            self.node(Op::Bitcast, ty, &[value], Data::None)
        }
    }

    /// The same for another size, of which only the low bits count.
    pub(super) fn recast(&mut self, value: NodeId, ty: Ty) -> NodeId {
        if self.dag[value].ty == ty {
            return value;
        }
        let bits = self.reinterpret(value, self.dag[value].ty.to_int());
        let bits = self.resize(bits, ty.to_int(), Op::AnyExt);
        self.reinterpret(bits, ty)
    }

    pub(super) fn select(&mut self, condition: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        self.op(Op::Select, &[condition, yes, no])
    }

    pub(super) fn results(&mut self, results: &[Passed], call: NodeId) -> Nodes {
        let mut nodes = smallvec![];
        for (ty, index) in Passed::elements(results).zip(0..) {
            nodes.push(self.node(Op::Result, ty, &[call], Data::Index(index)));
        }
        nodes
    }
}
