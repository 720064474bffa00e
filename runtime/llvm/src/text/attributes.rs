//! The attributes of functions, calls and variables, and the groups that they come in.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use tdc_ir::{Attributes, Fault, FramePointer, Global, Goal, Protection, Result, Signing};

use super::input::Input;
use super::lexer::{Cursor, Token, unquote};
use crate::accepted::Kind;

/// The distance between probes, unless the function names another.
const PAGE_BYTES: u32 = 4096;

/// The most instructions that a function may keep for a patch, on each side of its symbol.
const MAX_PATCH: u32 = 1 << 16;

/// What `attributes #N` lists.
pub(super) struct Group {
    members: Range<usize>,
    /// What it comes to for a function that has no other attributes.
    alone: OnceLock<Requests>,
}

/// The attributes of a function or a call, as far as they have been read.
#[derive(Clone)]
pub(super) struct Requests {
    pub(super) attributes: Arc<Attributes>,
    pub(super) section: Option<String>,
    /// What a call of `llvm.trap` calls instead.
    pub(super) trap_function: Option<String>,
    probe_size: Option<u32>,
    uses_soft_float: bool,
    is_empty: bool,
}

impl Group {
    pub(super) fn new(members: Range<usize>) -> Group {
        Group { members, alone: OnceLock::new() }
    }
}

impl<'a> Input<'a> {
    /// Reads one attribute, or the name of a group.
    pub(super) fn function_attribute(
        &self,
        cursor: &mut Cursor<'a>,
        requests: &mut Requests,
    ) -> Result<()> {
        if cursor.token != Token::Hash {
            return requests.read(cursor);
        }
        // As for LLVM, a group that is not defined is empty.
        let Some(group) = self.groups.get(cursor.advance()) else { return Ok(()) };
        let is_alone = requests.is_empty;
        if let Some(known) = group.alone.get().filter(|_| is_alone) {
            requests.clone_from(known);
            return Ok(());
        }
        let mut members = self.cursor(&group.members);
        while members.text != "}" {
            requests.read(&mut members)?;
        }
        if is_alone {
            group.alone.get_or_init(|| requests.clone());
        }
        Ok(())
    }

    /// Reads one attribute, or the name of a group.
    pub(super) fn variable_attribute(
        &self,
        cursor: &mut Cursor<'a>,
        global: &mut Global,
    ) -> Result<()> {
        if cursor.token != Token::Hash {
            return read_for_variable(cursor, global);
        }
        let Some(group) = self.groups.get(cursor.advance()) else { return Ok(()) };
        let mut members = self.cursor(&group.members);
        while members.text != "}" {
            read_for_variable(&mut members, global)?;
        }
        Ok(())
    }
}

fn read_for_variable(cursor: &mut Cursor, global: &mut Global) -> Result<()> {
    cursor.accept(Kind::VariableAttribute, unquote(cursor.text))?;
    let name = unquote(cursor.advance());
    let value = if cursor.eat("=") { Some(cursor.text()?) } else { None };
    match name {
        "bss-section" => global.zeroed_section = value,
        "data-section" => global.data_section = value,
        "rodata-section" => global.constant_section = value,
        "relro-section" => global.relocated_section = value,
        _ => {}
    }
    Ok(())
}

impl Requests {
    pub(super) fn new(defaults: Arc<Attributes>) -> Requests {
        Requests {
            attributes: defaults,
            section: None,
            trap_function: None,
            probe_size: None,
            uses_soft_float: false,
            is_empty: true,
        }
    }

    fn read(&mut self, cursor: &mut Cursor) -> Result<()> {
        let (offset, name) = (cursor.offset(), unquote(cursor.text));
        if !matches!(cursor.token, Token::String | Token::Word) {
            return Err(cursor.expected("an attribute"));
        }
        self.is_empty = false;
        cursor.accept(Kind::FunctionAttribute, name)?;
        if cursor.token == Token::Word {
            return self.read_word(cursor);
        }
        cursor.advance();
        let value = if cursor.eat("=") { cursor.text()? } else { String::new() };
        self.apply(name, &value).ok_or_else(|| {
            Fault::new(offset, Kind::FunctionAttribute.refusal(&format!("\"{name}\"=\"{value}\"")))
        })
    }

