//! Mechanisms that of the shipped CPUs only x86-64 uses.

use crate::support::*;

fn code(ir: &str) -> Vec<String> {
    instructions(&X86_64.compile(ir, true))
}

fn refusal(assembly: &str) -> String {
    let assembled = tdc_runtime::assemble(targets(), assembly, &X86_64.options(true));
    assembled.map(drop).unwrap_err().to_string()
}

#[test]
fn a_leaf_keeps_its_objects_in_the_red_zone_unless_it_may_not() {
    let leaf = |attribute: &str, body: &str| {
        code(&format!(
            "define void @f(i32 %x) {attribute} {{ %p = alloca i32\n store volatile i32 %x, ptr %p
             {body}\n ret void }}"
        ))
    };
    assert_eq!(leaf("", ""), ["movl %edi, -8(%rsp)", "retq"]);
    for moved in [leaf("noredzone", ""), leaf("", r#"call void asm "pushfq; popfq", ""()"#)] {
        assert_eq!(moved[..2], ["subq $8, %rsp", "movl %edi, (%rsp)"]);
    }
}

#[test]
fn a_register_that_needs_rex_cannot_meet_one_that_rules_it_out() {
    for line in ["movb %ah, %sil", "movb %ah, (%r8)", "movzbq %ah, %rax"] {
        assert!(refusal(line).contains("cannot be used together"), "{line}");
    }
}

#[test]
fn what_has_no_encoding_is_refused() {
    for line in ["addq $0x100000000, %rax", "inc (%rax)", "movl (%rax,%rsp), %eax", "vzeroupper"] {
        assert!(refusal(line).contains(line), "{line}");
    }
}

#[test]
fn a_longer_encoding_than_ours_is_read_whole() {
    // A needless REX, and four bytes for a displacement of 1.
    let bytes = [0x40, 0x01, 0xc8, 0x8b, 0x87, 1, 0, 0, 0, 0xc3];
    let listing =
        tdc_runtime::disassemble_raw(targets(), &bytes, 0, &X86_64.options(true)).unwrap();
    let texts = Vec::from_iter(listing.lines().filter_map(|line| Some(line.split_once('\t')?.1)));
    assert_eq!(texts, ["addl\t%ecx, %eax", "movl\t1(%rdi), %eax", "retq"]);
}

#[test]
fn later_extensions_are_refused_where_they_matter() {
    let error = |ir| tdc_runtime::compile(targets(), ir, &X86_64.options(true)).unwrap_err();
    let intrinsic = "declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32)
        define i32 @f(i32 %x) { %y = call i32 @llvm.x86.sse42.crc32.32.32(i32 %x, i32 %x)\n ret i32 %y }";
    assert!(error(intrinsic).to_string().contains("crc32"));
    let mut options = X86_64.options(true);
    options.cpu = None;
    let wide = r#"define void @f(<8 x float> %x) "target-features"="+avx" { ret void }"#;
    let refused = tdc_runtime::compile(targets(), wide, &options).unwrap_err();
    assert!(refused.to_string().contains("with AVX"), "{refused}");
}

/// The x87's stack would overflow if a call or a return left anything on it.
#[test]
fn long_doubles_and_other_corners_agree_with_gcc() {
    let source = path("programs/x86.c");
    let expected = X86_64.run("", std::slice::from_ref(&source));
    for (level, optimise) in [("-O0", false), ("-O2", true)] {
        let ir = output(X86_64.clang().args([level, "-S", "-emit-llvm", "-o", "-"]).arg(&source));
        assert_eq!(X86_64.run_object(&X86_64.object(&ir, optimise), &[]), expected);
        assert_eq!(X86_64.run(&X86_64.compile(&ir, optimise), &[]), expected);
    }
}

/// The second product needs RAX while the first is live, and each is made in the group of a branch.
#[test]
fn a_result_in_a_fixed_register_can_leave_it_after_a_branch() {
    let product = |from: &str, left: &str, to: &str| {
        format!(
            "%{to}.both = call {{ i64, i1 }} @llvm.umul.with.overflow.i64(i64 {left}, i64 %{from})
            %{to}.fails = extractvalue {{ i64, i1 }} %{to}.both, 1
            %{to} = extractvalue {{ i64, i1 }} %{to}.both, 0
            br i1 %{to}.fails, label %overflow, label %{to}.fits
            {to}.fits:\n"
        )
    };
    let (first, second) = (product("a", "%b", "x"), product("x", "%c", "y"));
    let ir = format!(
        "declare {{ i64, i1 }} @llvm.umul.with.overflow.i64(i64, i64)
        declare i32 @printf(ptr, ...)
        @format = constant [5 x i8] c\"%ld\\0A\\00\"
        define i64 @f(i64 %a, i64 %b, i64 %c) {{
          {first}{second} %sum = add i64 %x, %y\n ret i64 %sum
          overflow: ret i64 -1
        }}
        define i32 @main() {{
          %sum = call i64 @f(i64 3, i64 5, i64 7)
          call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
          ret i32 0
        }}"
    );
    for optimise in [false, true] {
        assert_eq!(X86_64.run(&X86_64.compile(&ir, optimise), &[]), "120\n");
    }
}

#[test]
fn simple_assembly_in_intels_syntax_is_turned_round() {
    let ir = |text: &str| {
        format!(
            r#"define i64 @f() {{ %x = call i64 asm inteldialect "{text}", "={{di}}"()
            ret i64 %x }}"#
        )
    };
    let turned = code(&ir(r"mov ${0:q}, rbx /* $0 */\0Asub $0, 0x10"));
    assert_eq!(turned[..2], ["mov %rbx, %rdi", "sub $0x10, %rdi"]);
    for refused in ["mov $0, [rbx]", "mov $0, name", "fsubp"] {
        let error = tdc_runtime::compile(targets(), &ir(refused), &X86_64.options(true));
        assert!(error.unwrap_err().to_string().contains("not supported with `inteldialect`"));
    }
}

#[test]
fn the_halves_of_a_counter_are_joined() {
    for call in ["@llvm.x86.rdtsc()", "@llvm.x86.xgetbv(i32 0)"] {
        let ir = format!(
            "declare i64 @llvm.x86.rdtsc()\n declare i64 @llvm.x86.xgetbv(i32)
            define i32 @main() {{ %x = call i64 {call}\n %is_zero = icmp eq i64 %x, 0
            %status = zext i1 %is_zero to i32\n ret i32 %status }}"
        );
        assert!(X86_64.compile(&ir, true).contains("shlq $32, %rdx"), "{call}");
        X86_64.object(&ir, true);
    }
}
