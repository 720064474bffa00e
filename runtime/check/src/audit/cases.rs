//! Builds the small functions that the audit compiles, and compiles them.

use rustc_hash::FxHashMap;
use tdc_backend::Cpu;
use tdc_backend::emit::Printer;
use tdc_backend::failure::{Cause, Failure};
use tdc_backend::pipeline::compile_function;
use tdc_backend::{FileType, Options};
use tdc_ir::{
    Access, AccessKind, Body, Build, Builder, Data, Datum, Exit, GlobalId, Module, NodeId, Op,
    Passed, Program, Prototype, Site, Symbol, ThreadModel, Ty,
};

use super::{Kind, search};

/// For how many operations that lack a pattern one is looked for. Each may take some seconds.
const MAX_SEARCHES: usize = 6;

/// Functions, and the globals that they can refer to.
pub(super) struct Cases<'a> {
    pub(super) cpu: &'a Cpu,
    program: Program,
    /// Each function, and what it means if that fails.
    kinds: Vec<(GlobalId, Kind)>,
    pub(super) callee: GlobalId,
    /// Variables in this module and in another, and the same for each thread.
    pub(super) variables: [GlobalId; 2],
    pub(super) thread_variables: [GlobalId; 2],
}

/// One function, with three parameters of one type and a pointer.
pub(super) struct Case {
    pub(super) build: Builder,
    pub(super) a: NodeId,
    pub(super) b: NodeId,
    pub(super) c: NodeId,
    pub(super) p: NodeId,
    callee: GlobalId,
}

impl<'a> Cases<'a> {
    pub(super) fn new(cpu: &'a Cpu) -> Cases<'a> {
        let mut program = Program::new(Module::new(cpu.tables.pointer, cpu.tables.big_endian));
        let [callee, here, outside, own, shared] =
            ["callee", "here", "outside", "own", "shared"].map(|name| program.declare(name));
        for id in [here, outside, own, shared] {
            program.module.globals[id].alignment = 8;
        }
        for id in [here, own] {
            program.define(id, Body::Variable(vec![Datum::Zeros(512)]));
            program.module.globals[id].is_local = true;
        }
        for id in [own, shared] {
            program.module.globals[id].thread_model = Some(ThreadModel::Dynamic);
        }
        Cases {
            cpu,
            program,
            kinds: Vec::new(),
            callee,
            variables: [here, outside],
            thread_variables: [own, shared],
        }
    }

    /// A function that returns what `body` gives, if anything.
    pub(super) fn add(
        &mut self,
        kind: Kind,
        ty: Ty,
        body: impl FnOnce(&mut Case) -> Option<NodeId>,
    ) {
        let mut build = Builder::new(self.cpu.tables.pointer);
        let [a, b, c] = [(); 3].map(|()| build.parameter(Passed::scalar(ty)));
        let p = build.parameter(Passed::pointer(build.pointer));
        let mut case = Case { build, a, b, c, p, callee: self.callee };
        let result = body(&mut case);
        let mut build = case.build;
        let results = result.map(|value| Passed::scalar(build.ty(value)));
        build.dag.prototype.results.extend(results);
        build.end_with_return(result.into_iter().collect());
        let id = self.program.declare(&format!("f{}", self.kinds.len()));
        self.program.define(id, Body::Function(build.finish()));
        self.kinds.push((id, kind));
    }

    pub(super) fn value(&mut self, ty: Ty, body: impl FnOnce(&mut Case) -> NodeId) {
        self.add(Kind::Operation, ty, |case| Some(body(case)));
    }

    pub(super) fn effect(&mut self, ty: Ty, body: impl FnOnce(&mut Case)) {
        self.add(Kind::Operation, ty, |case| {
            body(case);
            None
        });
    }

    pub(super) fn failures(&self) -> Vec<(Kind, String)> {
        let cpu = self.cpu;
        let mut options = Options::default();
        // Only a description with a machine number is expected to have its relocations.
        if cpu.tables.elf.machine != 0 {
            options.file_type = FileType::Object;
        }
        let printer =
            match Printer::new(&self.program, cpu.tables, cpu.addressing.linking, &options) {
                Ok(printer) => printer,
                Err(fault) => return vec![(Kind::Operation, fault.message().to_owned())],
            };
        let (mut failures, mut offers) = (Vec::new(), FxHashMap::default());
        for &(id, usual) in &self.kinds {
            if let Some(Body::Function(function)) = self.program.bodies[id].clone()
                && let Err(failure) = compile_function(&printer, id, function, cpu)
            {
                let mut message = failure.message.clone();
                if let Cause::Operation(signature) = failure.cause {
                    let is_worth_it =
                        offers.len() < MAX_SEARCHES || offers.contains_key(&signature);
                    let search = || search::pattern_for(cpu.tables, cpu.features, signature);
                    if is_worth_it
                        && let Some(line) = offers.entry(signature).or_insert_with(search)
                    {
                        message += &format!("; this one passes the tests:\n{line}");
                    }
                }
                failures.push((kind_of(&failure).unwrap_or(usual), message));
            }
        }
        failures
    }
}

/// Some failures can happen in any function.
fn kind_of(failure: &Failure) -> Option<Kind> {
    match failure.cause {
        Cause::Request | Cause::Operation(_) => None,
        Cause::Cycle => Some(Kind::Loop),
        Cause::Constant => Some(Kind::Constant),
        Cause::Move => Some(Kind::Move),
        Cause::FrameOffset => Some(Kind::FrameOffset),
        Cause::Encoding => Some(Kind::Encoding),
    }
}

pub(super) fn volatile(ty: Ty) -> Access {
    Access { kind: AccessKind::Volatile, ..Access::aligned(ty) }
}

impl Case {
    pub(super) fn convert(&mut self, op: Op, value: NodeId, ty: Ty) -> NodeId {
        self.build.node(op, ty, &[value], Data::None)
    }

