//! What front ends write by default: position-independent code, exceptions, protectors and lines.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

const WITH_GLIBC: [Machine; 6] = [AARCH64, ARMV7, THUMB2, M68040, RISCV64, X86_64];

fn ir(machine: &Machine, source: &str, flags: &[&str]) -> String {
    let mut clang = machine.clang();
    output(
        clang
            .args(["-S", "-emit-llvm", "-O2", "-o", "-"])
            .args(flags)
            .arg(path(&format!("programs/{source}"))),
    )
}

/// The same IR through the reference assembler, and as our own object.
fn objects(machine: &Machine, ir: &str, folder: &Path) -> [PathBuf; 2] {
    let own = folder.join("own.o");
    fs::write(&own, machine.object(ir, true)).unwrap();
    [machine.assemble(&machine.compile(ir, true), folder), own]
}

fn run_dynamic(machine: &Machine, program: &Path) -> String {
    output(
        Command::new("timeout")
            .arg("60")
            .args(machine.qemu)
            .args(["-L", &format!("/usr/{}", machine.triple)])
            .arg(program),
    )
}

#[test]
fn a_shared_library_has_thread_local_variables() {
    for machine in WITH_GLIBC {
        let folder = tempfile::tempdir().unwrap();
        let (library, program) = (folder.path().join("library.so"), folder.path().join("program"));
        for object in
            objects(&machine, &ir(&machine, "linking/library.c", &["-fPIC"]), folder.path())
        {
            output(
                machine
                    .tool("gcc")
                    .args(["-shared", "-Wl,-z,text", "-o"])
                    .arg(&library)
                    .arg(object),
            );
            output(
                machine
                    .tool("gcc")
                    .arg(path("programs/linking/program.c"))
                    .arg(&library)
                    .arg("-o")
                    .arg(&program),
            );
            assert_eq!(
                run_dynamic(&machine, &program),
                "6 8 37 200 15 -1 6 31\n6 8 37 200 15 -1 6 31\n7 15 38 200 15 -1 7 32\n",
                "{}",
                machine.triple
            );
        }
    }
}

#[test]
fn position_independent_code_also_links_statically() {
    for machine in [AARCH64, ARMV6, THUMB2, M68040, HEXAGON, RISCV64] {
        for flag in ["-fPIE", "-fPIC"].into_iter().take(if machine.triple == HEXAGON.triple {
            1
        } else {
            2
        }) {
            let object = machine.object(&ir(&machine, "stress/globals.c", &[flag]), true);
            assert_eq!(machine.run_object(&object, &[]), read("programs/stress/globals.expected"));
        }
    }
}

#[test]
fn exceptions_pass_through_our_frames() {
    for machine in [AARCH64, ARMV7, THUMB2, M68040] {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("program");
        for level in ["-O0", "-O2"] {
            for object in objects(
                &machine,
                &ir(&machine, "linking/throws.cpp", &[level, "-fPIE", "-fexceptions"]),
                folder.path(),
            ) {
                output(
                    machine
                        .tool("g++")
                        .arg(object)
                        .arg(path("programs/linking/fail.cpp"))
                        .arg("-o")
                        .arg(&program),
                );
                assert_eq!(
                    run_dynamic(&machine, &program),
                    "0 ~2 ~1 0 ~4 ~3 31\n~2 ~1 1036\n~2 ~1 other 2\n7 ~2 ~1 72\n",
                    "{}",
                    machine.triple
                );
            }
        }
    }
}

#[test]
fn backtrace_walks_through_our_frames() {
    for machine in WITH_GLIBC.into_iter().chain([MIPSEL]) {
        let ir = ir(&machine, "linking/trace.c", &["-funwind-tables", "-fomit-frame-pointer"]);
        assert_eq!(
            machine.run_object(&machine.object(&ir, true), &[]),
            "5\n",
            "{}",
            machine.triple
        );
    }
}

