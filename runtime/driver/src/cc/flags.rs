//! Sorts GCC's flags by the tool that they are for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Flags whose value may be the next word.
const FOR_CLANG_WITH_VALUE: [&str; 17] = [
    "-D",
    "-U",
    "-I",
    "-include",
    "-imacros",
    "-isystem",
    "-idirafter",
    "-iquote",
    "-isysroot",
    "-iprefix",
    "-iwithprefix",
    "-MF",
    "-MT",
    "-MQ",
    "-Xclang",
    "-Xpreprocessor",
    "--param",
];
const FOR_LINKER_WITH_VALUE: [&str; 6] = ["-L", "-l", "-T", "-u", "-e", "-z"];
/// Flags that say what kind of link it is.
const FOR_LINKING: [&str; 14] = [
    "-static",
    "-shared",
    "-pie",
    "-no-pie",
    "-static-pie",
    "-rdynamic",
    "-r",
    "-s",
    "-nostdlib",
    "-nostartfiles",
    "-nodefaultlibs",
    "-nolibc",
    "-static-libgcc",
    "-shared-libgcc",
];
/// clang would give these to its own back end, and they leave no trace in the IR.
const REFUSED: [&str; 15] = [
    "-MJ",
    "-fstack-usage",
    "-fno-zero-initialized-in-bss",
    "-fno-use-init-array",
    "-femulated-tls",
    "-gsplit-dwarf",
    "-fbasic-block-",
    "-fstack-size-section",
    "-fsplit-machine-functions",
    "-fno-unique-section-names",
    "-save-temps",
    "-mllvm",
    "-gz",
    "-fcall-saved",
    "-###",
];
/// These change only how soon or how well the work is done.
const IGNORED: [&str; 4] = ["-pipe", "-flto", "-fno-lto", "-ffat-lto-objects"];
/// Besides those that start with `-m`, these change how the library must be built.
const FOR_MACHINE: [&str; 4] = ["-fshort-enums", "-fno-short-enums", "-fshort-wchar", "-ffixed-"];
const MAX_RESPONSE_FILES: usize = 100;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Stage {
    Preprocess,
    Assembly,
    Object,
    #[default]
    Link,
}

#[derive(Clone)]
pub(super) enum Language {
    /// C or its kin, with the name that `-x` has given it.
    Clang(Option<String>),
    Assembly,
    /// Assembly that goes through the preprocessor.
    Preprocessed,
    Ir,
}

pub(super) enum Input {
    Source(PathBuf, Language),
    /// A file, or a flag as GCC takes it.
    ForLinker(OsString),
}

#[derive(Default)]
pub(super) struct Flags {
    pub(super) triple: Option<String>,
    pub(super) target_file: Option<PathBuf>,
    pub(super) clang: Option<PathBuf>,
    pub(super) newlib: Option<PathBuf>,
    pub(super) stage: Stage,
    pub(super) output: Option<PathBuf>,
    /// In their order, which matters to the linker.
    pub(super) inputs: Vec<Input>,
    /// Those that say which machine it is.
    pub(super) for_machine: Vec<String>,
    pub(super) features: Vec<String>,
    pub(super) for_clang: Vec<OsString>,
    pub(super) for_linking: Vec<String>,
    pub(super) classic_syntax: bool,
    pub(super) include_folders: Vec<PathBuf>,
    pub(super) question: Option<String>,
    pub(super) optimises: bool,
    pub(super) function_sections: bool,
    pub(super) data_sections: bool,
    pub(super) emits_ir: bool,
    pub(super) is_nano: bool,
    pub(super) is_verbose: bool,
    pub(super) wants_help: bool,
    /// What `-x` has last said.
    language: Option<Language>,
}

type Words = std::collections::VecDeque<OsString>;

