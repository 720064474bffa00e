//! The library functions that compiled code may call, as IR that is added to the module.
//!
//! Their names and conventions are those of the description's `Libcall`s. Most are just their own
//! operation: a function never calls itself, so lowering does that one in a loop or on bits. The
//! arithmetic of floats is in `float.ll`. A `Routine` of the description takes the place of any.

use rustc_hash::FxHashSet;
use tdc_tables::{Libcall, Op, Tables, Ty};

use tdc_mc::put;

/// The routine that a program starts with. Nothing calls it.
pub(crate) const START: &str = "_start";

const FLOAT: &str = include_str!("float.ll");
const MEMORY: &str = include_str!("memory.ll");

/// What the comparison of `float.ll` gives.
const LESS: usize = 0;
const EQUAL: usize = 1;
const GREATER: usize = 2;
const UNORDERED: usize = 3;

pub(crate) fn text(tables: &Tables) -> String {
    let int = Ty::int(
        tables
            .registers
            .classes
            .iter()
            .flat_map(|class| class.types.iter())
            .filter(|ty| ty.is_int())
            .map(Ty::bits)
            .max()
            .unwrap_or(0)
            .min(32),
    );
    let mut text =
        MEMORY.replace("SIZE", &tables.pointer.to_string()).replace("INT", &int.to_string());
    [32, 64, 128].into_iter().for_each(|bits| text += &float(Ty::Float(bits)));
    let mut seen = FxHashSet::default();
    // One that a later def hides may well be there for older objects to call.
    for call in
        tables.libcalls.iter().filter(|call| !call.name.is_empty() && seen.insert(call.name))
    {
        let alike: Vec<_> =
            tables.libcalls.iter().filter(|other| other.name == call.name).collect();
        text.extend(function(tables, &alike, int));
    }
    for (name, code) in tables.firmware.routines.iter().filter(|own| own.0 != START) {
        text = without(&text, name) + &routine(name, code, "naked");
    }
    // Each module that needs one has its own copy, of which the linker keeps the first.
    let text = text.replace("define ", "define linkonce_odr hidden ");
    text.replace(") {\n", ") nounwind comdat {\n").replace("naked {\n", "naked nounwind comdat {\n")
}

/// A function that is just this assembly.
pub(crate) fn routine(name: &str, code: &str, attributes: &str) -> String {
    let mut text = format!("define void @{name}() {attributes} {{\ncall void asm sideeffect \"");
    for byte in code.replace('$', "$$").bytes() {
        // With no spaces, nothing in it looks like the IR around it.
        if byte.is_ascii_alphanumeric() {
            text.push(byte.into());
        } else {
            put!(text, "\\{byte:02X}");
        }
    }
    text + "\", \"\"()\nunreachable\n}\n"
}

/// `text` without the function of this name, if it has one.
fn without(text: &str, name: &str) -> String {
    let (head, mut kept, mut is_within) = (format!(" @{name}("), String::new(), false);
    for line in text.lines() {
        is_within |= line.starts_with("define ") && line.contains(&head);
        if !is_within {
            put!(kept, "{line}\n");
        }
        is_within &= line != "}";
    }
    kept
}

/// The functions that `text` has for others to call.
pub(crate) fn names(tables: &Tables) -> Vec<String> {
    let text = text(tables);
    let defined = text.lines().filter(|line| line.starts_with("define "));
    let names = defined.filter_map(|line| Some(line.split_once('@')?.1.split_once('(')?.0));
    names.filter(|name| !name.starts_with("__tdc_")).map(str::to_owned).collect()
}

fn float(ty: Ty) -> String {
    let (fraction, bias) = (ty.fraction_bits(), ty.exponent_bias());
    let bits = |value: u128| value.to_string();
    let names = [
        ("BITS", ty.to_int().to_string()),
        ("POWER", if ty.bits() > 64 { "i32" } else { "i16" }.to_owned()),
        ("FRACTION", bits(fraction.into())),
        ("BIAS", bits(bias as u128)),
        ("SIGN", bits(1 << (ty.bits() - 1))),
        ("MAGNITUDE", bits((1 << (ty.bits() - 1)) - 1)),
        ("INFINITY", bits((2 * bias as u128 + 1) << fraction)),
        ("NAN", bits((4 * bias as u128 + 3) << (fraction - 1))),
        ("QUIET", bits(1 << (fraction - 1))),
        ("ONE", bits(1 << fraction)),
        ("EIGHT", bits(8 << fraction)),
        ("SIXTEEN", bits(16 << fraction)),
    ];
    names.iter().fold(FLOAT.to_owned(), |text, (name, value)| text.replace(name, value))
}

