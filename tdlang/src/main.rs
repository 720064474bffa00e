//! The `tdlang` program: prints the records of a TableGen file.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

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
    /// The file to write, or - for standard output
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Print every class and def as text (the default)
    #[arg(long, conflicts_with = "dump_json")]
    print_records: bool,
    /// Print every def as JSON
    #[arg(long)]
    dump_json: bool,
}

fn main() -> ExitCode {
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    eprintln!("{error}");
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
    records.dumps().for_each(|dump| eprintln!("{dump}"));
    let text = if options.dump_json { records.to_json() + "\n" } else { records.to_string() };
    let written = if options.output == Path::new("-") {
        io::stdout().write_all(text.as_bytes())
    } else {
        std::fs::write(&options.output, text)
    };
    Ok(written
        .map_err(|why| format!("error: cannot write `{}`: {why}", options.output.display()))?)
}
