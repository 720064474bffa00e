//! Compiling with the verifiers on, and running the result under QEMU.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use tdc_runtime::{FileType, Options, Target};

/// A processor, and the flags with which the reference tools mean it.
pub struct Machine {
    pub triple: &'static str,
    pub cpu: &'static str,
    pub features: &'static str,
    /// For clang and GCC.
    pub compiler: &'static [&'static str],
    pub assembler: &'static [&'static str],
    pub qemu: &'static [&'static str],
}

pub const AARCH64: Machine = Machine {
    triple: "aarch64-linux-gnu",
    cpu: "generic",
    features: "",
    compiler: &[],
    assembler: &[],
    qemu: &["qemu-aarch64"],
};
pub const M68040: Machine = Machine {
    triple: "m68k-linux-gnu",
    cpu: "68040",
    features: "",
    compiler: &["-mcpu=68040"],
    assembler: &["-m68040"],
    qemu: &["qemu-m68k", "-cpu", "m68040"],
};
/// The C library needs a later processor, so only the assembler holds these to their instructions.
pub const M68020: Machine = Machine {
    cpu: "68020",
    features: "+isa-68881",
    compiler: &["-mcpu=68020"],
    assembler: &["-m68020", "-m68881"],
    ..M68040
};
pub const M68000: Machine = Machine {
    cpu: "68000",
    compiler: &["-mcpu=68000"],
    assembler: &["-m68000", "-mno-68881"],
    ..M68040
};

pub const ARMV7: Machine = Machine {
    triple: "arm-linux-gnueabihf",
    cpu: "cortex-a9",
    features: "",
    compiler: &["-march=armv7-a", "-mfpu=vfpv3-d16", "-marm"],
    assembler: &[],
    qemu: &["qemu-arm"],
};
pub const THUMB2: Machine = Machine {
    features: "+thumb-mode",
    compiler: &["-march=armv7-a", "-mfpu=vfpv3-d16", "-mthumb"],
    ..ARMV7
};
/// Without an FPU, `movw` or atomics, on a model that traps what came later.
pub const ARMV6: Machine = Machine {
    triple: "arm-linux-gnueabi",
    cpu: "arm1136j-s",
    compiler: &["-march=armv6", "-mfloat-abi=soft"],
    qemu: &["qemu-arm", "-cpu", "arm1136"],
    ..ARMV7
};
/// With an FPU and division, but with floats passed in general registers.
pub const SOFTFP: Machine = Machine {
    triple: "arm-linux-gnueabi",
    cpu: "cortex-a15",
    compiler: &["-march=armv7-a", "-mfpu=vfpv3-d16", "-mfloat-abi=softfp", "-mthumb"],
    ..THUMB2
};
/// Linux has no C library for these two, so their code runs as that of a later processor.
pub const CORTEX_M0: Machine = Machine {
    triple: "arm-linux-gnueabi",
    cpu: "cortex-m0",
    compiler: &["-mcpu=cortex-m0", "-mfloat-abi=soft"],
    ..ARMV7
};
pub const CORTEX_M4: Machine =
    Machine { cpu: "cortex-m4", compiler: &["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16"], ..ARMV7 };
/// Debian has no GCC or C library for it, so it has LLVM's tools, `programs/bare` and `programs/hexagon`.
pub const HEXAGON: Machine = Machine {
    triple: "hexagon-unknown-linux-musl",
    cpu: "hexagonv67",
    features: "",
    compiler: &[
        "-mv67",
        "-G0",
        "-nostdlibinc",
        concat!("-I", env!("CARGO_MANIFEST_DIR"), "/programs/bare"),
    ],
    assembler: &[],
    qemu: &["qemu-hexagon", "-cpu", "v67"],
};

/// With a word for each instruction, as `llvm-mc` can be asked to give.
pub const UNFUSED_HEXAGON: Machine = Machine { features: "-compound,-duplex", ..HEXAGON };

pub const MIPSEL: Machine = Machine {
    triple: "mipsel-linux-gnu",
    cpu: "mips32r2",
    features: "",
    compiler: &["-march=mips32r2"],
    assembler: &["-march=mips32r2"],
    qemu: &["qemu-mipsel", "-cpu", "24Kf"],
};
/// No GCC or C library is installed for it, so it runs only what tdc links.
pub const MIPS: Machine =
    Machine { triple: "mips-linux-gnu", qemu: &["qemu-mips", "-cpu", "24Kf"], ..MIPSEL };

/// QEMU has no user mode for it, so `targets/tests` runs its programs.
pub const AVR: Machine = Machine {
    triple: "avr",
    cpu: "atmega1284p",
    features: "",
    compiler: &["-mmcu=atmega1284p"],
    assembler: &["-mmcu=atmega1284p"],
    qemu: &[],
};

/// The example of a target in a crate of its own.
pub const RISCV64: Machine = Machine {
    triple: "riscv64-linux-gnu",
    cpu: "generic-rv64",
    features: "+m,+a,+f,+d,+c",
    compiler: &["-march=rv64gc"],
    assembler: &["-march=rv64gc"],
    qemu: &["qemu-riscv64"],
};

