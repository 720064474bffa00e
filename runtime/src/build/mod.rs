//! Builds a module without LLVM, and compiles it.
//!
//! Declare functions and data in a [`Module`], define them, and then ask for assembly, an object
//! file, or the [`Code`] of one function. A mistake is an error from the method that defines the
//! function. `examples/pocket` in the repository is a small language that uses all this.
//!
//! ```
//! use tdc_runtime::build::{Linkage, Module, Op, Signature, Ty};
//! use tdc_runtime::{Error, Options, Target};
//!
//! fn triple(target: &'static Target) -> Result<String, Error> {
//!     let (mut module, int) = (Module::new(target), Ty::Int(32));
//!     let triple = module.declare_function("triple", Signature::new([int], [int]))?;
//!     module.define_function(triple, Linkage::External, |body| {
//!         let three = body.int(int, 3);
//!         let product = body.operation(Op::Mul, &[body.parameters()[0], three]);
//!         body.ret(&[product]);
//!     })?;
//!     Ok(module.compile(&Options::default())?.assembly)
//! }
//! ```

mod body;
mod code;
mod variables;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;
use tdc_ir::{
    Datum, Definition, Expression, GlobalId, Keyword, MAX_INTEGER_BITS, MAX_VECTOR_BITS, Passed,
    Program, Prototype, Source, Term,
};

use crate::{Error, Options, Output, Target};

pub use body::{Block, Body, Value};
pub use code::{Code, Referent, Relocation};
pub use tdc_ir::{Linkage, Op, Ty};
pub use variables::Variable;

/// The same limit as for LLVM IR.
const MAX_ALIGNMENT: u32 = 1 << 30;

/// Functions and data for one target.
pub struct Module {
    target: &'static Target,
    owner: Owner,
    program: Program,
    names: FxHashMap<String, GlobalId>,
    prototypes: FxHashMap<GlobalId, Prototype>,
}

/// Tells the handles of one module or function from those of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Owner(u32);

/// A function or some data, as one [`Module`] has declared it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global(Owner, GlobalId);

/// How a value is passed to a function or returned from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parameter {
    Plain(Ty),
    /// A narrow integer that fills its register with its sign, or with zeros, as C's often must.
    SignExtended(Ty),
    ZeroExtended(Ty),
    /// An integer of [`Module::pointer_type`]. Some conventions pass pointers apart from others.
    Pointer,
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    parameters: Vec<Parameter>,
    results: Vec<Parameter>,
    is_variadic: bool,
    convention: String,
}

/// The contents of a variable or a constant.
#[derive(Clone)]
pub struct Data {
    pieces: Vec<Piece>,
    alignment: u32,
    is_constant: bool,
}

#[derive(Clone)]
enum Piece {
    Plain(Datum),
    Integer(Ty, i64),
    Address(Global, i64),
}

