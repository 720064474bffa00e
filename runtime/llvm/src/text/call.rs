//! Calls of functions, of intrinsics and of inline assembly.

use std::sync::Arc;

use smallvec::SmallVec;
use tdc_ir::{
    Build, Data, InlineAssembly, Manner, NodeId, Nodes, Op, Prototype, Result, Site, Symbol,
};

use super::attributes::Requests;
use super::constant::flags;
use super::function::Reader;
use super::intrinsic::{Call, is_ignored};
use super::lexer::{Token, bare};
use super::parameters::keep_result_in_memory;
use super::types::Type;
use crate::accepted::Kind;

enum Callee<'a> {
    Function(NodeId),
    Intrinsic(&'a str),
    Assembly(InlineAssembly),
}

/// What only intrinsics need to know about their arguments.
#[derive(Default)]
pub(super) struct Details {
    /// The alignment and the address space of each pointer.
    pub(super) pointers: SmallVec<[(u32, u16); 2]>,
    /// The string that an argument of type `metadata` holds.
    pub(super) text: Option<String>,
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn call(&mut self, manner: Manner) -> Result<Option<Nodes>> {
        let flags = flags(&mut self.cursor)?;
        let passing = self.input.passing(&mut self.cursor)?;
        let (result, variadic_after) = match self.read_type()? {
            Type::Function(function) => (function.result.clone(), function.variadic_after),
            result => (result, None),
        };
        let prototype = Prototype {
            convention: passing.convention(),
            variadic: variadic_after.is_some(),
            ..Prototype::default()
        };
        let mut site = Site { prototype, ..Site::default() };
        self.input
            .passed(&result, &passing, &mut site.prototype.results)
            .map_err(|why| self.fault(why))?;
        let callee = self.callee()?;
        if matches!(callee, Callee::Intrinsic(name) if is_ignored(name)) {
            self.cursor.skip()?;
            self.call_attributes()?;
            // Its operand bundles, if any, are promises too.
            if self.cursor.text == "[" {
                self.cursor.skip()?;
            }
            let zeros = self.each_element(&result, |build, ty, _| build.int(ty, 0))?;
            return Ok((result != Type::Void).then_some(zeros));
        }
        let details = self.arguments(&mut site, variadic_after, &callee)?;
        let requests = self.call_attributes()?;
        if self.cursor.eat("[") {
            return Err(
                self.fault(format!("the operand bundle {} is not supported", self.cursor.text))
            );
        }
        let results = match callee {
            Callee::Function(callee) => {
                if self.may_be_cpp(callee) {
                    keep_result_in_memory(&mut site.prototype.parameters);
                }
                self.build.with_results(Op::Call, &[callee], Site { manner, ..site })
            }
            Callee::Intrinsic(name) => {
                let trap_function = requests.and_then(|requests| requests.trap_function);
                let first = self.build.dag.nodes.next_key();
                let results = self.intrinsic(Call { name, site, details, trap_function })?;
                for &result in results.iter().filter(|&&own| own >= first) {
                    self.build.dag.nodes[result].flags = flags;
                }
                results
            }
            Callee::Assembly(assembly) => {
                site.manner = Manner::Assembly(self.build.objects.assemblies.len() as u32);
                self.build.objects.assemblies.push(assembly);
                self.build.with_results(Op::Assembly, &[], site)
            }
        };
        Ok((result != Type::Void).then_some(results))
    }

    fn may_be_cpp(&self, callee: NodeId) -> bool {
        match self.build.dag[callee].data {
            Data::Symbol { symbol: Symbol::Global(id), .. } => {
                self.input.entities[id].name.starts_with("_Z")
            }
            _ => self.input.has_mangled_names,
        }
    }

    fn callee(&mut self) -> Result<Callee<'a>> {
        if self.cursor.eat("asm") {
            // All assembly is taken to have effects, and the stack is always aligned.
            while self.cursor.eat("sideeffect") || self.cursor.eat("alignstack") {}
            let is_reversed = self.cursor.eat("inteldialect");
            if self.cursor.token == Token::Word {
                return Err(
                    self.fault(format!("assembly with `{}` is not supported", self.cursor.text))
                );
            }
            let template = self.cursor.text()?;
            self.cursor.expect(",")?;
            return Ok(Callee::Assembly(InlineAssembly {
                template,
                constraints: self.cursor.text()?,
                is_reversed,
            }));
        }
        if self.cursor.token == Token::Global
            && let Some(name) = bare(self.cursor.text).strip_prefix("llvm.")
        {
            self.cursor.advance();
            return Ok(Callee::Intrinsic(name));
        }
        let callee = self.single(&Type::Pointer(0))?;
        if let Data::Symbol { symbol: Symbol::Global(id), .. } = self.build.dag[callee].data {
            self.build.objects.resumes |= self.input.module.globals[id].attributes.returns_twice;
        }
        Ok(Callee::Function(callee))
    }

    fn arguments(
        &mut self,
        site: &mut Site,
        variadic_after: Option<usize>,
        callee: &Callee,
    ) -> Result<Details> {
        let (mut details, mut count) = (Details::default(), 0);
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            if count > 0 {
                self.cursor.expect(",")?;
            }
            count += 1;
            if let Callee::Intrinsic(name) = callee
                && self.cursor.eat("metadata")
            {
                let node = self.input.list_node(self.cursor.advance());
                let text = node.and_then(|mut node| node.eat("!").then(|| node.text().ok())?);
                details.text = Some(text.ok_or_else(|| self.unsupported_intrinsic(name))?);
                continue;
            } else if self.cursor.token == Token::Ellipsis {
                return Err(self.fault("a tail call cannot pass unnamed arguments on"));
            }
            let (ty, parameters) = (self.read_type()?, &mut site.prototype.parameters);
            let (passing, first) = (self.input.passing(&mut self.cursor)?, parameters.len());
            self.input.passed(&ty, &passing, parameters).map_err(|why| self.fault(why))?;
            for parameter in &mut parameters[first..] {
                parameter.variadic = variadic_after.is_some_and(|named| count > named);
            }
            site.values.extend(self.value(&ty)?);
            if let (Callee::Intrinsic(_), Some(space)) = (callee, ty.address_space()) {
                details.pointers.push((passing.alignment.unwrap_or(1), space));
            }
        }
        Ok(details)
    }

    /// Reads the function attributes after a call, which end where the next instruction starts.
    fn call_attributes(&mut self) -> Result<Option<Requests>> {
        let mut all = None;
        loop {
            let is_attribute = match self.cursor.token {
                Token::Hash => !self.cursor.text.starts_with("#dbg"),
                Token::Word => Kind::FunctionAttribute.has(self.cursor.text),
                token => token == Token::String,
            };
            if !is_attribute {
                return Ok(all);
            }
            let requests =
                all.get_or_insert_with(|| Requests::new(Arc::clone(&self.input.defaults)));
            self.input.function_attribute(&mut self.cursor, requests)?;
            self.build.objects.resumes |= requests.attributes.returns_twice;
        }
    }
}
