//! The data layout, and the sizes and offsets that it gives to types.

use tdc_ir::Ty;

use super::limits;
use super::types::{Members, Type};

pub(super) struct Layout {
    pub(super) big_endian: bool,
    /// The type of a pointer into address space 0.
    pub(super) pointer: Ty,
    /// The address space of functions.
    pub(super) code_space: u16,
    /// The type and the alignment of a pointer, by its address space. The last that fits holds.
    pointers: Vec<(u16, Ty, Alignments)>,
    aggregates: Alignments,
    /// Sorted by type.
    scalars: Vec<(Ty, Alignments)>,
    /// By their bits. Other vectors are aligned to their size.
    vectors: Vec<(u64, Alignments)>,
}

#[derive(Clone, Copy)]
struct Alignments {
    needed: u32,
    preferred: u32,
}

impl Alignments {
    fn both(bytes: u32) -> Alignments {
        Alignments { needed: bytes, preferred: bytes }
    }

    /// Reads them in bits. The second may be left out.
    fn parse<'a>(mut numbers: impl Iterator<Item = &'a str>) -> Option<Alignments> {
        let bytes = |bits: &str| {
            let bytes = u32::from(bits.parse::<u16>().ok()? / 8).max(1);
            bytes.is_power_of_two().then_some(bytes)
        };
        let needed = bytes(numbers.next()?)?;
        Some(Alignments { needed, preferred: numbers.next().map_or(Some(needed), bytes)? })
    }
}

impl Layout {
    pub(super) fn parse(text: &str) -> Option<Layout> {
        let mut layout = Layout {
            big_endian: false,
            pointer: Ty::Int(64),
            code_space: 0,
            pointers: vec![(0, Ty::Int(64), Alignments::both(8))],
            aggregates: Alignments { needed: 1, preferred: 8 },
            scalars: vec![
                (Ty::Int(8), Alignments::both(1)),
                (Ty::Int(16), Alignments::both(2)),
                (Ty::Int(32), Alignments::both(4)),
                (Ty::Int(64), Alignments { needed: 4, preferred: 8 }),
            ],
            vectors: Vec::new(),
        };
        for part in text.split('-') {
            let mut fields = part.split(':');
            match fields.next()?.split_at_checked(1)? {
                ("E", _) => layout.big_endian = true,
                ("P", space) => layout.code_space = space.parse().ok()?,
                ("p", space) => {
                    let space = if space.is_empty() { 0 } else { space.parse().ok()? };
                    let bits =
                        fields.next()?.parse().ok().filter(|bits| (1..=256).contains(bits))?;
                    layout.pointers.push((space, Ty::Int(bits), Alignments::parse(fields)?));
                }
                ("a", _) => layout.aggregates = Alignments::parse(fields)?,
                ("v", bits) => {
                    layout.vectors.push((bits.parse().ok()?, Alignments::parse(fields)?))
                }
                (kind @ ("i" | "f"), bits) => {
                    let bits = bits.parse().ok()?;
                    let ty = if kind == "i" { Ty::Int(bits) } else { Ty::Float(bits) };
                    layout.scalars.retain(|entry| entry.0 != ty);
                    layout.scalars.push((ty, Alignments::parse(fields)?));
                }
                // The rest is for the optimiser, or each global and `alloca` says it too.
                _ => {}
            }
        }
        layout.scalars.sort_unstable_by_key(|entry| entry.0);
        layout.pointer = layout.pointer_into(0).0;
        Some(layout)
    }

    fn pointer_into(&self, space: u16) -> (Ty, Alignments) {
        match self.pointers.iter().rfind(|entry| entry.0 == space) {
            Some(&(_, ty, alignments)) => (ty, alignments),
            None => self.pointer_into(0),
        }
    }

    fn of_scalar(&self, ty: Ty) -> Alignments {
        if ty.is_float() {
            let stated = self.scalars.iter().find(|entry| entry.0 == ty);
            return stated
                .map_or(Alignments::both(ty.bytes().next_power_of_two()), |entry| entry.1);
        }
        let mut ints = self.scalars.iter().filter(|entry| !entry.0.is_float());
        let next_wider = ints.clone().find(|entry| entry.0 >= ty);
        next_wider.or(ints.next_back()).map_or(Alignments::both(1), |entry| entry.1)
    }

