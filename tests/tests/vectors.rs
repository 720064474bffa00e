//! What vector registers are used for, and what is refused.

use crate::support::*;

const WITH_NEON: [Machine; 3] = [AARCH64, ARMV7, THUMB2];

fn code(machine: &Machine, ir: &str) -> Vec<String> {
    instructions(&machine.compile(ir, true))
}

fn has(code: &[String], mnemonics: &[&str]) -> bool {
    code.iter().any(|line| mnemonics.iter().any(|own| line.starts_with(own)))
}

/// The IR that clang makes of C, with its vectorisers on.
fn front_end(machine: &Machine, source: &str) -> String {
    let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
    std::fs::write(&file, source).unwrap();
    let mut clang = machine.clang();
    clang.args(machine.triple.starts_with("arm").then_some("-mfpu=neon"));
    output(clang.args(["-O2", "-S", "-emit-llvm", "-o", "-"]).arg(file.path()))
}

#[test]
fn an_operation_on_a_legal_vector_is_one_instruction() {
    let ir = "define <4 x i16> @f(<4 x i16> %a, <4 x i16> %b) {
                %c = add <4 x i16> %a, %b
                ret <4 x i16> %c
              }";
    for (machine, expected) in [
        (AARCH64, "add v0.4h, v0.4h, v1.4h"),
        (ARMV7, "vadd.i16 d0, d0, d1"),
        (HEXAGON, "r1:0 = vaddh(r1:0,r3:2)"),
    ] {
        let code = code(&machine, ir);
        assert!(code.iter().any(|line| line.contains(expected)) && code.len() <= 4, "{code:?}");
    }
}

#[test]
fn shuffles_are_found_in_the_semantics() {
    for (mask, mnemonics) in [
        ([0, 8, 1, 9, 2, 10, 3, 11], ["zip1", "vzip"]),
        ([1, 3, 5, 7, 9, 11, 13, 15], ["uzp2", "vuzp"]),
        ([3, 4, 5, 6, 7, 8, 9, 10], ["ext", "vext"]),
        ([1, 0, 3, 2, 5, 4, 7, 6], ["rev16", "vrev16"]),
        ([5, 0, 2, 7, 7, 1, 3, 6], ["tbl", "vtbl"]),
    ] {
        let mask = mask.map(|lane| format!("i32 {lane}")).join(", ");
        let ir = format!(
            "define <8 x i8> @f(<8 x i8> %a, <8 x i8> %b) {{
               %c = shufflevector <8 x i8> %a, <8 x i8> %b, <8 x i32> <{mask}>
               ret <8 x i8> %c
             }}"
        );
        for machine in WITH_NEON {
            let code = code(&machine, &ir);
            assert!(has(&code, &mnemonics) && code.len() <= 6, "{code:?}");
        }
    }
}

/// The intrinsics that load and store keep their order with the accesses around them.
#[test]
fn interleaved_accesses_see_other_stores() {
    let source = r#"#include <arm_neon.h>
        #include <stdio.h>
        __attribute__((noinline)) int f(uint8_t *p, uint8_t *q) {
            p[1] = 7;
            uint8x8x2_t first = vld2_u8(q);
            p[1] = 9;
            uint8x8x2_t second = vld2_u8(q);
            second.val[0] = vadd_u8(first.val[1], second.val[1]);
            vst2_u8(q, second);
            return p[0];
        }
        uint8_t bytes[16];
        int main(void) { printf("%d\n", f(bytes, bytes)); }"#;
    for machine in WITH_NEON {
        assert_eq!(machine.run(&machine.compile(&front_end(&machine, source), true), &[]), "16\n");
    }
}

/// Every size up to the limit is copied, moved over itself in both directions, and filled.
#[test]
fn blocks_have_the_right_bytes() {
    let mut source = String::from(
        r#"#include <stdio.h>
        unsigned char ours[400], theirs[400];
        static void reset(void) { for (int i = 0; i < 400; i++) ours[i] = theirs[i] = i * 7 + 1; }
        static void check(int size, int to, int from, int fill) {
            volatile unsigned char *bytes = theirs, old[400];
            for (int i = 0; i < 400; i++) old[i] = bytes[i];
            for (int i = 0; i < size; i++) bytes[to + i] = from < 0 ? fill : old[from + i];
            for (int i = 0; i < 400; i++) if (ours[i] != bytes[i]) printf("%d: %d\n", size, i);
            reset();
        }
        void (*volatile checked)(int, int, int, int) = check;
        unsigned char *volatile p = ours;
        int main(void) { reset();"#,
    );
    for size in (15..70).chain([96, 127, 128, 129, 190]) {
        source += &format!(
            "__builtin_memcpy(p + 201, p + 2, {size}); checked({size}, 201, 2, 0);
             __builtin_memmove(p + 3, p, {size}); checked({size}, 3, 0, 0);
             __builtin_memmove(p, p + 5, {size}); checked({size}, 0, 5, 0);
             __builtin_memset(p + 1, 0x5a, {size}); checked({size}, 1, -1, 0x5a);
             __builtin_memset(p, p[0], {size}); checked({size}, 0, -1, 1);\n"
        );
    }
    source += "}";
    for machine in WITH_NEON {
        assert_eq!(machine.run(&machine.compile(&front_end(&machine, &source), true), &[]), "");
    }
}

#[test]
fn blocks_and_runs_of_stores_use_vectors_unless_that_is_forbidden() {
    let copy = "call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 48, i1 false)".to_owned();
    let store = |n| format!("%a{n} = getelementptr i32, ptr %p, i32 {n}\nstore i32 0, ptr %a{n}\n");
    for body in [copy, (0..12).map(store).collect()] {
        for (attribute, is_expected) in [("", true), ("noimplicitfloat", false)] {
            let ir = format!(
                "declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
                 define void @f(ptr %p, ptr %q) {attribute} {{\n{body}\nret void\n}}"
            );
            for machine in WITH_NEON {
                let code = code(&machine, &ir);
                assert_eq!(has(&code, &["stp q", "str q", "vst1"]), is_expected, "{code:?}");
            }
        }
    }
}

#[test]
fn a_signed_reduction_fills_its_word() {
    AARCH64.expect_success(
        "@bytes = global <8 x i8> splat (i8 -3)
        define i32 @main() {
          %v = load volatile <8 x i8>, ptr @bytes
          %long = call i32 @llvm.aarch64.neon.saddlv.i32.v8i8(<8 x i8> %v)
          %most = call i32 @llvm.aarch64.neon.smaxv.i32.v8i8(<8 x i8> %v)
          %sum = add i32 %long, %most  %wrong = icmp ne i32 %sum, -27
          %status = zext i1 %wrong to i32  ret i32 %status
        }",
    );
}

#[test]
fn hvx_is_refused() {
    let ir = r#"define void @f() "target-features"="+hvxv67,+hvx-length128b" { ret void }"#;
    let error = tdc_runtime::compile(targets(), ir, &HEXAGON.options(true)).err().unwrap();
    assert!(error.to_string().contains("hvxv67"), "{error}");
}
