//! Reads what each form does, and draws from that what it need not state.
//!
//! This checks names and shapes. Widths depend on the alternatives that an instruction is given, so
//! they are checked by running it, in the audit.

mod cells;
mod effects;
mod lanes;
mod reader;
mod selection;
mod simulation;
mod specification;

use indexmap::IndexSet;
use tdc_tables::*;
use tdlang::{Dag, Def};

use super::tree::Tree;
use super::*;
use reader::Reader;

/// The parts of all semantics, each kept once.
#[derive(Default)]
pub(super) struct Meanings {
    parts: IndexSet<Meaning, rustc_hash::FxBuildHasher>,
    names: IndexSet<&'static str, rustc_hash::FxBuildHasher>,
}

impl<'a> Description<'a> {
    /// Runs once all forms have their operands.
    pub(super) fn read_semantics(&mut self) {
        let registers = self.sound("Register", |d, def| {
            let read = |field| d.optional_meaning(def, field, &mut Reader::new(d, def, &[]));
            Ok((d.index(def), read("ReadsAs")?, read("WritesTo")?))
        });
        for (index, reads_as, writes_to) in registers {
            let register = &mut self.registers[usize::from(index)];
            (register.reads_as, register.writes_to) = (reads_as, writes_to);
        }
        let forms = self.sound("Form", |d, def| {
            Ok((def, d.form_semantics(def).map_err(|mistake| Mistake::Semantics.claim(mistake))?))
        });
        for (def, Read { semantics, value, is_partial }) in forms {
            let form = self.form_mut(def);
            (form.semantics, form.is_partial) = (semantics, is_partial);
            if def.is_a("Alternative") {
                let index = usize::from(self.index(def));
                self.alternatives[index].value = value;
            }
        }
        self.derive_effects();
    }

    fn form_semantics(&self, def: Def<'a>) -> Checked<Read> {
        let form = self.sound_form(def)?;
        let mut reader = Reader::new(self, def, form.operands);
        let statements = Tree::list(def, "Semantics")?;
        let mut read = Read::default();
        if !statements.is_empty() {
            read.semantics = Some(reader.statements(&statements)?);
        }
        if def.is_a("Alternative") {
            read.value = self.optional_meaning(def, "StandsFor", &mut reader)?;
            if read.value.is_none() {
                read.value = self.implied_by_pattern(def, form, |reader, tree| reader.value(tree));
                read.is_partial = read.value.is_some();
            }
        } else if statements.is_empty() {
            read.semantics =
                self.implied_by_pattern(def, form, |reader, tree| reader.pattern(tree));
            read.is_partial = true;
        } else if statements.iter().any(|own| own.is_operator("opaque"))
            && !def.get::<bool>("hasSideEffects")?
        {
            return Err(def.error("only an instruction that sets `hasSideEffects` may be `opaque`"));
        }
        Ok(read)
    }

    fn optional_meaning(
        &self,
        def: Def<'a>,
        field: &str,
        reader: &mut Reader<'_, 'a>,
    ) -> Checked<Option<MeaningId>> {
        match def.get::<Option<Dag>>(field)? {
            Some(_) => reader.value(&Tree::field(def, field)?).map(Some),
            None => Ok(None),
        }
    }

    /// The meaning of the first pattern that speaks of whole registers. One for a narrower type may
    /// rely on what the compiler keeps in the other bits.
    fn implied_by_pattern(
        &self,
        def: Def<'a>,
        form: Form,
        read: impl Fn(&mut Reader<'_, 'a>, &Tree<'a>) -> Checked<MeaningId>,
    ) -> Option<MeaningId> {
        for tree in Tree::list(def, "Pattern").ok()? {
            let mut reader = Reader::new(self, def, form.operands);
            if let Ok(meaning) = read(&mut reader, &tree)
                && !reader.narrows_register
            {
                return Some(meaning);
            }
        }
        None
    }

    fn meaning(&self, id: MeaningId) -> Meaning {
        self.meanings.borrow().parts[id.index()]
    }

    fn thread_pointer(&self) -> Option<Reg> {
        let holder = self.records.defs_of("ThreadPointer").last()?.get::<Def>("Holder").ok()?;
        Some(Reg(self.index(holder)))
    }

    pub(super) fn semantics(&self, cells: &'static [Cell], flags: &'static [Flag]) -> Semantics {
        let groups = self.sound("DebugGroup", Description::debug_group);
        let host = self.sound("Host", Description::host).pop();
        let invariants = self.sound("Invariant", |d, def| {
            Reader::new(d, def, &[]).value(&Tree::field(def, "Holds")?)
        });
        let intrinsics = self.records.defs_of("Intrinsic").filter_map(|own| own.get("Name").ok());
        let known = Vec::from_iter(intrinsics);
        let specifications = self.sound("Specification", |d, def| d.specification(def, &known));
        let meanings = self.meanings.borrow();
        Semantics {
            invariants: keep(invariants),
            specifications: keep(specifications),
            thread_pointer: self.thread_pointer(),
            meanings: keep(meanings.parts.iter().copied().collect()),
            names: keep(meanings.names.iter().copied().collect()),
            cells,
            flags,
            host,
            console: self.sound("Console", |_, def| Ok(def.get::<i64>("Address")? as u64)).pop(),
            architecture: groups.first().map_or("", |group| group.0),
            debug_groups: keep(groups.iter().map(|group| group.1).collect()),
        }
    }
}

#[derive(Default)]
struct Read {
    semantics: Option<MeaningId>,
    value: Option<MeaningId>,
    is_partial: bool,
}
