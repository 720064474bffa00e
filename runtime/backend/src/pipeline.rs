//! The passes that take one function from IR to statements, as rows of a table.

use std::time::{Duration, Instant};

use crate::machine::text::{read_code, register_names, write_code};
use tdc_ir::text::{Reader, Writer};
use tdc_ir::{Dag, Error, Fault, GlobalId, Symbol};
use tdc_mc::statement::Statement;

use crate::emit::Printer;
use crate::emit::listing::listing;
use crate::finish::{delay, frame, landings, layout, measure, packetise, pools, relax, unfold};
use crate::machine::{FlagSources, Flow, Function, Operand, recheck};
use crate::optimise::{motion, peephole, predicate, prune, retests, reuse, schedule, tails};
use crate::story::{Choice, Story};
use crate::{Options, allocate, debug, machine, select};
use tdc_cpu::Cpu;
use tdc_cpu::failure::{Failure, Result};
use tdc_cpu::objects::Objects;
use tdc_lower::Context;

type Run = fn(&mut Unit, &Cpu) -> Result<()>;

struct Pass {
    name: &'static str,
    run: Run,
    /// Whether it runs at `-O0`.
    is_required: bool,
    /// What the function is afterwards, which says how to verify and dump it.
    leaves: Form,
    /// It only reorders instructions, so its result can be compared with its input.
    reorders: bool,
    /// It may add or remove edges, after which the flow of control is worked out again.
    changes_flow: bool,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Form {
    Dag,
    Ssa,
    Allocated,
    Final,
}

const fn required(name: &'static str, leaves: Form, run: Run) -> Pass {
    Pass { name, run, is_required: true, leaves, reorders: false, changes_flow: false }
}

const fn optional(name: &'static str, leaves: Form, run: Run) -> Pass {
    Pass { is_required: false, ..required(name, leaves, run) }
}

impl Pass {
    fn runs(&self, options: &Options) -> bool {
        self.is_required
            || options.optimise && options.disabled.iter().all(|name| name != self.name)
    }
    const fn reordering(self) -> Pass {
        Pass { reorders: true, ..self }
    }