    pub(super) fn alignment(&self, ty: &Type) -> u32 {
        match *ty {
            Type::Pointer(space) => self.pointer_into(space).1.needed,
            Type::Aggregate(ref aggregate) => aggregate.alignment,
            Type::Scalar(ty) => self.of_scalar(ty).needed,
            _ => 1,
        }
    }

    pub(super) fn least_struct_alignment(&self) -> u32 {
        self.aggregates.needed
    }

    pub(super) fn vector_alignment(&self, bits: u64) -> u32 {
        let stated = self.vectors.iter().rfind(|entry| entry.0 == bits);
        stated.map_or(bits.div_ceil(8).next_power_of_two() as u32, |entry| entry.1.needed)
    }

    /// What the optimiser takes a variable to be aligned to, if its definition does not say.
    pub(super) fn preferred_alignment(&self, ty: &Type) -> u32 {
        let mut inner = ty;
        while let Some(Members::Repeated { element, vector: false, .. }) = inner.members() {
            inner = element;
        }
        let preferred = match *inner {
            _ if self.size(ty) > 16 => 16,
            Type::Pointer(space) => self.pointer_into(space).1.preferred,
            Type::Scalar(ty) => self.of_scalar(ty).preferred,
            _ => self.aggregates.preferred,
        };
        preferred.max(self.alignment(ty))
    }

    /// The distance between elements of an array of `ty`.
    pub(super) fn size(&self, ty: &Type) -> u64 {
        match (ty, self.scalar(ty)) {
            (Type::Aggregate(aggregate), _) => aggregate.size,
            (_, Some(scalar)) => scalar.bytes().next_multiple_of(self.alignment(ty)).into(),
            _ => 0,
        }
    }

    #[inline]
    pub(super) fn scalar(&self, ty: &Type) -> Option<Ty> {
        match *ty {
            Type::Scalar(ty) => Some(ty),
            Type::Pointer(0) => Some(self.pointer),
            Type::Pointer(space) => Some(self.pointer_into(space).0),
            _ => None,
        }
    }

    /// The type of the one node that holds a `ty`, if that is a scalar or a vector.
    #[inline]
    pub(super) fn single(&self, ty: &Type) -> Option<Ty> {
        match ty.vector() {
            Some((lane, count)) => Some(Ty::vector(self.scalar(lane)?, count as u16)),
            None => self.scalar(ty),
        }
    }

    /// The type and offset of a member.
    pub(super) fn member<'t>(&self, ty: &'t Type, index: u64) -> Option<(&'t Type, u64)> {
        match ty.members()? {
            Members::Repeated { element, count, .. } => {
                (index < *count).then(|| (element, index * self.size(element)))
            }
            Members::Fields(fields) => fields.get(index as usize).map(|(ty, offset)| (ty, *offset)),
        }
    }

    pub(super) fn members<'t>(&self, ty: &'t Type) -> impl Iterator<Item = (&'t Type, u64)> {
        (0..).map_while(move |index| self.member(ty, index))
    }

    /// Calls `visit` with each scalar or vector of a value of type `ty`, and its offset.
    pub(super) fn flatten(
        &self,
        ty: &Type,
        offset: u64,
        visit: &mut impl FnMut(&Type, Ty, u64),
    ) -> Result<(), String> {
        if let Some(single) = self.single(ty) {
            visit(ty, single, offset);
        } else if ty.elements() > limits::AGGREGATE_ELEMENTS {
            return Err(format!("a value has more than {} elements", limits::AGGREGATE_ELEMENTS));
        } else if ty.members().is_none() && *ty != Type::Void {
            return Err(ty.not_a_value());
        } else if ty.elements() > 0 {
            for (member, at) in self.members(ty) {
                self.flatten(member, offset + at, visit)?;
            }
        }
        Ok(())
    }
}
