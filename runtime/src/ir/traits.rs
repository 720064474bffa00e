//! The attributes of a function that make a difference to its code.

use super::lexer::{Cursor, Token};
use crate::error::Result;
use crate::objects::FramePointer;

#[derive(Clone, Copy, Default)]
pub(crate) struct Traits<'a> {
    pub(crate) processor: Option<&'a str>,
    pub(crate) features: &'a str,
    pub(super) frame_pointer: FramePointer,
    pub(super) protection: Protection,
    /// The kind of interrupt that it handles.
    pub(super) interrupt: Option<&'a str>,
    /// An attribute that asks for code which cannot be generated.
    pub(super) unsupported: Option<&'a str>,
    pub(super) returns_twice: bool,
    pub(super) is_naked: bool,
    pub(super) prefers_size: bool,
    pub(super) forbids_tail_calls: bool,
    never_unwinds: bool,
    wants_unwind_table: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Protection {
    #[default]
    None,
    Buffers,
    Strong,
    Always,
}

impl<'a> Traits<'a> {
    /// Reads one attribute.
    pub(super) fn read(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        if cursor.token != Token::String {
            match cursor.text {
                "returns_twice" => self.returns_twice = true,
                "naked" => self.is_naked = true,
                "optsize" | "minsize" => self.prefers_size = true,
                "nounwind" => self.never_unwinds = true,
                "uwtable" => self.wants_unwind_table = true,
                "ssp" => self.protection = self.protection.max(Protection::Buffers),
                "sspstrong" => self.protection = self.protection.max(Protection::Strong),
                "sspreq" => self.protection = Protection::Always,
                word @ ("prefix" | "prologue" | "gc") => self.unsupported = Some(word),
                _ => {}
            }
            return cursor.skip();
        }
        let key = cursor.string()?;
        let value = if cursor.eat("=") { cursor.string()? } else { "" };
        match (key, value) {
            ("target-cpu", _) => self.processor = Some(value),
            ("target-features", _) => self.features = value,
            ("frame-pointer", "all") => self.frame_pointer = FramePointer::Always,
            ("frame-pointer", "non-leaf" | "non-leaf-no-reserve") => {
                self.frame_pointer = FramePointer::UnlessLeaf
            }
            ("interrupt", _) => self.interrupt = Some(value),
            ("disable-tail-calls", "true") => self.forbids_tail_calls = true,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn add(&mut self, group: &Traits<'a>) {
        self.processor = group.processor.or(self.processor);
        self.features = if group.features.is_empty() { self.features } else { group.features };
        self.frame_pointer = self.frame_pointer.max(group.frame_pointer);
        self.protection = self.protection.max(group.protection);
        self.interrupt = self.interrupt.or(group.interrupt);
        self.unsupported = self.unsupported.or(group.unsupported);
        self.returns_twice |= group.returns_twice;
        self.is_naked |= group.is_naked;
        self.prefers_size |= group.prefers_size;
        self.forbids_tail_calls |= group.forbids_tail_calls;
        self.never_unwinds |= group.never_unwinds;
        self.wants_unwind_table |= group.wants_unwind_table;
    }

    pub(crate) fn needs_unwind_table(&self) -> bool {
        self.wants_unwind_table || !self.never_unwinds
    }
}
