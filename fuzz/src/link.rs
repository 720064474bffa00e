//! An archive or an object is linked by the default script, and any other input is a script for a
//! small object. Either gives an image or an error.
#![no_main]

use std::sync::LazyLock;

use tdc_runtime::linker::{Format, Job, Objects, Source, link};
use tdc_runtime::{Options, assemble};

const PROGRAM: &str = ".globl _start, reset\n_start: reset: jsr helper\n.section .isr_vector,\"a\"\n.long reset
    .section .rodata.str,\"aMS\",@progbits,1\n.asciz \"text\"\n.data\n.long 1f\n.bss\n1: .space 6\n.weak helper";

static OBJECT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut options = Options::default();
    options.triple = Some("m68k".to_owned());
    assemble(tdc_targets::ALL, PROGRAM, &options).unwrap()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut job, mut bytes) = (Job::default(), input);
    job.collects_garbage = input.len() % 2 == 0;
    if !input.starts_with(b"!<") && !input.starts_with(b"\x7fELF") {
        let text = String::from_utf8_lossy(input);
        if job.script.read("script", &text, &|_, _| Err("no files".to_owned())).is_err() {
            return;
        }
        bytes = &OBJECT;
    }
    let sources = [Source { name: "input", bytes, is_whole: input.len() % 3 == 0, is_last_resort: false }];
    let objects = Objects::read(&sources, &job);
    if let Ok(linked) = objects.and_then(|own| link(tdc_targets::ALL, own, &Options::default(), &job)) {
        for format in [Format::Elf, Format::IntelHex, Format::SRecords, Format::ReadMemH(16)] {
            let _ = linked.image(format);
        }
    }
});
