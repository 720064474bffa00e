//! The disassembler.

use tdc_runtime::{Memory, Options, disassemble, disassemble_raw, link};

use crate::support::*;

const PROGRAM: &str = "
    @count = global i32 0
    declare void @outside(i32)
    define void @f(i32 %n) {
    entry: br label %loop
    loop:  %old = load volatile i32, ptr @count
           call void @outside(i32 %old)
           %again = icmp slt i32 %old, %n
           br i1 %again, label %loop, label %done
    done:  ret void
    }";

#[test]
fn listings_have_symbols_and_relocations() {
    let listings = [AARCH64, THUMB2, ARMV6, M68040, HEXAGON].map(|machine| {
        disassemble(targets(), &machine.object(PROGRAM, true), &Options::default()).unwrap()
    });
    insta::assert_snapshot!(listings.join("\n"));
}

#[test]
fn an_executable_names_what_it_calls() {
    for machine in [AARCH64, THUMB2, ARMV7, HEXAGON] {
        let objects = [PROGRAM, "define void @outside(i32 %x) { ret void }"]
            .map(|ir| machine.object(ir, true));
        let mut memory = Memory::default();
        memory.entry = Some("f".into());
        let program = link(
            targets(),
            &[("a", &objects[0]), ("b", &objects[1])],
            &Options::default(),
            &memory,
        )
        .unwrap();
        let listing = disassemble(targets(), &program, &Options::default()).unwrap();
        assert_eq!(listing.matches("<outside>").count(), 2, "{listing}");
    }
}

#[test]
fn unknown_bytes_are_data() {
    let listing =
        disassemble_raw(targets(), &[0x4e, 0x75, 0xaf, 0xfe, 0x01], 0x100, &M68040.options(true))
            .unwrap();
    let words: Vec<_> = listing.split_whitespace().collect();
    assert_eq!(words.join(" "), "100: 4e 75 rts 102: af fe .2byte 0xaffe 104: 01 .byte 0x01");
}

/// Every byte is listed once, whatever it is.
#[test]
fn random_bytes() {
    let mut noise = Noise(1);
    let bytes: Vec<u8> = (0..40_001).map(|_| noise.below(256) as u8).collect();
    for machine in EVERYWHERE {
        let listing = disassemble_raw(targets(), &bytes, 0, &machine.options(true)).unwrap();
        let columns = listing
            .lines()
            .flat_map(|line| line.split('\t').next().unwrap().split_whitespace().skip(1));
        assert!(
            columns.map(|byte| u8::from_str_radix(byte, 16).unwrap()).eq(bytes.iter().copied())
        );
    }
}

#[test]
fn truncated_and_damaged_files_never_panic() {
    let (options, mut noise) = (Options::default(), Noise(2));
    let mut memory = Memory::default();
    memory.entry = Some("f".into());
    for machine in [AARCH64, THUMB2, M68040, HEXAGON] {
        let object = machine.object(
            &PROGRAM
                .replace("declare void @outside(i32)", "define void @outside(i32) { ret void }"),
            true,
        );
        assert!(
            (0..object.len())
                .all(|length| disassemble(targets(), &object[..length], &options).is_err())
        );
        let mut refused = 0;
        for _ in 0..1500 {
            let mut damaged = object.clone();
            (0..2).for_each(|_| {
                damaged[noise.below(object.len())] =
                    [0, 0xff, noise.below(256) as u8][noise.below(3)]
            });
            refused += usize::from(disassemble(targets(), &damaged, &options).is_err());
            refused +=
                usize::from(link(targets(), &[("damaged", &damaged)], &options, &memory).is_err());
        }
        assert!(refused > 100);
    }
}
