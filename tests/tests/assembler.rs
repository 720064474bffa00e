//! The assembler, beside GNU as and `llvm-mc`.

use std::fs;
use std::process::Command;

use crate::encodings::reference;
use crate::support::*;

pub fn gnu(machine: &Machine, assembly: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (source, object) = (folder.path().join("a.s"), folder.path().join("a.o"));
    fs::write(&source, assembly).unwrap();
    let mut assembler = machine.tool("as");
    assembler
        .args(machine.assembler)
        .args((machine.triple == RISCV64.triple).then_some("-mno-relax"));
    output(assembler.arg(source).arg("-o").arg(&object));
    fs::read(object).unwrap()
}

pub fn bytes(object: &[u8], name: &str) -> Vec<u8> {
    contents(object).into_iter().find(|section| section.name == name).unwrap().bytes
}

fn error(machine: &Machine, assembly: &str) -> String {
    tdc_runtime::assemble(targets(), assembly, &machine.options(true))
        .map(drop)
        .unwrap_err()
        .to_string()
}

#[test]
fn aliases_give_the_reference_bytes() {
    let machines = [
        (AARCH64, "aarch64"),
        (ARMV7, "arm"),
        (ARMV7, "thumb"),
        (M68040, "m68k"),
        (UNFUSED_HEXAGON, "hexagon"),
        (MIPSEL, "mips"),
        (RISCV64, "riscv64"),
        (X86_64, "x86_64"),
    ];
    for (machine, name) in machines {
        let source = read(&format!("assembly/{name}.s"));
        let theirs =
            if name == "hexagon" { reference(&machine, &source) } else { gnu(&machine, &source) };
        let ours = bytes(&machine.own_assembler(&source), ".text");
        let theirs = bytes(&theirs, ".text");
        let same = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        // The reference may pad the section's end.
        assert!(same == ours.len() && theirs.len() - same < 4, "{name} differs at {same:#x}");
    }
}

#[test]
fn directives_give_the_reference_bytes() {
    let source = read("assembly/directives.s");
    for machine in [AARCH64, M68040] {
        let (ours, theirs) = (machine.own_assembler(&source), gnu(&machine, &source));
        for name in [".data", ".rodata.words", ".other"] {
            assert_eq!(bytes(&ours, name), bytes(&theirs, name), "{name} for {}", machine.triple);
        }
        let relocated = |object| {
            contents(object)
                .into_iter()
                .flat_map(|own| own.relocations)
                .map(|own| own.0)
                .collect::<Vec<_>>()
        };
        assert_eq!(relocated(&ours), relocated(&theirs));
    }
}

#[test]
fn a_file_may_be_saved_in_any_way() {
    let source = read("assembly/directives.s") + "\t.text\n\tadd x0, x1, #2 // größer\n";
    let saved = format!("\u{feff}{}", source.trim_end().replace('\n', " \r\n").replace('\t', "  "));
    assert!(AARCH64.own_assembler(&source) == AARCH64.own_assembler(&saved));
}

#[test]
fn a_repeated_line_may_mean_something_else() {
    let lines = "mov r0, #n\nadds r0, r1, r2\nb 1f\nnop\n1: ldr r0, =0x12345678\n.ltorg\n";
    let source =
        format!(".arch armv7-a\n.syntax unified\nn = 1\n{lines}n = 2\n{lines}.thumb\n{lines}");
    assert_eq!(
        bytes(&ARMV7.own_assembler(&source), ".text"),
        bytes(&gnu(&ARMV7, &source), ".text")
    );
}

#[test]
fn branches_grow_until_they_reach() {
    for (gap, size) in [(200, 2), (254, 2), (260, 4), (100_000, 4)] {
        let source = format!(".syntax unified\n.thumb\nbeq 1f\n.space {gap}\n1: nop\nnop\n");
        let ours = bytes(&THUMB2.own_assembler(&source), ".text");
        let theirs = bytes(&reference(&THUMB2, &format!(".arch armv7-a\n{source}")), ".text");
        assert_eq!((ours.len(), &ours[..size]), (size + gap + 4, &theirs[..size]));
    }
}

