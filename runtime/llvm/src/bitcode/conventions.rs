//! The keywords that LLVM's text has for the numbers of calling conventions.
//!
//! Some have a CPU's name in them, but mean nothing here: a description says which it has.

/// A calling convention, with a space before it.
pub(super) fn convention(number: u64) -> String {
    let name = match number {
        0 => return String::new(),
        8 => "fastcc",
        9 => "coldcc",
        10 => "ghccc",
        13 => "anyregcc",
        14 => "preserve_mostcc",
        15 => "preserve_allcc",
        16 => "swiftcc",
        17 => "cxx_fast_tlscc",
        18 => "tailcc",
        20 => "swifttailcc",
        21 => "preserve_nonecc",
        66 => "arm_apcscc",
        67 => "arm_aapcscc",
        68 => "arm_aapcs_vfpcc",
        69 => "msp430_intrcc",
        78 => "x86_64_sysvcc",
        79 => "win64cc",
        83 => "x86_intrcc",
        84 => "avr_intrcc",
        85 => "avr_signalcc",
        97 => "aarch64_vector_pcs",
        98 => "aarch64_sve_vector_pcs",
        106 => "m68k_rtdcc",
        110 => "riscv_vector_cc",
        _ => return format!(" cc{number}"),
    };
    format!(" {name}")
}
