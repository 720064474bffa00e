//! A module's top-level entities: everything but function bodies and initialisers.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tdc_ir::{
    Attributes, Body, Definition, Fault, Global, GlobalId, LabelId, Module, Result, Source,
    Statement,
};

use super::Outline;
use super::attributes::Group;
use super::debug::Sources;
use super::function::read_function;
use super::layout::Layout;
use super::lexer::{Cursor, Token, bare, unquote};
use super::types::{Type, Types};
use crate::accepted::Kind;

/// A module of LLVM IR, whose bodies are read when they are asked for.
pub struct Input<'a> {
    pub(super) module: Module,
    pub(super) types: Types<'a>,
    pub(super) entities: PrimaryMap<GlobalId, Entity<'a>>,
    ids: FxHashMap<&'a str, GlobalId>,
    pub(super) groups: FxHashMap<&'a str, Group>,
    pub(super) metadata: FxHashMap<&'a str, Range<usize>>,
    /// The comdats of which the linker keeps every copy.
    pub(super) repeated_comdats: FxHashSet<&'a str>,
    pub(super) sources: Sources<'a>,
    /// By the function and the name of the block.
    pub(super) labels: FxHashMap<(GlobalId, &'a str), LabelId>,
    /// What every function asks for, by the module's flags.
    pub(super) defaults: Arc<Attributes>,
    /// Some of its names are those of C++.
    pub(super) has_mangled_names: bool,
}

/// What the text says about a global, besides what the IR keeps.
#[derive(Default)]
pub(super) struct Entity<'a> {
    /// As the text spells it, escapes included.
    pub(super) name: &'a str,
    /// An initialiser, the target of an alias, or a function from its result's attributes on.
    pub(super) body: Range<usize>,
    /// Where a function's blocks start.
    pub(super) rest: usize,
    /// That of a variable.
    pub(super) ty: Option<Type>,
    /// It is one of the lists that LLVM gives a meaning to.
    pub(super) is_appended: bool,
    pub(super) personality: Option<&'a str>,
    /// The names of its debug information, and of the node that names what it is kept with.
    pub(super) subprogram: Option<&'a str>,
    pub(super) variables: Vec<&'a str>,
    pub(super) associated: Option<&'a str>,
}

impl Source for Input<'_> {
    fn module(&self) -> &Module {
        &self.module
    }

    fn body(&self, id: GlobalId) -> Result<Body> {
        match self.module.globals[id].definition {
            Definition::Function => read_function(self, id).map(Body::Function),
            Definition::Variable => self.contents(id).map(Body::Variable),
            _ => self.target_of(id).map(Body::Address),
        }
    }

    fn weight(&self, id: GlobalId) -> usize {
        self.entities[id].body.len()
    }

    fn callees(&self, function: GlobalId) -> Vec<GlobalId> {
        let entity = &self.entities[function];
        let text = &self.types.source[entity.rest..entity.body.end];
        let called = |at: usize| {
            let rest = &text[at + 1..];
            let length = rest.bytes().position(|byte| matches!(byte, b'(' | b',' | b' ' | b'@'))?;
            rest[length..].starts_with('(').then(|| self.find(unquote(&rest[..length])))?
        };
        memchr::memchr_iter(b'@', text.as_bytes()).filter_map(called).collect()
    }
}

impl<'a> Input<'a> {
    /// `default_layout` is for a module that has no data layout of its own.
    pub fn read(outline: &Outline<'a>, default_layout: &str) -> Result<Input<'a>> {
        let (text, at) = outline.data_layout.unwrap_or((default_layout, 0));
        let layout = Layout::parse(text)
            .ok_or_else(|| Fault::new(at, format!("the data layout `{text}` is malformed")))?;
        let mut input = Input {
            module: Module::new(layout.pointer, layout.big_endian),
            types: Types { source: outline.source, layout, named: FxHashMap::default() },
            entities: PrimaryMap::new(),
            ids: FxHashMap::default(),
            groups: FxHashMap::default(),
            metadata: FxHashMap::default(),
            repeated_comdats: FxHashSet::default(),
            sources: Sources::default(),
            labels: FxHashMap::default(),
            defaults: Arc::default(),
            has_mangled_names: false,
        };
        input.module.origins.push((Statement::DataLayout, at));
        // Globals may mention types and attribute groups that come later.
        let mut globals = Vec::new();
        for range in &outline.entities {
            let cursor = input.cursor(range);
            if cursor.token == Token::Global || matches!(cursor.text, "define" | "declare") {
                globals.push((cursor, range.end));
            } else {
                input.other_entity(cursor, range.end)?;
            }
        }
        input.read_flags()?;
        for (mut cursor, end) in globals {
            let (global, entity) = input.global(&mut cursor, end)?;
            if global.origin < outline.own_length {
                input.add(global, entity)?;
            } else {
                input.add_from_library(global, entity);
            }
        }
        input.link_globals()?;
        input.find_labels();
        input.read_debug_information();
        Ok(input)
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.types.layout
    }

    pub(super) fn find(&self, name: &str) -> Option<GlobalId> {
        self.ids.get(name).copied()
    }

    pub(super) fn cursor(&self, range: &Range<usize>) -> Cursor<'a> {
        Cursor::new(self.types.source, range.clone())
    }