    fn read_word(&mut self, cursor: &mut Cursor) -> Result<()> {
        let own = Arc::make_mut(&mut self.attributes);
        match cursor.text {
            "alignstack" => {
                cursor.advance();
                let is_enclosed = cursor.eat("(") || !cursor.eat("=");
                own.stack_alignment = Some(cursor.alignment()?);
                return if is_enclosed { cursor.expect(")") } else { Ok(()) };
            }
            "returns_twice" => own.returns_twice = true,
            "naked" => own.is_naked = true,
            "noredzone" => own.forbids_red_zone = true,
            "nooutline" => own.forbids_outlining = true,
            "noimplicitfloat" => own.forbids_vectors = true,
            "optsize" => own.goal = own.goal.max(Goal::Size),
            "minsize" => own.goal = Goal::LeastSize,
            "nounwind" => own.never_unwinds = true,
            "uwtable" => own.wants_unwind_table = true,
            "ssp" => own.protection = own.protection.max(Protection::Buffers),
            "sspstrong" => own.protection = own.protection.max(Protection::Strong),
            "sspreq" => own.protection = Protection::Always,
            _ => {}
        }
        cursor.skip_with_arguments()
    }

    /// Acts on an attribute in quotes. `None` if its value is not one that can be honoured.
    fn apply(&mut self, name: &str, value: &str) -> Option<()> {
        let own = Arc::make_mut(&mut self.attributes);
        let text = || Some(value.to_owned());
        // A leading byte of 1 only says that the name is not to be decorated.
        let symbol = || Some(value.trim_start_matches('\u{1}').to_owned());
        let patch = || value.parse().ok().filter(|&count| count <= MAX_PATCH);
        let is_on = value != "false";
        match (name, value) {
            ("target-cpu", _) => own.processor = text(),
            ("target-features", _) => own.features = value.to_owned(),
            ("use-soft-float", _) => self.uses_soft_float = is_on,
            ("frame-pointer", "all" | "reserved") => own.frame_pointer = FramePointer::Always,
            ("frame-pointer", "non-leaf" | "non-leaf-no-reserve") => {
                own.frame_pointer = FramePointer::UnlessLeaf
            }
            ("frame-pointer", "none") => own.frame_pointer = FramePointer::IfNeeded,
            ("no-frame-pointer-elim", "true") => own.frame_pointer = FramePointer::Always,
            ("stackrealign", _) => own.realigns_stack = true,
            ("interrupt", _) => own.interrupt = text(),
            ("signal", _) => own.interrupt = Some(name.to_owned()),
            ("disable-tail-calls", _) => own.forbids_tail_calls = is_on,
            ("no-jump-tables", _) => own.forbids_jump_tables = is_on,
            ("stack-protector-buffer-size", _) => own.least_buffer = Some(value.parse().ok()?),
            ("probe-stack", "inline-asm") => own.probe_interval = Some(PAGE_BYTES),
            ("stack-probe-size", _) => self.probe_size = Some(value.parse().ok()?),
            ("branch-target-enforcement", _) => own.marks_branch_targets = is_on,
            ("sign-return-address", "all") => own.signing = Signing::Always,
            ("sign-return-address", "non-leaf") => own.signing = Signing::UnlessLeaf,
            ("sign-return-address", "none") => own.signing = Signing::Never,
            ("sign-return-address-key", "a_key") | ("zero-call-used-regs", "skip") => {}
            ("patchable-function-entry", _) => own.patch_entry = patch()?,
            ("patchable-function-prefix", _) => own.patch_prefix = patch()?,
            ("instrument-function-entry-inlined", _) => own.entry_hook = symbol(),
            ("instrument-function-exit-inlined", _) => own.exit_hook = symbol(),
            ("dontcall-error", _) => own.call_error = text(),
            ("dontcall-warn", _) => own.call_warning = text(),
            ("warn-stack-size", _) => own.largest_frame = Some(value.parse().ok()?),
            ("trap-func-name", _) => self.trap_function = symbol(),
            ("implicit-section-name", _) => self.section = text(),
            (
                "frame-pointer"
                | "probe-stack"
                | "sign-return-address"
                | "sign-return-address-key"
                | "zero-call-used-regs",
                _,
            ) => return None,
            _ => {}
        }
        // These come in any order.
        if own.probe_interval.is_some() {
            own.probe_interval = self.probe_size.or(own.probe_interval);
        }
        if self.uses_soft_float && !own.features.ends_with(",+soft-float") {
            own.features.push_str(",+soft-float");
        }
        Some(())
    }
}
