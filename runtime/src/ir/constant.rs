//! Constants and constant expressions, as operands and as initialisers.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use tdc_tables::{Op, Ty};

use super::lexer::{Cursor, Token, bare, unescape};
use super::types::{Members, Type};
use super::{Module, limits};
use crate::error::{Fault, Result};
use crate::objects::GlobalId;

#[derive(Clone)]
pub(crate) enum Constant {
    Undef,
    Zero,
    /// An integer or the bits of a float, sign-extended to the type's width.
    Bits(i64),
    /// The same in several words, lowest first.
    Words(Vec<u64>),
    Bytes(Vec<u8>),
    Aggregate(Vec<Constant>),
    Global(GlobalId),
    /// The address of a block, by its label in the assembly.
    Label(String),
    Binary(Op, Box<[Constant; 2]>),
    /// A value of this type, truncated or extended. The operation says which.
    Cast(Op, Ty, Box<Constant>),
}

pub(super) fn starts_constant(word: &str) -> bool {
    cast(word).is_some()
        || binary(word).is_some()
        || matches!(
            word,
            "true"
                | "false"
                | "null"
                | "undef"
                | "poison"
                | "zeroinitializer"
                | "none"
                | "getelementptr"
        )
        || matches!(word, "blockaddress" | "dso_local_equivalent" | "no_cfi" | "splat" | "asm")
}

/// The operation of a cast. `Nop` is for those between pointers and integers, which may resize.
pub(super) fn cast(word: &str) -> Option<Op> {
    Some(match word {
        "zext" => Op::ZExt,
        "sext" => Op::SExt,
        "trunc" => Op::Trunc,
        "ptrtoint" | "inttoptr" | "ptrtoaddr" | "addrspacecast" => Op::Nop,
        "bitcast" => Op::Bitcast,
        "fpext" => Op::FpExt,
        "fptrunc" => Op::FpTrunc,
        "sitofp" => Op::SIntToFp,
        "uitofp" => Op::UIntToFp,
        "fptosi" => Op::FpToSInt,
        "fptoui" => Op::FpToUInt,
        _ => return None,
    })
}

pub(super) fn binary(word: &str) -> Option<Op> {
    Some(match word {
        "add" => Op::Add,
        "sub" => Op::Sub,
        "mul" => Op::Mul,
        "and" => Op::And,
        "or" => Op::Or,
        "xor" => Op::Xor,
        "shl" => Op::Shl,
        "lshr" => Op::Srl,
        "ashr" => Op::Sra,
        "sdiv" => Op::SDiv,
        "udiv" => Op::UDiv,
        "srem" => Op::SRem,
        "urem" => Op::URem,
        "fadd" => Op::FAdd,
        "fsub" => Op::FSub,
        "fmul" => Op::FMul,
        "fdiv" => Op::FDiv,
        "frem" => Op::FRem,
        _ => return None,
    })
}

/// What a cast comes to once pointers are integers, or `None` if it changes nothing.
pub(super) fn effective_cast(op: Op, from: Ty, to: Ty) -> Option<Op> {
    match op {
        Op::Nop | Op::Bitcast if from == to => None,
        Op::Nop => Some(if from.bits() < to.bits() { Op::ZExt } else { Op::Trunc }),
        _ => Some(op),
    }
}

/// Skips flags, and says whether one lets another operation stand in: `disjoint` or `nneg`.
pub(super) fn flags(cursor: &mut Cursor) -> Result<bool> {
    let mut has_equal = false;
    loop {
        match cursor.text {
            "disjoint" | "nneg" => has_equal = true,
            "nuw" | "nsw" | "inbounds" | "exact" | "samesign" | "nusw" => {}
            "fast" | "nnan" | "ninf" | "nsz" | "arcp" | "contract" | "afn" | "reassoc" => {}
            "inrange" => {
                cursor.skip_with_arguments()?;
                continue;
            }
            _ => return Ok(has_equal),
        }
        cursor.advance();
    }
}

/// The assembly label of a block whose address is taken. The two names identify it from anywhere.
pub(super) fn block_label(function: GlobalId, block: &str) -> String {
    let spelled: String = block.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!(".Laddress{}_{spelled}", function.as_u32())
}

