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

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use tdc_runtime::Target;

use arguments::Arguments;

/// Runs the compiler on the process's arguments.
pub fn main(targets: &[&'static Target]) -> ExitCode {
    let Err(message) = run(targets, &Arguments::from_command_line()) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{message}");
    ExitCode::FAILURE
}

fn run(targets: &[&'static Target], arguments: &Arguments) -> Result<(), String> {
    let name = files::display_name(&arguments.input);
    let source = files::read(&arguments.input)
        .map_err(|why| format!("error: cannot read `{name}`: {why}"))?;
    let (mut options, described) =
        (arguments.options(), arguments.target_file.as_deref().map(read_target).transpose()?);
    if let Some(target) = described {
        options.triple = target.architectures().first().map(|&name| name.to_owned());
    }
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

fn read_target(path: &Path) -> Result<&'static Target, String> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let tables =
        tdc_codegen::Target::new(name, path).tables().map_err(|error| error.to_string())?;
    Ok(Box::leak(Box::new(Target::from_tables(tables).map_err(|error| format!("error: {error}"))?)))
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
