//! One function on its way through the passes: timing, dumping and verifying each.

use std::time::{Duration, Instant};

use tdc_cpu::Cpu;
use tdc_cpu::failure::{Failure, Result};
use tdc_cpu::objects::Objects;
use tdc_ir::text::{Reader, Writer};
use tdc_ir::{Dag, Fault, GlobalId, Symbol};
use tdc_lower::Context;
use tdc_mc::statement::Statement;

use super::{Form, PASSES, Pass, Times, pass_names, place_of};
use crate::across::{Callees, Plan};
use crate::emit::Printer;
use crate::emit::listing::listing;
use crate::story::{Choice, Story};
use crate::{allocate, debug};
use tdc_machine::text::{read_code, register_names, write_code};
use tdc_machine::{FlagSources, Flow, Function, Operand, recheck};

/// What one global comes to.
#[derive(Default)]
pub struct Product {
    pub(crate) written: crate::emit::Written,
    pub(crate) dumps: String,
    pub(crate) warnings: Vec<Fault>,
    pub(crate) times: Option<Box<Times>>,
    /// The functions that it calls, of those that are compiled on demand.
    pub(crate) demands: Vec<GlobalId>,
}

impl Product {
    /// Adds what an outlined function has come to.
    pub(crate) fn append(&mut self, other: Product) {
        self.written.statements.extend(other.written.statements);
        self.demands.extend(other.demands);
    }
}

pub(crate) struct Unit<'a> {
    pub(super) printer: &'a Printer<'a>,
    pub(super) callees: &'a Callees,
    pub(crate) context: Context<'a>,
    /// The pass that comes next, and what the last has left.
    next: usize,
    form: Form,
    pub(super) dag: Dag,
    pub(crate) code: Function,
    pub(crate) objects: Objects,
    pub(super) flow: Option<Flow>,
    pub(super) bindings: Option<debug::Bindings>,
    pub(crate) plan: Plan,
    /// The pass that is running could have changed the flow of control, but has not.
    pub(super) keeps_flow: bool,
    /// Unfolding has added instructions. A dump does not say, and is taken to mean so.
    pub(super) has_grown: bool,
    pub(super) trace: Option<Vec<Choice>>,
    pub(super) story: Option<Box<Story>>,
    /// Its number, if it is code that has been taken out of the function in `context`.
    outlined: Option<usize>,
    product: Product,
}

pub(crate) enum Progress<'a> {
    Done(Product),
    /// It is to be small, and goes on once all such functions have come as far.
    Waiting(Box<Unit<'a>>),
}

/// Compiles a function as if it were the only one.
pub fn compile_function(
    printer: &Printer,
    id: GlobalId,
    function: tdc_ir::Function,
    cpu: &Cpu,
) -> Result<Product> {
    Unit::of(printer, &Callees::default(), id, function, cpu)?.finish()
}

