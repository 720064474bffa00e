//! Programs do the same in the simulator as under QEMU, in as many instructions.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use tdc_runtime::simulate::{Stop, Streams, load};
use tdc_runtime::{FileType, Memory, Region};

use crate::support::*;

/// QEMU logs a line for each instruction, so it counts only up to here.
const MAX_COUNTED: u64 = 2_000_000;
const MAX_STEPS: u64 = 300_000_000;

/// tdc makes all of the program, with `programs/bare` as its library.
struct Bare<'a> {
    machine: &'a Machine,
    library: Vec<Vec<u8>>,
}

impl Bare<'_> {
    fn new(machine: &Machine) -> Bare<'_> {
        let mut bare = Bare { machine, library: Vec::new() };
        for name in ["start", "text"] {
            let source = path(&format!("programs/bare/{name}.c"));
            bare.library.push(bare.object(&source, &["-Os", "-fno-builtin"]));
        }
        bare
    }

    fn object(&self, source: &Path, flags: &[&str]) -> Vec<u8> {
        let mut clang = self.machine.clang();
        clang.args(["-nostdlibinc", "-I"]).arg(path("programs/bare")).args(flags);
        let ir =
            output(clang.args(["-ffp-contract=off", "-S", "-emit-llvm", "-o", "-"]).arg(source));
        let mut options = self.machine.options(true);
        (options.file_type, options.with_builtins) = (FileType::Object, true);
        let compiled = tdc_runtime::compile(targets(), &ir, &options);
        compiled.unwrap_or_else(|error| panic!("{source:?}: {error}")).object
    }

    fn executable(&self, source: &Path, flags: &[&str]) -> Vec<u8> {
        let main = self.object(source, flags);
        let objects = Vec::from_iter(self.library.iter().chain([&main]).map(|own| ("", &own[..])));
        let mut memory = Memory::default();
        memory.rom = Some(Region::new(0x10_0000, None));
        let linked = tdc_runtime::link(targets(), &objects, &self.machine.options(true), &memory);
        linked.unwrap_or_else(|error| panic!("{source:?}: {error}"))
    }

    /// What the program prints, or `None` if it does not end.
    fn run(&self, source: &Path, flags: &[&str]) -> Option<String> {
        let (executable, name) = (self.executable(source, flags), self.machine.triple);
        let start = || load(targets(), &executable, &self.machine.options(true), &[]).unwrap();
        let (mut machine, mut streams) = (start(), Streams::default());
        match machine.run(&mut streams, MAX_STEPS) {
            Stop::Exited(0) => {}
            Stop::Paused => return None,
            stop => panic!("{name}: {source:?}: {stop:?} at {:#x}", machine.pc()),
        }
        let is_counted = machine.instructions() <= MAX_COUNTED;
        let (printed, steps) = self.under_qemu(&executable, is_counted);
        assert_eq!(String::from_utf8_lossy(&streams.output), printed, "{name}: {source:?}");
        if is_counted {
            let mut profiled = start();
            profiled.start_profile();
            profiled.run(&mut Streams::default(), MAX_STEPS);
            let packets: u64 = profiled.profile().iter().map(|own| own.1.packets).sum();
            assert_eq!(profiled.instructions(), machine.instructions(), "{name}: {source:?}");
            assert_eq!(packets, steps, "{name}: {source:?}");
        }
        Some(printed)
    }

    /// What it prints, and how many instructions or packets it runs.
    fn under_qemu(&self, executable: &[u8], is_counted: bool) -> (String, u64) {
        let folder = tempfile::tempdir().unwrap();
        let (program, printed) = (folder.path().join("program"), folder.path().join("printed"));
        std::fs::write(&program, executable).unwrap();
        std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
        let mut qemu = Command::new("timeout");
        qemu.arg("120").args(self.machine.qemu);
        if is_counted {
            // The flag was renamed in QEMU 8.1, and its variable with it.
            qemu.envs([("QEMU_SINGLESTEP", "1"), ("QEMU_ONE_INSN_PER_TB", "1")]);
            qemu.args(["-d", "exec,nochain"]);
        }
        qemu.arg(program).stdout(std::fs::File::create(&printed).unwrap()).stderr(Stdio::piped());
        let mut child = qemu.spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap()).split(b'\n');
        let steps = log.filter(|line| line.as_ref().unwrap().starts_with(b"Trace")).count();
        assert!(child.wait().unwrap().success());
        (std::fs::read_to_string(printed).unwrap(), steps as u64)
    }
}

fn freestanding(machine: &Machine) {
    let bare = Bare::new(machine);
    for name in ["bitfields", "branches", "builtins", "frames", "int64", "structs", "varargs"] {
        let printed = bare.run(&path(&format!("programs/stress/{name}.c")), &["-O2"]);
        assert_eq!(printed, Some(read(&format!("programs/stress/{name}.expected"))), "{name}");
    }
}

/// Seeds from 1 to `COUNT`.
fn csmith(machine: &Machine) {
    let (bare, folder) = (Bare::new(machine), tempfile::tempdir().unwrap());
    let (source, mut ended) = (folder.path().join("random.c"), 0);
    for seed in 1..=count(200) {
        let mut csmith = Command::new("csmith");
        output(
            csmith
                .current_dir(&folder)
                .args(["--no-argc", "--no-packed-struct", "--seed", &seed.to_string(), "-o"])
                .arg(&source),
        );
        let flags = [["-O2", "-O0"][seed % 2], "-I/usr/include/csmith", "-fno-finite-loops"];
        println!("{}: seed {seed}", machine.cpu);
        ended += usize::from(bare.run(&source, &flags).is_some());
    }
    println!("{}: {ended} of {} programs end, and all of those agree", machine.cpu, count(200));
    assert!(2 * ended > count(200));
}

macro_rules! machines {
    ($($name:ident: $machine:ident,)*) => {$(
        mod $name {
            #[test]
            fn freestanding() {
                super::freestanding(&crate::support::$machine);
            }

            #[test]
            #[ignore = "a long sweep"]
            fn csmith() {
                super::csmith(&crate::support::$machine);
            }
        }
    )*};
}

machines! {
    aarch64: AARCH64,
    arm: ARMV7,
    thumb: THUMB2,
    hexagon: HEXAGON,
    m68k: M68040,
    mips: MIPS,
    mipsel: MIPSEL,
    riscv64: RISCV64,
    x86_64: X86_64,
}
