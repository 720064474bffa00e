//! Wrong rules are refuted by `check`, with no machine, and right ones are proved.

use tdc_prove::{Settings, prove};
use tdc_runtime::Target;
use tdc_runtime::rules::{Finding, Rule, Verdict};

use crate::edits::Edited;

const PEBBLE: &str = "../runtime/driver/template/Pebble.td";
const RV64: &str = "riscv64/RiscV.td";

fn expect_mistake(root: &str, [old, new]: [&str; 2], expected: &[&str]) {
    let edited = Edited::new(root);
    edited.replace(old, new);
    let error = edited.check().expect_err(new);
    assert!(expected.iter().all(|part| error.contains(part)), "{new}: {error}");
}

#[test]
fn mistakes_in_the_tutorials_cpu_are_found() {
    let changes = [
        ["(SLTU (XOR $a, $b), 1)", "(SLT (XOR $a, $b), 1)"],
        ["(ADD $a, $a)>", "(OR $a, $a)>"],
        ["(ADDI R0, $v)", "(ADDI SP, $v)"],
        ["Opposites<BEQ, BNE>", "Opposites<BEQ, BEQ>"],
        ["(BNE $a, R0, $to)", "(BEQ $a, R0, $to)"],
        ["Copy<(ADD $dst, $src, R0)>", "Copy<(SUB $dst, R0, $src)>"],
        ["(ADDI $dst, $src, (Number $offset))", "(ADDI $dst, $dst, (Number $offset))"],
        ["Spill<(SW ", "Spill<(SB "],
        ["Reload<(LW ", "Reload<(LB "],
        ["AddressRelocation<1, 2>", "DataRelocation<1, WrappingImm<16>, (add $s, 2)>"],
    ];
    for change in changes {
        expect_mistake(PEBBLE, change, &["error[D042]", "Pebble.td:"]);
    }
}

#[test]
fn a_wrong_rule_is_shown_with_its_line_and_values() {
    let parts = ["error[D042]", "def : Opposites<BLT, BGEU>", "whether it jumps is", ", when "];
    expect_mistake(RV64, ["Opposites<BLT, BGE>", "Opposites<BLT, BGEU>"], &parts);
}

#[test]
fn an_atomic_operation_that_would_retry_for_ever_is_refuted() {
    let change = ["(seteq ReservedAddress, $a)", "(setne ReservedAddress, $a)"];
    expect_mistake(RV64, change, &["error[D042]", "whether it tries again"]);
}

#[test]
fn a_relocation_that_no_branch_names_is_compared_with_those_that_it_fills() {
    expect_mistake(RV64, ["<44, SImm<8, 1>", "<44, UImm<8, 1>"], &["can branch backwards"]);
}

#[test]
fn an_operand_with_a_hook_hides_no_rule() {
    let change = ["IntegerTest<setlt, LT, GT>", "IntegerTest<setlt, MI, GT>"];
    expect_mistake("../targets/arm/Arm.td", change, &["error[D042]", "Conditions.td:"]);
}

#[test]
fn the_pattern_of_an_intrinsic_must_meet_its_specification() {
    let root = "../targets/x86_64/X86.td";
    let change = ["(PMULHWr $x, $y)>", "(PMULHUWr $x, $y)>"];
    expect_mistake(root, change, &["error[D042]", "(x86.sse2.pmulh.w Vector:$x, Vector:$y)"]);
    let change = ["EachLane<\"sse2.pmulh.w\"", "EachLane<\"sse2.pmulhw\""];
    expect_mistake(root, change, &["there is no intrinsic `x86.sse2.pmulhw`", "did you mean"]);
}

#[test]
fn a_rule_that_could_never_apply_is_refused() {
    let swapped = ["(SD T6, (Offset $base, $offset))", "(SD T6, (Offset $offset, $base))"];
    expect_mistake(RV64, swapped, &["`$offset` does not fit"]);
    let swapped = ["\"fmv.x.s $d, $a\", (FMVXS $d, $a)", "\"fmv.x.s $d, $a\", (FMVXS $a, $d)"];
    expect_mistake(RV64, swapped, &["`$a` is never one of `GPR`"]);
    expect_mistake(RV64, ["\"($a)\", (mode $a, 0)", "\"($a)\", (mode $a, 1)"], &["1 does not fit"]);
    let wider =
        ["(pmpyw GPR:$s, GPR:$t)), (PMPYW $s,", "(pmpyw Pair:$s, GPR:$t)), (PMPYW (low $s),"];
    expect_mistake("../targets/hexagon/Hexagon.td", wider, &["no signature of `hexagon.M4.pmpyw`"]);
}

