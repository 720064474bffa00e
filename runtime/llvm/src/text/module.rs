//! A module's globals and declarations: everything but function bodies and initialisers.

use std::borrow::{Cow};
use std::ops::{Range};

use cranelift_entity::{PrimaryMap};
use rustc_hash::{FxHashMap};
use tdc_ir::{Fault, GlobalId, Linking, Result, Tables};

use super::{Constant, Outline};
use super::constant::{block_label};
use super::debug::{Sources};
use super::lexer::{Cursor, Token, bare, unescape};
use super::traits::{Traits};
use super::types::{Layout, Type, Types};




pub(crate) struct Module<'a> {
    pub(super) types: Types<'a>,
    pub(crate) globals: PrimaryMap<GlobalId, Global<'a>>,
    ids: FxHashMap<&'a str, GlobalId>,
    pub(super) groups: FxHashMap<&'a str, Traits<'a>>,
    pub(super) metadata: FxHashMap<&'a str, Range<usize>>,
    pub(crate) linking: Linking,
    /// Builtins that the module itself names.
    pub(crate) declared_builtins: Vec<GlobalId>,
    pub(super) reads_return_address: bool,
    pub(crate) sources: Sources<'a>,
    /// The function and block of each `blockaddress`.
    block_addresses: Vec<(&'a str, &'a str)>,
    /// Lines of module-level assembly, with their offsets.
    pub(crate) assembly: Vec<(usize, Cow<'a, [u8]>)>,
}

#[derive(Default)]
pub(crate) struct Global<'a> {
    /// As the IR spells it, escapes included.
    pub(crate) name: &'a str,
    pub(crate) offset: usize,
    pub(crate) definition: Definition,
    pub(crate) linkage: Linkage,
    /// `hidden` or `protected`.
    pub(crate) visibility: Option<&'a str>,
    /// It is known to be in the same executable or library.
    pub(crate) is_local: bool,
    pub(crate) is_function: bool,
    pub(crate) is_constant: bool,
    pub(crate) thread_model: Option<ThreadModel>,
    /// It is from the text that `--with-builtins` adds.
    pub(crate) is_builtin: bool,
    pub(crate) personality: Option<&'a str>,
    /// The name of a function's debug information.
    pub(crate) subprogram: Option<&'a str>,
    pub(crate) alignment: u32,
    pub(crate) section: Option<Cow<'a, [u8]>>,
    pub(crate) comdat: Option<&'a str>,
    pub(crate) attributes: Traits<'a>,
}

/// Where the rest of a global is in the text.
#[derive(Default)]
pub(crate) enum Definition {
    #[default]
    Elsewhere,
    /// From the attributes of the result to the end of the body.
    Function(Range<usize>),
    Variable(Type, Range<usize>),
    Alias(Range<usize>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    Weak,
    ExternalWeak,
    Common,
    Appending,
    /// A copy of a definition that is in another module.
    AvailableExternally,
}

/// How a thread-local variable is reached, from the most general way to the quickest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ThreadModel {
    Dynamic,
    Initial,
    Local,
}

impl<'a> Module<'a> {
    pub(crate) fn read(outline: &Outline<'a>, tables: &Tables) -> Result<Module<'a>> {
        let (text, at) = outline.data_layout.unwrap_or((tables.data_layout, 0));
        let layout = Layout::parse(text)
            .ok_or_else(|| Fault::new(at, format!("the data layout `{text}` is malformed")))?;
        if (layout.pointer, layout.big_endian) != (tables.pointer, tables.big_endian) {
            return Err(Fault::new(
                at,
                format!("the module's pointer size or byte order is not that of `{}`", tables.name),
            ));
        }
        let mut module = Module {
            types: Types { source: outline.source, layout, named: FxHashMap::default() },
            globals: PrimaryMap::new(),
            ids: FxHashMap::default(),
            groups: FxHashMap::default(),
            metadata: FxHashMap::default(),
            linking: Linking::Static,
            declared_builtins: Vec::new(),
            reads_return_address: memchr::memmem::find(
                outline.source.as_bytes(),
                b"@llvm.returnaddress",
            )
            .is_some(),
            sources: Sources::default(),
            block_addresses: block_addresses(outline.source),
            assembly: Vec::new(),
        };
        // Globals may mention types and attribute groups that come later.
        let mut globals = Vec::new();
        for range in &outline.entities {
            let cursor = module.cursor(range);
            if cursor.token == Token::Global || matches!(cursor.text, "define" | "declare") {
                globals.push((cursor, range.end));
            } else {
                module.other_entity(cursor, range.end)?;
            }
        }
        for (mut cursor, end) in globals {
            let mut global = if cursor.token == Token::Global {
                module.variable(&mut cursor, end)?
            } else {
                module.function(&mut cursor, end)?
            };
            global.is_builtin = global.offset >= outline.own_length;
            match module.find(global.name) {
                None => drop(module.ids.insert(global.name, module.globals.push(global))),
                Some(_) if !global.is_builtin => {
                    return Err(Fault::new(
                        global.offset,
                        format!("`@{}` is defined twice", global.name),
                    ));
                }
                Some(id) if matches!(module.globals[id].definition, Definition::Elsewhere) => {
                    module.globals[id] = global;
                    module.declared_builtins.push(id);
                }
                Some(_) => {}
            }
        }
        Ok(module)
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.types.layout
    }

    pub(crate) fn find(&self, name: &str) -> Option<GlobalId> {
        self.ids.get(name).copied()
    }

    pub(super) fn cursor(&self, range: &Range<usize>) -> Cursor<'a> {
        Cursor::new(self.types.source, range.clone())
    }

