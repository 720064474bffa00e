fn main() {
    #[cfg(feature = "aarch64")]
    tdc_codegen::Target::new("aarch64", "aarch64/AArch64.td").build();
    #[cfg(feature = "arm")]
    tdc_codegen::Target::new("arm", "arm/Arm.td").build();
    #[cfg(feature = "avr")]
    tdc_codegen::Target::new("avr", "avr/Avr.td").build();
    #[cfg(feature = "hexagon")]
    tdc_codegen::Target::new("hexagon", "hexagon/Hexagon.td").build();
    #[cfg(feature = "m68k")]
    tdc_codegen::Target::new("m68k", "m68k/M68k.td").build();
    #[cfg(feature = "mips")]
    tdc_codegen::Target::new("mips", "mips/Mips.td").build();
    #[cfg(feature = "mips")]
    tdc_codegen::Target::new("mipsel", "mips/Mipsel.td").build();
    #[cfg(feature = "x86_64")]
    tdc_codegen::Target::new("x86_64", "x86_64/X86.td").build();
    // Otherwise each run starts by relocating every pointer in the tables.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
