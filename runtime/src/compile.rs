//! Joins a reader to the back end.

use std::time::Instant;

use tdc_backend::target::choose_target;
use tdc_ir::Fault;
use tdc_llvm::{Input, Outline};

use crate::{Error, Options, Output, Target, builtins};

/// Compiles LLVM IR text for whichever of `targets` its triple names.
pub fn compile(
    targets: &[&'static Target],
    source: &str,
    options: &Options,
) -> Result<Output, Error> {
    let (source, start) = (source.trim_start_matches('\u{feff}'), Instant::now());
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
    let outline_time = start.elapsed();
    let mut output = tdc_backend::compile(target, &triple, &input, source, options)?;
    if options.time_passes {
        output.times.insert(0, ("outline", outline_time));
    }
    Ok(output)
}
