//! `tdc cc`: a C compiler with GCC's flags. clang is the front end, and all after it is tdc.

mod borrow;
mod cache;
mod clang;
mod flags;
mod front_end;
mod library;
mod linking;
mod newlib;
mod registers;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use tdc_runtime::{Error, FileType, Options, Target};

use crate::files;
use flags::{Flags, Input, Language, Stage};
use front_end::FrontEnd;
use newlib::Newlib;

struct Driver {
    flags: Flags,
    front_end: FrontEnd,
    /// For a program with no operating system: the C library's source, or why there is none.
    newlib: Option<Result<Newlib, String>>,
}

pub(crate) fn cc(targets: &[&'static Target], words: Vec<OsString>) -> Result<(), String> {
    let flags = Flags::read(words).map_err(|why| format!("error: {why}"))?;
    if flags.wants_help {
        return files::write(Path::new("-"), include_str!("help.txt").as_bytes());
    }
    if flags.question.as_deref() == Some("--version")
        && flags.triple.is_none()
        && flags.target_file.is_none()
    {
        return files::write(
            Path::new("-"),
            concat!("tdc ", env!("CARGO_PKG_VERSION"), "\n").as_bytes(),
        );
    }
    let driver = Driver::new(targets, flags)?;
    match (&driver.flags.question, &driver.flags.inputs[..]) {
        (Some(question), _) => driver.answer(question),
        (None, []) if driver.flags.is_verbose => driver.answer("-v"),
        (None, []) => Err("error: there are no input files".to_owned()),
        (None, _) => driver.run(),
    }
}

/// For one source file: its target, its IR with the lines of the source, and how that is compiled.
pub(crate) fn front_end_only(
    targets: &[&'static Target],
    words: Vec<OsString>,
) -> Result<(&'static Target, String, Options), String> {
    let driver = Driver::new(targets, Flags::read(words).map_err(|why| format!("error: {why}"))?)?;
    let [Input::Source(path, language @ Language::Clang(_))] = &driver.flags.inputs[..] else {
        return Err(
            "error: the input must be one file, of IR or of a language that clang reads".into()
        );
    };
    let more = ["-S", "-emit-llvm", "-gline-tables-only"];
    let ir = files::text(path, driver.through_clang(path, language, Path::new("-"), &more)?)?;
    let ir = driver.front_end.with_own_registers(&ir);
    Ok((
        driver.front_end.target,
        driver.front_end.without_foreign_clobbers(&ir).into_owned(),
        driver.options(),
    ))
}

impl Driver {
    fn new(targets: &[&'static Target], mut flags: Flags) -> Result<Driver, String> {
        let is_host = |own: &&Target| own.architectures().contains(&std::env::consts::ARCH);
        let has_choice = targets.len() > 1 && flags.target_file.is_none();
        if has_choice && cfg!(target_os = "linux") && targets.iter().any(is_host) {
            flags.triple.get_or_insert_with(|| format!("{}-linux-gnu", std::env::consts::ARCH));
        }
        let front_end = FrontEnd::new(targets, &flags)?;
        let newlib = front_end.is_bare().then(|| Newlib::find(&flags));
        Ok(Driver { flags, front_end, newlib })
    }
    /// Build systems ask these to learn what the compiler is.
    fn answer(&self, question: &str) -> Result<(), String> {
        let own = match question {
            "-dumpmachine" => format!("{}\n", self.front_end.triple()),
            "--version" | "-v" => {
                format!("tdc {}, with this front end:\n", env!("CARGO_PKG_VERSION"))
            }
            _ => String::new(),
        };
        let rest = if question == "-dumpmachine" {
            Vec::new()
        } else {
            self.run_clang(self.front_end.command().arg(question))?
        };
        files::write(Path::new("-"), &[own.as_bytes(), &rest].concat())
    }

    fn run(&self) -> Result<(), String> {
        let flags = &self.flags;
        let sources =
            flags.inputs.iter().filter(|input| matches!(input, Input::Source(..))).count();
        if flags.stage != Stage::Link && flags.output.is_some() && sources > 1 {
            return Err("error: -o names one file, but there are several sources".to_owned());
        }
        let folder = tempfile::tempdir()
            .map_err(|why| format!("error: cannot make a temporary folder: {why}"))?;
        let mut linked = Vec::new();
        for (index, input) in flags.inputs.iter().enumerate() {
            match input {
                Input::Source(path, language) if flags.stage == Stage::Link => {
                    let own = folder.path().join(index.to_string());
                    std::fs::create_dir(&own)
                        .map_err(|why| format!("error: cannot make a temporary folder: {why}"))?;
                    let object = own.join(beside(path, "o"));
                    files::write(
                        &object,
                        &self.translate(path, language, &self.output_for(path))?,
                    )?;
                    linked.push(object.into());
                }
                Input::Source(path, language) => {
                    let output = self.output_for(path);
                    files::write(&output, &self.translate(path, language, &output)?)?;
                }
                Input::ForLinker(word)
                    if flags.stage != Stage::Link && !word.as_encoded_bytes().starts_with(b"-") =>
                {
                    tdc_output::report(&format!(
                        "warning: `{}` is not used, since nothing is linked\n",
                        word.display()
                    ))?;
                }
                Input::ForLinker(word) => linked.push(word.clone()),
            }
        }
        match flags.stage {
            Stage::Link => self.link(linked, folder.path()),
            _ if sources == 0 => Err("error: there is no source file to compile".to_owned()),
            _ => Ok(()),
        }
    }

    fn output_for(&self, source: &Path) -> PathBuf {
        let usual = match (self.flags.stage, self.flags.emits_ir) {
            (Stage::Preprocess, _) => "-".into(),
            (Stage::Assembly, is_ir) => beside(source, if is_ir { "ll" } else { "s" }),
            (_, is_ir) => beside(source, if is_ir { "bc" } else { "o" }),
        };
        self.flags.output.clone().unwrap_or(usual)
    }

    /// What a source comes to, at the stage that is asked for.
    fn translate(
        &self,
        path: &Path,
        language: &Language,
        output: &Path,
    ) -> Result<Vec<u8>, String> {
        let (flags, name) = (&self.flags, files::display_name(path));
        if flags.stage != Stage::Preprocess && path.extension().is_some_and(|own| own == "h") {
            return Err(format!("error: `{name}` is a header, and tdc cannot precompile one"));
        } else if cache::identity(output).0 == cache::identity(path).0
            && !files::is_standard_stream(path)
        {
            return Err(format!("error: the output would replace `{name}`"));
        }
        let clang = |more: &[&str]| self.through_clang(path, language, output, more);
        match (language, flags.stage) {
            (Language::Ir | Language::Assembly, Stage::Preprocess)
            | (Language::Assembly, Stage::Assembly) => files::read(path),
            (_, Stage::Preprocess) => clang(&[]),
            (Language::Preprocessed, Stage::Assembly) => clang(&["-E"]),
            (Language::Assembly, _) => self.assemble(path, files::read(path)?),
            (Language::Preprocessed, _) => {
                let text = clang(&["-E"])?;
                self.assemble(path, text.clone())
                    .map_err(|why| with_first_lines(&why, &name, &String::from_utf8_lossy(&text)))
            }
            (Language::Ir, _) => {
                let compiled =
                    crate::compile_input(&[self.front_end.target], path, &self.options())?;
                Ok(if flags.stage == Stage::Assembly {
                    compiled.assembly.into_bytes()
                } else {
                    compiled.object
                })
            }
            (Language::Clang(_), _) if flags.emits_ir => {
                clang(&[if flags.stage == Stage::Assembly { "-S" } else { "-c" }, "-emit-llvm"])
            }
            (Language::Clang(_), _) => {
                let compile = |ir: &str| {
                    self.front_end.compile(&self.front_end.with_own_registers(ir), &self.options())
                };
                let mut ir = files::text(path, clang(&["-S", "-emit-llvm"])?)?;
                let mut compiled = compile(&ir);
                // The lines of the source are in the IR only with debug information.
                if !compiled.as_ref().is_ok_and(|own| own.warnings.is_empty())
                    && !files::is_standard_stream(path)
                {
                    ir = files::text(path, clang(&["-S", "-emit-llvm", "-g", "-w"])?)?;
                    match (compile(&ir), &mut compiled) {
                        (Ok(again), Ok(first)) => first.warnings = again.warnings,
                        (Err(again), Err(first)) => *first = again,
                        _ => ir.clear(),
                    }
                }
                let compiled = compiled.map_err(|error| in_source(&name, &ir, "error", &error))?;
                for warning in &compiled.warnings {
                    tdc_output::report(&(in_source(&name, &ir, "warning", warning) + "\n"))?;
                }
                Ok(if flags.stage == Stage::Assembly {
                    compiled.assembly.into_bytes()
                } else {
                    compiled.object
                })
            }
        }
    }

    fn options(&self) -> Options {
        let (flags, mut options) = (&self.flags, self.front_end.options());
        options.file_type =
            if flags.stage == Stage::Assembly { FileType::Assembly } else { FileType::Object };
        (options.function_sections, options.data_sections) =
            (flags.function_sections, flags.data_sections);
        options.optimise = flags.optimises;
        options
    }

    fn through_clang(
        &self,
        path: &Path,
        language: &Language,
        output: &Path,
        more: &[&str],
    ) -> Result<Vec<u8>, String> {
        let (flags, mut clang) = (&self.flags, self.front_end.command());
        if let Some(Ok(newlib)) = self.newlib.as_ref().filter(|_| !flags.has("-nostdinc")) {
            clang.args(newlib.header_flags()).arg(self.front_end.jump_buffer_flag());
        }
        clang.args(&flags.for_clang).args(more);
        // clang would name both after its own output.
        if flags.has("-MD") || flags.has("-MMD") {
            if !flags.has_prefix("-MF") {
                let own = if files::is_standard_stream(output) {
                    beside(path, "d")
                } else {
                    output.with_extension("d")
                };
                clang.arg("-MF").arg(own);
            }
            if !flags.has_prefix("-MT")
                && !flags.has_prefix("-MQ")
                && flags.stage != Stage::Preprocess
            {
                clang.arg("-MQ").arg(output);
            }
        }
        match language {
            Language::Clang(Some(name)) => clang.args(["-x", name]),
            Language::Preprocessed => clang.args(["-x", "assembler-with-cpp"]),
            _ => &mut clang,
        };
        self.run_clang(clang.args(["-o", "-"]).arg(path)).map_err(|why| match &self.newlib {
            Some(Err(missing)) if !flags.has("-nostdinc") => {
                format!("{why}\n{}", missing.replacen("error", "note", 1))
            }
            _ => why,
        })
    }

    fn run_clang(&self, command: &mut Command) -> Result<Vec<u8>, String> {
        self.show(command)?;
        clang::run_aloud(command)
    }

    fn show(&self, command: &Command) -> Result<(), String> {
        if self.flags.is_verbose { tdc_output::report(&format!("{command:?}\n")) } else { Ok(()) }
    }

    fn assemble(&self, path: &Path, source: Vec<u8>) -> Result<Vec<u8>, String> {
        let (source, mut options) =
            (files::text(path, source)?, self.front_end.assembler_options());
        options.classic_syntax = self.flags.classic_syntax;
        crate::assemble_text(
            &[self.front_end.target],
            path,
            &source,
            &options,
            &self.flags.include_folders,
        )
    }
}

/// A file in the working folder that is named after `source`.
fn beside(source: &Path, extension: &str) -> PathBuf {
    Path::new(source.file_name().unwrap_or_default()).with_extension(extension)
}

/// Messages about lines of `preprocessed`, with the files and lines that those have come from.
fn with_first_lines(messages: &str, name: &str, preprocessed: &str) -> String {
    let (mut places, mut file, mut number) = (Vec::new(), name, 1u64);
    for line in preprocessed.lines() {
        places.push(format!("{file}:{number}"));
        number += 1;
        if let Some((next, rest)) = line.strip_prefix("# ").and_then(|own| own.split_once(" \""))
            && let Ok(next) = next.parse::<u32>()
        {
            (file, number) = (rest.split('"').next().unwrap_or(name), next.into());
        }
    }
    let renumbered = |line: &str| {
        let (number, rest) = line.strip_prefix(name)?.strip_prefix(':')?.split_once(':')?;
        Some(format!("{}:{rest}", places.get(number.parse::<usize>().ok()?.checked_sub(1)?)?))
    };
    Vec::from_iter(messages.lines().map(|line| renumbered(line).unwrap_or(line.to_owned())))
        .join("\n")
}

/// Each message of `error`, after the place in the source that its line of `ir` comes from.
pub(crate) fn in_source(name: &str, ir: &str, severity: &str, error: &Error) -> String {
    let mut lines = Vec::new();
    for one in error.each() {
        let place = one.line().and_then(|line| tdc_runtime::firmware::source_of(ir, line));
        lines.push(format!("{}: {severity}: {one}", place.as_deref().unwrap_or(name)));
    }
    lines.join("\n")
}