    /// A cursor at the first member of the metadata `name`, if that is a list.
    pub(super) fn list_node(&self, name: &str) -> Option<Cursor<'a>> {
        let mut cursor = self.cursor(self.metadata.get(name)?);
        cursor.advance();
        cursor.eat("=");
        cursor.eat("distinct");
        (cursor.eat("!") && cursor.eat("{")).then_some(cursor)
    }

    fn other_entity(&mut self, mut cursor: Cursor<'a>, end: usize) -> Result<()> {
        let start = cursor.offset();
        match (cursor.token, cursor.text) {
            (Token::Metadata, name) => {
                self.sources.notice(name, &self.types.source[start..end]);
                self.metadata.insert(name, start..end);
                // LLVM itself gives a meaning to no other names.
                let is_request = name.starts_with("!llvm.")
                    && self.list_node(name).is_some_and(|members| members.text != "}");
                return if is_request {
                    cursor.accept(Kind::NamedMetadata, &name[1..])
                } else {
                    Ok(())
                };
            }
            (Token::Local, name) => {
                cursor.advance();
                cursor.expect("=")?;
                cursor.expect("type")?;
                self.types.named.insert(bare(name), (cursor.offset()..end, Default::default()));
                return Ok(());
            }
            (Token::Comdat, name) => {
                cursor.advance();
                cursor.expect("=")?;
                cursor.expect("comdat")?;
                cursor.accept(Kind::Comdat, cursor.text)?;
                if cursor.advance() == "nodeduplicate" {
                    self.repeated_comdats.insert(bare(name));
                }
            }
            (_, "attributes") => {
                cursor.advance();
                let name = cursor.take(Token::Hash, "`#` and a number")?;
                cursor.expect("=")?;
                cursor.expect("{")?;
                let members = cursor.offset()..end;
                while !cursor.eat("}") {
                    cursor.skip()?;
                }
                self.groups.insert(name, Group::new(members));
            }
            (_, "module") => {
                cursor.advance();
                cursor.expect("asm")?;
                self.module.assembly.push((start, cursor.text()?));
            }
            (_, "source_filename") => {
                cursor.advance();
                cursor.expect("=")?;
                cursor.string()?;
            }
            // A summary for link-time optimisation, and the order of uses.
            (Token::End, _) | (_, "^" | "uselistorder" | "uselistorder_bb") => return Ok(()),
            _ => return Err(cursor.expected("a top-level entity of LLVM IR")),
        }
        cursor.finish()
    }

    fn add(&mut self, global: Global, entity: Entity<'a>) -> Result<()> {
        if self.ids.insert(entity.name, self.entities.next_key()).is_some() {
            return Err(Fault::new(global.origin, format!("`@{}` is defined twice", entity.name)));
        }
        self.has_mangled_names |= entity.name.starts_with("_Z");
        self.module.globals.push(global);
        self.entities.push(entity);
        Ok(())
    }

    /// It is for the processor of the module's first function, and protected as that is.
    fn add_from_library(&mut self, mut global: Global, entity: Entity<'a>) {
        let mut globals = self.module.globals.values();
        let defined = globals.clone().find(|own| own.definition == Definition::Function);
        if let Some(first) = defined.or(globals.find(|own| own.is_function)) {
            let own = Arc::make_mut(&mut global.attributes);
            own.processor.clone_from(&first.attributes.processor);
            own.features.clone_from(&first.attributes.features);
            own.signing = first.attributes.signing;
            own.marks_branch_targets = first.attributes.marks_branch_targets;
        }
        match self.find(entity.name) {
            None => {
                self.ids.insert(entity.name, self.entities.push(entity));
                self.module.globals.push(Global { is_on_demand: true, ..global });
            }
            Some(id) if self.module.globals[id].definition == Definition::Elsewhere => {
                (self.module.globals[id], self.entities[id]) = (global, entity);
            }
            Some(_) => {}
        }
    }

    /// Follows the names by which globals refer to each other.
    fn link_globals(&mut self) -> Result<()> {
        for id in self.entities.keys() {
            let entity = &self.entities[id];
            let origin = self.module.globals[id].origin;
            let personality = entity.personality.map(|name| {
                self.find(name)
                    .ok_or_else(|| Fault::new(origin, format!("`@{name}` is not defined")))
            });
            let associated = entity.associated.and_then(|node| {
                let mut cursor = self.list_node(node)?;
                self.types.read(&mut cursor).ok()?;
                self.global_named(&mut cursor).ok()
            });
            let global = &mut self.module.globals[id];
            (global.personality, global.follows) = (personality.transpose()?, associated);
            if entity.is_appended {
                self.read_list(id)?;
            }
        }
        Ok(())
    }

    /// Finds them by text, since a function must define labels that only other globals mention.
    fn find_labels(&mut self) {
        let source = self.types.source;
        let operands = |at: usize| {
            let mut cursor = Cursor::new(source, at..source.len());
            cursor.advance();
            cursor.expect("(").ok()?;
            let function = self.global_named(&mut cursor).ok()?;
            cursor.expect(",").ok()?;
            Some((function, bare(cursor.take(Token::Local, "").ok()?)))
        };
        let places = memchr::memmem::find_iter(source.as_bytes(), "blockaddress");
        let mut all: Vec<_> = places.filter_map(operands).collect();
        all.sort_by_key(|&(function, block)| (function, block.len(), block));
        all.dedup();
        for key in all {
            self.labels.insert(key, self.module.labels.push(key.0));
        }
    }
}
