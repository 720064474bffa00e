//! The `tdc` program.

fn main() -> std::process::ExitCode {
    tdc_driver::main(tdc_targets::ALL)
}
