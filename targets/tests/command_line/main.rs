//! The `tdc` program as a user runs it.

mod avr;
mod cc;
mod cortex_m;
mod debug;
mod link;
mod mine;
mod run;
mod shell;
mod signatures;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

const IR: &str = "define i32 @f(i32 %a, i32 %b) {\n  %c = mul i32 %a, %b\n  ret i32 %c\n}\n";

/// Whether it succeeded, and its standard output and error.
fn tdc(folder: &Path, arguments: &str, input: &[u8]) -> (bool, String, String) {
    let (status, output, errors) = status_of(folder, arguments, input);
    (status == 0, output, errors)
}

fn status_of(folder: &Path, arguments: &str, input: &[u8]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdc"));
    command.current_dir(folder).args(arguments.split(' '));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // It may end without reading.
    let _ = child.stdin.take().unwrap().write_all(input);
    let result = child.wait_with_output().unwrap();
    (
        result.status.code().expect("no signal ends it"),
        String::from_utf8(result.stdout).unwrap(),
        String::from_utf8(result.stderr).unwrap(),
    )
}

fn filter(arguments: &str) -> (bool, String, String) {
    tdc(Path::new(env!("CARGO_MANIFEST_DIR")), arguments, IR.as_bytes())
}

#[test]
fn flags_choose_the_target_with_one_dash_or_two() {
    let cases = [
        ("-mtriple=aarch64-linux-gnu", "mul\tw0"),
        ("--mtriple aarch64 -O0 -j1 -verify-machineinstrs -", "mul\tw0"),
        ("-mtriple=aarch64 -march=m68k -O3", "jsr\t__mulsi3"),
        ("-march m68k -mcpu=68020 -o -", "muls.l"),
        ("--march=m68k -mattr=+isa-68020", "muls.l"),
        ("-march=m68k -mcpu=68040 -mattr -isa-68020", "jsr\t__mulsi3"),
        ("--target-file m68k/M68k.td -mcpu=68020", "muls.l"),
        ("-march=aarch64 -stop-after=select", "= MULW"),
    ];
    for (arguments, expected) in cases {
        let (ok, output, errors) = filter(arguments);
        assert!(
            ok && output.contains(expected) && errors.is_empty(),
            "{arguments}: {output}{errors}"
        );
    }
}

#[test]
fn dumps_and_times_go_to_standard_error() {
    let plain = filter("-march=aarch64").1;
    for (flag, expected) in [
        ("-print-after=legalise,frame", "# @f after frame"),
        ("-print-after-all", "# @f after sink"),
        ("-time-passes", "regalloc"),
    ] {
        let (ok, output, errors) = filter(&format!("-march=aarch64 {flag}"));
        assert!(ok && output == plain && errors.contains(expected), "{flag}: {errors}");
    }
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    let cases = [
        ("-O2", "m68k"),
        ("-march=vax", "aarch64"),
        ("-march=m68k -mcpu=z80", "68040"),
        ("-march=m68k -mattr=+sse", "isa-68881"),
        ("-march=m68k -stop-after=lunch", "regalloc"),
    ];
    for (arguments, expected) in cases {
        let (ok, output, errors) = filter(arguments);
        assert!(!ok && output.is_empty() && errors.contains(expected), "{arguments}: {errors}");
    }
}

#[test]
fn the_output_is_named_after_the_input() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.ll"), IR).unwrap();
    assert!(tdc(folder.path(), "-march=aarch64 a.ll", b"").0);
    assert_eq!(fs::read_to_string(folder.path().join("a.s")).unwrap(), filter("-march=aarch64").1);
}

