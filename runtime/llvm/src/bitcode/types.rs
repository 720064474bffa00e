//! The table of types.

use std::fmt;
use std::rc::Rc;

use super::stream::{Block, Fields};
use super::{Result, Translator, at, block, identifier, put};

/// A type with a longer text gets a name, so that nesting cannot make the text grow without bound.
const MAX_INLINE_BYTES: usize = 200;
/// Dropping a type recurses through its members. The reader of text has a lower limit of its own.
const MAX_DEPTH: u32 = 1000;

pub(super) struct Type {
    text: String,
    pub(super) shape: Shape,
    depth: u32,
}

pub(super) enum Shape {
    Void,
    Integer(u64),
    /// The letter by which its constants are known, if it has one, and its width.
    Float(&'static str, u32),
    Pointer,
    Array(Rc<Type>),
    Vector(u64, Rc<Type>),
    Struct {
        members: Vec<Rc<Type>>,
        is_packed: bool,
    },
    Function {
        result: Rc<Type>,
        parameters: Vec<Rc<Type>>,
        is_variadic: bool,
    },
    Metadata,
    Other,
}

impl Type {
    fn new(text: impl Into<String>, shape: Shape) -> Type {
        let deepest = |types: &[Rc<Type>]| types.iter().map(|ty| ty.depth).max().unwrap_or(0);
        let inner = match &shape {
            Shape::Array(element) | Shape::Vector(_, element) => element.depth,
            Shape::Struct { members, .. } => deepest(members),
            Shape::Function { result, parameters, .. } => result.depth.max(deepest(parameters)),
            _ => 0,
        };
        Type { text: text.into(), shape, depth: inner + 1 }
    }

    pub(super) fn boolean() -> Rc<Type> {
        Rc::new(Type::new("i1", Shape::Integer(1)))
    }

    pub(super) fn pointer(space: u64) -> Rc<Type> {
        let text = if space == 0 { "ptr".to_owned() } else { format!("ptr addrspace({space})") };
        Rc::new(Type::new(text, Shape::Pointer))
    }

    /// What `cmpxchg` gives.
    pub(super) fn with_flag(value: Rc<Type>) -> Rc<Type> {
        let text = format!("{{ {value}, i1 }}");
        Rc::new(Type::new(
            text,
            Shape::Struct { members: vec![value, Type::boolean()], is_packed: false },
        ))
    }

    /// As many of `lane` as this has lanes, or just `lane` if this is no vector.
    pub(super) fn with_lane(&self, lane: Rc<Type>) -> Rc<Type> {
        match self.shape {
            Shape::Vector(count, _) if !matches!(lane.shape, Shape::Vector(..)) => {
                Rc::new(Type::new(format!("<{count} x {lane}>"), Shape::Vector(count, lane)))
            }
            _ => lane,
        }
    }

    pub(super) fn member(&self, index: u64) -> Result<Rc<Type>> {
        match &self.shape {
            Shape::Array(element) | Shape::Vector(_, element) => Ok(element.clone()),
            Shape::Struct { members, .. } => at(members, index).cloned(),
            _ => Err("a member is taken from a type that has none"),
        }
    }

    pub(super) fn is_float(&self) -> bool {
        match &self.shape {
            Shape::Vector(_, lane) => matches!(lane.shape, Shape::Float(..)),
            own => matches!(own, Shape::Float(..)),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Translator<'_> {
    pub(super) fn ty(&self, index: u64) -> Result<Rc<Type>> {
        at(&self.types, index).cloned()
    }

    pub(super) fn read_types(&mut self, module: &Block) -> Result<()> {
        let mut name: &[u64] = &[];
        for record in module.records_in(block::TYPES) {
            let mut ty = match record.code {
                1 => continue,
                19 => {
                    name = &record.operands;
                    continue;
                }
                code => self.read_type(code, record.fields())?,
            };
            if ty.depth > MAX_DEPTH {
                return Err("its types are nested too deeply");
            }
            let is_named = matches!(record.code, 6 | 20);
            if is_named || ty.text.len() > MAX_INLINE_BYTES {
                // The number keeps it apart from any other.
                let own =
                    std::mem::take(&mut name).iter().map(|&byte| byte as u8).take(MAX_INLINE_BYTES);
                let own: Vec<u8> = own.chain(format!(".{}", self.types.len()).bytes()).collect();
                let name = format!("%{}", identifier(&own));
                put!(self.definitions, "{name} = type {}\n", ty.text);
                ty.text = name;
            }
            self.check_growth("")?;
            self.types.push(Rc::new(ty));
        }
        Ok(())
    }

    fn read_type(&self, code: u64, mut fields: Fields) -> Result<Type> {
        let listed =
            |types: &[Rc<Type>]| types.iter().map(|ty| &*ty.text).collect::<Vec<_>>().join(", ");
        let types = |fields: &Fields| {
            fields.rest().iter().map(|&id| self.ty(id)).collect::<Result<Vec<_>>>()
        };
        Ok(match code {
            2 => Type::new("void", Shape::Void),
            3 => Type::new("float", Shape::Float("", 32)),
            4 => Type::new("double", Shape::Float("", 64)),
            5 => Type::new("label", Shape::Other),
            6 => Type::new("opaque", Shape::Other),
            7 => {
                let bits = fields.next()?;
                Type::new(format!("i{bits}"), Shape::Integer(bits))
            }
            8 => return Err("it has typed pointers, which only LLVM 16 and earlier write"),
            10 => Type::new("half", Shape::Float("H", 16)),
            11 => {
                let (count, element) = (fields.next()?, self.ty(fields.next()?)?);
                Type::new(format!("[{count} x {element}]"), Shape::Array(element))
            }
            12 => {
                let (count, lane) = (fields.next()?, self.ty(fields.next()?)?);
                let scale = super::flag(fields.optional(), "vscale x ");
                Type::new(format!("<{scale}{count} x {lane}>"), Shape::Vector(count, lane))
            }
            13 => Type::new("x86_fp80", Shape::Float("K", 80)),
            14 => Type::new("fp128", Shape::Float("L", 128)),
            15 => Type::new("ppc_fp128", Shape::Float("M", 128)),
            16 => Type::new("metadata", Shape::Metadata),
            18 | 20 => {
                let (is_packed, members) = (fields.next()? != 0, types(&fields)?);
                let text = format!("{{ {} }}", listed(&members));
                let text = if is_packed { format!("<{text}>") } else { text };
                Type::new(text, Shape::Struct { members, is_packed })
            }
            21 => {
                let (is_variadic, result) = (fields.next()? != 0, self.ty(fields.next()?)?);
                let parameters = types(&fields)?;
                let more = match (is_variadic, parameters.is_empty()) {
                    (false, _) => "",
                    (true, true) => "...",
                    (true, false) => ", ...",
                };
                let text = format!("{result} ({}{more})", listed(&parameters));
                Type::new(text, Shape::Function { result, parameters, is_variadic })
            }
            22 => Type::new("token", Shape::Other),
            23 => Type::new("bfloat", Shape::Float("R", 16)),
            25 => Type::new(Type::pointer(fields.next()?).text.clone(), Shape::Pointer),
            // The reader of text refuses it where it is used.
            _ => Type::new("target", Shape::Other),
        })
    }
}
