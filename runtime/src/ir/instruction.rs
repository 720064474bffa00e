//! Reads an instruction, and itself those that only compute a value.

use smallvec::smallvec;
use tdc_tables::{Op, Ty};

use super::constant::{binary, cast, effective_cast, flags};
use super::function::Reader;
use super::lexer::Token;
use super::{Type, limits};
use crate::dag::{Data, NodeId, Nodes};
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
            "call" => return self.call(),
            "tail" | "notail" => return self.cursor.expect("call").and_then(|()| self.call()),
            "phi" => return self.phi().map(Some),
            "select" => return self.select().map(Some),
            "extractvalue" | "insertvalue" => return self.member(word == "insertvalue").map(Some),
            "cmpxchg" => return self.compare_exchange().map(Some),
            "freeze" => return self.freeze().map(Some),
            "fence" => {
                self.ordering()?;
                self.node(Op::Fence, Ty::Void, &[], Data::None);
                return Ok(None);
            }
            "getelementptr" => self.element_address()?,
            "icmp" | "fcmp" => {
                let (predicate, operands) = (self.cursor.advance(), self.pair()?);
                match comparison(word == "fcmp", predicate) {
                    Some(op) => self.op(op, &operands),
                    None if matches!(predicate, "true" | "false") => {
                        self.int(Ty::Int(1), (predicate == "true").into())
                    }
                    None => {
                        return Err(
                            self.fault(format!("`{predicate}` is not a predicate of `{word}`"))
                        );
                    }
                }
            }
            "alloca" => self.alloca()?,
            "atomicrmw" => self.atomic_update()?,
            "fneg" => {
                let value = self.typed_scalar()?;
                self.op(Op::FNeg, &[value])
            }
            "va_arg" => {
                let list = self.address()?;
                self.cursor.expect(",")?;
                let ty = self.read_type()?;
                let access = self.natural_access(&ty)?;
                self.node(Op::VaArg, access.ty, &[list], Data::Memory(access))
            }
            _ if let Some(op) = binary(word) => {
                let operands = self.pair()?;
                // As an addition it can become part of an address.
                self.op(if has_equal && op == Op::Or { Op::Add } else { op }, &operands)
            }
            _ if let Some(op) = cast(word) => {
                let value = self.typed_scalar()?;
                self.cursor.expect("to")?;
                let to = self.read_type().and_then(|ty| self.scalar_type(&ty))?;
                let (from, is_either) = (self.dag[value].ty, has_equal && op == Op::ZExt);
                effective_cast(
                    if is_either { self.cpu.cheaper_extension(from) } else { op },
                    from,
                    to,
                )
                .map_or(value, |op| self.node(op, to, &[value], Data::None))
            }
            _ => return Err(self.fault(format!("the instruction `{word}` is not supported"))),
        };
        Ok(Some(smallvec![scalar]))
    }

    fn pair(&mut self) -> Result<[NodeId; 2]> {
        let ty = self.read_type()?;
        let left = self.scalar(&ty)?;
        self.cursor.expect(",")?;
        Ok([left, self.scalar(&ty)?])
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
        let params = self.params(&ty)?;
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

    fn select(&mut self) -> Result<Nodes> {
        let condition = self.condition()?;
        let mut arm = || {
            self.cursor.expect(",")?;
            let ty = self.read_type()?;
            self.value(&ty)
        };
        let (yes, no) = (arm()?, arm()?);
        if yes.len() != no.len() {
            return Err(self.fault("the two values have different types"));
        }
        Ok(yes
            .into_iter()
            .zip(no)
            .map(|(yes, no)| self.op(Op::Select, &[condition, yes, no]))
            .collect())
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
