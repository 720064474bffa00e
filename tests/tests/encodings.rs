//! Every instruction, with every alternative, is assembled, encoded and decoded as the reference
//! does.
//!
//! The descriptions are read when the tests run. `ROUNDS` in the environment asks for more
//! operands.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use regex_lite::Regex;
use tdc_runtime::{Sample, Target};

use crate::support::*;

/// The bytes that each sample has to itself.
const SPACING: usize = 32;

fn spaced(lines: impl Iterator<Item = String>) -> String {
    lines
        .zip(1..)
        .map(|(text, count)| format!("{text}\t.org {}, 0xee\n", count * SPACING))
        .collect()
}

/// What the reference disassembler says of each sample's place in an object.
fn listings(machine: &Machine, object: &[u8], sizes: &[usize]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("listed.o");
    fs::write(&path, object).unwrap();
    let mut objdump = if machine.needs_binutils() {
        machine.tool("objdump")
    } else {
        Command::new("llvm-objdump-22")
    };
    let mut listings = vec![String::new(); sizes.len()];
    for line in output(objdump.args(["-drz", "--no-show-raw-insn"]).arg(path)).lines() {
        let Some((address, text)) = line.split_once(':') else { continue };
        if let Ok(address) = usize::from_str_radix(address.trim(), 16)
            && address % SPACING < sizes[address / SPACING]
        {
            listings[address / SPACING]
                .extend(text.split_whitespace().chain([";"]).flat_map(|word| [word, " "]));
        }
    }
    if machine.triple == X86_64.triple {
        // A shift by 1 has a shorter encoding, whose amount is not shown.
        let by_one = Regex::new(r"^((?:r[oc]|s[ah])[lr][bwlq]? )\$0x1,").unwrap();
        for listing in &mut listings {
            *listing = by_one.replace(listing, "$1").into_owned();
        }
    }
    if (machine.triple, machine.features) == (HEXAGON.triple, HEXAGON.features) {
        // Fusing changes the order of a packet, its extenders and its relocations.
        let noise = Regex::new(r"immext\(#\w+\)|R_HEX_\w+ \w+|<\S+>|[{}#]").unwrap();
        // It also changes how a number is shown.
        let number = Regex::new(r"(-?)\b(?:0x([0-9a-f]+)|(\d+))").unwrap();
        let as_word = |found: &regex_lite::Captures| {
            let (digits, radix) =
                found.get(2).map_or_else(|| (&found[3], 10), |hex| (hex.as_str(), 16));
            (i64::from_str_radix(&[&found[1], digits].concat(), radix).unwrap() as u32).to_string()
        };
        for listing in &mut listings {
            let bare = noise.replace_all(listing, "");
            let bare = number.replace_all(&bare, as_word);
            let parts = BTreeSet::from_iter(bare.split(';').map(str::trim));
            *listing = Vec::from_iter(parts).join("; ");
        }
    }
    if machine.triple == AVR.triple {
        // GNU as leaves even a branch within the section to the linker.
        let left = Regex::new(r"\.\+0 ; \S+ <\S+> ; R_AVR_\w+_PCREL \.text\+(\S+) ; $").unwrap();
        let resolved = Regex::new(r"\.[-+]\d+ ; (\S+) <\S+> ; $").unwrap();
        for listing in &mut listings {
            *listing = resolved.replace(&left.replace(listing, "$1"), "$1").into_owned();
        }
    }
    listings
}

/// An instruction may end in the filler too, and then loses that wherever it comes from.
fn unpadded(bytes: &[u8]) -> Vec<u8> {
    bytes[..bytes.iter().rposition(|&byte| byte != 0xee).map_or(0, |last| last + 1)].to_vec()
}

/// The bytes of each sample without the padding, and its relocations.
fn places(object: &[u8]) -> Vec<(Vec<u8>, Vec<String>)> {
    let text = contents(object).into_iter().find(|section| section.name == ".text").unwrap();
    let mut places: Vec<_> =
        text.bytes.chunks(SPACING).map(|bytes| (unpadded(bytes), Vec::new())).collect();
    for (offset, what) in text.relocations {
        places[offset as usize / SPACING].1.push(format!("{} {what}", offset as usize % SPACING));
    }
    places
}

/// The reference's object.
pub fn reference(machine: &Machine, assembly: &str) -> Vec<u8> {
    // Left to itself, it fuses pairs of Hexagon instructions, and not always those that tdc does.
    let apart =
        ["-mno-compound", "-mno-pairing"].into_iter().filter(|_| machine.triple == HEXAGON.triple);
    let mut assembler = machine.reference_assembler();
    assembler.args(apart);
    assembled(assembler, assembly)
}

fn assembled(mut assembler: Command, assembly: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (source, object) = (folder.path().join("samples.s"), folder.path().join("samples.o"));
    fs::write(&source, assembly).unwrap();
    output(assembler.arg(source).arg("-o").arg(&object));
    fs::read(object).unwrap()
}