    /// Reads the initialiser of a variable, or the target of an alias.
    pub(crate) fn initialiser(&self, ty: &Type, range: &Range<usize>) -> Result<Constant> {
        let mut cursor = self.cursor(range);
        let constant = self.constant(&mut cursor, ty)?;
        cursor.finish().map(|()| constant)
    }

    /// The labels of the blocks of `function` whose addresses are taken.
    pub(crate) fn labels_of(&self, function: GlobalId) -> Vec<String> {
        let own =
            self.block_addresses.iter().filter(|address| address.0 == self.globals[function].name);
        own.map(|address| block_label(function, address.1)).collect()
    }

    /// The numbers of a `branch_weights` node, if `name` is one.
    pub(super) fn branch_weights(&self, name: &str) -> Option<Vec<f32>> {
        let mut cursor = self.cursor(self.metadata.get(name)?);
        let (mut weights, mut is_weights) = (Vec::new(), false);
        while cursor.token != Token::End {
            is_weights |= cursor.text == "\"branch_weights\"";
            weights.extend(cursor.advance().parse::<i64>().ok().map(|weight| weight as u32 as f32));
        }
        is_weights.then_some(weights)
    }

    fn other_entity(&mut self, mut cursor: Cursor<'a>, end: usize) -> Result<()> {
        match (cursor.token, cursor.text) {
            (Token::Metadata, name) => {
                let text = &self.types.source[cursor.offset()..end];
                if text.contains("!\"PIE Level\"") {
                    self.linking = Linking::Executable;
                } else if text.contains("!\"PIC Level\"") && self.linking == Linking::Static {
                    self.linking = Linking::Library;
                }
                self.sources.notice(name, text);
                self.metadata.insert(name, cursor.offset()..end);
            }
            (Token::Local, name) => {
                cursor.advance();
                cursor.expect("=")?;
                cursor.expect("type")?;
                self.types.named.insert(bare(name), (cursor.offset()..end, Default::default()));
            }
            (_, "attributes") => {
                cursor.advance();
                let name = cursor.take(Token::Hash, "`#` and a number")?;
                let mut attributes = Traits::default();
                cursor.expect("=")?;
                cursor.expect("{")?;
                while !cursor.eat("}") {
                    attributes.read(&mut cursor)?;
                }
                self.groups.insert(name, attributes);
                cursor.finish()?;
            }
            (_, "module") => {
                cursor.advance();
                cursor.expect("asm")?;
                self.assembly.push((cursor.offset(), unescape(cursor.string()?)));
                cursor.finish()?;
            }
            (_, "source_filename") => {
                cursor.advance();
                cursor.expect("=")?;
                cursor.string()?;
                cursor.finish()?;
            }
            (Token::End | Token::Comdat, _) | (_, "^" | "uselistorder" | "uselistorder_bb") => {}
            _ => return Err(cursor.expected("a top-level entity of LLVM IR")),
        }
        Ok(())
    }

