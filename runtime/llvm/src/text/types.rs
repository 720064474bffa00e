//! LLVM's types, and how they are read.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use tdc_ir::{Result, Ty};

use super::layout::Layout;
use super::lexer::{Cursor, Token, bare};
use super::limits;

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    Void,
    /// An integer or float.
    Scalar(Ty),
    /// It points into this address space.
    Pointer(u16),
    Aggregate(Arc<Aggregate>),
    Function(Arc<FunctionType>),
    /// It can be named, but has neither size nor values here.
    Unsupported(&'static str),
}

#[derive(PartialEq)]
pub(super) struct Aggregate {
    pub(super) members: Members,
    pub(super) size: u64,
    pub(super) alignment: u32,
    /// How many scalars and vectors it has in all.
    elements: u64,
    /// How many aggregates lie within each other, itself included.
    depth: u32,
    array_size: Option<u64>,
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
pub(super) struct FunctionType {
    pub(super) result: Type,
    /// The number of named parameters, if more may follow.
    pub(super) variadic_after: Option<usize>,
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

    /// The address space of a pointer, or of a vector of them.
    pub(super) fn address_space(&self) -> Option<u16> {
        match *self.vector().map_or(self, |vector| vector.0) {
            Type::Pointer(space) => Some(space),
            _ => None,
        }
    }

    /// The size of the largest array that it is or has within it.
    pub(super) fn array_size(&self) -> Option<u64> {
        let Type::Aggregate(aggregate) = self else { return None };
        aggregate.array_size
    }

    fn depth(&self) -> u32 {
        if let Type::Aggregate(aggregate) = self { aggregate.depth } else { 0 }
    }

    pub(super) fn elements(&self) -> u64 {
        match self {
            Type::Aggregate(aggregate) => aggregate.elements,
            _ => 1,
        }
    }

    pub(super) fn is_sized(&self) -> bool {
        matches!(self, Type::Scalar(_) | Type::Pointer(_) | Type::Aggregate(_))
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
                    ty = Type::Pointer(0);
                }
                "addrspace" => {
                    ty = Type::Pointer(cursor.address_space()?.unwrap_or(0));
                    cursor.eat("*");
                }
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
                let mut body = cursor.elsewhere(self.source, range.clone());
                // An aggregate counts its own level, but a second name for a type does not.
                let ty = match body.token {
                    Token::Local => body.nested(|body| self.read(body))?,
                    _ => self.read(&mut body)?,
                };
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
        // Named types that were read before have added nothing to the cursor's depth.
        if aggregate.depth > limits::NESTING {
            return Err(cursor.fault(format!("this nests more than {} deep", limits::NESTING)));
        }
        Ok(Type::Aggregate(Arc::new(aggregate)))
    }

    fn fields(&self, cursor: &mut Cursor<'a>, packed: bool) -> Result<Aggregate> {
        let (mut fields, mut size, mut elements) = (Vec::new(), 0u64, 0u64);
        let mut alignment = if packed { 1 } else { self.layout.least_struct_alignment() };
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
            depth: 1 + fields.iter().map(|field| field.0.depth()).max().unwrap_or(0),
            array_size: fields.iter().filter_map(|field| field.0.array_size()).max(),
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
            alignment = self.layout.vector_alignment(bits);
            size = bits.div_ceil(8).next_multiple_of(alignment.into());
        } else {
            return Err(cursor.fault(format!(
                "a vector has scalar lanes, and from 1 to {} bits",
                limits::VECTOR_BITS
            )));
        }
        let elements = if vector { 1 } else { count.saturating_mul(element.elements()) };
        Ok(Aggregate {
            depth: 1 + element.depth(),
            array_size: (!vector).then_some(size),
            members: Members::Repeated { element, count, vector },
            size,
            alignment,
            elements,
        })
    }
}

fn simple(cursor: &Cursor) -> Result<Type> {
    const UNSUPPORTED: [&str; 7] =
        ["opaque", "label", "metadata", "token", "bfloat", "ppc_fp128", "x86_amx"];
    Ok(match cursor.text {
        "ptr" => Type::Pointer(0),
        "i32" => Type::Scalar(Ty::Int(32)),
        "i64" => Type::Scalar(Ty::Int(64)),
        "void" => Type::Void,
        "half" => Type::Scalar(Ty::Float(16)),
        "float" => Type::Scalar(Ty::Float(32)),
        "double" => Type::Scalar(Ty::Float(64)),
        "x86_fp80" => Type::Scalar(Ty::Float(80)),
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
