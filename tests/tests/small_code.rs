//! What `-Os` and `-Oz` do, whether the options or a function's attributes ask for them.

use tdc_runtime::{FileType, Goal};

use crate::programs::ir;
use crate::support::*;

/// Eight functions that differ only at their starts, and a `main` that checks their results.
fn repetitive(attribute: &str) -> String {
    let (mut text, mut calls, mut value) = (String::new(), String::new(), 5u32);
    for n in 0..8 {
        text += &format!(
            "define i32 @step{n}(i32 %p) noinline {attribute} {{
              %x = add i32 %p, {n}
              %a = mul i32 %x, %x  %b = xor i32 %a, 77  %c = lshr i32 %b, 3  %d = add i32 %c, %b
              %e = mul i32 %d, %d  %f = xor i32 %e, 55  %g = lshr i32 %f, 7  %h = sub i32 %f, %g
              ret i32 %h
            }}\n"
        );
        calls += &format!("%v{} = call i32 @step{n}(i32 %v{n})\n", n + 1);
        let b = value.wrapping_add(n).wrapping_pow(2) ^ 77;
        let f = b.wrapping_add(b >> 3).wrapping_pow(2) ^ 55;
        value = f - (f >> 7);
    }
    text + &format!(
        "define i32 @main() {{ %v0 = add i32 0, 5\n{calls}
          %wrong = icmp ne i32 %v8, {}  %status = zext i1 %wrong to i32  ret i32 %status }}",
        value as i32
    )
}

fn code_size(machine: &Machine, ir: &str, goal: Goal) -> usize {
    let mut options = machine.options(true);
    (options.goal, options.file_type) = (goal, FileType::Object);
    let object = tdc_runtime::compile(targets(), ir, &options).unwrap().object;
    contents(&object).iter().filter(|own| own.name == ".text").map(|own| own.bytes.len()).sum()
}

#[test]
fn repeated_code_is_outlined_only_for_the_least_size() {
    for machine in [AARCH64, THUMB2, M68040, RISCV64, X86_64] {
        let is_outlined =
            |attribute| machine.compile(&repetitive(attribute), true).contains("outlined.");
        assert_eq!(
            ["", "optsize", "minsize", "minsize nooutline"].map(is_outlined),
            [false, false, true, false],
            "{}",
            machine.triple
        );
        let [usual, least] =
            ["", "minsize"].map(|own| code_size(&machine, &repetitive(own), Goal::Speed));
        assert!(least < usual, "{}: {least} and {usual} bytes", machine.triple);
        machine.expect_success(&repetitive("minsize"));
    }
}

#[test]
fn an_option_does_what_the_attribute_does() {
    for (goal, attribute) in [(Goal::Size, "optsize"), (Goal::LeastSize, "minsize")] {
        let with_main = repetitive(attribute).replace("@main()", &format!("@main() {attribute}"));
        assert_eq!(
            code_size(&THUMB2, &repetitive(""), goal),
            code_size(&THUMB2, &with_main, Goal::Speed)
        );
    }
}

#[test]
fn each_goal_gives_smaller_code_than_the_one_before() {
    for machine in [AARCH64, THUMB2, M68040] {
        let programs = ["bitfields", "branches", "calls", "int64", "structs", "varargs"]
            .map(|name| ir(&machine, &format!("stress/{name}"), "-O2"));
        let sizes = [Goal::Speed, Goal::Size, Goal::LeastSize]
            .map(|goal| programs.iter().map(|ir| code_size(&machine, ir, goal)).sum::<usize>());
        assert!(sizes.is_sorted_by(|a, b| a > b), "{}: {sizes:?}", machine.triple);
    }
}

#[test]
fn a_struct_of_any_size_is_passed_whole() {
    let bytes = String::from_iter((1..=80).map(|byte| format!("\\{byte:02x}")));
    let mut ir = format!("@bytes = constant [80 x i8] c\"{bytes}\", align 8\n");
    let mut main = "define i32 @main() minsize { %sum0 = add i32 0, 0\n".to_owned();
    for size in 1..=80 {
        let passed = format!("ptr byval([{size} x i8]) align 8");
        ir += &format!(
            "define i32 @take{size}({passed} %p) noinline minsize {{
              %differs = call i32 @memcmp(ptr %p, ptr @bytes, i64 {size})  ret i32 %differs }}\n"
        );
        main += &format!(
            "%own{size} = call i32 @take{size}({passed} @bytes)
             %sum{size} = or i32 %sum{}, %own{size}\n",
            size - 1
        );
    }
    ir += &format!("{main} ret i32 %sum80 }}\ndeclare i32 @memcmp(ptr, ptr, i64)");
    X86_64.expect_success(&ir);
    for machine in [THUMB2, M68040] {
        machine.expect_success(&ir.replace("i64", "i32"));
    }
}

#[test]
fn a_wide_shift_is_a_call_only_for_the_least_size() {
    let calls = |attribute: &str, mask: u32| {
        let ir = format!(
            "define i64 @f(i64 %x, i64 %n) {attribute} {{
               %by = and i64 %n, {mask}  %r = lshr i64 %x, %by  ret i64 %r
             }}"
        );
        CORTEX_M0.compile(&ir, true).contains("__aeabi_llsr")
    };
    assert_eq!([calls("minsize", 63), calls("minsize", 31), calls("", 63)], [true, false, false]);
}

/// A call of `@callee`, with so many stores between the two.
fn call_across(stores: usize, linkage: &str) -> String {
    let filler = "store volatile i8 1, ptr @byte\n".repeat(stores);
    format!(
        "@byte = global i8 0
         define {linkage} void @callee() optsize noinline {{ ret void }}
         define void @filler() optsize {{ {filler} ret void }}
         define i32 @main() optsize {{ call void @callee()\n ret i32 0 }}"
    )
}

#[test]
fn a_call_is_shortened_if_its_function_is_sure_to_be_near() {
    let is_short = |machine: &Machine, short: &str, ir: String| {
        machine.object(&ir, true);
        instructions(&machine.compile(&ir, true)).iter().any(|line| line.starts_with(short))
    };
    for (machine, short) in [(AVR, "rcall"), (M68040, "bsr"), (RISCV64, "jal")] {
        assert!(is_short(&machine, short, call_across(900, "internal")), "{short}");
        assert!(!is_short(&machine, short, call_across(1, "weak")), "{short}");
    }
    // Each store takes four bytes.
    assert!(!is_short(&AVR, "rcall", call_across(1024, "internal")));
    RISCV64.expect_success(&call_across(900, "internal"));
}
