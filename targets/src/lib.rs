//! The CPUs that tdc ships with. Each is its description and nothing else.

pub mod aarch64 {
    tdc_runtime::include_target!("aarch64");
}

pub mod m68k {
    tdc_runtime::include_target!("m68k");
}

/// Every shipped target, for `tdc_runtime::compile`.
pub static ALL: &[&tdc_runtime::Target] = &[&aarch64::TARGET, &m68k::TARGET];
