//! Any file is refused, or runs until it stops. An input that is no ELF file is taken as code: its
//! first byte chooses the machine.
#![no_main]

use tdc_runtime::simulate::{Stop, Streams, load};
use tdc_runtime::{Memory, Options, Region, assemble, link};

const TRIPLES: [&str; 5] = ["aarch64", "armv7", "thumbv7", "hexagon", "m68k"];

fn executable(triple: &str, code: &[u8]) -> Option<Vec<u8>> {
    let (mut options, mut memory) = (Options::default(), Memory::default());
    (options.triple, memory.rom) = (Some(triple.to_owned()), Some(Region::new(0, None)));
    let bytes: String = code.iter().map(|byte| format!(".byte {byte}\n")).collect();
    let source = format!(".globl _start\n.type _start,%function\n_start:\n{bytes}");
    let object = assemble(tdc_targets::ALL, &source, &options).ok()?;
    link(tdc_targets::ALL, &[("code", &object)], &options, &memory).ok()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (file, ram) = match input {
        [] | [0x7f, ..] => (Some(input.to_vec()), None),
        [first, code @ ..] => {
            let triple = TRIPLES[usize::from(*first) % TRIPLES.len()];
            (executable(triple, code), Some(Region::new(0, Some(1 << 24))))
        }
    };
    let (options, mut host) = (Options::default(), Streams::default());
    let Ok(mut machine) = load(tdc_targets::ALL, &file.unwrap_or_default(), &options, ram.as_slice()) else {
        return;
    };
    if input.len() % 4 == 0 {
        machine.start_profile();
    }
    // Random code soon faults, so it is taken up again a little further on. Where it does not, it
    // runs into zeros, each of which would be translated.
    for _ in 0..16 {
        machine.step(&mut host);
        if let Stop::Fault(_) = machine.run(&mut host, 64) {
            machine.jump(machine.pc().wrapping_add(4) % 256);
        }
        host.output.clear();
    }
});
