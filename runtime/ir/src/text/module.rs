//! The text of a whole module.
//!
//! ```text
//! module { pointer: i32 }
//! global @table { definition: Variable, alignment: 4 }
//! data @table [Integer(4, 7), Zeros(12)]
//!
//! # @main
//! b0():
//!   ret []
//! ```
//!
//! A global that has no line of its own is defined elsewhere, unless a function has its name.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::{Reader, Text, Writer};
use crate::*;

/// A module that is read from its text. A function is read when it is asked for.
pub struct Listing<'a> {
    source: &'a str,
    registers: Vec<String>,
    globals: FxHashMap<String, GlobalId>,
    program: Program,
    /// Where each function goes on after its name.
    functions: SecondaryMap<GlobalId, Option<usize>>,
}

/// All of a module but its functions.
pub fn write_module(source: &dyn Source) -> Result<String> {
    let module = source.module();
    let mut writer = Writer::new(module, &[], &[]);
    writer.text("module ").put(module).text("\n");
    for (id, global) in &module.globals {
        writer.text("global ").put(&id).text(" ").put(global).text("\n");
        if !matches!(global.definition, Definition::Elsewhere | Definition::Function) {
            match source.body(id)? {
                Body::Variable(data) => writer.text("data ").put(&id).text(" ").put(&data),
                Body::Address(target) => writer.text("address ").put(&id).text(" ").put(&target),
                Body::Function(_) => &mut writer,
            }
            .text("\n");
        }
    }
    Ok(writer.out + "\n")
}

impl Program {
    /// The text that a [`Listing`] reads.
    pub fn to_text(&self) -> Result<String> {
        let mut text = write_module(self)?;
        for (id, body) in self.bodies.iter() {
            if let Some(Body::Function(function)) = body {
                let mut writer = Writer::new(&self.module, &[], &function.objects.names);
                let _ =
                    writeln!(text, "{}", writer.text("# ").put(&id).text("\n").put(function).out);
            }
        }
        Ok(text)
    }
}

impl<'a> Listing<'a> {
    /// `module` holds unless the text has one of its own. `registers` are those of lowered code.
    pub fn read(source: &'a str, module: Module, registers: Vec<String>) -> Result<Listing<'a>> {
        let (mut program, mut functions) = (Program::new(module), SecondaryMap::new());
        let globals = declare_all(source, &mut program)?;
        let mut reader =
            Reader { source, at: 0, globals: &globals, registers: &registers, names: Vec::new() };
        while !reader.rest().is_empty() {
            let origin = reader.at;
            if let Some(own) = reader.after::<Module>("module")? {
                program.module = Module { globals: program.module.globals, ..own };
            } else if let Some(id) = reader.after::<GlobalId>("global")? {
                let name = std::mem::take(&mut program.module.globals[id].name);
                program.module.globals[id] = Global { name, origin, ..reader.get()? };
            } else if let Some(id) = reader.after("data")? {
                program.define(id, Body::Variable(reader.get()?));
            } else if let Some(id) = reader.after::<GlobalId>("address")? {
                program.bodies[id] = Some(Body::Address(reader.get()?));
            } else if let Some(id) = reader.after::<GlobalId>("#")? {
                let global = &mut program.module.globals[id];
                (global.definition, global.is_function, global.origin) =
                    (Definition::Function, true, origin);
                functions[id] = Some(reader.at);
                reader.line();
                while reader.eat("\n") && !reader.is_at_line_end() {
                    reader.line();
                }
            }
            reader.end_line()?;
        }
        Ok(Listing { source, registers, globals, program, functions })
    }
}

/// Declares each global that the text names: first those with a line of their own, in their order.
fn declare_all(source: &str, program: &mut Program) -> Result<FxHashMap<String, GlobalId>> {
    let none = FxHashMap::default();
    let mut reader = Reader { source, at: 0, globals: &none, registers: &[], names: Vec::new() };
    let (mut listed, mut others) = (Vec::new(), Vec::new());
    while let Some(next) = reader.rest().chars().next() {
        let starts_line = reader.at == 0 || source[..reader.at].ends_with('\n');
        if starts_line && reader.eat("global") {
            listed.push(reader.expect("@")?.name()?);
        } else if reader.eat("@") {
            others.push(reader.name()?);
        } else if next == '"' {
            reader.get::<Vec<u8>>()?;
        } else {
            reader.at += next.len_utf8();
        }
    }
    let mut globals = FxHashMap::default();
    for name in listed.into_iter().chain(others) {
        globals.entry(name).or_insert_with_key(|name| program.declare(name));
    }
    Ok(globals)
}

impl Source for Listing<'_> {
    fn module(&self) -> &Module {
        &self.program.module
    }

