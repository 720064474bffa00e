//! `tdc cc`, with the C library and under build systems.

use crate::shell::Shell;

const PEBBLE: &str = "--target-file Pebble.td";
const HELLO: &str =
    "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\\n\", twice(21)); }\n";
const TWICE: &str = "#include \"factor.h\"\nint twice(int x) { return FACTOR * x; }\n";

fn with_sources() -> Shell {
    let shell = Shell::new();
    for (name, text) in [("hello.c", HELLO), ("twice.c", TWICE), ("factor.h", "#define FACTOR 2\n")]
    {
        shell.write(name, text);
    }
    shell
}

#[test]
fn the_tutorials_commands_print_what_it_shows() {
    let manual = include_str!("../../../docs/tutorial.md");
    let blocks = |language: &str| {
        let start = format!("{language}\n");
        Vec::from_iter(manual.split("```").filter_map(|piece| piece.strip_prefix(&start)))
    };
    let shell = Shell::new();
    shell.write("hello.c", blocks("c")[0]);
    for session in blocks("console") {
        for step in format!("\n{session}").split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            let (_, output, errors) = shell.attempt(command);
            let printed = output + &errors;
            assert!(!printed.contains("error") || shown.contains("error"), "{command}: {printed}");
            for line in shown.lines().filter(|line| *line != "...") {
                assert!(
                    printed.lines().any(|own| own == line),
                    "{command}: no `{line}` in {printed:.3000}"
                );
            }
        }
    }
}

#[test]
fn the_c_library_works_on_every_bare_target() {
    let floats = "33333.333333 -1.250e-07\n";
    let cases = [
        (PEBBLE, "-O0", ""),
        (PEBBLE, "-O2", ""),
        ("--target=m68k-elf", "-O2 -DFLOATS", floats),
        ("--target=arm-none-eabi", "-Os -DFLOATS", floats),
        ("--target=aarch64-elf", "-O0 -DFLOATS", floats),
        ("--target=hexagon-elf", "-O2 -DFLOATS", floats),
    ];
    for (target, flags, more) in cases {
        let (described, number) = if target == PEBBLE { (PEBBLE, -1) } else { ("", 255) };
        let printed = Shell::new().run(&format!(
            "tdc cc {target} {flags} library.c; tdc run {described} a.out <<<ff || echo \" $?\""
        ));
        let expected =
            format!(">-3 hello 299997\n1099511627784\nback\n{number}\n{more}no newline 3\n");
        assert_eq!(printed, expected, "{target} {flags}");
    }
}

#[test]
fn a_small_memory_formats_floats_only_if_the_program_does() {
    let shell = with_sources();
    shell.write("third.c", "#include <stdio.h>\nint main(void) { printf(\"%.4f\", 1 / 3.0); }");
    let run = |files: &str| {
        shell.run(&format!("tdc cc {PEBBLE} -Os {files}; tdc run {PEBBLE} a.out; llvm-nm-22 a.out"))
    };
    let (plain, with_floats) = (run("hello.c twice.c"), run("third.c"));
    assert!(plain.starts_with("42\n") && !plain.contains("_dtoa_r"), "{plain}");
    assert!(with_floats.starts_with("0.3333"), "{with_floats}");
}

#[test]
fn without_a_target_the_program_is_for_this_machine() {
    assert_eq!(with_sources().run("tdc cc hello.c twice.c; timeout 10 ./a.out"), "42\n");
}

#[test]
fn each_stage_takes_what_the_one_before_has_written() {
    let shell = with_sources();
    shell.write("four.S", "#include \"factor.h\"\n.globl twice\ntwice: moveq #2*FACTOR,%d0\nrts\n");
    let stages = [
        ("$CC -E twice.c -o twice.i; $CC -S twice.i; $CC -c twice.s", "twice.o", 42),
        ("$CC -S -emit-llvm twice.c", "twice.ll", 42),
        ("$CC -c -emit-llvm -O2 twice.c", "twice.bc", 42),
        ("$CC -c -xc - -o piped.o <twice.c; ar rc libtwice.a piped.o", "-L. -ltwice -lm", 42),
        ("echo \"-I . 'four.S'\" >flags", "@flags", 4),
    ];
    for (commands, input, result) in stages {
        let all = format!(
            "CC='tdc cc --target=m68k-elf'; {commands}; $CC hello.c {input}; tdc run a.out"
        );
        assert_eq!(shell.run(&all), format!("{result}\n"), "{commands}");
    }
}

#[test]
fn a_borrowed_target_has_only_the_macros_of_the_description() {
    let macros = Shell::new().run(&format!("tdc cc {PEBBLE} -dM -E - </dev/null"));
    assert!(macros.contains("__PEBBLE__") && macros.contains("__SIZEOF_INT__ 2"));
    assert!(!macros.to_lowercase().contains("msp430"), "{macros}");
}

#[test]
fn inline_assembly_names_the_registers_of_the_description() {
    let shell = Shell::new();
    shell.write("out.c", "int main(void) { register int c __asm__(\"r1\") = 'A'; __asm__(\"out r1\" :: \"r\"(c) : \"r2\"); }");
    assert_eq!(shell.run(&format!("tdc cc {PEBBLE} out.c; tdc run {PEBBLE} a.out")), "A");
}

