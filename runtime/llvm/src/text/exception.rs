//! `invoke`, `landingpad` and `resume`.
//!
//! What a landing pad is given are the last two parameters of its block. On the edge from an
//! `invoke` they are `Caught` nodes, which lowering reads from registers.

use tdc_ir::{Build, Clause, Data, Exit, Fault, Intrinsic, Manner, Nodes, Op, Result, Ty};

use super::constant::Constant;
use super::function::Reader;

impl Reader<'_, '_> {
    pub(super) fn invoke(&mut self) -> Result<Option<Nodes>> {
        if self.input.module.globals[self.id].personality.is_none() {
            return Err(self.fault("`invoke` needs a personality"));
        }
        let (first, result) = (self.build.dag.sites.len(), self.call(Manner::Unwinds(0))?);
        self.cursor.expect("to")?;
        let onward = self.label()?;
        self.cursor.expect("unwind")?;
        let pad = self.label()?;
        self.invokes.push((self.build.block, pad, self.offset()));
        for (to, weight) in [(pad, 0.0), (onward, 1.0)] {
            self.build.add_edge(Exit { weight: Some(weight), ..Exit::new(to, &[]) });
        }
        if let Some(site) =
            self.build.dag.sites[first..].iter_mut().find(|site| site.manner == Manner::Unwinds(0))
        {
            site.manner = Manner::Unwinds(pad.as_u32());
            self.build.end(Op::Invoke, &[], Data::None);
        } else {
            // An intrinsic throws nothing.
            let never = self.build.int(Ty::BOOL, 0);
            self.build.end(Op::Branch, &[never], Data::None);
        }
        Ok(result)
    }

    pub(super) fn landing_pad(&mut self) -> Result<Nodes> {
        let ty = self.read_type()?;
        let params = self.params(&ty)?;
        let mut clauses = Vec::new();
        let has_cleanup = self.cursor.eat("cleanup");
        while let word @ ("catch" | "filter") = self.cursor.text {
            self.cursor.advance();
            let ty = self.read_type()?;
            clauses.push(match (word, self.input.constant(&mut self.cursor, &ty)?) {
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
                self.build.dag[exception].ty == self.build.pointer
                    && !self.build.dag[selector].ty.is_float()
            }
            _ => false,
        };
        if !is_pair || self.build.objects.pads.insert(self.build.block.as_u32(), clauses).is_some()
        {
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
        let types = &mut self.build.objects.caught_types;
        let index = types.iter().take_while(|&&known| known != own).count();
        types.extend((index == types.len()).then_some(own));
        Ok(index + 1)
    }

    pub(super) fn resume(&mut self) -> Result<()> {
        let ty = self.read_type()?;
        let exception = self.value(&ty)?.first().copied();
        let Some(exception) = exception.filter(|&own| self.build.ty(own) == self.build.pointer)
        else {
            return Err(self.fault("`resume` needs what a `landingpad` gives"));
        };
        self.build.intrinsic(Intrinsic::Resume, &[exception], &[]);
        self.build.end(Op::Unreachable, &[], Data::None);
        Ok(())
    }

    /// Gives the edge of each `invoke` the arguments that its landing pad takes.
    pub(super) fn check_pads(&mut self) -> Result<()> {
        for (from, pad, offset) in std::mem::take(&mut self.invokes) {
            let params = self.build.dag.blocks[pad].params.clone();
            if !self.build.objects.pads.contains_key(&pad.as_u32()) {
                return Err(Fault::new(offset, "an `invoke` must unwind to a `landingpad`"));
            }
            for (index, register) in (params.len() - 2..).zip(0..2) {
                let caught = self.build.floating(
                    Op::Caught,
                    self.build.dag[params[index]].ty,
                    &[],
                    Data::Index(register),
                );
                self.phi_inputs.push((pad, from, index, caught));
            }
        }
        Ok(())
    }
}
