/// Each target's name, which is that of its module, its description, and whether it is wanted.
const TARGETS: [(&str, &str, bool); 8] = [
    ("arm", "arm/Arm.td", cfg!(feature = "arm")),
    ("aarch64", "aarch64/AArch64.td", cfg!(feature = "aarch64")),
    ("avr", "avr/Avr.td", cfg!(feature = "avr")),
    ("hexagon", "hexagon/Hexagon.td", cfg!(feature = "hexagon")),
    ("m68k", "m68k/M68k.td", cfg!(feature = "m68k")),
    ("mips", "mips/Mips.td", cfg!(feature = "mips")),
    ("mipsel", "mips/Mipsel.td", cfg!(feature = "mips")),
    ("x86_64", "x86_64/X86.td", cfg!(feature = "x86_64")),
];

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    std::thread::scope(|scope| {
        for (name, path, _) in TARGETS.into_iter().filter(|target| target.2) {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let build = move || tdc_codegen::Target::new(name, path).build();
            thread.spawn_scoped(scope, build).expect("a thread can be started");
        }
    });
    // Otherwise each run starts by relocating every pointer in the tables.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
