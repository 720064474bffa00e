//! Each of these shows that an optimisation is made where it is safe, and not where it is not.

use crate::support::*;

fn code(machine: &Machine, ir: &str) -> Vec<String> {
    instructions(&machine.compile(ir, true))
}

fn count(code: &[String], start: &str) -> usize {
    code.iter().filter(|line| line.starts_with(start)).count()
}

/// `@f` starts and ends two arrays in this order, and fills each between its two marks.
fn two_arrays(order: [&str; 4]) -> String {
    let step = |word: &str| match word.split_once(' ').unwrap() {
        ("start", name) => format!(
            "call void @llvm.lifetime.start.p0(ptr %{name})  call void @fill(ptr %{name}, i8 {})\n",
            name.as_bytes()[0]
        ),
        (_, name) => format!(
            "%{name}.last = load volatile i8, ptr %{name}  call void @llvm.lifetime.end.p0(ptr %{name})\n"
        ),
    };
    format!(
        "declare void @llvm.lifetime.start.p0(ptr)
        declare void @llvm.lifetime.end.p0(ptr)
        define void @fill(ptr %p, i8 %v) noinline {{ store i8 %v, ptr %p  ret void }}
        define i32 @main() \"warn-stack-size\"=\"1500\" {{
          %a = alloca [1000 x i8]  %b = alloca [1000 x i8]
          {}
          %step = sub i8 %b.last, %a.last  %wrong = sub i8 %step, 1
          %status = zext i8 %wrong to i32  ret i32 %status
        }}",
        order.map(step).concat()
    )
}

#[test]
fn objects_share_a_slot_unless_they_are_alive_together() {
    let cases = [
        (["start a", "end a", "start b", "end b"], 0),
        (["start a", "start b", "end a", "end b"], 1),
    ];
    for machine in EVERYWHERE {
        for (order, warnings) in cases {
            let output =
                tdc_runtime::compile(targets(), &two_arrays(order), &machine.options(true));
            assert_eq!(output.unwrap().warnings.len(), warnings, "{order:?}");
            machine.expect_success(&two_arrays(order));
        }
    }
}

/// `%a` lasts from one round of the loop into the next, where `%b` starts.
#[test]
fn an_object_that_is_alive_around_a_loop_keeps_its_slot() {
    AARCH64.expect_success(
        "declare void @llvm.lifetime.start.p0(ptr)
        declare void @llvm.lifetime.end.p0(ptr)
        define i32 @main() {
        entry: %a = alloca i32  %b = alloca i32  br label %top
        top:   %again = phi i1 [false, %entry], [true, %first]
               call void @llvm.lifetime.start.p0(ptr %b)
               store volatile i32 9, ptr %b
               call void @llvm.lifetime.end.p0(ptr %b)
               br i1 %again, label %end, label %first
        first: call void @llvm.lifetime.start.p0(ptr %a)
               store volatile i32 0, ptr %a
               br label %top
        end:   %status = load volatile i32, ptr %a  ret i32 %status
        }",
    );
}

/// Each of twenty stretches keeps more values over a call than there are registers for.
#[test]
fn spills_share_slots() {
    let stretch = |n: usize| {
        let loads: String =
            (0..16).map(|v| format!("%v{n}.{v} = load volatile i64, ptr %p\n")).collect();
        let stores: String =
            (0..16).map(|v| format!("store volatile i64 %v{n}.{v}, ptr %p\n")).collect();
        format!("{loads}call void @g()\n{stores}")
    };
    let body: String = (0..20).map(stretch).collect();
    let ir = format!(
        "declare void @g()\ndefine void @f(ptr %p) \"warn-stack-size\"=\"256\" {{\n{body}ret void }}"
    );
    let output = tdc_runtime::compile(targets(), &ir, &AARCH64.options(true)).unwrap();
    assert!(output.warnings.is_empty(), "{:?}", output.warnings);
}

#[test]
fn a_path_that_needs_no_frame_has_none() {
    let ir = "declare i32 @g(i32)
        define i32 @f(i32 %x) {
              %zero = icmp eq i32 %x, 0
              br i1 %zero, label %quick, label %slow
        quick: ret i32 1
        slow:  %y = call i32 @g(i32 %x)  %z = add i32 %y, %x  ret i32 %z
        }";
    for machine in [AARCH64, THUMB2, RISCV64, X86_64] {
        let code = code(&machine, ir);
        let is_frame = |line: &String| line.contains("sp") || line.starts_with("push");
        let is_branch =
            |line: &String| ["b", "cb", "c.b", "j"].iter().any(|own| line.starts_with(own));
        assert!(code.iter().position(is_branch) < code.iter().position(is_frame), "{code:?}");
    }
}

