//! What object files say of symbols and sections, as `llvm-readelf` reads them.

use std::process::Command;

use tdc_runtime::FileType;

use crate::support::*;

const MODULE: &str = r#"
    module asm ".data"
    module asm ".globl from_assembly"
    module asm "from_assembly: .long plain"
    $shared = comdat any
    @plain = global i32 1
    @"two words" = hidden global i32 0
    @tentative = common global [3 x i32] zeroinitializer, align 8
    @huge = internal global [100000000 x i8] zeroinitializer
    @own = thread_local global i32 5
    @other = alias i32, ptr @plain
    @maybe = extern_weak global i32
    @pointer = protected constant ptr @maybe
    define linkonce_odr ptr @shared() comdat { ret ptr @plain }
    define weak void @second() { ret void }"#;

fn read_elf(object: &[u8], flag: &str) -> Vec<Vec<String>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, object).unwrap();
    let text = output(Command::new("llvm-readelf-22").args(["-W", flag]).arg(file.path()));
    text.lines().map(|line| line.split_whitespace().map(String::from).collect()).collect()
}

#[test]
fn symbols_are_those_that_the_reference_makes_of_our_assembly() {
    for machine in EVERYWHERE {
        let named = |object: &[u8]| {
            let rows = read_elf(object, "-s").into_iter().filter(|row| {
                row.len() > 7 && row[3] != "SECTION" && !row[7].starts_with(['$', '.'])
// Either of ARM's standard routines unwinds the same frames.
&& !row[7].starts_with("__aeabi_unwind_cpp_pr")
            });
            let mut rows: Vec<_> =
                rows.map(|row| [&row[7..], &row[1..6]].concat().join(" ")).collect();
            rows.sort();
            rows
        };
        let machine = if machine.triple == HEXAGON.triple { UNFUSED_HEXAGON } else { machine };
        let object = machine.object(MODULE, true);
        let theirs = named(&crate::encodings::reference(&machine, &machine.compile(MODULE, true)));
        assert!(object.len() < 4000 && theirs.len() > 10);
        assert_eq!(named(&object), theirs, "{}", machine.triple);
        let groups = read_elf(&object, "-g").concat().join(" ");
        assert!(groups.contains("[shared]") && groups.contains(".text.shared"), "{groups}");
    }
}

#[test]
fn each_global_can_have_a_section() {
    let mut options = AARCH64.options(true);
    (options.file_type, options.function_sections, options.data_sections) =
        (FileType::Object, true, true);
    let object = tdc_runtime::compile(targets(), MODULE, &options).unwrap().object;
    let names: Vec<_> = contents(&object).into_iter().map(|section| section.name).collect();
    for name in [".text.second", ".data.plain", ".bss.huge", ".tdata.own", ".rodata.pointer"] {
        assert!(names.iter().any(|own| own == name), "{name} is not among {names:?}");
    }
}

#[test]
fn a_mistake_in_module_assembly_names_its_line() {
    let mut options = AARCH64.options(true);
    options.file_type = FileType::Object;
    let error =
        tdc_runtime::compile(targets(), "@x = global i8 0\nmodule asm \"frob x0\"", &options)
            .unwrap_err();
    assert!(
        error.line() == Some(2) && error.to_string().contains("no instruction `frob`"),
        "{error}"
    );
}
