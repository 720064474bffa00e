//! Turns a TableGen description of a CPU into the tables that `tdc-runtime` compiles with.
//!
//! A target crate's whole build script is:
//!
//! ```no_run
//! tdc_codegen::Target::new("mycpu", "mycpu/MyCpu.td").build();
//! ```
//!
//! Its library or program then says `tdc_runtime::include_target!("mycpu");`.

mod decision;
mod decoder;
mod description;
mod legality;
mod rust;

use std::fmt;
use std::path::{Path, PathBuf};

use tdc_tables::Tables;

macro_rules! prelude {
    ($($name:literal),*) => {
        [$((concat!("tdc/", $name, ".td"), include_str!(concat!("../prelude/tdc/", $name, ".td")))),*]
    };
}

const PRELUDE: [(&str, &str); 13] = prelude![
    "Target",
    "Processors",
    "Schedules",
    "Nodes",
    "Registers",
    "Instructions",
    "Patterns",
    "Assembly",
    "Objects",
    "Recipes",
    "CallingConv",
    "Expansions",
    "Libcalls"
];

/// A description, and where to find the files that it includes.
#[derive(Clone, Debug)]
pub struct Target {
    name: String,
    path: PathBuf,
    loader: tdlang::Loader,
}

impl Target {
    /// Includes are looked for in the working folder, and then beside `path`.
    pub fn new(name: impl Into<String>, path: impl Into<PathBuf>) -> Target {
        let (path, mut loader) = (path.into(), tdlang::Loader::new());
        loader.include(path.parent().unwrap_or(Path::new(".")));
        for (name, text) in PRELUDE {
            loader.provide(name, text);
        }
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
        Ok(rust::generate(self.tables()?))
    }

    /// Checks the description and builds its tables in memory. They are never freed.
    pub fn tables(&self) -> Result<&'static Tables, Error> {
        self.check(&self.load()?)
    }

    fn load(&self) -> Result<tdlang::Records, Error> {
        self.loader.load(&self.path).map_err(|error| Error(error.to_string()))
    }

    fn check(&self, records: &tdlang::Records) -> Result<&'static Tables, Error> {
        description::check(&self.name, records).map(description::keep_one).map_err(|mistakes| {
            let mut texts: Vec<_> = mistakes.iter().map(|m| m.render(records.sources())).collect();
            texts.dedup();
            Error(texts.join("\n\n"))
        })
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
        std::fs::write(&path, rust::generate(self.check(&records)?))
            .map_err(|why| Error(format!("error: cannot write `{}`: {why}", path.display())))
    }
}

/// The mistakes in a description, each with its source line.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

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
