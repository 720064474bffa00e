//! The descriptions agree with QEMU, and the probe notices when they do not.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tdc_runtime::Target;
use tdc_runtime::probe::Report;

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
