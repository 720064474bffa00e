//! How symbols are spelt in assembly. A name from the input never becomes anything but a name.

use std::fmt;
use std::fmt::Display;

use cranelift_entity::PrimaryMap;
use tdc_ir::graph::BlockId;
use tdc_ir::{Fault, Global, GlobalId, LabelId, Linkage, Module, Result, Symbol};
use tdc_mc::statement::Statement;
use tdc_tables::Tables;

use tdc_cpu::objects::Objects;

pub(crate) type Spellings = PrimaryMap<GlobalId, String>;

/// The symbols of one function.
pub(crate) struct Names<'a> {
    pub(crate) tables: &'static Tables,
    pub(crate) spellings: &'a Spellings,
    pub(crate) function: GlobalId,
    pub(crate) objects: &'a Objects,
}

pub(crate) fn spellings(module: &Module) -> Result<Spellings> {
    let spelling = |global: &Global| {
        let prefix = if global.linkage == Linkage::Private { ".L." } else { "" };
        spell(&format!("{prefix}{}", global.name)).map_err(|why| Fault::new(global.origin, why))
    };
    module.globals.values().map(spelling).collect()
}

/// The symbol of a block whose address is taken.
pub(crate) fn taken_label(label: LabelId) -> String {
    format!(".Laddress{}", label.as_u32())
}

/// `text`, in quotes unless it is an identifier.
pub(crate) fn spell(text: &str) -> Result<String, String> {
    let name = text.as_bytes();
    if text.is_empty() || text.contains('\0') {
        return Err(format!("the name \"{}\" is empty or has a zero byte", name.escape_ascii()));
    }
    let is_plain = text != "."
        && !name[0].is_ascii_digit()
        && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte));
    let escaped = || {
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r")
    };
    Ok(if is_plain { text.to_owned() } else { format!("\"{}\"", escaped()) })
}

impl Names<'_> {
    pub(crate) fn symbol(&self, symbol: Symbol) -> impl Display {
        fmt::from_fn(move |f| match symbol {
            Symbol::Global(id) => f.write_str(&self.spellings[id]),
            Symbol::Named(index) => {
                // An assembler refuses an empty pair of quotes, which stands for what cannot be spelt.
                f.write_str(spell(&self.objects.names[index as usize]).as_deref().unwrap_or("\"\""))
            }
            Symbol::Label(label) => f.write_str(&taken_label(label)),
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

    pub(crate) fn label(&self, block: BlockId) -> impl Display {
        fmt::from_fn(move |f| write!(f, ".LB{}_{}", self.function.as_u32(), block.as_u32()))
    }

    pub(crate) fn label_statement(&self, block: BlockId) -> Statement {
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
pub(crate) fn mark(id: GlobalId, place: impl Display) -> String {
    format!(".LF{}_{place}", id.as_u32())
}