pub const X86_64: Machine = Machine {
    triple: "x86_64-linux-gnu",
    cpu: "x86-64",
    features: "",
    compiler: &[],
    // It would mark some uses of the offset table as ones that a linker may rewrite.
    assembler: &["-mrelax-relocations=no"],
    qemu: &["qemu-x86_64", "-cpu", "qemu64"],
};

/// One machine for each way of compiling.
pub const EVERYWHERE: [Machine; 8] =
    [AARCH64, M68040, ARMV7, THUMB2, ARMV6, HEXAGON, RISCV64, X86_64];

pub fn targets() -> &'static [&'static Target] {
    static ALL: LazyLock<Vec<&Target>> =
        LazyLock::new(|| [tdc_targets::ALL, &[&tdc_riscv64::TARGET]].concat());
    &ALL
}

pub fn path(relative: &str) -> PathBuf {
    Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo runs the tests")).join(relative)
}

pub fn read(relative: &str) -> String {
    fs::read_to_string(path(relative)).unwrap()
}

/// Compares a generated page of the docs with `text`. `INSTA_UPDATE=always` renews it.
pub fn expect_page(name: &str, text: &str) {
    let page = format!("../docs/{name}");
    if std::env::var("INSTA_UPDATE").is_ok_and(|how| how == "always") {
        fs::write(path(&page), text).unwrap();
    }
    assert!(read(&page) == text, "docs/{name} is out of date");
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
        "{command:?}: {}\n{stdout:.2000}{stderr:.6000}",
        result.status
    );
    stdout
}

/// What `compiler` makes of the C file `source`. Many tests ask for the same, so it is kept.
pub fn compiled(compiler: &mut Command, source: &Path) -> Vec<u8> {
    type Key = (String, Vec<u8>);
    static KEPT: Mutex<BTreeMap<Key, Vec<u8>>> = Mutex::new(BTreeMap::new());
    let key = (format!("{:?}", compiler.arg(source)), fs::read(source).unwrap());
    if let Some(bytes) = KEPT.lock().unwrap().get(&key) {
        return bytes.clone();
    }
    let result = tempfile::NamedTempFile::new().unwrap();
    output(compiler.arg("-o").arg(result.path()));
    let bytes = fs::read(result.path()).unwrap();
    KEPT.lock().unwrap().insert(key, bytes.clone());
    bytes
}

/// A section of an ELF file. Each relocation has its offset, and its type, symbol and addend as
/// text.
pub struct Contents {
    pub name: String,
    pub offset: usize,
    pub bytes: Vec<u8>,
    pub relocations: Vec<(u64, String)>,
}

