//! A module: its globals, and what it says about itself.
//!
//! The bodies of globals are kept apart, behind a [`Source`], so that a reader can make each when
//! it is needed and on any thread.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::{Attributes, Dag, Data, Fault, Objects, Op, Result, Settings, Symbol, Ty};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "g");

/// A block whose address is taken.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LabelId(u32);
entity_impl!(LabelId, "label");

/// A module, and the body of each global that it defines.
pub trait Source: Sync {
    fn module(&self) -> &Module;

    fn body(&self, id: GlobalId) -> Result<Body>;

    /// If the source is a dump: the text of a function, from after its name. It may have been
    /// through some passes.
    fn text(&self, _function: GlobalId) -> Option<crate::text::Reader<'_>> {
        None
    }

    /// About how many bytes of text the body is, which says how long it takes to compile.
    fn weight(&self, id: GlobalId) -> usize;

    /// The globals that a function calls by name, found without reading it. They only decide the
    /// order of compiling, so the list may be incomplete.
    fn callees(&self, _function: GlobalId) -> Vec<GlobalId> {
        Vec::new()
    }
}

/// A module whose bodies are all in memory.
#[derive(Clone)]
pub struct Program {
    pub module: Module,
    pub bodies: SecondaryMap<GlobalId, Option<Body>>,
}

#[derive(Clone)]
pub struct Module {
    pub pointer: Ty,
    pub big_endian: bool,
    pub settings: Settings,
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The function that each label is in, in the order of the functions.
    pub labels: PrimaryMap<LabelId, GlobalId>,
    pub constructors: Vec<Constructor>,
    /// Lines of assembly that come before all else, each with its origin.
    pub assembly: Vec<(usize, String)>,
    /// The paths that locations refer to.
    pub files: Vec<Vec<u8>>,
    pub debug: crate::debug::Information,
    /// Where in the input each thing is stated.
    pub origins: Vec<(Statement, usize)>,
}

/// What a module may say about itself that a target may be unable to honour.
#[derive(Clone, Copy, PartialEq)]
pub enum Statement {
    DataLayout,
    Abi,
    CodeModel,
    Guard,
}

#[derive(Clone, Default)]
pub struct Global {
    /// Its symbol.
    pub name: String,
    /// The offset in the input that errors are blamed on.
    pub origin: usize,
    pub definition: Definition,
    pub is_function: bool,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// It is known to be in the same executable or library.
    pub is_local: bool,
    pub is_constant: bool,
    /// The linker must keep it, even if nothing refers to it.
    pub is_retained: bool,
    /// The linker must leave its section out.
    pub is_excluded: bool,
    /// It is compiled only if other code turns out to call it.
    pub is_on_demand: bool,
    pub thread_model: Option<ThreadModel>,
    pub address_space: u32,
    pub alignment: u32,
    pub section: Option<String>,
    /// Sections that take the place of the usual ones, each for the contents that it suits.
    pub zeroed_section: Option<String>,
    pub data_section: Option<String>,
    pub constant_section: Option<String>,
    pub relocated_section: Option<String>,
    /// The name of a group of sections that the linker keeps or drops together.
    pub group: Option<String>,
    /// The linker keeps every group with that name, and not only the first.
    pub keeps_duplicates: bool,
    /// The linker keeps it only if it keeps this one.
    pub follows: Option<GlobalId>,
    pub personality: Option<GlobalId>,
    pub attributes: Arc<Attributes>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Definition {
    #[default]
    Elsewhere,
    Function,
    Variable,
    Alias,
    /// A function whose address another, its resolver, gives when the program is loaded.
    Indirect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Linkage {
    /// Other modules can name it.
    #[default]
    External,
    /// Only this module can, and it is not even in the symbol table.
    Private,
    /// Only this module can.
    Internal,
    /// A definition in another module takes its place.
    Weak,
    /// A declaration whose address is 0 if nothing defines it.
    ExternalWeak,
    /// A variable of zeros that several modules may define.
    Common,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// How a thread-local variable is reached, from the most general way to the quickest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ThreadModel {
    Dynamic,
    Initial,
    Local,
}

/// A function that runs before `main`, or after it.
#[derive(Clone)]
pub struct Constructor {
    pub function: GlobalId,
    pub is_destructor: bool,
    pub priority: u16,
    /// It runs only if the linker keeps this global.
    pub owner: Option<GlobalId>,
}

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a body is made, matched once and compiled")]
pub enum Body {
    Function(Function),
    Variable(Vec<Datum>),
    /// What an alias stands for, or the resolver of an indirect function.
    Address(Expression),
}

#[derive(Clone, Default)]
pub struct Function {
    pub dag: Dag,
    pub objects: Objects,
}

/// Some bytes of a variable.
#[derive(Clone, PartialEq)]
pub enum Datum {
    Zeros(u64),
    Bytes(Vec<u8>),
    /// Both have a size in bytes, and are in the module's byte order.
    Integer(u8, u64),
    Address(u8, Expression),
}

/// A number, and addresses that are added to it or, if marked, subtracted.
#[derive(Clone, Default, PartialEq)]
pub struct Expression {
    pub terms: Vec<(bool, Term)>,
    pub offset: i64,
}

/// What has an address that a module can name.
#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Global(GlobalId),
    Label(LabelId),
}

impl Program {
    pub fn new(module: Module) -> Program {
        Program { module, bodies: SecondaryMap::new() }
    }