    const fn changing_flow(self) -> Pass {
        Pass { changes_flow: true, ..self }
    }
}

#[allow(clippy::unit_arg, reason = "it keeps each row short")]
const PASSES: [Pass; 32] = [
    // Reading makes the unit. All that is left is to take note of the markers, which lowering
    // drops.
    required("read", Form::Dag, |u, _| {
        let is_described =
            !u.objects.scopes.is_empty() && !u.context.module.debug.entries.is_empty();
        Ok(u.bindings = is_described.then(|| debug::Bindings::new(&mut u.dag, &u.objects)))
    }),
    required("vectors", Form::Dag, |u, cpu| {
        tdc_lower::lower_vectors(&mut u.dag, &mut u.objects, cpu)
    }),
    required("expand", Form::Dag, |u, _| tdc_lower::expand(&mut u.dag, &mut u.objects, u.context)),
    optional("induction", Form::Dag, |u, cpu| Ok(tdc_lower::reduce_strength(&mut u.dag, cpu))),
    optional("merge-params", Form::Dag, |u, _| Ok(tdc_lower::merge_params(&mut u.dag))),
    required("legalise", Form::Dag, |u, _| {
        tdc_lower::legalise(&mut u.dag, &mut u.objects, u.context)
    }),
    optional("merge-stores", Form::Dag, |u, cpu| {
        Ok(tdc_lower::merge_stores(&mut u.dag, &u.objects.attributes, cpu))
    }),
    required("select", Form::Ssa, |u, cpu| {
        u.story.iter_mut().for_each(|story| story.tell_nodes_apart(&mut u.dag));
        u.code =
            select::select(&mut std::mem::take(&mut u.dag), &u.objects, cpu, u.trace.as_mut())?;
        Ok(())
    }),
    required("split-edges", Form::Ssa, |u, _| Ok(machine::split_critical_edges(&mut u.code)))
        .changing_flow(),
    optional("hoist", Form::Ssa, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| motion::hoist(code, flow, cpu)))
    }),
    optional("sink", Form::Ssa, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| motion::sink(code, flow, cpu)))
    }),
    optional("schedule", Form::Ssa, |u, cpu| Ok(schedule::schedule(&mut u.code, cpu))).reordering(),
    required("regalloc", Form::Allocated, |u, cpu| {
        let flow = u.flow.get_or_insert_with(|| Flow::new(&u.code));
        let stays = u.story.as_mut().map(|story| &mut story.stays);
        allocate::allocate(&mut u.code, &mut u.objects, flow, cpu, stays)?;
        Ok(debug::tag_values(&mut u.code, cpu))
    }),
    optional("reuse", Form::Final, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| reuse::reuse_registers(code, flow, cpu)))
    }),
    required("frame", Form::Final, |u, cpu| frame::build_frame(&mut u.code, &u.objects, cpu)),
    optional("peephole", Form::Final, |u, cpu| {
        Ok(u.with_flow(|code, objects, flow| peephole::join(code, objects, flow, cpu)))
    }),
    required("unfold", Form::Final, |u, cpu| unfold::unfold(&mut u.code, cpu)),
    optional("rejoin", Form::Final, |u, cpu| {
        if u.code.is_unfolded {
            u.with_flow(|code, objects, flow| {
                prune::prune(code, objects, flow, cpu);
                peephole::join(code, objects, flow, cpu);
                // A value that is now passed on directly need not be stored.
                prune::prune(code, objects, flow, cpu);
            });
        }
        Ok(())
    }),
    optional("predicate", Form::Final, |u, cpu| {
        u.keeps_flow = !u.with_flow(|code, _, flow| predicate::predicate(code, flow, cpu));
        Ok(())
    })
    .changing_flow(),
    optional("retests", Form::Final, |u, cpu| Ok(retests::drop_retests(&mut u.code, cpu))),
    optional("merge-tails", Form::Final, |u, cpu| {
        u.keeps_flow = !u.with_flow(|code, _, flow| tails::merge_tails(code, flow, cpu));
        Ok(())
    })
    .changing_flow(),
    required("shorten", Form::Final, |u, cpu| Ok(peephole::shorten(&mut u.code, cpu))),
    required("layout", Form::Final, |u, cpu| {
        Ok(u.with_flow(|code, objects, flow| layout::lay_out(code, objects, flow, cpu)))
    })
    .changing_flow(),
    required("landings", Form::Final, |u, cpu| {
        landings::mark_landings(&mut u.code, &u.objects, cpu)
    }),
    required("announce", Form::Final, |u, cpu| Ok(predicate::announce(&mut u.code, cpu)?)),
    required("measure", Form::Final, |u, cpu| {
        let names = u.printer.names(u.context.id, &u.objects);
        Ok(measure::measure_assembly(&mut u.code, &names, u.context.module, cpu))
    }),
    required("pools", Form::Final, |u, cpu| Ok(pools::place_literals(&mut u.code, cpu)?))
        .changing_flow(),
    required("relax", Form::Final, |u, cpu| Ok(relax::relax(&mut u.code, &u.objects, cpu)?)),
    optional("packetise", Form::Final, |u, cpu| Ok(packetise::packetise(&mut u.code, cpu)))
        .reordering(),
    optional("fill-slots", Form::Final, |u, cpu| Ok(delay::fill_slots(&mut u.code, cpu)))
        .reordering(),
    optional("speculate", Form::Final, |u, cpu| {
        if cpu.tables[cpu.jump].has_delay_slot {
            u.with_flow(|code, objects, flow| {
                delay::speculate(code, flow, cpu, objects.convention)
            });
        }
        Ok(())
    }),
    required("pad-slots", Form::Final, |u, cpu| delay::pad_slots(&mut u.code, cpu)),
];

