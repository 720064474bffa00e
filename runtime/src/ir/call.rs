//! Calls of functions, of intrinsics and of inline assembly.

use smallvec::SmallVec;
use tdc_tables::{Op, Ty};

use super::constant::flags;
use super::function::Reader;
use super::intrinsic::is_ignored;
use super::lexer::{Token, bare};
use super::types::Packing;
use super::{Definition, Linkage, Type};
use crate::dag::{Data, Manner, NodeId, Nodes, Prototype, Site};
use crate::error::Result;
use crate::objects::Symbol;

enum Callee<'a> {
    Function(NodeId),
    Intrinsic(&'a str),
    /// A template and its constraints.
    Assembly(&'a str, &'a str),
}

pub(super) struct Argument {
    pub(super) ty: Type,
    pub(super) value: Nodes,
    pub(super) alignment: u32,
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn call(&mut self, manner: Manner) -> Result<Option<Nodes>> {
        flags(&mut self.cursor)?;
        let attributes = self.module.attributes(&mut self.cursor)?;
        let (result, variadic_after) = match self.read_type()? {
            Type::Function(function) => (function.result.clone(), function.variadic_after),
            result => (result, None),
        };
        let mut prototype = Prototype {
            convention: self.convention(&attributes)?,
            variadic: variadic_after.is_some(),
            ..Prototype::default()
        };
        self.module
            .passed(&result, &attributes, &mut prototype.results)
            .map_err(|why| self.fault(why))?;
        let callee = self.callee()?;
        if matches!(callee, Callee::Intrinsic(name) if is_ignored(name)) {
            self.cursor.skip()?;
            self.call_attributes()?;
            let undefined =
                self.each_scalar(&result, Packing::None, |dag, ty, _| dag.push_constant(ty, 0))?;
            return Ok((result != Type::Void).then_some(undefined));
        }
        let mut arguments = SmallVec::<[Argument; 4]>::new();
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            if !arguments.is_empty() {
                self.cursor.expect(",")?;
            }
            if let (Callee::Intrinsic(name), "metadata") = (&callee, self.cursor.text) {
                return Err(self.unsupported_intrinsic(name));
            } else if self.cursor.token == Token::Ellipsis {
                return Err(self.fault("a tail call cannot pass unnamed arguments on"));
            }
            let (ty, first) = (self.read_type()?, prototype.parameters.len());
            let attributes = self.module.attributes(&mut self.cursor)?;
            self.module
                .passed(&ty, &attributes, &mut prototype.parameters)
                .map_err(|why| self.fault(why))?;
            let variadic = variadic_after.is_some_and(|named| arguments.len() >= named);
            prototype.parameters[first..]
                .iter_mut()
                .for_each(|parameter| parameter.variadic = variadic);
            arguments.push(Argument {
                value: self.value(&ty)?,
                ty,
                alignment: attributes.alignment.unwrap_or(1),
            });
        }
        self.call_attributes()?;

