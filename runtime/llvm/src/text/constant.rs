//! Constants and constant expressions, as operands and as initialisers.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use tdc_ir::{Fault, Flags, GlobalId, LabelId, Op, Result, Ty};

use super::input::Input;
use super::lexer::{Cursor, Token, bare, unescape};
use super::limits;
use super::types::{Members, Type};

#[derive(Clone)]
pub(super) enum Constant {
    Undef,
    Zero,
    /// An integer or the bits of a float, sign-extended to the type's width.
    Bits(i64),
    /// The same in several words, lowest first.
    Words(Vec<u64>),
    Bytes(Vec<u8>),
    Aggregate(Vec<Constant>),
    Global(GlobalId),
    Label(LabelId),
    Binary(Op, Box<[Constant; 2]>),
    /// A conversion from a value of this type.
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
                | "extractelement"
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

pub(super) fn flags(cursor: &mut Cursor) -> Result<Flags> {
    let mut all = Flags::default();
    while cursor.token == Token::Word {
        match cursor.text {
            "ptr" | "i32" | "i64" | "label" | "void" => break,
            "fast" => all.0 |= Flags::FAST.0,
            "inbounds" | "nusw" => {}
            "inrange" => {
                cursor.skip_with_arguments()?;
                continue;
            }
            word => match Flags::parse(word) {
                Some(flag) => all.0 |= flag.0,
                None => break,
            },
        }
        cursor.advance();
    }
    Ok(all)
}

impl<'a> Input<'a> {
    /// Whether a pointer keeps its bits from the one address space to the other. C converts
    /// pointers to functions into ordinary ones and back.
    pub(super) fn shares_addresses(&self, from: &Type, to: &Type) -> bool {
        let is_plain = |space| space == 0 || space == self.layout().code_space;
        match (from.address_space(), to.address_space()) {
            (Some(from), Some(to)) => from == to || is_plain(from) && is_plain(to),
            _ => true,
        }
    }

    pub(super) fn constant(&self, cursor: &mut Cursor<'a>, ty: &Type) -> Result<Constant> {
        let constant = match (cursor.token, cursor.text, ty) {
            (Token::Int, text, Type::Scalar(Ty::Int(bits))) => integer(text, (*bits).into()),
            (Token::Float, text, Type::Scalar(Ty::Float(bits))) => float(text, *bits)
                .ok_or_else(|| cursor.fault(format!("`{text}` is not a float of {bits} bits")))?,
            (Token::Global, _, Type::Pointer(_)) => {
                return self.global_named(cursor).map(Constant::Global);
            }
            (_, "true", Type::Scalar(Ty::Int(1))) => Constant::Bits(-1),
            (_, "false", Type::Scalar(Ty::Int(1)))
            | (_, "null", Type::Pointer(_))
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
            (_, "splat", _) if let Some((lane, count)) = ty.vector() => {
                cursor.advance();
                cursor.expect("(")?;
                self.types.read(cursor)?;
                let value = self.constant(cursor, lane)?;
                return cursor.expect(")").map(|()| Constant::Aggregate(vec![value; count]));
            }
            (Token::Word, word, _)
                if let Some(single) = self.layout().single(ty)
                    && starts_constant(word) =>
            {
                return cursor.nested(|cursor| self.expression(cursor, single));
            }
            _ => return Err(cursor.expected("a value of the given type")),
        };
        cursor.advance();
        Ok(constant)
    }

    pub(super) fn global_named(&self, cursor: &mut Cursor) -> Result<GlobalId> {
        let offset = cursor.offset();
        let name = cursor.take(Token::Global, "a global name")?;
        self.find(bare(name)).ok_or_else(|| Fault::new(offset, format!("`{name}` is not defined")))
    }