#[test]
fn a_board_replaces_the_hosts_functions_and_bounds_the_heap() {
    let shell = Shell::new();
    shell.write(
        "board.c",
        "int sent;\nint _write(int file, char *bytes, int size) { return sent += size, size; }",
    );
    shell.write(
        "main.c",
        "#include <stdatomic.h>\n#include <stdio.h>\n#include <stdlib.h>
         __attribute__((weak)) extern int sent;
         int main(void) { puts(\"ab\"); return malloc(1 << 20) || calloc(1 << 16, 1 << 16) || !malloc(99) ? 1 : sent; }",
    );
    let status = shell.run(
        "CC='tdc cc --target=m68k-elf'; $CC -c board.c; ar rc libboard.a board.o
         $CC main.c -L. -lboard -Wl,--ram=0x200000:64K,--defsym=__stack_top=0x200800,--section-start=.bss=0x201000
         tdc run a.out || echo $?",
    );
    assert_eq!(status, "3\n");
}

#[test]
fn make_builds_in_parallel_and_follows_headers() {
    let shell = with_sources();
    shell.write(
        "Makefile",
        "CFLAGS = -O2 -Wall -Wp,-MMD,$@.d -MP\nhello: hello.o twice.o\n-include *.d\n",
    );
    let build = "make -s -j4 CC='tdc cc --target=arm-none-eabi'; tdc run hello";
    assert_eq!(shell.run(build), "42\n");
    shell.run("touch -d -1min *; echo '#define FACTOR 3' >factor.h");
    assert_eq!(shell.run(build), "63\n");
}

#[test]
fn cmake_builds_for_linux_and_for_no_system() {
    let project = "cmake_minimum_required(VERSION 3.13)\nproject(hello C)\nadd_library(twice twice.c)\n\
                   add_executable(hello hello.c)\ntarget_link_libraries(hello twice)\n";
    let cases = [
        ("m68k-elf", "Generic", "tdc run"),
        ("aarch64-linux-gnu", "Linux", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
    ];
    for (triple, system, runner) in cases {
        let shell = with_sources();
        shell.write("CMakeLists.txt", project);
        let printed = shell.run(&format!(
            "CC='tdc cc --target={triple}' cmake -B build -DCMAKE_SYSTEM_NAME={system} >&2
             cmake --build build >&2
             {runner} build/hello"
        ));
        assert_eq!(printed, "42\n");
    }
}

#[test]
fn linux_programs_link_with_the_systems_library() {
    let cases =
        [("m68k-linux-gnu", "m68k"), ("arm-linux-gnueabihf", "arm"), ("arm-linux-gnueabi", "arm")];
    for (triple, emulator) in cases {
        let printed = with_sources().run(&format!(
            "CC='tdc cc --target={triple} -O2'
             $CC -fPIC -shared twice.c -o libtwice.so
             $CC hello.c -L. -ltwice -Wl,-rpath,$PWD
             $CC -static hello.c twice.c -o static
             qemu-{emulator} ./static"
        ));
        assert_eq!(printed, "42\n", "{triple}");
    }
}

#[test]
fn errors_name_the_place_or_the_remedy() {
    let shell = with_sources();
    shell.write("bad.c", "int f(void) {\n  __asm__(\"nonsense\");\n  return 0;\n}\n");
    shell.write("bad.S", "#include \"factor.h\"\nnop\nnonsense\n");
    shell.run(
        "sed 's/\"e-p/\"E-p/' Pebble.td >Big.td
     sed 's/-i32:16/-i32:8/' Pebble.td >Packed.td
     printf 'nop\\n| \\xa9\\n' >latin.s
     tdc cc --target=arm-none-eabihf -mcpu=cortex-a7 -c twice.c -o hard.o",
    );
    let cases = [
        ("--target=m68k-elf -c bad.c", "bad.c:2"),
        ("--target=m68k-elf hello.c", "`twice` is not defined"),
        ("--target=m68k-elf hello.c -lnone", "`libnone.a`"),
        ("--target=m68k-elf -shared twice.c", "needs an operating system"),
        ("--target=m68k-elf -c twice.c -o twice.c", "would replace"),
        ("--target=m68k-elf -c twice.c -gsplit-dwarf", "`-gsplit-dwarf` is not supported"),
        ("--target=m68k-elf --clang=absent -c twice.c", "the package clang-22"),
        ("--target=m68k-elf --newlib=. hello.c", "the package newlib-source"),
        ("--target-file Big.td -c twice.c", "it is little-endian"),
        ("--target=m68k-elf -c twice.c -o ./twice.c", "would replace"),
        ("--target=m68k-elf -c bad.S", "bad.S:3: error"),
        ("--target=m68k-elf -c latin.s", "line 2 is not in UTF-8"),
        ("--target=arm-none-eabi hello.c hard.o", "differ in whether floats are passed"),
        ("--target-file Pebble.td -mcpu=other -c twice.c", "`other`"),
        ("--target-file Packed.td -c twice.c", "let Borrowed = \"msp430"),
    ];
    for (flags, expected) in cases {
        let errors = shell.failure(&format!("tdc cc {flags}"));
        assert!(errors.contains(expected), "{flags}: {errors}");
    }
}

#[test]
fn the_examples_run_c() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");
    let shell = Shell::new();
    for (file, number) in [("6502/6502.td", 255), ("wren/Wren.td", -1)] {
        let target = format!("--target-file '{examples}/{file}'");
        for level in ["-O0", "-O2"] {
            let run = |source: &str| {
                shell.run(&format!(
                    "tdc cc {target} {level} {source}; tdc run {target} a.out <<<ff || echo \" $?\""
                ))
            };
            let expected =
                format!(">-3 hello 299997\n1099511627784\nback\n{number}\nno newline 3\n");
            assert_eq!(run("library.c"), expected, "{file} {level}");
            assert_eq!(run("arithmetic.c"), "6ff85522\n", "{file} {level}");
            assert_eq!(run("large-frame.c"), " 25\n", "{file} {level}");
        }
    }
}
