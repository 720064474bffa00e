//! Vectors as arguments and results. Each is passed as one or more *carriers*: vectors that fill a
//! register if the convention takes those, and otherwise integers with its bits.

use tdc_ir::graph::ENTRY;
use tdc_ir::{Node, NodeId, Nodes, Passed, Prototype, Site};
use tdc_tables::{Op, Rule, Ty, TypeSet};

use super::Lowerer;
use super::value::Value;
use crate::convention::Assigner;

/// Who takes the values.
#[derive(Clone, Copy)]
enum Taker {
    Convention {
        rules: &'static [Rule],
        is_variadic: bool,
    },
    /// Inline assembly, each of whose operands is one value.
    Constraint,
}

impl Taker {
    /// `va_arg` reads an unnamed vector whole.
    fn splits(self, passed: &Passed) -> bool {
        !passed.variadic
            && matches!(self, Taker::Convention { rules, .. } if rules.iter().any(|own| matches!(own, Rule::SplitVectors)))
    }
}

/// The takers of the arguments and of the results.
type Takers = [Taker; 2];

impl Lowerer<'_> {
    fn takers(&self, prototype: &Prototype) -> Takers {
        let convention = self.cpu.convention_of(prototype).map(|id| &self.cpu.tables[id]);
        let rules = convention.map_or([&[][..]; 2], |own| [own.arguments, own.results]);
        rules.map(|rules| Taker::Convention { rules, is_variadic: prototype.variadic })
    }

    /// The type of the carriers of one element.
    fn carrier(&self, passed: &Passed, taker: Taker) -> Ty {
        let (ty, cpu) = (passed.ty, self.cpu);
        if let Taker::Convention { rules, is_variadic } = taker {
            // It stays whole, so that the rule which refuses it still applies.
            let (mut assigner, whole) = (Assigner::new(cpu, rules, is_variadic), ty.to_int());
            assigner.assign(&[Passed { ty: whole, vector: true, ..*passed }]);
            if assigner.refusal.is_some() {
                return whole;
            }
        }
        if taker.splits(passed)
            && ty.lane().bits().is_multiple_of(8)
            && self.piece_type(ty).is_none()
        {
            return ty.lane().to_int();
        }
        let fits = |own: &Ty| match taker {
            _ if !ty.bits().is_multiple_of(own.bits()) || !ty.lane().bits().is_multiple_of(8) => {
                false
            }
            Taker::Constraint => own.bits() == ty.bits(),
            Taker::Convention { .. } if !own.is_vector() => true,
            Taker::Convention { rules, is_variadic } => {
                let one = Passed { ty: *own, count: 1, vector: true, ..*passed };
                Assigner::new(cpu, rules, is_variadic)
                    .assign(&[one])
                    .is_some_and(|all| all[0].element == *own)
            }
        };
        let own = self.piece_type(ty).into_iter();
        let vectors =
            own.chain(cpu.vectors.iter().rev().copied().filter(|own| own.lane().is_int()));
        let floats = TypeSet::FLOATS.iter().filter(|&own| cpu.holds(own));
        let widest = floats.map(Ty::to_int).fold(cpu.word, Ty::max);
        vectors
            .filter(|&own| self.as_word(own).is_none())
            .chain([widest])
            .find(fits)
            .unwrap_or(ty.to_int())
    }

    fn carried(&self, values: &[Passed], taker: Taker) -> Vec<Passed> {
        let mut all = Vec::new();
        for &passed in values {
            if !passed.ty.is_vector() {
                all.push(passed);
                continue;
            }
            let ty = self.carrier(&passed, taker);
            let count = passed.count * (passed.ty.bits() / ty.bits());
            let of_floats = passed.ty.lane().is_float();
            let one = Passed { ty, count: 1, vector: true, of_floats, ..passed };
            // Scalars that stand for one vector start where a register of its size would.
            let whole = passed.alignment.max(Passed::scalar(passed.ty).alignment);
            if taker.splits(&passed) {
                let alignment = Passed::scalar(ty).alignment;
                all.push(Passed { alignment: whole, ..one });
                all.extend((1..count).map(|_| Passed { alignment, ..one }));
            } else {
                let alignment = if ty.is_vector() { passed.alignment } else { whole };
                all.push(Passed { count, alignment, ..one });
            }
        }
        all
    }

    /// The type of each element, and that of its carriers together.
    fn elements(&self, values: &[Passed], taker: Taker) -> Vec<(Ty, Ty)> {
        let mut all = Vec::new();
        for passed in values {
            let together = match passed.ty.is_vector().then(|| self.carrier(passed, taker)) {
                Some(carrier) if carrier.bits() < passed.ty.bits() => {
                    carrier.with_lanes((passed.ty.bits() / carrier.lane().bits()) as usize)
                }
                carrier => carrier.unwrap_or(passed.ty),
            };
            all.extend(std::iter::repeat_n((passed.ty, together), passed.count as usize));
        }
        all
    }

    fn prototype(&self, old: &Prototype, [arguments, results]: Takers) -> Prototype {
        Prototype {
            parameters: self.carried(&old.parameters, arguments).into(),
            results: self.carried(&old.results, results).into(),
            ..old.clone()
        }
    }

    /// The carriers of old values. `new` says how they are passed.
    fn send(&mut self, values: &[NodeId], old: &[Passed], new: &[Passed], taker: Taker) -> Nodes {
        let (mut carriers, types) = (Nodes::new(), Vec::from_iter(Passed::elements(new)));
        for (&value, (ty, together)) in values.iter().zip(self.elements(old, taker)) {
            if !ty.is_vector() {
                carriers.push(self.scalar(value));
                continue;
            }
            let (value, carrier) = (self.value(value), types[carriers.len()]);
            let bits = self.reinterpreted(&value, together);
            if !carrier.is_vector() {
                carriers.extend(self.lanes_of(&bits));
                continue;
            }
            for start in (0..together.lanes()).step_by(carrier.lanes()) {
                let own = self.slice(&bits, start..start + carrier.lanes());
                carriers.extend(self.pieces(&own));
            }
        }
        carriers
    }

    /// The opposite.
    fn receive(&mut self, mut carriers: &[NodeId], old: &[Passed], taker: Taker) -> Vec<Value> {
        let mut values = Vec::new();
        for (ty, together) in self.elements(old, taker) {
            let carrier = self.new.dag.ty(carriers[0]);
            let own =
                carriers.split_off(..together.lanes() / carrier.lanes()).expect("there are enough");
            let bits = match carrier.is_vector() {
                false => Value::of_lanes(together, own.into()),
                true => self.refitted(together, own.into()).unwrap_or_else(|| {
                    let all = Value::of_pieces(together, own.into());
                    Value::of_lanes(together, self.lanes_of(&all))
                }),
            };
            values.push(if ty.is_vector() { self.reinterpreted(&bits, ty) } else { bits });
        }
        values
    }

    pub(super) fn enter(&mut self) {
        let (old, takers) = (self.old, self.takers(&self.old.prototype));
        let prototype = self.prototype(&old.prototype, takers);
        let params: Nodes = Passed::elements(&prototype.parameters)
            .map(|ty| self.new.add_param(ENTRY, ty))
            .collect();
        self.new.dag.prototype = prototype;
        let values = self.receive(&params, &old.prototype.parameters, takers[0]);
        old.blocks[ENTRY]
            .params
            .iter()
            .zip(values)
            .for_each(|(&param, value)| self.set(param, value));
    }

    pub(super) fn leave(&mut self, values: &[NodeId]) {
        let (old, new) = (&self.old.prototype, self.new.dag.prototype.results.clone());
        let carriers = self.send(values, &old.results, &new, self.takers(old)[1]);
        self.new.end_with_return(carriers);
    }

    /// The results of a call, of inline assembly or of an intrinsic on scalars.
    pub(super) fn call(&mut self, node: &Node, site: &Site) -> Vec<Value> {
        let old = &site.prototype;
        let takers = if node.op == Op::Call { self.takers(old) } else { [Taker::Constraint; 2] };
        let callee: Nodes = node.args().iter().map(|&callee| self.scalar(callee)).collect();
        let prototype = self.prototype(old, takers);
        let values = self.send(&site.values, &old.parameters, &prototype.parameters, takers[0]);
        let carriers =
            self.new.with_results(node.op, &callee, Site { prototype, ..site.with_values(values) });
        self.receive(&carriers, &old.results, takers[1])
    }
}