impl<'a> Unit<'a> {
    pub(crate) fn of(
        printer: &'a Printer<'a>,
        callees: &'a Callees,
        id: GlobalId,
        function: tdc_ir::Function,
        cpu: &'a Cpu,
    ) -> Result<Unit<'a>> {
        let tdc_ir::Function { mut dag, objects } = function;
        let objects = Objects::new(objects, &printer.module.globals[id], &mut dag.prototype, cpu)?;
        Ok(Unit { dag, ..Unit::new(printer, callees, id, objects, cpu) })
    }

    /// Goes on from a dump. `reader` is at the words that say before or after which pass it was made.
    pub(crate) fn resumed(
        printer: &'a Printer<'a>,
        callees: &'a Callees,
        id: GlobalId,
        mut reader: Reader,
        cpu: &'a Cpu,
    ) -> Result<Unit<'a>> {
        let next = match reader.line().split_once(' ') {
            None => Some(0),
            Some(("before", pass)) => place_of(pass),
            Some(("after", pass)) => place_of(pass).map(|index| index + 1),
            _ => None,
        };
        let next = next.ok_or_else(|| reader.expected("`before` or `after`, and a pass"))?;
        let objects = Objects::read(reader.expect("\n")?, &printer.module.globals[id], cpu)?;
        let form = PASSES[next.saturating_sub(1)].leaves;
        let mut unit = Unit { next, form, ..Unit::new(printer, callees, id, objects, cpu) };
        if unit.form == Form::Dag {
            unit.dag = reader.get()?;
            unit.dag.verify()?;
        } else {
            unit.code = read_code(&mut reader, cpu.tables)?;
            unit.code.verify(cpu)?;
            unit.has_grown = unit.code.is_unfolded;
        }
        unit.objects.names = reader.names;
        Ok(unit)
    }

    /// The outlined function with this number, which has come as far as this one.
    pub(crate) fn beside(&self, number: usize, code: Function, objects: Objects) -> Unit<'a> {
        let Unit { printer, callees, context: Context { id, cpu, .. }, next, form, .. } = *self;
        let outlined = Some(number);
        Unit { next, form, code, outlined, ..Unit::new(printer, callees, id, objects, cpu) }
    }

    fn new(
        printer: &'a Printer<'a>,
        callees: &'a Callees,
        id: GlobalId,
        objects: Objects,
        cpu: &'a Cpu,
    ) -> Unit<'a> {
        let options = printer.options;
        Unit {
            printer,
            callees,
            next: 0,
            plan: Plan::default(),
            outlined: None,
            context: Context { module: printer.module, id, cpu },
            form: Form::Dag,
            objects,
            dag: Dag::default(),
            code: Function::default(),
            flow: None,
            bindings: None,
            keeps_flow: false,
            has_grown: false,
            story: None,
            trace: options.trace_selection.then(Vec::new),
            product: Product {
                times: options.time_passes.then(|| Box::new([Duration::ZERO; PASSES.len() + 1])),
                ..Product::default()
            },
        }
    }

    /// Runs the passes that need no plan. `start` is when reading began, if passes are timed.
    pub(crate) fn begin(mut self, start: Option<Instant>) -> Result<Progress<'a>> {
        let (options, Context { id, cpu, .. }) = (self.printer.options, self.context);
        self.run_until("outline", start)?;
        if self.form == Form::Final && !self.has_stopped() {
            self.callees.publish(id, &self.code, cpu);
            if cpu.prefers_size() && options.optimise {
                return Ok(Progress::Waiting(Box::new(self)));
            }
        }
        self.finish().map(Progress::Done)
    }

    /// Whether `stop_after` names a pass that has run.
    fn has_stopped(&self) -> bool {
        let last = PASSES[..self.next].last().map(|pass| pass.name);
        last.is_some() && self.printer.options.stop_after.as_deref() == last
    }

    /// Stops before the pass called `end`, if there is one.
    pub(crate) fn run_until(&mut self, end: &str, mut start: Option<Instant>) -> Result<()> {
        let (options, end) = (self.printer.options, place_of(end).unwrap_or(PASSES.len()));
        while self.next < end && !self.has_stopped() {
            if PASSES[self.next].runs(options) {
                let start = start.take().or_else(|| options.time_passes.then(Instant::now));
                self.run(self.next, start, self.context.cpu)?;
            }
            self.next += 1;
        }
        Ok(())
    }

    /// The bytes that the code takes if it is finished as it stands.
    pub(crate) fn final_size(&mut self) -> Result<i64> {
        let (code, cpu) = (self.code.clone(), self.context.cpu);
        for pass in PASSES[self.next..].iter().filter(|pass| pass.is_required) {
            (pass.run)(self, cpu)?;
        }
        let done = std::mem::replace(&mut self.code, code);
        let padded = |&block| done.block_size(cpu, block) + i64::from(done.blocks[block].alignment);
        Ok(done.layout.iter().map(padded).sum())
    }

    pub(crate) fn finish(mut self) -> Result<Product> {
        let (printer, Context { id, cpu, .. }) = (self.printer, self.context);
        self.run_until("", None)?;
        if self.has_stopped() {
            let dump = self.dump("after", &PASSES[self.next - 1]);
            self.product.written.statements = vec![Statement::Text(dump)];
            return Ok(self.product);
        }
        let start = printer.options.time_passes.then(Instant::now);
        if let Some(bindings) = &self.bindings {
            debug::locate_all(&mut self.code);
            self.product.written.described =
                Some(debug::describe(&self.code, bindings, &self.objects, printer.module, cpu));
        }
        let (names, described) =
            (printer.names(id, &self.objects), self.product.written.described.as_ref());
        self.product.written.statements = match self.outlined {
            Some(number) => printer.outlined(number, &self.code, names, cpu)?,
            None => printer.function(&self.code, &names, described, cpu)?,
        };
        self.record(PASSES.len(), start);
        Ok(self.into_product())
    }

    /// Compiles the function only to record how. `times` are those of a run that recorded nothing.
    pub(crate) fn explain(mut self, text: &str, times: &Times) -> Result<Story> {
        let (printer, Context { module, id, cpu }) = (self.printer, self.context);
        let source = (module, &module.globals[id], text);
        let story = Story::new(source, &mut self.dag, &mut self.objects, pass_names(), cpu);
        (self.story, self.trace) = (Some(story.into()), Some(Vec::new()));
        for (index, pass) in PASSES.iter().enumerate().filter(|own| own.1.runs(printer.options)) {
            self.run(index, None, cpu)?;
            if let Some(story) = &mut self.story {
                let code = (&self.dag, &mut self.code);
                story.add_stage((index, pass.name), code, (module, &self.objects), times[index]);
            }
        }
        let blocks = listing(&self.code, &printer.names(id, &self.objects), cpu)?;
        Ok(Story { blocks, ..*self.story.expect("it was given one") })
    }

    fn run(&mut self, index: usize, start: Option<Instant>, cpu: &Cpu) -> Result<()> {
        let (pass, options) = (&PASSES[index], self.printer.options);
        if options.print_before.iter().any(|name| name == pass.name) {
            self.product.dumps += &self.dump("before", pass);
        }
        let before = (options.verify && pass.reorders).then(|| self.code.clone());
        let flags = options.verify.then(|| FlagSources::of(&self.code, cpu));
        (pass.run)(self, cpu).map_err(|failure| self.with_trace(failure))?;
        if pass.changes_flow && !std::mem::take(&mut self.keeps_flow) {
            self.flow = None;
        }
        self.form = pass.leaves;
        self.record(index, start);
        if let Some(choices) = self.trace.take_if(|choices| !choices.is_empty()) {
            if let Some(story) = &mut self.story {
                story.choices = choices;
            } else if self.is_shown() {
                self.product.dumps += &format!("# @{}\n", self.context.function().name);
                self.product.dumps.extend(choices.iter().rev().map(|own| own.text(cpu.tables)));
            }
        }
        if let Some(flags) = flags {
            self.verify(before.as_ref(), &flags, cpu)
                .map_err(|why| format!("the code is wrong after `{}`: {why}", pass.name))?;
        }
        if options.print_after.iter().any(|name| name == pass.name) {
            self.product.dumps += &self.dump("after", pass);
        }
        Ok(())
    }

    /// The last node that was traced is the one without a pattern.
    fn with_trace(&self, mut failure: Failure) -> Failure {
        if let Some(choice) = self.trace.as_ref().and_then(|choices| choices.last()) {
            let reasons = choice.text(self.context.cpu.tables);
            failure.message += &format!("\n{}", reasons.trim_end());
        }
        failure
    }

    pub(crate) fn with_flow<T>(
        &mut self,
        pass: impl FnOnce(&mut Function, &mut Objects, &Flow) -> T,
    ) -> T {
        let flow = self.flow.get_or_insert_with(|| Flow::new(&self.code, self.context.cpu));
        pass(&mut self.code, &mut self.objects, flow)
    }

    fn record(&mut self, index: usize, start: Option<Instant>) {
        if let Some((times, start)) = self.product.times.as_mut().zip(start) {
            times[index] = start.elapsed();
        }
    }

    fn is_shown(&self) -> bool {
        let wanted = &self.printer.options.print_functions;
        self.outlined.is_none()
            && (wanted.is_empty() || wanted.contains(&self.context.function().name))
    }

    fn dump(&self, when: &str, pass: &Pass) -> String {
        if !self.is_shown() {
            return String::new();
        }
        let Context { module, id, cpu } = self.context;
        let registers = register_names(cpu.tables);
        let mut writer = Writer::new(module, &registers, &self.objects.names);
        writer.text("# ").put(&id).text(&format!(" {when} {}\n", pass.name));
        self.objects.write(cpu, &mut writer);
        if self.form == Form::Dag {
            writer.put(&self.dag);
        } else {
            write_code(&self.code, cpu.tables, &mut writer);
        }
        writer.out + "\n"
    }

    /// `before` is the code that a pass has only reordered.
    fn verify(
        &self,
        before: Option<&Function>,
        flags: &FlagSources,
        cpu: &Cpu,
    ) -> Result<(), String> {
        if self.form == Form::Dag {
            return self.dag.verify();
        }
        self.code.verify(cpu)?;
        flags.verify(&self.code, cpu)?;
        match self.form {
            Form::Ssa => self.code.verify_ssa(cpu)?,
            Form::Allocated => allocate::check(&self.code, cpu)?,
            _ => {}
        }
        before.map_or(Ok(()), |before| recheck::recheck(before, &self.code, cpu))
    }

    fn into_product(mut self) -> Product {
        let function = self.context.function();
        if let Some(limit) = function.attributes.largest_frame
            && self.code.frame_size > limit.into()
        {
            let (name, size) = (&function.name, self.code.frame_size);
            let message =
                format!("the frame of `@{name}` takes {size} bytes, which is more than {limit}");
            self.objects.warnings.push(Fault::new(function.origin, message));
        }
        for operand in self.code.operands.iter().filter(|_| self.printer.has_demands()) {
            let name = match *operand {
                Operand::Symbol(Symbol::Global(id), _) => &self.context.module.globals[id].name,
                Operand::Symbol(Symbol::Named(index), _) => &self.objects.names[index as usize],
                _ => continue,
            };
            self.product.demands.extend(self.printer.on_demand(name));
        }
        Product { warnings: self.objects.warnings, ..self.product }
    }
}