impl Owner {
    fn new() -> Owner {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Owner(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl From<Ty> for Parameter {
    fn from(ty: Ty) -> Parameter {
        Parameter::Plain(ty)
    }
}

impl Signature {
    /// With the convention of C.
    pub fn new(
        parameters: impl IntoIterator<Item = impl Into<Parameter>>,
        results: impl IntoIterator<Item = impl Into<Parameter>>,
    ) -> Signature {
        Signature {
            parameters: parameters.into_iter().map(Into::into).collect(),
            results: results.into_iter().map(Into::into).collect(),
            is_variadic: false,
            convention: Keyword::C.as_str().to_owned(),
        }
    }

    /// A call may pass more arguments than there are parameters.
    #[must_use]
    pub fn variadic(self) -> Signature {
        Signature { is_variadic: true, ..self }
    }

    /// Another of the conventions that the target's description has, by its keyword.
    #[must_use]
    pub fn convention(self, keyword: &str) -> Signature {
        Signature { convention: keyword.to_owned(), ..self }
    }

    fn prototype(&self, pointer: Ty) -> Result<Prototype, String> {
        let passed = |parameter: &Parameter| {
            let (ty, extension) = match *parameter {
                Parameter::Pointer => return Ok(Passed::pointer(pointer)),
                Parameter::Plain(ty) => (ty, Op::AnyExt),
                Parameter::SignExtended(ty @ Ty::Int(_)) => (ty, Op::SExt),
                Parameter::ZeroExtended(ty @ Ty::Int(_)) => (ty, Op::ZExt),
                _ => return Err("only an integer can be extended".to_owned()),
            };
            Ok(Passed { extension, ..Passed::scalar(value_type(ty)?) })
        };
        Ok(Prototype {
            convention: Keyword::new(&self.convention),
            parameters: self.parameters.iter().map(passed).collect::<Result<_, _>>()?,
            results: self.results.iter().map(passed).collect::<Result<_, _>>()?,
            variadic: self.is_variadic,
        })
    }
}

impl Data {
    /// An empty variable, whose address is a multiple of `alignment`.
    pub fn variable(alignment: u32) -> Data {
        Data { pieces: Vec::new(), alignment, is_constant: false }
    }

    /// The same for data that nothing writes.
    pub fn constant(alignment: u32) -> Data {
        Data { is_constant: true, ..Data::variable(alignment) }
    }

    #[must_use]
    pub fn bytes(self, bytes: &[u8]) -> Data {
        self.with(Piece::Plain(Datum::Bytes(bytes.to_vec())))
    }

    #[must_use]
    pub fn zeros(self, count: u32) -> Data {
        self.with(Piece::Plain(Datum::Zeros(count.into())))
    }

    /// In the target's byte order.
    #[must_use]
    pub fn int(self, ty: Ty, value: i64) -> Data {
        self.with(Piece::Integer(ty, value))
    }

    /// A pointer to `offset` bytes after the start of `global`.
    #[must_use]
    pub fn address(self, global: Global, offset: i64) -> Data {
        self.with(Piece::Address(global, offset))
    }

    fn with(mut self, piece: Piece) -> Data {
        self.pieces.push(piece);
        self
    }
}

impl Module {
    pub fn new(target: &'static Target) -> Module {
        let tables = target.tables();
        Module {
            target,
            owner: Owner::new(),
            program: Program::new(tdc_ir::Module::new(tables.pointer, tables.big_endian)),
            names: FxHashMap::default(),
            prototypes: FxHashMap::default(),
        }
    }

    /// The integer type of addresses.
    pub fn pointer_type(&self) -> Ty {
        self.program.module.pointer
    }

    /// What has been declared under `name`.
    pub fn find(&self, name: &str) -> Option<Global> {
        self.names.get(name).map(|&id| Global(self.owner, id))
    }

    /// Unless this module goes on to define it, the linker must find it elsewhere.
    pub fn declare_function(&mut self, name: &str, signature: Signature) -> Result<Global, Error> {
        let prototype =
            signature.prototype(self.pointer_type()).map_err(|why| mistake(name, &why))?;
        let global = self.declare_data(name)?;
        self.program.module.globals[global.1].is_function = true;
        self.prototypes.insert(global.1, prototype);
        Ok(global)
    }

    pub fn declare_data(&mut self, name: &str) -> Result<Global, Error> {
        if self.names.contains_key(name) {
            return Err(mistake(name, "it is declared twice"));
        }
        let id = self.program.declare(name);
        self.names.insert(name.to_owned(), id);
        Ok(Global(self.owner, id))
    }

    /// Gives `function` the body that `build` makes, which starts in the entry block.
    pub fn define_function(
        &mut self,
        function: Global,
        linkage: Linkage,
        build: impl FnOnce(&mut Body),
    ) -> Result<(), Error> {
        self.define(function, linkage, |module| {
            let prototype =
                module.prototypes.get(&function.1).ok_or("it is declared as data")?.clone();
            let mut body = Body::new(module, prototype);
            build(&mut body);
            body.finish().map(tdc_ir::Body::Function)
        })?;
        // Nothing here can catch an exception, or run code on the way of one.
        Arc::make_mut(&mut self.program.module.globals[function.1].attributes).never_unwinds = true;
        Ok(())
    }

    pub fn define_data(
        &mut self,
        global: Global,
        linkage: Linkage,
        data: &Data,
    ) -> Result<(), Error> {
        self.define(global, linkage, |module| {
            if module.prototypes.contains_key(&global.1) {
                return Err("it is declared as a function".to_owned());
            }
            check_alignment(data.alignment)?;
            let pieces = data.pieces.iter().map(|piece| module.datum(piece));
            pieces.collect::<Result<_, _>>().map(tdc_ir::Body::Variable)
        })?;
        let global = &mut self.program.module.globals[global.1];
        (global.alignment, global.is_constant) = (data.alignment, data.is_constant);
        Ok(())
    }

    /// Assembly or an object file. The options may name a triple and a processor of the target.
    pub fn compile(&self, options: &Options) -> Result<Output, Error> {
        self.compile_source(&self.program, options)
    }

    fn compile_source(&self, source: &dyn Source, options: &Options) -> Result<Output, Error> {
        let triple = options.choose_triple(None).unwrap_or_default();
        Target::choose(&[self.target], options)?;
        self.target.tables().check_system(&triple).map_err(Error::new)?;
        if options.with_builtins {
            return Err(Error::new(
                "`with_builtins` is only for LLVM IR; link its helpers from another module",
            ));
        }
        tdc_backend::compile(self.target, &triple, source, "", options)
    }

    fn define(
        &mut self,
        global: Global,
        linkage: Linkage,
        body: impl FnOnce(&mut Module) -> Result<tdc_ir::Body, String>,
    ) -> Result<(), Error> {
        let id = self.id(global).map_err(Error::new)?;
        let body = match linkage {
            _ if self.program.module.globals[id].definition != Definition::Elsewhere => {
                Err("it is defined twice".to_owned())
            }
            Linkage::External | Linkage::Private | Linkage::Internal | Linkage::Weak => body(self),
            _ => Err(format!("a definition cannot have the linkage `{linkage:?}`")),
        };
        let body = body.map_err(|why| mistake(&self.program.module.globals[id].name, &why))?;
        self.program.define(id, body);
        let global = &mut self.program.module.globals[id];
        (global.linkage, global.is_local) =
            (linkage, matches!(linkage, Linkage::Private | Linkage::Internal));
        Ok(())
    }

    fn id(&self, global: Global) -> Result<GlobalId, String> {
        if global.0 == self.owner {
            Ok(global.1)
        } else {
            Err("a global is from another module".to_owned())
        }
    }

    fn datum(&self, piece: &Piece) -> Result<Datum, String> {
        Ok(match *piece {
            Piece::Plain(ref datum) => datum.clone(),
            Piece::Integer(ty @ Ty::Int(_), value) => {
                Datum::integer(value_type(ty)?, &[value as u64], self.program.module.big_endian)
            }
            Piece::Integer(ty, _) => return Err(format!("`{ty}` is not the type of an integer")),
            Piece::Address(global, offset) => {
                let address = Expression::of(Term::Global(self.id(global)?), offset);
                Datum::Address(self.pointer_type().bytes() as u8, address)
            }
        })
    }
}

/// The module in the notation of tdc's dumps, which is for reading and may change.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.program.to_text().map_err(|_| fmt::Error)?)
    }
}

fn mistake(name: &str, why: &str) -> Error {
    Error::new(format!("in `@{name}`: {why}"))
}

fn value_type(ty: Ty) -> Result<Ty, String> {
    let has_lanes =
        matches!(ty.lane(), Ty::Int(1..=MAX_INTEGER_BITS) | Ty::Float(16 | 32 | 64 | 128));
    if has_lanes && (1..=MAX_VECTOR_BITS).contains(&ty.bits()) {
        Ok(ty)
    } else {
        Err(format!("no value can have the type `{ty}`"))
    }
}

fn check_alignment(bytes: u32) -> Result<u32, String> {
    if bytes.is_power_of_two() && bytes <= MAX_ALIGNMENT {
        Ok(bytes)
    } else {
        Err(format!("{bytes} is not a possible alignment"))
    }
}
