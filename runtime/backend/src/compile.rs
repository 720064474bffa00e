//! Compiles a module: each global on any thread, and then all into one file.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use tdc_ir::{
    Body, Definition, Error, Fault, GlobalId, Goal, Linking, Module, Source, locate_each,
};
use tdc_mc::assembler::{Assembled, Assembler};
use tdc_mc::statement::Statement;
use tdc_tables::Request;

use crate::across::{Callees, Plan};
use crate::emit::{Printer, Written};
use crate::pipeline::{Product, Progress, Unit, check_pass_names, pass_names};
use crate::story::Story;
use crate::{FileType, Options, Target, requests, small};
use tdc_cpu::Cpu;
use tdc_cpu::failure::Failure;
use tdc_ir::text::write_module;

/// This much IR takes some hundredths of a second. A thread for less would save a moment, and cost
/// processor time and memory that the other jobs of a build could use.
const BYTES_PER_THREAD: usize = 1 << 20;
/// The most bytes of IR that are explained unless functions are named.
const MOST_EXPLAINED: usize = 512 << 10;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// Empty for an object file. With `stop_after`, it is the dump.
    pub assembly: String,
    /// Empty for assembly.
    pub object: Vec<u8>,
    /// What `print_before`, `print_after` and `trace_selection` asked for.
    pub dumps: String,
    /// What the source asks to be said about it, such as a call of a function with the `warning`
    /// attribute.
    pub warnings: Vec<Error>,
    /// With `time_passes`, each step's time, summed over all threads.
    pub times: Vec<(&'static str, Duration)>,
}

impl Output {
    /// What an assembler has made of `text`, or of statements that come from it.
    #[doc(hidden)]
    pub fn assembled(
        result: Result<Assembled, Vec<tdc_mc::fault::Fault>>,
        text: &str,
    ) -> Result<Output, Error> {
        let convert = |faults: Vec<tdc_mc::fault::Fault>| {
            faults.into_iter().map(|fault| Fault::new(fault.offset, fault.message)).collect()
        };
        let Assembled { object, warnings } =
            result.map_err(|faults| Error::of_all(convert(faults), text))?;
        Ok(Output { object, warnings: locate_each(convert(warnings), text), ..Output::default() })
    }
}

/// `text` is what the origins in `source` are offsets into. It is empty if there is none.
pub fn compile(
    target: &'static Target,
    triple: &str,
    source: &dyn Source,
    text: &str,
    options: &Options,
) -> Result<Output, Error> {
    let compiler = Compiler::new(target, triple, source, text, options)?;
    let mut products = compiler.globals(None).map_err(|fault| fault.locate(text))?;
    let start = Instant::now();
    let mut output = compiler.write(&products)?;
    let write_time = start.elapsed();
    let warnings = products.iter_mut().flat_map(|(_, product)| product.warnings.drain(..));
    output.warnings.extend(locate_each(warnings.collect(), text));
    output.dumps = products.iter().map(|(_, product)| &*product.dumps).collect();
    if options.time_passes {
        for (index, name) in pass_names().chain(["print"]).enumerate() {
            let times = products.iter().filter_map(|(_, product)| product.times.as_ref());
            output.times.push((name, times.map(|own| own[index]).sum()));
        }
        output.times.push(("write", write_time));
    }
    Ok(output)
}

