fn main() {
    tdc_codegen::Target::new("aarch64", "aarch64/AArch64.td").build();
    tdc_codegen::Target::new("arm", "arm/Arm.td").build();
    tdc_codegen::Target::new("hexagon", "hexagon/Hexagon.td").build();
    tdc_codegen::Target::new("m68k", "m68k/M68k.td").build();
}
