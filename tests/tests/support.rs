//! Compiling with the verifiers on, and running the result under QEMU.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tdc_runtime::{Options, Target};

/// A processor, and the flags with which the reference tools mean it.
pub struct Machine {
    pub triple: &'static str,
    pub cpu: &'static str,
    pub features: &'static str,
    pub assembler: &'static [&'static str],
    pub qemu: &'static [&'static str],
}

pub const AARCH64: Machine = Machine {
    triple: "aarch64-linux-gnu",
    cpu: "generic",
    features: "",
    assembler: &[],
    qemu: &["qemu-aarch64"],
};
pub const M68040: Machine = Machine {
    triple: "m68k-linux-gnu",
    cpu: "68040",
    features: "",
    assembler: &["-m68040"],
    qemu: &["qemu-m68k", "-cpu", "m68040"],
};
/// The C library needs a later processor, so only the assembler holds these to their instructions.
pub const M68020: Machine =
    Machine { cpu: "68020", features: "+isa-68881", assembler: &["-m68020", "-m68881"], ..M68040 };
pub const M68000: Machine =
    Machine { cpu: "68000", assembler: &["-m68000", "-mno-68881"], ..M68040 };

pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn read(relative: &str) -> String {
    fs::read_to_string(path(relative)).unwrap()
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> String {
    let result = command
        .output()
        .unwrap_or_else(|why| panic!("{command:?}: {why}; tests/run installs the tools"));
    let [stdout, stderr] =
        [result.stdout, result.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(
        result.status.success(),
        "{command:?}: {}\n{stdout:.2000}{stderr:.2000}",
        result.status
    );
    stdout
}

pub fn verifying() -> Options {
    let mut options = Options::default();
    options.verify = true;
    options
}

pub fn compile_with(targets: &[&'static Target], ir: &str, options: &Options) -> String {
    tdc_runtime::compile(targets, ir, options).unwrap_or_else(|error| panic!("{error}")).assembly
}

/// The instructions in `assembly`, with a space after each mnemonic.
pub fn instructions(assembly: &str) -> Vec<String> {
    let lines = assembly.lines().filter_map(|line| line.strip_prefix('\t'));
    lines.filter(|line| !line.starts_with('.')).map(|line| line.replace('\t', " ")).collect()
}

impl Machine {
    pub fn options(&self, optimise: bool) -> Options {
        let mut options = verifying();
        options.triple = Some(self.triple.into());
        options.cpu = Some(self.cpu.into());
        options.features = self.features.into();
        options.optimise = optimise;
        options
    }

    pub fn compile(&self, ir: &str, optimise: bool) -> String {
        compile_with(tdc_targets::ALL, ir, &self.options(optimise))
    }

    pub fn tool(&self, name: &str) -> Command {
        Command::new(format!("{}-{name}", self.triple))
    }

    pub fn assemble(&self, assembly: &str, folder: &Path) -> PathBuf {
        let (source, object) = (folder.join("code.s"), folder.join("code.o"));
        fs::write(&source, assembly).unwrap();
        if self.triple == AARCH64.triple {
            output(
                Command::new("llvm-mc-22")
                    .args(["-triple=aarch64", "-filetype=obj", "-o"])
                    .args([&object, &source]),
            );
        }
        output(
            self.tool("as")
                .arg("--fatal-warnings")
                .args(self.assembler)
                .arg(&source)
                .arg("-o")
                .arg(&object),
        );
        object
    }

    /// What the program prints. `partners` are C files that GCC compiles into it.
    pub fn run(&self, assembly: &str, partners: &[PathBuf]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let (object, program) =
            (self.assemble(assembly, folder.path()), folder.path().join("program"));
        let mut link = self.tool("gcc");
        link.args((self.triple == M68040.triple).then_some("-mcpu=68040"));
        output(
            link.args(["-static", "-O2", "-w"])
                .arg(object)
                .args(partners)
                .args(["-lm", "-latomic", "-o"])
                .arg(&program),
        );
        output(Command::new("timeout").arg("60").args(self.qemu).arg(program))
    }
}