#[test]
fn line_tables_are_valid_and_change_no_code() {
    for machine in EVERYWHERE {
        let folder = tempfile::tempdir().unwrap();
        let [with, without] = ["-g", "-g0"].map(|flag| ir(&machine, "stress/calls.c", &[flag]));
        let code = |ir: &str| {
            contents(&machine.object(ir, true))
                .into_iter()
                .find(|own| own.name == ".text")
                .unwrap()
                .bytes
        };
        assert!(code(&with) == code(&without), "{}", machine.triple);

        let source = folder.path().join("lines.c");
        fs::write(
            &source,
            "void g(void);\nvoid f(void) {\n  g();\n\n  g();\n  __builtin_trap();\n}\n",
        )
        .unwrap();
        let ir = output(machine.clang().args(["-S", "-emit-llvm", "-g", "-o", "-"]).arg(&source));
        for mut object in objects(&machine, &ir, folder.path()) {
            let text = contents(&fs::read(&object).unwrap())
                .into_iter()
                .find(|own| own.name == ".text")
                .unwrap();
            if machine.triple == M68040.triple {
                // LLVM cannot apply its relocations.
                let linked = object.with_extension("elf");
                output(
                    machine
                        .tool("ld")
                        .args(["-Ttext=0", "-ef", "--defsym=g=0", "--defsym=abort=0", "-o"])
                        .arg(&linked)
                        .arg(object),
                );
                object = linked;
            }
            output(Command::new("llvm-dwarfdump-22").arg("--verify").arg(&object));
            let places = text.relocations.iter().take(2).map(|own| format!("{:#x}", own.0));
            let found = output(
                Command::new("llvm-addr2line-22")
                    .args(["-f", "-s", "-e"])
                    .arg(&object)
                    .args(places),
            );
            assert_eq!(found, "f\nlines.c:3\nf\nlines.c:5\n", "{}", machine.triple);
        }
    }
}

#[test]
fn a_protector_notices_an_overflow() {
    let ir = r#"
declare void @_exit(i32)
declare i32 @puts(ptr)
declare i32 @fflush(ptr)
@text = constant [7 x i8] c"caught\00"
define void @overflow(i32 %size) sspstrong {
  %room = alloca [8 x i8]
  call void @llvm.memset.p0.i32(ptr %room, i8 1, i32 %size, i1 true)
  ret void
}
define void @noticed() {
  call i32 @puts(ptr @text)
  call i32 @fflush(ptr null)
  call void @_exit(i32 0)
  unreachable
}
define i32 @main() {
  call void @overflow(i32 8)
  call i32 @puts(ptr @text)
  call void @overflow(i32 16)
  ret i32 1
}"#;
    for machine in WITH_GLIBC {
        assert_eq!(
            machine.run(&machine.compile(ir, true).replace("__stack_chk_fail", "noticed"), &[]),
            "caught\ncaught\n"
        );
    }
}

/// QEMU runs no privileged code here, so the instructions are inspected.
#[test]
fn a_handler_saves_what_a_call_may_change() {
    let cases = [
        (
            ARMV7,
            "\"interrupt\"=\"IRQ\"",
            &[
                "push {r0, r1, r2, r3, r11, r12, lr}",
                "vpush {d0,",
                "vmsr fpscr",
                "bic sp, sp, #7",
                "subs pc, lr, #4",
            ][..],
        ),
        (M68000, "\"interrupt\"", &["%d0/%d1/%a0/%a1", "rte"]),
        (M68040, "\"interrupt\"", &["%fp0/%fp1", "fmove.l %fpsr,", ",%fpsr", "rte"]),
        (RISCV64, "\"interrupt\"=\"machine\"", &["t6,", "ft11,", "csrrw zero, 3, t6", "mret"]),
    ];
    for (machine, attribute, parts) in cases {
        let ir = format!(
            "declare void @g()\ndefine void @f() {attribute} {{\ntail call void @g()\nret void\n}}"
        );
        let code = instructions(&machine.compile(&ir, true)).join("\n");
        assert!(
            parts.iter().all(|part| code.contains(part)) && !machine.object(&ir, true).is_empty(),
            "{code}"
        );
    }
}

#[test]
fn odd_names_stay_names() {
    let ir = "@\"a\\22 b\\5C\\0A.error\" = global i32 7, section \"x\\22,\\0Ay\"\ndefine ptr @f() { ret ptr @\"a\\22 b\\5C\\0A.error\" }";
    for machine in EVERYWHERE {
        let sections = contents(&machine.object(ir, true));
        assert!(sections.iter().any(|section| section.name == "x\",\ny"));
        assert!(
            sections
                .iter()
                .flat_map(|section| &section.relocations)
                .any(|own| own.1.contains("a\" b\\\n.error"))
        );
    }
}