    fn variable(&self, cursor: &mut Cursor<'a>, end: usize) -> Result<Global<'a>> {
        let mut global =
            Global { offset: cursor.offset(), name: bare(cursor.advance()), ..Global::default() };
        cursor.expect("=")?;
        let external = prefix(cursor, &mut global)?;
        if cursor.eat("alias") {
            global.is_function = matches!(self.types.read(cursor)?, Type::Function(_));
            cursor.expect(",")?;
            if cursor.peek() != "(" && cursor.text != "getelementptr" {
                self.types.read(cursor)?;
            }
            (global.definition, global.alignment) = (Definition::Alias(cursor.offset()..end), 1);
            return Ok(global);
        } else if cursor.text == "ifunc" {
            return Err(cursor.fault("`ifunc` is not supported"));
        }
        global.is_constant = cursor.eat("constant");
        if !global.is_constant {
            cursor.expect("global")?;
        }
        let ty = if external { self.types.read(cursor)? } else { self.types.sized(cursor)? };
        global.alignment = self.layout().alignment(&ty);
        let start = cursor.offset();
        while cursor.text != "," && !matches!(cursor.token, Token::End | Token::Hash) {
            cursor.skip()?;
        }
        if !external && global.linkage != Linkage::AvailableExternally {
            global.definition = Definition::Variable(ty, start..cursor.offset());
        }
        while cursor.token != Token::End {
            self.suffix(cursor, &mut global)?;
        }
        Ok(global)
    }

    fn function(&self, cursor: &mut Cursor<'a>, end: usize) -> Result<Global<'a>> {
        let mut global = Global {
            offset: cursor.offset(),
            is_function: true,
            alignment: 1,
            ..Global::default()
        };
        let defined = cursor.advance() == "define";
        while cursor.token == Token::Metadata {
            cursor.attachment()?;
        }
        prefix(cursor, &mut global)?;
        if defined && global.linkage != Linkage::AvailableExternally {
            global.definition = Definition::Function(cursor.offset()..end);
        }
        while cursor.token != Token::Global {
            cursor.skip().map_err(|_| Fault::new(global.offset, "this function has no name"))?;
        }
        global.name = bare(cursor.text);
        cursor.skip_with_arguments()?;
        while cursor.token != Token::End && cursor.text != "{" {
            self.suffix(cursor, &mut global)?;
        }
        Ok(global)
    }

    /// Reads one of the items after a variable's initialiser or a function's parameters.
    pub(super) fn suffix(&self, cursor: &mut Cursor<'a>, global: &mut Global<'a>) -> Result<()> {
        if cursor.eat("align") {
            global.alignment = cursor.alignment()?;
        } else if cursor.eat("section") {
            global.section = Some(unescape(cursor.string()?));
        } else if cursor.eat("comdat") {
            global.comdat = Some(global.name);
            if cursor.eat("(") {
                global.comdat = Some(bare(cursor.take(Token::Comdat, "a comdat")?));
                cursor.expect(")")?;
            }
        } else if cursor.eat("personality") {
            self.types.read(cursor)?;
            let mut inner = cursor.clone();
            cursor.skip_with_arguments()?;
            // With typed pointers, the function is within a cast.
            while inner.token != Token::Global && inner.offset() < cursor.offset() {
                inner.advance();
            }
            global.personality = (inner.token == Token::Global).then(|| bare(inner.text));
        } else if cursor.token == Token::Metadata {
            if let ("!dbg", node) = cursor.attachment()? {
                global.subprogram = Some(node).filter(|_| global.is_function);
            }
        } else if cursor.token == Token::Hash {
            global.attributes.add(&self.groups.get(cursor.advance()).copied().unwrap_or_default());
        } else {
            global.attributes.read(cursor)?;
        }
        Ok(())
    }
}

impl Global<'_> {
    pub(crate) fn symbol_name(name: &str) -> Cow<'_, [u8]> {
        // A leading byte of 1 only says that the name is not to be decorated.
        unescape(name.strip_prefix("\\01").unwrap_or(name))
    }
}

/// Finds them by text, since a function must define labels that only other globals mention.
fn block_addresses(source: &str) -> Vec<(&str, &str)> {
    let operands = |at: usize| {
        let mut cursor = Cursor::new(source, at..source.len());
        cursor.advance();
        cursor.expect("(").ok()?;
        let function = cursor.take(Token::Global, "").ok()?;
        cursor.expect(",").ok()?;
        Some((bare(function), bare(cursor.take(Token::Local, "").ok()?)))
    };
    let mut all: Vec<_> =
        memchr::memmem::find_iter(source.as_bytes(), "blockaddress").filter_map(operands).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// Reads linkage, visibility and the like, and says whether they make this a declaration.
fn prefix<'a>(cursor: &mut Cursor<'a>, global: &mut Global<'a>) -> Result<bool> {
    let mut external = false;
    loop {
        match cursor.text {
            "external" => external = true,
            "extern_weak" => (global.linkage, external) = (Linkage::ExternalWeak, true),
            "private" => (global.linkage, global.is_local) = (Linkage::Private, true),
            "internal" => (global.linkage, global.is_local) = (Linkage::Internal, true),
            "weak" | "weak_odr" | "linkonce" | "linkonce_odr" => global.linkage = Linkage::Weak,
            "common" => global.linkage = Linkage::Common,
            "appending" => global.linkage = Linkage::Appending,
            "available_externally" => global.linkage = Linkage::AvailableExternally,
            "hidden" | "protected" => {
                (global.visibility, global.is_local) = (Some(cursor.text), true)
            }
            "dso_local" => global.is_local = true,
            "thread_local" => {
                let mut rest = cursor.clone();
                rest.advance();
                global.thread_model = Some(match rest.eat("(").then_some(rest.text) {
                    Some("localexec") => ThreadModel::Local,
                    Some("initialexec") => ThreadModel::Initial,
                    _ => ThreadModel::Dynamic,
                });
            }
            "default" | "dso_preemptable" | "dllimport" | "dllexport" | "unnamed_addr"
            | "local_unnamed_addr" => {}
            "addrspace" | "externally_initialized" => {}
            _ => return Ok(external),
        }
        cursor.skip_with_arguments()?;
    }
}