impl Flags {
    pub(super) fn read(words: Vec<OsString>) -> Result<Flags, String> {
        let (mut flags, mut words, mut files) = (Flags::default(), Words::from(words), 0);
        while let Some(word) = words.pop_front() {
            match word.to_str() {
                Some(flag) if flag.starts_with('-') && flag != "-" => {
                    flags.flag(flag, &mut words)?
                }
                Some(name) if let Some(path) = name.strip_prefix('@') => {
                    files += 1;
                    let text = std::fs::read_to_string(path)
                        .map_err(|why| format!("cannot read `{path}`: {why}"))?;
                    let inner =
                        shlex::split(&text.trim_start_matches('\u{feff}').replace('\r', ""));
                    let inner = inner.filter(|_| files <= MAX_RESPONSE_FILES);
                    let inner = inner
                        .ok_or_else(|| format!("`{path}` has an open quote, or includes itself"))?;
                    inner.into_iter().rev().for_each(|own| words.push_front(own.into()));
                }
                _ => flags.file(word),
            }
        }
        flags.clang = flags.clang.or(std::env::var_os("TDC_CLANG").map(PathBuf::from));
        flags.newlib = flags.newlib.or(std::env::var_os("TDC_NEWLIB").map(PathBuf::from));
        Ok(flags)
    }

    fn file(&mut self, word: OsString) {
        let by_name = match Path::new(&word).extension().and_then(|own| own.to_str()) {
            Some("c" | "i" | "h" | "cc" | "cpp" | "cxx" | "C" | "ii") => {
                Some(Language::Clang(None))
            }
            Some("s") => Some(Language::Assembly),
            Some("S" | "sx") => Some(Language::Preprocessed),
            Some("ll" | "bc") => Some(Language::Ir),
            _ => (word == "-").then(|| Language::Clang(Some("c".to_owned()))),
        };
        self.inputs.push(match self.language.clone().or(by_name) {
            Some(language) => Input::Source(word.into(), language),
            None => Input::ForLinker(word),
        });
    }

    fn flag(&mut self, flag: &str, words: &mut Words) -> Result<(), String> {
        // The value of `name`, whether it is joined to it or the next word.
        let mut value_of = |name: &str| match flag.strip_prefix(name) {
            Some("") => {
                words.pop_front().map(Some).ok_or_else(|| format!("`{flag}` needs a value"))
            }
            Some(rest) if name.len() == 2 => Ok(Some(OsString::from(rest))),
            rest => Ok(rest.and_then(|rest| rest.strip_prefix('=')).map(OsString::from)),
        };
        let text = |value: OsString| value.to_string_lossy().into_owned();
        if self.switch(flag)? {
        } else if let Some(value) =
            value_of("--target")?.or(value_of("-target")?).or(value_of("-mtriple")?)
        {
            self.triple = Some(text(value));
        } else if let Some(value) = value_of("--target-file")? {
            self.target_file = Some(value.into());
        } else if let Some(value) = value_of("--clang")? {
            self.clang = Some(value.into());
        } else if let Some(value) = value_of("--newlib")? {
            self.newlib = Some(value.into());
        } else if let Some(value) = value_of("-mattr")? {
            self.features.push(text(value));
        } else if let Some(value) = value_of("--specs")?.or(value_of("-specs")?) {
            match &*text(value) {
                "nano.specs" => self.is_nano = true,
                "nosys.specs" => {}
                other => {
                    return Err(format!(
                        "`{other}` is not supported; the choices are nano.specs and nosys.specs"
                    ));
                }
            }
        } else if let Some(value) = value_of("--sysroot")? {
            let joined = format!("--sysroot={}", text(value));
            self.for_clang.push((&joined).into());
            self.for_linking.push(joined);
        } else if let Some(value) = value_of("-o")? {
            self.output = Some(value.into());
        } else if let Some(value) = value_of("-x")? {
            self.language = match &*text(value) {
                "none" => None,
                "assembler" => Some(Language::Assembly),
                "assembler-with-cpp" => Some(Language::Preprocessed),
                "ir" => Some(Language::Ir),
                other => Some(Language::Clang(Some(other.to_owned()))),
            };
        } else if let Some(value) = value_of("-Xlinker")? {
            self.inputs.extend(["-Xlinker".into(), value].map(Input::ForLinker));
        } else if let Some(name) = FOR_LINKER_WITH_VALUE
            .into_iter()
            .find(|name| flag.starts_with(name) && flag != "-undef")
        {
            let mut joined = OsString::from(name);
            joined.extend(value_of(name)?);
            self.inputs.push(Input::ForLinker(joined));
        } else if let Some(value) = value_of("-I")? {
            self.include_folders.push((&value).into());
            self.for_clang.extend(["-I".into(), value]);
        } else if FOR_CLANG_WITH_VALUE.contains(&flag) {
            let value = value_of(flag)?;
            self.for_clang.extend([flag.into()].into_iter().chain(value));
        } else if flag.starts_with("-m") || FOR_MACHINE.iter().any(|own| flag.starts_with(own)) {
            self.for_machine.push(flag.to_owned());
        } else {
            self.for_clang.push(flag.into());
        }
        Ok(())
    }