        if let Callee::Intrinsic(name) = callee
            && (result.has_vector() || arguments.iter().any(|argument| argument.ty.has_vector()))
        {
            let results = self.vector_intrinsic(name, &arguments, &result)?;
            return Ok((result != Type::Void).then_some(results));
        }
        let mut site = Site { prototype, ..Site::default() };
        for argument in &mut arguments {
            site.values.extend(self.pack(
                &argument.ty,
                Packing::All,
                std::mem::take(&mut argument.value),
            )?);
        }
        let results = match callee {
            Callee::Function(callee) => {
                site.manner = if manner == Manner::MayBeTail && !self.may_jump_to(callee) {
                    Manner::Plain
                } else {
                    manner
                };
                self.objects.overwrites_arguments |= manner == Manner::MustBeTail;
                self.emit_call(callee, site)
            }
            Callee::Intrinsic(name) => self.intrinsic(name, site, &arguments)?,
            Callee::Assembly(template, constraints) => {
                self.assembly(template, constraints, &site)?
            }
        };
        (result != Type::Void).then(|| self.unpack(&result, Packing::All, results)).transpose()
    }

    /// Whether a linker can be relied on to resolve a jump to `callee`. It may be unable to where
    /// the function is absent, or in another instruction set.
    fn may_jump_to(&self, callee: NodeId) -> bool {
        let (own, Data::Symbol { symbol: Symbol::Global(id), .. }) =
            (&self.module.globals[self.id].attributes, self.dag[callee].data)
        else {
            return false;
        };
        let other = &self.module.globals[id];
        let is_alike = matches!(other.definition, Definition::Function(_))
            && other.linkage != Linkage::Weak
            && other.attributes.features == own.features;
        !own.forbids_tail_calls
            && other.linkage != Linkage::ExternalWeak
            && (is_alike || self.cpu.tables.elf.modes.iter().all(|mode| !mode.marks_functions))
    }

    pub(super) fn emit_call(&mut self, callee: NodeId, site: Site) -> Nodes {
        self.emit_site(Op::Call, &[callee], site)
    }

    pub(super) fn emit_site(&mut self, op: Op, operands: &[NodeId], site: Site) -> Nodes {
        let results = site.prototype.results.clone();
        self.dag.sites.push(site);
        let call = self.node(op, Ty::Void, operands, Data::Index(self.dag.sites.len() as u32 - 1));
        self.results(&results, call)
    }

    fn callee(&mut self) -> Result<Callee<'a>> {
        if self.cursor.eat("asm") {
            while self.cursor.token == Token::Word {
                self.cursor.advance();
            }
            let template = self.cursor.string()?;
            self.cursor.expect(",")?;
            return Ok(Callee::Assembly(template, self.cursor.string()?));
        }
        let is_symbol = self.cursor.token == Token::Global;
        if is_symbol && let Some(name) = bare(self.cursor.text).strip_prefix("llvm.") {
            self.cursor.advance();
            return Ok(Callee::Intrinsic(name));
        }
        let declared = is_symbol.then(|| self.module.find(bare(self.cursor.text))).flatten();
        self.objects.resumes |=
            declared.is_some_and(|id| self.module.globals[id].attributes.returns_twice);
        let callee = self.scalar(&Type::Pointer)?;
        // The linker makes a direct call work wherever the function is.
        if is_symbol && matches!(self.dag[callee].data, Data::Symbol { .. }) {
            self.dag.nodes[callee].op = self.cpu.addressing.callee;
        }
        Ok(Callee::Function(callee))
    }

    /// Skips function attributes and operand bundles, which end where the line does.
    fn call_attributes(&mut self) -> Result<()> {
        loop {
            let group = self.module.groups.get(self.cursor.text);
            self.objects.resumes |= self.cursor.text == "returns_twice"
                || group.is_some_and(|group| group.returns_twice);
            match (self.cursor.token, self.cursor.text) {
                (Token::Hash, text) if !text.starts_with("#dbg") => self.cursor.skip()?,
                (Token::String, _) | (_, "=" | "[") => self.cursor.skip()?,
                (Token::Word, word) if is_function_attribute(word) => {
                    self.cursor.skip_with_arguments()?
                }
                _ => return Ok(()),
            }
        }
    }
}

/// Attributes that people write after a call. LLVM's own output always uses a group.
fn is_function_attribute(word: &str) -> bool {
    word.starts_with("no") && word != "notail"
        || matches!(
            word,
            "readnone"
                | "readonly"
                | "memory"
                | "cold"
                | "hot"
                | "builtin"
                | "willreturn"
                | "returns_twice"
        )
        || matches!(
            word,
            "alwaysinline"
                | "optsize"
                | "minsize"
                | "convergent"
                | "allocsize"
                | "strictfp"
                | "ssp"
                | "uwtable"
        )
}
