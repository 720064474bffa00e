//! The mistakes that are planted: small changes to the text of a description.

use std::collections::BTreeMap;

use regex_lite::Regex;
use tdc_runtime::tables::{Instruction, RegisterClass, Tables};

use super::Change;
use crate::edits::Edited;
use crate::support::*;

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
pub fn changes(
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
