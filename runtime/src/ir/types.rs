//! IR types, with the sizes and offsets that the data layout gives them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use tdc_tables::Ty;

use super::lexer::{Cursor, Token, bare};
use super::limits;
use crate::error::Result;

#[derive(Clone, PartialEq)]
pub(crate) enum Type {
    Void,
    /// An integer or float.
    Scalar(Ty),
    Pointer,
    Aggregate(Arc<Aggregate>),
    Function(Arc<FunctionType>),
    /// It can be named, but has neither size nor values here.
    Unsupported(&'static str),
}

#[derive(PartialEq)]
pub(crate) struct Aggregate {
    pub(super) members: Members,
    size: u64,
    alignment: u32,
    /// How many scalars it has in all.
    elements: u64,
}

#[derive(PartialEq)]
pub(super) enum Members {
    Repeated {
        element: Type,
        count: u64,
        vector: bool,
    },
    /// Each with its offset.
    Fields(Vec<(Type, u64)>),
}

#[derive(PartialEq)]
pub(crate) struct FunctionType {
    pub(super) result: Type,
    /// The number of named parameters, if more may follow.
    pub(super) variadic_after: Option<usize>,
}

pub(crate) struct Layout {
    pub(crate) pointer: Ty,
    pub(crate) big_endian: bool,
    pointer_alignment: u32,
    aggregate_alignment: u32,
    /// Sorted by type.
    alignments: Vec<(Ty, u32)>,
    /// By their bits. Other vectors are aligned to their size.
    vector_alignments: Vec<(u64, u32)>,
}

/// Which vectors count as one integer, and not as their lanes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    None,
    /// Those whose lanes have no addresses of their own.
    InMemory,
    All,
}

impl Layout {
    pub(super) fn parse(text: &str) -> Option<Layout> {
        let ints = [(8, 1), (16, 2), (32, 4), (64, 4)].map(|(bits, bytes)| (Ty::Int(bits), bytes));
        let mut layout = Layout {
            pointer: Ty::Int(64),
            big_endian: false,
            pointer_alignment: 8,
            aggregate_alignment: 1,
            alignments: ints.into(),
            vector_alignments: Vec::new(),
        };
        for part in text.split('-') {
            let (name, rest) = part.split_once(':').unwrap_or((part, ""));
            let number = |index| rest.split(':').nth(index)?.parse::<u16>().ok();
            let bytes = |index| {
                Some(u32::from(number(index)? / 8).max(1)).filter(|bytes| bytes.is_power_of_two())
            };
            match name.split_at_checked(1)? {
                ("E", _) => layout.big_endian = true,
                ("p", "" | "0") => {
                    (layout.pointer, layout.pointer_alignment) = (Ty::Int(number(0)?), bytes(1)?)
                }
                ("a", _) => layout.aggregate_alignment = bytes(0)?,
                ("v", bits) => layout.vector_alignments.push((bits.parse().ok()?, bytes(0)?)),
                (kind @ ("i" | "f"), bits) => {
                    let ty = if kind == "i" { Ty::Int } else { Ty::Float }(bits.parse().ok()?);
                    layout.alignments.retain(|entry| entry.0 != ty);
                    layout.alignments.push((ty, bytes(0)?));
                }
                _ => {}
            }
        }
        layout.alignments.sort_unstable();
        Some(layout)
    }

    pub(crate) fn alignment(&self, ty: &Type) -> u32 {
        match *ty {
            Type::Pointer => self.pointer_alignment,
            Type::Aggregate(ref aggregate) => aggregate.alignment,
            Type::Scalar(ty) if ty.is_float() => self
                .alignments
                .iter()
                .find(|entry| entry.0 == ty)
                .map_or(ty.bytes(), |entry| entry.1),
            Type::Scalar(ty) => {
                let mut ints = self.alignments.iter().filter(|entry| !entry.0.is_float());
                ints.clone()
                    .find(|entry| entry.0 >= ty)
                    .or(ints.next_back())
                    .map_or(1, |entry| entry.1)
            }
            _ => 1,
        }
    }

