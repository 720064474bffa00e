//! A snapshot of one function after each pass, on each target. `INSTA_UPDATE=always` renews them.

use crate::support::*;

#[test]
fn each_stage() {
    for (name, machine) in
        [("aarch64", AARCH64), ("m68k", M68040), ("thumb", THUMB2), ("hexagon", HEXAGON)]
    {
        let mut options = machine.options(true);
        options.print_after = tdc_runtime::pass_names().map(String::from).collect();
        let output = tdc_runtime::compile(targets(), &read("ir/stages.ll"), &options).unwrap();
        insta::assert_snapshot!(name, output.dumps + &output.assembly);
    }
}
