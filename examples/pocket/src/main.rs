//! `pocket TRIPLE FILE` prints the assembly for a program, and `pocket` alone runs what is typed.

use std::error::Error;
use std::io::{BufRead, IsTerminal, Write};
use std::process::ExitCode;

use pocket::session::{Session, is_complete};
use tdc_runtime::{Options, Target};

fn compile(triple: &str, file: &str) -> Result<(), Box<dyn Error>> {
    let source =
        std::fs::read_to_string(file).map_err(|why| format!("cannot read `{file}`: {why}"))?;
    let mut options = Options::default();
    options.triple = Some(triple.to_owned());
    let module = pocket::translate(&source, Target::choose(tdc_targets::ALL, &options)?)?;
    Ok(std::io::stdout().write_all(module.compile(&options)?.assembly.as_bytes())?)
}

fn converse() -> Result<(), Box<dyn Error>> {
    let (mut session, mut text) = (Session::new()?, String::new());
    let (mut input, mut output) = (std::io::stdin().lock(), std::io::stdout());
    loop {
        if input.is_terminal() {
            write!(output, "{} ", if text.is_empty() { ">" } else { "." })?;
            output.flush()?;
        }
        let is_last = input.read_line(&mut text)? == 0;
        if is_last || is_complete(&text) {
            // SAFETY: the person at the keyboard answers for what their program does.
            match unsafe { session.enter(&std::mem::take(&mut text)) } {
                Ok(Some(value)) => writeln!(output, "{value}")?,
                Ok(None) => {}
                Err(why) => eprintln!("{why}"),
            }
        }
        if is_last {
            return Ok(());
        }
    }
}

fn main() -> ExitCode {
    let outcome = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [] => converse(),
        [triple, file] => compile(triple, file),
        _ => Err("usage: pocket [TRIPLE FILE]".into()),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    ExitCode::FAILURE
}
