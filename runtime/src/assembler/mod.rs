//! The assembler for GNU syntax.
//!
//! It reads each statement once, and hands what that means to the object builder. The compiler's
//! statements go to the same builder, so both routes to an object file agree.

mod compiled;
mod data;
mod directives;
mod expression;
mod instructions;
mod macros;
mod matcher;
mod sections;
mod source;
mod syntax;
mod unwind;

use std::collections::VecDeque;
use std::io;

use rustc_hash::FxHashMap;
use tdc_tables::Tables;

use crate::code::{Arg, Code, needs_announcing};
use crate::elf::build::{Builder, Frame, SymbolId, Value};
use crate::error::{Fault, Result};
use crate::target::{choose_features, choose_triple};
use crate::{Error, Options, Target};
use expression::Text;
use source::Statements;
use syntax::Syntax;

/// Gives the bytes of a file that `.include` or `.incbin` names.
type Files<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

/// Assembles `source` into a relocatable ELF file, for the target that `options` name.
pub fn assemble(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
) -> Result<Vec<u8>, Error> {
    assemble_with_files(targets, source, options, &no_files)
}

/// The same, where `files` gives the bytes of each file that `.include` or `.incbin` names.
pub fn assemble_with_files(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
    files: &dyn Fn(&str) -> io::Result<Vec<u8>>,
) -> Result<Vec<u8>, Error> {
    let (tables, triple) = (Target::choose(targets, options)?.tables, choose_triple(options, None));
    let mut assembler = Assembler::new(tables, options, &triple.unwrap_or_default())?;
    assembler.files = files;
    let source = source.trim_start_matches('\u{feff}');
    let finished = assembler.source(source).and_then(|()| assembler.finish());
    finished.map_err(|fault| fault.locate(source))
}

fn no_files(_: &str) -> io::Result<Vec<u8>> {
    Err(io::Error::other("files cannot be included here"))
}

pub(crate) struct Assembler<'a> {
    tables: &'static Tables,
    out: Builder,
    files: Files<'a>,
    /// Built when the first instruction needs it.
    syntax: Option<std::rc::Rc<Syntax>>,
    /// Lines that name no symbol read alike each time, so long as the features are these.
    seen: FxHashMap<String, (u64, Vec<Code>)>,
    has_read_symbol: bool,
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
    expander: macros::Expander,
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
    pub(crate) fn new(
        tables: &'static Tables,
        options: &Options,
        triple: &str,
    ) -> Result<Self, Error> {
        let (_, features) =
            choose_features(tables, options, triple, None, "", tables.assembly.features)
                .map_err(Error::new)?;
        Ok(Assembler::with_features(tables, features))
    }

    pub(crate) fn with_features(tables: &'static Tables, features: u64) -> Self {
        Assembler {
            tables,
            out: Builder::new(tables, features),
            files: &no_files,
            syntax: None,
            seen: FxHashMap::default(),
            has_read_symbol: false,
            numeric_labels: FxHashMap::default(),
            needs_announcing: needs_announcing(tables, features),
            announced: VecDeque::new(),
            packet: None,
            literals: Vec::new(),
            starts_function: false,
            leading: None,
            previous_section: None,
            pushed_sections: Vec::new(),
            frame: None,
            expander: macros::Expander::default(),
            has_ended: false,
        }
    }

    fn source(&mut self, source: &str) -> Result<()> {
        for (offset, statement) in Statements::new(self.tables, source) {
            self.out.line = offset;
            self.statement(&statement).map_err(|why| Fault::new(offset, why))?;
        }
        Ok(())
    }

    /// Text from elsewhere, whose errors are blamed on the current line.
    fn text(&mut self, text: &str) -> Result<(), (usize, String)> {
        Statements::new(self.tables, text).try_for_each(|(offset, statement)| {
            self.statement(&statement).map_err(|why| (offset, why))
        })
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
                return self.assign(name, &mut text).and_then(|()| text.finish());
            } else if self.expander.has_macro(name) {
                return self.call_macro(name, text.rest());
            } else if name.starts_with('.') {
                return self.directive(&name.to_ascii_lowercase(), start.rest(), &mut text);
            } else {
                return self.instruction(start.rest());
            }
        }
    }

    fn continues_register(&mut self, start: Text, after: Text) -> bool {
        let end = self.syntax().registers_at(start).map(|(_, end)| end.at).max();
        end.is_some_and(|end| end > after.at || after.peek() == Some(b'='))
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

    pub(crate) fn finish(mut self) -> Result<Vec<u8>> {
        let open = [
            (self.packet.is_some(), "a packet"),
            (self.leading.is_some(), "an instruction"),
            (!self.announced.is_empty(), "a block of conditional instructions"),
            (self.frame.is_some(), "`.cfi_startproc`"),
        ];
        if let Some(what) =
            open.iter().find(|open| open.0).map(|open| open.1).or(self.expander.open_block())
        {
            return Err(Fault::new(self.out.line, format!("the source ends inside {what}")));
        }
        while let Some(literal) = self.literals.first() {
            self.out.current = literal.section;
            self.place_literals().map_err(|why| Fault::new(self.out.line, why))?;
        }
        self.out.finish()
    }
}
