//! RV64GC for tdc. The whole target is its description, which starts at `RiscV.td`.

tdc_runtime::include_target!("riscv64");
