//! The flags that build systems use.

use std::fs;
use std::process::Command;
use std::time::SystemTime;

#[test]
fn dependencies_and_unchanged_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("my lib")).unwrap();
    fs::write(path("my lib/a.td"), "#ifdef ON\ndef On;\n#endif\n").unwrap();
    fs::write(path("root.td"), "include \"a.td\"\ndef Root;\n").unwrap();
    let run = |more: &[&str]| {
        let mut tdlang = Command::new(env!("CARGO_BIN_EXE_tdlang"));
        let flags = ["root.td", "-I", "my lib", "-o", "out", "-d", "out.d", "--write-if-changed"];
        assert!(tdlang.current_dir(&folder).args(flags).args(more).status().unwrap().success());
        fs::metadata(path("out")).unwrap().modified().unwrap()
    };
    run(&[]);
    assert_eq!(fs::read_to_string(path("out.d")).unwrap(), "out: my\\ lib/a.td\n");
    let out = fs::File::options().write(true).open(path("out")).unwrap();
    out.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(run(&[]), SystemTime::UNIX_EPOCH);
    assert_ne!(run(&["-D", "ON"]), SystemTime::UNIX_EPOCH);
    assert!(fs::read_to_string(path("out")).unwrap().contains("def On {"));
}
