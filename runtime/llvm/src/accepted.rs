//! The table of all that LLVM IR may say about a function, a value, a global or a module.
//!
//! The reader looks each name up here before it acts on it, so a name that is missing is an error
//! and never a request that is dropped. `docs/accepted.md` is made from this table, and a test
//! compiles each of its examples. Features, code models and systems depend on the CPU, so each
//! description lists its own.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    FunctionAttribute,
    ParameterAttribute,
    VariableAttribute,
    Linkage,
    Comdat,
    Attachment,
    ModuleFlag,
    NamedMetadata,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    Honoured,
    Harmless,
}

pub struct Row {
    pub kind: Kind,
    pub treatment: Treatment,
    /// What tdc does about them, or why it need not.
    pub reason: &'static str,
    /// Each as it might be written. It starts with its name, in which a `*` stands for any text.
    pub examples: &'static [&'static str],
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::FunctionAttribute => "function attribute",
            Kind::ParameterAttribute => "parameter attribute",
            Kind::VariableAttribute => "variable attribute",
            Kind::Linkage => "linkage",
            Kind::Comdat => "comdat kind",
            Kind::Attachment => "attachment",
            Kind::ModuleFlag => "module flag",
            Kind::NamedMetadata => "named metadata",
        }
    }

    /// Whether the table has `name`, which is given without quotes or `!`.
    pub(crate) fn has(self, name: &str) -> bool {
        static NAMES: LazyLock<FxHashSet<(Kind, &str)>> = LazyLock::new(|| names().collect());
        static WILD: LazyLock<Vec<(Kind, (&str, &str))>> = LazyLock::new(|| {
            names().filter_map(|(kind, name)| Some((kind, name.split_once('*')?))).collect()
        });
        let matches = |&(kind, (start, end)): &(Kind, (&str, &str))| {
            kind == self && name.starts_with(start) && name.ends_with(end)
        };
        NAMES.contains(&(self, name)) || WILD.iter().any(matches)
    }

    pub(crate) fn refusal(self, name: &str) -> String {
        format!("the {} `{name}` is not supported", self.name())
    }
}

fn names() -> impl Iterator<Item = (Kind, &'static str)> {
    TABLE.iter().flat_map(|row| row.examples.iter().map(|example| (row.kind, name_in(example))))
}

fn name_in(example: &str) -> &str {
    let example = example.trim_start_matches('!');
    let name = match example.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => example.split(['(', ' ']).next(),
    };
    name.unwrap_or_default()
}

macro_rules! table {
    ($($kind:ident { $($treatment:ident $reason:literal: $($example:literal)+;)* })*) => {
        pub const TABLE: &[Row] = &[$($(Row {
            kind: Kind::$kind,
            treatment: Treatment::$treatment,
            reason: $reason,
            examples: &[$($example),+],
        },)*)*];
    };
}

