//! Every integer operation at many widths, run under QEMU and compared with the host's arithmetic.
//!
//! Operands are boundary values and seeded random ones. Each case is compiled twice: with the
//! second operand as a variable, and as a constant, which takes other paths through the combiner
//! and patterns.

use std::fmt::Write;

use crate::support::*;

const WIDTHS: [u32; 12] = [1, 5, 8, 16, 24, 32, 33, 48, 64, 65, 96, 128];
const CASES: usize = 8;

#[derive(Clone, Copy)]
struct Int {
    bits: u32,
    value: u128,
}

impl Int {
    fn new(bits: u32, value: u128) -> Int {
        Int { bits, value: value & u128::MAX >> (128 - bits) }
    }

    fn signed(self) -> i128 {
        (self.value << (128 - self.bits)) as i128 >> (128 - self.bits)
    }
}

fn random(state: &mut u64) -> u64 {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    *state >> 32
}

fn operand(bits: u32, state: &mut u64) -> Int {
    let noise = (0..4).fold(0, |high, _| high << 32 | u128::from(random(state)));
    let power = 1u128 << (noise as u32 % bits);
    let choices = [
        0,
        1,
        !0,
        1 << (bits - 1),
        !0 >> 1 >> (128 - bits),
        power,
        power - 1,
        power + 1,
        !power + 1,
        noise % 300,
        noise,
        noise,
    ];
    Int::new(bits, choices[random(state) as usize % choices.len()])
}

/// The result, or `None` where the IR leaves it undefined.
fn evaluate(op: &str, a: Int, b: Int) -> Option<u128> {
    let (bits, x, y, sx, sy) = (a.bits, a.value, b.value, a.signed(), b.signed());
    let (min, max) = (i128::MIN >> (128 - bits), i128::MAX >> (128 - bits));
    let (amount, divides) = ((y % u128::from(bits)) as u32, y != 0 && (sx, sy) != (min, -1));
    let overflows = |exact: Option<i128>| exact.is_none_or(|value| value < min || value > max);
    Some(match op {
        "add" => x.wrapping_add(y),
        "sub" => x.wrapping_sub(y),
        "mul" => x.wrapping_mul(y),
        "and" => x & y,
        "or" => x | y,
        "xor" => x ^ y,
        "shl" => x << amount,
        "lshr" => x >> amount,
        "ashr" => (sx >> amount) as u128,
        "udiv" | "udiv.exact" => x.checked_div(y)?,
        "urem" => x.checked_rem(y)?,
        "sdiv" | "sdiv.exact" => divides.then(|| sx / sy)? as u128,
        "srem" => divides.then(|| sx % sy)? as u128,
        "eq" => (x == y).into(),
        "ne" => (x != y).into(),
        "ult" => (x < y).into(),
        "ule" => (x <= y).into(),
        "ugt" => (x > y).into(),
        "uge" => (x >= y).into(),
        "slt" => (sx < sy).into(),
        "sle" => (sx <= sy).into(),
        "sgt" => (sx > sy).into(),
        "sge" => (sx >= sy).into(),
        "smin" => sx.min(sy) as u128,
        "smax" => sx.max(sy) as u128,
        "umin" => x.min(y),
        "umax" => x.max(y),
        "uadd.sat" => x.saturating_add(y).min(Int::new(bits, !0).value),
        "usub.sat" => x.saturating_sub(y),
        "sadd.sat" => sx.saturating_add(sy).clamp(min, max) as u128,
        "ssub.sat" => sx.saturating_sub(sy).clamp(min, max) as u128,
        "uadd.with.overflow" => (Int::new(bits, x.wrapping_add(y)).value < x).into(),
        "usub.with.overflow" => (x < y).into(),
        "sadd.with.overflow" => overflows(sx.checked_add(sy)).into(),
        "ssub.with.overflow" => overflows(sx.checked_sub(sy)).into(),
        "smul.with.overflow" => overflows(sx.checked_mul(sy)).into(),
        "umul.with.overflow" => {
            x.checked_mul(y).is_none_or(|product| product > Int::new(bits, !0).value).into()
        }
        "fshl" => x << amount | x.checked_shr(bits - amount).unwrap_or(0),
        "fshr" => x >> amount | x.checked_shl(bits - amount).unwrap_or(0),
        "abs" => sx.unsigned_abs(),
        "ctlz" => (x.leading_zeros() - (128 - bits)).into(),
        "cttz" => x.trailing_zeros().min(bits).into(),
        "ctpop" => x.count_ones().into(),
        "bswap" => bits.is_multiple_of(16).then(|| x.swap_bytes() >> (128 - bits))?,
        "bitreverse" => x.reverse_bits() >> (128 - bits),
        _ => unreachable!("{op}"),
    })
}

