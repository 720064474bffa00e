//! Jump tables in their several forms, and the weights of cases.

use std::fmt::Write;

use tdc_runtime::RelocationModel;

use crate::support::*;

/// A loop through six cases, each with so many stores, of which one goes straight back to the top.
fn looping_switch(stores: usize) -> String {
    let mut cases = String::new();
    for case in 1..6 {
        let body = format!("store volatile i32 {case}, ptr @cell\n").repeat(stores);
        writeln!(cases, "c{case}: {body} %s{case} = mul i32 %sum, {} br label %next", case + 1)
            .unwrap();
    }
    format!(
        "@cell = global i32 0
        define i32 @main() {{
        entry: br label %top
        top:  %i = phi i32 [0, %entry], [%j, %top], [%j, %next]
              %sum = phi i32 [1, %entry], [%sum, %top], [%new, %next]
              %j = add i32 %i, 1
              switch i32 %i, label %end [ i32 0, label %top  i32 1, label %c1  i32 2, label %c2
                                          i32 3, label %c3  i32 4, label %c4  i32 5, label %c5 ]
        {cases}
        next: %new = phi i32 [%s1, %c1], [%s2, %c2], [%s3, %c3], [%s4, %c4], [%s5, %c5]
              br label %top
        end:  %wrong = icmp ne i32 %sum, 720
              %status = zext i1 %wrong to i32
              ret i32 %status
        }}"
    )
}

/// The last is too long even for entries of two bytes.
#[test]
fn a_table_in_the_code_has_the_smallest_entries_that_reach() {
    for (stores, jump) in [(1, "tbb"), (100, "tbh"), (20_000, "tbh")] {
        let ir = looping_switch(stores);
        assert!(THUMB2.compile(&ir, true).contains(&format!("\t{jump}\t[pc, ")), "{stores}");
        THUMB2.expect_success(&ir);
    }
}

#[test]
fn a_table_of_position_independent_code_has_distances() {
    for machine in [AARCH64, ARMV7, M68040, RISCV64, X86_64] {
        let mut options = machine.options(true);
        options.relocation_model = Some(RelocationModel::PositionIndependent);
        let assembly = compile_with(targets(), &looping_switch(1), &options);
        assert!(assembly.contains(".rodata") && !assembly.contains(".data.rel.ro"), "{assembly}");
        assert_eq!(machine.run(&assembly, &[]), "");
        assert_eq!(machine.run_object(&machine.own_assembler(&assembly), &[]), "");
    }
}

#[test]
fn the_usual_case_is_tested_first() {
    let first_test = |weights: &str| {
        let ir = format!(
            "declare void @g(i32)
            define void @f(i32 %x) {{
              switch i32 %x, label %end [ i32 10, label %a  i32 200, label %b  i32 3000, label %c ], !prof !0
            a: call void @g(i32 1)  br label %end
            b: call void @g(i32 2)  br label %end
            c: call void @g(i32 3)  br label %end
            end: ret void
            }}
            !0 = !{{!\"branch_weights\", {weights}}}"
        );
        instructions(&AARCH64.compile(&ir, true))
            .into_iter()
            .find(|own| own.starts_with("cmp"))
            .unwrap()
    };
    assert_eq!(first_test("i32 1, i32 1, i32 1, i32 2000"), "cmp w0, #3000");
    assert_eq!(first_test("i32 1, i32 1, i32 2000, i32 1"), "cmp w0, #200");
}

/// The bits above a narrow value must not choose a case.
#[test]
fn a_narrow_value_is_extended_as_its_cases_need() {
    for first in [-3, 1, 122] {
        let cases: String = (0..6).map(|n| format!("i8 {}, label %c{n}\n", first + n)).collect();
        let blocks: String = (0..6).map(|n| format!("c{n}: ret i32 {}\n", n + 1)).collect();
        let ir = format!(
            "define i32 @choose(i32 %x) noinline {{
              %low = trunc i32 %x to i8
              switch i8 %low, label %other [ {cases} ]
              {blocks}
            other: ret i32 0
            }}
            define i32 @main() {{
            entry: br label %top
            top:  %i = phi i32 [-512, %entry], [%j, %top]
                  %sum = phi i32 [-84, %entry], [%new, %top]
                  %own = call i32 @choose(i32 %i)
                  %new = add i32 %sum, %own
                  %j = add i32 %i, 1
                  %more = icmp ne i32 %j, 512
                  br i1 %more, label %top, label %end
            end:  ret i32 %new
            }}"
        );
        EVERYWHERE.iter().for_each(|machine| machine.expect_success(&ir));
    }
}
