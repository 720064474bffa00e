//! C programs and IR, compiled, linked with a real C library and run under QEMU.

use crate::support::*;

pub fn ir(machine: &Machine, program: &str, level: &str) -> String {
    let mut clang = machine.clang();
    clang.args([
        "-S",
        "-emit-llvm",
        "-std=gnu11",
        "-ffp-contract=off",
        "-fno-vectorize",
        "-fno-slp-vectorize",
    ]);
    String::from_utf8(compiled(clang.arg(level), &path(&format!("programs/{program}.c")))).unwrap()
}

fn check(machine: &Machine, program: &str, partners: &[&str], expected: &str) {
    let partners: Vec<_> =
        partners.iter().map(|partner| path(&format!("programs/{partner}.c"))).collect();
    for (level, optimise, as_object) in
        [("-O0", true, false), ("-O2", false, false), ("-O2", true, true), ("-Oz", true, true)]
    {
        let ir = ir(machine, program, level);
        let printed = if as_object {
            machine.run_object(&machine.object(&ir, optimise), &partners)
        } else {
            machine.run(&machine.compile(&ir, optimise), &partners)
        };
        assert_eq!(
            printed,
            read(&format!("programs/{expected}.expected")),
            "{} from {level} IR, optimise: {optimise}",
            machine.cpu
        );
    }
}

macro_rules! stress {
    ($($name:ident: $($machine:ident),*;)*) => {$(
        #[test]
        fn $name() {
            let program = concat!("stress/", stringify!($name));
            for machine in EVERYWHERE.iter().chain([&MIPSEL, $(&$machine),*]) {
                check(machine, program, &[], program);
            }
        }
    )*};
}

// A 68000 returns floats elsewhere than the C library does, so programs that use them cannot run
// there.
stress! {
    atomics: M68000;
    bitfields: M68000;
    branches: M68000;
    builtins:;
    calls:;
    floats: M68020, SOFTFP;
    frames:;
    globals:;
    int64: M68000, SOFTFP;
    setjmp:;
    structs:;
    varargs: SOFTFP;
}

#[test]
fn calls_to_and_from_gcc() {
    for machine in EVERYWHERE.into_iter().chain([SOFTFP, MIPSEL]) {
        check(&machine, "abi/caller", &["abi/callee"], "abi/abi");
        check(&machine, "abi/callee", &["abi/caller"], "abi/abi");
    }
}

/// The reference assemblers hold the code to its own processor's instructions.
#[test]
fn the_m_profile() {
    let host_of_m0 = Machine { qemu: ARMV7.qemu, ..ARMV6 };
    let cases = [(CORTEX_M0, "armv6s-m", host_of_m0), (CORTEX_M4, "armv7e-m", THUMB2)];
    for (machine, architecture, host) in cases {
        let stress = ["branches", "calls", "floats", "frames", "int64", "structs", "varargs"];
        let stress = stress.map(|name| (format!("stress/{name}"), "-O2"));
        for (name, level) in stress.into_iter().chain([("idioms".to_owned(), "-Oz")]) {
            let ir = ir(&machine, &name, level);
            assert!(!machine.object(&ir, true).is_empty());
            for optimise in [false, true] {
                let assembly = machine.compile(&ir, optimise);
                machine.assemble(&assembly, tempfile::tempdir().unwrap().path());
                assert_eq!(
                    host.run(&assembly.replace(architecture, "armv7-a\n.arch_extension idiv"), &[]),
                    read(&format!("programs/{name}.expected")),
                    "{name} on {}, optimise: {optimise}",
                    machine.cpu
                );
            }
        }
    }
}

#[test]
fn thumb_1_divides_a_small_number_with_one_product() {
    let ir = "define i16 @tenth(i16 %x) { %q = udiv i16 %x, 10  ret i16 %q }";
    assert_eq!(CORTEX_M0.compile(ir, true).matches("\tmuls\t").count(), 1);
}

#[test]
fn thumb_1_jumps_over_long_inline_assembly() {
    let ir = r#"define void @f(i1 %c) { br i1 %c, label %long, label %end
        long: call void asm sideeffect ".space 3000", ""()  br label %end
        end: ret void }"#;
    assert!(!CORTEX_M0.object(ir, true).is_empty());
}

#[test]
fn everything_assembles_for_a_68000() {
    for program in
        ["builtins", "calls", "floats", "frames", "globals", "setjmp", "structs", "varargs"]
    {
        let assembly = M68000.compile(&ir(&M68000, &format!("stress/{program}"), "-O2"), true);
        assert!(
            M68000.assemble(&assembly, tempfile::tempdir().unwrap().path()).ends_with("code.o")
        );
    }
}

#[test]
fn corners_of_c() {
    for machine in EVERYWHERE.into_iter().chain([MIPSEL]) {
        check(&machine, "corners", &[], "corners");
    }
}

