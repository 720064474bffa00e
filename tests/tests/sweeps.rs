//! Long, seeded sweeps of changes to the shipped descriptions. `COUNT` in the environment sets
//! their size.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use regex_lite::Regex;
use tdc_prove::{Settings, prove};
use tdc_runtime::Target;
use tdc_runtime::rules::{Rule, Verdict};
use tdc_runtime::tables::{Instruction, RegisterClass, Tables};

use crate::edits::Edited;
use crate::probe::{PROBED, disagreements, probe};
use crate::support::*;

struct Change {
    file: String,
    place: Range<usize>,
    text: String,
}

const OPERATORS: [&[&str]; 8] = [
    &["add", "sub", "mul", "and", "or", "xor"],
    &["shl", "srl", "sra", "rotr", "rotl"],
    &["sdiv", "udiv", "srem", "urem", "mulhs", "mulhu", "smin", "smax", "umin", "umax"],
    &["seteq", "setne", "setlt", "setle", "setgt", "setge", "setult", "setule", "setugt", "setuge"],
    &["fadd", "fsub", "fmul", "fdiv"],
    &["fneg", "fabs", "fsqrt", "ftrunc", "ffloor", "fceil"],
    &["ctlz", "cttz", "ctpop", "bswap", "bitreverse", "abs"],
    &["sext", "zext"],
];
const COMMUTATIVE: [&str; 19] = [
    "add", "mul", "and", "or", "xor", "seteq", "setne", "fadd", "fmul", "mulhs", "mulhu", "smin",
    "smax", "umin", "umax", "fminnum", "fmaxnum", "saddsat", "uaddsat",
];

