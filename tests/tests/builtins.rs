//! The builtins and the conversions on bits, compared with the host's arithmetic.

use std::fmt::Write;

use crate::support::*;

/// Boundary values, and seeded ones that are often near each other or subnormal.
fn operand(noise: &mut Noise, bits: u32) -> u64 {
    let fraction = if bits == 32 { 23 } else { 52 };
    let top = (1u64 << (bits - 1 - fraction)) - 1;
    let random = (0..3).fold(0, |all, _| all << 30 | noise.below(1 << 30) as u64);
    let field =
        [0, 0, 1, top - 1, top, top / 2, top / 2 + 1, top / 2 - 3, top / 2 + 25, random % top]
            [noise.below(10)];
    let ones = (1 << fraction) - 1;
    (noise.below(2) as u64) << (bits - 1)
        | field << fraction
        | [0, 1, ones, random & ones, random & ones, random << 20 & ones][noise.below(6)]
}

macro_rules! cases {
    ($float:ty, $name:literal, $bits:literal, $other:ty, $other_name:literal, $other_bits:literal) => {
        |noise: &mut Noise| {
            let [x, y] = [0; 2].map(|_| operand(noise, $bits));
            let [a, b] = [x, y].map(|bits| <$float>::from_bits(bits as _));
            let float = |value: $float| (!value.is_nan()).then(|| u64::from(value.to_bits()));
            let mut all = Vec::new();
            for (op, value) in [("fadd", a + b), ("fsub", a - b), ("fmul", a * b), ("fdiv", a / b)]
            {
                all.push((format!("{op} {} %a, %b", $name), $name, $bits, float(value)));
            }
            for (test, holds) in [
                ("oeq", a == b),
                ("olt", a < b),
                ("oge", a >= b),
                ("une", a != b),
                ("uno", a.is_nan() || b.is_nan()),
            ] {
                all.push((format!("fcmp {test} {} %a, %b", $name), "i1", 1, Some(holds.into())));
            }
            let resize = if $bits == 32 { "fpext" } else { "fptrunc" };
            all.push((
                format!("{resize} {} %a to {}", $name, $other_name),
                $other_name,
                $other_bits,
                (!a.is_nan()).then(|| u64::from((a as $other).to_bits())),
            ));
            all.push((
                format!("sitofp i64 %x to {}", $name),
                $name,
                $bits,
                float(x as i64 as $float),
            ));
            all.push((format!("uitofp i64 %y to {}", $name), $name, $bits, float(y as $float)));
            all.push((
                format!("call i64 @llvm.fptosi.sat.i64({} %a)", $name),
                "i64",
                64,
                Some(a as i64 as u64),
            ));
            all.push((
                format!("call i32 @llvm.fptoui.sat.i32({} %a)", $name),
                "i32",
                32,
                Some((a as u32).into()),
            ));
            let divisor = y >> (x % 60) | 2;
            all.push((
                "sdiv i64 %x, %d".into(),
                "i64",
                64,
                Some((x as i64 / divisor as i64) as u64),
            ));
            all.push(("urem i64 %x, %d".into(), "i64", 64, Some(x % divisor)));
            all.push(("mul i64 %x, %d".into(), "i64", 64, Some(x.wrapping_mul(divisor))));
            ([x, y, divisor], $name, $bits, all)
        }
    };
}

/// A function for each operation, and a `main` that returns the number of the first that is wrong.
pub fn program(rounds: usize) -> String {
    let (mut noise, mut functions, mut table) = (Noise(1), String::new(), Vec::new());
    for (round, is_double) in (0..rounds).flat_map(|round| [(round, false), (round, true)]) {
        let ([x, y, d], name, bits, all) = if is_double {
            cases!(f64, "double", 64, f32, "float", 32)(&mut noise)
        } else {
            cases!(f32, "float", 32, f64, "double", 64)(&mut noise)
        };
        for (index, (instruction, ty, width, expected)) in all.into_iter().enumerate() {
            let resize = |op: &str, name: &str, from: u32, to: u32| {
                format!("{} i{from} {name} to i{to}", if from == to { "bitcast" } else { op })
            };
            if round == 0 {
                let narrow = ["%x", "%y"].map(|name| resize("trunc", name, 64, bits));
                write!(functions, "define internal i64 @f{bits}_{index}(i64 %x, i64 %y, i64 %d) nounwind {{\n%p = {}\n%q = {}\n%a = bitcast i{bits} %p to {name}\n%b = bitcast i{bits} %q to {name}\n%r = {instruction}\n%s = bitcast {ty} %r to i{width}\n%t = {}\nret i64 %t\n}}\n", narrow[0], narrow[1], resize("zext", "%s", width, 64)).unwrap();
            }
            table.extend(expected.map(|expected| {
                format!(
                    "%case {{ ptr @f{bits}_{index}, i64 {x}, i64 {y}, i64 {d}, i64 {expected}, i32 {} }}", bits + index as u32
                )
            }));
        }
    }
    let count = table.len();
    format!(
        "%case = type {{ ptr, i64, i64, i64, i64, i32 }}
@cases = constant [{count} x %case] [{}]
{functions}
define i32 @main() nounwind {{
entry: br label %loop
loop:  %i = phi i32 [0, %entry], [%next, %again]
       %at = getelementptr %case, ptr @cases, i32 %i
       %one = load %case, ptr %at
       %f = extractvalue %case %one, 0
       %x = extractvalue %case %one, 1
       %y = extractvalue %case %one, 2
       %d = extractvalue %case %one, 3
       %e = extractvalue %case %one, 4
       %r = call i64 %f(i64 %x, i64 %y, i64 %d)
       %right = icmp eq i64 %r, %e
       br i1 %right, label %again, label %wrong
again: %next = add i32 %i, 1
       %more = icmp ult i32 %next, {count}
       br i1 %more, label %loop, label %done
wrong: %which = extractvalue %case %one, 5
       ret i32 %which
done:  ret i32 0
}}",
        table.join(", ")
    )
}

#[test]
fn builtins_agree_with_the_host() {
    let ir = program(300);
    for machine in [ARMV6, M68000, Machine { features: "-fp-armv8", ..AARCH64 }] {
        let mut options = machine.options(true);
        (options.with_builtins, options.file_type) = (true, tdc_runtime::FileType::Object);
        let object = tdc_runtime::compile(targets(), &ir, &options).unwrap().object;
        // The linker finds a symbol that the builtins lack.
        let mut memory = tdc_runtime::Memory::default();
        memory.entry = Some("main".into());
        tdc_runtime::link(targets(), &[("builtins", &object)], &options, &memory).unwrap();
        assert_eq!(machine.run_object(&object, &[]), "");
    }
}
