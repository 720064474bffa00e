//! Calls, and inline assembly that has no instructions.

use smallvec::SmallVec;
use tdc_tables::{Op, Ty};

use super::Type;
use super::constant::flags;
use super::function::Reader;
use super::intrinsic::is_ignored;
use super::lexer::{Token, bare};
use crate::dag::{Data, NodeId, Nodes, Prototype, Site};
use crate::error::Result;

enum Callee<'a> {
    Function(NodeId),
    Intrinsic(&'a str),
    /// The constraints of an empty template.
    Assembly(&'a str),
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn call(&mut self) -> Result<Option<Nodes>> {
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
            let undefined = self.each_scalar(&result, |dag, ty, _| dag.push_constant(ty, 0))?;
            return Ok((result != Type::Void).then_some(undefined));
        }
        let (mut values, mut alignments) = (Nodes::new(), SmallVec::<[u32; 4]>::new());
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            if !alignments.is_empty() {
                self.cursor.expect(",")?;
            }
            if let (Callee::Intrinsic(name), "metadata") = (&callee, self.cursor.text) {
                return Err(self.fault(format!("the intrinsic `llvm.{name}` is not supported")));
            }
            let (ty, first) = (self.read_type()?, prototype.parameters.len());
            let attributes = self.module.attributes(&mut self.cursor)?;
            self.module
                .passed(&ty, &attributes, &mut prototype.parameters)
                .map_err(|why| self.fault(why))?;
            let variadic = variadic_after.is_some_and(|named| alignments.len() >= named);
            prototype.parameters[first..]
                .iter_mut()
                .for_each(|parameter| parameter.variadic = variadic);
            values.extend(self.value(&ty)?);
            alignments.push(attributes.alignment.unwrap_or(1));
        }
        self.call_attributes()?;
        let site = Site { prototype, values, ..Site::default() };
        let results = match callee {
            Callee::Function(callee) => self.emit_call(callee, site),
            Callee::Intrinsic(name) => self.intrinsic(name, site, &alignments)?,
            Callee::Assembly(constraints) => self.empty_assembly(constraints, &site)?,
        };
        Ok((result != Type::Void).then_some(results))
    }

    pub(super) fn emit_call(&mut self, callee: NodeId, site: Site) -> Nodes {
        let results = site.prototype.results.clone();
        self.dag.sites.push(site);
        let call =
            self.node(Op::Call, Ty::Void, &[callee], Data::Index(self.dag.sites.len() as u32 - 1));
        self.results(&results, call)
    }

    fn callee(&mut self) -> Result<Callee<'a>> {
        if self.cursor.eat("asm") {
            while self.cursor.token == Token::Word {
                self.cursor.advance();
            }
            if !self.cursor.string()?.trim().is_empty() {
                return Err(self.fault("inline assembly with instructions in it is not supported"));
            }
            self.cursor.expect(",")?;
            return self.cursor.string().map(Callee::Assembly);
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
        if is_symbol && self.dag[callee].op == Op::GotGlobal {
            self.dag.nodes[callee].op = Op::Global;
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

    /// Such assembly is a barrier to the optimiser. An output that is tied to an input has its value.
    fn empty_assembly(&mut self, constraints: &str, site: &Site) -> Result<Nodes> {
        let types = crate::dag::Passed::elements(&site.prototype.results);
        let mut outputs: Nodes =
            types.map(|ty| self.node(Op::Undef, ty, &[], Data::None)).collect();
        let has_argument = |code: &&str| !code.starts_with(['~', '=']) || code.starts_with("=*");
        for (code, &value) in constraints.split(',').filter(has_argument).zip(&site.values) {
            // A tie counts all outputs, but those in memory are not among the results.
            let tie = code.split('|').next().and_then(|first| first.parse::<usize>().ok());
            let direct = |index| {
                constraints.split(',').take(index).filter(|code| !code.starts_with("=*")).count()
            };
            match tie.and_then(|index| outputs.get_mut(direct(index))) {
                Some(output) if self.dag[*output].ty == self.dag[value].ty => *output = value,
                None if !code.contains('{') => {}
                _ => return Err(self.fault(format!("the constraint `{code}` is not supported"))),
            }
        }
        if constraints.split(',').any(|code| code.starts_with("={")) {
            return Err(self.fault("an output in a named register is not supported"));
        }
        self.node(Op::Barrier, Ty::Void, &[], Data::None);
        Ok(outputs)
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
