//! The command line of `tdc`, for any list of targets. A target crate's whole program is:
//!
//! ```no_run
//! # mod mycpu { pub static TARGETS: &[&tdc_runtime::Target] = &[]; }
//! fn main() -> std::process::ExitCode {
//!     tdc_driver::main(mycpu::TARGETS)
//! }
//! ```

mod arguments;
mod cc;
mod files;
mod info;
mod link;
mod mine;
mod new;
mod pages;
mod probe;
mod progress;
mod prove;
mod run;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use tdc_runtime::{Error, Options, Output, Target};

use arguments::{Arguments, Command, Common};

/// Runs the compiler on the process's arguments.
pub fn main(targets: &[&'static Target]) -> ExitCode {
    // Its flags are GCC's, which follow other rules.
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|first| first == "cc") {
        return cc::cc(targets, words.collect())
            .map_or_else(|message| fail(&message, ExitCode::FAILURE), |()| ExitCode::SUCCESS);
    }
    let result = match Arguments::from_command_line() {
        Ok(Arguments { command: Some(Command::Run(arguments)), .. }) => {
            match chosen(targets, &arguments.common)
                .and_then(|targets| run::run(&targets, &arguments))
            {
                Ok(status) => return status.into(),
                Err(message) => return fail(&message, run::FAILURE.into()),
            }
        }
        Ok(arguments) => run(targets, &arguments),
        Err(misuse) if misuse.use_stderr() => misuse.exit(),
        Err(help) => files::write(Path::new("-"), help.to_string().as_bytes()),
    };
    result.map_or_else(|message| fail(&message, ExitCode::FAILURE), |()| ExitCode::SUCCESS)
}

fn fail(message: &str, status: ExitCode) -> ExitCode {
    // If this fails too, only the status is left to say so.
    let _ = tdc_output::report(&format!("{message}\n"));
    status
}

