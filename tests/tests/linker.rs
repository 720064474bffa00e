//! Freestanding programs, built by tdc alone.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tdc_runtime::{Memory, Options, Region};

use crate::support::*;

fn link(objects: &[Vec<u8>], memory: &Memory) -> Result<Vec<u8>, String> {
    let named: Vec<_> =
        ["a.o", "b.o", "c.o"].into_iter().zip(objects.iter().map(Vec::as_slice)).collect();
    tdc_runtime::link(targets(), &named, &Options::default(), memory)
        .map_err(|error| error.to_string())
}

fn regions(rom: (u64, u64), ram: (u64, u64)) -> Memory {
    let mut memory = Memory::default();
    (memory.rom, memory.ram) =
        (Some(Region::new(rom.0, Some(rom.1))), Some(Region::new(ram.0, Some(ram.1))));
    memory
}

#[test]
fn firmware_runs_on_every_target() {
    // Start-up code in one instruction set calls, and is called by, code in the other.
    let cases = [
        (AARCH64, AARCH64, "aarch64"),
        (ARMV7, ARMV7, "arm"),
        (ARMV7, THUMB2, "arm"),
        (THUMB2, ARMV7, "arm"),
        (THUMB2, THUMB2, "arm"),
        (ARMV6, ARMV6, "arm"),
        (M68000, M68000, "m68k"),
        (M68040, M68040, "m68k"),
        (HEXAGON, HEXAGON, "hexagon"),
    ];
    for (first, machine, start) in cases {
        let [main, text] = ["main", "text"]
            .map(|name| machine.object(&read(&format!("firmware/{name}.ll")), true));
        let objects = [first.own_assembler(&read(&format!("firmware/{start}.s"))), main, text];
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("program");
        std::fs::write(
            &program,
            link(&objects, &regions((0x800_0000, 0x10000), (0x2000_0000, 0x8000))).unwrap(),
        )
        .unwrap();
        std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
        assert_eq!(
            output(Command::new("timeout").arg("20").args(machine.qemu).arg(program)),
            "hello!\n",
            "{}",
            machine.triple
        );
    }
}

#[test]
fn a_flat_image_has_the_vectors_first_and_the_variables_last() {
    let objects = [
        ".section .vectors,\"a\"\n.long __stack_top, _start, __data_load, __bss_end, __stop_list\n.text\n_start: rts",
        ".data\n.long 0x11223344, 1f\n.bss\n1: .space 6\n.section list,\"a\"\n.byte 7, 8",
    ];
    let mut memory = regions((0, 64), (0x1000, 0x100));
    memory.is_flat = true;
    let image = link(&objects.map(|source| M68000.own_assembler(source)), &memory).unwrap();
    let words: Vec<_> =
        image.chunks(4).map(|word| u32::from_be_bytes(word.try_into().unwrap())).collect();
    assert_eq!(words, [0x1100, 20, 24, 0x1010, 24, 0x4e75_0708, 0x1122_3344, 0x1008]);
}

#[test]
fn one_copy_of_a_group_is_kept() {
    let copy = |value| {
        M68000.own_assembler(&format!(
            ".section .text.f,\"axG\",@progbits,f,comdat\n.globl f\nf: .word {value}"
        ))
    };
    let mut memory = Memory::default();
    memory.is_flat = true;
    assert_eq!(link(&[copy(1), copy(2)], &memory).unwrap()[..], [0, 1]);
}

#[test]
fn errors_name_the_symbol_or_the_region() {
    let start = ".globl _start\n_start: rts\n";
    let failure = |sources: &[&str], memory: Memory| {
        link(
            &sources.iter().map(|source| M68000.own_assembler(source)).collect::<Vec<_>>(),
            &memory,
        )
        .unwrap_err()
    };
    let errors = [
        failure(&[start, "jsr missing\n.long lost"], Memory::default()),
        failure(&[start, start], Memory::default()),
        failure(&["rts"], Memory::default()),
        failure(&[start, ".section .rodata\n.space 100"], regions((0, 64), (0x1000, 64))),
        failure(&[start, ".data\n.space 80"], regions((0, 64), (0x1000, 128))),
        failure(&[start, ".bss\n.space 100"], regions((0, 64), (0x1000, 64))),
        failure(&[start, ".data\n.long 0"], regions((0, 64), (0, 64))),
        failure(&[start, ".word _start"], Memory::default()),
        link(&[M68000.own_assembler(start), AARCH64.own_assembler("ret")], &Memory::default())
            .unwrap_err(),
    ];
    insta::assert_snapshot!(errors.join("\n\n"));
}