/// Each first pass must run before the second, for the reason given. The forms that passes leave
/// are in order too.
#[cfg(test)]
const ORDER: &[(&str, &str, &str)] = &[
    ("vectors", "expand", "later passes only copy what is done to vectors"),
    ("expand", "induction", "addresses are sums by then"),
    ("induction", "legalise", "it makes floating nodes, which a rebuild places"),
    ("merge-params", "legalise", "it makes floating nodes, which a rebuild places"),
    ("legalise", "merge-stores", "it makes only stores that the target has"),
    ("split-edges", "sink", "code can then be put on any edge"),
    ("reuse", "frame", "it works on copies and spills, which are instructions afterwards"),
    ("frame", "peephole", "the prologue's instructions can be joined too"),
    ("frame", "unfold", "a recipe may have pseudo-instructions"),
    ("unfold", "rejoin", "it is for what unfolding brings together"),
    ("unfold", "predicate", "only real instructions have sizes"),
    ("relax", "fill-slots", "a longer branch may be two, each with a slot"),
    ("fill-slots", "speculate", "an earlier instruction is of use on both paths"),
    ("speculate", "pad-slots", "only the slots that are left need padding"),
    ("peephole", "shorten", "rules need to know only the general form of an instruction"),
    ("predicate", "shorten", "a short form may have no predicate"),
    ("layout", "landings", "it decides which block an indirect jump arrives at"),
    ("landings", "pools", "distances count every instruction"),
    ("announce", "pools", "distances count every instruction"),
    ("measure", "pools", "distances count inline assembly"),
    ("pools", "relax", "a pool may lie between a branch and its target"),
    ("relax", "packetise", "a longer branch may need more room in its packet"),
];

/// The time of each pass, and then of printing.
pub(crate) type Times = [Duration; PASSES.len() + 1];

/// The names of the passes, in the order in which they run.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

pub(crate) fn check_pass_names(options: &Options) -> Result<(), Error> {
    for name in options.print_before.iter().chain(&options.print_after).chain(&options.stop_after) {
        if pass_names().all(|known| known != name) {
            return Err(Error::unknown("pass", name, pass_names()));
        }
    }
    let optional = || PASSES.iter().filter(|pass| !pass.is_required).map(|pass| pass.name);
    for name in &options.disabled {
        if optional().all(|known| known != name) {
            return Err(Error::unknown("optional pass", name, optional()));
        }
    }
    Ok(())
}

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

/// One function on its way.
struct Unit<'a> {
    printer: &'a Printer<'a>,
    context: Context<'a>,
    form: Form,
    dag: Dag,
    code: Function,
    objects: Objects,
    flow: Option<Flow>,
    bindings: Option<debug::Bindings>,
    /// The pass that is running could have changed the flow of control, but has not.
    keeps_flow: bool,
    trace: Option<Vec<Choice>>,
    story: Option<Box<Story>>,
    product: Product,
}

/// `start` is when reading it began, if passes are timed.
pub fn compile_function(
    printer: &Printer,
    id: GlobalId,
    function: tdc_ir::Function,
    cpu: &Cpu,
    start: Option<Instant>,
) -> Result<Product> {
    let tdc_ir::Function { mut dag, objects } = function;
    let objects = Objects::new(objects, &printer.module.globals[id], &mut dag.prototype, cpu)?;
    Unit { dag, ..Unit::new(printer, id, objects, cpu) }.run_from(0, start)
}

/// Compiles a function only to record how. `times` are those of a run that recorded nothing.
pub(crate) fn explain_function(
    (printer, text): (&Printer, &str),
    id: GlobalId,
    function: tdc_ir::Function,
    cpu: &Cpu,
    times: &Times,
) -> Result<Story> {
    let (tdc_ir::Function { mut dag, objects }, module) = (function, printer.module);
    let mut objects = Objects::new(objects, &module.globals[id], &mut dag.prototype, cpu)?;
    let story =
        Story::new((module, &module.globals[id], text), &mut dag, &mut objects, pass_names(), cpu);
    let (story, trace) = (Some(story.into()), Some(Vec::new()));
    let mut unit = Unit { dag, story, trace, ..Unit::new(printer, id, objects, cpu) };
    for (index, pass) in PASSES.iter().enumerate().filter(|own| own.1.runs(printer.options)) {
        unit.run(index, None, cpu)?;
        if let Some(story) = &mut unit.story {
            let code = (&unit.dag, &mut unit.code);
            story.add_stage((index, pass.name), code, (module, &unit.objects), times[index]);
        }
    }
    let blocks = listing(&unit.code, &printer.names(id, &unit.objects), cpu);
    Ok(Story { blocks, ..*unit.story.expect("it was given one") })
}

