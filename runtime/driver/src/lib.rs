//! The command line of `tdc`, for any list of targets. A target crate's whole program is:
//!
//! ```no_run
//! # mod mycpu { pub static TARGETS: &[&tdc_runtime::Target] = &[]; }
//! fn main() -> std::process::ExitCode {
//!     tdc_driver::main(mycpu::TARGETS)
//! }
//! ```

mod arguments;
mod files;
mod info;

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use tdc_runtime::Target;

use arguments::{Arguments, Command};

/// Runs the compiler on the process's arguments.
pub fn main(targets: &[&'static Target]) -> ExitCode {
    let Err(message) = run(targets, &Arguments::from_command_line()) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{message}");
    ExitCode::FAILURE
}

fn run(targets: &[&'static Target], arguments: &Arguments) -> Result<(), String> {
    match &arguments.command {
        None => compile(targets, arguments),
        Some(Command::Info { target, json }) => {
            let text = info::report(named_target(targets, target)?.tables(), *json);
            files::write(Path::new("-"), text.as_bytes())
                .map_err(|why| format!("error: cannot write: {why}"))
        }
    }
}

fn named_target(targets: &[&'static Target], name: &str) -> Result<&'static Target, String> {
    if Path::new(name).extension().is_some_and(|extension| extension == "td") {
        return read_target(Path::new(name), targets);
    }
    let architecture = name.split('-').next().unwrap_or(name);
    let found = targets
        .iter()
        .find(|target| target.name() == name || target.architectures().contains(&architecture));
    found.copied().ok_or_else(|| {
        let names: Vec<_> = targets.iter().map(|target| target.name()).collect();
        format!("error: there is no target `{name}`; the choices are: {}", names.join(", "))
    })
}

fn compile(targets: &[&'static Target], arguments: &Arguments) -> Result<(), String> {
    let name = files::display_name(&arguments.input);
    let source = files::read(&arguments.input)
        .map_err(|why| format!("error: cannot read `{name}`: {why}"))?;
    let described =
        arguments.target_file.as_deref().map(|path| read_target(path, targets)).transpose()?;
    let mut options = arguments.options();
    options.any_architecture = described.is_some();
    let targets = if described.is_some() { described.as_slice() } else { targets };
    let output =
        tdc_runtime::compile(targets, &source, &options).map_err(|error| match error.line() {
            Some(line) => format!("{name}:{line}: error: {error}"),
            None => format!("error: {error}"),
        })?;
    eprint!("{}{}", output.dumps, time_report(&output.times));
    let path = arguments.output_path()?;
    files::write(&path, output.assembly.as_bytes())
        .map_err(|why| format!("error: cannot write `{}`: {why}", path.display()))
}

fn read_target(path: &Path, built_in: &[&Target]) -> Result<&'static Target, String> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let tables =
        tdc_codegen::Target::new(name, path).tables().map_err(|error| error.to_string())?;
    Ok(Box::leak(Box::new(
        Target::from_tables(tables, built_in).map_err(|error| format!("error: {error}"))?,
    )))
}

fn time_report(times: &[(&str, Duration)]) -> String {
    let total: Duration = times.iter().map(|row| row.1).sum();
    let rows = times.iter().copied().chain((!times.is_empty()).then_some(("total", total)));
    rows.map(|(name, time)| {
        format!(
            "{name:<14}{:>10.3} ms{:>7.1}%\n",
            1e3 * time.as_secs_f64(),
            100.0 * time.div_duration_f64(total)
        )
    })
    .collect()
}