/// How each function in `print_functions` is compiled. If that is empty, it stands for all.
pub fn explain(
    target: &'static Target,
    triple: &str,
    source: &dyn Source,
    text: &str,
    options: &Options,
) -> Result<Vec<Story>, Error> {
    let globals = &source.module().globals;
    let is_function = |id: &GlobalId| globals[*id].definition == Definition::Function;
    let mut ids = Vec::from_iter(globals.keys().filter(is_function));
    let names = Vec::from_iter(ids.iter().map(|&id| &*globals[id].name));
    if let Some(name) = options.print_functions.iter().find(|own| !names.contains(&own.as_str())) {
        return Err(Error::unknown("function", name, names.into_iter()));
    } else if !options.print_functions.is_empty() {
        ids.retain(|&id| options.print_functions.contains(&globals[id].name));
    } else if ids.is_empty() {
        return Err(Error::new("the input defines no function"));
    } else if ids.len() > 1
        && ids.iter().map(|&id| source.weight(id)).sum::<usize>() > MOST_EXPLAINED
    {
        ids.sort_by_key(|&id| Reverse(source.weight(id)));
        return Err(Error::new(format!(
            "the functions have over {} KiB of IR; choose among them with --function, such as the largest, `{}`",
            MOST_EXPLAINED >> 10,
            globals[ids[0]].name
        )));
    }
    let mut timed = options.clone();
    timed.time_passes = true;
    let compiler = Compiler::new(target, triple, source, text, &timed)?;
    // A function's code depends on the others', so all are compiled first.
    let mut plans = FxHashMap::default();
    let products = compiler.globals(Some(&mut plans)).map_err(|fault| fault.locate(text))?;
    let story = |(id, product): &(GlobalId, Product)| {
        compiler.story(*id, product, plans.remove(id).unwrap_or_default())
    };
    let chosen = products.iter().filter(|(id, _)| ids.contains(id));
    chosen.map(story).collect::<Result<_, _>>().map_err(|fault| fault.locate(text))
}

/// The processor of each function. Most modules have only one or two different ones.
struct Processors {
    all: Vec<Cpu>,
    indices: FxHashMap<GlobalId, usize>,
}

impl Processors {
    fn new(
        module: &Module,
        target: &'static Target,
        usual: Request,
        linking: Linking,
        least: Goal,
    ) -> Result<Processors, Fault> {
        let (mut all, mut indices) = (Vec::new(), FxHashMap::default());
        let mut known = FxHashMap::default();
        for (id, global) in &module.globals {
            if global.definition != Definition::Function {
                continue;
            }
            let (processor, features) =
                (global.attributes.processor.as_deref(), &*global.attributes.features);
            let goal = global.attributes.goal.max(least);
            let index = match known.entry((processor, features, goal)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    let fault = |why: String| Fault::new(global.origin, why);
                    let mut cpu =
                        Cpu::chosen(target, Request { processor, features, ..usual }, linking)
                            .map_err(fault)?;
                    requests::check_linking(&cpu, linking).map_err(fault)?;
                    cpu.goal = goal;
                    all.push(cpu);
                    *entry.insert(all.len() - 1)
                }
            };
            indices.insert(id, index);
        }
        Ok(Processors { all, indices })
    }

    fn of(&self, id: GlobalId) -> Option<&Cpu> {
        self.indices.get(&id).map(|&index| &self.all[index])
    }
}

/// What all threads share.
struct Compiler<'a> {
    source: &'a dyn Source,
    text: &'a str,
    request: Request<'a>,
    options: &'a Options,
    printer: Printer<'a>,
    processors: Processors,
    callees: Callees,
    /// The processor for what is outside any function.
    usual: Cpu,
}