#[test]
fn errors_show_the_line_and_what_may_be_there() {
    let cases = [
        (AARCH64, "nop\n  frob x0"),
        (AARCH64, "madd x0, x1, x2, 7"),
        (AARCH64, "tbz w0, #32, ."),
        (AARCH64, "tbz w0, #1, far\n.space 40000\nfar:"),
        (AARCH64, "b 1f"),
        (AARCH64, "x: x:"),
        (AARCH64, ".byte 256"),
        (AARCH64, ".byte outside"),
        (AARCH64, ".set a, b + 1\n.set b, a\n.long a"),
        (AARCH64, ".bss\n.long 1"),
        (AARCH64, ".macro m\nm\n.endm\nm"),
        (AARCH64, ".space 1 << 40"),
        (AARCH64, "/* open"),
        (AARCH64, ".if 1"),
        (M68000, "moveq #128,%d0"),
        (M68000, "extb.l %d0"),
        (ARMV7, "movw r0, #:lower16:far+40000"),
        (THUMB2, "addeq r0, r0, r1"),
        (THUMB2, "it eq\nmovne r0, r1"),
        (HEXAGON, "{ r0 = #1; r0 = #2 }"),
        (HEXAGON, "{ r0 = mpyi(r1,r2); r3 = mpyi(r1,r2); r4 = mpyi(r1,r2) }"),
        (HEXAGON, "memw(r0) = r1.new"),
    ];
    insta::assert_snapshot!(cases.map(|(machine, source)| error(&machine, source)).join("\n\n"));
}

/// Whatever is cut out of a source, the answer is an object or an error with a line.
#[test]
fn damaged_sources_never_panic() {
    let mut noise = Noise(1);
    for (machine, name) in [
        (AARCH64, "directives"),
        (AARCH64, "aarch64"),
        (THUMB2, "thumb"),
        (M68040, "m68k"),
        (HEXAGON, "hexagon"),
    ] {
        let source = read(&format!("assembly/{name}.s"));
        for _ in 0..100 {
            let start = source.floor_char_boundary(noise.below(source.len()));
            let end = source.ceil_char_boundary((start + noise.below(12)).min(source.len()));
            let damaged = [
                &source[..start],
                ["", "é", "\"", "(", "-", "99999999999"][noise.below(6)],
                &source[end..],
            ]
            .concat();
            let result = tdc_runtime::assemble(targets(), &damaged, &machine.options(true));
            assert!(result.err().is_none_or(|error| error.line().is_some()));
        }
    }
}

#[test]
fn gcc_output_links_and_runs() {
    for machine in [AARCH64, ARMV7, THUMB2, M68040] {
        for program in ["stress/floats", "stress/int64", "stress/branches", "stress/structs"] {
            let mut gcc = machine.tool("gcc");
            gcc.args(machine.compiler).args([
                "-w",
                "-O2",
                "-fno-tree-vectorize",
                "-ffp-contract=off",
                "-S",
                "-o",
                "-",
            ]);
            let object =
                machine.own_assembler(&output(gcc.arg(path(&format!("programs/{program}.c")))));
            assert_eq!(
                machine.run_object(&object, &[]),
                read(&format!("programs/{program}.expected")),
                "{program}"
            );
        }
    }
}

#[test]
fn unwind_tables_say_what_the_reference_says() {
    for machine in [AARCH64, M68040] {
        let mut gcc = machine.tool("gcc");
        gcc.args(machine.compiler).args([
            "-w",
            "-O2",
            "-fno-tree-vectorize",
            "-fasynchronous-unwind-tables",
            "-S",
            "-o",
            "-",
        ]);
        let assembly = output(gcc.arg(path("programs/stress/calls.c")));
        let rules = |object: Vec<u8>| {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, object).unwrap();
            let dump = output(
                Command::new(format!("{}-readelf", machine.triple)).arg("-wF").arg(file.path()),
            );
            let rows = dump.lines().filter(|line| !line.contains("CIE") && !line.contains("FDE"));
            rows.filter_map(|line| Some(line.trim().split_once(' ')?.1.trim().to_owned()))
                .collect::<Vec<_>>()
        };
        let ours = rules(machine.own_assembler(&assembly));
        assert!(ours.len() > 10 && ours == rules(gnu(&machine, &assembly)), "{}", machine.triple);
    }
}
