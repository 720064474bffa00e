//! The printer of GNU assembly.

mod data;
mod function;
mod names;

use std::fmt::Write;

use rustc_hash::FxHashSet;
use tdc_tables::Tables;

use crate::cpu::Cpu;
use crate::error::{Fault, Result};
use crate::ir::{Global, Linkage, Module};
use crate::objects::GlobalId;
pub(crate) use names::{Names, Spellings};

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = write!($out, $($format)*);
    }};
}
use put;

/// Prints the globals of one module, each on its own.
pub(crate) struct Printer<'m, 'a> {
    pub(crate) module: &'m Module<'a>,
    pub(crate) tables: &'static Tables,
    pub(crate) spellings: Spellings,
    writable_sections: FxHashSet<&'m [u8]>,
}

/// A kind of section: its usual name, its flags and its type.
#[derive(Clone, Copy, PartialEq)]
struct Section(&'static str, &'static str, &'static str);

const TEXT: Section = Section(".text", "ax", "progbits");
const READ_ONLY: Section = Section(".rodata", "a", "progbits");
/// Constant once the dynamic linker has filled in its addresses.
const RELOCATED: Section = Section(".data.rel.ro", "aw", "progbits");
const DATA: Section = Section(".data", "aw", "progbits");
const ZEROED: Section = Section(".bss", "aw", "nobits");
const THREAD_DATA: Section = Section(".tdata", "awT", "progbits");
const THREAD_ZEROED: Section = Section(".tbss", "awT", "nobits");

impl<'m, 'a> Printer<'m, 'a> {
    pub(crate) fn new(module: &'m Module<'a>, tables: &'static Tables) -> Result<Printer<'m, 'a>> {
        let variables = module.globals.values().filter(|global| !global.is_constant);
        let writable_sections = variables.filter_map(|global| global.section.as_deref()).collect();
        Ok(Printer { module, tables, spellings: module.spellings()?, writable_sections })
    }

    /// The whole file, from the text of each global and the processor of each function.
    pub(crate) fn join<'t>(
        &self,
        texts: impl Iterator<Item = (Option<&'t Cpu>, &'t str)> + Clone,
        usual: &'t Cpu,
    ) -> Result<String> {
        let mut out =
            String::with_capacity(texts.clone().map(|(_, text)| text.len()).sum::<usize>() + 256);
        let mut current = texts.clone().find_map(|(cpu, _)| cpu).unwrap_or(usual);
        current.directives().for_each(|line| put!(out, "\t{line}\n"));
        for line in &self.module.assembly {
            let line = str::from_utf8(line)
                .map_err(|_| Fault::new(0, "the module's assembly is not UTF-8"))?;
            put!(out, "{line}\n");
        }
        for (cpu, text) in texts {
            if let Some(cpu) = cpu.filter(|cpu| cpu.directives().ne(current.directives())) {
                cpu.directives().for_each(|line| put!(out, "\t{line}\n"));
                current = cpu;
            }
            out.push_str(text);
        }
        // Says that the stack need not be executable.
        put!(
            out,
            "\t.section\t.note.GNU-stack,\"\",{}progbits\n",
            self.tables.assembly.type_prefix
        );
        Ok(out)
    }

    /// Switches to a section that belongs to `id`: the one that it names if `is_own`, and in its group.
    fn section(
        &self,
        out: &mut String,
        id: GlobalId,
        Section(usual, flags, kind): Section,
        is_own: bool,
    ) -> Result<()> {
        let (global, prefix) = (&self.module.globals[id], self.tables.assembly.type_prefix);
        let spell = |name: &[u8]| names::spell(name).map_err(|why| Fault::new(global.offset, why));
        let group = global.comdat.map(Global::symbol_name);
        let name = match (global.section.as_ref().filter(|_| is_own), &group) {
            (Some(name), _) => spell(name)?,
            (_, Some(group)) => spell(&[usual.as_bytes(), b".", group].concat())?,
            _ if [TEXT.0, DATA.0].contains(&usual) => {
                put!(out, "\t{usual}\n");
                return Ok(());
            }
            _ => usual.to_owned(),
        };
        match group {
            Some(group) => put!(
                out,
                "\t.section\t{name},\"{flags}G\",{prefix}{kind},{},comdat\n",
                spell(&group)?
            ),
            None => put!(out, "\t.section\t{name},\"{flags}\",{prefix}{kind}\n"),
        }
        Ok(())
    }

    /// The directives that give a symbol its binding and visibility.
    fn binding(&self, out: &mut String, id: GlobalId, is_defined: bool) {
        let (global, name) = (&self.module.globals[id], &self.spellings[id]);
        match global.linkage {
            Linkage::External if is_defined => put!(out, "\t.globl\t{name}\n"),
            Linkage::Weak | Linkage::ExternalWeak => put!(out, "\t.weak\t{name}\n"),
            _ => {}
        }
        global.visibility.iter().for_each(|visibility| put!(out, "\t.{visibility}\t{name}\n"));
        if is_defined && global.linkage != Linkage::Private {
            let kind = if global.is_function { "function" } else { "object" };
            put!(out, "\t.type\t{name},{}{kind}\n", self.tables.assembly.type_prefix);
        }
    }

    pub(crate) fn declaration(&self, id: GlobalId) -> String {
        let mut out = String::new();
        self.binding(&mut out, id, false);
        out
    }

    /// Where constants that hold addresses go.
    fn address_section(&self) -> Section {
        if self.module.is_position_independent { RELOCATED } else { READ_ONLY }
    }

    fn address_directive(&self) -> String {
        format!(".{}byte", self.tables.pointer.bytes())
    }
}

fn align(out: &mut String, bytes: u32) {
    if bytes > 1 {
        put!(out, "\t.p2align\t{}\n", bytes.ilog2());
    }
}
