//! Functions with random signatures, called from GCC's code into ours and the other way.
//!
//! `COUNT` in the environment asks for more of them than a quick run has.

use std::fmt::Write;

use crate::shell::Shell;

/// A CPU, as both compilers and its emulator are told of it.
struct Partner {
    tdc: &'static str,
    gcc: &'static str,
    /// Links `program`, given the objects.
    link: &'static str,
    run: &'static str,
    kinds: Kinds,
}

/// What it passes besides scalars: to a function without `...`, and to one with it.
#[derive(Clone, Copy, Default)]
struct Kinds {
    has_structs: [bool; 2],
    /// In bytes.
    longest_vectors: [usize; 2],
}

/// Standards seldom have longer ones, and GCC and clang then go their own ways.
const VECTORS: Kinds = Kinds { has_structs: [true; 2], longest_vectors: [16; 2] };

const SCALARS: [&str; 10] = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "long",
    "long long",
    "float",
    "double",
    "char *",
];
const LANES: [(&str, usize); 6] =
    [("signed char", 1), ("short", 2), ("int", 4), ("float", 4), ("long long", 8), ("double", 8)];
/// What `...` passes unchanged.
const FIRST_UNPROMOTED: usize = 4;
const FUNCTIONS_IN_A_PROGRAM: usize = 40;

/// A value, with its type and the expression that has it.
struct Value {
    ty: String,
    /// Each scalar in it, by its path and its constant.
    parts: Vec<(String, String)>,
}

impl Value {
    fn literal(&self) -> String {
        let constants = Vec::from_iter(self.parts.iter().map(|part| part.1.as_str()));
        format!("({}){{{}}}", self.ty, constants.join(", "))
    }

    fn check(&self, name: &str, function: usize) -> String {
        let check = |(path, constant): &(String, String)| {
            format!("  if ({name}{path} != {constant}) fail({function}, __LINE__);\n")
        };
        self.parts.iter().map(check).collect()
    }
}

#[derive(Default)]
struct Program {
    seed: u64,
    kinds: Kinds,
    /// Whether the function that is being written has `...`.
    is_variadic: bool,
    header: String,
    caller: String,
    callee: String,
}

