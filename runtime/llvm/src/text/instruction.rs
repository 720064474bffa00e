//! Reads an instruction, and itself those that only compute a value.

use smallvec::smallvec;
use tdc_ir::graph::ENTRY;
use tdc_ir::{Build, Data, Flags, Intrinsic, Manner, NodeId, Nodes, Op, Result, Ty};

use super::constant::{binary, cast, effective_cast, flags};
use super::function::Reader;
use super::lexer::Token;
use super::limits;
use super::types::Type;

impl Reader<'_, '_> {
    /// Reads an instruction, and gives its value if it has one.
    pub(super) fn instruction(&mut self) -> Result<Option<Nodes>> {
        let word = self.cursor.take(Token::Word, "an instruction")?;
        let flags = flags(&mut self.cursor)?;
        let single = match word {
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
            "callbr" => return self.assembly_goto(),
            "landingpad" => return self.landing_pad().map(Some),
            "resume" => return self.resume().map(|()| None),
            "phi" => return self.phi().map(Some),
            "select" => return self.selection().map(Some),
            "extractvalue" | "insertvalue" => return self.member(word == "insertvalue").map(Some),
            "cmpxchg" => return self.compare_exchange().map(Some),
            "freeze" => return self.freeze().map(Some),
            "fence" => {
                let ordering = Data::Index(self.ordering()? as u32);
                self.build.node(Op::Fence, Ty::Void, &[], ordering);
                return Ok(None);
            }
            "getelementptr" => self.element_address()?,
            "icmp" | "fcmp" => self.compare(word, flags)?,
            "extractelement" | "insertelement" | "shufflevector" => self.rearrange(word)?,
            "alloca" => self.alloca()?,
            "atomicrmw" => self.atomic_update()?,
            "va_arg" => self.next_argument()?,
            "fneg" => {
                let value = self.operand()?;
                self.flagged(Op::FNeg, &[value], flags)
            }
            _ if let Some(op) = binary(word) => {
                let operands = self.pair()?;
                self.flagged(op, &operands, flags)
            }
            _ if let Some(op) = cast(word) => self.conversion(op, flags)?,
            _ => return Err(self.fault(format!("the instruction `{word}` is not supported"))),
        };
        Ok(Some(smallvec![single]))
    }

    fn flagged(&mut self, op: Op, operands: &[NodeId], flags: Flags) -> NodeId {
        let node = self.build.apply(op, operands);
        self.build.dag.nodes[node].flags = flags;
        node
    }

    fn pair(&mut self) -> Result<[NodeId; 2]> {
        let ty = self.read_type()?;
        let left = self.single(&ty)?;
        self.cursor.expect(",")?;
        Ok([left, self.single(&ty)?])
    }

    fn compare(&mut self, word: &str, flags: Flags) -> Result<NodeId> {
        let (predicate, operands) = (self.cursor.advance(), self.pair()?);
        if let Some(op) = comparison(word == "fcmp", predicate) {
            return Ok(self.flagged(op, &operands, flags));
        } else if !matches!(predicate, "true" | "false") {
            return Err(self.fault(format!("`{predicate}` is not a predicate of `{word}`")));
        }
        let ty = self.build.ty(operands[0]).with_lane(Ty::BOOL);
        Ok(self.build.int(ty, (predicate == "true").into()))
    }

    fn conversion(&mut self, op: Op, flags: Flags) -> Result<NodeId> {
        let from_type = self.read_type()?;
        let value = self.single(&from_type)?;
        self.cursor.expect("to")?;
        let to_type = self.read_type()?;
        let to = self.single_type(&to_type)?;
        if !self.input.shares_addresses(&from_type, &to_type) {
            let space = |ty: &Type| i64::from(ty.address_space().unwrap_or(0));
            let [from, into] =
                [&from_type, &to_type].map(|ty| self.build.int(Ty::Int(32), space(ty)));
            return Ok(self.build.intrinsic(
                Intrinsic::AddressSpaceCast,
                &[value, from, into],
                &[to],
            )[0]);
        }
        let Some(op) = effective_cast(op, self.build.ty(value), to) else { return Ok(value) };
        let node = self.build.node(op, to, &[value], Data::None);
        self.build.dag.nodes[node].flags = flags;
        Ok(node)
    }

    /// `extractelement`, `insertelement` or `shufflevector`.
    fn rearrange(&mut self, word: &str) -> Result<NodeId> {
        let mut operands: Nodes = smallvec![self.operand()?];
        for _ in 0..if word == "extractelement" { 1 } else { 2 } {
            self.cursor.expect(",")?;
            operands.push(self.operand()?);
        }
        let (vector, last) = (self.build.ty(operands[0]), operands[operands.len() - 1]);
        let (op, ty) = match word {
            "extractelement" => (Op::ExtractLane, vector.lane()),
            "insertelement" => (Op::InsertLane, vector),
            _ if self.build.dag[last].floating => {
                (Op::Shuffle, self.build.ty(last).with_lane(vector.lane()))
            }
            _ => return Err(self.fault("the mask of a shuffle must be a constant")),
        };
        Ok(self.build.node(op, ty, &operands, Data::None))
    }

    pub(super) fn condition(&mut self) -> Result<NodeId> {
        let condition = self.operand()?;
        if self.build.ty(condition) != Ty::BOOL {
            return Err(self.fault("a condition must be an `i1`"));
        }
        Ok(condition)
    }

    fn phi(&mut self) -> Result<Nodes> {
        let block = self.build.block;
        if block == ENTRY {
            return Err(self.fault("the entry block cannot have a phi"));
        }
        let (ty, first) = (self.read_type()?, self.build.dag.blocks[block].params.len());
        let params = self.params(&ty)?;
        while self.cursor.eat("[") {
            let values = self.value(&ty)?;
            self.cursor.expect(",")?;
            let (_, from) = self.block_name()?;
            self.cursor.expect("]")?;
            for (index, value) in (first..).zip(values) {
                self.phi_inputs.push((block, from, index, value));
            }
            self.cursor.eat(",");
        }
        Ok(params)
    }

    fn selection(&mut self) -> Result<Nodes> {
        let condition = self.operand()?;
        let mut arm = || {
            self.cursor.expect(",")?;
            let ty = self.read_type()?;
            self.value(&ty)
        };
        let (yes, no) = (arm()?, arm()?);
        if self.build.ty(condition).lane() != Ty::BOOL {
            return Err(self.fault("a condition must be an `i1`"));
        } else if yes.len() != no.len() {
            return Err(self.fault("the two values have different types"));
        }
        Ok(yes.into_iter().zip(no).map(|(yes, no)| self.build.select(condition, yes, no)).collect())
    }

    /// Every use must see one value, which an undefined register does not promise.
    fn freeze(&mut self) -> Result<Nodes> {
        let ty = self.read_type()?;
        let value = self.value(&ty)?;
        Ok(value.into_iter().map(|part| self.build.apply(Op::Freeze, &[part])).collect())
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
        let (layout, mut ty, mut start) = (self.input.layout(), &whole_ty, 0);
        while self.cursor.eat(",") && self.cursor.token == Token::Int {
            let index: u64 = self.cursor.number()?;
            let member = layout.member(ty, index).filter(|_| ty.vector().is_none());
            let (member, _) =
                member.ok_or_else(|| self.fault("this index names no member of the type"))?;
            let earlier = layout.members(ty).take(index.min(limits::AGGREGATE_ELEMENTS) as usize);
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
