//! Compiles a module: its outline on one thread, and then each global on any.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::addressing::{Addressing, Linking};
use crate::asm::{Printer, Statement};
use crate::assembler::Assembler;
use crate::error::Fault;
use crate::ir::{Definition, Module, Outline};
use crate::objects::GlobalId;
use crate::pipeline::{Product, compile_function, optional_passes, pass_names};
use crate::target::{choose_cpu, choose_target, choose_triple};
use crate::{Error, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    Assembly,
    /// Relocatable ELF.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationModel {
    Static,
    /// For a shared library, unless the module's flags say that it is for an executable.
    PositionIndependent,
}

/// How to compile. Start from `Options::default()`, which is `-O2` for the module's own target.
///
/// The other tools look only at the fields that choose a target and a processor.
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
    pub file_type: FileType,
    /// In place of what the module's flags say.
    pub relocation_model: Option<RelocationModel>,
    /// Add the library functions that the code calls for arithmetic and blocks of memory.
    pub with_builtins: bool,
    /// Give each function, or each variable, a section of its own.
    pub function_sections: bool,
    pub data_sections: bool,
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
            file_type: FileType::Assembly,
            relocation_model: None,
            with_builtins: false,
            function_sections: false,
            data_sections: false,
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
    /// Empty for an object file. With `stop_after`, it is the dump.
    pub assembly: String,
    /// Empty for assembly.
    pub object: Vec<u8>,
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
    let extended;
    let mut outline = Outline::read(source).map_err(locate)?;
    let triple = choose_triple(options, outline.triple);
    let (target, triple) = (
        choose_target(targets, triple.as_deref().filter(|_| !options.any_architecture))?,
        triple.unwrap_or_default(),
    );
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
    let cpu_for = |(processor, features): (Option<&str>, &str)| {
        let mut cpu = choose_cpu(target, options, &triple, processor, features)?;
        cpu.addressing = Addressing::new(&cpu, module.linking);
        Ok::<_, String>(cpu)
    };
    let usual = cpu_for((None, "")).map_err(Error::new)?;
    // Builtins are for the processor of the module's first function.
    let functions = || {
        module
            .globals
            .keys()
            .filter(|&id| matches!(module.globals[id].definition, Definition::Function(_)))
    };
    let first = functions().find(|&id| !module.globals[id].is_builtin);
    let key_of = |id: GlobalId| {
        let own = module.globals[first.filter(|_| module.globals[id].is_builtin).unwrap_or(id)]
            .attributes;
        (own.processor, own.features)
    };
    let mut cpus = FxHashMap::default();
    for id in functions() {
        if let std::collections::hash_map::Entry::Vacant(entry) = cpus.entry(key_of(id)) {
            let fault = |why: String| locate(Fault::new(module.globals[id].offset, why));
            let cpu = cpu_for(*entry.key()).map_err(fault)?;
            if options.relocation_model == Some(RelocationModel::PositionIndependent)
                && cpu.addressing.linking == Linking::Static
            {
                return Err(fault(
                    "the target has no position-independent code for this processor".to_owned(),
                ));
            }
            entry.insert(cpu);
        }
    }
    let printer = Printer::new(&module, target.tables, options).map_err(locate)?;
    let outline_time = start.elapsed();

    let cpu_of = |id: GlobalId| {
        matches!(module.globals[id].definition, Definition::Function(_)).then(|| &cpus[&key_of(id)])
    };
    let encodes = options.file_type == FileType::Object && options.stop_after.is_none();
    let print = |statement: &Statement, out: &mut String| {
        statement.print(out, target.tables.assembly.type_prefix)
    };
    let compile_global = |&id: &GlobalId| {
        let only = |statements| Product { statements, ..Product::default() };
        let mut product = match &module.globals[id].definition {
            Definition::Function(text) => {
                compile_function(&printer, id, text, cpu_of(id).unwrap_or(&usual), options)?
            }
            _ if options.stop_after.is_some() => Product::default(),
            Definition::Variable(ty, text) => only(printer.variable(id, ty, text)?),
            Definition::Alias(text) => only(printer.alias(id, text)?),
            Definition::Elsewhere => only(printer.attributes(id, false).collect()),
        };
        if !encodes {
            let mut text = String::new();
            product.statements.iter().for_each(|statement| print(statement, &mut text));
            product.statements = vec![Statement::Text(text)];
        }
        Ok(product)
    };
    let mut ids: Vec<GlobalId> =
        module.globals.keys().filter(|&id| !module.globals[id].is_builtin).collect();
    let products: Vec<_> = if options.threads == 1 {
        ids.iter().map(compile_global).collect()
    } else {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(options.threads).build();
        let pool = pool.map_err(|why| Error::new(format!("cannot start threads: {why}")))?;
        pool.install(|| ids.par_iter().with_max_len(1).map(compile_global).collect())
    };
    // The first error in the text is the one reported, whichever thread found which.
    let mut products = products.into_iter().collect::<Result<Vec<Product>, _>>().map_err(locate)?;
    let mut wanted: Vec<_> = products
        .iter()
        .flat_map(|product| product.builtins.iter().copied())
        .chain(module.declared_builtins.iter().copied())
        .collect();
    let own = ids.len();
    while let Some(id) = wanted.pop() {
        if !ids[own..].contains(&id) {
            let product =
                compile_global(&id).map_err(|fault: Fault| Error::new(fault.message()))?;
            wanted.extend(&product.builtins);
            ids.push(id);
            products.push(product);
        }
    }

    let globals =
        ids.iter().zip(&products).map(|(&id, product)| (id, cpu_of(id), &product.statements[..]));
    let (mut assembly, mut object, start) = (String::new(), Vec::new(), Instant::now());
    if encodes {
        let mut assembler = Assembler::new(target.tables, options, &triple)?;
        printer
            .join(globals, &usual, |statement, offset| assembler.compiled(statement, offset))
            .map_err(locate)?;
        object = assembler.finish().map_err(locate)?;
    } else if options.stop_after.is_some() {
        globals.flat_map(|global| global.2).for_each(|statement| print(statement, &mut assembly));
    } else {
        let append = |statement: &Statement, _| {
            print(statement, &mut assembly);
            Ok(())
        };
        printer.join(globals, &usual, append).map_err(locate)?;
    }
    let write_time = start.elapsed();
    let total = |index: usize| {
        products.iter().filter_map(|product| Some(product.times.as_ref()?[index])).sum()
    };
    let passes =
        pass_names().chain(["print"]).enumerate().map(|(index, name)| (name, total(index)));
    Ok(Output {
        assembly,
        object,
        dumps: products.iter().map(|product| &*product.dumps).collect(),
        times: if options.time_passes {
            [("outline", outline_time)]
                .into_iter()
                .chain(passes)
                .chain([("write", write_time)])
                .collect()
        } else {
            Vec::new()
        },
    })
}
