//! Generated Rust compiles and runs with the right hooks, and does not compile with wrong ones.

use std::fs;
use std::path::Path;

use crate::support::*;

#[test]
fn hooks_are_checked_by_the_rust_compiler() {
    let target = tdc_codegen::Target::new("hooked", path("toy/Hooked.td"));
    let code = target.generate().unwrap();
    assert!(code == target.generate().unwrap(), "generating twice must give the same bytes");
    // The cases include this file.
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/generated");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("hooked.rs"), code).unwrap();

    let cases = trybuild::TestCases::new();
    cases.pass("tests/ui/right_hooks.rs");
    cases.compile_fail("tests/ui/wrong_*.rs");
}
