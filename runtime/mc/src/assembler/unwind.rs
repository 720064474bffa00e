//! The `.cfi_` directives, which say how to unwind each function.

use gimli::write::{CallFrameInstruction as Step, Expression};
use gimli::{DwEhPe, Register};

use super::Assembler;
use super::expression::Text;
use crate::elf::build::{Frame, FrameSections, SymbolId};
use crate::statement::FrameRule;

impl Assembler<'_> {
    pub(super) fn frame_rule(&mut self, rule: FrameRule) -> Result<(), String> {
        let step = match rule {
            FrameRule::Start => return self.unwind_directive("startproc", &mut Text::new("")),
            FrameRule::End => return self.unwind_directive("endproc", &mut Text::new("")),
            FrameRule::Base(reg, offset) => Step::Cfa(Register(reg), offset),
            FrameRule::Saved(reg, offset) => Step::Offset(Register(reg), offset),
            FrameRule::Restored(reg) => Step::Restore(Register(reg)),
            FrameRule::ToggleSigned => Step::NegateRaState,
        };
        let here = self.out.here();
        self.frame
            .as_mut()
            .ok_or("the assembly has ended the function's frame")?
            .0
            .steps
            .push((here, step));
        Ok(())
    }

    pub(super) fn unwind_directive(&mut self, name: &str, text: &mut Text) -> Result<(), String> {
        if name == "sections" {
            return self.frame_sections(text);
        }
        let here = self.out.here();
        let (mut frame, mut offsets) = match (self.frame.take(), name) {
            (None, "startproc") => {
                let (is_simple, line) = (text.eat("simple"), self.out.line);
                let frame = Frame {
                    start: here,
                    end: here,
                    steps: Vec::new(),
                    is_simple,
                    is_signal: false,
                    personality: None,
                    lsda: None,
                    return_column: None,
                    line,
                };
                self.frame = Some((frame, vec![Frame::first_offset(self.tables)]));
                return Ok(());
            }
            (open @ Some(_), "startproc") => {
                self.frame = open;
                return Err("the last frame has no `.cfi_endproc`".to_owned());
            }
            (open, _) => open.ok_or("this has no `.cfi_startproc` before it")?,
        };
        if name == "endproc" {
            self.out.frames.push(Frame { end: here, ..frame });
            return Ok(());
        }
        let mut obey = || {
            match name {
                "signal_frame" => frame.is_signal = true,
                "personality" => frame.personality = self.pointer(text)?,
                "lsda" => frame.lsda = self.pointer(text)?,
                "return_column" => frame.return_column = Some(self.column(text)?),
                "escape" => frame.steps.push((here, self.escaped_step(text)?)),
                "restore" | "undefined" | "same_value" => loop {
                    frame.steps.push((here, self.step(name, text, &mut offsets)?));
                    if text.is_at_end() {
                        break;
                    }
                },
                _ => frame.steps.push((here, self.step(name, text, &mut offsets)?)),
            }
            Ok(())
        };
        let result = obey();
        self.frame = Some((frame, offsets));
        result
    }

    fn frame_sections(&mut self, text: &mut Text) -> Result<(), String> {
        self.out.frame_sections = FrameSections { exceptions: false, debug: false };
        while !text.is_at_end() {
            match text.name()? {
                ".eh_frame" => self.out.frame_sections.exceptions = true,
                ".debug_frame" => self.out.frame_sections.debug = true,
                other => return Err(format!("frames cannot be described in `{other}`")),
            }
            text.eat(",");
        }
        Ok(())
    }

    /// A step that is given as bytes. Compilers write those that have no directive of their own.
    fn escaped_step(&mut self, text: &mut Text) -> Result<Step, String> {
        let mut bytes = Vec::new();
        while bytes.is_empty() || text.eat(",") {
            bytes.push(u8::try_from(self.number(text)?).map_err(|_| "expected a byte")?);
        }
        let expression = |rest: &[u8]| Expression::raw(rest.to_vec());
        let has_length =
            |length: u8, rest: &[u8]| length < 0x80 && usize::from(length) == rest.len();
        match (gimli::DwCfa(bytes[0]), &bytes[1..]) {
            (gimli::DW_CFA_def_cfa_expression, &[length, ref rest @ ..])
                if has_length(length, rest) =>
            {
                Ok(Step::CfaExpression(expression(rest)))
            }
            (gimli::DW_CFA_expression, &[reg @ ..0x80, length, ref rest @ ..])
                if has_length(length, rest) =>
            {
                Ok(Step::Expression(Register(reg.into()), expression(rest)))
            }
            (gimli::DW_CFA_val_expression, &[reg @ ..0x80, length, ref rest @ ..])
                if has_length(length, rest) =>
            {
                Ok(Step::ValExpression(Register(reg.into()), expression(rest)))
            }
            (gimli::DW_CFA_GNU_args_size, &[size @ ..0x80]) => Ok(Step::ArgsSize(size.into())),
            _ => {
                Err("`.cfi_escape` may give one expression, or the size of the arguments"
                    .to_owned())
            }
        }
    }

    fn step(
        &mut self,
        name: &str,
        text: &mut Text,
        offsets: &mut Vec<i32>,
    ) -> Result<Step, String> {
        let current = offsets[offsets.len() - 1];
        let step = match name {
            "def_cfa" => Step::Cfa(self.column(text)?, self.offset(text, 0)?),
            "def_cfa_register" => Step::CfaRegister(self.column(text)?),
            "def_cfa_offset" => Step::CfaOffset(self.offset(text, 0)?),
            "adjust_cfa_offset" => Step::CfaOffset(self.offset(text, current.into())?),
            "offset" => Step::Offset(self.column(text)?, self.offset(text, 0)?),
            "rel_offset" => {
                Step::Offset(self.column(text)?, self.offset(text, -i64::from(current))?)
            }
            "val_offset" => Step::ValOffset(self.column(text)?, self.offset(text, 0)?),
            "register" => Step::Register(self.column(text)?, self.column(text)?),
            "restore" => Step::Restore(self.column(text)?),
            "undefined" => Step::Undefined(self.column(text)?),
            "same_value" => Step::SameValue(self.column(text)?),
            "negate_ra_state" | "window_save" => Step::NegateRaState,
            "remember_state" => Step::RememberState,
            "restore_state" if offsets.len() > 1 => Step::RestoreState,
            "restore_state" => return Err("no state has been remembered".to_owned()),
            _ => return Err(format!("there is no directive `.cfi_{name}`")),
        };
        match step {
            Step::Cfa(_, offset) | Step::CfaOffset(offset) => {
                drop(offsets.splice(offsets.len() - 1.., [offset]))
            }
            Step::RememberState => offsets.push(current),
            Step::RestoreState => drop(offsets.pop()),
            _ => {}
        }
        Ok(step)
    }

    /// A register, by name or by number.
    fn column(&mut self, text: &mut Text) -> Result<Register, String> {
        let number = match self.take_register(text) {
            Some(reg) => self.tables[reg].dwarf_number,
            None => u16::try_from(self.number(text)?)
                .map_err(|_| "this is not the number of a register")?,
        };
        text.eat(",");
        Ok(Register(number))
    }

    fn offset(&mut self, text: &mut Text, from: i64) -> Result<i32, String> {
        let offset = i32::try_from(self.number(text)?.saturating_add(from))
            .ok()
            .filter(|&offset| offset != i32::MIN);
        offset.ok_or_else(|| "this offset does not fit in 32 bits".to_owned())
    }

    /// An encoding and a symbol.
    fn pointer(&mut self, text: &mut Text) -> Result<Option<(DwEhPe, SymbolId)>, String> {
        let encoding = DwEhPe(
            u8::try_from(self.number(text)?)
                .map_err(|_| "this is not the encoding of a pointer")?,
        );
        if encoding == gimli::DW_EH_PE_omit {
            return Ok(None);
        }
        text.expect(",")?;
        Ok(Some((encoding, self.out.symbol(text.name()?))))
    }
}
