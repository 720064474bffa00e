//! What a caller can choose about compiling.

use tdc_ir::Goal;
use tdc_tables::{Request, Tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileType {
    Assembly,
    /// Relocatable ELF.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationModel {
    Static,
    /// For a shared library, unless the module's flags say that it is for an executable.
    PositionIndependent,
    /// For a loader that may put the module far from all else. Whatever it does not define is reached
    /// through the offset table, even by calls.
    Scattered,
}

/// How to compile. Start from `Options::default()`, which is `-O2` for the module's own target.
///
/// The other tools look only at the fields that choose a target and a processor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// A triple, in place of the module's.
    pub triple: Option<String>,
    /// In place of the triple's first part.
    pub architecture: Option<String>,
    /// With only one target, use it even if the triple names another architecture.
    pub any_architecture: bool,
    /// A processor, in place of each function's processor and features.
    pub cpu: Option<String>,
    /// Features to turn on or off, as in `+a,-b`.
    pub features: String,
    pub optimise: bool,
    /// What every function is optimised for, unless its own attributes ask for still smaller code.
    pub goal: Goal,
    pub file_type: FileType,
    /// In place of what the module's flags say.
    pub relocation_model: Option<RelocationModel>,
    /// Add the library functions that the code calls for arithmetic and blocks of memory.
    pub with_builtins: bool,
    /// Give each function, or each variable, a section of its own.
    pub function_sections: bool,
    pub data_sections: bool,
    /// For the assembler: the source is in the notation of the makers' own assemblers, and not GNU's.
    pub classic_syntax: bool,
    /// Optional passes to leave out.
    pub disabled: Vec<String>,
    /// Check the code after every pass.
    pub verify: bool,
    /// Passes before which to dump each function, and after which.
    pub print_before: Vec<String>,
    pub print_after: Vec<String>,
    /// The names of the functions to dump. If there are none, all are dumped.
    pub print_functions: Vec<String>,
    /// A pass whose dump is the output, in place of assembly.
    pub stop_after: Option<String>,
    /// Add to the dumps which pattern was chosen for each node, and why better ones were not.
    pub trace_selection: bool,
    pub time_passes: bool,
    /// 0 means one for each core. The output does not depend on it.
    pub threads: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            triple: None,
            architecture: None,
            any_architecture: false,
            disabled: Vec::new(),
            trace_selection: false,
            cpu: None,
            features: String::new(),
            optimise: true,
            goal: Goal::Speed,
            file_type: FileType::Assembly,
            relocation_model: None,
            with_builtins: false,
            function_sections: false,
            data_sections: false,
            classic_syntax: false,
            verify: false,
            print_before: Vec::new(),
            print_after: Vec::new(),
            print_functions: Vec::new(),
            stop_after: None,
            time_passes: false,
            threads: 0,
        }
    }
}

impl Options {
    /// The triple that they make of the module's.
    #[doc(hidden)]
    pub fn choose_triple(&self, module: Option<&str>) -> Option<String> {
        let triple = self.triple.as_deref().or(module);
        match (&self.architecture, triple.and_then(|triple| triple.split_once('-'))) {
            (Some(architecture), Some((_, rest))) => Some(format!("{architecture}-{rest}")),
            (architecture, _) => architecture.as_deref().or(triple).map(str::to_owned),
        }
    }

    /// What they and the triple say about the processor and its features.
    #[doc(hidden)]
    pub fn request<'a>(&'a self, tables: &Tables, triple: &'a str) -> Request<'a> {
        let architecture = triple.split('-').next().unwrap_or_default();
        Request {
            triple,
            is_foreign: self.any_architecture && !tables.architectures.contains(&architecture),
            user_processor: self.cpu.as_deref(),
            user_features: &self.features,
            ..Request::default()
        }
    }

    /// The features with which an assembler starts.
    #[doc(hidden)]
    pub fn assembler_features(&self, tables: &'static Tables, triple: &str) -> Result<u64, String> {
        let request =
            Request { unless_named: tables.assembly.features, ..self.request(tables, triple) };
        Ok(tables.choose(request)?.1)
    }
}