#[test]
fn a_caller_trusts_only_a_callee_that_cannot_be_replaced() {
    let saves = |linkage: &str| {
        let ir = format!(
            "define {linkage} i32 @next(i32 %x) noinline {{ %y = add i32 %x, 1  ret i32 %y }}
            define i32 @f(i32 %x, i32 %kept) {{
              %y = call i32 @next(i32 %x)  %z = mul i32 %y, %kept  ret i32 %z
            }}"
        );
        AARCH64.compile(&ir, true).contains("x19")
    };
    assert_eq!(
        ["internal", "dso_local", "", "weak", "linkonce_odr"].map(saves),
        [false, false, true, true, true]
    );
}

/// `@b` is more aligned than `@a`, and `{between}` stands before `@c`.
fn neighbours(between: &str) -> String {
    format!(
        "@a = internal global i8 1
        @b = internal global i64 20, align 8
        {between}
        @c = internal global i16 300
        @d = internal global i32 4000
        @places = constant [2 x ptr] [ptr @c, ptr @d]
        define i32 @main() {{
          %place = load volatile ptr, ptr @places
          store i16 301, ptr %place
          %a = load i8, ptr @a  %b = load i64, ptr @b  %c = load i16, ptr @c  %d = load i32, ptr @d
          %a4 = zext i8 %a to i32  %b4 = trunc i64 %b to i32  %c4 = zext i16 %c to i32
          %ab = add i32 %a4, %b4  %cd = add i32 %c4, %d  %sum = add i32 %ab, %cd
          %wrong = icmp ne i32 %sum, 4322  %status = zext i1 %wrong to i32  ret i32 %status
        }}"
    )
}

#[test]
fn variables_are_reached_from_one_address() {
    assert_eq!(count(&code(&AARCH64, &neighbours("")), "adrp"), 2);
    let strangers = [
        "",
        "@weak = weak global [3 x i8] c\"abc\"",
        "@named = constant i8 1, section \".data\"",
        "define void @f() { call void asm \".data\\0A.long 1\\0A.text\", \"\"()  ret void }",
    ];
    for machine in [AARCH64, THUMB2, RISCV64] {
        strangers.iter().for_each(|between| machine.expect_success(&neighbours(between)));
    }
    let mut options = AARCH64.options(true);
    options.data_sections = true;
    assert_eq!(
        count(&instructions(&compile_with(targets(), &neighbours(""), &options)), "adrp"),
        5
    );
}

#[test]
fn one_comparison_serves_two_blocks() {
    let ir = "@p = external dso_local global i32
        define i32 @f(i32 %a, i32 %b) {
              %same = icmp eq i32 %a, %b
              br i1 %same, label %equal, label %other
        other: %less = icmp slt i32 %a, %b
              br i1 %less, label %below, label %above
        equal: ret i32 0
        below: store volatile i32 1, ptr @p  ret i32 1
        above: store volatile i32 2, ptr @p  ret i32 2
        }";
    for machine in [AARCH64, M68040, X86_64] {
        assert_eq!(count(&code(&machine, ir), "cmp"), 1, "{}", machine.triple);
    }
}

#[test]
fn selections_with_one_condition_take_one_branch() {
    let ir = "define void @f(i32 %a, i32 %b, ptr %p) {
        %c = icmp ult i32 %a, %b
        %x = select i1 %c, i32 %a, i32 7  %y = select i1 %c, i32 9, i32 %b  %z = select i1 %c, i32 %b, i32 %a
        %xy = mul i32 %x, %y  %all = sub i32 %xy, %z  store i32 %all, ptr %p  ret void }";
    assert_eq!(count(&code(&M68040, ir), "cmp"), 1);
    assert_eq!(count(&code(&RISCV64, ir), "b"), 1);
}

#[test]
fn what_only_one_side_of_a_selection_needs_is_skipped_with_it() {
    let ir = "define i64 @f(i64 %a, i64 %b) {
        %c = icmp ult i64 %a, %b  %x = mul i64 %a, %b  %y = select i1 %c, i64 %a, i64 %x  ret i64 %y }";
    let code = code(&RISCV64, ir);
    assert!(code[0].starts_with('b') && count(&code, "mv") == 0, "{code:?}");
}