fn spelt(ty: Ty) -> String {
    match ty {
        Ty::Float(16) => "half".to_owned(),
        Ty::Float(32) => "float".to_owned(),
        Ty::Float(64) => "double".to_owned(),
        Ty::Float(_) => "fp128".to_owned(),
        _ => ty.to_string(),
    }
}

/// The function that all of `calls` name, if it is one of the builtins.
fn function(tables: &Tables, calls: &[&Libcall], int: Ty) -> Option<String> {
    let call = calls.iter().max_by_key(|call| call.skipped_results)?;
    let op = call.signature.op;
    let from = spelt(call.signature.from);
    let bits = call.signature.from.to_int();
    let mut result = spelt(if op.is_compare() { int } else { call.signature.ty });
    let counts_in_int = op.is_shift() && bits.bits() > 32;
    let mut body = String::new();
    let instruction = match op {
        Op::Srl => "lshr",
        Op::Sra => "ashr",
        Op::FpExt => "fpext",
        Op::FpTrunc => "fptrunc",
        Op::SIntToFp => "sitofp",
        Op::UIntToFp => "uitofp",
        Op::FpToSInt => "fptosi",
        Op::FpToUInt => "fptoui",
        _ => op.name(),
    };
    let as_bits = format!("%x = bitcast {from} %a to {bits}\n%y = bitcast {from} %b to {bits}\n");
    match op {
        Op::SRem | Op::URem | Op::SDiv | Op::UDiv if call.skipped_results == 1 => {
            result = format!("{{ {from}, {from} }}");
            let [first, second] =
                if matches!(op, Op::SRem | Op::URem) { ["q", "m"] } else { ["m", "q"] };
            put!(
                body,
                "%q = {}div {from} %a, %b\n%p = mul {from} %q, %b\n%m = sub {from} %a, %p\n",
                &instruction[..1]
            );
            put!(body, "%h = insertvalue {result} undef, {from} %{first}, 0\n");
            put!(body, "%r = insertvalue {result} %h, {from} %{second}, 1");
        }
        _ if call.skipped_results > 0 => return None,
        _ if counts_in_int => {
            put!(body, "%n = zext {int} %b to {from}\n%r = {instruction} {from} %a, %n")
        }
        Op::Mul | Op::SDiv | Op::UDiv | Op::SRem | Op::URem | Op::Shl | Op::Srl | Op::Sra => {
            put!(body, "%r = {instruction} {from} %a, %b")
        }
        _ if op.shape() == tdc_tables::Shape::Convert => {
            put!(body, "%r = {instruction} {from} %a to {result}")
        }
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => put!(
            body,
            "{as_bits}%z = call {bits} @__tdc_{instruction}_{bits}({bits} %x, {bits} %y)\n%r = bitcast {bits} %z to {from}"
        ),
        _ if op.is_compare() => {
            // The answer for each outcome, in two bits.
            let answers = (0..4).try_fold(0, |all, outcome| {
                Some(all | (answer(calls, outcome)? + 1) << (2 * outcome))
            })?;
            put!(
                body,
                "{as_bits}%c = call i8 @__tdc_compare_{bits}({bits} %x, {bits} %y)\n%n = shl i8 %c, 1\n%s = lshr i8 {answers}, %n\n"
            );
            put!(body, "%t = and i8 %s, 3\n%w = zext i8 %t to {int}\n%r = sub {int} %w, 1");
        }
        _ => return None,
    }
    let second = match op.shape().arity() {
        2 if counts_in_int => format!(", {int} %b"),
        2 => format!(", {from} %b"),
        _ => String::new(),
    };
    let mut conventions = tables.conventions.iter();
    let packs = conventions.any(|own| own.packs_results && own.keywords.contains(&call.convention));
    let apart = if packs && call.skipped_results > 0 { "inreg " } else { "" };
    Some(format!(
        "define cc \"{}\" {apart}{result} @{}({from} %a{second}) {{\n{body}\nret {result} %r\n}}\n",
        call.convention, call.name
    ))
}

/// A result that every test of it takes to mean `outcome`.
fn answer(calls: &[&Libcall], outcome: usize) -> Option<i64> {
    let holds = |op: Op| {
        let (kind, relation) = op.name()["setf".len()..].split_at(1);
        match (relation, outcome) {
            (_, UNORDERED) => kind == "u",
            ("rd", _)
            | ("lt" | "le" | "ne", LESS)
            | ("eq" | "le" | "ge", EQUAL)
            | ("gt" | "ge" | "ne", GREATER) => true,
            _ => false,
        }
    };
    let suits = |&value: &i64| {
        calls.iter().all(|call| {
            call.test.and_then(|test| test.fold(Ty::Int(8), &[value, 0]))
                == Some(holds(call.signature.op).into())
        })
    };
    [0, 1, -1].into_iter().find(suits)
}
