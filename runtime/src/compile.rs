//! Joins a reader to the back end.

use std::time::Instant;

use tdc_backend::machine::text::register_names;
use tdc_backend::story::Story;
use tdc_backend::target::choose_target;
use tdc_ir::text::Listing;
use tdc_ir::{Fault, Module};
use tdc_llvm::{Input, Outline};

use crate::{Error, Options, Output, Target, builtins};

/// Compiles LLVM IR text for whichever of `targets` its triple names.
pub fn compile(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
) -> Result<Output, Error> {
    let start = Instant::now();
    read(targets, source, options, |target, triple, input, source| {
        let outline_time = start.elapsed();
        let mut output = tdc_backend::compile(target, triple, input, source, options)?;
        if options.time_passes {
            output.times.insert(0, ("outline", outline_time));
        }
        Ok(output)
    })
}

/// How the functions that `print_functions` names are compiled, or else how all are.
#[doc(hidden)]
pub fn explain(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
) -> Result<Vec<Story>, Error> {
    read(targets, source, options, |target, triple, input, source| {
        tdc_backend::explain(target, triple, input, source, options)
    })
}

/// Gives `then` the target, the triple, the module, and the text that its origins are offsets into.
fn read<T>(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
    then: impl FnOnce(&'static Target, &str, &Input, &str) -> Result<T, Error>,
) -> Result<T, Error> {
    let source = source.trim_start_matches('\u{feff}');
    let locate = |fault: Fault| fault.locate(source);
    let extended;
    let mut outline = Outline::read(source).map_err(locate)?;
    let triple = options.choose_triple(outline.triple);
    let target = choose_target(targets, options, triple.as_deref())?;
    let (tables, triple) = (target.tables(), triple.unwrap_or_default());
    tables.check_system(&triple).map_err(|why| match options.triple {
        Some(_) => Error::new(why),
        None => locate(Fault::new(outline.triple_origin, why)),
    })?;
    if options.with_builtins {
        extended = format!("{source}\n{}", builtins::text(tables));
        outline = outline.extended(&extended);
    }
    let input = Input::read(&outline, tables.data_layout).map_err(locate)?;
    then(target, &triple, &input, source)
}

/// The same for LLVM's bitcode. An error shows the line that the module would have as text.
pub fn compile_bitcode(
    targets: &[&'static Target],
    bitcode: &[u8],
    options: &Options,
) -> Result<Output, Error> {
    let start = Instant::now();
    let text = tdc_llvm::bitcode::to_text(bitcode)?;
    let time = start.elapsed();
    let mut output = compile(targets, &text, options)?;
    if options.time_passes {
        output.times.insert(0, ("bitcode", time));
    }
    Ok(output)
}

/// Goes on from what `stop_after` has written, for the target that `options` name. It is for tests of
/// single passes: the format may change, and the code is trusted to be what a pass could have left.
#[doc(hidden)]
pub fn compile_dump(
    targets: &[&'static Target],
    dump: &str,
    options: &Options,
) -> Result<Output, Error> {
    let (target, triple) = (Target::choose(targets, options)?, options.choose_triple(None));
    let tables = target.tables();
    let module = Module::new(tables.pointer, tables.big_endian);
    let listing =
        Listing::read(dump, module, register_names(tables)).map_err(|fault| fault.locate(dump))?;
    tdc_backend::compile(target, &triple.unwrap_or_default(), &listing, dump, options)
}
