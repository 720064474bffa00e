//! Reads an instruction, and itself those that only compute a value.

use smallvec::smallvec;
use tdc_tables::{Op, Ty};

use super::constant::{binary, cast, effective_cast, flags};
use super::function::Reader;
use super::lexer::Token;
use super::types::Packing;
use super::{Type, limits};
use crate::dag::{Data, Manner, NodeId, Nodes};
use crate::error::Result;
use crate::graph::ENTRY;

impl<'a> Reader<'_, 'a> {
    /// Reads an instruction, and gives its value if it has one.
    pub(super) fn instruction(&mut self) -> Result<Option<Nodes>> {
        let word = self.cursor.take(Token::Word, "an instruction")?;
        let has_equal = flags(&mut self.cursor)?;
        let scalar = match word {
            "load" => return self.load().map(Some),
            "store" => return self.store().map(|()| None),
            "br" | "ret" | "switch" | "indirectbr" | "unreachable" => {
                return self.terminator(word).map(|()| None);
            }
            "call" => return self.call(Manner::Plain),
            "tail" | "musttail" | "notail" => {
                self.cursor.expect("call")?;
                return self.call(match word {
                    "tail" => Manner::MayBeTail,
                    "musttail" => Manner::MustBeTail,
                    _ => Manner::Plain,
                });
            }
            "invoke" => return self.invoke(),
            "landingpad" => return self.landing_pad().map(Some),
            "resume" => return self.resume().map(|()| None),
            "extractelement" | "insertelement" | "shufflevector" => {
                return self.rearrange(word).map(Some);
            }
            "phi" => return self.phi().map(Some),
            "select" => return self.selection().map(Some),
            "extractvalue" | "insertvalue" => return self.member(word == "insertvalue").map(Some),
            "cmpxchg" => return self.compare_exchange().map(Some),
            "freeze" => return self.freeze().map(Some),
            "fence" => {
                self.ordering()?;
                self.node(Op::Fence, Ty::Void, &[], Data::None);
                return Ok(None);
            }
            "getelementptr" => return self.element_address().map(Some),
            "icmp" | "fcmp" => {
                let (predicate, [left, right]) = (self.cursor.advance(), self.pair()?);
                return match comparison(word == "fcmp", predicate) {
                    Some(op) => Ok(Some(self.each_lane(op, &left, &right))),
                    None if matches!(predicate, "true" | "false") => Ok(Some(
                        smallvec![self.int(Ty::Int(1), (predicate == "true").into()); left.len()],
                    )),
                    None => {
                        Err(self.fault(format!("`{predicate}` is not a predicate of `{word}`")))
                    }
                };
            }
            "alloca" => self.alloca()?,
            "atomicrmw" => self.atomic_update()?,
            "fneg" => {
                let lanes = self.typed_lanes()?;
                return Ok(Some(
                    lanes.into_iter().map(|lane| self.op(Op::FNeg, &[lane])).collect(),
                ));
            }
            "va_arg" => {
                let list = self.address()?;
                self.cursor.expect(",")?;
                let ty = self.read_type()?;
                let access = self.natural_access(&ty)?;
                self.node(Op::VaArg, access.ty, &[list], Data::Memory(access))
            }
            _ if let Some(op) = binary(word) => {
                let [left, right] = self.pair()?;
                // As an addition it can become part of an address.
                return Ok(Some(self.each_lane(
                    if has_equal && op == Op::Or { Op::Add } else { op },
                    &left,
                    &right,
                )));
            }
            _ if let Some(op) = cast(word) => return self.conversion(op, has_equal).map(Some),
            _ => return Err(self.fault(format!("the instruction `{word}` is not supported"))),
        };
        Ok(Some(smallvec![scalar]))
    }

    fn pair(&mut self) -> Result<[Nodes; 2]> {
        let ty = self.read_type()?;
        let left = self.lanes(&ty)?;
        self.cursor.expect(",")?;
        Ok([left, self.lanes(&ty)?])
    }

    /// With `is_either`, the value is not negative.
    fn conversion(&mut self, op: Op, is_either: bool) -> Result<Nodes> {
        let mut lanes = self.typed_lanes()?;
        self.cursor.expect("to")?;
        let ty = self.read_type()?;
        let (to, count) =
            self.module.layout().lanes(&ty).ok_or_else(|| self.fault(ty.not_a_value()))?;
        let from = self.dag[lanes[0]].ty;
        if count != lanes.len() {
            let is_same_size = from.bits() as usize * lanes.len() == to.bits() as usize * count;
            return if op == Op::Bitcast && is_same_size {
                Ok(self.regroup(&lanes, to))
            } else {
                Err(self.fault("the types do not suit this instruction"))
            };
        }
        let op = if is_either && op == Op::ZExt { self.cpu.cheaper_extension(from) } else { op };
        if let Some(op) = effective_cast(op, from, to) {
            lanes.iter_mut().for_each(|lane| *lane = self.node(op, to, &[*lane], Data::None));
        }
        Ok(lanes)
    }

    pub(super) fn address(&mut self) -> Result<NodeId> {
        match self.read_type()? {
            Type::Pointer => self.scalar(&Type::Pointer),
            _ => Err(self.fault("an address must be a pointer")),
        }
    }

    pub(super) fn condition(&mut self) -> Result<NodeId> {
        let condition = self.typed_scalar()?;
        if self.dag[condition].ty == Ty::Int(1) {
            Ok(condition)
        } else {
            Err(self.fault("a condition must be an `i1`"))
        }
    }

    fn phi(&mut self) -> Result<Nodes> {
        if self.block == ENTRY {
            return Err(self.fault("the entry block cannot have a phi"));
        }
        let (ty, first) = (self.read_type()?, self.dag.blocks[self.block].params.len());
        let params = self.params(&ty, Packing::None)?;
        while self.cursor.eat("[") {
            let value = self.value(&ty)?;
            self.cursor.expect(",")?;
            let (_, from) = self.block_name()?;
            self.cursor.expect("]")?;
            self.phi_inputs.extend(
                (first..).zip(value).map(|(index, value)| (self.block, from, index, value)),
            );
            self.cursor.eat(",");
        }
        Ok(params)
    }

    fn selection(&mut self) -> Result<Nodes> {
        let conditions = self.typed_lanes()?;
        let mut arm = || {
            self.cursor.expect(",")?;
            let ty = self.read_type()?;
            self.value(&ty)
        };
        let (yes, no) = (arm()?, arm()?);
        if self.dag[conditions[0]].ty != Ty::Int(1) {
            return Err(self.fault("a condition must be an `i1`"));
        } else if yes.len() != no.len() || ![1, yes.len()].contains(&conditions.len()) {
            return Err(self.fault("the two values have different types"));
        }
        let lanes = conditions.iter().cycle().zip(yes.into_iter().zip(no));
        Ok(lanes.map(|(&condition, (yes, no))| self.select(condition, yes, no)).collect())
    }

    fn freeze(&mut self) -> Result<Nodes> {
        let ty = self.read_type()?;
        let value = self.value(&ty)?;
        // Every use must see one value, which an undefined register does not promise.
        Ok(value
            .into_iter()
            .map(|part| self.node(Op::Freeze, self.dag[part].ty, &[part], Data::None))
            .collect())
    }

    fn member(&mut self, inserts: bool) -> Result<Nodes> {
        let whole_ty = self.read_type()?;
        let mut whole = self.value(&whole_ty)?;
        let mut new = None;
        if inserts {
            self.cursor.expect(",")?;
            let ty = self.read_type()?;
            new = Some((self.value(&ty)?, ty));
        }
        let (layout, mut ty, mut start) = (self.module.layout(), &whole_ty, 0);
        while self.cursor.eat(",") && self.cursor.token == Token::Int {
            let index = self.cursor.number()?;
            let (member, _) = layout
                .member(ty, index)
                .ok_or_else(|| self.fault("this index names no member of the type"))?;
            let earlier = (0..index.min(limits::AGGREGATE_ELEMENTS))
                .filter_map(|index| layout.member(ty, index));
            start += earlier.map(|(ty, _)| ty.elements() as usize).sum::<usize>();
            ty = member;
        }
        let part = whole.get_mut(start..start + ty.elements() as usize);
        match (part, new) {
            (Some(part), None) => return Ok(Nodes::from_slice(part)),
            (Some(part), Some((value, new_ty))) if new_ty == *ty => part.copy_from_slice(&value),
            _ => return Err(self.fault("the value does not have the member's type")),
        }
        Ok(whole)
    }
}

fn comparison(float: bool, predicate: &str) -> Option<Op> {
    use Op::*;
    Some(match (float, predicate) {
        (false, "eq") => Eq,
        (false, "ne") => Ne,
        (false, "slt") => Lt,
        (false, "sle") => Le,
        (false, "sgt") => Gt,
        (false, "sge") => Ge,
        (false, "ult") => Ult,
        (false, "ule") => Ule,
        (false, "ugt") => Ugt,
        (false, "uge") => Uge,
        (false, _) => return None,
        (true, _) => {
            *Op::ALL.iter().find(|op| op.name().strip_prefix("setf") == Some(predicate))?
        }
    })
}
