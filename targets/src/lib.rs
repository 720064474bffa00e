//! The CPUs that tdc ships with. Apart from one hook for ARM, each is only its description.

#[cfg(feature = "aarch64")]
pub mod aarch64 {
    tdc_runtime::include_target!("aarch64");
}

#[cfg(feature = "arm")]
pub mod arm;

#[cfg(feature = "avr")]
pub mod avr {
    tdc_runtime::include_target!("avr");
}

#[cfg(feature = "hexagon")]
pub mod hexagon {
    tdc_runtime::include_target!("hexagon");
}

#[cfg(feature = "m68k")]
pub mod m68k {
    tdc_runtime::include_target!("m68k");
}

#[cfg(feature = "mips")]
pub mod mips {
    tdc_runtime::include_target!("mips");
}

#[cfg(feature = "mips")]
pub mod mipsel {
    tdc_runtime::include_target!("mipsel");
}

#[cfg(feature = "x86_64")]
pub mod x86_64 {
    tdc_runtime::include_target!("x86_64");
}

/// The shipped targets that Cargo's features choose, for `tdc_runtime::compile`.
pub static ALL: &[&tdc_runtime::Target] = &[
    #[cfg(feature = "aarch64")]
    &aarch64::TARGET,
    #[cfg(feature = "arm")]
    &arm::TARGET,
    #[cfg(feature = "avr")]
    &avr::TARGET,
    #[cfg(feature = "hexagon")]
    &hexagon::TARGET,
    #[cfg(feature = "m68k")]
    &m68k::TARGET,
    #[cfg(feature = "mips")]
    &mips::TARGET,
    #[cfg(feature = "mips")]
    &mipsel::TARGET,
    #[cfg(feature = "x86_64")]
    &x86_64::TARGET,
];
