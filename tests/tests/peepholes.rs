//! Peepholes that depend on which registers are dead.

use crate::descriptions::toy_with;
use crate::support::*;

fn code(rules: &str, ir: &str) -> Vec<String> {
    instructions(&compile_with(&[toy_with("", rules).unwrap()], ir, &verifying()))
}

fn has(code: &[String], mnemonic: &str) -> bool {
    code.iter().any(|line| line.split_whitespace().next() == Some(mnemonic))
}

const JOINING: &str = r#"
    def XAND : Op<41, (outs GPR:$d), (ins GPR:$n, GPR:$m, GPR:$k), "xand $d, $n, $m, $k"> {
      bits<4> k;
      let Inst{23-8} = {d, n, m, k};
    }
    def : Peephole<(seq (XOR $t, $a, $b), (AND $d, $t, $c)), (XAND $d, $a, $b, $c)>;"#;

#[test]
fn a_result_is_dropped_only_if_nothing_reads_it() {
    let joins = |rest: &str| {
        let ir = format!(
            "declare void @g(i32, i32)
             define i32 @f(i32 %a, i32 %b, i32 %c, ptr %p) {{
               %t = xor i32 %a, %b
               %d = and i32 %t, %c
               {rest}
             }}"
        );
        let code = code(JOINING, &ir);
        assert_ne!(has(&code, "xand"), has(&code, "xor"), "{code:?}");
        has(&code, "xand")
    };
    assert!(joins("ret i32 %d"));
    assert!(!joins("%e = mul i32 %d, %t\n ret i32 %e"));
    assert!(!joins("call void @g(i32 %d, i32 %t)\n ret i32 0"));
    assert!(!joins("store i32 %d, ptr %p\n ret i32 %t"));
    assert!(!joins(
        "%z = icmp eq i32 %d, 0
         br i1 %z, label %use, label %end
         use: store i32 %t, ptr %p
         br label %end
         end: ret i32 %d"
    ));
}

#[test]
fn a_result_that_the_rule_still_reads_is_kept() {
    let ir = "define i32 @f(i32 %a, i32 %b) {
                %t = xor i32 %a, %b
                %d = mul i32 %t, %t
                ret i32 %d
              }";
    // Here `$c` is `$t` by another name.
    assert!(has(&code(&JOINING.replace("(AND ", "(MUL "), ir), "xor"));
}

const BORROWING: &str =
    "def : Borrowing<(ADDI $d, $n, 100), (seq (ADDI $spare, R0, 101), (SUB $d, $n, $spare))>;";

#[test]
fn a_spare_register_is_dead_and_not_the_callers() {
    let ir = "declare void @g(i32, i32, i32, i32)
              define void @f(i32 %a, i32 %b, i32 %c, i32 %d) {
                %x = add i32 %a, 100
                call void @g(i32 %x, i32 %b, i32 %c, i32 %d)
                ret void
              }";
    let code = code(BORROWING, ir);
    let borrowed = code.iter().find(|line| line.ends_with("r0, 101")).expect("the rule applies");
    assert!(["r5,", "r6,", "r7,"].iter().any(|free| borrowed.contains(free)), "{code:?}");
}

#[test]
fn a_register_that_is_saved_anyway_may_be_borrowed() {
    let rule = format!(
        "def Kept : RegisterClass<[i32], (add R8, R9)>;
         def LI : Op<41, (outs Kept:$d), (ins simm16:$v), \"li $d, $v\"> {{
           let Inst{{23-0}} = {{d, 0b0000, v}};
         }}
         {}",
        BORROWING.replace("(ADDI $spare, R0, 101)", "(LI $spare, 101)")
    );
    let borrows = |before: &str| {
        let ir = format!(
            "declare i32 @g()
             define void @f(ptr %p) {{
               {before}
               %b = add i32 %a, 100
               store volatile i32 %b, ptr inttoptr (i32 64 to ptr)
               br label %never_returns
               never_returns: call i32 @g()
               br label %never_returns
             }}"
        );
        has(&code(&rule, &ir), "li")
    };
    let twice = "call i32 @g()\n store volatile i32 0, ptr %p\n".repeat(2);
    assert!(borrows(&format!("{twice} call i32 @g()\n %a = load i32, ptr %p")));
    // `@g` may throw, and then the caller needs what it left in `r8`.
    assert!(!borrows("%a = load i32, ptr %p"));
}

#[test]
fn a_loop_borrows_only_for_size() {
    let borrows = |attributes: &str| {
        let ir = format!(
            "define void @f(ptr %p) {attributes} {{
               br label %loop
               loop: %a = load volatile i32, ptr %p
               %b = add i32 %a, 100
               store volatile i32 %b, ptr %p
               %z = icmp eq i32 %a, 0
               br i1 %z, label %end, label %loop
               end: ret void
             }}"
        );
        has(&code(BORROWING, &ir), "sub")
    };
    assert!(!borrows("") && borrows("optsize"));
}

#[test]
fn a_dropped_result_may_not_be_the_base_of_a_later_address() {
    let rule = r#"
        let mayLoad = true, mayStore = true in
        def ADDM : Op<41, (outs), (ins GPR:$d, address:$at), "addm $d, $at"> { let Inst{23-0} = {d, at}; }
        def : Peephole<(seq (LW $t, $at), (ADD $t, $t, $b), (SW $t, $at)), (ADDM $b, $at)>;"#;
    let code = |place: &str| {
        let ir = format!(
        "define void @f(ptr %p, i32 %b) {{ %t = load ptr, ptr %p  %s = getelementptr i8, ptr %t, i32 %b
            store ptr %s, ptr {place}  store volatile i32 %b, ptr null  ret void }}"
    );
        code(rule, &ir)
    };
    assert!(has(&code("%p"), "addm"));
    assert_eq!(code("%s")[..3], ["lw r1, 0(r1)", "add r1, r1, r2", "sw r1, 0(r1)"]);
}
