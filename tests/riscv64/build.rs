fn main() {
    tdc_codegen::Target::new("riscv64", "RiscV.td").build();
}
