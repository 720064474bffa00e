//! Intrinsics on vectors, and those that a description expands. Most are the scalar one on each
//! lane.

use smallvec::smallvec;
use tdc_tables::{Expr, Intrinsic, Op, Ty, TypeRef};

use super::Type;
use super::call::Argument;
use super::function::Reader;
use super::intrinsic::{operation, stem};
use super::types::Packing;
use crate::dag::{Access, Alignment, Data, NodeId, Nodes, Passed, Prototype, Site};
use crate::error::Result;

impl Reader<'_, '_> {
    pub(super) fn vector_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Argument],
        result: &Type,
    ) -> Result<Nodes> {
        let (mut wanted, layout) = (Vec::new(), self.module.layout());
        layout
            .flatten(result, Packing::None, 0, &mut |_, ty, _| wanted.push(ty))
            .map_err(|why| self.fault(why))?;
        let values: Vec<&[NodeId]> = arguments.iter().map(|argument| &argument.value[..]).collect();
        let results = match (stem(name), &values[..]) {
            _ if arguments.iter().any(|argument| layout.lanes(&argument.ty).is_none()) => None,
            _ if let Some((_, own)) = self.own_intrinsic(name) => self.expand_own(own, &values),
            (stem, _) if let Some(kind) = stem.strip_prefix("vector.reduce.") => {
                self.reduce(kind, &values.concat())
            }
            ("vector.reverse", [lanes]) => Some(lanes.iter().rev().copied().collect()),
            ("stepvector", []) => {
                Some(wanted.iter().zip(0..).map(|(&ty, lane)| self.int(ty, lane)).collect())
            }
            ("masked.load" | "masked.gather", [addresses, .., mask, others]) => {
                self.masked(addresses, mask, others, false)?
            }
            ("masked.store" | "masked.scatter", [lanes, addresses, .., mask]) => {
                self.masked(addresses, mask, lanes, true)?
            }
            _ => self.lane_by_lane(name, arguments, result, &wanted)?,
        };
        results
            .filter(|lanes| lanes.iter().map(|&lane| self.dag[lane].ty).eq(wanted))
            .ok_or_else(|| self.unsupported_intrinsic(name))
    }

    fn lane_by_lane(
        &mut self,
        name: &str,
        arguments: &[Argument],
        result: &Type,
        wanted: &[Ty],
    ) -> Result<Option<Nodes>> {
        let count = arguments.iter().map(|argument| argument.value.len()).max().unwrap_or(1);
        if !result.has_vector() || !wanted.len().is_multiple_of(count) {
            return Ok(None);
        }
        let mut columns = Vec::new();
        for lane in 0..count {
            let values: Nodes = arguments
                .iter()
                .map(|argument| argument.value[lane % argument.value.len()])
                .collect();
            let prototype = Prototype {
                convention: self.named_convention("ccc")?,
                parameters: values
                    .iter()
                    .map(|&value| Passed::scalar(self.dag[value].ty))
                    .collect(),
                results: wanted.iter().step_by(count).map(|&ty| Passed::scalar(ty)).collect(),
                variadic: false,
            };
            columns.push(self.intrinsic(
                name,
                Site { prototype, values, ..Site::default() },
                arguments,
            )?);
        }
        Ok(Some((0..wanted.len()).map(|index| columns[index % count][index / count]).collect()))
    }

    /// In order, so that floats round as the IR says.
    fn reduce(&mut self, kind: &str, lanes: &[NodeId]) -> Option<Nodes> {
        let (&first, rest) = lanes.split_first()?;
        let result = rest.iter().try_fold(first, |sum, &lane| match kind {
            "fmaximum" | "fminimum" => Some(self.extremum(&kind[1..], sum, lane)),
            "fmax" | "fmin" => {
                Some(self.op(operation(&format!("{}num", &kind[1..]))?, &[sum, lane]))
            }
            _ => Some(self.op(super::constant::binary(kind).or(operation(kind))?, &[sum, lane])),
        });
        Some(smallvec![result?])
    }

    /// A lane that is turned off goes to a slot of its own, so no branch is needed.
    fn masked(
        &mut self,
        addresses: &[NodeId],
        mask: &[NodeId],
        lanes: &[NodeId],
        stores: bool,
    ) -> Result<Option<Nodes>> {
        let (ty, mut results) = (self.dag[lanes[0]].ty, Nodes::new());
        if !ty.bits().is_multiple_of(8) || mask.len() != lanes.len() {
            return Ok(None);
        }
        let spare = self.local_object(ty.bytes().into(), 1)?;
        let access = Data::Memory(Access::plain(ty, Alignment::of(1)));
        for (index, (&is_on, &lane)) in mask.iter().zip(lanes).enumerate() {
            let own = match addresses.get(index).filter(|_| addresses.len() > 1) {
                Some(&own) => own,
                None => self.op_int(Op::Add, addresses[0], index as i64 * i64::from(ty.bytes())),
            };
            let address = self.select(is_on, own, spare);
            if stores {
                self.node(Op::Store, Ty::Void, &[lane, address], access);
            } else {
                let loaded = self.node(Op::Load, ty, &[address], access);
                results.push(self.select(is_on, loaded, lane));
            }
        }
        Ok(Some(results))
    }

    /// The one of the description's intrinsics that has this name, and its index.
    pub(super) fn own_intrinsic(&self, name: &str) -> Option<(u32, &'static Intrinsic)> {
        (0..).zip(self.cpu.tables.intrinsics).find(|(_, own)| own.name == stem(name))
    }

    pub(super) fn expand_own(&mut self, own: &Intrinsic, arguments: &[&[NodeId]]) -> Option<Nodes> {
        let expansion = own.expansion?;
        let all = arguments.concat();
        let count = arguments.first()?.len();
        let (ty, mut results) = (self.dag[*all.first()?].ty, Nodes::new());
        for lane in 0..count {
            let slots: Nodes = if own.is_pairwise {
                all.get(2 * lane..2 * lane + 2)?.into()
            } else {
                arguments.iter().map(|lanes| lanes[lane % lanes.len()]).collect()
            };
            results.push(self.evaluate(&expansion, ty, &slots)?);
        }
        Some(results)
    }

    fn evaluate(&mut self, expr: &Expr, ty: Ty, slots: &[NodeId]) -> Option<NodeId> {
        Some(match *expr {
            Expr::Constant(value) => self.int(ty.to_int(), value),
            Expr::Width => self.int(ty.to_int(), ty.bits().into()),
            Expr::Slot(slot) => *slots.get(usize::from(slot))?,
            Expr::Typed(TypeRef::Fixed(ty), inner) => self.evaluate(inner, ty, slots)?,
            Expr::Typed(TypeRef::SameInt, inner) => self.evaluate(inner, ty.to_int(), slots)?,
            Expr::Typed(TypeRef::DoubleInt, inner) => {
                self.evaluate(inner, Ty::int(2 * ty.bits()), slots)?
            }
            Expr::Apply(op, operands) => {
                let operands = operands
                    .iter()
                    .map(|operand| self.evaluate(operand, ty, slots))
                    .collect::<Option<Nodes>>()?;
                if op.shape() == tdc_tables::Shape::Convert {
                    self.node(op, ty, &operands, Data::None)
                } else {
                    self.op(op, &operands)
                }
            }
        })
    }
}
