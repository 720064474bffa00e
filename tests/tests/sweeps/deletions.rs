//! Without any one instruction or pattern, a description still compiles programs or fails its check.

use std::collections::BTreeSet;

use tdc_runtime::Target;

use super::{Change, machines, with};
use crate::edits::Edited;
use crate::support::*;

/// The `def` that starts on a line, replaced by a statement that does nothing.
fn deletion(edited: &Edited, origin: &str) -> Option<Change> {
    let (file, line) = origin.split(" < ").next()?.split_once(':')?;
    let text = edited.read(edited.files.iter().find(|own| *own == file)?);
    let line_start: usize =
        text.split_inclusive('\n').take(line.parse::<usize>().ok()? - 1).map(str::len).sum();
    let start = line_start + text[line_start..].find("def ")?;
    let (mut depth, mut quoted) = (0, false);
    let length = text[start..].find(|c| {
        quoted ^= c == '"';
        depth +=
            if quoted { 0 } else { i32::from("<([{".contains(c)) - i32::from(">)]}".contains(c)) };
        !quoted && depth == 0 && ";}".contains(c)
    })?;
    Some(Change {
        file: file.into(),
        place: start..start + length + 1,
        text: "assert true, \"\";".into(),
    })
}

pub fn delete(name: &str, root: &str) {
    let (edited, mut noise) = (Edited::new(root), Noise(1));
    let tables = edited.target().unwrap().tables();
    let origins = tables
        .instructions
        .iter()
        .map(|own| own.form.origin)
        .chain(tables.patterns.iter().map(|own| own.origin));
    let places: BTreeSet<_> = origins.filter_map(|origin| origin.split(" < ").next()).collect();
    let mut changes: Vec<_> =
        places.into_iter().filter_map(|origin| deletion(&edited, origin)).collect();
    let files = std::fs::read_dir(path("programs/stress"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let programs: Vec<_> =
        files.filter_map(|file| Some(format!("stress/{}", file.strip_suffix(".c")?))).collect();
    let mut inputs = Vec::new();
    for machine in machines(name) {
        let levels =
            programs.iter().flat_map(|program| ["-O0", "-O2"].map(|level| (program, level)));
        inputs.extend(levels.map(|(program, level)| {
            (crate::programs::ir(&machine, program, level), machine.options(true))
        }));
    }
    let compiles = |target: &'static Target| {
        inputs
            .iter()
            .try_for_each(|(ir, options)| tdc_runtime::compile(&[target], ir, options).map(drop))
    };
    let (mut complete, mut holes) = (0, Vec::new());
    for _ in 0..count(100) {
        let change = changes.swap_remove(noise.below(changes.len()));
        // Compiling is quicker than checking, and only a failure needs the check.
        let test = || match edited.target().map(compiles) {
            Ok(Ok(())) => complete += 1,
            Ok(Err(error)) if edited.check().is_ok() => {
                holes.push(format!("{}: {error}", change.file))
            }
            _ => {}
        };
        with(&edited, &change, test);
    }
    println!(
        "{name}: {complete} of {} deletions still compile, and {} of the others pass the check",
        count(100),
        holes.len()
    );
    assert!(holes.is_empty(), "{}", holes.join("\n"));
}