    /// The distance between elements of an array of `ty`.
    pub(crate) fn size(&self, ty: &Type) -> u64 {
        match ty {
            Type::Aggregate(aggregate) => aggregate.size,
            _ => self
                .scalar(ty)
                .map_or(0, |scalar| scalar.bytes().next_multiple_of(self.alignment(ty)).into()),
        }
    }

    pub(crate) fn scalar(&self, ty: &Type) -> Option<Ty> {
        match ty {
            Type::Scalar(ty) => Some(*ty),
            Type::Pointer => Some(self.pointer),
            _ => None,
        }
    }

    /// The type and offset of a member.
    pub(crate) fn member<'t>(&self, ty: &'t Type, index: u64) -> Option<(&'t Type, u64)> {
        match ty.members()? {
            Members::Repeated { element, count, .. } => {
                (index < *count).then(|| (element, index * self.size(element)))
            }
            Members::Fields(fields) => fields.get(index as usize).map(|(ty, offset)| (ty, *offset)),
        }
    }

    /// The type of `ty` or of its lanes, and how many there are.
    pub(super) fn lanes(&self, ty: &Type) -> Option<(Ty, usize)> {
        let (lane, count) = ty.vector().unwrap_or((ty, 1));
        Some((self.scalar(lane)?, count))
    }

    /// Whether `ty` is a vector whose lanes have no addresses of their own.
    pub(crate) fn is_bit_packed(&self, ty: &Type) -> bool {
        ty.vector().is_some_and(|(lane, _)| {
            self.scalar(lane).is_some_and(|own| u64::from(own.bits()) != 8 * self.size(lane))
        })
    }

    /// Calls `visit` with each scalar of a value of type `ty`, and its offset.
    pub(super) fn flatten(
        &self,
        ty: &Type,
        packing: Packing,
        offset: u64,
        visit: &mut impl FnMut(&Type, Ty, u64),
    ) -> Result<(), String> {
        match ty {
            Type::Void => Ok(()),
            _ if let Some(scalar) = self.scalar(ty) => {
                visit(ty, scalar, offset);
                Ok(())
            }
            _ if ty.elements() > limits::AGGREGATE_ELEMENTS => {
                Err(format!("a value has more than {} elements", limits::AGGREGATE_ELEMENTS))
            }
            _ if ty.members().is_none() => Err(ty.not_a_value()),
            _ if let Some((lane, count)) = self.lanes(ty)
                && (packing == Packing::All
                    || packing == Packing::InMemory && self.is_bit_packed(ty)) =>
            {
                visit(ty, Ty::int(lane.bits() * count as u32), offset);
                Ok(())
            }
            _ if ty.elements() == 0 => Ok(()),
            _ => (0..)
                .map_while(|index| self.member(ty, index))
                .try_for_each(|(ty, at)| self.flatten(ty, packing, offset + at, visit)),
        }
    }
}

impl Type {
    pub(super) fn members(&self) -> Option<&Members> {
        match self {
            Type::Aggregate(aggregate) => Some(&aggregate.members),
            _ => None,
        }
    }

    /// The type and number of its lanes.
    pub(super) fn vector(&self) -> Option<(&Type, usize)> {
        match self.members()? {
            Members::Repeated { element, count, vector: true } => Some((element, *count as usize)),
            _ => None,
        }
    }

    /// Whether it is, or has within it, an aggregate that passes `test`.
    pub(super) fn contains(&self, test: &impl Fn(&Members) -> bool) -> bool {
        self.members().is_some_and(|members| {
            test(members)
                || match members {
                    Members::Repeated { element, .. } => element.contains(test),
                    Members::Fields(fields) => fields.iter().any(|field| field.0.contains(test)),
                }
        })
    }

    pub(super) fn has_vector(&self) -> bool {
        self.contains(&|members| matches!(members, Members::Repeated { vector: true, .. }))
    }

    pub(super) fn elements(&self) -> u64 {
        match self {
            Type::Aggregate(aggregate) => aggregate.elements,
            _ => 1,
        }
    }

