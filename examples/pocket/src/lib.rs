//! Pocket, a small language that tdc compiles without LLVM.

pub mod session;

use std::collections::HashMap;

use pest::Parser;
use pest::error::{Error, ErrorVariant};
use tdc_runtime::Target;
use tdc_runtime::build::{
    Block, Body, Data, Linkage, Module, Op, Parameter, Signature, Ty, Value, Variable,
};

use grammar::{Grammar, Rule};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "pocket.pest"]
    pub(crate) struct Grammar;
}

type Node<'a> = pest::iterators::Pair<'a, Rule>;
type Result<T> = std::result::Result<T, String>;

const C_INT: Ty = Ty::Int(32);

/// Functions by name, each with the number of its parameters unless it is `extern`.
type Known = HashMap<String, Option<usize>>;

/// The module for a program, or a message that shows its first mistake.
pub fn translate(source: &str, target: &'static Target) -> Result<Module> {
    translate_after(source, target, &mut Known::new())
}

/// The same for a program that may call the `known` functions, to which it adds its own.
fn translate_after(source: &str, target: &'static Target, known: &mut Known) -> Result<Module> {
    let program = Grammar::parse(Rule::program, source).map_err(|error| error.to_string())?;
    let items: Vec<Node> =
        program.flat_map(Node::into_inner).filter(|item| item.as_rule() != Rule::EOI).collect();
    let mut module = Module::new(target);
    let word = module.pointer_type();

    // Functions may call those that come after them, so all are declared first.
    let mut functions = Vec::new();
    for item in &items {
        let parts = children(item);
        let (name, count) = (parts[0].as_str(), parts.get(1).map(|all| children(all).len()));
        let global =
            module.declare_function(name, signature(count, word)).map_err(|why| at(item, why))?;
        known.insert(name.to_owned(), count);
        if item.as_rule() == Rule::function {
            functions.push((global, parts));
        }
    }
    for (global, parts) in functions {
        let mut outcome = Ok(());
        let defined = module.define_function(global, Linkage::External, |body| {
            let mut translator = Translator { body, word, known, scope: HashMap::new() };
            outcome = translator.function(&parts[1], &parts[2]);
        });
        outcome.and(defined.map_err(|why| at(&parts[0], why)))?;
    }
    Ok(module)
}

fn signature(parameters: Option<usize>, word: Ty) -> Signature {
    match parameters {
        Some(count) => Signature::new(vec![word; count], [word]),
        None => Signature::new([Parameter::Pointer], [C_INT]).variadic(),
    }
}

fn children<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    node.clone().into_inner().collect()
}

fn at(node: &Node, message: impl ToString) -> String {
    let variant = ErrorVariant::<Rule>::CustomError { message: message.to_string() };
    Error::new_from_span(variant, node.as_span()).to_string()
}

struct Translator<'a, 'b, 'm> {
    body: &'b mut Body<'m>,
    word: Ty,
    known: &'b Known,
    scope: HashMap<&'a str, Variable>,
}

impl<'a> Translator<'a, '_, '_> {
    fn function(&mut self, parameters: &Node<'a>, block: &Node<'a>) -> Result<()> {
        for (name, value) in children(parameters).iter().zip(self.body.parameters().to_vec()) {
            self.define(name, value);
        }
        self.block(block)?;
        if self.body.is_open() {
            let zero = self.body.int(self.word, 0);
            self.body.ret(&[zero]);
        }
        Ok(())
    }

    fn define(&mut self, name: &Node<'a>, value: Value) {
        let variable = self.body.new_variable(self.word);
        self.body.set(variable, value);
        self.scope.insert(name.as_str(), variable);
    }

    fn variable(&self, name: &Node) -> Result<Variable> {
        self.scope.get(name.as_str()).copied().ok_or_else(|| at(name, "there is no such variable"))
    }

    fn block(&mut self, block: &Node<'a>) -> Result<()> {
        let outer = self.scope.clone();
        for statement in children(block) {
            if !self.body.is_open() {
                return Err(at(&statement, "this comes after a `return`"));
            }
            self.statement(&statement)?;
        }
        self.scope = outer;
        Ok(())
    }

    /// Translates `block` at `start`, and goes on to `next` unless it returns.
    fn arm(&mut self, start: Block, block: Option<&Node<'a>>, next: Block) -> Result<()> {
        self.body.start(start);
        if let Some(block) = block {
            self.block(block)?;
        }
        if self.body.is_open() {
            self.body.jump(next);
        }
        Ok(())
    }

