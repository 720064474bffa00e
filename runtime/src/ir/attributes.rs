//! Attributes of parameters and results, which decide how values are passed.

use smallvec::SmallVec;
use tdc_tables::Op;

use super::Module;
use super::constant::starts_constant;
use super::lexer::{Cursor, Token};
use super::types::{Members, Packing, Type, starts_type};
use crate::dag::{Alignment, Passed};
use crate::error::Result;
use crate::objects::MAX_FRAME_BYTES;

#[derive(Default)]
pub(super) struct Attributes<'a> {
    /// Only before a result's type.
    pub(super) convention: Option<&'a str>,
    extension: Option<Op>,
    by_value: Option<Type>,
    struct_result: bool,
    pub(super) alignment: Option<u32>,
    stack_alignment: Option<u32>,
}

impl<'a> Module<'a> {
    /// Reads words up to the next type or value. Those that do not affect the code are skipped.
    pub(super) fn attributes(&self, cursor: &mut Cursor<'a>) -> Result<Attributes<'a>> {
        let mut attributes = Attributes::default();
        loop {
            match cursor.token {
                Token::String => {
                    cursor.advance();
                    if cursor.eat("=") {
                        cursor.string()?;
                    }
                }
                Token::Word if cursor.text == "noundef" => drop(cursor.advance()),
                Token::Word if !starts_type(cursor) && !starts_constant(cursor.text) => {
                    self.attribute(cursor, &mut attributes)?
                }
                _ => return Ok(attributes),
            }
        }
    }

    fn attribute(&self, cursor: &mut Cursor<'a>, attributes: &mut Attributes<'a>) -> Result<()> {
        match cursor.text {
            "align" => {
                cursor.advance();
                attributes.alignment = Some(cursor.alignment()?);
                return Ok(());
            }
            word @ ("byval" | "alignstack") => {
                cursor.advance();
                cursor.expect("(")?;
                if word == "byval" {
                    attributes.by_value = Some(self.types.sized(cursor)?);
                } else {
                    attributes.stack_alignment = Some(cursor.alignment()?);
                }
                return cursor.expect(")");
            }
            "zeroext" => attributes.extension = Some(Op::ZExt),
            "signext" => attributes.extension = Some(Op::SExt),
            "sret" => attributes.struct_result = true,
            word @ ("inalloca" | "preallocated" | "nest" | "swiftself" | "swiftasync"
            | "swifterror") => {
                return Err(cursor.fault(format!("the attribute `{word}` is not supported")));
            }
            word if word.ends_with("cc") || word.ends_with("_pcs") || word.starts_with("cc") => {
                attributes.convention = Some(word)
            }
            _ => {}
        }
        cursor.skip_with_arguments()
    }

    /// How a value of type `ty` is passed: an array of scalars or a struct of like floats as one,
    /// and any other struct member by member.
    pub(super) fn passed<const N: usize>(
        &self,
        ty: &Type,
        attributes: &Attributes,
        list: &mut SmallVec<[Passed; N]>,
    ) -> Result<(), String>
    where
        [Passed; N]: smallvec::Array<Item = Passed>,
    {
        let (layout, first) = (self.layout(), list.len());
        layout.flatten(ty, Packing::All, 0, &mut |element, scalar, _| {
            let alignment = layout.alignment(element).max(attributes.stack_alignment.unwrap_or(1));
            list.push(Passed {
                alignment: Alignment::of(alignment.into()),
                extension: attributes.extension.unwrap_or(Op::AnyExt),
                pointer: *element == Type::Pointer,
                vector: element.vector().is_some(),
                struct_result: attributes.struct_result,
                ..Passed::scalar(scalar)
            });
        })?;
        let Some(&head) = list.get(first) else { return Ok(()) };
        if (matches!(ty.members(), Some(Members::Repeated { .. }))
            || head.ty.is_float()
            || head.vector)
            && list[first..].iter().all(|other| other.ty == head.ty)
        {
            list[first].count = (list.len() - first) as u32;
            list.truncate(first + 1);
        } else if let (Some(copied), Type::Pointer) = (&attributes.by_value, ty) {
            if layout.size(copied) > MAX_FRAME_BYTES {
                return Err(format!("an argument is larger than {MAX_FRAME_BYTES} bytes"));
            }
            list[first].by_value = Some(layout.size(copied) as u32);
            list[first].alignment =
                Alignment::of(attributes.alignment.unwrap_or(layout.alignment(copied)).into());
        }
        Ok(())
    }
}