impl<'a> Compiler<'a> {
    fn new(
        target: &'static Target,
        triple: &'a str,
        source: &'a dyn Source,
        text: &'a str,
        options: &'a Options,
    ) -> Result<Compiler<'a>, Error> {
        check_pass_names(options)?;
        let (module, tables) = (source.module(), target.tables());
        let locate = |fault: Fault| fault.locate(text);
        let mut request = options.request(tables, triple);
        request.abi = module.settings.abi.as_deref().filter(|_| !request.is_foreign);
        requests::check_module(module, tables, request.is_foreign).map_err(locate)?;
        let linking = requests::linking(module, tables, options);
        let usual = Cpu::chosen(target, request, linking).map_err(Error::new)?;
        let may_spare = options.optimise && usual.frame.call_temporaries.is_some();
        Ok(Compiler {
            callees: if may_spare { Callees::new(source) } else { Callees::default() },
            source,
            text,
            request,
            options,
            usual,
            processors: Processors::new(module, target, request, linking, options.goal)
                .map_err(locate)?,
            printer: Printer::new(source, tables, linking, options).map_err(locate)?,
        })
    }

    /// `product` and `plan` are what compiling the function has given.
    fn story(&self, id: GlobalId, product: &Product, plan: Plan) -> Result<Story, Fault> {
        let (Some(times), Body::Function(function)) = (&product.times, self.source.body(id)?)
        else {
            let origin = self.printer.module.globals[id].origin;
            return Err(Fault::new(origin, "only a function can be explained"));
        };
        let cpu = self.processors.of(id).unwrap_or(&self.usual);
        let unit = Unit::of(&self.printer, &self.callees, id, function, cpu);
        let story = unit.and_then(|mut unit| {
            unit.plan = plan;
            unit.explain(self.text, times)
        });
        story.map_err(|failure| self.blame(id, failure))
    }

    fn blame(&self, id: GlobalId, failure: Failure) -> Fault {
        let global = &self.printer.module.globals[id];
        let message = format!("in `@{}`: {}", global.name, failure.message);
        Fault::new(failure.origin.unwrap_or(global.origin), message)
    }
    fn encodes(&self) -> bool {
        self.options.file_type == FileType::Object && self.options.stop_after.is_none()
    }

    fn print(&self, statement: &Statement, out: &mut String) {
        statement.print(out, self.usual.tables.assembly.type_prefix)
    }

    fn threads(&self, ids: &[GlobalId]) -> usize {
        let weight: usize = ids.iter().map(|&id| self.source.weight(id)).sum();
        let useful = weight / BYTES_PER_THREAD;
        match self.options.threads {
            0 if useful > 1 => thread::available_parallelism().map_or(1, usize::from).min(useful),
            asked => asked,
        }
    }

    /// Compiles the module's own globals, and then those on demand that they call.
    /// `plans` gets that of each function that has one.
    fn globals(
        &self,
        mut plans: Option<&mut FxHashMap<GlobalId, Plan>>,
    ) -> Result<Vec<(GlobalId, Product)>, Fault> {
        let globals = &self.printer.module.globals;
        let mut ids: Vec<_> = globals.keys().filter(|&id| !globals[id].is_on_demand).collect();
        // A long function that started last would leave the other threads idle.
        ids.sort_by_key(|&id| (self.callees.height(id), Reverse(self.source.weight(id))));
        let mut results = self.in_parallel(&ids);
        // The first error in the text is the one reported, whichever thread found which.
        results.sort_unstable_by_key(|(id, _)| *id);
        let (mut products, mut waiting) = (Vec::with_capacity(results.len()), Vec::new());
        for (id, result) in results {
            match result? {
                Progress::Done(product) => products.push((id, product)),
                Progress::Waiting(unit) => waiting.push(*unit),
            }
        }
        for unit in small::plan(&self.printer, waiting).map_err(|(id, why)| self.blame(id, why))? {
            let id = unit.context.id;
            if let Some(plans) = &mut plans {
                plans.entry(id).or_insert_with(|| unit.plan.clone());
            }
            let product = self.finish(unit)?;
            match products.last_mut() {
                Some((last, own)) if *last == id => own.append(product),
                _ => products.push((id, product)),
            }
        }
        products.sort_by_key(|(id, _)| *id);

        let mut wanted: Vec<_> =
            products.iter().flat_map(|(_, product)| &product.demands).copied().collect();
        let mut done = FxHashSet::default();
        while let Some(id) = wanted.pop() {
            if done.insert(id) {
                let product = match self.global(id)? {
                    Progress::Done(product) => product,
                    Progress::Waiting(unit) => self.finish(*unit)?,
                };
                wanted.extend(&product.demands);
                products.push((id, product));
            }
        }
        Ok(products)
    }

    fn in_parallel(&self, ids: &[GlobalId]) -> Vec<(GlobalId, Result<Progress<'_>, Fault>)> {
        let next = AtomicUsize::new(0);
        let work = || {
            let own = std::iter::from_fn(|| ids.get(next.fetch_add(1, Ordering::Relaxed)));
            own.map(|&id| (id, self.global(id))).collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            // If the system has no more threads, fewer will do.
            let start = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..self.threads(ids)).map_while(start).collect();
            let mut results = work();
            for other in others {
                results.extend(other.join().unwrap_or_else(|why| std::panic::resume_unwind(why)));
            }
            results
        })
    }

    fn global(&self, id: GlobalId) -> Result<Progress<'_>, Fault> {
        let _promise = self.callees.promise(id);
        let (printer, options) = (&self.printer, self.options);
        let global = &printer.module.globals[id];
        if global.address_space != 0 && self.usual.tables.space(global.address_space).is_none() {
            let why = format!("the target has no address space {}", global.address_space);
            return Err(Fault::new(global.origin, why));
        }
        let only = |statements| {
            let written = Written { statements, described: None };
            Progress::Done(Product { written, ..Product::default() })
        };
        let start = options.time_passes.then(Instant::now);
        let cpu = self.processors.of(id).unwrap_or(&self.usual);
        let progress = match global.definition {
            own if own != Definition::Function && options.stop_after.is_some() => only(Vec::new()),
            Definition::Elsewhere => only(printer.attributes(id, false).collect()),
            _ if let Some(reader) = self.source.text(id) => {
                Unit::resumed(printer, &self.callees, id, reader, cpu)
                    .and_then(|unit| unit.begin(start))
                    .map_err(|failure| self.blame(id, failure))?
            }
            _ => match self.source.body(id)? {
                Body::Variable(data) => only(printer.variable(id, data)?),
                Body::Address(target) => only(printer.alias(id, &target)),
                Body::Function(function) => Unit::of(printer, &self.callees, id, function, cpu)
                    .and_then(|unit| unit.begin(start))
                    .map_err(|failure| self.blame(id, failure))?,
            },
        };
        Ok(match progress {
            Progress::Done(product) => Progress::Done(self.printed(product)),
            waiting => waiting,
        })
    }

    fn finish(&self, unit: Unit) -> Result<Product, Fault> {
        let id = unit.context.id;
        Ok(self.printed(unit.finish().map_err(|failure| self.blame(id, failure))?))
    }

    /// Assembly is printed at once, on the thread that has made it.
    fn printed(&self, mut product: Product) -> Product {
        if !self.encodes() {
            let mut text = String::new();
            for statement in &product.written.statements {
                self.print(statement, &mut text);
            }
            product.written.statements = vec![Statement::Text(text)];
        }
        product
    }

    /// Joins the products into the object or the assembly.
    fn write(&self, products: &[(GlobalId, Product)]) -> Result<Output, Error> {
        let locate = |fault: Fault| fault.locate(self.text);
        let globals =
            products.iter().map(|(id, product)| (*id, self.processors.of(*id), &product.written));
        if self.encodes() {
            let tables = self.usual.tables;
            let request = Request { unless_named: tables.assembly.features, ..self.request };
            let (_, features) = tables.choose(request).map_err(Error::new)?;
            let mut assembler = Assembler::with_features(tables, features);
            let assemble = |statement: &Statement, offset| assembler.compiled(statement, offset);
            self.printer.join(globals, &self.usual, assemble).map_err(locate)?;
            return Output::assembled(assembler.finish(), self.text);
        }
        let mut output = Output::default();
        if self.options.stop_after.is_some() {
            if self.options.print_functions.is_empty() {
                output.assembly = write_module(self.source).map_err(locate)?;
            }
            for statement in globals.flat_map(|global| &global.2.statements) {
                self.print(statement, &mut output.assembly);
            }
        } else {
            let append = |statement: &Statement, _| {
                self.print(statement, &mut output.assembly);
                Ok(())
            };
            self.printer.join(globals, &self.usual, append).map_err(locate)?;
        }
        Ok(output)
    }
}
