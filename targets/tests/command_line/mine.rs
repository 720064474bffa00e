//! `tdc mine`.

use crate::shell::Shell;

/// The compiler would never write the two additions, nor the copy that is copied again.
const WASTEFUL: &str = "
.globl _start
_start: mov x1, #100
loop:   add x2, x2, #3
        add x2, x2, #4
        lsl x3, x1, #2
        add x4, x4, x3
        eor x5, x5, x4
        sub x1, x1, #1
        cbnz x1, loop
        mov x0, #0
        mov x8, #93
        svc #0
";

#[test]
fn it_prints_rules_that_a_description_takes() {
    let shell = Shell::new();
    shell.write("wasteful.s", WASTEFUL);
    let rules = shell.run(
        "tdc as -mtriple=aarch64 wasteful.s && tdc link --rom 0x10000 wasteful.o -o program && tdc mine program",
    );
    let sum = "def : Peephole<(seq (ADDriX $a, $b, (Low12 $c)), (ADDriX $d, $a, (Low12 $e))), \
               (ADDriX $d, $b, (Low12 (add $c, $e)))>;";
    assert!(rules.contains(sum) && rules.contains("becomes `add x4, x4, x1, lsl #2`"), "{rules}");
    assert!(!rules.contains("EOR"), "{rules}");

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/aarch64");
    shell.write("Mined.td", &format!("include \"AArch64.td\"\n{rules}"));
    shell.run(&format!("tdc check -I '{folder}' Mined.td"));
}

#[test]
fn it_works_on_a_description_and_says_when_it_finds_nothing() {
    let shell = Shell::new();
    shell.write("idle.s", ".globl _start\n_start: halt\n");
    let (ok, rules, errors) = shell.attempt(
        "t=--target-file=Pebble.td; tdc as $t idle.s && tdc link $t --rom 0 idle.o -o program && tdc mine $t program",
    );
    assert!(ok && rules.is_empty() && errors.contains("no instruction does the work"), "{errors}");
    assert!(shell.failure("tdc mine idle.s").starts_with("idle.s: error: "));
}
