//! Compiles a module: its outline on one thread, and then each global on any.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::addressing::{Addressing, Linking};
use crate::asm::{Printer, Statement};
use crate::assembler::Assembler;
use crate::cpu::Cpu;
use crate::error::Fault;
use crate::ir::{Definition, Module, Outline};
use crate::objects::GlobalId;
use crate::pipeline::{Product, compile_function, optional_passes, pass_names};
use crate::target::{choose_cpu, choose_target, choose_triple};
use crate::{Error, FileType, Options, RelocationModel, Target};

/// Starting a thread for less IR than this costs more than it saves.
const BYTES_PER_THREAD: usize = 32 << 10;

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// Empty for an object file. With `stop_after`, it is the dump.
    pub assembly: String,
    /// Empty for assembly.
    pub object: Vec<u8>,
    /// What `print_after` and `trace_selection` asked for.
    pub dumps: String,
    /// What the source asks to be said about it, such as a call of a function with the `warning`
    /// attribute.
    pub warnings: Vec<Error>,
    /// With `time_passes`, each step's time, summed over all threads.
    pub times: Vec<(&'static str, Duration)>,
}

/// Compiles LLVM IR text for whichever of `targets` its triple names.
pub fn compile(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
) -> Result<Output, Error> {
    check_pass_names(options)?;
    let (source, start) = (source.trim_start_matches('\u{feff}'), Instant::now());
    let locate = |fault: Fault| fault.locate(source);
    let extended;
    let mut outline = Outline::read(source).map_err(locate)?;
    let triple = choose_triple(options, outline.triple);
    let target = choose_target(targets, triple.as_deref().filter(|_| !options.any_architecture))?;
    let triple = triple.unwrap_or_default();
    if options.with_builtins {
        extended = format!("{source}\n{}", crate::builtins::text(target.tables));
        outline = outline.extended(&extended);
    }
    let mut module = Module::read(&outline, target.tables).map_err(locate)?;
    module.linking = match (options.relocation_model, module.linking) {
        (Some(RelocationModel::Static), _) => Linking::Static,
        (Some(_), Linking::Static) => Linking::Library,
        (_, linking) => linking,
    };
    let cpu_for = |processor: Option<&str>, features: &str| {
        let mut cpu = choose_cpu(target, options, &triple, processor, features)?;
        cpu.addressing = Addressing::new(&cpu, module.linking);
        Ok(cpu)
    };
    let usual = cpu_for(None, "").map_err(Error::new)?;
    let processors = Processors::new(&module, options, cpu_for).map_err(locate)?;
    let printer = Printer::new(&module, target.tables, options).map_err(locate)?;
    let compiler = Compiler { source, triple: &triple, options, printer, processors, usual };
    let outline_time = start.elapsed();

    let products = compiler.globals()?;
    let start = Instant::now();
    let mut output = compiler.write(&products)?;
    let write_time = start.elapsed();

    output.dumps = products.iter().map(|(_, product)| &*product.dumps).collect();
    if options.time_passes {
        output.times.push(("outline", outline_time));
        for (index, name) in pass_names().chain(["print"]).enumerate() {
            let times = products.iter().filter_map(|(_, product)| product.times.as_ref());
            output.times.push((name, times.map(|own| own[index]).sum()));
        }
        output.times.push(("write", write_time));
    }
    Ok(output)
}

fn check_pass_names(options: &Options) -> Result<(), Error> {
    for name in options.print_after.iter().chain(&options.stop_after) {
        if pass_names().all(|known| known != name) {
            return Err(Error::unknown("pass", name, pass_names()));
        }
    }
    for name in &options.disabled {
        if optional_passes().all(|known| known != name) {
            return Err(Error::unknown("optional pass", name, optional_passes()));
        }
    }
    Ok(())
}

/// The processor of each function. Most modules have only one or two different ones.
struct Processors {
    all: Vec<Cpu>,
    indices: FxHashMap<GlobalId, usize>,
}

