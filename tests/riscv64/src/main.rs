//! A compiler, assembler, disassembler and linker for RV64GC.

fn main() -> std::process::ExitCode {
    tdc_driver::main(&[&tdc_riscv64::TARGET])
}