#[test]
fn loops_and_branches() {
    for machine in EVERYWHERE.into_iter().chain([MIPSEL]) {
        check(&machine, "loops", &[], "loops");
    }
}

#[test]
fn idioms_and_their_near_misses() {
    for machine in EVERYWHERE.into_iter().chain([MIPSEL]) {
        check(&machine, "idioms", &[], "idioms");
    }
}

#[test]
fn extensions_of_c() {
    for machine in EVERYWHERE.into_iter().chain([MIPSEL]) {
        check(&machine, "extensions", &[], "extensions");
    }
}

/// A jump over nothing but an empty block has a displacement that the short form cannot hold.
#[test]
fn a_jump_over_an_empty_block() {
    let ir = "
        define void @f(i32 %x) {
          switch i32 %x, label %a [ i32 0, label %never  i32 1, label %b  i32 2, label %c  i32 3, label %b  i32 4, label %c ]
        a: ret void
        b: store volatile i32 1, ptr null  br label %end
        c: store volatile i32 2, ptr null  br label %end
        never: unreachable
        end: store volatile i32 3, ptr null  unreachable
        }";
    let folder = tempfile::tempdir().unwrap();
    assert!(M68000.assemble(&M68000.compile(ir, true), folder.path()).exists());
}

#[test]
fn features_restrict_the_code() {
    let ir = |features: &str| {
        let loads: String =
            (0..20).map(|n| format!("%v{n} = load volatile i64, ptr %p\n")).collect();
        let stores: String =
            (0..20).map(|n| format!("store volatile i64 %v{n}, ptr %p\n")).collect();
        format!(
            "define double @f(ptr %p) \"target-features\"=\"{features}\" {{\n{loads}{stores}%d = load double, ptr %p, align 1\nret double %d\n}}"
        )
    };
    let mut options = verifying();
    options.triple = Some("aarch64".into());
    let has = |features, text| compile_with(targets(), &ir(features), &options).contains(text);
    assert!(has("", "x18") && !has("+reserve-x18", "x18"));
    assert!(!has("", "ldrb") && has("+strict-align", "ldrb"));
    assert!(has("", "d0") && !has("-fp-armv8", "d0"));
}

#[test]
fn a_constructor_is_in_the_group_of_its_variable() {
    let ir = "$v = comdat any
        @v = linkonce_odr global i32 0, comdat
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr @v }]
        define internal void @init() comdat($v) { ret void }";
    assert!(AARCH64.compile(ir, true).contains(".init_array,\"awG\",@init_array,v,comdat"));
}

#[test]
fn unusual_shapes_of_ir() {
    for machine in EVERYWHERE.into_iter().chain([M68020, MIPSEL]) {
        for optimise in [false, true] {
            assert_eq!(machine.run(&machine.compile(&read("ir/shapes.ll"), optimise), &[]), "");
        }
        assert_eq!(machine.run_object(&machine.object(&read("ir/shapes.ll"), true), &[]), "");
    }
}

#[test]
fn unnamed_arguments_outlive_a_call_that_is_marked_as_a_tail() {
    let ir = "@list = internal global [32 x i8] zeroinitializer, align 8
        define internal i32 @take() noinline {
          %room = alloca [256 x i8]
          call void @llvm.memset.p0.i32(ptr %room, i8 -1, i32 256, i1 true)
          %first = va_arg ptr @list, i32
          %wrong = xor i32 %first, 7
          ret i32 %wrong
        }
        define internal i32 @give(i32 %named, ...) noinline {
          tail call void @llvm.va_start.p0(ptr @list)
          %wrong = tail call i32 @take()
          ret i32 %wrong
        }
        define i32 @main() {
          %wrong = call i32 (i32, ...) @give(i32 0, i32 7)
          ret i32 %wrong
        }
        declare void @llvm.va_start.p0(ptr)
        declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)";
    // Their `va_list` is a pointer, which the `va_arg` instruction needs.
    for machine in [THUMB2, M68040, RISCV64] {
        machine.expect_success(ir);
    }
}

/// The loop's body is too long for the short and the medium form of every branch around it.
fn long_loop(stores: usize) -> String {
    let body = "store volatile i32 %i, ptr @cell\n".repeat(stores);
    format!(
        "@cell = global i32 0
         define i32 @main() {{
         entry: br label %loop
         loop:  %i = phi i32 [0, %entry], [%next, %latch]
                %odd = and i32 %i, 1
                %skips = icmp eq i32 %odd, 0
                br i1 %skips, label %latch, label %long
         long:  {body} br label %latch
         latch: %next = add i32 %i, 1
                %more = icmp ult i32 %next, 5
                br i1 %more, label %loop, label %done
         done:  %last = load i32, ptr @cell
                %wrong = sub i32 %last, 3
                ret i32 %wrong
         }}"
    )
}

