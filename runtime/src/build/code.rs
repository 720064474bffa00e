//! One function as bytes and relocations, for a caller that places code itself.

use object::elf;
use tdc_ir::{Body, Definition, GlobalId, Linkage, Program, Source};
use tdc_mc::elf::{File, Home};

use super::{Global, Module, mistake};
use crate::{Error, FileType, Options};

/// A function's instructions, followed by any constants and tables of its own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Code {
    pub bytes: Vec<u8>,
    /// What the address of the first byte must be a multiple of.
    pub alignment: u64,
    /// What to add to that address to call the function. An instruction set may mark its lowest bit.
    pub entry: u64,
    pub relocations: Vec<Relocation>,
}

/// A place in the bytes that depends on an address.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    pub offset: u64,
    /// Its number in the target's ELF ABI.
    pub kind: u32,
    pub referent: Referent,
    /// `None` if the ABI keeps it in the place.
    pub addend: Option<i64>,
}

/// The address that a relocation is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Referent {
    /// Another of the module's globals, or a helper such as `memcpy`.
    Symbol(String),
    /// This offset in the code's own bytes.
    Own(u64),
}

/// A module in which all but one function is defined elsewhere.
struct Alone<'a> {
    module: tdc_ir::Module,
    program: &'a Program,
}

impl Source for Alone<'_> {
    fn module(&self) -> &tdc_ir::Module {
        &self.module
    }

    fn body(&self, id: GlobalId) -> tdc_ir::Result<Body> {
        self.program.body(id)
    }

    fn weight(&self, _: GlobalId) -> usize {
        0
    }
}

impl Module {
    /// Compiles just `function`, which must have been defined.
    pub fn compile_function(&self, function: Global, options: &Options) -> Result<Code, Error> {
        let id = self.id(function).map_err(Error::new)?;
        let name = &self.program.module.globals[id].name;
        if self.program.module.globals[id].definition != Definition::Function {
            return Err(mistake(name, "it is not defined as a function"));
        }
        let mut alone = Alone { module: self.program.module.clone(), program: &self.program };
        for (other, global) in alone.module.globals.iter_mut() {
            global.linkage = Linkage::External;
            if other != id {
                global.definition = Definition::Elsewhere;
            }
        }
        let mut options = options.clone();
        (options.file_type, options.stop_after) = (FileType::Object, None);
        let object = self.compile_source(&alone, &options)?.object;
        Ok(gather(&File::read(&object).map_err(Error::new)?, name))
    }
}

/// Joins the sections that would be loaded, of which the code is the first.
fn gather(file: &File, name: &str) -> Code {
    let mut code = Code { bytes: Vec::new(), alignment: 1, entry: 0, relocations: Vec::new() };
    let is_loaded = |index: &usize| file.sections[*index].has(elf::SHF_ALLOC);
    let mut loaded: Vec<usize> = (0..file.sections.len()).filter(is_loaded).collect();
    loaded.sort_by_key(|&index| !file.sections[index].has(elf::SHF_EXECINSTR));
    let mut starts = vec![0; file.sections.len()];
    for &index in &loaded {
        let section = &file.sections[index];
        starts[index] = (code.bytes.len() as u64).next_multiple_of(section.alignment.max(1));
        code.bytes.resize(starts[index] as usize, 0);
        code.bytes.extend(&section.bytes);
        code.alignment = code.alignment.max(section.alignment);
    }
    let referent = |index: usize| match file.symbols[index].home {
        Home::Section(section) => Referent::Own(starts[section] + file.symbols[index].value),
        _ => Referent::Symbol(file.symbols[index].name.clone()),
    };
    if let Some(Referent::Own(entry)) =
        file.symbols.iter().position(|symbol| symbol.name == name).map(referent)
    {
        code.entry = entry;
    }
    for &index in &loaded {
        for entry in &file.sections[index].relocations {
            // One without a symbol is only advice to a linker.
            code.relocations.extend(entry.symbol.map(|symbol| Relocation {
                offset: starts[index] + entry.offset,
                kind: entry.number,
                referent: referent(symbol),
                addend: entry.addend,
            }));
        }
    }
    code
}
