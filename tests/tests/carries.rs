//! Wide and checked arithmetic through the flags, and patterns that come before an expansion.

use std::fmt::Write;

use crate::odd_cpus::{pebble, run};
use crate::support::*;

#[test]
fn a_wide_sum_is_one_chain() {
    let ir = "define i128 @f(i128 %a, i128 %b) { %sum = add i128 %a, %b\n ret i128 %sum }";
    for (machine, most) in [(ARMV7, 14), (THUMB2, 14), (AARCH64, 3)] {
        let code = instructions(&machine.compile(ir, true));
        assert!(code.len() <= most, "{code:#?}");
    }
}

#[test]
fn a_checked_sum_branches_on_its_own_flags() {
    for (sign, condition) in [("s", "b.vs"), ("u", "b.hs")] {
        let ir = format!(
            "define i64 @f(i64 %a, i64 %b) {{
               %both = call {{i64, i1}} @llvm.{sign}add.with.overflow.i64(i64 %a, i64 %b)
               %overflows = extractvalue {{i64, i1}} %both, 1
               br i1 %overflows, label %fail, label %done
             fail:
               call void @llvm.trap()
               unreachable
             done:
               %sum = extractvalue {{i64, i1}} %both, 0
               ret i64 %sum
             }}"
        );
        let code = instructions(&AARCH64.compile(&ir, true));
        let names: Vec<_> = code.iter().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(names, ["adds", condition, "ret", "brk"]);
    }
}

/// A carry runs from the lowest bit to the highest, through more words than there are registers.
#[test]
fn a_chain_goes_on_through_a_register() {
    let mut ir = String::new();
    let mut main = "define i32 @main() {\n%all0 = or i1 1, 1\n".to_owned();
    let widths = [160, 192, 256, 512, 1024];
    for (index, bits) in widths.into_iter().enumerate() {
        write!(
            ir,
            "@ones{bits} = global i{bits} -1\n@one{bits} = global i{bits} 1
             define i1 @f{bits}() {{
               %ones = load volatile i{bits}, ptr @ones{bits}
               %one = load volatile i{bits}, ptr @one{bits}
               %both = call {{i{bits}, i1}} @llvm.uadd.with.overflow(i{bits} %ones, i{bits} %one)
               %zero = extractvalue {{i{bits}, i1}} %both, 0
               %carries = extractvalue {{i{bits}, i1}} %both, 1
               %back = sub i{bits} %zero, %one
               %is_back = icmp eq i{bits} %back, %ones
               %is_less = icmp slt i{bits} %back, %zero
               %two = add i{bits} %one, %one
               %is_above = icmp ugt i{bits} %two, %one
               %a = and i1 %carries, %is_back
               %b = select i1 %is_less, i1 %is_above, i1 0
               %c = and i1 %a, %b
               ret i1 %c
             }}\n"
        )
        .unwrap();
        let next = index + 1;
        writeln!(main, "%r{bits} = call i1 @f{bits}()\n%all{next} = and i1 %all{index}, %r{bits}")
            .unwrap();
    }
    write!(ir, "{main}%status = select i1 %all{}, i32 0, i32 1\nret i32 %status }}", widths.len())
        .unwrap();
    for machine in EVERYWHERE.into_iter().chain([M68000]) {
        for optimise in [false, true] {
            assert_eq!(machine.run(&machine.compile(&ir, optimise), &[]), "");
        }
    }
}

/// The sum is written in the group that ends its block, and is then spilled and used in a loop.
#[test]
fn a_checked_sum_outlives_its_block() {
    let loads: String =
        (0..40).map(|n| format!("%v{n} = load volatile i32, ptr @cell\n")).collect();
    let stores: String =
        (0..40).map(|n| format!("store volatile i32 %v{n}, ptr @cell\n")).collect();
    let ir = format!(
        "@cell = global i32 21
         define i32 @main() {{
         entry:
           %a = load volatile i32, ptr @cell
           %both = call {{i32, i1}} @llvm.sadd.with.overflow.i32(i32 %a, i32 %a)
           %sum = extractvalue {{i32, i1}} %both, 0
           %overflows = extractvalue {{i32, i1}} %both, 1
           br i1 %overflows, label %fail, label %loop
         loop:
           %total = phi i32 [0, %entry], [%next, %loop]
           {loads}{stores}
           %step = xor i32 %sum, 2
           %next = add i32 %total, %step
           %more = icmp ult i32 %next, 100
           br i1 %more, label %loop, label %done
         done:
           %left = sub i32 %next, %sum
           %status = sub i32 %left, 78
           ret i32 %status
         fail:
           ret i32 1
         }}"
    );
    for machine in EVERYWHERE {
        assert_eq!(machine.run(&machine.compile(&ir, true), &[]), "");
    }
}

/// An instruction that the simulator runs as `d = a + b`, whatever its pattern says.
fn marker(pattern: &str) -> String {
    format!(
        r#"def MARK : Instruction<(outs GPR:$d), (ins GPR:$a, GPR:$b), "mark $d, $a, $b">, SpecialCase {{
             bits<4> d; bits<4> a;
             bits<4> b;
             bits<16> Inst = {{0b0000, d, a, b}};
             let Sched = Simple;
           }}
           def : Pat<{pattern}, (MARK $a, $b)>;"#
    )
}

/// The tutorial's CPU shifts by one bit at a time, and multiplies in a library function.
#[test]
fn a_wider_pattern_wins_over_an_expansion() {
    let cases = [
        (
            "(or (sra (shl GPR:$a, 8), 8), GPR:$b)",
            "%t = trunc i16 %a to i8\n %s = sext i8 %t to i16\n %r = or i16 %s, %b",
        ),
        (
            "(srl (xor (mul GPR:$a, GPR:$b), 1), 3)",
            "%p = mul i16 %a, %b\n %x = xor i16 %p, 1\n %r = lshr i16 %x, 3",
        ),
        ("(mul (and GPR:$a, 255), GPR:$b)", "%low = and i16 %a, 255\n %r = mul i16 %low, %b"),
    ];
    for (pattern, body) in cases {
        let target = pebble(&[], &marker(pattern)).target().unwrap();
        let ir = format!("define i16 @f(i16 %a, i16 %b) {{ {body}\n ret i16 %r }}");
        let code = instructions(&compile_with(&[target], &ir, &verifying()));
        assert_eq!(code, ["mark r1, r1, r2", "ret"], "{pattern}");
    }
}

#[test]
fn a_folded_operation_is_still_expanded_for_its_other_users() {
    let target = pebble(&[], &marker("(xor (mul GPR:$a, GPR:$b), 1)")).target().unwrap();
    let ir = "define i16 @f(i16 %a, i16 %b) {
                %product = mul i16 %a, %b
                %marked = xor i16 %product, 1
                %r = add i16 %marked, %product
                ret i16 %r
              }
              define i16 @main() { %r = call i16 @f(i16 5, i16 10)\n ret i16 %r }";
    assert_eq!(run(target, ir).as_bytes(), [(5 + 10) + 5 * 10]);
}