impl<'a> Module<'a> {
    pub(super) fn constant(&self, cursor: &mut Cursor<'a>, ty: &Type) -> Result<Constant> {
        let constant = match (cursor.token, cursor.text, ty) {
            (Token::Int, text, Type::Scalar(Ty::Int(bits))) => integer(text, (*bits).into()),
            (Token::Float, text, Type::Scalar(Ty::Float(bits))) => float(text, *bits)
                .ok_or_else(|| cursor.fault(format!("`{text}` is not a float of {bits} bits")))?,
            (Token::Global, _, Type::Pointer) => return self.global(cursor).map(Constant::Global),
            (_, "true", Type::Scalar(Ty::Int(1))) => Constant::Bits(-1),
            (_, "false", Type::Scalar(Ty::Int(1)))
            | (_, "null", Type::Pointer)
            | (_, "zeroinitializer", _) => Constant::Zero,
            (_, "undef" | "poison", _) => Constant::Undef,
            (Token::Bytes, text, _) => {
                let bytes = unescape(&text[2..text.len() - 1]).into_owned();
                let wanted = Members::Repeated {
                    element: Type::Scalar(Ty::Int(8)),
                    count: bytes.len() as u64,
                    vector: false,
                };
                if ty.members() != Some(&wanted) {
                    return Err(
                        cursor.fault(format!("this string has the type `[{} x i8]`", bytes.len()))
                    );
                }
                Constant::Bytes(bytes)
            }
            (_, "{" | "[" | "<", Type::Aggregate(_)) => {
                return cursor.nested(|cursor| self.aggregate(cursor, ty));
            }
            (Token::Word, word, _)
                if let Some(scalar) = self.layout().scalar(ty)
                    && starts_constant(word) =>
            {
                return cursor.nested(|cursor| self.expression(cursor, scalar));
            }
            (_, "splat", _) if let Some((lane, count)) = ty.vector() => {
                cursor.advance();
                cursor.expect("(")?;
                self.types.read(cursor)?;
                let value = self.constant(cursor, lane)?;
                return cursor.expect(")").map(|()| Constant::Aggregate(vec![value; count]));
            }
            _ => return Err(cursor.expected("a value of the given type")),
        };
        cursor.advance();
        Ok(constant)
    }

    fn global(&self, cursor: &mut Cursor) -> Result<GlobalId> {
        let offset = cursor.offset();
        let name = cursor.take(Token::Global, "a global name")?;
        self.find(bare(name)).ok_or_else(|| Fault::new(offset, format!("`{name}` is not defined")))
    }

    fn scalar_constant(&self, cursor: &mut Cursor<'a>) -> Result<(Constant, Ty)> {
        let ty = self.types.read(cursor)?;
        let scalar = self.layout().scalar(&ty).ok_or_else(|| cursor.fault(ty.not_a_value()))?;
        Ok((self.constant(cursor, &ty)?, scalar))
    }

    fn aggregate(&self, cursor: &mut Cursor<'a>, ty: &Type) -> Result<Constant> {
        let open = cursor.advance();
        let packed =
            open == "<" && matches!(ty.members(), Some(Members::Fields(_))) && cursor.eat("{");
        let mut members = Vec::new();
        let close = if open == "[" {
            "]"
        } else if open == "{" || packed {
            "}"
        } else {
            ">"
        };
        cursor.list(close, |cursor| {
            let member = self.types.read(cursor)?;
            if self
                .layout()
                .member(ty, members.len() as u64)
                .is_none_or(|(wanted, _)| *wanted != member)
            {
                return Err(cursor.fault("this member does not agree with the aggregate's type"));
            }
            members.push(self.constant(cursor, &member)?);
            Ok(())
        })?;
        if self.layout().member(ty, members.len() as u64).is_some() {
            return Err(cursor.fault("the aggregate has too few members for its type"));
        } else if packed {
            cursor.expect(">")?;
        }
        Ok(Constant::Aggregate(members))
    }

    fn expression(&self, cursor: &mut Cursor<'a>, ty: Ty) -> Result<Constant> {
        let mismatch = cursor.fault("this constant does not have the given type");
        let word = cursor.advance();
        if matches!(word, "dso_local_equivalent" | "no_cfi") && ty == self.layout().pointer {
            return self.constant(cursor, &Type::Pointer);
        }
        flags(cursor)?;
        if !cursor.eat("(") {
            return Err(mismatch);
        }
        let (constant, found) = if let Some(op) = cast(word) {
            let (value, from) = self.scalar_constant(cursor)?;
            cursor.expect("to")?;
            let to = self.layout().scalar(&self.types.read(cursor)?);
            (
                if let Some(op) = effective_cast(op, from, ty) {
                    Constant::Cast(op, from, Box::new(value))
                } else {
                    value
                },
                to,
            )
        } else if let Some(op) = binary(word) {
            let (left, left_ty) = self.scalar_constant(cursor)?;
            cursor.expect(",")?;
            let (right, right_ty) = self.scalar_constant(cursor)?;
            (
                Constant::Binary(op, Box::new([left, right])),
                Some(left_ty).filter(|&ty| ty == right_ty),
            )
        } else if word == "blockaddress" {
            let function = self.global(cursor)?;
            cursor.expect(",")?;
            let label = block_label(function, bare(cursor.take(Token::Local, "a block")?));
            (Constant::Label(label), Some(self.layout().pointer))
        } else {
            (self.element_address(cursor)?, Some(self.layout().pointer))
        };
        cursor.expect(")")?;
        if found == Some(ty) { Ok(constant) } else { Err(mismatch) }
    }