#[test]
fn peepholes_for_unusual_registers_are_tested() {
    let invalid =
        ["(seq ToSpare, (ADDL $r, $r, (AnyRegister", "(seq ToSpare, (SUBL $r, $r, (AnyRegister"];
    expect_mistake(
        "../targets/m68k/M68k.td",
        invalid,
        &["error[D042]", "`ADDAL` as `MOVEQ; SUBL`"],
    );
    let parts = ["1, n, !con(Left, LeftOn)", "0, n, !con(Left, LeftOn)"];
    expect_mistake("../targets/avr/Avr.td", parts, &["error[D042]", "`LEFT1; SHL1`"]);
}

#[test]
fn a_pattern_is_tested_with_each_kind_of_register_that_its_semantics_tell_apart() {
    let odd = "def XOR : Binary<4, xor> {
        let Semantics = [(set $d, (select (setlt (encoding_of $b), 9), (xor $a, $b), $a))];
    }";
    expect_mistake(PEBBLE, ["def XOR : Binary<4, xor>;", odd], &["error[D042]", "after `xor "]);
}

#[test]
fn a_stated_list_must_have_what_the_semantics_imply() {
    let new = "let Defs = [R2], Semantics = [(set R3, $a)] in def OUT";
    let parts = ["error[D041]", "writes `r3`", "the list is stated here", "this says what it does"];
    expect_mistake(PEBBLE, ["let Semantics = [(put_byte $a)] in def OUT", new], &parts);
}

#[test]
fn a_missing_pattern_is_offered_as_a_line_that_passes() {
    let edited = Edited::new(PEBBLE);
    edited.replace("def : Pat<(seteq GPR:$a, GPR:$b), (SLTU (XOR $a, $b), 1)>;", "");
    let error = edited.check().unwrap_err();
    let offered = error.split_once("def : Pat<").expect(&error).1.split_once(">;").unwrap().0;
    edited.write("Pebble.td", &format!("{}def : Pat<{offered}>;", edited.read("Pebble.td")));
    edited.check().unwrap();
}

fn proofs(target: &'static Target, is_wanted: &dyn Fn(Rule) -> bool) -> Vec<Finding> {
    prove(target, &Settings { program: "z3", seconds: 60 }, is_wanted, &|_, _| {}).unwrap()
}

#[test]
fn the_combiner_and_the_tutorials_cpu_are_proved() {
    let target = Edited::new(PEBBLE).target().unwrap();
    let findings = proofs(target, &|rule| !matches!(rule, Rule::Expansion(_)));
    assert!(findings.iter().filter(|own| matches!(own.rule, Rule::Simplification(_))).count() > 50);
    for Finding { rule, verdict, .. } in findings {
        assert_eq!(verdict, Verdict::Holds, "{}", rule.origin(target.tables()));
    }
}

#[test]
fn the_solver_finds_the_one_input_that_a_test_misses() {
    let edited = Edited::new("toy/Toy.td");
    let wrong = "def : Pat<(seteq (mul GPR:$a, 0x12345679), 0x2468ace1), (ADDI R0, 0)>;";
    edited.write("Toy.td", &(edited.read("Toy.td") + wrong));
    let target = edited.target().unwrap();
    let is_wanted = |rule: Rule| rule.text(target.tables()).contains("(seteq (mul");
    let [Finding { verdict: Verdict::Refuted(why), .. }] = &proofs(target, &is_wanted)[..] else {
        panic!("it is not refuted");
    };
    let value = why.split_once("value 1 is 0x").expect(why).1.split(',').next().unwrap();
    assert_eq!(u32::from_str_radix(value, 16).unwrap().wrapping_mul(0x12345679), 0x2468ace1);
}
