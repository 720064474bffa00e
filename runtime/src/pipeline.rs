//! The passes that take one function from text to assembly, as rows of a table.

use std::ops::Range;
use std::time::{Duration, Instant};

use crate::asm::{Names, Printer, Statement};
use crate::cpu::Cpu;
use crate::dag::Dag;
use crate::error::{Fault, Result};
use crate::machine::{
    self, Flow, Function, Operand, frame, layout, motion, packetise, peephole, pools, predicate,
    recheck, relax, retests, reuse, schedule, tails,
};
use crate::objects::{GlobalId, Objects, Symbol};
use crate::{Options, ir, lower, regalloc, select};

struct Pass {
    name: &'static str,
    run: fn(&mut Unit, &Cpu) -> Result<(), String>,
    /// Whether it runs at `-O0`.
    is_required: bool,
    /// What the function is afterwards, which says how to verify and dump it.
    leaves: Form,
    /// It only reorders instructions, so its result can be compared with its input.
    reorders: bool,
}

impl Pass {
    const fn reordering(self) -> Pass {
        Pass { reorders: true, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Dag,
    Ssa,
    Allocated,
    Final,
}

const fn required(
    name: &'static str,
    leaves: Form,
    run: fn(&mut Unit, &Cpu) -> Result<(), String>,
) -> Pass {
    Pass { name, run, is_required: true, leaves, reorders: false }
}

const fn optional(
    name: &'static str,
    leaves: Form,
    run: fn(&mut Unit, &Cpu) -> Result<(), String>,
) -> Pass {
    Pass { name, run, is_required: false, leaves, reorders: false }
}

#[allow(clippy::unit_arg, reason = "it keeps each row to one line")]
const PASSES: [Pass; 24] = [
    // Reading makes the unit, so its row only stands for its time, dump and check.
    required("read", Form::Dag, |_, _| Ok(())),
    required("expand", Form::Dag, |u, cpu| {
        lower::expand(&u.dag, &mut u.objects, cpu).map(|dag| u.dag = dag)
    }),
    optional("induction", Form::Dag, |u, cpu| Ok(lower::reduce_strength(&mut u.dag, cpu))),
    optional("merge-params", Form::Dag, |u, _| Ok(lower::merge_params(&mut u.dag))),
    required("legalise", Form::Dag, |u, cpu| {
        lower::legalise(&u.dag, &mut u.objects, cpu).map(|dag| u.dag = dag)
    }),
    optional("merge-stores", Form::Dag, |u, cpu| Ok(lower::merge_stores(&mut u.dag, cpu))),
    required("select", Form::Ssa, |u, cpu| {
        select::select(&mut std::mem::take(&mut u.dag), &u.objects, cpu, u.trace.as_mut())
            .map(|code| u.code = code)
    }),
    required("split-edges", Form::Ssa, |u, _| Ok(machine::split_critical_edges(&mut u.code))),
    optional("hoist", Form::Ssa, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| motion::hoist(code, flow, cpu)))
    }),
    optional("sink", Form::Ssa, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| motion::sink(code, flow, cpu)))
    }),
    optional("schedule", Form::Ssa, |u, cpu| Ok(schedule::schedule(&mut u.code, cpu))).reordering(),
    required("regalloc", Form::Allocated, |u, cpu| {
        u.with_flow(|code, objects, flow| regalloc::allocate(code, objects, flow, cpu))
    }),
    optional("reuse", Form::Final, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| reuse::reuse_registers(code, flow, cpu)))
    }),
    required("frame", Form::Final, |u, cpu| frame::build_frame(&mut u.code, &u.objects, cpu)),
    optional("peephole", Form::Final, |u, cpu| {
        Ok(u.with_flow(|code, objects, flow| peephole::join(code, objects, flow, cpu)))
    }),
    optional("predicate", Form::Final, |u, cpu| {
        let changed = u.with_flow(|code, _, flow| predicate::predicate(code, flow, cpu));
        Ok(drop(u.flow.take_if(|_| changed)))
    }),
    optional("retests", Form::Final, |u, cpu| Ok(retests::drop_retests(&mut u.code, cpu))),
    optional("merge-tails", Form::Final, |u, cpu| {
        let changed = u.with_flow(|code, _, flow| tails::merge_tails(code, flow, cpu));
        Ok(drop(u.flow.take_if(|_| changed)))
    }),
    required("shorten", Form::Final, |u, cpu| Ok(peephole::shorten(&mut u.code, cpu))),
    required("layout", Form::Final, |u, cpu| {
        Ok(u.with_flow(|code, _, flow| layout::lay_out(code, flow, cpu)))
    }),
    required("announce", Form::Final, |u, cpu| predicate::announce(&mut u.code, cpu)),
    required("pools", Form::Final, |u, cpu| pools::place_literals(&mut u.code, cpu)),
    required("relax", Form::Final, |u, cpu| relax::relax(&mut u.code, cpu)),
    optional("packetise", Form::Final, |u, cpu| Ok(packetise::packetise(&mut u.code, cpu)))
        .reordering(),
];

