//! What a caller can choose about compiling.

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
    pub file_type: FileType,
    /// In place of what the module's flags say.
    pub relocation_model: Option<RelocationModel>,
    /// Add the library functions that the code calls for arithmetic and blocks of memory.
    pub with_builtins: bool,
    /// Give each function, or each variable, a section of its own.
    pub function_sections: bool,
    pub data_sections: bool,
    /// Optional passes to leave out.
    pub disabled: Vec<String>,
    /// Check the code after every pass.
    pub verify: bool,
    /// Passes after which to dump each function.
    pub print_after: Vec<String>,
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
            file_type: FileType::Assembly,
            relocation_model: None,
            with_builtins: false,
            function_sections: false,
            data_sections: false,
            verify: false,
            print_after: Vec::new(),
            stop_after: None,
            time_passes: false,
            threads: 0,
        }
    }
}
