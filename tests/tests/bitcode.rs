//! Bitcode gives the object that its text does, and damaged bitcode gives an error.

use std::fs;
use std::path::Path;
use std::process::Command;

use tdc_runtime::{FileType, Options, compile, compile_bitcode};

use crate::support::*;

fn options() -> Options {
    let mut options = Options::default();
    options.file_type = FileType::Object;
    options
}

/// The two forms of the module that clang makes of `source`.
fn both(machine: &Machine, source: &Path, flags: &[&str]) -> (Vec<u8>, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("module.bc");
    output(machine.clang().args(flags).args(["-c", "-emit-llvm", "-o"]).arg(&file).arg(source));
    (fs::read(&file).unwrap(), output(Command::new("llvm-dis-22").arg(&file).args(["-o", "-"])))
}

fn compare(bitcode: &[u8], text: &str, options: &Options, name: &Path) {
    let [from_bitcode, from_text] =
        [compile_bitcode(targets(), bitcode, options), compile(targets(), text, options)].map(
            |output| output.unwrap_or_else(|error| panic!("{}: {error}", name.display())).object,
        );
    assert!(from_bitcode == from_text, "{}", name.display());
}

#[test]
fn programs_give_the_same_objects() {
    let mut sources = ["corners.c", "extensions.c", "linking/library.c", "linking/throws.cpp"]
        .map(|name| path(&format!("programs/{name}")))
        .to_vec();
    let stress = fs::read_dir(path("programs/stress")).unwrap().map(|entry| entry.unwrap().path());
    sources.extend(stress.filter(|file| file.extension().unwrap() == "c"));
    sources.extend(
        ["asm-goto.c", "pragma-section.c", "retain.c"]
            .map(|name| path(&format!("requests/{name}"))),
    );
    for source in sources {
        for (machine, flags) in [(AARCH64, ["-O2", "-g"]), (THUMB2, ["-O0", "-fPIC"])] {
            let (bitcode, text) = both(&machine, &source, &flags);
            compare(&bitcode, &text, &options(), &source);
        }
    }
}

#[test]
fn unusual_ir_gives_the_same_objects() {
    for name in ["atomic-updates", "switch-wide", "symbol-arithmetic", "musttail-indirect"] {
        let (source, folder) = (path(&format!("requests/{name}.ll")), tempfile::tempdir().unwrap());
        let file = folder.path().join("module.bc");
        output(Command::new("llvm-as-22").arg(&source).arg("-o").arg(&file));
        let text = output(Command::new("llvm-dis-22").arg(&file).args(["-o", "-"]));
        let mut options = options();
        options.triple = Some(RISCV64.triple.into());
        options.features = RISCV64.features.into();
        compare(&fs::read(file).unwrap(), &text, &options, &source);
    }
}

#[test]
fn a_request_that_is_refused_shows_its_line() {
    let (bitcode, _) =
        both(&AARCH64, &path("requests/retain.c"), &["-mspeculative-load-hardening"]);
    let error = compile_bitcode(targets(), &bitcode, &options()).unwrap_err().to_string();
    assert_eq!(error.matches("speculative_load_hardening").count(), 2, "{error}");
}

#[test]
fn damaged_files_never_panic() {
    let (bitcode, _) = both(&ARMV7, &path("programs/linking/throws.cpp"), &["-O1", "-g"]);
    let (mut noise, mut refused) = (Noise(1), 0);
    for _ in 0..1000 {
        let mut damaged = bitcode.clone();
        damaged[noise.below(bitcode.len())] ^= 1 << noise.below(8);
        refused += usize::from(compile_bitcode(targets(), &damaged, &options()).is_err());
    }
    assert!(refused > 100, "{refused}");
    for length in (0..bitcode.len() / 2).step_by(97) {
        assert!(compile_bitcode(targets(), &bitcode[..length], &options()).is_err());
    }
}