#[test]
fn a_failed_run_leaves_files_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.s"), "precious").unwrap();
    let bad = format!("{IR}define void @g() {{\n  bogus\n}}\n");
    for name in ["old.s", "new.s"] {
        let (ok, _, errors) =
            tdc(folder.path(), &format!("-march=aarch64 -o {name}"), bad.as_bytes());
        assert!(!ok && errors.starts_with("<stdin>:6: error:"), "{errors}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("old.s")).unwrap(), "precious");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn damaged_bitcode_is_an_error() {
    let (ok, _, errors) = tdc(Path::new("."), "-march=aarch64", b"BC\xc0\xde\x35\x14");
    assert!(!ok && errors.contains("the bitcode cannot be read"), "{errors}");
}

#[test]
fn info_shows_the_tables_as_text_and_as_json() {
    let (ok, text, _) = filter("info thumbv7-linux");
    let has = |start: &str, parts: &[&str]| {
        text.lines()
            .any(|line| line.starts_with(start) && parts.iter().all(|part| line.contains(part)))
    };
    assert!(ok && has("  d1 ", &["overlaps: s2, s3", "[Registers.td:"]));
    assert!(has("  BL ", &["implicit-defs: lr", "implicit-uses: sp", "[Branches.td:"]));
    assert!(has("  ShiftOutOfProduct ", &[" mutating ", "[Multiply.td:"]));
    assert!(has("  (ShiftOutOfProduct ", &[" mutating "]) && !has("  (add ", &[" mutating "]));
    assert!(has("  WriteLoad ", &["latency=3", "[Processors.td:"]));

    let json: serde_json::Value =
        serde_json::from_str(&filter("info hexagon/Hexagon.td --json").1).unwrap();
    let named = |section: &str, name: &str| {
        json[section].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()
    };
    assert_eq!(named("registers", "r3:2")["overlaps"], serde_json::json!(["r2", "r3"]));
    assert_eq!(named("instructions", "CALLR")["implicit_defs"], serde_json::json!(["r31"]));
    assert_eq!(
        named("schedule_classes", "WriteLoad")["slots"],
        serde_json::json!(["Slot0", "Slot1"])
    );
    assert!(
        filter("info z80").2.contains("the choices are: aarch64, arm, avr, hexagon, m68k, mips")
    );
}

#[test]
fn the_trace_says_why_better_patterns_did_not_fire() {
    let ir = "define i32 @f(i32 %a, i32 %b, ptr %p) {
      %m = mul i32 %a, %b
      store i32 %m, ptr %p
      %s = sub i32 %a, %m
      %n = mul i32 %s, %b
      %t = sub i32 %a, %n
      %r = add i32 %t, 70000
      ret i32 %r
    }";
    let (ok, _, trace) = tdc(Path::new("."), "-mtriple=armv6-eabi --trace-isel", ir.as_bytes());
    let has =
        |parts: &[&str]| trace.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    assert!(ok && has(&["isel n", "(mul n", "-> (MUL ", "[Multiply.td:"]), "{trace}");
    assert!(has(&["  not ", "-> (MLS ", "it is not for this processor"]), "{trace}");
    assert!(has(&["  not ", "-> (SUB ", "does not fit the result"]), "{trace}");
    let (_, _, trace) = tdc(Path::new("."), "-mtriple=armv7-eabi --trace-isel", ir.as_bytes());
    assert!(
        trace.lines().any(|line| line.contains("-> (MLS ") && line.contains("has other users")),
        "{trace}"
    );
}

#[test]
fn a_description_borrows_the_hooks_that_are_built_in() {
    let (ok, output, errors) = filter("--target-file arm/Arm.td -mtriple=thumbv7-eabi");
    assert!(ok && output.contains("muls\t"), "{output}{errors}");
}

#[test]
fn a_new_crate_has_a_description_that_passes_the_check() {
    let folder = tempfile::tempdir().unwrap();
    assert!(tdc(folder.path(), "new my-cpu --git https://example.org/tdc", b"").0);
    assert!(
        fs::read_to_string(folder.path().join("my-cpu/build.rs"))
            .unwrap()
            .contains("\"my_cpu\", \"MyCpu.td\"")
    );
    assert_eq!(
        tdc(folder.path(), "check my-cpu/MyCpu.td", b""),
        (true, String::new(), String::new())
    );
    assert!(tdc(folder.path(), "new my-cpu", b"").2.contains("cannot create"));
    assert!(tdc(folder.path(), "new 6502", b"").2.contains("starts with a letter"));
}

/// Runs a shell command in which `tdc` is the program and `a.ll` holds [`IR`].
fn shell(folder: &Path, command: &str) -> (Option<i32>, String) {
    fs::write(folder.join("a.ll"), IR).unwrap();
    let script = format!("tdc() {{ \"$0\" \"$@\"; }}; {command}");
    let mut shell = Command::new("sh");
    shell.current_dir(folder).args(["-c", &script, env!("CARGO_BIN_EXE_tdc")]);
    let result = shell.output().unwrap();
    (result.status.code(), String::from_utf8(result.stderr).unwrap())
}

#[test]
fn a_failed_write_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    for command in [
        "tdc -march=aarch64 a.ll -o /dev/full",
        "tdc -march=aarch64 a.ll -o - >/dev/full",
        "tdc -march=aarch64 a.ll -filetype=obj -o - >/dev/full",
        "tdc --help >/dev/full",
        "trap '' XFSZ; ulimit -f 0; tdc -march=aarch64 a.ll",
    ] {
        let (status, errors) = shell(folder.path(), command);
        assert!(status == Some(1) && errors.contains("cannot write"), "{command}: {errors}");
    }
    for command in
        ["tdc -march=vax a.ll 2>/dev/full", "tdc -march=m68k a.ll -time-passes 2>/dev/full"]
    {
        assert_eq!(shell(folder.path(), command).0, Some(1), "{command}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn links_and_open_files_are_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let script = "echo first >log; tdc -march=aarch64 a.ll -o /dev/stdout >>log
        ln -s new.s link.s; tdc -march=aarch64 a.ll -o link.s; tdc -march=aarch64 a.ll -o link.s";
    assert_eq!(shell(folder.path(), script), (Some(0), String::new()));
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(folder.path().join("link.s").is_symlink() && read("new.s").contains("mul"));
    assert_eq!(read("log"), format!("first\n{}", read("new.s")));
}

#[test]
fn the_assembler_reports_every_line() {
    let (ok, _, errors) = tdc(Path::new("."), "as -march=aarch64", b"frob\nnop\n.byte 256\n");
    assert!(!ok && errors.contains("<stdin>:1: error") && errors.contains("<stdin>:3: error"));
}
