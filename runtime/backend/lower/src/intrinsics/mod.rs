//! Intrinsics, as simpler operations, calls of the C library, or what the description says.

mod arithmetic;
mod frames;

use smallvec::smallvec;
use tdc_ir::{
    Build, Data, InlineAssembly, Intrinsic, Manner, NodeId, Nodes, Passed, Prototype, Site,
};
use tdc_tables::{Op, Ty};

use super::builder::Builder;
use super::rebuild::Rebuild;

pub(super) use arithmetic::Extremum;

impl Rebuild<'_> {
    pub(super) fn intrinsic(&mut self, id: NodeId) -> Nodes {
        let site = &self.old.sites[self.old[id].index()];
        let Manner::Intrinsic(intrinsic) = site.manner else {
            unreachable!("the verifier checks this")
        };
        let values = self.all_parts(&site.values);
        let wanted: Vec<Ty> = Passed::elements(&site.prototype.results).collect();
        let new = &mut self.new;
        let results = match (intrinsic, &wanted[..]) {
            (Intrinsic::Math(name), _) => {
                new.mathematics(&new.objects.names[name as usize].clone(), &values, &wanted)
            }
            (Intrinsic::Target(name), _) => {
                new.described(&new.objects.names[name as usize].clone(), &values, &wanted)
            }
            (_, &[ty]) if let Some(result) = new.arithmetic(intrinsic, &values, ty) => {
                Some(smallvec![result])
            }
            _ => self.on_frames(intrinsic, &values, &wanted),
        };
        let new = &mut self.new;
        match results {
            Some(results)
                if results.iter().map(|&node| new.ty(node)).eq(wanted.iter().copied()) =>
            {
                results
            }
            _ => smallvec![new.fail(Ty::Void, intrinsic.refusal(&new.objects.names))],
        }
    }
}

impl Builder<'_> {
    /// An intrinsic that the description declares.
    pub(super) fn described(
        &mut self,
        name: &str,
        values: &[NodeId],
        wanted: &[Ty],
    ) -> Option<Nodes> {
        let index = self.cpu.tables.intrinsics.iter().position(|own| own.name == name)?;
        let own = &self.cpu.tables.intrinsics[index];
        if let Some(expansion) = &own.expansion {
            return Some(smallvec![self.evaluate(expansion, *wanted.first()?, values)?]);
        } else if let Some((template, constraints)) = own.assembly {
            let text = InlineAssembly {
                template: template.into(),
                constraints: constraints.into(),
                is_reversed: false,
            };
            return Some(self.own_assembly(&text, values, wanted));
        }
        let mut types = values.iter().map(|&value| self.ty(value)).chain(wanted.iter().copied());
        if values.len() > 3 || wanted.len() > 1 || !types.all(|ty| self.cpu.holds(ty)) {
            return None;
        }
        let ty = wanted.first().copied().unwrap_or(Ty::Void);
        let node = self.push(own.op(), ty, values, Data::Index(index as u32));
        Some(wanted.iter().map(|_| node).collect())
    }

    /// A call of the function of libm that `stem` names for the type of the first value.
    fn mathematics(&mut self, stem: &str, values: &[NodeId], wanted: &[Ty]) -> Option<Nodes> {
        const HALF: Ty = Ty::Float(16);
        const SINGLE: Ty = Ty::Float(32);
        let (suffix, mode) = match self.ty(*values.first()?) {
            // A `half` has no functions of its own.
            HALF => {
                let values: Nodes =
                    values.iter().map(|&value| self.convert_if(value, HALF, SINGLE)).collect();
                let widened: Vec<Ty> =
                    wanted.iter().map(|&ty| if ty == HALF { SINGLE } else { ty }).collect();
                let results = self.mathematics(stem, &values, &widened)?;
                return Some(
                    results.into_iter().map(|value| self.convert_if(value, SINGLE, HALF)).collect(),
                );
            }
            SINGLE => ("f", "s"),
            Ty::Float(64) => ("", "d"),
            Ty::Float(80) => ("l", "x"),
            // Its functions are named as the description names `fmod`.
            quad @ Ty::Float(128) => (
                self.libcall(Op::FRem, quad, quad)
                    .and_then(|own| own.name.strip_prefix("fmod"))
                    .unwrap_or("l"),
                "t",
            ),
            _ => return None,
        };
        let name =
            if stem == "powi" { format!("__powi{mode}f2") } else { format!("{stem}{suffix}") };
        // These give their further results through pointers.
        let (returned, stored) = wanted.split_at_checked(match stem {
            "sincos" => 0,
            "modf" | "frexp" => 1,
            _ => wanted.len(),
        })?;
        let signed = |ty: Ty| Passed {
            extension: if ty.is_float() { Op::AnyExt } else { Op::SExt },
            ..Passed::scalar(ty)
        };
        let prototype = Prototype {
            parameters: values.iter().map(|&value| signed(self.ty(value))).collect(),
            results: returned.iter().copied().map(Passed::scalar).collect(),
            ..Prototype::default()
        };
        let mut site = Site { prototype, values: values.into(), ..Site::default() };
        let places: Vec<_> = stored.iter().map(|&ty| self.room_for(ty)).collect();
        for &(address, _) in &places {
            site.prototype.parameters.push(Passed::pointer(self.pointer));
            site.values.push(address);
        }
        let symbol = self.objects.named(&name);
        let callee = self.callee(symbol);
        let mut results = self.call(callee, site);
        for (address, access) in places {
            results.push(self.load_whole(address, access));
        }
        Some(results)
    }

    fn convert_if(&mut self, value: NodeId, from: Ty, to: Ty) -> NodeId {
        if self.ty(value) != from {
            return value;
        }
        self.op(if from < to { Op::FpExt } else { Op::FpTrunc }, to, &[value])
    }
}
