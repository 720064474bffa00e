//! How symbols are spelt in assembly. A name from the input never becomes anything but a name.

use std::fmt::{self, Display};

use cranelift_entity::PrimaryMap;
use tdc_tables::Tables;

use super::Statement;
use crate::error::{Fault, Result};
use crate::graph::BlockId;
use crate::ir::{Global, Linkage, Module};
use crate::objects::{GlobalId, Objects, Symbol};

pub(crate) type Spellings = PrimaryMap<GlobalId, String>;

/// The symbols of one function.
pub(crate) struct Names<'a> {
    pub(crate) tables: &'static Tables,
    pub(crate) spellings: &'a Spellings,
    pub(crate) function: GlobalId,
    pub(crate) objects: &'a Objects,
}

impl Module<'_> {
    pub(crate) fn spellings(&self) -> Result<Spellings> {
        let spelling = |global: &Global| {
            let prefix = if global.linkage == Linkage::Private { ".L." } else { "" };
            let is_numbered = global.name.bytes().all(|byte| byte.is_ascii_digit());
            let stem = if is_numbered { "__unnamed_" } else { "" };
            spell(&[prefix.as_bytes(), stem.as_bytes(), &Global::symbol_name(global.name)].concat())
                .map_err(|why| Fault::new(global.offset, why))
        };
        self.globals.values().map(spelling).collect()
    }
}

/// `name`, in quotes unless it is an identifier.
pub(super) fn spell(name: &[u8]) -> Result<String, String> {
    let text = str::from_utf8(name).ok().filter(|text| !text.is_empty() && !text.contains('\0'));
    let text = text.ok_or_else(|| {
        format!("the name \"{}\" is empty, has a zero byte or is not UTF-8", name.escape_ascii())
    })?;
    let is_plain = text != "."
        && !name[0].is_ascii_digit()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte));
    let escaped = || {
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r")
    };
    Ok(if is_plain { text.to_owned() } else { format!("\"{}\"", escaped()) })
}

impl Names<'_> {
    pub(super) fn symbol(&self, symbol: Symbol) -> impl Display {
        fmt::from_fn(move |f| match symbol {
            Symbol::Global(id) => f.write_str(&self.spellings[id]),
            Symbol::Named(index) => f.write_str(&self.objects.names[index as usize]),
            Symbol::OffsetTable => f.write_str("_GLOBAL_OFFSET_TABLE_"),
            Symbol::Table(index) => write!(f, ".LJ{}_{index}", self.function.as_u32()),
            Symbol::Constant(index) => write!(f, ".LC{}_{index}", self.function.as_u32()),
        })
    }

    /// As an instruction's operand.
    pub(crate) fn address(&self, symbol: Symbol, offset: i32) -> impl Display {
        fmt::from_fn(move |f| {
            match symbol {
                // An assembler may take it for the register.
                Symbol::Global(id) if is_register(self.tables, &self.spellings[id]) => {
                    write!(f, "\"{}\"", self.spellings[id])?
                }
                _ => self.symbol(symbol).fmt(f)?,
            }
            let suffixes = self.tables.assembly.operand_suffixes;
            let has_suffix = |name: &str| suffixes.iter().any(|suffix| name.ends_with(suffix));
            let is_ambiguous =
                matches!(symbol, Symbol::Global(id) if has_suffix(&self.spellings[id]));
            if offset == 0 && !is_ambiguous { Ok(()) } else { write!(f, "{offset:+}") }
        })
    }

    pub(super) fn label(&self, block: BlockId) -> impl Display {
        fmt::from_fn(move |f| write!(f, ".LB{}_{}", self.function.as_u32(), block.as_u32()))
    }

    pub(super) fn label_statement(&self, block: BlockId) -> Statement {
        Statement::Label(self.label(block).to_string())
    }
}

fn is_register(tables: &Tables, name: &str) -> bool {
    let mut all = tables.registers.registers.iter();
    all.any(|own| {
        own.other_names.iter().chain([&own.name]).any(|own| own.eq_ignore_ascii_case(name))
    })
}

/// A label for a place of the function `id`.
pub(super) fn mark(id: GlobalId, place: impl Display) -> String {
    format!(".LF{}_{place}", id.as_u32())
}
