//! Descriptions in each released format still compile programs that work.
//!
//! `tests/released/format-1.tar.gz` has the `.td` files of the first release, and never changes.

use std::process::Command;

use tdc_runtime::Target;

use crate::edits::Edited;
use crate::odd_cpus::{pebble, run};
use crate::programs::ir;
use crate::support::*;

fn released(root: &str) -> &'static Target {
    let folder = tempfile::tempdir().unwrap();
    output(
        Command::new("tar").arg("xzf").arg(path("released/format-1.tar.gz")).current_dir(&folder),
    );
    let description = Edited::new(folder.path().join(root).to_str().unwrap());
    description.check().unwrap_or_else(|error| panic!("{error}"));
    description.target().unwrap()
}

fn check(root: &str, machines: &[Machine]) {
    let target = released(root);
    for machine in machines {
        for program in ["stress/int64", "stress/floats", "stress/varargs", "corners"] {
            let mut options = verifying();
            options.any_architecture = true;
            let assembly = compile_with(&[target], &ir(machine, program, "-O2"), &options);
            assert_eq!(machine.run(&assembly, &[]), read(&format!("programs/{program}.expected")));
        }
    }
}

#[test]
fn aarch64() {
    check("aarch64/AArch64.td", &[AARCH64]);
}

#[test]
fn arm() {
    check("arm/Arm.td", &[ARMV7, THUMB2, ARMV6]);
}

#[test]
fn hexagon() {
    check("hexagon/Hexagon.td", &[HEXAGON]);
}

#[test]
fn m68k() {
    check("m68k/M68k.td", &[M68040]);
}

#[test]
fn riscv64() {
    check("riscv64/RiscV.td", &[RISCV64]);
}

/// Returns an `A` by way of a wide sum.
const WIDE: &str = "@all = global i32 65535
    define i16 @main() {
      %all = load volatile i32, ptr @all
      %sum = add i32 %all, 4194305
      %high = lshr i32 %sum, 16
      %letter = trunc i32 %high to i16
      ret i16 %letter
    }";

#[test]
fn the_tutorials_cpu() {
    assert_eq!(run(released("pebble/Pebble.td"), WIDE), "A");
}

#[test]
fn a_description_keeps_a_name_that_the_prelude_has_gained() {
    let own = "class Property<int n> { int Own = n; }\n def : Property<1>;
               def carry_out : Property<2>;\n defvar uaddo = carry_out.Own;
               assert !eq(uaddo, 2), \"the description's own are meant\";";
    assert_eq!(run(pebble(&[], own).target().unwrap(), WIDE), "A");
    assert!(pebble(&[], "def add;").check().unwrap_err().contains("defined twice"));
}
