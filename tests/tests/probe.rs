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
    let disputed = ["t2ADDsp", "t2SUBsp", "t2LDRpc", "tADDhigh", "t2ADR", "t1NOP"];
    let is_wanted = &|name: &str| is_wanted(name) && !disputed.contains(&name);
    let mut other = |text: &str| {
        std::fs::write(&source, text).unwrap();
        let mut command = if is_thumb { machine.tool("as") } else { machine.reference_assembler() };

        let result = command.arg(&source).arg("-o").arg(&object).output().unwrap();
        result
            .status
            .success()
            .then(|| std::fs::read(&object).unwrap())
            .ok_or_else(|| String::from_utf8(result.stderr).unwrap())
    };
    let mut found = compare_with_assembler(target, &machine.options(true), is_wanted, &mut other)
        .map_err(|error| error.to_string())?;
    // For these aliases, tdc has the instruction of GNU as, and `llvm-mc` one that does the same.
    let equals =
        ["[e0, 03, 01, 2a], []) for `uxtw x0, w1`", "[91, 00, 10, e0], []) for `muls r0, r1`"];
    found.retain(|line| !equals.iter().any(|own| line.ends_with(own)));
    Ok(found)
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

/// GNU as also refuses whatever such a processor lacks.
#[test]
fn the_assembler_agrees_with_the_m_profile() {
    for machine in [CORTEX_M0, Machine { cpu: "cortex-m3", ..CORTEX_M0 }, CORTEX_M4] {
        let machine = Machine { features: THUMB2.features, ..machine };
        let target = Target::choose(targets(), &machine.options(true)).unwrap();
        let found = disagreements(target, &machine, &|_| true).unwrap();
        assert!(found.is_empty(), "{}: {}", machine.cpu, found.join("\n"));
    }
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

#[test]
fn an_assembler_shows_a_wrong_alias() {
    let edited = Edited::new("riscv64/RiscV.td");
    edited.replace("def upper20 : SImm", "def upper20 : UImm");
    let found = disagreements(edited.target().unwrap(), &RISCV64, &|name| name == "LUI").unwrap();
    assert!(found.iter().any(|line| line.contains("gives") && line.contains("`li ")), "{found:?}");
}

/// Processors that have every instruction between them.
pub const PROBED: [Machine; 10] = [
    AARCH64,
    Machine { cpu: "cortex-a15", ..ARMV7 },
    Machine { cpu: "cortex-a15", ..THUMB2 },
    HEXAGON,
    M68040,
    Machine {
        cpu: "68010",
        assembler: &["-m68010", "-mno-68881"],
        qemu: &["qemu-m68k", "-cpu", "m68010"],
        ..M68040
    },
    MIPS,
    MIPSEL,
    RISCV64,
    // The host's own CPU is a better judge than QEMU.
    if cfg!(target_arch = "x86_64") { Machine { qemu: &["env"], ..X86_64 } } else { X86_64 },
];

#[test]
fn the_machines_agree_with_their_descriptions() {
    let findings = PROBED.map(|machine| {
        let target = Target::choose(targets(), &machine.options(true)).unwrap();
        let report = probe(target, &machine, &|_| true).unwrap();
        // QEMU has some of the 68000 family's instructions wrong, and others have no semantics.
        let is_excused = |why: &str| why.contains("skips it") || why.contains("no semantics");
        let missed = report.unprobed.iter().filter(|own| !is_excused(own.1)).count();
        assert!(
            report.instructions >= 4 * report.unprobed.len() && report.instructions >= 20 * missed,
            "{report:?}"
        );
        report.findings
    });
    assert!(findings.concat().is_empty(), "{}", findings.concat().join("\n"));
}

#[test]
fn semantics_that_the_machine_does_not_have_are_found() {
    let mistakes = [
        ("mulhs", "mulhu", "MULH", "but its semantics say"),
        ("\"bgeu\", 0b111", "\"bgeu\", 0b101", "BGEU", "`bgeu "),
        ("[(store value, $at)]", "[(store value, (add $at, 8))]", "SW", "in memory"),
    ];
    for (old, new, name, expected) in mistakes {
        let edited = Edited::new("riscv64/RiscV.td");
        edited.replace(old, new);
        let report = probe(edited.target().unwrap(), &RISCV64, &|own| own.contains(name)).unwrap();
        let is_found = |line: &String| line.contains(expected) && line.contains(".td:");
        assert!(report.findings.iter().any(is_found), "{new}: {report:?}");
    }
}