    fn branch(&mut self, condition: &Node, if_true: Block, if_false: Block) -> Result<()> {
        let operands = [self.expression(condition)?, self.body.int(self.word, 0)];
        let holds = self.body.operation(Op::Ne, &operands);
        self.body.branch(holds, if_true, if_false);
        Ok(())
    }

    fn statement(&mut self, statement: &Node<'a>) -> Result<()> {
        let parts = children(statement);
        match statement.as_rule() {
            Rule::definition => {
                let value = self.expression(&parts[1])?;
                self.define(&parts[0], value);
            }
            Rule::assignment => {
                let (variable, value) = (self.variable(&parts[0])?, self.expression(&parts[1])?);
                self.body.set(variable, value);
            }
            Rule::choice => {
                let [then, otherwise, after] = [(); 3].map(|()| self.body.new_block());
                self.branch(&parts[0], then, otherwise)?;
                self.arm(then, parts.get(1), after)?;
                self.arm(otherwise, parts.get(2), after)?;
                self.body.start(after);
            }
            Rule::repetition => {
                let [test, round, after] = [(); 3].map(|()| self.body.new_block());
                self.body.jump(test);
                self.body.start(test);
                self.branch(&parts[0], round, after)?;
                self.arm(round, parts.get(1), test)?;
                self.body.start(after);
            }
            Rule::exit => {
                let value = self.expression(&parts[0])?;
                self.body.ret(&[value]);
            }
            _ => _ = self.expression(statement)?,
        }
        Ok(())
    }

    fn expression(&mut self, node: &Node) -> Result<Value> {
        let (text, parts) = (node.as_str(), children(node));
        match node.as_rule() {
            Rule::number => {
                let number = text.parse().ok().filter(|&number| self.word.wrap(number) == number);
                Ok(self
                    .body
                    .int(self.word, number.ok_or_else(|| at(node, "this does not fit a word"))?))
            }
            Rule::name => self.variable(node).map(|variable| self.body.get(variable)),
            Rule::string => self.string(node).map_err(|why| at(node, why)),
            Rule::call => self.call(&parts[0], &parts[1..]),
            _ => {
                let mut left = self.expression(&parts[0])?;
                for [operator, right] in parts[1..].as_chunks().0 {
                    let operands = [left, self.expression(right)?];
                    left = self.body.operation(operation(operator.as_str()), &operands);
                    if operator.as_rule() == Rule::comparison {
                        left = self.body.convert(Op::ZExt, left, self.word);
                    }
                }
                Ok(left)
            }
        }
    }

    fn string(&mut self, node: &Node) -> std::result::Result<Value, tdc_runtime::Error> {
        let text = node.as_str().trim_matches('"').replace("\\n", "\n");
        let module = self.body.module();
        let global = module.declare_data(&format!("string.{}", node.as_span().start()))?;
        module.define_data(
            global,
            Linkage::Private,
            &Data::constant(1).bytes(text.as_bytes()).zeros(1),
        )?;
        Ok(self.body.address_of(global))
    }

    fn call(&mut self, name: &Node, arguments: &[Node]) -> Result<Value> {
        let count =
            *self.known.get(name.as_str()).ok_or_else(|| at(name, "there is no such function"))?;
        let module = self.body.module();
        let function = match module.find(name.as_str()) {
            Some(own) => own,
            None => module
                .declare_function(name.as_str(), signature(count, self.word))
                .map_err(|why| at(name, why))?,
        };
        let arguments: Vec<Value> =
            arguments.iter().map(|one| self.expression(one)).collect::<Result<_>>()?;
        let result = self.body.call(function, &arguments)[0];
        let is_narrow = count.is_none() && self.word != C_INT;
        Ok(if is_narrow { self.body.convert(Op::SExt, result, self.word) } else { result })
    }
}

fn operation(operator: &str) -> Op {
    match operator {
        "+" => Op::Add,
        "-" => Op::Sub,
        "*" => Op::Mul,
        "/" => Op::SDiv,
        "%" => Op::SRem,
        "==" => Op::Eq,
        "!=" => Op::Ne,
        "<" => Op::Lt,
        "<=" => Op::Le,
        ">" => Op::Gt,
        _ => Op::Ge,
    }
}

/// Runs the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/builder.md")]
struct Manual;