/// IR that sets `%r{n}`, of type `ty`, from `a` and `b`.
fn compute(op: &str, ty: &str, n: usize, a: &str, b: &str) -> String {
    let call =
        |result: &str, arguments: String| format!("call {result} @llvm.{op}.{ty}({arguments})");
    let widen = |flag: String| format!("%f{n} = {flag}\n%r{n} = select i1 %f{n}, {ty} 1, {ty} 0");
    let value = match op {
        "eq" | "ne" | "ult" | "ule" | "ugt" | "uge" | "slt" | "sle" | "sgt" | "sge" => {
            return widen(format!("icmp {op} {ty} {a}, {b}"));
        }
        _ if op.ends_with("overflow") => {
            let pair = format!("{{ {ty}, i1 }}");
            return format!(
                "%p{n} = {}\n{}",
                call(&pair, format!("{ty} {a}, {ty} {b}")),
                widen(format!("extractvalue {pair} %p{n}, 1"))
            );
        }
        "fshl" | "fshr" => call(ty, format!("{ty} {a}, {ty} {a}, {ty} {b}")),
        "abs" | "ctlz" | "cttz" => call(ty, format!("{ty} {a}, i1 false")),
        "ctpop" | "bswap" | "bitreverse" => call(ty, format!("{ty} {a}")),
        _ if op.contains("min") || op.contains("max") || op.contains("sat") => {
            call(ty, format!("{ty} {a}, {ty} {b}"))
        }
        _ => format!("{} {ty} {a}, {b}", op.replace('.', " ")),
    };
    format!("%r{n} = {value}")
}

/// A program that prints a line for each case that gives the wrong result.
fn program(ops: &str) -> String {
    let mut globals = String::from("declare i32 @puts(ptr)\n");
    let mut main = String::new();
    let mut state = 1;
    let mut n = 0;
    for (op, bits) in ops.split(' ').flat_map(|op| WIDTHS.map(|bits| (op, bits))) {
        let (ty, mut body) = (format!("i{bits}"), String::new());
        for _ in 0..CASES {
            let (mut a, mut b) = (operand(bits, &mut state), operand(bits, &mut state));
            if matches!(op, "shl" | "lshr" | "ashr") {
                b.value %= u128::from(bits);
            } else if let Some(division) = op.strip_suffix("div.exact") {
                let rest = evaluate(&format!("{division}rem"), a, b).unwrap_or(0);
                a = Int::new(bits, a.value.wrapping_sub(rest));
            }
            let Some(expected) = evaluate(op, a, b).map(|value| Int::new(bits, value).signed())
            else {
                continue;
            };
            for is_constant in [false, true] {
                n += 1;
                let (a, b) = (a.signed(), b.signed());
                let message = format!("{op} {ty} {a}, {b} (constant: {is_constant})");
                writeln!(
                    globals,
                    "@a{n} = internal global {ty} {a}\n@b{n} = internal global {ty} {b}"
                )
                .unwrap();
                writeln!(
                    globals,
                    "@m{n} = private constant [{} x i8] c\"{message}\\00\"",
                    message.len() + 1
                )
                .unwrap();
                writeln!(body, "%a{n} = load {ty}, ptr @a{n}\n%b{n} = load {ty}, ptr @b{n}")
                    .unwrap();
                let second = if is_constant { b.to_string() } else { format!("%b{n}") };
                writeln!(
                    body,
                    "{}\n%ok{n} = icmp eq {ty} %r{n}, {expected}",
                    compute(op, &ty, n, &format!("%a{n}"), &second)
                )
                .unwrap();
                writeln!(body, "br i1 %ok{n}, label %next{n}, label %bad{n}").unwrap();
                writeln!(body, "bad{n}: call i32 @puts(ptr @m{n})\nbr label %next{n}\nnext{n}:")
                    .unwrap();
            }
        }
        writeln!(globals, "define internal void @test.{op}.{bits}() {{\n{body}ret void\n}}")
            .unwrap();
        writeln!(main, "call void @test.{op}.{bits}()").unwrap();
    }
    format!("{globals}define i32 @main() {{\n{main}ret i32 0\n}}")
}

fn check(ops: &str) {
    for machine in EVERYWHERE.into_iter().chain([M68000]) {
        assert_eq!(
            machine.run(&machine.compile(&program(ops), true), &[]),
            "",
            "on {}",
            machine.cpu
        );
    }
}

#[test]
fn arithmetic() {
    check("add sub mul udiv urem sdiv srem abs udiv.exact sdiv.exact");
}

#[test]
fn logic_and_shifts() {
    check("and or xor shl lshr ashr fshl fshr");
}

#[test]
fn comparisons() {
    check("eq ne ult ule ugt uge slt sle sgt sge smin smax umin umax");
}

#[test]
fn overflow() {
    check("uadd.sat usub.sat sadd.sat ssub.sat");
    check("uadd.with.overflow usub.with.overflow sadd.with.overflow ssub.with.overflow");
    check("smul.with.overflow umul.with.overflow");
}

#[test]
fn bit_counts() {
    check("ctlz cttz ctpop bswap bitreverse");
}