pub fn contents(object: &[u8]) -> Vec<Contents> {
    use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};
    let file = object::File::parse(object).unwrap();
    let describe = |(offset, entry): (u64, object::Relocation)| {
        let name = match entry.target() {
            RelocationTarget::Symbol(index) => file.symbol_by_index(index).unwrap().name().unwrap(),
            _ => "",
        };
        (offset, format!("{:?} {name}{:+}", entry.flags(), entry.addend()))
    };
    let sections = file.sections().map(|section| Contents {
        name: section.name().unwrap().to_owned(),
        offset: section.file_range().map_or(0, |range| range.0 as usize),
        bytes: section.data().unwrap().to_vec(),
        relocations: section.relocations().map(describe).collect(),
    });
    sections.collect()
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
    lines.filter(|line| !line.starts_with('.')).map(|line| line.trim().replace('\t', " ")).collect()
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
        compile_with(targets(), ir, &self.options(optimise))
    }

    /// The object file, whose sections must be those that our assembler makes of our assembly.
    pub fn object(&self, ir: &str, optimise: bool) -> Vec<u8> {
        let mut options = self.options(optimise);
        options.file_type = FileType::Object;
        let object = tdc_runtime::compile(targets(), ir, &options)
            .unwrap_or_else(|error| panic!("{error}"))
            .object;
        let essence = |object: &[u8]| {
            let own = contents(object).into_iter().filter(|section| {
                ![".symtab", ".strtab", ".group"].contains(&&*section.name)
                    && !section.name.starts_with(".rel")
            });
            own.map(|section| (section.name, section.bytes, section.relocations))
                .collect::<Vec<_>>()
        };
        let mut assembly = self.compile(ir, optimise);
        if self.triple == X86_64.triple {
            // An assembler would shorten a tail call of a function nearby.
            let tail_call = regex_lite::Regex::new(r"(?m)^\tjmp\t\w[\w.]*$").unwrap();
            assembly = tail_call.replace_all(&assembly, "$0@PLT").into_owned();
        }
        assert!(
            essence(&object) == essence(&self.own_assembler(&assembly)),
            "{}: the two objects differ",
            self.triple
        );
        object
    }

    /// Runs `ir`, whose `main` must give 0, as assembly and as an object.
    pub fn expect_success(&self, ir: &str) {
        assert_eq!(self.run(&self.compile(ir, true), &[]), "");
        assert_eq!(self.run_object(&self.object(ir, true), &[]), "");
    }

    pub fn own_assembler(&self, assembly: &str) -> Vec<u8> {
        tdc_runtime::assemble(targets(), assembly, &self.options(true))
            .unwrap_or_else(|error| panic!("{}: {error}", self.triple))
    }

    pub fn tool(&self, name: &str) -> Command {
        Command::new(format!("{}-{name}", self.triple))
    }

    pub fn clang(&self) -> Command {
        let mut clang = Command::new("clang-22");
        clang.arg(format!("--target={}", self.triple)).args(self.compiler).args(["-w", "-fno-pic"]);
        clang
    }

    /// Whether GNU's assembler and disassembler are the reference, and not LLVM's.
    pub fn needs_binutils(&self) -> bool {
        [M68040.triple, AVR.triple, X86_64.triple].contains(&self.triple)
    }

    pub fn reference_assembler(&self) -> Command {
        if self.needs_binutils() {
            let mut gnu = self.tool("as");
            gnu.args(self.assembler);
            return gnu;
        }
        let mut mc = Command::new("llvm-mc-22");
        mc.args(["-triple", self.triple, "-filetype=obj"]);
        mc.args((self.triple == HEXAGON.triple).then_some("-mcpu=hexagonv67"));
        mc.args((self.triple == RISCV64.triple).then(|| format!("-mattr={}", self.features)));
        mc
    }

    /// GNU as, where there is one.
    pub fn system_assembler(&self) -> Command {
        if self.triple == HEXAGON.triple {
            return self.reference_assembler();
        }
        let mut gnu = self.tool("as");
        gnu.args(self.assembler);
        gnu
    }

    /// Every reference assembler for the target must take it.
    pub fn assemble(&self, assembly: &str, folder: &Path) -> PathBuf {
        let (source, object) = (folder.join("code.s"), folder.join("code.o"));
        fs::write(&source, assembly).unwrap();
        output(self.reference_assembler().arg(&source).arg("-o").arg(&object));
        if self.triple != HEXAGON.triple {
            output(
                self.tool("as")
                    .arg("--fatal-warnings")
                    .args(self.assembler)
                    .arg(&source)
                    .arg("-o")
                    .arg(&object),
            );
        }
        object
    }

    /// What the program prints. `partners` are C files that the reference compiler adds to it.
    pub fn run(&self, assembly: &str, partners: &[PathBuf]) -> String {
        let folder = tempfile::tempdir().unwrap();
        self.run_object(&fs::read(self.assemble(assembly, folder.path())).unwrap(), partners)
    }

    pub fn run_object(&self, object: &[u8], partners: &[PathBuf]) -> String {
        self.link_and_run(object, partners, &["-static"])
    }

    /// `flags` are for GCC's link. A partner may be an object.
    pub fn link_and_run(&self, object: &[u8], partners: &[PathBuf], flags: &[&str]) -> String {
        let folder = tempfile::tempdir().unwrap();
        let mut objects = vec![folder.path().join("code.o")];
        let program = folder.path().join("program");
        fs::write(&objects[0], object).unwrap();
        let is_bare = self.triple == HEXAGON.triple;
        let compiler = || {
            if is_bare {
                let mut clang = self.clang();
                clang.args(["-O1", "-fno-builtin"]);
                return clang;
            }
            let mut gcc = self.tool("gcc");
            gcc.args(if self.triple == M68040.triple { M68040.compiler } else { self.compiler });
            gcc.args(flags).args(["-O2", "-w"]);
            gcc
        };
        let library = ["hexagon/system", "hexagon/numbers", "bare/text"];
        let library = library.map(|name| path(&format!("programs/{name}.c")));
        for source in partners.iter().chain(library.iter().filter(|_| is_bare)) {
            if source.extension().is_some_and(|own| own == "c") {
                let object = folder.path().join(format!("{}.o", objects.len()));
                fs::write(&object, compiled(compiler().arg("-c"), source)).unwrap();
                objects.push(object);
            } else {
                objects.push(source.clone());
            }
        }
        if is_bare {
            output(Command::new("ld.lld-22").arg("-static").args(objects).arg("-o").arg(&program));
        } else {
            output(compiler().args(objects).args(["-lm", "-latomic", "-o"]).arg(&program));
        }
        let libraries = ["-L", &format!("/usr/{}", self.triple)];
        output(Command::new("timeout").arg("60").args(self.qemu).args(libraries).arg(program))
    }
}

/// The size of a long sweep, which `COUNT` in the environment can set.
pub fn count(usual: usize) -> usize {
    std::env::var("COUNT").map_or(usual, |count| count.parse().unwrap())
}

/// Seeded random numbers.
pub struct Noise(pub u64);

impl Noise {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}