    pub(super) fn is_sized(&self) -> bool {
        matches!(self, Type::Scalar(_) | Type::Pointer | Type::Aggregate(_))
    }

    /// Why a scalar cannot have this type.
    pub(super) fn not_a_value(&self) -> String {
        match self {
            Type::Unsupported(name) => format!("the type `{name}` is not supported here"),
            _ => "this needs an integer, float or pointer type".to_owned(),
        }
    }
}

/// Reads types. A named one is read when it is first needed, on whichever thread needs it.
pub(super) struct Types<'a> {
    pub(super) source: &'a str,
    pub(super) layout: Layout,
    pub(super) named: FxHashMap<&'a str, (Range<usize>, OnceLock<Type>)>,
}

impl<'a> Types<'a> {
    pub(super) fn read(&self, cursor: &mut Cursor<'a>) -> Result<Type> {
        let mut ty = match cursor.token {
            Token::Word => {
                let ty = simple(cursor)?;
                cursor.advance();
                ty
            }
            Token::Local => self.named(cursor)?,
            _ => cursor.nested(|cursor| self.aggregate(cursor))?,
        };
        loop {
            match cursor.text {
                "*" => {
                    cursor.advance();
                    ty = Type::Pointer;
                }
                "addrspace" => cursor.skip_with_arguments()?,
                "(" => {
                    ty = Type::Function(Arc::new(FunctionType {
                        result: ty,
                        variadic_after: parameters(cursor)?,
                    }))
                }
                _ => return Ok(ty),
            }
        }
    }

    pub(super) fn sized(&self, cursor: &mut Cursor<'a>) -> Result<Type> {
        let ty = self.read(cursor)?;
        if ty.is_sized() { Ok(ty) } else { Err(cursor.fault(ty.not_a_value())) }
    }

    fn named(&self, cursor: &mut Cursor<'a>) -> Result<Type> {
        let unknown = || cursor.fault(format!("the type `{}` is not defined", cursor.text));
        let (range, cell) = self.named.get(bare(cursor.text)).ok_or_else(unknown)?;
        cursor.advance();
        match cell.get() {
            Some(ty) => Ok(ty.clone()),
            // A type may contain a pointer to itself.
            None if matches!(cursor.text, "*" | "addrspace") => Ok(Type::Void),
            None => {
                let ty = cursor
                    .elsewhere(self.source, range.clone())
                    .nested(|cursor| self.read(cursor))?;
                Ok(cell.get_or_init(|| ty).clone())
            }
        }
    }

    fn aggregate(&self, cursor: &mut Cursor<'a>) -> Result<Type> {
        let angled = cursor.eat("<");
        let aggregate = if cursor.eat("{") {
            self.fields(cursor, angled)?
        } else if angled || cursor.eat("[") {
            self.repeated(cursor, angled)?
        } else {
            return Err(cursor.expected("a type"));
        };
        if angled {
            cursor.expect(">")?;
        }
        if aggregate.size > limits::OBJECT_BYTES {
            return Err(
                cursor.fault(format!("a type is larger than {} bytes", limits::OBJECT_BYTES))
            );
        }
        Ok(Type::Aggregate(Arc::new(aggregate)))
    }

    fn fields(&self, cursor: &mut Cursor<'a>, packed: bool) -> Result<Aggregate> {
        let (mut fields, mut size, mut elements) = (Vec::new(), 0u64, 0u64);
        let mut alignment = if packed { 1 } else { self.layout.aggregate_alignment };
        cursor.list("}", |cursor| {
            let ty = self.sized(cursor)?;
            let own = if packed { 1 } else { self.layout.alignment(&ty) };
            let offset = size.min(limits::OBJECT_BYTES * 2).next_multiple_of(own.into());
            (size, alignment) = (offset + self.layout.size(&ty), alignment.max(own));
            elements = elements.saturating_add(ty.elements());
            fields.push((ty, offset));
            Ok(())
        })?;
        Ok(Aggregate {
            members: Members::Fields(fields),
            size: size.next_multiple_of(alignment.into()),
            alignment,
            elements,
        })
    }

