//! Compiles a module: its outline on one thread, and then each global on any.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::asm::Printer;
use crate::error::Fault;
use crate::ir::{Definition, Module, Outline};
use crate::objects::GlobalId;
use crate::pipeline::{Product, compile_function, optional_passes, pass_names};
use crate::target::{choose_cpu, choose_target, choose_triple};
use crate::{Error, Target};

/// How to compile. Start from `Options::default()`, which is `-O2` for the module's own target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// A triple, in place of the module's.
    pub triple: Option<String>,
    /// In place of the triple's first part.
    pub architecture: Option<String>,
    /// With only one target, use it even if the triple names another architecture.
    pub any_architecture: bool,
    /// A processor, in place of each function's processor and features.
    pub cpu: Option<String>,
    /// Features to turn on or off, as in `+a,-b`.
    pub features: String,
    pub optimise: bool,
    /// Optional passes to leave out.
    pub disabled: Vec<String>,
    /// Check the code after every pass.
    pub verify: bool,
    /// Passes after which to dump each function.
    pub print_after: Vec<String>,
    /// A pass whose dump is the output, in place of assembly.
    pub stop_after: Option<String>,
    /// Add to the dumps which pattern was chosen for each node, and why better ones were not.
    pub trace_selection: bool,
    pub time_passes: bool,
    /// 0 means one for each core. The output does not depend on it.
    pub threads: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            triple: None,
            architecture: None,
            any_architecture: false,
            disabled: Vec::new(),
            trace_selection: false,
            cpu: None,
            features: String::new(),
            optimise: true,
            verify: false,
            print_after: Vec::new(),
            stop_after: None,
            time_passes: false,
            threads: 0,
        }
    }
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    pub assembly: String,
    /// What `print_after` and `trace_selection` asked for.
    pub dumps: String,
    /// With `time_passes`, each step's time, summed over all threads.
    pub times: Vec<(&'static str, Duration)>,
}

/// Compiles LLVM IR text for whichever of `targets` its triple names.
pub fn compile(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
) -> Result<Output, Error> {
    let mut named = options.print_after.iter().chain(&options.stop_after);
    if let Some(name) = named.find(|name| pass_names().all(|known| known != *name)) {
        return Err(Error::unknown("pass", name, pass_names()));
    }
    if let Some(name) =
        options.disabled.iter().find(|name| optional_passes().all(|known| known != *name))
    {
        return Err(Error::unknown("optional pass", name, optional_passes()));
    }
    let (source, start) = (source.trim_start_matches('\u{feff}'), Instant::now());
    let locate = |fault: Fault| fault.locate(source);
    let outline = Outline::read(source).map_err(locate)?;
    let triple = choose_triple(options, outline.triple);
    let (target, triple) = (
        choose_target(targets, triple.as_deref().filter(|_| !options.any_architecture))?,
        triple.unwrap_or_default(),
    );
    let usual = choose_cpu(target, options, &triple, None, "").map_err(Error::new)?;
    let module = Module::read(&outline, target.tables).map_err(locate)?;
    let mut cpus = FxHashMap::default();
    for global in module
        .globals
        .values()
        .filter(|global| matches!(global.definition, Definition::Function(_)))
    {
        let key @ (processor, features) = (global.attributes.processor, global.attributes.features);
        if let std::collections::hash_map::Entry::Vacant(entry) = cpus.entry(key) {
            entry.insert(
                choose_cpu(target, options, &triple, processor, features)
                    .map_err(|why| locate(Fault::new(global.offset, why)))?,
            );
        }
    }
    let printer = Printer::new(&module, target.tables).map_err(locate)?;
    let outline_time = start.elapsed();

    let cpu_of = |id: GlobalId| {
        let global = &module.globals[id];
        match global.definition {
            Definition::Function(_) => {
                cpus.get(&(global.attributes.processor, global.attributes.features))
            }
            _ => None,
        }
    };
    let compile_global = |&id: &GlobalId| {
        let global = &module.globals[id];
        let text = match &global.definition {
            Definition::Function(text) => {
                return compile_function(&printer, id, text, cpu_of(id).unwrap_or(&usual), options);
            }
            _ if options.stop_after.is_some() => String::new(),
            Definition::Variable(ty, text) => printer.variable(id, ty, text)?,
            Definition::Alias(text) => printer.alias(id, text)?,
            Definition::Elsewhere => printer.declaration(id),
        };
        Ok(Product { text, ..Product::default() })
    };
    let ids: Vec<GlobalId> = module.globals.keys().collect();
    let products: Vec<_> = if options.threads == 1 {
        ids.iter().map(compile_global).collect()
    } else {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads).build();
        let pool = pool.map_err(|why| Error::new(format!("cannot start threads: {why}")))?;
        pool.install(|| ids.par_iter().with_max_len(1).map(compile_global).collect())
    };
    // The first error in the text is the one reported, whichever thread found which.
    let products = products.into_iter().collect::<Result<Vec<Product>, _>>().map_err(locate)?;

    let texts = ids.iter().copied().map(cpu_of).zip(products.iter().map(|product| &*product.text));
    let assembly = match options.stop_after {
        Some(_) => texts.map(|(_, text)| text).collect(),
        None => printer.join(texts, &usual).map_err(locate)?,
    };
    let total = |index: usize| {
        products.iter().filter_map(|product| Some(product.times.as_ref()?[index])).sum()
    };
    let passes =
        pass_names().chain(["print"]).enumerate().map(|(index, name)| (name, total(index)));
    Ok(Output {
        assembly,
        dumps: products.iter().map(|product| &*product.dumps).collect(),
        times: if options.time_passes {
            [("outline", outline_time)].into_iter().chain(passes).collect()
        } else {
            Vec::new()
        },
    })
}
