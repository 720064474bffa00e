//! C programs and IR, compiled, linked with a real C library and run under QEMU.

use std::process::Command;

use crate::support::*;

fn ir(machine: &Machine, program: &str, level: &str) -> String {
    let mut clang = Command::new("clang-22");
    clang.args((machine.triple == M68040.triple).then(|| format!("-mcpu={}", machine.cpu)));
    clang.args([
        "-S",
        "-emit-llvm",
        "-w",
        "-std=gnu11",
        "-fno-pic",
        "-ffp-contract=off",
        "-fno-vectorize",
        "-fno-slp-vectorize",
    ]);
    output(
        clang
            .arg(format!("--target={}", machine.triple))
            .args([level, "-o", "-"])
            .arg(path(&format!("programs/{program}.c"))),
    )
}

fn check(machine: &Machine, program: &str, partners: &[&str], expected: &str) {
    let partners: Vec<_> =
        partners.iter().map(|partner| path(&format!("programs/{partner}.c"))).collect();
    for (level, optimise) in [("-O0", true), ("-O2", false), ("-O2", true)] {
        let printed =
            machine.run(&machine.compile(&ir(machine, program, level), optimise), &partners);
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
            $(check(&$machine, program, &[], program);)*
        }
    )*};
}

// A 68000 returns floats elsewhere than the C library does, so programs that use them cannot run there.
stress! {
    atomics: AARCH64, M68040, M68000;
    bitfields: AARCH64, M68040, M68000;
    branches: AARCH64, M68040, M68000;
    builtins: AARCH64, M68040;
    calls: AARCH64, M68040;
    floats: AARCH64, M68040, M68020;
    frames: AARCH64, M68040;
    globals: AARCH64, M68040;
    int64: AARCH64, M68040, M68000;
    setjmp: AARCH64, M68040;
    structs: AARCH64, M68040;
    varargs: AARCH64, M68040;
}

#[test]
fn calls_to_and_from_gcc() {
    for machine in [AARCH64, M68040] {
        check(&machine, "abi/caller", &["abi/callee"], "abi/abi");
        check(&machine, "abi/callee", &["abi/caller"], "abi/abi");
    }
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
    for machine in [AARCH64, M68040] {
        check(&machine, "corners", &[], "corners");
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
    let has =
        |features, text| compile_with(tdc_targets::ALL, &ir(features), &options).contains(text);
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
    for machine in [AARCH64, M68040, M68020] {
        for optimise in [false, true] {
            assert_eq!(machine.run(&machine.compile(&read("ir/shapes.ll"), optimise), &[]), "");
        }
    }
}

/// The loop's body is too long for the short and the medium form of every branch around it.
#[test]
fn far_branches_are_relaxed() {
    let body = "store volatile i32 %i, ptr @cell\n".repeat(9000);
    let ir = format!(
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
    );
    for machine in [AARCH64, M68040, M68000] {
        assert_eq!(machine.run(&machine.compile(&ir, true), &[]), "");
    }
}

#[test]
fn output_does_not_depend_on_threads() {
    let ir = ir(&AARCH64, "stress/structs", "-O2");
    let [one, several] = [1, 4].map(|threads| {
        let mut options = AARCH64.options(true);
        options.threads = threads;
        compile_with(tdc_targets::ALL, &ir, &options)
    });
    assert!(one == several);
}
