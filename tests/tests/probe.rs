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
pub const PROBED: [Machine; 6] = [
    AARCH64,
    Machine { cpu: "cortex-a15", ..ARMV7 },
    Machine { cpu: "cortex-a15", ..THUMB2 },
    HEXAGON,
    M68040,
    RISCV64,
];

#[test]
fn the_machines_agree_with_their_descriptions() {
    for machine in PROBED {
        let target = Target::choose(targets(), &machine.options(true)).unwrap();
        let report = probe(target, &machine, &|_| true).unwrap();
        assert!(report.findings.is_empty(), "{}", report.findings.join("\n"));
        assert!(
            report.instructions >= 9 * report.unprobed.len() && report.patterns > 100,
            "{report:?}"
        );
    }
}

#[test]
fn planted_mistakes_are_found() {
    let cases = [
        (
            "Flags.td",
            "let Defs = [NZCV] in {",
            "let Cost = 1 in {",
            "ADCSX",
            "missing implicit def: `adcs x",
        ),
        (
            "Flags.td",
            "0b000000, n, d};\n  let Uses = [NZCV];",
            "0b000000, n, d};",
            "ADCW",
            "depends on `nzcv`",
        ),
        ("Arithmetic.td", "0b010, (mulhs", "0b010, (smax", "SMULH", "wrong result: `smulh x"),
        ("Branches.td", "(ifClear $n, w.Top", "(ifSet $n, w.Top", "TBNZ", "wrong result: `tbnz"),
    ];
    for (file, old, new, name, expected) in cases {
        let edited = Edited::new("../targets/aarch64/AArch64.td");
        edited.write(file, &edited.read(file).replacen(old, new, 1));
        let report =
            probe(edited.target().unwrap(), &AARCH64, &|text| text.contains(name)).unwrap();
        assert!(
            report.findings.iter().any(|line| line.contains(expected) && line.contains(".td:")),
            "{report:?}"
        );
    }
}
