//! Patterns on vectors.
//!
//! A cast gives a part of a pattern its lanes, and they go down from there: the operand of an
//! extension has lanes of half the size, that of `low_lanes` has twice as many, and so on. Whether
//! lanes are integers or floats is left open until an operation, a class or the cast decides.

use tdc_tables::*;
use tdlang::Def;

use super::emits::{Holds, Names};
use super::tree::{Head, Tree};
use super::*;

/// The vectors, of integers and of floats, that have so many lanes of this size.
fn shaped(lanes: usize, bits: u32) -> TypeSet {
    TypeSet::VECTORS.iter().filter(|ty| (ty.lanes(), ty.lane().bits()) == (lanes, bits)).collect()
}

/// The vectors that have integers if `scalars` has, and floats likewise.
pub(super) fn vectors_with_lanes(scalars: TypeSet) -> TypeSet {
    let has =
        |kind: TypeSet, vectors| if (scalars & kind).is_empty() { TypeSet::NONE } else { vectors };
    has(TypeSet::INTS, TypeSet::INT_VECTORS) | has(TypeSet::FLOATS, TypeSet::FLOAT_VECTORS)
}

/// The vectors that an operation can give, and those that it takes.
fn kinds(op: Op) -> (TypeSet, TypeSet) {
    let (ints, floats) = (TypeSet::INT_VECTORS, TypeSet::FLOAT_VECTORS);
    match op.shape() {
        Shape::Float(_) => (floats, floats),
        Shape::FloatCompare => (ints, floats),
        _ if matches!(op, Op::FpExt | Op::FpTrunc) => (floats, floats),
        _ if matches!(op, Op::FpToSInt | Op::FpToUInt) => (ints, floats),
        _ if matches!(op, Op::SIntToFp | Op::UIntToFp) => (floats, ints),
        _ if matches!(op, Op::Bitcast | Op::Undef) => (TypeSet::VECTORS, TypeSet::ANY),
        Shape::Load | Shape::Lanes(_) if op != Op::Lookup => (TypeSet::VECTORS, TypeSet::VECTORS),
        _ => (ints, ints),
    }
}

/// Whether what `tree` does to the bits of vectors is the same whatever their lanes are.
fn ignores_lanes(tree: &Tree) -> bool {
    use Op::*;
    match tree.def("SDNode").map(operation) {
        Some(Ok(Load | UnalignedLoad)) => true,
        Some(Ok(op))
            if !matches!(op, And | Or | Xor | Undef | LowLanes | HighLanes | JoinLanes) =>
        {
            false
        }
        None if tree.def("Operand").is_some() => tree.def("RegisterClass").is_some(),
        None if let Head::Int(number) = tree.head => matches!(number, 0 | -1),
        None if tree.def("Intrinsic").or(tree.def("ComplexPattern")).is_some() => false,
        _ => tree.children.iter().all(ignores_lanes),
    }
}

impl<'a> Tree<'a> {
    pub(super) fn is_vector_cast(&self) -> bool {
        self.is_operator("as") || self.def("VectorType").is_some()
    }

    /// The operand of its first `as`.
    fn shape_operand(&self) -> Option<&Tree<'a>> {
        match &self.children[..] {
            [operand, _] if self.is_operator("as") => Some(operand),
            children => children.iter().find_map(Tree::shape_operand),
        }
    }

    /// The same match for every vector of its size, if lanes play no part in it.
    fn generalised(mut self) -> Tree<'a> {
        let stores = self.is("store") || self.is("unaligned_store");
        let value =
            if stores && !self.children.is_empty() { &mut self.children[0] } else { &mut self };
        if let Head::Def(def) | Head::Lanes(def) = value.head
            && def.is_a("VectorType")
            && ignores_lanes(value)
        {
            value.head = Head::Bits(def);
        }
        self
    }

    /// With `shape` for the operand of this name, and its type for each `as`.
    fn with_shape(&self, name: &str, shape: Def<'a>) -> Checked<Tree<'a>> {
        let (head, children) = match &self.children[..] {
            [_, value] if self.is_operator("as") => {
                let cast = if shape.get("IsExact")? { Head::Def } else { Head::Lanes };
                (cast(shape.get("Type")?), std::slice::from_ref(value))
            }
            [] if self.name == Some(name) => {
                return Ok(Tree { head: Head::Def(shape), name: None, children: Vec::new() });
            }
            children => (self.head, children),
        };
        let children = children.iter().map(|child| child.with_shape(name, shape));
        Ok(Tree { head, name: self.name, children: children.collect::<Checked<_>>()? })
    }
}