/// Matching a long chain must not take time that grows with its powers.
#[test]
fn conditions_are_chained() {
    let chain = |length: usize| {
        let links: String = (1..length)
            .map(|n| {
                format!("%t{n} = icmp ne i32 %x, {}  %c{n} = and i1 %c{}, %t{n}\n", n % 32, n - 1)
            })
            .collect();
        format!(
            "define i32 @f(i32 %x, i32 %y) noinline {{ %c0 = icmp ult i32 %x, %y\n{links}
              %r = select i1 %c{}, i32 %x, i32 %y  ret i32 %r }}
            define i32 @main() {{
              %a = call i32 @f(i32 1, i32 50)  %b = call i32 @f(i32 40, i32 50)  %c = call i32 @f(i32 60, i32 50)
              %ab = add i32 %a, %b  %all = add i32 %ab, %c  %status = sub i32 %all, 140  ret i32 %status
            }}",
            length - 1
        )
    };
    assert_eq!(count(&code(&AARCH64, &chain(3)), "ccmp"), 2);
    [3, 3000].into_iter().for_each(|length| AARCH64.expect_success(&chain(length)));
}

#[test]
fn a_branch_joins_the_packet_that_makes_its_operand() {
    let ir = "define ptr @f(ptr %first) {
        entry: br label %top
        top:   %p = phi ptr [%first, %entry], [%next, %top]
               %next = load ptr, ptr %p
               %more = icmp ne ptr %next, null
               br i1 %more, label %top, label %end
        end:   ret ptr %p
        }";
    assert!(HEXAGON.compile(ir, true).contains(".new,#0)) jump"));
}

#[test]
fn a_branch_on_two_comparisons_is_one_where_the_cpu_chains_them() {
    let ir = |bound: &str| {
        format!(
            "define void @f(i32 %a, i32 %b, ptr %p) {{
               %x = icmp slt i32 %a, %b  %y = icmp ne i32 %b, {bound}  %both = and i1 %x, %y
               br i1 %both, label %yes, label %no
             yes: store i32 1, ptr %p  ret void
             no:  ret void
             }}"
        )
    };
    let [chained, apart] = ["7", "0"].map(|bound| code(&AARCH64, &ir(bound)));
    assert_eq!((count(&chained, "ccmp"), count(&chained, "b.")), (1, 1), "{chained:?}");
    assert_eq!((count(&apart, "ccmp"), count(&apart, "cbz")), (0, 1), "{apart:?}");
}

#[test]
fn bytes_are_loaded_together_unless_memory_changes_between_them() {
    let loads = |kind: &str, between: &str| {
        let ir = format!(
            "define i16 @f(ptr %p, ptr %q) {{
               %next = getelementptr i8, ptr %p, i32 1
               %a = load {kind} i8, ptr %p  {between}  %b = load {kind} i8, ptr %next
               %low = zext i8 %a to i16  %wide = zext i8 %b to i16  %high = shl i16 %wide, 8
               %both = or i16 %low, %high  ret i16 %both
             }}"
        );
        [AARCH64, CORTEX_M0].map(|machine| count(&code(&machine, &ir), "ldr"))
    };
    // A Cortex-M0 cannot load from an odd address.
    assert_eq!(loads("", ""), [1, 2]);
    assert_eq!(loads("volatile", ""), [2, 2]);
    assert_eq!(loads("", "store i8 0, ptr %q"), [2, 2]);
}

#[test]
fn a_small_frame_is_pushed_with_the_registers_that_hold_no_result() {
    let frame = |result: &str| {
        let ir = format!(
            "declare {result} @g(ptr)
             define {result} @f() minsize {{
               %room = alloca i64  %r = call {result} @g(ptr %room)  ret {result} %r
             }}"
        );
        count(&code(&THUMB2, &ir), "sub")
    };
    assert_eq!([frame("i32"), frame("i64")], [0, 1]);
}

#[test]
fn a_value_is_not_copied_back_to_where_it_still_is() {
    let ir = "declare i32 @get()
        declare void @put(i32)
        define i32 @f() { %x = call i32 @get()  call void @put(i32 %x)  ret i32 %x }";
    for machine in [AARCH64, ARMV7, THUMB2] {
        assert_eq!(count(&code(&machine, ir), "mov"), 2, "{}", machine.cpu);
    }
}

#[test]
fn arguments_move_along_with_one_copy_each() {
    let ir = "declare void @g(i32, i32, i32)
        define void @f(i32 %a, i32 %b) { tail call void @g(i32 7, i32 %a, i32 %b)  ret void }";
    for machine in [AARCH64, ARMV7, THUMB2] {
        assert_eq!(count(&code(&machine, ir), "mov"), 3, "{}", machine.cpu);
    }
}

#[test]
fn an_exact_division_by_a_power_of_two_is_one_shift_in_small_code() {
    let ir = "define i32 @f(i32 %x) minsize { %q = sdiv exact i32 %x, 4  ret i32 %q }";
    assert_eq!(code(&AARCH64, ir), ["asr w0, w0, #2", "ret"]);
}