impl Processors {
    fn new(
        module: &Module,
        options: &Options,
        cpu_for: impl Fn(Option<&str>, &str) -> Result<Cpu, String>,
    ) -> Result<Processors, Fault> {
        let (mut all, mut indices) = (Vec::new(), FxHashMap::default());
        let mut known = FxHashMap::default();
        let functions = || {
            let globals = module.globals.iter();
            globals.filter(|(_, global)| matches!(global.definition, Definition::Function(_)))
        };
        let first = functions().map(|(_, global)| global).find(|global| !global.is_builtin);
        for (id, global) in functions() {
            // Builtins are for the processor of the module's first function.
            let own = first.filter(|_| global.is_builtin).unwrap_or(global).attributes;
            let index = match known.entry((own.processor, own.features)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    let fault = |why: String| Fault::new(global.offset, why);
                    let cpu = cpu_for(own.processor, own.features).map_err(fault)?;
                    if options.relocation_model == Some(RelocationModel::PositionIndependent)
                        && cpu.addressing.linking == Linking::Static
                    {
                        let why = "the target has no position-independent code for this processor";
                        return Err(fault(why.to_owned()));
                    }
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
struct Compiler<'m, 's> {
    source: &'s str,
    triple: &'s str,
    options: &'m Options,
    printer: Printer<'m, 's>,
    processors: Processors,
    /// The processor for what is outside any function.
    usual: Cpu,
}

impl Compiler<'_, '_> {
    fn encodes(&self) -> bool {
        self.options.file_type == FileType::Object && self.options.stop_after.is_none()
    }

    fn print(&self, statement: &Statement, out: &mut String) {
        statement.print(out, self.usual.tables.assembly.type_prefix)
    }

    fn threads(&self) -> usize {
        let useful = self.source.len().div_ceil(BYTES_PER_THREAD);
        match self.options.threads {
            0 if useful > 1 => thread::available_parallelism().map_or(1, usize::from).min(useful),
            asked => asked,
        }
    }

    /// Compiles the module's own globals, and then the builtins that they need.
    fn globals(&self) -> Result<Vec<(GlobalId, Product)>, Error> {
        let module = self.printer.module;
        let mut ids: Vec<_> =
            module.globals.keys().filter(|&id| !module.globals[id].is_builtin).collect();
        // A long function that started last would leave the other threads idle.
        ids.sort_by_key(|&id| match &module.globals[id].definition {
            Definition::Function(text) => Reverse(text.len()),
            _ => Reverse(0),
        });
        let next = AtomicUsize::new(0);
        let work = || {
            let own = std::iter::from_fn(|| ids.get(next.fetch_add(1, Ordering::Relaxed)));
            own.map(|&id| (id, self.global(id))).collect::<Vec<_>>()
        };
        let mut results = thread::scope(|scope| {
            // If the system has no more threads, fewer will do.
            let start = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..self.threads()).map_while(start).collect();
            let mut results = work();
            for other in others {
                results.extend(other.join().unwrap_or_else(|why| std::panic::resume_unwind(why)));
            }
            results
        });
        results.sort_unstable_by_key(|(id, _)| *id);
        // The first error in the text is the one reported, whichever thread found which.
        let products = results.into_iter().map(|(id, result)| Ok((id, result?)));
        let products: Result<Vec<_>, Fault> = products.collect();
        let mut products = products.map_err(|fault| fault.locate(self.source))?;
        let called = products.iter().flat_map(|(_, product)| &product.builtins);
        let mut wanted: Vec<_> = called.chain(&module.declared_builtins).copied().collect();
        while let Some(id) = wanted.pop() {
            if products[ids.len()..].iter().all(|(done, _)| *done != id) {
                let product = self.global(id).map_err(|fault| Error::new(fault.message()))?;
                wanted.extend(&product.builtins);
                products.push((id, product));
            }
        }
        Ok(products)
    }

    fn global(&self, id: GlobalId) -> Result<Product, Fault> {
        let (printer, options) = (&self.printer, self.options);
        let only = |statements| Product { statements, ..Product::default() };
        let mut product = match &printer.module.globals[id].definition {
            Definition::Function(text) => {
                let cpu = self.processors.of(id).unwrap_or(&self.usual);
                compile_function(printer, id, text, cpu, options)?
            }
            _ if options.stop_after.is_some() => Product::default(),
            Definition::Variable(ty, text) => only(printer.variable(id, ty, text)?),
            Definition::Alias(text) => only(printer.alias(id, text)?),
            Definition::Elsewhere => only(printer.attributes(id, false).collect()),
        };
        if !self.encodes() {
            let mut text = String::new();
            product.statements.iter().for_each(|statement| self.print(statement, &mut text));
            product.statements = vec![Statement::Text(text)];
        }
        Ok(product)
    }

    /// Joins the products into the object or the assembly.
    fn write(&self, products: &[(GlobalId, Product)]) -> Result<Output, Error> {
        let locate = |fault: Fault| fault.locate(self.source);
        let globals = products
            .iter()
            .map(|(id, product)| (*id, self.processors.of(*id), &product.statements[..]));
        let mut output = Output::default();
        if self.encodes() {
            let mut assembler = Assembler::new(self.usual.tables, self.options, self.triple)?;
            let assemble = |statement: &Statement, offset| assembler.compiled(statement, offset);
            self.printer.join(globals, &self.usual, assemble).map_err(locate)?;
            output = assembler.finish(self.source)?;
        } else if self.options.stop_after.is_some() {
            let statements = globals.flat_map(|global| global.2);
            statements.for_each(|statement| self.print(statement, &mut output.assembly));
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
