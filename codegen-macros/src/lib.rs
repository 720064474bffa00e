//! Turns a TableGen description of a CPU into the tables that `tdc-runtime` compiles with.
//!
//! A target crate's whole build script is:
//!
//! ```no_run
//! tdc_codegen::Target::new("mycpu", "mycpu/MyCpu.td").build();
//! ```
//!
//! Its library or program then says `tdc_runtime::include_target!("mycpu");`.

mod audit;
mod description;
mod legality;
mod mistake;
mod rust;

use std::fmt;
use std::path::{Path, PathBuf};

use tdc_tables::Tables;
use tdlang::{Diagnostic, Records, Sources};

use mistake::Mistake;

macro_rules! prelude {
    ($($name:literal),*) => {
        [$((concat!("tdc/", $name, ".td"), include_str!(concat!("../prelude/tdc/", $name, ".td")))),*]
    };
}

const PRELUDE: [(&str, &str); 25] = prelude![
    "Firmware",
    "Target",
    "Processors",
    "Schedules",
    "Nodes",
    "Registers",
    "Instructions",
    "Patterns",
    "Semantics",
    "Vectors",
    "Simulation",
    "Assembly",
    "InlineAssembly",
    "Objects",
    "AddressSpaces",
    "Unwinding",
    "Probe",
    "Recipes",
    "CallingConv",
    "Expansions",
    "Simplifications",
    "Libcalls",
    "Chunks",
    "Immediates",
    "Conditions"
];

/// A description, and where to find the files that it includes.
#[derive(Clone, Debug)]
pub struct Target {
    name: String,
    path: PathBuf,
    loader: tdlang::Loader,
}

impl Target {
    /// Includes are looked for beside `path`, and then in the working folder.
    pub fn new(name: impl Into<String>, path: impl Into<PathBuf>) -> Target {
        let (path, mut loader) = (path.into(), tdlang::Loader::new());
        loader.home(path.parent().unwrap_or(Path::new(".")));
        for (name, text) in PRELUDE {
            loader.provide(name, text);
        }
        // A description may have had a name of its own before the prelude did.
        loader.give_way(|name| {
            include_str!("first_names.txt").split_whitespace().all(|old| old != name)
        });
        Target { name: name.into(), path, loader }
    }

    /// Adds a folder to search for includes.
    #[must_use]
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Target {
        self.loader.include(folder);
        self
    }

    /// Writes the tables under `OUT_DIR`. On a mistake, prints it and ends the build script.
    pub fn build(self) {
        if let Err(error) = self.write() {
            eprintln!("{error}");
            std::process::exit(1);
        }
    }

    /// Checks the description and gives the Rust that [`build`](Target::build) would write.
    pub fn generate(&self) -> Result<String, Error> {
        Ok(rust::generate(self.checked(&self.load()?, None)?.0))
    }

    /// Makes every check that [`build`](Target::build) makes, and gives the tables. Hooks must be
    /// those of the `built_in` targets.
    pub fn check(&self, built_in: &[&tdc_check::Target]) -> Result<&'static Tables, Error> {
        Ok(self.check_and_list(built_in)?.0)
    }

    /// The same, with a line for each rule that could not be tested.
    #[doc(hidden)]
    pub fn check_and_list(
        &self,
        built_in: &[&tdc_check::Target],
    ) -> Result<(&'static Tables, Vec<String>), Error> {
        self.checked(&self.load()?, Some(built_in))
    }

    /// Builds the tables in memory, where they are never freed. This leaves out the slower checks,
    /// of coverage and ambiguity, so the description may be incomplete.
    pub fn tables(&self) -> Result<&'static Tables, Error> {
        let records = self.load()?;
        match description::read(&self.name, &records) {
            (Some((tables, _)), mistakes) if mistakes.is_empty() => {
                Ok(description::keep_one(tables))
            }
            (_, mistakes) => Err(Error::listing(&mistakes, records.sources())),
        }
    }

    fn load(&self) -> Result<Records, Error> {
        self.loader.load(&self.path).map_err(|error| match error.diagnostics() {
            Some((all, sources)) => Error::listing(
                &all.iter().map(|one| Mistake::Language.claim(one.clone())).collect::<Vec<_>>(),
                sources,
            ),
            None => Error(error.to_string()),
        })
    }

    fn checked(
        &self,
        records: &Records,
        built_in: Option<&[&tdc_check::Target]>,
    ) -> Result<(&'static Tables, Vec<String>), Error> {
        let (read, mut mistakes) = description::read(&self.name, records);
        if let Some((tables, patterns)) = read {
            let (tables, mut untested) = (description::keep_one(tables), Vec::new());
            mistakes.extend(audit::mistakes(tables, records, &patterns, &mut untested, built_in));
            if mistakes.is_empty() {
                return Ok((tables, untested));
            }
        }
        Err(Error::listing(&mistakes, records.sources()))
    }

    fn write(&self) -> Result<(), Error> {
        let records = self.load()?;
        for path in records.sources().paths() {
            println!("cargo::rerun-if-changed={}", path.display());
        }
        let folder = std::env::var_os("OUT_DIR");
        let folder =
            folder.ok_or_else(|| Error("error: `build` must run in a build script".into()))?;
        let path = Path::new(&folder).join(format!("{}.rs", self.name));
        std::fs::write(&path, rust::generate(self.checked(&records, None)?.0))
            .map_err(|why| Error(format!("error: cannot write `{}`: {why}", path.display())))
    }
}

/// The mistakes in a description, each with its source line.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    fn listing(mistakes: &[Diagnostic], sources: &Sources) -> Error {
        let mut seen = rustc_hash::FxHashSet::default();
        let texts = mistakes
            .iter()
            .map(|mistake| mistake.render(sources))
            .filter(|text| seen.insert(text.clone()));
        Error(texts.collect::<Vec<_>>().join("\n\n"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same as `Display`, so that `unwrap` prints a readable message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