    pub fn declare(&mut self, name: &str) -> GlobalId {
        self.module.globals.push(Global {
            name: name.to_owned(),
            alignment: 1,
            ..Global::default()
        })
    }

    pub fn define(&mut self, id: GlobalId, body: Body) {
        let global = &mut self.module.globals[id];
        global.definition = match body {
            Body::Function(_) => Definition::Function,
            Body::Variable(_) => Definition::Variable,
            Body::Address(_) => Definition::Alias,
        };
        global.is_function |= global.definition == Definition::Function;
        self.bodies[id] = Some(body);
    }
}

impl Source for Program {
    fn module(&self) -> &Module {
        &self.module
    }

    fn body(&self, id: GlobalId) -> Result<Body> {
        let global = &self.module.globals[id];
        self.bodies[id]
            .clone()
            .ok_or_else(|| Fault::new(global.origin, format!("`@{}` has no body", global.name)))
    }

    fn weight(&self, id: GlobalId) -> usize {
        /// About what a node takes as text.
        const BYTES_PER_NODE: usize = 24;
        match &self.bodies[id] {
            Some(Body::Function(function)) => BYTES_PER_NODE * function.dag.nodes.len(),
            _ => 0,
        }
    }

    fn callees(&self, function: GlobalId) -> Vec<GlobalId> {
        let Some(Body::Function(Function { dag, .. })) = &self.bodies[function] else {
            return Vec::new();
        };
        let calls = dag.nodes.values().filter(|node| node.op == Op::Call);
        let named = calls.filter_map(|call| match dag[call.args()[0]].data {
            Data::Symbol { symbol: Symbol::Global(id), .. } => Some(id),
            _ => None,
        });
        named.collect()
    }
}

impl Module {
    pub fn new(pointer: Ty, big_endian: bool) -> Module {
        Module {
            pointer,
            big_endian,
            settings: Settings::default(),
            globals: PrimaryMap::new(),
            labels: PrimaryMap::new(),
            constructors: Vec::new(),
            assembly: Vec::new(),
            files: Vec::new(),
            debug: Default::default(),
            origins: Vec::new(),
        }
    }

    /// The offset in the input at which something is stated.
    pub fn origin_of(&self, what: Statement) -> usize {
        self.origins.iter().find(|entry| entry.0 == what).map_or(0, |entry| entry.1)
    }

    pub fn labels_of(&self, function: GlobalId) -> impl Iterator<Item = LabelId> {
        let all = self.labels.values().as_slice();
        let start = all.partition_point(|&own| own < function);
        let end = all.partition_point(|&own| own <= function);
        (start as u32..end as u32).map(LabelId::from_u32)
    }
}

impl Global {
    /// Whether no linker or loader can put another definition in the place of the module's own.
    pub fn is_final(&self) -> bool {
        let is_bound = match self.linkage {
            Linkage::Private | Linkage::Internal => true,
            Linkage::External => self.is_local,
            _ => false,
        };
        let is_defined = matches!(self.definition, Definition::Function | Definition::Variable);
        is_bound && is_defined && self.group.is_none() && !self.is_on_demand
    }
}

impl Constructor {
    /// Those without a priority run last.
    pub const NO_PRIORITY: u16 = u16::MAX;
}

impl Datum {
    pub fn size(&self) -> u64 {
        match self {
            Datum::Zeros(count) => *count,
            Datum::Bytes(bytes) => bytes.len() as u64,
            Datum::Integer(size, _) | Datum::Address(size, _) => u64::from(*size),
        }
    }

    /// The bits of a `ty`, which are the sign extension of `words`, lowest first.
    pub fn integer(ty: Ty, words: &[u64], big_endian: bool) -> Datum {
        let size = ty.bytes();
        if matches!(size, 1 | 2 | 4 | 8) {
            return Datum::Integer(size as u8, words[0] & ty.mask());
        }
        let filler = (words[words.len() - 1] as i64 >> 63) as u8;
        let mut bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        bytes.resize(size as usize, filler);
        bytes[size as usize - 1] &= u8::MAX >> (8 * size - ty.bits());
        if big_endian {
            bytes.reverse();
        }
        Datum::Bytes(bytes)
    }
}

impl Expression {
    pub fn of(term: Term, offset: i64) -> Expression {
        Expression { terms: vec![(false, term)], offset }
    }

    pub fn number(offset: i64) -> Expression {
        Expression { terms: Vec::new(), offset }
    }

    /// The sum of the two, or their difference.
    pub fn join(mut self, subtracts: bool, other: Expression) -> Expression {
        self.terms.extend(other.terms.into_iter().map(|(sign, term)| (sign != subtracts, term)));
        let offset = if subtracts { other.offset.wrapping_neg() } else { other.offset };
        self.offset = self.offset.wrapping_add(offset);
        self
    }
}
