fn main() {
    tdc_codegen::Target::new("aarch64", "aarch64/AArch64.td").build();
    tdc_codegen::Target::new("m68k", "m68k/M68k.td").build();
}