    /// Takes a flag that has no value of its own, if it is one that tdc acts on.
    fn switch(&mut self, flag: &str) -> Result<bool, String> {
        let mut stop_at =
            |stage: Stage| self.stage = if stage < self.stage { stage } else { self.stage };
        match flag {
            "-c" => stop_at(Stage::Object),
            "-S" => stop_at(Stage::Assembly),
            "-E" | "-M" | "-MM" | "-fsyntax-only" => {
                stop_at(Stage::Preprocess);
                self.for_clang.push(flag.into());
            }
            "-emit-llvm" => self.emits_ir = true,
            "-v" | "--verbose" => self.is_verbose = true,
            "--help" | "-help" | "-h" => self.wants_help = true,
            "-ffunction-sections" | "-fno-function-sections" => {
                self.function_sections = !flag.starts_with("-fno")
            }
            "-fdata-sections" | "-fno-data-sections" => {
                self.data_sections = !flag.starts_with("-fno")
            }
            "-pthread" => {
                self.for_clang.push(flag.into());
                self.for_linking.push(flag.to_owned());
            }
            _ if flag.starts_with("-O") => {
                self.optimises = flag != "-O0";
                self.for_clang.push(flag.into());
            }
            _ if let Some((kind @ ("-MD" | "-MMD"), path)) =
                flag.strip_prefix("-Wp,").and_then(|own| own.split_once(',')) =>
            {
                self.for_clang.extend([kind, "-MF", path].map(OsString::from));
            }
            _ if flag.starts_with("--entry=") => self.inputs.push(Input::ForLinker(flag.into())),
            _ if flag.starts_with("-Wl,") => self.inputs.push(Input::ForLinker(flag.into())),
            _ if let Some(list) = flag.strip_prefix("-Wa,") => {
                for own in list
                    .split(',')
                    .filter(|own| !["--noexecstack", "--fatal-warnings"].contains(own))
                {
                    if own == "--classic" {
                        self.classic_syntax = true;
                        continue;
                    }
                    let folder = own
                        .strip_prefix("-I")
                        .ok_or_else(|| format!("the assembler has no flag `{own}`"))?;
                    self.include_folders.push(folder.into());
                }
            }
            _ if FOR_LINKING.contains(&flag) || flag.starts_with("-fuse-ld=") => {
                self.for_linking.push(flag.to_owned())
            }
            _ if flag == "--version"
                || flag.starts_with("-dump")
                || flag.trim_start_matches('-').starts_with("print-") =>
            {
                self.question = Some(flag.to_owned());
            }
            _ if IGNORED.contains(&flag.split('=').next().unwrap_or(flag)) => {}
            _ if REFUSED.iter().any(|own| flag.starts_with(own)) => {
                return Err(format!("`{flag}` is not supported"));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn has(&self, flag: &str) -> bool {
        self.for_clang.iter().any(|own| own == flag)
            || self.for_linking.iter().any(|own| own == flag)
    }

    pub(super) fn has_prefix(&self, prefix: &str) -> bool {
        self.for_clang.iter().any(|own| own.as_encoded_bytes().starts_with(prefix.as_bytes()))
    }

    pub(super) fn processor(&self) -> Option<&str> {
        self.for_machine.iter().rev().find_map(|flag| flag.strip_prefix("-mcpu="))
    }
}
