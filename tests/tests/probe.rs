//! The descriptions agree with QEMU, and the probe notices when they do not.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tdc_runtime::Target;
use tdc_runtime::probe::{Report, compare_with_assembler};

use crate::edits::Edited;
use crate::support::*;

pub fn probe(
    target: &'static Target,
    machine: &Machine,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Report, String> {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("probe");
    let mut run = |bytes: &[u8]| {
        std::fs::write(&program, bytes).unwrap();
        std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
        let mut qemu = Command::new("prlimit");
        let result = qemu
            .args(["--core=0", "timeout", "5"])
            .args(machine.qemu)
            .arg(&program)
            .output()
            .unwrap();
        Ok((result.stdout, format!("ended with {}", result.status)))
    };
    let report = tdc_runtime::probe::probe(
        target,
        &machine.options(true),
        &tdc_runtime::Memory::default(),
        is_wanted,
        &mut run,
        &mut |_, _| {},
    );
    report.map_err(|error| error.to_string())
}

/// `llvm-mc` rewrites many Thumb-2 instructions, so GNU as stands in for it there.
pub fn disagreements(
    target: &'static Target,
    machine: &Machine,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    let (source, object) = (folder.path().join("in.s"), folder.path().join("out.o"));
    // GNU as refuses, or encodes otherwise, some examples of these that `llvm-mc` agrees with.
    let is_thumb = machine.features == THUMB2.features;
    let disputed = ["t2ADDsp", "t2SUBsp", "t2LDRpc", "tADDhigh", "t2ADR"];
    let is_wanted = &|name: &str| is_wanted(name) && !disputed.contains(&name);
    let mut other = |text: &str| {
        std::fs::write(&source, text).unwrap();
        let mut command = if is_thumb { machine.tool("as") } else { machine.reference_assembler() };
        command.args(
            ["-mno-compound", "-mno-pairing"]
                .into_iter()
                .filter(|_| machine.triple == HEXAGON.triple),
        );
        let result = command.arg(&source).arg("-o").arg(&object).output().unwrap();
        result
            .status
            .success()
            .then(|| std::fs::read(&object).unwrap())
            .ok_or_else(|| String::from_utf8(result.stderr).unwrap())
    };
    compare_with_assembler(target, &machine.options(true), is_wanted, &mut other)
        .map_err(|error| error.to_string())
}

#[test]
fn the_assemblers_agree_with_the_descriptions() {
    let found = PROBED
        .map(|machine| {
            disagreements(
                Target::choose(targets(), &machine.options(true)).unwrap(),
                &machine,
                &|_| true,
            )
            .unwrap()
        })
        .concat();
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn an_assembler_shows_what_running_cannot() {
    let edited = Edited::new("../targets/aarch64/AArch64.td");
    let text = edited
        .read("Branches.td")
        .replacen("0b1101011001011111", "0b1101011011011111", 1)
        .replacen("blr", "call", 1);
    edited.write("Branches.td", &text);
    let found =
        disagreements(edited.target().unwrap(), &AARCH64, &|name| ["BLR", "RETto"].contains(&name))
            .unwrap();
    assert!(found.iter().any(|line| line.contains(": RETto: the assembler gives")), "{found:?}");
    assert!(found.iter().any(|line| line.contains(": BLR: the assembler says")), "{found:?}");
}

/// Processors that have every instruction between them.
pub const PROBED: [Machine; 7] = [
    AARCH64,
    Machine { cpu: "cortex-a15", ..ARMV7 },
    Machine { cpu: "cortex-a15", ..THUMB2 },
    HEXAGON,
    M68040,
    Machine { cpu: "68010", assembler: &["-m68010", "-mno-68881"], ..M68040 },
    RISCV64,
];

#[test]
fn the_machines_agree_with_their_descriptions() {
    let findings = PROBED.map(|machine| {
        let target = Target::choose(targets(), &machine.options(true)).unwrap();
        let report = probe(target, &machine, &|_| true).unwrap();
        assert!(
            report.instructions >= 9 * report.unprobed.len() && report.patterns > 100,
            "{report:?}"
        );
        report.findings
    });
    assert!(findings.concat().is_empty(), "{}", findings.concat().join("\n"));
}

/// Changes `old` to `new` in a file, and probes the records whose text has `name`.
fn plant(machine: &Machine, file: &str, [old, new]: [&str; 2], name: &str, expected: &str) {
    let (folder, file) = file.split_once('/').unwrap();
    let root = ["aarch64/AArch64.td", "arm/Arm.td", "m68k/M68k.td"];
    let root = root.iter().find(|root| root.starts_with(folder)).unwrap();
    let edited = Edited::new(&format!("../targets/{root}"));
    edited.write(file, &edited.read(file).replacen(old, new, 1));
    let report = probe(edited.target().unwrap(), machine, &|text| text.contains(name)).unwrap();
    assert!(
        report.findings.iter().any(|line| line.contains(expected) && line.contains(".td:")),
        "{new}: {report:?}"
    );
}

#[test]
fn missing_defs_and_uses_are_found() {
    let no_defs = ["def ADCS#", "let Defs = !if(w.sf, [NZCV], []) in def ADCS#"];
    plant(&AARCH64, "aarch64/Flags.td", no_defs, "ADCSW", "missing implicit def: `adcs w");
    let no_uses = ["def ADC#", "let Uses = !if(w.sf, [NZCV], []) in def ADC#"];
    plant(&AARCH64, "aarch64/Flags.td", no_uses, "ADCW", "depends on `nzcv`");
    plant(&AARCH64, "aarch64/System.td", ["let Defs = [NZCV];", ""], "MSR", "changes `nzcv`");
    let no_push = ["def PEA", "let Defs = []<Register> in def PEA"];
    plant(&M68040, "m68k/Frame.td", no_push, "PEA", "or the stack pointer");
}

#[test]
fn wrong_patterns_are_found() {
    let operator = ["0b010, (mulhs", "0b010, (smax"];
    plant(&AARCH64, "aarch64/Arithmetic.td", operator, "SMULH", "wrong result: `smulh x");
    let branch = ["(ifClear $n, w.Top", "(ifSet $n, w.Top"];
    plant(&AARCH64, "aarch64/Branches.td", branch, "TBNZ", "wrong result: `tbnz");
    let of_operand = ["(seteq (ctpop $mask), 1)", "(setugt (ctpop $mask), 1)"];
    plant(&M68040, "m68k/Conditions.td", of_operand, "BTSTi", "wrong result: `btst");
    let of_symbol = ["(add symbol:$table, ScaledIndex)", "(sub symbol:$table, ScaledIndex)"];
    plant(&M68040, "m68k/Addressing.td", of_symbol, "InTable", "symbol");
    let of_hook = ["$by), (lsl $m, $by)", "$by), (lsl $m, (add $by, 1))"];
    plant(&ARMV7, "arm/Multiply.td", of_hook, "ShiftOutOfProduct", "wrong result");
    let condition = ["(ubfx $n, 0, (ctpop $mask))", "(ubfx $n, 0, (sub 0, (ctpop $mask)))"];
    plant(&ARMV7, "arm/Bits.td", condition, "UBFX", "never fires");
    let too_wide = ["(setule (add $by, (ctpop $mask)), 32)", "(setule $by, 32)"];
    plant(&ARMV7, "arm/Bits.td", too_wide, "UBFX", "which is not `Valid`");
}