    fn repeated(&self, cursor: &mut Cursor<'a>, vector: bool) -> Result<Aggregate> {
        if cursor.text == "vscale" {
            return Err(cursor.fault("scalable vectors are not supported"));
        }
        let count: u64 = cursor.number()?;
        cursor.expect("x")?;
        let element = self.sized(cursor)?;
        let mut size = count.saturating_mul(self.layout.size(&element));
        let mut alignment = self.layout.alignment(&element);
        if !vector {
            cursor.expect("]")?;
        } else if let Some(bits @ 1..=limits::VECTOR_BITS) =
            self.layout.scalar(&element).map(|ty| count.saturating_mul(ty.bits().into()))
        {
            let stated = self.layout.vector_alignments.iter().find(|entry| entry.0 == bits);
            alignment = stated.map_or(bits.div_ceil(8).next_power_of_two() as u32, |entry| entry.1);
            size = bits.div_ceil(8).next_multiple_of(alignment.into());
        } else {
            return Err(cursor.fault(format!(
                "a vector has scalar lanes, and from 1 to {} bits",
                limits::VECTOR_BITS
            )));
        }
        let elements = count.saturating_mul(element.elements());
        Ok(Aggregate {
            members: Members::Repeated { element, count, vector },
            size,
            alignment,
            elements,
        })
    }
}

fn simple(cursor: &Cursor) -> Result<Type> {
    const UNSUPPORTED: [&str; 8] =
        ["opaque", "label", "metadata", "token", "bfloat", "x86_fp80", "ppc_fp128", "x86_amx"];
    Ok(match cursor.text {
        "ptr" => Type::Pointer,
        "i32" => Type::Scalar(Ty::Int(32)),
        "i64" => Type::Scalar(Ty::Int(64)),
        "void" => Type::Void,
        "half" => Type::Scalar(Ty::Float(16)),
        "float" => Type::Scalar(Ty::Float(32)),
        "double" => Type::Scalar(Ty::Float(64)),
        "fp128" => Type::Scalar(Ty::Float(128)),
        word => match word.strip_prefix('i').and_then(|digits| digits.parse::<u64>().ok()) {
            Some(bits) if (1..=limits::INTEGER_BITS.into()).contains(&bits) => {
                Type::Scalar(Ty::Int(bits as u16))
            }
            Some(_) => {
                return Err(
                    cursor.fault(format!("an integer has from 1 to {} bits", limits::INTEGER_BITS))
                );
            }
            None => Type::Unsupported(
                UNSUPPORTED
                    .into_iter()
                    .find(|&name| name == word)
                    .ok_or_else(|| cursor.expected("a type"))?,
            ),
        },
    })
}

/// Skips a list of parameter types, and counts the named ones if it is variadic.
fn parameters(cursor: &mut Cursor) -> Result<Option<usize>> {
    let (mut commas, mut variadic) = (0, false);
    cursor.advance();
    while !cursor.eat(")") {
        commas += usize::from(cursor.text == ",");
        variadic |= cursor.token == Token::Ellipsis;
        cursor.skip()?;
    }
    Ok(variadic.then_some(commas))
}

/// Whether the current token begins a type.
pub(super) fn starts_type(cursor: &Cursor) -> bool {
    match cursor.token {
        Token::Word => {
            let is_int = cursor
                .text
                .strip_prefix('i')
                .is_some_and(|digits| digits.starts_with(|c: char| c.is_ascii_digit()));
            is_int
                || matches!(
                    cursor.text,
                    "ptr"
                        | "void"
                        | "half"
                        | "float"
                        | "double"
                        | "fp128"
                        | "label"
                        | "metadata"
                        | "token"
                        | "bfloat"
                        | "x86_fp80"
                        | "ppc_fp128"
                        | "x86_amx"
                )
        }
        _ => cursor.token == Token::Local || matches!(cursor.text, "{" | "[" | "<"),
    }
}
