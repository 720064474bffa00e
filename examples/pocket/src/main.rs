//! `pocket TRIPLE FILE` prints the assembly for a program.

use std::error::Error;
use std::io::Write;
use std::process::ExitCode;

use tdc_runtime::{Options, Target};

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [triple, file] = &arguments[..] else { return Err("usage: pocket TRIPLE FILE".into()) };
    let source =
        std::fs::read_to_string(file).map_err(|why| format!("cannot read `{file}`: {why}"))?;
    let mut options = Options::default();
    options.triple = Some(triple.clone());
    let module = pocket::translate(&source, Target::choose(tdc_targets::ALL, &options)?)?;
    Ok(std::io::stdout().write_all(module.compile(&options)?.assembly.as_bytes())?)
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
