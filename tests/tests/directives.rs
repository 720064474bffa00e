//! Directives of hand-written assembly, beside GNU as.

use std::fs;
use std::process::Command;

use crate::assembler::{bytes, gnu};
use crate::support::*;

fn assert_like_gnu(machine: &Machine, source: &str, sections: &[&str]) {
    let (ours, theirs) = (machine.own_assembler(source), gnu(machine, source));
    for name in sections {
        assert_eq!(bytes(&ours, name), bytes(&theirs, name), "{name} of {source}");
    }
}

fn readelf(object: &[u8], flag: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, object).unwrap();
    output(Command::new("llvm-readelf-22").arg(flag).arg(file.path()))
}

#[test]
fn data_and_expressions_are_those_of_gnu() {
    let source = ".data
        .long 7 == 2 + 1, 3 == 2 + 1, 1 + 2 < 4 - 2, 1 | 2 == 3, 6 ! 5, 2 + 3 & 1, 1 < 2 && 2 < 1
        .fill 2, 8, -2
        .fill 1, 3, 0x12345678
        .fill 3, 0, 1
        .irp x
        .byte 3
        .endr
        .ifeqs \"a\", \"a\"
        .byte 4
        .endif
        .byte 5
        .align 0
        .dcb.w 2, 0x1234
        .ds.l 1
        .string16 \"ab\"
        .octa 0x0102030405060708090a0b0c0d0e0f10
        .data 2
        late: .byte late - early
        .data 1
        .byte 8
        .pushsection .data, 3
        .byte 9
        .popsection
        .subsection 0
        early: .byte 7
        .ident \"made here\"\n";
    for machine in [AARCH64, ARMV7, M68040, RISCV64] {
        assert_like_gnu(&machine, source, &[".data", ".comment"]);
    }
}

#[test]
fn each_dialect_is_that_of_gnu() {
    let arm = ".arch armv7-a\n.syntax unified\nbefore: nop\n.space 0x1234
        count .req r4
        other .req COUNT
        subs count, other, #1
        push {count-r6}
        .unreq count
        adrl r0, near
        adrl r1, before
        adrleq r2, far
        near: adrl r3, near
        .subsection 1
        b near
        .subsection 0
        .thumb\nbx lr\n.arm\nbx lr\n.space 0x2340\nfar: bx lr
        .thumb\n.syntax divided
        add r0, r1, r2\nadd r0, r1\nadd r0, r8\nsub r3, #9\nmov r0, r1\nmov r0, #1\nlsl r1, r2, #3
        and r0, r1\nmul r2, r3\nneg r4, r5\n";
    assert_like_gnu(&ARMV7, arm, &[".text"]);
    assert_like_gnu(&AARCH64, "sum .req x3\n.byte 1\nadd sum, sum, #1\n", &[".text"]);
    let m68k = "* a comment\n.cpu 68040\n dc.l 1,2\n dc.b 3,4\n ds.w 1\n rts\n";
    assert_like_gnu(&M68040, m68k, &[".text"]);
    let riscv = ".option push\n.option norvc\nnop\n.option pop\nnop\nnop\n";
    assert_like_gnu(&RISCV64, riscv, &[".text"]);
}

#[test]
fn symbols_and_sections_keep_what_is_said_of_them() {
    let source = ".syntax unified\n.thumb\nplain: bx lr\n.globl tick\n.thumb_set tick, plain
        .globl once\n.type once, %gnu_unique_object\nonce: .long 0
        .symver tick, tock@V1
        .section .kept,\"aR\"\n.byte 1
        .section .twice,\"a\",%progbits,unique,1\n.byte 1
        .section .twice,\"a\",%progbits,unique,2\n.byte 1
        .section .member,\"aG\",%progbits,loose\n.byte 1\n";
    let object = ARMV7.own_assembler(source);
    let symbols = readelf(&object, "-s");
    let line = |name: &str| symbols.lines().find(|line| line.ends_with(name)).unwrap();
    assert!(line(" tick").contains("00000001") && line(" tick").contains("FUNC"), "{symbols}");
    assert!(line(" tock@V1").contains("00000001") && line(" once").contains("UNIQUE"));
    let sections = readelf(&object, "-S");
    assert!(sections.matches(".twice").count() == 2 && sections.contains(" AR "), "{sections}");
    let groups = readelf(&object, "-g");
    assert!(groups.contains("[loose]") && !groups.contains("COMDAT"), "{groups}");
}

/// Each function spoils the registers that it has saved, so the unwinder must find them all.
#[test]
fn hand_written_frames_are_unwound() {
    let source = ".syntax unified\n.fpu vfpv3-d16\n.globl outer
        .type outer, %function
        outer: .fnstart
        .save {r4-r6, fp, lr}\npush {r4-r6, fp, lr}
        .setfp fp, sp, #12\nadd fp, sp, #12
        .vsave {d8-d9}\nvpush {d8-d9}
        sub sp, sp, #68
        bl inner
        sub sp, fp, #12\npop {r4-r6, fp, pc}
        .fnend
        .type inner, %function
        inner: .fnstart
        .movsp ip\nmov ip, sp
        .pad #8\nsub sp, sp, #8
        .save {fp, ip, lr}\npush {fp, ip, lr}
        .pad #1028\nsub sp, sp, #1024\nsub sp, sp, #4
        mov fp, #0
        bl trace
        add sp, sp, #1024\nadd sp, sp, #4\npop {fp, ip, lr}\nmov sp, ip\nbx lr
        .fnend\n";
    let folder = tempfile::tempdir().unwrap();
    let partner = folder.path().join("main.c");
    let main = "#include <stdio.h>\n#include <unwind.h>
        void outer(void);
        int main(void);
        static _Unwind_Reason_Code step(struct _Unwind_Context *c, void *p) {
            if (_Unwind_GetRegionStart(c) == (unsigned)main) puts(\"main\");
            return _URC_NO_REASON;
        }
        #pragma GCC optimize \"exceptions\"
        void trace(void) { _Unwind_Backtrace(step, 0); puts(\"done\"); }
        int main(void) { outer(); }";
    fs::write(&partner, main).unwrap();
    let machine = Machine { compiler: &["-march=armv7-a+fp", "-marm", "-funwind-tables"], ..ARMV7 };
    let printed = machine.run_object(&machine.own_assembler(source), &[partner]);
    assert_eq!(printed, "main\ndone\n");
}

#[test]
fn every_mistake_is_reported_once() {
    let source = "frob\n.if nonsense +\nnop\n.endif\n.rept 3\n.byte 256\n.endr\nb 1f
        tbz w0, #1, far\n.space 40000\nfar:\n.variant_pcs far\nb $+4\n";
    let error = tdc_runtime::assemble(targets(), source, &AARCH64.options(true)).unwrap_err();
    let lines: Vec<_> = error.each().map(|one| one.line().unwrap()).collect();
    assert_eq!(lines, [1, 2, 7, 8, 9, 12, 13], "{error}");
}

#[test]
fn a_warning_reaches_the_user() {
    let files = |_: &str| Err(std::io::ErrorKind::NotFound.into());
    let source = "nop\n.warning \"look here\"\n";
    let output =
        tdc_runtime::assemble_with_warnings(targets(), source, &AARCH64.options(true), &files);
    let [warning] = &output.unwrap().warnings[..] else { panic!("there must be one") };
    assert!(warning.line() == Some(2) && warning.to_string().starts_with("look here"));
}
