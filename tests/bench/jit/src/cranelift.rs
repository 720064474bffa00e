//! Pocket for Cranelift, without strings and C's functions. It takes only valid programs.

use std::collections::HashMap;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Block, InstBuilder, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};
use pest::Parser;

#[derive(pest_derive::Parser)]
#[grammar = "../../../examples/pocket/src/pocket.pest"]
struct Grammar;

type Node<'a> = pest::iterators::Pair<'a, Rule>;

/// The module, and the address of its `main`.
pub(crate) fn compile(source: &str) -> (JITModule, *const ()) {
    let builder = JITBuilder::with_flags(&[("opt_level", "speed"), ("enable_verifier", "false")], default_libcall_names());
    let mut module = JITModule::new(builder.expect("Cranelift has the host's CPU"));
    let program = Grammar::parse(Rule::program, source).expect("the program is valid");
    let items = program.flat_map(Node::into_inner).filter(|item| item.as_rule() == Rule::function);
    let items = Vec::from_iter(items.map(|item| children(&item)));
    let mut functions = HashMap::new();
    for parts in &items {
        let mut signature = module.make_signature();
        signature.params = vec![AbiParam::new(I64); children(&parts[1]).len()];
        signature.returns.push(AbiParam::new(I64));
        let id = module.declare_function(parts[0].as_str(), Linkage::Export, &signature);
        functions.insert(parts[0].as_str(), id.expect("each name is declared once"));
    }
    let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    for parts in &items {
        let id = functions[parts[0].as_str()];
        context.func.signature = module.declarations().get_function_decl(id).signature.clone();
        let body = FunctionBuilder::new(&mut context.func, &mut scratch);
        let (scope, functions) = (HashMap::new(), &functions);
        Translator { body, module: &mut module, functions, scope, is_open: true }.function(parts);
        module.define_function(id, &mut context).expect("the function compiles");
        module.clear_context(&mut context);
    }
    module.finalize_definitions().expect("the module links");
    let entry = module.get_finalized_function(functions["main"]).cast();
    (module, entry)
}

fn children<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    node.clone().into_inner().collect()
}

struct Translator<'a, 'b> {
    body: FunctionBuilder<'b>,
    module: &'b mut JITModule,
    functions: &'b HashMap<&'a str, FuncId>,
    scope: HashMap<&'a str, Variable>,
    is_open: bool,
}

impl<'a> Translator<'a, '_> {
    fn function(mut self, parts: &[Node<'a>]) {
        let entry = self.body.create_block();
        self.body.append_block_params_for_function_params(entry);
        self.start(entry);
        for (name, value) in children(&parts[1]).iter().zip(self.body.block_params(entry).to_vec()) {
            self.define(name, value);
        }
        self.block(&parts[2]);
        if self.is_open {
            let zero = self.body.ins().iconst(I64, 0);
            self.body.ins().return_(&[zero]);
        }
        self.body.seal_all_blocks();
        self.body.finalize(self.module.target_config());
    }

    fn start(&mut self, block: Block) {
        self.body.switch_to_block(block);
        self.is_open = true;
    }

    fn define(&mut self, name: &Node<'a>, value: Value) {
        let variable = self.body.declare_var(I64);
        self.body.def_var(variable, value);
        self.scope.insert(name.as_str(), variable);
    }

    fn block(&mut self, block: &Node<'a>) {
        let outer = self.scope.clone();
        children(block).iter().for_each(|statement| self.statement(statement));
        self.scope = outer;
    }

    fn arm(&mut self, start: Block, block: Option<&Node<'a>>, next: Block) {
        self.start(start);
        block.into_iter().for_each(|block| self.block(block));
        if self.is_open {
            self.body.ins().jump(next, &[]);
        }
    }

    fn branch(&mut self, condition: &Node, if_true: Block, if_false: Block) {
        let holds = self.expression(condition);
        self.body.ins().brif(holds, if_true, &[], if_false, &[]);
    }

    fn statement(&mut self, statement: &Node<'a>) {
        let parts = children(statement);
        match statement.as_rule() {
            Rule::definition => {
                let value = self.expression(&parts[1]);
                self.define(&parts[0], value);
            }
            Rule::assignment => {
                let value = self.expression(&parts[1]);
                self.body.def_var(self.scope[parts[0].as_str()], value);
            }
            Rule::choice => {
                let [then, otherwise, after] = [(); 3].map(|()| self.body.create_block());
                self.branch(&parts[0], then, otherwise);
                self.arm(then, parts.get(1), after);
                self.arm(otherwise, parts.get(2), after);
                self.start(after);
            }
            Rule::repetition => {
                let [test, round, after] = [(); 3].map(|()| self.body.create_block());
                self.body.ins().jump(test, &[]);
                self.start(test);
                self.branch(&parts[0], round, after);
                self.arm(round, parts.get(1), test);
                self.start(after);
            }
            Rule::exit => {
                let value = self.expression(&parts[0]);
                self.body.ins().return_(&[value]);
                self.is_open = false;
            }
            _ => _ = self.expression(statement),
        }
    }

    fn expression(&mut self, node: &Node) -> Value {
        let (text, parts) = (node.as_str(), children(node));
        match node.as_rule() {
            Rule::number => self.body.ins().iconst(I64, text.parse::<i64>().expect("it fits")),
            Rule::name => self.body.use_var(self.scope[text]),
            Rule::call => {
                let arguments = Vec::from_iter(parts[1..].iter().map(|own| self.expression(own)));
                let id = self.functions[parts[0].as_str()];
                let callee = self.module.declare_func_in_func(id, self.body.func);
                let call = self.body.ins().call(callee, &arguments);
                self.body.inst_results(call)[0]
            }
            _ => {
                let mut left = self.expression(&parts[0]);
                for [operator, right] in parts[1..].as_chunks().0 {
                    let right = self.expression(right);
                    left = self.operation(operator.as_str(), left, right);
                }
                left
            }
        }
    }

    fn operation(&mut self, operator: &str, left: Value, right: Value) -> Value {
        let condition = match operator {
            "+" => return self.body.ins().iadd(left, right),
            "-" => return self.body.ins().isub(left, right),
            "*" => return self.body.ins().imul(left, right),
            "/" => return self.body.ins().sdiv(left, right),
            "%" => return self.body.ins().srem(left, right),
            "==" => IntCC::Equal,
            "!=" => IntCC::NotEqual,
            "<" => IntCC::SignedLessThan,
            "<=" => IntCC::SignedLessThanOrEqual,
            ">" => IntCC::SignedGreaterThan,
            _ => IntCC::SignedGreaterThanOrEqual,
        };
        let holds = self.body.ins().icmp(condition, left, right);
        self.body.ins().uextend(I64, holds)
    }
}