impl<'a> Description<'a> {
    /// The two sides of a pattern, once for each `Shape` that its `as` can stand for.
    pub(super) fn for_each_shape(
        &self,
        owner: Def<'a>,
        from: &Tree<'a>,
        to: &Tree<'a>,
    ) -> Checked<Vec<[Tree<'a>; 2]>> {
        let Some(operand) = from.shape_operand() else {
            return Ok(vec![[from.clone().generalised(), to.clone()]]);
        };
        let misfit = || {
            owner.error(format!(
                "`{operand}` must name a `OneOf` whose alternatives are all a `Shape`"
            ))
        };
        let (choice, name) = operand.def("OneOf").zip(operand.name).ok_or_else(misfit)?;
        let mut all = Vec::new();
        for shape in choice.get::<Vec<Def>>("Alternatives")? {
            shape.is_a("Shape").then_some(()).ok_or_else(misfit)?;
            all.push([from.with_shape(name, shape)?.generalised(), to.with_shape(name, shape)?]);
        }
        Ok(all)
    }

    /// The types that `tree` allows, if it is a cast to a vector.
    pub(super) fn vector_cast(&self, tree: &Tree) -> Checked<Option<TypeSet>> {
        let (Head::Lanes(def) | Head::Bits(def) | Head::Def(def)) = tree.head else {
            return Ok(None);
        };
        if !def.is_a("VectorType") {
            return Ok(None);
        }
        let ty = value_type(def)?;
        Ok(Some(match tree.head {
            Head::Bits(_) => {
                TypeSet::VECTORS.iter().filter(|own| own.bits() == ty.bits()).collect()
            }
            Head::Lanes(_) => shaped(ty.lanes(), ty.lane().bits()),
            _ => TypeSet::of(ty),
        }))
    }

    pub(super) fn vector_matcher(
        &self,
        names: &mut Names<'a>,
        tree: &Tree<'a>,
        mut types: TypeSet,
    ) -> Checked<Match> {
        let owner = names.owner;
        let is_cast = self.vector_cast(tree)?.is_some();
        let op = tree.def("SDNode").map(operation).transpose()?;
        let operand = tree.def("Operand").map(|def| OperandId(self.index(def)));
        types = types
            & match (op, operand.map(|id| self.kind(id))) {
                (Some(op), _) => kinds(op).0,
                (_, Some(OperandKind::Register(class))) => self.classes[class.index()].types,
                (_, Some(OperandKind::Immediate(_))) => TypeSet::INT_VECTORS,
                _ if matches!(tree.head, Head::Int(_)) || tree.is("type_width") => {
                    TypeSet::INT_VECTORS
                }
                _ => types,
            };
        if let (Some(Op::Splat), [scalar]) | (Some(Op::SetLane), [_, scalar, _]) =
            (op, &tree.children[..])
        {
            types = types & vectors_with_lanes(self.types(scalar)?);
        }
        let Some(ty) = types.iter().next() else {
            return Err(Mistake::IllTyped
                .at(owner, format!("`{tree}` has no type that fits where it stands")));
        };
        if let Some(slot) = tree.name.and_then(|name| names.find(name)) {
            return Ok(Match::Same(slot));
        } else if let Some(operand) = operand {
            return Ok(Match::Operand {
                slot: names.bind(tree.name, Holds::Operand(operand))?,
                types,
                operand,
            });
        }
        let shape = match (tree.head, &tree.children[..]) {
            (Head::Int(value), _) => Match::Constant { value, types },
            _ if tree.is("type_width") => Match::Constant { value: ty.lane().bits().into(), types },
            (head, []) if is_cast || head == Head::Unset => {
                return Ok(Match::Any { slot: names.bind(tree.name, Holds::Value)?, types });
            }
            (_, [inner]) if is_cast => self.vector_matcher(names, inner, types)?,
            // A comparison of vectors gives what `sext` makes of a truth.
            (_, [test]) if op == Some(Op::SExt) && is_comparison(test) => {
                self.vector_matcher(names, test, types)?
            }
            _ if let Some(op) = op => self.vector_node(names, tree, op, types)?,
            _ if let Some(def) = tree.def("Intrinsic") => {
                self.intrinsic_matcher(names, tree, def, types)?
            }
            _ => {
                return Err(
                    owner.error(format!("`{tree}` cannot be matched in the lanes of a vector"))
                );
            }
        };
        names.bind_shape(tree.name, shape)
    }

