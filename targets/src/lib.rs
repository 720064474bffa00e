//! The CPUs that tdc ships with. Apart from one hook for ARM, each is only its description.

pub mod aarch64 {
    tdc_runtime::include_target!("aarch64");
}

pub mod arm;

pub mod hexagon {
    tdc_runtime::include_target!("hexagon");
}

pub mod m68k {
    tdc_runtime::include_target!("m68k");
}

/// Every shipped target, for `tdc_runtime::compile`.
pub static ALL: &[&tdc_runtime::Target] =
    &[&aarch64::TARGET, &arm::TARGET, &hexagon::TARGET, &m68k::TARGET];
