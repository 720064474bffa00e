//! What a function or a whole module asks of the code that is made for it.

/// The requests of one function.
#[derive(Clone, Default, PartialEq)]
pub struct Attributes {
    pub processor: Option<String>,
    /// Features to turn on or off, as in `+a,-b`.
    pub features: String,
    pub frame_pointer: FramePointer,
    /// The kind of interrupt that it handles.
    pub interrupt: Option<String>,
    /// It has neither prologue nor epilogue.
    pub is_naked: bool,
    /// Like `setjmp`, it may return again after its caller has gone on.
    pub returns_twice: bool,
    pub never_unwinds: bool,
    pub wants_unwind_table: bool,
    pub goal: Goal,
    pub forbids_tail_calls: bool,
    pub forbids_jump_tables: bool,
    pub forbids_outlining: bool,
    /// Vector registers are used only for what is a vector in the IR.
    pub forbids_vectors: bool,

    pub protection: Protection,
    /// The least size of an array that [`Protection::Buffers`] guards, if that is not 8.
    pub least_buffer: Option<u32>,
    /// The stack is touched at least once in so many bytes as it grows.
    pub probe_interval: Option<u32>,
    /// The caller may have left the stack pointer less aligned than the ABI says.
    pub realigns_stack: bool,
    /// Nothing may be kept below the stack pointer.
    pub forbids_red_zone: bool,
    /// The stack pointer is aligned to this within the function.
    pub stack_alignment: Option<u32>,
    /// A larger frame gets a warning.
    pub largest_frame: Option<u32>,

    pub signing: Signing,
    /// Each place that an indirect branch may reach is marked as such.
    pub marks_branch_targets: bool,
    /// How many instructions that do nothing come before its symbol, and after.
    pub patch_prefix: u32,
    pub patch_entry: u32,
    /// Functions that it calls first and last, for a profiler.
    pub entry_hook: Option<String>,
    pub exit_hook: Option<String>,

    /// What to say about a call of it.
    pub call_error: Option<String>,
    pub call_warning: Option<String>,
}

/// What code is optimised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Goal {
    #[default]
    Speed,
    /// Small code that is still quick in its loops, as with `-Os`.
    Size,
    /// The smallest code, however slow, as with `-Oz`.
    LeastSize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FramePointer {
    #[default]
    IfNeeded,
    UnlessLeaf,
    Always,
}

/// Which functions get a stack protector.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    #[default]
    None,
    /// Those with a large array.
    Buffers,
    /// Those with any array, or with an object whose address is taken.
    Strong,
    Always,
}

/// Which functions sign their return address.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signing {
    #[default]
    Never,
    UnlessLeaf,
    Always,
}

/// What the code is to be linked into.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linking {
    #[default]
    Static,
    /// A position-independent executable.
    Executable,
    Library,
    /// Code that is placed anywhere, with nothing near it but what it defines itself.
    Scattered,
}

/// The requests of a whole module.
#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    pub linking: Linking,
    /// The name of a variant of the target's ABI, such as `lp64`.
    pub abi: Option<String>,
    /// How far apart code and data may lie, such as `small`.
    pub code_model: Option<String>,
    /// Where the stack protector finds its value: at an offset from the thread pointer, or else in
    /// a variable, which by default is `__stack_chk_guard`.
    pub guard_is_thread_local: Option<bool>,
    pub guard_symbol: Option<String>,
    pub guard_offset: Option<i32>,
    /// The name by which the front end knows the register that `guard_offset` counts from.
    pub guard_register: Option<String>,
    /// Protections that all its code has, which the object file then says.
    pub marks_branch_targets: bool,
    pub signs_return_addresses: bool,
    pub suits_control_stack: bool,
}

impl Attributes {
    pub fn needs_unwind_table(&self) -> bool {
        self.wants_unwind_table || !self.never_unwinds
    }
}