    fn element_address(&self, cursor: &mut Cursor<'a>) -> Result<Constant> {
        let source = self.types.sized(cursor)?;
        cursor.expect(",")?;
        let (base, base_ty) = self.scalar_constant(cursor)?;
        let (mut walk, mut offset) = (Indexing::new(&source), 0i64);
        while cursor.eat(",") {
            cursor.eat("inrange");
            let index = match self.scalar_constant(cursor)? {
                (Constant::Bits(index), _) => index,
                (Constant::Zero | Constant::Undef, _) => 0,
                _ => return Err(cursor.fault("an index of a constant address must be a number")),
            };
            let (stride, fixed) = walk.step(self, Some(index)).map_err(|why| cursor.fault(why))?;
            offset = offset.wrapping_add(index.wrapping_mul(stride)).wrapping_add(fixed);
        }
        if base_ty != self.layout().pointer {
            return Err(cursor.fault("the base of an address must be a pointer"));
        }
        Ok(Constant::Binary(Op::Add, Box::new([base, Constant::Bits(base_ty.wrap(offset))])))
    }
}

/// The walk of a `getelementptr` through its type.
pub(super) struct Indexing<'t> {
    ty: &'t Type,
    first: bool,
}

impl<'t> Indexing<'t> {
    pub(super) fn new(ty: &'t Type) -> Indexing<'t> {
        Indexing { ty, first: true }
    }

    /// What the next index is multiplied by, and what is added whatever it is.
    pub(super) fn step(
        &mut self,
        module: &Module,
        index: Option<i64>,
    ) -> Result<(i64, i64), &'static str> {
        match self.ty.members() {
            _ if std::mem::take(&mut self.first) => {}
            Some(Members::Repeated { element, .. }) => self.ty = element,
            _ => {
                let member = index.and_then(|index| module.layout().member(self.ty, index as u64));
                let (ty, offset) = member.ok_or("this index names no member of the type")?;
                self.ty = ty;
                return Ok((0, offset as i64));
            }
        }
        Ok((module.layout().size(self.ty) as i64, 0))
    }
}

fn integer(text: &str, bits: u32) -> Constant {
    if let Ok(value) = text.parse() {
        return Constant::Bits(Ty::int(bits).wrap(value));
    }
    let mut words = vec![0u64; bits.min(limits::INTEGER_BITS).div_ceil(64) as usize];
    let sign = if text.starts_with('-') { -1 } else { 1 };
    for digit in text.trim_start_matches('-').bytes() {
        words.iter_mut().fold(sign * i128::from(digit - b'0'), |carry, word| {
            let sum = i128::from(*word) * 10 + carry;
            *word = sum as u64;
            sum >> 64
        });
    }
    if bits <= 64 {
        Constant::Bits(Ty::int(bits).wrap(words[0] as i64))
    } else {
        Constant::Words(words)
    }
}

fn float(text: &str, bits: u16) -> Option<Constant> {
    let hex = |digits| u64::from_str_radix(digits, 16).ok();
    let double = match (text.get(..3), bits) {
        (Some("0xL"), 128) => {
            return Some(Constant::Words(vec![hex(text.get(3..19)?)?, hex(text.get(19..)?)?]));
        }
        (Some("0xH"), 16) => {
            return Some(Constant::Bits(Ty::Int(16).wrap(hex(&text[3..])? as i64)));
        }
        _ if text.starts_with("0x") => hex(&text[2..])?,
        _ => text.parse::<f64>().ok()?.to_bits(),
    };
    let narrowed = match bits {
        16 => narrow::<Half>(double)?,
        32 => narrow::<Single>(double)?,
        64 => double,
        _ => return None,
    };
    Some(Constant::Bits(Ty::Int(bits).wrap(narrowed as i64)))
}

/// A narrow float is written as the double with the same value.
fn narrow<T: Float>(double: u64) -> Option<u64>
where
    Double: FloatConvert<T>,
{
    let (wide, mut inexact) = (Double::from_bits(double.into()), false);
    let bits = wide.convert(&mut inexact).value.to_bits() as u64;
    // Conversion makes a NaN quiet.
    let quiet_bit = u64::from(wide.is_signaling()) << (T::PRECISION - 2);
    (!inexact || wide.is_nan()).then_some(bits & !quiet_bit)
}