impl Program {
    fn below(&mut self, limit: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) as usize % limit
    }

    fn constant(&mut self, ty: &str) -> String {
        match ty {
            "float" | "double" => format!("({ty}){}.25", self.below(10_000)),
            _ => format!("({ty}){:#x}{:08x}", self.below(1 << 31), self.below(1 << 31)),
        }
    }

    /// A vector of 4 to 32 bytes, or a struct of a few.
    fn vectors(&mut self, longest: usize, has_structs: bool) -> Value {
        let bytes = [4, 8, 8, 16, 16, 32][self.below(6)].min(longest);
        let fitting = LANES.iter().filter(|own| 2 * own.1 <= bytes).count();
        let (lane, size) = LANES[self.below(fitting)];
        let mut ty = format!("v{}", self.header.len());
        writeln!(self.header, "typedef {lane} {ty} __attribute__((vector_size({bytes})));")
            .unwrap();
        let mut members = vec![String::new()];
        if has_structs && self.below(4) == 0 {
            members = (0..=self.below(4)).map(|index| format!(".m{index}")).collect();
            writeln!(
                self.header,
                "struct s{ty} {{ {ty} {}; }};",
                members.join(", ").replace('.', "")
            )
            .unwrap();
            ty = format!("struct s{ty}");
        }
        let paths =
            members.iter().flat_map(|own| (0..bytes / size).map(move |n| format!("{own}[{n}]")));
        Value { ty, parts: paths.map(|path| (path, self.constant(lane))).collect() }
    }

    fn value(&mut self, is_unnamed: bool) -> Value {
        let longest = self.kinds.longest_vectors[usize::from(self.is_variadic)];
        let has_structs = self.kinds.has_structs[usize::from(self.is_variadic)];
        if longest > 0 && self.below(3) == 0 {
            return self.vectors(longest, has_structs);
        } else if !has_structs || self.below(4) > 0 {
            let first = if is_unnamed { FIRST_UNPROMOTED } else { 0 };
            let ty = match SCALARS[first + self.below(SCALARS.len() - first)] {
                "float" if is_unnamed => "double",
                ty => ty,
            };
            return Value { ty: ty.to_owned(), parts: vec![(String::new(), self.constant(ty))] };
        }
        // Conventions have rules for structs whose members are all alike.
        let (usual, is_uniform) = (self.below(SCALARS.len()), self.below(2) == 0);
        let (ty, mut members, mut parts) =
            (format!("struct s{}", self.header.len()), String::new(), Vec::new());
        for index in 0..=self.below(5) {
            let own = SCALARS[if is_uniform { usual } else { self.below(SCALARS.len()) }];
            write!(members, " {own} m{index};").unwrap();
            parts.push((format!(".m{index}"), self.constant(own)));
        }
        writeln!(self.header, "{ty} {{{members} }};").unwrap();
        Value { ty, parts }
    }

    fn add_function(&mut self, number: usize) {
        let count = 1 + self.below(14);
        let named = if self.below(4) == 0 { 1 + self.below(count) } else { count };
        self.is_variadic = named < count;
        let result = self.value(false);
        // `va_start` takes only a type that is not promoted.
        let is_unnamed = |index| named < count && index + 1 >= named;
        let values = Vec::from_iter((0..count).map(|n| self.value(is_unnamed(n))));

        let mut parameters = Vec::from_iter((0..named).map(|n| format!("{} a{n}", values[n].ty)));
        let mut body = String::new();
        if named < count {
            parameters.push("...".to_owned());
            writeln!(body, "  va_list list;\n  va_start(list, a{});", named - 1).unwrap();
        }
        for (index, value) in values.iter().enumerate() {
            if index >= named {
                writeln!(body, "  {0} a{index} = va_arg(list, {0});", value.ty).unwrap();
            }
            body += &value.check(&format!("a{index}"), number);
        }
        let head = format!("{} f{number}({})", result.ty, parameters.join(", "));
        writeln!(self.header, "{head};").unwrap();
        writeln!(self.callee, "{head} {{\n{body}  return {};\n}}", result.literal()).unwrap();
        let arguments = Vec::from_iter(values.iter().map(Value::literal)).join(", ");
        let check = result.check("r", number);
        writeln!(self.caller, "{{ {} r = f{number}({arguments});\n{check}}}", result.ty).unwrap();
    }
}

const MAIN: &str = r#"#include <stdio.h>
void calls(void);
void fail(int function, int line) { printf("f%d fails at line %d\n", function, line); }
int main(void) { calls(); puts("done"); }
"#;

fn cross_call(partner: &Partner) {
    let Partner { tdc, gcc, link, run, .. } = partner;
    let count =
        std::env::var("COUNT").map_or(2 * FUNCTIONS_IN_A_PROGRAM, |own| own.parse().unwrap());
    for seed in 0..count.div_ceil(FUNCTIONS_IN_A_PROGRAM) {
        let mut program = Program { seed: seed as u64, kinds: partner.kinds, ..Program::default() };
        for number in 0..FUNCTIONS_IN_A_PROGRAM {
            program.add_function(number);
        }
        let header = format!("#include <stdarg.h>\nvoid fail(int, int);\n{}", program.header);
        let (shell, level) = (Shell::new(), ["-O2", "-O0"][seed % 2]);
        shell.write("main.c", MAIN);
        shell.write("callee.c", &format!("{header}{}", program.callee));
        shell.write("caller.c", &format!("{header}void calls(void) {{\n{}}}\n", program.caller));
        for (ours, theirs) in [("caller", "callee"), ("callee", "caller")] {
            let printed = shell.run(&format!(
                "tdc cc {tdc} {level} -w -c {ours}.c
                 {gcc} -O1 -w -c {theirs}.c
                 {link} caller.o callee.o main.c -o program
                 {run} program"
            ));
            let kept = std::env::temp_dir().join(format!("tdc-signatures{}", tdc.replace(' ', "")));
            if printed != "done\n" {
                shell.run(&format!("mkdir -p {0}; cp *.c {0}", kept.display()));
                panic!("with our {ours}, which is in {}:\n{printed:.400}", kept.display());
            }
        }
    }
}

const ARM: Partner = Partner {
    tdc: "--target=arm-linux-gnueabihf",
    gcc: "arm-linux-gnueabihf-gcc",
    link: "arm-linux-gnueabihf-gcc -static",
    run: "timeout 60 qemu-arm",
    kinds: VECTORS,
};

