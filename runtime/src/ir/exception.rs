//! `invoke`, `landingpad` and `resume`.
//!
//! What a landing pad is given are the last two parameters of its block. On the edge from an
//! `invoke` they are `Caught` nodes, which lowering reads from registers.

use tdc_tables::{Op, Ty};

use super::function::Reader;
use super::types::Packing;
use super::{Constant, Type};
use crate::dag::{Data, Manner, Nodes, Passed, Prototype, Site};
use crate::error::{Fault, Result};
use crate::objects::Clause;

impl Reader<'_, '_> {
    pub(super) fn invoke(&mut self) -> Result<Option<Nodes>> {
        if self.cpu.tables.frame.exception.is_empty() {
            return Err(
                self.fault("`invoke` needs `ExceptionRegisters` in the description's frame")
            );
        } else if self.module.globals[self.id].personality.is_none() {
            return Err(self.fault("`invoke` needs a personality"));
        }
        let (first, result) = (self.dag.sites.len(), self.call(Manner::Unwinds(0))?);
        self.cursor.expect("to")?;
        let onward = self.label()?;
        self.cursor.expect("unwind")?;
        let pad = self.label()?;
        self.invokes.push((self.block, pad, self.offset()));
        for (to, weight) in [(pad, 0.0), (onward, 1.0)] {
            let edge = self.exit(to) as usize;
            self.dag.blocks[self.block].edges[edge].weight = Some(weight);
        }
        if let Some(site) =
            self.dag.sites[first..].iter_mut().find(|site| site.manner == Manner::Unwinds(0))
        {
            site.manner = Manner::Unwinds(pad.as_u32());
            self.node(Op::Invoke, Ty::Void, &[], Data::None);
        } else {
            // An intrinsic throws nothing.
            let never = self.int(Ty::Int(1), 0);
            self.node(Op::Branch, Ty::Void, &[never], Data::None);
        }
        Ok(result)
    }

    pub(super) fn landing_pad(&mut self) -> Result<Nodes> {
        let ty = self.read_type()?;
        let params = self.params(&ty, Packing::None)?;
        let mut clauses = Vec::new();
        let has_cleanup = self.cursor.eat("cleanup");
        while let word @ ("catch" | "filter") = self.cursor.text {
            self.cursor.advance();
            let ty = self.read_type()?;
            clauses.push(match (word, self.module.constant(&mut self.cursor, &ty)?) {
                ("catch", caught) => Clause::Catch(self.caught_type(&caught)?),
                (_, Constant::Aggregate(all)) => Clause::Filter(
                    all.iter().map(|one| self.caught_type(one)).collect::<Result<_>>()?,
                ),
                (_, all) => Clause::Filter(
                    (0..ty.elements().min(1))
                        .map(|_| self.caught_type(&all))
                        .collect::<Result<_>>()?,
                ),
            });
        }
        clauses.extend(has_cleanup.then_some(Clause::Cleanup));
        let is_pair = match params[..] {
            [exception, selector] => {
                self.dag[exception].ty == self.pointer && !self.dag[selector].ty.is_float()
            }
            _ => false,
        };
        if !is_pair || self.objects.pads.insert(self.block.as_u32(), clauses).is_some() {
            return Err(
                self.fault("a block has at most one `landingpad`, of a pointer and an integer")
            );
        }
        Ok(params)
    }

    /// The selector that the personality gives for this type.
    pub(super) fn caught_type(&mut self, value: &Constant) -> Result<usize> {
        let own = match *value {
            Constant::Global(id) => Some(id),
            Constant::Zero => None,
            _ => return Err(self.fault("a type of exception must be a global or null")),
        };
        let types = &mut self.objects.caught_types;
        let index = types.iter().take_while(|&&known| known != own).count();
        types.extend((index == types.len()).then_some(own));
        Ok(index + 1)
    }

    pub(super) fn resume(&mut self) -> Result<()> {
        let ty = self.read_type()?;
        let values: Nodes = self.value(&ty)?.into_iter().take(1).collect();
        if ty == Type::Void
            || values.iter().all(|&exception| self.dag[exception].ty != self.pointer)
        {
            return Err(self.fault("`resume` needs what a `landingpad` gives"));
        }
        let personality = self.module.globals[self.id].personality;
        let own = self
            .cpu
            .tables
            .elf
            .unwind_index
            .map(|index| index.own_resume)
            .filter(|own| Some(own.0) == personality);
        let callee = self
            .named_address(self.cpu.addressing.callee, own.map_or("_Unwind_Resume", |own| own.1));
        let parameters = [Passed::pointer(self.pointer)].into_iter().collect();
        let prototype = Prototype {
            convention: self.named_convention("ccc")?,
            parameters,
            ..Prototype::default()
        };
        self.emit_call(callee, Site { prototype, values, ..Site::default() });
        self.node(Op::Unreachable, Ty::Void, &[], Data::None);
        Ok(())
    }

    /// Gives the edge of each `invoke` the arguments that its landing pad takes.
    pub(super) fn check_pads(&mut self) -> Result<()> {
        for (from, pad, offset) in std::mem::take(&mut self.invokes) {
            let params = self.dag.blocks[pad].params.clone();
            if !self.objects.pads.contains_key(&pad.as_u32()) {
                return Err(Fault::new(offset, "an `invoke` must unwind to a `landingpad`"));
            }
            for (index, register) in (params.len() - 2..).zip(0..2) {
                let caught = self.floating(
                    Op::Caught,
                    self.dag[params[index]].ty,
                    &[],
                    Data::Index(register),
                );
                self.phi_inputs.push((pad, from, index, caught));
            }
        }
        Ok(())
    }
}
