//! The assembler for GNU syntax.
//!
//! It reads each statement once, and hands what that means to the object builder. The compiler's
//! statements go to the same builder, so both routes to an object file agree.

mod classic;
mod compiled;
mod data;
mod directives;
mod expression;
mod index;
mod instructions;
mod macros;
mod matcher;
mod processor;
mod sections;
mod source;
mod symbols;
mod syntax;
mod unwind;

use std::collections::VecDeque;
use std::io;

use rustc_hash::FxHashMap;
use tdc_tables::{Piece, Tables};

use crate::code::{Arg, Code};
use crate::elf::build::{Builder, Definition, Frame, Symbol, SymbolId, Value};
use crate::fault::{Fault, Result};
use classic::Classic;
use expression::Text;
use source::Statements;
use syntax::Syntax;

/// After this many errors, the source is probably not assembly for this target at all.
const MAX_ERRORS: usize = 1000;

const SPLIT: &str = "part of it starts a comment or another statement";

/// Gives the bytes of a file that `.include` or `.incbin` names.
type Files<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

/// A relocatable ELF file, and what `.warning` and `.print` have said.
pub struct Assembled {
    pub object: Vec<u8>,
    pub warnings: Vec<Fault>,
}

/// `features` are those with which `source` starts.
pub fn assemble(
    tables: &'static Tables,
    features: u64,
    source: &str,
    files: Files,
) -> Result<Assembled, Vec<Fault>> {
    let mut assembler = Assembler::with_features(tables, features);
    assembler.files = files;
    for (offset, statement) in Statements::new(tables, source) {
        assembler.out.line = offset;
        assembler.read(&statement);
    }
    assembler.doubt_bare_register(source);
    assembler.finish()
}

/// The same for a source in the makers' classic notation.
pub fn assemble_classic(
    tables: &'static Tables,
    features: u64,
    source: &str,
    files: Files,
) -> Result<Assembled, Vec<Fault>> {
    let (mut assembler, mut offset) = (Assembler::with_features(tables, features), 0);
    (assembler.files, assembler.classic) = (files, Some(Classic::new(tables)));
    for line in source.split_inclusive(['\n', '\r']) {
        assembler.out.line = offset + line.len() - line.trim_start_matches([' ', '\t']).len();
        let statement = assembler.classic.as_mut().map(|own| own.translate(line.trim_end()));
        assembler.read(statement.unwrap_or_default().trim());
        offset += line.len();
    }
    assembler.finish()
}

pub fn no_files(_: &str) -> io::Result<Vec<u8>> {
    Err(io::Error::other("files cannot be included here"))
}

pub struct Assembler<'a> {
    tables: &'static Tables,
    out: Builder,
    files: Files<'a>,
    /// Built when the first instruction needs it.
    syntax: Option<std::rc::Rc<Syntax>>,
    /// Lines that name no symbol read alike each time, so long as the features are these.
    seen: FxHashMap<String, (u64, Vec<Code>)>,
    has_read_symbol: bool,
    /// How far past the current place `.` is.
    dot_offset: i64,
    /// How often each numeric label has been defined.
    numeric_labels: FxHashMap<u64, u32>,
    needs_announcing: bool,
    /// The conditions that the next instructions must have.
    announced: VecDeque<Arg>,
    /// The readings of each instruction of the open packet.
    packet: Option<Vec<Vec<Code>>>,
    literals: Vec<Literal>,
    starts_function: bool,
    /// A directive that is the first line of the next instruction.
    leading: Option<String>,
    previous_section: Option<usize>,
    pushed_sections: Vec<(Option<usize>, Option<usize>)>,
    /// The open frame, and its offsets from the stack pointer: those remembered, then the current
    /// one.
    frame: Option<(Frame, Vec<i32>)>,
    /// The open entry of the unwind index.
    entry: Option<index::Entry>,
    /// The register that each name from `.req` stands for.
    register_names: FxHashMap<String, String>,
    /// Symbols that are named like a register and stand where one could, each with the error for
    /// the case that the source never defines or declares it.
    suspects: Vec<(SymbolId, Fault)>,
    saved_features: Vec<u64>,
    expander: macros::Expander,
    /// With this, the lines of files are translated before they are read.
    classic: Option<Classic>,
    warnings: Vec<Fault>,
    has_ended: bool,
}

