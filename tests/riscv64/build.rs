fn main() {
    tdc_codegen::Target::new("riscv64", "RiscV.td").build();
    // Otherwise each run starts by relocating every pointer in the tables.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