/// The one-line changes that can be made, by kind.
fn mutations(
    edited: &Edited,
    tables: &Tables,
    noise: &mut Noise,
) -> BTreeMap<&'static str, Vec<Change>> {
    let (mut all, classes) = (BTreeMap::<_, Vec<_>>::new(), tables.registers.classes);
    let not_code = Regex::new(r#"//.*|"[^"\n]*""#).unwrap();
    // What an intrinsic is said to do alters nothing that runs.
    for file in edited.files.iter().filter(|file| !file.ends_with("Specifications.td")) {
        let code = not_code
            .replace_all(&edited.read(file), |found: &regex_lite::Captures| {
                " ".repeat(found[0].len())
            })
            .into_owned();
        let mut add =
            |kind,
             pattern: &str,
             change: &mut dyn FnMut(&regex_lite::Captures) -> Option<String>| {
                for found in Regex::new(pattern).unwrap().captures_iter(&code) {
                    let place = found.get(0).unwrap().range();
                    all.entry(kind).or_default().extend(change(&found).map(|text| Change {
                        file: file.clone(),
                        place,
                        text,
                    }));
                }
            };
        add("dropped Defs or Uses entry", r"(Defs|Uses) = \[([\w, ]+)\]", &mut |found| {
            let mut entries: Vec<_> = found[2].split(", ").collect();
            entries.remove(noise.below(entries.len()));
            Some(format!("{} = [{}]<Register>", &found[1], entries.join(", ")))
        });
        add("flipped opcode bit", r"0b([01]+)", &mut |found| {
            let mut digits = found[1].as_bytes().to_vec();
            digits[noise.below(found[1].len())] ^= 1;
            Some(format!("0b{}", String::from_utf8(digits).unwrap()))
        });
        add(
            "swapped operands",
            r"\(([\w.]+) ((?:[\w.]+:)?\$\w+), ((?:[\w.]+:)?\$\w+)\)",
            &mut |found| {
                let keeps_meaning = ["ins", "outs", "ops"]
                    .iter()
                    .chain(&COMMUTATIVE)
                    .any(|name| name.eq_ignore_ascii_case(&found[1]));
                (!keeps_meaning).then(|| format!("({} {}, {})", &found[1], &found[3], &found[2]))
            },
        );
        add("swapped operands", r" ([a-z]), ([a-z])}", &mut |found| {
            Some(format!(" {}, {}}}", &found[2], &found[1]))
        });
        add("wrong operator", r"([(\[ ])([a-z]+)\b", &mut |found| {
            let others: Vec<_> = OPERATORS
                .iter()
                .find(|family| family.contains(&&found[2]))?
                .iter()
                .filter(|name| **name != &found[2])
                .collect();
            Some(format!("{}{}", &found[1], others[noise.below(others.len())]))
        });
        add("wrong immediate range", r"\b(UImm<|SImm<|uimm|simm)(\d+)", &mut |found| {
            let width = found[2].parse::<u8>().unwrap() + u8::from(noise.below(2) == 0);
            let is_signed = found[1].starts_with(['s', 'S']) == (width.to_string() != found[2]);
            Some(format!(
                "{}Imm<{width}{}",
                if is_signed { 'S' } else { 'U' },
                if found[1].ends_with('<') { "" } else { ">" }
            ))
        });
        add("wrong instruction", r"(\(|Longer = |Opposites<\w+, )(\w+)", &mut |found| {
            let old = tables.instructions.iter().find(|own| own.form.name == &found[2])?;
            let types =
                |own: &Instruction| Vec::from_iter(own.form.operands.iter().map(|spec| spec.ty));
            let is_like =
                |own: &&Instruction| own.form.name != old.form.name && types(own) == types(old);
            let others: Vec<_> = tables.instructions.iter().filter(is_like).collect();
            Some(format!(
                "{}{}",
                &found[1],
                others.get(noise.below(others.len().max(1)))?.form.name
            ))
        });
        add("wrong number", r"(, |\(\w+ )(\d+)([,)])", &mut |found| {
            Some(format!("{}{}{}", &found[1], found[2].parse::<u64>().ok()? ^ 1, &found[3]))
        });
        let flags = Vec::from_iter(tables.semantics.flags.iter().map(|flag| flag.name));
        let relocations = Vec::from_iter(tables.relocations.iter().map(|own| own.name));
        for (kind, names) in [("wrong flag", flags), ("wrong relocation", relocations)] {
            add(kind, r"(\(\w+ |, |= )([A-Z]\w+)\b", &mut |found| {
                names
                    .contains(&&found[2])
                    .then(|| format!("{}{}", &found[1], names[noise.below(names.len())]))
            });
        }
        add("wrong register class", r"([ (])(\w+):\$", &mut |found| {
            let old = classes.iter().find(|class| class.name == &found[2])?;
            // A class with fewer members would only be less useful.
            let adds = |class: &&RegisterClass| {
                class
                    .members
                    .iter()
                    .any(|&reg| !old.members.contains(&reg) && !tables[reg].reserved)
            };
            let others: Vec<_> = classes.iter().filter(adds).collect();
            Some(format!("{}{}:$", &found[1], others.get(noise.below(others.len().max(1)))?.name))
        });
    }
    all
}

/// Runs `test` with the change made.
fn with<T>(edited: &Edited, change: &Change, test: impl FnOnce() -> T) -> (T, String) {
    let (old, Change { file, place, text }) = (edited.read(&change.file), change);
    edited.write(file, &[&old[..place.start], text, &old[place.end..]].concat());
    let result = test();
    edited.write(file, &old);
    (
        result,
        format!(
            "{file}:{}: `{}` to `{text}`",
            old[..place.end].lines().count(),
            &old[place.clone()]
        ),
    )
}

fn machines(name: &str) -> impl Iterator<Item = Machine> {
    PROBED.into_iter().filter(move |machine| machine.triple.starts_with(name))
}

/// Whether instructions differ in their bits, operands, syntax or semantics.
fn differ_in_meaning(new: &Tables, old: &Tables) -> bool {
    let forms = |tables: &Tables| {
        let all = tables.instructions.iter().map(|own| &own.form);
        let all = all.chain(tables.alternatives.iter().map(|own| &own.form));
        Vec::from_iter(all.map(|form| (form.bits, form.operands, form.syntax)))
    };
    let extensions = |tables: &Tables| {
        Vec::from_iter(tables.alternatives.iter().map(|own| (own.prefix, own.extension)))
    };
    (new.semantics, new.operands) != (old.semantics, old.operands)
        || (forms(new), extensions(new)) != (forms(old), extensions(old))
}