/// A value that waits for the next pool of its section.
struct Literal {
    section: Option<usize>,
    label: SymbolId,
    value: Value,
    size: usize,
}

impl Assembler<'_> {
    pub fn with_features(tables: &'static Tables, features: u64) -> Self {
        Assembler {
            tables,
            out: Builder::new(tables, features),
            files: &no_files,
            syntax: None,
            seen: FxHashMap::default(),
            has_read_symbol: false,
            dot_offset: 0,
            numeric_labels: FxHashMap::default(),
            needs_announcing: tables.needs_announcing(features),
            announced: VecDeque::new(),
            packet: None,
            literals: Vec::new(),
            starts_function: false,
            leading: None,
            previous_section: None,
            pushed_sections: Vec::new(),
            frame: None,
            entry: None,
            register_names: FxHashMap::default(),
            suspects: Vec::new(),
            saved_features: Vec::new(),
            expander: macros::Expander::default(),
            classic: None,
            warnings: Vec::new(),
            has_ended: false,
        }
    }

    /// Reads one statement. After a mistake, the next can still be read.
    fn read(&mut self, statement: &str) {
        if let Err(why) = self.statement(statement) {
            self.out.complain(why);
        }
        if self.out.faults.len() >= MAX_ERRORS && !self.has_ended {
            self.out.complain(format!("the rest is not read, after {MAX_ERRORS} errors"));
            self.has_ended = true;
        }
    }

    fn statement(&mut self, statement: &str) -> Result<(), String> {
        let mut text = Text::new(statement);
        if self.has_ended || self.is_set_aside(text)? {
            return Ok(());
        }
        loop {
            let start = text;
            let Some(name) = text.name_or_digits() else {
                return if text.is_at_end() { Ok(()) } else { self.instruction(text.rest()) };
            };
            let (after, next) = (text, text.peek());
            // In an algebraic syntax, a register can look like a label or an assignment.
            if matches!(next, Some(b':' | b'=')) && self.continues_register(start, after) {
                return self.instruction(start.rest());
            } else if text.eat(":") {
                self.label(name)?;
            } else if text.eat("=") {
                text.eat("=");
                return self.assign(name, &mut text).and_then(|()| text.finish());
            } else if self.expander.has_macro(name) {
                return self.call_macro(name, text.rest());
            } else if name.starts_with('.') {
                return self.dotted(&name.to_ascii_lowercase(), start.rest(), text);
            } else if text.eat_word(".req") {
                return self.name_register(name, text);
            } else {
                return self.undotted(name, start.rest(), text);
            }
        }
    }

    /// An instruction, or else a directive, if the target's need no dot.
    fn undotted(&mut self, name: &str, whole: &str, mut text: Text) -> Result<(), String> {
        let result = self.instruction(whole);
        let needs_dot = self.tables.assembly.directives_need_dot && self.classic.is_none();
        if result.is_err() && !needs_dot {
            let name = format!(".{}", name.to_ascii_lowercase());
            if self.directive(&name, &format!(".{whole}"), &mut text)? {
                return text.finish();
            }
        }
        result
    }

    /// In GNU's notation, the name of a register without its prefix is a symbol. A source that has
    /// no prefix anywhere is unlikely to mean that.
    fn doubt_bare_register(&mut self, source: &str) {
        let prefix = classic::register_prefix(self.tables);
        if source.contains(prefix) {
            return;
        }
        let syntax = self.syntax();
        let doubted = self.out.symbols.values().find(|own| {
            matches!(own.definition, Definition::None)
                && own.binding.is_none()
                && syntax.is_register(&format!("{prefix}{}", own.name))
        });
        let Some(Symbol { name, line, .. }) = doubted else { return };
        let why = format!(
            "`{name}` is read as a symbol; for the register, write `{prefix}{name}` or use `--classic`"
        );
        let has_failed = !self.out.faults.is_empty();
        let list = if has_failed { &mut self.out.faults } else { &mut self.warnings };
        list.push(Fault::new(*line, why));
    }

    /// Why one of the description's directives would not be obeyed.
    pub fn check_directive(&mut self, text: &str) -> Result<(), String> {
        if Statements::new(self.tables, text).map(|statement| statement.1).ne([text.trim()]) {
            return Err(SPLIT.to_owned());
        } else if !text.trim().starts_with('.') {
            return Err("a directive starts with a dot".to_owned());
        }
        self.saved_features.push(0);
        self.statement(text)
    }

    /// Why the text of an instruction would not be read as one.
    pub fn check_instruction(&mut self, text: &str) -> Result<(), String> {
        let statements = Statements::new(self.tables, text).map(|statement| statement.1);
        if statements.ne(text.lines().map(str::trim)) {
            return Err(SPLIT.to_owned());
        }
        self.matches(&self.without_size(text).0).map(drop)
    }

    fn continues_register(&mut self, start: Text, after: Text) -> bool {
        let end = self.syntax().registers_at(start).map(|(_, end)| end.at).max();
        let mut forms = self.tables.instructions.iter().map(|own| &own.form);
        let mut is_algebraic = || forms.any(|form| matches!(form.syntax, [Piece::Operand(_), ..]));
        end.is_some_and(|end| end > after.at || after.peek() == Some(b'=') && is_algebraic())
    }

    fn syntax(&mut self) -> std::rc::Rc<Syntax> {
        self.syntax.get_or_insert_with(|| Syntax::new(self.tables).into()).clone()
    }

    fn label(&mut self, name: &str) -> Result<(), String> {
        self.outside_packet()?;
        let id = match name.parse() {
            Ok(number) => {
                *self.numeric_labels.entry(number).or_default() += 1;
                self.numeric_label(number, false)
            }
            Err(_) => self.out.symbol(name),
        };
        if std::mem::take(&mut self.starts_function) {
            self.out.symbols[id].kind = object::elf::STT_FUNC;
        }
        self.out.label(id)
    }

    fn outside_packet(&self) -> Result<(), String> {
        self.packet
            .is_none()
            .then_some(())
            .ok_or_else(|| "only instructions can be in a packet".to_owned())
    }

    /// The most bytes that `text` adds to the section in which it starts. A statement that cannot be
    /// read here, though another assembler may know it, counts as `unknown` bytes.
    pub fn greatest_size(&mut self, text: &str, unknown: u64) -> u64 {
        self.out.switch(crate::elf::Section::usual(".text"));
        self.out.faults.clear();
        self.expander.renew_budget();
        let start = self.out.position();
        for (_, statement) in Statements::new(self.tables, text) {
            self.read(&statement);
        }
        self.out.greatest_size_since(start).saturating_add(unknown * self.out.faults.len() as u64)
    }

    /// The object, or all the mistakes.
    pub fn finish(mut self) -> Result<Assembled, Vec<Fault>> {
        let open = [
            (self.packet.is_some(), "a packet"),
            (self.leading.is_some(), "an instruction"),
            (!self.announced.is_empty(), "a block of conditional instructions"),
            (self.frame.is_some(), "`.cfi_startproc`"),
            (self.entry.is_some(), "`.fnstart`"),
        ];
        if let Some(what) =
            open.iter().find(|open| open.0).map(|open| open.1).or(self.expander.open_block())
        {
            self.out.complain(format!("the source ends inside {what}"));
        }
        while let Some(literal) = self.literals.first() {
            self.out.current = literal.section;
            if let Err(why) = self.place_literals() {
                self.out.complain(why);
            }
        }
        for (id, fault) in self.suspects {
            let symbol = &self.out.symbols[id];
            if matches!(symbol.definition, Definition::None) && symbol.binding.is_none() {
                self.out.faults.push(fault);
            }
        }
        Ok(Assembled { object: self.out.finish()?, warnings: self.warnings })
    }
}
