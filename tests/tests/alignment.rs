//! A 68000 traps on a word at an odd address, and QEMU does not, so the instructions are inspected.

use crate::support::*;

/// The size letters of the instructions that access memory other than the stack.
fn sizes(machine: &Machine, body: &str) -> String {
    let ir = format!("define void @f(ptr %p, ptr %q) {{\n{body}\nret void\n}}");
    let lines = instructions(&machine.compile(&ir, true));
    let accesses = lines.iter().flat_map(|line| line.matches("(%a").map(move |_| line));
    accesses.map(|line| line.split(' ').next().unwrap().chars().last().unwrap()).collect()
}

#[test]
fn under_aligned_accesses_are_split() {
    for (ty, bytes) in
        [("i16", 2), ("i24", 3), ("i32", 4), ("ptr", 4), ("float", 4), ("i64", 8), ("double", 8)]
    {
        let copy = |alignment| {
            format!(
                "%v = load {ty}, ptr %p, align {alignment}\nstore {ty} %v, ptr %q, align {alignment}"
            )
        };
        assert_eq!(sizes(&M68000, &copy(1)), "b".repeat(2 * bytes), "{ty}");
        assert_eq!(sizes(&M68000, &copy(2)), sizes(&M68040, &copy(1)), "{ty}");
    }
}

#[test]
fn block_operations_and_merged_stores_keep_to_their_alignment() {
    let bodies = [
        (
            "call void @llvm.memcpy.p0.p0.i32(ptr align N %p, ptr align 2 %q, i32 4, i1 false)",
            "bbbbbbbb",
            "ll",
        ),
        ("call void @llvm.memset.p0.i32(ptr align N %p, i8 1, i32 4, i1 false)", "bbbb", "l"),
        (
            "%p1 = getelementptr i8, ptr %p, i32 1\nstore i8 1, ptr %p, align N\nstore i8 2, ptr %p1",
            "bb",
            "w",
        ),
    ];
    for (body, odd, even) in bodies {
        assert_eq!(sizes(&M68000, &body.replace('N', "1")), odd, "{body}");
        assert_eq!(sizes(&M68000, &body.replace('N', "2")), even, "{body}");
    }
}

#[test]
fn split_accesses_move_the_right_bytes() {
    let ir = r#"
        @from = global [9 x i8] c"-abcdefgh", align 2
        @to = global [10 x i8] c"-........\00", align 2
        declare i32 @puts(ptr)
        define i32 @main() {
          %v = load i64, ptr getelementptr (i8, ptr @from, i32 1), align 1
          %w = add i64 %v, 1
          store i64 %w, ptr getelementptr (i8, ptr @to, i32 1), align 1
          call i32 @puts(ptr @to)
          ret i32 0
        }"#;
    assert_eq!(M68000.run(&M68000.compile(ir, true), &[]), "-abcdefgi\n");
}