fn compare(machine: &Machine, description: &str) {
    let tables = tdc_codegen::Target::new("any", path(description))
        .tables()
        .unwrap_or_else(|error| panic!("{error}"));
    let target: &'static Target =
        Box::leak(Box::new(Target::from_tables(tables, targets()).unwrap()));
    let options = machine.options(true);
    let rounds = std::env::var("ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let mut samples =
        tdc_runtime::samples(target, &options, rounds).unwrap_or_else(|error| panic!("{error}"));
    // GNU as takes a symbol for a distance of one word only near the start of a section.
    let is_near = Regex::new(r"^\s*b(sr|ra)\.w\t").unwrap();
    samples.sort_by_cached_key(|sample| !(sample.has_symbol && is_near.is_match(&sample.text)));
    // An empty module is the directives that select the processor.
    let head = compile_with(&[target], "", &options) + "\t.text\n";
    let assemble = |text: &str| {
        tdc_runtime::assemble(&[target], text, &options)
            .unwrap_or_else(|error| panic!("tdc as: {error}"))
    };
    let assembly = head.clone() + &spaced(samples.iter().map(|sample| sample.text.clone()));
    // `llvm-mc` takes only a plain symbol as the target of these conditional branches.
    let branch = Regex::new(r"(\tb[a-z]{2}\.[wn]\t|\tcbn?z\t\w+, )(\.[-+]\d+)\n").unwrap();
    let mut count = 0;
    let named = branch.replace_all(&assembly, |found: &regex_lite::Captures| {
        count += 1;
        format!("\t.set .Lto{count}, {}\n{}.Lto{count}\n", &found[2], &found[1])
    });
    let ours = assemble(&assembly);
    let theirs =
        reference(machine, if machine.triple == ARMV7.triple { &named } else { &assembly });
    let (our_places, their_places) = (places(&ours), places(&theirs));

    // The bytes that the records state, in the place of those that the assembler chose.
    let stated = |(sample, own): (&Sample, &(Vec<u8>, _))| {
        if sample.has_symbol { own.0.clone() } else { unpadded(&sample.bytes) }
    };
    let stated: Vec<_> = samples.iter().zip(&our_places).map(stated).collect();
    let mut direct = ours.clone();
    let old = contents(&ours).into_iter().find(|section| section.name == ".text").unwrap();
    for (place, bytes) in direct[old.offset..].chunks_mut(SPACING).zip(&stated) {
        place.fill(0xee);
        place[..bytes.len()].copy_from_slice(bytes);
    }
    let sizes =
        |places: &[(Vec<u8>, _)]| places.iter().map(|place| place.0.len()).collect::<Vec<_>>();
    let stated_sizes: Vec<_> = stated.iter().map(Vec::len).collect();
    let [our_texts, their_texts, stated_texts] =
        [(&ours, sizes(&our_places)), (&theirs, sizes(&their_places)), (&direct, stated_sizes)]
            .map(|(object, sizes)| listings(machine, object, &sizes));

    let (mut wrong, mut named, mut equal, mut as_gnu) = (Vec::new(), BTreeSet::new(), 0, 0);
    for (index, sample) in samples.iter().enumerate() {
        let is_equal =
            our_places[index] == their_places[index] && stated[index] == their_places[index].0;
        let reads_alike =
            [&our_texts, &stated_texts].iter().all(|texts| texts[index] == their_texts[index]);
        equal += usize::from(is_equal);
        // `llvm-mc` rewrites a few Thumb-2 instructions as others, such as `add #-1` as `sub #1`.
        let is_as_gnu = !(is_equal || reads_alike) && machine.features == THUMB2.features && {
            let object = assembled(
                machine.tool("as"),
                &(head.clone() + &spaced([sample.text.clone()].into_iter())),
            );
            places(&object)[0] == our_places[index] && stated[index] == our_places[index].0
        };
        as_gnu += usize::from(is_as_gnu);
        if !(sample.decodes && (is_equal || reads_alike || is_as_gnu)) && named.insert(sample.name)
        {
            wrong.push(format!(
                "{} (decodes: {}):\n{}  record    {:02x?} {}\n  tdc as    {:02x?} {}\n  reference {:02x?} {}",
                sample.name, sample.decodes, sample.text, stated[index], stated_texts[index], our_places[index], our_texts[index], their_places[index], their_texts[index]
            ));
        }
    }
    let records: BTreeSet<_> = samples.iter().map(|sample| sample.name).collect();
    println!(
        "{} instructions, {} samples, {equal} with equal bytes, {as_gnu} only as GNU as has them",
        records.len(),
        samples.len()
    );
    assert!(
        wrong.is_empty() && samples.len() > 500,
        "{} records are wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}

#[test]
fn aarch64() {
    compare(&AARCH64, "../targets/aarch64/AArch64.td");
}

#[test]
fn arm() {
    compare(&Machine { cpu: "cortex-a15", ..ARMV7 }, "../targets/arm/Arm.td");
}

#[test]
fn thumb() {
    compare(&Machine { cpu: "cortex-a15", ..THUMB2 }, "../targets/arm/Arm.td");
}

#[test]
fn avr() {
    compare(&AVR, "../targets/avr/Avr.td");
}

#[test]
fn hexagon() {
    compare(&UNFUSED_HEXAGON, "../targets/hexagon/Hexagon.td");
    compare(&HEXAGON, "../targets/hexagon/Hexagon.td");
}

#[test]
fn m68k() {
    compare(&M68040, "../targets/m68k/M68k.td");
}

#[test]
fn riscv64() {
    compare(&RISCV64, "riscv64/RiscV.td");
}

#[test]
fn mips() {
    compare(&MIPS, "../targets/mips/Mips.td");
    compare(&MIPSEL, "../targets/mips/Mipsel.td");
}

#[test]
fn x86_64() {
    compare(&X86_64, "../targets/x86_64/X86.td");
}