    fn vector_node(
        &self,
        names: &mut Names<'a>,
        tree: &Tree<'a>,
        op: Op,
        types: TypeSet,
    ) -> Checked<Match> {
        use Op::*;
        tree.expect_children(names.owner, op.shape().arity())?;
        let resized = |ty: Ty| match (ty.lanes(), ty.lane().bits()) {
            (lanes, bits) if matches!(op, SExt | ZExt | AnyExt | FpExt) => shaped(lanes, bits / 2),
            (lanes, bits) if matches!(op, Trunc | FpTrunc) => shaped(lanes, bits * 2),
            (lanes, _) if matches!(op, LowLanes | HighLanes) => {
                TypeSet::of(ty.with_lanes(lanes * 2))
            }
            (lanes, _) if op == JoinLanes => TypeSet::of(ty.with_lanes(lanes / 2)),
            _ if op == SetLane => TypeSet::of(ty),
            (lanes, bits) => shaped(lanes, bits),
        };
        let wanted = types.iter().fold(TypeSet::NONE, |all, ty| all | resized(ty)) & kinds(op).1;
        let has = |kind: TypeSet, scalars| {
            if (types & kind).is_empty() { TypeSet::NONE } else { scalars }
        };
        let scalars =
            has(TypeSet::INT_VECTORS, TypeSet::INTS) | has(TypeSet::FLOAT_VECTORS, TypeSet::FLOATS);
        let mut operands = Vec::new();
        for (index, child) in tree.children.iter().enumerate() {
            operands.push(match (op, index) {
                (Load | UnalignedLoad, _) => {
                    self.matcher(names, child, TypeSet::of(self.pointer))?
                }
                (Splat, _) | (SetLane, 1) => self.matcher(names, child, scalars)?,
                (SetLane, 2) => self.matcher(names, child, TypeSet::INTS)?,
                (Bitcast, _) => self.matcher(names, child, TypeSet::ANY)?,
                (Lookup, 0) if self.vector_cast(child)?.is_some() => {
                    self.matcher(names, child, TypeSet::INT_VECTORS)?
                }
                _ => {
                    let own = self.vector_cast(child)?.unwrap_or(wanted);
                    self.vector_matcher(names, child, wanted & own)?
                }
            });
        }
        Ok(Match::Node { op, types, memory: Ty::Void, operands: keep(operands) })
    }

    /// A node has three operands at most, so its last holds any others.
    pub(super) fn intrinsic_matcher(
        &self,
        names: &mut Names<'a>,
        tree: &Tree<'a>,
        def: Def,
        types: TypeSet,
    ) -> Checked<Match> {
        let lanewise = usize::from(def.get::<u8>("LanewiseOperands")?);
        let mut operands = Vec::new();
        for (index, child) in tree.children.iter().enumerate() {
            let is_constant = self.is_constant(child);
            operands.push(match child.head {
                Head::Unset => {
                    Match::Any { slot: names.bind(child.name, Holds::Value)?, types: TypeSet::ANY }
                }
                _ if is_constant && index < lanewise => {
                    self.vector_matcher(names, child, TypeSet::INT_VECTORS)?
                }
                _ if index < lanewise && child.def("Operand").is_none() && types.has_vectors() => {
                    let own = self.vector_cast(child)?.unwrap_or(types);
                    self.vector_matcher(names, child, own)?
                }
                _ => self.matcher(names, child, TypeSet::ANY)?,
            });
        }
        let is_store = def.is_a("Interleaved") && operation(def.get("Access")?)? == Op::Store;
        let (index, types) =
            (self.index(def), if is_store { TypeSet::of(Ty::Void) } else { types });
        Ok(Match::Intrinsic { index, types, operands: nested(&operands) })
    }
}

fn nested(operands: &[Match]) -> &'static [Match] {
    let [first, second, rest @ ..] = operands else { return keep(operands.to_vec()) };
    if rest.len() < 2 {
        return keep(operands.to_vec());
    }
    let (op, types) = (Op::MoreOperands, TypeSet::of(Ty::Void));
    keep(vec![*first, *second, Match::Node { op, types, memory: Ty::Void, operands: nested(rest) }])
}

pub(super) fn is_comparison(tree: &Tree) -> bool {
    tree.def("SDNode").is_some_and(|node| operation(node).is_ok_and(Op::is_compare))
}