    /// Reads the type of a scalar or a vector, and then its value.
    fn operand(&self, cursor: &mut Cursor<'a>) -> Result<(Constant, Type, Ty)> {
        let ty = self.types.read(cursor)?;
        let single = self.layout().single(&ty).ok_or_else(|| cursor.fault(ty.not_a_value()))?;
        Ok((self.constant(cursor, &ty)?, ty, single))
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

    pub(super) fn expression(&self, cursor: &mut Cursor<'a>, ty: Ty) -> Result<Constant> {
        let mismatch = cursor.fault("this constant does not have the given type");
        let word = cursor.advance();
        if matches!(word, "dso_local_equivalent" | "no_cfi") && ty == self.layout().pointer {
            return self.global_named(cursor).map(Constant::Global);
        }
        flags(cursor)?;
        if !cursor.eat("(") {
            return Err(mismatch);
        }
        let (constant, found) = if let Some(op) = cast(word) {
            self.conversion(cursor, op)?
        } else if let Some(op) = binary(word) {
            let (left, _, left_ty) = self.operand(cursor)?;
            cursor.expect(",")?;
            let (right, _, right_ty) = self.operand(cursor)?;
            if left_ty != right_ty {
                return Err(mismatch);
            }
            (Constant::Binary(op, Box::new([left, right])), left_ty)
        } else if word == "extractelement" {
            self.lane(cursor)?
        } else if word == "blockaddress" {
            let function = self.global_named(cursor)?;
            cursor.expect(",")?;
            let label = self.labels.get(&(function, bare(cursor.take(Token::Local, "a block")?)));
            (
                Constant::Label(*label.ok_or_else(|| cursor.expected("a block"))?),
                self.layout().pointer,
            )
        } else {
            self.element_address(cursor)?
        };
        cursor.expect(")")?;
        if found == ty { Ok(constant) } else { Err(mismatch) }
    }

    fn conversion(&self, cursor: &mut Cursor<'a>, op: Op) -> Result<(Constant, Ty)> {
        let (value, from_type, from) = self.operand(cursor)?;
        cursor.expect("to")?;
        let to_type = self.types.read(cursor)?;
        let to =
            self.layout().single(&to_type).ok_or_else(|| cursor.fault(to_type.not_a_value()))?;
        if !self.shares_addresses(&from_type, &to_type) {
            return Err(cursor.fault("a constant cannot be cast to another address space"));
        }
        Ok(match effective_cast(op, from, to) {
            Some(op) => (Constant::Cast(op, from, Box::new(value)), to),
            None => (value, to),
        })
    }

    /// One lane of a vector, as a part of the integer with its bits.
    fn lane(&self, cursor: &mut Cursor<'a>) -> Result<(Constant, Ty)> {
        let (vector, _, ty) = self.operand(cursor)?;
        cursor.expect(",")?;
        let index = match self.operand(cursor)?.0 {
            _ if !ty.is_vector() || ty.bits() > limits::INTEGER_BITS => None,
            Constant::Bits(index) => usize::try_from(index).ok().filter(|&own| own < ty.lanes()),
            _ => None,
        };
        let index = index.ok_or_else(|| cursor.fault("this names no lane of a short vector"))?;
        let place = if self.layout().big_endian { ty.lanes() - 1 - index } else { index };
        let convert = |op, from: Ty, to: Ty, value| {
            if from == to { value } else { Constant::Cast(op, from, Box::new(value)) }
        };
        let (whole, lane) = (ty.to_int(), ty.lane());
        let amount = Constant::Bits(place as i64 * i64::from(lane.bits()));
        let lowered =
            Constant::Binary(Op::Srl, Box::new([convert(Op::Bitcast, ty, whole, vector), amount]));
        let bits = convert(Op::Trunc, whole, lane.to_int(), lowered);
        Ok((convert(Op::Bitcast, lane.to_int(), lane, bits), lane))
    }

    fn element_address(&self, cursor: &mut Cursor<'a>) -> Result<(Constant, Ty)> {
        let source = self.types.sized(cursor)?;
        cursor.expect(",")?;
        let (mut address, Type::Pointer(_), pointer) = self.operand(cursor)? else {
            return Err(cursor.fault("the base of an address must be a pointer"));
        };
        let join = |op, left, right| Constant::Binary(op, Box::new([left, right]));
        let (mut walk, mut offset, mut terms) = (Indexing::new(&source), 0i64, 0);
        while cursor.eat(",") {
            cursor.eat("inrange");
            let (mut index, _, ty) = self.operand(cursor)?;
            let known = match index {
                Constant::Bits(index) => Some(index),
                Constant::Zero | Constant::Undef => Some(0),
                _ => None,
            };
            let (stride, fixed) = walk.step(self, known).map_err(|why| cursor.fault(why))?;
            offset =
                offset.wrapping_add(known.unwrap_or(0).wrapping_mul(stride)).wrapping_add(fixed);
            if known.is_some() {
                continue;
            }
            terms += 1;
            if terms > MAX_SYMBOLIC_INDICES || ty.is_vector() {
                return Err(
                    cursor.fault("too many indices of this constant address are not numbers")
                );
            } else if ty != pointer {
                let op = if ty < pointer { Op::SExt } else { Op::Trunc };
                index = Constant::Cast(op, ty, Box::new(index));
            }
            if stride != 1 {
                index = join(Op::Mul, index, Constant::Bits(pointer.wrap(stride)));
            }
            address = join(Op::Add, address, index);
        }
        Ok((join(Op::Add, address, Constant::Bits(pointer.wrap(offset))), pointer))
    }
}

/// Each makes the constant deeper than its text is.
const MAX_SYMBOLIC_INDICES: u32 = 4;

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
        input: &Input,
        index: Option<i64>,
    ) -> Result<(i64, i64), &'static str> {
        match self.ty.members() {
            _ if std::mem::take(&mut self.first) => {}
            Some(Members::Repeated { element, .. }) => self.ty = element,
            _ => {
                let member = index.and_then(|index| input.layout().member(self.ty, index as u64));
                let (ty, offset) = member.ok_or("this index names no member of the type")?;
                self.ty = ty;
                return Ok((0, offset as i64));
            }
        }
        Ok((input.layout().size(self.ty) as i64, 0))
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
        (Some("0xK"), 80) => {
            return Some(Constant::Words(vec![hex(text.get(7..)?)?, hex(text.get(3..7)?)?]));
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
