//! Every example in `docs/diagnostics.md` gives exactly the text that is shown there.

use std::process::Command;

use crate::edits::Edited;
use crate::support::*;

/// The `+` lines take the place of the `-` lines, or else go at the end.
fn report(diff: &str) -> String {
    let side = |sign| {
        diff.lines()
            .filter_map(|line| Some(line.strip_prefix(sign)?.to_owned() + "\n"))
            .collect::<String>()
    };
    let (edited, old, new) = (Edited::new("toy/Toy.td"), side('-'), side('+'));
    let text = edited.read("Toy.td");
    assert!(text.contains(&old), "{old}");
    edited
        .write("Toy.td", &if old.is_empty() { text + &new } else { text.replacen(&old, &new, 1) });
    edited.check().expect_err(diff)
}

#[test]
fn the_manual_shows_each_code_with_its_text() {
    let manual = read("../docs/diagnostics.md");
    let mut pieces: Vec<String> = manual.split("```").map(String::from).collect();
    for index in 0..pieces.len() {
        if let Some(diff) = pieces[index].strip_prefix("diff\n") {
            pieces[index + 2] = format!("text\n{}\n", report(diff));
        }
    }
    if std::env::var("INSTA_UPDATE").is_ok_and(|how| how == "always") {
        std::fs::write(path("../docs/diagnostics.md"), pieces.join("```")).unwrap();
    } else {
        manual.split("```").zip(&pieces).for_each(|(shown, given)| assert_eq!(shown, given));
    }
    let (kinds, manual) = (read("../codegen-macros/src/mistake.rs"), pieces.join("```"));
    for code in kinds.split('"').filter(|word| word.len() == 4 && word.starts_with("D0")) {
        let section = manual.split("\n## ").find(|section| section.starts_with(code)).expect(code);
        assert!(section.contains(&format!("error[{code}]")), "{section}");
    }
}

#[test]
fn independent_mistakes_come_in_one_run() {
    let text = report(
        "+def X : Op<40, (outs GPR:$d), (ins), \"x $e\">;
+def : Pat<(add GPR:$a, 1), (X)>;
+def : Pat<(fadd GPR:$a, GPR:$b), (ADD $a, $b)>;
+def Other : SchedMachineModel;",
    );
    let codes: Vec<_> = text.split("error[").skip(1).map(|rest| &rest[..4]).collect();
    assert_eq!(codes, ["D003", "D010", "D021"], "{text}");
}

#[test]
fn a_build_script_shows_the_mistake() {
    // The crate's script has this very test do its work, which saves building tdc again.
    if std::env::var_os("AS_BUILD_SCRIPT").is_some() {
        return tdc_codegen::Target::new("toy", "Toy.td").build();
    }
    let script = format!(
        r#"fn main() {{
            let status = std::process::Command::new({:?})
                .args(["--exact", "diagnostics::a_build_script_shows_the_mistake", "--nocapture"])
                .env("AS_BUILD_SCRIPT", "1")
                .status();
            std::process::exit(status.unwrap().code().unwrap())
        }}"#,
        std::env::current_exe().unwrap()
    );
    let files = [
        ("Cargo.toml", "[package]\nname = 'broken'\nedition = '2024'\n".to_owned()),
        ("build.rs", script),
        ("src/lib.rs", String::new()),
        ("Toy.td", read("toy/Toy.td") + "def : Pat<(add GPR:$a, 1), (ADDI $b, 1)>;\n"),
    ];
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("src")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut cargo = Command::new(env!("CARGO"));
    let result = cargo.current_dir(&folder).args(["build", "--offline"]).output().unwrap();
    let errors = String::from_utf8(result.stderr).unwrap();
    let expected = report("+def : Pat<(add GPR:$a, 1), (ADDI $b, 1)>;");
    assert!(!result.status.success() && !errors.contains("panicked"), "{errors}");
    assert!(expected.lines().all(|line| errors.contains(line)), "{errors}");
}

#[test]
fn every_way_of_reaching_a_symbol_is_covered() {
    // An indexed load needs the offset of a thread-local variable by itself.
    let edited = Edited::new("../targets/aarch64/AArch64.td");
    let text = edited.read("Constants.td");
    edited.write("Constants.td", &text.replacen("def : Pat<(i64 tls_symbol:$s)", "// ", 1));
    let error = edited.check().unwrap_err();
    assert!(error.contains("tls_offset"), "{error}");
}