fn run(targets: &[&'static Target], arguments: &Arguments) -> Result<(), String> {
    match &arguments.command {
        None => compile(&chosen(targets, &arguments.common)?, arguments),
        Some(Command::Info { target, json }) => {
            let text = info::report(named_target(targets, target)?, *json);
            files::write(Path::new("-"), text.as_bytes())
        }
        Some(Command::As { input, common, folders, classic }) => {
            let (targets, source) =
                (chosen(targets, common)?, files::text(input, files::read(input)?)?);
            let mut options = common.options();
            options.classic_syntax = *classic;
            let object = assemble_text(&targets, input, &source, &options, folders)?;
            files::write(&common.output_path(input, "o")?, &object)
        }
        Some(Command::Dis { input, common, raw, address }) => {
            let targets = chosen(targets, common)?;
            let bytes = files::read(input)?;
            let options = common.options();
            let listing = if *raw {
                tdc_runtime::disassemble_raw(&targets, &bytes, address.unwrap_or(0), &options)
            } else {
                tdc_runtime::disassemble(&targets, &bytes, &options)
            };
            let listing = listing
                .map_err(|error| format!("{}: error: {error}", files::display_name(input)))?;
            files::write(common.output.as_deref().unwrap_or(Path::new("-")), listing.as_bytes())
        }
        Some(Command::Check { description, folders, untested: lists }) => {
            let target = folders
                .iter()
                .fold(described(description), |target, folder| target.include(folder));
            let (tables, untested) =
                target.check_and_list(targets).map_err(|error| error.to_string())?;
            let mut notes = tdc_runtime::audit::notes(tables);
            if *lists {
                notes.extend(untested.iter().map(|line| format!("not tested: {line}")));
            } else if !untested.is_empty() {
                notes.push(format!(
                    "{} rules could not be tested; --untested says which, and why",
                    untested.len()
                ));
            }
            tdc_output::report(
                &notes.iter().map(|note| format!("note: {note}\n")).collect::<String>(),
            )
        }
        Some(Command::Probe(arguments)) => {
            let target =
                Target::choose(&chosen(targets, &arguments.common)?, &arguments.common.options());
            probe::probe(target.map_err(|error| format!("error: {error}"))?, arguments)
        }
        Some(Command::Prove(arguments)) => {
            prove::prove(named_target(targets, &arguments.target)?, arguments)
        }
        Some(Command::Mine(arguments)) => {
            mine::mine(&chosen(targets, &arguments.common)?, arguments)
        }
        Some(Command::Run(_) | Command::Cc) => unreachable!("`main` has seen to it"),
        Some(Command::Explain(arguments)) => pages::explain(targets, arguments),
        Some(Command::Doc { target, target_file, output }) => {
            let target = match target_file {
                Some(path) => read_target(path, targets)?,
                None => named_target(targets, target.as_deref().unwrap_or_default())?,
            };
            pages::manual(target, output)
        }
        Some(Command::New(arguments)) => new::new(arguments),
        Some(Command::Link(arguments)) => {
            let targets = chosen(targets, &arguments.common)?;
            link::Gathered::new(arguments)?.link(&targets, &arguments.common.options(), arguments)
        }
    }
}

/// The built-in targets, or the one that `--target-file` describes.
fn chosen(targets: &[&'static Target], common: &Common) -> Result<Vec<&'static Target>, String> {
    common
        .target_file
        .as_deref()
        .map_or(Ok(targets.to_vec()), |path| Ok(vec![read_target(path, targets)?]))
}

/// Each message of `error`, after its place and its `severity`.
fn located(input: &Path, severity: &str, error: &Error) -> String {
    let mut lines = Vec::new();
    for one in error.each() {
        lines.push(match one.line() {
            Some(line) => format!("{}:{line}: {severity}: {one}", files::display_name(input)),
            None => format!("{severity}: {one}"),
        });
    }
    lines.join("\n")
}

fn warn(input: &Path, warnings: &[Error]) -> Result<(), String> {
    for warning in warnings {
        tdc_output::report(&(located(input, "warning", warning) + "\n"))?;
    }
    Ok(())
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

/// Compiles a file of IR, and reports its warnings.
fn compile_input(
    targets: &[&'static Target],
    input: &Path,
    options: &Options,
) -> Result<Output, String> {
    let bytes = files::read(input)?;
    let output = if tdc_runtime::is_bitcode(&bytes) {
        tdc_runtime::compile_bitcode(targets, &bytes, options)
    } else {
        tdc_runtime::compile(targets, &files::text(input, bytes)?, options)
    };
    let output = output.map_err(|error| located(input, "error", &error))?;
    warn(input, &output.warnings).map(|()| output)
}

fn compile(targets: &[&'static Target], arguments: &Arguments) -> Result<(), String> {
    let input = &arguments.input;
    let output = compile_input(targets, input, &arguments.options())?;
    tdc_output::report(&(output.dumps + &time_report(&output.times)))?;
    let (extension, bytes) = if output.object.is_empty() {
        ("s", output.assembly.as_bytes())
    } else {
        ("o", &*output.object)
    };
    files::write(&arguments.common.output_path(input, extension)?, bytes)
}

/// `source` is the text of `input`.
fn assemble_text(
    targets: &[&'static Target],
    input: &Path,
    source: &str,
    options: &Options,
    folders: &[PathBuf],
) -> Result<Vec<u8>, String> {
    let included = |name: &str| {
        let folders = input.parent().into_iter().chain(folders.iter().map(PathBuf::as_path));
        let mut paths = [name.into()].into_iter().chain(folders.map(|folder| folder.join(name)));
        std::fs::read(
            paths.find(|path: &PathBuf| path.is_file()).ok_or(std::io::ErrorKind::NotFound)?,
        )
    };
    let output = tdc_runtime::assemble_with_warnings(targets, source, options, &included)
        .map_err(|error| located(input, "error", &error))?;
    warn(input, &output.warnings).map(|()| output.object)
}

fn described(path: &Path) -> tdc_codegen::Target {
    tdc_codegen::Target::new(path.file_stem().unwrap_or_default().to_string_lossy(), path)
}

fn read_target(path: &Path, built_in: &[&Target]) -> Result<&'static Target, String> {
    let tables = described(path).tables().map_err(|error| error.to_string())?;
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