table! {
    FunctionAttribute {
        Honoured "Chooses the instructions and the registers.":
            r#""target-cpu"="""# r#""target-features"="""# r#""use-soft-float"="false""#;
        Honoured "Shapes the frame.":
            r#""frame-pointer"="all""# "alignstack(64)" r#""stackrealign""# "noredzone" "naked"
            r#""interrupt"="""# r#""signal""#;
        Honoured "Decides whether there is an unwind table.": "nounwind" "uwtable(sync)";
        Honoured "Keeps values safe for a second return.": "returns_twice";
        Honoured "Prefers short code.": "optsize" "minsize";
        Honoured "Leaves that kind of code out.":
            r#""disable-tail-calls"="true""# r#""no-jump-tables"="true""# "noimplicitfloat"
            "nooutline";
        Honoured "Adds a stack protector.":
            "ssp" "sspstrong" "sspreq" r#""stack-protector-buffer-size"="4""#;
        Honoured "Touches each page as the stack grows.":
            r#""probe-stack"="inline-asm""# r#""stack-probe-size"="1024""#;
        Honoured "Protects branches and returns, if the description says how.":
            r#""branch-target-enforcement""# r#""sign-return-address"="all""#
            r#""sign-return-address-key"="a_key""#;
        Honoured "Leaves room for a patch, and lists the place.":
            r#""patchable-function-entry"="2""# r#""patchable-function-prefix"="1""#;
        Honoured "Calls the profiler.":
            r#""instrument-function-entry-inlined"="mcount""#
            r#""instrument-function-exit-inlined"="__cyg_profile_func_exit""#;
        Honoured "Gives an error or a warning.":
            r#""dontcall-error"="no""# r#""dontcall-warn"="no""# r#""warn-stack-size"="100""#;
        Honoured "Calls that function in place of trapping.": r#""trap-func-name"="stop""#;
        Honoured "Names the section.": r#""implicit-section-name"=".boot""#;
        Harmless "A promise about the function, which tdc need not use.":
            r#"allockind("alloc")"# "allocsize(0)" r#""alloc-family"="malloc""# "cold" "hot"
            "memory(none)" "readnone" "readonly" "writeonly" "argmemonly" "inaccessiblememonly"
            "inaccessiblemem_or_argmemonly" "mustprogress" "nocallback" "nocreateundeforpoison"
            "nodivergencesource" "nofree" "norecurse" "noreturn" "nosync" "speculatable"
            "willreturn" "vscale_range(1,16)" r#""min-legal-vector-width"="0""#
            r#""modular-format"="printf,1,2,a,b""#;
        Harmless "It steers the optimiser, which has already run.":
            "alwaysinline" "inlinehint" "noinline" "builtin" "nobuiltin" r#""no-builtins""#
            r#""no-builtin-*""# "convergent" "noduplicate" "optdebug" "optforfuzzing" "optnone"
            "null_pointer_is_valid" "coro_only_destroy_when_complete" "coro_elide_safe"
            r#""profile-sample-accurate""# r#""use-sample-profile""# r#""vector-function-abi-variant"="""#
            r#""function-inline-*""#;
        Harmless "The optimiser has already added the checks or counters, or left them out.":
            "sanitize_address" "sanitize_thread" "sanitize_type" "sanitize_memory"
            "sanitize_numerical_stability" "sanitize_realtime" "sanitize_realtime_blocking"
            "sanitize_alloc_token" "nosanitize_bounds" "nosanitize_coverage" "noprofile"
            "skipprofile" "disable_sanitizer_instrumentation" r#""hwasan-abi"="interceptor""#
            r#""no_sanitize_*""#;
        Harmless "It allows shortcuts with floats, which tdc does not take.":
            r#""no-trapping-math"="true""# r#""no-infs-fp-math"="true""# r#""no-nans-fp-math"="true""#
            r#""no-signed-zeros-fp-math"="true""# r#""approx-func-fp-math"="true""#
            r#""unsafe-fp-math"="true""# r#""less-precise-fpmad"="true""#
            r#""denormal-fp-math"="preserve-sign""# r#""denormal-fp-math-f32"="preserve-sign""#
            r#""reciprocal-estimates"="all""# r#""correctly-rounded-divide-sqrt-fp-math"="false""#
            r#""no-frame-pointer-elim"="false""#;
        Harmless "Only the constrained intrinsics depend on it, and they are refused.": "strictfp";
        Harmless "The code is like that anyway.":
            "nocf_check" r#""guarded-control-stack""# r#""no-realign-stack""#
            r#""no-inline-line-tables""# r#""zero-call-used-regs"="skip""#;
        Harmless "It changes only the speed, or which of two equal calls a debugger shows.":
            r#""tune-cpu"="generic""# r#""prefer-vector-width"="128""# "nonlazybind" "nomerge";
    }
    ParameterAttribute {
        Honoured "Says how the value is passed.":
            "zeroext" "signext" "byval(i32)" "sret(i32)" "align 4" "alignstack(8)" "elementtype(i32)";
        Honoured "The convention's `CCIfInReg` says how, and without one it changes nothing.":
            "inreg";
        Harmless "A promise about the value, which tdc need not use.":
            "allocalign" "allocptr" "byref(i32)" "captures(none)" "nocapture" "dead_on_return"
            "dead_on_unwind" "dereferenceable(4)" "dereferenceable_or_null(4)" "immarg"
            "initializes((0, 4))" "noalias" "noext" "nofpclass(nan)" "nofree" "nonnull" "noundef"
            "range(i32 0, 9)" "readnone" "readonly" "returned" "writable" "writeonly";
    }
    VariableAttribute {
        Honoured "Names the section for that kind of contents.":
            r#""bss-section"="a""# r#""data-section"="a""# r#""rodata-section"="a""#
            r#""relro-section"="a""#;
        Harmless "The optimiser has already added the checks, or left them out.":
            "no_sanitize_address" "no_sanitize_hwaddress" "sanitize_address_dyninit";
    }
    Linkage {
        Honoured "Decides the symbol's binding.":
            "external" "extern_weak" "private" "internal" "weak" "weak_odr" "linkonce" "linkonce_odr"
            "common" "available_externally" "appending";
        Honoured "Decides how the symbol is reached.":
            "default" "hidden" "protected" "dso_local" "dso_preemptable" "thread_local" "addrspace(0)";
        Harmless "tdc neither merges globals nor assumes their values.":
            "unnamed_addr" "local_unnamed_addr" "externally_initialized";
        Harmless "ELF exports what is visible, and needs no imports.": "dllimport" "dllexport";
    }
    Comdat {
        Honoured "Makes a group of sections.": "any" "nodeduplicate";
    }
    Attachment {
        Honoured "Gives the lines of the source.": "!dbg";
        Honoured "Tells the linker when to keep the section.": "!associated" "!exclude";
        Harmless "It is for the optimiser, or is a hint about placement.":
            "!type" "!vcall_visibility" "!prof" "!section_prefix" "!annotation" "!callback" "!srcloc"
            "!PGOFuncName" "!PGOName" "!guid" "!thinlto_src_module" "!thinlto_src_file";
    }
    ModuleFlag {
        Honoured "Asks for position-independent code.":
            r#"!"PIC Level", i32 2"# r#"!"PIE Level", i32 2"#;
        Honoured "It must be one that the description has.":
            r#"!"target-abi", !"""# r#"!"Code Model", i32 1"#;
        Honoured "Says where the stack protector finds its value.":
            r#"!"stack-protector-guard", !"global""# r#"!"stack-protector-guard-reg", !"""#
            r#"!"stack-protector-guard-offset", i32 0"# r#"!"stack-protector-guard-symbol", !"a""#;
        Honoured "Marks the object as protected, if the description says how.":
            r#"!"branch-target-enforcement", i32 0"# r#"!"sign-return-address", i32 0"#
            r#"!"sign-return-address-all", i32 0"# r#"!"guarded-control-stack", i32 0"#;
        Harmless "It is accepted only as 0, which asks for nothing.":
            r#"!"sign-return-address-with-bkey", i32 0"# r#"!"branch-protection-pauth-lr", i32 0"#
            r#"!"ptrauth-*", i32 0"# r#"!"cf-protection-*", i32 0"# r#"!"override-stack-alignment", i32 0"#;
        Harmless "Each function or global says the same for itself.":
            r#"!"frame-pointer", i32 2"# r#"!"uwtable", i32 2"# r#"!"probe-stack", !"inline-asm""#
            r#"!"stack-probe-size", i32 4096"# r#"!"*-isa", !{}"#
            r#"!"SemanticInterposition", i32 1"# r#"!"direct-access-external-data", i32 0"#;
        Harmless "The front end has already laid the types out.":
            r#"!"wchar_size", i32 4"# r#"!"min_enum_size", i32 4"#;
        Harmless "Debuggers read the version of DWARF that tdc writes.":
            r#"!"Debug Info Version", i32 3"# r#"!"Dwarf Version", i32 5"# r#"!"DWARF64", i32 1"#
            r#"!"debug-info-assignment-tracking", i1 true"#;
        Harmless "It changes only the speed.":
            r#"!"RtLibUseGOT", i32 1"# r#"!"SmallDataLimit", i32 8"# r#"!"CG Profile", !{}"#
            r#"!"Large Data Threshold", i64 0"#;
        Harmless "It steers the optimiser, which has already run.":
            r#"!"nosanitize_*", i32 1"# r#"!"EnableValueProfiling", i32 0"# r#"!"ProfileSummary", !{}"#
            r#"!"EnableSplitLTOUnit", i32 1"# r#"!"ThinLTO", i32 0"# r#"!"UnifiedLTO", i32 1"#
            r#"!"LTOPostLink", i32 1"# r#"!"Virtual Function Elim", i32 0"# r#"!"openmp", i32 51"#;
    }
    NamedMetadata {
        Honoured "Its entries are read.": "!llvm.module.flags" "!llvm.dbg.cu";
        Harmless "It is for the optimiser, or names a tool or a register.":
            "!llvm.ident" "!llvm.errno.tbaa" "!llvm.gcov" "!llvm.asan.globals" "!llvm.named.register.*";
    }
}