    /// The scalar with these bits.
    pub(super) fn constant(&mut self, ty: Ty, bits: i64) -> NodeId {
        let bits = self.build.int(ty.to_int(), bits);
        self.build.reinterpret(bits, ty)
    }

    /// A call of a function in another module.
    pub(super) fn call(&mut self, values: &[NodeId], variadic: bool) {
        let callee = self.build.address_of(Symbol::Global(self.callee), self.build.pointer, 1);
        let parameters =
            values.iter().map(|&value| Passed { variadic, ..Passed::scalar(self.build.ty(value)) });
        let prototype =
            Prototype { parameters: parameters.collect(), variadic, ..Prototype::default() };
        self.build.with_results(
            Op::Call,
            &[callee],
            Site { prototype, values: values.into(), ..Site::default() },
        );
    }

    pub(super) fn only_if(&mut self, condition: NodeId, body: impl FnOnce(&mut Case)) {
        let (yes, after) = (self.build.new_block(), self.build.new_block());
        self.build.end_with_branch(condition, Exit::new(yes, &[]), Exit::new(after, &[]));
        self.build.start(yes);
        body(self);
        self.build.end_with_jump(Exit::new(after, &[]));
        self.build.start(after);
    }

    /// Ends the block by `terminator`, with edges to `count` blocks that each do something else.
    pub(super) fn fan_out(&mut self, count: i64, terminator: impl FnOnce(&mut Builder)) {
        let blocks: Vec<_> = (0..count).map(|_| self.build.new_block()).collect();
        let after = self.build.new_block();
        for &block in &blocks {
            self.build.add_edge(Exit::new(block, &[]));
        }
        terminator(&mut self.build);
        for (block, number) in blocks.into_iter().zip(0..) {
            self.build.start(block);
            let number = self.build.int(Ty::Int(8), number);
            self.build.store(number, self.p, volatile(Ty::Int(8)));
            self.build.end_with_jump(Exit::new(after, &[]));
        }
        self.build.start(after);
    }
}