/// Goes on from a dump. `reader` is at the words that say before or after which pass it was made.
pub(crate) fn resume_function(
    printer: &Printer,
    id: GlobalId,
    mut reader: Reader,
    cpu: &Cpu,
) -> Result<Product> {
    let place = |name| pass_names().position(|own| own == name);
    let next = match reader.line().split_once(' ') {
        None => Some(0),
        Some(("before", pass)) => place(pass),
        Some(("after", pass)) => place(pass).map(|index| index + 1),
        _ => None,
    };
    let next = next.ok_or_else(|| reader.expected("`before` or `after`, and a pass"))?;
    let objects = Objects::read(reader.expect("\n")?, &printer.module.globals[id], cpu)?;
    let mut unit = Unit::new(printer, id, objects, cpu);
    unit.form = PASSES[next.saturating_sub(1)].leaves;
    if unit.form == Form::Dag {
        unit.dag = reader.get()?;
        unit.dag.verify()?;
    } else {
        unit.code = read_code(&mut reader, cpu.tables)?;
        unit.code.verify(cpu)?;
    }
    unit.objects.names = reader.names;
    unit.run_from(next, None)
}

impl<'a> Unit<'a> {
    fn new(printer: &'a Printer<'a>, id: GlobalId, objects: Objects, cpu: &'a Cpu) -> Unit<'a> {
        let options = printer.options;
        Unit {
            printer,
            context: Context { module: printer.module, id, cpu },
            form: Form::Dag,
            objects,
            dag: Dag::default(),
            code: Function::default(),
            flow: None,
            bindings: None,
            keeps_flow: false,
            story: None,
            trace: options.trace_selection.then(Vec::new),
            product: Product {
                times: options.time_passes.then(|| Box::new([Duration::ZERO; PASSES.len() + 1])),
                ..Product::default()
            },
        }
    }

    fn run_from(mut self, first: usize, mut start: Option<Instant>) -> Result<Product> {
        let (printer, options, Context { id, cpu, .. }) =
            (self.printer, self.printer.options, self.context);
        for (index, pass) in PASSES.iter().enumerate().skip(first) {
            if pass.runs(options) {
                self.run(index, start, cpu)?;
            }
            if options.stop_after.as_deref() == Some(pass.name) {
                self.product.written.statements = vec![Statement::Text(self.dump("after", pass))];
                return Ok(self.product);
            }
            start = start.map(|_| Instant::now());
        }
        if let Some(bindings) = &self.bindings {
            debug::locate_all(&mut self.code);
            self.product.written.described =
                Some(debug::describe(&self.code, bindings, &self.objects, printer.module, cpu));
        }
        let (names, described) =
            (printer.names(id, &self.objects), self.product.written.described.as_ref());
        self.product.written.statements = printer.function(&self.code, &names, described, cpu)?;
        self.record(PASSES.len(), start);
        Ok(self.finish())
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

    fn with_flow<T>(&mut self, pass: impl FnOnce(&mut Function, &mut Objects, &Flow) -> T) -> T {
        let flow = self.flow.get_or_insert_with(|| Flow::new(&self.code));
        pass(&mut self.code, &mut self.objects, flow)
    }

    fn record(&mut self, index: usize, start: Option<Instant>) {
        if let Some((times, start)) = self.product.times.as_mut().zip(start) {
            times[index] = start.elapsed();
        }
    }

    fn is_shown(&self) -> bool {
        let wanted = &self.printer.options.print_functions;
        wanted.is_empty() || wanted.contains(&self.context.function().name)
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

    fn finish(mut self) -> Product {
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

#[test]
fn passes_are_in_their_declared_order() {
    let place = |name| pass_names().position(|own| own == name).expect(name);
    for &(first, second, reason) in ORDER {
        assert!(place(first) < place(second), "`{first}` must precede `{second}`: {reason}");
    }
    assert!(PASSES.is_sorted_by_key(|pass| pass.leaves));
}