#[test]
fn far_branches_are_relaxed() {
    let machines = EVERYWHERE.into_iter().chain([M68000]).map(|machine| (machine, 9000));
    for (machine, stores) in machines.chain([(MIPSEL, 33_000)]) {
        let ir = long_loop(stores);
        assert_eq!(machine.run(&machine.compile(&ir, true), &[]), "");
        assert_eq!(machine.run_object(&machine.object(&ir, true), &[]), "");
    }
}

#[test]
fn output_does_not_depend_on_threads() {
    for (program, level) in [("stress/structs", "-O2"), ("stress/calls", "-O2"), ("corners", "-Oz")]
    {
        let ir = ir(&AARCH64, program, level);
        let [one, several] = [1, 4].map(|threads| {
            let mut options = AARCH64.options(true);
            options.threads = threads;
            compile_with(targets(), &ir, &options)
        });
        assert!(one == several, "{program} at {level}");
    }
}

/// Loads that need different literals, with no jump between them for longer than any can reach.
#[test]
fn literal_pools_stay_within_reach() {
    let (mut body, mut sum) = (String::new(), 0.0);
    for n in 0..1500 {
        let (word, real) = (0x1234_5678 + n, f64::from(n) + 0.125);
        body += &format!(
            "store volatile i32 {word}, ptr @word\n%r{n} = load volatile double, ptr @real\n"
        );
        body += &format!(
            "%s{n} = fadd double %r{n}, {real:?}\nstore volatile double %s{n}, ptr @real\n"
        );
        sum += real;
    }
    let ir = format!(
        "@word = global i32 0
         @real = global double 0.0
         define i32 @main() {{
           {body}
           %last = load i32, ptr @word
           %word = icmp ne i32 %last, {}
           %real = fcmp une double %s1499, {sum:?}
           %wrong = or i1 %word, %real
           %status = zext i1 %wrong to i32
           ret i32 %status
         }}",
        0x1234_5678 + 1499
    );
    for machine in [ARMV6, ARMV7, THUMB2] {
        assert_eq!(machine.run_object(&machine.object(&ir, true), &[]), "");
        assert_eq!(machine.run(&machine.compile(&ir, true), &[]), "");
    }
}

/// Shortening the first branch adds padding to a pool, which the second one only just jumps over.
#[test]
fn a_branch_over_a_pool_allows_for_padding() {
    let stores = |count| "store volatile i32 %b, ptr %p\n".repeat(count);
    for count in 115..130 {
        for before in [1, 2] {
            let ir = format!(
                "define void @f(i32 %a, i32 %b, ptr %p, double %x) {{
                   %zero = icmp eq i32 %a, 0
                   br i1 %zero, label %test, label %first
                 first: {} br label %test
                 test: %far = fcmp ogt double %x, 0.1
                   br i1 %far, label %near, label %last
                 near: {} ret void
                 last: {} ret void
                 }}",
                stores(before),
                stores(count),
                stores(600)
            );
            assert!(!THUMB2.object(&ir, false).is_empty());
        }
    }
}

#[test]
fn arm_and_thumb_functions_share_a_module() {
    let ir = r#"
        target triple = "armv7-unknown-linux-gnueabihf"
        define i32 @narrow(i32 %x) "target-features"="+thumb-mode" { %y = add i32 %x, -7  ret i32 %y }
        define i32 @main() { %y = call i32 @narrow(i32 7)  ret i32 %y }"#;
    let assembly = compile_with(targets(), ir, &verifying());
    assert!(assembly.contains("subs\tr0, #7"), "{assembly}");
    assert_eq!(ARMV7.run(&assembly, &[]), "");
}

/// A private function in Thumb has no symbol in assembly, but a pointer to it must still say so.
#[test]
fn calls_between_instruction_sets_in_an_object() {
    let ir = r#"
        @pointer = global ptr @hidden
        define private i32 @hidden(i32 %x) "target-features"="+thumb-mode" { %y = call i32 @wide(i32 %x)  ret i32 %y }
        define internal i32 @wide(i32 %x) { %y = add i32 %x, -7  ret i32 %y }
        define i32 @main() {
          %f = load volatile ptr, ptr @pointer
          %x = call i32 %f(i32 14)
          %y = call i32 @hidden(i32 %x)
          ret i32 %y
        }"#;
    let mut options = verifying();
    options.triple = Some("armv7-linux-gnueabihf".into());
    assert_eq!(ARMV7.run(&compile_with(targets(), ir, &options), &[]), "");
    options.file_type = tdc_runtime::FileType::Object;
    assert_eq!(
        ARMV7.run_object(&tdc_runtime::compile(targets(), ir, &options).unwrap().object, &[]),
        ""
    );
}
