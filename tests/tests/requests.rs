//! Carries out the `check:` lines of the files in `tests/requests`, whose README explains them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;
use tdc_runtime::{FileType, Output};

use crate::support::*;

const MACHINES: [(&str, Machine); 7] = [
    ("aarch64", AARCH64),
    ("armv7", ARMV7),
    ("thumbv7", THUMB2),
    ("m68k", M68040),
    ("hexagon", HEXAGON),
    ("riscv64", RISCV64),
    ("x86_64", X86_64),
];

/// One `check:` line on one machine.
struct Case<'a> {
    source: &'a Path,
    machine: &'a Machine,
    words: &'a [String],
    folder: &'a Path,
}

impl Case<'_> {
    fn option(&self, name: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }

    fn clang_flags(&self) -> impl Iterator<Item = &String> {
        self.words.iter().filter(|word| !word.starts_with("--"))
    }

    fn clang(&self) -> Command {
        let mut clang = self.machine.clang();
        clang.args(self.option("--triple").map(|triple| format!("--target={triple}")));
        clang.arg("-O2").args(self.clang_flags()).arg(self.source);
        clang
    }

    fn compile(&self, flags: &[&str], file_type: FileType) -> Result<Output, tdc_runtime::Error> {
        let (ir, mut options) = if self.source.extension().unwrap() == "ll" {
            (fs::read_to_string(self.source).unwrap(), self.machine.options(true))
        } else {
            (output(self.clang().args(flags).args(["-S", "-emit-llvm", "-o", "-"])), verifying())
        };
        options.file_type = file_type;
        tdc_runtime::compile(targets(), &ir, &options)
    }

    /// `None` if it is refused.
    fn assembly(&self, flags: &[&str]) -> Option<String> {
        self.compile(flags, FileType::Assembly).ok().map(|output| output.assembly)
    }

    /// Our own object, and what the reference assembler makes of our assembly or of the source.
    fn objects(&self) -> [Vec<u8>; 2] {
        let (own, assembly) = if self.source.extension().unwrap() == "s" {
            let source = fs::read_to_string(self.source).unwrap();
            (self.machine.own_assembler(&source), source)
        } else {
            let [object, text] = [FileType::Object, FileType::Assembly]
                .map(|kind| self.compile(&[], kind).unwrap_or_else(|error| panic!("{error}")));
            (object.object, text.assembly)
        };
        let (source, object) = (self.folder.join("code.s"), self.folder.join("code.o"));
        fs::write(&source, assembly).unwrap();
        output(self.machine.system_assembler().arg(&source).arg("-o").arg(&object));
        [own, fs::read(object).unwrap()]
    }

    fn peer(&self) -> Option<PathBuf> {
        let object = self.folder.join("peer.o");
        let mut compiler = match self.option("--peer")? {
            "self" => {
                let own = self.compile(&["-DPEER"], FileType::Object).unwrap();
                fs::write(&object, own.object).unwrap();
                return Some(object);
            }
            "clang" => self.clang(),
            _ => {
                let mut gcc = self.machine.tool("gcc");
                gcc.args(self.machine.compiler).args(["-O2", "-w"]).arg(self.source);
                gcc
            }
        };
        output(compiler.args(["-DPEER", "-c", "-o"]).arg(&object));
        Some(object)
    }

    fn holds(&self, kind: &str) -> bool {
        let is_found = || {
            let pattern = Regex::new(self.option("--pattern").unwrap()).unwrap();
            self.assembly(&[]).is_some_and(|assembly| pattern.is_match(&assembly))
        };
        match kind {
            "runs" => {
                let is_dynamic = self.words.iter().any(|word| word == "--dynamic");
                let mut flags = vec![if is_dynamic { "-pie" } else { "-static" }];
                flags.extend(self.option("--link"));
                for object in self.objects() {
                    self.machine.link_and_run(&object, self.peer().as_slice(), &flags);
                }
                true
            }
            "compiles" => self.objects().iter().all(|object| !object.is_empty()),
            "refuses" => self.assembly(&[]).is_none(),
            "heeds" => {
                let plain = self.assembly(&[]).expect("it compiles without the flag");
                self.assembly(&[self.option("--flag").unwrap()]) != Some(plain)
            }
            "has" => is_found(),
            "lacks" => !is_found(),
            "assembles" => {
                let [own, reference] = self.objects();
                let bytes = |object: &[u8], name: &str| {
                    let found = contents(object).into_iter().find(|section| section.name == name);
                    found.map_or(Vec::new(), |section| section.bytes)
                };
                [".text", ".data"].iter().all(|name| bytes(&own, name) == bytes(&reference, name))
            }
            _ => panic!("`{kind}` is no kind of check"),
        }
    }
}

/// The words of a line, in which quotes may hold spaces.
fn words(line: &str) -> Vec<String> {
    let word = Regex::new(r"(?:[^ ']|'[^']*')+").unwrap();
    word.find_iter(line).map(|found| found.as_str().replace('\'', "")).collect()
}

fn check_on(name: &str) {
    let machine = &MACHINES.iter().find(|own| own.0 == name).unwrap().1;
    let (mut count, mut failed) = (0, Vec::new());
    for entry in fs::read_dir(path("requests")).unwrap() {
        let source = entry.unwrap().path();
        let text = fs::read_to_string(&source).unwrap();
        for line in text.lines().filter_map(|line| line.split_once(' ')?.1.strip_prefix("check: "))
        {
            let words = words(line);
            let mut wanted = words[1].split(',');
            assert!(
                wanted.clone().all(|one| one == "all" || MACHINES.iter().any(|own| own.0 == one))
            );
            if !wanted.any(|one| one == "all" || one == name) {
                continue;
            }
            let folder = tempfile::tempdir().unwrap();
            let case = Case { source: &source, machine, words: &words[2..], folder: folder.path() };
            let holds = std::panic::catch_unwind(|| case.holds(&words[0]));
            if !holds.unwrap_or(false) {
                failed.push(format!("{}: {line}", source.file_name().unwrap().display()));
            }
            count += 1;
        }
    }
    assert!(count > 10 && failed.is_empty(), "{failed:#?}");
}

macro_rules! on_each {
    ($($name:ident)*) => { $(#[test] fn $name() { check_on(stringify!($name)); })* };
}
on_each!(aarch64 armv7 thumbv7 m68k hexagon riscv64 x86_64);
