//! The `tdlang` program: prints the records of a TableGen file.

use std::error::Error;
use std::fmt::Display;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Evaluates a TableGen file and prints its records.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// The file to read, or - for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Search this folder for included files
    #[arg(short = 'I', value_name = "FOLDER")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME")]
    define: Vec<String>,
    /// The file to write, or - for standard output (the default)
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the included files here, as a rule for make
    #[arg(short, value_name = "FILE", requires = "output")]
    dependencies: Option<PathBuf>,
    /// Leave the output alone if it would not change
    #[arg(long)]
    write_if_changed: bool,
    /// Print every class and def as text (the default)
    #[arg(long, conflicts_with = "dump_json")]
    print_records: bool,
    /// Print every def as JSON
    #[arg(long)]
    dump_json: bool,
}

fn main() -> ExitCode {
    let result = match Options::try_parse() {
        Ok(options) => run(&options),
        Err(misuse) if misuse.use_stderr() => misuse.exit(),
        Err(help) => write(Path::new("-"), help, false).map_err(Into::into),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    // If this fails too, only the status is left to say so.
    let _ = tdc_output::report(&format!("{error}\n"));
    ExitCode::FAILURE
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let mut loader = tdlang::Loader::new();
    for folder in &options.include {
        loader.include(folder);
    }
    for name in &options.define {
        loader.define(name);
    }
    let records = if options.input == Path::new("-") {
        loader.load_text("<stdin>", &io::read_to_string(io::stdin())?)?
    } else {
        loader.load(&options.input)?
    };
    for dump in records.dumps() {
        tdc_output::report(&format!("{dump}\n"))?;
    }
    let output = options.output.as_deref().unwrap_or(Path::new("-"));
    if let Some(path) = &options.dependencies {
        let included = records.sources().paths().into_iter().filter(|&path| path != options.input);
        let words: Vec<String> = included.map(|path| format!(" {}", for_make(path))).collect();
        write(path, format!("{}:{}\n", for_make(output), words.concat()), false)?;
    }
    if options.dump_json {
        write(output, records.to_json() + "\n", options.write_if_changed)?;
    } else {
        write(output, &records, options.write_if_changed)?;
    }
    // The process is about to end, so freeing each record would only take time.
    std::mem::forget(records);
    Ok(())
}

fn for_make(path: &Path) -> String {
    path.display().to_string().replace('$', "$$").replace('#', "\\#").replace(' ', "\\ ")
}

fn write(path: &Path, text: impl Display, if_changed: bool) -> Result<(), String> {
    let is_file = path != Path::new("-");
    if if_changed && is_file && fs::read(path).is_ok_and(|old| old == text.to_string().as_bytes()) {
        return Ok(());
    }
    tdc_output::write(path, tdc_output::Kind::Data, |out| write!(out, "{text}"))
}