#[test]
fn aarch64() {
    cross_call(&Partner {
        tdc: "--target=aarch64-linux-gnu",
        gcc: "aarch64-linux-gnu-gcc",
        link: "aarch64-linux-gnu-gcc -static",
        run: "timeout 60 qemu-aarch64",
        kinds: Kinds { longest_vectors: [32; 2], ..VECTORS },
    });
}

#[test]
fn arm() {
    cross_call(&ARM);
}

#[test]
fn arm_with_neon() {
    cross_call(&Partner {
        tdc: "--target=arm-linux-gnueabihf -mfpu=neon",
        gcc: "arm-linux-gnueabihf-gcc -mfpu=neon",
        ..ARM
    });
}

#[test]
fn arm_with_neon_and_soft_floats() {
    cross_call(&Partner {
        tdc: "--target=arm-linux-gnueabi -march=armv7-a -mfpu=neon -mfloat-abi=softfp -mthumb",
        gcc: "arm-linux-gnueabi-gcc -march=armv7-a -mfpu=neon -mfloat-abi=softfp",
        link: "arm-linux-gnueabi-gcc -static",
        ..ARM
    });
}

/// There is no GCC for it.
#[test]
fn hexagon() {
    cross_call(&Partner {
        tdc: "--target=hexagon-elf -mv67 -G0",
        gcc: "clang-22 --target=hexagon-elf -mv67 -G0 -ffreestanding",
        link: "tdc cc --target=hexagon-elf -mv67 \
               -Wl,--defsym=__hexagon_memcpy_likely_aligned_min32bytes_mult8bytes=memcpy",
        run: "timeout 60 qemu-hexagon",
        // clang's `va_arg` misses where its own calls put a struct, or a vector that they split.
        kinds: Kinds { has_structs: [true, false], longest_vectors: [32, 4] },
    });
}

#[test]
fn cortex_m0() {
    cross_call(&Partner {
        tdc: "--target=thumbv6m-none-eabi",
        gcc: "arm-linux-gnueabi-gcc -mthumb -march=armv6",
        // Otherwise the linker would not switch to the ARM code of the C library.
        link: "for file in *.o; do arm-linux-gnueabi-objcopy -R .ARM.attributes $file; done
               arm-linux-gnueabi-gcc -static",
        ..ARM
    });
}

#[test]
fn cortex_m4() {
    cross_call(&Partner {
        tdc: "--target=thumbv7em-none-eabihf",
        link: "arm-linux-gnueabihf-gcc -static -Wl,--no-warn-mismatch",
        ..ARM
    });
}

#[test]
fn mips() {
    cross_call(&Partner {
        tdc: "--target=mipsel-linux-gnu -fno-pic",
        gcc: "mipsel-linux-gnu-gcc",
        link: "mipsel-linux-gnu-gcc -static",
        run: "timeout 60 qemu-mipsel",
        kinds: VECTORS,
    });
}

/// clang's IR has the members of a struct as arguments of their own, which is not GCC's convention.
#[test]
fn avr() {
    cross_call(&Partner {
        tdc: "--target=avr -mmcu=atmega1284p",
        gcc: "avr-gcc -mmcu=atmega1284p",
        link: "avr-gcc -mmcu=atmega1284p avr-serial.c",
        run: "bash simavr.sh",
        kinds: Kinds::default(),
    });
}

#[test]
fn m68k() {
    cross_call(&Partner {
        tdc: "--target=m68k-linux-gnu -mcpu=68040",
        gcc: "m68k-linux-gnu-gcc",
        link: "m68k-linux-gnu-gcc -static",
        run: "timeout 60 qemu-m68k",
        // clang aligns the members of structs otherwise than GCC does.
        kinds: Kinds { has_structs: [false; 2], ..VECTORS },
    });
}

#[test]
fn x86_64() {
    cross_call(&Partner {
        tdc: "--target=x86_64-linux-gnu",
        gcc: "x86_64-linux-gnu-gcc",
        link: "x86_64-linux-gnu-gcc -static",
        run: "timeout 60 qemu-x86_64",
        kinds: VECTORS,
    });
}