/// The time of each pass, and then of printing.
pub(crate) type Times = [Duration; PASSES.len() + 1];

/// The names of the passes, in the order in which they run.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    PASSES.iter().map(|pass| pass.name)
}

pub(crate) fn optional_passes() -> impl Iterator<Item = &'static str> {
    PASSES.iter().filter(|pass| !pass.is_required).map(|pass| pass.name)
}

/// What one global comes to.
#[derive(Default)]
pub(crate) struct Product {
    pub(crate) statements: Vec<Statement>,
    pub(crate) dumps: String,
    pub(crate) times: Option<Box<Times>>,
    /// The builtins that it calls.
    pub(crate) builtins: Vec<GlobalId>,
}

/// One function on its way.
struct Unit {
    dag: Dag,
    code: Function,
    objects: Objects,
    /// A pass that changes the control-flow graph drops it.
    flow: Option<Flow>,
    trace: Option<Vec<String>>,
}

impl Unit {
    fn with_flow<T>(&mut self, pass: impl FnOnce(&mut Function, &mut Objects, &Flow) -> T) -> T {
        let flow = self.flow.get_or_insert_with(|| Flow::new(&self.code));
        pass(&mut self.code, &mut self.objects, flow)
    }

    fn names<'a>(&'a self, printer: &'a Printer, function: GlobalId) -> Names<'a> {
        let (tables, spellings) = (printer.tables, &printer.spellings);
        Names { tables, spellings, function, objects: &self.objects }
    }

    fn verify(&self, form: Form, cpu: &Cpu) -> Result<(), String> {
        match form {
            Form::Dag => self.dag.verify(),
            Form::Ssa => self.code.verify(cpu).and_then(|()| self.code.verify_ssa(cpu)),
            Form::Allocated => {
                self.code.verify(cpu).and_then(|()| regalloc::check(&self.code, cpu))
            }
            Form::Final => self.code.verify(cpu),
        }
    }
}

pub(crate) fn compile_function(
    printer: &Printer,
    id: GlobalId,
    text: &Range<usize>,
    cpu: &Cpu,
    options: &Options,
) -> Result<Product> {
    let global = &printer.module.globals[id];
    let mut product =
        Product { times: options.time_passes.then(Box::default), ..Product::default() };
    let fault =
        |message: String| Fault::new(global.offset, format!("in `@{}`: {message}", global.name));
    let now = || options.time_passes.then(Instant::now);
    let mut record = |index: usize, start: Option<Instant>| {
        if let Some((times, start)) = product.times.as_mut().zip(start) {
            times[index] = start.elapsed();
        }
    };
    let mut start = now();
    let (dag, objects) = ir::read_function(printer.module, id, text, cpu)?;
    let mut unit = Unit {
        dag,
        code: Function::default(),
        objects,
        flow: None,
        trace: options.trace_selection.then(Vec::new),
    };
    for (index, pass) in PASSES.iter().enumerate() {
        let runs = pass.is_required
            || options.optimise && options.disabled.iter().all(|name| name != pass.name);
        let before = (runs && options.verify && pass.reorders).then(|| unit.code.clone());
        if runs {
            (pass.run)(&mut unit, cpu).map_err(|why| {
                // The last node that was traced is the one without a pattern.
                let reasons = unit.trace.iter().filter_map(|nodes| nodes.last());
                fault(reasons.fold(why, |why, reasons| format!("{why}\n{}", reasons.trim_end())))
            })?;
            record(index, start);
        }
        if let Some(nodes) = unit.trace.take_if(|nodes| !nodes.is_empty()) {
            product.dumps += &format!("# @{}\n", global.name);
            product.dumps.extend(nodes.into_iter().rev());
        }
        let dump = || {
            let names = unit.names(printer, id);
            let body = if pass.leaves == Form::Dag {
                unit.dag.dump(&names)
            } else {
                unit.code.dump(&names)
            };
            format!("# @{} after {}\n{body}\n", global.name, pass.name)
        };
        if runs && options.verify {
            unit.verify(pass.leaves, cpu)
                .and_then(|()| {
                    before.map_or(Ok(()), |before| recheck::recheck(&before, &unit.code, cpu))
                })
                .map_err(|why| fault(format!("the code is wrong after `{}`: {why}", pass.name)))?;
        }
        if runs && options.print_after.iter().any(|name| name == pass.name) {
            product.dumps += &dump();
        }
        if options.stop_after.as_deref() == Some(pass.name) {
            product.statements = vec![Statement::Text(dump())];
            return Ok(product);
        }
        start = now();
    }
    product.statements = printer.function(&unit.code, &unit.names(printer, id), cpu)?;
    for operand in unit.code.operands.iter().filter(|_| options.with_builtins) {
        let named = match *operand {
            Operand::Symbol(Symbol::Global(id), _) => Some(id),
            Operand::Symbol(Symbol::Named(index), _) => {
                printer.module.find(&unit.objects.names[index as usize])
            }
            _ => None,
        };
        product.builtins.extend(named.filter(|&id| printer.module.globals[id].is_builtin));
    }
    record(PASSES.len(), start);
    Ok(product)
}