/// Whether each rule that is new is proved, so that the change can only make the code better or worse.
fn is_proved_harmless(target: &'static Target, old: &Tables) -> bool {
    let new = target.tables();
    let is_new = |rule: Rule| match rule {
        Rule::Pattern(id) => !old.patterns.contains(&new[id]),
        Rule::Peephole(index) => !old.peepholes.contains(&new.peepholes[index]),
        Rule::Recipe(_) => new.recipes != old.recipes,
        Rule::Expansion(index) => !old.expansions.contains(&new.expansions[index]),
        Rule::Longer(id) | Rule::Forwarding(id) | Rule::OppositeBranch(id) => {
            !old.instructions.contains(&new[id])
        }
        _ => false,
    };
    let findings = prove(target, &Settings { program: "z3", seconds: 10 }, &is_new, &|_, _| {});
    new.relocations == old.relocations
        && findings.unwrap().iter().all(|own| own.verdict == Verdict::Holds)
}

/// Where the change is, and what catches it. `None` if it does not load or alters nothing that runs.
fn catcher(edited: &Edited, name: &str, old: &Tables) -> Option<(&'static str, &'static str)> {
    let target = edited.target().ok()?;
    let new = target.tables();
    let in_meaning = differ_in_meaning(new, old);
    let rules = |own: &Tables| {
        (
            own.instructions,
            own.alternatives,
            own.patterns,
            own.recipes,
            own.peepholes,
            own.expansions,
            own.relocations,
        )
    };
    if !in_meaning && rules(new) == rules(old) {
        return None;
    }
    let probe_finds = || {
        machines(name).any(|machine| {
            !probe(target, &machine, &|_| true).is_ok_and(|report| report.findings.is_empty())
        })
    };
    let assembler_finds = || {
        machines(name).any(|machine| {
            !disagreements(target, &machine, &|_| true).is_ok_and(|found| found.is_empty())
        })
    };
    let catcher = match () {
        () if edited.check().is_err() => "check",
        () if !in_meaning && is_proved_harmless(target, old) => return None,
        () if probe_finds() => "probe",
        () if assembler_finds() => "probe --assembler",
        () => "nothing",
    };
    Some((if in_meaning { "semantics or encodings" } else { "rules" }, catcher))
}

fn mutate(name: &str, root: &str) {
    let (edited, mut noise) = (Edited::new(root), Noise(2));
    let old = edited.target().unwrap().tables();
    let (mut kinds, mut tally) = (mutations(&edited, old, &mut noise), BTreeMap::<_, usize>::new());
    while tally.values().sum::<usize>() < count(200) {
        assert!(kinds.values().any(|changes| !changes.is_empty()), "too few changes can be made");
        for (kind, changes) in kinds.iter_mut().filter(|kind| !kind.1.is_empty()) {
            let change = changes.swap_remove(noise.below(changes.len()));
            let (Some(outcome), text) = with(&edited, &change, || catcher(&edited, name, old))
            else {
                continue;
            };
            *tally.entry(outcome).or_default() += 1;
            if outcome.1 == "nothing" {
                println!("{name}: survived in {}: {kind}: {text}", outcome.0);
            }
        }
    }
    println!("{name}: caught by {tally:?}");
    let survivors = tally.iter().filter(|entry| entry.0.1 == "nothing").map(|entry| entry.1);
    assert!(20 * survivors.sum::<usize>() <= tally.values().sum());
}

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

fn delete(name: &str, root: &str) {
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

macro_rules! sweeps {
    ($($name:ident: $root:literal,)*) => {$(
        mod $name {
            #[test]
            #[ignore = "a long sweep"]
            fn mutations() {
                super::mutate(stringify!($name), $root);
            }

            #[test]
            #[ignore = "a long sweep"]
            fn deletions() {
                super::delete(stringify!($name), $root);
            }
        }
    )*};
}

sweeps! {
    aarch64: "../targets/aarch64/AArch64.td",
    arm: "../targets/arm/Arm.td",
    hexagon: "../targets/hexagon/Hexagon.td",
    m68k: "../targets/m68k/M68k.td",
    riscv64: "riscv64/RiscV.td",
}