    fn body(&self, id: GlobalId) -> Result<Body> {
        let Some(mut reader) = self.text(id) else { return self.program.body(id) };
        reader.line();
        Ok(Body::Function(reader.expect("\n")?.get()?))
    }

    fn text(&self, id: GlobalId) -> Option<Reader<'_>> {
        let (source, at) = (self.source, self.functions[id]?);
        Some(Reader {
            source,
            at,
            globals: &self.globals,
            registers: &self.registers,
            names: Vec::new(),
        })
    }

    fn weight(&self, _: GlobalId) -> usize {
        0
    }
}

text_of_struct!(Module = Module::new(Ty::Void, false);
    { pointer, big_endian, settings, labels, constructors, assembly, files }
    skip { globals, origins, debug });
text_of_struct!(Settings {
    linking,
    abi,
    code_model,
    guard_is_thread_local,
    guard_symbol,
    guard_offset,
    guard_register,
    marks_branch_targets,
    signs_return_addresses,
    suits_control_stack
});
text_of_struct!(Global = Global { alignment: 1, ..Global::default() }; {
    definition, is_function, linkage, visibility, is_local, is_constant, is_retained, is_excluded,
    is_on_demand, thread_model, address_space, alignment, section, zeroed_section, data_section,
    constant_section, relocated_section, group, keeps_duplicates, follows, personality,
    attributes
} skip { name, origin });
text_of_struct!(Attributes {
    processor,
    features,
    frame_pointer,
    interrupt,
    is_naked,
    returns_twice,
    never_unwinds,
    wants_unwind_table,
    goal,
    forbids_tail_calls,
    forbids_jump_tables,
    forbids_outlining,
    forbids_vectors,
    protection,
    least_buffer,
    probe_interval,
    realigns_stack,
    forbids_red_zone,
    stack_alignment,
    largest_frame,
    signing,
    marks_branch_targets,
    patch_prefix,
    patch_entry,
    entry_hook,
    exit_hook,
    call_error,
    call_warning
});
text_of_struct!(Expression { terms, offset });
text_of_enum!(Datum { Zeros(count), Bytes(bytes), Integer(size, value), Address(size, value) });
text_of_enum!(Term { Global(id), Label(id) });
text_of_enum!(Definition { Elsewhere, Function, Variable, Alias, Indirect });
text_of_enum!(Linkage { External, Private, Internal, Weak, ExternalWeak, Common });
text_of_enum!(Visibility { Default, Hidden, Protected });
text_of_enum!(ThreadModel { Dynamic, Initial, Local });
text_of_enum!(Linking { Static, Executable, Library, Scattered });
text_of_enum!(Goal { Speed, Size, LeastSize });
text_of_enum!(FramePointer { IfNeeded, UnlessLeaf, Always });
text_of_enum!(Protection { None, Buffers, Strong, Always });
text_of_enum!(Signing { Never, UnlessLeaf, Always });

/// The function, whether it is a destructor, its priority and its owner.
impl Text for Constructor {
    fn write(&self, writer: &mut Writer) {
        writer.put(&((self.function, self.is_destructor), (self.priority, self.owner)));
    }

    fn read(reader: &mut Reader) -> Result<Constructor> {
        let ((function, is_destructor), (priority, owner)) = reader.get()?;
        Ok(Constructor { function, is_destructor, priority, owner })
    }
}
